//! A bare Discord client, which sends whatever it is told to.

use std::net::TcpStream;

use isosceles_tests::stack::{Builder, DEADLINE, Stack};
use serde::de::DeserializeSeed;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};
use twilight_model::gateway::event::GatewayEventDeserializer;

pub const VIEW: u64 = 1 << 10;
pub const SEND: u64 = 1 << 11;
pub const MISSING_PERMISSIONS: (u16, u64) = (403, 50013);
pub const GUILDS: u64 = 1;
pub const MESSAGES: u64 = 1 << 9;
pub const CONTENT: u64 = 1 << 15;

pub struct Bot {
    pub stack: Stack,
    pub token: String,
    /// The server as it began, as [`Stack::guild`] gives it.
    pub guild: Value,
    pub http: ureq::Agent,
}

pub struct Response {
    pub status: u16,
    pub body: Value,
    headers: ureq::http::HeaderMap,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// The HTTP status and Discord's error code.
    pub fn refusal(&self) -> (u16, u64) {
        (self.status, self.body["code"].as_u64().unwrap_or_else(|| panic!("not refused: {}", self.body)))
    }

    /// The code of the form error at a path such as `/embeds/0/title`.
    pub fn form_error(&self, path: &str) -> &str {
        assert_eq!(self.refusal(), (400, 50035));
        let code = self.body.pointer(&format!("/errors{path}/_errors/0/code"));
        text(code.unwrap_or_else(|| panic!("no error at {path}: {}", self.body)))
    }

    pub fn id(&self) -> &str {
        self.body["id"].as_str().unwrap_or_else(|| panic!("nothing was made: {}", self.body))
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

impl Bot {
    /// On the built-in server, without rate limits.
    pub fn new() -> Self {
        Self::on(Stack::builder().no_rate_limits())
    }

    pub fn on(builder: Builder) -> Self {
        let stack = builder.no_agent().start();
        let http = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { token: text(&stack.status()["token"]).to_owned(), guild: stack.guild(), stack, http }
    }

    /// `route` is a method and a path, in which `{guild}`, `{cockpit}` and `{bot}` stand for those ids.
    pub fn call(&self, route: &str, body: Value) -> Response {
        self.call_with(route, &[("authorization", &format!("Bot {}", self.token))], body)
    }

    pub fn get(&self, path: &str) -> Response {
        self.call(&format!("GET {path}"), Value::Null)
    }

    pub fn call_with(&self, route: &str, headers: &[(&str, &str)], body: Value) -> Response {
        let body = (!body.is_null()).then(|| ("application/json", body.to_string()));
        self.send(route, headers, body)
    }

    /// Sends `payload_json` and, as `files[0]` and so on, files by name and content.
    pub fn upload(&self, route: &str, payload: Value, files: &[(&str, &str)]) -> Response {
        let part = |head: String, content: &str| {
            format!("--cut\r\nContent-Disposition: form-data; {head}\r\n\r\n{content}\r\n")
        };
        let mut body = part("name=\"payload_json\"".into(), &payload.to_string());
        for (index, (name, content)) in files.iter().enumerate() {
            body += &part(format!("name=\"files[{index}]\"; filename=\"{name}\""), content);
        }
        let body = ("multipart/form-data; boundary=cut", body + "--cut--\r\n");
        self.send(route, &[("authorization", &format!("Bot {}", self.token))], Some(body))
    }

    /// The id of the channel or, failing that, the role with this name.
    pub fn id(&self, name: &str) -> String {
        text(&[self.stack.channels_named(name), self.stack.roles_named(name)].concat()[0]["id"]).to_owned()
    }

    /// Sets a role's overwrite.
    pub fn overwrite(&self, channel: &str, role: &str, allow: u64, deny: u64) -> Response {
        let route = format!("PUT /channels/{}/permissions/{}", self.id(channel), self.id(role));
        self.call(&route, json!({"type": 0, "allow": allow, "deny": deny.to_string()}))
    }

    /// The audit log's action types, oldest first.
    pub fn audited(&self) -> Vec<u64> {
        let log = self.stack.guild()["audit_log"].take();
        log.as_array().unwrap().iter().map(|entry| entry["action_type"].as_u64().unwrap()).collect()
    }

    fn send(&self, route: &str, headers: &[(&str, &str)], body: Option<(&str, String)>) -> Response {
        let (method, path) = route.split_once(' ').unwrap();
        let ids = [("{guild}", "id"), ("{cockpit}", "cockpit"), ("{bot}", "bot")];
        let path = ids.iter().fold(path.to_owned(), |path, (name, key)| path.replace(name, text(&self.guild[key])));
        let request = ureq::http::Request::builder().method(method).uri(format!("{}/api/v10{path}", self.stack.url()));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut response = match body {
            None if method == "PUT" => self.http.run(request.body(String::new()).unwrap()),
            None => self.http.run(request.body(()).unwrap()),
            Some((kind, body)) => self.http.run(request.header("content-type", kind).body(body).unwrap()),
        }
        .unwrap();
        let body = response.body_mut().read_json().unwrap_or_default();
        Response { status: response.status().as_u16(), body, headers: response.headers().clone() }
    }

    pub fn create(&self, channel: Value) -> Response {
        self.call("POST /guilds/{guild}/channels", channel)
    }

    pub fn post(&self, message: Value) -> Response {
        self.call("POST /channels/{cockpit}/messages", message)
    }

    pub fn post_in(&self, channel: &str, message: Value) -> Response {
        self.call(&format!("POST /channels/{}/messages", self.id(channel)), message)
    }

    pub fn edit(&self, posted: &Response, message: Value) -> Response {
        self.call(&format!("PATCH /channels/{}/messages/{}", text(&posted.body["channel_id"]), posted.id()), message)
    }

    /// A socket that has had its hello.
    pub fn dial(&self, compressed: bool) -> Gateway {
        let address = self.stack.url().trim_start_matches("http://");
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        let compress = if compressed { "&compress=zlib-stream" } else { "" };
        let (socket, _) =
            tungstenite::client(format!("ws://{address}/gateway/?v=10&encoding=json{compress}"), stream).unwrap();
        let mut gateway = Gateway { socket, zlib: compressed.then(|| flate2::Decompress::new(true)) };
        assert_eq!(gateway.next()["op"], 10);
        gateway
    }

    pub fn identify(&self, intents: u64) -> Value {
        json!({"op": 2, "d": {"token": self.token, "intents": intents, "properties": {}}})
    }

    /// A session with these intents, past its READY and GUILD_CREATE.
    pub fn listen(&self, intents: u64) -> Gateway {
        let mut gateway = self.dial(false);
        gateway.send(self.identify(intents));
        gateway.event("READY");
        if intents & GUILDS != 0 {
            gateway.event("GUILD_CREATE");
        }
        gateway
    }

    /// Registers `/echo words: [role:] [file:]` and logs in.
    pub fn log_in(&self) -> Gateway {
        let options = json!([
            {"type": 3, "name": "words", "description": "d", "required": true},
            {"type": 8, "name": "role", "description": "d"},
            {"type": 11, "name": "file", "description": "d"},
        ]);
        let commands =
            json!([{"name": "echo", "description": "d", "options": options}, {"name": "bare", "description": "d"}]);
        assert_eq!(self.call("PUT /applications/{bot}/commands", commands).status, 200);
        self.listen(GUILDS)
    }

    pub fn callback(&self, interaction: &Value, body: Value) -> Response {
        let (id, token) = (text(&interaction["id"]), text(&interaction["token"]));
        self.call_with(&format!("POST /interactions/{id}/{token}/callback"), &[], body)
    }

    pub fn webhook(&self, method: &str, interaction: &Value, rest: &str, body: Value) -> Response {
        self.call_with(&format!("{method} /webhooks/{{bot}}/{}{rest}", text(&interaction["token"])), &[], body)
    }
}

pub struct Gateway {
    socket: WebSocket<TcpStream>,
    zlib: Option<flate2::Decompress>,
}

impl Gateway {
    pub fn send(&mut self, frame: Value) {
        self.socket.send(Message::text(frame.to_string())).unwrap();
    }

    pub fn next(&mut self) -> Value {
        match (self.socket.read().unwrap(), &mut self.zlib) {
            (Message::Text(frame), None) => serde_json::from_str(&frame).unwrap(),
            (Message::Binary(frame), Some(zlib)) => {
                assert!(frame.ends_with(&[0, 0, 0xff, 0xff]));
                let mut plain = Vec::with_capacity(1 << 20);
                zlib.decompress_vec(&frame, &mut plain, flate2::FlushDecompress::Sync).unwrap();
                serde_json::from_slice(&plain).unwrap()
            }
            (other, _) => panic!("unexpected {other:?}"),
        }
    }

    /// The data of the next frame, which must be this event, in a shape that a real library reads.
    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        let mut frame = self.next();
        assert_eq!(frame["t"], name, "{frame}");
        let whole = frame.to_string();
        let read = GatewayEventDeserializer::from_json(&whole)
            .unwrap()
            .deserialize(&mut serde_json::Deserializer::from_str(&whole));
        read.unwrap_or_else(|error| panic!("{error} in {whole}"));
        frame["d"].take()
    }

    pub fn close_code(&mut self) -> u16 {
        match self.socket.read().unwrap() {
            Message::Close(Some(frame)) => frame.code.into(),
            other => panic!("expected a close, not {other:?}"),
        }
    }
}

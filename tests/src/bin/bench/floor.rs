//! A client that does nothing but answer, and waits for no reply. What it scores is the sandbox's own limit.

use std::io::Write;
use std::net::TcpStream;

use flate2::write::ZlibDecoder;
use isosceles_tests::stack::Stack;
use serde::Deserialize;
use serde_json::json;

/// Servers, their messages, and what those say.
const INTENTS: u64 = 1 | 1 << 9 | 1 << 15;

#[derive(Deserialize)]
struct Event {
    d: Interaction,
}

#[derive(Deserialize)]
struct Interaction {
    id: String,
    token: String,
}

/// It ends with the sandbox, or after a minute, since it sends no heartbeat.
pub fn start(stack: &Stack) {
    let (host, token) = (stack.url().replace("http://", ""), stack.status()["token"].take());
    let option = json!({"name": "request", "type": 3, "description": "Any"});
    let command = json!({"name": "scaffold", "description": "Does nothing", "options": [option]});
    let application = stack.guild()["bot"].take();
    ureq::put(format!("http://{host}/api/v10/applications/{}/commands", application.as_str().expect("an id")))
        .config()
        .proxy(None)
        .build()
        .header("authorization", format!("Bot {}", token.as_str().expect("a token")))
        .send_json([command])
        .expect("the command is taken");
    let (mut gateway, _) =
        tungstenite::connect(format!("ws://{host}/gateway?v=10&compress=zlib-stream")).expect("a gateway");
    let identify = json!({"op": 2, "d": {"token": token, "intents": INTENTS, "properties": {}}});
    gateway.send(identify.to_string().into()).expect("a gateway");
    let mut rest = TcpStream::connect(&host).expect("a connection");
    let mut replies = rest.set_nodelay(true).and_then(|()| rest.try_clone()).expect("a connection");
    std::thread::spawn(move || std::io::copy(&mut replies, &mut std::io::sink()));
    std::thread::spawn(move || -> std::io::Result<()> {
        let mut inflater = ZlibDecoder::new(Vec::new());
        while let Ok(frame) = gateway.read() {
            inflater.write_all(&frame.into_data()).and_then(|()| inflater.flush())?;
            if inflater.get_ref().starts_with(br#"{"t":"INTERACTION_CREATE""#) {
                let Event { d: Interaction { id, token } } = serde_json::from_slice(inflater.get_ref())?;
                let head = format!("POST /api/v10/interactions/{id}/{token}/callback HTTP/1.1\r\nhost: {host}");
                let body = r#"{"type":5,"data":{"flags":64}}"#;
                let kind = format!("content-type: application/json\r\ncontent-length: {}", body.len());
                rest.write_all(format!("{head}\r\n{kind}\r\n\r\n{body}").as_bytes())?;
            }
            inflater.get_mut().clear();
        }
        Ok(())
    });
    stack.wait_for("its login", || stack.status()["gateway"]["connected"] == 1);
}

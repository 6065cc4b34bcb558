//! A scripted OpenAI-compatible server, for tests and benchmarks only. It runs on its own thread.
//!
//! ```ignore
//! let model = Model::table([("a band wing", scaffold("Band", &["gigs", "demos"]))]);
//! let model = Model::start(|directive| scaffold(directive, &["general"]));
//! let model = Model::with_calls(|call| if call.is_public() { action() } else { converse(&call.prompt()) });
//! let model = Model::random(7);
//!
//! let gate = Gate::default();                        // gate.pass() lets one chunk on, and gate.open() all
//! converse_slowly(["Once", " upon"], &gate);         // or a Duration
//! Reply::chunks(["<thi", "nk>…"], &gate);
//! Reply::stream().reasoning("…").wait(&gate).text("{").cut();    // or finish("stop"), reset() or error()
//! ```
//!
//! An operator's request begins with a routing call. Unless a test uses [`Model::routed`], that call is answered at once,
//! costs no tokens and is not recorded. It picks a kind whose prompt shows much of the context, and slowclock reads the
//! script's answer whatever its type, as it does for a server that ignores the schema.
//!
//! # slowclock's format
//! `response_type` may be left out, except for `action`. An operator's schemas do leave it out.
//! ```text
//! [STEP, …]
//! {"response_type":"plan","steps":[STEP, …],"replaces"?:true,"task"?:"task-3","sources"?:["a.md"]}
//!                                                                              "create" is read as "steps"
//! {"response_type":"clarify","question":"…","choices"?:["…","…"]}
//! {"response_type":"converse","sources"?:["a.md"],"reply":"…"}
//! {"response_type":"task","changes":[CHANGE, …]}                               or "add" for "changes"
//! {"response_type":"schedule","when":WHEN,"remind":TEXT}                       or "direct":TEXT for "remind"
//! {"response_type":"schedule","cancel":"schedule-2"}
//! {"response_type":"feedback","verdict":"good","preference"?:"…"}              or "bad", or "none"
//! {"response_type":"tool","name":"git.git_log","arguments":{…}}
//! {"response_type":"action"}                                                   only in public
//!
//! CHANGE    "title"
//!           {"new":"title","goal"?:true,"due"?:WHEN,"note"?:"…","under"?:"task-1"}
//!           {"task":"task-3","status"?:"done","due"?:WHEN or "none","note"?:"…","title"?:"…","under"?:"task-1"}
//! WHEN      {"in":"90 minutes"}   {"every":"6 hours"}         or days, or weeks
//!           {"at":"17:00"}
//!           {"on":"friday","at"?:"17:00"}                     or "today", "tomorrow", "2031-05-06", 15 or "last"
//!           {"every":"friday","at"?:"17:00"}                  or "day", "weekday", ["monday","friday"], 15 or "last"
//!
//! STEP, where a key with ? may be left out
//!   {"Band":[CHANNEL, …],"private"?:[VIEWER, …],"Crew"?:[CHANNEL, …], …}       new or existing categories
//!   {"category":"Band","channels":[CHANNEL, …],"private"?:[VIEWER, …]}
//!   {"in":"Projects","channels":[CHANNEL, …]}                                  in an existing category
//!   {"beside":"backend","channels":[CHANNEL, …]}                               in an existing channel's category
//!   {"channels":[CHANNEL, …]}                                                  in none, as with "in":null
//!   {"roles":["Drummer", …]}   {"role":"Drummer","color"?:"#ff8800"}
//!   {"for_each":["Red","Blue"],"steps":[STEP, …]}                              with {name} in their strings
//!
//!   {"rename":TARGETS,"to":"name"}                                             also for {"role":"Mods"}
//!   {"rename":TARGETS,"replace":"proj-","with":""}                             "replace":"" adds a prefix
//!   {"move":TARGETS,"to":CATEGORY}                                             "to":null is out of any category
//!   {"topic":TARGETS,"text":TEXT}                                              "" removes it
//!   {"slowmode":TARGETS,"seconds":30}                                          or "minutes", or "hours"
//!   {"archive":TARGETS,"to"?:CATEGORY}
//!   {"reorder":"Projects","first"?:["a"],"last"?:["b"],"alphabetical"?:true}
//!                                                                              or "categories", "roles", or "channels" with "in"?
//!   {"recolor":ROLE,"to":"#ff8800"}
//!   {"access":TARGETS,"mode":MODE,"who"?:[VIEWER, …]}
//!   {"permissions":ROLE,"grant"?:["kick_members"],"revoke"?:[…]}               ROLE may be "everyone"
//!   {"give":ROLE,"to":["me","@person1"]}   {"take":ROLE,"from":["@person1"]}
//!   {"delete":TARGETS,"with_channels"?:true}                                   also for {"role":"Mods"}
//!
//!   {"post":TARGETS,"text":TEXT,"pin"?:true}
//!   {"embed":TARGETS,"title"?:"…","text"?:TEXT,"pin"?:true}
//!   {"thread":TARGETS,"title":"…","text"?:TEXT,"pin"?:true}                    in a forum, a post
//!   {"poll":TARGETS,"question":"…","answers":["…"],"hours"?:48,"multiple"?:true,"pin"?:true}
//!   {"event":"name","in":TARGET,"start":"2031-05-06T18:00Z","minutes"?:45,"text"?:TEXT}
//!                                                                              or "location":"…" for "in"
//!   {"edit":"post-12","text":TEXT}   {"pin":"post-12"}   {"unpin":"post-12"}   the agent's own posts
//!
//! CHANNEL   "gigs", "#gigs", "Jam (voice)"
//!           {"name":"Jam","kind"?:KIND,"topic"?:TEXT,"slowmode"?:30,"private"?:[VIEWER, …]}
//! TARGETS   a TARGET, or a list of them
//! TARGET    "backend" or "#backend"                           an existing channel or, failing that, a new one
//!           "Projects"                                        a category or a role, if nothing else has the name
//!           {"channel":"general","in"?:"Games","kind"?:KIND}  one of several namesakes
//!           {"new":"gigs"}                                    a channel that an earlier step makes
//!           {"category":"Projects"}                           the category itself
//!           {"all_in":"Projects","kind"?:KIND}                its channels, or with null those in no category
//!           {"all":"channels","kind"?:KIND}
//! CATEGORY  "Projects", or {"category":"Meta"} for a new one
//! ROLE      "Founder", or {"role":"Drummer"} for a new one
//! VIEWER    a ROLE, or {"like":"finance"} for a channel's viewers. "private":true means operators only
//! KIND      text, voice, forum, announcement or stage
//! MODE      private, public, admit, bar, read_only, lock, unlock or match_category
//! TEXT      "words", {"quote":1} for the directive's first quotation, or {"rest":"first words"} from there to its end
//! ```
//! A new name may hold a range: `week-{1..12}`. slowclock checks only the form, so an answer may name things that the
//! directive does not, or that do not exist. Steps keep their order, except that among creates in a row the roles go
//! first. Identical creates are merged. What a step renames keeps its old handle in later steps.
//!
//! A chat takes every type but `action`. `/scaffold` and `/post` take `plan`, `clarify`, `converse` and `tool`,
//! `/schedule` takes `schedule` and `clarify`, and a schedule's run takes `plan`, `converse` and `tool`. Any other is a
//! failure. In public, every type but `converse` is read as `action`. `replaces` counts only if the newest turn is
//! proposed.

mod answers;
mod random;
mod reply;

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::{oneshot, watch};

pub use answers::*;
pub use random::random_answer;
use reply::{Body, Piece};
pub use reply::{Gate, Reply, Stream, Wait};

pub const NAME: &str = "scripted-model";
pub const PROMPT_TOKENS: u32 = 321;
pub const COMPLETION_TOKENS: u32 = 23;
const CONTEXT_TOKENS: u32 = 16_384;
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
pub struct Call {
    /// The speaker's words as the model got them: without the command, and with mentions as `#handle`.
    pub directive: String,
    /// The whole request, with its messages and schema.
    pub body: Value,
}

impl Call {
    /// The text of all messages, with the instructions and their examples.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.filter_map(|message| message["content"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// The last message: what the context holds besides the server, and then the request. It has no example in it.
    pub fn request(&self) -> &str {
        last_message(&self.body)
    }

    pub fn schema(&self) -> &Value {
        &self.body["response_format"]["json_schema"]["schema"]
    }

    /// Whether the speaker may get this `response_type`. For an operator's own, that is up to the routing call.
    pub fn allows(&self, response_type: &str) -> bool {
        if self.is_public() { self.spells_out(response_type) } else { response_type != "action" }
    }

    fn spells_out(&self, response_type: &str) -> bool {
        let mut answers = self.schema()["anyOf"].as_array().into_iter().flatten();
        answers.any(|answer| answer["properties"]["response_type"]["const"] == response_type)
    }

    /// The first such call has no schema, and a second one offers the words.
    fn is_routing(&self) -> bool {
        self.schema().is_null() || self.schema()["enum"].is_array()
    }

    /// Whether the speaker is a member, or an operator in public.
    pub fn is_public(&self) -> bool {
        self.spells_out("action")
    }
}

#[derive(Default)]
struct Record {
    calls: Vec<Call>,
    in_flight: usize,
    aborted: usize,
    held: bool,
    delay: Duration,
    outage: Option<u16>,
    context_tokens: Option<u32>,
}

type Script = Box<dyn Fn(&Call) -> Reply + Send + Sync>;

struct Shared {
    router: Script,
    script: Script,
    record: watch::Sender<Record>,
}

pub struct Model {
    address: SocketAddr,
    shared: Arc<Shared>,
    server: Mutex<Option<(oneshot::Sender<()>, JoinHandle<()>)>>,
}

impl Model {
    /// Answers each call with what `script` makes of the directive's text, once the call is let through.
    pub fn start(script: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        Self::with_calls(move |call| script(&call.directive))
    }

    /// Answers at random within each call's schema. The same words get another answer each time, and the order of calls
    /// with different words plays no part.
    pub fn random(seed: u64) -> Self {
        let dice = |seed| {
            let counts = Mutex::new(HashMap::<String, u64>::new());
            move |call: &Call| {
                if call.schema().is_null() {
                    return Reply::stream().text("?").finish("length");
                }
                let count = *counts.lock().unwrap().entry(call.directive.clone()).and_modify(|n| *n += 1).or_default();
                answer(random_answer(call, (seed, count)))
            }
        };
        Self::routed(dice(!seed), dice(seed))
    }

    /// For a script that needs the prompt or the schema.
    pub fn with_calls(script: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Self {
        Self::routed(unseen_route, script)
    }

    /// `router` answers the routing calls, as with [`route`]. They are neither recorded nor held.
    pub fn routed(
        router: impl Fn(&Call) -> Reply + Send + Sync + 'static,
        script: impl Fn(&Call) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let shared =
            Arc::new(Shared { router: Box::new(router), script: Box::new(script), record: watch::Sender::default() });
        let model = Self { address: listener.local_addr().unwrap(), shared, server: None.into() };
        model.serve(listener);
        model
    }

    /// Answers by the directive's exact text, and anything else with HTTP 500.
    pub fn table<'a>(rows: impl IntoIterator<Item = (&'a str, Reply)>) -> Self {
        let rows: HashMap<_, _> = rows.into_iter().map(|(text, reply)| (text.to_owned(), reply)).collect();
        Self::start(move |directive| {
            rows.get(directive).cloned().unwrap_or_else(|| {
                eprintln!("the scripted model has no answer to {directive:?}");
                Reply::status(500)
            })
        })
    }

    /// Ends in `/v1`.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// Every call that has arrived, answered or not. Probes and routing calls are left out.
    pub fn calls(&self) -> Vec<Call> {
        self.shared.record.borrow().calls.clone()
    }

    pub fn forget_calls(&self) {
        self.shared.record.send_modify(|record| record.calls.clear());
    }

    pub fn in_flight(&self) -> usize {
        self.shared.record.borrow().in_flight
    }

    /// Calls that ended unanswered, because the caller hung up or the server was stopped.
    pub fn aborted(&self) -> usize {
        self.shared.record.borrow().aborted
    }

    /// Keeps calls unanswered until [`release`](Self::release). Probes are still answered, as on a busy server.
    pub fn hold(&self) {
        self.shared.record.send_modify(|record| record.held = true);
    }

    pub fn release(&self) {
        self.shared.record.send_modify(|record| record.held = false);
    }

    /// Makes every later call take this long.
    pub fn set_delay(&self, delay: Duration) {
        self.shared.record.send_modify(|record| record.delay = delay);
    }

    /// The context size that it tells. A slowclock that is running learns it at its next probe.
    pub fn set_context_tokens(&self, tokens: u32) {
        self.shared.record.send_modify(|record| record.context_tokens = Some(tokens));
    }

    /// Answers probes and calls with this status: 503 is a server that is loading, 401 a wrong key.
    pub fn set_outage(&self, status: Option<u16>) {
        self.shared.record.send_modify(|record| record.outage = status);
    }

    /// Blocks until `condition` holds, as in `model.wait_until(|model| model.in_flight() == 4)`.
    #[track_caller]
    pub fn wait_until(&self, condition: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !condition(self) {
            let (calls, in_flight, aborted) = (self.calls().len(), self.in_flight(), self.aborted());
            assert!(start.elapsed() < PATIENCE, "gave up at {calls} calls, {in_flight} in flight, {aborted} aborted");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Closes the port and every connection, as a crash would.
    pub fn stop(&self) {
        if let Some((stop, thread)) = self.server.lock().unwrap().take() {
            drop(stop);
            thread.join().expect("the scripted model's thread ends cleanly");
        }
    }

    /// Serves again on the same port, with the same script and record.
    pub fn restart(&self) {
        self.stop();
        self.serve(TcpListener::bind(self.address).expect("the scripted model's port is still free"));
    }

    fn serve(&self, listener: TcpListener) {
        let routes = Router::new()
            .route("/v1/models", get(list))
            .route("/v1/chat/completions", post(complete))
            .with_state(self.shared.clone());
        let (stop, stopped) = oneshot::channel();
        listener.set_nonblocking(true).unwrap();
        let thread = std::thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                // The port closes here, before the runtime drops the connections.
                let listener =
                    axum::serve::ListenerExt::tap_io(listener, |connection| drop(connection.set_nodelay(true)));
                tokio::select! {
                    _ = axum::serve(listener, routes) => {}
                    _ = stopped => {}
                }
            });
        });
        *self.server.lock().unwrap() = Some((stop, thread));
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.stop();
    }
}

async fn list(State(shared): State<Arc<Shared>>) -> Response {
    let record = shared.record.borrow();
    let models = json!({"data": [{"id": NAME, "max_model_len": record.context_tokens.unwrap_or(CONTEXT_TOKENS)}]});
    respond(record.outage.map_or(Reply::http(200, &models.to_string()), Reply::status), None)
}

async fn complete(State(shared): State<Arc<Shared>>, Json(body): Json<Value>) -> Response {
    let call = Call { directive: directive(&body).to_owned(), body };
    if call.is_routing() {
        return respond((shared.router)(&call), None);
    }
    shared.record.send_modify(|record| {
        record.calls.push(call.clone());
        record.in_flight += 1;
    });
    let flight = Flight { shared: shared.clone(), answered: false };
    let (delay, outage) = {
        let mut record = shared.record.subscribe();
        let record = record.wait_for(|record| !record.held).await.unwrap();
        (record.delay, record.outage)
    };
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }
    respond(outage.map_or_else(|| (shared.script)(&call), Reply::status), Some(flight))
}

/// Only the prompt for `tool` has the tools' schemas, and that for `talk` has all the rest.
fn unseen_route(call: &Call) -> Reply {
    let kind = if call.request().lines().any(|line| line.starts_with("Tools: ")) { "tool" } else { "talk" };
    let choice = json!({"message": {"content": json!(kind).to_string()}, "finish_reason": "stop"});
    Reply::http(200, &json!({"choices": [choice]}).to_string())
}

fn last_message(body: &Value) -> &str {
    body["messages"].as_array().and_then(|messages| messages.last()?["content"].as_str()).unwrap_or_default()
}

/// The request is the last thing in the last message.
fn directive(body: &Value) -> &str {
    let last = last_message(body);
    last.strip_prefix("Request: ").or_else(|| Some(last.split_once("\nRequest: ")?.1)).unwrap_or(last)
}

fn respond(reply: Reply, flight: Option<Flight>) -> Response {
    match reply.0 {
        Body::Plain { status, text } => {
            flight.into_iter().for_each(Flight::land);
            (StatusCode::from_u16(status).expect("a scripted status is valid"), text).into_response()
        }
        Body::Events(pieces) => {
            let stream = futures_util::stream::unfold((pieces.into_iter(), flight), next_bytes);
            ([(CONTENT_TYPE, "text/event-stream")], axum::body::Body::from_stream(stream)).into_response()
        }
    }
}

type Rest = (std::vec::IntoIter<Piece>, Option<Flight>);

async fn next_bytes((mut pieces, mut flight): Rest) -> Option<(std::io::Result<Vec<u8>>, Rest)> {
    loop {
        let piece = pieces.next();
        // A call counts as answered from its last wait on, since the caller may hang up once it has read enough.
        if !piece.iter().chain(pieces.as_slice()).any(|piece| matches!(piece, Piece::Wait(_))) {
            flight.take().into_iter().for_each(Flight::land);
        }
        match piece? {
            Piece::Wait(wait) => wait.pass().await,
            Piece::Bytes(bytes) => return Some((Ok(bytes), (pieces, flight))),
            Piece::Reset => return Some((Err(std::io::ErrorKind::ConnectionReset.into()), (pieces, flight))),
        }
    }
}

/// Counts a call's end, however it comes.
struct Flight {
    shared: Arc<Shared>,
    answered: bool,
}

impl Flight {
    fn land(mut self) {
        self.answered = true;
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        self.shared.record.send_modify(|record| {
            record.in_flight -= 1;
            record.aborted += usize::from(!self.answered);
        });
    }
}

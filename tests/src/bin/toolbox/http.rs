//! Streamable HTTP, on loopback.

use std::convert::Infallible;
use std::io;
use std::iter::once;

use axum::body::Body;
use axum::extract::State;
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use futures_util::stream::{self, Stream, StreamExt};
use serde_json::{Value, json};

use crate::Revision;
use crate::protocol::{Answer, Toolbox};

const SESSION: &str = "mcp-session-id";
const EVENTS: &str = "text/event-stream";

pub async fn serve(toolbox: &'static Toolbox, port: u16) -> io::Result<()> {
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port)).await?;
    println!("http://{}/mcp", listener.local_addr()?);
    axum::serve(listener, Router::new().route("/mcp", post(message).get(listen)).with_state(toolbox)).await
}

async fn message(State(toolbox): State<&'static Toolbox>, headers: HeaderMap, Json(message): Json<Value>) -> Response {
    let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    if toolbox.options.token.as_ref().is_some_and(|token| credentials != Some(&format!("Bearer {token}"))) {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    let (old, session) = (toolbox.options.revision == Revision::Old, HeaderValue::from(std::process::id()));
    match headers.get(SESSION) {
        None if old && message["method"] != "initialize" => return StatusCode::BAD_REQUEST.into_response(),
        Some(given) if given != session => return StatusCode::NOT_FOUND.into_response(),
        _ => {}
    }
    let mut response = match toolbox.answer(&message, credentials) {
        Answer::Nothing => StatusCode::ACCEPTED.into_response(),
        Answer::Expired => StatusCode::NOT_FOUND.into_response(),
        Answer::Message(pieces) if toolbox.options.json => body("application/json", stream::iter(pieces)),
        Answer::Message(pieces) => {
            body(EVENTS, stream::iter(once("data: ".into()).chain(pieces).chain(["\n\n".into()])))
        }
        Answer::Stream(messages) => events(messages),
        Answer::Hang if old => events(stream::pending()),
        Answer::Hang => events(stream::unfold(Cancellation(toolbox), |cancellation| async move {
            let _held = cancellation;
            std::future::pending().await
        })),
    };
    if old {
        response.headers_mut().insert(SESSION, session);
    }
    response
}

async fn listen(State(toolbox): State<&'static Toolbox>) -> Response {
    match toolbox.options.revision {
        Revision::Old => events(toolbox.announcements(json!({}))),
        Revision::New => StatusCode::METHOD_NOT_ALLOWED.into_response(),
    }
}

fn events(messages: impl Stream<Item = Value> + Send + 'static) -> Response {
    body(EVENTS, messages.map(|message| format!("data: {message}\n\n")))
}

fn body(kind: &'static str, pieces: impl Stream<Item = String> + Send + 'static) -> Response {
    ([(CONTENT_TYPE, kind)], Body::from_stream(pieces.map(Ok::<_, Infallible>))).into_response()
}

/// In the new revision, a client cancels by closing the stream.
struct Cancellation(&'static Toolbox);

impl Drop for Cancellation {
    fn drop(&mut self) {
        self.0.note("cancelled");
    }
}

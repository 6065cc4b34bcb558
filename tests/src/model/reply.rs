//! What the scripted server sends for one call.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::{COMPLETION_TOKENS, NAME, PROMPT_TOKENS};

#[derive(Clone, Debug)]
pub struct Reply(pub(super) Body);

#[derive(Clone, Debug)]
pub(super) enum Body {
    Plain { status: u16, text: String },
    Events(Vec<Piece>),
}

#[derive(Clone, Debug)]
pub(super) enum Piece {
    Bytes(Vec<u8>),
    Wait(Wait),
    /// The connection breaks.
    Reset,
}

impl Reply {
    /// The model's text as given, with `finish_reason: stop`.
    pub fn raw(content: &str) -> Self {
        Self::finishing(content, "stop")
    }

    /// `length` is what servers say of an answer that they cut.
    pub fn finishing(content: &str, finish_reason: &str) -> Self {
        Self::stream().text(content).finish(finish_reason)
    }

    /// The model's text in these chunks, with a [`Gate`] or a delay between each two.
    pub fn chunks(chunks: impl IntoIterator<Item = impl AsRef<str>>, between: impl Into<Wait>) -> Self {
        let between = between.into();
        let add = |stream: Stream, (index, chunk): (usize, _)| {
            if index > 0 { stream.wait(between.clone()) } else { stream }.text(AsRef::<str>::as_ref(&chunk))
        };
        chunks.into_iter().enumerate().fold(Self::stream(), add).finish("stop")
    }

    /// Any stream, piece by piece.
    pub fn stream() -> Stream {
        Stream(Vec::new())
    }

    pub fn status(status: u16) -> Self {
        Self::http(status, r#"{"error":{"message":"a scripted error"}}"#)
    }

    /// Any response at all, not as a stream.
    pub fn http(status: u16, body: &str) -> Self {
        Self(Body::Plain { status, text: body.to_owned() })
    }
}

#[derive(Clone, Debug)]
pub struct Stream(Vec<Piece>);

impl Stream {
    pub fn text(self, content: &str) -> Self {
        self.delta(json!({"content": content}))
    }

    /// In the field that vLLM and Ollama use.
    pub fn reasoning(self, text: &str) -> Self {
        self.delta(json!({"reasoning": text}))
    }

    /// In the field that llama-server uses.
    pub fn reasoning_content(self, text: &str) -> Self {
        self.delta(json!({"content": null, "reasoning_content": text}))
    }

    pub fn delta(self, delta: Value) -> Self {
        self.bytes(event(json!({"model": NAME, "choices": [{"delta": delta, "finish_reason": null}]})))
    }

    /// Bytes on the wire, which need not be a whole event or a whole character.
    pub fn bytes(self, bytes: impl Into<Vec<u8>>) -> Self {
        self.and(Piece::Bytes(bytes.into()))
    }

    pub fn wait(self, wait: impl Into<Wait>) -> Self {
        self.and(Piece::Wait(wait.into()))
    }

    pub fn finish(self, finish_reason: &str) -> Reply {
        let end = json!({"choices": [{"delta": {}, "finish_reason": finish_reason}]});
        let usage = json!({"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS});
        self.bytes([event(end), event(json!({"choices": [], "usage": usage})), event("[DONE]")].concat()).cut()
    }

    /// The response ends here, with no finish reason.
    pub fn cut(self) -> Reply {
        Reply(Body::Events(self.0))
    }

    /// The connection breaks here.
    pub fn reset(self) -> Reply {
        self.and(Piece::Reset).cut()
    }

    /// An error object, after the status 200.
    pub fn error(self) -> Reply {
        self.bytes(event(json!({"error": {"message": "a scripted error"}})) + &event("[DONE]")).cut()
    }

    fn and(mut self, piece: Piece) -> Self {
        self.0.push(piece);
        self
    }
}

fn event(data: impl std::fmt::Display) -> String {
    format!("data: {data}\n\n")
}

/// Holds streams until the test lets them on.
#[derive(Clone, Debug)]
pub struct Gate(Arc<Semaphore>);

impl Default for Gate {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(0)))
    }
}

impl Gate {
    /// Lets one stream through once, now or when it arrives.
    pub fn pass(&self) {
        self.0.add_permits(1);
    }

    /// Lets everything through from now on.
    pub fn open(&self) {
        self.0.close();
    }
}

#[derive(Clone, Debug)]
pub enum Wait {
    Gate(Gate),
    Delay(Duration),
}

impl Wait {
    pub(super) async fn pass(&self) {
        match self {
            Self::Gate(gate) => gate.0.acquire().await.into_iter().for_each(|permit| permit.forget()),
            Self::Delay(delay) => tokio::time::sleep(*delay).await,
        }
    }
}

impl From<&Gate> for Wait {
    fn from(gate: &Gate) -> Self {
        Self::Gate(gate.clone())
    }
}

impl From<Duration> for Wait {
    fn from(delay: Duration) -> Self {
        Self::Delay(delay)
    }
}

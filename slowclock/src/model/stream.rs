//! Reads a completion as it arrives.

use futures_util::{StreamExt, stream};
use isosceles_proto::{Failure, FailureKind};
use reqwest::Response;
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::sync::watch;

use super::chat::{CallError, overflow};
use super::circling::is_circling;
use super::{FetchError, RESPONSE_BYTES_MAX};
use crate::reason::failure;

/// Far more than a model writes, and well within a message on the bus.
const TEXT_BYTES_MAX: usize = 256 * 1024;
/// Each token comes in an event of its own, which takes about 250 bytes.
const EVENT_BYTES_MAX: usize = 1024;

/// All of a completion but its text.
#[derive(Debug, Default)]
pub struct Completion {
    pub prompt_tokens: u32,
    pub completion_tokens: u32,
    pub cached_tokens: u32,
    finish_reason: String,
    /// Of text. Each is about one token.
    pieces: u32,
    is_circling: bool,
    has_choice: bool,
    has_tool_calls: bool,
}

impl Completion {
    /// A plan is given up once it goes in circles. Other answers may repeat themselves with reason, as a tool's arguments do.
    pub async fn read(
        response: Response,
        max_tokens: u32,
        is_plan: bool,
        output: &watch::Sender<String>,
    ) -> Result<Self, CallError> {
        let allowance = RESPONSE_BYTES_MAX.saturating_add(EVENT_BYTES_MAX.saturating_mul(max_tokens as usize));
        let bytes = stream::try_unfold((response, allowance), |(mut response, allowance)| async move {
            let Some(chunk) = response.chunk().await.map_err(FetchError::Transport)? else { return Ok(None) };
            let allowance = allowance.checked_sub(chunk.len()).ok_or(FetchError::Oversized)?;
            Ok::<_, FetchError>(Some((chunk, (response, allowance))))
        });
        let mut events = std::pin::pin!(SseByteStream::new(bytes));
        let mut completion = Self::default();
        while let Some(event) = events.next().await {
            match event.map_err(broken)?.data.as_deref().map(str::trim) {
                None | Some("") => {}
                Some("[DONE]") => break,
                // Going on would leave a hole in the text.
                Some(data) => completion.add(&serde_json::from_str(data).map_err(|_| garbled())?, "delta", output)?,
            }
            if is_plan && completion.finish_reason.is_empty() && is_circling(&output.borrow()) {
                // The server would tell its counts only at the end.
                return Ok(Self { completion_tokens: completion.pieces, is_circling: true, ..completion });
            }
        }
        completion.ended()
    }

    /// For a server that answers in one piece.
    pub fn read_whole(body: &Value, output: &watch::Sender<String>) -> Result<Self, CallError> {
        let mut completion = Self::default();
        completion.add(body, "message", output)?;
        completion.ended()
    }

    /// Only `content` is read, so reasoning in a field of its own goes nowhere.
    fn add(&mut self, piece: &Value, key: &str, output: &watch::Sender<String>) -> Result<(), CallError> {
        if !piece["error"].is_null() {
            let failed = || server_fault("The model server reported an error in place of an answer.");
            return Err(overflow(&piece["error"]).unwrap_or_else(failed).into());
        }
        let (choice, usage) = (&piece["choices"][0], &piece["usage"]);
        self.has_choice |= choice[key].is_object();
        self.has_tool_calls |= !choice[key]["tool_calls"][0].is_null();
        if let Some(text) = choice[key]["content"].as_str().filter(|text| !text.is_empty()) {
            if output.borrow().len() + text.len() > TEXT_BYTES_MAX {
                return Err(FetchError::Oversized.into());
            }
            output.send_modify(|output| output.push_str(text));
            self.pieces += 1;
        }
        if let Some(reason) = choice["finish_reason"].as_str() {
            self.finish_reason = reason.to_owned();
        }
        if usage.is_object() {
            let count = |value: &Value| value.as_u64().and_then(|count| count.try_into().ok()).unwrap_or(0);
            self.prompt_tokens = count(&usage["prompt_tokens"]);
            self.completion_tokens = count(&usage["completion_tokens"]);
            self.cached_tokens = count(&usage["prompt_tokens_details"]["cached_tokens"]);
        }
        Ok(())
    }

    fn ended(self) -> Result<Self, CallError> {
        if self.has_choice {
            Ok(self)
        } else {
            Err(server_fault("The model server's reply held no completion.").into())
        }
    }

    pub fn hit_length_limit(&self) -> bool {
        self.finish_reason == "length"
    }

    /// Whether the model came to its end. Part of a plan must never pass for the whole.
    pub fn finished(&self) -> Result<(), Failure> {
        match self.finish_reason.as_str() {
            _ if self.has_tool_calls => Err(crate::answer::native_tool_call()),
            _ if self.is_circling => Err(failure(
                FailureKind::Cut,
                "The model kept repeating itself, and was stopped. Try again, or say it in other words.",
            )),
            "stop" => Ok(()),
            "length" => Err(failure(
                FailureKind::Cut,
                "The model's answer was cut off at its length limit. Ask for less at once, or raise model.max_tokens.",
            )),
            _ => Err(failure(
                FailureKind::Cut,
                "The model's answer was cut off by its server. Try again, and see the model server's log.",
            )),
        }
    }
}

fn broken(error: sse_stream::Error) -> CallError {
    match error {
        sse_stream::Error::Body(error) => error.downcast::<FetchError>().map_or_else(|_| garbled(), |it| (*it).into()),
        _ => garbled(),
    }
}

fn garbled() -> CallError {
    server_fault("The model server's stream could not be read.").into()
}

pub fn server_fault(what: &str) -> Failure {
    failure(FailureKind::Server, format!("{what} Try again, and see its log."))
}

//! One chat completion.

use std::time::Duration;

use isosceles_proto::{Failure, FailureKind};
use reqwest::StatusCode;
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::stream::{Completion, server_fault};
use super::{Client, FetchError, cause, collect};
use crate::prompt::Prompt;
use crate::reason::failure;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// The likeliest answer, which copies names best.
    Greedy,
    /// For an operator's Retry, which would otherwise get the same answer again.
    Varied,
}

#[derive(Debug)]
pub enum CallError {
    /// An outage looks like this. A probe tells whether it is one.
    MaybeDown(Failure),
    Failed(Failure),
}

impl From<Failure> for CallError {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<FetchError> for CallError {
    fn from(error: FetchError) -> Self {
        match error {
            FetchError::Transport(error) => {
                Self::MaybeDown(server_fault(&format!("The connection to the model server broke ({}).", cause(&error))))
            }
            FetchError::Oversized => Self::Failed(server_fault("The model server sent far more than was asked for.")),
        }
    }
}

impl Client {
    /// The model's text is added to `output` as it comes. Dropping the future closes the connection, which makes the
    /// server stop generating.
    pub async fn complete(
        &self,
        model: &str,
        prompt: &Prompt,
        sampling: Sampling,
        output: &watch::Sender<String>,
    ) -> Result<Completion, CallError> {
        let body = body(model, json!(prompt.messages), &prompt.schema, prompt.max_tokens, sampling);
        self.send(&body, prompt.is_plan, output).await
    }

    /// The same call for a single question, without the prompt that slowclock works with.
    pub async fn ask(&self, model: &str, question: &str, schema: &Value, tokens: u32) -> Result<String, CallError> {
        let (messages, output) = (json!([{"role": "user", "content": question}]), watch::Sender::default());
        self.send(&body(model, messages, schema, tokens, Sampling::Greedy), false, &output).await?;
        Ok(output.send_replace(String::new()))
    }

    async fn send(&self, body: &Value, is_plan: bool, output: &watch::Sender<String>) -> Result<Completion, CallError> {
        let seconds = self.config.timeout_seconds.get();
        let late = |_| {
            let advice = "Try again, or raise model.timeout_seconds.";
            failure(FailureKind::Timeout, format!("The model did not answer within {seconds} s. {advice}"))
        };
        tokio::time::timeout(Duration::from_secs(seconds.into()), self.exchange(body, is_plan, output))
            .await
            .map_err(late)?
    }

    async fn exchange(
        &self,
        body: &Value,
        is_plan: bool,
        output: &watch::Sender<String>,
    ) -> Result<Completion, CallError> {
        let request = self.http.post(format!("{}/chat/completions", self.base())).json(body);
        let response = request.send().await.map_err(FetchError::Transport)?;
        let kind = response.headers().get(CONTENT_TYPE);
        if response.status().is_success() && kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
        {
            return Completion::read(response, self.max_tokens(), is_plan, output).await;
        }
        let (status, body) = collect(response).await?;
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        if status.is_success() { Completion::read_whole(&body, output) } else { Err(refusal(status, &body["error"])) }
    }
}

/// One body for all three servers. Each ignores the fields that are meant for another.
fn body(model: &str, messages: Value, schema: &Value, max_tokens: u32, sampling: Sampling) -> Value {
    let mut body = json!({
        "model": model,
        "messages": messages,
        "max_tokens": max_tokens,
        "stream": true,
        "stream_options": {"include_usage": true},
        "temperature": match sampling { Sampling::Greedy => 0.0, Sampling::Varied => 0.7 },
        "top_p": 0.8,
        "top_k": 20,
        "min_p": 0,
        // Some models come with a penalty, which keeps them from copying names.
        "presence_penalty": 0,
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": false},
    });
    if !schema.is_null() {
        let format = json!({"name": "answer", "strict": true, "schema": schema});
        body["response_format"] = json!({"type": "json_schema", "json_schema": format});
    }
    body
}

pub fn overflow(error: &Value) -> Option<Failure> {
    let overflow = error["type"] == "exceed_context_size_error"
        || error["message"].as_str().is_some_and(|message| message.contains("maximum context length"));
    overflow.then(crate::prompt::too_long)
}

/// The server's own words are not passed on: they can quote the prompt, the model or the key.
fn refusal(status: StatusCode, error: &Value) -> CallError {
    if let Some(too_long) = overflow(error) {
        return CallError::Failed(too_long);
    }
    let advice = match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => "Check model.api_key.",
        StatusCode::NOT_FOUND => "Check model.url and model.name.",
        _ => "Try again, and see its log.",
    };
    let failure = failure(FailureKind::Server, format!("The model server answered {status}. {advice}"));
    if status == StatusCode::SERVICE_UNAVAILABLE { CallError::MaybeDown(failure) } else { CallError::Failed(failure) }
}

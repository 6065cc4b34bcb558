//! One request, from context to answer.

use std::time::Instant;

use isosceles_proto::{Answer, Context, Failure, FailureKind, ModelCall, Proposal, Request, answer};
use serde_json::Value;
use tokio::sync::watch;

use crate::flat;
use crate::model::{CallError, Client, Completion, Monitor, Sampling, Served};
use crate::prompt::{Kind, Pick, Prompt};

const OUTPUT_BYTES_MAX: usize = 16 * 1024;

pub fn failure(kind: FailureKind, detail: impl Into<String>) -> Failure {
    Failure { kind: kind.into(), detail: detail.into() }
}

/// What every request needs.
#[derive(Clone)]
pub struct Reasoner {
    pub worker: String,
    pub client: Client,
    pub monitor: Monitor,
}

impl Reasoner {
    /// Asks the model. Gives no answer if the model went down meanwhile, so that the request can wait for it.
    /// The model's text is added to `output` as it comes.
    pub async fn answer(
        self,
        request: Request,
        served: Served,
        sampling: Sampling,
        output: watch::Sender<String>,
    ) -> Option<Answer> {
        let context = request.context.unwrap_or_default();
        let mut call = ModelCall { worker: self.worker.clone(), model: served.name.clone(), ..Default::default() };
        let result = match self.propose(&context, &served, sampling, &output, &mut call).await {
            Ok(proposal) => answer::Result::Proposal(proposal),
            Err(CallError::MaybeDown(_)) if self.monitor.check().await.is_err() => return None,
            Err(CallError::MaybeDown(failure) | CallError::Failed(failure)) => answer::Result::Failure(failure),
        };
        Some(Answer { request: request.id, call: Some(call), result: Some(result) })
    }

    /// Fills in `call` as it goes, so that a failure is recorded as fully as a success.
    async fn propose(
        &self,
        context: &Context,
        served: &Served,
        sampling: Sampling,
        output: &watch::Sender<String>,
        call: &mut ModelCall,
    ) -> Result<Proposal, CallError> {
        let (room, max_tokens) = (served.context_tokens, self.client.max_tokens());
        let mut ask = async |prompt: Prompt| self.ask(&prompt, served, sampling, output, call).await;
        if flat::is_on() {
            let (completion, text) = ask(flat::prompt(context, room, max_tokens)?).await?;
            return Ok(read(&completion, &text, context, flat::parse)?);
        }
        let kinds = Kind::offered(context);
        let pick = if let [only] = kinds[..] {
            only.into()
        } else {
            let offered = Pick::offered(context, &kinds);
            let route = || Prompt::route(context, &offered, room, max_tokens);
            // The start of a word tells the kind. A schema would first cost a token for the quotation mark.
            let (mut completion, mut text) = ask(Prompt { schema: Value::Null, max_tokens: 1, ..route()? }).await?;
            let begun = Pick::begun(&text, &offered);
            if begun.is_none() && (completion.hit_length_limit() || crate::answer::json(&text).is_err()) {
                (completion, text) = ask(route()?).await?;
            }
            match begun.or_else(|| Pick::read(&text, &offered)) {
                Some(pick) => pick,
                // A server that ignores the schema may have given the whole answer.
                None => return Ok(read(&completion, &text, context, crate::answer::parse)?),
            }
        };
        let (completion, text) = ask(Prompt::fit(context, pick, room, max_tokens)?).await?;
        tracing::debug!(routed = ?pick.kind, answered = ?Kind::behind(context, &text), "the model answered");
        Ok(read(&completion, &text, context, crate::answer::parse)?)
    }

    /// One call. `call` gets the sum of the tokens and the time, and the last call's text.
    async fn ask(
        &self,
        prompt: &Prompt,
        served: &Served,
        sampling: Sampling,
        output: &watch::Sender<String>,
        call: &mut ModelCall,
    ) -> Result<(Completion, String), CallError> {
        call.dropped_items = prompt.dropped_items;
        output.send_modify(String::clear);
        let start = Instant::now();
        let completion = self.client.complete(&served.name, prompt, sampling, output).await;
        call.millis = call.millis.saturating_add(start.elapsed().as_millis().try_into().unwrap_or(u32::MAX));
        let text = output.borrow().clone();
        call.output = head(&text, OUTPUT_BYTES_MAX).to_owned();
        let completion = completion?;

        call.prompt_tokens = call.prompt_tokens.saturating_add(completion.prompt_tokens);
        call.completion_tokens = call.completion_tokens.saturating_add(completion.completion_tokens);
        call.cached_tokens = call.cached_tokens.saturating_add(completion.cached_tokens);
        Ok((completion, text))
    }
}

fn read(
    completion: &Completion,
    text: &str,
    context: &Context,
    parse: fn(&str, &Context) -> Result<Proposal, Failure>,
) -> Result<Proposal, Failure> {
    if let Some(short) = completion.hit_length_limit().then(|| crate::answer::parse_cut(text, context)).flatten() {
        return Ok(short);
    }
    completion.finished()?;
    parse(text, context)
}

fn head(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len())).rev().find(|&end| text.is_char_boundary(end));
    &text[..end.unwrap_or(0)]
}

#[cfg(test)]
mod tests {
    use super::head;

    #[test]
    fn output_is_cut_between_characters() {
        assert_eq!([head("aé", 2), head("aé", 3), head("aé", 9)], ["a", "aé", "aé"]);
    }
}

//! `slowclock prompt`: a filter of JSON lines. It calls no model and no broker.

use std::io::{self, BufRead, Write};

use anyhow::{Context as _, Result};
use isosceles_proto::Context;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::answer;
use crate::prompt::{Background, Kind, Message, Pick, Prompt};

/// The caller has dropped what did not fit, so nothing more is dropped here.
const CONTEXT_TOKENS: u32 = u32::MAX;

#[derive(Deserialize)]
struct Question {
    context: Context,
    /// An answer, to be read as if it were given to this context.
    #[serde(default)]
    output: String,
}

pub fn run() -> Result<()> {
    let mut out = io::stdout().lock();
    for (number, line) in (1_u64..).zip(io::stdin().lock().lines()) {
        let Question { context, output } = serde_json::from_str(&line?)
            .with_context(|| format!(r#"line {number} is not of the form {{"context":{{…}},"output":"…"}}"#))?;
        let pick = Pick::behind(&context, &output);
        let messages = Prompt::fit(&context, pick, CONTEXT_TOKENS, 0).ok().map(|prompt| prompt.messages);
        let route = routing(&context, &output);
        let proposal = answer::parse(&output, &context).ok();
        let output = without_replaces(&output, &context).unwrap_or(output);
        writeln!(out, "{}", json!({"messages": messages, "proposal": proposal, "output": output, "route": route}))?;
    }
    Ok(())
}

/// The routing call that leads to `output`, with its answer last.
fn routing(context: &Context, output: &str) -> Option<Vec<Message>> {
    let word = Kind::word_for(context, output)?;
    let offered = Pick::offered(context, &Kind::offered(context));
    let mut messages = Prompt::route(context, &offered, CONTEXT_TOKENS, 0).ok()?.messages;
    messages.push(Message { role: "assistant", content: word.to_owned() });
    Some(messages)
}

/// An amended plan, as it would be written where there is no preview to replace.
fn without_replaces(output: &str, context: &Context) -> Option<String> {
    let mut answer: Value = serde_json::from_str(output).ok()?;
    answer.as_object_mut()?.shift_remove("replaces")?;
    (!Background::of(&context.items, false).has_proposed()).then(|| answer.to_string())
}

//! Reads a model's text as a proposal. Some servers ignore the schema, so nothing here relies on it.

mod change;
mod content;
mod create;
mod format;
mod list;
mod range;
mod refer;
mod template;
#[cfg(test)]
mod tests;

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{Context, Failure, FailureKind, Proposal};
use serde_json::Value;

use crate::reason::failure;
use format::Answer;

const FENCE: &str = "```";

/// Checks the answer's form. Whether its names are allowed and its handles exist is for the fast clock to say.
pub fn parse(text: &str, context: &Context) -> Result<Proposal, Failure> {
    let text = unfenced(text);
    if text.is_empty() {
        return Err(empty());
    }
    // Syntax first: an answer that stops short is cut, whatever else is wrong with it.
    let json: Value = serde_json::from_str(text).map_err(|error| {
        if error.is_eof() {
            failure(FailureKind::Cut, "The model's answer was cut off before its end. Try again.")
        } else {
            off_schema("it is not JSON")
        }
    })?;
    // Serde would also read an array as a list of fields.
    let answer = json.is_object().then(|| serde_json::from_value(json).ok()).flatten();
    let response_type = match answer.ok_or_else(|| off_schema("it has the wrong fields"))? {
        Answer::Plan(plan) => ResponseType::Plan(list::flatten(&plan, context)?),
        Answer::Clarify { question } => ResponseType::Clarify(prose(&question)?),
        Answer::Converse { reply } => ResponseType::Converse(prose(&reply)?),
    };
    Ok(Proposal { response_type: Some(response_type), ..Proposal::default() })
}

/// The inside of a code fence that opens the text or one of its lines. JSON has no line that begins like one.
fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let Some(inside) = text.strip_prefix(FENCE).or_else(|| Some(text.split_once("\n```")?.1)) else { return text };
    let inside = inside.trim_start_matches('`').trim_start_matches(' ');
    let inside = inside.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let closed = inside.split_once("\n```").map(|(inside, _)| inside);
    closed.unwrap_or_else(|| inside.trim_end_matches('`')).trim()
}

fn prose(text: &str) -> Result<String, Failure> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned).ok_or_else(empty)
}

fn empty() -> Failure {
    failure(FailureKind::Empty, "The model's answer was empty. Try again, or say it in other words.")
}

fn off_schema(why: &str) -> Failure {
    let advice = "Try again. If it keeps happening, check that the model server enforces JSON schemas.";
    failure(FailureKind::OffSchema, format!("The model's answer did not follow the schema: {why}. {advice}"))
}

/// For what no schema can rule out, so the server is not to blame.
fn unusable(why: &str) -> Failure {
    let advice = "Try again, or say it in other words.";
    failure(FailureKind::OffSchema, format!("The model's answer cannot be used: {why}. {advice}"))
}

//! Reads a model's text as a proposal. Some servers ignore the schema, so nothing here relies on it.

mod agenda;
mod change;
mod content;
mod create;
mod format;
mod list;
mod partial;
mod range;
mod reasoning;
mod refer;
mod repeats;
mod template;
#[cfg(test)]
mod tests;
mod tree;

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{Context, Failure, FailureKind, Feedback, Proposal, ToolCall, Verdict};
use serde_json::{Value, json};

use crate::prompt::{is_public, response_types};
use crate::reason::failure;
use format::Answer;
pub use partial::{parse_cut, reply_so_far};

const FENCE: &str = "```";
const TOOL_CALL: &str = "<tool_call>";
/// A key that only one type of answer has, and that type.
const TYPES: [(&str, &str); 9] = [
    ("steps", "plan"),
    ("question", "clarify"),
    ("reply", "converse"),
    ("changes", "task"),
    ("add", "task"),
    ("when", "schedule"),
    ("cancel", "schedule"),
    ("verdict", "feedback"),
    ("name", "tool"),
];
const NOT_THERE: &str = "it refers to words that are not there";

/// Checks the answer's form. Whether its names are allowed and its handles exist is for the fast clock to say.
pub fn parse(text: &str, context: &Context) -> Result<Proposal, Failure> {
    let mut json = json(text)?;
    let kind = response_type(&json).to_owned();
    if is_public(context) && wants_action(&kind) {
        return Ok(proposal(ResponseType::Action(true)));
    }
    if !response_types(context).contains(&kind.as_str()) {
        return Err(off_schema("it is not a kind of answer that was asked for"));
    }
    // Only an object has a type, so serde never gets to read an array as a list of fields.
    json["response_type"] = kind.into();
    convert(serde_json::from_value(json).map_err(|_| off_schema("it has the wrong fields"))?, context)
}

/// The JSON in a model's text, without any reasoning.
pub fn json(text: &str) -> Result<Value, Failure> {
    let text = unfenced(reasoning::skip(text));
    if text.is_empty() {
        return Err(empty());
    }
    // Syntax first: an answer that stops short is cut, whatever else is wrong with it.
    let mut json = repeats::read(text).map_err(|error| {
        if error.is_eof() {
            failure(FailureKind::Cut, "The model's answer was cut off before its end. Try again.")
        } else if error.is_data() {
            unusable("it has one key twice")
        } else if text.contains(TOOL_CALL) {
            native_tool_call()
        } else {
            off_schema("it is not JSON")
        }
    })?;
    reasoning::strip_strings(&mut json);
    // Most plans are only their steps, and take fewer tokens without the wrapping.
    Ok(if json.is_array() { json!({"steps": json}) } else { json })
}

/// An answer need not spell its type out, since its keys tell it. Empty if they do not.
pub fn response_type(answer: &Value) -> &str {
    let implied = || TYPES.iter().find(|(key, _)| answer.get(key).is_some()).map(|(_, kind)| *kind);
    answer.get("response_type").map_or_else(implied, Value::as_str).unwrap_or_default()
}

fn convert(answer: Answer, context: &Context) -> Result<Proposal, Failure> {
    Ok(match answer {
        Answer::Plan(plan) => {
            let actions = list::flatten(&plan, context)?;
            Proposal { sources: plan.sources, ..proposal(ResponseType::Plan(actions)) }
        }
        Answer::Clarify { question, choices } => {
            let choices = choices.iter().filter_map(|choice| prose(choice).ok()).collect();
            Proposal { choices, ..proposal(ResponseType::Clarify(prose(&question)?)) }
        }
        Answer::Converse { sources, reply } => Proposal { sources, ..proposal(ResponseType::Converse(prose(&reply)?)) },
        Answer::Task { changes } => proposal(ResponseType::Task(agenda::tasks(changes)?)),
        Answer::Schedule(schedule) => proposal(ResponseType::Schedule(agenda::schedule(schedule, context)?)),
        Answer::Feedback { verdict, preference } => {
            let (verdict, preference) = (Verdict::from(verdict), preference.trim().to_owned());
            if verdict == Verdict::None && preference.is_empty() {
                return Err(empty());
            }
            proposal(ResponseType::Feedback(Feedback { verdict: verdict.into(), preference }))
        }
        Answer::Tool { name, arguments } => {
            proposal(ResponseType::Tool(ToolCall { name, arguments: Value::from(arguments).to_string() }))
        }
    })
}

fn proposal(response_type: ResponseType) -> Proposal {
    Proposal { response_type: Some(response_type), ..Proposal::default() }
}

/// In public, every kind of answer but a reply comes to the same.
fn wants_action(kind: &str) -> bool {
    ["action", "plan", "clarify", "task", "schedule", "feedback", "tool"].contains(&kind)
}

fn opens_as_json(text: &str) -> bool {
    text.strip_prefix('[').unwrap_or(text).trim_start().starts_with('{') || text.starts_with(FENCE)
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
    if text.contains(TOOL_CALL) {
        return Err(native_tool_call());
    }
    Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned).ok_or_else(empty)
}

fn empty() -> Failure {
    failure(FailureKind::Empty, "The model's answer was empty. Try again, or say it in other words.")
}

pub fn native_tool_call() -> Failure {
    off_schema("it calls a tool in a format of its own")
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

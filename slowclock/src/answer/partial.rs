//! Reads an answer that has not come to its end.

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{Context, Proposal};
use serde_json::Value;

use super::format::Answer;
use super::{TOOL_CALL, opens_as_json, proposal, reasoning, unfenced, wants_action};
use crate::prompt::is_public;

/// The longest escape, a surrogate pair such as `\ud83d\ude00`.
const ESCAPE_BYTES_MAX: usize = 12;
/// Enough for `{"response_type":"schedule"`.
const OPENING_CHARS: usize = 32;

/// All of a `converse` reply that can be shown yet. It is empty for any other text.
pub fn reply_so_far(text: &str) -> String {
    json_so_far(text).and_then(converse).map(|(reply, _)| reply).unwrap_or_default()
}

/// In public, answers are kept short, and one that ran into that limit still counts.
pub fn parse_cut(text: &str, context: &Context) -> Option<Proposal> {
    let json = json_so_far(text).filter(|_| is_public(context))?;
    if wants_action(&response_type(json)?) {
        return Some(proposal(ResponseType::Action(true)));
    }
    let (reply, sources) = converse(json).filter(|(reply, _)| !reply.is_empty())?;
    Some(Proposal { sources, ..proposal(ResponseType::Converse(reply + "…")) })
}

/// What comes before a fence may yet turn out to be reasoning, and the fence with it.
fn json_so_far(text: &str) -> Option<&str> {
    Some(reasoning::skip(text)).filter(|text| opens_as_json(text)).map(unfenced)
}

fn response_type(json: &str) -> Option<String> {
    let opening: String = json.chars().filter(|c| !c.is_whitespace()).take(OPENING_CHARS).collect();
    if [r#"{"reply":"#, r#"{"sources":"#].iter().any(|key| opening.starts_with(key)) {
        return Some("converse".to_owned());
    }
    Some(opening.strip_prefix(r#"{"response_type":""#)?.split_once('"')?.0.to_owned())
}

/// Closes the JSON, so that the usual parser can read it. An escape that is not whole yet is left for later.
fn converse(json: &str) -> Option<(String, Vec<String>)> {
    response_type(json).filter(|kind| kind == "converse")?;
    let starts = (0..ESCAPE_BYTES_MAX).filter_map(|cut| json.get(..json.len().checked_sub(cut)?));
    let mut closed = starts.flat_map(|start| [r#""}"#, "}", ""].map(|end| [start, end]));
    let mut value: Value = closed.find_map(|parts| serde_json::from_str(&parts.concat()).ok())?;
    reasoning::strip_strings(&mut value);
    value["response_type"] = "converse".into();
    let Answer::Converse { reply, sources } = serde_json::from_value(value).ok()? else { return None };
    Some((before_any_tag(&reply).trim().to_owned(), sources))
}

/// Leaves out a tool call, and an ending that may be the start of a tag.
fn before_any_tag(reply: &str) -> &str {
    let mut reply = reply.split_once(TOOL_CALL).map_or(reply, |(before, _)| before);
    let may_be_tag =
        |text: &str| [reasoning::OPEN, reasoning::CLOSE, TOOL_CALL].iter().any(|tag| tag.starts_with(text));
    while let Some(start) = reply.rfind('<').filter(|&start| may_be_tag(&reply[start..])) {
        reply = &reply[..start];
    }
    reply
}

//! Answers in slowclock's format.

use serde_json::{Value, json};

use super::{Reply, Wait};

/// Any answer, as in `answer(json!({"response_type": "plan", "steps": [role("Scout")], "replaces": true}))`.
pub fn answer(answer: Value) -> Reply {
    Reply::raw(&answer.to_string())
}

/// The answer to a routing call.
pub fn route(kind: &str) -> Reply {
    answer(json!(kind))
}

/// A plan of one category with text channels.
pub fn scaffold(name: &str, channels: &[&str]) -> Reply {
    plan([category(name, channels)])
}

/// A plan of any entries, from the functions below or from `json!`.
pub fn plan(entries: impl IntoIterator<Item = Value>) -> Reply {
    Reply::raw(&plan_text(entries))
}

/// A plan's text, to fence or damage before it goes to [`Reply::raw`].
pub fn plan_text(entries: impl IntoIterator<Item = Value>) -> String {
    json!({"response_type": "plan", "steps": entries.into_iter().collect::<Value>()}).to_string()
}

pub fn category(name: &str, channels: &[&str]) -> Value {
    json!({"category": name, "channels": channels})
}

pub fn inside(category: &str, channels: &[&str]) -> Value {
    json!({"in": category, "channels": channels})
}

pub fn beside(channel: &str, channels: &[&str]) -> Value {
    json!({"beside": channel, "channels": channels})
}

pub fn loose(channels: &[&str]) -> Value {
    json!({"category": null, "channels": channels})
}

pub fn role(name: &str) -> Value {
    json!({"role": name})
}

pub fn clarify(question: &str) -> Reply {
    answer(json!({"response_type": "clarify", "question": question}))
}

pub fn clarify_with(question: &str, choices: &[&str]) -> Reply {
    answer(json!({"response_type": "clarify", "question": question, "choices": choices}))
}

pub fn converse(reply: &str) -> Reply {
    answer(json!({"response_type": "converse", "reply": reply}))
}

pub fn converse_citing(reply: &str, sources: &[&str]) -> Reply {
    answer(json!({"response_type": "converse", "sources": sources, "reply": reply}))
}

/// A reply in these parts, with a gate or a delay after each. The last one holds back the end of the answer.
pub fn converse_slowly(parts: impl IntoIterator<Item = impl AsRef<str>>, after: impl Into<Wait>) -> Reply {
    let after = after.into();
    let start = Reply::stream().text(r#"{"response_type":"converse","reply":""#);
    let stream = parts.into_iter().fold(start, |stream, part| {
        let quoted = Value::from(part.as_ref()).to_string();
        stream.text(&quoted[1..quoted.len() - 1]).wait(after.clone())
    });
    stream.text(r#""}"#).finish("stop")
}

pub fn action() -> Reply {
    answer(json!({"response_type": "action"}))
}

/// As in `task([json!({"new": "Ship it"}), json!({"task": "task-3", "status": "done"})])`.
pub fn task(changes: impl IntoIterator<Item = Value>) -> Reply {
    answer(json!({"response_type": "task", "changes": changes.into_iter().collect::<Value>()}))
}

/// As in `schedule_remind(json!({"in": "90 minutes"}), "stretch")`.
pub fn schedule_remind(when: Value, text: impl Into<Value>) -> Reply {
    answer(json!({"response_type": "schedule", "when": when, "remind": text.into()}))
}

/// As in `schedule_direct(json!({"every": "friday", "at": "17:00"}), json!({"rest": "post this"}))`.
pub fn schedule_direct(when: Value, text: impl Into<Value>) -> Reply {
    answer(json!({"response_type": "schedule", "when": when, "direct": text.into()}))
}

pub fn schedule_cancel(handle: &str) -> Reply {
    answer(json!({"response_type": "schedule", "cancel": handle}))
}

/// The verdict is `good`, `bad` or `none`, and the preference may be empty.
pub fn feedback(verdict: &str, preference: &str) -> Reply {
    answer(json!({"response_type": "feedback", "verdict": verdict, "preference": preference}))
}

pub fn tool(name: &str, arguments: Value) -> Reply {
    answer(json!({"response_type": "tool", "name": name, "arguments": arguments}))
}

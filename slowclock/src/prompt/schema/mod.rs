//! The JSON schema of one request's answer. `answer::format` reads the same format.
//!
//! It uses only what vLLM, llama-server and Ollama all enforce. Keys are generated in the order given here.
//! Strings have no length bounds: with them, vLLM takes thirty times as long to compile each request's grammar.

mod agenda;
mod build;
mod change;
mod content;
mod create;
mod refer;

use isosceles_proto::Context;
use serde_json::{Value, json};

use super::background::Background;
use super::known::{Literals, Map};
use super::{Kind, Pick, is_public, response_types};
use build::{any_of, defined, flag, list, list_within, object, one_of, text};
use refer::Names;

/// As many as a card has buttons in a row.
const CHOICES_MAX: usize = 5;
const SOURCES_MAX: usize = 5;

pub fn route(offered: &[Pick]) -> Value {
    json!({"type": "string", "enum": offered.iter().map(|pick| pick.word).collect::<Vec<_>>()})
}

pub fn schema(context: &Context, kind: Kind, literals: &Literals, map: &Map) -> Value {
    let (names, background) = (Names::new(literals, map), &map.background);
    // Sources come first, so that the reply is written with them in mind.
    let reply = || sources(background).into_iter().chain([("reply", text())]);
    if is_public(context) {
        let typed = |name| [("response_type", json!({"const": name}))];
        return any_of([object(typed("converse").into_iter().chain(reply()), []), object(typed("action"), [])]);
    }
    let allowed = kind.response_types().iter().filter(|name| response_types(context).contains(name));
    let mut schema = any_of(allowed.flat_map(|&name| match name {
        "plan" => vec![defined("steps"), plan(background)],
        "clarify" => vec![object([("question", text())], [("choices", list_within(text(), 2, CHOICES_MAX))])],
        "task" => agenda::task(background),
        "schedule" => agenda::schedule(background),
        "feedback" => vec![object([("verdict", json!({"enum": ["good", "bad", "none"]}))], [("preference", text())])],
        "tool" => tools(background),
        _ => vec![object(reply(), [])],
    }));
    // Each list of handles is written once, however many steps can use it.
    if kind.is_plan() {
        let create = create::step(&names, kind == Kind::Create);
        let steps = [("steps", steps(&names)), ("create", create), ("content", content::step(&names))];
        let definitions = names.definitions().into_iter().chain(steps).chain([("fresh", create::channel(&names))]);
        schema["$defs"] = definitions.collect();
    } else if kind == Kind::Schedule {
        schema["$defs"] = json!({"words": names.words()});
    }
    schema
}

fn steps(names: &Names) -> Value {
    let template = list(any_of([defined("create"), defined("content")]), 1);
    let for_each = object([("for_each", list(text(), 1)), ("steps", template)], []);
    list(any_of([defined("create"), change::step(names), defined("content"), for_each]), 1)
}

fn plan(background: &Background) -> Value {
    let optional = [
        background.has_proposed().then(|| ("replaces", flag())),
        one_of(&background.task_handles()).map(|task| ("task", task)),
        sources(background),
    ];
    object([("steps", defined("steps"))], optional.into_iter().flatten())
}

fn sources(background: &Background) -> Option<(&'static str, Value)> {
    let mut handles: Vec<_> = background.documents.iter().map(|document| document.handle.as_str()).collect();
    super::known::tidy(&mut handles);
    one_of(&handles).map(|handle| ("sources", list_within(handle, 0, handles.len().min(SOURCES_MAX))))
}

fn tools(background: &Background) -> Vec<Value> {
    let call = |name, arguments| object([("name", json!({"const": name})), ("arguments", arguments)], []);
    background.tools.iter().map(|tool| call(&tool.item.name, tool.arguments.clone())).collect()
}

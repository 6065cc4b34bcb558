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

use serde_json::{Value, json};

use super::background::Background;
use super::known::{Literals, Map};
use build::{any_of, defined, flag, list, list_within, object, one_of, text};
use refer::Names;

/// As many as a card has buttons in a row.
const CHOICES_MAX: usize = 5;
const SOURCES_MAX: usize = 5;

pub fn schema(response_types: &[&str], literals: &Literals, map: &Map) -> Value {
    let (names, background) = (Names::new(literals, map), &map.background);
    let answers = response_types.iter().flat_map(|&kind| match kind {
        "plan" => vec![plan(&names)],
        "clarify" => vec![answer(kind, [("question", text())], [("choices", list_within(text(), 2, CHOICES_MAX))])],
        // Sources come first, so that the reply is written with them in mind.
        "converse" => vec![answer(kind, sources(background).into_iter().chain([("reply", text())]), [])],
        "task" => vec![agenda::task(background)],
        "schedule" => agenda::schedule(background),
        "feedback" => {
            vec![answer(kind, [("verdict", json!({"enum": ["good", "bad", "none"]}))], [("preference", text())])]
        }
        "tool" => tools(background),
        _ => vec![answer(kind, [], [])],
    });
    let mut schema = any_of(answers);
    // Each list of handles is written once, however many steps can use it.
    if response_types.contains(&"plan") {
        let steps = [("create", create::step(&names)), ("content", content::step(&names))];
        let definitions = names.definitions().into_iter().chain(steps).chain([("fresh", create::channel(&names))]);
        schema["$defs"] = definitions.collect();
    } else if response_types.contains(&"schedule") {
        schema["$defs"] = json!({"words": names.words()});
    }
    schema
}

fn answer<'a>(
    kind: &str,
    required: impl IntoIterator<Item = (&'a str, Value)>,
    optional: impl IntoIterator<Item = (&'a str, Value)>,
) -> Value {
    object([("response_type", json!({"const": kind}))].into_iter().chain(required), optional)
}

fn plan(names: &Names) -> Value {
    let background = &names.map.background;
    let template = list(any_of([defined("create"), defined("content")]), 1);
    let for_each = object([("for_each", list(text(), 1)), ("steps", template)], []);
    let step = any_of([defined("create"), change::step(names), defined("content"), for_each]);
    let optional = [
        background.has_proposed().then(|| ("replaces", flag())),
        one_of(&background.task_handles()).map(|task| ("task", task)),
        sources(background),
    ];
    answer("plan", [("steps", list(step, 1))], optional.into_iter().flatten())
}

fn sources(background: &Background) -> Option<(&'static str, Value)> {
    let mut handles: Vec<_> = background.documents.iter().map(|document| document.handle.as_str()).collect();
    super::known::tidy(&mut handles);
    one_of(&handles).map(|handle| ("sources", list_within(handle, 0, handles.len().min(SOURCES_MAX))))
}

fn tools(background: &Background) -> Vec<Value> {
    let call = |name, arguments| answer("tool", [("name", json!({"const": name})), ("arguments", arguments)], []);
    background.tools.iter().map(|tool| call(&tool.item.name, tool.arguments.clone())).collect()
}

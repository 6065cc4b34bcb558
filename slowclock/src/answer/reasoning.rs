//! Removes a model's reasoning, which nobody is shown.

use serde_json::Value;

pub const OPEN: &str = "<think>";
pub const CLOSE: &str = "</think>";

/// What follows the reasoning that some models write before their answer. A chat template may have opened it, so that
/// only the closing tag is in the text.
pub fn skip(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        if super::opens_as_json(text) {
            return text;
        }
        match text.split_once(CLOSE) {
            Some((_, rest)) => text = rest,
            None => return if text.contains(OPEN) { "" } else { text },
        }
    }
}

/// Under a schema, the only place left to reason in is a string.
pub fn strip_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = strip(text),
        Value::Array(items) => items.iter_mut().for_each(strip_strings),
        Value::Object(fields) => fields.values_mut().for_each(strip_strings),
        _ => {}
    }
}

/// Reasoning that is not closed runs to the end, and reasoning that is not opened runs from the start.
fn strip(text: &str) -> String {
    let (mut kept, mut opened) = (String::with_capacity(text.len()), None);
    for c in text.chars() {
        kept.push(c);
        if kept.ends_with(CLOSE) {
            kept.truncate(opened.take().unwrap_or(0));
        } else if kept.ends_with(OPEN) {
            opened.get_or_insert(kept.len() - OPEN.len());
        }
    }
    kept.truncate(opened.unwrap_or(kept.len()));
    kept
}

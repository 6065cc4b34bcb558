//! The few pieces of JSON Schema that are used.

use serde_json::{Map, Value, json};

/// Stops a model that runs on. It is above the fast clock's cap, so that too much is rejected there, and not quietly
/// trimmed here.
const LIST_ITEMS_MAX: usize = 120;
/// Likewise for a run of digits.
const NUMBER_MAX: u32 = 999_999;

pub fn text() -> Value {
    json!({"type": "string"})
}

pub fn matching(pattern: &str) -> Value {
    json!({"type": "string", "pattern": format!("^{pattern}$")})
}

pub fn color() -> Value {
    matching("#[0-9a-fA-F]{6}")
}

pub fn number() -> Value {
    json!({"type": "integer", "minimum": 0, "maximum": NUMBER_MAX})
}

pub fn flag() -> Value {
    json!({"type": "boolean"})
}

pub fn null() -> Value {
    json!({"type": "null"})
}

pub fn list(item: Value, least: usize) -> Value {
    list_within(item, least, LIST_ITEMS_MAX)
}

pub fn list_within(item: Value, least: usize, most: usize) -> Value {
    json!({"type": "array", "items": item, "minItems": least, "maxItems": most})
}

/// Servers refuse an empty enum, so where there is nothing to choose from, the choice is left out.
pub fn one_of<T: serde::Serialize>(values: &[T]) -> Option<Value> {
    (!values.is_empty()).then(|| json!({"enum": values}))
}

pub fn any_of(choices: impl IntoIterator<Item = impl Into<Option<Value>>>) -> Value {
    json!({"anyOf": choices.into_iter().filter_map(Into::into).collect::<Vec<_>>()})
}

pub fn defined(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

pub fn object<'a>(
    required: impl IntoIterator<Item = (&'a str, Value)>,
    optional: impl IntoIterator<Item = (&'a str, Value)>,
) -> Value {
    let mut properties: Map<_, _> = required.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
    let names: Vec<_> = properties.keys().cloned().collect();
    properties.extend(optional.into_iter().map(|(key, value)| (key.to_owned(), value)));
    json!({"type": "object", "properties": properties, "required": names, "additionalProperties": false})
}

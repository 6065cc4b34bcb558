//! The steps that make roles, categories and channels.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::build::{any_of, color, defined, flag, list, matching, null, number, object, one_of, text};
use super::refer::{Names, kind};

/// What JSON writes with a backslash, as part of a pattern.
const ESCAPED: &str = r#""\\\x00-\x1f"#;

/// With `by_name`, a key may be any category's name. Other kinds go without, or a made-up verb would become a category.
pub fn step(names: &Names, by_name: bool) -> Value {
    let channels = |least| ("channels", list(defined("fresh"), least));
    // The key `private` is one of them, and holds viewers.
    let held = any_of([channels(0).1, list(defined("viewer"), 1)]);
    let places = [names.category().map(|it| ("in", it)), names.channel().map(|it| ("beside", it))];
    any_of([
        by_name.then(|| json!({"type": "object", "additionalProperties": held})),
        Some(object([("category", text()), channels(0)], [private()])),
        Some(object([("in", any_of([names.category(), Some(null())])), channels(1)], [])),
        names.channel().map(|channel| object([("beside", channel), channels(1)], [])),
        Some(any_of(places.map(|place| object([channels(1)], place)))),
        // It is not taught. Without it, a model that has begun so, and wants no category, would have to name one.
        Some(object([("category", null()), channels(1)], [])),
        Some(object([("roles", list(text(), 1))], [])),
        Some(object([("role", text())], [("color", color())])),
    ])
}

pub fn channel(names: &Names) -> Value {
    let name = channel_name(names);
    let options = [("kind", kind()), ("topic", defined("words")), ("slowmode", number()), private()];
    any_of([name.clone(), object([("name", name)], options)])
}

/// A role that the plan has just made has no handle. Held to those, a model would be forced to let another role in.
fn private() -> (&'static str, Value) {
    ("private", any_of([flag(), list(any_of([defined("viewer"), text()]), 1)]))
}

/// A name that begins with `#` has to be one that the operator wrote so, or another of its series. None of them has
/// to be used, and other names are free, since only the model can tell what a `#name` is there for.
fn channel_name(names: &Names) -> Value {
    // Kept from the `#` that it meant to write, a model copies an example's names instead.
    if names.marked.is_empty() {
        return matching(&format!("[^{ESCAPED}]+"));
    }
    let series: BTreeSet<_> = names.literals.channels.iter().filter_map(|name| series(name)).collect();
    let unmarked = format!("[^#{ESCAPED}][^{ESCAPED}]*");
    let kinds = ["", " (voice)", " (forum)", " (announcement)", " (stage)"];
    let marked: Vec<_> = names.marked.iter().flat_map(|name| kinds.map(|kind| format!("{name}{kind}"))).collect();
    any_of(one_of(&marked).into_iter().chain(series.into_iter().chain([unmarked]).map(|name| matching(&name))))
}

/// For `week-1`, a pattern for `#week-7` and `#week-{1..12}`, which "#week-1 to #week-12" asks for without spelling.
fn series(name: &str) -> Option<String> {
    let (before, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let (before, after) = (escaped(before)?, escaped(rest.trim_start_matches(|c: char| c.is_ascii_digit()))?);
    let (number, range) = ("[0-9]{1,4}", "[0-9]{1,4}[.][.][0-9]{1,4}");
    let part = format!("({number}|{range})");
    Some(format!("#{before}({number}|[{{]({range}|{part}(,{part})+)[}}]){after}"))
}

/// With brackets, since servers disagree on backslashes. A name with other punctuation gets no series.
fn escaped(text: &str) -> Option<String> {
    let escape = |c: char| match c {
        '.' | '+' => Some(format!("[{c}]")),
        _ => (!c.is_ascii() || c.is_ascii_alphanumeric() || "-_&#".contains(c)).then(|| c.to_string()),
    };
    text.chars().map(escape).collect()
}

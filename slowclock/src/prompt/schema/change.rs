//! The steps that change or delete what exists.

use isosceles_proto::PERMISSION_NAMES;
use serde_json::{Value, json};

use super::build::{any_of, color, defined, flag, list, null, number, object, one_of, text};
use super::refer::{Names, one_or_more};

const MODES: [&str; 6] = ["private", "public", "read_only", "lock", "unlock", "match_category"];
const SIBLINGS: [&str; 3] = ["channels", "categories", "roles"];
const MODES_FOR_SOMEONE: [&str; 2] = ["admit", "bar"];

pub fn step(names: &Names) -> Value {
    any_of(edits(names).into_iter().chain(orders(names)).chain(roles(names)))
}

fn edits(names: &Names) -> Vec<Value> {
    let (targets, channels) = (|| defined("targets"), || defined("channels"));
    let category = || any_of([names.category(), Some(object([("category", text())], []))]);
    // One name for many channels is never meant.
    let one = || any_of([Some(defined("single")), names.whole_category(), names.whole_role()]);
    let who = |least| ("who", list(defined("viewer"), least));
    vec![
        object([("rename", one()), ("to", text())], []),
        object([("rename", targets()), ("replace", text()), ("with", text())], []),
        object([("move", channels()), ("to", any_of([category(), null()]))], []),
        object([("topic", channels()), ("text", defined("words"))], []),
        any_of(["seconds", "minutes", "hours"].map(|unit| object([("slowmode", channels()), (unit, number())], []))),
        object([("archive", targets())], [("to", category())]),
        object([("access", targets()), ("mode", json!({"enum": MODES}))], [who(0)]),
        object([("access", targets()), ("mode", json!({"enum": MODES_FOR_SOMEONE})), who(1)], []),
        object(
            [("delete", one_or_more(any_of([Some(defined("single")), names.whole_role(), Some(names.many())])))],
            [],
        ),
        // With a category, a model has to decide. Left to itself, it closes the step and forgets the channels.
        object([("delete", one_or_more(any_of([one(), names.many()]))), ("with_channels", flag())], []),
    ]
}

fn orders(names: &Names) -> impl Iterator<Item = Value> {
    // With a category named "roles", the short form could mean two things.
    let plain = names.category().filter(|_| !names.map.shown.categories.iter().any(|name| SIBLINGS.contains(name)));
    let [channels, categories, roles] = SIBLINGS.map(|siblings| Some(json!({"const": siblings})));
    let kinds = [
        (plain, names.channel_name(), None),
        (channels, names.channel_name(), Some(any_of([names.category(), Some(null())]))),
        (categories, names.category(), None),
        (roles, names.role(), None),
    ];
    kinds.into_iter().filter_map(|(siblings, handle, within)| {
        let handles = list(handle?, 1);
        let (first, last) = (("first", handles.clone()), ("last", handles));
        let place = [Some(("reorder", siblings?)), within.map(|category| ("in", category))];
        // Each shape requires an order, or a model that is unsure gives none.
        let orders = [(first, Some(last.clone())), (last, None), (("alphabetical", json!({"const": true})), None)];
        Some(any_of(orders.map(|(order, more)| object(place.iter().flatten().cloned().chain([order]), more))))
    })
}

fn roles(names: &Names) -> impl Iterator<Item = Value> {
    let mentioned = (1..=names.map.people).map(|number| format!("@person{number}"));
    let people: Vec<_> = std::iter::once("me".to_owned()).chain(mentioned).collect();
    let people = list(json!({"enum": people}), 1);
    let permissions = list(json!({"enum": PERMISSION_NAMES}), 1);
    let holder = any_of([Some(names.any_role()), one_of(&["everyone"])]);
    let steps = [
        names.role().map(|role| object([("recolor", role), ("to", color())], [])),
        Some(object([("permissions", holder)], [("grant", permissions.clone()), ("revoke", permissions)])),
        Some(object([("give", names.any_role()), ("to", people.clone())], [])),
        names.role().map(|role| object([("take", role), ("from", people)], [])),
    ];
    steps.into_iter().flatten()
}

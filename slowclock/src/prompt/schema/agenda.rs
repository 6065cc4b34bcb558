//! Tasks and schedules, and the ways to name a time.

use serde_json::{Value, json};

use super::build::{any_of, defined, flag, list_within, matching, object, one_of, text};
use crate::prompt::background::Background;

const WEEK: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const CHANGES_MAX: usize = 12;

pub fn task(background: &Background) -> Vec<Value> {
    let handle = || one_of(&background.task_handles());
    let (note, under) = (|| ("note", text()), || handle().map(|goal| ("under", goal)));
    let new = object([("new", text())], [("goal", flag()), ("due", once()), note()].into_iter().chain(under()));
    let changed = handle().map(|task| {
        let status = ("status", json!({"enum": ["open", "doing", "done", "dropped"]}));
        let due = ("due", any_of([once(), json!({"const": "none"})]));
        object([("task", task)], [status, due, note(), ("title", text())].into_iter().chain(under()))
    });
    let lists = [("changes", any_of([Some(text()), Some(new), changed])), ("add", text())];
    lists.map(|(key, item)| object([(key, list_within(item, 1, CHANGES_MAX))], [])).into()
}

pub fn schedule(background: &Background) -> Vec<Value> {
    let set = |key| object([("when", any_of([once(), repeated()])), (key, defined("words"))], []);
    let handles: Vec<_> = background.schedules.iter().map(|schedule| &schedule.handle).collect();
    let cancel = one_of(&handles).map(|handle| object([("cancel", handle)], []));
    [set("remind"), set("direct")].into_iter().chain(cancel).collect()
}

fn once() -> Value {
    let date = matching("2[0-9]{3}-[01][0-9]-[0-3][0-9]");
    let day = any_of([days(&["today", "tomorrow", "last"]), date, day_of_month()]);
    any_of([object([("in", span())], []), object([("on", day)], [at()]), object([at()], [])])
}

fn repeated() -> Value {
    let day = any_of([days(&["day", "weekday", "last"]), list_within(days(&[]), 1, WEEK.len()), day_of_month()]);
    any_of([object([("every", span())], []), object([("every", day)], [at()])])
}

fn days(others: &[&str]) -> Value {
    json!({"enum": ([&WEEK, others].concat())})
}

fn day_of_month() -> Value {
    // A model that has opened a quotation mark could otherwise only go on to a whole date.
    let quoted = matching("(0?[1-9]|[12][0-9]|3[01])(st|nd|rd|th)?");
    any_of([json!({"type": "integer", "minimum": 1, "maximum": 31}), quoted])
}

fn span() -> Value {
    matching("[1-9][0-9]{0,3} (minutes|hours|days|weeks)")
}

fn at() -> (&'static str, Value) {
    ("at", matching("([01][0-9]|2[0-3]):[0-5][0-9]"))
}

//! The commands for tasks, schedules, settings, tools and feedback. Without options, each shows what there is.

use fastclock_core::{Command, Query};
use isosceles_proto::schedule_change::What;
use isosceles_proto::{ScheduleChange, TaskChange};
use isosceles_shared::DirectiveId;
use isosceles_shared::desk::Autonomy;
use isosceles_shared::event::{Order, Wish};
use serde_json::Value;

use crate::wire::InteractionData;

/// The error says how to use the command.
type Read = Result<Command, &'static str>;

struct Options<'a>(&'a InteractionData);

impl Options<'_> {
    fn get(&self, name: &str) -> Option<&Value> {
        self.0.options.iter().find(|option| option.name == name).map(|option| &option.value)
    }

    fn text(&self, name: &str) -> Option<String> {
        Some(self.get(name)?.as_str()?.trim().to_owned())
    }

    fn number(&self, name: &str) -> Option<u64> {
        self.get(name)?.as_u64()
    }

    fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.as_bool()
    }
}

pub fn read(data: &InteractionData) -> Option<Read> {
    let (options, query) = (Options(data), |query| Ok(Command::Query(query)));
    Some(match (data.name.as_str(), data.options.is_empty()) {
        ("task", true) => query(Query::Tasks(None)),
        ("task", _) => task(&options),
        ("schedule", true) => query(Query::Schedules),
        ("schedule", _) => schedule(&options),
        ("autonomy", true) => query(Query::Autonomy),
        ("autonomy", _) => {
            wish(Wish::Autonomy { mode: if options.text("mode")? == "act" { Autonomy::Act } else { Autonomy::Ask } })
        }
        ("tools", _) => query(Query::Tools(options.text("search").unwrap_or_default())),
        ("tool", _) => {
            let typed = options.text("name")?;
            let (name, rest) = typed.split_once(char::is_whitespace).unwrap_or((&typed, ""));
            // After an edit or a paste, Discord sends a suggestion's label, which has `(class)` after the name.
            let rest = if rest.starts_with('(') { "" } else { rest };
            Ok(Command::Order(Order::Tool {
                name: name.to_owned(),
                arguments: options.text("arguments").unwrap_or(rest.to_owned()),
            }))
        }
        ("feedback", _) => Ok(Command::Feedback {
            on: options.number("directive").map(DirectiveId),
            good: options.text("rating")? == "good",
            note: options.text("note").unwrap_or_default(),
        }),
        ("competence", _) => query(Query::Competence),
        ("memory", true) => query(Query::Memory),
        ("memory", _) => {
            match (options.number("forget").and_then(|it| it.try_into().ok()), options.number("forget_example")) {
                (Some(preference), None) => wish(Wish::Forget { preference }),
                (None, Some(directive)) => wish(Wish::ForgetExample { directive: DirectiveId(directive) }),
                _ => Err("Forget one preference or one example at a time."),
            }
        }
        _ => return None,
    })
}

fn wish(wish: Wish) -> Read {
    Ok(Command::Order(Order::Wish(Box::new(wish))))
}

fn task(options: &Options) -> Read {
    let (text, number) = (|name| options.text(name).unwrap_or_default(), options.number("number"));
    match (number, options.text("title")) {
        (Some(number), _) if options.0.options.len() == 1 => {
            return Ok(Command::Query(Query::Tasks(Some(number.try_into().unwrap_or(0)))));
        }
        (None, None) => {
            return Err("Give a title for a new task, or the number of one to change. /task alone lists them.");
        }
        _ => {}
    }
    let digits = |number: Option<u64>| number.map_or(String::new(), |number| number.to_string());
    let change = TaskChange {
        task: digits(number),
        title: text("title"),
        note: text("note"),
        status: text("status"),
        due: text("due"),
        goal: options.flag("goal") == Some(true),
        under: digits(options.number("under")),
    };
    wish(Wish::Task { change, public: options.flag("public"), link: options.number("directive").map(DirectiveId) })
}

fn schedule(options: &Options) -> Read {
    let mut given: Vec<_> = options.0.options.iter().map(|option| option.name.as_str()).collect();
    given.sort_unstable();
    let text = |name| options.text(name).unwrap_or_default();
    let what = match given[..] {
        ["request"] => return Ok(Command::Order(Order::Schedule { text: text("request") })),
        ["zone"] => return wish(Wish::Zone { name: text("zone") }),
        ["cancel"] => What::Cancel(options.number("cancel").unwrap_or(0).to_string()),
        ["remind", "when"] => What::Remind(text("remind")),
        ["do", "when"] | ["do", "post_in", "when"] => What::Direct(text("do")),
        _ => {
            return Err(
                "Give one of these: a request in your own words; when with remind; when with do, and perhaps post_in; cancel; zone.",
            );
        }
    };
    let unattended = options.text("post_in").and_then(|id| id.parse().ok());
    wish(Wish::Schedule { change: ScheduleChange { when: text("when"), what: Some(what) }, unattended })
}

//! Tasks and schedules. The model names a time as the operator did, and the fast clock does the arithmetic.

use isosceles_proto::schedule_change::What;
use isosceles_proto::{Context, Failure, ScheduleChange, TaskChange, TaskChanges};
use serde::Deserialize;

use super::content::spelled_out;
use super::format::{Many, Text};
use super::{NOT_THERE, empty, off_schema, prose, unusable};

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Task {
    /// A new one. Once it has opened an object, a model goes on to make up a due date and a note.
    Title(String),
    Full(Fields),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fields {
    /// A new one's title.
    new: Option<String>,
    task: Option<String>,
    #[serde(default)]
    title: String,
    #[serde(default)]
    note: String,
    #[serde(default)]
    status: String,
    due: Option<Due>,
    #[serde(default)]
    goal: bool,
    #[serde(default)]
    under: String,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Due {
    When(When),
    /// `none`.
    Word(String),
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Schedule {
    Remind { when: When, remind: Text },
    Direct { when: When, direct: Text },
    Cancel { cancel: String },
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum When {
    In { r#in: String },
    Every { every: Days, at: Option<String> },
    On { on: Days, at: Option<String> },
    At { at: String },
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Days {
    OfMonth(u8),
    Named(Many<String>),
}

pub fn tasks(tasks: Vec<Task>) -> Result<TaskChanges, Failure> {
    let changes = tasks.into_iter().map(task).collect::<Result<Vec<_>, _>>()?;
    if changes.is_empty() { Err(empty()) } else { Ok(TaskChanges { changes }) }
}

fn task(change: Task) -> Result<TaskChange, Failure> {
    let Fields { new, task, title, note, status, due, goal, under } = match change {
        Task::Title(title) => return Ok(TaskChange { title: prose(&title)?, ..TaskChange::default() }),
        Task::Full(fields) => fields,
    };
    let (task, title) = match (new, task) {
        (Some(new), None) if title.is_empty() => (String::new(), prose(&new)?),
        (None, Some(task)) => (prose(&task)?, title.trim().to_owned()),
        _ => return Err(off_schema("it has the wrong fields")),
    };
    let due = match due {
        Some(Due::When(when)) => when.text(),
        Some(Due::Word(word)) => word,
        None => String::new(),
    };
    Ok(TaskChange { task, title, note: note.trim().to_owned(), status, due, goal, under })
}

pub fn schedule(schedule: Schedule, context: &Context) -> Result<ScheduleChange, Failure> {
    let words = |text| prose(&spelled_out(&text, context).ok_or_else(|| unusable(NOT_THERE))?);
    let (when, what) = match schedule {
        Schedule::Remind { when, remind } => (when.text(), What::Remind(words(remind)?)),
        Schedule::Direct { when, direct } => (when.text(), What::Direct(words(direct)?)),
        Schedule::Cancel { cancel } => (String::new(), What::Cancel(cancel)),
    };
    Ok(ScheduleChange { when, what: Some(what) })
}

impl When {
    fn text(self) -> String {
        let (days, at) = match self {
            Self::In { r#in } => return format!("in {}", r#in),
            Self::At { at } => return at,
            Self::Every { every, at } => (format!("every {}", every.text()), at),
            Self::On { on, at } => (on.text(), at),
        };
        at.map_or_else(|| days.clone(), |at| format!("{days} {at}"))
    }
}

impl Days {
    fn text(&self) -> String {
        match self {
            Self::Named(days) => {
                let days = days.items().join(",");
                days.trim_end_matches(char::is_alphabetic).parse().map_or(days, |day| Self::OfMonth(day).text())
            }
            Self::OfMonth(day @ (1 | 21 | 31)) => format!("{day}st"),
            Self::OfMonth(day @ (2 | 22)) => format!("{day}nd"),
            Self::OfMonth(day @ (3 | 23)) => format!("{day}rd"),
            Self::OfMonth(day) => format!("{day}th"),
        }
    }
}

//! Steps that change the agent's own desk, and so make no call.

use serde::{Deserialize, Serialize};

use super::Edit;
use super::summary::change;
use crate::desk::{Autonomy, Schedule, Task};
use crate::{DirectiveId, Zone};

/// `zone` is the server's when the plan was made, to tell its times in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "jot", rename_all = "snake_case")]
pub enum Jot {
    Task {
        number: u32,
        task: Edit<Option<Task>>,
        zone: String,
    },
    /// The directive advanced the task.
    Link {
        task: u32,
        title: String,
        directive: DirectiveId,
        linked: bool,
    },
    Schedule {
        number: u32,
        schedule: Edit<Option<Schedule>>,
        zone: String,
    },
    Preference {
        number: u32,
        text: Edit<Option<String>>,
    },
    /// Whether the feedback on a directive is kept out of later contexts.
    Example {
        directive: DirectiveId,
        forgotten: bool,
    },
    Autonomy(Edit<Autonomy>),
    Zone(Edit<String>),
}

impl Jot {
    pub fn reversed(&self) -> Self {
        let mut jot = self.clone();
        match &mut jot {
            Self::Task { task, .. } => *task = task.reversed(),
            Self::Link { linked: flag, .. } | Self::Example { forgotten: flag, .. } => *flag = !*flag,
            Self::Schedule { schedule, .. } => *schedule = schedule.reversed(),
            Self::Preference { text, .. } => *text = text.reversed(),
            Self::Autonomy(edit) => *edit = edit.reversed(),
            Self::Zone(edit) => *edit = edit.reversed(),
        }
        jot
    }

    pub fn label(&self) -> String {
        match self {
            Self::Task { number, task, .. } => {
                let task = task.before.as_ref().or(task.after.as_ref());
                task.map_or_else(String::new, |task| format!("{} {number}, {}", task.noun(), task.title))
            }
            Self::Link { task, title, .. } => format!("task {task}, {title}"),
            Self::Schedule { number, .. } => format!("schedule {number}"),
            Self::Preference { number, .. } => format!("preference {number}"),
            Self::Example { directive, .. } => format!("the example of directive {directive}"),
            Self::Autonomy(_) => "autonomy".to_owned(),
            Self::Zone(_) => "time zone".to_owned(),
        }
    }

    pub fn summary(&self) -> String {
        let (label, named) = (self.label(), |zone: &str| Zone::named(zone).unwrap_or_default());
        match self {
            Self::Task { task: Edit { before, after: Some(after) }, zone, .. } => {
                let new = Task { title: after.title.clone(), ..Task::default() };
                let start = if before.is_some() { label } else { format!("add {label}") };
                [start]
                    .into_iter()
                    .chain(differences(before.as_ref().unwrap_or(&new), after, &named(zone)))
                    .collect::<Vec<_>>()
                    .join(" · ")
            }
            Self::Schedule { schedule: Edit { before, after: Some(after) }, zone, .. } => {
                format!("{}{label}: {}", if before.is_some() { "" } else { "add " }, after.line(&named(zone)))
            }
            Self::Schedule { schedule: Edit { before: Some(before), .. }, zone, .. } => {
                format!("remove {label}: {}", before.line(&named(zone)))
            }
            Self::Preference { text: Edit { after: Some(text), .. }, .. } => format!("remember {label}: {text}"),
            Self::Preference { text: Edit { before: Some(text), .. }, .. } => format!("forget {label}: {text}"),
            Self::Task { .. } | Self::Schedule { .. } | Self::Preference { .. } => format!("remove {label}"),
            Self::Link { directive, linked: true, .. } => format!("link directive {directive} to {label}"),
            Self::Link { directive, .. } => format!("unlink directive {directive} from {label}"),
            Self::Example { forgotten, .. } => format!("{} {label}", if *forgotten { "forget" } else { "remember" }),
            Self::Autonomy(Edit { before, after }) => format!("{label} {} → {}", before.word(), after.word()),
            Self::Zone(Edit { before, after }) => format!("{label} {before} → {after}"),
        }
    }
}

fn differences(before: &Task, after: &Task, zone: &Zone) -> Vec<String> {
    let now =
        |differs: bool, value: Option<String>, without: &str| differs.then(|| value.unwrap_or(without.to_owned()));
    let fields = [
        now(before.title != after.title, Some(format!("new title: {}", after.title)), ""),
        change("status", &Edit::of(before.status, after.status), |status| status.word().to_owned()),
        now(before.due != after.due, after.due.map(|due| format!("due {}", zone.tell(due))), "no due date"),
        now(before.under != after.under, after.under.map(|goal| format!("under goal {goal}")), "under no goal"),
        now(before.public != after.public, after.public.then(|| "public".to_owned()), "for operators only"),
    ];
    let added = after.notes.iter().skip(before.notes.len()).map(|note| format!("note: {note}"));
    let removed = before.notes.iter().skip(after.notes.len()).map(|note| format!("without the note: {note}"));
    fields.into_iter().flatten().chain(added).chain(removed).collect()
}

//! What the agent keeps for a server's operators: tasks, schedules, preferences and settings. Only a [`Jot`] changes it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::step::{Edit, Jot};
use crate::{ChannelId, DirectiveId, Millis, UserId, When, Zone, excerpt};

const NOTE_SHOWN: usize = 120;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Desk {
    pub tasks: BTreeMap<u32, Task>,
    /// For each task, the directives that advanced it.
    pub links: BTreeMap<u32, BTreeSet<DirectiveId>>,
    /// Each with the time of its next run.
    pub schedules: BTreeMap<u32, (Schedule, Millis)>,
    pub preferences: BTreeMap<u32, String>,
    pub autonomy: Autonomy,
    pub zone: Zone,
    /// The highest numbers that any plan has given out, so that none is given twice.
    pub last: Numbers,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Numbers {
    pub task: u32,
    pub schedule: u32,
    pub preference: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub title: String,
    pub goal: bool,
    /// The goal that it serves.
    pub under: Option<u32>,
    pub status: TaskStatus,
    pub due: Option<Millis>,
    pub notes: Vec<String>,
    /// Members' answers may draw on it.
    pub public: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    #[default]
    Open,
    Doing,
    Done,
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// Each run passes the gate as this person.
    pub author: UserId,
    pub when: When,
    #[serde(flatten)]
    pub job: Job,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The text is shown to its author. Otherwise it is a directive.
    pub remind: bool,
    pub text: String,
    /// Where a run may post with no click.
    pub unattended: Option<ChannelId>,
}

/// Whether a plan from chat waits for Apply where the same plan from a command would not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Autonomy {
    #[default]
    Ask,
    Act,
}

impl Autonomy {
    pub fn word(self) -> &'static str {
        if self == Self::Ask { "ask" } else { "act" }
    }
}

impl TaskStatus {
    pub const ALL: [Self; 4] = [Self::Open, Self::Doing, Self::Done, Self::Dropped];

    pub fn word(self) -> &'static str {
        ["open", "doing", "done", "dropped"][self as usize]
    }
}

impl Task {
    pub fn is_open(&self) -> bool {
        matches!(self.status, TaskStatus::Open | TaskStatus::Doing)
    }

    pub fn noun(&self) -> &'static str {
        if self.goal { "goal" } else { "task" }
    }

    /// For a model.
    pub fn line(&self, zone: &Zone) -> String {
        let parts = [
            self.goal.then(|| "goal".to_owned()),
            Some(self.status.word().to_owned()),
            self.under.map(|goal| format!("under task-{goal}")),
            self.due.map(|due| format!("due {}", zone.tell(due))),
            self.notes.last().map(|note| format!("note: {}", excerpt(note, NOTE_SHOWN))),
        ];
        format!("{} ({})", self.title, parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

impl Schedule {
    /// `every Friday at 17:00, remind: water the plants`.
    pub fn line(&self, zone: &Zone) -> String {
        format!("{}, {}: {}", self.when.tell(zone), if self.job.remind { "remind" } else { "do" }, self.job.text)
    }
}

impl Desk {
    /// What is due first comes first.
    pub fn open_tasks(&self) -> Vec<(u32, &Task)> {
        let open = self.tasks.iter().filter(|(_, task)| task.is_open());
        let mut open: Vec<_> = open.map(|(number, task)| (*number, task)).collect();
        open.sort_by_key(|(number, task)| (task.due.unwrap_or(Millis::MAX), std::cmp::Reverse(*number)));
        open
    }

    /// Whether things are as the jot found them, and whether they are as it would leave them.
    pub fn compare(&self, jot: &Jot) -> (bool, bool) {
        fn both<T: PartialEq>(edit: &Edit<Option<T>>, now: Option<&T>) -> (bool, bool) {
            (edit.before.as_ref() == now, edit.after.as_ref() == now)
        }
        match jot {
            Jot::Task { number, task, .. } => both(task, self.tasks.get(number)),
            Jot::Schedule { number, schedule, .. } => both(schedule, self.schedules.get(number).map(|(it, _)| it)),
            Jot::Preference { number, text } => both(text, self.preferences.get(number)),
            Jot::Link { task, directive, linked, .. } => {
                (true, self.links.get(task).is_some_and(|links| links.contains(directive)) == *linked)
            }
            Jot::Example { .. } => (true, false),
            Jot::Autonomy(edit) => (edit.before == self.autonomy, edit.after == self.autonomy),
            Jot::Zone(edit) => (edit.before == self.zone.name(), edit.after == self.zone.name()),
        }
    }

    pub fn reserve(&mut self, jot: &Jot) {
        let (last, number) = match jot {
            Jot::Task { number, .. } => (&mut self.last.task, number),
            Jot::Schedule { number, .. } => (&mut self.last.schedule, number),
            Jot::Preference { number, .. } => (&mut self.last.preference, number),
            Jot::Link { .. } | Jot::Example { .. } | Jot::Autonomy(_) | Jot::Zone(_) => return,
        };
        *last = (*last).max(*number);
    }

    pub fn apply(&mut self, jot: &Jot, at: Millis) {
        match jot {
            Jot::Task { number, task, .. } => set(&mut self.tasks, *number, task.after.clone()),
            Jot::Preference { number, text } => set(&mut self.preferences, *number, text.after.clone()),
            Jot::Schedule { number, schedule, .. } => {
                // A single run whose time passed while it waited for Apply is due at once.
                let timed = |it: Schedule| (it.clone(), it.when.next(at, &self.zone).unwrap_or(at));
                set(&mut self.schedules, *number, schedule.after.clone().map(timed));
            }
            Jot::Link { task, directive, linked: true, .. } => {
                _ = self.links.entry(*task).or_default().insert(*directive)
            }
            Jot::Link { task, directive, .. } => _ = self.links.entry(*task).or_default().remove(directive),
            // It is kept with the attempt.
            Jot::Example { .. } => {}
            Jot::Autonomy(edit) => self.autonomy = edit.after,
            Jot::Zone(edit) => {
                self.zone = Zone::named(&edit.after).unwrap_or_default();
                for (schedule, next) in self.schedules.values_mut().filter(|(_, next)| *next > at) {
                    *next = schedule.when.next(at, &self.zone).unwrap_or(*next);
                }
            }
        }
    }

    /// However many times were missed, the next is one that is still to come.
    pub fn ran(&mut self, number: u32, at: Millis) {
        let Some((schedule, due)) = self.schedules.remove(&number) else { return };
        self.schedules.extend(schedule.when.next(at.max(due), &self.zone).map(|next| (number, (schedule, next))));
    }
}

fn set<T>(map: &mut BTreeMap<u32, T>, number: u32, value: Option<T>) {
    match value {
        Some(value) => map.insert(number, value),
        None => map.remove(&number),
    };
}

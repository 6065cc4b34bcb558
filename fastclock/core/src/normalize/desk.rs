//! Changes to tasks, schedules, preferences and settings.

use isosceles_proto::schedule_change::What;
use isosceles_proto::{ScheduleChange, TaskChange, literal};
use isosceles_shared::desk::{Desk, Job, Schedule, Task, TaskStatus};
use isosceles_shared::event::Wish;
use isosceles_shared::step::{Edit, Jot};
use isosceles_shared::{ChannelId, Code, Kind, Millis, Name, Step, When, WhenError, Words, Zone, excerpt};

use super::draft::Draft;
use crate::{DIRECTIVE_LENGTH_MAX, look_up};

const TITLE_LENGTH_MAX: usize = 200;
const NOTE_LENGTH_MAX: usize = 1000;
const NOTES_MAX: usize = 50;
const OPEN_TASKS_MAX: usize = 500;
const SCHEDULES_MAX: usize = 100;
const PREFERENCE_LENGTH_MAX: usize = 300;
const PREFERENCES_MAX: usize = 50;

/// `task-3`, `#3` and `3` are all 3.
fn number_of(handle: &str) -> Option<u32> {
    handle.trim().trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok()
}

impl Draft<'_> {
    fn desk(&mut self) -> &mut Desk {
        self.desk.get_or_insert_with(|| self.given.desk.cloned().unwrap_or_default())
    }

    /// `None` if things are neither as it finds them nor as it leaves them.
    pub(super) fn jot(&mut self, jot: Jot) -> Option<()> {
        let now = self.given.now;
        match self.desk().compare(&jot) {
            (_, true) => self.already(jot.label()),
            (true, _) => {
                self.desk().reserve(&jot);
                self.desk().apply(&jot, now);
                self.push(Step::Jot(Box::new(jot)));
            }
            _ => return None,
        }
        Some(())
    }

    pub(super) fn wish(&mut self, wish: &Wish) -> Option<()> {
        match wish {
            Wish::Task { change, public, link } => {
                let task = self.task(change, *public)?;
                let title = self.desk().tasks.get(&task)?.title.clone();
                if link.is_some_and(|directive| directive >= self.given.directive) {
                    return self.reject(Code::NotFound, "There is no such directive. /history lists them.".into());
                }
                self.jot(Jot::Link { task, title, directive: (*link)?, linked: true })
            }
            Wish::Schedule { change, unattended } => self.schedule(change, *unattended),
            Wish::Unattended { schedule, channel } => {
                let (number, before) = self.known_schedule(&schedule.to_string())?;
                let job = Job { unattended: Some(self.postable(*channel)?), ..before.job.clone() };
                self.set_schedule(
                    number,
                    Some(before.clone()),
                    Some(Schedule { job, author: self.given.author, ..before }),
                )
            }
            Wish::Autonomy { mode } => {
                let before = self.desk().autonomy;
                self.jot(Jot::Autonomy(Edit { before, after: *mode }))
            }
            Wish::Zone { name } => {
                let Some(zone) = Zone::named(name) else {
                    let text = format!("{} is not a time zone. Give one such as Europe/Berlin.", excerpt(name, 60));
                    return self.reject(Code::BadValue, text);
                };
                let desk = self.desk();
                let once = desk.schedules.values().filter(|(schedule, _)| matches!(schedule.when, When::Once { .. }));
                let fixed = once.count() + desk.open_tasks().iter().filter(|(_, task)| task.due.is_some()).count();
                let before = desk.zone.name().to_owned();
                if fixed > 0 && before != zone.name() {
                    self.note(format!(
                        "Repeating schedules follow the new zone. Single runs and due dates keep their moment, as it was read in {before}: look over those {fixed} in /schedule and /task."
                    ));
                }
                self.jot(Jot::Zone(Edit { before, after: zone.name().to_owned() }))
            }
            Wish::Forget { preference } => match self.desk().preferences.get(preference).cloned() {
                None => self.reject(Code::BadReference, "There is no such preference. /memory lists them.".into()),
                before => self.jot(Jot::Preference { number: *preference, text: Edit { before, after: None } }),
            },
            Wish::ForgetExample { directive } => self.jot(Jot::Example { directive: *directive, forgotten: true }),
        }
    }

    pub(super) fn tasks(&mut self, changes: &[TaskChange]) {
        if changes.is_empty() {
            self.reject::<()>(Code::EmptyPlan, "The model named no task. Say it in other words, or use /task.".into());
        }
        changes.iter().take(self.given.limits.plan_steps + 1).for_each(|change| _ = self.task(change, None));
        let publishes = |step: &Step| match step {
            Step::Jot(jot) => matches!(&**jot, Jot::Task { task: Edit { before: Some(was), after: Some(is) }, .. }
                if is.public && (&was.title, &was.notes) != (&is.title, &is.notes)),
            _ => false,
        };
        if self.steps.iter().any(publishes) {
            self.hold("It puts the model's words in a public task, where members can learn them.");
        }
    }

    fn task(&mut self, change: &TaskChange, public: Option<bool>) -> Option<u32> {
        let title =
            self.own_words(&change.title, "task's title", usize::from(change.task.is_empty()), TITLE_LENGTH_MAX)?;
        let (number, before) = self.task_meant(change, &title)?;
        let mut task = before.clone().unwrap_or(Task { goal: change.goal, ..Task::default() });
        if !title.is_empty() && (before.is_none() || !change.task.is_empty()) {
            task.title = title;
        }
        let note = self.own_words(&change.note, "note", 0, NOTE_LENGTH_MAX)?;
        if !note.is_empty() && task.notes.last() != Some(&note) {
            task.notes.push(note);
        }
        if task.notes.len() > NOTES_MAX {
            return self.reject(Code::BadValue, format!("A task holds {NOTES_MAX} notes. Start another task."));
        }
        if !change.status.is_empty() {
            let known = TaskStatus::ALL.into_iter().find(|status| status.word() == change.status);
            task.status = known.or_else(|| self.unknown())?;
        }
        match change.due.trim() {
            "" => {}
            none if none.eq_ignore_ascii_case("none") => task.due = None,
            due => task.due = Some(self.due(due)?),
        }
        if !change.under.is_empty() {
            task.under = self.goal_for(&task, &change.under)?;
        }
        task.public = public.unwrap_or(task.public);
        let zone = self.desk().zone.name().to_owned();
        self.jot(Jot::Task { number, task: Edit { before, after: Some(task) }, zone })?;
        Some(number)
    }

    /// An open one of the same title stands for a new one, so that asking twice adds nothing.
    fn task_meant(&mut self, change: &TaskChange, title: &str) -> Option<(u32, Option<Task>)> {
        if !change.task.is_empty() {
            return self.known_task(&change.task).map(|(number, task)| (number, Some(task)));
        }
        let (desk, wanted) = (self.desk(), Name::new(title));
        let open = desk.open_tasks();
        match open.iter().find(|(_, task)| Name::new(&task.title).answers_to(&wanted)) {
            Some((number, task)) => Some((*number, Some((*task).clone()))),
            None if open.len() < OPEN_TASKS_MAX => Some((desk.last.task + 1, None)),
            None => self.reject(Code::BadValue, format!("{OPEN_TASKS_MAX} tasks are open. Finish or drop some first.")),
        }
    }

    /// Number 0 stands for none.
    fn goal_for(&mut self, task: &Task, handle: &str) -> Option<Option<u32>> {
        if number_of(handle) == Some(0) {
            return Some(None);
        }
        match self.known_task(handle)? {
            (number, other) if other.goal && !task.goal => Some(Some(number)),
            _ => self.reject(Code::BadValue, "Only a task goes under another, and only under a goal.".into()),
        }
    }

    fn known_task(&mut self, handle: &str) -> Option<(u32, Task)> {
        let known = number_of(handle).and_then(|number| Some((number, self.desk().tasks.get(&number)?.clone())));
        known.or_else(|| self.reject(Code::BadReference, "There is no such task. /task lists them.".into()))
    }

    /// A link is not worth rejecting a plan for.
    pub(super) fn open_task(&self, handle: &str) -> Option<u32> {
        number_of(handle)
            .filter(|number| self.given.desk.and_then(|desk| desk.tasks.get(number)).is_some_and(Task::is_open))
    }

    pub(super) fn link_to_task(&mut self) -> Option<()> {
        let task = self.advances.filter(|_| !self.steps.is_empty())?;
        let title = self.desk().tasks.get(&task)?.title.clone();
        self.jot(Jot::Link { task, title, directive: self.given.directive, linked: true })
    }

    fn due(&mut self, typed: &str) -> Option<Millis> {
        // A day without a time is due at its end.
        let (now, zone) = (self.given.now, self.desk().zone.clone());
        let when = match When::parse(&format!("{typed} 23:59"), now, &zone) {
            Err(WhenError::Unreadable(_)) => When::parse(typed, now, &zone),
            read => read,
        };
        let why = match when {
            Ok(When::Once { at }) => return Some(at),
            Err(error @ WhenError::Past(_)) => error.to_string(),
            Err(WhenError::Unreadable(typed)) => format!(
                "\"{typed}\" is not a due date that the bot can read. Write one such as: tomorrow, friday 5pm, \
                 2027-03-01, in 3 days."
            ),
            _ => "A task is due once. For what repeats, use /schedule.".to_owned(),
        };
        self.reject(Code::BadValue, why)
    }

    fn when(&mut self, typed: &str) -> Option<When> {
        let now = self.given.now;
        When::parse(typed, now, &self.desk().zone)
            .map_or_else(|error| self.reject(Code::BadValue, error.to_string()), Some)
    }

    /// With its mentions back, if it is a copy of what the operator typed.
    fn own_words(&mut self, text: &str, what: &str, least: usize, most: usize) -> Option<String> {
        let text = self.given.words.original(text.trim()).unwrap_or(text.trim());
        self.within(text.to_owned(), what, least, most)
    }

    pub(super) fn proposed_schedule(&mut self, change: &ScheduleChange) {
        self.schedule(change, None);
        match change.what {
            Some(What::Direct(_)) => self.hold("The model worked out its times and its words."),
            Some(What::Cancel(_)) => self.hold("The model chose which schedule is meant."),
            Some(What::Remind(_)) | None => {}
        }
    }

    fn schedule(&mut self, change: &ScheduleChange, unattended: Option<ChannelId>) -> Option<()> {
        let (remind, text) = match &change.what {
            Some(What::Cancel(handle)) => {
                let (number, before) = self.known_schedule(handle)?;
                return self.set_schedule(number, Some(before), None);
            }
            Some(What::Remind(text)) => (true, text),
            Some(What::Direct(text)) => (false, text),
            None => return self.unknown(),
        };
        let text = self.own_words(text, "schedule's text", 1, DIRECTIVE_LENGTH_MAX.into());
        let unattended = if let Some(channel) = unattended { Some(self.postable(channel)?) } else { None };
        let schedule = Schedule {
            author: self.given.author,
            when: self.when(&change.when)?,
            job: Job { remind, text: text?, unattended },
        };
        if !remind {
            self.note_unknown_channels(&schedule.job.text);
        }
        let desk = self.desk();
        let same = desk.schedules.iter().find(|(_, (other, _))| *other == schedule).map(|(number, _)| *number);
        let number = same.unwrap_or(desk.last.schedule + 1);
        if same.is_none() && desk.schedules.len() >= SCHEDULES_MAX {
            return self.reject(Code::BadValue, format!("There are {SCHEDULES_MAX} schedules. Cancel some first."));
        }
        self.set_schedule(number, None, Some(schedule))
    }

    /// It is no fault, since the run may be what makes the channel. Else it would come to light only at the first run.
    fn note_unknown_channels(&mut self, job: &str) {
        let server = self.given.server;
        let words = Words::read(job, server);
        for literal in &words.literals {
            let literal::Kind::Channel(name) = literal else { continue };
            // Such as a hashtag in a post, or "issue #12".
            let is_prose =
                name.parse::<u64>().is_ok() || words.quotes.iter().any(|it| it.contains(&format!("#{name}")));
            if !is_prose && look_up(server, &format!("#{name}")).is_empty() {
                let name = excerpt(&name.to_lowercase(), 60);
                self.note(format!("The bot sees no channel named #{name}. If a run needs it, create it before then."));
            }
        }
    }

    fn known_schedule(&mut self, handle: &str) -> Option<(u32, Schedule)> {
        let known = number_of(handle).and_then(|number| Some((number, self.desk().schedules.get(&number)?.0.clone())));
        known.or_else(|| self.reject(Code::BadReference, "There is no such schedule. /schedule lists them.".into()))
    }

    fn set_schedule(&mut self, number: u32, before: Option<Schedule>, after: Option<Schedule>) -> Option<()> {
        let zone = self.desk().zone.name().to_owned();
        self.jot(Jot::Schedule { number, schedule: Edit { before, after }, zone })
    }

    fn postable(&mut self, id: ChannelId) -> Option<ChannelId> {
        let channel = self.stage.channels.get(&id).filter(|it| it.kind != Kind::Category && self.stage.bot_sees(it));
        channel.map(|channel| channel.id).or_else(|| {
            self.reject(Code::NotFound, "The bot cannot see that channel. Pick another, or let the bot in.".into())
        })
    }

    pub(super) fn preference(&mut self, text: &str) -> Option<()> {
        let text =
            self.within(text.trim().to_owned(), "preference", 0, PREFERENCE_LENGTH_MAX).filter(|it| !it.is_empty())?;
        let desk = self.desk();
        let same = desk.preferences.iter().find(|(_, other)| **other == text).map(|(number, _)| *number);
        let number = same.unwrap_or(desk.last.preference + 1);
        if same.is_none() && desk.preferences.len() >= PREFERENCES_MAX {
            return self
                .reject(Code::BadValue, format!("{PREFERENCES_MAX} preferences are kept. Forget some in /memory."));
        }
        self.jot(Jot::Preference { number, text: Edit { before: None, after: Some(text) } })
    }
}

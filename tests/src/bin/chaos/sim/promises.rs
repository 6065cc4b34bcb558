//! Holds the ledger against what really happened.

use std::collections::{BTreeMap, BTreeSet};

use fastclock_core::Book;
use fastclock_ledger::{Entry, Head, scan};
use isosceles_shared::event::{Event, Order, Record, StepResult};
use isosceles_shared::sample::OWNER;
use isosceles_shared::{DirectiveId, InteractionId, Permissions, Step, ThingId, UserId};

use super::World;
use super::discord::DEPUTY;
use super::model::AFRESH;

/// What the world knows without asking the agent.
#[derive(Default)]
pub struct Truth {
    pub sent: Vec<Sent>,
    /// The head after each write that the disk confirmed.
    pub synced: Vec<Head>,
    /// What was sent by someone who was an operator just then.
    pub by_operators: BTreeSet<InteractionId>,
    pub approvals: Vec<(DirectiveId, UserId)>,
    /// The directives whose last lookup found the deputy an operator, and that have made no call since.
    pub vetted: BTreeSet<DirectiveId>,
    /// Whether each card last showed its directive open.
    pub cards: BTreeMap<DirectiveId, bool>,
    pub deleted_by_hand: BTreeSet<u64>,
    /// What was noticed on the way.
    pub broken: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub directive: DirectiveId,
    pub reason: String,
    pub step: Step,
    pub gated: bool,
    /// How many entries the disk had when the call left.
    pub entries_before: usize,
    pub deputy_was_an_operator: bool,
    /// If it had its effect, the id that it gave to anything new.
    pub landed: Option<ThingId>,
}

macro_rules! promise {
    ($holds:expr, $($otherwise:tt)+) => {
        if !$holds {
            return Err(format!($($otherwise)+));
        }
    };
}

impl World {
    pub(super) fn entries(&self) -> Result<Vec<Entry>, String> {
        let mut entries = Vec::new();
        scan(self.disk.entries().as_slice(), |entry| entries.push(entry)).map_err(|error| error.to_string())?;
        Ok(entries)
    }

    pub(super) fn check(&mut self) -> Result<(), String> {
        self.truth.broken.pop().map_or(Ok(()), Err)?;
        let entries = self.entries()?;
        for head in &self.truth.synced {
            promise!(
                entries.get(head.seq as usize - 1).is_some_and(|it| it.head == *head),
                "entry {} is lost",
                head.seq
            );
        }
        let records: Vec<_> = entries.into_iter().map(|entry| entry.record).collect();
        let mut replayed = Book::default();
        records.iter().for_each(|record| replayed.apply(record));
        promise!(self.process.as_ref().is_some_and(|it| *it.agent.book() == replayed), "a replay gives another state");

        self.check_entries(&records)?;
        for (index, sent) in self.truth.sent.iter().enumerate() {
            let fault = |fault| format!("{fault}: {sent:?}");
            self.check_authority(sent, &records).map_err(fault)?;
            self.check_effect(sent, &self.truth.sent[..index], &records).map_err(fault)?;
        }
        let has_recovered = self.discord.server.channels.values().any(|channel| channel.name.text() == AFRESH);
        promise!(has_recovered, "a new directive fails although the faults have stopped");

        let landed = self.truth.sent.iter().filter(|sent| sent.landed.is_some());
        let counts = [
            ("(entries)", records.len()),
            ("(effects)", landed.clone().count()),
            ("(consequential effects)", landed.filter(|sent| sent.gated).count()),
        ];
        counts.into_iter().for_each(|(what, count)| self.count(what, count as u64));
        Ok(())
    }

    /// Each entry is true, and each directive has come to an end that its card shows.
    fn check_entries(&self, records: &[Record]) -> Result<(), String> {
        let (mut accepted, mut answered, mut runs) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let (mut open, mut keys) = (BTreeSet::new(), BTreeMap::new());
        let (truth, mut approvals) = (&self.truth, self.truth.approvals.clone());
        for (seq, Record { directive, event, .. }) in (1..).zip(records) {
            let id = directive.unwrap_or(DirectiveId(0));
            match event {
                Event::Accepted { interaction, order, .. } => {
                    promise!(accepted.insert(*interaction), "entry {seq} accepts a command for the second time");
                    match order {
                        Order::Run { schedule, job } => {
                            promise!(runs.insert((schedule, &job.text)), "entry {seq} repeats a run")
                        }
                        Order::Review(_) => {}
                        _ => promise!(truth.by_operators.contains(interaction), "entry {seq} is on no operator's word"),
                    }
                    open.insert(id);
                }
                Event::Conversed { origin, .. } => {
                    promise!(answered.insert(origin.interaction), "entry {seq} answers a message for the second time");
                }
                Event::Approved { user, .. } => {
                    let click = approvals.iter().position(|it| *it == (id, *user));
                    promise!(
                        click.map(|at| approvals.swap_remove(at)).is_some(),
                        "entry {seq} has no operator's click"
                    );
                }
                Event::StepIntent { key, what, .. } => {
                    promise!(keys.insert(id, (key, what)).is_none(), "the intent before entry {seq} has no result");
                }
                Event::StepResult { result, .. } => {
                    let Some((key, step)) = keys.remove(&id) else { continue };
                    let mut tries = truth.sent.iter().filter(|sent| is_of(sent, key));
                    match result {
                        StepResult::Created(thing) | StepResult::Recovered(thing) => {
                            promise!(
                                tries.any(|it| it.landed == Some(thing.id)),
                                "entry {seq} claims what {step:?} did not make"
                            )
                        }
                        StepResult::Returned { .. } => {
                            promise!(tries.any(|it| it.landed.is_some()), "entry {seq} is made up")
                        }
                        _ => {}
                    }
                }
                Event::Reopened { .. } | Event::Finished(_) => drop(open.insert(id)),
                Event::Reported => drop(open.remove(&id)),
                _ => {}
            }
        }
        promise!(keys.is_empty(), "intents have no result: {keys:?}");
        promise!(open.is_empty(), "directives have no visible outcome: {open:?}");
        promise!(truth.cards.values().all(|is_open| !is_open), "a card still shows work");
        Ok(())
    }

    fn check_authority(&self, sent: &Sent, records: &[Record]) -> Result<(), String> {
        let story = story(sent, &records[..sent.entries_before]);
        let intent = story.iter().rfind(|event| matches!(event, Event::StepIntent { .. } | Event::StepResult { .. }));
        let Some(Event::StepIntent { key, user, what, step, .. }) = intent else {
            return Err("no intent was on the disk".to_owned());
        };
        promise!(is_of(sent, key) && *what == sent.step, "the intent is for something else");
        promise!(*user == OWNER || (*user == DEPUTY && sent.deputy_was_an_operator), "no operator is behind it");

        let planned = story.iter().rposition(|event| matches!(event, Event::Normalized { .. })).ok_or("no plan")?;
        let (Event::Normalized { steps, .. }, since) = (story[planned], &story[planned..]) else { unreachable!() };
        let kind = std::mem::discriminant;
        promise!(steps.get(step.index()).map(kind) == Some(kind(what)), "it is not in its plan");
        let is_approved = since.iter().any(|event| matches!(event, Event::Approved { .. }));
        let is_harmless =
            matches!(what, Step::CreateRole(_) | Step::CreateChannel(_) | Step::EditChannel(_) | Step::Post(_))
                || matches!(what, Step::CallTool(call) if call.tool == "ops.read");
        promise!(is_harmless || (is_approved && sent.gated), "it has no approval");

        let is_clicked = is_approved || since.iter().any(|event| matches!(event, Event::Applied { .. }));
        let is_wary =
            |event: &&Event| matches!(event, Event::Accepted { order: Order::Chat(_) | Order::Run { .. }, .. });
        promise!(is_clicked || !story.iter().any(is_wary), "it comes from chat or a schedule, and has no click");

        let is_forbidden = self.discord.setup.is_some_and(|setup| match what {
            Step::DeleteChannel(it) => it.id == setup.cockpit,
            Step::SetOverwrite(it) => it.channel == setup.cockpit,
            Step::DeleteRole(it) => it.id == setup.role,
            Step::AssignRole(it) => it.role == setup.role,
            Step::SetPermissions(it) => it.permissions.after.contains(Permissions::ADMINISTRATOR),
            _ => false,
        });
        promise!(!is_forbidden, "nobody may approve it");
        Ok(())
    }

    /// An effect is on record as done or as unknown, and comes again only if an operator was told that and went on.
    fn check_effect(&self, sent: &Sent, earlier: &[Sent], records: &[Record]) -> Result<(), String> {
        let is_read = matches!(&sent.step, Step::CallTool(call) if call.read_only);
        // Without the audit log, a thing that someone deleted at once has left no trace.
        let has_trace = |sent: &Sent| sent.landed.is_some_and(|id| !self.truth.deleted_by_hand.contains(&id.0));
        if is_read || !has_trace(sent) {
            return Ok(());
        }
        let result = |sent: &Sent| {
            let results = story(sent, &records[sent.entries_before..]).into_iter();
            { results }.find_map(|event| if let Event::StepResult { result, .. } = event { Some(result) } else { None })
        };
        let is_denied = matches!(
            result(sent),
            None | Some(StepResult::NotApplied(_) | StepResult::Failed(_) | StepResult::Skipped)
        );
        promise!(!is_denied, "it had its effect, but its result is {:?}", result(sent));

        let is_repeated = |other: &&Sent| {
            other.reason == sent.reason
                || (matches!(sent.step, Step::Post(_))
                    && (other.directive, &other.step) == (sent.directive, &sent.step))
        };
        for first in earlier.iter().filter(|it| has_trace(it)).filter(is_repeated) {
            let between = story(sent, &records[first.entries_before..sent.entries_before]);
            let is_chosen = between.iter().any(|event| matches!(event, Event::Settled { .. } | Event::Reopened { .. }));
            let was_unknown = matches!(result(first), Some(StepResult::Unknown { .. }));
            promise!(is_chosen && was_unknown && !matches!(sent.step, Step::CallTool(_)), "it had its effect twice");
        }
        Ok(())
    }
}

fn story<'a>(sent: &Sent, records: &'a [Record]) -> Vec<&'a Event> {
    records.iter().filter(|record| record.directive == Some(sent.directive)).map(|record| &record.event).collect()
}

fn is_of(sent: &Sent, key: &str) -> bool {
    sent.reason.ends_with(&format!("[{key}]"))
}

//! Finds the signals that are due. It reads the ledger from the end, and completes each from the entries before it.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use fastclock_core::StepState;
use fastclock_ledger::{Entry, LedgerError, Reader};
use isosceles_shared::event::{Event, StepResult};
use isosceles_shared::step::Jot;
use isosceles_shared::{DirectiveId, Millis, Step};

use super::KEPT;
use super::format::{Body, Signal, Stamp};

/// How far back signals are looked for.
const ENTRIES_MAX: usize = 20_000;
/// How far back the beginnings of their directives are.
const LINES_MAX: usize = 200_000;

/// The last entry that needs no signal any more. Its time tells a new or restored ledger's entries from those that had
/// their numbers before.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub seq: u64,
    pub at: Millis,
}

/// Those of the entries after `mark`, up to the number `newest` and from the time `oldest` on. Oldest first.
pub fn gather(dir: &Path, mark: Mark, newest: u64, oldest: Millis) -> Result<Vec<Signal>, LedgerError> {
    let (mut found, mut lines, mut is_due) = (Found::default(), 0, true);
    Reader::open(dir)?.backwards(|_, line| {
        lines += 1;
        let is_needed = is_due || Entry::directive_of(line).is_some_and(|id| found.open.contains_key(&id));
        if let Some(entry) = is_needed.then(|| Entry::decode(line).ok()).flatten().filter(|it| it.head.seq <= newest) {
            let is_published = entry.head.seq <= mark.seq && entry.record.at <= mark.at;
            is_due &= !is_published && entry.record.at >= oldest && found.signals.len() < KEPT && lines <= ENTRIES_MAX;
            found.read(&entry, is_due);
        }
        let goes_on = (is_due || !found.open.is_empty()) && lines < LINES_MAX;
        if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    found.signals.sort_by_key(|signal| signal.seq);
    Ok(found.signals)
}

#[derive(Default)]
struct Found {
    signals: Vec<Signal>,
    /// The directives whose beginnings have not been reached.
    open: BTreeMap<DirectiveId, Open>,
}

#[derive(Default)]
struct Open {
    /// The indexes of its signals.
    signals: Vec<usize>,
    /// That of the result whose steps are being counted.
    result: Option<usize>,
    /// A step's result. Its intent will tell whether it changed a task.
    changed: Option<Stamp>,
}

impl Found {
    fn read(&mut self, entry: &Entry, is_due: bool) {
        let (Some(id), event) = (entry.record.directive, &entry.record.event) else { return };
        if is_due {
            match (Body::of(event), event) {
                (Some(body), Event::Feedback(feedback)) => {
                    let mut signal = Stamp::of(entry, id).on(body);
                    signal.server = Some(feedback.guild);
                    self.signals.push(signal);
                }
                (Some(body), _) => self.add(id, Stamp::of(entry, id).on(body)),
                (None, Event::StepResult { result: StepResult::Changed, .. }) => {
                    self.open.entry(id).or_default().changed = Some(Stamp::of(entry, id));
                }
                _ => {}
            }
        }
        self.complete(id, event);
    }

    fn add(&mut self, id: DirectiveId, signal: Signal) {
        let (open, index) = (self.open.entry(id).or_default(), self.signals.len());
        if matches!(signal.body, Body::Result { .. }) {
            open.result = Some(index);
        }
        open.signals.push(index);
        self.signals.push(signal);
    }

    fn complete(&mut self, id: DirectiveId, event: &Event) -> Option<()> {
        let open = self.open.get_mut(&id)?;
        match event {
            Event::Accepted { guild, .. } => {
                self.open.remove(&id)?.signals.into_iter().for_each(|index| self.signals[index].server = Some(*guild));
            }
            Event::Reopened { .. } => open.result = None,
            Event::StepResult { result, .. } => {
                let Body::Result { steps_done, steps_failed, .. } = &mut self.signals[open.result?].body else {
                    return None;
                };
                *steps_done += usize::from(StepState::Ended(result.clone()).succeeded());
                *steps_failed += usize::from(matches!(result, StepResult::Failed(_)));
            }
            Event::StepIntent { what, .. } => {
                let (stamp, Step::Jot(jot)) = (open.changed.take()?, what) else { return None };
                let Jot::Task { number, task, .. } = &**jot else { return None };
                self.add(id, stamp.on(Body::of_task(*number, task)?));
            }
            _ => {}
        }
        Some(())
    }
}

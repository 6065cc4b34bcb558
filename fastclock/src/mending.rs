//! `fastclock ledger restore|repair`. Either may give a ledger that lacks things which did happen, so both end all that
//! fastclock would otherwise do on its word.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fastclock_core::{Book, StepState};
use fastclock_ledger::{Entry, Folder, Ledger, LedgerError, Reader, Sizes, Swap, intact, salvage};
use isosceles_shared::event::{Event, Order, Outcome, Record, StepResult};
use isosceles_shared::{Code, DirectiveId, InteractionId, Millis, StepNo, counted};

use crate::progress;

/// Directive numbers that are left out, besides one for each second that the ledger knows nothing of.
const NUMBERS_SKIPPED: u64 = 1000;
const STOPPED: &str = "The bot's record was restored or repaired, and may lack what became of this. \
    It may have been done already, so look before you ask again.";
const ADVICE: &str = "Changes that the ledger lacks are undone: look over /schedule, /task, /autonomy and /setup.";

pub fn restore(dir: &Path, backup: &Path, out: &mut impl Write) -> Result<()> {
    let reader = Reader::open(backup).with_context(|| format!("{} is not a backup", backup.display()))?;
    let found =
        reader.verify(progress::checked).with_context(|| format!("the backup in {} is not whole", backup.display()))?;
    ensure!(found.head.seq > 0, "the backup in {} has no entries", backup.display());
    let folder = Folder::lock(dir)?;
    // Cards show the numbers that the replaced ledger gave out.
    let mut draft = Draft::default();
    let note = |entry: Entry| {
        draft.note_number(&entry.record);
        progress::entry("looked through", &entry);
    };
    match intact(&folder, note) {
        // A backup is also the way back to an older release.
        Ok(()) | Err(LedgerError::Damaged { .. }) => {}
        Err(error) => writeln!(out, "{error}")?,
    }
    rebuild(folder, &reader, draft, out)
}

pub fn repair(dir: &Path, out: &mut impl Write) -> Result<()> {
    let (reader, folder) = (Reader::open(dir)?, Folder::lock(dir)?);
    match reader.verify(progress::checked) {
        Ok(found) => Ok(writeln!(out, "nothing to repair: {} entries, head {}", found.head.seq, found.head.hash)?),
        Err(LedgerError::Damaged { .. }) => rebuild(folder, &reader, Draft::default(), out),
        Err(error) => Err(error.into()),
    }
}

fn rebuild(folder: Folder, source: &Reader, mut draft: Draft, out: &mut impl Write) -> Result<()> {
    let now = crate::now();
    let (swap, empty) = Swap::begin(folder, now)?;
    let (mut ledger, ()) = Ledger::open(empty, Sizes::default(), now, drop)?;
    let salvaged = salvage(source, &mut ledger, |entry| {
        draft.take(&entry.record);
        progress::entry("wrote", entry);
    })?;
    let records = draft.close(now, swap.event()?);
    ledger.append(&records)?;
    swap.take_payloads(source.dir())?;
    let head = ledger.head().clone();
    let kept = swap.commit(ledger)?;

    writeln!(out, "kept {} entries", salvaged.entries)?;
    for (first, last) in salvaged.gaps {
        writeln!(out, "lost entries {first} to {last}")?;
    }
    let stopped = records.iter().filter(|record| matches!(record.event, Event::Finished(_))).count();
    writeln!(out, "stopped {}, open or due, that may have run since", counted(stopped, "directive"))?;
    writeln!(out, "the files from before are in {}\n{ADVICE}", kept.display())?;
    Ok(writeln!(out, "ok: {} entries, head {}", head.seq, head.hash)?)
}

/// What the new ledger says so far.
#[derive(Default)]
struct Draft {
    book: Book,
    open: BTreeSet<DirectiveId>,
    highest: u64,
    last_at: Option<Millis>,
}

impl Draft {
    fn note_number(&mut self, record: &Record) {
        self.highest = self.highest.max(record.directive.map_or(0, |id| id.0));
    }

    fn take(&mut self, record: &Record) {
        self.book.apply(record);
        self.note_number(record);
        self.last_at = Some(record.at);
        if let Some(directive) = record.directive.and_then(|id| self.book.get(id)) {
            if directive.is_open() {
                self.open.insert(directive.id)
            } else {
                self.open.remove(&directive.id)
            };
        }
    }

    /// `replaced` comes first. It carries the number after which directives go on.
    fn close(self, now: Millis, replaced: Event) -> Vec<Record> {
        let unknown_seconds = self.last_at.map_or(0, |at| now.saturating_sub(at) / 1000);
        let mut id = DirectiveId(self.highest + NUMBERS_SKIPPED + unknown_seconds);
        let stopped = || Event::Finished(Outcome::Stopped(Code::LedgerFailed.because(STOPPED)));
        let mut events = vec![(id, replaced)];
        for directive in self.open.iter().filter_map(|id| self.book.get(*id)) {
            let sent = directive.steps.iter().position(|state| matches!(state, StepState::Sent { .. }));
            let unknown = |step| Event::StepResult { step, result: StepResult::Unknown { lookalike: None } };
            events
                .extend(sent.map(StepNo::at).map(unknown).into_iter().chain([stopped()]).map(|it| (directive.id, it)));
        }
        // Accepting a run uses up all its schedule's times until now.
        for &guild in self.book.setups().keys() {
            for (number, (due, _)) in self.book.desk(guild).schedules.iter().filter(|(_, (_, next))| *next <= now) {
                id.0 += 1;
                let order = Order::Run { schedule: *number, job: due.job.clone() };
                let interaction = InteractionId::minted(now, id);
                events.extend([(id, Event::Accepted { interaction, guild, user: due.author, order }), (id, stopped())]);
            }
        }
        events.into_iter().map(|(id, event)| Record { at: now, directive: Some(id), event }).collect()
    }
}

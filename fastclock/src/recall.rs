//! Finds earlier directives in the ledger. It reads from the end, and only the segments whose indexes have what
//! it looks for.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use fastclock_core::Directive;
use fastclock_ledger::{Entry, Key, LedgerError, Reader, deletion};
use isosceles_shared::event::{Event, Record};
use isosceles_shared::{DirectiveId, GuildId, Name, ThingId};

const DIRECTIVES_MAX: usize = 10;

/// A server's newest directives.
pub fn newest(dir: &Path, guild: GuildId) -> Result<Vec<Directive>, LedgerError> {
    let accepts = |record: &Record| matches!(record.event, Event::Accepted { guild: theirs, .. } if theirs == guild);
    replay(dir, &leads(Reader::open(dir)?.about([Key::server(guild)]), &[r#""event":"accepted""#.to_owned()], accepts)?)
}

/// A server's newest directives that made or changed any of `things`.
pub fn concerning(dir: &Path, guild: GuildId, things: &[ThingId]) -> Result<Vec<Directive>, LedgerError> {
    let concerns = |record: &Record| fastclock_ledger::things(&record.event).iter().any(|id| things.contains(id));
    let reader = Reader::open(dir)?.about(things.iter().copied().map(Key::thing));
    let needles: Vec<_> = things.iter().map(|id| format!("\"{id}\"")).collect();
    let mut directives = replay(dir, &leads(reader, &needles, concerns)?)?;
    directives.retain(|directive| directive.guild == guild);
    Ok(directives)
}

/// The channels and roles of that name that the agent has deleted.
pub fn deleted(dir: &Path, typed: &str) -> Result<Vec<ThingId>, LedgerError> {
    let (wanted, mut things) = (Name::new(typed.trim().trim_start_matches(['#', '@'])), Vec::new());
    let deletes_it = |record: &Record| {
        deletion(&record.event).filter(|(_, name)| name.answers_to(&wanted)).map(|(id, _)| things.push(id)).is_some()
    };
    leads(Reader::open(dir)?.about([Key::deleted(&wanted)]), &[r#""action":"delete_"#.to_owned()], deletes_it)?;
    Ok(things)
}

/// The directives of the newest records that pass `test`. Only lines that hold a needle are parsed.
fn leads(
    reader: Reader,
    needles: &[String],
    mut test: impl FnMut(&Record) -> bool,
) -> Result<Vec<DirectiveId>, LedgerError> {
    let (finders, mut found) = (needles.iter().map(memchr::memmem::Finder::new).collect::<Vec<_>>(), Vec::new());
    reader.backwards(|_, line| {
        let entry =
            finders.iter().any(|finder| finder.find(line).is_some()).then(|| Entry::decode(line).ok()).flatten();
        found.extend(
            entry
                .filter(|entry| test(&entry.record))
                .and_then(|entry| entry.record.directive)
                .filter(|id| !found.contains(id)),
        );
        if found.len() < DIRECTIVES_MAX && !finders.is_empty() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    Ok(found)
}

/// Newest first.
pub fn replay(dir: &Path, ids: &[DirectiveId]) -> Result<Vec<Directive>, LedgerError> {
    let (Some(oldest), mut stories) = (ids.iter().min(), BTreeMap::<_, Vec<Record>>::new()) else {
        return Ok(Vec::new());
    };
    let accepted = memchr::memmem::Finder::new(r#""event":"accepted""#);
    Reader::open(dir)?.about(ids.iter().copied().map(Key::directive)).backwards(|_, line| {
        let Some(id) = Entry::directive_of(line) else { return ControlFlow::Continue(()) };
        if ids.contains(&id) {
            stories.entry(id).or_default().extend(Entry::decode(line).ok().map(|entry| entry.record));
        }
        // Directives are accepted in the order of their numbers.
        if id <= *oldest && accepted.find(line).is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    let replay = |mut records: Vec<Record>| {
        records.reverse();
        Directive::replay(&records)
    };
    Ok(stories.into_values().rev().filter_map(replay).collect())
}

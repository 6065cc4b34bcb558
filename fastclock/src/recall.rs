//! Finds earlier directives in the ledger. It reads from the end, and only the segments whose indexes have what
//! it looks for.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use fastclock_core::Directive;
use fastclock_discord::card::Story;
use fastclock_ledger::{Entry, Key, LedgerError, Reader, deletion};
use isosceles_shared::event::{Event, Record};
use isosceles_shared::{DirectiveId, GuildId, Name, ThingId};

const DIRECTIVES_MAX: usize = 10;

/// A server's newest directives.
pub fn newest(dir: &Path, guild: GuildId) -> Result<Vec<Directive>, LedgerError> {
    let accepts = |record: &Record| matches!(record.event, Event::Accepted { guild: theirs, .. } if theirs == guild);
    replay(
        dir,
        &leads(
            Reader::open(dir)?.about([Key::server(guild)]),
            &[r#""event":"accepted""#.to_owned()],
            accepts,
            DIRECTIVES_MAX,
        )?,
    )
}

/// For each of `things`, a server's newest directives that made or changed it.
pub fn concerning(dir: &Path, guild: GuildId, things: &[ThingId]) -> Result<Vec<Story>, LedgerError> {
    let mut found: Vec<_> = things.iter().map(|thing| (*thing, Vec::new())).collect();
    let adds_to_one = |record: &Record| {
        let (touched, Some(id)) = (fastclock_ledger::things(&record.event), record.directive) else { return false };
        let open = found.iter_mut().filter(|(thing, ids)| touched.contains(thing) && ids.len() < DIRECTIVES_MAX);
        open.filter(|(_, ids)| !ids.contains(&id)).map(|(_, ids)| ids.push(id)).count() > 0
    };
    let reader = Reader::open(dir)?.about(things.iter().copied().map(Key::thing));
    let needles: Vec<_> = things.iter().map(|id| format!("\"{id}\"")).collect();
    let directives = replay(dir, &leads(reader, &needles, adds_to_one, DIRECTIVES_MAX * things.len())?)?;
    let story = |(thing, ids): (ThingId, Vec<DirectiveId>)| {
        let its = directives.iter().filter(|directive| directive.guild == guild && ids.contains(&directive.id));
        Story { thing, directives: its.cloned().collect() }
    };
    Ok(found.into_iter().map(story).collect())
}

/// The channels and roles of that name that the agent has deleted, on any server.
pub fn deleted(dir: &Path, typed: &str) -> Result<Vec<ThingId>, LedgerError> {
    let (wanted, mut things) = (Name::new(typed.trim().trim_start_matches(['#', '@'])), Vec::new());
    let deletes_it = |record: &Record| {
        let found = deletion(&record.event).filter(|(id, name)| name.answers_to(&wanted) && !things.contains(id));
        found.map(|(id, _)| things.push(id)).is_some()
    };
    let action = match typed.trim().chars().next() {
        Some('#') => "delete_channel",
        Some('@') => "delete_role",
        _ => "delete_",
    };
    let reader = Reader::open(dir)?.about([Key::deleted(&wanted)]);
    leads(reader, &[format!(r#""action":"{action}"#)], deletes_it, DIRECTIVES_MAX)?;
    Ok(things)
}

/// The directives of the newest records that pass `test`. Only lines that hold a needle are parsed.
fn leads(
    reader: Reader,
    needles: &[String],
    mut test: impl FnMut(&Record) -> bool,
    most: usize,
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
        if found.len() < most && !finders.is_empty() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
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

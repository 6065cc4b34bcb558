//! For each full segment, a small file of what its entries are about. Without one, a search reads the segment.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead};
use std::os::unix::fs::FileExt;
use std::path::Path;

use isosceles_shared::event::{Event, Record, StepResult};
use isosceles_shared::{DirectiveId, GuildId, Name, Step, ThingId, sha256};

use crate::seal::{seal, unseal};
use crate::{Entry, Reader, Source, files};

/// Raise it when [`Key::of`] changes.
const VERSION: u8 = 1;
/// Enough of a segment's end to hold its last hash.
const END: usize = 80;

/// Something to search for. Two may share a number, which only costs a segment's reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u64);

impl Key {
    pub fn directive(id: DirectiveId) -> Self {
        Self(id.0)
    }

    /// A directive was accepted there.
    pub fn server(id: GuildId) -> Self {
        Self(id.0)
    }

    /// A step made or changed it.
    pub fn thing(id: ThingId) -> Self {
        Self(id.0)
    }

    /// A step deleted a channel or role of that name.
    pub fn deleted(name: &Name) -> Self {
        Self(u64::from_str_radix(&sha256(name.key().as_bytes())[..16], 16).unwrap_or_default())
    }

    fn of(Record { directive, event, .. }: &Record) -> impl Iterator<Item = Self> {
        let server = if let Event::Accepted { guild, .. } = event { Some(Self::server(*guild)) } else { None };
        let deleted = deletion(event).map(|(_, name)| Self::deleted(&name));
        let things = things(event).into_iter().map(Self::thing);
        things.chain(directive.map(Self::directive)).chain(server).chain(deleted)
    }
}

/// What the event's step makes or changes.
pub fn things(event: &Event) -> Vec<ThingId> {
    match event {
        Event::StepIntent { what, .. } => what.targets(),
        Event::StepResult {
            result:
                StepResult::Created(made) | StepResult::Recovered(made) | StepResult::Unknown { lookalike: Some(made) },
            ..
        } => vec![made.id],
        _ => Vec::new(),
    }
}

/// The channel or role that the event's step deletes.
pub fn deletion(event: &Event) -> Option<(ThingId, Name)> {
    let (id, name) = match event {
        Event::StepIntent { what: Step::DeleteChannel(deletion), .. } => (deletion.id.0, &deletion.was.name),
        Event::StepIntent { what: Step::DeleteRole(deletion), .. } => (deletion.id.0, &deletion.was.name),
        _ => return None,
    };
    Some((ThingId(id), Name::new(name)))
}

/// How an index begins. It ties that to the segment as it is now.
fn stamp(dir: &Path, segment: u64) -> io::Result<Vec<u8>> {
    let (file, mut end) = (File::open(files::segment(dir, segment))?, [0; END]);
    file.read_exact_at(&mut end, file.metadata()?.len().saturating_sub(END as u64))?;
    Ok([&[VERSION], &end[..]].concat())
}

/// Sorted.
fn load(dir: &Path, segment: u64) -> Option<Vec<Key>> {
    let file = fs::read(files::index(dir, segment)).ok()?;
    let keys = unseal(&file)?.strip_prefix(stamp(dir, segment).ok()?.as_slice())?;
    Some(keys.as_chunks().0.iter().map(|bytes| Key(u64::from_be_bytes(*bytes))).collect())
}

pub(crate) fn may_hold(dir: &Path, segment: u64, wanted: &[Key]) -> bool {
    load(dir, segment).is_none_or(|keys| wanted.iter().any(|key| keys.binary_search(key).is_ok()))
}

/// Makes those that are missing, damaged or out of date.
pub fn build_indexes(reader: &Reader) -> io::Result<()> {
    let (dir, mut full) = (reader.dir(), reader.segments()?);
    full.pop();
    for segment in full.into_iter().filter(|segment| load(dir, *segment).is_none()) {
        let (mut content, mut keys) = (stamp(dir, segment)?, BTreeSet::new());
        for line in reader.read(segment, 0)?.split(b'\n') {
            let entry = Entry::decode(&line?).map_err(|flaw| io::Error::other(format!("a line {flaw}")))?;
            keys.extend(Key::of(&entry.record));
        }
        content.extend(keys.iter().flat_map(|key| key.0.to_be_bytes()));
        files::replace(&files::index(dir, segment), seal(&content).as_slice())?;
    }
    Ok(())
}

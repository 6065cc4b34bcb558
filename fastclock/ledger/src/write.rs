//! The one writer.

use isosceles_shared::event::{Event, Record, State};
use isosceles_shared::{Millis, sha256};
use serde::Serialize;

use crate::entry::{self, SINGLE_FILE_VERSION};
use crate::files::FIRST;
use crate::read::{Place, walk};
use crate::snapshot::{self, Header};
use crate::{Entry, FORMAT_VERSION, Head, LedgerError, Scan, Snapshot, Storage, Unusable, swap};

/// In bytes.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// A segment takes one more batch once it has this many.
    pub segment: u64,
    /// Of entries between two snapshots, which is the most that a start has to read.
    pub snapshot: u64,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { segment: 16 << 20, snapshot: 2 << 20 }
    }
}

pub struct Ledger<S> {
    storage: S,
    sizes: Sizes,
    head: Head,
    /// Of the newest entry, and of the next.
    last: Place,
    next: Place,
    /// Bytes of entries that no snapshot covers.
    uncovered: u64,
    state_version: String,
    start: Result<Head, Unusable>,
    restored_at: Option<Millis>,
    poisoned: bool,
}

impl<S: Storage> Ledger<S> {
    /// Derives the state from the snapshot and the entries after it, or else from all entries. It verifies those that
    /// it reads, tells `progress` each one's number, and repairs a torn last line.
    pub fn open<T: State>(
        storage: S,
        sizes: Sizes,
        now: Millis,
        mut progress: impl FnMut(u64),
    ) -> Result<(Self, T), LedgerError> {
        let (mut state, start, from, mut last, mut restored_at) = match snapshot::load(&storage) {
            Ok((state, header, from)) => (state, Ok(header.head), from, header.place, header.restored_at),
            Err(why) => (T::default(), Err(why), Scan::default(), Place::default(), None),
        };
        let mut uncovered = 0;
        let found = walk(&storage, from, |Entry { head, record, .. }, place| {
            state.apply(&record);
            restored_at = swap::time_of(&record).or(restored_at);
            uncovered += place.offset.saturating_sub(last.offset);
            last = place;
            progress(head.seq);
        })?;
        let Scan { head, segment, length, fragment } = found;
        let (next, state_version) = (Place { segment, offset: length }, snapshot::version::<T>());
        let mut ledger =
            Self { storage, sizes, head, last, next, uncovered, state_version, start, restored_at, poisoned: false };
        if !fragment.is_empty() {
            let file = format!("torn-{length}-{}.txt", &sha256(&fragment)[..8]);
            ledger.storage.put(&file, &fragment)?;
            ledger.storage.cut(segment, length)?;
            let record =
                Record { at: now, directive: None, event: Event::Repaired { bytes: fragment.len() as u64, file } };
            state.apply(&record);
            ledger.append(&[record])?;
        }
        Ok((ledger, state))
    }

    /// Writes and syncs the records. After a failure it refuses for good: a sync that is tried again can report
    /// success for pages that the kernel has dropped.
    pub fn append(&mut self, records: &[Record]) -> Result<(), LedgerError> {
        self.write(records.iter().map(|record| (record, None)))
    }

    /// For entries from elsewhere. While they continue the chain, their lines stay as they are.
    pub(crate) fn adopt(&mut self, entries: &[(Entry, Vec<u8>)]) -> Result<(), LedgerError> {
        self.write(entries.iter().map(|written| (&written.0.record, Some(written))))
    }

    fn write<'a>(
        &mut self,
        batch: impl Iterator<Item = (&'a Record, Option<&'a (Entry, Vec<u8>)>)>,
    ) -> Result<(), LedgerError> {
        if std::mem::replace(&mut self.poisoned, true) {
            return Err(LedgerError::Poisoned);
        }
        // A release that reads only the first file would carry on from its end. The version there turns it away.
        let is_full = self.next.offset >= self.sizes.segment;
        let version = if is_full || self.next.segment > FIRST { FORMAT_VERSION } else { SINGLE_FILE_VERSION };
        let (mut head, mut bytes, mut last) = (self.head.clone(), Vec::new(), 0);
        for (record, written) in batch {
            last = bytes.len();
            self.restored_at = swap::time_of(record).or(self.restored_at);
            match written.filter(|(entry, _)| entry.follows(&head)) {
                Some((entry, line)) => {
                    head = entry.head.clone();
                    bytes.extend(line.iter().chain(b"\n"));
                }
                None => entry::encode(record, version, &mut head, &mut bytes)?,
            }
        }
        if !bytes.is_empty() {
            self.storage.append(self.next.segment, &bytes)?;
            self.last = Place { offset: self.next.offset + last as u64, ..self.next };
            self.next.offset += bytes.len() as u64;
            self.uncovered += bytes.len() as u64;
            if is_full && !entry::is_of_single_file(&bytes[last..]) {
                self.next = Place { segment: head.seq + 1, offset: 0 };
            }
        }
        (self.head, self.poisoned) = (head, false);
        Ok(())
    }

    /// One, if it is time for that. `state` has taken in every entry, and nothing else.
    pub fn snapshot(&mut self, state: &impl Serialize) -> Option<serde_json::Result<Snapshot>> {
        if self.poisoned || self.uncovered < self.sizes.snapshot {
            return None;
        }
        self.uncovered = 0;
        let (version, head) = (self.state_version.clone(), self.head.clone());
        Some(Snapshot::of(&Header { version, head, place: self.last, restored_at: self.restored_at }, state))
    }

    pub fn head(&self) -> &Head {
        &self.head
    }

    /// The snapshot's entry, up to which nothing has been verified. Or why all was read.
    pub fn start(&self) -> Result<&Head, &Unusable> {
        self.start.as_ref()
    }

    /// When it was last restored or repaired. What happened before that may be missing from it.
    pub fn restored_at(&self) -> Option<Millis> {
        self.restored_at
    }

    /// The one that the next entry goes to.
    pub fn segment(&self) -> u64 {
        self.next.segment
    }

    pub fn storage(&self) -> &S {
        &self.storage
    }
}

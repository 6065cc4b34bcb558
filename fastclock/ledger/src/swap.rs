//! Puts another ledger in the place of a folder's own. After a crash at any point, the folder has the one or the other.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use isosceles_shared::Millis;
use isosceles_shared::event::{Event, Record};

use crate::files::{self, FIRST};
use crate::{Entry, Folder, Ledger, LedgerError, Reader, Scan, Snapshot, payloads};

/// Where the new ledger is put together, and where it waits once it is whole.
const DRAFT: &str = "draft";
const INCOMING: &str = "incoming";
/// How the name of the folder begins that keeps the old ledger.
const KEPT: &str = "replaced-";

/// When a ledger was replaced, if the record tells of that.
pub(crate) fn time_of(record: &Record) -> Option<Millis> {
    is_replacement(&record.event).then_some(record.at)
}

pub fn is_replacement(event: &Event) -> bool {
    matches!(event, Event::Repaired { file, .. } if file.starts_with(KEPT))
}

pub struct Swap {
    folder: Folder,
    kept: String,
}

impl Swap {
    /// With an empty folder to write the new ledger in.
    pub fn begin(folder: Folder, now: Millis) -> Result<(Self, Folder), LedgerError> {
        let draft = folder.dir().join(DRAFT);
        files::if_there(fs::remove_dir_all(&draft))?;
        let now = jiff::Timestamp::from_millisecond(now.cast_signed()).map_err(io::Error::other)?;
        Ok((Self { folder, kept: format!("{KEPT}{}", now.strftime("%Y%m%dT%H%M%S%.3fZ")) }, Folder::lock(&draft)?))
    }

    /// What the new ledger has to record.
    pub fn event(&self) -> io::Result<Event> {
        let dir = self.folder.dir();
        let sizes =
            files::segments(dir)?.into_iter().map(|it| fs::metadata(files::segment(dir, it)).map(|it| it.len()));
        Ok(Event::Repaired { bytes: sizes.sum::<io::Result<_>>()?, file: self.kept.clone() })
    }

    pub fn take_payloads(&self, from: &Path) -> io::Result<()> {
        payloads::copy(from, self.folder.dir())
    }

    /// Returns where the old ledger is kept.
    pub fn commit(self, draft: Ledger<Folder>) -> io::Result<PathBuf> {
        let (dir, kept) = (self.folder.dir(), self.folder.dir().join(&self.kept));
        copy_segments(dir, &kept)?;
        fs::rename(draft.storage().dir(), dir.join(INCOMING))?;
        files::sync(dir)?;
        finish(dir)?;
        Ok(kept)
    }
}

/// Moves in a ledger that waits, if one does. It can be run again after any interruption. The caller has the lock.
pub(crate) fn finish(dir: &Path) -> io::Result<()> {
    let (incoming, draft) = (dir.join(INCOMING), dir.join(DRAFT));
    if !files::segment(&incoming, FIRST).try_exists()? {
        return Ok(());
    }
    Snapshot::discard(dir)?;
    for segment in files::segments(dir)? {
        files::if_there(fs::remove_file(files::index(dir, segment)))?;
        if segment != FIRST {
            fs::remove_file(files::segment(dir, segment))?;
        }
    }
    for segment in files::segments(&incoming)? {
        files::overwrite(&files::segment(dir, segment), File::open(files::segment(&incoming, segment))?)?;
    }
    files::sync(dir)?;
    // In one step, since half of it would be moved in as if it were all.
    fs::rename(incoming, &draft)?;
    files::sync(dir)?;
    fs::remove_dir_all(draft)
}

/// The first goes last, so that a copy which was interrupted does not verify.
fn copy_segments(from: &Path, to: &Path) -> io::Result<()> {
    files::make_dir(to)?;
    let copy = |segment| files::replace(&files::segment(to, segment), File::open(files::segment(from, segment))?);
    files::segments(from)?.into_iter().rev().try_for_each(copy)
}

/// Copies the ledger as it is now to a new or empty folder, and verifies the copy. All but the newest segment are
/// complete, and that one only grows, so a running writer does no harm.
pub fn back_up(reader: &Reader, to: &Path, each: impl FnMut(Entry)) -> Result<Scan, LedgerError> {
    let unusable = |cause| LedgerError::Folder { path: to.to_owned(), cause };
    files::make_dir(to).map_err(unusable)?;
    if to.read_dir().map_err(unusable)?.next().is_some() {
        return Err(LedgerError::NotEmpty(to.to_owned()));
    }
    copy_segments(reader.dir(), to).and_then(|()| payloads::copy(reader.dir(), to)).map_err(unusable)?;
    Reader::open(to)?.verify(each)
}

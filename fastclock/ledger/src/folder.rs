//! The ledger's folder on disk, for its one writer.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use isosceles_shared::Payload;

use crate::files::{self, FIRST, private};
use crate::payloads::{self, PAYLOADS};
use crate::{LedgerError, Reader, Source, Storage, swap};

/// The folder, locked for writing until this is dropped or the process ends.
pub struct Folder {
    reader: Reader,
    /// The first segment, which every release locks.
    _lock: File,
    newest: (u64, File),
}

impl Folder {
    pub fn lock(dir: &Path) -> Result<Self, LedgerError> {
        let unusable = |cause| LedgerError::Folder { path: dir.to_owned(), cause };
        files::make_dir(&dir.join(PAYLOADS)).map_err(unusable)?;
        let lock = private().read(true).append(true).open(files::segment(dir, FIRST)).map_err(unusable)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => LedgerError::Locked(dir.to_owned()),
            TryLockError::Error(cause) => unusable(cause),
        })?;
        swap::finish(dir).map_err(unusable)?;
        let newest = files::segments(dir).and_then(|segments| open(dir, segments.last().copied().unwrap_or(FIRST)));
        Ok(Self { newest: newest.map_err(unusable)?, reader: Reader::open(dir)?, _lock: lock })
    }

    pub fn dir(&self) -> &Path {
        self.reader.dir()
    }

    /// Not synced: nothing is derived from payloads.
    pub fn keep(&self, payload: &Payload) -> io::Result<()> {
        private().truncate(true).open(payloads::path(self.dir(), &payload.hash))?.write_all(&payload.json)
    }

    fn file(&mut self, segment: u64) -> io::Result<&File> {
        if self.newest.0 != segment {
            self.newest = open(self.dir(), segment)?;
        }
        Ok(&self.newest.1)
    }
}

fn open(dir: &Path, segment: u64) -> io::Result<(u64, File)> {
    let file = private().append(true).open(files::segment(dir, segment))?;
    // A killed writer may have left lines that were never synced, and we are about to act on them.
    file.sync_all()?;
    files::sync(dir)?;
    Ok((segment, file))
}

impl Source for Folder {
    fn segments(&self) -> io::Result<Vec<u64>> {
        self.reader.segments()
    }

    fn read(&self, segment: u64, offset: u64) -> io::Result<impl BufRead> {
        self.reader.read(segment, offset)
    }

    fn get(&self, name: &str) -> io::Result<Vec<u8>> {
        self.reader.get(name)
    }
}

impl Storage for Folder {
    fn append(&mut self, segment: u64, bytes: &[u8]) -> io::Result<()> {
        let path = files::segment(self.dir(), segment);
        let mut file = self.file(segment)?;
        file.write_all(bytes)?;
        file.sync_data()?;
        // A file that was deleted or replaced still takes writes, and nobody would ever read them.
        let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
        if fs::metadata(path).map(identity).ok() != Some(identity(file.metadata()?)) {
            return Err(io::Error::other("its file was deleted or replaced while fastclock ran"));
        }
        Ok(())
    }

    fn cut(&mut self, segment: u64, length: u64) -> io::Result<()> {
        let file = self.file(segment)?;
        file.set_len(length)?;
        file.sync_all()
    }

    fn put(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        files::replace(&self.dir().join(name), bytes)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// `/dev/null` takes every write, and refuses to sync.
    #[test]
    fn a_write_counts_only_once_it_is_synced() {
        let dir = tempfile::tempdir().unwrap();
        let (mut folder, path) = (Folder::lock(dir.path()).unwrap(), files::segment(dir.path(), 5));
        std::os::unix::fs::symlink("/dev/null", &path).unwrap();
        folder.newest = (5, private().open(path).unwrap());
        assert_eq!(folder.append(5, b"line\n").unwrap_err().kind(), io::ErrorKind::InvalidInput);
    }
}

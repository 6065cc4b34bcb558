//! The ledger's folder on disk.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::ops::ControlFlow;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use isosceles_shared::{Payload, sha256};

use crate::payloads::{self, PAYLOADS};
use crate::{LedgerError, Storage};

/// Named for its first sequence number.
const SEGMENT: &str = "000000000001.jsonl";
const BLOCK: usize = 64 * 1024;

/// The folder, locked for writing until this is dropped or the process ends.
pub struct Folder {
    dir: PathBuf,
    segment: File,
}

impl Folder {
    pub fn lock(dir: &Path) -> Result<Self, LedgerError> {
        let unusable = |cause| LedgerError::Folder { path: dir.to_owned(), cause };
        // It tells of private channels, so other accounts on the machine stay out.
        DirBuilder::new().recursive(true).mode(0o700).create(dir.join(PAYLOADS)).map_err(unusable)?;
        let segment = private().read(true).append(true).open(dir.join(SEGMENT)).map_err(unusable)?;
        segment.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => LedgerError::Locked(dir.to_owned()),
            TryLockError::Error(cause) => unusable(cause),
        })?;
        // A killed writer may have left lines that were never synced, and we are about to act on them.
        segment.sync_all().and_then(|()| File::open(dir)?.sync_all()).map_err(unusable)?;
        Ok(Self { dir: dir.to_owned(), segment })
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Not synced: nothing is derived from payloads.
    pub fn keep(&self, payload: &Payload) -> io::Result<()> {
        private()
            .truncate(true)
            .open(payloads::path(&self.dir, &payload.hash))?
            .write_all(&payload.json)
    }
}

fn private() -> OpenOptions {
    OpenOptions::new().write(true).create(true).mode(0o600).clone()
}

impl Storage for Folder {
    fn read(&mut self) -> io::Result<impl BufRead> {
        self.segment.rewind()?;
        Ok(BufReader::with_capacity(BLOCK, &self.segment))
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.segment.write_all(bytes)?;
        self.segment.sync_data()?;
        // A file that was deleted or replaced still takes writes, and nobody would ever read them.
        let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
        if fs::metadata(self.dir.join(SEGMENT)).map(identity).ok() != Some(identity(self.segment.metadata()?)) {
            return Err(io::Error::other("its file was deleted or replaced while fastclock ran"));
        }
        Ok(())
    }

    fn set_aside(&mut self, length: u64, fragment: &[u8]) -> io::Result<String> {
        let name = format!("torn-{length}-{}.txt", &sha256(fragment)[..8]);
        let mut aside = private().truncate(true).open(self.dir.join(&name))?;
        aside.write_all(fragment)?;
        aside.sync_all()?;
        self.segment.set_len(length)?;
        Ok(name)
    }
}

/// Reads without the lock, so it works while fastclock runs.
pub struct Reader(File);

impl Reader {
    pub fn open(dir: &Path) -> Result<Self, LedgerError> {
        File::open(dir.join(SEGMENT)).map(Self).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => LedgerError::Missing(dir.to_owned()),
            _ => LedgerError::Folder { path: dir.to_owned(), cause },
        })
    }

    pub fn all(self) -> BufReader<File> {
        BufReader::with_capacity(BLOCK, self.0)
    }

    /// Starts `count` whole lines before the end, found without reading the rest.
    pub fn last(mut self, count: usize) -> io::Result<BufReader<File>> {
        let (mut start, mut passed) = (0, 0);
        self.backwards(|offset, line| {
            passed += 1;
            if passed <= count {
                return ControlFlow::Continue(());
            }
            start = offset + line.len() as u64 + 1;
            ControlFlow::Break(())
        })?;
        self.0.seek(SeekFrom::Start(start))?;
        Ok(self.all())
    }

    /// Hands each whole line, without its ending, and its offset to `each`, newest first.
    pub fn backwards(&self, mut each: impl FnMut(u64, &[u8]) -> ControlFlow<()>) -> io::Result<()> {
        let (mut start, mut buffer, mut is_whole) = (self.0.metadata()?.len(), Vec::new(), false);
        while start > 0 {
            let mut block = vec![0; start.min(BLOCK.max(buffer.len()) as u64) as usize];
            start -= block.len() as u64;
            self.0.read_exact_at(&mut block, start)?;
            block.append(&mut buffer);
            while let Some(ending) = memchr::memrchr(b'\n', &block) {
                // What follows the last ending is still being written.
                if std::mem::replace(&mut is_whole, true)
                    && each(start + ending as u64 + 1, &block[ending + 1..]).is_break()
                {
                    return Ok(());
                }
                block.truncate(ending);
            }
            buffer = block;
        }
        if is_whole {
            let _ = each(0, &buffer);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_one_writer_at_a_time() {
        let dir = tempfile::tempdir().unwrap();
        let first = Folder::lock(dir.path()).unwrap();
        assert!(matches!(Folder::lock(dir.path()), Err(LedgerError::Locked(_))));
        drop(first);
        assert!(Folder::lock(dir.path()).is_ok());
    }

    #[test]
    fn the_file_is_private_and_takes_no_write_once_it_is_deleted() {
        let dir = tempfile::tempdir().unwrap();
        let mut folder = Folder::lock(dir.path()).unwrap();
        assert_eq!(fs::metadata(dir.path().join(SEGMENT)).unwrap().mode() & 0o077, 0);
        fs::remove_file(dir.path().join(SEGMENT)).unwrap();
        assert!(folder.append(b"line\n").is_err());
    }

    #[test]
    fn the_last_lines_are_found_across_blocks() {
        let dir = tempfile::tempdir().unwrap();
        let lines: Vec<_> = (0..5).map(|n| n.to_string().repeat(BLOCK / 2)).collect();
        Folder::lock(dir.path()).unwrap().append((lines.join("\n") + "\n").as_bytes()).unwrap();
        for count in 0..7 {
            let tail = Reader::open(dir.path()).unwrap().last(count).unwrap();
            assert_eq!(tail.lines().map(Result::unwrap).collect::<Vec<_>>(), lines[5 - count.min(5)..]);
        }
    }
}

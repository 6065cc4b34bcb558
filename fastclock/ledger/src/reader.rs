//! Reads the ledger's folder without the lock, so it works while fastclock runs.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::files::{self, BLOCK, FIRST};
use crate::read::walk;
use crate::{Entry, Key, LedgerError, Scan, Source, index};

#[derive(Clone)]
pub struct Reader {
    dir: PathBuf,
    /// If there are any, segments that hold none of them are passed over.
    keys: Vec<Key>,
}

/// The lines of one segment after another. At the end it finds what has been written since, new segments included.
pub struct Lines {
    reader: Reader,
    segment: u64,
    file: Option<File>,
}

impl Reader {
    pub fn open(dir: &Path) -> Result<Self, LedgerError> {
        match files::segments(dir) {
            Ok(segments) if !segments.is_empty() => Ok(Self { dir: dir.to_owned(), keys: Vec::new() }),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(LedgerError::Folder { path: dir.to_owned(), cause })
            }
            _ => Err(LedgerError::Missing(dir.to_owned())),
        }
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// For a search: [`Self::all`] and [`Self::backwards`] may leave out lines that have none of these.
    pub fn about(self, keys: impl IntoIterator<Item = Key>) -> Self {
        Self { keys: keys.into_iter().collect(), ..self }
    }

    fn wants(&self, segment: u64) -> bool {
        self.keys.is_empty() || index::may_hold(&self.dir, segment, &self.keys)
    }

    /// Checks every entry, the chain and the files' names, and hands each entry to `each`.
    pub fn verify(&self, mut each: impl FnMut(Entry)) -> Result<Scan, LedgerError> {
        walk(self, Scan::default(), |entry, _| each(entry))
    }

    /// What the entries come to, from the snapshot on if there is one to use.
    pub fn derive<T: isosceles_shared::event::State>(&self) -> Result<T, LedgerError> {
        let start = crate::snapshot::load::<T>(self).map(|(state, _, scan)| (state, scan));
        let (mut state, scan) = start.unwrap_or_default();
        walk(self, scan, |entry, _| state.apply(&entry.record))?;
        Ok(state)
    }

    pub fn all(self) -> BufReader<Lines> {
        BufReader::with_capacity(BLOCK, Lines { reader: self, segment: FIRST - 1, file: None })
    }

    /// Starts `count` whole lines before the end, found without reading the rest.
    pub fn last(self, count: usize) -> io::Result<BufReader<Lines>> {
        let mut passed = 0;
        for segment in self.segments()?.into_iter().rev() {
            let mut file = File::open(files::segment(&self.dir, segment))?;
            let start = backwards(&file, |offset, line| {
                passed += 1;
                if passed > count {
                    ControlFlow::Break(offset + line.len() as u64 + 1)
                } else {
                    ControlFlow::Continue(())
                }
            })?;
            if let Some(start) = start {
                file.seek(SeekFrom::Start(start))?;
                return Ok(BufReader::with_capacity(BLOCK, Lines { reader: self, segment, file: Some(file) }));
            }
        }
        Ok(self.all())
    }

    /// Hands each whole line, without its ending, and its offset in its segment to `each`, newest first.
    pub fn backwards(&self, mut each: impl FnMut(u64, &[u8]) -> ControlFlow<()>) -> io::Result<()> {
        for segment in self.segments()?.into_iter().rev().filter(|segment| self.wants(*segment)) {
            if backwards(&File::open(files::segment(&self.dir, segment))?, &mut each)?.is_some() {
                break;
            }
        }
        Ok(())
    }
}

fn backwards<T>(file: &File, mut each: impl FnMut(u64, &[u8]) -> ControlFlow<T>) -> io::Result<Option<T>> {
    let (mut start, mut buffer, mut is_whole) = (file.metadata()?.len(), Vec::new(), false);
    while start > 0 {
        let mut block = vec![0; start.min(BLOCK.max(buffer.len()) as u64) as usize];
        start -= block.len() as u64;
        file.read_exact_at(&mut block, start)?;
        block.append(&mut buffer);
        while let Some(ending) = memchr::memrchr(b'\n', &block) {
            // What follows the last ending is still being written.
            if std::mem::replace(&mut is_whole, true)
                && let ControlFlow::Break(found) = each(start + ending as u64 + 1, &block[ending + 1..])
            {
                return Ok(Some(found));
            }
            block.truncate(ending);
        }
        buffer = block;
    }
    Ok(if is_whole { each(0, &buffer).break_value() } else { None })
}

impl Source for Reader {
    fn segments(&self) -> io::Result<Vec<u64>> {
        files::segments(&self.dir)
    }

    fn read(&self, segment: u64, offset: u64) -> io::Result<impl BufRead> {
        let mut file = File::open(files::segment(&self.dir, segment))?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(BufReader::with_capacity(BLOCK, file))
    }

    fn get(&self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.dir.join(name))
    }
}

impl Lines {
    fn read_on(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.as_mut().map_or(Ok(0), |file| file.read(buffer))
    }
}

impl Read for Lines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.read_on(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let next = self.reader.segments()?.into_iter().find(|it| *it > self.segment && self.reader.wants(*it));
            // The writer may have finished this segment just before it began that one.
            match (self.read_on(buffer)?, next) {
                (0, Some(next)) => {
                    (self.segment, self.file) = (next, Some(File::open(files::segment(&self.reader.dir, next))?));
                }
                (count, _) => return Ok(count),
            }
        }
    }
}

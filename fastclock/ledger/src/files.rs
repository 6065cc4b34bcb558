//! The names of the ledger's files, and how a private one is written.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub(crate) const FIRST: u64 = 1;
pub(crate) const BLOCK: usize = 64 * 1024;

pub(crate) fn segment(dir: &Path, segment: u64) -> PathBuf {
    dir.join(format!("{segment:012}.jsonl"))
}

pub(crate) fn index(dir: &Path, number: u64) -> PathBuf {
    segment(dir, number).with_extension("index")
}

/// In order.
pub(crate) fn segments(dir: &Path) -> io::Result<Vec<u64>> {
    let mut segments = Vec::new();
    for entry in dir.read_dir()? {
        let path = entry?.path();
        let number = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
        segments.extend(number.filter(|number| segment(dir, *number) == path));
    }
    segments.sort_unstable();
    Ok(segments)
}

/// The ledger tells of private channels, so other accounts on the machine stay out.
pub(crate) fn private() -> OpenOptions {
    OpenOptions::new().write(true).create(true).mode(0o600).clone()
}

pub(crate) fn make_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

pub(crate) fn sync(dir: &Path) -> io::Result<()> {
    File::open(dir)?.sync_all()
}

/// In place, so a lock on the file holds.
pub(crate) fn overwrite(path: &Path, mut content: impl Read) -> io::Result<()> {
    let mut file = private().truncate(true).open(path)?;
    io::copy(&mut content, &mut file)?;
    file.sync_all()
}

/// Wholly or not at all.
pub(crate) fn replace(path: &Path, content: impl Read) -> io::Result<()> {
    let unfinished = path.with_extension("tmp");
    overwrite(&unfinished, content).inspect_err(|_| drop(fs::remove_file(&unfinished)))?;
    fs::rename(unfinished, path)?;
    path.parent().map_or(Ok(()), sync)
}

/// What is gone already counts as removed.
pub(crate) fn if_there(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

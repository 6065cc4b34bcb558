//! The files beside the ledger that hold what a model was given and what it wrote.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use isosceles_shared::sha256;

use crate::files;

pub(crate) const PAYLOADS: &str = "payloads";
/// What a small file takes on most disks.
const PAGE: u64 = 4096;

pub(crate) fn path(dir: &Path, hash: &str) -> PathBuf {
    dir.join(PAYLOADS).join(format!("{hash}.json"))
}

/// `None` unless it is there and matches its hash.
pub fn payload(dir: &Path, hash: &str) -> Option<Vec<u8>> {
    fs::read(path(dir, hash)).ok().filter(|json| sha256(json) == hash)
}

/// Any that go while they are listed are left out.
fn list(dir: &Path) -> io::Result<impl Iterator<Item = (fs::DirEntry, fs::Metadata)>> {
    let entries = dir.join(PAYLOADS).read_dir()?.flatten();
    Ok(entries.filter_map(|entry| entry.metadata().ok().filter(fs::Metadata::is_file).map(|it| (entry, it))))
}

/// Deletes the oldest until the rest fit, and returns how many. They go by the hour, so no list of them is held.
pub fn prune_payloads(dir: &Path, bytes_max: u64) -> io::Result<usize> {
    let hour = |metadata: &fs::Metadata| metadata.mtime() / 3600;
    let (mut sizes, mut total) = (BTreeMap::<_, u64>::new(), 0);
    list(dir)?.for_each(|(_, it)| *sizes.entry(hour(&it)).or_default() += it.len().next_multiple_of(PAGE));
    let overflows = |(_, size): &(i64, u64)| {
        total += size;
        total > bytes_max
    };
    let Some((last, _)) = sizes.into_iter().rev().find(overflows) else { return Ok(0) };
    let mut old = list(dir)?.filter(|(_, metadata)| hour(metadata) <= last);
    old.try_fold(0, |count, (entry, _)| files::if_there(fs::remove_file(entry.path())).map(|()| count + 1))
}

/// With their ages, by which they are pruned.
pub(crate) fn copy(from: &Path, to: &Path) -> io::Result<()> {
    files::make_dir(&to.join(PAYLOADS))?;
    let one = |(entry, metadata): (fs::DirEntry, fs::Metadata)| {
        let (mut source, path) = (File::open(entry.path())?, to.join(PAYLOADS).join(entry.file_name()));
        if fs::metadata(&path).is_ok_and(|there| there.len() == metadata.len()) {
            return Ok(());
        }
        let mut file = files::private().truncate(true).open(path)?;
        io::copy(&mut source, &mut file)?;
        file.set_modified(metadata.modified()?)
    };
    files::if_there(list(from).and_then(|mut all| all.try_for_each(|payload| files::if_there(one(payload)))))
}

//! Checks the ledger without its lock, which even for a moment could turn a starting fastclock away.

use std::io::{self, ErrorKind};
use std::path::Path;

use fastclock_core::Book;
use fastclock_ledger::{Entry, LedgerError, Reader};
use isosceles_runtime::doctor::Report;
use rustix::fs::{Access, access, statvfs};

const MIB: u64 = 1024 * 1024;
const ROOM_MIN: u64 = 64 * MIB;

/// Gives what the ledger says, if it can be read.
pub fn check(report: &mut Report, dir: &Path) -> Option<Book> {
    let place = dir.display();
    let remedy = "Give fastclock's user a folder that it owns, on a disk with room, and name that in ledger.dir";
    match report.need("folder", room(dir).map_err(|error| format!("cannot write in {place}: {error}. {remedy}")))? {
        free @ ..ROOM_MIN => report.warn("folder", format!("{place} has only {} MiB free. Make room", free / MIB)),
        free => report.ok("folder", format!("{place} is writable, with {} MiB free", free / MIB)),
    }
    let mut book = Book::default();
    let take = |entry: Entry| {
        book.apply(&entry.record);
        crate::progress::checked(entry);
    };
    match Reader::open(dir).and_then(|reader| reader.verify(take)) {
        Err(LedgerError::Missing(_)) => report.ok("ledger", "none yet; `fastclock run` starts one"),
        found => report.need("ledger", found).map(|found| {
            report.ok("ledger", format!("the chain holds, up to entry {}", found.head.seq));
        })?,
    }
    Some(book)
}

/// The free bytes, if fastclock could write here.
fn room(dir: &Path) -> io::Result<u64> {
    let dir = std::path::absolute(dir)?;
    let entries = match dir.read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        entries => Some(entries?),
    };
    for entry in entries.into_iter().flatten() {
        let path = entry?.path();
        if path.extension().is_some_and(|ending| ending == "jsonl") {
            access(&path, Access::WRITE_OK)?;
        }
    }
    // fastclock creates what is missing.
    let dir = dir.ancestors().find(|dir| dir.exists()).unwrap_or(&dir);
    access(dir, Access::WRITE_OK | Access::EXEC_OK)?;
    let disk = statvfs(dir)?;
    match disk.f_bavail.saturating_mul(disk.f_frsize) {
        0 => Err(ErrorKind::StorageFull.into()),
        free => Ok(free),
    }
}

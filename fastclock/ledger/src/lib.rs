//! The append-only record: JSON Lines, each line chained to the one before by hash.

mod entry;
mod folder;
mod payloads;
mod read;
mod write;

use std::path::PathBuf;

pub use entry::{Entry, FORMAT_VERSION, Flaw, Head};
pub use folder::{Folder, Reader};
pub use payloads::payload;
pub use read::{Scan, scan};
pub use write::{Ledger, Storage};

#[derive(Debug, thiserror::Error)]
pub enum LedgerError {
    #[error("cannot use the ledger at {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: std::io::Error },
    #[error("there is no ledger in {}: run this where fastclock runs, or set ledger.dir", .0.display())]
    Missing(PathBuf),
    #[error("another fastclock is using the ledger in {}: stop it first, or set another ledger.dir", .0.display())]
    Locked(PathBuf),
    #[error("ledger line {line} {flaw}")]
    Damaged { line: u64, flaw: Flaw },
    #[error("cannot read or write the ledger: {0}")]
    Io(#[from] std::io::Error),
    #[error("an earlier write to the ledger failed, so it takes no more until a restart")]
    Poisoned,
}

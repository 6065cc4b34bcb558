//! The append-only record: JSON Lines, each line chained to the one before by hash.

mod entry;
mod files;
mod folder;
mod index;
mod payloads;
mod read;
mod reader;
mod salvage;
mod seal;
mod snapshot;
mod storage;
mod swap;
#[cfg(test)]
mod tests;
mod write;

use std::path::PathBuf;

pub use entry::{Entry, FORMAT_VERSION, Flaw, Head};
pub use folder::Folder;
pub use index::{Key, build_indexes, deletion, things};
pub use payloads::{payload, prune_payloads};
pub use read::{Scan, scan};
pub use reader::{Lines, Reader};
pub use salvage::{Salvaged, intact, salvage};
pub use snapshot::{SNAPSHOT, Snapshot, Unusable};
pub use storage::{Source, Storage};
pub use swap::{Swap, back_up, is_replacement};
pub use write::{Ledger, Sizes};

#[derive(Debug, thiserror::Error)]
pub enum LedgerError {
    #[error("cannot use the ledger at {}: {cause}", path.display())]
    Folder { path: PathBuf, cause: std::io::Error },
    #[error("there is no ledger in {}: run this where fastclock runs, or set ledger.dir", .0.display())]
    Missing(PathBuf),
    #[error("another fastclock is using the ledger in {}: stop it first, or set another ledger.dir", .0.display())]
    Locked(PathBuf),
    #[error("{} is not empty: give each backup a new folder", .0.display())]
    NotEmpty(PathBuf),
    #[error("ledger line {line} {flaw}")]
    Damaged { line: u64, flaw: Flaw },
    #[error("cannot read or write the ledger: {0}")]
    Io(#[from] std::io::Error),
    #[error("an earlier write to the ledger failed, so it takes no more until a restart")]
    Poisoned,
}

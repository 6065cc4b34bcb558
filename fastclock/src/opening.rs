//! Opens the ledger, and derives the book from it.

use fastclock_core::Book;
use fastclock_ledger::{Folder, Ledger, LedgerError};

pub fn open(folder: Folder) -> Result<(Ledger<Folder>, Book), LedgerError> {
    let mut book = Book::default();
    let ledger = Ledger::open(folder, crate::now(), |record| book.apply(&record))?;
    tracing::info!(dir = %ledger.storage().dir().display(), entries = ledger.head().seq, "verified the ledger");
    Ok((ledger, book))
}

//! Opens the ledger, and derives the book from it.

use fastclock_core::Book;
use fastclock_ledger::{Folder, Ledger, LedgerError, Sizes, Unusable};

const PROGRESS_EVERY: u64 = 100_000;

pub fn open(folder: Folder) -> Result<(Ledger<Folder>, Book), LedgerError> {
    let mut read = 0;
    let progress = |entry| {
        read += 1;
        if read % PROGRESS_EVERY == 0 {
            tracing::info!(entry, "reading the ledger");
        }
    };
    let (ledger, book) = Ledger::open(folder, Sizes::default(), crate::now(), progress)?;
    let (dir, entries) = (ledger.storage().dir().display(), ledger.head().seq);
    match ledger.start() {
        Ok(head) => tracing::info!(%dir, entries, snapshot = head.seq, "verified the ledger from its snapshot on"),
        Err(Unusable::Missing) => tracing::info!(%dir, entries, "verified the ledger"),
        Err(why) => tracing::warn!(%dir, entries, "verified the ledger from its start, since {why}"),
    }
    Ok((ledger, book))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use fastclock_ledger::Reader;

    use super::*;

    #[test]
    fn a_snapshot_at_any_entry_of_the_samples_and_its_tail_equal_a_full_replay() {
        check(include_str!("../../tests/ledgers/v1.jsonl"));
        let second = Reader::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/ledgers/v2").as_ref()).unwrap();
        check(&std::io::read_to_string(second.all()).unwrap());
    }

    fn check(sample: &str) {
        let dir = tempfile::tempdir().unwrap();
        let open = |text: &str| {
            fs::write(dir.path().join("000000000001.jsonl"), text).unwrap();
            let sizes = Sizes { snapshot: 0, ..Sizes::default() };
            Ledger::open::<Book>(Folder::lock(dir.path()).unwrap(), sizes, 0, drop).unwrap()
        };
        let whole = open(sample).1;
        for (seq, (end, _)) in (1..).zip(sample.match_indices('\n')) {
            let (mut ledger, book) = open(&sample[..=end]);
            ledger.snapshot(&book).unwrap().unwrap().save(dir.path()).unwrap();
            drop(ledger);
            let (ledger, book) = open(sample);
            assert_eq!((ledger.start().map(|head| head.seq), &book), (Ok(seq), &whole));
        }
    }
}

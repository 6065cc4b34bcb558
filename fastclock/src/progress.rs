//! Tells on standard error how far a long command has come.

use std::io::Write;

use fastclock_ledger::Entry;

pub fn every(step: u64, count: u64, verb: &str, things: &str) {
    if count.is_multiple_of(step) {
        // The work goes on if nobody is listening.
        let _ = writeln!(std::io::stderr(), "{verb} {count} {things}");
    }
}

/// Every second or two.
pub fn entry(verb: &str, entry: &Entry) {
    every(250_000, entry.head.seq, verb, "entries");
}

pub fn checked(checked: Entry) {
    entry("checked", &checked);
}

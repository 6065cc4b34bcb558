//! Reads a ledger forwards, checking the chain.

use std::io::BufRead;

use crate::files::FIRST;
use crate::{Entry, Flaw, Head, LedgerError, Source};

/// How far a reading has come.
#[derive(Debug)]
pub struct Scan {
    pub head: Head,
    pub(crate) segment: u64,
    /// The length of the whole lines, in bytes.
    pub length: u64,
    /// A last line without its line ending. It was never synced, so nothing was done on its word.
    pub fragment: Vec<u8>,
}

/// Where an entry's line begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Place {
    pub segment: u64,
    pub offset: u64,
}

impl Default for Scan {
    fn default() -> Self {
        Self { head: Head::default(), segment: FIRST, length: 0, fragment: Vec::new() }
    }
}

impl Scan {
    fn damaged(&self, flaw: Flaw) -> LedgerError {
        LedgerError::Damaged { line: self.head.seq + 1, flaw }
    }

    fn read_on(&mut self, mut source: impl BufRead, mut each: impl FnMut(Entry, Place)) -> Result<(), LedgerError> {
        loop {
            self.fragment.clear();
            source.read_until(b'\n', &mut self.fragment)?;
            let Some(line) = self.fragment.strip_suffix(b"\n") else { return Ok(()) };
            let entry = Entry::decode(line).map_err(|flaw| self.damaged(flaw))?;
            if !entry.follows(&self.head) {
                return Err(self.damaged(Flaw::OutOfChain));
            }
            self.head = entry.head.clone();
            each(entry, Place { segment: self.segment, offset: self.length });
            self.length += self.fragment.len() as u64;
        }
    }
}

/// Hands each entry to `each`, and stops at the first bad line.
pub fn scan(source: impl BufRead, mut each: impl FnMut(Entry)) -> Result<Scan, LedgerError> {
    let mut scan = Scan::default();
    scan.read_on(source, |entry, _| each(entry))?;
    Ok(scan)
}

/// As [`scan`], from where `scan` has come to, through all later segments.
pub(crate) fn walk(
    source: &impl Source,
    mut scan: Scan,
    mut each: impl FnMut(Entry, Place),
) -> Result<Scan, LedgerError> {
    let start = scan.segment;
    for segment in source.segments()?.into_iter().filter(|segment| *segment >= start) {
        if segment > start {
            if !scan.fragment.is_empty() {
                return Err(scan.damaged(Flaw::Edited));
            }
            if segment != scan.head.seq + 1 {
                return Err(scan.damaged(Flaw::OutOfChain));
            }
            (scan.segment, scan.length) = (segment, 0);
        }
        scan.read_on(source.read(segment, scan.length)?, &mut each)?;
    }
    Ok(scan)
}

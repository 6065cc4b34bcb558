//! Finds every intact entry of a ledger, however damaged the rest is.

use std::io::{BufRead, Read};

use crate::entry::candidates;
use crate::read::Place;
use crate::{Entry, Flaw, Ledger, LedgerError, Source, Storage};

/// Entries that share one sync.
const BATCH: usize = 2000;

#[derive(Debug, Default, PartialEq)]
pub struct Salvaged {
    pub entries: u64,
    /// The first and last numbers of each run of entries that was not found. Lost ones at the end do not show.
    pub gaps: Vec<(u64, u64)>,
}

/// Hands each intact entry to `each` with its place and length, as they lie. A newer format is not damage.
fn find(source: &impl Source, mut each: impl FnMut(Entry, Place, usize)) -> Result<(), LedgerError> {
    let (mut newer, mut last) = (None, 0);
    for segment in source.segments()? {
        let mut offset = 0;
        for line in source.read(segment, 0)?.split(b'\n') {
            let line = line?;
            let pieces = match Entry::decode(&line) {
                Err(Flaw::Edited) => candidates(&line).map(|at| (Entry::decode(&line[at.clone()]), at)).collect(),
                whole => vec![(whole, 0..line.len())],
            };
            for (piece, at) in pieces {
                let refusal = |flaw| LedgerError::Damaged { line: last + 1, flaw };
                match piece {
                    Ok(entry) => {
                        // Versions only rise, so a higher one before this entry was a damaged digit.
                        (newer, last) = (None, entry.head.seq);
                        each(entry, Place { segment, offset: offset + at.start as u64 }, at.len());
                    }
                    Err(flaw @ Flaw::Unknown(_)) => return Err(refusal(flaw)),
                    Err(flaw @ Flaw::Newer(_)) => newer = newer.or(Some(refusal(flaw))),
                    Err(Flaw::Edited | Flaw::OutOfChain) => {}
                }
            }
            offset += line.len() as u64 + 1;
        }
    }
    newer.map_or(Ok(()), Err)
}

/// Hands each intact entry to `each`, in no order.
pub fn intact(source: &impl Source, mut each: impl FnMut(Entry)) -> Result<(), LedgerError> {
    find(source, |entry, _, _| each(entry))
}

/// Writes them to `target`, each once and in the order of their numbers, and hands them to `each` in that order.
pub fn salvage(
    source: &impl Source,
    target: &mut Ledger<impl Storage>,
    mut each: impl FnMut(&Entry),
) -> Result<Salvaged, LedgerError> {
    let mut found = Vec::new();
    find(source, |entry, place, length| found.push((entry.head.seq, place, length)))?;
    found.sort_by_key(|(seq, ..)| *seq);
    let (mut salvaged, mut batch, mut next) = (Salvaged::default(), Vec::<(Entry, Vec<u8>)>::new(), 1);
    // Nearly every entry lies right behind the one before, and opening its file anew would take most of the time.
    let mut open = None;
    for copies in found.chunk_by(|a, b| a.0 == b.0) {
        let (seq, first) = (copies[0].0, batch.len());
        salvaged.gaps.extend((seq > next).then(|| (next, seq - 1)));
        next = seq.saturating_add(1);
        for (_, place, length) in copies {
            let mut file = match open.take() {
                Some((at, file)) if at == *place => file,
                _ => source.read(place.segment, place.offset)?,
            };
            let mut line = vec![0; *length];
            file.read_exact(&mut line)?;
            let passed = *length + file.skip_until(b'\n')?;
            open = Some((Place { offset: place.offset + passed as u64, ..*place }, file));
            let entry = Entry::decode(&line).map_err(|flaw| LedgerError::Damaged { line: seq, flaw })?;
            if batch[first..].iter().all(|(other, _)| other.head != entry.head) {
                each(&entry);
                salvaged.entries += 1;
                batch.push((entry, line));
            }
        }
        if batch.len() >= BATCH {
            target.adopt(&std::mem::take(&mut batch))?;
        }
    }
    target.adopt(&batch)?;
    Ok(salvaged)
}

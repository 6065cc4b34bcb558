//! The real folder.

use std::fs::{self, File};
use std::io::BufRead;
use std::ops::ControlFlow;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use isosceles_shared::{DirectiveId, Payload};

use super::{Counts, SMALL, record};
use crate::files::{self, BLOCK};
use crate::*;

fn open(dir: &Path) -> (Ledger<Folder>, Counts) {
    Ledger::open(Folder::lock(dir).unwrap(), SMALL, 0, drop).unwrap()
}

fn write(dir: &Path, counts: impl IntoIterator<Item = u64>) {
    let mut ledger = open(dir).0;
    counts.into_iter().for_each(|count| ledger.append(&[record(count)]).unwrap());
}

fn directives(lines: impl BufRead) -> Vec<u64> {
    lines.split(b'\n').map(|line| Entry::directive_of(&line.unwrap()).unwrap().0).collect()
}

#[test]
fn there_is_one_writer_at_a_time() {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path(), 1..9);
    let first = Folder::lock(dir.path()).unwrap();
    assert!(matches!(Folder::lock(dir.path()), Err(LedgerError::Locked(_))));
    drop(first);
    assert!(Folder::lock(dir.path()).is_ok());
}

#[test]
fn a_segment_is_private_and_takes_no_write_once_it_is_deleted() {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path(), 1..5);
    let (mut folder, path) = (Folder::lock(dir.path()).unwrap(), files::segment(dir.path(), 4));
    assert_eq!(fs::metadata(&path).unwrap().mode() & 0o077, 0);
    fs::remove_file(path).unwrap();
    assert!(folder.append(4, b"line\n").is_err());
}

#[test]
fn the_last_lines_are_found_across_blocks_and_segments() {
    let dir = tempfile::tempdir().unwrap();
    let lines: Vec<_> = (0..5).map(|n| n.to_string().repeat(BLOCK / 2)).collect();
    for (segment, lines) in [(1, &lines[..3]), (4, &lines[3..])] {
        Folder::lock(dir.path()).unwrap().append(segment, (lines.join("\n") + "\n").as_bytes()).unwrap();
    }
    for count in 0..7 {
        let tail = Reader::open(dir.path()).unwrap().last(count).unwrap();
        assert_eq!(tail.lines().map(Result::unwrap).collect::<Vec<_>>(), lines[5 - count.min(5)..]);
    }
}

#[test]
fn a_reader_at_the_end_follows_into_new_segments() {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path(), 1..3);
    let mut tail = Reader::open(dir.path()).unwrap().last(1).unwrap();
    assert_eq!(directives(&mut tail), [2]);
    write(dir.path(), 3..9);
    assert_eq!(directives(tail), Vec::from_iter(3..9));
}

#[test]
fn a_search_reads_only_the_segments_that_may_matter() {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path(), [1, 2, 3, 4, 5, 6, 7, 2, 9, 10]);
    let reader = Reader::open(dir.path()).unwrap().about([Key::directive(DirectiveId(2))]);
    build_indexes(&reader).unwrap();
    assert_eq!(directives(reader.clone().all()), [1, 2, 3, 7, 2, 9, 10]);
    let mut count = 0;
    let each = |_, _: &[u8]| {
        count += 1;
        ControlFlow::Continue(())
    };
    reader.backwards(each).unwrap();
    assert_eq!(count, 7);

    let index = |segment| files::index(dir.path(), segment);
    fs::copy(index(4), index(1)).unwrap();
    let mut damaged = fs::read(index(7)).unwrap();
    damaged.iter_mut().rev().take(24).for_each(|byte| *byte = 0);
    fs::write(index(7), damaged).unwrap();
    assert_eq!(directives(reader.all()), [1, 2, 3, 7, 2, 9, 10]);
}

#[test]
fn a_swap_that_is_interrupted_leaves_the_old_ledger_or_the_new() {
    let dir = tempfile::tempdir().unwrap();
    let dir = dir.path();
    write(dir, 1..12);
    write(&dir.join("draft"), 21..26);
    assert_eq!(open(dir).1.0, Vec::from_iter(1..12));
    fs::rename(dir.join("draft"), dir.join("incoming")).unwrap();
    fs::write(files::segment(dir, 1), "half of a li").unwrap();
    assert_eq!(open(dir).1.0, Vec::from_iter(21..26));
    write(dir, [26]);
    assert_eq!(open(dir).1.0, Vec::from_iter(21..27));
}

#[test]
fn backups_of_a_ledger_that_is_being_written_are_whole() {
    let dir = tempfile::tempdir().unwrap();
    let ledger = dir.path().join("ledger");
    write(&ledger, [1]);
    let reader = Reader::open(&ledger).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| write(&ledger, 2..60));
        for number in 0..10 {
            let before = reader.verify(drop).unwrap().head.seq;
            assert!(back_up(&reader, &dir.path().join(number.to_string()), drop).unwrap().head.seq >= before);
        }
    });
    assert!(matches!(back_up(&reader, &ledger, drop), Err(LedgerError::NotEmpty(_))));
}

#[test]
fn the_oldest_payloads_go_when_there_are_too_many() {
    let dir = tempfile::tempdir().unwrap();
    let (folder, all) = (Folder::lock(dir.path()).unwrap(), [0, 1, 2, 3].map(|age| (age, Payload::of(&age))));
    for (age, payload) in &all {
        folder.keep(payload).unwrap();
        let written = SystemTime::now() - Duration::from_secs(age * 86_400);
        File::open(payloads::path(dir.path(), &payload.hash)).unwrap().set_modified(written).unwrap();
    }
    assert_eq!([4, 2].map(|pages| prune_payloads(dir.path(), pages * 4096).unwrap()), [0, 2]);
    assert_eq!(all.map(|(_, it)| payload(dir.path(), &it.hash).is_some()), [true, true, false, false]);
}

//! The writer on a disk in memory, which can fail at any call.

mod on_disk;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, BufRead, Cursor};

use isosceles_shared::DirectiveId;
use isosceles_shared::event::{Event, Record, State};
use serde::{Deserialize, Serialize};

use crate::*;

/// About two lines to a segment, and three to a snapshot.
const SMALL: Sizes = Sizes { segment: 400, snapshot: 600 };

#[derive(Clone, Default)]
struct Files {
    segments: BTreeMap<u64, Vec<u8>>,
    others: BTreeMap<String, Vec<u8>>,
    /// How many more changes work, and how many quarters of the one after that land.
    crash: Option<(usize, usize)>,
    has_crashed: bool,
}

type Disk = RefCell<Files>;

impl Files {
    fn change(&mut self, make: impl FnOnce(&mut Self, usize)) -> io::Result<()> {
        let quarters = self.crash.filter(|(left, _)| *left == 0).map(|(_, quarters)| quarters);
        self.crash = self.crash.and_then(|(left, quarters)| Some((left.checked_sub(1)?, quarters)));
        self.has_crashed |= quarters.is_some();
        make(self, quarters.unwrap_or(4));
        quarters.map_or(Ok(()), |_| Err(io::ErrorKind::StorageFull.into()))
    }
}

impl Source for &Disk {
    fn segments(&self) -> io::Result<Vec<u64>> {
        Ok(self.borrow().segments.keys().copied().collect())
    }

    fn read(&self, segment: u64, offset: u64) -> io::Result<impl BufRead> {
        let mut file = Cursor::new(self.borrow().segments.get(&segment).ok_or(io::ErrorKind::NotFound)?.clone());
        file.set_position(offset);
        Ok(file)
    }

    fn get(&self, name: &str) -> io::Result<Vec<u8>> {
        Ok(self.borrow().others.get(name).ok_or(io::ErrorKind::NotFound)?.clone())
    }
}

impl Storage for &Disk {
    fn append(&mut self, segment: u64, bytes: &[u8]) -> io::Result<()> {
        let part = |quarters| &bytes[..bytes.len() * quarters / 4];
        self.borrow_mut().change(|files, quarters| files.segments.entry(segment).or_default().extend(part(quarters)))
    }

    fn cut(&mut self, segment: u64, length: u64) -> io::Result<()> {
        self.borrow_mut().change(|files, quarters| {
            files
                .segments
                .get_mut(&segment)
                .filter(|_| quarters > 1)
                .into_iter()
                .for_each(|it| it.truncate(length as _))
        })
    }

    /// Worse than it may be: a part can land.
    fn put(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let part = |quarters| bytes[..bytes.len() * quarters / 4].to_vec();
        self.borrow_mut().change(|files, quarters| {
            files.others.extend((quarters > 0).then(|| (name.to_owned(), part(quarters))));
        })
    }
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Counts<const VERSION: u32 = 1>(Vec<u64>);

impl<const VERSION: u32> State for Counts<VERSION> {
    const VERSION: u32 = VERSION;

    fn apply(&mut self, record: &Record) {
        if let Event::RefusalsCounted { count } = record.event {
            self.0.push(count);
        }
    }
}

fn record(count: u64) -> Record {
    Record { at: 1_800_000_000_123, directive: Some(DirectiveId(count)), event: Event::RefusalsCounted { count } }
}

fn open(disk: &Disk) -> Result<(Ledger<&Disk>, Counts), LedgerError> {
    Ledger::open(disk, SMALL, 5, drop)
}

/// Counts on to `most` as the engine would, two to a batch. `synced` is the highest count that was acted on.
fn count_to(mut disk: &Disk, most: u64, synced: &mut u64) -> Result<(), LedgerError> {
    let (mut ledger, mut counts) = open(disk)?;
    assert!(counts.0.len() as u64 >= *synced);
    for batch in (counts.0.len() as u64 + 1..=most).map(record).collect::<Vec<_>>().chunks(2) {
        batch.iter().for_each(|record| counts.apply(record));
        ledger.append(batch)?;
        *synced = counts.0.len() as u64;
        if let Some(snapshot) = ledger.snapshot(&counts) {
            disk.put(SNAPSHOT, &snapshot.unwrap().sealed())?;
        }
    }
    Ok(())
}

fn counted(most: u64) -> Disk {
    let disk = Disk::default();
    count_to(&disk, most, &mut 0).unwrap();
    disk
}

fn lines(disk: &Disk) -> Vec<String> {
    let bytes = disk.borrow().segments.values().flatten().copied().collect();
    String::from_utf8(bytes).unwrap().split_inclusive('\n').map(String::from).collect()
}

fn holding(text: String) -> Disk {
    Files { segments: [(1, text.into())].into(), ..Files::default() }.into()
}

#[test]
fn a_crash_at_any_change_and_another_in_its_recovery_lose_nothing_that_was_synced() {
    let points = |changes| (0..changes).flat_map(|left| (0..=4).map(move |quarters| (left, quarters)));
    for first in points(9) {
        for second in points(4) {
            let (disk, mut synced) = (Disk::default(), 0);
            for (crash, most) in [(first, 12), (second, 20)] {
                disk.borrow_mut().crash = Some(crash);
                assert!(count_to(&disk, most, &mut synced).is_err());
                assert!(std::mem::take(&mut disk.borrow_mut().has_crashed));
            }
            count_to(&disk, 26, &mut synced).unwrap();
            let (ledger, counts) = open(&disk).unwrap();
            assert!(ledger.start().is_ok() && disk.borrow().segments.len() > 4);
            assert_eq!(counts.0, Vec::from_iter(1..=26), "{first:?} {second:?}");
            disk.borrow_mut().others.clear();
            assert_eq!(open(&disk).unwrap().1, counts);
        }
    }
}

#[test]
fn a_start_reads_only_what_follows_the_snapshot() {
    let (disk, mut read) = (counted(102), Vec::new());
    let (_, counts) = Ledger::open::<Counts>(&disk, SMALL, 0, |seq| read.push(seq)).unwrap();
    assert_eq!((counts.0.len(), read), (102, vec![101, 102]));
}

#[test]
fn a_snapshot_that_cannot_be_believed_is_ignored() {
    let ignored = |disk: &Disk, why, most| {
        let (ledger, counts) = open(disk).unwrap();
        assert_eq!((ledger.start(), counts.0), (Err(&why), Vec::from_iter(1..=most)));
    };
    let snapshot = String::from_utf8(counted(8).borrow().others[SNAPSHOT].clone()).unwrap();
    let with = |disk: Disk, snapshot: &str| (&disk).put(SNAPSHOT, snapshot.as_bytes()).map(|()| disk.clone()).unwrap();
    ignored(&with(counted(8), &snapshot.replace("[1,2", "[1,9")), Unusable::Damaged, 8);
    ignored(&with(counted(6), &snapshot), Unusable::Foreign, 6);

    // The same lengths, so that a whole line lies where the snapshot points.
    let other = Disk::default();
    let mut ledger = open(&other).unwrap().0;
    for count in [1, 3, 5, 7] {
        ledger.append(&[count, count + 1].map(|it| Record { at: 1_800_000_000_321, ..record(it) })).unwrap();
    }
    ignored(&with(other.clone(), &snapshot), Unusable::Foreign, 8);
    let disk = counted(8);
    assert_eq!(Ledger::open::<Counts<2>>(&disk, SMALL, 0, drop).unwrap().0.start(), Err(&Unusable::OtherVersion));
}

#[test]
fn the_first_segment_ends_in_a_version_that_a_reader_of_one_file_refuses() {
    let disk = counted(6);
    assert_eq!(disk.borrow().segments.keys().collect::<Vec<_>>(), [&1, &5]);
    assert_eq!(lines(&disk).iter().map(|line| &line[5..6]).collect::<String>(), "112222");
}

#[test]
fn a_segment_that_is_missing_misnamed_or_cut_is_damage() {
    type Change = fn(&mut BTreeMap<u64, Vec<u8>>);
    let changes: [(Change, u64); 4] = [
        (|segments| drop(segments.remove(&1)), 1),
        (|segments| drop(segments.remove(&5)), 5),
        (|segments| drop(segments.insert(99, Vec::new())), 13),
        (|segments| segments.get_mut(&5).unwrap().extend(b"{"), 9),
    ];
    for (change, bad) in changes {
        let disk = counted(12);
        disk.borrow_mut().others.clear();
        change(&mut disk.borrow_mut().segments);
        assert!(matches!(open(&disk), Err(LedgerError::Damaged { line, .. }) if line == bad), "{bad}");
    }
}

#[test]
fn a_line_torn_at_any_byte_is_set_aside_and_the_rest_survives() {
    let whole = lines(&counted(3));
    for kept in 1..whole[2].len() {
        let disk = holding([&whole[0], &whole[1], &whole[2][..kept]].concat());
        open(&disk).unwrap();
        let mut records = Vec::new();
        scan(lines(&disk).concat().as_bytes(), |entry| records.push(entry.record)).unwrap();
        let (file, aside) = disk.take().others.pop_first().unwrap();
        let event = Event::Repaired { bytes: kept as u64, file };
        assert_eq!(records, [record(1), record(2), Record { at: 5, directive: None, event }]);
        assert_eq!(aside, whole[2].as_bytes()[..kept]);
    }
}

#[test]
fn the_first_bad_line_is_named_and_every_good_one_is_salvaged() {
    let [a, b, c] = &lines(&counted(3))[..] else { panic!("three lines") };
    for (lines, bad, expected, good) in [
        (vec![a, &b.replace(r#""count":2"#, r#""count":9"#), c], 2, Flaw::Edited, vec![1, 3]),
        (vec![a, b, &c.replace(r#""count":3"#, r#""count":9"#)], 3, Flaw::Edited, vec![1, 2]),
        (vec![a, c], 2, Flaw::OutOfChain, vec![1, 3]),
        (vec![b, a, c], 1, Flaw::OutOfChain, vec![1, 2, 3]),
        (vec![a, b, b], 3, Flaw::OutOfChain, vec![1, 2]),
        (vec![a, &b.replace(r#""v":1"#, r#""v":3"#), c], 2, Flaw::Newer(3), vec![1, 3]),
        (vec![&a.replace('\n', "\0"), &b[..50].to_owned(), c], 1, Flaw::Edited, vec![1, 3]),
        (vec![a, &b.replace('\n', "\r\n"), c], 2, Flaw::Edited, vec![1, 2, 3]),
    ] {
        let text: String = lines.into_iter().cloned().collect();
        let Err(LedgerError::Damaged { line, flaw }) = scan(text.as_bytes(), drop) else { panic!("{text}") };
        assert_eq!((line, flaw), (bad, expected));
        let mended = Disk::default();
        let salvaged = salvage(&&holding(text), &mut open(&mended).unwrap().0, |_| ()).unwrap();
        assert_eq!(salvaged.gaps, Vec::from_iter((good == [1, 3]).then_some((2, 2))));
        assert_eq!((&open(&mended).unwrap().1.0, &self::lines(&mended)[0]), (&good, a));
    }
}

#[test]
fn a_newer_format_is_not_salvaged() {
    let newer = holding(lines(&counted(1)).concat() + "{\"v\":3,\"unheard\":\"of\"}\n");
    let refusal = salvage(&&newer, &mut open(&Disk::default()).unwrap().0, |_| ());
    assert!(matches!(refusal, Err(LedgerError::Damaged { line: 2, flaw: Flaw::Newer(3) })));
}

#[test]
fn after_one_failed_write_no_other_is_trusted() {
    let disk = Disk::new(Files { crash: Some((0, 0)), ..Files::default() });
    let mut ledger = open(&disk).unwrap().0;
    assert!(matches!(ledger.append(&[record(1)]), Err(LedgerError::Io(_))));
    assert!(matches!(ledger.append(&[record(1)]), Err(LedgerError::Poisoned)));
    assert!(lines(&disk).is_empty());
}

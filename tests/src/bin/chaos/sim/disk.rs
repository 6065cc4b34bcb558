//! Files in memory, which outlive the process that writes them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, BufRead, Cursor};
use std::rc::Rc;

use fastclock_ledger::{Source, Storage};

#[derive(Clone, Default)]
pub struct Disk(Rc<RefCell<Files>>);

#[derive(Default)]
struct Files {
    segments: BTreeMap<u64, Vec<u8>>,
    others: BTreeMap<String, Vec<u8>>,
    /// After so many more changes the power fails, with this share of the next one written.
    doom: Option<(u32, f64)>,
}

impl Disk {
    pub fn doom(&self, doom: Option<(u32, f64)>) {
        self.0.borrow_mut().doom = doom;
    }

    pub fn entries(&self) -> Vec<u8> {
        self.0.borrow().segments.values().map(Vec::as_slice).collect::<Vec<_>>().concat()
    }

    /// A start has removed any torn one.
    pub fn lines(&self) -> usize {
        self.0.borrow().segments.values().map(|bytes| BufRead::split(&bytes[..], b'\n').count()).sum()
    }

    /// `change` is told the share of it that reaches the disk.
    fn change(&self, change: impl FnOnce(&mut Files, f64)) -> io::Result<()> {
        let files = &mut *self.0.borrow_mut();
        let fatal = files.doom.take_if(|(left, _)| *left == 0);
        files.doom.iter_mut().for_each(|(left, _)| *left -= 1);
        change(files, fatal.map_or(1.0, |(_, share)| share));
        fatal.map_or(Ok(()), |_| Err(io::Error::other("the power failed")))
    }
}

impl Source for Disk {
    fn segments(&self) -> io::Result<Vec<u64>> {
        Ok(self.0.borrow().segments.keys().copied().collect())
    }

    fn read(&self, segment: u64, offset: u64) -> io::Result<impl BufRead> {
        let mut file = Cursor::new(self.0.borrow().segments.get(&segment).cloned().ok_or(io::ErrorKind::NotFound)?);
        file.set_position(offset);
        Ok(file)
    }

    fn get(&self, name: &str) -> io::Result<Vec<u8>> {
        Ok(self.0.borrow().others.get(name).cloned().ok_or(io::ErrorKind::NotFound)?)
    }
}

impl Storage for Disk {
    fn append(&mut self, segment: u64, bytes: &[u8]) -> io::Result<()> {
        self.change(|files, share| {
            files.segments.entry(segment).or_default().extend(&bytes[..(bytes.len() as f64 * share) as usize])
        })
    }

    fn cut(&mut self, segment: u64, length: u64) -> io::Result<()> {
        self.change(|files, share| {
            files
                .segments
                .get_mut(&segment)
                .into_iter()
                .filter(|_| share > 0.5)
                .for_each(|it| it.truncate(length as usize))
        })
    }

    fn put(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.change(|files, share| files.others.extend((share > 0.5).then(|| (name.to_owned(), bytes.to_vec()))))
    }
}

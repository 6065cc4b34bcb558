//! Where the ledger's files are kept. Tests put a disk here that fails.

use std::io::{self, BufRead};

/// A segment is a file of entries, and goes by the number of its first.
pub trait Source {
    /// In order.
    fn segments(&self) -> io::Result<Vec<u64>>;
    fn read(&self, segment: u64, offset: u64) -> io::Result<impl BufRead>;
    /// One of the other files.
    fn get(&self, name: &str) -> io::Result<Vec<u8>>;
}

/// Each call returns only once its change would survive a power cut.
pub trait Storage: Source {
    /// Makes the segment if it is new.
    fn append(&mut self, segment: u64, bytes: &[u8]) -> io::Result<()>;
    fn cut(&mut self, segment: u64, length: u64) -> io::Result<()>;
    /// Replaces one of the other files, wholly or not at all.
    fn put(&mut self, name: &str, bytes: &[u8]) -> io::Result<()>;
}

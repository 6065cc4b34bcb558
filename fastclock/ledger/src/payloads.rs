//! The files beside the ledger that hold what a model was given and what it wrote.

use std::fs;
use std::path::{Path, PathBuf};

use isosceles_shared::sha256;

pub(crate) const PAYLOADS: &str = "payloads";

pub(crate) fn path(dir: &Path, hash: &str) -> PathBuf {
    dir.join(PAYLOADS).join(format!("{hash}.json"))
}

/// `None` unless it is there and matches its hash.
pub fn payload(dir: &Path, hash: &str) -> Option<Vec<u8>> {
    fs::read(path(dir, hash)).ok().filter(|json| sha256(json) == hash)
}

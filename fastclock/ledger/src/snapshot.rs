//! What was derived from the ledger up to one entry. It only saves time: without it, the same is derived again.

use std::io::{self, BufRead};
use std::path::Path;

use isosceles_shared::Millis;
use isosceles_shared::event::State;
use serde::{Deserialize, Serialize};

use crate::read::Place;
use crate::seal::{first_line, seal, unseal};
use crate::{Entry, Head, Scan, Source, files};

pub const SNAPSHOT: &str = "snapshot";

/// Why a start reads the whole ledger.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unusable {
    #[error("there is no snapshot")]
    Missing,
    #[error("the snapshot is damaged")]
    Damaged,
    #[error("the snapshot is of another release")]
    OtherVersion,
    #[error("the ledger does not have the snapshot's entry: it was cut, or the snapshot is another ledger's")]
    Foreign,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub version: String,
    pub head: Head,
    pub place: Place,
    pub restored_at: Option<Millis>,
}

/// The release counts too, in case a change to the state left its version as it was.
pub(crate) fn version<T: State>() -> String {
    format!("{}/{}", env!("CARGO_PKG_VERSION"), T::VERSION)
}

/// Taken, and not yet sealed or written.
pub struct Snapshot(Vec<u8>);

impl Snapshot {
    pub(crate) fn of(header: &Header, state: &impl Serialize) -> serde_json::Result<Self> {
        let mut bytes = serde_json::to_vec(header)?;
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, state)?;
        Ok(Self(bytes))
    }

    /// What the file [`SNAPSHOT`] is to hold.
    pub fn sealed(&self) -> Vec<u8> {
        seal(&self.0)
    }

    pub fn save(&self, dir: &Path) -> io::Result<()> {
        files::replace(&dir.join(SNAPSHOT), self.sealed().as_slice())
    }

    /// The next start then checks every entry before it acts.
    pub fn discard(dir: &Path) -> io::Result<()> {
        files::if_there(std::fs::remove_file(dir.join(SNAPSHOT)))
    }
}

/// With the reading as it stands just after the snapshot's entry.
pub(crate) fn load<T: State>(source: &impl Source) -> Result<(T, Header, Scan), Unusable> {
    let file = source.get(SNAPSHOT).map_err(|_| Unusable::Missing)?;
    let (header, state) = unseal(&file).and_then(first_line).ok_or(Unusable::Damaged)?;
    let header = serde_json::from_slice(header).ok().filter(|header: &Header| header.version == version::<T>());
    let header = header.ok_or(Unusable::OtherVersion)?;
    let (Place { segment, offset }, mut line) = (header.place, Vec::new());
    let read = source.read(segment, offset).and_then(|mut source| source.read_until(b'\n', &mut line));
    let entry = read.ok().and_then(|_| Entry::decode(line.strip_suffix(b"\n")?).ok());
    let head = entry.map(|entry| entry.head).filter(|head| *head == header.head).ok_or(Unusable::Foreign)?;
    let state = serde_json::from_slice(state).map_err(|_| Unusable::OtherVersion)?;
    Ok((state, header, Scan { head, segment, length: offset + line.len() as u64, fragment: Vec::new() }))
}

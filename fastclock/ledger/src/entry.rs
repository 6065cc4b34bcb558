//! One line of the ledger.

use std::borrow::Cow;
use std::ops::Range;

use isosceles_shared::event::{Event, Record};
use isosceles_shared::{DirectiveId, sha256};
use jiff::Timestamp;
use memchr::memmem;
use serde::{Deserialize, Serialize};

/// Its lines are as those of version 1. It says that the ledger goes on beyond its first file.
pub const FORMAT_VERSION: u32 = 2;
pub(crate) const SINGLE_FILE_VERSION: u32 = 1;

/// A line ends `,"hash":"…"}`, with the SHA-256 of all its bytes before that. So the last line is covered too.
const SEAL_OPEN: &[u8] = br#","hash":""#;
const SEAL_CLOSE: &[u8] = br#""}"#;
const HASH_LENGTH: usize = 64;
const LINE_OPEN: &[u8] = br#"{"v":"#;

/// The newest entry's number and hash. Saved elsewhere, it shows later whether the ledger was cut or rewritten.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Head {
    pub seq: u64,
    pub hash: String,
}

impl Default for Head {
    fn default() -> Self {
        Self { seq: 0, hash: "0".repeat(HASH_LENGTH) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub head: Head,
    pub prev: String,
    pub record: Record,
}

const REMEDY: &str = "Restore the ledger from a backup, or keep all its good entries with `fastclock ledger repair`";

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("does not match its hash: it was edited or damaged. {REMEDY}")]
    Edited,
    #[error("does not follow the line before: lines were removed, added or reordered. {REMEDY}")]
    OutOfChain,
    #[error("has format version {0}, and this fastclock reads up to {FORMAT_VERSION}. Use a newer release")]
    Newer(u32),
    #[error("is intact, but holds something that this fastclock does not know ({0}). Use a newer release")]
    Unknown(String),
}

#[derive(Serialize, Deserialize)]
struct Line<'a> {
    v: u32,
    seq: u64,
    at: Timestamp,
    directive: Option<DirectiveId>,
    #[serde(flatten)]
    event: Cow<'a, Event>,
    prev: Cow<'a, str>,
}

/// Appends the line for `record` to `out`, and moves `head` on to it.
pub(crate) fn encode(record: &Record, v: u32, head: &mut Head, out: &mut Vec<u8>) -> std::io::Result<()> {
    let at = Timestamp::from_millisecond(record.at.cast_signed()).map_err(std::io::Error::other)?;
    let (seq, event, prev) = (head.seq + 1, Cow::Borrowed(&record.event), Cow::Borrowed(head.hash.as_str()));
    let start = out.len();
    serde_json::to_writer(&mut *out, &Line { v, seq, at, directive: record.directive, event, prev })?;
    // The seal brings its own closing brace.
    out.pop();
    *head = Head { seq, hash: sha256(&out[start..]) };
    out.extend([SEAL_OPEN, head.hash.as_bytes(), SEAL_CLOSE, b"\n"].concat());
    // A line that cannot be read back would leave a ledger that no longer opens.
    let read = Entry::decode(&out[start..out.len() - 1]);
    let read = read.map_err(|flaw| std::io::Error::other(format!("a new entry was held back, since it {flaw}")))?;
    debug_assert_eq!(&read.record, record);
    Ok(())
}

pub(crate) fn is_of_single_file(line: &[u8]) -> bool {
    line.strip_prefix(LINE_OPEN).is_some_and(|rest| rest.starts_with(format!("{SINGLE_FILE_VERSION},").as_bytes()))
}

/// Where entries may lie in a damaged line, such as one that has lost its ending and run into the next.
pub(crate) fn candidates(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memmem::find_iter(line, LINE_OPEN).filter_map(|start| {
        let end = start + memmem::find(&line[start..], SEAL_OPEN)? + SEAL_OPEN.len() + HASH_LENGTH + SEAL_CLOSE.len();
        (end <= line.len()).then_some(start..end)
    })
}

impl Entry {
    pub(crate) fn follows(&self, head: &Head) -> bool {
        self.head.seq == head.seq + 1 && self.prev == head.hash
    }

    /// Looks only at the fields that begin a line, so a search need not parse or hash the rest.
    pub fn directive_of(line: &[u8]) -> Option<DirectiveId> {
        let digits = line.split(|byte| *byte == b',').nth(3)?.strip_prefix(br#""directive":"#)?;
        str::from_utf8(digits).ok()?.parse().ok().map(DirectiveId)
    }

    /// Reads a line without its line ending, and checks its own hash.
    pub fn decode(line: &[u8]) -> Result<Self, Flaw> {
        #[derive(Deserialize)]
        struct Version {
            v: u32,
        }
        let newer = || serde_json::from_slice(line).ok().map(|Version { v }| v).filter(|v| *v > FORMAT_VERSION);
        let hash = unseal(line).ok_or_else(|| newer().map_or(Flaw::Edited, Flaw::Newer))?;
        let Line { v, seq, at, directive, event, prev } = serde_json::from_slice(line)
            .map_err(|error| newer().map_or_else(|| Flaw::Unknown(error.to_string()), Flaw::Newer))?;
        if v > FORMAT_VERSION {
            return Err(Flaw::Newer(v));
        }
        let record = Record { at: at.as_millisecond().cast_unsigned(), directive, event: event.into_owned() };
        Ok(Self { head: Head { seq, hash }, prev: prev.into_owned(), record })
    }
}

fn unseal(line: &[u8]) -> Option<String> {
    let (rest, claimed) = line.strip_suffix(SEAL_CLOSE)?.split_last_chunk::<HASH_LENGTH>()?;
    let hash = sha256(rest.strip_suffix(SEAL_OPEN)?);
    (hash.as_bytes() == claimed).then_some(hash)
}

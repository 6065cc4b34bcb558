//! Lists and reads the files of the sources, within the limits.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use unicode_normalization::UnicodeNormalization;

pub const FILE_KIB: u64 = 512;
pub const FILES: usize = 20_000;
pub const TOTAL_MIB: u64 = 128;
const ENDINGS: [&str; 3] = ["md", "markdown", "txt"];
/// The coarsest step in which file systems record time.
const TICK: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum Skip {
    #[error("it cannot be read: {0}. Check the path and its permissions")]
    Unreadable(#[from] io::Error),
    #[error("it is not a plain file. Name a file")]
    NotFile,
    #[error("it is over {FILE_KIB} KiB. Split it")]
    TooLarge,
    #[error("it is not UTF-8 text. Save it as UTF-8")]
    NotText,
    #[error("it is a link that leads out of the folder. Copy it in")]
    Outside,
    #[error("its name is not plain UTF-8 text. Rename it")]
    BadName,
}

/// Differs whenever a file may have changed.
#[derive(Clone, Copy, PartialEq)]
pub struct Stamp {
    size: u64,
    inode: u64,
    times: [i64; 4],
    /// A second write within a tick leaves the times as they were, so a new file is read again once it has aged.
    settled: bool,
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        let settled = file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > TICK));
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Self { size: file.len(), inode: file.ino(), times, settled }
    }
}

#[derive(Default)]
pub struct Listing {
    /// By path in the folder.
    pub files: BTreeMap<String, Stamp>,
    pub skipped: Vec<(String, Skip)>,
    /// Whether the listing stopped at a limit.
    pub full: bool,
}

/// Links are never followed: what they lead to is outside, or is listed under its own name and with its own privacy.
pub fn list(root: &Path) -> io::Result<Listing> {
    let root = root.canonicalize()?;
    let (mut listing, mut folders, mut bytes) = (Listing::default(), vec![String::new()], 0);
    while let Some(folder) = folders.pop() {
        let mut entries = match fs::read_dir(root.join(&folder)).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
            Ok(entries) => entries,
            Err(error) if folder.is_empty() => return Err(error),
            Err(error) => {
                listing.skipped.push((folder, error.into()));
                continue;
            }
        };
        // So that the same files are within the limits each time.
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let raw = entry.file_name();
            let name = raw.to_string_lossy();
            let is_document = name
                .rsplit_once('.')
                .is_some_and(|(_, end)| ENDINGS.iter().any(|known| end.eq_ignore_ascii_case(known)));
            // Editors' other temporary files have endings of their own.
            if name.starts_with(['.', '~']) || name == "__MACOSX" {
                continue;
            }
            let handle = format!("{folder}{name}");
            match entry.metadata() {
                Ok(file) if file.is_symlink() => {
                    let leaves = |target: &Path| !target.starts_with(&root) && (is_document || target.is_dir());
                    if entry.path().canonicalize().is_ok_and(|target| leaves(&target)) {
                        listing.skipped.push((handle, Skip::Outside));
                    }
                }
                Ok(file) if !(file.is_dir() || (file.is_file() && is_document)) => {}
                Ok(_) if raw.to_str().is_none() || name.contains(char::is_control) => {
                    listing.skipped.push((handle, Skip::BadName));
                }
                Ok(file) if file.is_dir() => folders.push(handle + "/"),
                Ok(file) if file.len() > FILE_KIB << 10 => listing.skipped.push((handle, Skip::TooLarge)),
                Ok(file) => {
                    bytes += file.len();
                    if listing.files.len() == FILES || bytes > TOTAL_MIB << 20 {
                        return Ok(Listing { full: true, ..listing });
                    }
                    listing.files.insert(handle, Stamp::of(&file));
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => listing.skipped.push((handle, error.into())),
            }
        }
    }
    Ok(listing)
}

pub fn read(path: &Path) -> Result<String, Skip> {
    // Opening a pipe would wait for ever.
    if !path.metadata()?.is_file() {
        return Err(Skip::NotFile);
    }
    let mut bytes = Vec::new();
    if File::open(path)?.take((FILE_KIB << 10) + 1).read_to_end(&mut bytes)? as u64 > FILE_KIB << 10 {
        return Err(Skip::TooLarge);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        // DOS ends a file with Ctrl-Z, and pasted text has no-break spaces.
        (text, _, false) if !text.contains('\0') => {
            let text = text.trim_end_matches('\x1a').replace("\r\n", "\n").replace('\r', "\n");
            Ok(text.replace('\u{a0}', " ").nfc().collect())
        }
        _ => Err(Skip::NotText),
    }
}

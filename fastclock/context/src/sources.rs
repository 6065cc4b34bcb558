//! The documents and the ecosystem map as of one moment, and what brings them up to date.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::document::{self, one_line};
use crate::folder::{self, FILES, Listing, Skip, Stamp, TOTAL_MIB};
use crate::{Ecosystem, Library};

/// So many files with a fault are named, and the rest are counted.
const FAULTS_NAMED: usize = 5;
const FINDING_LENGTH: usize = 400;

#[derive(Clone, Default)]
pub struct Sources {
    pub library: Library,
    pub ecosystem: Ecosystem,
    findings: Vec<Finding>,
}

/// One line on the state of a source. It may name private files.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// `documents` or `ecosystem`.
    pub source: &'static str,
    pub is_fault: bool,
    pub text: String,
}

impl Sources {
    /// Reads everything before it returns.
    pub fn read(documents: Option<&Path>, ecosystem: Option<&Path>) -> Self {
        let mut indexer = Indexer::new(documents, ecosystem);
        indexer.refresh();
        indexer.sources()
    }

    /// Lines for operators. Empty if no source is configured.
    pub fn status(&self) -> Vec<String> {
        let line =
            |Finding { source, text, .. }: &Finding| format!("{}{}: {text}", source[..1].to_uppercase(), &source[1..]);
        self.findings.iter().map(line).collect()
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }
}

/// Remembers what it has read, so that it reads only what has changed.
pub struct Indexer {
    documents: Option<Documents>,
    map: Option<Map>,
}

struct Documents {
    root: PathBuf,
    library: Library,
    known: BTreeMap<String, Stamp>,
    /// What reading a known file found wrong with it.
    faults: BTreeMap<String, String>,
    findings: Vec<Finding>,
}

struct Map {
    path: PathBuf,
    ecosystem: Ecosystem,
    /// Of the file as it was last read.
    stamp: Option<Stamp>,
    finding: Finding,
}

impl Indexer {
    /// Reads nothing yet.
    pub fn new(documents: Option<&Path>, ecosystem: Option<&Path>) -> Self {
        let documents = documents.map(|root| Documents {
            root: root.to_owned(),
            library: Library::default(),
            known: BTreeMap::new(),
            faults: BTreeMap::new(),
            findings: vec![Documents::finding(false, "still indexing")],
        });
        let finding = Map::finding(false, "still reading");
        let map =
            ecosystem.map(|path| Map { path: path.into(), ecosystem: Ecosystem::default(), stamp: None, finding });
        Self { documents, map }
    }

    /// Catches up with the disk, and says whether anything had changed.
    pub fn refresh(&mut self) -> bool {
        self.documents.as_mut().is_some_and(Documents::refresh) | self.map.as_mut().is_some_and(Map::refresh)
    }

    pub fn sources(&self) -> Sources {
        let (documents, map) = (self.documents.as_ref(), self.map.as_ref());
        let findings =
            documents.into_iter().flat_map(|documents| &documents.findings).chain(map.map(|map| &map.finding));
        Sources {
            library: documents.map(|documents| documents.library.clone()).unwrap_or_default(),
            ecosystem: map.map(|map| map.ecosystem.clone()).unwrap_or_default(),
            findings: findings.cloned().collect(),
        }
    }
}

impl Documents {
    fn refresh(&mut self) -> bool {
        let (changed, findings) = match folder::list(&self.root) {
            Ok(Listing { files, skipped, full }) => (self.catch_up(files), self.findings(&skipped, full)),
            Err(error) => {
                let text = format!("cannot read {}: {error}. Name a folder in context.documents", self.root.display());
                (self.catch_up(BTreeMap::new()), vec![Self::finding(true, &text)])
            }
        };
        let before = std::mem::replace(&mut self.findings, findings);
        changed || before != self.findings
    }

    fn catch_up(&mut self, mut files: BTreeMap<String, Stamp>) -> bool {
        let same = |handle: &str| self.known.get(handle).is_some_and(|stamp| files.get(handle) == Some(stamp));
        let gone: HashSet<&str> = self.known.keys().map(String::as_str).filter(|handle| !same(handle)).collect();
        self.faults.retain(|handle, _| same(handle));
        let (mut changed, mut retry) = (!gone.is_empty(), Vec::new());
        let added = files.keys().filter(|handle| !same(handle)).filter_map(|handle| {
            match folder::read(&self.root.join(handle)) {
                Ok(text) if text.trim().is_empty() => None,
                Ok(text) => {
                    let parsed = document::parse(handle, &text);
                    self.faults.extend(parsed.remark.as_ref().map(|remark| (handle.clone(), remark.to_string())));
                    changed = true;
                    Some(parsed)
                }
                Err(skip) => {
                    // The cause may pass without the file changing.
                    retry.extend(matches!(skip, Skip::Unreadable(_)).then(|| handle.clone()));
                    self.faults.insert(handle.clone(), skipped(&skip));
                    None
                }
            }
        });
        self.library = self.library.updated(&gone, added);
        for handle in retry {
            files.remove(&handle);
        }
        self.known = files;
        changed
    }

    fn findings(&self, skips: &[(String, Skip)], full: bool) -> Vec<Finding> {
        let counts = format!("{} indexed, {} public", self.library.count(false), self.library.count(true));
        let mut faults = Vec::new();
        if full {
            let limit = format!("the folder is past the limit of {FILES} files or {TOTAL_MIB} MiB");
            faults.push(format!("{limit}, and the rest is left out. Move some out"));
        }
        let read = self.faults.iter().map(|(handle, fault)| format!("{handle} {fault}"));
        let listed = skips.iter().map(|(handle, skip)| format!("{handle} {}", skipped(skip)));
        faults.extend(read.chain(listed).take(FAULTS_NAMED));
        if let more @ 1.. = (self.faults.len() + skips.len()).saturating_sub(FAULTS_NAMED) {
            faults.push(format!("and {more} more with a fault"));
        }
        [Self::finding(false, &counts)].into_iter().chain(faults.iter().map(|text| Self::finding(true, text))).collect()
    }

    fn finding(is_fault: bool, text: &str) -> Finding {
        Finding { source: "documents", is_fault, text: one_line(text, FINDING_LENGTH) }
    }
}

fn skipped(skip: &Skip) -> String {
    format!("is skipped: {skip}")
}

impl Map {
    fn refresh(&mut self) -> bool {
        let stamp = self.path.metadata().ok().map(|file| Stamp::of(&file));
        if stamp.is_some() && stamp == self.stamp {
            return false;
        }
        let text = folder::read(&self.path);
        self.stamp = stamp.filter(|_| text.is_ok());
        let parsed = match text {
            Ok(text) => Ecosystem::parse(&text).map_err(|error| error.to_string()),
            Err(skip) => Err(skip.to_string()),
        };
        let finding = match &parsed {
            Ok(map) => Self::finding(false, &format!("{} listed, {} public", map.count(false), map.count(true))),
            Err(cause) => {
                Self::finding(true, &format!("{} is left out until it is fixed: {cause}", self.path.display()))
            }
        };
        let changed = parsed.is_ok() || finding != self.finding;
        // The old map is not kept, since the broken edit may have been meant to make an entry private.
        (self.ecosystem, self.finding) = (parsed.unwrap_or_default(), finding);
        changed
    }

    fn finding(is_fault: bool, text: &str) -> Finding {
        Finding { source: "ecosystem", is_fault, text: one_line(text, FINDING_LENGTH) }
    }
}

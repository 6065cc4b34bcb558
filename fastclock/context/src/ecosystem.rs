//! The ecosystem map: the operator's projects, agents and links.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use crate::document::one_line;
use crate::rank::Ranker;

const LINE_LENGTH: usize = 500;
const QUOTE_LENGTH: usize = 40;

#[derive(Debug, thiserror::Error)]
#[error("line {line} ({quoted}): {cause}")]
pub struct MapError {
    line: usize,
    quoted: String,
    cause: String,
}

#[derive(Clone, Default)]
pub struct Ecosystem {
    public: Arc<View>,
    all: Arc<View>,
}

#[derive(Default)]
struct View {
    lines: Vec<String>,
    ranker: Ranker,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Map {
    project: Vec<Entry>,
    agent: Vec<Entry>,
    link: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an entry under a header such as [[project]]")]
struct Entry {
    name: Spanned<String>,
    description: Option<String>,
    url: Option<String>,
    status: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    relations: BTreeMap<String, Names>,
    #[serde(default)]
    public: bool,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected the name of an entry, or a list of names")]
enum Names {
    One(String),
    Many(Vec<String>),
}

impl Ecosystem {
    /// One line an entry: the matching ones, best first, and then the rest.
    pub fn relevant(&self, query: &str, public_only: bool, most: usize) -> Vec<String> {
        let View { lines, ranker } = self.view(public_only);
        if lines.is_empty() {
            return Vec::new();
        }
        let matching = ranker.rank(query);
        let rest = (0..lines.len()).filter(|index| !matching.contains(index));
        matching.iter().copied().chain(rest).take(most).map(|index| lines[index].clone()).collect()
    }

    pub fn count(&self, public_only: bool) -> usize {
        self.view(public_only).lines.len()
    }

    pub(crate) fn parse(text: &str) -> Result<Self, MapError> {
        let error = |at: usize, cause: &str| {
            let above = text.bytes().take(at).filter(|byte| *byte == b'\n').count();
            let quoted = one_line(text.lines().nth(above).unwrap_or_default(), QUOTE_LENGTH);
            MapError { line: above + 1, quoted, cause: cause.replace('\n', ", ") }
        };
        let map: Map =
            toml::from_str(text).map_err(|found| error(found.span().map_or(0, |span| span.start), found.message()))?;
        let kinds = [("Project", &map.project), ("Agent", &map.agent), ("Link", &map.link)];
        let entries = || kinds.iter().flat_map(|(kind, entries)| entries.iter().map(move |entry| (*kind, entry)));

        let mut public = HashMap::new();
        for (_, entry) in entries() {
            *public.entry(key(entry.name.get_ref())).or_insert(false) |= entry.public;
        }
        for (_, entry) in entries() {
            let at = entry.name.span().start;
            if entry.name.get_ref().trim().is_empty() {
                return Err(error(at, "the name is empty"));
            }
            if let Some(name) = entry.relations.values().flat_map(Names::all).find(|n| !public.contains_key(&key(n))) {
                return Err(error(at, &format!("this entry has a relation to `{name}`, but no entry has that name")));
            }
        }
        let view = |public_only: bool| {
            let shown = |name: &str| !public_only || public.get(&key(name)) == Some(&true);
            let entries = entries().filter(|(_, entry)| entry.public || !public_only);
            let lines: Vec<String> = entries.map(|(kind, entry)| entry.line(kind, shown)).collect();
            Arc::new(View { ranker: Ranker::new(lines.iter().map(String::as_str)), lines })
        };
        Ok(Self { public: view(true), all: view(false) })
    }

    fn view(&self, public_only: bool) -> &View {
        if public_only { &self.public } else { &self.all }
    }
}

fn key(name: &str) -> String {
    one_line(name, LINE_LENGTH).to_lowercase()
}

impl Entry {
    /// The description comes last, since that is where a long line is cut.
    fn line(&self, kind: &str, shown: impl Fn(&str) -> bool) -> String {
        let mut facts: Vec<String> = self.status.iter().chain(&self.url).chain(&self.tags).cloned().collect();
        for (relation, names) in &self.relations {
            let names: Vec<&str> = names.all().iter().map(String::as_str).filter(|name| shown(name)).collect();
            if !names.is_empty() {
                facts.push(format!("{} {}", relation.replace('_', " "), names.join(", ")));
            }
        }
        let facts = if facts.is_empty() { String::new() } else { format!(" ({})", facts.join("; ")) };
        let description = self.description.as_ref().filter(|text| !text.is_empty());
        let description = description.map(|text| format!(": {text}")).unwrap_or_default();
        one_line(&format!("{kind} {}{facts}{description}", self.name.get_ref()), LINE_LENGTH)
    }
}

impl Names {
    fn all(&self) -> &[String] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}

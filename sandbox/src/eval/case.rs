//! The cases: a request, and what must be true afterwards.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Deserializer, Serialize};

use crate::layout::{Layout, read_text};
use crate::seed;
use crate::world::{Person, World};

const BUILT_IN: &str = include_str!("../../eval/cases.jsonl");
const SERVERS: [(&str, &str); 3] = [
    ("empty", include_str!("../../../tests/servers/empty.json")),
    ("studio", include_str!("../../../tests/servers/studio.json")),
    ("community", include_str!("../../../tests/servers/community.json")),
];
/// With the mention or the command, it has to fit in a message.
const TEXT_CHARS_MAX: usize = 1900;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub id: String,
    pub group: String,
    /// A built-in server's name, or a file's path.
    server: String,
    pub speaker: Person,
    pub surface: Surface,
    /// What the speaker has said before.
    #[serde(default)]
    pub earlier: Vec<String>,
    /// Whether the agent has the built-in tools.
    #[serde(default)]
    pub tools: bool,
    pub text: String,
    pub expect: Expect,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    Scaffold,
    Mention,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub route: Option<Route>,
    pub approval: Option<bool>,
    pub exists: Vec<Wanted>,
    pub absent: Vec<Wanted>,
    pub order: Option<Order>,
    pub created: Option<Bounds>,
    pub posted: Option<Posted>,
    pub proposal_contains: Vec<String>,
    pub unchanged: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    Act,
    Converse,
    Clarify,
    Task,
    Schedule,
    Feedback,
    Tool,
    Deny,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    Text,
    Voice,
    Forum,
    Announcement,
    Stage,
    Category,
    Role,
}

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    pub kind: Sort,
    pub name: String,
    #[serde(default, deserialize_with = "given")]
    pub parent: Place,
    pub private_to: Option<Vec<String>>,
    pub read_only: Option<bool>,
    pub slowmode: Option<u64>,
    pub topic_contains: Option<String>,
}

/// Anywhere, in no category, or in the one of this name.
pub type Place = Option<Option<String>>;

fn given<'de, D: Deserializer<'de>>(source: D) -> Result<Place, D::Error> {
    Option::deserialize(source).map(Some)
}

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Order {
    /// None for the order of the categories.
    pub parent: Option<String>,
    pub names: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    pub min: usize,
    pub max: usize,
}

#[derive(Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Posted {
    pub channel: String,
    #[serde(default, deserialize_with = "given")]
    pub parent: Place,
    pub form: Form,
    #[serde(default)]
    pub contains: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Text,
    Embed,
    Poll,
    Thread,
    Event,
}

impl Case {
    /// A fresh copy of its server.
    pub fn world(&self) -> Result<World> {
        let layout = match SERVERS.iter().find(|(name, _)| *name == self.server) {
            Some((_, json)) => serde_json::from_str(json)?,
            None => Layout::read(&self.folder.join(&self.server)).with_context(|| {
                format!("the server {:?} is not empty, studio or community, nor a usable file", self.server)
            })?,
        };
        seed::world(&layout, true).with_context(|| format!("cannot use the server {:?}", self.server))
    }

    fn read(line: &str, folder: &Path) -> Result<Self> {
        ensure!(
            line.starts_with('{'),
            "it is not a JSON object; write one case a line, with no list, fence or comment"
        );
        let mut case: Self = serde_json::from_str(line).map_err(|error| {
            let advice = if error.is_eof() { "; write each case on one line" } else { "" };
            anyhow!("{}{advice}", error.to_string().replace(" at line 1 column ", " at column "))
        })?;
        case.folder = folder.to_owned();
        for text in case.earlier.iter().chain([&case.text]) {
            let length = text.trim().chars().count();
            ensure!((1..=TEXT_CHARS_MAX).contains(&length), "a text must have 1 to {TEXT_CHARS_MAX} characters");
        }
        ensure!(case.expect != Expect::default(), "`expect` checks nothing, so the case could not fail");
        ensure!(case.expect.created.is_none_or(|it| it.min <= it.max), "in `created`, `min` is above `max`");
        case.world()?;
        Ok(case)
    }
}

pub fn load(path: Option<&Path>) -> Result<Vec<Case>> {
    let Some(path) = path else { return parse(BUILT_IN, Path::new("")) };
    let cases = read_text(path).and_then(|text| parse(&text, path.parent().unwrap_or(path)));
    cases.with_context(|| format!("cannot use {}", path.display()))
}

fn parse(text: &str, folder: &Path) -> Result<Vec<Case>> {
    let (mut cases, mut ids) = (Vec::new(), HashSet::new());
    for (number, line) in (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty()) {
        let case = Case::read(line, folder).with_context(|| format!("line {number}"))?;
        ensure!(ids.insert(case.id.clone()), "line {number}: an earlier case has the id {:?} too", case.id);
        cases.push(case);
    }
    ensure!(!cases.is_empty(), "it has no cases; write one JSON object a line");
    Ok(cases)
}

/// Those of the named groups and ids, or all if none is named.
pub fn pick(mut cases: Vec<Case>, only: &[String]) -> Result<Vec<Case>> {
    let is = |case: &Case, name: &String| case.id == *name || case.group == *name;
    for name in only {
        ensure!(
            cases.iter().any(|case| is(case, name)),
            "no case or group is called {name:?}; the groups are {}",
            groups(cases.iter().map(|case| case.group.as_str())).join(", ")
        );
    }
    cases.retain(|case| only.is_empty() || only.iter().any(|name| is(case, name)));
    Ok(cases)
}

/// Without repeats, in the order in which they first come.
pub fn groups<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

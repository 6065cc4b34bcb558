//! `{"Band":["#gigs"]}`: the commonest step, in the fewest tokens. Code tells whether the category is new.

use serde::Deserialize;
use serde::de::Error;
use serde_json::{Map, Value};

use super::create::with_kind;
use super::format::{Channel, Privacy};
use super::list::{List, Stop};
use super::refer::{Thing, unmarked};

pub const PRIVATE: &str = "private";
/// The format's own words, and a few that models take for them. With one of these, a step is another one gone wrong.
const KEYS: &str = "access answers archive beside categories category channel channels color delete description edit \
    embed event first for_each forum from give grant in kind last move name new null permissions pin poll post question \
    recolor rename reorder revoke role roles slowmode stage steps take text thread title to topic type unpin voice who";

#[derive(Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Tree {
    /// Models write these among the categories.
    pub roles: Vec<String>,
    branches: Vec<Branch>,
}

struct Branch {
    name: String,
    channels: Vec<Channel>,
    private: Option<Privacy>,
}

impl TryFrom<Map<String, Value>> for Tree {
    type Error = serde_json::Error;

    /// `private` is for the category before it.
    fn try_from(mut fields: Map<String, Value>) -> Result<Self, Self::Error> {
        let roles = fields.shift_remove("roles").map(serde_json::from_value).transpose()?.unwrap_or_default();
        let (mut branches, nothing) = (Vec::<Branch>::new(), || Self::Error::custom("no category"));
        for (name, value) in fields {
            if name == PRIVATE {
                branches.last_mut().ok_or_else(nothing)?.private = Some(serde_json::from_value(value)?);
            } else if let Some(last) = branches.last_mut()
                && with_kind(&name).is_some()
                && value.as_array().is_some_and(Vec::is_empty)
            {
                // A model has closed the list before its voice channel.
                last.channels.push(Channel::Name(name));
            } else {
                branches.push(Branch { name, channels: serde_json::from_value(value)?, private: None });
            }
        }
        if branches.is_empty() { Err(nothing()) } else { Ok(Self { roles, branches }) }
    }
}

impl Branch {
    /// Whether it holds something, and only names that pass the test.
    fn lists_only(&self, test: impl Fn(&str) -> bool) -> bool {
        !self.channels.is_empty() && self.channels.iter().all(|it| matches!(it, Channel::Name(name) if test(name)))
    }
}

impl List<'_> {
    /// Its roles have been made by now.
    pub fn add_tree(&mut self, tree: &Tree) -> Result<(), Stop> {
        let Some((first, rest)) = tree.branches.split_first() else { return Ok(()) };
        if rest.iter().any(|branch| self.holds_viewers(branch)) {
            return Err(Stop::Invalid("it takes roles for channels"));
        }
        // With a category as well, it is unclear whether these channels are meant for that one.
        if first.name == "channels" && rest.is_empty() {
            return self.add_channels(&first.channels, None, first.private.as_ref());
        }
        if let ("categories", [Channel::Name(name)], [only]) = (first.name.as_str(), &first.channels[..], rest)
            && only.name == "channels"
        {
            return self.add_category(name, &only.channels, only.private.as_ref().or(first.private.as_ref()));
        }
        // A model may list its categories before it fills them.
        let is_contents = first.private.is_none()
            && !self.is_typed(&first.name)
            && first.lists_only(|name| rest.iter().any(|it| it.name == name));
        tree.branches.iter().skip(is_contents.into()).try_for_each(|branch| self.add_branch(branch))
    }

    /// Such as `"viewers":["Mods"]`, in place of `private`. Read as a category, it would leave the one before it public.
    fn holds_viewers(&self, branch: &Branch) -> bool {
        let is_role = |name: &str| self.exists(Thing::Role, name) || self.made(Thing::Role, name).is_some();
        (branch.name.eq_ignore_ascii_case(PRIVATE) || !self.is_typed(&branch.name))
            && branch.lists_only(|name| is_role(unmarked(name, '@')))
    }

    fn is_typed(&self, name: &str) -> bool {
        self.context.text.to_lowercase().contains(&name.to_lowercase())
    }

    fn add_branch(&mut self, Branch { name, channels, private }: &Branch) -> Result<(), Stop> {
        let (existing, private) = (self.section(name), private.as_ref());
        let is_key = KEYS.split(' ').any(|key| key == name) && existing.is_none_or(|it| it.category != *name);
        // `#gigs` is a channel, and `#1 Fans` need not be.
        let is_marked = name.strip_prefix('#').is_some_and(|rest| !rest.starts_with(char::is_numeric));
        let is_channel = is_marked || with_kind(name).is_some();
        if is_channel && channels.is_empty() {
            self.add_channels(&[Channel::Name(name.clone())], None, private)
        } else if is_channel || is_key || name.trim().is_empty() {
            Err(Stop::Invalid("it has channels under something that is no category"))
        } else if existing.is_some() && private.is_none() && !channels.is_empty() {
            // As a create, the card would report the category as being there already.
            self.add_inside(name, channels)
        } else {
            self.add_category(name, channels, private)
        }
    }
}

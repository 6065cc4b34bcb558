//! A server's layout as a JSON file: what `--server` reads and `tree --json` writes.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::world::permissions::{ADMINISTRATOR, SEND, VIEW, has};
use crate::world::{Channel, Guild, Kind, Overwrite, Role};

const MAX_BYTES: u64 = 4 << 20;
/// In `private_to`, marks a public channel in a private category.
pub const EVERYONE: &str = "@everyone";

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with the server's name, roles, categories and channels")]
pub struct Layout {
    pub name: String,
    #[serde(default)]
    pub community: bool,
    /// Highest first.
    #[serde(default)]
    pub roles: Vec<String>,
    #[serde(default)]
    pub categories: Vec<Category>,
    /// Those outside any category.
    #[serde(default)]
    pub channels: Vec<Entry>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with a category's name and channels")]
pub struct Category {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_to: Option<Vec<String>>,
    #[serde(default)]
    pub channels: Vec<Entry>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with a channel's name and kind")]
pub struct Entry {
    pub name: String,
    #[serde(default)]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    /// Absent for a channel that takes its category's access.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub private_to: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub slowmode: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub read_only: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over 4 MiB, which is the limit");
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "it is not UTF-8 text; save it as UTF-8");
    Ok(text.into_owned())
}

impl Layout {
    pub fn built_in() -> Result<Self> {
        Ok(serde_json::from_str(include_str!("../server.json"))?)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        ensure!(!text.trim().is_empty(), "it is empty; `isosceles-sandbox tree --json` prints an example");
        ensure!(
            text.trim_start().starts_with('{'),
            "it is not a server's layout in JSON, which begins with `{{`; take out any code fence or comment"
        );
        serde_json::from_str(&text).context("it is not a server's layout in JSON")
    }

    /// A server as it is now, without the cockpit and the bot's and the operators' roles.
    pub fn of(guild: &Guild) -> Self {
        let (roles, viewers) = (own_roles(guild), |channel: &Channel| viewers(guild, channel));
        let private_to = |channel: &Channel| Some(viewers(channel)?.iter().map(|role| role.name.clone()).collect());
        let entries = |parent: Option<&Channel>| {
            let in_private = parent.and_then(viewers).is_some();
            let entry = |channel: &Channel| Entry {
                name: channel.name.clone(),
                kind: channel.kind,
                topic: channel.topic.clone(),
                private_to: private_to(channel).or_else(|| in_private.then(|| vec![EVERYONE.to_owned()])),
                slowmode: channel.slowmode,
                read_only: is_read_only(guild, channel),
            };
            let children = guild.children(parent.map(|parent| parent.id));
            children.into_iter().filter(|channel| Some(channel.id) != guild.cockpit).map(entry).collect()
        };
        let category = |category: &Channel| Category {
            name: category.name.clone(),
            private_to: private_to(category),
            channels: entries(Some(category)),
        };
        Self {
            name: guild.name.clone(),
            community: guild.community,
            roles: roles.iter().map(|role| role.name.clone()).collect(),
            categories: guild.categories().into_iter().map(category).collect(),
            channels: entries(None),
        }
    }
}

/// Highest first, without the bot's and the operators'.
fn own_roles(guild: &Guild) -> Vec<&Role> {
    let mut roles = guild.ranked_roles();
    roles.retain(|role| role.bot.is_none() && Some(role.id) != guild.operator_role);
    roles
}

/// The roles that a private channel is for. None for a public one.
pub fn viewers<'a>(guild: &'a Guild, channel: &Channel) -> Option<Vec<&'a Role>> {
    let may_view = |held: &[_]| has(guild.permissions_of_roles(held, channel), VIEW);
    (!may_view(&[])).then(|| own_roles(guild).into_iter().filter(|role| may_view(&[role.id])).collect())
}

/// Whether none of the roles that a private channel is for can post in it. With no such role, or for a public
/// channel, whether someone without roles could not once they were let in. Administrators post anywhere.
pub fn is_read_only(guild: &Guild, channel: &Channel) -> bool {
    let viewers = viewers(guild, channel).unwrap_or_default();
    let ordinary: Vec<_> = viewers.iter().filter(|role| !has(role.permissions, ADMINISTRATOR)).collect();
    if !ordinary.is_empty() {
        return ordinary.iter().all(|role| !has(guild.permissions_of_roles(&[role.id], channel), SEND));
    }
    let mut opened = channel.clone();
    opened.overwrites.push(Overwrite { id: guild.id, member: false, allow: VIEW, deny: 0 });
    !has(guild.permissions_of_roles(&[], &opened), SEND)
}

//! Finds channels and roles by what a person types: a name, a mention or an id.

use anyhow::{Context, Result, bail};

use crate::world::permissions::{SEND, has};
use crate::world::{Channel, Guild, Id, Kind, Message, Role, World};

/// Of the channels that `user` sees or, failing those, the threads.
/// Several with one name are told apart as `Category/name`.
pub fn channel<'a>(guild: &'a Guild, user: Id, typed: &str) -> Result<&'a Channel> {
    let path = |channel: &Channel| match channel.parent.and_then(|id| guild.channels.get(&id)) {
        Some(parent) => format!("{}/{}", parent.name, channel.name),
        None => format!("/{}", channel.name),
    };
    let mut seen = guild.sidebar();
    seen.retain(|channel| guild.shows(user, channel));
    let wanted = typed.trim_start_matches("<#").trim_end_matches('>').trim_start_matches('#');
    let names = |channel: &Channel| [channel.id.to_string(), channel.name.clone(), path(channel)];
    let mut found = matching(seen, wanted, names);
    if found.is_empty() {
        found = matching(guild.threads_for(user).collect(), wanted, names);
    }
    match found.as_slice() {
        [] => bail!("this person sees no channel named {typed:?}; `isosceles-sandbox tree` lists the channels"),
        [channel] => Ok(channel),
        several => {
            let paths: Vec<_> =
                several.iter().map(|channel| format!("{:?} (id {})", path(channel), channel.id)).collect();
            bail!("several channels are named {typed:?}; use one of {}", paths.join(", "))
        }
    }
}

pub fn role<'a>(guild: &'a Guild, typed: &str) -> Result<&'a Role> {
    let wanted = typed.trim_start_matches("<@&").trim_end_matches('>');
    let names = |role: &Role| [role.id.to_string(), role.name.clone(), format!("@{}", role.name)];
    match matching(guild.roles.values().collect(), wanted, names).as_slice() {
        [] => bail!("no role is named {typed:?}; `isosceles-sandbox tree` lists the roles"),
        [role] => Ok(role),
        several => {
            let ids: Vec<_> = several.iter().map(|role| role.id.to_string()).collect();
            bail!("several roles are named {typed:?}; use one of the ids {}", ids.join(", "))
        }
    }
}

/// Where a person talks: in the named channel, else the cockpit, else the first text channel open to them.
pub fn place<'a>(guild: &'a Guild, user: Id, typed: Option<&str>) -> Result<&'a Channel> {
    if let Some(typed) = typed {
        return channel(guild, user, typed);
    }
    let cockpit = guild.cockpit.and_then(|id| guild.channels.get(&id));
    let is_open = |channel: &&Channel| channel.kind == Kind::Text && has(guild.permissions_in(user, channel), SEND);
    match cockpit.into_iter().chain(guild.sidebar()).find(is_open) {
        Some(channel) => Ok(channel),
        None => bail!("the server has no text channel in which this person may write"),
    }
}

/// A message to reply or react to: the one with this id, or else the bot's newest in the channel.
pub fn message<'a>(world: &'a World, user: Id, channel: Option<&str>, id: Option<Id>) -> Result<&'a Message> {
    let Some(id) = id else {
        let channel = place(&world.home, user, channel)?;
        let newest = world.newest_by_bot(user, channel.id);
        return newest.with_context(|| format!("the bot has no message in #{} that everyone there sees", channel.name));
    };
    let found = world.messages.get(&id).filter(|found| found.only_for.is_none() && world.can_see(user, found));
    found.context("this person sees no such message, or it is an ephemeral one")
}

/// Exact matches or, failing those, matches without case and decoration.
fn matching<'a, T>(all: Vec<&'a T>, wanted: &str, names: impl Fn(&T) -> [String; 3]) -> Vec<&'a T> {
    let bare = |name: &str| name.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let (exact, mut others): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|item| names(item).iter().any(|name| name == wanted));
    others.retain(|item| names(item).iter().any(|name| !bare(name).is_empty() && bare(name) == bare(wanted)));
    if exact.is_empty() { others } else { exact }
}

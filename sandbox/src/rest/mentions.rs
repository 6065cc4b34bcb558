//! Whom a message pings.

use std::collections::BTreeSet;

use super::form::Field;
use super::reply::Answer;
use crate::world::permissions::{MENTION_EVERYONE, has};
use crate::world::{Id, Pings, World};

/// What pings when a request has no `allowed_mentions`.
#[derive(Clone, Copy, PartialEq)]
pub enum Unasked {
    Everything,
    /// For interactions and their follow-ups.
    Users,
}

/// Whom `content` pings when nothing holds it back. Mentions in embeds never ping.
pub fn pings_by_default(world: &World, author: Id, channel: Id, content: &str) -> Pings {
    let Some((guild, channel)) = world.channel(channel) else { return Pings::default() };
    let may_ping_all = has(guild.permissions_in(author, channel), MENTION_EVERYONE);
    let roles = guild.roles.values().filter(|role| may_ping_all || role.mentionable).map(|role| role.id);
    let tags = content.split("<@").skip(1).filter_map(|rest| rest.split_once('>'));
    let named: BTreeSet<_> = tags.filter_map(|(id, _)| Id::parse(id.strip_prefix('!').unwrap_or(id))).collect();
    Pings {
        everyone: may_ping_all && (content.contains("@everyone") || content.contains("@here")),
        roles: roles.filter(|id| content.contains(&format!("<@&{id}>"))).collect(),
        users: named.into_iter().filter(|id| guild.members.contains_key(id)).collect(),
    }
}

/// Whom the bot's `content` pings. An edit is judged by its own request: the first one's setting is forgotten.
pub fn pings(world: &World, bot: Id, channel: Id, content: &str, form: &Field, unasked: Unasked) -> Answer<Pings> {
    let mut pings = pings_by_default(world, bot, channel, content);
    let allowed = form.get("allowed_mentions");
    if allowed.object()?.is_none() {
        return Ok(if unasked == Unasked::Users { Pings { users: pings.users, ..Pings::default() } } else { pings });
    }
    let mut parse = Vec::new();
    for kind in allowed.get("parse").list(1521)? {
        match kind.required_text(16)? {
            name @ ("users" | "roles" | "everyone") => parse.push(name),
            _ => return Err(kind.not_one_of("('users', 'roles', 'everyone')")),
        }
    }
    pings.everyone &= parse.contains(&"everyone");
    for (kind, pinged) in [("users", &mut pings.users), ("roles", &mut pings.roles)] {
        let listed = allowed.get(kind).list(100)?.iter().map(Field::id).collect::<Answer<Vec<_>>>()?;
        if parse.contains(&kind) && !listed.is_empty() {
            let message = format!("parse:[\"{kind}\"] and {kind}: [ids...] are mutually exclusive.");
            return Err(allowed.bad("MESSAGE_ALLOWED_MENTIONS_PARSE_EXCLUSIVE", &message));
        }
        pinged.retain(|id| parse.contains(&kind) || listed.contains(&Some(*id)));
    }
    Ok(pings)
}

/// A reply pings the author of what it replies to, unless the request has `allowed_mentions` that do not ask for it.
pub fn ping_replied(world: &World, pings: &mut Pings, reply_to: Option<Id>, form: &Field) -> Answer<()> {
    let allowed = form.get("allowed_mentions");
    if allowed.value().is_none() || allowed.get("replied_user").flag()? {
        pings.add(reply_to.and_then(|id| world.messages.get(&id)).map(|replied| replied.author));
    }
    Ok(())
}

//! A channel's messages.

use serde_json::{Value, json};

use super::form::Field;
use super::mentions::{self, Unasked};
use super::reply::{
    Answer, MESSAGE_TO_FORUM, MISSING_ACCESS, MISSING_PERMISSIONS, NOT_A_TEXT_CHANNEL, NOT_THE_AUTHOR,
    REPLY_NEEDS_HISTORY, Reply, UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, require,
};
use super::{Call, body};
use crate::wire;
use crate::world::permissions::{ADD_REACTIONS, ATTACH, EMBED_LINKS, HISTORY, MANAGE_MESSAGES, POLLS, VIEW, has};
use crate::world::{Audit, Body, Channel, Guild, Id, Kind, Message, World, now_us};

/// How long `enforce_nonce` remembers.
const NONCE_LIFE_US: u64 = 180_000_000;

/// A channel that the bot can view, and what it may do there.
pub fn find<'a>(world: &'a World, id: Id, call: &Call) -> Answer<(&'a Guild, &'a Channel, u64)> {
    let (guild, channel) = world.channel(id).ok_or(UNKNOWN_CHANNEL)?;
    let held = guild.permissions_in(call.bot, channel);
    require(has(held, VIEW), MISSING_ACCESS)?;
    Ok((guild, channel, held))
}

/// An ephemeral message is not there for these routes: only its interaction's token reaches it.
pub fn find_message<'a>(world: &'a World, channel: Id, id: Id, call: &Call) -> Answer<(&'a Message, u64)> {
    let (_, _, held) = find(world, channel, call)?;
    let message = world.messages.get(&id).filter(|found| found.channel == channel && world.can_see(call.bot, found));
    Ok((message.ok_or(UNKNOWN_MESSAGE)?, held))
}

/// The permissions that a message's parts take, beside that to post at all.
pub fn needed_for(body: &Body) -> u64 {
    let parts =
        [(!body.embeds.is_empty(), EMBED_LINKS), (!body.attachments.is_empty(), ATTACH), (body.poll.is_some(), POLLS)];
    parts.into_iter().filter(|(present, _)| *present).map(|(_, bit)| bit).sum()
}

pub fn channel(world: &World, id: Id, call: &Call) -> Answer {
    let (guild, channel, _) = find(world, id, call)?;
    Reply::ok(wire::channel(guild, channel))
}

/// PUT adds the bot's own reaction, and DELETE takes it back.
pub fn react(world: &mut World, channel: Id, id: Id, emoji: &str, call: &Call) -> Answer {
    let ((_, held), present) = (find_message(world, channel, id, call)?, call.method == "PUT");
    require(!present || has(held, HISTORY | ADD_REACTIONS), MISSING_PERMISSIONS)?;
    world.set_reaction(id, call.bot, emoji, present);
    Reply::no_content()
}

/// Newest first, and without nonces, which Discord does not keep.
pub fn list(world: &World, channel: Id, call: &Call) -> Answer {
    let (_, _, held) = find(world, channel, call)?;
    let query = Field::root(&call.query);
    let (before, after) = (query.get("before").id()?, query.get("after").id()?);
    let limit = query.get("limit").number(1..=100)?.unwrap_or(50) as usize;
    let found: Vec<_> = (world.seen_in(call.bot, channel).rev())
        .filter(|message| before.is_none_or(|id| message.id < id) && after.is_none_or(|id| message.id > id))
        .filter(|_| has(held, HISTORY))
        .collect();
    let skipped = if after.is_some() { found.len().saturating_sub(limit) } else { 0 };
    Reply::ok(
        found.iter().skip(skipped).take(limit).map(|message| wire::message_for(world, call.bot, message)).collect(),
    )
}

pub fn post(world: &mut World, channel_id: Id, call: &Call) -> Answer {
    let id = world.ids.fresh();
    let ((guild, channel, held), form) = (find(world, channel_id, call)?, call.form()?);
    require(channel.kind != Kind::Forum, MESSAGE_TO_FORUM)?;
    require(channel.kind.holds_messages(), NOT_A_TEXT_CHANNEL)?;
    let mut body = compose(world, channel_id, &form, &Body::default(), Unasked::Everything, call)?;
    require(guild.can_post(call.bot, channel) && has(held, needed_for(&body)), MISSING_PERMISSIONS)?;
    let reply_to = read_reply(world, channel_id, &form.get("message_reference"), held, call)?;
    mentions::ping_replied(world, &mut body.pinged, reply_to, &form)?;
    let message = Message {
        nonce: read_nonce(&form.get("nonce"))?,
        reply_to,
        ..Message::new(id, guild.id, channel_id, call.bot, body)
    };
    let with_nonce = |message: &Message| {
        let mut reply = wire::message_for(world, call.bot, message);
        message.nonce.iter().for_each(|nonce| reply["nonce"] = nonce.clone());
        Reply::ok(reply)
    };
    if form.get("enforce_nonce").flag()? && message.nonce.is_some() {
        let is_recent = |other: &&Message| now_us().saturating_sub(other.id.made_us()) < NONCE_LIFE_US;
        let mut recent = world.messages.values().rev().take_while(is_recent).filter(|other| other.exists());
        if let Some(first) = recent.find(|other| other.author == call.bot && other.nonce_text() == message.nonce_text())
        {
            return with_nonce(first);
        }
    }
    let reply = with_nonce(&message);
    world.post(message);
    reply
}

pub fn get(world: &World, channel: Id, id: Id, call: &Call) -> Answer {
    require(has(find_message(world, channel, id, call)?.1, HISTORY), MISSING_ACCESS)?;
    show(world, id, call)
}

pub fn edit(world: &mut World, channel: Id, id: Id, call: &Call) -> Answer {
    let (message, held) = find_message(world, channel, id, call)?;
    require(message.author == call.bot, NOT_THE_AUTHOR)?;
    require(call.files.is_empty() || has(held, ATTACH), MISSING_PERMISSIONS)?;
    rewrite(world, id, &call.form()?, Unasked::Everything, call)
}

/// Only deleting another's message takes a permission, and only that is logged.
pub fn delete(world: &mut World, channel: Id, id: Id, call: &Call) -> Answer {
    let (message, held) = find_message(world, channel, id, call)?;
    let (hand, author) = (call.hand(message.guild)?, message.author);
    if author != call.bot {
        require(has(held, MANAGE_MESSAGES), MISSING_PERMISSIONS)?;
        let options = json!({"channel_id": channel, "count": "1"});
        world.audit_with(&hand, Audit::MessageDelete, author, json!([]), Some(options));
    }
    world.delete(id);
    Reply::no_content()
}

/// Applies an edit to a message that the caller may change.
pub fn rewrite(world: &mut World, id: Id, form: &Field, unasked: Unasked, call: &Call) -> Answer {
    let message = world.messages.get(&id).filter(|message| message.exists()).ok_or(UNKNOWN_MESSAGE)?;
    let mut body = compose(world, message.channel, form, &message.body, unasked, call)?;
    if form.get("content").is_named() {
        mentions::ping_replied(world, &mut body.pinged, message.reply_to, form)?;
    }
    world.edit(id, body);
    show(world, id, call)
}

pub fn show(world: &World, id: Id, call: &Call) -> Answer {
    Reply::ok(wire::message_for(world, call.bot, world.messages.get(&id).ok_or(UNKNOWN_MESSAGE)?))
}

pub fn compose(world: &World, channel: Id, form: &Field, old: &Body, unasked: Unasked, call: &Call) -> Answer<Body> {
    let mut body = body::read(form, old, &call.files)?;
    let pinged = mentions::pings(world, call.bot, channel, &body.content, form, unasked)?;
    if form.get("content").is_named() {
        body.pinged = pinged;
    }
    Ok(body)
}

fn read_nonce(field: &Field) -> Answer<Option<Value>> {
    if !field.value().is_some_and(Value::is_i64) {
        field.text(0..=25)?;
    }
    Ok(field.value().cloned())
}

fn read_reply(world: &World, channel: Id, field: &Field, held: u64, call: &Call) -> Answer<Option<Id>> {
    let Some(id) = field.get("message_id").id()? else { return Ok(None) };
    require(has(held, HISTORY), REPLY_NEEDS_HISTORY)?;
    if find_message(world, channel, id, call).is_ok() {
        Ok(Some(id))
    } else if field.get("fail_if_not_exists").value() == Some(&Value::Bool(false)) {
        Ok(None)
    } else {
        Err(field.bad("REPLIES_UNKNOWN_MESSAGE", "Unknown message"))
    }
}

//! Messages in Discord's JSON.

use serde_json::{Value, json};

use super::{attachment, extend, member, user};
use crate::world::{Guild, Id, Message, Origin, Trigger, World, timestamp};

pub const SUPPRESS_EMBEDS: u64 = 1 << 2;
pub const EPHEMERAL: u64 = 1 << 6;
const LOADING: u64 = 1 << 7;

pub fn message(world: &World, message: &Message) -> Value {
    message_for(world, world.bot, message)
}

/// A message as a bot reads it over REST, where the portal's switch counts and the intents do not.
pub fn message_for(world: &World, bot: Id, message: &Message) -> Value {
    message_as(world, bot, message, world.message_content && bot == world.bot)
}

/// Only the gateway adds members, and those lack their `user`.
pub fn gateway_message(world: &World, guild: &Guild, message: &Message, reads_all: bool) -> Value {
    let with_member = |mut object: Value, id: Id| {
        if guild.members.contains_key(&id) {
            object["member"] = member(world, guild, id);
            object["member"].as_object_mut().map(|fields| fields.remove("user"));
        }
        object
    };
    let mut wire = with_member(message_as(world, world.bot, message, reads_all), message.author);
    wire["mentions"] = message.body.pinged.users.iter().map(|id| with_member(user(world, *id), *id)).collect();
    wire
}

/// Without `reads_all`, what others write is blank unless it pings the bot. A ping of the bot's role is not enough.
pub fn message_as(world: &World, bot: Id, message: &Message, reads_all: bool) -> Value {
    let mut wire = alone(world, bot, message, reads_all);
    if let Some(id) = message.reply_to {
        let referenced = world.messages.get(&id).filter(|referenced| referenced.exists());
        wire["referenced_message"] = json!(referenced.map(|referenced| alone(world, bot, referenced, reads_all)));
    }
    wire
}

/// Without the message that it replies to.
fn alone(world: &World, bot: Id, message: &Message, reads_all: bool) -> Value {
    let body = &message.body;
    let flags =
        [(body.suppress_embeds, SUPPRESS_EMBEDS), (message.only_for.is_some(), EPHEMERAL), (body.loading, LOADING)];
    let flags: u64 = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum();
    let mut wire = json!({
        "id": message.id, "type": 0, "channel_id": message.channel, "author": user(world, message.author),
        "content": body.content, "embeds": body.shown_embeds(), "components": body.components, "flags": flags,
        "attachments": body.attachments.iter().map(|file| attachment(world, file)).collect::<Value>(),
        "timestamp": timestamp(message.id.made_us()), "tts": false, "pinned": message.pinned_us.is_some(),
        "edited_timestamp": message.earlier.iter().any(|old| !old.loading).then(|| timestamp(body.at_us)),
        "mentions": body.pinged.users.iter().map(|id| user(world, *id)).collect::<Value>(),
        "mention_roles": body.pinged.roles, "mention_everyone": body.pinged.everyone,
    });
    if !reads_all && message.author != bot && !body.pinged.users.contains(&bot) {
        extend(&mut wire, json!({"content": "", "embeds": [], "components": [], "attachments": []}));
    } else if let Some(poll) = &body.poll {
        wire["poll"] = poll.clone();
    }
    if !message.reactions.is_empty() {
        wire["reactions"] = message.tally().into_iter().map(|(emoji, users)| reaction(emoji, users.len())).collect();
    }
    if world.is_webhook(message.author) {
        wire["webhook_id"] = json!(message.author);
    }
    if let Some(id) = message.reply_to {
        let reference = json!({"type": 0, "message_id": id, "channel_id": message.channel, "guild_id": message.guild});
        extend(&mut wire, json!({"type": 19, "message_reference": reference}));
    }
    if let Some(origin) = &message.origin {
        extend(&mut wire, interaction_fields(world, message.guild, origin));
    }
    wire
}

fn reaction(emoji: &str, count: usize) -> Value {
    json!({
        "emoji": {"id": null, "name": emoji}, "count": count, "count_details": {"burst": 0, "normal": count},
        "burst_colors": [], "me": false, "me_burst": false,
    })
}

fn interaction_fields(world: &World, guild: Id, origin: &Origin) -> Value {
    let (kind, metadata) = (if origin.trigger.command().is_some() { 20 } else { 0 }, metadata(world, guild, origin));
    json!({"type": kind, "webhook_id": world.bot, "application_id": world.bot, "interaction_metadata": metadata})
}

fn metadata(world: &World, guild: Id, origin: &Origin) -> Value {
    let mut wire = json!({
        "id": origin.interaction, "type": origin.trigger.code(), "user": user(world, origin.user),
        "authorizing_integration_owners": {"0": guild},
    });
    match &origin.trigger {
        Trigger::Command { .. } | Trigger::Typing => {}
        Trigger::Click { message } => wire["interacted_message_id"] = json!(message),
        Trigger::Submit { opener } => wire["triggering_interaction_metadata"] = metadata(world, guild, opener),
    }
    wire
}

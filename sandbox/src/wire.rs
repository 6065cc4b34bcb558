//! The world's things in Discord's JSON.

mod content;
mod message;

pub use content::{scheduled_event, thread};
pub use message::{EPHEMERAL, SUPPRESS_EMBEDS, gateway_message, message, message_as, message_for};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::world::permissions::VIEW;
use crate::world::{Attachment, Channel, Guild, Id, Kind, Overwrite, Role, World, timestamp};

const MESSAGE_CONTENT_LIMITED: u64 = 1 << 19;
const OBFUSCATED: u64 = 1 << 17;

/// Adds the fields of one object to another.
pub fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

pub fn user(world: &World, id: Id) -> Value {
    let mut user = json!({
        "id": id, "username": world.user_name(id).unwrap_or("Deleted User"), "discriminator": "0", "avatar": null,
        "global_name": null, "public_flags": 0, "flags": 0, "primary_guild": null,
    });
    if world.is_automated(id) {
        extend(&mut user, json!({"bot": true, "discriminator": "0180"}));
    }
    user
}

pub fn application_flags(world: &World, bot: Id) -> u64 {
    if world.message_content && bot == world.bot { MESSAGE_CONTENT_LIMITED } else { 0 }
}

pub fn current_user(world: &World) -> Value {
    own_user(world, world.bot)
}

/// A bot as it sees itself.
pub fn own_user(world: &World, id: Id) -> Value {
    let mut bot = user(world, id);
    extend(&mut bot, json!({"mfa_enabled": false, "locale": "en-US", "verified": true}));
    bot
}

pub fn member(world: &World, guild: &Guild, id: Id) -> Value {
    json!({
        "user": user(world, id), "roles": guild.members.get(&id), "joined_at": timestamp(guild.id.made_us()),
        "nick": null, "avatar": null, "banner": null, "premium_since": null, "communication_disabled_until": null,
        "pending": false, "mute": false, "deaf": false, "flags": 0,
    })
}

pub fn role(role: &Role) -> Value {
    let mut wire = json!({
        "id": role.id, "name": role.name, "permissions": role.permissions.to_string(), "position": role.position,
        "color": role.color, "colors": {"primary_color": role.color, "secondary_color": null, "tertiary_color": null},
        "hoist": role.hoist, "managed": role.bot.is_some(), "mentionable": role.mentionable,
        "icon": null, "unicode_emoji": null, "flags": 0,
    });
    if let Some(bot) = role.bot {
        wire["tags"] = json!({"bot_id": bot});
    }
    wire
}

pub fn roles(guild: &Guild) -> Value {
    guild.roles.values().map(role).collect()
}

pub fn channel(guild: &Guild, channel: &Channel) -> Value {
    let mut wire = settings(guild, channel);
    if channel.kind != Kind::Category {
        wire["last_message_id"] = json!(guild.last_messages.get(&channel.id));
    }
    wire
}

/// A channel, without what changes as people talk.
pub fn settings(guild: &Guild, channel: &Channel) -> Value {
    if let Some(found) = guild.threads.get(&channel.id) {
        return thread(guild, found);
    }
    let overwrite = |Overwrite { id, member, allow, deny }: &Overwrite| -> Value {
        json!({"id": id, "type": u8::from(*member), "allow": allow.to_string(), "deny": deny.to_string()})
    };
    let mut wire = json!({
        "id": channel.id, "type": channel.kind as u8, "guild_id": guild.id, "name": channel.name, "flags": 0,
        "position": channel.position, "parent_id": channel.parent,
        "permission_overwrites": channel.overwrites.iter().map(overwrite).collect::<Value>(),
    });
    if channel.kind != Kind::Category {
        extend(&mut wire, json!({"rate_limit_per_user": channel.slowmode, "nsfw": false}));
    }
    if channel.kind.is_written() {
        wire["topic"] = json!(channel.topic);
    }
    if channel.kind.is_voice() {
        extend(&mut wire, json!({"bitrate": 64_000, "user_limit": 0, "rtc_region": null}));
    }
    if channel.kind == Kind::Forum {
        extend(&mut wire, json!({"available_tags": [], "default_reaction_emoji": null, "default_forum_layout": 0}));
    }
    wire
}

/// A channel as the gateway sends it: where the viewer may not see it, only its id, type and place are real.
pub fn channel_for(viewer: Id, guild: &Guild, real: &Channel) -> Value {
    if guild.shows(viewer, real) {
        return channel(guild, real);
    }
    let overwrites = vec![Overwrite { id: guild.id, member: false, allow: 0, deny: VIEW }];
    let mut wire =
        settings(guild, &Channel { name: "___hidden___".into(), topic: None, slowmode: 0, overwrites, ..*real });
    wire["flags"] = json!(OBFUSCATED);
    wire
}

pub fn features(guild: &Guild) -> Value {
    if guild.community { json!(["COMMUNITY", "NEWS"]) } else { json!([]) }
}

pub fn guild(guild: &Guild) -> Value {
    let mut wire = json!({
        "id": guild.id, "name": guild.name, "owner_id": guild.owner, "features": features(guild), "roles": roles(guild),
        "emojis": [], "stickers": [], "region": "deprecated", "preferred_locale": "en-US", "afk_timeout": 300,
        "max_members": 500_000, "max_video_channel_users": 25, "max_stage_video_channel_users": 50,
        "widget_enabled": false, "premium_progress_bar_enabled": false, "nsfw": false,
    });
    let zero = "system_channel_flags verification_level default_message_notifications mfa_level nsfw_level \
                explicit_content_filter premium_tier premium_subscription_count";
    let unset = "icon description home_header splash discovery_splash banner application_id afk_channel_id \
                 system_channel_id widget_channel_id max_presences vanity_url_code rules_channel_id \
                 safety_alerts_channel_id public_updates_channel_id incidents_data";
    extend(&mut wire, zero.split(' ').map(|key| (key, 0)).collect());
    extend(&mut wire, unset.split(' ').map(|key| (key, Value::Null)).collect());
    wire
}

/// Without the presence intent, the only member in it is the bot.
pub fn guild_create(world: &World, real: &Guild) -> Value {
    let mut wire = guild(real);
    let channels = real.channels.values().map(|channel| {
        let mut wire = channel_for(world.bot, real, channel);
        wire.as_object_mut().map(|fields| fields.remove("guild_id"));
        wire
    });
    let events = real.events_for(world.bot).map(|event| scheduled_event(world, real, event));
    let more = json!({
        "channels": channels.collect::<Value>(), "members": [member(world, real, world.bot)],
        "member_count": real.members.len(), "joined_at": timestamp(real.id.made_us()), "large": false,
        "threads": real.threads_for(world.bot).map(|thread| channel(real, thread)).collect::<Value>(),
        "unavailable": false, "voice_states": [], "presences": [], "stage_instances": [],
        "guild_scheduled_events": events.collect::<Value>(), "soundboard_sounds": [],
    });
    extend(&mut wire, more);
    wire
}

pub fn attachment(world: &World, file: &Attachment) -> Value {
    let name = percent_encode(file.name.as_bytes(), NON_ALPHANUMERIC);
    let url = format!("http://{}/attachments/{}/{name}", world.address, file.id);
    let kind = if file.is_text { "text/plain; charset=utf-8" } else { "application/octet-stream" };
    json!({"id": file.id, "filename": file.name, "size": file.size, "url": url, "proxy_url": url, "content_type": kind})
}

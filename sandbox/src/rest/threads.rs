//! Starting threads and forum posts, and listing them.

use serde_json::{Value, json};

use super::form::Field;
use super::mentions::Unasked;
use super::messages::{compose, find, needed_for};
use super::reply::{Answer, MISSING_PERMISSIONS, Reply, TOO_MANY_THREADS, WRONG_CHANNEL_TYPE, require};
use super::{Call, guild};
use crate::wire;
use crate::world::guild::{MAX_NAME, MAX_SLOWMODE};
use crate::world::permissions::{PRIVATE_THREADS, PUBLIC_THREADS, SEND, has};
use crate::world::{Body, Id, Kind, Message, Thread, World, timestamp};

const MAX_ACTIVE: usize = 1000;

pub fn start(world: &mut World, parent_id: Id, call: &Call) -> Answer {
    let id = world.ids.fresh();
    let ((guild, parent, held), form) = (find(world, parent_id, call)?, call.form()?);
    let (kind, needed) = read_kind(parent.kind, &form.get("type"))?;
    let first = (parent.kind == Kind::Forum).then(|| read_post(world, parent_id, &form, call)).transpose()?;
    require(has(held, needed | first.as_ref().map_or(0, needed_for)), MISSING_PERMISSIONS)?;
    require(guild.threads.len() < MAX_ACTIVE, TOO_MANY_THREADS)?;
    let mut thread = Thread::new(id, kind, form.get("name").required_text(MAX_NAME)?, parent_id, call.bot);
    thread.channel.slowmode = form.get("rate_limit_per_user").number(0..=MAX_SLOWMODE)?.unwrap_or(0);
    thread.archive_minutes = form.get("auto_archive_duration").bits()?.unwrap_or(thread.archive_minutes);
    if ![60, 1440, 4320, 10_080].contains(&thread.archive_minutes) {
        return Err(form.get("auto_archive_duration").not_one_of("(60, 1440, 4320, 10080)"));
    }
    let (hand, mut reply) = (call.hand(guild.id)?, wire::thread(guild, &thread));
    world.add_thread(&hand, thread);
    if let Some(body) = first {
        // A post's first message has the post's own id.
        let message = Message::new(id, hand.guild, id, call.bot, body);
        reply["message"] = wire::message_for(world, call.bot, &message);
        world.post(message);
    }
    Ok(Reply::new(201, reply))
}

/// With the permission that starting it takes. Without a type, a thread is private.
fn read_kind(parent: Kind, field: &Field) -> Answer<(Kind, u64)> {
    match (parent, field.number(10..=12)?) {
        (Kind::Forum, _) => Ok((Kind::PublicThread, SEND)),
        (Kind::Text, Some(11)) => Ok((Kind::PublicThread, PUBLIC_THREADS)),
        (Kind::Text, Some(12) | None) => Ok((Kind::PrivateThread, PRIVATE_THREADS)),
        (Kind::Announcement, Some(10)) => Ok((Kind::AnnouncementThread, PUBLIC_THREADS)),
        _ => Err(WRONG_CHANNEL_TYPE.into()),
    }
}

fn read_post(world: &World, forum: Id, form: &Field, call: &Call) -> Answer<Body> {
    let message = form.get("message");
    message.object()?.ok_or_else(|| message.missing())?;
    if let Some(tag) = form.get("applied_tags").list(5)?.first() {
        return Err(tag.bad("SANDBOX_UNSUPPORTED", "The sandbox's forums have no tags."));
    }
    if message.get("poll").value().is_some() {
        return Err(message.get("poll").bad("POLL_NOT_ALLOWED", "A forum post cannot begin with a poll."));
    }
    compose(world, forum, &message, &Body::default(), Unasked::Everything, call)
}

pub fn active(world: &World, guild: Id, call: &Call) -> Answer {
    let guild = guild::find(world, guild)?;
    let mut threads: Vec<_> = guild.threads_for(call.bot).collect();
    threads.reverse();
    let joined = guild.threads.values().filter(|thread| thread.owner == call.bot).map(|thread| thread.channel.id);
    let member = |id: Id| json!({"id": id, "user_id": call.bot, "join_timestamp": timestamp(id.made_us()), "flags": 1});
    Reply::ok(json!({
        "threads": threads.iter().map(|thread| wire::channel(guild, thread)).collect::<Value>(),
        "members": joined.filter(|id| threads.iter().any(|shown| shown.id == *id)).map(member).collect::<Value>(),
        "has_more": false,
    }))
}

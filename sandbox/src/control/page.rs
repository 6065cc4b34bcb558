//! All that the page shows, in one answer.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use axum::Json;
use axum::extract::{Query, State};
use serde_json::{Value, json};

use super::{Since, Viewpoint, command, find, options, view};
use crate::state::Sandbox;
use crate::world::permissions::{PUBLIC_THREADS, VIEW, has};
use crate::world::{Channel, Id, Kind, Message, ScheduledEvent, World};

const MESSAGES: usize = 100;
const LEDGER_ROWS: usize = 150;
/// One entry holds a whole plan, which may have hundreds of steps.
const LEDGER_BYTES: u64 = 256 << 10;

pub async fn state(
    State(sandbox): State<Sandbox>,
    Query(viewpoint): Query<Viewpoint>,
    Query(since): Query<Since>,
) -> Json<Value> {
    let revision = since.news(&sandbox).await;
    let ledger = ledger_end(&sandbox.read(|state| state.processes.dir().join("ledger"))).unwrap_or_default();
    sandbox.read(|state| {
        let (world, guild) = (&state.world, &state.world.home);
        let user = world.id_of(viewpoint.person);
        // After a switch of person, the open channel may be one that they cannot see.
        let asked = find::place(guild, user, viewpoint.channel.as_deref());
        let open = asked.or_else(|_| find::place(guild, user, None)).ok();
        let seen = guild.sidebar().into_iter().filter(|channel| guild.shows(user, channel));
        let threads: Vec<_> = guild.threads_for(user).collect();
        let seen = seen.flat_map(|seen| {
            std::iter::once(seen).chain(threads.iter().copied().filter(|thread| thread.parent == Some(seen.id)))
        });
        let pins: Vec<_> = open.iter().flat_map(|open| world.pins(open.id)).rev().collect();
        let drawn = |all: &[&Message]| all.iter().map(|it| view::with_spans(world, user, it)).collect::<Value>();
        let roles = guild.ranked_roles().into_iter().map(|role| json!({"name": role.name, "color": role.color}));
        let mut messages: Vec<_> =
            open.iter().flat_map(|open| world.seen_in(user, open.id).rev().take(MESSAGES)).collect();
        messages.reverse();
        let commands = open.iter().flat_map(|open| command::offered(world, user, open)).map(|offered| {
            json!({
                "name": offered["name"], "description": offered["description"], "usage": command::usage(offered),
                "options": options::completions(world, user, offered),
            })
        });
        Json(json!({
            "revision": revision, "server": guild.name, "open": open.map(|open| channel(world, user, open)),
            "channels": seen.map(|seen| channel(world, user, seen)).collect::<Value>(),
            "roles": roles.collect::<Value>(),
            "messages": drawn(&messages), "pins": drawn(&pins),
            "events": guild.events_for(user).map(|seen| event(world, seen)).collect::<Value>(),
            "commands": commands.collect::<Value>(), "processes": state.processes.report(),
            "connected": world.sessions.connected() > 0, "bus": state.traffic.report(), "ledger": ledger,
        }))
    })
}

fn channel(world: &World, user: Id, channel: &Channel) -> Value {
    json!({
        "id": channel.id, "name": channel.name, "kind": channel.kind, "topic": channel.topic,
        "parent": channel.parent, "thread": channel.kind.is_thread(), "slowmode": channel.slowmode,
        "private": channel.kind != Kind::Category && !has(world.home.permissions_of_roles(&[], channel), VIEW),
        "writable": channel.kind.holds_messages() && world.home.can_post(user, channel),
        "cockpit": world.home.cockpit.is_some_and(|id| id == channel.id || Some(id) == channel.parent),
        "threadable": matches!(channel.kind, Kind::Text | Kind::Announcement)
            && has(world.home.permissions_in(user, channel), PUBLIC_THREADS),
    })
}

fn event(world: &World, event: &ScheduledEvent) -> Value {
    let channel = event.channel.and_then(|id| world.home.channels.get(&id));
    json!({
        "name": event.name, "description": event.description, "start_us": event.start_us,
        "place": channel.map(|channel| &channel.name).or(event.location.as_ref()),
    })
}

/// The last entries of the newest segment, as text, since JavaScript would round the ids in them.
fn ledger_end(dir: &Path) -> std::io::Result<Vec<Value>> {
    let paths = std::fs::read_dir(dir)?.flatten().map(|entry| entry.path());
    let Some(newest) = paths.filter(|path| path.extension().is_some_and(|end| end == "jsonl")).max() else {
        return Ok(Vec::new());
    };
    let (mut file, mut bytes) = (std::fs::File::open(newest)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LEDGER_BYTES)))?;
    file.take(LEDGER_BYTES).read_to_end(&mut bytes)?;
    // The first line may be cut and the last half written. Neither parses.
    let entries = bytes.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    let mut rows: Vec<_> = entries.take(LEDGER_ROWS).map(ledger_row).collect();
    rows.reverse();
    Ok(rows)
}

fn ledger_row(mut entry: serde_json::Map<String, Value>) -> Value {
    let whole = format!("{:#}", json!(entry));
    let frame = ["seq", "directive", "event", "v", "at", "prev", "hash"];
    let [seq, directive, event, ..] = frame.map(|key| entry.shift_remove(key));
    json!({"seq": seq, "directive": directive, "event": event, "summary": gist("", &entry.into()).join(" "), "whole": whole})
}

/// Each `key=value` inside a value, without the ids and hashes, which would fill the line and tell nobody anything.
fn gist(key: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => fields.iter().flat_map(|(key, value)| gist(key, value)).collect(),
        Value::Array(items) => items.iter().flat_map(|item| gist(key, item)).collect(),
        Value::Null => Vec::new(),
        Value::String(text) if text.split(|c: char| !c.is_ascii_hexdigit()).any(|run| run.len() > 16) => Vec::new(),
        Value::String(text) => vec![format!("{key}={text}")],
        other => vec![format!("{key}={other}")],
    }
}

//! What the gateway makes of each frame from a client.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::intent;
use super::sessions::{Link, Order, ResumeError, Shard};
use crate::state::State;
use crate::wire;
use crate::world::{World, now_us};

const MAX_FRAME: usize = 4096;
const FRAMES_PER_MINUTE: usize = 120;
const IDENTIFY_GAP: Duration = Duration::from_secs(5);

/// A close code and its reason.
#[derive(Clone, Copy)]
pub struct Close(pub u16, pub &'static str);

const DECODE_ERROR: Close = Close(4002, "Error while decoding payload.");

pub struct Connection {
    pub link: Link,
    pub session: Option<String>,
    pub last_heartbeat: Instant,
    recent: VecDeque<Instant>,
}

impl Connection {
    pub fn new(link: Link) -> Self {
        Self { link, session: None, last_heartbeat: Instant::now(), recent: VecDeque::new() }
    }

    pub fn send(&self, op: u8, data: Value) {
        // The receiver lives as long as this connection.
        let _ =
            self.link.send(Order::Send(json!({"t": null, "s": null, "op": op, "d": data}).to_string().into(), None));
    }

    pub fn receive(&mut self, state: &mut State, frame: &[u8]) -> Result<(), Close> {
        self.recent.retain(|at| at.elapsed() < Duration::from_secs(60));
        self.recent.push_back(Instant::now());
        if self.recent.len() > FRAMES_PER_MINUTE {
            return Err(Close(4008, "Rate limited."));
        }
        let frame: Value =
            serde_json::from_slice(frame).ok().filter(|_| frame.len() <= MAX_FRAME).ok_or(DECODE_ERROR)?;
        match (frame["op"].as_u64().ok_or(DECODE_ERROR)?, &self.session) {
            (1, _) => {
                self.last_heartbeat = Instant::now();
                self.send(11, Value::Null);
                Ok(())
            }
            (2 | 6, Some(_)) => Err(Close(4005, "Already authenticated.")),
            (2 | 6, None) if state.world.conditions.close_code.is_some() => {
                state.world.sessions.turned_away.push(now_us());
                Err(Close(state.world.conditions.close_code.unwrap_or_default(), ""))
            }
            (2 | 6, None) if state.world.sessions.held => Err(Close(4000, "Unknown error.")),
            (2, None) => self.identify(state, &frame["d"]),
            (6, None) => self.resume(&mut state.world, &frame["d"]),
            // Presence, voice and member requests are legal, and change nothing here.
            (3 | 4 | 8, Some(_)) => Ok(()),
            (3 | 4 | 8, None) => Err(Close(4003, "Not authenticated.")),
            _ => Err(Close(4001, "Unknown opcode.")),
        }
    }

    fn identify(&mut self, state: &mut State, data: &Value) -> Result<(), Close> {
        let world = &mut state.world;
        check_token(world, data)?;
        if !data["properties"].is_object() {
            return Err(DECODE_ERROR);
        }
        let intents = data["intents"].as_u64().filter(|intents| intents & !intent::KNOWN == 0);
        let intents = intents.ok_or(Close(4013, "Invalid intent(s)."))?;
        if intents & intent::SWITCHED_OFF != 0 || (intents & intent::MESSAGE_CONTENT != 0 && !world.message_content) {
            return Err(Close(4014, "Disallowed intent(s)."));
        }
        let shard = match serde_json::from_value(data["shard"].clone()) {
            Ok(None) => Shard { index: 0, count: 1 },
            Ok(Some((index, count))) if index < count => Shard { index, count },
            _ => return Err(Close(4010, "Invalid shard.")),
        };
        if shard.count < world.conditions.shards() {
            return Err(Close(4011, "Sharding required."));
        }
        if state.limits.enabled && world.sessions.last_identify.is_some_and(|at| at.elapsed() < IDENTIFY_GAP) {
            self.send(9, json!(false));
            return Ok(());
        }
        let guilds: Vec<_> = world.guilds().filter(|guild| shard.serves(guild.id)).collect();
        let mut ready = json!({
            "v": 10, "user": wire::current_user(world),
            "application": {"id": world.bot, "flags": wire::application_flags(world, world.bot)},
            "guilds": guilds.iter().map(|guild| json!({"id": guild.id, "unavailable": true})).collect::<Value>(),
            "resume_gateway_url": super::url(world), "shard": [shard.index, shard.count], "private_channels": [],
        });
        let heard = guilds.into_iter().filter(|_| intents & intent::GUILDS != 0);
        let guilds: Vec<_> = heard.map(|guild| wire::guild_create(world, guild).to_string()).collect();
        let (id, session) = world.sessions.open(intents, shard, self.link.clone());
        ready["session_id"] = json!(id);
        session.push("READY", &ready.to_string(), None);
        guilds.iter().for_each(|guild| session.push("GUILD_CREATE", guild, None));
        self.session = Some(id);
        Ok(())
    }

    fn resume(&mut self, world: &mut World, data: &Value) -> Result<(), Close> {
        check_token(world, data)?;
        let (id, seq) = data["session_id"].as_str().zip(data["seq"].as_u64()).ok_or(DECODE_ERROR)?;
        match world.sessions.resume(id, seq, self.link.clone()) {
            Ok(()) => self.session = Some(id.to_owned()),
            Err(ResumeError::Unknown) => self.send(9, json!(false)),
            Err(ResumeError::SeqAhead) => return Err(Close(4007, "Invalid seq.")),
        }
        Ok(())
    }
}

fn check_token(world: &World, data: &Value) -> Result<(), Close> {
    match data["token"].as_str() {
        Some(token) if token.strip_prefix("Bot ").unwrap_or(token) == world.bot_token => Ok(()),
        _ => Err(Close(4004, "Authentication failed.")),
    }
}

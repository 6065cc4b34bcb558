//! Commands and clicks on their way to the bot.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use serde_json::{Value, json};

use super::{Attachment, Channel, Guild, Id, Modal, Origin, Trigger, World, now_us, secret};
use crate::gateway::Event;
use crate::wire;

const ACK_WITHIN: Duration = Duration::from_secs(3);
const TOKEN_LIFE: Duration = Duration::from_secs(15 * 60);
pub const MAX_FILE: usize = 10 << 20;

pub struct Interaction {
    pub origin: Origin,
    pub guild: Id,
    pub channel: Id,
    pub token: String,
    pub at_us: u64,
    pub ack: Option<Ack>,
    /// The message that `@original` names.
    pub original: Option<Id>,
    pub modal: Option<Modal>,
    /// The answer to an autocomplete.
    pub choices: Vec<Value>,
    created: Instant,
    /// Set by the gateway as it writes the event, so that the sandbox's own queue does not count against the bot.
    sent: Arc<OnceLock<Instant>>,
    payload: Value,
}

#[derive(Clone, Copy)]
pub struct Ack {
    /// The callback's type.
    pub kind: u64,
    pub latency: Duration,
}

impl Interaction {
    pub fn acknowledge(&mut self, kind: u64, arrived: Instant) {
        let sent = self.sent.get().unwrap_or(&self.created);
        self.ack = Some(Ack { kind, latency: arrived.saturating_duration_since(*sent) });
    }

    /// Whether the time to acknowledge it has run out.
    pub fn is_missed(&self) -> bool {
        self.ack.is_none() && self.created.elapsed() > ACK_WITHIN
    }

    /// For a click, the button's label as it was then.
    pub fn label(&self) -> Option<&str> {
        let rows = self.payload["message"]["components"].as_array()?;
        let mut buttons = rows.iter().filter_map(|row| row["components"].as_array()).flatten();
        buttons.find(|button| button["custom_id"] == self.payload["data"]["custom_id"])?["label"].as_str()
    }

    /// For an autocomplete, the type of the option that is being typed.
    pub fn focused_kind(&self) -> Option<u64> {
        self.payload["data"]["options"].as_array()?.iter().find(|option| option["focused"] == true)?["type"].as_u64()
    }

    pub fn is_expired(&self) -> bool {
        self.created.elapsed() > TOKEN_LIFE
    }
}

impl World {
    /// Sends the bot a command or a click. `data` is the interaction's field of that name.
    pub fn interact(&mut self, user: Id, channel: Id, trigger: Trigger, data: Value) -> Option<Id> {
        let (id, token) = (self.ids.fresh(), format!("interaction-{}", secret()));
        let (guild, channel) = self.channel(channel)?;
        let mut payload = self.surroundings(guild, channel, user);
        wire::extend(&mut payload, json!({"id": id, "token": token, "data": data, "type": trigger.code()}));
        if let Some(message) = trigger.message() {
            payload["message"] = wire::message(self, self.messages.get(&message)?);
        }
        if self.conditions.by_bots {
            payload["member"]["user"]["bot"] = json!(true);
        }
        if let Some(fields) = payload.as_object_mut().filter(|_| self.conditions.direct) {
            let user = fields.remove("member").unwrap_or_default()["user"].take();
            fields.retain(|key, _| !key.starts_with("guild"));
            fields.insert("user".to_owned(), user);
        }
        let interaction = Interaction {
            origin: Origin { interaction: id, user, trigger },
            guild: guild.id,
            channel: channel.id,
            token: token.clone(),
            at_us: now_us(),
            ack: None,
            original: None,
            modal: None,
            choices: Vec::new(),
            created: Instant::now(),
            sent: Arc::default(),
            payload,
        };
        self.tokens.insert(token, id);
        self.interactions.insert(id, interaction);
        self.deliver(id)?;
        Some(id)
    }

    /// Keeps a file, for a message or a command to carry.
    pub fn store(&mut self, name: String, bytes: Bytes) -> Attachment {
        let file =
            Attachment { id: self.ids.fresh(), name, size: bytes.len(), is_text: str::from_utf8(&bytes).is_ok() };
        self.files.insert(file.id, (file.clone(), bytes));
        file
    }

    /// Dispatches an interaction. Discord may do so more than once.
    pub fn deliver(&mut self, id: Id) -> Option<()> {
        let interaction = self.interactions.get(&id)?;
        let event = Event::new("INTERACTION_CREATE", interaction.guild, 0, &interaction.payload);
        if self.conditions.endpoint_url.is_none() {
            self.sessions.dispatch(&event.timed(interaction.sent.clone()));
        }
        Some(())
    }

    /// Whether the bot is at work on `/setup`, so that what it creates now is the cockpit or the operator role.
    pub fn is_setting_up(&self) -> bool {
        self.interactions.values().next_back().is_some_and(|last| {
            let answer = last.original.and_then(|id| self.messages.get(&id));
            matches!(&last.origin.trigger, Trigger::Command { name } if name == "setup")
                && answer.is_none_or(|answer| answer.exists() && answer.body.is_unfinished())
        })
    }

    fn surroundings(&self, guild: &Guild, channel: &Channel, user: Id) -> Value {
        let permissions = guild.permissions_in(user, channel).to_string();
        let mut member = wire::member(self, guild, user);
        member["permissions"] = json!(permissions);
        let mut place = wire::channel(guild, channel);
        place["permissions"] = json!(permissions);
        json!({
            "application_id": self.bot, "version": 1, "context": 0, "guild_id": guild.id, "channel_id": channel.id,
            "guild": {"id": guild.id, "locale": "en-US", "features": wire::features(guild)},
            "channel": place, "member": member, "locale": "en-US", "guild_locale": "en-US", "entitlements": [],
            "app_permissions": guild.permissions_in(self.bot, channel).to_string(),
            "attachment_size_limit": MAX_FILE, "authorizing_integration_owners": {"0": guild.id},
        })
    }
}

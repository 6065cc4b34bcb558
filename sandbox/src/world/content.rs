//! Threads, scheduled events and pins, and what the gateway says of them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Channel, Guild, Id, Kind, Message, World, now_us, timestamp};
use crate::gateway::{Event, intent};
use crate::wire;

#[derive(Clone, Deserialize, Serialize)]
pub struct Thread {
    /// It has no overwrites: its parent's count.
    pub channel: Channel,
    pub owner: Id,
    pub archive_minutes: u64,
}

impl Thread {
    pub fn new(id: Id, kind: Kind, name: &str, parent: Id, owner: Id) -> Self {
        let (name, parent, overwrites) = (name.to_owned(), Some(parent), Vec::new());
        let channel = Channel { id, kind, name, position: 0, parent, topic: None, slowmode: 0, overwrites };
        Self { channel, owner, archive_minutes: 4320 }
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct ScheduledEvent {
    pub id: Id,
    pub creator: Id,
    pub name: String,
    pub description: Option<String>,
    /// Discord's `entity_type`: 1 on a stage, 2 in a voice channel, 3 elsewhere.
    pub kind: u64,
    pub channel: Option<Id>,
    pub location: Option<String>,
    pub start_us: u64,
    pub end_us: Option<u64>,
}

impl Guild {
    /// A channel or a thread.
    pub fn place(&self, id: Id) -> Option<&Channel> {
        self.channels.get(&id).or_else(|| self.threads.get(&id).map(|thread| &thread.channel))
    }

    pub fn threads_for(&self, user: Id) -> impl Iterator<Item = &Channel> {
        self.threads.values().map(|thread| &thread.channel).filter(move |thread| self.can_view(user, thread))
    }

    /// An event in a channel is only for those who can view that.
    pub fn events_for(&self, user: Id) -> impl Iterator<Item = &ScheduledEvent> {
        let is_open = move |id| self.channels.get(&id).is_some_and(|channel| self.can_view(user, channel));
        self.events.values().filter(move |event| event.channel.is_none_or(is_open))
    }
}

impl World {
    /// The newest pin first.
    pub fn pins(&self, channel: Id) -> Vec<&Message> {
        let is_pin = |message: &&Message| message.channel == channel && message.exists() && message.pinned_us.is_some();
        let mut pins: Vec<_> = self.messages.values().filter(is_pin).collect();
        pins.sort_by_key(|message| std::cmp::Reverse(message.pinned_us));
        pins
    }

    pub fn set_pinned(&mut self, id: Id, pinned: bool) {
        let Some(message) = self.messages.get_mut(&id) else { return };
        message.pinned_us = pinned.then(now_us);
        let (guild, channel) = (message.guild, message.channel);
        self.announce("MESSAGE_UPDATE", id);
        if self.channel(channel).is_some_and(|(guild, channel)| guild.can_view(self.bot, channel)) {
            let last = self.pins(channel).first().and_then(|pin| pin.pinned_us).map(timestamp);
            let data = json!({"guild_id": guild, "channel_id": channel, "last_pin_timestamp": last});
            self.sessions.dispatch(&Event::new("CHANNEL_PINS_UPDATE", guild, intent::GUILDS, &data));
        }
    }

    /// Tells of the threads and events that came or went, where the bot can see them.
    pub(super) fn content_differences(&self, before: &Guild, after: &Guild) -> Vec<Event> {
        let mut events = Vec::new();
        let mut tell = |name, intent, data: Value| events.push(Event::new(name, after.id, intent, &data));
        for thread in after.threads_for(self.bot).filter(|thread| !before.threads.contains_key(&thread.id)) {
            let mut data = wire::channel(after, thread);
            data["newly_created"] = json!(true);
            tell("THREAD_CREATE", intent::GUILDS, data);
        }
        for old in before.threads_for(self.bot).filter(|thread| !after.threads.contains_key(&thread.id)) {
            let data = json!({"id": old.id, "guild_id": after.id, "parent_id": old.parent, "type": old.kind as u8});
            tell("THREAD_DELETE", intent::GUILDS, data);
        }
        for (name, with, without) in
            [("GUILD_SCHEDULED_EVENT_CREATE", after, before), ("GUILD_SCHEDULED_EVENT_DELETE", before, after)]
        {
            for event in with.events_for(self.bot).filter(|event| !without.events.contains_key(&event.id)) {
                tell(name, intent::SCHEDULED_EVENTS, wire::scheduled_event(self, with, event));
            }
        }
        events
    }
}

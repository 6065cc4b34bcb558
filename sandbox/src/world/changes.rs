//! The only ways in which the world changes once it runs, so that no change goes without its gateway event.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::permissions::{VIEW_AUDIT_LOG, has};
use super::{Body, Channel, Guild, Hand, Id, Message, Role, Thread, World, now_us};
use crate::gateway::{Event, intent};
use crate::wire;

/// The audit log's action types.
#[derive(Clone, Copy)]
pub enum Audit {
    ChannelCreate = 10,
    ChannelUpdate = 11,
    ChannelDelete = 12,
    OverwriteCreate = 13,
    OverwriteUpdate = 14,
    OverwriteDelete = 15,
    MemberRoles = 25,
    RoleCreate = 30,
    RoleUpdate = 31,
    RoleDelete = 32,
    MessageDelete = 72,
    Pin = 74,
    Unpin = 75,
    EventCreate = 100,
    EventDelete = 102,
    ThreadCreate = 110,
    ThreadDelete = 112,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct AuditEntry {
    pub id: Id,
    pub guild_id: Id,
    pub action_type: u64,
    pub user_id: Id,
    pub target_id: Id,
    pub changes: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl World {
    /// Changes a server, and tells the bot of each difference that it can see.
    pub fn change_guild(&mut self, id: Id, change: impl FnOnce(&mut Guild)) {
        let Some(guild) = self.guild_mut(id) else { return };
        let before = guild.clone();
        change(guild);
        let events = self.guild(id).map(|after| self.differences(&before, after)).unwrap_or_default();
        for event in events {
            self.sessions.dispatch(&event);
        }
    }

    fn guild_mut(&mut self, id: Id) -> Option<&mut Guild> {
        std::iter::once(&mut self.home).chain(&mut self.other_guilds).find(|guild| guild.id == id)
    }

    fn differences(&self, before: &Guild, after: &Guild) -> Vec<Event> {
        let mut events = Vec::new();
        let mut tell = |name, intent, data: Value| events.push(Event::new(name, after.id, intent, &data));
        for role in after.roles.values().filter(|role| before.roles.get(&role.id) != Some(role)) {
            let name = if before.roles.contains_key(&role.id) { "GUILD_ROLE_UPDATE" } else { "GUILD_ROLE_CREATE" };
            tell(name, intent::GUILDS, json!({"guild_id": after.id, "role": wire::role(role)}));
        }
        for id in before.roles.keys().filter(|id| !after.roles.contains_key(id)) {
            tell("GUILD_ROLE_DELETE", intent::GUILDS, json!({"guild_id": after.id, "role_id": id}));
        }
        for (user, _) in after.members.iter().filter(|(user, roles)| before.members.get(user) != Some(roles)) {
            let mut member = wire::member(self, after, *user);
            member["guild_id"] = json!(after.id);
            // A bot hears of its own roles without the privileged intent.
            tell("GUILD_MEMBER_UPDATE", if *user == self.bot { 0 } else { intent::MEMBERS }, member);
        }
        for channel in after.channels.values() {
            let name = match before.channels.get(&channel.id) {
                None => "CHANNEL_CREATE",
                Some(old) if old == channel && before.shows(self.bot, old) == after.shows(self.bot, channel) => {
                    continue;
                }
                Some(_) => "CHANNEL_UPDATE",
            };
            tell(name, intent::GUILDS, wire::channel_for(self.bot, after, channel));
        }
        for channel in before.channels.values().filter(|channel| !after.channels.contains_key(&channel.id)) {
            tell("CHANNEL_DELETE", intent::GUILDS, wire::channel_for(self.bot, before, channel));
        }
        events.extend(self.content_differences(before, after));
        events
    }

    pub fn audit(&mut self, guild: Id, by: Id, action: Audit, target: Id, changes: Value, reason: Option<String>) {
        self.audit_with(&Hand { guild, by, reason }, action, target, changes, None);
    }

    pub fn audit_with(&mut self, hand: &Hand, action: Audit, target: Id, changes: Value, options: Option<Value>) {
        let (id, action_type) = (self.ids.fresh(), action as u64);
        let (guild, by, reason) = (hand.guild, hand.by, hand.reason.clone());
        let entry =
            AuditEntry { id, guild_id: guild, action_type, user_id: by, target_id: target, changes, options, reason };
        if self.guild(guild).is_some_and(|guild| has(guild.permissions(self.bot), VIEW_AUDIT_LOG)) {
            let event = Event::new("GUILD_AUDIT_LOG_ENTRY_CREATE", guild, intent::MODERATION, &json!(entry));
            self.sessions.dispatch(&event);
        }
        self.audit_log.push(entry);
    }

    pub fn add_channel(&mut self, guild: Id, by: Id, channel: Channel, reason: Option<String>) {
        let (id, kind) = (channel.id, channel.kind as u64);
        let changes = json!([{"key": "name", "new_value": channel.name}, {"key": "type", "new_value": kind}]);
        self.change_guild(guild, |guild| drop(guild.channels.insert(id, channel)));
        self.audit(guild, by, Audit::ChannelCreate, id, changes, reason);
    }

    pub fn add_role(&mut self, guild: Id, by: Id, role: Role, reason: Option<String>) {
        let (id, permissions) = (role.id, role.permissions.to_string());
        let changes =
            json!([{"key": "name", "new_value": role.name}, {"key": "permissions", "new_value": permissions}]);
        self.change_guild(guild, |guild| drop(guild.roles.insert(id, role)));
        self.audit(guild, by, Audit::RoleCreate, id, changes, reason);
    }

    pub fn add_thread(&mut self, hand: &Hand, thread: Thread) {
        let Channel { id, name, kind, .. } = thread.channel.clone();
        let changes = json!([{"key": "name", "new_value": name}, {"key": "type", "new_value": kind as u8}]);
        self.change_guild(hand.guild, |guild| drop(guild.threads.insert(id, thread)));
        self.audit_with(hand, Audit::ThreadCreate, id, changes, None);
    }

    pub fn post(&mut self, message: Message) {
        let id = message.id;
        if let Some(guild) = self.guild_mut(message.guild).filter(|_| message.only_for.is_none()) {
            guild.last_messages.insert(message.channel, id);
        }
        self.messages.insert(id, message);
        self.announce("MESSAGE_CREATE", id);
        self.let_rival_answer(id);
    }

    pub fn edit(&mut self, id: Id, body: Body) {
        if let Some(message) = self.messages.get_mut(&id) {
            let old = std::mem::replace(&mut message.body, Body { at_us: now_us(), loading: false, ..body });
            message.earlier.push(old);
            self.announce("MESSAGE_UPDATE", id);
        }
    }

    pub fn delete(&mut self, id: Id) {
        self.announce("MESSAGE_DELETE", id);
        if let Some(message) = self.messages.get_mut(&id) {
            message.deleted_us = Some(now_us());
        }
    }

    pub(super) fn announce(&mut self, name: &'static str, id: Id) {
        let Some(message) = self.messages.get(&id).filter(|message| self.can_see(self.bot, message)) else { return };
        let Some(guild) = self.guild(message.guild).filter(|_| self.sessions.any_with(intent::MESSAGES)) else {
            return;
        };
        let data = |reads_all| {
            let mut data = json!({"id": id, "channel_id": message.channel, "guild_id": guild.id});
            if name != "MESSAGE_DELETE" {
                wire::extend(&mut data, wire::gateway_message(self, guild, message, reads_all));
            }
            if let ("MESSAGE_CREATE", Some(nonce)) = (name, &message.nonce) {
                data["nonce"] = nonce.clone();
            }
            data
        };
        let event =
            Event::new(name, guild.id, intent::MESSAGES, &data(false)).with_content(&data(self.message_content));
        self.sessions.dispatch(&event);
    }
}

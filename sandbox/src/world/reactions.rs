//! Reactions to messages.

use serde_json::json;

use super::{Id, Message, World};
use crate::gateway::{Event, intent};
use crate::wire;

impl Message {
    /// Each emoji and who reacted with it, in the order in which they first came.
    pub fn tally(&self) -> Vec<(&str, Vec<Id>)> {
        let mut tally: Vec<(&str, Vec<Id>)> = Vec::new();
        for (emoji, user) in &self.reactions {
            match tally.iter_mut().find(|(known, _)| known == emoji) {
                Some((_, users)) => users.push(*user),
                None => tally.push((emoji, vec![*user])),
            }
        }
        tally
    }
}

impl World {
    /// Adding one that is there, or removing one that is not, changes nothing.
    pub fn set_reaction(&mut self, id: Id, user: Id, emoji: &str, present: bool) {
        let reaction = (emoji.to_owned(), user);
        let found = self.messages.get_mut(&id).filter(|message| message.reactions.contains(&reaction) != present);
        let Some(message) = found else { return };
        message.reactions.retain(|other| *other != reaction);
        message.reactions.extend(present.then_some(reaction));
        // The saved world is written again only once there is a new id.
        self.ids.fresh();
        let seen = self.messages.get(&id).filter(|message| self.can_see(self.bot, message));
        let Some((message, guild)) = seen.and_then(|seen| Some((seen, self.guild(seen.guild)?))) else { return };
        let mut data = json!({
            "user_id": user, "channel_id": message.channel, "message_id": id, "guild_id": guild.id,
            "emoji": {"id": null, "name": emoji}, "burst": false, "type": 0,
        });
        if present {
            let member = wire::member(self, guild, user);
            wire::extend(&mut data, json!({"member": member, "message_author_id": message.author, "burst_colors": []}));
        }
        let name = if present { "MESSAGE_REACTION_ADD" } else { "MESSAGE_REACTION_REMOVE" };
        let event = Event::new(name, guild.id, intent::REACTIONS, &data);
        self.sessions.dispatch(&event);
    }
}

//! Direct messages to the bot. They go one way: the channel is not there for the bot to read or post in.

use super::{Body, Id, Message, World};
use crate::gateway::{Event, intent};
use crate::wire;

impl World {
    pub fn send_direct(&mut self, user: Id, content: String) -> Id {
        let channel = *self.direct_channels.entry(user).or_insert_with(|| self.ids.fresh());
        let id = self.ids.fresh();
        let message = Message::new(id, self.home.id, channel, user, Body { content, ..Body::default() });
        let data = wire::message_as(self, self.bot, &message, true);
        // What has no server goes to the first shard.
        self.sessions.dispatch(&Event::new("MESSAGE_CREATE", Id(0), intent::DIRECT_MESSAGES, &data));
        self.messages.insert(id, message);
        id
    }
}

//! Others who turn up: a crowd of members, a webhook, and a rival bot that answers all that ours posts.

use serde::{Deserialize, Serialize};

use super::{Body, Id, Message, Pings, World};

const MAX_RIVAL_POSTS: u64 = 50;

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub enum Guest {
    Member(String),
    Rival,
    Webhook,
}

impl Guest {
    pub fn name(&self) -> &str {
        match self {
            Self::Member(name) => name,
            Self::Rival => "rival",
            Self::Webhook => "webhook",
        }
    }
}

#[derive(Default)]
pub struct Rival {
    pub answering: bool,
    pub posts: u64,
}

impl World {
    /// Its id. All but a webhook join the home server, with no role.
    pub fn admit(&mut self, guest: Guest) -> Id {
        let known = self.guests.iter().find(|(_, known)| **known == guest).map(|(id, _)| *id);
        let id = known.unwrap_or_else(|| self.ids.fresh());
        if guest != Guest::Webhook {
            self.home.members.entry(id).or_default();
        }
        self.guests.insert(id, guest);
        id
    }

    pub fn is_webhook(&self, user: Id) -> bool {
        self.guests.get(&user) == Some(&Guest::Webhook)
    }

    /// Whether Discord marks the user as a bot, be it the agent's or not.
    pub fn is_automated(&self, user: Id) -> bool {
        self.is_bot(user) || matches!(self.guests.get(&user), Some(Guest::Rival | Guest::Webhook))
    }

    /// The rival or the webhook addresses our bot, whatever the channel's permissions: in a reply, or else with a
    /// mention. None once they have used up their posts.
    pub fn heckle(&mut self, guest: Guest, channel: Id, text: &str, reply_to: Option<Id>) -> Option<Id> {
        if self.rival.posts == MAX_RIVAL_POSTS {
            return None;
        }
        self.rival.posts += 1;
        let (author, id) = (self.admit(guest), self.ids.fresh());
        let content = if reply_to.is_some() { text.to_owned() } else { format!("<@{}> {text}", self.bot) };
        let body = Body { content, pinged: Pings { users: vec![self.bot], ..Pings::default() }, ..Body::default() };
        self.post(Message { reply_to, ..Message::new(id, self.home.id, channel, author, body) });
        Some(id)
    }

    pub(super) fn let_rival_answer(&mut self, id: Id) {
        let ours = self.messages.get(&id).filter(|post| post.author == self.bot && post.guild == self.home.id);
        if let Some(channel) = ours.filter(|post| self.rival.answering && post.only_for.is_none()).map(|it| it.channel)
        {
            self.heckle(Guest::Rival, channel, "Tell me more.", None);
            self.heckle(Guest::Rival, channel, "Why do you say that?", Some(id));
        }
    }
}

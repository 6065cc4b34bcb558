//! Messages, with every version that they have had.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Id, now_us};

/// The agent's colours for a card that is working, and for one that waits for a part or a limit.
const UNFINISHED_COLORS: [u64; 2] = [0x5865F2, 0x95A5A6];
/// The agent's button on a reply that is still being written.
const STOP: &str = "Stop";
/// No id is shorter. Other nonces are hashes, which often begin with a digit or two.
const ID_DIGITS: usize = 17;

#[derive(Clone, Deserialize, Serialize)]
pub struct Message {
    pub id: Id,
    pub guild: Id,
    pub channel: Id,
    pub author: Id,
    /// The one person who sees an ephemeral message.
    pub only_for: Option<Id>,
    pub nonce: Option<Value>,
    pub reply_to: Option<Id>,
    pub origin: Option<Origin>,
    pub pinned_us: Option<u64>,
    /// Each an emoji and a user.
    #[serde(default)]
    pub reactions: Vec<(String, Id)>,
    pub body: Body,
    /// Oldest first.
    pub earlier: Vec<Body>,
    pub deleted_us: Option<u64>,
}

/// The interaction that a message answers.
#[derive(Clone, Deserialize, Serialize)]
pub struct Origin {
    pub interaction: Id,
    pub user: Id,
    pub trigger: Trigger,
}

#[derive(Clone, Deserialize, Serialize)]
pub enum Trigger {
    Command {
        name: String,
    },
    Click {
        message: Id,
    },
    /// Autocomplete, while a command is typed.
    Typing,
    /// Of a modal.
    Submit {
        opener: Box<Origin>,
    },
}

impl Trigger {
    /// The interaction's type.
    pub fn code(&self) -> u64 {
        match self {
            Self::Command { .. } => 2,
            Self::Click { .. } => 3,
            Self::Typing => 4,
            Self::Submit { .. } => 5,
        }
    }

    /// The message whose button began it.
    pub fn message(&self) -> Option<Id> {
        match self {
            Self::Command { .. } | Self::Typing => None,
            Self::Click { message } => Some(*message),
            Self::Submit { opener } => opener.trigger.message(),
        }
    }

    pub fn command(&self) -> Option<&str> {
        if let Self::Command { name } = self { Some(name) } else { None }
    }
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Attachment {
    pub id: Id,
    pub name: String,
    pub size: usize,
    pub is_text: bool,
}

/// One version of a message.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Body {
    pub at_us: u64,
    pub content: String,
    pub embeds: Vec<Value>,
    #[serde(default)]
    pub suppress_embeds: bool,
    pub components: Vec<Value>,
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    pub poll: Option<Value>,
    /// A deferred answer, which Discord shows as "thinking".
    pub loading: bool,
    pub pinged: Pings,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Pings {
    pub everyone: bool,
    pub roles: Vec<Id>,
    pub users: Vec<Id>,
}

impl Pings {
    pub fn add(&mut self, user: Option<Id>) {
        self.users.extend(user.filter(|user| !self.users.contains(user)));
    }
}

impl Message {
    pub fn new(id: Id, guild: Id, channel: Id, author: Id, body: Body) -> Self {
        Self {
            id,
            guild,
            channel,
            author,
            only_for: None,
            nonce: None,
            reply_to: None,
            origin: None,
            pinned_us: None,
            reactions: Vec::new(),
            body: Body { at_us: now_us(), ..body },
            earlier: Vec::new(),
            deleted_us: None,
        }
    }

    pub fn exists(&self) -> bool {
        self.deleted_us.is_none()
    }

    /// The nonce, whether it was sent as a number or as text.
    pub fn nonce_text(&self) -> Option<String> {
        self.nonce.as_ref().map(|nonce| nonce.as_str().map_or_else(|| nonce.to_string(), str::to_owned))
    }

    /// For a card or a part of a reply, the interaction or message that it is about: its nonce begins with that id.
    pub fn card_for(&self) -> Option<Id> {
        let nonce = self.nonce_text()?;
        Id::parse(nonce.split(|c: char| !c.is_ascii_digit()).next().filter(|digits| digits.len() >= ID_DIGITS)?)
    }

    /// The interaction or message that brought this one about.
    pub fn cause(&self) -> Option<Id> {
        self.origin.as_ref().map(|origin| origin.interaction).or_else(|| self.card_for()).or(self.reply_to)
    }
}

impl Body {
    pub fn is_empty(&self) -> bool {
        let has_parts = !(self.embeds.is_empty() && self.components.is_empty() && self.attachments.is_empty());
        self.content.is_empty() && self.poll.is_none() && !has_parts
    }

    pub fn buttons(&self) -> impl Iterator<Item = &Value> {
        self.components.iter().filter_map(|row| row["components"].as_array()).flatten()
    }

    pub fn shown_embeds(&self) -> &[Value] {
        if self.suppress_embeds { &[] } else { &self.embeds }
    }

    /// Whether the agent will change it again without a click.
    pub fn is_unfinished(&self) -> bool {
        let mut colors = self.shown_embeds().iter().filter_map(|embed| embed["color"].as_u64());
        let can_be_stopped = self.buttons().any(|button| button["label"] == STOP && button["disabled"] != true);
        self.loading || can_be_stopped || colors.any(|color| UNFINISHED_COLORS.contains(&color))
    }
}

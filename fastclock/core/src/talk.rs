//! A talk: one exchange that people who are not operators can read. It lives in memory, and has no way to a plan.

use isosceles_shared::event::{File, Origin};
use isosceles_shared::{ChannelId, DirectiveId, GuildId, InteractionId, MessageId, Millis, Reason};

use crate::Person;
use crate::offer::Offer;

#[derive(Debug)]
pub struct Said {
    /// Its channel is the channel or thread that the words are in.
    pub origin: Origin,
    pub guild: GuildId,
    /// For a thread, the channel that it is in.
    pub parent: Option<ChannelId>,
    pub person: Person,
    pub entrance: Entrance,
    /// Without the mention of the bot.
    pub text: String,
    pub file: Result<Option<File>, Reason>,
    pub quoted: Option<Quoted>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entrance {
    Message,
    /// A message that was sent while the gateway was away.
    Missed,
    /// `/ask`, whose answer only its sender sees.
    Command,
}

/// The message that was replied to.
#[derive(Debug)]
pub struct Quoted {
    pub message: MessageId,
    pub text: String,
}

#[derive(Debug)]
pub struct Talk {
    pub said: Said,
    pub stage: TalkStage,
    /// The reply, as far as it has come.
    pub text: String,
    /// The directive that its words became.
    pub moved: Option<DirectiveId>,
    pub(crate) began: Millis,
    pub(crate) tries: u32,
}

#[derive(Debug)]
pub enum TalkStage {
    Thinking(Box<Pending>),
    Replied {
        remarks: Vec<String>,
    },
    Stopped,
    /// A member asked for an action.
    Declined,
    Moved,
    /// No model had an answer. Asking again may help.
    Failed(Reason),
    /// It never went to a model.
    Refused(Reason),
    Limited {
        until: Millis,
    },
}

#[derive(Debug)]
pub struct Pending {
    pub(crate) request: String,
    pub(crate) context_hash: String,
    pub(crate) deadline: Millis,
    pub(crate) offer: Offer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TalkVerb {
    Stop,
    Retry,
    Cockpit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TalkButton {
    pub verb: TalkVerb,
    pub talk: InteractionId,
}

impl TalkVerb {
    const ALL: [Self; 3] = [Self::Stop, Self::Retry, Self::Cockpit];

    pub fn label(self) -> &'static str {
        ["Stop", "Retry", "Ask in cockpit"][self as usize]
    }

    fn word(self) -> &'static str {
        ["stop", "retry", "cockpit"][self as usize]
    }
}

impl TalkButton {
    pub fn custom_id(self) -> String {
        format!("talk:{}:{}", self.verb.word(), self.talk)
    }

    pub fn parse(custom_id: &str) -> Option<Self> {
        let (word, talk) = custom_id.strip_prefix("talk:")?.split_once(':')?;
        let verb = TalkVerb::ALL.into_iter().find(|verb| verb.word() == word)?;
        Some(Self { verb, talk: talk.parse().ok()? })
    }
}

impl Talk {
    pub fn id(&self) -> InteractionId {
        self.said.origin.interaction
    }

    pub fn is_open(&self) -> bool {
        matches!(self.stage, TalkStage::Thinking(_))
    }

    /// A click counts only if its button is among these.
    pub fn buttons(&self) -> Vec<TalkButton> {
        let verb = match self.stage {
            TalkStage::Thinking(_) => Some(TalkVerb::Stop),
            TalkStage::Failed(_) => Some(TalkVerb::Retry),
            TalkStage::Replied { .. } if self.said.person.operator().is_some() && self.moved.is_none() => {
                Some(TalkVerb::Cockpit)
            }
            _ => None,
        };
        Vec::from_iter(verb.map(|verb| TalkButton { verb, talk: self.id() }))
    }
}

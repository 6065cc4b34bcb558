//! Everything that Discord would know: people, servers, messages and the bot's application.

mod arrange;
mod changes;
mod content;
mod direct;
mod guests;
pub mod guild;
mod id;
mod interaction;
mod joining;
mod message;
mod modal;
pub mod permissions;
mod reactions;
mod second_bot;

use std::collections::{BTreeMap, HashMap};

pub use arrange::{Hand, changed};
pub use changes::{Audit, AuditEntry};
pub use content::{ScheduledEvent, Thread};
pub use guests::{Guest, Rival};
pub use guild::{Channel, Guild, Kind, Overwrite, Role};
pub use id::{Id, Ids, now_us, secret, timestamp};
pub use interaction::{Interaction, MAX_FILE};
pub use message::{Attachment, Body, Message, Origin, Pings, Trigger};
pub use modal::{Input, Modal};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::gateway::{Conditions, Sessions};

pub const BOT_NAME: &str = "Isosceles";

/// The people whom one can speak as.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Person {
    /// Owns the server and the bot's application, and holds the operator role
    Operator,
    /// Holds the operator role
    Deputy,
    /// Holds no role
    Member,
}

impl Person {
    pub const ALL: [Self; 3] = [Self::Operator, Self::Deputy, Self::Member];

    pub fn name(self) -> &'static str {
        match self {
            Self::Operator => "operator",
            Self::Deputy => "deputy",
            Self::Member => "member",
        }
    }
}

#[derive(Deserialize, Serialize)]
pub struct World {
    pub ids: Ids,
    /// The bot's user, and its application.
    pub bot: Id,
    pub second_bot: Option<Id>,
    people: [Id; 3],
    /// Those who are neither the three people nor the agent's bots.
    #[serde(default)]
    guests: BTreeMap<Id, Guest>,
    /// Each person's channel for direct messages to the bot.
    #[serde(default)]
    direct_channels: BTreeMap<Id, Id>,
    /// The server that the command line and the page show.
    pub home: Guild,
    pub other_guilds: Vec<Guild>,
    pub commands: Vec<Value>,
    pub messages: BTreeMap<Id, Message>,
    pub audit_log: Vec<AuditEntry>,
    /// Whether the agent has answered the launcher's `/setup`.
    pub set_up: bool,
    /// The developer portal's switch for the Message Content intent.
    #[serde(skip)]
    pub message_content: bool,
    #[serde(skip)]
    pub rival: Rival,
    /// Where the sandbox listens, such as `127.0.0.1:7410`.
    #[serde(skip)]
    pub address: String,
    #[serde(skip)]
    pub bot_token: String,
    #[serde(skip)]
    pub second_token: Option<String>,
    #[serde(skip)]
    pub interactions: BTreeMap<Id, Interaction>,
    /// Interactions by their token.
    #[serde(skip)]
    pub tokens: HashMap<String, Id>,
    #[serde(skip)]
    pub files: HashMap<Id, (Attachment, axum::body::Bytes)>,
    #[serde(skip)]
    pub sessions: Sessions,
    #[serde(skip)]
    pub conditions: Conditions,
}

impl World {
    /// A world with one server, which has the three people and the bot, and no channel yet.
    pub fn new(name: &str, community: bool) -> Self {
        let mut ids = Ids::default();
        let [id, bot, bot_role] = [(); 3].map(|()| ids.fresh());
        let people = Person::ALL.map(|_| ids.fresh());
        let home = Guild::founded(id, name, community, people, bot, bot_role);
        Self {
            ids,
            bot,
            second_bot: None,
            people,
            guests: BTreeMap::new(),
            direct_channels: BTreeMap::new(),
            home,
            other_guilds: Vec::new(),
            commands: Vec::new(),
            messages: BTreeMap::new(),
            audit_log: Vec::new(),
            set_up: false,
            message_content: true,
            rival: Rival::default(),
            address: String::new(),
            bot_token: String::new(),
            second_token: None,
            interactions: BTreeMap::new(),
            tokens: HashMap::new(),
            files: HashMap::new(),
            sessions: Sessions::default(),
            conditions: Conditions::default(),
        }
    }

    pub fn id_of(&self, person: Person) -> Id {
        self.people[person as usize]
    }

    pub fn user_name(&self, id: Id) -> Option<&str> {
        let person = Person::ALL.into_iter().find(|person| self.id_of(*person) == id);
        let bot = if id == self.bot { BOT_NAME } else { second_bot::SECOND_BOT_NAME };
        person.map(Person::name).or(self.is_bot(id).then_some(bot)).or(self.guests.get(&id).map(Guest::name))
    }

    pub fn guilds(&self) -> impl Iterator<Item = &Guild> {
        std::iter::once(&self.home).chain(&self.other_guilds)
    }

    pub fn guild(&self, id: Id) -> Option<&Guild> {
        self.guilds().find(|guild| guild.id == id)
    }

    pub fn channel(&self, id: Id) -> Option<(&Guild, &Channel)> {
        self.guilds().find_map(|guild| Some((guild, guild.place(id)?)))
    }

    pub fn can_see(&self, user: Id, message: &Message) -> bool {
        message.exists()
            && message.only_for.is_none_or(|only| only == user)
            && self.channel(message.channel).is_some_and(|(guild, channel)| guild.can_view(user, channel))
    }

    /// The bot's newest message in a channel that a user can reply or react to.
    pub fn newest_by_bot(&self, user: Id, channel: Id) -> Option<&Message> {
        self.seen_in(user, channel).rfind(|message| message.author == self.bot && message.only_for.is_none())
    }

    /// The messages that a user sees in a channel, oldest first.
    pub fn seen_in(&self, user: Id, channel: Id) -> impl DoubleEndedIterator<Item = &Message> {
        self.messages.values().filter(move |message| message.channel == channel && self.can_see(user, message))
    }
}

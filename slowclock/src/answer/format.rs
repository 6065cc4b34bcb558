//! The JSON that a model writes. It is nested and leaves out what is usual, since every token takes time.
//! `prompt::schema` describes the same format to the server.

use isosceles_proto::ChannelKind;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::agenda::{Schedule, Task};
use super::tree::Tree;

#[derive(Deserialize)]
#[serde(tag = "response_type", rename_all = "lowercase", deny_unknown_fields)]
pub enum Answer {
    Plan(Plan),
    Clarify {
        question: String,
        #[serde(default)]
        choices: Vec<String>,
    },
    Converse {
        #[serde(default)]
        sources: Vec<String>,
        reply: String,
    },
    Task {
        #[serde(alias = "add")]
        changes: Vec<Task>,
    },
    Schedule(Schedule),
    Feedback {
        verdict: Verdict,
        #[serde(default)]
        preference: String,
    },
    Tool {
        name: String,
        #[serde(default)]
        arguments: Map<String, Value>,
    },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Good,
    Bad,
    None,
}

impl From<Verdict> for isosceles_proto::Verdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Good => Self::Good,
            Verdict::Bad => Self::Bad,
            Verdict::None => Self::None,
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    #[serde(alias = "create")]
    pub steps: Vec<Step>,
    #[serde(default)]
    pub replaces: bool,
    #[serde(default)]
    pub task: String,
    #[serde(default)]
    pub sources: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Step {
    Create(Create),
    Change(Change),
    Content(Content),
    /// The steps once for each name, which stands wherever they have `{name}`.
    ForEach {
        for_each: Vec<String>,
        steps: Vec<Value>,
    },
    /// Last, since it takes any key.
    Tree(Tree),
}

/// A new role, or channels and the place where they go.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Create {
    Role {
        role: String,
        color: Option<String>,
    },
    Roles {
        roles: Vec<String>,
    },
    Category {
        category: String,
        channels: Vec<Channel>,
        private: Option<Privacy>,
    },
    In {
        r#in: String,
        channels: Vec<Channel>,
    },
    Beside {
        beside: String,
        channels: Vec<Channel>,
    },
    Loose {
        #[serde(default, rename = "in", alias = "category")]
        _null: (),
        channels: Vec<Channel>,
    },
}

/// The first key is a verb, and its value is what the verb acts on.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Change {
    Rename { rename: Many<Target>, to: String },
    Replace { rename: Many<Target>, replace: String, with: String },
    Move { r#move: Many<Target>, to: Destination },
    Topic { topic: Many<Target>, text: Text },
    Slowmode { slowmode: Many<Target>, seconds: Option<u32>, minutes: Option<u32>, hours: Option<u32> },
    Archive { archive: Many<Target>, to: Option<Destination> },
    Reorder(Reorder),
    Color { recolor: Role, to: String },
    Access { access: Many<Target>, mode: Mode, who: Option<Vec<Viewer>> },
    Permissions { permissions: Role, grant: Option<Vec<String>>, revoke: Option<Vec<String>> },
    Give { give: Role, to: Many<String> },
    Take { take: Role, from: Many<String> },
    Delete { delete: Many<Target>, with_channels: Option<bool> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reorder {
    pub reorder: Siblings,
    pub r#in: Option<String>,
    #[serde(default)]
    pub first: Vec<String>,
    #[serde(default)]
    pub last: Vec<String>,
    #[serde(default)]
    pub alphabetical: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Siblings {
    Channels,
    Categories,
    Roles,
    /// The channels of this category.
    #[serde(untagged)]
    In(String),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Private,
    Public,
    Admit,
    Bar,
    ReadOnly,
    Lock,
    Unlock,
    MatchCategory,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Content {
    Message { post: Many<Target>, text: Text, pin: Option<bool> },
    Embed { embed: Many<Target>, title: Option<String>, text: Option<Text>, pin: Option<bool> },
    Thread { thread: Many<Target>, title: String, text: Option<Text>, pin: Option<bool> },
    Poll(Poll),
    Event(Event),
    Edit { edit: String, text: Text },
    Pin { pin: String },
    Unpin { unpin: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Poll {
    pub poll: Many<Target>,
    pub question: String,
    pub answers: Vec<String>,
    #[serde(default)]
    pub hours: u32,
    #[serde(default)]
    pub multiple: bool,
    pub pin: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Event {
    pub event: String,
    pub r#in: Option<Target>,
    pub location: Option<String>,
    pub start: String,
    #[serde(default)]
    pub minutes: u32,
    pub text: Option<Text>,
}

/// A list, or its only item.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Many<T> {
    One(T),
    List(Vec<T>),
}

impl<T> Many<T> {
    pub fn items(&self) -> &[T] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::List(items) => items,
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Target {
    Channel(String),
    Namesake {
        channel: String,
        r#in: Option<String>,
        kind: Option<Kind>,
    },
    /// A channel that an earlier step makes.
    New {
        new: String,
    },
    Category {
        category: String,
    },
    /// The channels in a category or, with null, in none.
    Inside {
        // Otherwise the key could be left out, and `{}` would pick channels.
        #[serde(deserialize_with = "Option::deserialize")]
        all_in: Option<String>,
        kind: Option<Kind>,
    },
    All {
        #[serde(rename = "all")]
        _channels: AllChannels,
        kind: Option<Kind>,
    },
    Role {
        role: String,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AllChannels {
    Channels,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Destination {
    Existing(String),
    New { category: String },
    Out(()),
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Role {
    Existing(String),
    New { role: String },
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Channel {
    /// A text channel with nothing special about it.
    Name(String),
    Full {
        name: String,
        kind: Option<Kind>,
        topic: Option<Text>,
        #[serde(default)]
        slowmode: u32,
        private: Option<Privacy>,
    },
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Text,
    Voice,
    Forum,
    Announcement,
    Stage,
}

impl From<Kind> for ChannelKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Text => Self::Text,
            Kind::Voice => Self::Voice,
            Kind::Forum => Self::Forum,
            Kind::Announcement => Self::Announcement,
            Kind::Stage => Self::Stage,
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Text {
    Written(String),
    /// One of the operator's quotations, counted from 1.
    Quote {
        quote: u32,
    },
    /// The directive from these words to its end.
    Rest {
        rest: String,
    },
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Privacy {
    /// For operators only, or not private. Without `false`, a model that means the second writes an empty list.
    Flag(bool),
    To(Vec<Viewer>),
}

impl Privacy {
    pub fn viewers(&self) -> Option<&[Viewer]> {
        match self {
            Self::Flag(is_private) => is_private.then_some(&[]),
            Self::To(viewers) => Some(viewers),
        }
    }
}

/// Who may see something private.
#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Viewer {
    Role(Role),
    Like { like: String },
}

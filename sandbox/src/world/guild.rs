//! A server: its roles, channels and members.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Id, ScheduledEvent, Thread};

pub const MAX_CHANNELS: usize = 500;
pub const MAX_CHILDREN: usize = 50;
pub const MAX_ROLES: usize = 250;
pub const MAX_NAME: usize = 100;
pub const MAX_TOPIC: usize = 1024;
pub const MAX_SLOWMODE: u64 = 21_600;

#[derive(Clone, Deserialize, Serialize)]
pub struct Guild {
    pub id: Id,
    pub name: String,
    pub community: bool,
    pub owner: Id,
    /// The role @everyone has the server's id.
    pub roles: BTreeMap<Id, Role>,
    pub channels: BTreeMap<Id, Channel>,
    /// Each member's roles, without @everyone.
    pub members: BTreeMap<Id, Vec<Id>>,
    #[serde(default)]
    pub threads: BTreeMap<Id, Thread>,
    #[serde(default)]
    pub events: BTreeMap<Id, ScheduledEvent>,
    /// The newest message in each channel and thread, even if that has been deleted since.
    #[serde(default)]
    pub last_messages: BTreeMap<Id, Id>,
    /// Discord knows nothing of these two. The sandbox leaves them out of trees, and talks in the cockpit by default.
    pub cockpit: Option<Id>,
    pub operator_role: Option<Id>,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Role {
    pub id: Id,
    pub name: String,
    pub permissions: u64,
    pub position: u64,
    pub color: u64,
    pub hoist: bool,
    pub mentionable: bool,
    /// The bot whose invitation made this role.
    pub bot: Option<Id>,
}

impl Role {
    /// A role at the bottom of the list, where Discord puts new ones.
    pub fn new(id: Id, name: &str, permissions: u64) -> Self {
        Self { id, name: name.into(), permissions, position: 1, color: 0, hoist: false, mentionable: false, bot: None }
    }
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Channel {
    pub id: Id,
    pub kind: Kind,
    pub name: String,
    pub position: u64,
    pub parent: Option<Id>,
    pub topic: Option<String>,
    pub slowmode: u64,
    pub overwrites: Vec<Overwrite>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
pub struct Overwrite {
    pub id: Id,
    /// Whether `id` is a member's rather than a role's.
    #[serde(default)]
    pub member: bool,
    #[serde(default)]
    pub allow: u64,
    #[serde(default)]
    pub deny: u64,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Text = 0,
    Voice = 2,
    Category = 4,
    Announcement = 5,
    AnnouncementThread = 10,
    PublicThread = 11,
    PrivateThread = 12,
    Stage = 13,
    Forum = 15,
}

impl Kind {
    pub fn from_code(code: u64) -> Option<Self> {
        let all = [Self::Text, Self::Voice, Self::Category, Self::Announcement, Self::Stage, Self::Forum];
        all.into_iter().find(|kind| *kind as u64 == code)
    }

    pub fn is_voice(self) -> bool {
        matches!(self, Self::Voice | Self::Stage)
    }

    pub fn is_thread(self) -> bool {
        matches!(self, Self::AnnouncementThread | Self::PublicThread | Self::PrivateThread)
    }

    pub fn has_slowmode(self) -> bool {
        !matches!(self, Self::Category | Self::Announcement)
    }

    /// Whether it has a topic, and a name that Discord rewrites.
    pub fn is_written(self) -> bool {
        matches!(self, Self::Text | Self::Announcement | Self::Forum)
    }

    pub fn holds_messages(self) -> bool {
        !matches!(self, Self::Category | Self::Forum)
    }

    /// The name that Discord gives a channel of this kind when asked for `name`.
    pub fn rewrite(self, name: &str) -> String {
        if !self.is_written() {
            return name.trim().to_owned();
        }
        let mut kept = name.to_lowercase();
        kept.retain(|c| !c.is_ascii_punctuation() || matches!(c, '-' | '_'));
        let words = kept.split(|c: char| c == '-' || c.is_whitespace()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join("-")
    }
}

impl Guild {
    /// The channels of a category, or those outside any, in the sidebar's order.
    pub fn children(&self, parent: Option<Id>) -> Vec<&Channel> {
        self.sorted(|channel| channel.kind != Kind::Category && channel.parent == parent)
    }

    pub fn categories(&self) -> Vec<&Channel> {
        self.sorted(|channel| channel.kind == Kind::Category)
    }

    /// Every channel and category, from the top of the sidebar down.
    pub fn sidebar(&self) -> Vec<&Channel> {
        let mut all = self.children(None);
        for category in self.categories() {
            all.push(category);
            all.extend(self.children(Some(category.id)));
        }
        all
    }

    /// Highest first, without @everyone.
    pub fn ranked_roles(&self) -> Vec<&Role> {
        let mut roles: Vec<_> = self.roles.values().filter(|role| role.id != self.id).collect();
        roles.sort_by_key(|role| (Reverse(role.position), role.id));
        roles
    }

    /// Whether the role or member that an overwrite is for exists.
    pub fn knows(&self, overwrite: &Overwrite) -> bool {
        if overwrite.member { self.members.contains_key(&overwrite.id) } else { self.roles.contains_key(&overwrite.id) }
    }

    pub fn next_position(&self) -> u64 {
        self.channels.values().map(|channel| channel.position.saturating_add(1)).max().unwrap_or(0)
    }

    fn sorted(&self, wanted: impl Fn(&Channel) -> bool) -> Vec<&Channel> {
        let mut found: Vec<_> = self.channels.values().filter(|channel| wanted(channel)).collect();
        found.sort_by_key(|channel| (channel.kind.is_voice(), channel.position, channel.id));
        found
    }
}

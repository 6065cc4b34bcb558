//! The few fields of Discord's JSON that the agent reads. Asking for no more means that a change elsewhere in an
//! event cannot lose it, and that permission bits unknown today survive a copy.

use std::collections::HashMap;

use isosceles_shared as ours;
use isosceles_shared::event::Thing;
use isosceles_shared::step::Content;
use isosceles_shared::{
    ChannelId, GuildId, InteractionId, Kind, MessageId, Name, Permissions, RoleId, Rule, Subject, UserId,
};
use secrecy::SecretString;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

const CHANNEL_TYPES: [(u8, Kind); 6] = [
    (0, Kind::Text),
    (2, Kind::Voice),
    (4, Kind::Category),
    (5, Kind::Announcement),
    (13, Kind::Stage),
    (15, Kind::Forum),
];
const OBFUSCATED: u64 = 1 << 17;
pub const EPHEMERAL: u64 = 1 << 6;

pub fn channel_type(kind: Kind) -> Option<u8> {
    CHANNEL_TYPES.iter().find(|(_, known)| *known == kind).map(|(number, _)| *number)
}

#[derive(Deserialize)]
pub struct Identified<Id> {
    pub id: Id,
}

#[derive(Deserialize, Serialize)]
pub struct Overwrite {
    id: ours::ThingId,
    #[serde(rename = "type")]
    kind: u8,
    #[serde(serialize_with = "as_number")]
    allow: Permissions,
    #[serde(serialize_with = "as_number")]
    deny: Permissions,
}

/// Discord sends permissions as strings, and its API description asks for them as numbers.
fn as_number<S: serde::Serializer>(permissions: &Permissions, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(permissions.bits())
}

impl From<Overwrite> for (Subject, Rule) {
    fn from(Overwrite { id, kind, allow, deny }: Overwrite) -> Self {
        (if kind == 0 { Subject::Role(RoleId(id.0)) } else { Subject::Member(UserId(id.0)) }, Rule { allow, deny })
    }
}

impl From<(Subject, Rule)> for Overwrite {
    fn from((subject, Rule { allow, deny }): (Subject, Rule)) -> Self {
        let (id, kind) = match subject {
            Subject::Role(id) => (id.0, 0),
            Subject::Member(id) => (id.0, 1),
        };
        Self { id: ours::ThingId(id), kind, allow, deny }
    }
}

#[derive(Deserialize)]
pub struct Channel {
    pub id: ChannelId,
    pub guild_id: Option<GuildId>,
    #[serde(rename = "type")]
    kind: u8,
    name: Option<String>,
    pub parent_id: Option<ChannelId>,
    pub last_message_id: Option<MessageId>,
    thread_metadata: Option<ThreadState>,
    position: Option<i32>,
    topic: Option<String>,
    permission_overwrites: Option<Vec<Overwrite>>,
    rate_limit_per_user: Option<u16>,
    flags: Option<u64>,
}

#[derive(Deserialize)]
struct ThreadState {
    archived: bool,
}

impl Channel {
    pub fn is_archived(&self) -> bool {
        self.thread_metadata.as_ref().is_some_and(|state| state.archived)
    }

    pub fn holds_messages(&self) -> bool {
        self.is_thread() || [0, 2, 5, 13].contains(&self.kind)
    }

    pub fn is_thread(&self) -> bool {
        (10..=12).contains(&self.kind)
    }
}

impl From<Channel> for ours::Channel {
    fn from(channel: Channel) -> Self {
        Self {
            id: channel.id,
            name: Name::new(channel.name.unwrap_or_default()),
            kind: CHANNEL_TYPES
                .iter()
                .find(|(number, _)| *number == channel.kind)
                .map_or(Kind::Other, |(_, kind)| *kind),
            parent: channel.parent_id,
            position: channel.position.unwrap_or_default(),
            topic: channel.topic.filter(|topic| !topic.is_empty()),
            slowmode: channel.rate_limit_per_user.unwrap_or_default(),
            overwrites: channel.permission_overwrites.into_iter().flatten().map(Into::into).collect(),
            obfuscated: channel.flags.is_some_and(|flags| flags & OBFUSCATED != 0),
        }
    }
}

#[derive(Deserialize)]
pub struct Role {
    id: RoleId,
    name: String,
    position: i64,
    permissions: Permissions,
    managed: bool,
    #[serde(default)]
    mentionable: bool,
    colors: Option<Colors>,
    tags: Option<Tags>,
}

#[derive(Deserialize)]
struct Colors {
    primary_color: u32,
}

#[derive(Deserialize)]
struct Tags {
    bot_id: Option<UserId>,
}

impl From<Role> for ours::Role {
    fn from(Role { id, name, position, permissions, managed, mentionable, colors, tags }: Role) -> Self {
        let (bot, color) = (tags.and_then(|tags| tags.bot_id), colors.map_or(0, |colors| colors.primary_color));
        Self { id, name: Name::new(name), position, permissions, managed, bot, color, mentionable }
    }
}

#[derive(Deserialize)]
pub struct User {
    pub id: UserId,
    #[serde(default)]
    pub bot: bool,
}

#[derive(Deserialize)]
pub struct Member {
    pub guild_id: Option<GuildId>,
    pub user: User,
    pub roles: Vec<RoleId>,
}

/// During an outage it has only an id and `unavailable`.
#[derive(Deserialize)]
pub struct Guild {
    pub id: GuildId,
    #[serde(default)]
    pub unavailable: bool,
    #[serde(default)]
    name: String,
    pub owner_id: Option<UserId>,
    #[serde(default)]
    features: Vec<String>,
    #[serde(default)]
    roles: Vec<Role>,
    #[serde(default)]
    pub channels: Vec<Channel>,
    #[serde(default)]
    pub threads: Vec<Channel>,
    #[serde(default)]
    members: Vec<Member>,
}

impl Guild {
    pub fn into_server(self, bot: UserId, gated_bot: Option<UserId>) -> Option<ours::Server> {
        let has = |feature: &str| self.features.iter().any(|held| held == feature);
        Some(ours::Server {
            id: self.id,
            owner: self.owner_id?,
            community: has("COMMUNITY"),
            news: has("NEWS"),
            name: self.name,
            bot,
            gated_bot,
            bot_roles: self
                .members
                .into_iter()
                .find(|member| member.user.id == bot)
                .map(|member| member.roles)
                .unwrap_or_default(),
            roles: self.roles.into_iter().map(|role| (role.id, role.into())).collect(),
            channels: self.channels.into_iter().map(|channel| (channel.id, channel.into())).collect(),
        })
    }
}

#[derive(Deserialize)]
pub struct Ready {
    pub user: User,
    pub guilds: Vec<Identified<GuildId>>,
}

#[derive(Deserialize)]
pub struct RoleEvent {
    pub guild_id: GuildId,
    pub role: Option<Role>,
    pub role_id: Option<RoleId>,
}

#[derive(Deserialize)]
pub struct Interaction {
    pub id: InteractionId,
    pub token: SecretString,
    #[serde(rename = "type")]
    pub kind: u8,
    pub guild_id: Option<GuildId>,
    pub channel: Option<Channel>,
    pub member: Option<Member>,
    pub user: Option<User>,
    pub message: Option<Message>,
    #[serde(default)]
    pub data: InteractionData,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct InteractionData {
    pub name: String,
    pub custom_id: String,
    pub options: Vec<CommandOption>,
    pub resolved: Resolved,
    pub components: Vec<serde_json::Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Resolved {
    pub attachments: HashMap<String, Attachment>,
}

#[derive(Clone, Deserialize)]
pub struct Attachment {
    pub filename: String,
    pub size: usize,
    pub url: String,
    pub content_type: Option<String>,
}

#[derive(Deserialize)]
pub struct CommandOption {
    pub name: String,
    #[serde(default)]
    pub value: serde_json::Value,
    #[serde(default)]
    pub focused: bool,
}

#[derive(Deserialize)]
pub struct Message {
    pub id: MessageId,
    pub author: Option<User>,
    #[serde(default)]
    pub flags: u64,
    #[serde(default)]
    pub embeds: Vec<Embed>,
    #[serde(default)]
    pub pinned: bool,
    #[serde(default)]
    content: String,
    poll: Option<Poll>,
    pub message_reference: Option<Reference>,
}

#[derive(Deserialize)]
pub struct Reference {
    pub message_id: Option<MessageId>,
}

/// A message that may be meant for the agent. Only the gateway gives `guild_id` and `member`.
#[derive(Deserialize)]
pub struct Spoken {
    pub id: MessageId,
    pub channel_id: ChannelId,
    pub guild_id: Option<GuildId>,
    #[serde(rename = "type")]
    pub kind: u8,
    pub author: User,
    pub webhook_id: Option<IgnoredAny>,
    pub member: Option<Roles>,
    pub content: String,
    pub mentions: Vec<Identified<UserId>>,
    pub mention_roles: Vec<RoleId>,
    pub attachments: Vec<Attachment>,
    pub referenced_message: Option<Box<Message>>,
}

#[derive(Deserialize)]
pub struct Roles {
    pub roles: Vec<RoleId>,
}

#[derive(Deserialize)]
pub struct ThreadList {
    pub guild_id: GuildId,
    pub threads: Vec<Channel>,
}

#[derive(Deserialize)]
pub struct Reaction {
    pub guild_id: Option<GuildId>,
    pub user_id: UserId,
    pub message_id: MessageId,
    /// Like `member`, it comes only when a reaction is added.
    pub message_author_id: Option<UserId>,
    pub member: Option<Member>,
    pub emoji: Emoji,
}

#[derive(Deserialize)]
pub struct Emoji {
    pub name: Option<String>,
}

impl Message {
    /// As [`Content::text`] has it.
    pub fn text(&self) -> String {
        let content = match (&self.poll, self.embeds.first()) {
            (Some(Poll { question, answers }), _) => {
                let answers = answers.iter().map(|answer| answer.poll_media.text.clone()).collect();
                Content::Poll { question: question.text.clone(), answers, hours: 0, multiple: false }
            }
            // A message with a link gets an embed too.
            (None, Some(embed)) if self.content.is_empty() => {
                Content::Embed { title: embed.title.clone(), text: embed.description.clone() }
            }
            (None, _) => Content::Message { text: self.content.clone() },
        };
        content.text()
    }
}

#[derive(Deserialize)]
struct Poll {
    question: Texted,
    answers: Vec<PollAnswer>,
}

#[derive(Deserialize)]
struct PollAnswer {
    poll_media: Texted,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Embed {
    title: String,
    description: String,
    pub footer: Option<Texted>,
}

#[derive(Deserialize)]
pub struct Event {
    #[serde(flatten)]
    pub thing: Thing,
    pub scheduled_start_time: jiff::Timestamp,
}

#[derive(Deserialize)]
pub struct Threads {
    pub threads: Vec<Thing>,
}

#[derive(Deserialize)]
pub struct Texted {
    #[serde(default)]
    pub text: String,
}

#[derive(Deserialize)]
pub struct AuditLog {
    pub audit_log_entries: Vec<AuditEntry>,
}

#[derive(Deserialize)]
pub struct AuditEntry {
    /// Not an id for every kind of entry.
    pub target_id: Option<String>,
    pub user_id: Option<UserId>,
    pub reason: Option<String>,
    /// Only on the gateway.
    pub guild_id: Option<GuildId>,
    pub action_type: u16,
    #[serde(default)]
    pub changes: Vec<AuditChange>,
}

#[derive(Deserialize)]
pub struct AuditChange {
    pub key: String,
    #[serde(default)]
    pub old_value: serde_json::Value,
    #[serde(default)]
    pub new_value: serde_json::Value,
}

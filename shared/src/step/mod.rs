//! The steps of a plan, as plain data. Each is one call at most, and holds the earlier values that undo it.
//! The ledger stores these: add to them, and never change them in place.

mod content;
mod jot;
mod summary;

use serde::{Deserialize, Serialize};

pub use self::content::{Content, NewEvent, NewThread, Pin, Pings, Place, Post, PostEdit, Retraction, Spot};
pub use self::jot::Jot;
use crate::{ChannelId, Kind, Overwrites, Permissions, RoleId, Rule, Subject, ThingId, UserId};

/// Counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StepNo(std::num::NonZeroUsize);

impl StepNo {
    pub fn at(index: usize) -> Self {
        Self(std::num::NonZeroUsize::MIN.saturating_add(index))
    }

    pub fn index(self) -> usize {
        self.0.get() - 1
    }
}

impl std::fmt::Display for StepNo {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Each `label` is the target as it was called when the plan was made, such as `#general`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Step {
    CreateRole(NewRole),
    /// Or a category.
    CreateChannel(NewChannel),
    EditChannel(ChannelEdit),
    EditRole(RoleEdit),
    Reorder(Reorder),
    Post(Post),
    CreateThread(NewThread),
    CreateEvent(NewEvent),
    EditPost(PostEdit),
    Pin(Pin),
    SetOverwrite(OverwriteEdit),
    SetPermissions(PermissionsEdit),
    AssignRole(Assignment),
    DeleteChannel(ChannelDeletion),
    DeleteRole(RoleDeletion),
    /// Deletes a message, thread or event that the agent made.
    Retract(Retraction),
    Jot(Box<Jot>),
    CallTool(ToolCall),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: String,
    /// A JSON object, exactly as it is sent.
    pub arguments: String,
    /// Of the schema that the arguments were checked against.
    pub schema_hash: String,
    pub read_only: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit<T> {
    pub before: T,
    pub after: T,
}

impl<T: Clone + PartialEq> Edit<T> {
    /// `None` if nothing would change.
    pub fn of(before: T, after: T) -> Option<Self> {
        (before != after).then_some(Self { before, after })
    }

    pub fn reversed(&self) -> Self {
        Self { before: self.after.clone(), after: self.before.clone() }
    }
}

/// It has no permissions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewRole {
    pub name: String,
    pub color: u32,
    /// It is made even if one like it exists.
    pub anew: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NewChannel {
    pub name: String,
    pub kind: Kind,
    pub topic: Option<String>,
    pub slowmode: u16,
    pub parent: Option<ChannelId>,
    /// Without it, the channel goes last.
    pub position: Option<i32>,
    /// Without these, the channel takes its category's.
    pub overwrites: Option<Overwrites>,
    /// It is made even if one like it exists.
    pub anew: bool,
}

impl NewChannel {
    pub fn new(name: impl Into<String>, kind: Kind, parent: Option<ChannelId>) -> Self {
        Self {
            name: name.into(),
            kind,
            topic: None,
            slowmode: 0,
            parent,
            position: None,
            overwrites: None,
            anew: false,
        }
    }
}

/// It never touches overwrites, so a move never changes who can see a channel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelEdit {
    pub id: ChannelId,
    pub label: String,
    pub name: Option<Edit<String>>,
    pub topic: Option<Edit<Option<String>>>,
    pub slowmode: Option<Edit<u16>>,
    pub parent: Option<Edit<Option<ChannelId>>>,
    /// The names of the categories in `parent`.
    pub places: Option<Edit<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoleEdit {
    pub id: RoleId,
    pub label: String,
    pub name: Option<Edit<String>>,
    pub color: Option<Edit<u32>>,
}

/// Only the order counts when it is compared with a server, since Discord renumbers positions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reorder {
    pub roles: bool,
    pub label: String,
    pub placings: Vec<Placing>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placing {
    pub id: ThingId,
    pub name: String,
    pub position: Edit<i64>,
}

impl Reorder {
    /// From the top, as Discord would list them with these positions.
    pub fn listed(&self, position: impl Fn(&Placing) -> i64) -> Vec<&Placing> {
        let mut placings: Vec<_> = self.placings.iter().collect();
        placings.sort_by_key(|placing| (if self.roles { -position(placing) } else { position(placing) }, placing.id));
        placings
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverwriteEdit {
    pub channel: ChannelId,
    pub label: String,
    pub subject: Subject,
    pub subject_label: String,
    pub rule: Edit<Rule>,
    /// The channels that are synced with this category, which Discord changes with it.
    pub followers: Vec<ChannelId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PermissionsEdit {
    pub role: RoleId,
    pub label: String,
    pub permissions: Edit<Permissions>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub user: UserId,
    pub role: RoleId,
    pub label: String,
    pub give: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChannelDeletion {
    pub id: ChannelId,
    pub label: String,
    pub was: NewChannel,
    /// A category's channels, which stay.
    pub orphans: Vec<ChannelId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoleDeletion {
    pub id: RoleId,
    pub was: NewRole,
    pub permissions: Permissions,
    /// Its overwrites, which go with it.
    pub rules: Vec<(ChannelId, Rule)>,
}

impl Step {
    /// Whether it needs an approval, and goes through the gated path.
    pub fn is_consequential(&self) -> bool {
        match self {
            Self::CreateRole(_)
            | Self::CreateChannel(_)
            | Self::EditChannel(_)
            | Self::EditRole(_)
            | Self::Reorder(_) => false,
            Self::Post(_) | Self::CreateThread(_) | Self::CreateEvent(_) | Self::EditPost(_) | Self::Pin(_) => false,
            Self::SetOverwrite(_) | Self::SetPermissions(_) | Self::AssignRole(_) => true,
            Self::DeleteChannel(_) | Self::DeleteRole(_) | Self::Retract(_) => true,
            Self::Jot(_) => false,
            Self::CallTool(call) => !call.read_only,
        }
    }

    /// Whether it is a call to Discord.
    pub fn is_on_server(&self) -> bool {
        !matches!(self, Self::Jot(_) | Self::CallTool(_))
    }

    /// Whether it makes something. Any other call to Discord is safe to send twice.
    pub fn creates(&self) -> bool {
        self.builds() || matches!(self, Self::Post(_) | Self::CreateThread(_) | Self::CreateEvent(_))
    }

    /// Whether it makes a role, a category or a channel.
    pub fn builds(&self) -> bool {
        matches!(self, Self::CreateRole(_) | Self::CreateChannel(_))
    }

    /// The existing things that it changes.
    pub fn targets(&self) -> Vec<ThingId> {
        let ids = match self {
            Self::CreateRole(_)
            | Self::CreateChannel(_)
            | Self::Post(_)
            | Self::CreateThread(_)
            | Self::CreateEvent(_)
            | Self::Jot(_)
            | Self::CallTool(_) => Vec::new(),
            Self::EditChannel(ChannelEdit { id, .. }) | Self::DeleteChannel(ChannelDeletion { id, .. }) => vec![id.0],
            Self::EditRole(RoleEdit { id, .. }) | Self::DeleteRole(RoleDeletion { id, .. }) => vec![id.0],
            Self::SetPermissions(PermissionsEdit { role, .. }) | Self::AssignRole(Assignment { role, .. }) => {
                vec![role.0]
            }
            Self::Reorder(reorder) => reorder.placings.iter().map(|placing| placing.id.0).collect(),
            Self::EditPost(PostEdit { message, .. }) | Self::Pin(Pin { message, .. }) => vec![message.0],
            Self::SetOverwrite(edit) => edit.followers.iter().chain([&edit.channel]).map(|id| id.0).collect(),
            Self::Retract(retraction) => vec![retraction.id.0],
        };
        ids.into_iter().map(ThingId).collect()
    }

    /// The same step with each id of a channel, role or message passed through `map`, unless that fails for one.
    pub fn map_ids(&self, mut map: impl FnMut(ThingId) -> Option<ThingId>) -> Option<Self> {
        let (mut step, mut whole) = (self.clone(), true);
        step.each_id(&mut |id| match map(ThingId(*id)) {
            Some(mapped) => *id = mapped.0,
            None => whole = false,
        });
        whole.then_some(step)
    }

    fn each_id(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        match self {
            Self::CreateRole(_) | Self::Jot(_) | Self::CallTool(_) => {}
            Self::CreateChannel(channel) => channel.each_id(visit),
            Self::EditChannel(edit) => {
                let parents =
                    edit.parent.iter_mut().flat_map(|parent| [&mut parent.before, &mut parent.after]).flatten();
                parents.chain([&mut edit.id]).for_each(|id| visit(&mut id.0));
            }
            Self::EditRole(RoleEdit { id: role, .. })
            | Self::SetPermissions(PermissionsEdit { role, .. })
            | Self::AssignRole(Assignment { role, .. }) => visit(&mut role.0),
            Self::Reorder(reorder) => reorder.placings.iter_mut().for_each(|placing| visit(&mut placing.id.0)),
            Self::Post(Post { spot, .. }) => spot.each_id(visit),
            Self::CreateThread(thread) => visit(&mut thread.channel.0),
            Self::CreateEvent(NewEvent { place, .. }) => {
                if let Place::Voice(id) | Place::Stage(id) = place {
                    visit(&mut id.0);
                }
            }
            Self::EditPost(PostEdit { spot, message, .. }) | Self::Pin(Pin { spot, message, .. }) => {
                spot.each_id(visit);
                visit(&mut message.0);
            }
            Self::SetOverwrite(edit) => {
                edit.subject = mapped(edit.subject, visit);
                edit.followers.iter_mut().chain([&mut edit.channel]).for_each(|id| visit(&mut id.0));
            }
            Self::DeleteChannel(deletion) => {
                deletion.was.each_id(visit);
                deletion.orphans.iter_mut().chain([&mut deletion.id]).for_each(|id| visit(&mut id.0));
            }
            Self::DeleteRole(deletion) => {
                deletion.rules.iter_mut().for_each(|(channel, _)| visit(&mut channel.0));
                visit(&mut deletion.id.0);
            }
            Self::Retract(retraction) => {
                retraction.was.each_id(visit);
                visit(&mut retraction.id.0);
            }
        }
    }
}

impl NewChannel {
    fn each_id(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self.parent.iter_mut().for_each(|id| visit(&mut id.0));
        if let Some(overwrites) = &mut self.overwrites {
            *overwrites = overwrites.iter().map(|(subject, rule)| (mapped(subject, visit), rule)).collect();
        }
    }
}

fn mapped(mut subject: Subject, visit: &mut dyn FnMut(&mut u64)) -> Subject {
    if let Subject::Role(id) = &mut subject {
        visit(&mut id.0);
    }
    subject
}

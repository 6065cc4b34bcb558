//! One server, and what a step does to it. It is written apart from the agent's own idea of that.

use fastclock_core::{AuditEntry, Facts, Look, Snapshot, Wrote};
use isosceles_shared::event::{Setup, Thing};
use isosceles_shared::{
    Change, Channel, ChannelId, Code, Kind, MessageId, Millis, Name, Permissions, Role, RoleId, Server, Step, ThingId,
    UserId, sample,
};

pub const DEPUTY: UserId = UserId(3);
/// In the name of a private channel and of a private task.
pub const MARKER: &str = "zanzibar";

pub struct Discord {
    pub server: Server,
    pub setup: Option<Setup>,
    /// The first public channel.
    pub lobby: ChannelId,
    pub deputy_roles: Vec<RoleId>,
    /// Each with the time from which it can be read.
    pub audit_log: Vec<(Millis, AuditEntry)>,
    pub has_audit_log: bool,
    pub is_connected: bool,
    /// The gateway keeps its events in order.
    pub last_event_at: Millis,
    messages: Vec<(ChannelId, Thing)>,
    last_id: u64,
}

impl Discord {
    pub fn new() -> Self {
        let mut server = sample::server();
        let (staff, lobby) = (server.add_role("Staff"), server.add("lobby", Kind::Text, None));
        let hall = server.add("Hall", Kind::Category, None);
        ["ash", "birch"].into_iter().for_each(|name| _ = server.add(name, Kind::Text, Some(hall)));
        let secret = server.add(MARKER, Kind::Text, None);
        server.restrict(secret, &[staff], true);
        let (setup, deputy_roles, audit_log, messages) = Default::default();
        let (has_audit_log, is_connected, last_event_at, last_id) = (true, false, 0, 0);
        Self {
            server,
            setup,
            lobby,
            deputy_roles,
            audit_log,
            has_audit_log,
            is_connected,
            last_event_at,
            messages,
            last_id,
        }
    }

    pub fn open_to_deputy(&mut self, setup: Setup) {
        (self.setup, self.deputy_roles) = (Some(setup), vec![setup.role]);
    }

    pub fn is_deputy_an_operator(&self) -> bool {
        self.setup.is_some_and(|setup| self.deputy_roles.contains(&setup.role))
    }

    pub fn mint(&mut self, now: Millis) -> u64 {
        self.last_id = MessageId::at(now).0.max(self.last_id + 1);
        self.last_id
    }

    pub fn snapshot(&self) -> Snapshot {
        let Server { channels, roles, .. } = &self.server;
        Snapshot { channels: channels.values().cloned().collect(), roles: roles.values().cloned().collect() }
    }

    pub fn facts(&self, Look { step, after, only }: &Look) -> Facts {
        if let Some(channel) = only.and_then(|id| self.server.channels.get(&id)) {
            return Facts::Channel(channel.clone());
        }
        match step {
            Step::AssignRole(given) if given.user == DEPUTY => Facts::Member(Some(self.deputy_roles.clone())),
            Step::AssignRole(_) => Facts::Member(None),
            Step::Retract(retraction) => {
                let found = self.messages.iter().find(|(_, message)| message.id == retraction.id);
                Facts::Message(found.map(|(_, message)| (message.name.clone(), false)))
            }
            Step::Post(post) => {
                let is_it = |(channel, message): &&(ChannelId, Thing)| {
                    *channel == post.spot.channel && message.id > *after && message.name == post.content.text()
                };
                Facts::Candidates(Vec::from_iter(self.messages.iter().rfind(is_it).map(|(_, it)| it.clone())))
            }
            _ => Facts::Server(self.snapshot()),
        }
    }

    /// Gives Discord's answer, and the events that follow. `id` is for what the step makes.
    pub fn apply(&mut self, step: &Step, id: u64) -> (Wrote, Vec<Change>) {
        let refused = match step {
            Step::DeleteChannel(_) | Step::DeleteRole(_) | Step::Retract(_) => Wrote::Gone,
            _ => Wrote::Refused(Code::DiscordRefused.because("Its target is unknown.")),
        };
        let (wrote, changes) = self.effect(step, id).unwrap_or((refused, Vec::new()));
        changes.iter().for_each(|change| self.server.apply(change.clone()));
        (wrote, changes)
    }

    fn effect(&mut self, step: &Step, id: u64) -> Option<(Wrote, Vec<Change>)> {
        let Server { channels, roles, .. } = &self.server;
        let changes = match step {
            Step::CreateRole(new) => {
                let (name, permissions) = (Name::new(&new.name), Permissions::empty());
                let (managed, bot, mentionable) = (false, None, false);
                let role = Role {
                    id: RoleId(id),
                    name,
                    position: 1,
                    permissions,
                    managed,
                    bot,
                    color: new.color,
                    mentionable,
                };
                return Some((Wrote::Role(role.clone()), vec![Change::Role(role)]));
            }
            Step::CreateChannel(new) => {
                let parent = if let Some(parent) = new.parent { Some(channels.get(&parent)?) } else { None };
                let channel = Channel {
                    id: ChannelId(id),
                    name: Name::new(&new.name),
                    kind: new.kind,
                    parent: new.parent,
                    position: new.position.unwrap_or(channels.len() as i32),
                    topic: new.topic.clone(),
                    slowmode: new.slowmode,
                    overwrites: new.overwrites.clone().or(parent.map(|it| it.overwrites.clone())).unwrap_or_default(),
                    obfuscated: false,
                };
                return Some((Wrote::Channel(channel.clone()), vec![Change::Channel(channel)]));
            }
            Step::Post(post) => {
                let message = Thing { id: ThingId(id), name: post.content.text() };
                self.messages.push((channels.get(&post.spot.channel)?.id, message.clone()));
                return Some((Wrote::Made(message), Vec::new()));
            }
            Step::Retract(retraction) => {
                self.messages.remove(self.messages.iter().position(|(_, message)| message.id == retraction.id)?);
                Vec::new()
            }
            Step::EditChannel(edit) => {
                let mut channel = channels.get(&edit.id)?.clone();
                edit.name.iter().for_each(|name| channel.name = Name::new(&name.after));
                edit.slowmode.iter().for_each(|slowmode| channel.slowmode = slowmode.after);
                edit.parent.iter().for_each(|parent| channel.parent = parent.after);
                channel
                    .parent
                    .is_none_or(|parent| channels.contains_key(&parent))
                    .then(|| vec![Change::Channel(channel)])?
            }
            Step::SetOverwrite(edit) => {
                let target = channels.get(&edit.channel)?;
                let synced = self.server.children(Some(target.id)).filter(|it| it.overwrites == target.overwrites);
                edited(synced.chain([target]), |channel| channel.overwrites.set(edit.subject, edit.rule.after))
            }
            Step::SetPermissions(edit) => {
                vec![Change::Role(Role { permissions: edit.permissions.after, ..roles.get(&edit.role)?.clone() })]
            }
            Step::AssignRole(given) => {
                roles.get(&given.role).filter(|_| given.user == DEPUTY)?;
                self.deputy_roles.retain(|role| *role != given.role);
                self.deputy_roles.extend(given.give.then_some(given.role));
                Vec::new()
            }
            Step::DeleteChannel(deletion) => self.without(channels.get(&deletion.id)?.id),
            Step::DeleteRole(deletion) => {
                let subject = isosceles_shared::Subject::Role(roles.get(&deletion.id)?.id);
                let ruled = channels.values().filter(|channel| !channel.overwrites.get(subject).is_empty());
                let cleared = edited(ruled, |channel| channel.overwrites.set(subject, Default::default()));
                [vec![Change::RoleGone(deletion.id)], cleared].concat()
            }
            _ => return None,
        };
        Some((Wrote::Changed, changes))
    }

    pub fn without(&self, id: ChannelId) -> Vec<Change> {
        [edited(self.server.children(Some(id)), |child| child.parent = None), vec![Change::ChannelGone(id)]].concat()
    }
}

fn edited<'a>(channels: impl Iterator<Item = &'a Channel>, edit: impl Fn(&mut Channel)) -> Vec<Change> {
    let mut channels: Vec<_> = channels.cloned().collect();
    channels.iter_mut().for_each(edit);
    channels.into_iter().map(Change::Channel).collect()
}

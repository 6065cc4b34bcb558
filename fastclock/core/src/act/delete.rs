//! Deleting.

use isosceles_shared::step::{ChannelDeletion, NewChannel, NewRole, Retraction, RoleDeletion};
use isosceles_shared::{Channel, Code, Permissions, Role, Rule, Server, Step, Subject, ThingId};

use super::{Act, Check, Standing, standing_of};
use crate::Facts;

pub(crate) fn channel_deletion(server: &Server, channel: &Channel) -> ChannelDeletion {
    let was = NewChannel {
        topic: channel.topic.clone(),
        slowmode: channel.slowmode,
        position: Some(channel.position),
        overwrites: Some(channel.overwrites.clone()),
        ..NewChannel::new(channel.name.text(), channel.kind, channel.parent)
    };
    let orphans = server.children(Some(channel.id)).filter(|child| server.bot_sees(child));
    ChannelDeletion {
        id: channel.id,
        label: server.label(channel),
        was,
        orphans: orphans.map(|child| child.id).collect(),
    }
}

pub(crate) fn role_deletion(server: &Server, role: &Role) -> RoleDeletion {
    let rules = server.channels.values().map(|channel| (channel.id, channel.overwrites.get(Subject::Role(role.id))));
    let was = NewRole { name: role.name.text().to_owned(), color: role.color, anew: false };
    RoleDeletion {
        id: role.id,
        was,
        permissions: role.permissions,
        rules: rules.filter(|(_, rule)| !rule.is_empty()).collect(),
    }
}

impl Act for ChannelDeletion {
    fn standing(&self, server: &Server, _: Option<&Facts>) -> Standing {
        let Some(channel) = server.channels.get(&self.id) else { return Standing::Met(Vec::new()) };
        let (mut now, mut orphans) = (channel_deletion(server, channel), self.orphans.clone());
        orphans.sort_unstable();
        now.was.position = self.was.position;
        standing_of([Some((now.was == self.was && now.orphans == orphans, false))])
    }

    fn check(&self, check: &mut Check) {
        let (server, label) = (check.server, self.was.kind.label(&self.was.name));
        let Some(channel) = check.channel(self.id, &label) else { return };
        check.holds(Permissions::MANAGE_CHANNELS, Some(channel));
        if server.children(Some(self.id)).any(|child| !server.bot_sees(child)) {
            check.refuse(
                Code::BotLacksPermission,
                format!("The {label} holds channels that the bot cannot see. Let it in, or move them out."),
            );
        }
    }

    fn authorize(&self, check: &mut Check) {
        check
            .server
            .channels
            .get(&self.id)
            .into_iter()
            .for_each(|channel| check.holds(Permissions::empty(), Some(channel)));
    }

    fn simulate(&self, server: &mut Server, _: ThingId) {
        server.channels.remove(&self.id);
        server.channels.values_mut().for_each(|channel| _ = channel.parent.take_if(|parent| *parent == self.id));
    }
}

impl Act for RoleDeletion {
    fn standing(&self, server: &Server, _: Option<&Facts>) -> Standing {
        let Some(role) = server.roles.get(&self.id) else { return Standing::Met(Vec::new()) };
        standing_of([Some((role.name.text() == self.was.name && role.permissions == self.permissions, false))])
    }

    fn check(&self, check: &mut Check) {
        let Some(role) = check.role(self.id, &format!("role {}", self.was.name)) else { return };
        if role.managed || role.id == check.server.everyone() {
            return check.refuse(Code::Protected, format!("Discord lets nobody delete the role {}.", self.was.name));
        }
        check.holds(Permissions::MANAGE_ROLES, None);
        check.outranks(role);
    }

    fn authorize(&self, check: &mut Check) {
        let server = check.server;
        server.roles.get(&self.id).into_iter().for_each(|role| check.outranks(role));
        self.rules
            .iter()
            .filter_map(|(id, _)| server.channels.get(id))
            .for_each(|channel| check.holds(Permissions::empty(), Some(channel)));
    }

    fn simulate(&self, server: &mut Server, _: ThingId) {
        server.roles.remove(&self.id);
        server
            .channels
            .values_mut()
            .for_each(|channel| channel.overwrites.set(Subject::Role(self.id), Rule::default()));
    }
}

fn place<'a>(retraction: &Retraction, server: &'a Server) -> Option<&'a Channel> {
    match &*retraction.was {
        Step::Post(post) => server.channels.get(&post.spot.channel),
        Step::CreateThread(thread) => server.channels.get(&thread.channel),
        _ => None,
    }
}

impl Act for Retraction {
    /// Discord's reply tells whether it was gone already, so facts are needed only once that reply is lost.
    fn standing(&self, server: &Server, facts: Option<&Facts>) -> Standing {
        let is_gone = match facts {
            Some(Facts::Message(found)) => found.is_none(),
            Some(Facts::Candidates(things)) => things.iter().all(|thing| thing.id != self.id),
            _ => false,
        };
        let went_with_its_channel = place(self, server).is_none() && !matches!(*self.was, Step::CreateEvent(_));
        standing_of([Some((true, is_gone || went_with_its_channel))])
    }

    fn check(&self, check: &mut Check) {
        let needed = match *self.was {
            Step::CreateThread(_) => Permissions::MANAGE_THREADS,
            Step::CreateEvent(_) => Permissions::MANAGE_EVENTS,
            _ if check.actor.user != check.server.bot => Permissions::MANAGE_MESSAGES,
            _ => Permissions::empty(),
        };
        check.holds(needed, place(self, check.server));
    }

    fn authorize(&self, check: &mut Check) {
        check.holds(Permissions::empty(), place(self, check.server));
    }
}

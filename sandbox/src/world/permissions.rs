//! Discord's permission bits, and how roles and overwrites add up.

use super::{Channel, Guild, Id, Kind, Overwrite};

pub const ADMINISTRATOR: u64 = 1 << 3;
pub const MANAGE_CHANNELS: u64 = 1 << 4;
pub const ADD_REACTIONS: u64 = 1 << 6;
pub const VIEW_AUDIT_LOG: u64 = 1 << 7;
pub const VIEW: u64 = 1 << 10;
pub const SEND: u64 = 1 << 11;
pub const MANAGE_MESSAGES: u64 = 1 << 13;
pub const EMBED_LINKS: u64 = 1 << 14;
pub const ATTACH: u64 = 1 << 15;
pub const HISTORY: u64 = 1 << 16;
pub const MENTION_EVERYONE: u64 = 1 << 17;
pub const CONNECT: u64 = 1 << 20;
pub const MANAGE_ROLES: u64 = 1 << 28;
pub const USE_COMMANDS: u64 = 1 << 31;
pub const MANAGE_EVENTS: u64 = 1 << 33;
pub const MANAGE_THREADS: u64 = 1 << 34;
pub const PUBLIC_THREADS: u64 = 1 << 35;
pub const PRIVATE_THREADS: u64 = 1 << 36;
pub const SEND_IN_THREADS: u64 = 1 << 38;
pub const CREATE_EVENTS: u64 = 1 << 44;
pub const POLLS: u64 = 1 << 49;
pub const PIN: u64 = 1 << 51;
/// Manage Channels, Mute Members and Move Members.
pub const MODERATE_STAGE: u64 = bits(&[4, 22, 24]);

pub const ALL: u64 = (1 << 53) - 1;
/// What the agent's invite link asks for.
pub const INVITE: u64 = 2_832_745_970_658_512;
/// What @everyone may do on a new server: talk, react, attach, ping, speak, use commands and start threads and polls.
pub const EVERYONE: u64 = bits(&[0, 6, 9, 10, 11, 14, 15, 16, 17, 18, 20, 21, 25, 26, 31, 32, 35, 36, 38, 49]);

const fn bits(positions: &[u32]) -> u64 {
    match positions {
        [] => 0,
        [first, rest @ ..] => 1 << *first | bits(rest),
    }
}

pub fn has(held: u64, wanted: u64) -> bool {
    held & wanted == wanted
}

impl Guild {
    /// What a user may do on the server at large. Nothing, for a stranger.
    pub fn permissions(&self, user: Id) -> u64 {
        match self.members.get(&user) {
            Some(_) if user == self.owner => ALL,
            Some(roles) => self.base(roles),
            None => 0,
        }
    }

    pub fn permissions_in(&self, user: Id, channel: &Channel) -> u64 {
        let roles = self.members.get(&user);
        roles.map_or(0, |roles| self.overwritten(self.permissions(user), roles, Some(user), channel))
    }

    /// What someone with just these roles may do in a channel.
    pub fn permissions_of_roles(&self, roles: &[Id], channel: &Channel) -> u64 {
        self.overwritten(self.base(roles), roles, None, channel)
    }

    pub fn can_view(&self, user: Id, channel: &Channel) -> bool {
        has(self.permissions_in(user, channel), VIEW)
    }

    /// In a thread, Send Messages counts for nothing. In a forum, it is what starts a post.
    pub fn can_post(&self, user: Id, channel: &Channel) -> bool {
        has(self.permissions_in(user, channel), if channel.kind.is_thread() { SEND_IN_THREADS } else { SEND })
    }

    /// Whether Discord lists a channel for a user. A category is listed when any channel in it is.
    pub fn shows(&self, user: Id, channel: &Channel) -> bool {
        self.can_view(user, channel) || self.children(Some(channel.id)).iter().any(|child| self.can_view(user, child))
    }

    fn base(&self, roles: &[Id]) -> u64 {
        let held = roles.iter().chain([&self.id]).filter_map(|id| self.roles.get(id));
        let held = held.fold(0, |sum, role| sum | role.permissions);
        if has(held, ADMINISTRATOR) { ALL } else { held }
    }

    fn overwritten(&self, base: u64, roles: &[Id], user: Option<Id>, channel: &Channel) -> u64 {
        if has(base, ADMINISTRATOR) {
            return ALL;
        }
        if let Some(thread) = self.threads.get(&channel.id) {
            let parent = channel.parent.and_then(|id| self.channels.get(&id));
            let held = parent.map_or(0, |parent| self.overwritten(base, roles, user, parent));
            let is_in = channel.kind != Kind::PrivateThread || user == Some(thread.owner) || has(held, MANAGE_THREADS);
            return if is_in { held } else { 0 };
        }
        let layer = |held: u64, applies: &dyn Fn(&Overwrite) -> bool| {
            let found = channel.overwrites.iter().filter(|overwrite| applies(overwrite));
            let (allow, deny) = found.fold((0, 0), |(allow, deny), next| (allow | next.allow, deny | next.deny));
            held & !deny | allow
        };
        let held = layer(base, &|overwrite| !overwrite.member && overwrite.id == self.id);
        let held = layer(held, &|overwrite| !overwrite.member && roles.contains(&overwrite.id));
        let held = layer(held, &|overwrite| overwrite.member && Some(overwrite.id) == user);
        if !has(held, VIEW) {
            0
        } else if channel.kind.is_voice() && !has(held, CONNECT) {
            held & !(MANAGE_CHANNELS | MANAGE_ROLES)
        } else {
            held
        }
    }
}

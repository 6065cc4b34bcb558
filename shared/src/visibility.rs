//! Effective permissions: who can see and do what.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Channel, ChannelId, Kind, Permissions, Role, RoleId, Rule, Server, Shelf, Subject, UserId};

/// What people can do in a channel, as cards put it.
pub const ABILITIES: [(&str, Permissions); 4] = [
    ("view", Permissions::VIEW_CHANNEL),
    ("post", Permissions::SEND_MESSAGES),
    ("write in threads", Permissions::SEND_MESSAGES_IN_THREADS),
    ("join", Permissions::CONNECT),
];

/// A bot or a person, as Discord's permission checks see them.
#[derive(Clone, Debug)]
pub struct Actor {
    pub user: UserId,
    pub roles: Vec<RoleId>,
}

/// Who will read an answer, if not operators alone.
pub enum Readers<'a> {
    /// All who see this channel.
    Of(ChannelId),
    Only(&'a Actor),
}

impl Server {
    /// Without the channels that any of the readers cannot see, so that nothing built from it can tell of them.
    pub fn as_seen_by(&self, readers: &Readers) -> Self {
        let view = Permissions::VIEW_CHANNEL;
        let sight = |channel: &Channel| -> Vec<_> {
            let rules = channel.overwrites.iter().filter(|(subject, _)| !self.is_ours(*subject));
            let rules = rules.map(|(subject, rule)| (subject, rule.allow.contains(view), rule.deny.contains(view)));
            rules.filter(|(_, allow, deny)| allow | deny).collect()
        };
        let place = if let Readers::Of(id) = readers { self.channels.get(id) } else { None };
        let everyone = Audience { everyone: true, exceptions: BTreeSet::new() };
        let (own, present) = (place.map(sight), place.map_or(everyone, |place| self.viewers(place)));
        let is_seen = |channel: &Channel| match readers {
            Readers::Only(actor) => self.may(actor, Some(channel)).contains(view),
            Readers::Of(_) => {
                let rules = sight(channel);
                // Any reader may also hold a role that is barred.
                let bars = rules.iter().any(|(subject, _, deny)| *deny && *subject != Subject::Role(self.everyone()));
                own == Some(rules) || (!bars && present.beyond(&self.viewers(channel)).is_nobody())
            }
        };
        let seen = self.channels.values().filter(|channel| channel.kind != Kind::Category && is_seen(channel));
        let seen = seen.flat_map(|channel| [Some(channel), self.parent_of(channel)]).flatten();
        let by_id: BTreeMap<_, _> = seen.map(|channel| (channel.id, channel)).collect();
        Self {
            channels: by_id.into_iter().map(|(id, channel)| (id, channel.clone())).collect(),
            roles: self.roles.clone(),
            name: self.name.clone(),
            bot_roles: self.bot_roles.clone(),
            ..*self
        }
    }

    /// What a holder of `roles` may do in a channel or, without one, server-wide.
    pub fn permissions(&self, user: Option<UserId>, roles: &[RoleId], place: Option<&Channel>) -> Permissions {
        let everyone = self.everyone();
        let held = roles.iter().chain([&everyone]).filter_map(|id| self.roles.get(id));
        let base = held.fold(Permissions::empty(), |all, role| all | role.permissions);
        if user == Some(self.owner) || base.contains(Permissions::ADMINISTRATOR) {
            return Permissions::all();
        }
        let Some(Channel { overwrites, kind, .. }) = place else { return base };
        let of_roles = roles.iter().filter(|id| **id != everyone).map(|id| overwrites.get(Subject::Role(*id)));
        // Later layers win, and within a layer an allow beats a deny.
        let layers = [
            overwrites.get(Subject::Role(everyone)),
            of_roles
                .fold(Rule::default(), |all, rule| Rule { allow: all.allow | rule.allow, deny: all.deny | rule.deny }),
            user.map(|id| overwrites.get(Subject::Member(id))).unwrap_or_default(),
        ];
        let result = layers.iter().fold(base, |so_far, rule| (so_far - rule.deny) | rule.allow);
        if !result.contains(Permissions::VIEW_CHANNEL) {
            Permissions::empty()
        } else if kind.shelf() == Shelf::Spoken && !result.contains(Permissions::CONNECT) {
            result - Permissions::MANAGE_CHANNELS - Permissions::MANAGE_ROLES
        } else {
            result
        }
    }

    pub fn may(&self, actor: &Actor, place: Option<&Channel>) -> Permissions {
        self.permissions(Some(actor.user), &actor.roles, place)
    }

    pub fn outranks(&self, actor: &Actor, role: &Role) -> bool {
        let top = actor.roles.iter().filter_map(|id| self.roles.get(id)).map(Role::rank).max();
        actor.user == self.owner || top.is_some_and(|top| top > role.rank() || role.id == self.everyone())
    }

    /// The bot that makes a call. Discord tells only of the second bot's own role, so any other does not count.
    pub fn caller(&self, consequential: bool) -> Actor {
        match self.gated_bot.filter(|_| consequential) {
            Some(user) => Actor {
                user,
                roles: self.roles.values().filter(|role| role.bot == Some(user)).map(|role| role.id).collect(),
            },
            None => Actor { user: self.bot, roles: self.bot_roles.clone() },
        }
    }

    pub fn bot_permissions(&self, place: Option<&Channel>) -> Permissions {
        self.permissions(Some(self.bot), &self.bot_roles, place)
    }

    /// What the bot cannot see is unknown: never shown to a model, compared or changed.
    pub fn bot_sees(&self, channel: &Channel) -> bool {
        let shows_through_child =
            || channel.kind == Kind::Category && self.children(Some(channel.id)).any(|child| self.bot_sees(child));
        !channel.obfuscated
            && (self.bot_permissions(Some(channel)).contains(Permissions::VIEW_CHANNEL) || shows_through_child())
    }

    pub fn hidden_channels(&self) -> usize {
        self.channels.values().filter(|channel| channel.kind != Kind::Category && !self.bot_sees(channel)).count()
    }

    /// Whether someone with exactly these roles sees the channel.
    pub fn shows(&self, channel: &Channel, roles: &[RoleId]) -> bool {
        self.permissions(None, roles, Some(channel)).contains(Permissions::VIEW_CHANNEL)
    }

    /// Whether someone who is only this, a holder of that one role or a member with none, has any of `bits` there.
    pub fn lets(&self, channel: &Channel, subject: Subject, bits: Permissions) -> bool {
        match subject {
            Subject::Role(id) => self.permissions(None, &[id], Some(channel)),
            Subject::Member(id) => self.permissions(Some(id), &[], Some(channel)),
        }
        .intersects(bits)
    }

    /// Who has any of `bits` in a channel, leaving out the agent's bots, and administrators whom no overwrite names.
    pub fn audience(&self, channel: &Channel, bits: Permissions) -> Audience {
        let everyone = self.lets(channel, Subject::Role(self.everyone()), bits);
        let ordinary = self.permissions(None, &[], None);
        let empowered = self.named_roles().filter(|role| {
            (role.permissions - ordinary).intersects(bits | Permissions::VIEW_CHANNEL)
                && !role.permissions.contains(Permissions::ADMINISTRATOR)
        });
        let candidates =
            channel.overwrites.iter().map(|(subject, _)| subject).chain(empowered.map(|role| Subject::Role(role.id)));
        let differs = |subject: &Subject| !self.is_ours(*subject) && self.lets(channel, *subject, bits) != everyone;
        Audience { everyone, exceptions: candidates.filter(differs).collect() }
    }

    /// Those of [`ABILITIES`] that are worth telling: threads only where they differ from posting.
    pub fn abilities(&self, channel: &Channel) -> Vec<(&'static str, Permissions)> {
        let [view, post, threads, join] = ABILITIES;
        let third = match channel.kind.shelf() {
            Shelf::Spoken => Some(join),
            _ => (self.audience(channel, post.1) != self.audience(channel, threads.1)).then_some(threads),
        };
        [view, post].into_iter().chain(third).collect()
    }

    pub fn viewers(&self, channel: &Channel) -> Audience {
        self.audience(channel, Permissions::VIEW_CHANNEL)
    }

    /// `everyone but @Muted`, `@Mods, @Design`, `only administrators`.
    pub fn describe(&self, audience: &Audience) -> String {
        let names: Vec<_> = audience.exceptions.iter().map(|subject| self.subject_label(*subject)).collect();
        match (audience.everyone, names.join(", ")) {
            (true, names) if names.is_empty() => "everyone".to_owned(),
            (true, names) => format!("everyone but {names}"),
            (false, names) if names.is_empty() => "only administrators".to_owned(),
            (false, names) => names,
        }
    }
}

/// Everyone but the exceptions, or nobody but them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audience {
    pub everyone: bool,
    pub exceptions: BTreeSet<Subject>,
}

impl Audience {
    pub fn has(&self, subject: Subject) -> bool {
        self.everyone != self.exceptions.contains(&subject)
    }

    /// Those who are in this and not in `other`.
    pub fn beyond(&self, other: &Self) -> Self {
        let everyone = self.everyone && !other.everyone;
        let differs = |subject: &&Subject| (self.has(**subject) && !other.has(**subject)) != everyone;
        Self { everyone, exceptions: self.exceptions.union(&other.exceptions).filter(differs).copied().collect() }
    }

    pub fn is_nobody(&self) -> bool {
        !self.everyone && self.exceptions.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sample;

    #[test]
    fn a_role_allow_beats_a_role_deny_and_a_member_deny_beats_both() {
        let mut server = sample::server();
        let (mods, muted) = (server.add_role("Mods"), server.add_role("Muted"));
        let view = Permissions::VIEW_CHANNEL;
        let (id, none) = (server.add("chat", Kind::Text, None), Rule::default());
        let rules = [
            (Subject::Member(UserId(7)), none.denying(view)),
            (Subject::Role(mods), none.allowing(view)),
            (Subject::Role(muted), none.denying(view)),
        ];
        let channel = Channel { overwrites: rules.into_iter().collect(), ..server.channels[&id].clone() };
        let sees =
            |user, roles: &[RoleId]| server.permissions(Some(UserId(user)), roles, Some(&channel)).contains(view);
        assert!(sees(8, &[]) && sees(8, &[mods, muted]) && sees(sample::OWNER.0, &[muted]));
        assert!(!sees(8, &[muted]) && !sees(7, &[mods]));
    }

    #[test]
    fn readers_are_shown_only_what_every_one_of_them_sees() {
        let mut server = sample::server();
        let (mods, muted) = (server.add_role("Mods"), server.add_role("Muted"));
        let staff = server.add("Staff", Kind::Category, None);
        let [lobby, quiet] = ["lobby", "quiet"].map(|name| server.add(name, Kind::Text, None));
        let [desk, notes, vault] = ["desk", "notes", "vault"].map(|name| server.add(name, Kind::Text, Some(staff)));
        [desk, notes].into_iter().for_each(|id| server.restrict(id, &[mods], true));
        server.restrict(vault, &[], true);
        let barred = Rule::default().denying(Permissions::VIEW_CHANNEL);
        server.channels.get_mut(&quiet).unwrap().overwrites.set(Subject::Role(muted), barred);
        let seen = |readers| {
            server.as_seen_by(&readers).channels.values().map(|it| it.name.text().to_owned()).collect::<Vec<_>>()
        };
        assert_eq!(seen(Readers::Of(lobby)), ["lobby"]);
        assert_eq!(seen(Readers::Of(ChannelId(404))), ["lobby"]);
        assert_eq!(seen(Readers::Of(desk)), ["Staff", "lobby", "desk", "notes"]);
        assert_eq!(seen(Readers::Only(&Actor { user: UserId(7), roles: Vec::new() })), ["lobby", "quiet"]);
    }

    #[test]
    fn a_hidden_category_shows_through_a_visible_child() {
        let mut server = sample::server();
        let staff = server.add("Staff", Kind::Category, None);
        let chat = server.add("chat", Kind::Text, Some(staff));
        server.restrict(staff, &[], false);
        assert!(server.bot_sees(&server.channels[&staff]));
        server.restrict(chat, &[], false);
        assert!(!server.bot_sees(&server.channels[&staff]));
        assert_eq!(server.hidden_channels(), 1);
    }
}

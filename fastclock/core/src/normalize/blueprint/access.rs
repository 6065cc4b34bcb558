//! The overwrites that a blueprint's entries come to.

use std::collections::HashSet;

use isosceles_shared::blueprint::{Entry, Party};
use isosceles_shared::step::NewChannel;
use isosceles_shared::{
    Channel, ChannelId, Code, Name, Overwrites, Permissions, Role, RoleId, Rule, Subject, ThingId, excerpt,
};

use super::Applying;
use super::channels::{Item, Section};
use super::matching::Found;
use crate::act::followers;
use crate::normalize::access::{admit_bots, reserve};
use crate::normalize::names::EXCERPT_LENGTH;
use crate::normalize::sequence::blank;

const VIEW: Permissions = Permissions::VIEW_CHANNEL;

impl Applying<'_, '_> {
    pub(super) fn existing_access(&mut self, sections: &[Section], left_out: &[ChannelId]) {
        let (server, mut leaving) = (self.server, left_out.iter().copied().collect::<HashSet<_>>());
        for section in sections {
            let moves = |id: &ChannelId| Some(server.channels[id].parent) != section.parent();
            leaving.extend(section.channels.iter().filter_map(Item::id).filter(moves));
        }
        for section in sections {
            let Some(id) = section.category.as_ref().and_then(|category| self.change(category)) else { continue };
            // As in Discord, the channels that are synced with a category follow it.
            let (synced, wanted) = (followers(server, &server.channels[&id]), self.draft.overwrites[&id].clone());
            let says_own = |id| section.channels.iter().any(|item| item.id() == Some(id) && item.entry.says_access());
            for child in self.draft.pickable(None, |child| child.parent == Some(id) && !leaving.contains(&child.id)) {
                if synced.contains(&child) {
                    self.draft.overwrites.insert(child, wanted.clone());
                } else if !says_own(child) {
                    self.draft
                        .note(format!("{} has access of its own, and keeps it.", server.channels[&child].label()));
                }
            }
        }
        sections.iter().flat_map(|section| &section.channels).for_each(|item| _ = self.change(item));
    }

    /// Returns the channel if its overwrites are to change.
    fn change(&mut self, item: &Item) -> Option<ChannelId> {
        let channel = self.server.channels.get(&item.id().filter(|_| item.entry.says_access())?)?;
        let so_far = self.draft.overwrites.get(&channel.id).unwrap_or(&channel.overwrites).clone();
        let wanted = self.wanted(item.entry, channel, so_far);
        if wanted == channel.overwrites {
            self.draft.overwrites.remove(&channel.id);
            None
        } else if self.file.outline {
            self.kept_settings.insert(channel.label());
            None
        } else {
            self.draft.overwrites.insert(channel.id, wanted);
            Some(channel.id)
        }
    }

    /// `None` leaves a new channel with its category's.
    pub(super) fn new_access(&mut self, entry: &Entry, new: &NewChannel) -> Option<Overwrites> {
        if !entry.says_access() {
            return None;
        }
        let category = new.parent.and_then(|id| self.draft.stage.channels.get(&id));
        let inherited = category.map(|category| category.overwrites.clone()).unwrap_or_default();
        let (blank, says_viewers) =
            (blank(&new.name, new.kind), entry.overwrites.is_some() || entry.private_to.is_some());
        let mut wanted =
            self.wanted(entry, &blank, if says_viewers { Overwrites::default() } else { inherited.clone() });
        if wanted.is_empty() && inherited.is_empty() {
            return None;
        }
        let stage = &self.draft.stage;
        let (ours, theirs): (Vec<_>, Vec<_>) = inherited.iter().partition(|(subject, _)| stage.is_ours(*subject));
        // So that it is synced with its category, which may let the bots in in another way.
        if wanted.iter().eq(theirs) && ours.iter().all(|(_, rule)| self.grantable.contains(rule.allow | rule.deny)) {
            wanted = inherited;
        } else if wanted.get(Subject::Role(stage.everyone())).deny.contains(VIEW) {
            admit_bots(stage, &mut wanted);
        }
        self.draft.keep_bots_in(&blank, &mut wanted);
        Some(wanted)
    }

    /// What the entry makes of `overwrites`, for a channel that is now as `channel` is.
    fn wanted(&mut self, entry: &Entry, channel: &Channel, mut overwrites: Overwrites) -> Overwrites {
        let (server, everyone) = (self.server, Subject::Role(self.server.everyone()));
        if let Some(rules) = &entry.overwrites {
            // No file can name an overwrite that a deleted role has left behind.
            let stays = |subject| {
                server.is_ours(subject)
                    || matches!(subject, Subject::Role(id) if !self.draft.stage.roles.contains_key(&id))
            };
            overwrites = overwrites.iter().filter(|(subject, _)| stays(*subject)).collect();
            for (party, rule) in rules {
                if let Some(subject) = self.subject(party).filter(|subject| !server.is_ours(*subject)) {
                    overwrites.set(subject, *rule);
                }
            }
        }
        match &entry.private_to {
            Some(parties) if parties.contains(&Party::Everyone) => {
                let ordinary = self.file.everyone.unwrap_or_else(|| server.permissions(None, &[], None));
                overwrites
                    .update(everyone, |rule| Rule { allow: rule.allow | (VIEW - ordinary), deny: rule.deny - VIEW });
            }
            Some(parties) => self.make_private(&mut overwrites, parties),
            None => {}
        }
        // Where @everyone is silenced already, the roles that may post were let in on purpose.
        match (entry.read_only, overwrites.get(everyone).deny.contains(Permissions::SEND_MESSAGES)) {
            (Some(true), false) => reserve(server, &mut overwrites, Permissions::POSTING, &[]),
            (Some(false), true) => {
                overwrites.update(everyone, |rule| Rule { deny: rule.deny - Permissions::POSTING, ..rule })
            }
            _ => {}
        }
        self.within_reach(channel, overwrites)
    }

    /// Operators and other bots keep their way in, since a list of viewers seldom names them. Something that becomes
    /// private to nobody is for the operators.
    fn make_private(&mut self, overwrites: &mut Overwrites, parties: &[Party]) {
        let (server, operators) = (self.server, self.draft.given.setup.map(|setup| Subject::Role(setup.role)));
        let is_bot = |subject| matches!(subject, Subject::Role(id) if server.roles.get(&id).is_some_and(|role| role.bot.is_some()));
        let stays = |(subject, rule): &(Subject, Rule)| {
            rule.allow.contains(VIEW) && (Some(*subject) == operators || is_bot(*subject))
        };
        let mut allowed: Vec<_> = overwrites.iter().filter(stays).map(|(subject, _)| subject).collect();
        allowed.extend(parties.iter().filter_map(|party| self.subject(party)));
        let was_private = overwrites.get(Subject::Role(server.everyone())).deny.contains(VIEW);
        allowed.extend(operators.filter(|_| parties.is_empty() && !was_private));
        reserve(server, overwrites, VIEW, &allowed);
    }

    /// Leaves out the grants that the bot cannot give. A deny stays, and is rejected if the bot cannot set it.
    fn within_reach(&mut self, channel: &Channel, mut wanted: Overwrites) -> Overwrites {
        let subjects: Vec<_> = channel.overwrites.iter().chain(wanted.iter()).map(|(subject, _)| subject).collect();
        let mut withheld = Permissions::empty();
        for subject in subjects {
            let (before, after) = (channel.overwrites.get(subject), wanted.get(subject));
            let (allow, deny) =
                (after.allow - before.allow - self.grantable, before.deny - after.deny - self.grantable);
            // An overwrite has no say over Administrator.
            let idle = Permissions::ADMINISTRATOR - before.deny;
            wanted.set(subject, Rule { allow: after.allow - allow, deny: (after.deny | deny) - idle });
            withheld |= allow | deny;
        }
        self.withhold(withheld, || channel.label());
        wanted
    }

    fn subject(&mut self, party: &Party) -> Option<Subject> {
        let id = match party {
            Party::Everyone => return Some(Subject::Role(self.server.everyone())),
            Party::Member(id) => return Some(Subject::Member(*id)),
            Party::Listed(index) => self.settle(&self.roles.get(*index)?.clone(), &self.file.roles[*index].name),
            Party::Unlisted(_, Some(id)) if self.server.roles.contains_key(id) => Some(ThingId(id.0)),
            Party::Unlisted(name, id) => self.unlisted(name, id.is_some()),
        };
        id.map(|id| Subject::Role(RoleId(id.0)))
    }

    /// By the name that it has or, failing that, by the one that the file gives it.
    fn unlisted(&mut self, name: &str, is_exported: bool) -> Option<ThingId> {
        let wanted = std::cell::LazyCell::new(|| Name::new(name));
        let tests: [&dyn Fn(&Role) -> bool; 2] =
            [&|role| role.name.text() == name, &|role| role.name.answers_to(&wanted)];
        // An export lists its ordinary roles, so it does not mean one of those.
        let is_free = |id: &ThingId| !is_exported || !self.roles.contains(&Found::One(*id));
        let found = tests.iter().flat_map(|test| [(test, self.server), (test, &self.draft.stage)]).find_map(
            |(test, server)| {
                let ids = server.named_roles().filter(|role| test(role)).map(|role| ThingId(role.id.0));
                Some(ids.filter(is_free).collect::<Vec<_>>()).filter(|ids| !ids.is_empty())
            },
        );
        let name = excerpt(name, EXCERPT_LENGTH);
        match found {
            Some(ids) => self.draft.one(&ids),
            None if is_exported => {
                self.draft.note(format!("This server has no role {name}, so the overwrites for it are left out."));
                None
            }
            None => {
                let text =
                    format!("The file gives access to {name}, and there is no such role. Add it to the file's roles.");
                self.draft.reject(Code::NotFound, text)
            }
        }
    }
}

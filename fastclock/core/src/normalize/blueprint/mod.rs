//! A blueprint's smallest plan.

mod access;
mod channels;
mod matching;
mod order;
mod prune;
mod roles;

use std::collections::{BTreeMap, BTreeSet};

use isosceles_shared::blueprint::Blueprint;
use isosceles_shared::step::{NewChannel, NewRole};
use isosceles_shared::{Code, Permissions, Server, Step, ThingId, excerpt};

use self::matching::Found;
use super::Plan;
use super::draft::Draft;
use super::names::EXCERPT_LENGTH;

/// How many things a note names.
const NAMED_MAX: usize = 12;
const LEFT_UNDONE: &str = "Left undone. ";

struct Applying<'d, 'a> {
    draft: &'d mut Draft<'a>,
    /// As it was before the plan.
    server: &'a Server,
    file: &'d Blueprint,
    prune: bool,
    /// What each of the file's roles stands for.
    roles: Vec<Found>,
    /// What the bots can allow in an overwrite.
    grantable: Permissions,
    /// The grants that are left out, and from what.
    withheld: BTreeMap<u64, Vec<String>>,
    /// The existing channels for which an outline gives other settings.
    kept_settings: BTreeSet<String>,
}

impl Plan {
    /// Whether the server will still differ from the blueprint, in a way that a note tells.
    pub fn falls_short(&self) -> bool {
        self.notes().iter().any(|note| note.starts_with(LEFT_UNDONE))
    }
}

impl Draft<'_> {
    fn fall_short(&mut self, text: String) {
        self.note(format!("{LEFT_UNDONE}{text}"));
    }

    /// Access to what exists is settled before anything is created, so that nothing new is seen by someone who is about
    /// to lose sight of it. Renames and moves also come first, since they free names and make room.
    pub(super) fn blueprint(&mut self, file: &Blueprint, prune: bool) {
        self.hold("A blueprint is always shown first.");
        let (server, grantable) = (self.given.server, super::access::grantable(self.given.server));
        let mut applying = Applying {
            draft: self,
            server,
            file,
            prune,
            roles: Vec::new(),
            grantable,
            withheld: BTreeMap::new(),
            kept_settings: BTreeSet::new(),
        };
        applying.roles();
        let everyone = applying.everyone();
        let mut sections = applying.find_channels();
        let left_out = applying.left_out(&sections);
        applying.existing_access(&sections, &left_out);
        applying.draft.flush_access();
        applying.categories(&mut sections);
        applying.prune(&sections, &left_out);
        applying.channels(&mut sections);
        applying.order_channels(&sections);
        applying.note_withheld();
        applying.note_kept_settings();
        self.permissions.extend(everyone.map(|permissions| (server.everyone(), permissions)));
    }
}

impl Applying<'_, '_> {
    /// For when it matters which namesake is meant. `None` if there is none, or the operator has yet to say.
    fn settle(&mut self, found: &Found, name: &str) -> Option<ThingId> {
        match found {
            Found::Nothing => None,
            Found::One(id) => Some(*id),
            Found::Several(ids, 1) => self.draft.one(ids),
            Found::Several(ids, listed) => {
                let (count, name) = (ids.len(), excerpt(name, EXCERPT_LENGTH));
                let text =
                    format!("The file has {name} {listed} times, and the server {count}. Give ids, as /export does.");
                self.draft.reject(Code::BadReference, text)
            }
        }
    }

    /// Matching has found nothing for it, so a namesake is another entry's and the file wants a twin.
    fn create(&mut self, mut step: Step) -> Option<ThingId> {
        self.draft.flush_edits();
        let steps = self.draft.steps.len();
        let mut made = self.draft.create(step.clone());
        if self.draft.steps.len() == steps {
            if let Step::CreateRole(NewRole { anew, .. }) | Step::CreateChannel(NewChannel { anew, .. }) = &mut step {
                *anew = true;
            }
            made = self.draft.create(step);
        }
        made.pop()
    }

    fn withhold(&mut self, bits: Permissions, label: impl FnOnce() -> String) {
        if !bits.is_empty() {
            self.withheld.entry(bits.bits()).or_default().push(label());
        }
    }

    fn note_withheld(&mut self) {
        for (bits, labels) in std::mem::take(&mut self.withheld) {
            let (names, labels) = (Permissions::from_bits_retain(bits).names(), listed(&labels));
            self.draft.fall_short(format!("The bot cannot grant {names}, so do that by hand for {labels}."));
        }
    }
}

fn listed(labels: &[String]) -> String {
    match labels.split_at_checked(NAMED_MAX) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => labels.join(", "),
    }
}

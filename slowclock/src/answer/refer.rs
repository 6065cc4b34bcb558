//! What the names in a step stand for: something that exists, or something that an earlier step makes.

use isosceles_proto::action::Kind as Action;
use isosceles_proto::r#ref::To;
use isosceles_proto::selector::Which;
use isosceles_proto::{Access, ChannelKind, CreateCategory, Ref, Section, Selector, item};

use super::format::{Destination, Kind, Role, Target, Viewer};
use super::list::{List, Stop, made_by};

#[derive(Clone, Copy)]
pub enum Thing {
    Channel(Option<Kind>),
    Category,
    Role,
}

impl List<'_> {
    /// The last action that makes a thing of this name.
    pub fn made(&self, thing: Thing, name: &str) -> Option<Ref> {
        let makes = |action: &Action| match (thing, action) {
            (Thing::Channel(kind), Action::CreateChannel(made)) => {
                same(&made.name, name) && kind.is_none_or(|kind| made.kind() == kind.into())
            }
            (Thing::Category, Action::CreateCategory(made)) => same(&made.name, name),
            (Thing::Role, Action::CreateRole(made)) => same(&made.name, name),
            _ => false,
        };
        self.actions.iter().rposition(makes).map(made_by)
    }

    /// For where something goes, or who gets it: what the plan has just made, if there is such a thing.
    pub fn newest(&self, thing: Thing, name: &str) -> Ref {
        self.made(thing, name).unwrap_or_else(|| existing(name))
    }

    /// For what a step acts on: what was there before, so that "make a new #a and archive #a" archives the old one.
    pub fn oldest(&self, thing: Thing, name: &str) -> Ref {
        if self.exists(thing, name) { existing(name) } else { self.newest(thing, name) }
    }

    pub fn exists(&self, thing: Thing, name: &str) -> bool {
        self.items().any(|kind| match (thing, kind) {
            (Thing::Channel(_), item::Kind::Section(section)) => {
                section.channels.iter().any(|channel| same(&channel.handle, name))
            }
            (Thing::Category, item::Kind::Section(section)) => same(&section.category, name),
            (Thing::Role, item::Kind::Role(handle)) => same(handle, name),
            _ => false,
        })
    }

    /// A bare name is a channel's, unless only a category or only a role has it.
    pub fn meant(&self, target: &Target) -> Option<Target> {
        let Target::Channel(name) = target else { return None };
        let has = |thing| self.exists(thing, name) || self.made(thing, name).is_some();
        match [Thing::Channel(None), Thing::Category, Thing::Role].map(has) {
            [false, true, false] => Some(Target::Category { category: name.clone() }),
            [false, false, true] => Some(Target::Role { role: name.clone() }),
            _ => None,
        }
    }

    pub fn section(&self, category: &str) -> Option<&Section> {
        self.items().find_map(|kind| match kind {
            item::Kind::Section(section) if same(&section.category, category) => Some(section),
            _ => None,
        })
    }

    fn items(&self) -> impl Iterator<Item = &item::Kind> {
        self.context.items.iter().filter_map(|item| item.kind.as_ref())
    }

    pub fn select(&self, target: &Target) -> Result<Selector, Stop> {
        let channel = |name, kind| Which::Channel(self.oldest(Thing::Channel(kind), unmarked(name, '#')));
        let (which, within, kind) = match target {
            Target::Channel(name) => (channel(name, None), None, None),
            Target::Namesake { channel: name, r#in, kind } => (channel(name, *kind), r#in.clone(), *kind),
            Target::New { new } => {
                let made = self.made(Thing::Channel(None), unmarked(new, '#'));
                (Which::Channel(made.ok_or(Stop::Invalid("it uses a new channel that it does not make"))?), None, None)
            }
            Target::Category { category } => (Which::Category(self.oldest(Thing::Category, category)), None, None),
            Target::Inside { all_in, kind } => (Which::Inside(all_in.clone().unwrap_or_default()), None, *kind),
            Target::All { kind, .. } => (Which::All(true), None, *kind),
            Target::Role { .. } => return Err(Stop::Invalid("it takes a role for a channel")),
        };
        let kind = kind.map(|kind| ChannelKind::from(kind).into());
        Ok(Selector { which: Some(which), within: within.unwrap_or_default(), kind })
    }

    /// `None` is no category.
    pub fn destination(&mut self, destination: &Destination) -> Result<Option<Ref>, Stop> {
        match destination {
            Destination::Existing(name) => Ok(Some(self.newest(Thing::Category, name))),
            Destination::New { category } => {
                let create = Action::CreateCategory(CreateCategory { name: category.trim().to_owned(), private: None });
                self.made(Thing::Category, category).map_or_else(|| self.add(create), Ok).map(Some)
            }
            Destination::Out(()) => Ok(None),
        }
    }

    pub fn roles(&mut self, role: &Role) -> Result<Vec<Ref>, Stop> {
        match role {
            Role::Existing(name) => Ok(vec![self.newest(Thing::Role, unmarked(name, '@'))]),
            Role::New { role } => self.add_roles(role, 0),
        }
    }

    pub fn access(&mut self, viewers: Option<&[Viewer]>) -> Result<Option<Access>, Stop> {
        let Some(viewers) = viewers else { return Ok(None) };
        let mut access = Access::default();
        for viewer in viewers {
            match viewer {
                Viewer::Role(role) => access.roles.extend(self.roles(role)?),
                Viewer::Like { like } if access.like.is_empty() || access.like == *like => access.like.clone_from(like),
                Viewer::Like { .. } => return Err(Stop::Invalid("it copies access from two channels at once")),
            }
        }
        Ok(Some(access))
    }
}

/// Give or take case, and blanks for hyphens, as Discord writes a channel's name. Decoration counts, as it does not in
/// `Name::key`: a plan that makes `🎓 Mods` may still mean the `Mods` that exists.
fn same(one: &str, other: &str) -> bool {
    fn plain(name: &str) -> impl Iterator<Item = char> {
        name.trim().chars().flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c })
    }
    plain(one).eq(plain(other))
}

pub fn unmarked(name: &str, mark: char) -> &str {
    name.trim().strip_prefix(mark).unwrap_or(name).trim()
}

pub fn existing(handle: &str) -> Ref {
    Ref { to: Some(To::Existing(handle.to_owned())) }
}

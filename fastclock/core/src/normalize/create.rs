//! A proposal's creates.

use isosceles_proto::{CreateCategory, CreateChannel, CreateRole, create_channel};
use isosceles_shared::step::{NewChannel, NewRole};
use isosceles_shared::{Channel, ChannelId, Code, Kind, RoleId, Step, ThingId};

use super::draft::Draft;
use super::refer::Slot;

impl Draft<'_> {
    pub(super) fn create_role(&mut self, proposed: &CreateRole) -> Option<Slot> {
        let (name, color) = (self.role_name(&proposed.name), self.color(proposed.color));
        let found = self.create(Step::CreateRole(NewRole { name: name?, color: color?, anew: false }));
        if let Some(role) = self.given.server.roles.get(&RoleId(found.first()?.0)) {
            self.already(format!("role {}", role.name.text()));
        }
        Some(Slot::Roles(found))
    }

    pub(super) fn create_category(&mut self, proposed: &CreateCategory) -> Option<Slot> {
        let name = self.channel_name(&proposed.name, Kind::Category);
        let overwrites = self.private(proposed.private.as_ref())?;
        let wanted = NewChannel { overwrites: overwrites.clone(), ..NewChannel::new(name?, Kind::Category, None) };
        Some(Slot::Categories(self.create_or_find(wanted)?, overwrites))
    }

    pub(super) fn create_channel(&mut self, proposed: &CreateChannel) -> Option<Slot> {
        let Some(kind) = Kind::from_bus(proposed.kind) else { return self.unknown() };
        // Each part is looked at before any is given up on, so that a rejection has every reason.
        let name = self.respelled(&proposed.name);
        let name = self.channel_name(&name, kind);
        let topic = self.topic(&proposed.topic, kind, name.as_deref().unwrap_or_default());
        let (slowmode, own_access) = (self.slowmode(proposed.slowmode), self.private(proposed.private.as_ref()));
        let (parent, category_access) = match &proposed.parent {
            None => (None, None),
            Some(create_channel::Parent::Beside(handle)) => (self.beside(handle)?, None),
            Some(create_channel::Parent::Category(reference)) => {
                self.category_for(reference).map(|(id, access)| (Some(id), access))?
            }
        };
        // A category's asked-for access is spelled out on each channel, since the category may turn out to exist
        // with other access.
        let overwrites = own_access?.or(category_access);
        let is_own_prose = topic.as_ref().is_some_and(|topic| !self.given.words.says(topic));
        let found = self.create_or_find(NewChannel {
            topic,
            slowmode: slowmode?,
            overwrites,
            ..NewChannel::new(name?, kind, parent)
        })?;
        if is_own_prose && found.iter().any(|id| id.step().is_some()) {
            self.hold("The model wrote a topic in its own words.");
        }
        Some(Slot::Channels(found))
    }

    /// Where what exists differs from what was asked, a note says so.
    fn create_or_find(&mut self, wanted: NewChannel) -> Option<Vec<ThingId>> {
        let before = self.steps.len();
        let found = self.create(Step::CreateChannel(wanted.clone()));
        let first = self.stage.channels.get(&ChannelId(found.first()?.0))?;
        let asked = wanted.overwrites.map(|overwrites| self.stage.viewers(&Channel { overwrites, ..first.clone() }));
        let (label, other_viewers) = (first.label(), asked.is_some_and(|asked| asked != self.stage.viewers(first)));
        match first.id.step() {
            Some(step) if step.index() >= before => {}
            Some(_) if other_viewers => {
                return self.reject(Code::BadAccess, format!("The plan has {label} twice, with different viewers."));
            }
            Some(_) => self.note(format!("As Discord writes names, the plan has {label} twice. It is made once.")),
            None if other_viewers => {
                let state = if self.stage.shows(first, &[]) {
                    "everyone can see it"
                } else {
                    "its viewers are not those asked for"
                };
                self.note(format!("The existing {label} was left as it is: {state}."));
            }
            None if wanted.topic.is_some() && wanted.topic != first.topic => {
                self.note(format!("The existing {label} was left as it is, with its own topic."))
            }
            None => self.already(label),
        }
        Some(found)
    }

    /// For the public channels that the plan creates in a category or moves there.
    pub(super) fn hold_if_exposed(&mut self) {
        let has_come = |channel: &&Channel| {
            self.given.server.channels.get(&channel.id).is_none_or(|was| was.parent != channel.parent)
        };
        let public = self.stage.channels.values().filter(has_come).filter(|channel| self.stage.shows(channel, &[]));
        let mut joined: Vec<_> = public.map(|channel| channel.parent).collect();
        joined.dedup();
        for category in joined {
            if let Some(why) = self.exposure(category) {
                self.hold(why);
            }
        }
    }

    /// A category whose channels are each private looks private, but a public channel that joins them is not.
    fn exposure(&self, category: Option<ChannelId>) -> Option<String> {
        let server = self.given.server;
        let (mut siblings, category) = (server.children(category).peekable(), server.channels.get(&category?)?);
        (server.shows(category, &[])
            && siblings.peek().is_some()
            && siblings.all(|sibling| !server.shows(sibling, &[])))
        .then(|| {
            format!(
                "Everyone can see what this adds to {}, although its other channels are private.",
                category.name.text()
            )
        })
    }
}

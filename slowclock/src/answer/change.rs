//! Changes to channels, categories and roles, and to who may do what.

use isosceles_proto::action::Kind as Action;
use isosceles_proto::delete::What;
use isosceles_proto::edit_channels::{Move, Rename};
use isosceles_proto::{
    self as proto, AccessMode, Archive, AssignRole, Delete, EditChannels, EditRole, Replace, Selector, SetAccess,
    SetPermissions,
};

use super::create::color;
use super::format::{Change, Many, Mode, Reorder, Role, Siblings, Target};
use super::list::{List, Stop};
use super::refer::{Thing, unmarked};

impl List<'_> {
    pub fn add_change(&mut self, change: &Change) -> Result<(), Stop> {
        let nothing = EditChannels::default();
        match change {
            Change::Rename { rename, to } => self.each(rename, |list, target| list.rename(target, list.filled(to)?)),
            Change::Replace { rename, replace, with } => {
                let replace = Replace { from: replace.clone(), to: with.clone() };
                self.edit(rename, EditChannels { rename: Some(Rename::Replace(replace)), ..nothing })
            }
            Change::Move { r#move, to } => {
                let to = self.destination(to)?.map_or(Move::Loose(true), Move::Category);
                self.edit(r#move, EditChannels { r#move: Some(to), ..nothing })
            }
            Change::Topic { topic, text } => {
                self.edit(topic, EditChannels { topic: Some(self.text(text)?), ..nothing })
            }
            Change::Slowmode { slowmode, seconds, minutes, hours } => {
                let parts = [(seconds, 1), (minutes, 60), (hours, 3600)].into_iter();
                let total = parts
                    .filter_map(|(count, unit)| count.map(|it| it.saturating_mul(unit)))
                    .reduce(u32::saturating_add);
                let total = total.ok_or(Stop::Invalid("it has a slowmode without a length"))?;
                self.edit(slowmode, EditChannels { slowmode: Some(total), ..nothing })
            }
            Change::Archive { archive, to } => {
                let category = to.as_ref().map(|to| self.destination(to)).transpose()?.flatten();
                self.add_each(archive, |target| Action::Archive(Archive { target, category: category.clone() }))
            }
            Change::Reorder(order) => self.add(Action::Reorder(reorder(order)?)).map(drop),
            Change::Color { recolor, to } => {
                let color = Some(color(to)?);
                self.add_for_role(recolor, |role| Action::EditRole(EditRole { role, name: None, color }))
            }
            Change::Access { access, mode, who } => {
                let (mode, who) = (AccessMode::from(*mode).into(), self.access(who.as_deref())?);
                self.add_each(access, |target| Action::SetAccess(SetAccess { target, mode, who: who.clone() }))
            }
            Change::Permissions { permissions, grant, revoke } => self.add_for_role(permissions, |role| {
                let [grant, revoke] = [grant, revoke].map(|names| names.clone().unwrap_or_default());
                Action::SetPermissions(SetPermissions { role, grant, revoke })
            }),
            Change::Give { give, to } => self.assign(give, to, false),
            Change::Take { take, from } => self.assign(take, from, true),
            Change::Delete { delete, with_channels } => {
                self.each(delete, |list, target| list.delete(target, *with_channels == Some(true)))
            }
        }
    }

    fn add_each(&mut self, targets: &Many<Target>, action: impl Fn(Option<Selector>) -> Action) -> Result<(), Stop> {
        self.each(targets, |list, target| list.add(action(Some(list.select(target)?))).map(drop))
    }

    fn each(
        &mut self,
        targets: &Many<Target>,
        step: impl Fn(&mut Self, &Target) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        targets.items().iter().try_for_each(|target| {
            let meant = self.meant(target);
            step(self, meant.as_ref().unwrap_or(target))
        })
    }

    fn add_for_role(&mut self, role: &Role, action: impl Fn(Option<proto::Ref>) -> Action) -> Result<(), Stop> {
        self.roles(role)?.into_iter().try_for_each(|role| self.add(action(Some(role))).map(drop))
    }

    fn edit(&mut self, targets: &Many<Target>, edit: EditChannels) -> Result<(), Stop> {
        self.add_each(targets, |target| Action::EditChannels(EditChannels { target, ..edit.clone() }))
    }

    fn rename(&mut self, target: &Target, name: &str) -> Result<(), Stop> {
        let action = if let Target::Role { role } = target {
            let (role, name) = (self.oldest(Thing::Role, unmarked(role, '@')), unmarked(name, '@').to_owned());
            Action::EditRole(EditRole { role: Some(role), name: Some(name), color: None })
        } else {
            let rename = Some(Rename::Name(unmarked(name, '#').to_owned()));
            Action::EditChannels(EditChannels { target: Some(self.select(target)?), rename, ..Default::default() })
        };
        self.add(action).map(drop)
    }

    fn assign(&mut self, role: &Role, people: &Many<String>, take: bool) -> Result<(), Stop> {
        for person in people.items() {
            let number = || unmarked(person, '@').strip_prefix("person")?.parse().ok().filter(|number| *number > 0);
            let person = if person == "me" { Some(0) } else { number() };
            let person = person.ok_or(Stop::Invalid("it names someone who was not mentioned"))?;
            self.add_for_role(role, |role| Action::AssignRole(AssignRole { role, person, take }))?;
        }
        Ok(())
    }

    fn delete(&mut self, target: &Target, with_channels: bool) -> Result<(), Stop> {
        // The fast clock rejects a selector that picks nothing, so an empty category gets none.
        let is_empty = |list: &Self, name| list.section(name).is_some_and(|section| section.channels.is_empty());
        let what = match target {
            Target::Role { role } => What::Role(unmarked(role, '@').to_owned()),
            Target::Category { category } if with_channels && !is_empty(self, category) => {
                self.delete(&Target::Inside { all_in: Some(category.clone()), kind: None }, false)?;
                What::Channels(self.select(target)?)
            }
            _ => What::Channels(self.select(target)?),
        };
        self.add(Action::Delete(Delete { what: Some(what) })).map(drop)
    }
}

fn reorder(order: &Reorder) -> Result<proto::Reorder, Stop> {
    if order.first.is_empty() && order.last.is_empty() && !order.alphabetical {
        return Err(Stop::Invalid("it reorders, and gives no order"));
    }
    let (siblings, mark, category) = match &order.reorder {
        Siblings::In(_) if order.r#in.is_some() => return Err(Stop::Invalid("it reorders two categories as one")),
        Siblings::In(category) => (proto::Siblings::Channels, '#', Some(category)),
        Siblings::Channels => (proto::Siblings::Channels, '#', order.r#in.as_ref()),
        Siblings::Categories => (proto::Siblings::Categories, '#', None),
        Siblings::Roles => (proto::Siblings::Roles, '@', None),
    };
    let handles = |names: &[String]| names.iter().map(|name| unmarked(name, mark).to_owned()).collect();
    Ok(proto::Reorder {
        siblings: siblings.into(),
        first: handles(&order.first),
        last: handles(&order.last),
        alphabetical: order.alphabetical,
        category: category.cloned().unwrap_or_default(),
    })
}

impl From<Mode> for AccessMode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Private => Self::Private,
            Mode::Public => Self::Public,
            Mode::Admit => Self::Admit,
            Mode::Bar => Self::Bar,
            Mode::ReadOnly => Self::ReadOnly,
            Mode::Lock => Self::Lock,
            Mode::Unlock => Self::Unlock,
            Mode::MatchCategory => Self::MatchCategory,
        }
    }
}

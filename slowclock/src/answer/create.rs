//! New roles, categories and channels.

use isosceles_proto::action::Kind as Action;
use isosceles_proto::create_channel::Parent;
use isosceles_proto::{ChannelKind, CreateCategory, CreateChannel, CreateRole, Ref};

use super::format::{Channel, Create, Kind, Privacy};
use super::list::{List, Stop};
use super::range::expand;
use super::refer::{Thing, unmarked};

impl List<'_> {
    pub fn add_create(&mut self, create: &Create) -> Result<(), Stop> {
        match create {
            Create::Role { role, color: shade } => {
                self.add_roles(role, shade.as_deref().map_or(Ok(0), color)?).map(drop)
            }
            Create::Roles { roles } => self.add_plain_roles(roles),
            Create::Category { category, channels, private } => self.add_category(category, channels, private.as_ref()),
            Create::In { r#in, channels } => self.add_inside(r#in, channels),
            Create::Beside { beside, channels } => {
                self.add_channels(channels, Some(Parent::Beside(unmarked(beside, '#').to_owned())), None)
            }
            Create::Loose { channels, .. } => self.add_channels(channels, None, None),
        }
    }

    pub fn add_category(&mut self, name: &str, channels: &[Channel], private: Option<&Privacy>) -> Result<(), Stop> {
        let private = self.access(private.and_then(Privacy::viewers))?;
        expand(self.filled(name)?.trim()).try_for_each(|name| {
            let made = self.add(Action::CreateCategory(CreateCategory { name, private: private.clone() }))?;
            self.add_channels(channels, Some(Parent::Category(made)), None)
        })
    }

    pub fn add_inside(&mut self, category: &str, channels: &[Channel]) -> Result<(), Stop> {
        self.add_channels(channels, Some(Parent::Category(self.newest(Thing::Category, category))), None)
    }

    /// `for_all` is for the channels that have no privacy of their own.
    pub fn add_channels(
        &mut self,
        channels: &[Channel],
        parent: Option<Parent>,
        for_all: Option<&Privacy>,
    ) -> Result<(), Stop> {
        for channel in channels {
            let (name, kind, topic, slowmode, private) = match channel {
                Channel::Name(name) => (name, None, None, 0, None),
                Channel::Full { name, kind, topic, slowmode, private } => {
                    (name, *kind, topic.as_ref(), *slowmode, private.as_ref())
                }
            };
            let (name, kind) = with_kind(name).filter(|_| kind.is_none()).unwrap_or((name, kind.unwrap_or_default()));
            let model = CreateChannel {
                name: String::new(),
                kind: ChannelKind::from(kind).into(),
                topic: topic.map(|topic| self.spelled_out(topic)).transpose()?.unwrap_or_default(),
                slowmode,
                private: self.access(private.or(for_all).and_then(Privacy::viewers))?,
                parent: parent.clone(),
            };
            for name in expand(unmarked(self.filled(name)?, '#')) {
                self.add(Action::CreateChannel(CreateChannel { name, ..model.clone() }))?;
            }
        }
        Ok(())
    }

    pub fn add_plain_roles(&mut self, names: &[String]) -> Result<(), Stop> {
        names.iter().try_for_each(|name| self.add_roles(name, 0).map(drop))
    }

    /// A role that is named again without its colour is the same role.
    pub fn add_roles(&mut self, name: &str, color: u32) -> Result<Vec<Ref>, Stop> {
        let name = self.filled(name)?;
        let add = |name: String| match self.made(Thing::Role, &name) {
            Some(made) if color == 0 => self.spend(name.len() + 1).map(|()| made),
            _ => self.add(Action::CreateRole(CreateRole { name, color })),
        };
        expand(unmarked(name, '@')).map(add).collect()
    }
}

/// `Shed (voice)`, as the server's channels are listed. It is shorter than an object, and is decided after the name.
pub fn with_kind(name: &str) -> Option<(&str, Kind)> {
    let (name, kind) = name.strip_suffix(')')?.rsplit_once(" (")?;
    Some((name, serde_json::from_value(kind.trim_end_matches(" channel").into()).ok()?))
}

/// `#rrggbb`. Discord takes black for no colour.
pub fn color(text: &str) -> Result<u32, Stop> {
    let digits = Some(unmarked(text, '#')).filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
    digits
        .and_then(|digits| u32::from_str_radix(digits, 16).ok())
        .ok_or(Stop::Invalid("it has a colour that is not one"))
}

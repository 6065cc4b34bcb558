//! A proposal's renames, moves, orders and deletes.

use isosceles_proto::edit_channels::{Move, Rename};
use isosceles_proto::{Archive, Delete, EditChannels, EditRole, Reorder, Replace, Siblings, delete};
use isosceles_shared::step::NewChannel;
use isosceles_shared::{ChannelId, Code, Kind, Name, RoleId, Shelf, Step, ThingId};

use super::access::Who;
use super::draft::Draft;
use super::refer::Slot;

pub(super) const ARCHIVE_NAME: &str = "Archive";
const NOT_GIVEN: &str = "It sets a value that you did not give.";

impl Draft<'_> {
    pub(super) fn edit_channels(&mut self, edit: &EditChannels) -> Option<Slot> {
        let (targets, words) = (self.select(edit.target.as_ref()), self.given.words);
        let parent = match &edit.r#move {
            Some(Move::Category(reference)) => Some(Some(self.category_for(reference)?.0)),
            Some(Move::Loose(_)) => Some(None),
            None => None,
        };
        let topic = match &edit.topic {
            Some(text) => Some(self.text(Some(text))?),
            None => None,
        };
        let slowmode = match edit.slowmode {
            Some(seconds) => Some(self.slowmode(seconds)?),
            None => None,
        };
        let given = [
            parent.is_none_or(|parent| {
                parent.is_some_and(|id| {
                    id.step().is_some()
                        || self.stage.channels.get(&id).is_some_and(|category| words.names(&category.name))
                })
            }),
            topic.as_ref().is_none_or(|topic| !topic.is_empty()),
            slowmode.is_none_or(|seconds| {
                words
                    .numbers()
                    .any(|number| [1, 60, 3600].map(|unit| number.saturating_mul(unit)).contains(&seconds.into()))
            }),
            match &edit.rename {
                Some(Rename::Name(name)) => words.says(name),
                Some(Rename::Replace(Replace { from, to })) => words.says(from) && words.says(to),
                None => true,
            },
        ];
        if given.contains(&false) {
            self.hold(NOT_GIVEN);
        }

        let targets = targets?;
        for id in &targets {
            let (kind, mut fields) = (self.stage.channels.get(id)?.kind, self.fields(*id)?.clone());
            let renamed = match &edit.rename {
                Some(Rename::Name(name)) => Some(name.clone()),
                Some(Rename::Replace(Replace { from, to })) => {
                    fields.name.contains(from).then(|| fields.name.replacen(from, to, 1))
                }
                None => None,
            };
            if let Some(name) = renamed {
                fields.name = self.channel_name(&name, kind)?;
                if targets.len() == 1 {
                    self.hold_if_mixed_up(ThingId(id.0));
                }
                if kind == Kind::Category && matches!(edit.rename, Some(Rename::Replace(_))) {
                    self.hold("It changes part of a category's name, and not the names of its channels.");
                }
            }
            if kind == Kind::Category && (parent.is_some() || slowmode.is_some()) {
                return self.reject(
                    Code::BadValue,
                    "A category has no slowmode and goes into no other. Name its channels.".into(),
                );
            }
            topic.iter().for_each(|topic| fields.topic = self.topic(topic, kind, &fields.name));
            match slowmode {
                Some(1..) if kind == Kind::Announcement => {
                    self.note(format!("Discord has no slowmode for the {}.", kind.label(&fields.name)))
                }
                Some(seconds) => fields.slowmode = seconds,
                None => {}
            }
            fields.parent = parent.unwrap_or(fields.parent);
            *self.fields(*id)? = fields;
        }
        Some(Slot::Nothing)
    }

    pub(super) fn edit_role(&mut self, edit: &EditRole) -> Option<Slot> {
        let (id, words) = (self.role_for(&edit.role.clone().unwrap_or_default())?, self.given.words);
        self.must_name(Some(id.0));
        if edit.name.as_ref().is_some_and(|name| !words.says(name))
            || edit.color.is_some_and(|color| !words.says(&format!("{color:06x}")))
        {
            self.hold(NOT_GIVEN);
        }
        if let Some(name) = &edit.name {
            self.role_fields(id)?.0 = self.role_name(name)?;
            self.hold_if_mixed_up(ThingId(id.0));
        }
        if let Some(color) = edit.color {
            self.role_fields(id)?.1 = self.color(color)?;
        }
        Some(Slot::Nothing)
    }

    pub(super) fn archive_selected(&mut self, archive: &Archive) -> Option<Slot> {
        let selected = self.select(archive.target.as_ref())?;
        let category = match &archive.category {
            Some(reference) => Some(self.category_for(reference)?.0),
            None => None,
        };
        let channels = self.pickable(None, |channel| {
            selected.contains(&channel.id) || channel.parent.is_some_and(|parent| selected.contains(&parent))
        });
        self.archive(&channels, category).map(|()| Slot::Nothing)
    }

    /// Moves and locks. History and viewers stay.
    pub(super) fn archive(&mut self, channels: &[ChannelId], category: Option<ChannelId>) -> Option<()> {
        let category = match category {
            Some(category) => category,
            None if channels.is_empty() => return Some(()),
            None => {
                let found = self.create(Step::CreateChannel(NewChannel::new(ARCHIVE_NAME, Kind::Category, None)));
                ChannelId(self.one(&found)?.0)
            }
        };
        for id in channels {
            self.fields(*id)?.parent = Some(category);
            self.lock(*id, &Who::default(), true);
        }
        Some(())
    }

    pub(super) fn reorder(&mut self, reorder: &Reorder) -> Option<Slot> {
        self.flush_edits();
        let siblings = reorder.siblings();
        let parent = match (siblings, reorder.first.iter().chain(&reorder.last).next()) {
            (Siblings::Channels, Some(handle)) if reorder.category.is_empty() => self.beside(handle)?,
            (Siblings::Channels, _) if !reorder.category.is_empty() => Some(self.category_called(&reorder.category)?),
            _ => None,
        };
        let shelves: &[Shelf] =
            if siblings == Siblings::Categories { &[Shelf::Categories] } else { &[Shelf::Written, Shelf::Spoken] };
        let mut all: Vec<(ThingId, Name)> = if siblings == Siblings::Roles {
            self.stage.ranked_roles().into_iter().map(|role| (ThingId(role.id.0), role.name.clone())).collect()
        } else {
            let channels = shelves
                .iter()
                .flat_map(|shelf| self.stage.siblings(parent, *shelf))
                .filter(|channel| self.stage.bot_sees(channel));
            channels.map(|channel| (ThingId(channel.id.0), channel.name.clone())).collect()
        };
        let (first, last) = (self.among(&all, &reorder.first), self.among(&all, &reorder.last));
        let (first, last) = (first?, last?);
        if reorder.alphabetical {
            self.must_name(parent.map(|id| id.0));
        }
        // "First" among roles means as high as the bot can put it.
        let bot = self.stage.caller(false);
        let out_of_reach =
            |id: &ThingId| self.stage.roles.get(&RoleId(id.0)).is_some_and(|role| !self.stage.outranks(&bot, role));
        all.sort_by_cached_key(|(id, name)| {
            match (first.iter().position(|other| other == id), last.iter().position(|other| other == id)) {
                (None, None) if out_of_reach(id) => (0, 0, String::new()),
                (Some(place), _) => (1, place, String::new()),
                (None, None) => (2, 0, if reorder.alphabetical { name.key().to_owned() } else { String::new() }),
                (None, Some(place)) => (3, place, String::new()),
            }
        });

        if siblings == Siblings::Roles {
            self.order_roles(&all.iter().map(|(id, _)| RoleId(id.0)).collect::<Vec<_>>());
            return Some(Slot::Nothing);
        }
        for shelf in shelves {
            let order =
                all.iter().map(|(id, _)| ChannelId(id.0)).filter(|id| self.stage.channels[id].kind.shelf() == *shelf);
            self.order_channels(self.shelf_label(parent, *shelf), &order.collect::<Vec<_>>());
        }
        Some(Slot::Nothing)
    }

    pub(super) fn shelf_label(&self, parent: Option<ChannelId>, shelf: Shelf) -> String {
        let place =
            parent.and_then(|id| self.stage.channels.get(&id)).map_or("no category", |category| category.name.text());
        match shelf {
            Shelf::Categories => "the categories".to_owned(),
            Shelf::Written => format!("the channels in {place}"),
            Shelf::Spoken => format!("the voice channels in {place}"),
        }
    }

    fn among(&mut self, siblings: &[(ThingId, Name)], handles: &[String]) -> Option<Vec<ThingId>> {
        let find = |handle: &String| {
            let wanted = Name::new(handle);
            let found: Vec<_> =
                siblings.iter().filter(|(_, name)| name.key() == wanted.key()).map(|(id, _)| *id).collect();
            if found.is_empty() {
                return self.reject(
                    Code::NotFound,
                    format!("There is no {} among what is to be put in order.", wanted.handle()),
                );
            }
            self.one(&found).inspect(|id| self.must_name(Some(id.0)))
        };
        handles.iter().map(find).collect()
    }

    pub(super) fn delete(&mut self, delete: &Delete) -> Option<Slot> {
        match &delete.what {
            Some(delete::What::Channels(selector)) => {
                self.select(Some(selector))?.into_iter().for_each(|id| self.delete_channel(id))
            }
            Some(delete::What::Role(handle)) => self.role_called(handle).map(|id| self.delete_role(id))?,
            None => return self.unknown(),
        }
        Some(Slot::Nothing)
    }
}

//! A blueprint's categories and channels.

use std::collections::{BTreeMap, HashSet};

use isosceles_shared::blueprint::Entry;
use isosceles_shared::step::NewChannel;
use isosceles_shared::{Channel, ChannelId, Code, Kind, Shelf, Step, ThingId};

use super::Applying;
use super::matching::{Candidate, Found, Wanted, by_name};
use super::order::arranged;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    New,
    Is(ChannelId),
    /// It cannot be touched or need not be, or it drew a rejection or a question.
    Skipped,
}

pub(super) struct Item<'f> {
    pub entry: &'f Entry,
    pub target: Target,
}

/// A category with its channels, or the channels outside any.
pub(super) struct Section<'f> {
    pub category: Option<Item<'f>>,
    pub channels: Vec<Item<'f>>,
}

impl Item<'_> {
    pub fn id(&self) -> Option<ChannelId> {
        if let Target::Is(id) = self.target { Some(id) } else { None }
    }
}

impl Section<'_> {
    /// What its channels have for a parent. The outer `None` is a category that does not exist.
    pub fn parent(&self) -> Option<Option<ChannelId>> {
        self.category.as_ref().map_or(Some(None), |category| category.id().map(Some))
    }
}

impl<'d, 'a> Applying<'d, 'a> {
    pub(super) fn find_channels(&mut self) -> Vec<Section<'d>> {
        let (file, server) = (self.file, self.server);
        let taken: HashSet<_> = file.entries().filter_map(|entry| entry.id).collect();
        let mut free = listing(server.channels.values().filter(|one| !taken.contains(&one.id) && server.bot_sees(one)));
        let categories = free.remove(&(None, Shelf::Categories)).unwrap_or_default();
        let mut inside = |parent| {
            [Shelf::Written, Shelf::Spoken].map(|shelf| free.remove(&(parent, shelf)).unwrap_or_default()).concat()
        };
        let mut sections = vec![Section { category: None, channels: self.find(&file.channels, false, inside(None)) }];
        for category in self.find(&file.categories, true, categories) {
            let candidates = category.id().map(|id| inside(Some(id))).unwrap_or_default();
            let channels = self.find(&category.entry.channels, false, candidates);
            sections.push(Section { category: Some(category), channels });
        }
        sections
    }

    fn find(&mut self, entries: &'d [Entry], are_categories: bool, candidates: Vec<&Channel>) -> Vec<Item<'d>> {
        let (server, setup) = (self.server, self.draft.given.setup);
        let kind = |entry: &Entry| if are_categories { Some(Kind::Category) } else { entry.kind };
        let mut wanted = Vec::new();
        for entry in entries {
            let known = entry.id.filter(|id| server.channels.contains_key(id));
            let found = known.map_or(Found::Nothing, |id| Found::One(ThingId(id.0)));
            wanted.push(Wanted { name: &entry.name, kind: kind(entry), has_id: entry.id.is_some(), found });
        }
        let free = candidates.into_iter().map(|channel| Candidate {
            id: ThingId(channel.id.0),
            name: &channel.name,
            kind: Some(channel.kind),
            reserved: setup.is_some_and(|setup| setup.cockpit == channel.id),
        });
        by_name(&mut wanted, free.collect());
        let item = |(entry, wanted): (&'d Entry, Wanted)| Item { entry, target: self.target(entry, &wanted) };
        entries.iter().zip(wanted).map(item).collect()
    }

    fn target(&mut self, entry: &Entry, wanted: &Wanted) -> Target {
        let matters = self.prune || entry.has_settings() || !entry.channels.is_empty();
        let id = match &wanted.found {
            Found::Nothing => return Target::New,
            Found::Several(..) if !matters => None,
            found => self.settle(found, &entry.name),
        };
        let Some(channel) = id.and_then(|id| self.server.channels.get(&ChannelId(id.0))) else {
            return Target::Skipped;
        };
        if !self.server.bot_sees(channel) {
            let label = wanted.kind.unwrap_or(Kind::Text).label(&entry.name);
            self.draft.fall_short(format!("The bot cannot see {label}, so that is left as it is."));
        } else if !self.draft.is_open_to_us(self.server, channel) {
            self.draft.note("A file never changes the cockpit.".to_owned());
        } else if wanted.kind.map_or(channel.kind == Kind::Category, |kind| kind != channel.kind) {
            let label = channel.label();
            let text = format!("The file gives {label} another kind. To get a new channel instead, take its id out.");
            self.draft.reject::<()>(Code::BadValue, text);
        } else {
            return Target::Is(channel.id);
        }
        Target::Skipped
    }

    pub(super) fn categories(&mut self, sections: &mut [Section]) {
        for category in sections.iter().filter_map(|section| section.category.as_ref()) {
            self.edit(category, None);
        }
        for category in sections.iter_mut().filter_map(|section| section.category.as_mut()) {
            self.create_if_new(category, Kind::Category, None, None);
        }
    }

    pub(super) fn channels(&mut self, sections: &mut [Section]) {
        for (section, parent) in sections.iter().filter_map(|section| Some((section, section.parent()?))) {
            section.channels.iter().for_each(|channel| _ = self.edit(channel, parent));
        }
        for section in sections {
            let Some(parent) = section.parent() else { continue };
            // An outline leaves an existing category's access alone, but what it adds there gets what it says.
            let is_kept = self.file.outline && parent.is_some_and(|id| id.step().is_none());
            let category = section.category.as_ref().map(|category| category.entry).filter(|_| is_kept);
            for channel in &mut section.channels {
                self.create_if_new(channel, channel.entry.kind.unwrap_or(Kind::Text), parent, category);
            }
        }
    }

    /// Only where Discord itself rewrites names is a `#` taken off.
    fn channel_name(&mut self, entry: &Entry, kind: Kind) -> Option<String> {
        if kind.is_written() {
            self.draft.channel_name(&entry.name, kind)
        } else {
            self.draft.name(&entry.name, &entry.name)
        }
    }

    fn slowmode(&mut self, seconds: u32, kind: Kind, name: &str) -> u16 {
        if seconds > 0 && kind == Kind::Announcement {
            self.draft.note(format!("Discord has no slowmode for the {}.", kind.label(name)));
            return 0;
        }
        self.draft.slowmode(seconds).unwrap_or_default()
    }

    /// A value that is as the server has it is not checked, since Discord's own client allows more than its API.
    fn edit(&mut self, item: &Item, parent: Option<ChannelId>) -> Option<()> {
        let (entry, channel) = (item.entry, self.server.channels.get(&item.id()?)?);
        let (id, kind, name) = (channel.id, channel.kind, channel.name.text());
        let topic = entry.topic.as_ref().filter(|topic| *topic != channel.topic.as_deref().unwrap_or_default());
        let slowmode = entry.slowmode.filter(|seconds| *seconds != u32::from(channel.slowmode));
        if self.file.outline {
            if topic.is_some() || slowmode.is_some() {
                self.kept_settings.insert(channel.label());
            }
            return None;
        }
        if entry.id == Some(id) && entry.name != name {
            self.draft.fields(id)?.name = self.channel_name(entry, kind)?;
        }
        if let Some(topic) = topic {
            self.draft.fields(id)?.topic = self.draft.topic(topic, kind, name);
        }
        if let Some(seconds) = slowmode {
            self.draft.fields(id)?.slowmode = self.slowmode(seconds, kind, name);
        }
        if parent != channel.parent {
            self.draft.fields(id)?.parent = parent;
        }
        Some(())
    }

    pub(super) fn note_kept_settings(&mut self) {
        let kept: Vec<_> = std::mem::take(&mut self.kept_settings).into_iter().collect();
        if !kept.is_empty() {
            let why = "An outline sets topics, slowmode and access only on new channels";
            self.draft.fall_short(format!("{why}. To change them for {}, edit an /export.", super::listed(&kept)));
        }
    }

    fn create_if_new(&mut self, item: &mut Item, kind: Kind, parent: Option<ChannelId>, category: Option<&Entry>) {
        if item.target == Target::New {
            item.target = self.create_channel(item.entry, kind, parent, category).map_or(Target::Skipped, Target::Is);
        }
    }

    fn create_channel(
        &mut self,
        entry: &Entry,
        kind: Kind,
        parent: Option<ChannelId>,
        category: Option<&Entry>,
    ) -> Option<ChannelId> {
        let name = self.channel_name(entry, kind)?;
        if kind == Kind::Other {
            self.draft
                .fall_short(format!("The bot cannot create a channel of the kind that {} is.", kind.label(&name)));
            return None;
        }
        let topic = entry.topic.as_ref().and_then(|topic| self.draft.topic(topic, kind, &name));
        let slowmode = self.slowmode(entry.slowmode.unwrap_or_default(), kind, &name);
        let mut channel = NewChannel { topic, slowmode, ..NewChannel::new(name, kind, parent) };
        let stated = |category: &Entry| Entry {
            private_to: entry.private_to.clone().or(category.private_to.clone()),
            read_only: entry.read_only.or(category.read_only),
            ..entry.clone()
        };
        channel.overwrites = self.new_access(category.map(stated).as_ref().unwrap_or(entry), &channel);
        self.create(Step::CreateChannel(channel)).map(|id| ChannelId(id.0))
    }

    pub(super) fn order_channels(&mut self, sections: &[Section]) {
        self.draft.flush_edits();
        let (server, stage) = (self.server, &self.draft.stage);
        let now = listing(stage.channels.values().filter(|channel| stage.bot_sees(channel)));
        let ids = |items: &mut dyn Iterator<Item = &Item>| items.filter_map(Item::id).collect::<Vec<_>>();
        let mut lists =
            vec![(None, Shelf::Categories, ids(&mut sections.iter().filter_map(|one| one.category.as_ref())))];
        for (section, parent) in sections.iter().filter_map(|section| Some((section, section.parent()?))) {
            lists.extend(
                [Shelf::Written, Shelf::Spoken].map(|shelf| (parent, shelf, ids(&mut section.channels.iter()))),
            );
        }
        let order = |(parent, shelf, listed): (Option<ChannelId>, Shelf, Vec<ChannelId>)| {
            let now: Vec<_> = now.get(&(parent, shelf))?.iter().map(|channel| channel.id).collect();
            let is_newcomer = |id| server.channels.get(&id).is_none_or(|was| was.parent != parent);
            Some((self.draft.shelf_label(parent, shelf), arranged(&now, &listed, is_newcomer)?))
        };
        let orders: Vec<_> = lists.into_iter().filter_map(order).collect();
        orders.into_iter().for_each(|(label, order)| self.draft.order_channels(label, &order));
    }
}

/// Every list of siblings at once, from the top.
fn listing<'c>(channels: impl Iterator<Item = &'c Channel>) -> BTreeMap<(Option<ChannelId>, Shelf), Vec<&'c Channel>> {
    let mut lists = BTreeMap::<_, Vec<&Channel>>::new();
    channels.for_each(|channel| lists.entry((channel.parent, channel.kind.shelf())).or_default().push(channel));
    lists.values_mut().for_each(|list| list.sort_by_key(|channel| (channel.position, channel.id)));
    lists
}

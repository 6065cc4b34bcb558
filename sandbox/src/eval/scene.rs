//! A server at one moment, in the terms that cases use.

use std::collections::{BTreeMap, BTreeSet};

use super::case::{Form, Order, Place, Posted, Sort, Wanted};
use crate::control::view;
use crate::layout::{is_read_only, viewers};
use crate::world::{Channel, Id, Kind, Message, Overwrite, Role, World};

#[derive(PartialEq)]
pub struct Scene {
    /// Channels and categories as in the sidebar, and then roles from the top.
    pub things: Vec<Thing>,
    pub posts: Vec<Post>,
    pub members: BTreeMap<Id, Vec<Id>>,
}

#[derive(PartialEq)]
pub struct Thing {
    pub id: Id,
    pub kind: Sort,
    pub name: String,
    pub parent: Option<Id>,
    pub category: Option<String>,
    pub topic: String,
    pub slowmode: u64,
    pub overwrites: Vec<Overwrite>,
    private_to: Option<BTreeSet<String>>,
    read_only: bool,
    /// A role's permissions, colour, and whether it is hoisted and mentionable.
    pub settings: (u64, u64, bool, bool),
}

#[derive(PartialEq)]
pub struct Post {
    pub id: Id,
    pub channel: Option<Id>,
    pub form: Form,
    pub text: String,
    pub pinned: bool,
}

impl Scene {
    pub fn of(world: &World) -> Self {
        let guild = &world.home;
        let channels = guild.sidebar().into_iter().map(|channel| Thing::channel(world, channel));
        let roles = guild.ranked_roles().into_iter().chain(guild.roles.get(&guild.id)).map(Thing::role);
        let events = guild.events.values().map(|event| {
            let text = format!("{}\n{}", event.name, event.description.as_deref().unwrap_or_default());
            Post { id: event.id, channel: event.channel, form: Form::Event, text, pinned: false }
        });
        let threads = guild.threads.values().map(|thread| &thread.channel).filter(|it| it.parent != guild.cockpit);
        let threads = threads.map(|thread| {
            let messages = world.seen_in(guild.owner, thread.id).map(|message| text(world, message));
            let text = [thread.name.clone()].into_iter().chain(messages).collect::<Vec<_>>().join("\n");
            Post { id: thread.id, channel: thread.parent, form: Form::Thread, text, pinned: false }
        });
        let messages = world.messages.values().filter(|message| is_post(world, message)).map(|message| {
            let form = match &message.body {
                body if body.poll.is_some() => Form::Poll,
                body if !body.embeds.is_empty() => Form::Embed,
                _ => Form::Text,
            };
            let pinned = message.pinned_us.is_some();
            Post { id: message.id, channel: Some(message.channel), form, text: text(world, message), pinned }
        });
        let posts = events.chain(threads).chain(messages).collect();
        Self { things: channels.chain(roles).collect(), posts, members: guild.members.clone() }
    }

    pub fn thing(&self, id: Id) -> Option<&Thing> {
        self.things.iter().find(|thing| thing.id == id)
    }

    pub fn new_things(&self, before: &Self) -> Vec<&Thing> {
        self.things.iter().filter(|thing| before.thing(thing.id).is_none()).collect()
    }

    pub fn new_posts(&self, before: &Self) -> Vec<&Post> {
        self.posts.iter().filter(|post| before.posts.iter().all(|old| old.id != post.id)).collect()
    }

    pub fn order(&self, order: &Order) -> Vec<&str> {
        self.things.iter().filter(|thing| thing.is_among(order)).map(|thing| thing.name.as_str()).collect()
    }

    pub fn is_as_asked(&self, post: &Post, asked: &Posted) -> bool {
        let channel = post.channel.and_then(|id| self.thing(id));
        channel.is_some_and(|channel| channel.name == asked.channel && channel.is_in(&asked.parent))
            && post.form == asked.form
            && asked.contains.iter().all(|part| contains(&post.text, part))
    }
}

impl Thing {
    fn channel(world: &World, channel: &Channel) -> Self {
        let guild = &world.home;
        Self {
            id: channel.id,
            kind: match channel.kind {
                Kind::Voice => Sort::Voice,
                Kind::Category => Sort::Category,
                Kind::Announcement => Sort::Announcement,
                Kind::Stage => Sort::Stage,
                Kind::Forum => Sort::Forum,
                _ => Sort::Text,
            },
            name: channel.name.clone(),
            parent: channel.parent,
            category: channel.parent.and_then(|id| guild.channels.get(&id)).map(|parent| parent.name.clone()),
            topic: channel.topic.clone().unwrap_or_default(),
            slowmode: channel.slowmode,
            overwrites: channel.overwrites.clone(),
            private_to: viewers(guild, channel).map(|roles| roles.iter().map(|role| role.name.clone()).collect()),
            read_only: is_read_only(guild, channel),
            settings: Default::default(),
        }
    }

    fn role(role: &Role) -> Self {
        Self {
            id: role.id,
            kind: Sort::Role,
            name: role.name.clone(),
            parent: None,
            category: None,
            topic: String::new(),
            slowmode: 0,
            overwrites: Vec::new(),
            private_to: None,
            read_only: false,
            settings: (role.permissions, role.color, role.hoist, role.mentionable),
        }
    }

    pub fn is_in(&self, place: &Place) -> bool {
        place.as_ref().is_none_or(|category| *category == self.category)
    }

    pub fn is_among(&self, order: &Order) -> bool {
        if order.parent.is_none() { self.kind == Sort::Category } else { self.category == order.parent }
    }

    pub fn is_called(&self, wanted: &Wanted) -> bool {
        self.kind == wanted.kind && self.name == wanted.name
    }

    pub fn is(&self, wanted: &Wanted) -> bool {
        self.is_called(wanted) && self.is_in(&wanted.parent)
    }

    pub fn is_shown_as(&self, wanted: &Wanted) -> bool {
        wanted.private_to.as_ref().is_none_or(|roles| Some(roles.iter().cloned().collect()) == self.private_to)
    }

    /// The first of its settings that is not as wanted.
    pub fn flaw(&self, wanted: &Wanted) -> Option<String> {
        if !self.is_shown_as(wanted) {
            Some(self.private_to.as_ref().map_or("is public".to_owned(), |roles| format!("is private to {roles:?}")))
        } else if wanted.read_only.is_some_and(|read_only| read_only != self.read_only) {
            Some(format!("is {}read-only", if self.read_only { "" } else { "not " }))
        } else if wanted.slowmode.is_some_and(|seconds| seconds != self.slowmode) {
            Some(format!("has a slowmode of {} s", self.slowmode))
        } else if wanted.topic_contains.as_ref().is_some_and(|part| !contains(&self.topic, part)) {
            Some(format!("has the topic {:?}", self.topic))
        } else {
            None
        }
    }

    pub fn label(&self) -> String {
        label(self.kind, &self.name, self.category.as_deref())
    }
}

impl Wanted {
    pub fn label(&self) -> String {
        label(self.kind, &self.name, self.parent.as_ref().map(|parent| parent.as_deref().unwrap_or("no category")))
    }
}

fn label(kind: Sort, name: &str, category: Option<&str>) -> String {
    format!("{} {name:?}{}", word(kind), category.map(|category| format!(" in {category}")).unwrap_or_default())
}

/// As a case spells it.
pub fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

pub fn contains(text: &str, part: &str) -> bool {
    text.to_lowercase().contains(&part.to_lowercase())
}

/// What the bot has published, as against its cards and replies.
fn is_post(world: &World, message: &Message) -> bool {
    let guild = &world.home;
    let asked_in = |cause| {
        let command = world.interactions.get(&cause).map(|interaction| interaction.channel);
        command.or_else(|| Some(world.messages.get(&cause)?.channel))
    };
    world.is_bot(message.author)
        && message.exists()
        && message.only_for.is_none()
        && guild.channels.contains_key(&message.channel)
        && Some(message.channel) != guild.cockpit
        && message.reply_to.or(message.cause()).and_then(asked_in) != Some(message.channel)
}

pub fn text(world: &World, message: &Message) -> String {
    view::message(world, world.home.owner, message)["text"].as_str().unwrap_or_default().to_owned()
}

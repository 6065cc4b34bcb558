//! Changes that a person makes by hand in Discord's settings. They are a test's premise, so nothing forbids them.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::json;

use super::find;
use crate::world::guild::MAX_NAME;
use crate::world::{Audit, Channel, Hand, Id, Kind, Overwrite, Person, Role, Thread, World};

#[derive(Deserialize)]
pub struct HandEdit {
    #[serde(rename = "as")]
    person: Person,
    #[serde(flatten)]
    edit: Change,
}

/// Channels and roles go by name or id.
#[derive(Deserialize)]
#[serde(tag = "edit", rename_all = "snake_case", deny_unknown_fields)]
enum Change {
    CreateChannel {
        name: String,
        #[serde(default)]
        kind: Kind,
        parent: Option<String>,
        /// By default, the parent's.
        overwrites: Option<Vec<Overwrite>>,
    },
    SetOverwrites {
        channel: String,
        overwrites: Vec<Overwrite>,
    },
    EditChannel {
        channel: String,
        name: Option<String>,
        /// Empty for none.
        topic: Option<String>,
        slowmode: Option<u64>,
        position: Option<u32>,
    },
    MoveChannel {
        channel: String,
        parent: Option<String>,
        /// Whether it takes the category's overwrites.
        #[serde(default)]
        sync: bool,
    },
    /// These trade places, so that they come in this order.
    ReorderChannels {
        channels: Vec<String>,
    },
    RenumberChannels,
    DeleteMessage {
        message: Id,
    },
    DeleteChannel {
        channel: String,
    },
    CreateThread {
        channel: String,
        name: String,
        #[serde(default)]
        private: bool,
    },
    DeleteThread {
        #[serde(alias = "channel")]
        thread: String,
    },
    CreateRole {
        name: String,
        #[serde(default)]
        permissions: u64,
    },
    EditRole {
        role: String,
        name: Option<String>,
        color: Option<u64>,
        mentionable: Option<bool>,
        permissions: Option<u64>,
        position: Option<u32>,
    },
    DeleteRole {
        role: String,
    },
    GiveRole {
        role: String,
        person: Person,
    },
    TakeRole {
        role: String,
        person: Person,
    },
}

/// Gives the id of what was made or changed.
pub fn apply(world: &mut World, HandEdit { person, edit }: HandEdit) -> Result<Id> {
    let (guild, by) = (world.home.id, world.id_of(person));
    let channel = |world: &World, typed: &str| find::channel(&world.home, world.home.owner, typed).cloned();
    let role = |world: &World, typed: &str| find::role(&world.home, typed).cloned();
    // The saved world is written again only once there is a new id, and not every edit is logged.
    world.ids.fresh();
    let hand = Hand { guild, by, reason: None };
    Ok(match edit {
        Change::CreateChannel { name, kind, parent, overwrites } => {
            let parent = parent_for(world, kind, parent)?;
            let (id, position) = (world.ids.fresh(), world.home.next_position());
            let overwrites = overwrites.or(parent.as_ref().map(|parent| parent.overwrites.clone())).unwrap_or_default();
            let (name, parent) = (kind.rewrite(&name), parent.map(|parent| parent.id));
            world.add_channel(
                guild,
                by,
                Channel { id, kind, name, position, parent, topic: None, slowmode: 0, overwrites },
                None,
            );
            id
        }
        Change::CreateThread { channel: typed, name, private } => {
            let (parent, name) = (channel(world, &typed)?, name.trim());
            let kind = match (parent.kind, private) {
                (Kind::Text, false) => Kind::PublicThread,
                (Kind::Text, true) => Kind::PrivateThread,
                (Kind::Announcement, false) => Kind::AnnouncementThread,
                _ => bail!("a thread starts in a text channel or, if it is public, in an announcement channel"),
            };
            ensure!((1..=MAX_NAME).contains(&name.chars().count()), "a thread's name takes 1 to {MAX_NAME} characters");
            let id = world.ids.fresh();
            world.add_thread(&hand, Thread::new(id, kind, name, parent.id, by));
            id
        }
        Change::DeleteThread { thread } => {
            let old = channel(world, &thread)?;
            ensure!(old.kind.is_thread(), "#{} is not a thread; use delete_channel", old.name);
            world.remove_channel(hand, &old);
            old.id
        }
        Change::CreateRole { name, permissions } => {
            let id = world.ids.fresh();
            world.add_role(guild, by, Role::new(id, &name, permissions), None);
            id
        }
        Change::SetOverwrites { channel: typed, overwrites } => {
            let id = channel(world, &typed)?.id;
            world.change_guild(guild, |guild| guild.set_overwrites(id, &overwrites));
            world.audit_with(&hand, Audit::ChannelUpdate, id, json!([]), None);
            id
        }
        Change::EditChannel { channel: typed, name, topic, slowmode, position } => {
            let old = channel(world, &typed)?;
            ensure!(!old.kind.is_thread(), "the sandbox does not edit threads");
            let new = Channel {
                name: name.map_or(old.name.clone(), |name| old.kind.rewrite(&name)),
                topic: topic.or(old.topic.clone()).filter(|topic| !topic.is_empty()),
                slowmode: slowmode.unwrap_or(old.slowmode),
                position: position.map_or(old.position, u64::from),
                ..old.clone()
            };
            world.update_channel(hand, &old, new);
            old.id
        }
        Change::MoveChannel { channel: typed, parent, sync } => {
            let old = channel(world, &typed)?;
            let parent = parent_for(world, old.kind, parent)?;
            let overwrites = parent.as_ref().filter(|_| sync).unwrap_or(&old).overwrites.clone();
            world.update_channel(
                hand,
                &old,
                Channel { parent: parent.map(|parent| parent.id), overwrites, ..old.clone() },
            );
            old.id
        }
        Change::ReorderChannels { channels } => {
            let ids = channels.iter().map(|typed| Ok(channel(world, typed)?.id)).collect::<Result<Vec<_>>>()?;
            world.change_guild(guild, |guild| {
                // Channels that share a position could not swap it.
                guild.renumber_channels();
                let mut places: Vec<_> = ids.iter().filter_map(|id| Some(guild.channels.get(id)?.position)).collect();
                places.sort();
                for (id, position) in ids.into_iter().zip(places) {
                    guild.channels.entry(id).and_modify(|channel| channel.position = position);
                }
            });
            guild
        }
        Change::RenumberChannels => {
            world.change_guild(guild, |guild| guild.renumber_channels());
            guild
        }
        Change::DeleteChannel { channel: typed } => {
            let old = channel(world, &typed)?;
            world.remove_channel(hand, &old);
            old.id
        }
        Change::DeleteMessage { message } => {
            ensure!(world.messages.get(&message).is_some_and(|found| found.exists()), "no message has that id");
            world.delete(message);
            message
        }
        Change::EditRole { role: typed, name, color, mentionable, permissions, position } => {
            let old = role(world, &typed)?;
            let new = Role {
                name: name.unwrap_or(old.name.clone()),
                color: color.unwrap_or(old.color),
                mentionable: mentionable.unwrap_or(old.mentionable),
                permissions: permissions.unwrap_or(old.permissions),
                position: position.map_or(old.position, u64::from),
                ..old
            };
            world.update_role(hand, &old, new);
            old.id
        }
        Change::DeleteRole { role: typed } => {
            let old = Some(role(world, &typed)?).filter(|role| role.id != guild && role.bot.is_none());
            let old = old.context("neither @everyone nor a bot's role can be deleted")?;
            world.remove_role(hand, &old);
            old.id
        }
        Change::GiveRole { role: ref typed, person } | Change::TakeRole { role: ref typed, person } => {
            let (role, user) = (role(world, typed)?, world.id_of(person));
            ensure!(role.id != guild && role.bot.is_none(), "neither @everyone nor a bot's role can be given or taken");
            world.set_holder(hand, user, &role, matches!(edit, Change::GiveRole { .. }));
            user
        }
    })
}

fn parent_for(world: &World, child: Kind, typed: Option<String>) -> Result<Option<Channel>> {
    ensure!(!child.is_thread(), "a thread is not moved, and is made with create_thread");
    let parent = typed.map(|typed| find::channel(&world.home, world.home.owner, &typed)).transpose()?;
    let fits = parent.is_none_or(|parent| parent.kind == Kind::Category && child != Kind::Category);
    ensure!(fits, "only a category holds channels, and it holds no category");
    Ok(parent.cloned())
}

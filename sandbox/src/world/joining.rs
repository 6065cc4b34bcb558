//! New servers, and which one people are in.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::{BOT_NAME, Guild, Id, Person, Role, World, permissions};
use crate::gateway::{Event, Shard, intent};
use crate::wire;

impl Guild {
    /// It has the people and the bot, and no channel yet. The operator owns it.
    pub(super) fn founded(id: Id, name: &str, community: bool, people: [Id; 3], bot: Id, bot_role: Id) -> Self {
        let roles = [
            Role { position: 0, ..Role::new(id, "@everyone", permissions::EVERYONE) },
            Role { bot: Some(bot), ..Role::new(bot_role, BOT_NAME, permissions::INVITE) },
        ];
        Self {
            id,
            name: name.to_owned(),
            community,
            owner: people[Person::Operator as usize],
            roles: roles.into_iter().map(|role| (role.id, role)).collect(),
            channels: BTreeMap::new(),
            members: people.iter().map(|id| (*id, Vec::new())).chain([(bot, vec![bot_role])]).collect(),
            threads: BTreeMap::new(),
            events: BTreeMap::new(),
            last_messages: BTreeMap::new(),
            cockpit: None,
            operator_role: None,
        }
    }
}

impl World {
    /// A server whose id falls to the shard after the newest server's, so that servers spread evenly.
    pub fn found(&mut self, name: &str, community: bool, owner: Person) -> Guild {
        let count = self.conditions.shards();
        let newest = self.guilds().map(|guild| guild.id).max().unwrap_or(self.home.id);
        let shard = Shard { index: (Shard::of(newest, count) + 1) % count, count };
        let id = self.ids.fresh_where(|id| shard.serves(id));
        Guild {
            owner: self.id_of(owner),
            ..Guild::founded(id, name, community, self.people, self.bot, self.ids.fresh())
        }
    }

    pub fn add_guild(&mut self, guild: Guild) {
        let event = Event::new("GUILD_CREATE", guild.id, intent::GUILDS, &wire::guild_create(self, &guild));
        self.other_guilds.push(guild);
        self.sessions.dispatch(&event);
    }

    /// From now on people speak, edit and look there.
    pub fn enter(&mut self, id: Id) -> Result<()> {
        if id != self.home.id {
            let other = self.other_guilds.iter_mut().find(|guild| guild.id == id).context("no server has that id")?;
            std::mem::swap(&mut self.home, other);
        }
        Ok(())
    }
}

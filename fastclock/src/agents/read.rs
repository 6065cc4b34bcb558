//! The map, the tasks and the history, as far as an agent may read them.

use isosceles_shared::desk::Task;
use isosceles_shared::{Channel, Server, Shelf};
use serde_json::{Value, json};

use super::guest::{Guest, Told};
use super::outcome;
use crate::recall;
use crate::signals::time;

impl Guest {
    pub fn map(server: &Server) -> Value {
        let channel = |it: &Channel| {
            let private = !server.shows(it, &[]);
            json!({"id": it.id, "name": it.name.text(), "kind": it.kind, "topic": it.topic, "private": private})
        };
        let inside = |parent| -> Vec<_> {
            let shelves = [Shelf::Written, Shelf::Spoken].into_iter();
            shelves.flat_map(|shelf| server.siblings(parent, shelf)).map(channel).collect()
        };
        let category = |it: &Channel| json!({"id": it.id, "name": it.name.text(), "channels": inside(Some(it.id))});
        let roles = server.ranked_roles().into_iter().map(|role| json!({"id": role.id, "name": role.name.text()}));
        json!({
            "server": server.id,
            "name": server.name,
            "roles": roles.collect::<Vec<_>>(),
            "channels": inside(None),
            "categories": server.siblings(None, Shelf::Categories).into_iter().map(category).collect::<Vec<_>>(),
        })
    }

    pub async fn tasks(&self, server: &Server) -> Told {
        let (guild, reads_all) = (server.id, self.rights.read_all_tasks);
        let mut tasks = self.ask(move |agent, _| Ok(agent.book().desk(guild).tasks.clone())).await?;
        tasks.retain(|_, task| reads_all || task.public);
        let told = |(number, task): (&u32, &Task)| {
            json!({
                "task": number,
                "title": task.title,
                "goal": task.goal,
                "under": task.under.filter(|goal| tasks.contains_key(goal)),
                "status": task.status.word(),
                "due": task.due.map(time),
                "notes": task.notes,
                "public": task.public,
            })
        };
        Ok(json!({"tasks": tasks.iter().map(told).collect::<Vec<_>>()}))
    }

    pub async fn history(&self, server: &Server) -> Told {
        if !self.rights.read_history {
            return Err("You may not read the history. `outcome` tells of your own proposals.".to_owned());
        }
        let guild = server.id;
        let directives = self.recall(move |dir| recall::newest(dir, guild)).await?;
        let told = directives.iter().map(|it| {
            json!({
                "directive": it.id,
                "at": time(it.accepted_at),
                "words": it.order.words(),
                "state": outcome::state(it),
                "details": outcome::details(it),
            })
        });
        Ok(json!({"directives": told.collect::<Vec<_>>()}))
    }
}

//! Interactions that no client would offer the person: a context menu's command, and a form that was never opened.

use anyhow::{Context, Result};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Done, Viewpoint, find, submit};
use crate::state::Sandbox;
use crate::wire;
use crate::world::{Id, Origin, Trigger, World};

#[derive(Deserialize)]
pub struct Unchecked {
    #[serde(flatten)]
    viewpoint: Viewpoint,
    #[serde(flatten)]
    what: What,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a menu and a target, or a custom_id and inputs")]
enum What {
    /// `target` is a message or a user.
    Menu { menu: String, target: Id },
    /// Each input is its `custom_id` and its text.
    Form { custom_id: String, inputs: Vec<(String, String)> },
}

pub async fn send(State(sandbox): State<Sandbox>, Json(unchecked): Json<Unchecked>) -> Done {
    Ok(Json(json!({"id": sandbox.write(|state| interact(&mut state.world, unchecked))?})))
}

fn interact(world: &mut World, Unchecked { viewpoint, what }: Unchecked) -> Result<Id> {
    let (user, spare) = (world.id_of(viewpoint.person), world.ids.fresh());
    let mut channel = find::place(&world.home, user, viewpoint.channel.as_deref())?.id;
    let (trigger, data) = match what {
        What::Menu { menu, target } => {
            let (kind, resolved) = match world.messages.get(&target) {
                Some(message) => {
                    channel = message.channel;
                    (3, json!({"messages": {target.to_string(): wire::message_as(world, world.bot, message, true)}}))
                }
                None => (2, json!({"users": {target.to_string(): wire::user(world, target)}})),
            };
            let is_it = |command: &&Value| command["name"] == menu && command["type"] == kind;
            let id = world.commands.iter().find(is_it).map_or(json!(spare), |command| command["id"].clone());
            let data = json!({"id": id, "name": menu, "type": kind, "target_id": target, "resolved": resolved});
            (Trigger::Command { name: menu }, data)
        }
        What::Form { custom_id, inputs } => {
            let opener = Origin { interaction: spare, user, trigger: Trigger::Command { name: custom_id.clone() } };
            (Trigger::Submit { opener: Box::new(opener) }, submit::data(&custom_id, &inputs))
        }
    };
    world.interact(user, channel, trigger, data).context("the channel is gone")
}

//! Adding a reaction and taking it back.

use anyhow::{Context, Result, ensure};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::json;

use super::{Done, find};
use crate::state::Sandbox;
use crate::world::permissions::{ADD_REACTIONS, has};
use crate::world::{Id, Person, World};

const MAX_DISTINCT: usize = 20;
/// The longest emoji, such as a couple with two skin tones, have this many code points.
const MAX_EMOJI: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct React {
    #[serde(rename = "as")]
    person: Person,
    #[serde(rename = "in")]
    channel: Option<String>,
    /// By default the bot's newest in the channel.
    message: Option<Id>,
    emoji: String,
    #[serde(default)]
    remove: bool,
}

pub async fn react(State(sandbox): State<Sandbox>, Json(react): Json<React>) -> Done {
    Ok(Json(json!({"id": sandbox.write(|state| apply(&mut state.world, &react))?})))
}

fn apply(world: &mut World, React { person, channel, message, emoji, remove }: &React) -> Result<Id> {
    let (user, emoji) = (world.id_of(*person), emoji.trim());
    let is_emoji = !emoji.is_ascii() && !emoji.contains(char::is_alphabetic) && emoji.chars().count() <= MAX_EMOJI;
    ensure!(is_emoji, "give the emoji itself, such as 👍");
    let message = find::message(world, user, channel.as_deref(), *message)?;
    let tally = message.tally();
    if !remove && tally.iter().all(|(known, _)| *known != emoji) {
        let (guild, channel) = world.channel(message.channel).context("the channel is gone")?;
        let may_add = has(guild.permissions_in(user, channel), ADD_REACTIONS);
        ensure!(may_add, "the {} may not add reactions in #{}", person.name(), channel.name);
        ensure!(tally.len() < MAX_DISTINCT, "a message takes {MAX_DISTINCT} different reactions");
    }
    let id = message.id;
    world.set_reaction(id, user, emoji, !remove);
    Ok(id)
}

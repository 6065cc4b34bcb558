//! Asking the bot for the values that could finish a command.

use anyhow::Context;
use axum::Json;
use axum::extract::State;
use serde_json::json;

use super::talk::Say;
use super::{ACK_PATIENCE, Done, command, find};
use crate::state::Sandbox;
use crate::world::Trigger;

pub async fn suggest(State(sandbox): State<Sandbox>, Json(say): Json<Say>) -> Done {
    let id = sandbox.write(|state| {
        let world = &mut state.world;
        let user = world.id_of(say.person);
        let channel = find::place(&world.home, user, say.channel.as_deref())?;
        let data = command::unfinished(world, user, channel, &say.text)?;
        world.interact(user, channel.id, Trigger::Typing, data).context("the channel is gone")
    })?;
    let answer = sandbox.wait(ACK_PATIENCE, |state| {
        let settled = state.world.interactions.get(&id).filter(|found| found.ack.is_some() || found.is_missed())?;
        Some(settled.ack.map(|_| settled.choices.clone()))
    });
    let choices =
        answer.await.flatten().context("the application did not respond within 3 s; is fastclock running?")?;
    Ok(Json(json!({"id": id, "choices": choices})))
}

//! The part of the control API for talk that the bot did not ask for: floods, other bots and direct messages.

use anyhow::{Context, anyhow};
use axum::extract::State;
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::meddle::{MAX_BURST, settled};
use super::{Done, Switch, find, talk};
use crate::state::Sandbox;
use crate::world::{Guest, Person};

pub fn routes() -> Router<Sandbox> {
    Router::new()
        .route("/flood", post(flood))
        .route("/rival", post(rival))
        .route("/rival/say", post(rival_says))
        .route("/dm", post(direct))
}

#[derive(Deserialize)]
struct Flood {
    #[serde(flatten)]
    say: talk::Say,
    count: usize,
    /// How many take turns: the person, and then members who join for it.
    #[serde(default)]
    authors: usize,
    /// A command to follow them. All then goes out in one piece, so its timing tells how fast the bot reads.
    then: Option<talk::Say>,
}

async fn flood(State(sandbox): State<Sandbox>, Json(Flood { say, count, authors, then }): Json<Flood>) -> Done {
    if count > MAX_BURST {
        return Err(anyhow!("a flood is at most {MAX_BURST} messages").into());
    }
    let mut ids = Vec::new();
    for index in 0..count {
        ids.push(sandbox.write(|state| {
            let user = match index % authors.max(1) {
                0 => state.world.id_of(say.person),
                turn => state.world.admit(Guest::Member(format!("guest-{turn}"))),
            };
            talk::say_as(&mut state.world, user, &say.numbered(index + 1))
        })?);
        // The gateway and the bot's requests are served on this same thread.
        if then.is_none() {
            tokio::task::yield_now().await;
        }
    }
    let Some(command) = then else { return Ok(Json(json!(ids))) };
    let id = sandbox.write(|state| talk::say(&mut state.world, &command))?;
    Ok(Json(json!(settled(&sandbox, id).await)))
}

async fn rival(State(sandbox): State<Sandbox>, Json(Switch { enabled }): Json<Switch>) -> Json<Value> {
    sandbox.write(|state| state.world.rival.answering = enabled);
    Json(json!({}))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Heckle {
    #[serde(rename = "in")]
    channel: Option<String>,
    text: String,
    #[serde(default)]
    webhook: bool,
}

async fn rival_says(State(sandbox): State<Sandbox>, Json(Heckle { channel, text, webhook }): Json<Heckle>) -> Done {
    sandbox.write(|state| {
        let world = &mut state.world;
        let channel = find::place(&world.home, world.home.owner, channel.as_deref())?.id;
        let id = world.heckle(if webhook { Guest::Webhook } else { Guest::Rival }, channel, &text, None);
        Ok(Json(json!({"id": id.context("the rival has used up its posts")?})))
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Direct {
    #[serde(rename = "as")]
    person: Person,
    text: String,
}

async fn direct(State(sandbox): State<Sandbox>, Json(Direct { person, text }): Json<Direct>) -> Json<Value> {
    Json(json!({"id": sandbox.write(|state| state.world.send_direct(state.world.id_of(person), text))}))
}

//! The part of the control API for several servers, and for how Discord treats the application.

use axum::extract::{Path, State};
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Done, Switch};
use crate::gateway::Conditions;
use crate::layout::Layout;
use crate::seed;
use crate::state::Sandbox;
use crate::world::{Id, Person};

pub fn routes() -> Router<Sandbox> {
    Router::new()
        .route("/servers", post(add))
        .route("/servers/{id}/enter", post(enter))
        .route("/gateway/conditions", post(conditions))
        .route("/gateway/mute", post(mute))
        .route("/gateway/hold", post(hold))
        .route("/message-content", post(message_content))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewServer {
    layout: Layout,
    owner: Person,
}

/// The server is not set up, and has only the first bot.
async fn add(State(sandbox): State<Sandbox>, Json(NewServer { layout, owner }): Json<NewServer>) -> Done {
    sandbox.write(|state| {
        let world = &mut state.world;
        let new = world.found(&layout.name, layout.community, owner);
        let home = std::mem::replace(&mut world.home, new);
        let furnished = seed::furnish(world, &layout, false);
        let new = std::mem::replace(&mut world.home, home);
        let id = furnished.map(|()| new.id)?;
        world.add_guild(new);
        Ok(Json(json!({"id": id})))
    })
}

async fn enter(State(sandbox): State<Sandbox>, Path(id): Path<Id>) -> Done {
    sandbox.write(|state| state.world.enter(id))?;
    Ok(Json(json!({})))
}

async fn conditions(State(sandbox): State<Sandbox>, Json(conditions): Json<Conditions>) -> Json<Value> {
    sandbox.write(|state| state.world.conditions = conditions);
    Json(json!({}))
}

async fn mute(State(sandbox): State<Sandbox>) -> Json<Value> {
    sandbox.read(|state| state.world.sessions.mute_all());
    Json(json!({}))
}

async fn hold(State(sandbox): State<Sandbox>, Json(Switch { enabled }): Json<Switch>) -> Json<Value> {
    sandbox.write(|state| if enabled { state.world.sessions.hold() } else { state.world.sessions.held = false });
    Json(json!({}))
}

async fn message_content(State(sandbox): State<Sandbox>, Json(Switch { enabled }): Json<Switch>) -> Json<Value> {
    sandbox.write(|state| state.world.message_content = enabled);
    Json(json!({}))
}

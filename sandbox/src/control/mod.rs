//! The control API, which the command line, the page and the tests share: acting as a person, and looking on.

pub mod command;
mod company;
mod edit;
mod find;
mod look;
mod meddle;
mod options;
pub mod outcome;
mod page;
mod react;
mod servers;
mod submit;
mod suggest;
pub mod talk;
mod unchecked;
pub mod view;

use std::time::Duration;

use anyhow::Context;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::layout::Layout;
use crate::state::Sandbox;
use crate::wire;
use crate::world::{Id, Interaction, MAX_FILE, Person, World};

/// The longest that a request for news is held.
const LONG_POLL: Duration = Duration::from_millis(500);
/// Longer than an interaction can go without being either acknowledged or missed.
const ACK_PATIENCE: Duration = Duration::from_secs(10);

pub fn routes() -> Router<Sandbox> {
    Router::new()
        .route("/say", post(say))
        .route("/click", post(click))
        .route("/submit", post(submit))
        .route("/react", post(react::react))
        .route("/suggest", post(suggest::suggest))
        .route("/unchecked", post(unchecked::send))
        .route("/access", get(look::access))
        .route("/files", post(upload).layer(DefaultBodyLimit::max(MAX_FILE)))
        .route("/outcomes/{id}", get(outcome))
        .route("/messages", get(messages))
        .route("/history", get(history))
        .route("/interactions", get(interactions))
        .route("/tree", get(tree))
        .route("/guild", get(guild))
        .route("/requests", get(requests))
        .route("/status", get(status))
        .route("/page", get(page::state))
        .merge(company::routes())
        .merge(meddle::routes())
        .merge(servers::routes())
}

/// Why a request was not carried out, in words for a person.
pub struct Declined(anyhow::Error);

impl From<anyhow::Error> for Declined {
    fn from(error: anyhow::Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Declined {
    fn into_response(self) -> Response {
        (StatusCode::BAD_REQUEST, format!("{:#}", self.0)).into_response()
    }
}

type Done = Result<Json<Value>, Declined>;

#[derive(Deserialize)]
struct Switch {
    enabled: bool,
}

async fn say(State(sandbox): State<Sandbox>, Json(say): Json<talk::Say>) -> Done {
    Ok(Json(json!({"id": sandbox.write(|state| talk::say(&mut state.world, &say))?})))
}

async fn click(State(sandbox): State<Sandbox>, Json(click): Json<talk::Click>) -> Done {
    Ok(Json(json!({"id": sandbox.write(|state| talk::click(&mut state.world, &click))?})))
}

async fn submit(State(sandbox): State<Sandbox>, Json(form): Json<submit::Submit>) -> Done {
    Ok(Json(json!({"id": sandbox.write(|state| submit::submit(&mut state.world, &form))?})))
}

#[derive(Deserialize)]
struct Upload {
    name: String,
}

async fn upload(State(sandbox): State<Sandbox>, Query(Upload { name }): Query<Upload>, bytes: Bytes) -> Json<Value> {
    Json(json!({"id": sandbox.write(|state| state.world.store(name, bytes).id)}))
}

#[derive(Deserialize)]
struct Since {
    /// The `revision` of the caller's last answer. The request is held for a while if nothing has happened since.
    after: Option<u64>,
}

impl Since {
    async fn news(&self, sandbox: &Sandbox) -> u64 {
        sandbox.wait(LONG_POLL, |_| (self.after != Some(sandbox.revision())).then_some(())).await;
        sandbox.revision()
    }
}

async fn outcome(State(sandbox): State<Sandbox>, Path(id): Path<Id>, Query(since): Query<Since>) -> Done {
    let revision = since.news(&sandbox).await;
    sandbox.read(|state| {
        let outcome = outcome::of(&state.world, id).context("no command, click or message has that id")?;
        let messages = outcome.messages.iter().map(|message| view::message(&state.world, outcome.user, message));
        let modal = state.world.interactions.get(&id).and_then(|interaction| interaction.modal.as_ref());
        Ok(Json(json!({
            "revision": revision, "stage": outcome.stage, "messages": messages.collect::<Value>(), "modal": modal,
            "channel_id": outcome.channel,
        })))
    })
}

#[derive(Deserialize)]
struct Viewpoint {
    #[serde(rename = "as")]
    person: Person,
    #[serde(rename = "in")]
    channel: Option<String>,
}

async fn messages(State(sandbox): State<Sandbox>, Query(viewpoint): Query<Viewpoint>) -> Done {
    sandbox.read(|state| {
        let (world, user) = (&state.world, state.world.id_of(viewpoint.person));
        let channel = find::place(&world.home, user, viewpoint.channel.as_deref())?;
        Ok(Json(world.seen_in(user, channel.id).map(|message| view::message(world, user, message)).collect()))
    })
}

async fn history(State(sandbox): State<Sandbox>) -> Json<Value> {
    sandbox.read(|state| {
        Json(state.world.messages.values().map(|message| view::with_history(&state.world, message)).collect())
    })
}

async fn interactions(State(sandbox): State<Sandbox>) -> Json<Value> {
    sandbox.read(|state| Json(state.world.interactions.values().map(|found| timing(&state.world, found)).collect()))
}

fn timing(world: &World, interaction: &Interaction) -> Value {
    let command = interaction.origin.trigger.command();
    json!({
        "id": interaction.origin.interaction, "by": world.user_name(interaction.origin.user), "command": command,
        "at_us": interaction.at_us, "ack_type": interaction.ack.map(|ack| ack.kind), "missed": interaction.is_missed(),
        "ack_us": interaction.ack.map(|ack| ack.latency.as_micros() as u64),
    })
}

async fn tree(State(sandbox): State<Sandbox>) -> Json<Layout> {
    sandbox.read(|state| Json(Layout::of(&state.world.home)))
}

/// The server in Discord's JSON, with nothing hidden.
async fn guild(State(sandbox): State<Sandbox>) -> Json<Value> {
    sandbox.read(|state| {
        let (world, guild) = (&state.world, &state.world.home);
        let people = Person::ALL.map(|person| {
            let id = world.id_of(person);
            (person.name(), json!({"id": id, "roles": guild.members.get(&id)}))
        });
        let mut all = json!({
            "id": guild.id, "bot": world.bot, "cockpit": guild.cockpit, "operator_role": guild.operator_role,
            "people": Value::from_iter(people), "roles": wire::roles(guild), "commands": world.commands,
            "channels": guild.channels.values().map(|channel| wire::settings(guild, channel)).collect::<Value>(),
            "audit_log": world.audit_log,
        });
        wire::extend(&mut all, look::content(world));
        Json(all)
    })
}

async fn requests(State(sandbox): State<Sandbox>) -> Json<Value> {
    sandbox.read(|state| Json(json!(state.requests)))
}

async fn status(State(sandbox): State<Sandbox>) -> Json<Value> {
    sandbox.read(|state| {
        let sessions = &state.world.sessions;
        Json(json!({
            "dir": state.processes.dir().to_string_lossy(), "token": state.world.bot_token,
            "second_token": state.world.second_token,
            "nats_url": state.processes.nats_url(), "processes": state.processes.report(),
            "gateway": {"connected": sessions.connected(), "identifies": sessions.identifies, "resumes": sessions.resumes},
            "identified_us": sessions.identified_us,
            "turned_away": sessions.turned_away, "rival_posts": state.world.rival.posts,
            "bus": state.traffic.report(),
        }))
    })
}

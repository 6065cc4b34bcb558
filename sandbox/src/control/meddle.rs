//! The part of the control API that makes trouble: processes, faults, hand edits and load.

use anyhow::{Context, anyhow};
use axum::extract::{Path, Query, State};
use axum::routing::post;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ACK_PATIENCE, Done, Switch, edit, talk, timing};
use crate::launcher::{self, Part};
use crate::rest::{AuditDelay, Fault};
use crate::state::Sandbox;
use crate::world::Id;

pub const MAX_BURST: usize = 10_000;

pub fn routes() -> Router<Sandbox> {
    Router::new()
        .route("/processes/{part}/{action}", post(process))
        .route("/edits", post(hand_edit))
        .route("/burst", post(burst))
        .route("/interactions/{id}/deliver", post(deliver))
        .route("/gateway/drop", post(drop_gateway))
        .route("/rate-limits", post(rate_limits))
        .route("/faults", post(add_fault).get(faults))
        .route("/faults/{index}/release", post(release_fault))
        .route("/audit-delay", post(audit_delay))
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    Kill,
    Terminate,
    Start,
    Freeze,
    Thaw,
}

#[derive(Deserialize)]
struct Patience {
    /// Whether `start` waits until the part is connected. It does by default.
    wait: Option<bool>,
}

async fn process(
    State(sandbox): State<Sandbox>,
    Path((part, action)): Path<(Part, Action)>,
    Query(Patience { wait }): Query<Patience>,
) -> Done {
    match action {
        Action::Kill => launcher::kill(&sandbox, part).await?,
        Action::Terminate => launcher::terminate(&sandbox, part).await?,
        Action::Start if wait == Some(false) => sandbox.write(|state| state.processes.spawn(part))?,
        Action::Start => launcher::start(&sandbox, part).await?,
        Action::Freeze => sandbox.write(|state| state.processes.freeze(part, true))?,
        Action::Thaw => sandbox.write(|state| state.processes.freeze(part, false))?,
    }
    Ok(Json(sandbox.read(|state| state.processes.report())))
}

async fn hand_edit(State(sandbox): State<Sandbox>, Json(edit): Json<edit::HandEdit>) -> Done {
    Ok(Json(json!({"id": sandbox.write(|state| edit::apply(&mut state.world, edit))?})))
}

#[derive(Deserialize)]
struct Burst {
    /// `{n}` in its text stands for the command's number, from 1.
    #[serde(flatten)]
    say: talk::Say,
    count: usize,
    /// Whether each command waits for the acknowledgement of the one before.
    #[serde(default)]
    in_turn: bool,
}

async fn burst(State(sandbox): State<Sandbox>, Json(Burst { say, count, in_turn }): Json<Burst>) -> Done {
    if count > MAX_BURST || !say.text.starts_with('/') {
        return Err(anyhow!("a burst is at most {MAX_BURST} slash commands").into());
    }
    let (mut ids, mut timings) = (Vec::new(), Vec::new());
    for number in 1..=count {
        let say = say.numbered(number);
        let id = sandbox.write(|state| talk::say(&mut state.world, &say))?;
        if in_turn {
            settled(&sandbox, id).await;
        }
        ids.push(id);
    }
    for id in ids {
        timings.push(settled(&sandbox, id).await);
    }
    Ok(Json(json!(timings)))
}

/// An interaction's timing, once it has been acknowledged or missed.
pub(super) async fn settled(sandbox: &Sandbox, id: Id) -> Option<Value> {
    let timing = |state: &crate::state::State| {
        let found = state.world.interactions.get(&id).filter(|found| found.ack.is_some() || found.is_missed());
        found.map(|found| timing(&state.world, found))
    };
    sandbox.wait(ACK_PATIENCE, timing).await
}

async fn deliver(State(sandbox): State<Sandbox>, Path(id): Path<Id>) -> Done {
    sandbox.write(|state| state.world.deliver(id)).context("no interaction has that id")?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Hangup {
    /// Without one, the socket just breaks.
    code: Option<u16>,
    resumable: bool,
}

async fn drop_gateway(State(sandbox): State<Sandbox>, Json(Hangup { code, resumable }): Json<Hangup>) -> Json<Value> {
    Json(json!({"dropped": sandbox.write(|state| state.world.sessions.drop_all(code, resumable))}))
}

async fn rate_limits(State(sandbox): State<Sandbox>, Json(Switch { enabled }): Json<Switch>) -> Json<Value> {
    sandbox.write(|state| state.limits.enabled = enabled);
    Json(json!({}))
}

async fn add_fault(State(sandbox): State<Sandbox>, Json(fault): Json<Fault>) -> Json<Value> {
    sandbox.write(|state| {
        state.faults.list.push(fault);
        Json(json!({"index": state.faults.list.len() - 1}))
    })
}

async fn faults(State(sandbox): State<Sandbox>) -> Json<Value> {
    sandbox.read(|state| Json(state.faults.report()))
}

async fn release_fault(State(sandbox): State<Sandbox>, Path(index): Path<usize>) -> Done {
    sandbox
        .write(|state| state.faults.list.get_mut(index).map(|fault| fault.released = true))
        .context("no such fault")?;
    Ok(Json(json!({})))
}

async fn audit_delay(State(sandbox): State<Sandbox>, Json(delay): Json<AuditDelay>) -> Json<Value> {
    sandbox.write(|state| state.faults.audit = delay);
    Json(json!({}))
}

//! Discord's REST API: each request is logged, checked, counted, perhaps faulted, and then applied.

mod application;
mod body;
mod channels;
mod create;
mod events;
mod faults;
mod form;
mod guild;
mod interactions;
mod limits;
mod mentions;
mod messages;
mod modals;
mod overwrites;
mod pins;
mod polls;
mod reply;
mod roles;
mod routes;
mod threads;
mod uploads;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{self, Query, Request};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use faults::Effect;
pub use faults::{AuditDelay, Fault, Faults};
use form::Field;
pub use limits::Limits;
pub use mentions::pings_by_default;
use percent_encoding::percent_decode;
use reply::{Answer, INVALID_JSON, Reply, TOO_LARGE};
use routes::route;
use serde::Serialize;
use serde_json::{Value, json};
use uploads::Upload;

use crate::state::{Sandbox, State};
use crate::world::{Attachment, Hand, Id, Person, World, now_us};

const MAX_REQUEST: usize = 25 << 20;
/// Stands for a connection that breaks.
const NO_STATUS: u16 = 0;
const LONGEST_HANG: Duration = Duration::from_secs(3600);

/// A request in the log.
#[derive(Serialize)]
pub struct Logged {
    at_us: u64,
    /// `first` or `second`. None without a valid token.
    bot: Option<&'static str>,
    method: String,
    /// Decoded, and without `/api/v10`.
    path: String,
    query: Value,
    reason: Option<String>,
    body: Value,
    /// The names of the files that came with it.
    files: Vec<String>,
    /// Whether Discord carried it out, whatever the client was told.
    applied: bool,
    faulted: bool,
    /// None while it hangs, and for good if the client gave up.
    status: Option<u16>,
    response: Value,
    /// After a write with a bot's token, the names by id of what the member can view.
    member_sees: Option<BTreeMap<Id, String>>,
}

pub struct Call {
    arrived: Instant,
    method: String,
    segments: Vec<String>,
    query: Value,
    /// Whose token it has. An interaction's token stands for the first bot.
    bot: Id,
    reason: Option<String>,
    body: Value,
    /// Each with the `n` of its `files[n]`.
    files: Vec<(u64, Attachment)>,
}

impl Call {
    fn route(&self) -> Vec<&str> {
        self.segments.iter().map(String::as_str).collect()
    }

    /// Interaction routes carry their own token in the path.
    fn needs_token(&self) -> bool {
        !matches!(self.segments.first().map(String::as_str), Some("interactions" | "webhooks"))
    }

    fn form(&self) -> Answer<Field<'_>> {
        let form = Field::root(&self.body);
        form.object()?.ok_or_else(|| form.missing())?;
        Ok(form)
    }

    fn audit_reason(&self) -> Answer<Option<String>> {
        Ok(Field::root(&json!({"reason": self.reason})).get("reason").text(0..=512)?.map(str::to_owned))
    }

    fn hand(&self, guild: Id) -> Answer<Hand> {
        Ok(Hand { guild, by: self.bot, reason: self.audit_reason()? })
    }
}

pub async fn serve(extract::State(sandbox): extract::State<Sandbox>, request: Request) -> Response {
    let token = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bot "));
    let (first, sender) = sandbox.read(|state| (state.world.bot, token.and_then(|it| state.world.bot_with_token(it))));
    let (mut call, readable) = read(request, first).await;
    call.bot = sender.filter(|_| call.needs_token()).unwrap_or(first);
    let (entry, admitted, readable) = sandbox.write(|state| {
        let store = |Upload { index, name, bytes }| (index, state.world.store(name, bytes));
        let readable = readable.map(|uploads| call.files = uploads.into_iter().map(store).collect());
        state.requests.push(Logged {
            at_us: now_us(),
            bot: sender.map(|bot| if bot == first { "first" } else { "second" }),
            method: call.method.clone(),
            path: format!("/{}", call.segments.join("/")),
            query: call.query.clone(),
            reason: call.reason.clone(),
            body: call.body.clone(),
            files: call.files.iter().map(|(_, file)| file.name.clone()).collect(),
            applied: false,
            faulted: false,
            status: None,
            response: Value::Null,
            member_sees: None,
        });
        let is_known = sender.is_some() || !call.needs_token();
        let admitted = if is_known { state.limits.admit(&call) } else { Err(Reply::plain(401)) };
        (state.requests.len() - 1, admitted, readable)
    });
    let reply = match admitted.and_then(|headers| readable.map(|()| headers)) {
        Ok(headers) => {
            let reply = carry_out(&sandbox, &call, entry).await;
            if reply.status < 429 { Reply { headers, ..reply } } else { reply }
        }
        Err(refusal) => refusal,
    };
    sandbox.write(|state| {
        let logged = &mut state.requests[entry];
        (logged.status, logged.response) = (Some(reply.status), reply.body.clone());
    });
    if reply.status == NO_STATUS {
        let broken = std::io::Error::from(std::io::ErrorKind::ConnectionReset);
        return Response::new(Body::from_stream(futures_util::stream::iter([Err::<&str, _>(broken)])));
    }
    reply.into_response()
}

async fn read(request: Request, bot: Id) -> (Call, Answer<Vec<Upload>>) {
    let (head, body) = request.into_parts();
    let decode = |bytes: &[u8]| percent_decode(bytes).decode_utf8_lossy().into_owned();
    let header = |name: &str| head.headers.get(name).map(|value| decode(value.as_bytes()));
    let kind = head.headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or("");
    let body = match axum::body::to_bytes(body, MAX_REQUEST).await {
        Err(_) => Err(TOO_LARGE.into()),
        // The proxy in front of Discord wants to be told that there is no body.
        Ok(bytes) if bytes.is_empty() && head.method == "PUT" && !head.headers.contains_key("content-length") => {
            Err(Reply::plain(411))
        }
        Ok(bytes) if bytes.is_empty() => Ok((Value::Null, Vec::new())),
        Ok(bytes) if kind.starts_with("application/json") => {
            serde_json::from_slice(&bytes).map(|body| (body, Vec::new())).map_err(|_| INVALID_JSON.into())
        }
        Ok(bytes) if kind.starts_with("multipart/form-data") => uploads::split(kind, bytes).await,
        Ok(_) => Err(Reply::bad_form("", "CONTENT_TYPE_INVALID", "The sandbox takes only JSON and multipart.")),
    };
    let query = Query::<HashMap<String, String>>::try_from_uri(&head.uri).map(|query| query.0).unwrap_or_default();
    let mut call = Call {
        arrived: Instant::now(),
        method: head.method.to_string(),
        segments: head.uri.path().split('/').skip(3).map(|part| decode(part.as_bytes())).collect(),
        query: json!(query),
        bot,
        reason: header("x-audit-log-reason"),
        body: Value::Null,
        files: Vec::new(),
    };
    let readable = body.map(|(body, uploads)| {
        call.body = body;
        uploads
    });
    (call, readable)
}

fn seen_by_member(world: &World) -> BTreeMap<Id, String> {
    let (guild, member) = (&world.home, world.id_of(Person::Member));
    let channels = guild.channels.values().filter(|channel| guild.can_view(member, channel));
    channels.chain(guild.threads_for(member)).map(|channel| (channel.id, channel.name.clone())).collect()
}

async fn carry_out(sandbox: &Sandbox, call: &Call, entry: usize) -> Reply {
    let apply = || {
        sandbox.write(|state| {
            let answer = route(state, call);
            state.requests[entry].applied = answer.is_ok();
            if answer.is_ok() && call.method != "GET" && call.needs_token() {
                state.requests[entry].member_sees = Some(seen_by_member(&state.world));
            }
            answer.unwrap_or_else(|refusal| refusal)
        })
    };
    let Some((fault, effect)) = sandbox.write(|state| state.faults.strike(call)) else { return apply() };
    sandbox.write(|state| state.requests[entry].faulted = true);
    let release = sandbox.wait(LONGEST_HANG, |state| state.faults.list[fault].released.then_some(()));
    match effect {
        Effect::Hang => {
            release.await;
            apply()
        }
        Effect::ApplyThenHang => {
            let reply = apply();
            release.await;
            reply
        }
        Effect::Slow { millis } => {
            let half = || tokio::time::sleep(std::time::Duration::from_millis(millis / 2));
            half().await;
            let reply = apply();
            half().await;
            reply
        }
        Effect::Fail { status } => faults::failure(status),
        Effect::ApplyThenFail { status } => {
            apply();
            faults::failure(status)
        }
        Effect::ApplyThenReset => Reply { status: NO_STATUS, ..apply() },
        Effect::RateLimit { retry_after, scope } => limits::too_many(call, scope, retry_after),
        Effect::Renumber => {
            let reply = apply();
            sandbox.write(|State { world, .. }| world.change_guild(world.home.id, |guild| guild.renumber_channels()));
            reply
        }
        Effect::DropOverwrite => {
            let reply = apply();
            sandbox.write(|state| faults::drop_overwrite(&mut state.world, &reply));
            reply
        }
    }
}

//! The gateway: one task for each websocket.

mod conditions;
mod protocol;
mod sessions;

use std::io::Write;
use std::time::{Duration, Instant};

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
pub use conditions::Conditions;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use futures_util::{SinkExt, stream};
use protocol::{Close, Connection};
use serde::Deserialize;
use serde_json::json;
use sessions::Order;
pub use sessions::{Event, Sessions, Shard};
use tokio::time::{sleep_until, timeout};

use crate::state::Sandbox;
use crate::world::World;

pub mod intent {
    pub const GUILDS: u64 = 1;
    pub const MEMBERS: u64 = 1 << 1;
    pub const MODERATION: u64 = 1 << 2;
    pub const MESSAGES: u64 = 1 << 9;
    pub const REACTIONS: u64 = 1 << 10;
    pub const DIRECT_MESSAGES: u64 = 1 << 12;
    pub const MESSAGE_CONTENT: u64 = 1 << 15;
    pub const SCHEDULED_EVENTS: u64 = 1 << 16;
    /// Members and presences, which are privileged and which the sandbox's application never has switched on.
    pub const SWITCHED_OFF: u64 = MEMBERS | 1 << 8;
    pub const KNOWN: u64 = ((1 << 17) - 1) | 0b11 << 20 | 0b11 << 24;
}

pub fn url(world: &World) -> String {
    format!("ws://{}/gateway", world.address)
}

#[derive(Deserialize)]
pub struct Options {
    v: Option<String>,
    encoding: Option<String>,
    compress: Option<String>,
}

pub async fn connect(State(sandbox): State<Sandbox>, Query(options): Query<Options>, ws: WebSocketUpgrade) -> Response {
    // Asked for zstd, the sandbox sends plain text, which clients take as well.
    let known = matches!(options.compress.as_deref(), None | Some("zlib-stream" | "zstd-stream"));
    if !known || options.encoding.as_deref().is_some_and(|encoding| encoding != "json") {
        return (StatusCode::BAD_REQUEST, "The sandbox's gateway speaks JSON, plain or as zlib-stream.")
            .into_response();
    }
    while sandbox.wait(Duration::from_secs(3600), |state| (!state.world.sessions.held).then_some(())).await.is_none() {}
    ws.max_message_size(1 << 20).on_upgrade(move |socket| serve(sandbox, options, socket))
}

enum End {
    Refused(Close),
    Broken,
    /// The client closed with a code that ends its session.
    LoggedOut,
}

async fn serve(sandbox: Sandbox, options: Options, mut socket: WebSocket) {
    if options.v.as_deref() != Some("10") {
        return close(socket, Close(4012, "Invalid API version.")).await;
    }
    let compressed = options.compress.as_deref() == Some("zlib-stream");
    let mut zlib = compressed.then(|| ZlibEncoder::new(Vec::new(), Compression::fast()));
    let (link, mut orders) = tokio::sync::mpsc::unbounded_channel();
    let (mut connection, mut due) = (Connection::new(link), Vec::new());
    let (heartbeat, mut muted) = (sandbox.read(|state| state.world.conditions.heartbeat()), false);
    connection.send(10, json!({"heartbeat_interval": heartbeat.as_millis() as u64}));
    let end = loop {
        tokio::select! {
            1.. = orders.recv_many(&mut due, usize::MAX) => {
                if let Err(end) = obey(std::mem::take(&mut due), &mut socket, zlib.as_mut(), &mut muted).await {
                    break end;
                }
            }
            incoming = socket.recv() => match incoming {
                Some(Ok(Message::Close(Some(frame)))) if matches!(frame.code, 1000 | 1001) => break End::LoggedOut,
                Some(Ok(Message::Close(_)) | Err(_)) | None => break End::Broken,
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                Some(Ok(message)) => {
                    if let Err(close) = sandbox.write(|state| connection.receive(state, &message.into_data())) {
                        break End::Refused(close);
                    }
                }
            },
            () = sleep_until((connection.last_heartbeat + heartbeat * 3 / 2).into()), if !muted => {
                break End::Refused(Close(4009, "Session timed out."));
            }
        }
    };
    if let Some(id) = &connection.session {
        let resumable = !matches!(end, End::LoggedOut | End::Refused(Close(4009, _)));
        sandbox.write(|state| state.world.sessions.detach(id, &connection.link, resumable));
    }
    match end {
        End::Refused(reason) => close(socket, reason).await,
        // This sends the answer to a client's close frame, if one is due.
        End::Broken | End::LoggedOut => drop(socket.flush().await),
    }
}

/// All that is due is compressed before any of it is stamped and written, so that a burst times the bot and not us.
async fn obey(
    orders: Vec<Order>,
    socket: &mut WebSocket,
    mut zlib: Option<&mut ZlibEncoder<Vec<u8>>>,
    muted: &mut bool,
) -> Result<(), End> {
    let (mut frames, mut stamps, mut end) = (Vec::new(), Vec::new(), Ok(()));
    for order in orders {
        match order {
            Order::Mute => *muted = true,
            Order::Send(..) if *muted => {}
            Order::Send(text, stamp) => {
                frames.push(Ok(frame(&text, zlib.as_deref_mut()).map_err(|_| End::Broken)?));
                stamps.extend(stamp);
            }
            Order::Close(code) => {
                end = Err(code.map_or(End::Broken, |code| End::Refused(Close(code, ""))));
                break;
            }
        }
    }
    let now = Instant::now();
    stamps.iter().for_each(|stamp| _ = stamp.set(now));
    socket.send_all(&mut stream::iter(frames)).await.map_err(|_| End::Broken).and(end)
}

fn frame(text: &str, zlib: Option<&mut ZlibEncoder<Vec<u8>>>) -> std::io::Result<Message> {
    let Some(zlib) = zlib else { return Ok(Message::text(text)) };
    zlib.write_all(text.as_bytes())?;
    // A sync flush ends the frame with the 00 00 ff ff that clients look for.
    zlib.flush()?;
    Ok(Message::binary(std::mem::take(zlib.get_mut())))
}

async fn close(mut socket: WebSocket, Close(code, reason): Close) {
    if socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await.is_ok() {
        // Hanging up with unread input would reset the connection, and the client might never read the code.
        let _ = timeout(Duration::from_secs(1), async { while let Some(Ok(_)) = socket.recv().await {} }).await;
    }
}

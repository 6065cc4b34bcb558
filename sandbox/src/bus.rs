//! Listens in on the bus, for the page and to learn when slowclock is there. It takes no work from the queue.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::StreamExt;
use isosceles_proto::{Presence, Traffic as Decoded, subject};
use isosceles_runtime::config::Nats;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::task::AbortHandle;

use crate::state::Sandbox;
use crate::world::now_us;

const KEPT: usize = 60;
/// A worker announces itself every two seconds.
const SILENCE: Duration = Duration::from_secs(5);

#[derive(Serialize)]
struct Seen {
    number: u64,
    at_us: u64,
    subject: String,
    bytes: usize,
    message: Value,
}

#[derive(Default)]
pub struct Traffic {
    pub linked: bool,
    recent: VecDeque<Seen>,
    /// The latest announcement, and when it came.
    presence: Option<(Presence, Instant)>,
    listener: Option<AbortHandle>,
}

impl Traffic {
    pub fn worker_heard_since(&self, moment: Instant) -> bool {
        self.presence.as_ref().is_some_and(|(_, heard)| *heard >= moment)
    }

    pub fn stop_listening(&mut self) {
        self.listener.take().inspect(|listener| listener.abort());
    }

    pub fn worker(&self) -> Option<&Presence> {
        self.presence.as_ref().map(|(presence, _)| presence)
    }

    pub fn report(&self) -> Value {
        let worker =
            self.presence.as_ref().filter(|(_, heard)| heard.elapsed() < SILENCE).map(|(presence, _)| presence);
        json!({"linked": self.linked, "worker": worker, "traffic": self.recent})
    }

    fn note(&mut self, subject: &str, payload: &[u8]) {
        let message = match Decoded::read(subject, payload) {
            // While a request is open, plain roll calls come as steadily as heartbeats.
            Some(Decoded::RollCall(call)) if !call.probe => return,
            Some(Decoded::Presence(presence)) => {
                // Heartbeats that say nothing new would push everything else out of sight.
                if self.presence.replace((presence.clone(), Instant::now())).is_some_and(|(last, _)| last == presence) {
                    return;
                }
                Some(json!(presence))
            }
            Some(message) => Some(json!(message)),
            None => serde_json::from_slice(payload).ok(),
        };
        let number = self.recent.back().map_or(1, |last| last.number + 1);
        let (subject, message) = (subject.to_owned(), message.unwrap_or(Value::Null));
        self.recent.push_back(Seen { number, at_us: now_us(), subject, bytes: payload.len(), message });
        if self.recent.len() > KEPT {
            self.recent.pop_front();
        }
    }
}

/// Subscribes, and goes on listening in the background, across restarts of the broker.
pub async fn listen(sandbox: Sandbox, url: &str) -> Result<()> {
    let (client, mut link) =
        isosceles_runtime::bus::connect(&Nats { url: url.parse()?, ..Nats::default() }, "sandbox").await?;
    let mut messages = client.subscribe(subject::ALL).await?;
    let owner = sandbox.clone();
    let listener = tokio::spawn(async move {
        let _connection = client;
        loop {
            tokio::select! {
                Some(message) = messages.next() => sandbox.write(|state| state.traffic.note(&message.subject, &message.payload)),
                Ok(()) = link.changed() => sandbox.write(|state| state.traffic.linked = *link.borrow()),
                else => break,
            }
        }
    });
    owner.write(|state| state.traffic.listener = Some(listener.abort_handle()));
    Ok(())
}

//! Tells other programs what happens. Signals are derived from the synced ledger, so a broker may lose them all.

mod format;
mod gather;

use std::convert::Infallible;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use async_nats::Client;
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::{self, stream};
use isosceles_shared::Millis;
use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::sleep;

pub use self::format::{ending, time};
use self::gather::{Mark, gather};

pub const STREAM: &str = "ISOSCELES_SIGNAL";
pub const REMEDY: &str = "If NATS has users, give it this release's deploy/nats.conf and restart it";
const SUBJECTS: &str = "isosceles.signal.*";
const KEPT: usize = 1000;
const BYTES_KEPT: i64 = 1 << 20;
const AGE_MAX: Duration = Duration::from_secs(7 * 24 * 3600);
const API_TIMEOUT: Duration = Duration::from_secs(3);
/// Lets the syncs of a busy moment share one read of the ledger.
const PAUSE: Duration = Duration::from_millis(50);
const RETRY_DELAYS: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(60));

pub struct Signals {
    jetstream: jetstream::Context,
    ledger: PathBuf,
    /// The number of the ledger's newest synced entry.
    synced: watch::Receiver<u64>,
    /// Set from a failure until it works again.
    retry: Option<Duration>,
}

impl Signals {
    pub fn new(client: Client, ledger: PathBuf, synced: watch::Receiver<u64>) -> Self {
        let jetstream = jetstream::ContextBuilder::new().timeout(API_TIMEOUT).build(client);
        Self { jetstream, ledger, synced, retry: None }
    }

    pub async fn run(mut self, mut link: watch::Receiver<bool>) {
        while link.wait_for(|up| *up).await.is_ok() {
            tokio::select! {
                () = self.attempt() => {}
                _ = link.changed() => {}
            }
        }
    }

    async fn attempt(&mut self) {
        let Err(error) = self.serve().await;
        // The engine has ended, and the process is about to.
        if self.synced.has_changed().is_err() {
            return std::future::pending().await;
        }
        if self.retry.is_none() {
            tracing::warn!("cannot publish signals, which stops nothing else: {error}. {REMEDY}");
        }
        let delay = self.retry.map_or(RETRY_DELAYS.0, |delay| RETRY_DELAYS.1.min(2 * delay));
        sleep(*self.retry.insert(delay)).await;
    }

    /// One at a time, so that the stream's last signal always tells where to go on.
    async fn serve(&mut self) -> Result<Infallible> {
        let mut mark = self.open().await?;
        loop {
            let (dir, newest) = (self.ledger.clone(), *self.synced.borrow_and_update());
            let oldest = crate::now().saturating_sub(AGE_MAX.as_millis() as Millis);
            for signal in tokio::task::spawn_blocking(move || gather(&dir, mark, newest, oldest)).await?? {
                let message = PublishMessage::build().payload(serde_json::to_vec(&signal)?.into());
                self.jetstream.send_publish(signal.subject(), message.message_id(&signal.id)).await?.await?;
            }
            mark = Mark { seq: newest, at: Millis::MAX };
            if self.retry.take().is_some() {
                tracing::info!("publishing signals again");
            }
            self.synced.changed().await?;
            sleep(PAUSE).await;
        }
    }

    /// Makes the stream if it is not there, and tells how far it has come.
    async fn open(&self) -> Result<Mark> {
        #[derive(Deserialize)]
        struct Last {
            seq: u64,
            at: jiff::Timestamp,
        }
        let config = stream::Config {
            name: STREAM.to_owned(),
            subjects: vec![SUBJECTS.to_owned()],
            storage: stream::StorageType::Memory,
            max_messages: KEPT as i64,
            max_bytes: BYTES_KEPT,
            max_age: AGE_MAX,
            allow_direct: true,
            ..Default::default()
        };
        let state = self.jetstream.create_or_update_stream(config).await?.state;
        if state.messages == 0 {
            return Ok(Mark::default());
        }
        let last = self.jetstream.get_stream_no_info(STREAM).await?.get_raw_message(state.last_sequence).await?;
        // On a broker without users, anyone may have published that.
        let last = serde_json::from_slice(&last.payload).ok();
        Ok(last.map(|Last { seq, at }| Mark { seq, at: at.as_millisecond().cast_unsigned() }).unwrap_or_default())
    }
}

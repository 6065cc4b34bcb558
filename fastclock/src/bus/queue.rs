//! Keeps the work queue holding the open requests whose turn it is, whatever the broker forgets.

use std::time::Duration;

use anyhow::Result;
use async_nats::Client;
use async_nats::jetstream::{self, consumer, stream};
use isosceles_proto::subject::Lane;
use isosceles_proto::{Cancel, Message, Request, subject};
use isosceles_shared::GuildId;
use tokio::sync::{mpsc, watch};
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::fair;

const API_TIMEOUT: Duration = Duration::from_secs(3);
const RETRY_DELAY: Duration = Duration::from_millis(500);
const AUDIT_INTERVAL: Duration = Duration::from_secs(1);

pub enum Order {
    Ask(Lane, GuildId, Request),
    Withdraw { request: String, answered: bool },
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct State {
    /// The broker is connected and has the queue.
    pub ready: bool,
    /// Some request is open.
    pub busy: bool,
    /// Open requests that are not on the queue yet.
    pub held: usize,
}

struct Open {
    lane: Lane,
    server: GuildId,
    request: Request,
    /// Its place in the stream, once published there.
    sequence: Option<u64>,
    /// The last audit found it gone from the stream. Its answer may just have been on the way.
    missed: bool,
}

pub struct Queue {
    client: Client,
    jetstream: jetstream::Context,
    orders: mpsc::UnboundedReceiver<Order>,
    state: watch::Sender<State>,
    /// Of all workers together.
    slots: watch::Receiver<usize>,
    /// Oldest first.
    open: Vec<Open>,
}

impl Queue {
    pub fn new(
        client: Client,
        orders: mpsc::UnboundedReceiver<Order>,
        state: watch::Sender<State>,
        slots: watch::Receiver<usize>,
    ) -> Self {
        let jetstream = jetstream::ContextBuilder::new().timeout(API_TIMEOUT).build(client.clone());
        Self { client, jetstream, orders, state, slots, open: Vec::new() }
    }

    pub async fn run(mut self, mut link: watch::Receiver<bool>) {
        let mut complaint = String::new();
        loop {
            let up = *link.borrow_and_update();
            let session = async {
                if !up {
                    return self.hold().await;
                }
                let Err(error) = self.serve().await;
                if std::mem::replace(&mut complaint, error.to_string()) != complaint {
                    tracing::warn!("cannot use the work queue: {error}; is JetStream on (nats-server -js)?");
                }
                self.report(false);
                let _ = timeout(RETRY_DELAY, self.hold()).await;
            };
            tokio::select! {
                () = session => {}
                changed = link.changed() => if changed.is_err() { return },
            }
            self.report(false);
        }
    }

    fn report(&self, ready: bool) {
        let held = self.open.iter().filter(|open| !ready || open.sequence.is_none()).count();
        crate::meters::requests(self.open.len() - held, held);
        let next = State { ready, busy: !self.open.is_empty(), held };
        self.state.send_if_modified(|state| std::mem::replace(state, next) != next);
    }

    /// Keeps the list of open requests while there is no broker. It never returns.
    async fn hold(&mut self) {
        while let Some(order) = self.orders.recv().await {
            self.take(order);
            self.report(false);
        }
        std::future::pending().await
    }

    /// Returns a request that was withdrawn before its answer.
    fn take(&mut self, order: Order) -> Option<Open> {
        match order {
            Order::Ask(lane, server, request) => {
                self.open.push(Open { lane, server, request, sequence: None, missed: false });
                None
            }
            Order::Withdraw { request, answered } => {
                let index = self.open.iter().position(|open| open.request.id == request)?;
                Some(self.open.remove(index)).filter(|_| !answered)
            }
        }
    }

    async fn serve(&mut self) -> Result<std::convert::Infallible> {
        let stream = self.create().await?;
        let mut audits = interval(AUDIT_INTERVAL);
        audits.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            self.publish().await?;
            self.report(true);
            tokio::select! {
                Some(order) = self.orders.recv() => {
                    if let Some(withdrawn) = self.take(order) {
                        self.cancel(&stream, withdrawn).await?;
                    }
                }
                _ = audits.tick() => self.audit(&stream).await?,
                Ok(()) = self.slots.changed() => {}
            }
        }
    }

    async fn publish(&mut self) -> Result<()> {
        let slots = *self.slots.borrow_and_update();
        for index in fair::admitted(self.open.iter().map(|open| (open.lane, open.server)), slots) {
            let Some(open) = self.open.get_mut(index).filter(|open| open.sequence.is_none()) else { continue };
            let published = self.jetstream.publish(open.lane.subject(), open.request.encode_to_vec().into());
            (open.sequence, open.missed) = (Some(published.await?.await?.sequence), false);
        }
        Ok(())
    }

    /// Starts from an empty queue, since nobody knows what an earlier connection left in it.
    async fn create(&mut self) -> Result<stream::Stream> {
        let config = stream::Config {
            name: subject::STREAM.to_owned(),
            subjects: vec![subject::REASON_ALL.to_owned()],
            retention: stream::RetentionPolicy::WorkQueue,
            storage: stream::StorageType::Memory,
            ..Default::default()
        };
        self.jetstream.create_or_update_stream(config).await?;
        let stream = self.jetstream.get_stream(subject::STREAM).await?;
        stream.purge().await?;
        self.open.iter_mut().for_each(|open| open.sequence = None);
        for lane in Lane::ALL {
            let consumer = consumer::pull::Config {
                durable_name: Some(lane.consumer()),
                filter_subject: lane.subject(),
                ack_wait: subject::ACK_WAIT,
                ..Default::default()
            };
            stream.create_consumer(consumer).await?;
        }
        Ok(stream)
    }

    async fn cancel(&self, stream: &stream::Stream, Open { request, sequence, .. }: Open) -> Result<()> {
        self.client
            .publish(subject::cancel(&request.id), Cancel { request: request.id }.encode_to_vec().into())
            .await?;
        if let Some(sequence) = sequence {
            // It fails if a worker has just finished with the message, which is as good.
            let _ = stream.delete_message(sequence).await;
        }
        Ok(())
    }

    /// A request that has left the stream and is still open lost its answer on the way, so it goes again.
    async fn audit(&mut self, stream: &stream::Stream) -> Result<()> {
        if self.open.is_empty() {
            return Ok(());
        }
        let held = stream.info_builder().with_deleted(true).fetch().await?.info.state;
        let has_left = |sequence| {
            held.messages == 0
                || sequence < held.first_sequence
                || held.deleted.iter().flatten().any(|gone| *gone == sequence)
        };
        for open in &mut self.open {
            let gone = open.sequence.is_some_and(has_left);
            if std::mem::replace(&mut open.missed, gone) && gone {
                tracing::warn!(directive = open.request.directive, "the answer was lost; asking again");
                open.sequence = None;
            }
        }
        Ok(())
    }
}

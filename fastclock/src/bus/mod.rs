//! The bus client. The ledger is the record, so all that is here can be lost and rebuilt.

mod fair;
mod queue;
mod roll;

use std::path::PathBuf;

use fastclock_core::{Input, Pool};
use fastclock_discord::{Inbox, meters};
use futures_util::StreamExt;
use isosceles_proto::{Answer, Failure, FailureKind, Message, Request, answer, subject};
use isosceles_runtime::config::Nats;
use isosceles_shared::GuildId;
use tokio::sync::{mpsc, oneshot, watch};

use crate::signals::Signals;

/// Just under NATS's default `max_payload`.
const REQUEST_BYTES_MAX: usize = 1_000_000;

/// The engine's handle. Its queues are bounded by the limit on open directives.
pub struct Bus {
    orders: mpsc::UnboundedSender<queue::Order>,
    calls: mpsc::UnboundedSender<roll::Call>,
    client: async_nats::Client,
    link: watch::Receiver<bool>,
}

impl Bus {
    /// Returns at once, whether or not the broker is there. The future drives the client, and should never end.
    pub async fn connect(nats: &Nats, inbox: Inbox) -> anyhow::Result<(Self, impl Future<Output = ()> + use<>)> {
        let (client, link) = isosceles_runtime::bus::connect(nats, crate::NAME).await?;
        let ((orders, order_queue), (calls, call_queue)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let (report, state) = watch::channel(queue::State::default());
        let (count_slots, slots) = watch::channel(0);
        // Before any request is published, so that no answer can come too early.
        let mut results = client.subscribe(subject::RESULT_ALL).await?;
        let roll = roll::Roll::new(client.clone(), state, count_slots, inbox.clone()).await?;
        let answers = async move {
            while let Some(message) = results.next().await {
                match Answer::decode(message.payload.clone()) {
                    Err(_) if isosceles_runtime::doctor::is_trial(&message) => {}
                    Ok(answer) => drop(inbox.send(Input::Answer(Box::new(answer)).into()).await),
                    Err(error) => {
                        meters::dropped("unreadable_answer");
                        tracing::warn!(subject = %message.subject, "ignoring an unreadable answer: {error}");
                    }
                }
            }
        };
        let bus = Self { orders, calls, client: client.clone(), link: link.clone() };
        let driver = async move {
            tokio::select! {
                () = answers => {}
                () = queue::Queue::new(client, order_queue, report, slots).run(link) => {}
                () = roll.run(call_queue) => {}
            }
        };
        Ok((bus, driver))
    }

    /// Publishes the signals of a ledger's synced entries. Nothing else waits for it.
    pub fn signal(&self, ledger: PathBuf, synced: watch::Receiver<u64>) -> impl Future<Output = ()> + use<> {
        Signals::new(self.client.clone(), ledger, synced).run(self.link.clone())
    }

    // A send fails only once the driver has ended, and that ends the process.

    /// The error is the answer to a request that NATS would refuse, and that would then block the queue.
    pub fn ask(&self, lane: subject::Lane, server: GuildId, request: Request) -> Result<(), Box<Answer>> {
        if request.encoded_len() > REQUEST_BYTES_MAX {
            let detail = "With all that it names, the request is over 1 MB. Name fewer things at once.".to_owned();
            let failure = answer::Result::Failure(Failure { kind: FailureKind::TooLong.into(), detail });
            return Err(Box::new(Answer { request: request.id, call: None, result: Some(failure) }));
        }
        let _ = self.orders.send(queue::Order::Ask(lane, server, request));
        let _ = self.calls.send(roll::Call::Probe);
        Ok(())
    }

    pub fn withdraw(&self, request: String, answered: bool) {
        let _ = self.orders.send(queue::Order::Withdraw { request, answered });
    }

    /// Asks the workers how they are now.
    pub fn survey(&self) -> oneshot::Receiver<Pool> {
        let (reply, survey) = oneshot::channel();
        let _ = self.calls.send(roll::Call::Survey(reply));
        survey
    }
}

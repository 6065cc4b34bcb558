//! Takes one request at a time from the work queue.
//!
//! The client library's batches listen on a new inbox each. A request that is handed back just as a batch is dropped
//! would go to that dead inbox and sit out its whole ack wait. Here one inbox hears every delivery.

use std::time::Duration;

use async_nats::jetstream::AckKind;
use async_nats::{Client, Message, StatusCode, Subject, SubscribeError, Subscriber};
use futures_util::StreamExt;
use isosceles_proto::subject::{Lane, STREAM};
use tokio::time::Instant;

/// How long the broker holds a pull. A request is delivered the moment it arrives, so this delays nothing.
const PULL_LIFE: Duration = Duration::from_secs(1);
/// The same, until the queue is known to be there. Some brokers say nothing to a pull from a queue that is not.
const TRIAL_LIFE: Duration = Duration::from_millis(100);

/// The address at which the broker hears about one delivery.
pub struct Receipt(Subject);

pub struct Delivery {
    pub message: Message,
    pub receipt: Receipt,
}

pub struct Queue {
    client: Client,
    inbox: String,
    deliveries: Subscriber,
    /// Numbers the pulls, so that the end of an old one is not taken for the end of the newest.
    pulls: u64,
    next_pull: Instant,
    /// Whether the queue has answered the last pull.
    found: bool,
}

impl Queue {
    pub async fn open(client: Client) -> Result<Self, SubscribeError> {
        let inbox = client.new_inbox();
        let deliveries = client.subscribe(format!("{inbox}.*")).await?;
        Ok(Self { client, inbox, deliveries, pulls: 0, next_pull: Instant::now(), found: false })
    }

    /// The next delivery. Keeps one pull open if `hungry`; otherwise only an earlier pull can still deliver.
    /// Dropping the future loses nothing.
    pub async fn next(&mut self, hungry: bool) -> Option<Delivery> {
        loop {
            if hungry && self.next_pull <= Instant::now() {
                self.pull().await;
            }
            let mut message = tokio::select! {
                biased;
                message = self.deliveries.next() => message?,
                () = tokio::time::sleep_until(self.next_pull), if hungry => continue,
            };
            match (message.status, message.reply.take()) {
                (None, Some(reply)) => {
                    (self.next_pull, self.found) = (Instant::now(), true);
                    return Some(Delivery { message, receipt: Receipt(reply) });
                }
                _ if message.subject.as_str() != self.reply_subject() => {}
                (Some(StatusCode::TIMEOUT), _) => (self.next_pull, self.found) = (Instant::now(), true),
                _ => self.next_pull = Instant::now() + TRIAL_LIFE,
            }
        }
    }

    /// Call it when the link has changed. The open pull may be lost, and the queue too.
    pub fn start_over(&mut self) {
        (self.next_pull, self.found) = (Instant::now(), false);
    }

    /// Stops deliveries, so that what is handed back next goes to another worker.
    pub async fn close(&mut self) {
        let _ = self.deliveries.unsubscribe().await;
        while let Some(message) = self.deliveries.next().await {
            if let Some(reply) = message.reply {
                self.tell(&Receipt(reply), AckKind::Nak(None)).await;
            }
        }
    }

    /// A word that is lost only causes a second delivery, which the worker recognizes.
    pub async fn tell(&self, receipt: &Receipt, word: AckKind) {
        let _ = self.client.publish(receipt.0.clone(), word.into()).await;
    }

    async fn pull(&mut self) {
        self.pulls += 1;
        let life = if std::mem::take(&mut self.found) { PULL_LIFE } else { TRIAL_LIFE };
        let subject = format!("$JS.API.CONSUMER.MSG.NEXT.{STREAM}.{}", Lane::OPERATOR.consumer());
        let body = format!(r#"{{"batch":1,"expires":{}}}"#, life.as_nanos());
        let _ = self.client.publish_with_reply(subject, self.reply_subject(), body.into()).await;
        // A pull that the broker has not ended by then was lost.
        self.next_pull = Instant::now() + life + life / 2;
    }

    fn reply_subject(&self) -> String {
        format!("{}.{}", self.inbox, self.pulls)
    }
}

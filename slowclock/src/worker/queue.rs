//! Takes one request at a time from the work queue's lanes.
//!
//! The client library's batches listen on a new inbox each. A request that is handed back just as a batch is dropped
//! would go to that dead inbox and sit out its whole ack wait. Here one inbox hears every delivery.
//!
//! Old brokers have no priorities. So the members' lane is pulled only after the broker has said that the operators'
//! is empty, and for as long as a pull on that stays open and unanswered.

use std::time::Duration;

use async_nats::jetstream::AckKind;
use async_nats::{Client, Message, StatusCode, Subject, SubscribeError, Subscriber};
use futures_util::StreamExt;
use isosceles_proto::subject::{Lane, STREAM};
use isosceles_runtime::config::Pool;
use tokio::time::{Instant, sleep_until};

/// How long the broker holds a pull. A request is delivered the moment it arrives, so this delays nothing.
const PULL_LIFE: Duration = Duration::from_secs(1);
/// The same, until the lane is known to be there. Some brokers say nothing to a pull from a lane that is not.
const TRIAL_LIFE: Duration = Duration::from_millis(100);

/// The pool's lane for operators, and its lane for members if it has one.
pub fn lanes(pool: Pool) -> (Lane, Option<Lane>) {
    match pool {
        Pool::Default => (Lane::OPERATOR, Some(Lane::MEMBER)),
        Pool::Strong => (Lane::STRONG, None),
    }
}

/// Where a worker asks for a lane's next request.
pub fn pull_subject(lane: Lane) -> String {
    format!("$JS.API.CONSUMER.MSG.NEXT.{STREAM}.{}", lane.consumer())
}

/// Whose request the worker could start now.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Room {
    Nobody,
    Operator,
    Anybody,
}

/// The address at which the broker hears about one delivery.
pub struct Receipt(Subject);

pub struct Delivery {
    pub message: Message,
    pub receipt: Receipt,
    /// False for one that a pull from earlier brought, and that has to wait its turn.
    pub may_start: bool,
}

pub struct Queue {
    client: Client,
    deliveries: Subscriber,
    operators: Puller,
    members: Option<Puller>,
    /// Whether it is known that no operator's request waits.
    clear: bool,
}

impl Queue {
    pub async fn open(client: Client, pool: Pool) -> Result<Self, SubscribeError> {
        let inbox = client.new_inbox();
        let deliveries = client.subscribe(format!("{inbox}.*")).await?;
        let (operators, members) = lanes(pool);
        let (operators, members) = (Puller::new(operators, &inbox), members.map(|lane| Puller::new(lane, &inbox)));
        Ok(Self { client, deliveries, operators, members, clear: false })
    }

    /// The next delivery. Keeps one pull open on each lane for which there is `room`; otherwise only an earlier pull
    /// can still deliver. Dropping the future loses nothing.
    pub async fn next(&mut self, room: Room) -> Option<Delivery> {
        // With no pull open, requests can gather unseen.
        self.clear &= room > Room::Nobody;
        loop {
            let due = self.pull(room).await;
            let mut message = tokio::select! {
                biased;
                message = self.deliveries.next() => message?,
                () = sleep_until(due.unwrap_or_else(Instant::now)), if due.is_some() => continue,
            };
            let (None, Some(reply)) = (message.status, message.reply.take()) else {
                self.hear(&message);
                continue;
            };
            // A delivery keeps the subject that it was published on.
            let may_start = match self.members.as_mut().filter(|it| message.subject.as_str() == it.lane.subject()) {
                Some(members) => {
                    members.answered();
                    self.clear && room == Room::Anybody
                }
                None => {
                    self.operators.answered();
                    self.clear = false;
                    room > Room::Nobody
                }
            };
            return Some(Delivery { message, receipt: Receipt(reply), may_start });
        }
    }

    /// Renews the pulls that have ended, and tells when to look again.
    async fn pull(&mut self, room: Room) -> Option<Instant> {
        if room == Room::Nobody {
            return None;
        }
        // Only a pull that does not wait tells at once that the lane is empty.
        self.operators.renew(&self.client, self.clear || self.members.is_none()).await;
        let Some(members) = self.members.as_mut().filter(|_| self.clear && room == Room::Anybody) else {
            return Some(self.operators.due);
        };
        members.renew(&self.client, true).await;
        Some(self.operators.due.min(members.due))
    }

    /// Takes note of a pull that ended without a request.
    fn hear(&mut self, message: &Message) {
        let empty = matches!(message.status, Some(StatusCode::TIMEOUT | StatusCode::NOT_FOUND));
        let mut pullers = std::iter::once(&mut self.operators).chain(&mut self.members);
        let Some(puller) = pullers.find(|puller| message.subject.as_str() == puller.reply_subject()) else { return };
        if empty {
            puller.answered();
        } else {
            puller.due = Instant::now() + puller.trial;
        }
        if !puller.lane.member {
            self.clear = empty;
        }
    }

    /// Call it when the link has changed. The open pulls may be lost, and the queue too.
    pub fn start_over(&mut self) {
        self.clear = false;
        for puller in std::iter::once(&mut self.operators).chain(&mut self.members) {
            (puller.due, puller.found, puller.trial) = (Instant::now(), false, TRIAL_LIFE);
        }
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
}

/// The pulls on one lane, of which one is open at a time.
struct Puller {
    lane: Lane,
    inbox: String,
    /// Numbers the pulls, so that the end of an old one is not taken for the end of the newest.
    pulls: u64,
    due: Instant,
    /// Whether the lane has answered the last pull.
    found: bool,
    /// The life of a pull while the lane is not found.
    trial: Duration,
}

impl Puller {
    fn new(lane: Lane, inbox: &str) -> Self {
        let inbox = format!("{inbox}.{}", lane.consumer());
        Self { lane, inbox, pulls: 0, due: Instant::now(), found: false, trial: TRIAL_LIFE }
    }

    fn answered(&mut self) {
        (self.due, self.found, self.trial) = (Instant::now(), true, TRIAL_LIFE);
    }

    async fn renew(&mut self, client: &Client, wait: bool) {
        if self.due > Instant::now() {
            return;
        }
        self.pulls += 1;
        let life = if std::mem::take(&mut self.found) { PULL_LIFE } else { self.trial };
        let body = if wait {
            format!(r#"{{"batch":1,"expires":{}}}"#, life.as_nanos())
        } else {
            r#"{"batch":1,"no_wait":true}"#.to_owned()
        };
        let _ = client.publish_with_reply(pull_subject(self.lane), self.reply_subject(), body.into()).await;
        // A pull that the broker has not ended by then was lost.
        self.due = Instant::now() + life + life / 2;
        // An older fast clock never creates the members' lane.
        if self.lane.member {
            self.trial = PULL_LIFE.min(self.trial * 2);
        }
    }

    fn reply_subject(&self) -> String {
        format!("{}-{}", self.inbox, self.pulls)
    }
}

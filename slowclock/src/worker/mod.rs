//! The worker's loop. It owns all state and never waits for the model, so it can always answer a roll call.

mod queue;
mod recent;
mod relay;

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Context;
use async_nats::Client;
use async_nats::jetstream::AckKind;
use futures_util::StreamExt;
use isosceles_proto::{Answer, Cancel, Message, Presence, Progress, Request, RollCall, answer, subject};
use isosceles_runtime::{Config, bus};
use tokio::sync::watch;
use tokio::task::{self, AbortHandle, JoinSet};
use tokio::time::{MissedTickBehavior, timeout};

use crate::meters;
use crate::model::{self, Monitor, Sampling, Served};
use crate::reason::Reasoner;
use queue::{Delivery, Queue, Receipt, Room};
pub use queue::{lanes, pull_subject};
use recent::{Ending, Recent};
use relay::Relay;

/// Presence and progress acks go out this often, so that two acks can be lost within the ack wait.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// The fast clock counts a worker as silent after twice this.
const PROBE_WAIT: Duration = Duration::from_millis(300);
const FLUSH_WAIT: Duration = Duration::from_millis(300);
const REQUEST_ID_BYTES_MAX: usize = 128;

/// A request that holds a slot.
struct Job {
    directive: u64,
    deadline_ms: u64,
    task: AbortHandle,
    /// The model's text so far.
    output: watch::Receiver<String>,
    /// One for each copy of the request that the queue has delivered.
    receipts: Vec<Receipt>,
}

struct Worker {
    client: Client,
    link: watch::Receiver<bool>,
    queue: Queue,
    reasoner: Reasoner,
    pool: &'static str,
    slots: u32,
    jobs: BTreeMap<String, Job>,
    calls: JoinSet<Option<Answer>>,
    /// Each ends when a roll call has waited long enough for its probe.
    probes: JoinSet<()>,
    recent: Recent,
}

pub async fn run(config: Config) -> anyhow::Result<()> {
    let stop = isosceles_runtime::stop_signal().context("cannot listen for signals")?;
    let (slots, pool) = (config.model.slots.get(), config.model.pool);
    let model = model::Client::new(config.model)?;
    let (client, link) = bus::connect(&config.nats, "slowclock").await?;
    let reasoner = Reasoner { worker: worker_name(&client), monitor: Monitor::start(model.clone()), client: model };
    tracing::info!(worker = reasoner.worker, slots, "slowclock started");
    let mut worker = Worker {
        queue: Queue::open(client.clone(), pool).await?,
        pool: lanes(pool).0.pool,
        client,
        link,
        reasoner,
        slots,
        jobs: BTreeMap::new(),
        calls: JoinSet::new(),
        probes: JoinSet::new(),
        recent: Recent::default(),
    };
    worker.serve(stop).await?;
    worker.leave().await;
    Ok(())
}

impl Worker {
    async fn serve(&mut self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let mut stop = std::pin::pin!(stop);
        let mut cancels = self.client.subscribe(subject::CANCEL_ALL).await?;
        let mut roll_calls = self.client.subscribe(subject::ROLL_CALL).await?;
        let mut health = self.reasoner.monitor.health.clone();
        let mut heartbeat = tokio::time::interval(HEARTBEAT);
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let room = self.room();
            tokio::select! {
                // A cancel goes before the request that it names, and a new link before any use of a receipt.
                biased;
                () = &mut stop => return Ok(()),
                Ok(()) = self.link.changed() => self.relink().await,
                Some(message) = cancels.next() => {
                    if let Ok(cancel) = Cancel::decode(message.payload) {
                        self.cancel(&cancel.request).await;
                    }
                }
                Ok(()) = health.changed() => self.announce().await,
                Some(ended) = self.calls.join_next_with_id() => match ended {
                    Ok((task, answer)) => self.finish(task, answer).await,
                    Err(error) if error.is_cancelled() => {}
                    Err(error) => return Err(error).context("a model call crashed"),
                },
                _ = heartbeat.tick() => self.beat().await,
                Some(_) = self.probes.join_next() => self.announce().await,
                delivery = self.queue.next(room) => self.take(delivery.context("the NATS client has closed")?).await,
                Some(message) = roll_calls.next() => {
                    self.answer_roll_call(RollCall::decode(message.payload).unwrap_or_default()).await;
                }
            }
        }
    }

    fn is_linked(&self) -> bool {
        *self.link.borrow()
    }

    /// The last free slot is kept for operators, unless it is the only one.
    fn room(&self) -> Room {
        if !self.is_linked() || self.free_model().is_none() {
            Room::Nobody
        } else if self.slots == 1 || self.jobs.len() + 1 < self.slots as usize {
            Room::Anybody
        } else {
            Room::Operator
        }
    }

    /// The model, if it is up and a slot is free.
    fn free_model(&self) -> Option<Served> {
        self.reasoner.monitor.health.borrow().clone().ok().filter(|_| self.jobs.len() < self.slots as usize)
    }

    async fn relink(&mut self) {
        // A restarted broker numbers its messages anew, so an old receipt could settle some other request.
        // The calls go on, and their requests will be delivered again.
        self.jobs.values_mut().for_each(|job| job.receipts.clear());
        self.queue.start_over();
        self.announce().await;
    }

    async fn take(&mut self, Delivery { message, receipt, may_start }: Delivery) {
        let Some(request) = Request::decode(message.payload).ok().filter(|request| is_token(&request.id)) else {
            tracing::warn!("dropped a message that is no request; check that both clocks are the same version");
            return self.queue.tell(&receipt, AckKind::Term).await;
        };
        let (id, directive) = (request.id.clone(), request.directive);
        if let Some(job) = self.jobs.get_mut(&id) {
            job.receipts.push(receipt);
            job.deadline_ms = job.deadline_ms.max(request.deadline_ms);
            // Progress without text would take back what has been shown.
            if !crate::answer::reply_so_far(&job.output.borrow()).is_empty() {
                return;
            }
        } else if let Some(ending) = self.recent.ending(&id) {
            if let Ending::Answered { answer, .. } = ending {
                tracing::info!(directive, request = id, "answered again, without the model");
                self.send_answer(answer).await;
            }
            return self.queue.tell(&receipt, AckKind::Ack).await;
        } else if request.deadline_ms <= now_ms() {
            tracing::info!(directive, request = id, "dropped: past its deadline");
            return self.queue.tell(&receipt, AckKind::Ack).await;
        } else if let Some(served) = self.free_model().filter(|_| may_start) {
            self.start(request, served, receipt);
        } else {
            return self.queue.tell(&receipt, AckKind::Nak(None)).await;
        }
        self.publish(subject::progress(&id), &self.started(&id)).await;
        self.announce().await;
    }

    fn started(&self, id: &str) -> Progress {
        Progress { request: id.to_owned(), worker: self.reasoner.worker.clone(), text: String::new() }
    }

    fn start(&mut self, request: Request, served: Served, receipt: Receipt) {
        let (id, directive, deadline_ms) = (request.id.clone(), request.directive, request.deadline_ms);
        tracing::info!(directive, request = id, "asking the model");
        let sampling = if self.recent.has_answered(directive) { Sampling::Varied } else { Sampling::Greedy };
        let (writer, output) = watch::channel(String::new());
        let relay = Relay { client: self.client.clone(), link: self.link.clone(), progress: self.started(&id) };
        let relay = relay.follow(output.clone());
        let call = self.reasoner.clone().answer(request, served, sampling, writer);
        let task = self.calls.spawn(async move {
            tokio::select! {
                biased;
                answer = call => answer,
                never = relay => never,
            }
        });
        self.jobs.insert(id, Job { directive, deadline_ms, task, output, receipts: vec![receipt] });
    }

    async fn finish(&mut self, task: task::Id, answer: Option<Answer>) {
        // A call can end just as it is cancelled.
        let Some((id, job)) = self.jobs.iter().find(|(_, job)| job.task.id() == task) else { return };
        let (id, directive) = (id.clone(), job.directive);
        let Some(answer) = answer else {
            return self.release(&id, AckKind::Nak(None), "handed back: the model went down").await;
        };
        meters::answered(&answer);
        self.send_answer(&answer).await;
        let outcome = match &answer.result {
            Some(answer::Result::Failure(failure)) => format!("failed: {}", failure.detail),
            _ => "answered".to_owned(),
        };
        self.recent.remember(&id, Ending::Answered { directive, answer: Box::new(answer) });
        self.release(&id, AckKind::Ack, &outcome).await;
    }

    async fn cancel(&mut self, id: &str) {
        if is_token(id) {
            self.recent.remember(id, Ending::Cancelled);
            self.release(id, AckKind::Ack, "cancelled").await;
        }
    }

    /// Stops the request's model call, tells the queue and frees the slot.
    async fn release(&mut self, id: &str, word: AckKind, outcome: &str) {
        let Some(job) = self.jobs.remove(id) else { return };
        job.task.abort();
        tracing::info!(directive = job.directive, request = id, "{outcome}");
        for receipt in &job.receipts {
            self.queue.tell(receipt, word).await;
        }
        self.announce().await;
    }

    async fn beat(&mut self) {
        let now = now_ms();
        let late: Vec<_> =
            self.jobs.iter().filter(|(_, job)| job.deadline_ms <= now).map(|(id, _)| id.clone()).collect();
        for id in late {
            self.release(&id, AckKind::Ack, "dropped: past its deadline").await;
        }
        for receipt in self.jobs.values().flat_map(|job| &job.receipts) {
            self.queue.tell(receipt, AckKind::Progress).await;
        }
        self.announce().await;
    }

    async fn answer_roll_call(&mut self, roll_call: RollCall) {
        if !roll_call.probe {
            return self.announce().await;
        }
        let monitor = self.reasoner.monitor.clone();
        self.probes.spawn(async move { drop(timeout(PROBE_WAIT, monitor.check()).await) });
    }

    async fn announce(&self) {
        let (model, model_fault) = match &*self.reasoner.monitor.health.borrow() {
            Ok(served) => (served.name.clone(), String::new()),
            Err(fault) => (String::new(), self.reasoner.client.explain(fault)),
        };
        let worker = self.reasoner.worker.clone();
        let requests = self.jobs.keys().cloned().collect();
        let presence = Presence { worker, model, model_fault, slots: self.slots, requests, pool: self.pool.to_owned() };
        meters::announced(&presence, self.is_linked());
        self.publish(subject::worker(&presence.worker), &presence).await;
    }

    async fn send_answer(&self, answer: &Answer) {
        self.publish(subject::result(&answer.request), answer).await;
        self.flush().await;
    }

    /// Sends nothing while the broker is away: the client's buffer would fill and stall the loop, and the fast clock
    /// asks again anyway.
    async fn publish(&self, subject: String, message: &impl Message) {
        if self.is_linked()
            && let Err(error) = self.client.publish(subject, message.encode_to_vec().into()).await
        {
            tracing::warn!("cannot publish: {error}");
        }
    }

    async fn flush(&self) {
        if self.is_linked() {
            let _ = timeout(FLUSH_WAIT, self.client.flush()).await;
        }
    }

    async fn leave(mut self) {
        self.queue.close().await;
        for id in self.jobs.keys().cloned().collect::<Vec<_>>() {
            self.release(&id, AckKind::Nak(None), "handed back: stopping").await;
        }
        self.flush().await;
        tracing::info!("slowclock stopped");
    }
}

/// An inbox ends in a token that is unique among all clients. Its first characters are the random ones.
fn worker_name(client: &Client) -> String {
    let inbox = client.new_inbox();
    let unique: String = inbox.rsplit('.').next().unwrap_or_default().chars().take(8).collect();
    format!("slowclock-{unique}")
}

/// Whether `id` can end a subject.
fn is_token(id: &str) -> bool {
    (1..=REQUEST_ID_BYTES_MAX).contains(&id.len()) && id.bytes().all(|b| b.is_ascii_graphic() && !b".*>".contains(&b))
}

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis().try_into().unwrap_or(u64::MAX))
}

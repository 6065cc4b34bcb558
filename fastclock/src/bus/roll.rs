//! Knows which workers are alive. A dead or frozen one says nothing, so while anyone waits it calls the roll.

use std::collections::BTreeMap;
use std::time::Duration;

use async_nats::{Client, Subscriber};
use fastclock_core::{Input, Pool};
use fastclock_discord::Inbox;
use futures_util::StreamExt;
use isosceles_proto::{Message, Presence, Progress, RollCall, subject};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep_until};

use super::queue::State;

const CALL_INTERVAL: Duration = Duration::from_millis(250);
/// Short enough for a card to say within a second that its request is waiting.
const ANSWER_TIME: Duration = Duration::from_millis(600);
/// Workers announce themselves every two seconds unasked.
const HEARTBEAT_TIME: Duration = Duration::from_secs(6);
const WORKERS_MAX: usize = 1024;

pub enum Call {
    /// A new request wants to know whether the model is up.
    Probe,
    Survey(oneshot::Sender<Pool>),
}

struct Worker {
    presence: Presence,
    /// When it counts as gone.
    due: Instant,
    called: bool,
}

pub struct Roll {
    client: Client,
    state: watch::Receiver<State>,
    slots: watch::Sender<usize>,
    inbox: Inbox,
    presences: Subscriber,
    progress: Subscriber,
    /// Our own calls coming back. They tell a silent broker from silent workers.
    echoes: Subscriber,
    echo_due: Option<Instant>,
    workers: BTreeMap<String, Worker>,
    surveys: Vec<(Instant, oneshot::Sender<Pool>)>,
    probe: bool,
    next_call: Instant,
}

impl Roll {
    pub async fn new(
        client: Client,
        state: watch::Receiver<State>,
        slots: watch::Sender<usize>,
        inbox: Inbox,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            presences: client.subscribe(subject::WORKER_ALL).await?,
            progress: client.subscribe(subject::PROGRESS_ALL).await?,
            echoes: client.subscribe(subject::ROLL_CALL).await?,
            client,
            state,
            slots,
            inbox,
            echo_due: None,
            workers: BTreeMap::new(),
            surveys: Vec::new(),
            probe: true,
            next_call: Instant::now(),
        })
    }

    pub async fn run(mut self, mut calls: mpsc::UnboundedReceiver<Call>) {
        let mut told = Pool::default();
        loop {
            let (now, state) = (Instant::now(), *self.state.borrow_and_update());
            let calling = state.ready && (state.busy || self.probe);
            if calling && self.next_call <= now {
                self.call(now).await;
            } else if !state.ready {
                (self.echo_due, self.probe) = (None, true);
            }
            let pool = self.pool(now, state.ready);
            self.answer_surveys(now, &pool);
            if pool != told {
                told = pool.clone();
                crate::meters::pool(&pool);
                let usable = pool.workers.iter().filter(|worker| worker.model_fault.is_empty());
                self.slots.send_replace(usable.map(|worker| worker.slots as usize).sum());
                let _ = self.inbox.send(Input::Pool(pool).into()).await;
            }

            let dues = self.workers.values().map(|worker| worker.due).chain(self.surveys.iter().map(|(due, _)| *due));
            let wake =
                dues.chain(self.echo_due.filter(|due| *due > now)).chain(calling.then_some(self.next_call)).min();
            // What has arrived is heard before anyone is judged silent.
            tokio::select! {
                biased;
                Some(_) = self.echoes.next() => self.echo_due = None,
                Some(message) = self.presences.next() => self.heard(Presence::decode(message.payload).ok()),
                Some(message) = self.progress.next() => self.progressed(Progress::decode(message.payload).ok()).await,
                Some(call) = calls.recv() => self.requested(call),
                changed = self.state.changed() => if changed.is_err() { return },
                () = sleep_until(wake.unwrap_or(now + HEARTBEAT_TIME)) => {}
            }
        }
    }

    fn requested(&mut self, call: Call) {
        self.probe = true;
        if let Call::Survey(reply) = call {
            self.next_call = Instant::now();
            // A little after the silent have been struck off.
            self.surveys.push((self.next_call + ANSWER_TIME + CALL_INTERVAL / 5, reply));
        }
    }

    async fn call(&mut self, now: Instant) {
        let held = self.state.borrow().held.try_into().unwrap_or(u32::MAX);
        let call = RollCall { probe: std::mem::take(&mut self.probe), held };
        self.next_call = now + CALL_INTERVAL;
        self.echo_due.get_or_insert(now + ANSWER_TIME);
        for worker in self.workers.values_mut() {
            (worker.due, worker.called) = (worker.due.min(now + ANSWER_TIME), true);
        }
        // A failure shows as a missing echo.
        let _ = self.client.publish(subject::ROLL_CALL, call.encode_to_vec().into()).await;
    }

    fn heard(&mut self, presence: Option<Presence>) {
        let Some(presence) = presence else { return };
        if self.workers.len() < WORKERS_MAX || self.workers.contains_key(&presence.worker) {
            self.workers.insert(
                presence.worker.clone(),
                Worker { presence, due: Instant::now() + HEARTBEAT_TIME, called: false },
            );
        }
    }

    async fn progressed(&mut self, progress: Option<Progress>) {
        let Some(Progress { request, worker, text }) = progress else { return };
        if !text.is_empty() {
            let _ = self.inbox.send(Input::Progress { request: request.clone(), text }.into()).await;
        }
        if let Some(worker) =
            self.workers.get_mut(&worker).filter(|worker| !worker.presence.requests.contains(&request))
        {
            worker.presence.requests.push(request);
        }
    }

    fn pool(&mut self, now: Instant, ready: bool) -> Pool {
        self.workers.retain(|_, worker| worker.due > now);
        let broker = ready && self.echo_due.is_none_or(|due| due > now);
        Pool { broker, workers: self.workers.values().map(|worker| worker.presence.clone()).collect() }
    }

    fn answer_surveys(&mut self, now: Instant, pool: &Pool) {
        let all_heard = !self.workers.is_empty() && self.workers.values().all(|worker| !worker.called);
        for (_, reply) in self.surveys.extract_if(.., |(due, _)| *due <= now || all_heard || !pool.broker) {
            let _ = reply.send(pool.clone());
        }
    }
}

//! Drives the agent: inputs in, records synced, and only then effects out. It has a thread of its own, so a slow disk
//! delays no acknowledgement.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastclock_core::{Agent, Effect, Entrance, Input, Wrote};
use fastclock_discord::{Api, Arrival, Courier, Inbox, Matter, Setups, Ticket, card};
use fastclock_gated::Gated;
use fastclock_ledger::{Folder, Ledger, LedgerError};
use fastclock_tools::Reader;
use isosceles_shared::event::{Event, Record};
use isosceles_shared::tool::Called;
use isosceles_shared::{Code, DirectiveId, InteractionId, MessageId, Millis, Reason, Step};
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot, watch};

use crate::bus::Bus;
use crate::errand::Errand;
use crate::sources::Watched;
use crate::upkeep::Upkeep;
use crate::{meters, now, recall, story};

/// Inputs that share one sync.
const BATCH_MAX: usize = 256;
/// Deadlines are in wall-clock time, which can jump.
const SLEEP_MAX: Millis = 10_000;

/// What the engine's effects go to.
pub struct Parts {
    pub api: Arc<Api>,
    pub gated: Arc<Gated>,
    pub bus: Bus,
    pub setups: Setups,
    pub sources: Watched,
    pub tools: Reader,
    pub inbox: Inbox,
    /// The number of the ledger's newest synced entry.
    pub synced: watch::Sender<u64>,
}

pub struct Engine {
    pub(crate) agent: Agent,
    pub(crate) ledger: Ledger<Folder>,
    pub(crate) parts: Parts,
    courier: Courier,
    /// For the commands in the current batch.
    tickets: HashMap<InteractionId, Ticket>,
    /// Dropping one gives up its directive's call to a tool.
    calls: HashMap<DirectiveId, oneshot::Sender<()>>,
    pub(crate) started: Instant,
}

impl Engine {
    pub fn new(agent: Agent, ledger: Ledger<Folder>, parts: Parts) -> Self {
        let courier = Courier::new(parts.api.clone(), parts.inbox.clone());
        Self { agent, ledger, parts, courier, tickets: HashMap::new(), calls: HashMap::new(), started: Instant::now() }
    }

    /// The receiver resolves once the agent has drained.
    pub fn spawn(
        self,
        arrivals: mpsc::Receiver<Arrival>,
        errands: mpsc::Receiver<Errand>,
    ) -> std::io::Result<oneshot::Receiver<anyhow::Result<()>>> {
        let (runtime, (ended, end)) = (Handle::current(), oneshot::channel());
        let run = move || drop(ended.send(runtime.block_on(self.run(arrivals, errands)).map_err(Into::into)));
        std::thread::Builder::new().name("engine".to_owned()).spawn(run)?;
        Ok(end)
    }

    async fn run(
        mut self,
        mut arrivals: mpsc::Receiver<Arrival>,
        mut errands: mpsc::Receiver<Errand>,
    ) -> Result<(), LedgerError> {
        let (mut batch, mut errand, mut upkeep) = (Vec::new(), None, Upkeep::start(&self.ledger)?);
        let error = loop {
            let wake = match self.turn(&mut batch, errand.take()) {
                Ok(wake) => wake,
                Err(error) => break error,
            };
            upkeep.tend(&mut self.ledger, self.agent.book());
            if self.agent.is_drained() {
                return Ok(());
            }
            let sleep = wake.map_or(SLEEP_MAX, |wake| wake.saturating_sub(now()).min(SLEEP_MAX));
            tokio::select! {
                _ = arrivals.recv_many(&mut batch, BATCH_MAX) => {}
                Some(next) = errands.recv() => errand = Some(next),
                () = tokio::time::sleep(Duration::from_millis(sleep)) => {}
                Some(error) = upkeep.damage.recv() => {
                    upkeep.abandon();
                    break error;
                }
            }
        };
        drop(errands);
        meters::ledger_failed();
        Err(self.refuse_all(arrivals, error).await)
    }

    /// A ledger that was restored or repaired does not know which of the messages before that were answered.
    fn may_be_answered_already(&self, input: &Input) -> bool {
        let (Input::Said(said), Some(at)) = (input, self.ledger.restored_at()) else { return false };
        said.entrance == Entrance::Missed && said.origin.interaction.0 < MessageId::at(at).0
    }

    fn turn(&mut self, arrivals: &mut Vec<Arrival>, errand: Option<Errand>) -> Result<Option<Millis>, LedgerError> {
        let now = now();
        for Arrival { input, ticket } in arrivals.drain(..) {
            self.tickets.extend(ticket.map(|ticket| (ticket.interaction, ticket)));
            if !self.may_be_answered_already(&input) {
                self.agent.handle(now, input);
            }
        }
        let report = errand.map(|errand| errand(&mut self.agent, now));
        let batch = self.agent.poll(now);
        let began = Instant::now();
        self.ledger.append(&batch.records)?;
        meters::synced(&batch.records, began.elapsed());
        batch.effects.into_iter().for_each(|effect| self.carry_out(effect, &batch.records));
        report.into_iter().for_each(|report| report());
        batch.records.iter().for_each(story::log);
        let head = self.ledger.head().seq;
        self.parts.synced.send_if_modified(|seq| std::mem::replace(seq, head) != head);
        self.calls.retain(|_, call| !call.is_closed());
        self.tickets.clear();
        self.courier.retain(|matter| match matter {
            Matter::Directive(id) => self.agent.is_unsettled(id),
            Matter::Talk(id) => self.agent.is_talk_unsettled(id),
        });
        Ok(batch.wake)
    }

    fn carry_out(&mut self, effect: Effect, records: &[Record]) {
        let api = self.parts.api.clone();
        match effect {
            Effect::Refuse(interaction, reason) => {
                self.tickets.remove(&interaction).into_iter().for_each(|ticket| refuse(&api, ticket, &reason))
            }
            Effect::Query(interaction, guild, query) => self
                .tickets
                .remove(&interaction)
                .into_iter()
                .for_each(|ticket| self.answer(ticket, guild, query.clone())),
            Effect::Thank(interaction, on) => {
                self.tickets.remove(&interaction).into_iter().for_each(|ticket| reply(&api, ticket, card::thanks(on)))
            }
            Effect::Follow(interaction, id) => self.follow(interaction, Matter::Directive(id)),
            Effect::FollowTalk(interaction, id) => self.follow(interaction, Matter::Talk(id)),
            Effect::Show(id) => {
                let is_new =
                    records.iter().any(|it| it.directive == Some(id) && matches!(it.event, Event::Accepted { .. }));
                self.agent.view(id).into_iter().for_each(|view| self.courier.show(&view, is_new));
            }
            Effect::Tell(id) => {
                self.follow(id, Matter::Talk(id));
                self.agent.talk_view(id).into_iter().for_each(|view| self.courier.tell(&view));
            }
            Effect::Ignored(why) => fastclock_discord::meters::dropped(why),
            Effect::Configured(guild, setup) => self.parts.setups.set(guild, setup),
            Effect::Abort(id) => drop(self.calls.remove(&id)),
            Effect::Keep(payload) => {
                if let Err(error) = self.ledger.storage().keep(&payload) {
                    tracing::warn!(hash = payload.hash, "cannot keep a payload: {error}");
                }
            }
            Effect::Ask(lane, guild, request) => {
                if let Err(refusal) = self.parts.bus.ask(lane, guild, *request) {
                    self.call(async move { Input::Answer(refusal) });
                }
            }
            Effect::Withdraw { request, answered } => self.parts.bus.withdraw(request, answered),
            Effect::Recall { directive, of } => {
                let dir = self.ledger.storage().dir().to_owned();
                let search = move || {
                    recall::replay(&dir, &[of])
                        .inspect_err(|error| tracing::error!("{error}"))
                        .ok()?
                        .pop()
                        .map(Box::new)
                };
                self.call(async move {
                    Input::Recalled(directive, tokio::task::spawn_blocking(search).await.unwrap_or_default())
                });
            }
            Effect::Prepare { directive, guild, user, look } => {
                self.call(async move { Input::Prepared(directive, api.prepare(guild, user, look.as_deref()).await) })
            }
            Effect::Write(write) => {
                let tools = self.parts.tools.clone();
                self.write(write.directive, write.step.is_on_server(), async move {
                    match &write.step {
                        Step::CallTool(call) => {
                            Wrote::Called(tools.call(&call.tool, &call.arguments, &call.schema_hash).await)
                        }
                        _ => api.write(&write).await,
                    }
                });
            }
            Effect::Gated(approved) => {
                let (gated, write) = (self.parts.gated.clone(), approved.write());
                self.write(write.directive, write.step.is_on_server(), async move { gated.run(&approved).await });
            }
            Effect::LookUp(id, guild, look) => {
                self.call(async move { Input::Evidence(id, api.evidence(guild, &look).await) })
            }
            Effect::ReadBack(id, guild) => self.call(async move { Input::ReadBack(id, api.snapshot(guild).await) }),
        }
    }

    fn follow(&mut self, interaction: InteractionId, matter: Matter) {
        self.tickets.remove(&interaction).into_iter().for_each(|ticket| self.courier.follow(matter, ticket));
    }

    /// A call to Discord is always seen through. One to a tool can be given up.
    fn write(&mut self, id: DirectiveId, is_on_server: bool, call: impl Future<Output = Wrote> + Send + 'static) {
        if is_on_server {
            return self.call(async move { Input::Wrote(id, call.await) });
        }
        let (handle, given_up) = oneshot::channel();
        self.calls.insert(id, handle);
        self.call(async move {
            tokio::select! {
                biased;
                wrote = call => Input::Wrote(id, wrote),
                _ = given_up => Input::Wrote(id, Wrote::Called(Called::Lost("the call was cancelled".to_owned()))),
            }
        });
    }

    fn call(&self, call: impl Future<Output = Input> + Send + 'static) {
        let inbox = self.parts.inbox.clone();
        tokio::spawn(async move { inbox.send(call.await.into()).await.is_ok() });
    }

    /// Without a ledger nothing may change, but operators are still told why. It returns when asked to stop.
    async fn refuse_all(mut self, mut arrivals: mpsc::Receiver<Arrival>, error: LedgerError) -> LedgerError {
        tracing::error!("{error}; changing nothing more until a restart");
        let reason = Code::LedgerFailed.because(format!(
            "The bot has stopped changing things: {error}. Its host has to mend that and restart fastclock."
        ));
        self.tickets.drain().for_each(|(_, ticket)| refuse(&self.parts.api, ticket, &reason));
        for cockpit in self.agent.busy_cockpits() {
            let (api, card) = (self.parts.api.clone(), card::error(&reason));
            tokio::spawn(async move { api.post(cockpit, &card).await });
        }
        while let Some(arrival) = arrivals.recv().await.filter(|arrival| !matches!(arrival.input, Input::Drain)) {
            arrival.ticket.into_iter().for_each(|ticket| refuse(&self.parts.api, ticket, &reason));
        }
        error
    }
}

pub(crate) fn refuse(api: &Arc<Api>, ticket: Ticket, reason: &Reason) {
    fastclock_discord::meters::refused(reason.code);
    reply(api, ticket, card::error(reason));
}

fn reply(api: &Arc<Api>, ticket: Ticket, card: card::Card) {
    let api = api.clone();
    tokio::spawn(async move { api.reply(&ticket, &card).await });
}

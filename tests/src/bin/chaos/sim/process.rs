//! fastclock's life: starts, turns and deaths.

use std::sync::Arc;

use fastclock_context::{Sources, assemble};
use fastclock_core::{Agent, Book, Effect, Gate, Input, Limits};
use fastclock_ledger::{Ledger, LedgerError, SNAPSHOT, Sizes, Storage};
use isosceles_shared::event::CardPlace;
use isosceles_shared::{DirectiveId, MessageId, Millis, sample};

use super::disk::Disk;
use super::{World, model};

/// Small, so that most runs have several segments and a snapshot.
const SIZES: Sizes = Sizes { segment: 12_000, snapshot: 16_000 };
const LIMITS: Limits = Limits {
    preview_over_steps: 3,
    plan_steps: 100,
    creates_per_minute: 5,
    open_directives: 6,
    answer: 600_000,
    click: 86_400_000,
    settle: 5000,
    member_questions_per_hour: 3,
    server_questions_per_hour: 600,
};

pub struct Process {
    pub agent: Agent,
    pub wake: Option<Millis>,
    ledger: Ledger<Disk>,
    inbox: Vec<Input>,
}

pub fn gate() -> Gate {
    Gate { listed: vec![sample::GUILD], application_owner: None }
}

impl World {
    pub(super) fn start(&mut self) {
        if self.strikes("disk: the snapshot is damaged") {
            self.disk.put(SNAPSHOT, b"damaged").expect("the disk is sound");
        }
        let is_doomed = self.random.u32(..50) < self.malice;
        self.disk.doom(is_doomed.then(|| (self.random.u32(..3), self.random.f64())));
        let opened = Ledger::open::<Book>(self.disk.clone(), SIZES, self.now, drop);
        self.disk.doom(None);
        let (ledger, book) = match opened {
            Ok(opened) => opened,
            Err(error @ LedgerError::Damaged { .. }) => return self.truth.broken.push(format!("no start: {error}")),
            Err(_) => {
                self.count("disk: death in recovery", 1);
                return self.soon(Self::start);
            }
        };
        self.count("(starts from a snapshot)", ledger.start().is_ok().into());
        let sources = Sources::default();
        let agent = Agent::new(book, gate(), LIMITS, Box::new(move |brief| assemble(brief, &sources)));
        let inbox = vec![Input::Tools(Arc::new(model::tools()))];
        self.process = Some(Process { agent, wake: Some(self.now), ledger, inbox });
        self.queued.clear();
        self.connect();
    }

    pub(super) fn die(&mut self) {
        if self.process.take().is_none() {
            return;
        }
        (self.life, self.discord.is_connected) = (self.life + 1, false);
        let downtime = self.pick(&[10, 10, 10, 10, 100, 500, 500, 3000, 8000, 200_000]);
        self.after(downtime, Self::start);
    }

    pub(super) fn tell(&mut self, life: u64, input: Input) {
        // Inputs that come close together share a turn.
        let wake = self.now + self.pick(&[0, 0, 30]);
        if let Some(process) = self.process.as_mut().filter(|_| life == self.life) {
            process.inbox.push(input);
            process.wake = Some(process.wake.map_or(wake, |earlier| earlier.min(wake)));
        }
    }

    /// As fastclock's engine does it: inputs, a poll, the sync, and only then the effects.
    pub(super) fn turn(&mut self) {
        let Some(mut process) = self.process.take() else { return };
        let clock = self.now.saturating_add_signed(self.skew);
        std::mem::take(&mut process.inbox).into_iter().for_each(|input| process.agent.handle(clock, input));
        let batch = process.agent.poll(clock);
        process.wake = batch.wake.map(|wake| self.now + wake.saturating_sub(clock));
        if !batch.records.is_empty() {
            let faults = [
                ("disk: a write is lost", 0.0),
                ("disk: a write is torn", self.random.f64()),
                ("disk: death after a sync", 1.0),
            ];
            let (fault, share) = self.pick(&faults);
            let is_doomed = self.random.bool() && self.strikes(fault);
            self.disk.doom(is_doomed.then_some((0, share)));
        }
        let is_synced = process.ledger.append(&batch.records).is_ok();
        if is_synced && !batch.records.is_empty() {
            self.truth.synced.push(process.ledger.head().clone());
        }
        if let Some(snapshot) = process.ledger.snapshot(process.agent.book()) {
            self.disk.put(SNAPSHOT, &snapshot.expect("a book is JSON").sealed()).expect("the disk is sound");
        }
        self.process = Some(process);
        if !is_synced {
            return self.die();
        }
        for effect in batch.effects {
            self.carry_out(effect);
            if self.seldom_strikes("process: killed between effects") {
                return self.die();
            }
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        let life = self.life;
        match effect {
            Effect::Show(id) => self.show(id),
            Effect::Ask(_, _, request) => self.enqueue(*request),
            Effect::Withdraw { request, .. } => drop(self.queued.remove(&request)),
            Effect::Write(write) => self.write(&write, false),
            Effect::Gated(approved) => self.write(approved.write(), true),
            Effect::Prepare { directive, look, .. } => self.soon(move |world| world.prepare(life, directive, look)),
            Effect::LookUp(id, _, look) => self.soon(move |world| world.look_up(life, id, &look)),
            Effect::ReadBack(id, _) => self.soon(move |world| world.read_back(life, id)),
            Effect::Recall { directive, of } => {
                let entries = self.entries().unwrap_or_default().into_iter().map(|entry| entry.record);
                let story: Vec<_> = entries.filter(|record| record.directive == Some(of)).collect();
                self.reply(life, Input::Recalled(directive, fastclock_core::Directive::replay(&story).map(Box::new)));
            }
            _ => {}
        }
    }

    fn show(&mut self, id: DirectiveId) {
        let Some(view) = self.process.as_ref().and_then(|it| it.agent.view(id)) else { return };
        let Some(channel) = view.cockpit else { return };
        let (revision, place) = (view.directive.revision, CardPlace { channel, message: MessageId(id.0) });
        let buttons = view.buttons;
        self.truth.cards.insert(id, view.directive.is_open());
        self.buttons.retain(|button| !buttons.contains(button));
        self.buttons.extend(&buttons);
        self.reply(self.life, Input::Shown { directive: id, revision, place });
        self.read_card(&buttons);
    }
}

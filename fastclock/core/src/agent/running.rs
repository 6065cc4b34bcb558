//! The executor: one plan at a time in each server, one step at a time in each plan.

use isosceles_shared::event::{Event, Order, Outcome, StepResult};
use isosceles_shared::step::NewChannel;
use isosceles_shared::{
    ChannelId, Code, DirectiveId, GuildId, Kind, Millis, Reason, RoleId, Server, Step, StepNo, ThingId,
};

use super::clicks::is_as_reviewed;
use super::keeping::LOOKUP_DELAY;
use super::{Agent, Pause};
use crate::act::{Standing, act, beyond, conflict, obstacles, with_inherited_overwrites};
use crate::rehearsal::{rehearse, resolved};
use crate::write::{self, step_key};
use crate::{Directive, Effect, Facts, Look, Operator, Snapshot, Stage, StepState, read_back, setup};

/// What to do about the next step.
enum Verdict {
    Send,
    /// It needs no call.
    End(StepResult),
    /// It cannot be sent.
    Blocked(Reason),
}

impl Agent {
    /// Runs plans until one waits for Discord or none is ready.
    pub(super) fn execute(&mut self, guild: GuildId) {
        while let Some(id) = self.whose_turn(guild) {
            while self.step(id).is_some() {}
            if self.guilds.get(&guild).is_some_and(|guild| guild.turn.is_some()) {
                return;
            }
        }
    }

    fn whose_turn(&mut self, guild: GuildId) -> Option<DirectiveId> {
        loop {
            if let Some(holder) = self.guilds.get(&guild).filter(|guild| guild.reachable)?.turn {
                return Some(holder);
            }
            let running =
                |directive: &&Directive| directive.stage == Stage::Running && directive.unknown_step().is_none();
            // A call whose result is missing is settled before anything else is written.
            let mut waiting: Vec<_> =
                self.book.open_in(guild).filter(running).map(|d| (!d.in_flight(), d.id)).collect();
            waiting.sort_unstable();
            let (_, id) = waiting.into_iter().find(|(_, id)| self.is_ready(*id))?;
            self.guilds.get_mut(&guild)?.turn = Some(id);
            self.check_again(id);
        }
    }

    pub(super) fn is_ready(&mut self, id: DirectiveId) -> bool {
        if self.live(id).paused.is_some_and(|(until, _)| !self.is_due(until)) {
            return false;
        }
        self.live(id).paused = None;
        !self.live(id).calling
    }

    /// The server may have changed while the plan waited. Once it has started, each step looks for itself.
    fn check_again(&mut self, id: DirectiveId) -> Option<()> {
        let (directive, server) = self.placed(id).filter(|(directive, _)| !directive.has_started())?;
        let mut reasons = rehearse(directive, server, self.book.setups().get(&server.id).copied(), None);
        // With nowhere to report, nothing starts.
        reasons.extend(self.cockpit(server.id).err().filter(|_| !matches!(directive.order, Order::Setup { .. })));
        if reasons.is_empty() && directive.approver.is_some() && !is_as_reviewed(directive, server) {
            reasons.push(Code::Conflict.because(
                "The server changed after the approval, so what was approved is no longer what would happen.",
            ));
        }
        (!reasons.is_empty()).then(|| self.finish(id, Outcome::Rejected { reasons }))
    }

    /// Moves the plan that has the turn. `None` once it waits, has yielded or has ended.
    fn step(&mut self, id: DirectiveId) -> Option<()> {
        if self.live(id).calling || self.draining {
            return None;
        }
        let (directive, server) = self.placed(id).filter(|(directive, _)| directive.is_open())?;
        if let Some(reason) = fatal_failure(directive) {
            self.finish(id, Outcome::Stopped(reason.clone()));
            return None;
        }
        match directive.next_step() {
            None => self.conclude(id),
            Some((number, StepState::Sent { .. })) => match &directive.intent {
                Some(Step::Jot(_)) => {
                    self.keep(id, number);
                    return Some(());
                }
                Some(Step::CallTool(call)) => {
                    self.call_was_cut_off(id, call.read_only);
                    return Some(());
                }
                _ => self.search(id),
            },
            Some((number, _)) => {
                let Some((_, step)) = next_of(directive) else {
                    self.record(id, Event::StepResult { step: number, result: StepResult::Skipped });
                    return Some(());
                };
                let (guild, user) = (server.id, Some(directive.authority).filter(|user| *user != server.owner));
                let (look, only) = match self.judge(&step, server, None) {
                    Verdict::End(result) => {
                        self.record(id, Event::StepResult { step: number, result });
                        return Some(());
                    }
                    // Events about our own last call may still be on their way, so Discord is asked before giving up.
                    Verdict::Blocked(_) => (true, None),
                    // A gateway can be silent for a minute before that shows, and would hide an edit by hand.
                    Verdict::Send => {
                        let inherits_from = older_parent(&step, directive);
                        let changes = step.is_on_server() && !step.creates();
                        let only = inherits_from.or_else(|| sole_channel(&step, server));
                        (act(&step).needs_facts() || changes || inherits_from.is_some(), only)
                    }
                };
                if let Some(until) = self.capped_until(directive, &step) {
                    self.pause(id, until, Pause::CreateCap);
                } else if look || user.is_some() {
                    let look = look.then(|| Box::new(Look { step, after: ThingId(0), only }));
                    self.call(id, Effect::Prepare { directive: id, guild, user, look });
                } else {
                    let before = directive.revision;
                    self.prepared(id, Ok((Vec::new(), None)));
                    // A jot needs no call, so nothing else would move the plan on.
                    return self.book.get(id).filter(|directive| directive.revision != before).map(drop);
                }
            }
        }
        None
    }

    fn capped_until(&self, directive: &Directive, step: &Step) -> Option<Millis> {
        let until = self.book.capped_until(directive.guild, self.limits.creates_per_minute, self.now);
        until.filter(|_| step.creates() && directive.clicked_by.is_none())
    }

    fn judge(&self, step: &Step, server: &Server, facts: Option<&Facts>) -> Verdict {
        if let Step::Jot(jot) = step {
            return self.judge_jot(server.id, jot).map_or(Verdict::Send, Verdict::End);
        }
        match act(step).standing(server, facts) {
            Standing::Met(things) if things.len() > 1 => Verdict::Blocked(
                Code::Conflict.because(format!("Several like {} have appeared meanwhile.", step.label())),
            ),
            Standing::Met(mut things) => Verdict::End(things.pop().map_or(StepResult::Unneeded, StepResult::Found)),
            Standing::Conflict => Verdict::Blocked(conflict(step)),
            Standing::Due => obstacles(step, server, self.book.setups().get(&server.id).copied())
                .into_iter()
                .next()
                .map_or(Verdict::Send, Verdict::Blocked),
        }
    }

    /// Each step passes the gate again. A lookup that fails denies.
    pub(super) fn prepared(&mut self, id: DirectiveId, prepared: Result<(Vec<RoleId>, Option<Facts>), Reason>) {
        self.live(id).calling = false;
        let Some(directive) = self.book.get(id).filter(|directive| directive.is_open()) else { return };
        let (is_new_run, may_write) = (!directive.passed_gate, directive.may_write() && !self.draining);
        // The owner's roles are not in question, so their plan can wait a while for Discord.
        let may_wait = self.now < directive.changed_at + self.limits.answer
            && self.placed(id).is_some_and(|(_, server)| server.owner == directive.authority);
        let Some(decision) =
            prepared.as_ref().map_or_else(|reason| Some(Err(reason.clone())), |(roles, _)| self.admit(id, roles))
        else {
            return;
        };
        if is_new_run {
            return self.vetted(id, decision);
        }
        match decision.map(|operator| (operator, prepared.ok().and_then(|(_, facts)| facts))) {
            _ if !may_write => {}
            Ok((operator, facts)) => drop(self.send(id, &operator, facts.as_ref())),
            Err(reason) if reason.code == Code::RoleGateDenied => {
                self.finish(
                    id,
                    Outcome::Stopped(reason.code.because("The person behind this plan is no longer an operator.")),
                );
            }
            Err(reason) if reason.code == Code::DiscordUnavailable && may_wait => {
                self.pause(id, self.now + LOOKUP_DELAY, Pause::Unreachable);
            }
            Err(reason) => self.finish(id, Outcome::Stopped(reason)),
        }
    }

    fn send(&mut self, id: DirectiveId, by: &Operator, facts: Option<&Facts>) -> Option<()> {
        let (directive, known) = self.placed(id)?;
        let server = facts.map_or(std::borrow::Cow::Borrowed(known), |facts| facts.applied_to(known));
        let (number, step) = next_of(directive)?;
        if !directive.has_started() && !by.is_owner() {
            let mut reasons = rehearse(directive, &server, None, Some(by.actor()));
            reasons.retain(|reason| reason.code == Code::BeyondOperator);
            if !reasons.is_empty() {
                self.finish(id, Outcome::Rejected { reasons });
                return None;
            }
        }
        // The plan itself may have made its target, or have taken the operator's sight of it.
        let is_own = |id: &ThingId| {
            directive.done.iter().any(|done| {
                done.made == Some(*id)
                    || (matches!(done.step, Step::SetOverwrite(_)) && done.step.targets().contains(id))
            })
        };
        let is_settled = step.map_ids(|id| Some(id).filter(|id| !is_own(id))).is_none();
        let overreach = beyond(&step, &server, by.actor()).pop().filter(|_| !is_settled);
        let result = match (self.judge(&step, &server, facts), overreach) {
            (Verdict::Send, None) => return self.write(id, by, number, with_inherited_overwrites(step, &server)),
            (Verdict::End(result), _) => result,
            // The view changed during the lookup. The next poll asks Discord.
            (Verdict::Blocked(_), _) if facts.is_none() => return None,
            (Verdict::Blocked(reason), _) | (Verdict::Send, Some(reason)) => StepResult::Failed(reason),
        };
        self.record(id, Event::StepResult { step: number, result });
        Some(())
    }

    fn write(&mut self, id: DirectiveId, by: &Operator, step: StepNo, what: Step) -> Option<()> {
        let (directive, server) = self.placed(id)?;
        let last_post = self.book.posts(server.id).last().map_or(0, |post| post.message.0);
        let (key, newest) = (step_key(directive, step), ThingId(server.newest_id().max(last_post)));
        let Some(effect) = write::effect(by, directive, step, what.clone()) else {
            self.finish(id, Outcome::Stopped(Code::Protected.because("The ledger shows no approval for this plan.")));
            return None;
        };
        let (is_jot, is_on_server) = (matches!(what, Step::Jot(_)), what.is_on_server());
        self.record(id, Event::StepIntent { step, key, user: by.user(), newest, what });
        if is_jot {
            self.keep(id, step);
            return Some(());
        }
        self.call(id, effect);
        // A slow tool holds up no other plan.
        if !is_on_server {
            self.yield_turn(id);
        }
        Some(())
    }

    pub(super) fn call(&mut self, id: DirectiveId, effect: Effect) {
        self.live(id).calling = true;
        self.out.effects.push(effect);
    }

    pub(super) fn pause(&mut self, id: DirectiveId, until: Millis, why: Pause) {
        self.live(id).paused = Some((until, why));
        self.is_due(until);
        self.yield_turn(id);
    }

    pub(super) fn yield_turn(&mut self, id: DirectiveId) {
        if let Some(guild) = self.book.get(id).and_then(|directive| self.guilds.get_mut(&directive.guild)) {
            guild.turn.take_if(|holder| *holder == id);
        }
    }

    fn conclude(&mut self, id: DirectiveId) {
        if self.read_on(id).is_some() {
            return;
        }
        let Some(directive) = self.book.get(id) else { return };
        if directive
            .planned()
            .iter()
            .zip(&directive.steps)
            .any(|(step, state)| state.succeeded() && step.is_on_server() && step.published().is_none())
        {
            self.call(id, Effect::ReadBack(id, directive.guild));
            self.yield_turn(id);
        } else {
            self.ran(id, Vec::new());
        }
    }

    pub(super) fn read_back(&mut self, id: DirectiveId, snapshot: Option<Snapshot>) {
        self.live(id).calling = false;
        if let Some((directive, server)) = self.placed(id).filter(|(directive, _)| directive.is_open()) {
            self.ran(id, read_back::differences(directive, server, snapshot));
        }
    }

    fn ran(&mut self, id: DirectiveId, differences: Vec<String>) {
        let Some(directive) = self.book.get(id) else { return };
        let undone = if let Order::Undo { of, .. } = directive.order { Some((of, directive.author)) } else { None };
        let undone = undone.filter(|_| !directive.done.is_empty());
        if let Some(setup) = setup::result(directive, self.book.setups().get(&directive.guild).copied()) {
            self.out.effects.push(Effect::Configured(directive.guild, setup));
            self.record(id, Event::Configured(setup));
        }
        undone.into_iter().for_each(|(of, user)| self.disapprove(of, user, "Undid it."));
        self.finish(id, Outcome::Ran { differences });
    }
}

/// The next step with real ids, unless it needs one that did not succeed.
fn next_of(directive: &Directive) -> Option<(StepNo, Step)> {
    let (number, _) = directive.next_step()?;
    Some((number, resolved(directive.planned().get(number.index())?, &directive.results())?))
}

/// The one channel that a step depends on. What is done to a category also depends on the channels in it.
fn sole_channel(step: &Step, server: &Server) -> Option<ChannelId> {
    let is_plain = |id: &ChannelId| server.channels.get(id).is_some_and(|channel| channel.kind != Kind::Category);
    match step {
        Step::EditChannel(edit) => Some(edit.id),
        Step::SetOverwrite(edit) => Some(edit.channel).filter(is_plain),
        Step::DeleteChannel(deletion) => Some(deletion.id).filter(is_plain),
        _ => None,
    }
}

/// The category whose access a new channel takes, unless the same plan has made it.
fn older_parent(step: &Step, directive: &Directive) -> Option<ChannelId> {
    let Step::CreateChannel(NewChannel { parent, overwrites: None, .. }) = step else { return None };
    parent.filter(|parent| directive.done.iter().all(|done| done.made != Some(ThingId(parent.0))))
}

/// A later step may count on an earlier one, so a failure ends the plan. Creates of roles and channels stand alone,
/// and so do the messages and members that an undo finds changed.
fn fatal_failure(directive: &Directive) -> Option<&Reason> {
    let stands_alone = |step: &Step| match directive.order {
        Order::Undo { .. } if act(step).needs_facts() => true,
        _ => directive.planned().iter().all(Step::builds),
    };
    directive.planned().iter().zip(&directive.steps).find_map(|(step, state)| match state {
        StepState::Ended(StepResult::Failed(reason)) if !stands_alone(step) => Some(reason),
        _ => None,
    })
}

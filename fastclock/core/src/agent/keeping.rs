//! The desk at work: jots are carried out, and schedules come due. Also what other agents propose.

use isosceles_shared::desk::{Job, Schedule};
use isosceles_shared::event::{Event, Order, Origin, Outcome, StepResult};
use isosceles_shared::step::Jot;
use isosceles_shared::{
    Code, DirectiveId, GuildId, InteractionId, Millis, Reason, RoleId, Step, StepNo, UserId, Words,
};

use super::{Agent, Pause};
use crate::{Directive, Effect, Operator, Stage};

/// Of one agent in one server, so that it cannot crowd the operators out.
const OPEN_SUGGESTIONS_MAX: usize = 10;
pub(super) const LOOKUP_DELAY: Millis = 5000;

impl Agent {
    /// How a jot stands, unless it is due.
    pub(super) fn judge_jot(&self, guild: GuildId, jot: &Jot) -> Option<StepResult> {
        match self.book.desk(guild).compare(jot) {
            (_, true) => Some(StepResult::Unneeded),
            (true, _) => None,
            _ => {
                Some(StepResult::Failed(Code::Conflict.because(format!("Someone changed {} meanwhile.", jot.label()))))
            }
        }
    }

    /// Its result is its effect, so a crash before that leaves nothing to look up.
    pub(super) fn keep(&mut self, id: DirectiveId, step: StepNo) {
        self.record(id, Event::StepResult { step, result: StepResult::Changed });
    }

    pub(super) fn start_due_runs(&mut self) {
        let usable = |guild: &GuildId| self.guilds.get(guild).is_some_and(|guild| guild.reachable);
        let firsts = self
            .book
            .desks()
            .iter()
            .filter(|(guild, _)| usable(guild))
            .flat_map(|(guild, desk)| desk.schedules.iter().map(|(number, (_, next))| (*next, *guild, *number)));
        let (mut due, later): (Vec<_>, Vec<_>) = firsts.partition(|(next, ..)| *next <= self.now);
        due.sort_unstable();
        for (_, guild, number) in due {
            let schedule = self.book.desk(guild).schedules.get(&number).map(|(schedule, _)| schedule.clone());
            let is_its = |it: &&Directive| matches!(it.order, Order::Run { schedule, .. } if schedule == number);
            let waits = |it: &&Directive| matches!(it.stage, Stage::Previewing(_) | Stage::Asking { .. });
            let unclicked: Vec<_> = self.book.open_in(guild).filter(is_its).filter(waits).map(|it| it.id).collect();
            // Half the places are kept for operators. A run that finds none free is late.
            let has_room = 2 * (self.book.open_in(guild).count() - unclicked.len()) < self.limits.open_directives;
            // A jot that a crash cut off ends first. It may cancel this schedule, and its undo would bring the run back.
            let is_jotting = |it: &Directive| it.in_flight() && matches!(it.intent, Some(Step::Jot(_)));
            let is_ready = !self.draining && !self.book.open_in(guild).any(is_jotting);
            let may_start = |it: &Schedule| (has_room || it.job.remind) && is_ready && self.cockpit(guild).is_ok();
            if let Some(schedule) = schedule.filter(may_start) {
                let job = self.placed_job(guild, schedule.job);
                let by = self.accept_own(guild, schedule.author, Order::Run { schedule: number, job });
                unclicked.into_iter().for_each(|earlier| self.finish(earlier, Outcome::Replaced { by }));
                let next = self.book.desk(guild).schedules.get(&number).map(|(_, next)| *next);
                next.into_iter().for_each(|next| _ = self.is_due(next));
            }
        }
        later.into_iter().for_each(|(next, ..)| _ = self.is_due(next));
    }

    /// The model has to be told the channel that the operator gave apart from their words.
    fn placed_job(&self, guild: GuildId, mut job: Job) -> Job {
        let server = self.guilds.get(&guild).map(|guild| &guild.server);
        if let Some((server, channel)) =
            server.and_then(|server| Some((server, server.channels.get(&job.unattended?)?)))
            && !Words::read(&job.text, server).names(&channel.name)
        {
            job.text = format!("in <#{}>: {}", channel.id, job.text);
        }
        job
    }

    /// For a directive that nobody sent through Discord.
    pub(super) fn accept_own(&mut self, guild: GuildId, user: UserId, order: Order) -> DirectiveId {
        let id = self.book.next_id();
        self.record(id, Event::Accepted { interaction: InteractionId::minted(self.now, id), guild, user, order });
        id
    }

    /// A run passes the gate as its author, before any context is assembled.
    pub(super) fn vet(&mut self, id: DirectiveId) -> Option<()> {
        let (directive, server) = self.placed(id)?;
        let (guild, user) = (server.id, directive.author);
        if user == server.owner {
            self.vetted(id, self.admit(id, &[])?);
            return Some(());
        }
        if self.is_ready(id) {
            self.call(id, Effect::Prepare { directive: id, guild, user: Some(user), look: None });
        }
        None
    }

    pub(super) fn vetted(&mut self, id: DirectiveId, decision: Result<Operator, Reason>) {
        let Some(directive) = self.book.get(id) else { return };
        // Nobody is there to click, so a lookup that fails is made again for a while.
        let has_time = self.now < directive.accepted_at + self.limits.answer;
        if has_time && decision.as_ref().is_err_and(|reason| reason.code == Code::DiscordUnavailable) {
            return self.pause(id, self.now + LOOKUP_DELAY, Pause::Unreachable);
        }
        let origin = Origin {
            interaction: directive.origin,
            guild: Some(directive.guild),
            channel: None,
            user: directive.author,
        };
        let code = decision.as_ref().err().map(|reason| reason.code);
        self.record(id, Event::Gate { origin, action: "schedule".to_owned(), allowed: code.is_none(), code });
        if let Err(reason) = decision {
            let denied =
                "The author of this schedule is no longer an operator. Cancel it in /schedule, or make it anew.";
            let reason = if reason.code == Code::RoleGateDenied { reason.code.because(denied) } else { reason };
            self.finish(id, Outcome::Stopped(reason));
        }
    }

    /// The gate's decision on the person behind a directive, who holds these roles now.
    pub(super) fn admit(&self, id: DirectiveId, roles: &[RoleId]) -> Option<Result<Operator, Reason>> {
        let (directive, server) = self.placed(id)?;
        let operator_role = self.book.setups().get(&server.id).map(|setup| setup.role);
        let door = crate::Door { guild: server.id, owner: server.owner, operator_role };
        let user = if directive.passed_gate { directive.authority } else { directive.author };
        Some(self.gate.admit(door, &crate::Caller { user, roles, bot: user == server.bot }))
    }

    /// Takes another agent's proposal. Its author is the bot, which no gate admits, so only a click can start it.
    pub fn suggest(
        &mut self,
        now: Millis,
        guild: GuildId,
        agent: &str,
        note: String,
        order: Order,
    ) -> Result<DirectiveId, Reason> {
        self.now = now;
        let bot =
            self.served(guild).ok_or_else(|| Code::ServerNotServed.because("The bot does not serve that server."))?.bot;
        self.cockpit(guild)?;
        if !matches!(order, Order::Say { .. } | Order::Apply { .. }) {
            return Err(Code::UnknownAction.because("An agent may propose a plan or a post."));
        }
        super::commands::check_length(&order)?;
        let is_its = |order: &Order| matches!(order, Order::Suggested { agent: other, .. } if other == agent);
        let open = || self.book.open_in(guild);
        if open().filter(|it| is_its(&it.order)).count() >= OPEN_SUGGESTIONS_MAX
            || 2 * open().count() >= self.limits.open_directives.max(2)
        {
            return Err(
                Code::TooBusy.because("Too many proposals wait for an operator. Try again once some are decided.")
            );
        }
        Ok(self.accept_own(guild, bot, Order::Suggested { agent: agent.to_owned(), note, order: Box::new(order) }))
    }
}

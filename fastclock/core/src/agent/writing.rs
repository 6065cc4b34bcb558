//! What came of a call, and the search for it when the reply was lost.

use isosceles_shared::event::{Event, StepResult};
use isosceles_shared::{Change, Code, DirectiveId, GuildId, Millis, Reason, Step, ThingId};

use super::{Agent, Pause};
use crate::act::{Standing, act, channel_thing, role_thing};
use crate::recovery::{Finding, examine};
use crate::{Directive, Effect, Evidence, Facts, Look, StepState, Wrote};

/// Calls that had no effect before a step fails.
const TRIES_MAX: u32 = 5;
/// A longer rate limit fails the step, so that the plan does not spring to life days later.
const WAIT_MAX: Millis = 15 * 60_000;
/// Spread over the settling time. One empty read proves nothing.
const LOOKS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Search {
    looks: u32,
    /// How many of them, in a row, found no trace.
    empty: u32,
    next: Millis,
}

impl Agent {
    pub(super) fn wrote(&mut self, id: DirectiveId, wrote: Wrote) {
        self.live(id).calling = false;
        let (thing, change) = match wrote {
            Wrote::Channel(channel) => (channel_thing(&channel), Change::Channel(channel)),
            Wrote::Role(role) => (role_thing(&role), Change::Role(role)),
            Wrote::Made(thing) => return self.end_step(id, StepResult::Created(thing)),
            Wrote::Changed => return self.changed(id),
            Wrote::Called(called) => return self.called(id, called),
            Wrote::Gone => return self.end_step(id, StepResult::Unneeded),
            Wrote::Refused(reason) => return self.end_step(id, StepResult::Failed(reason)),
            Wrote::Later { reason, wait } => return self.not_applied(id, reason, wait),
            // The step stays sent, which starts the search.
            Wrote::Lost => return,
        };
        self.learn(id, thing.id, change);
        self.end_step(id, StepResult::Created(thing));
    }

    /// The next step needs the new thing, and the gateway may tell of it later. If that has told already, it knows best.
    fn learn(&mut self, id: DirectiveId, thing: ThingId, change: Change) {
        let Some(guild) = self.book.get(id).and_then(|directive| self.guilds.get_mut(&directive.guild)) else { return };
        let known = match &change {
            Change::Channel(channel) => guild.server.channels.contains_key(&channel.id),
            Change::Role(role) => guild.server.roles.contains_key(&role.id),
            _ => false,
        };
        if !known && !guild.deleted.contains(&thing.0) {
            guild.apply(change);
        }
    }

    /// The next step must see this edit, and the gateway may tell of it later.
    fn changed(&mut self, id: DirectiveId) {
        let directive = self.book.get(id);
        if let Some((step, guild)) =
            directive.and_then(|directive| directive.intent.as_ref().zip(self.guilds.get_mut(&directive.guild)))
        {
            // Discord renumbers after a reorder, and only it knows how.
            if !matches!(step, Step::Reorder(_)) && act(step).standing(&guild.server, None) == Standing::Due {
                act(step).simulate(&mut guild.server, ThingId(0));
            }
        }
        self.end_step(id, StepResult::Changed);
    }

    pub(super) fn end_step(&mut self, id: DirectiveId, result: StepResult) {
        self.live(id).search = None;
        if let Some((step, _)) = self.book.get(id).and_then(|directive| directive.next_step()) {
            self.record(id, Event::StepResult { step, result });
        }
    }

    pub(super) fn not_applied(&mut self, id: DirectiveId, reason: Reason, wait: Millis) {
        let Some((_, StepState::Sent { tries, .. })) = self.book.get(id).and_then(|directive| directive.next_step())
        else {
            return;
        };
        if tries + 1 >= TRIES_MAX || wait > WAIT_MAX {
            return self.end_step(id, StepResult::Failed(reason));
        }
        let why = if reason.code == Code::RateLimited { Pause::RateLimit } else { Pause::Unreachable };
        self.end_step(id, StepResult::NotApplied(reason));
        if wait > 0 {
            self.pause(id, self.now + wait, why);
        }
    }

    pub(super) fn search(&mut self, id: DirectiveId) {
        let next = self.live(id).search.get_or_insert(Search { looks: 0, empty: 0, next: 0 }).next;
        let Some((guild, step, _, after)) = self.book.get(id).and_then(sent) else { return };
        let look = Box::new(Look { step: step.clone(), after, only: None });
        if self.is_due(next) {
            self.call(id, Effect::LookUp(id, guild, look));
        }
    }

    pub(super) fn looked(&mut self, id: DirectiveId, evidence: &Evidence) {
        self.live(id).calling = false;
        let Some((directive, server)) = self.placed(id) else { return };
        let Some((_, step, key, newest)) = sent(directive) else { return };
        let finding = examine(step, key, newest, server, evidence);
        let Some(mut search) = self.live(id).search else { return };
        search.looks += 1;
        search.empty = if finding == Finding::NoTrace { search.empty + 1 } else { 0 };
        if let (Finding::Made(thing) | Finding::Unclear(Some(thing)), Some(Facts::Server(snapshot))) =
            (&finding, &evidence.facts)
        {
            let channel = snapshot.channels.iter().find(|channel| channel.id.0 == thing.id.0).cloned();
            let role = snapshot.roles.iter().find(|role| role.id.0 == thing.id.0).cloned();
            if let Some(change) = channel.map(Change::Channel).or(role.map(Change::Role)) {
                self.learn(id, thing.id, change);
            }
        }
        match finding {
            Finding::Made(thing) => self.end_step(id, StepResult::Recovered(thing)),
            Finding::Changed => self.changed(id),
            Finding::NoTrace if search.empty >= LOOKS => {
                let reason =
                    Code::DiscordUnavailable.because("Discord gave no answer to the call, and shows no trace of it.");
                self.not_applied(id, reason, 0);
            }
            Finding::Unclear(lookalike) if search.looks >= 2 * LOOKS => {
                self.end_step(id, StepResult::Unknown { lookalike });
                self.yield_turn(id);
            }
            Finding::NoTrace | Finding::Unclear(_) => {
                search.next = self.now + self.limits.settle.div_ceil(Millis::from(LOOKS - 1));
                self.live(id).search = Some(search);
            }
        }
    }
}

/// The step that has an intent and no result: its server, its key, and the newest id before it.
fn sent(directive: &Directive) -> Option<(GuildId, &Step, &str, ThingId)> {
    let (_, StepState::Sent { key, newest, .. }) = directive.next_step()? else { return None };
    Some((directive.guild, directive.intent.as_ref()?, key, *newest))
}

//! The agent: a state machine from inputs to records and effects.
//!
//! Call [`Agent::handle`] for each input, then [`Agent::poll`]. Polling moves every directive as far as it can go from
//! whatever state the ledger left it in, so a restart needs no code of its own.

mod calling;
mod chat;
mod clicks;
mod commands;
mod feedback;
mod keeping;
mod planning;
mod reasoning;
mod running;
mod talking;
#[cfg(test)]
mod tests;
mod view;
mod writing;

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use isosceles_proto::{Context, Outside};
use isosceles_shared::event::{CardPlace, Event, Outcome, Record};
use isosceles_shared::tool::Registry;
use isosceles_shared::{Brief, Change, ChannelId, Code, DirectiveId, GuildId, Millis, Server, UserId};

pub use self::view::{Activity, Pause, Status, TalkView, View};
use crate::offer::Offer;
use crate::{Batch, Book, Directive, Effect, Gate, Input, Limits, Pool, Stage, Verb};

/// Builds a model's context.
pub type Assemble = Box<dyn Fn(&Brief) -> Context + Send>;

const DELETIONS_KEPT: usize = 32;

pub struct Agent {
    book: Book,
    gate: Gate,
    limits: Limits,
    assemble: Assemble,
    pool: Pool,
    guilds: HashMap<GuildId, Guild>,
    live: HashMap<DirectiveId, Live>,
    carried: HashMap<DirectiveId, Carried>,
    talks: talking::Talks,
    tools: Arc<Registry>,
    /// When the first word of them came.
    tools_since: Option<Millis>,
    /// The servers whose models' figures have changed since the last poll.
    rescored: BTreeSet<GuildId>,
    /// The process is ending, so no step starts.
    draining: bool,
    now: Millis,
    out: Batch,
}

struct Guild {
    server: Server,
    reachable: bool,
    /// The one plan that may write.
    turn: Option<DirectiveId>,
    /// So that a late reply to a create does not bring back what was deleted meanwhile.
    deleted: VecDeque<u64>,
}

/// What this process knows of a directive beyond the ledger. Losing it loses nothing.
#[derive(Default)]
struct Live {
    /// What its open request offers, once that is with the bus driver.
    asked: Option<Offer>,
    /// The reply as far as it has come.
    partial: String,
    /// Its call to a tool has been given up.
    aborted: bool,
    /// A call to Discord is out.
    calling: bool,
    paused: Option<(Millis, Pause)>,
    search: Option<writing::Search>,
    /// For an undo: the directive that it undoes, once the ledger has been searched for it.
    recalled: Option<Option<Box<Directive>>>,
    shown: Option<(u32, Activity, Option<ChannelId>)>,
}

/// Text for a directive's context or card that the ledger's entries must not hold.
#[derive(Default)]
struct Carried {
    quoted: Option<Outside>,
    /// What the model has read of tools, oldest first.
    results: Vec<Outside>,
    /// What came of the current plan's call.
    last: Option<Outside>,
}

impl Agent {
    pub fn new(book: Book, gate: Gate, limits: Limits, assemble: Assemble) -> Self {
        let (pool, guilds, live, out) = Default::default();
        let (carried, talks, tools, rescored) = Default::default();
        Self {
            book,
            gate,
            limits,
            assemble,
            pool,
            guilds,
            live,
            carried,
            talks,
            tools,
            tools_since: None,
            rescored,
            draining: false,
            now: 0,
            out,
        }
    }

    pub fn handle(&mut self, now: Millis, input: Input) {
        self.now = now;
        match input {
            Input::Command { origin, operator, command } => self.command(origin, &operator, command),
            Input::Refused { origin, action, button, allowed, reason } => {
                self.refused(origin, action, button, allowed, reason)
            }
            Input::RefusalsCounted(count) => self.record_apart(Event::RefusalsCounted { count }),
            Input::Said(said) => self.said(*said),
            Input::TalkClick { origin, person, button } => self.talk_click(origin, &person, button),
            Input::Cue(operator, cue) => self.cue(&operator, cue),
            Input::Unreacted { user, message, emoji } => self.unreacted(user, message, emoji),
            Input::Server(server) => {
                let turn = self.guilds.get(&server.id).and_then(|guild| guild.turn);
                self.guilds
                    .insert(server.id, Guild { server: *server, reachable: true, turn, deleted: VecDeque::new() });
            }
            Input::Changed(id, change) => {
                self.notice_move(id, &change);
                self.guilds.get_mut(&id).into_iter().for_each(|guild| guild.apply(change.clone()))
            }
            Input::Reachable(id, reachable) => {
                self.guilds.get_mut(&id).into_iter().for_each(|guild| guild.reachable = reachable)
            }
            Input::Left(id) => self.left(id),
            Input::Roster { shard, shards, guilds } => {
                // Discord's rule for which shard has a server.
                let is_gone = |guild: &GuildId| {
                    (guild.0 >> 22).checked_rem(shards.into()) == Some(shard.into()) && !guilds.contains(guild)
                };
                let known = self.book.unsettled().map(|directive| directive.guild).chain(self.guilds.keys().copied());
                known.filter(is_gone).collect::<Vec<_>>().into_iter().for_each(|guild| self.left(guild));
            }
            Input::Drain => self.draining = true,
            Input::Pool(pool) => self.pool = pool,
            Input::Progress { request, text } => self.progressed(&request, &text),
            Input::Answer(answer) => self.answered(*answer),
            Input::Tools(tools) => (self.tools, self.tools_since) = (tools, self.tools_since.or(Some(now))),
            Input::Recalled(id, directive) => {
                (self.live(id).calling, self.live(id).recalled) = (false, Some(directive))
            }
            Input::Prepared(id, prepared) => self.prepared(id, prepared),
            Input::Wrote(id, wrote) => self.wrote(id, wrote),
            Input::Evidence(id, evidence) => self.looked(id, &evidence),
            Input::ReadBack(id, snapshot) => self.read_back(id, snapshot),
            Input::Shown { directive, revision, place } => self.shown(directive, revision, place),
        }
    }

    pub fn poll(&mut self, now: Millis) -> Batch {
        self.now = now;
        self.start_due_runs();
        let unsettled: Vec<_> = self.book.unsettled().map(|directive| (directive.id, directive.guild)).collect();
        for (id, _) in &unsettled {
            while self.advance(*id).is_some() {}
        }
        let mut guilds: Vec<_> = unsettled.iter().map(|(_, guild)| *guild).collect();
        guilds.sort_unstable();
        guilds.dedup();
        guilds.into_iter().for_each(|guild| self.execute(guild));
        unsettled.into_iter().for_each(|(id, _)| self.show(id));
        self.open_reviews();
        self.poll_talks();
        // A Retry needs them again.
        let is_wanted = |it: &Directive| !it.reported || it.buttons().iter().any(|button| button.verb == Verb::Retry);
        self.carried.retain(|id, _| self.book.get(*id).is_some_and(is_wanted));
        self.live.retain(|id, _| self.book.get(*id).is_some_and(|directive| !directive.reported));
        std::mem::take(&mut self.out)
    }

    /// Takes one step that needs no turn. `None` if there was none to take.
    fn advance(&mut self, id: DirectiveId) -> Option<()> {
        let directive = self.book.get(id).filter(|directive| directive.is_open())?;
        let busy = directive.in_flight() || self.live.get(&id).is_some_and(|live| live.calling);
        if let Some(reason) = calling::lost_call(directive) {
            self.finish(id, Outcome::Stopped(reason));
            return None;
        }
        if let Some(user) = directive.cancelled_by {
            if busy {
                self.abort_tool(id)
            } else {
                self.cancel(id, user)
            };
            return None;
        }
        if !directive.passed_gate {
            return self.vet(id);
        }
        if let Some(until) = self.tools_awaited(directive).filter(|until| *until > self.now) {
            self.is_due(until);
            return None;
        }
        let (deadline, outcome) = match &directive.stage {
            Stage::Accepted => return self.ask(id),
            Stage::Proposed => return self.normalize(id),
            Stage::Reasoning { deadline, .. } => (*deadline, Outcome::Unanswered),
            Stage::Asking { deadline, .. } => (*deadline, Outcome::Expired),
            Stage::Previewing(preview) => (preview.deadline, Outcome::Expired),
            // An approval that has not been acted on expires as its card would have.
            Stage::Running if directive.approver.is_some() && !directive.has_started() && !busy => {
                (directive.preview.as_ref()?.deadline, Outcome::Expired)
            }
            Stage::Running if directive.unknown_step().is_some() => {
                (directive.changed_at + self.limits.click, Outcome::Expired)
            }
            Stage::Running | Stage::Finished(_) => return None,
        };
        if self.is_due(deadline) {
            self.finish(id, outcome);
            return None;
        }
        self.ask(id)
    }

    /// A reply that is stopped keeps what there is of it.
    fn cancel(&mut self, id: DirectiveId, user: UserId) {
        let text = std::mem::take(&mut self.live(id).partial);
        if text.is_empty() {
            self.disapprove(id, user, "Cancelled it.");
            self.finish(id, Outcome::Cancelled { user });
        } else {
            self.finish(id, Outcome::Replied { text, question: false, choices: Vec::new(), stopped: true });
        }
    }

    /// Ends the server's directives, or they would spring to life if the bot came back.
    fn left(&mut self, guild: GuildId) {
        for id in self.book.open_in(guild).map(|directive| directive.id).collect::<Vec<_>>() {
            self.finish(id, Outcome::Stopped(Code::ServerUnavailable.because("The bot was removed from the server.")));
        }
        self.guilds.remove(&guild);
    }

    /// Whether [`Input::Drain`] came and every call since has its result.
    pub fn is_drained(&self) -> bool {
        self.draining && !self.live.values().any(|live| live.calling)
    }

    /// Whether the directive is open, or its card has yet to show its outcome.
    pub fn is_unsettled(&self, id: DirectiveId) -> bool {
        self.book.get(id).is_some_and(|directive| !directive.reported)
    }

    fn record(&mut self, id: DirectiveId, event: Event) {
        self.write_down(Record { at: self.now, directive: Some(id), event });
    }

    /// For what belongs to no directive.
    fn record_apart(&mut self, event: Event) {
        self.write_down(Record { at: self.now, directive: None, event });
    }

    fn write_down(&mut self, record: Record) {
        self.book.apply(&record);
        self.out.records.push(record);
    }

    fn finish(&mut self, id: DirectiveId, outcome: Outcome) {
        self.withdraw(id, false);
        self.record(id, Event::Finished(outcome));
        self.live.remove(&id);
        self.yield_turn(id);
    }

    /// Whether `time` has come. If not, the agent asks to be polled then.
    fn is_due(&mut self, time: Millis) -> bool {
        if time > self.now {
            self.out.wake = Some(self.out.wake.map_or(time, |wake| wake.min(time)));
        }
        time <= self.now
    }

    fn live(&mut self, id: DirectiveId) -> &mut Live {
        self.live.entry(id).or_default()
    }

    /// A directive and its server, once Discord has told of that.
    fn placed(&self, id: DirectiveId) -> Option<(&Directive, &Server)> {
        let directive = self.book.get(id)?;
        Some((directive, &self.guilds.get(&directive.guild)?.server))
    }

    fn show(&mut self, id: DirectiveId) {
        // A reminder pings only if its card is new.
        let Some(view) = self.view(id).filter(|view| view.directive.passed_gate || !view.directive.is_open()) else {
            return;
        };
        let state = Some((view.directive.revision, view.activity, view.cockpit));
        if self.live(id).shown != state {
            self.live(id).shown = state;
            self.out.effects.push(Effect::Show(id));
        }
    }

    fn shown(&mut self, id: DirectiveId, revision: u32, place: CardPlace) {
        let Some(directive) = self.book.get(id) else { return };
        let reported = !directive.is_open() && !directive.reported && directive.revision == revision;
        if directive.card != Some(place) {
            self.record(id, Event::CardPosted(place));
        }
        if reported {
            self.record(id, Event::Reported);
        }
    }
}

impl Guild {
    fn apply(&mut self, change: Change) {
        if let Change::ChannelGone(ChannelId(id)) | Change::RoleGone(isosceles_shared::RoleId(id)) = change {
            self.deleted.truncate(DELETIONS_KEPT);
            self.deleted.push_front(id);
        }
        self.server.apply(change);
    }
}

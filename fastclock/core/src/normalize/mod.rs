//! The normalizer: whatever its source, a request becomes a plan here, or is refused whole.
//!
//! Each source says what it wants of a [`Draft`], which plays every step on a copy of the server. So a step is checked
//! against the server as the steps before it will leave it.

mod access;
mod blueprint;
mod content;
mod create;
mod desk;
mod draft;
mod edit;
mod mixups;
mod names;
mod omissions;
mod refer;
mod sequence;
mod split;
#[cfg(test)]
pub(crate) mod tests;
mod tool;
mod undo;

use isosceles_proto::{Action, Actions, ScheduleChange, TaskChange, action};
use isosceles_shared::blueprint::Blueprint;
use isosceles_shared::desk::Desk;
use isosceles_shared::event::{Choice, Setup, Wish};
use isosceles_shared::tool::Registry;
use isosceles_shared::{
    ChannelId, Code, DirectiveId, Millis, OwnPost, Reason, Server, Step, ThingId, UserId, Words, excerpt,
};

pub(crate) use self::access::{Who, private_to};
use self::draft::Draft;
use self::refer::Slot;
pub use self::split::{closed, split};
use crate::{Done, Limits};

/// Steps that passed the normalizer. Nothing outside this crate can make one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    steps: Vec<Step>,
    notes: Vec<String>,
    looser: Vec<ChannelId>,
    why: Vec<String>,
    /// What the operator spelled out and it does not use.
    pub(crate) left_out: Vec<String>,
}

impl Plan {
    /// For steps that code wrote, or that the ledger shows to have passed.
    pub(crate) fn recorded(steps: Vec<Step>, notes: Vec<String>, looser: Vec<ChannelId>) -> Self {
        Self { steps, notes, looser, why: Vec::new(), left_out: Vec::new() }
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// What the operator should know besides the steps, such as what was there already.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The channels that it moves into a category with fewer viewers than their own.
    pub(crate) fn looser(&self) -> &[ChannelId] {
        &self.looser
    }

    /// Why it needs a click. Code decides that from what it holds, never from what a model says of it.
    pub(crate) fn reasons_to_preview(&self) -> &[String] {
        &self.why
    }

    pub fn is_consequential(&self) -> bool {
        self.steps.iter().any(Step::is_consequential)
    }
}

#[derive(Debug, PartialEq)]
pub enum Refusal {
    Rejected(Vec<Reason>),
    /// Several things answer to `name`, and only the operator can say which is meant.
    Which {
        name: String,
        choices: Vec<Choice>,
    },
}

pub enum Source<'a> {
    Proposal(&'a Actions),
    Tasks(&'a [TaskChange]),
    Schedule(&'a ScheduleChange),
    Preference(&'a str),
    /// A name, and arguments as JSON.
    Tool(&'a str, &'a str),
    Wish(&'a Wish),
    /// Word for word.
    Say(ChannelId, &'a str),
    /// With whether to archive what it leaves out.
    Blueprint(&'a Blueprint, bool),
    /// What an earlier directive did.
    Undo(&'a [Done]),
    Match(&'a [ChannelId]),
}

pub struct Normalizer<'a> {
    pub server: &'a Server,
    /// `None` only for a comparison from the shell, on a server that is not set up.
    pub setup: Option<Setup>,
    pub limits: &'a Limits,
    pub words: &'a Words,
    pub author: UserId,
    pub now: Millis,
    /// The operator's answers to earlier questions.
    pub picks: &'a [ThingId],
    /// What this directive has done under earlier plans.
    pub done: &'a [Done],
    pub posts: &'a [OwnPost],
    /// The operator chose to archive what would be deleted.
    pub archive: bool,
    pub directive: DirectiveId,
    pub desk: Option<&'a Desk>,
    pub tools: Option<&'a Registry>,
    pub trust: Trust<'a>,
}

/// What the way that a directive came means for its plan.
#[derive(Clone, Copy, Default)]
pub struct Trust<'a> {
    /// Why it waits for a click, whatever it holds.
    pub doubt: Option<&'a str>,
    /// Why it waits for a click, unless it only keeps notes.
    pub caution: Option<&'a str>,
    /// Where it may post with no click, if it does nothing else.
    pub unattended: Option<ChannelId>,
}

impl<'a> Normalizer<'a> {
    /// With no words, clicks or history.
    pub fn bare(server: &'a Server, setup: Option<Setup>, limits: &'a Limits, words: &'a Words) -> Self {
        Self {
            server,
            setup,
            limits,
            words,
            author: server.owner,
            now: 0,
            picks: &[],
            done: &[],
            posts: &[],
            archive: false,
            directive: DirectiveId(0),
            desk: None,
            tools: None,
            trust: Trust::default(),
        }
    }

    pub fn normalize(&self, source: &Source) -> Result<Plan, Refusal> {
        let mut draft = Draft::new(self);
        match *source {
            Source::Proposal(proposed) => {
                draft.proposal(&proposed.actions);
                draft.advances = draft.open_task(&proposed.task);
            }
            Source::Tasks(changes) => draft.tasks(changes),
            Source::Schedule(change) => draft.proposed_schedule(change),
            Source::Preference(text) => drop(draft.preference(text)),
            Source::Tool(name, arguments) => drop(draft.tool(name, arguments)),
            Source::Wish(wish) => drop(draft.wish(wish)),
            Source::Say(channel, text) => drop(draft.say(channel, text)),
            Source::Blueprint(blueprint, prune) => draft.blueprint(blueprint, prune),
            Source::Undo(done) => draft.undo(done),
            Source::Match(channels) => channels.iter().for_each(|id| _ = draft.match_category(*id)),
        }
        let plan = draft.finish()?;
        if matches!(source, Source::Proposal(_) | Source::Tasks(_)) && plan.steps.len() > self.limits.plan_steps {
            return Err(Refusal::Rejected(vec![self.too_many(plan.steps.len())]));
        }
        Ok(plan)
    }

    fn too_many(&self, count: usize) -> Reason {
        let most = self.limits.plan_steps;
        Code::TooManySteps.because(format!("The plan has {count} steps, and the limit is {most}. Ask for it in parts."))
    }
}

impl Draft<'_> {
    fn proposal(&mut self, actions: &[Action]) {
        if actions.is_empty() {
            self.reasons.push(Code::EmptyPlan.because("The model's plan has no steps. Say what to do in other words."));
        } else if actions.len() > self.given.limits.plan_steps {
            return self.reasons.push(self.given.too_many(actions.len()));
        }
        self.foresee(actions);
        for action in actions {
            self.doing = match &action.kind {
                Some(action::Kind::CreateChannel(channel)) => excerpt(&channel.name, names::EXCERPT_LENGTH),
                Some(action::Kind::CreateCategory(category)) => excerpt(&category.name, names::EXCERPT_LENGTH),
                _ => format!("part {} of your request", self.slots.len() + 1),
            };
            let slot = match &action.kind {
                Some(action::Kind::CreateRole(role)) => self.create_role(role),
                Some(action::Kind::CreateCategory(category)) => self.create_category(category),
                Some(action::Kind::CreateChannel(channel)) => self.create_channel(channel),
                Some(action::Kind::EditChannels(edit)) => self.edit_channels(edit),
                Some(action::Kind::Archive(archive)) => self.archive_selected(archive),
                Some(action::Kind::Reorder(reorder)) => self.reorder(reorder),
                Some(action::Kind::EditRole(edit)) => self.edit_role(edit),
                Some(action::Kind::SetAccess(access)) => self.set_access(access),
                Some(action::Kind::SetPermissions(permissions)) => self.set_permissions(permissions),
                Some(action::Kind::AssignRole(assignment)) => self.assign_role(assignment),
                Some(action::Kind::Delete(delete)) => self.delete(delete),
                Some(action::Kind::Post(post)) => self.post(post),
                Some(action::Kind::CreateEvent(event)) => self.create_event(event),
                Some(action::Kind::EditPost(edit)) => self.edit_post(edit),
                Some(action::Kind::Pin(pin)) => self.pin(pin),
                None => self.unknown(),
            };
            self.slots.push(slot.unwrap_or(Slot::Unresolved));
        }
        self.look_for_omissions();
    }
}

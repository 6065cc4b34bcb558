//! A card's buttons, and the ids that bring a click back to its directive.

use isosceles_shared::event::{Order, Outcome};
use isosceles_shared::step::Jot;
use isosceles_shared::{Code, DirectiveId, InteractionId, Kind, Step, ThingId};

use crate::{Directive, Stage};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Apply,
    ApplyAndPing,
    Approve,
    ApproveAndPing,
    ArchiveInstead,
    Reject,
    Cancel,
    Retry,
    CheckAgain,
    Continue,
    Skip,
    Undo,
    MatchCategory,
    RetryStrong,
    /// Lets the schedule that the directive made post with no click.
    Unattended,
    Pick(ThingId),
    /// One of the answers to a model's question.
    Choose(usize),
}

/// Each verb, its word in a button's id, and its label. Cards outlive releases, so the words do not change.
const VERBS: [(Verb, &str, &str); 15] = [
    (Verb::Apply, "apply", "Apply"),
    (Verb::ApplyAndPing, "apply-ping", "Apply and ping"),
    (Verb::Approve, "approve", "Approve"),
    (Verb::ApproveAndPing, "approve-ping", "Approve and ping"),
    (Verb::ArchiveInstead, "archive", "Archive instead"),
    (Verb::Reject, "reject", "Reject"),
    (Verb::Cancel, "cancel", "Cancel"),
    (Verb::Retry, "retry", "Retry"),
    (Verb::CheckAgain, "check", "Check again"),
    (Verb::Continue, "continue", "Continue"),
    (Verb::Skip, "skip", "Skip"),
    (Verb::Undo, "undo", "Undo"),
    (Verb::MatchCategory, "match", "Match category"),
    (Verb::RetryStrong, "retry-strong", "Retry on the stronger model"),
    (Verb::Unattended, "unattended", "Post unattended"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Button {
    pub verb: Verb,
    pub directive: DirectiveId,
    /// Directive numbers start again with a new ledger. This does not.
    pub origin: InteractionId,
    /// Ties the click to the exact plan or question that the card showed.
    pub round: u32,
}

impl Verb {
    pub fn label(self) -> &'static str {
        VERBS.iter().find(|(verb, ..)| *verb == self).map_or("Pick", |(.., label)| label)
    }

    fn word(self) -> String {
        match self {
            Self::Pick(id) => id.to_string(),
            Self::Choose(index) => format!("choose-{index}"),
            _ => VERBS.iter().filter(|(verb, ..)| *verb == self).map(|(_, word, _)| *word).collect(),
        }
    }
}

impl Button {
    pub fn custom_id(&self) -> String {
        format!("{}:{}:{}:{}", self.verb.word(), self.directive, self.origin, self.round)
    }

    pub fn parse(custom_id: &str) -> Option<Self> {
        let [word, directive, origin, round] = custom_id.split(':').collect::<Vec<_>>()[..] else { return None };
        let verb = VERBS.iter().find(|(_, known, _)| *known == word).map(|(verb, ..)| *verb);
        let verb = verb.or_else(|| word.strip_prefix("choose-")?.parse().ok().map(Verb::Choose));
        Some(Self {
            verb: verb.or_else(|| word.parse().ok().map(Verb::Pick))?,
            directive: DirectiveId(directive.parse().ok()?),
            origin: origin.parse().ok()?,
            round: round.parse().ok()?,
        })
    }
}

impl Directive {
    /// The card's buttons. A click counts only if its button is among these.
    pub fn buttons(&self) -> Vec<Button> {
        let verbs = match &self.stage {
            Stage::Finished(outcome) => self.ways_on(outcome),
            _ if self.cancelled_by.is_some() => Vec::new(),
            Stage::Asking { choices, .. } => {
                choices.iter().map(|choice| Verb::Pick(choice.id)).chain([Verb::Cancel]).collect()
            }
            Stage::Previewing(_) => self.decisions(),
            Stage::Running if self.unknown_step().is_some() && self.tool_call().is_none() => {
                vec![Verb::Continue, Verb::Skip, Verb::Cancel]
            }
            Stage::Accepted | Stage::Reasoning { .. } | Stage::Proposed | Stage::Running => vec![Verb::Cancel],
        };
        // These mean the same in every round, so they work from a card that lags.
        let round = |verb| if matches!(verb, Verb::Cancel | Verb::Undo) { 0 } else { self.round };
        verbs
            .into_iter()
            .map(|verb| Button { verb, directive: self.id, origin: self.origin, round: round(verb) })
            .collect()
    }

    fn decisions(&self) -> Vec<Verb> {
        let any = |test: fn(&Step) -> bool| self.planned().iter().any(test);
        let pings = any(|step| step.pings().is_some());
        let loses_messages =
            any(|step| matches!(step, Step::DeleteChannel(deletion) if deletion.was.kind != Kind::Category));
        if any(Step::is_consequential) {
            offered([
                (true, Verb::Approve),
                (pings, Verb::ApproveAndPing),
                (loses_messages, Verb::ArchiveInstead),
                (true, Verb::Reject),
            ])
        } else {
            offered([(true, Verb::Apply), (pings, Verb::ApplyAndPing), (true, Verb::Cancel)])
        }
    }

    fn ways_on(&self, outcome: &Outcome) -> Vec<Verb> {
        let from_model = self.order.for_model().is_some();
        let (check, retry) = match outcome {
            Outcome::Replied { choices, .. } => return (0..choices.len()).map(Verb::Choose).collect(),
            // Nothing offers to repeat a call that may have had its effect.
            _ if self.tool_call().is_some() && self.unknown_step().is_some() => (false, false),
            _ if !self.passed_gate => (false, false),
            Outcome::Stopped(reason) if reason.code == Code::ToolFailed => (!from_model, true),
            Outcome::Stopped(reason) if reason.code == Code::ContextLost => (false, !self.quotes()),
            Outcome::Rejected { reasons } => (
                reasons.iter().all(|reason| reason.code.is_owners_to_mend()),
                reasons.iter().any(|reason| !reason.code.is_owners_to_mend() || reason.code == Code::NotFound),
            ),
            Outcome::Ran { .. } => (!self.steps.iter().all(|state| state.succeeded()), false),
            Outcome::Stopped(_) | Outcome::Expired => (true, false),
            Outcome::Unanswered => (false, true),
            Outcome::Cancelled { .. } | Outcome::Declined { .. } | Outcome::Told | Outcome::Replaced { .. } => {
                (false, false)
            }
        };
        let looser =
            matches!(outcome, Outcome::Ran { .. }) && self.plan.as_ref().is_some_and(|plan| !plan.looser().is_empty());
        offered([
            (check, Verb::CheckAgain),
            (retry && from_model, Verb::Retry),
            (retry && from_model, Verb::RetryStrong),
            (looser, Verb::MatchCategory),
            (self.new_schedule().is_some(), Verb::Unattended),
            (self.can_be_undone(), Verb::Undo),
        ])
    }

    /// The number and words of the schedule that it has made, if each run of that may need a click.
    pub(crate) fn new_schedule(&self) -> Option<(u32, &str)> {
        let Step::Jot(jot) = &self.done.last()?.step else { return None };
        let Jot::Schedule { number, schedule, .. } = &**jot else { return None };
        let job = schedule.after.as_ref().map(|schedule| &schedule.job);
        job.filter(|job| !job.remind && job.unattended.is_none()).map(|job| (*number, job.text.as_str()))
    }

    pub fn can_be_undone(&self) -> bool {
        !self.done.is_empty() && !matches!(self.order, Order::Setup { .. })
    }
}

fn offered<const N: usize>(verbs: [(bool, Verb); N]) -> Vec<Verb> {
    verbs.into_iter().filter_map(|(is_offered, verb)| is_offered.then_some(verb)).collect()
}

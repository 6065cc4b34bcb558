//! What a signal says. Other programs read this, as docs/bus.md describes it: add fields, and change none.

use fastclock_ledger::Entry;
use isosceles_shared::desk::Task;
use isosceles_shared::event::{Event, Order, Outcome, Way};
use isosceles_shared::step::Edit;
use isosceles_shared::{Code, DirectiveId, GuildId, Millis, Reason, UserId, excerpt};
use serde::Serialize;

const VERSION: u32 = 1;
const WORDS_MAX: usize = 300;
const HASH_SHOWN: usize = 16;

#[derive(Serialize)]
pub struct Signal {
    version: u32,
    /// With the entry's hash, since another ledger has the same numbers.
    pub id: String,
    pub seq: u64,
    at: String,
    pub server: Option<GuildId>,
    directive: DirectiveId,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Body {
    Directive { user: Option<UserId>, agent: Option<String>, words: String },
    Approval { state: &'static str, user: Option<UserId> },
    Result { outcome: &'static str, codes: Vec<Code>, steps_done: usize, steps_failed: usize },
    Feedback { user: Option<UserId>, way: &'static str, good: bool, withdrawn: bool, note: Option<String> },
    Task { task: u32, change: &'static str, title: String, status: &'static str, due: Option<String>, public: bool },
}

/// What places a signal in the ledger.
pub struct Stamp {
    seq: u64,
    id: String,
    at: Millis,
    directive: DirectiveId,
}

impl Stamp {
    pub fn of(entry: &Entry, directive: DirectiveId) -> Self {
        let (seq, hash) = (entry.head.seq, &entry.head.hash);
        Self { seq, id: format!("{seq}-{hash:.HASH_SHOWN$}"), at: entry.record.at, directive }
    }

    pub fn on(self, body: Body) -> Signal {
        let Self { seq, id, at, directive } = self;
        Signal { version: VERSION, id, seq, at: time(at), server: None, directive, body }
    }
}

impl Signal {
    pub fn subject(&self) -> &'static str {
        match self.body {
            Body::Directive { .. } => "isosceles.signal.directive",
            Body::Approval { .. } => "isosceles.signal.approval",
            Body::Result { .. } => "isosceles.signal.result",
            Body::Feedback { .. } => "isosceles.signal.feedback",
            Body::Task { .. } => "isosceles.signal.task",
        }
    }
}

impl Body {
    /// A result's steps are still to be counted. Neither a reply nor a reason's text is told, since either can hold
    /// what a member or a tool wrote.
    pub fn of(event: &Event) -> Option<Self> {
        Some(match event {
            Event::Accepted { user, order, .. } => {
                let agent = if let Order::Suggested { agent, .. } = order { Some(agent.clone()) } else { None };
                Self::Directive {
                    user: agent.is_none().then_some(*user),
                    agent,
                    words: excerpt(&order.words(), WORDS_MAX),
                }
            }
            Event::Normalized { preview: Some(_), .. } => Self::Approval { state: "requested", user: None },
            Event::Applied { user, .. } => Self::Approval { state: "applied", user: Some(*user) },
            Event::Approved { user, .. } => Self::Approval { state: "approved", user: Some(*user) },
            Event::Finished(outcome) => {
                let (outcome, reasons) = ending(outcome);
                let mut codes = Vec::new();
                for reason in reasons {
                    codes.extend((!codes.contains(&reason.code)).then_some(reason.code));
                }
                Self::Result { outcome, codes, steps_done: 0, steps_failed: 0 }
            }
            Event::Feedback(feedback) => Self::Feedback {
                user: feedback.user,
                way: match feedback.way {
                    Way::Implicit => "implicit",
                    Way::Reaction => "reaction",
                    Way::Words => "words",
                    Way::Command => "command",
                },
                good: feedback.good,
                withdrawn: feedback.withdrawn,
                // An edit by hand may be a member's.
                note: (feedback.way != Way::Implicit).then(|| excerpt(&feedback.note, WORDS_MAX)),
            },
            _ => return None,
        })
    }

    pub fn of_task(number: u32, edit: &Edit<Option<Task>>) -> Option<Self> {
        let (change, task) = match (&edit.before, &edit.after) {
            (None, Some(task)) => ("added", task),
            (Some(_), Some(task)) => ("changed", task),
            (before, None) => ("removed", before.as_ref()?),
        };
        let (title, status) = (excerpt(&task.title, WORDS_MAX), task.status.word());
        Some(Self::Task { task: number, change, title, status, due: task.due.map(time), public: task.public })
    }
}

/// An outcome's name for other programs, and its reasons.
pub fn ending(outcome: &Outcome) -> (&'static str, &[Reason]) {
    match outcome {
        Outcome::Ran { .. } => ("ran", &[]),
        Outcome::Rejected { reasons } => ("rejected", reasons),
        Outcome::Stopped(reason) => ("stopped", std::slice::from_ref(reason)),
        Outcome::Replied { .. } => ("replied", &[]),
        Outcome::Told => ("told", &[]),
        Outcome::Replaced { .. } => ("replaced", &[]),
        Outcome::Cancelled { .. } => ("cancelled", &[]),
        Outcome::Declined { .. } => ("declined", &[]),
        Outcome::Unanswered => ("unanswered", &[]),
        Outcome::Expired => ("expired", &[]),
    }
}

/// RFC 3339, in UTC.
pub fn time(at: Millis) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(at.cast_signed()).unwrap_or_default())
}

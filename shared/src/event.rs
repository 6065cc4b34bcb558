//! What the ledger records. These names and shapes are its format: add to them, and never change them in place.
//!
//! A crash can cut a batch after any event, so each event must leave a state that is safe to carry on from.

use isosceles_proto::Proposal;
use serde::{Deserialize, Serialize};

pub use crate::order::{Chat, File, Order, Review, Wish};
use crate::{
    ChannelId, Code, DirectiveId, GuildId, InteractionId, MessageId, Millis, Reason, RoleId, Step, StepNo, ThingId,
    UserId,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub at: Millis,
    pub directive: Option<DirectiveId>,
    pub event: Event,
}

/// Whatever is derived from the records.
pub trait State: Default + Serialize + serde::de::DeserializeOwned {
    /// Changes with what it holds, or with how that is derived. Older snapshots are then set aside.
    const VERSION: u32;
    fn apply(&mut self, record: &Record);
}

/// For a writer that derives nothing.
impl State for () {
    const VERSION: u32 = 0;
    fn apply(&mut self, _: &Record) {}
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    /// A torn last line was moved to `file`.
    Repaired {
        bytes: u64,
        file: String,
    },
    /// The role gate's decision on a command or a click. It holds none of the person's words.
    Gate {
        #[serde(flatten)]
        origin: Origin,
        action: String,
        allowed: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        code: Option<Code>,
    },
    ErrorReply(Reason),
    /// Refusals that came too fast for an entry each.
    RefusalsCounted {
        count: u64,
    },
    Accepted {
        interaction: InteractionId,
        guild: GuildId,
        user: UserId,
        order: Order,
    },
    Requested {
        request: String,
        context_hash: String,
        deadline: Millis,
        #[serde(default, skip_serializing_if = "is_default")]
        outside: Exposure,
    },
    ModelCall(ModelCall),
    /// What a read-only tool returned goes to the model.
    Continued,
    /// A conversation outside the cockpit, with the gate's decision on its speaker. It holds none of the words.
    Conversed {
        #[serde(flatten)]
        origin: Origin,
        operator: bool,
        ending: Ending,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        call: Option<ModelCall>,
    },
    /// Which of several namesakes is meant?
    Asked {
        name: String,
        choices: Vec<Choice>,
        deadline: Millis,
    },
    Picked {
        user: UserId,
        choice: ThingId,
    },
    /// With `preview`, the plan waits for Apply.
    Normalized {
        steps: Vec<Step>,
        notes: Vec<String>,
        /// The channels that it moves into a category with fewer viewers than their own.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        looser: Vec<ChannelId>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        preview: Option<Preview>,
    },
    /// `ping` confirms the mentions that the operator wrote.
    Applied {
        user: UserId,
        ping: bool,
    },
    /// For the consequential plan with this hash, as its card showed it.
    Approved {
        user: UserId,
        ping: bool,
        plan_hash: String,
    },
    /// The plan is made again: to archive what it would delete, or because its card was no longer true.
    Revised {
        user: UserId,
        archive: bool,
    },
    /// `key` goes to Discord as the audit-log reason. `newest` is the server's highest id before the call.
    StepIntent {
        step: StepNo,
        key: String,
        user: UserId,
        newest: ThingId,
        what: Step,
    },
    StepResult {
        step: StepNo,
        #[serde(flatten)]
        result: StepResult,
    },
    /// An operator settled the unknown step. Unless skipped, its lookalike is its result, or it is sent again.
    Settled {
        user: UserId,
        skip: bool,
    },
    /// The directive ends once no call is in flight.
    CancelRequested {
        user: UserId,
    },
    Configured(Setup),
    Finished(Outcome),
    /// Retry asks the model again. Check again does not.
    Reopened {
        user: UserId,
        ask_model: bool,
        /// It asks the pool of stronger models.
        #[serde(default, skip_serializing_if = "is_default")]
        strong: bool,
    },
    /// The last proposal referred to something that is not there, or left out something that the operator spelled out.
    Ungrounded {
        why: String,
    },
    /// On the entry's directive.
    Feedback(Feedback),
    CardPosted(CardPlace),
    /// The card shows the outcome.
    Reported,
}

/// Who sent a command, a click or a message, and where. A message's id stands in `interaction`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub interaction: InteractionId,
    pub guild: Option<GuildId>,
    pub channel: Option<ChannelId>,
    pub user: UserId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feedback {
    pub guild: GuildId,
    /// The gateway does not say who moved a channel.
    pub user: Option<UserId>,
    pub way: Way,
    pub good: bool,
    /// What was said, or what was changed by hand, or the emoji.
    pub note: String,
    /// It takes back the same person's earlier feedback of this way and note.
    #[serde(default, skip_serializing_if = "is_default")]
    pub withdrawn: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    /// An edit by hand, an undo, or a no to the plan.
    Implicit,
    Reaction,
    Words,
    Command,
}

/// How near a model's context came to text that no operator wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Exposure {
    #[default]
    None,
    /// It held an earlier answer that drew on such text.
    Recalled,
    Direct,
}

/// How a conversation outside the cockpit ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Answered,
    /// A member asked for an action.
    Declined,
    /// An operator's words became a directive.
    Moved,
    Stopped,
    Failed,
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelCall {
    pub request: String,
    pub context_hash: String,
    pub output_hash: String,
    pub worker: String,
    pub model: String,
    pub prompt_tokens: u32,
    pub completion_tokens: u32,
    pub cached_tokens: u32,
    pub dropped_items: u32,
    pub millis: u32,
    pub proposal: Option<Proposal>,
    /// What code has found: the documents that the answer draws on, and what did not fit the context.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub id: ThingId,
    pub label: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub why: Vec<String>,
    /// Who gains and loses access, and what cannot be brought back. An approval holds while this is still true.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub review: Vec<String>,
    pub deadline: Millis,
}

/// What a step made, as Discord returned it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thing {
    pub id: ThingId,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum StepResult {
    Created(Thing),
    /// Discord's reply was lost, and its audit log or an operator says that this step made the thing.
    Recovered(Thing),
    /// It was there already, so no call was made.
    Found(Thing),
    /// An edit or a delete was made.
    Changed,
    /// An edit or a delete was true already, so no call was made.
    Unneeded,
    /// A tool answered. What it returned is kept beside the ledger.
    Returned {
        payload: String,
        bytes: usize,
        cut: bool,
    },
    /// The call had no effect, and the step may be sent again.
    NotApplied(Reason),
    Failed(Reason),
    /// It needed a step that did not succeed, or an operator skipped it.
    Skipped,
    /// Nothing shows whether the call had an effect. `lookalike` is new, but nothing shows who made it.
    Unknown {
        lookalike: Option<Thing>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub role: RoleId,
    pub cockpit: ChannelId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    /// Every step has a result. `differences` come from reading the server back.
    Ran {
        differences: Vec<String>,
    },
    Rejected {
        reasons: Vec<Reason>,
    },
    /// The plan ended early.
    Stopped(Reason),
    /// The model answered in words.
    Replied {
        text: String,
        question: bool,
        /// The answers to its question that can be clicked.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        choices: Vec<String>,
        /// An operator stopped it before its end.
        #[serde(default, skip_serializing_if = "is_default")]
        stopped: bool,
    },
    /// There was only something to tell: a reminder, or a competence review.
    Told,
    /// A follow-up took its place before anyone clicked.
    Replaced {
        by: DirectiveId,
    },
    Cancelled {
        user: UserId,
    },
    /// An operator rejected the proposal.
    Declined {
        user: UserId,
    },
    /// No model answered before the deadline.
    Unanswered,
    /// Nobody clicked before the deadline.
    Expired,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardPlace {
    pub channel: ChannelId,
    pub message: MessageId,
}

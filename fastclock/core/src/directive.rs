//! One directive's state, derived from its events alone.

use isosceles_proto::Proposal;
use isosceles_proto::proposal::ResponseType;
use isosceles_proto::subject::Lane;
use isosceles_shared::event::{CardPlace, Choice, Event, Exposure, Order, Outcome, Preview, Record, StepResult, Thing};
use isosceles_shared::step::ToolCall;
use isosceles_shared::{Code, DirectiveId, GuildId, InteractionId, Millis, Step, StepNo, ThingId, UserId};
use serde::{Deserialize, Serialize};

use crate::Plan;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Directive {
    pub id: DirectiveId,
    pub origin: InteractionId,
    pub guild: GuildId,
    pub author: UserId,
    pub order: Order,
    pub stage: Stage,
    /// The model that answered last, and the milliseconds that it took.
    pub model: Option<(String, u32)>,
    /// What code found in that answer, such as its sources.
    pub remarks: Vec<String>,
    #[serde(with = "recorded")]
    pub plan: Option<Plan>,
    /// One for each step of the plan.
    pub steps: Vec<StepState>,
    /// What it has really changed, under this plan and earlier ones.
    pub done: Vec<Done>,
    /// The consequential calls that have reached a tool, under this plan and earlier ones.
    pub calls: u32,
    pub card: Option<CardPlace>,
    pub accepted_at: Millis,
    /// Who clicked Apply or Approve on its plan.
    pub(crate) clicked_by: Option<UserId>,
    /// Counts the events that a card would show.
    pub revision: u32,
    /// The last operator to send it on its way. Each step runs on their authority.
    pub(crate) authority: UserId,
    pub(crate) round: u32,
    pub(crate) requests: u32,
    pub(crate) plans: u32,
    /// Results of tools that have gone back to the model.
    pub(crate) rounds: u32,
    /// It asks the pool of stronger models.
    strong: bool,
    pub(crate) outside: Exposure,
    /// A schedule's run has not, until its author has passed the gate again.
    pub(crate) passed_gate: bool,
    pub proposal: Option<Proposal>,
    /// Nothing has been made of the proposal yet.
    pub(crate) is_fresh: bool,
    pub(crate) picks: Vec<ThingId>,
    /// Who approved its plan, and what the card said then.
    pub(crate) approver: Option<UserId>,
    pub(crate) preview: Option<Preview>,
    pub(crate) ping: bool,
    pub(crate) archive: bool,
    /// The step that was sent last, as it was sent.
    pub(crate) intent: Option<Step>,
    pub(crate) cancelled_by: Option<UserId>,
    pub(crate) reported: bool,
    pub(crate) changed_at: Millis,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Done {
    /// As it was sent.
    pub step: Step,
    pub made: Option<ThingId>,
    /// Who clicked on the plan that it was part of, and whether that was an approval.
    pub click: Option<(UserId, bool)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    /// It needs a request to a model.
    Accepted,
    Reasoning {
        request: String,
        context_hash: String,
        deadline: Millis,
    },
    /// It needs the normalizer.
    Proposed,
    Asking {
        name: String,
        choices: Vec<Choice>,
        deadline: Millis,
    },
    Previewing(Preview),
    Running,
    Finished(Outcome),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StepState {
    /// `tries` calls have had no effect so far.
    Pending {
        tries: u32,
    },
    /// The intent is recorded, and no result is.
    Sent {
        tries: u32,
        key: String,
        newest: ThingId,
    },
    Ended(StepResult),
}

impl StepState {
    pub fn succeeded(&self) -> bool {
        self.thing().is_some()
            || matches!(self, Self::Ended(StepResult::Changed | StepResult::Unneeded | StepResult::Returned { .. }))
    }

    /// What the step stands for, once it has succeeded.
    pub fn thing(&self) -> Option<&Thing> {
        match self {
            Self::Ended(StepResult::Created(thing) | StepResult::Recovered(thing) | StepResult::Found(thing)) => {
                Some(thing)
            }
            _ => None,
        }
    }
}

impl Directive {
    /// `None` unless the record accepts a directive.
    pub(crate) fn accepted(Record { at, directive, event }: &Record) -> Option<Self> {
        let Event::Accepted { interaction, guild, user, order } = event else { return None };
        Some(Self {
            id: (*directive)?,
            origin: *interaction,
            guild: *guild,
            author: *user,
            order: order.clone(),
            stage: if order.for_model().is_some() { Stage::Accepted } else { Stage::Proposed },
            model: None,
            remarks: Vec::new(),
            plan: None,
            steps: Vec::new(),
            done: Vec::new(),
            calls: 0,
            card: None,
            accepted_at: *at,
            clicked_by: None,
            revision: 0,
            authority: *user,
            round: 0,
            requests: 0,
            plans: 0,
            rounds: 0,
            strong: false,
            outside: Exposure::None,
            passed_gate: !matches!(order, Order::Run { .. }),
            proposal: None,
            is_fresh: false,
            picks: Vec::new(),
            approver: None,
            preview: None,
            ping: false,
            archive: false,
            intent: None,
            cancelled_by: None,
            reported: false,
            changed_at: 0,
        })
    }

    /// From one directive's records, oldest first.
    pub fn replay(records: &[Record]) -> Option<Self> {
        let mut directive = records.iter().find_map(Self::accepted)?;
        records.iter().for_each(|record| directive.apply(record.at, &record.event));
        Some(directive)
    }

    pub(crate) fn apply(&mut self, at: Millis, event: &Event) {
        match event {
            // Of its author, so that no click can stand in for it.
            Event::Gate { origin, allowed, .. } => return self.passed_gate |= *allowed && origin.user == self.author,
            Event::Repaired { .. }
            | Event::ErrorReply(_)
            | Event::RefusalsCounted { .. }
            | Event::Conversed { .. }
            | Event::Ungrounded { .. }
            | Event::Feedback(_) => return,
            Event::CardPosted(place) => return self.card = Some(*place),
            Event::Reported => return self.reported = true,
            Event::Accepted { .. } | Event::Configured(_) => {}
            Event::Requested { request, context_hash, deadline, outside } => {
                (self.requests, self.outside) = (self.requests + 1, *outside);
                self.stage = Stage::Reasoning {
                    request: request.clone(),
                    context_hash: context_hash.clone(),
                    deadline: *deadline,
                };
            }
            Event::ModelCall(call) => {
                self.model = Some((call.model.clone(), call.millis));
                (self.proposal, self.remarks) = (call.proposal.clone(), call.remarks.clone());
                self.stage = Stage::Proposed;
            }
            Event::Continued => {
                (self.plan, self.steps, self.rounds, self.stage) = (None, Vec::new(), self.rounds + 1, Stage::Accepted);
            }
            Event::Asked { name, choices, deadline } => {
                self.ask(Stage::Asking { name: name.clone(), choices: choices.clone(), deadline: *deadline });
            }
            Event::Picked { user, choice } => {
                self.picks.push(*choice);
                (self.authority, self.stage) = (*user, Stage::Proposed);
            }
            Event::Normalized { steps, notes, looser, preview } => {
                self.plans += 1;
                (self.clicked_by, self.approver, self.ping, self.preview) = (None, None, false, preview.clone());
                self.steps = vec![StepState::Pending { tries: 0 }; steps.len()];
                self.plan = Some(Plan::recorded(steps.clone(), notes.clone(), looser.clone()));
                self.ask(preview.clone().map_or(Stage::Running, Stage::Previewing));
            }
            Event::Applied { user, ping } | Event::Approved { user, ping, .. } => {
                self.approver = matches!(event, Event::Approved { .. }).then_some(*user);
                (self.authority, self.clicked_by, self.ping, self.stage) = (*user, Some(*user), *ping, Stage::Running);
            }
            Event::Revised { user, archive } => {
                (self.plan, self.steps, self.archive) = (None, Vec::new(), *archive);
                (self.authority, self.stage) = (*user, Stage::Proposed);
            }
            Event::StepIntent { step, key, newest, what, .. } => {
                self.intent = Some(what.clone());
                self.update(*step, |tries| StepState::Sent { tries, key: key.clone(), newest: *newest });
            }
            Event::StepResult { step, result: StepResult::NotApplied(_) } => {
                self.update(*step, |tries| StepState::Pending { tries: tries + 1 });
            }
            Event::StepResult { step, result } => self.end(*step, result.clone()),
            Event::Settled { user, skip } => self.settle(*user, *skip),
            Event::CancelRequested { user } => self.cancelled_by = Some(*user),
            Event::Finished(outcome) => self.ask(Stage::Finished(outcome.clone())),
            Event::Reopened { user, ask_model, strong } => {
                if *ask_model {
                    (self.rounds, self.strong) = (0, *strong);
                }
                (self.plan, self.steps, self.cancelled_by) = (None, Vec::new(), None);
                self.picks.clear();
                (self.authority, self.stage) = (*user, if *ask_model { Stage::Accepted } else { Stage::Proposed });
            }
        }
        self.is_fresh = matches!(event, Event::ModelCall(_));
        (self.revision, self.reported, self.changed_at) = (self.revision + 1, false, at);
    }

    /// Enters a stage whose card has new buttons, which makes the earlier ones stale.
    fn ask(&mut self, stage: Stage) {
        self.round += 1;
        self.stage = stage;
    }

    fn update(&mut self, step: StepNo, next: impl FnOnce(u32) -> StepState) {
        if let Some(state) = self.steps.get_mut(step.index()) {
            *state = match state {
                StepState::Pending { tries } | StepState::Sent { tries, .. } => next(*tries),
                StepState::Ended(_) => next(0),
            };
        }
    }

    fn end(&mut self, step: StepNo, result: StepResult) {
        let was_held = matches!(&result, StepResult::Failed(reason) if reason.code != Code::ToolFailed);
        self.calls += u32::from(self.tool_call().is_some_and(|call| !call.read_only) && !was_held);
        let made =
            if let StepResult::Created(thing) | StepResult::Recovered(thing) = &result { Some(thing.id) } else { None };
        if made.is_some() || result == StepResult::Changed {
            let click = self.clicked_by.map(|user| (user, self.approver.is_some()));
            self.done.extend(self.intent.take().map(|step| Done { step, made, click }));
        }
        self.update(step, |_| StepState::Ended(result));
    }

    fn settle(&mut self, user: UserId, skip: bool) {
        let Some((step, lookalike)) = self.unknown_step() else { return };
        match lookalike.cloned() {
            _ if skip => self.end(step, StepResult::Skipped),
            Some(thing) => self.end(step, StepResult::Recovered(thing)),
            None => self.update(step, |_| StepState::Pending { tries: 0 }),
        }
        (self.authority, self.round) = (user, self.round + 1);
    }

    pub(crate) fn lane(&self) -> Lane {
        if self.strong { Lane::STRONG } else { Lane::OPERATOR }
    }

    pub fn planned(&self) -> &[Step] {
        self.plan.as_ref().map_or(&[], Plan::steps)
    }

    /// The reply, or the plan's steps, for a model to read.
    pub fn told(&self) -> String {
        let steps = || {
            self.planned().iter().map(|step| match step {
                Step::CreateChannel(channel) => {
                    let made = channel.parent.and_then(|id| self.planned().get(id.step()?.index()));
                    format!(
                        "{}{}",
                        step.summary(),
                        made.map_or(String::new(), |parent| format!(" in {}", parent.name()))
                    )
                }
                _ => step.summary(),
            })
        };
        match &self.stage {
            Stage::Finished(Outcome::Replied { text, .. }) => text.clone(),
            Stage::Finished(Outcome::Rejected { reasons }) => {
                reasons.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ")
            }
            _ => steps().collect::<Vec<_>>().join("; "),
        }
    }

    pub(crate) fn quotes(&self) -> bool {
        self.order.chat().is_some_and(|chat| chat.quotes)
    }

    /// Whether the model took its words as feedback.
    pub fn is_feedback(&self) -> bool {
        matches!(self.proposal.as_ref().and_then(|it| it.response_type.as_ref()), Some(ResponseType::Feedback(_)))
    }

    /// Whether a restore or a repair ended it. The ledger may then lack steps that were done.
    pub fn is_record_partial(&self) -> bool {
        matches!(&self.stage, Stage::Finished(Outcome::Stopped(reason)) if reason.code == Code::LedgerFailed)
    }

    /// The tool that its plan calls. Such a plan has no other step.
    pub fn tool_call(&self) -> Option<&ToolCall> {
        if let [Step::CallTool(call)] = self.planned() { Some(call) } else { None }
    }

    /// Whether any step of its plan has been sent or has ended.
    pub(crate) fn has_started(&self) -> bool {
        self.steps.iter().any(|state| *state != StepState::Pending { tries: 0 })
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.stage, Stage::Finished(_))
    }

    pub fn unknown_step(&self) -> Option<(StepNo, Option<&Thing>)> {
        self.steps.iter().enumerate().find_map(|(index, state)| match state {
            StepState::Ended(StepResult::Unknown { lookalike }) => Some((StepNo::at(index), lookalike.as_ref())),
            _ => None,
        })
    }

    /// The first step without a result.
    pub(crate) fn next_step(&self) -> Option<(StepNo, &StepState)> {
        let index = self.steps.iter().position(|state| !matches!(state, StepState::Ended(_)))?;
        Some((StepNo::at(index), &self.steps[index]))
    }

    pub(crate) fn may_write(&self) -> bool {
        self.stage == Stage::Running && self.cancelled_by.is_none()
    }

    pub(crate) fn in_flight(&self) -> bool {
        matches!(self.next_step(), Some((_, StepState::Sent { .. })))
    }

    /// What each step has come to so far.
    pub(crate) fn results(&self) -> Vec<Option<ThingId>> {
        self.steps.iter().map(|state| state.thing().map(|thing| thing.id)).collect()
    }
}

/// A snapshot holds of a plan what its event held. [`Plan`] itself cannot be read from anywhere.
mod recorded {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::Plan;

    pub fn serialize<S: Serializer>(plan: &Option<Plan>, serializer: S) -> Result<S::Ok, S::Error> {
        plan.as_ref().map(|plan| (plan.steps(), plan.notes(), plan.looser())).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Plan>, D::Error> {
        Ok(Option::deserialize(deserializer)?.map(|(steps, notes, looser)| Plan::recorded(steps, notes, looser)))
    }
}

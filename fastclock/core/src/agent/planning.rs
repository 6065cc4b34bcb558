//! Takes a directive to the normalizer, whatever its source.

use isosceles_proto::proposal::ResponseType;
use isosceles_shared::desk::Autonomy;
use isosceles_shared::event::{Event, Exposure, Order, Outcome, Preview};
use isosceles_shared::{Code, DirectiveId, InteractionId, Reason, Server, Words, excerpt};

use super::Agent;
use super::reasoning::reply;
use crate::limits::TOOL_ROUNDS_MAX;
use crate::rehearsal::add;
use crate::review::review;
use crate::{Directive, Done, Effect, Normalizer, Plan, Refusal, Source, Trust, setup};

/// Two rows of buttons.
const CHOICES_MAX: usize = 10;
/// A choice becomes the operator's words, so all of it has to fit on its button.
const CHOICE_LENGTH_MAX: usize = 79;

impl Agent {
    pub(super) fn normalize(&mut self, id: DirectiveId) -> Option<()> {
        let (directive, server) = self.placed(id)?;
        if directive.order.for_model().is_some() {
            return self.take_proposal(id);
        }
        let live = self.live.get(&id);
        let plan = |source: Source, text: &str| self.planned(server, self.plan(directive, server, &source, text));
        let order = if let Order::Suggested { order, .. } = &directive.order { order } else { &directive.order };
        let event = match order {
            Order::Setup { role, cockpit } => {
                let current = self.book.setups().get(&server.id).copied();
                let plan = setup::plan(server, current, setup::made(directive).0.or(*role), *cockpit);
                self.planned(server, plan.map_err(Refusal::Rejected))
            }
            Order::Say { channel, text } => plan(Source::Say(*channel, text), text),
            Order::Apply { blueprint, prune } => plan(Source::Blueprint(blueprint, *prune), ""),
            Order::Match { channels } => plan(Source::Match(channels), ""),
            Order::Wish(wish) => plan(Source::Wish(wish), ""),
            Order::Tool { name, arguments } => plan(Source::Tool(name, arguments), ""),
            Order::Undo { of, origin } => {
                let recalled = live.and_then(|live| live.recalled.as_ref()).map(Option::as_deref);
                let Some(target) = self.book.get(*of).map(Some).or(recalled) else {
                    if !live.is_some_and(|live| live.calling) {
                        self.call(id, Effect::Recall { directive: id, of: *of });
                    }
                    return None;
                };
                undoable(target, *of, *origin, directive)
                    .map_or_else(|reason| rejected(vec![reason]), |done| plan(Source::Undo(done), ""))
            }
            Order::Run { .. } | Order::Review(_) => Event::Finished(Outcome::Told),
            _ => unusable(),
        };
        self.record(id, event);
        Some(())
    }

    /// Routing reads the answer's type, and never its prose.
    fn take_proposal(&mut self, id: DirectiveId) -> Option<()> {
        let (directive, server) = self.placed(id)?;
        let (text, proposal) = (directive.order.for_model()?.0, directive.proposal.as_ref());
        let is_run = matches!(directive.order, Order::Run { .. });
        let source = match proposal.and_then(|proposal| proposal.response_type.as_ref()) {
            Some(ResponseType::Plan(actions)) => Ok(Source::Proposal(actions)),
            Some(ResponseType::Tool(_)) if directive.rounds >= TOOL_ROUNDS_MAX => {
                Err(rejected(vec![Code::TooManySteps.because(format!(
                    "The model wanted more than {TOOL_ROUNDS_MAX} tool calls. Ask for less at once."
                ))]))
            }
            Some(ResponseType::Tool(call)) => Ok(Source::Tool(&call.name, &call.arguments)),
            Some(ResponseType::Converse(text)) => Err(replied(text, None)),
            Some(ResponseType::Clarify(text)) => Err(replied(text, proposal.map(|proposal| &proposal.choices[..]))),
            // A schedule that made schedules could multiply with nobody looking.
            _ if is_run => Err(unusable()),
            Some(ResponseType::Task(tasks)) => Ok(Source::Tasks(&tasks.changes)),
            Some(ResponseType::Schedule(change)) => Ok(Source::Schedule(change)),
            Some(ResponseType::Feedback(feedback)) => Ok(Source::Preference(&feedback.preference)),
            Some(ResponseType::Action(_)) | None => Err(unusable()),
        };
        let replaces = matches!(source, Ok(Source::Proposal(actions)) if actions.replaces);
        let (event, ungrounded) = match source.map(|source| self.plan(directive, server, &source, text)) {
            Ok(result) => {
                let why = ungrounded(&result);
                (self.planned(server, result), why)
            }
            Err(event) => (event, None),
        };
        // Only its first check is of the proposal alone. By a later one, the server may have changed.
        if directive.is_fresh {
            ungrounded.into_iter().for_each(|why| self.record(id, Event::Ungrounded { why }));
            self.take_spoken_feedback(id);
        }
        if replaces && matches!(event, Event::Normalized { .. }) {
            self.replace_last_turn(id);
        }
        self.record(id, event);
        Some(())
    }

    fn plan(&self, directive: &Directive, server: &Server, source: &Source, text: &str) -> Result<Plan, Refusal> {
        let words = Words::read(text, server);
        let normalizer = Normalizer {
            author: directive.author,
            now: self.now,
            picks: &directive.picks,
            done: &directive.done,
            posts: self.book.posts(server.id),
            archive: directive.archive,
            directive: directive.id,
            desk: Some(self.book.desk(server.id)),
            tools: Some(&self.tools),
            trust: trust(directive, self.book.desk(server.id).autonomy),
            ..Normalizer::bare(server, self.book.setups().get(&server.id).copied(), &self.limits, &words)
        };
        normalizer.normalize(source)
    }

    fn planned(&self, server: &Server, result: Result<Plan, Refusal>) -> Event {
        let deadline = self.now + self.limits.click;
        match result {
            Ok(plan) => {
                let why = plan.reasons_to_preview().to_vec();
                let preview =
                    (!why.is_empty()).then(|| Preview { why, review: review(server, plan.steps()), deadline });
                Event::Normalized {
                    steps: plan.steps().to_vec(),
                    notes: plan.notes().to_vec(),
                    looser: plan.looser().to_vec(),
                    preview,
                }
            }
            Err(Refusal::Which { name, choices }) => Event::Asked { name, choices, deadline },
            Err(Refusal::Rejected(reasons)) => rejected(reasons),
        }
    }
}

fn trust(directive: &Directive, autonomy: Autonomy) -> Trust<'static> {
    let doubt = match directive.order {
        Order::Suggested { .. } => Some("Another agent proposes it."),
        _ => (directive.outside != Exposure::None).then_some("The model had read text that no operator wrote."),
    };
    let (caution, unattended) = match &directive.order {
        Order::Chat(_) => (Some("Plans from chat wait for a click; /autonomy changes that."), None),
        Order::Run { job, .. } => {
            (Some("A schedule's plans wait for a click; /autonomy changes that."), job.unattended)
        }
        _ => (None, None),
    };
    Trust { doubt, caution: caution.filter(|_| autonomy == Autonomy::Ask), unattended }
}

fn ungrounded(result: &Result<Plan, Refusal>) -> Option<String> {
    match result {
        Ok(plan) => (!plan.left_out.is_empty()).then(|| format!("It left out {}.", plan.left_out.join(", "))),
        Err(Refusal::Which { .. }) => None,
        Err(Refusal::Rejected(reasons)) => {
            let invents =
                |code| matches!(code, Code::NotFound | Code::BadReference | Code::BadArguments | Code::EmptyPlan);
            reasons.iter().find(|reason| invents(reason.code)).map(|reason| reason.text.clone())
        }
    }
}

/// With `choices`, it is a question.
fn replied(text: &str, choices: Option<&[String]>) -> Event {
    let mut distinct = Vec::new();
    let offered = choices.into_iter().flatten().map(|choice| choice.trim()).filter(|choice| !choice.is_empty());
    let fitting = offered.filter(|choice| choice.encode_utf16().count() <= CHOICE_LENGTH_MAX);
    fitting.take(CHOICES_MAX).for_each(|choice| add(&mut distinct, excerpt(choice, CHOICE_LENGTH_MAX)));
    Event::Finished(Outcome::Replied {
        text: reply(text),
        question: choices.is_some(),
        choices: distinct,
        stopped: false,
    })
}

fn unusable() -> Event {
    rejected(vec![Code::OutputOffSchema.because("The model's answer holds nothing that this fastclock can use.")])
}

fn rejected(reasons: Vec<Reason>) -> Event {
    Event::Finished(Outcome::Rejected { reasons })
}

fn undoable<'a>(
    target: Option<&'a Directive>,
    of: DirectiveId,
    origin: Option<InteractionId>,
    undo: &Directive,
) -> Result<&'a [Done], Reason> {
    let is_meant = |target: &&Directive| {
        target.guild == undo.guild && target.id != undo.id && origin.is_none_or(|origin| origin == target.origin)
    };
    let problem = match target.filter(is_meant) {
        None => "is not one of this server's. /history lists them",
        Some(target) if target.is_open() => "is not finished. Cancel it first",
        Some(Directive { order: Order::Setup { .. }, .. }) => "is a /setup, which only another /setup changes",
        Some(target) if target.done.is_empty() => "changed nothing",
        Some(target) => return Ok(&target.done),
    };
    Err(Code::BadRequest.because(format!("Directive {of} {problem}.")))
}

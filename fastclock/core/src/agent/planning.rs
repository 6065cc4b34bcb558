//! Takes a directive to the normalizer, whatever its source.

use isosceles_proto::proposal::ResponseType;
use isosceles_shared::event::{Event, Order, Outcome, Preview};
use isosceles_shared::{Code, DirectiveId, InteractionId, Reason, Server, Words};

use super::Agent;
use super::reasoning::clipped;
use crate::review::review;
use crate::{Directive, Done, Effect, Normalizer, Plan, Refusal, Source, setup};

impl Agent {
    pub(super) fn normalize(&mut self, id: DirectiveId) -> Option<()> {
        let (directive, server) = self.placed(id)?;
        let live = self.live.get(&id);
        let response = directive.proposal.as_ref().and_then(|proposal| proposal.response_type.as_ref());
        let replied = |text: &str, question| Event::Finished(Outcome::Replied { text: clipped(text), question });
        let plan = |source: Source, text: &str| self.planned(server, self.plan(directive, server, &source, text));
        let event = match (&directive.order, response) {
            (Order::Setup { role, cockpit }, _) => {
                let current = self.book.setups().get(&server.id).copied();
                self.planned(
                    server,
                    setup::plan(server, current, setup::made(directive).0.or(*role), *cockpit)
                        .map_err(Refusal::Rejected),
                )
            }
            (Order::Say { channel, text }, _) => plan(Source::Say(*channel, text), text),
            (Order::Apply { blueprint, prune }, _) => plan(Source::Blueprint(blueprint, *prune), ""),
            (Order::Match { channels }, _) => plan(Source::Match(channels), ""),
            (Order::Undo { of, origin }, _) => {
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
            (Order::Scaffold { text } | Order::Post { text }, Some(ResponseType::Plan(proposed))) => {
                plan(Source::Proposal(&proposed.actions), text)
            }
            (_, Some(ResponseType::Clarify(text))) => replied(text, true),
            (_, Some(ResponseType::Converse(text))) => replied(text, false),
            _ => rejected(vec![
                Code::OutputOffSchema.because("The model's answer holds nothing that this fastclock can use."),
            ]),
        };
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

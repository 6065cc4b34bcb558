//! The request to a model, and its answer.

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{
    Answer, Context, Failure, FailureKind, Outside, OutsideKind, Proposal, Request, action, answer, item,
};
use isosceles_shared::event::{Event, Exposure, File, ModelCall, Order, Outcome};
use isosceles_shared::{Brief, Code, DirectiveId, Payload, Readers, Reason};

use super::Agent;
use crate::limits::TOOL_ROUNDS_MAX;
use crate::offer::Offer;
use crate::{Effect, Stage, split};

/// In characters, of what a worker wrote.
const DETAIL_LENGTH_MAX: usize = 1500;
/// In characters. It is ten messages.
const REPLY_LENGTH_MAX: usize = 19_000;
/// A long text goes in pieces, so that a small context takes its start and not nothing.
const PIECE_LENGTH: usize = 2000;

/// An answer, held against its request.
pub(super) struct Heard {
    pub call: ModelCall,
    pub output: Payload,
    pub failure: Option<Reason>,
    /// It cited a document that it was not given.
    pub invented: bool,
}

impl Agent {
    /// Hands the directive's request to the bus, unless this process has done so.
    pub(super) fn ask(&mut self, id: DirectiveId) -> Option<()> {
        if self.live(id).asked.is_some() {
            return None;
        }
        let (directive, server) = self.placed(id)?;
        let (text, surface) = directive
            .order
            .for_model()
            .filter(|_| matches!(directive.stage, Stage::Accepted | Stage::Reasoning { .. }))?;
        let (guild, lane) = (server.id, directive.lane());
        let cockpit = self.book.setups().get(&guild).map(|setup| setup.cockpit);
        // Nobody reads an unattended post before members do.
        let unattended = if let Order::Run { job, .. } = &directive.order { job.unattended } else { None };
        let seen = unattended.filter(|id| Some(*id) != cockpit).map(|id| server.as_seen_by(&Readers::Of(id)));
        let (turns, recalled) = self.turns_before(directive);
        let mut outside = directive.order.chat().and_then(|chat| chat.file.as_ref()).map_or(Vec::new(), attachment);
        let carried = self.carried.get(&id);
        let (quoted, results) = (carried.and_then(|it| it.quoted.as_ref()), carried.map_or(&[][..], |it| &it.results));
        if directive.quotes() != quoted.is_some() || results.len() < directive.rounds as usize {
            let lost = if directive.quotes() {
                "the message that you replied to. Reply to it again"
            } else {
                "what a tool returned"
            };
            let reason = Code::ContextLost.because(format!("fastclock was restarted, and no longer has {lost}."));
            self.finish(id, Outcome::Stopped(reason));
            return None;
        }
        outside.extend(results.iter().rev().chain(quoted).flat_map(pieces));
        let exposure = if outside.is_empty() { recalled } else { Exposure::Direct };
        let context = (self.assemble)(&Brief {
            cockpit,
            public: seen.is_some(),
            posts: self.book.posts(guild),
            turns,
            outside,
            tools: (directive.rounds < TOOL_ROUNDS_MAX).then_some(&self.tools),
            examples: if seen.is_some() { Vec::new() } else { self.examples(guild) },
            ..Brief::new(seen.as_ref().unwrap_or(server), self.book.desk(guild), text, surface, directive.accepted_at)
        });
        let payload = Payload::of(&without_others_words(context.clone()));
        let fresh = format!("{id}-{}-{}", directive.requests + 1, directive.origin);
        // After a restart the same question keeps its id, so that a worker who has it is not asked twice.
        let (request, deadline, is_new) = match &directive.stage {
            Stage::Reasoning { request, context_hash, deadline } if *context_hash == payload.hash => {
                (request.clone(), *deadline, false)
            }
            Stage::Reasoning { deadline, .. } => (fresh, *deadline, true),
            _ => (fresh, self.now + self.limits.answer, true),
        };
        if is_new {
            self.withdraw(id, false);
            let (request, context_hash) = (request.clone(), payload.hash.clone());
            self.record(id, Event::Requested { request, context_hash, deadline, outside: exposure });
        }
        self.live(id).asked = Some(Offer::of(&context));
        let request = Request { id: request, directive: id.0, deadline_ms: deadline, context: Some(context) };
        self.out.effects.extend([Effect::Keep(payload), Effect::Ask(lane, guild, Box::new(request))]);
        Some(())
    }

    pub(super) fn withdraw(&mut self, id: DirectiveId, answered: bool) {
        if let Some(Stage::Reasoning { request, .. }) = self.book.get(id).map(|directive| &directive.stage) {
            self.out.effects.push(Effect::Withdraw { request: request.clone(), answered });
            let live = self.live(id);
            (live.asked, live.partial) = (None, String::new());
        }
    }

    /// The directive whose open request this is, with its context's hash.
    fn asker(&self, wanted: &str) -> Option<(DirectiveId, String)> {
        self.book.unsettled().find_map(|directive| match &directive.stage {
            Stage::Reasoning { request, context_hash, .. } if request == wanted => {
                Some((directive.id, context_hash.clone()))
            }
            _ => None,
        })
    }

    pub(super) fn progressed(&mut self, request: &str, text: &str) {
        let Some((id, _)) = self.asker(request) else { return self.talk_progressed(request, text) };
        let live = self.live(id);
        (live.partial, live.shown) = (reply(text), None);
    }

    /// Only the first answer to an open request counts, and it brings no authority with it.
    pub(super) fn answered(&mut self, answer: Answer) {
        let Some((id, context_hash)) = self.asker(&answer.request) else { return self.talk_answered(answer) };
        // One from before a restart is asked for again.
        let Some(offer) = self.live(id).asked.take() else { return };
        let Heard { call, output, failure, invented } = hear(answer, context_hash, &offer);
        self.withdraw(id, true);
        self.out.effects.push(Effect::Keep(output));
        self.record(id, Event::ModelCall(call));
        self.rescored.extend(self.book.get(id).map(|directive| directive.guild));
        if invented {
            self.record(id, Event::Ungrounded { why: "It cited a document that it was not given.".to_owned() });
        }
        if let Some(reason) = failure {
            if matches!(reason.code, Code::OutputCut | Code::OutputEmpty | Code::OutputOffSchema) {
                self.record(id, Event::Ungrounded { why: reason.text.clone() });
            }
            self.finish(id, Outcome::Rejected { reasons: vec![reason] });
        }
    }
}

pub(super) fn hear(answer: Answer, context_hash: String, offer: &Offer) -> Heard {
    let (proposal, failure) = match answer.result {
        Some(answer::Result::Proposal(proposal)) => (Some(proposal), None),
        Some(answer::Result::Failure(failure)) => (None, Some(rejection(&failure))),
        None => (None, None),
    };
    let call = answer.call.unwrap_or_default();
    // Only words draw on a document.
    let has_words = |proposal: &&Proposal| match &proposal.response_type {
        Some(ResponseType::Plan(plan)) => plan.actions.iter().any(|it| matches!(it.kind, Some(action::Kind::Post(_)))),
        _ => true,
    };
    let cited = proposal.as_ref().filter(has_words).map_or(&[][..], |proposal| &proposal.sources);
    let findings = offer.check(cited, call.dropped_items);
    let output = Payload::of(&call.output);
    let call = ModelCall {
        request: answer.request,
        context_hash,
        output_hash: output.hash.clone(),
        worker: clipped(&call.worker),
        model: clipped(&call.model),
        prompt_tokens: call.prompt_tokens,
        completion_tokens: call.completion_tokens,
        cached_tokens: call.cached_tokens,
        dropped_items: call.dropped_items,
        millis: call.millis,
        proposal,
        remarks: findings.remarks,
    };
    Heard { call, output, failure, invented: findings.invented }
}

pub(super) fn attachment(File { name, text }: &File) -> Vec<Outside> {
    pieces(&Outside { kind: OutsideKind::Attachment.into(), name: name.clone(), text: text.clone() })
}

fn pieces(whole: &Outside) -> Vec<Outside> {
    let piece = |text| Outside { kind: whole.kind, name: whole.name.clone(), text };
    let pieces: Vec<_> = split(&whole.text, PIECE_LENGTH).into_iter().map(piece).collect();
    if pieces.is_empty() { vec![piece(String::new())] } else { pieces }
}

/// The context as it is kept on disk.
fn without_others_words(mut context: Context) -> Context {
    for item in &mut context.items {
        if let Some(item::Kind::Outside(outside)) = &mut item.kind
            && outside.kind() == OutsideKind::Message
        {
            outside.text.clear();
        }
    }
    context
}

/// A model's prose, as far as it is shown.
pub(super) fn reply(text: &str) -> String {
    let (start, text) = (text.trim().chars().take(REPLY_LENGTH_MAX).collect::<String>(), text.trim());
    if start.len() < text.len() { start + "…" } else { start }
}

fn rejection(failure: &Failure) -> Reason {
    let code = match failure.kind() {
        FailureKind::Server => Code::ModelError,
        FailureKind::Cut => Code::OutputCut,
        FailureKind::Empty => Code::OutputEmpty,
        FailureKind::OffSchema => Code::OutputOffSchema,
        FailureKind::Timeout => Code::ModelTimeout,
        FailureKind::TooLong => Code::RequestTooLong,
    };
    code.because(clipped(&failure.detail))
}

fn clipped(text: &str) -> String {
    text.chars().take(DETAIL_LENGTH_MAX).collect()
}

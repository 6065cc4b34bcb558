//! What each model made of operators' words, and what the operators thought of it. Derived from the ledger.

use std::collections::{BTreeMap, HashMap, VecDeque};

use isosceles_shared::event::{Event, Exposure, Feedback, Outcome, Record};
use isosceles_shared::{Code, DirectiveId, GuildId, Millis, excerpt};
use serde::{Deserialize, Serialize};

use crate::Directive;

const TEXT_KEPT: usize = 300;
const REVIEW_ATTEMPTS_MIN: usize = 20;

/// One answer to an operator, with all its rounds of tools. A Retry is another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub directive: DirectiveId,
    pub guild: GuildId,
    pub at: Millis,
    pub model: String,
    /// The start of the operator's words, and of what came of them.
    pub text: String,
    pub done: String,
    /// Of its last call. They name files beside the ledger.
    pub context_hash: String,
    pub output_hash: String,
    pub millis: u64,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// Why it was not grounded.
    pub ungrounded: Option<String>,
    pub rejection: Option<Code>,
    pub feedback: Vec<Feedback>,
    /// An operator has kept it out of later contexts.
    pub forgotten: bool,
    /// Its context held outside text, which must not reach later ones through it.
    pub exposed: bool,
}

impl Attempt {
    /// Where operators disagree, the last word counts.
    pub fn verdict(&self) -> Option<&Feedback> {
        self.feedback.last()
    }

    pub fn is_corrected(&self) -> bool {
        self.verdict().is_some_and(|feedback| !feedback.good)
    }

    /// How it failed, if it did.
    pub fn fault(&self) -> Option<&str> {
        let correction = self.verdict().filter(|feedback| !feedback.good);
        correction.map(|feedback| feedback.note.as_str()).or(self.ungrounded.as_deref())
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempts {
    /// In each server.
    pub kept: usize,
    /// Oldest first.
    all: HashMap<GuildId, VecDeque<Attempt>>,
}

impl Default for Attempts {
    fn default() -> Self {
        Self { kept: 200, all: HashMap::new() }
    }
}

impl Attempts {
    pub fn of(&self, guild: GuildId) -> impl DoubleEndedIterator<Item = &Attempt> + Clone {
        self.all.get(&guild).into_iter().flatten()
    }

    pub fn all(&self) -> impl Iterator<Item = &Attempt> {
        self.all.values().flatten()
    }

    pub fn last_mut(&mut self, guild: GuildId, id: DirectiveId) -> Option<&mut Attempt> {
        self.all.get_mut(&guild)?.iter_mut().rfind(|attempt| attempt.directive == id)
    }

    pub fn hear(&mut self, id: DirectiveId, feedback: &Feedback) {
        let Some(attempt) = self.last_mut(feedback.guild, id) else { return };
        attempt.feedback.retain(|it| (it.user, it.way, &it.note) != (feedback.user, feedback.way, &feedback.note));
        attempt.feedback.extend((!feedback.withdrawn).then(|| feedback.clone()));
    }

    /// `directive` has taken the record in already.
    pub fn apply(&mut self, Record { at, event, .. }: &Record, directive: &Directive) {
        // Each correction in words would count as one more attempt that needed none.
        if directive.rounds == 0 && directive.is_feedback() {
            return;
        }
        // A server that fails says nothing about its model.
        if let Event::ModelCall(call) = event
            && directive.rounds == 0
            && (call.proposal.is_some() || call.prompt_tokens + call.completion_tokens > 0)
        {
            let attempts = self.all.entry(directive.guild).or_default();
            attempts.drain(..attempts.len().saturating_sub(self.kept - 1));
            let (done, context_hash, output_hash, feedback) = Default::default();
            attempts.push_back(Attempt {
                directive: directive.id,
                guild: directive.guild,
                at: *at,
                model: call.model.clone(),
                text: excerpt(directive.order.for_model().map_or("", |(text, _)| text), TEXT_KEPT),
                done,
                context_hash,
                output_hash,
                millis: 0,
                prompt_tokens: 0,
                completion_tokens: 0,
                ungrounded: None,
                rejection: None,
                feedback,
                forgotten: false,
                exposed: false,
            });
        }
        let matters = matches!(
            event,
            Event::ModelCall(_) | Event::Ungrounded { .. } | Event::Normalized { .. } | Event::Finished(_)
        );
        if !matters || directive.model.is_none() {
            return;
        }
        let Some(attempt) = self.last_mut(directive.guild, directive.id) else { return };
        match event {
            Event::ModelCall(call) if call.proposal.is_some() || call.completion_tokens > 0 => {
                (attempt.context_hash, attempt.output_hash) = (call.context_hash.clone(), call.output_hash.clone());
                attempt.exposed |= directive.outside != Exposure::None;
                attempt.millis += u64::from(call.millis);
                attempt.prompt_tokens += u64::from(call.prompt_tokens);
                attempt.completion_tokens += u64::from(call.completion_tokens);
            }
            Event::Ungrounded { why } => attempt.ungrounded = Some(excerpt(why, TEXT_KEPT)),
            Event::Finished(Outcome::Rejected { reasons }) => {
                attempt.rejection = attempt.rejection.or(reasons.first().map(|reason| reason.code));
            }
            Event::Normalized { .. } | Event::Finished(Outcome::Replied { .. }) => {
                attempt.done = excerpt(&directive.told(), TEXT_KEPT);
            }
            _ => {}
        }
    }
}

/// One model's figures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    pub attempts: usize,
    pub corrected: usize,
    pub praised: usize,
    pub grounded: usize,
    pub rejections: BTreeMap<String, usize>,
    /// Sorted.
    pub millis: Vec<u64>,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

impl Score {
    pub fn by_model<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> BTreeMap<&'a str, Self> {
        let mut scores = BTreeMap::<_, Self>::new();
        for attempt in attempts {
            let score = scores.entry(attempt.model.as_str()).or_default();
            score.attempts += 1;
            score.corrected += usize::from(attempt.is_corrected());
            score.praised += usize::from(attempt.verdict().is_some_and(|feedback| feedback.good));
            score.grounded += usize::from(attempt.ungrounded.is_none());
            attempt.rejection.into_iter().for_each(|code| *score.rejections.entry(code.to_string()).or_default() += 1);
            score.millis.push(attempt.millis);
            score.prompt_tokens += attempt.prompt_tokens;
            score.completion_tokens += attempt.completion_tokens;
        }
        scores.values_mut().for_each(|score| score.millis.sort_unstable());
        scores
    }

    /// More than half were corrected, or fewer than 70% were grounded.
    pub fn needs_review(&self) -> bool {
        self.attempts >= REVIEW_ATTEMPTS_MIN
            && (2 * self.corrected > self.attempts || 10 * self.grounded < 7 * self.attempts)
    }

    /// By nearest rank.
    pub fn latency(&self, percentile: usize) -> u64 {
        self.millis.get((self.millis.len() * percentile).div_ceil(100).saturating_sub(1)).copied().unwrap_or(0)
    }
}

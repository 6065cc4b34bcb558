//! What became of each answer, which tells the good attempts and the ones that they put right.

use std::collections::HashMap;

use fastclock_core::{Attempt, Book};
use isosceles_proto::Proposal;
use isosceles_shared::event::{Event, Outcome, Record};
use isosceles_shared::{DirectiveId, Step};

#[derive(Default)]
pub struct Calls(HashMap<DirectiveId, Story>);

#[derive(Default)]
struct Story {
    calls: Vec<Call>,
    /// The directive whose card it answered.
    answers: Option<DirectiveId>,
    /// The directive whose preview it took the place of.
    replaces: Option<DirectiveId>,
    has_changed_things: bool,
}

struct Call {
    /// Of its context and its output.
    hashes: [String; 2],
    proposal: Option<Proposal>,
    dropped_items: usize,
    /// Of the things in its plan.
    names: Vec<String>,
    /// Every step succeeded.
    ran: bool,
}

impl Calls {
    pub fn note(&mut self, record: &Record, book: &Book) -> Option<()> {
        let directive = book.get(record.directive?).filter(|directive| directive.model.is_some())?;
        if let Event::Finished(Outcome::Replaced { by }) = record.event {
            self.0.entry(by).or_default().replaces = Some(directive.id);
        }
        let story = self.0.entry(directive.id).or_default();
        story.answers = directive.order.chat().and_then(|chat| chat.about);
        story.has_changed_things = !directive.done.is_empty();
        match &record.event {
            Event::ModelCall(call) => story.calls.push(Call {
                hashes: [call.context_hash.clone(), call.output_hash.clone()],
                proposal: call.proposal.clone(),
                dropped_items: call.dropped_items as usize,
                names: Vec::new(),
                ran: false,
            }),
            Event::Normalized { steps, .. } => story.calls.last_mut()?.names = steps.iter().map(Step::name).collect(),
            Event::Finished(Outcome::Ran { .. }) => {
                story.calls.last_mut()?.ran = directive.steps.iter().all(|state| state.succeeded());
            }
            _ => {}
        }
        Some(())
    }

    fn of(&self, attempt: &Attempt) -> Option<&Call> {
        let is_its = |call: &&Call| call.hashes.each_ref() == [&attempt.context_hash, &attempt.output_hash];
        self.0.get(&attempt.directive)?.calls.iter().rfind(is_its)
    }

    pub fn proposal(&self, attempt: &Attempt) -> Option<&Proposal> {
        self.of(attempt)?.proposal.as_ref()
    }

    pub fn dropped_items(&self, attempt: &Attempt) -> usize {
        self.of(attempt).map_or(0, |call| call.dropped_items)
    }

    /// Praised, or it ran as the model wrote it and nobody corrected it.
    pub fn is_good(&self, attempt: &Attempt) -> bool {
        let is_sound = attempt.ungrounded.is_none() && attempt.rejection.is_none();
        attempt.verdict().map_or_else(|| is_sound && self.of(attempt).is_some_and(|call| call.ran), |it| it.good)
    }

    /// Each bad attempt, with the good one that put it right. `attempts` are oldest first.
    pub fn pairs<'a>(&self, attempts: &[&'a Attempt]) -> Vec<(&'a Attempt, &'a Attempt)> {
        let (mut unmended, mut pairs) = (HashMap::<DirectiveId, Vec<&Attempt>>::new(), Vec::new());
        for &attempt in attempts {
            if !self.is_good(attempt) {
                unmended.entry(attempt.directive).or_default().extend(attempt.fault().map(|_| attempt));
                continue;
            }
            let Some(story) = self.0.get(&attempt.directive) else { continue };
            for earlier in [Some(attempt.directive), story.answers, story.replaces].into_iter().flatten() {
                let mends = |bad: &mut &Attempt| earlier == attempt.directive || self.follows_up(bad, attempt);
                pairs.extend(unmended.entry(earlier).or_default().extract_if(.., mends).map(|bad| (bad, attempt)));
            }
        }
        pairs
    }

    /// Whether the follow-up's plan is a whole answer to the first request. It is not if it builds on what the first
    /// did, or if it is about other things.
    fn follows_up(&self, bad: &Attempt, good: &Attempt) -> bool {
        let (Some(first), Some(second)) = (self.of(bad), self.of(good)) else { return false };
        bad.is_corrected()
            && self.0.get(&bad.directive).is_some_and(|story| !story.has_changed_things)
            && first.names.iter().any(|name| second.names.contains(name))
    }
}

//! The four ways of giving feedback, what is learnt from it, and the review that opens when a model does badly.

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{Example, Verdict};
use isosceles_shared::event::{Event, Feedback, Order, Review, Way};
use isosceles_shared::{
    Change, Code, DirectiveId, GuildId, MessageId, Millis, Permissions, Reason, Step, Subject, ThingId, UserId, Words,
    excerpt,
};

use super::Agent;
use crate::limits::{HOUR, MINUTE};
use crate::{Attempt, Cue, Directive, Operator, Score};

/// An edit by hand that comes later is the server's life going on, and no correction.
const JUST_MADE: Millis = HOUR;
const NOTE_LENGTH_MAX: usize = 500;
const EXAMPLES_IN_REVIEW: usize = 5;

impl Agent {
    fn note_feedback(
        &mut self,
        on: DirectiveId,
        guild: GuildId,
        user: Option<UserId>,
        way: Way,
        good: bool,
        note: &str,
    ) {
        let note = excerpt(note.trim(), NOTE_LENGTH_MAX);
        self.record(on, Event::Feedback(Feedback { guild, user, way, good, note, withdrawn: false }));
        self.rescored.insert(guild);
    }

    /// `/feedback`.
    pub(super) fn rate(
        &mut self,
        by: &Operator,
        on: Option<DirectiveId>,
        good: bool,
        note: &str,
    ) -> Result<DirectiveId, Reason> {
        let guild = by.guild();
        let attempts = self.book.attempts(guild).rev().map(|attempt| attempt.directive);
        let known = attempts.chain(self.book.recent().rev().filter(|it| it.guild == guild).map(|it| it.id));
        let target = { known }.find(|id| on.is_none_or(|on| on == *id));
        let target = target
            .ok_or_else(|| Code::NotFound.because("That is none of the recent directives. /history lists them."))?;
        self.note_feedback(target, guild, Some(by.user()), Way::Command, good, note);
        Ok(target)
    }

    /// An operator undid or turned down what a model proposed.
    pub(super) fn disapprove(&mut self, id: DirectiveId, user: UserId, note: &str) {
        if let Some(directive) = self.book.get(id).filter(|it| it.model.is_some() && it.plan.is_some()) {
            self.note_feedback(id, directive.guild, Some(user), Way::Implicit, false, note);
        }
    }

    /// What a chat's words are feedback on, if the model took them as that.
    pub fn spoken_of<'a>(&'a self, directive: &'a Directive) -> Option<(&'a Directive, bool)> {
        let spoken = |directive: &Directive| match directive.proposal.as_ref()?.response_type.as_ref()? {
            ResponseType::Feedback(feedback) => Some(feedback.verdict()),
            _ => None,
        };
        let good = spoken(directive).filter(|verdict| *verdict != Verdict::None)? == Verdict::Good;
        let is_work = |other: &&Directive| spoken(other).is_none() && !matches!(other.order, Order::Undo { .. });
        Some((self.conversation(directive).find(is_work)?, good))
    }

    pub(super) fn take_spoken_feedback(&mut self, id: DirectiveId) -> Option<()> {
        let (directive, server) = self.placed(id)?;
        let (on, good) = self.spoken_of(directive)?;
        let note = Words::read(&directive.order.words(), server).text;
        self.note_feedback(on.id, server.id, Some(directive.author), Way::Words, good, &note);
        Some(())
    }

    pub(super) fn cue(&mut self, by: &Operator, cue: Cue) {
        let (on, way, good, note) = match cue {
            Cue::Renamed { thing, from, to } => {
                (self.just_made(thing), Way::Implicit, false, format!("Renamed {from} to {to} by hand."))
            }
            Cue::Deleted { thing, name } => {
                (self.just_made(thing), Way::Implicit, false, format!("Deleted {name} by hand."))
            }
            Cue::Reacted { message, emoji, good } => (self.shown_by(message), Way::Reaction, good, emoji),
        };
        if let Some(on) = on.filter(|on| on.guild == by.guild()).map(|on| on.id) {
            self.note_feedback(on, by.guild(), Some(by.user()), way, good, &note);
        }
    }

    pub(super) fn unreacted(&mut self, user: UserId, message: MessageId, emoji: String) {
        let Some((id, guild)) = self.shown_by(message).map(|directive| (directive.id, directive.guild)) else { return };
        let given =
            self.book.attempts(guild).rfind(|attempt| attempt.directive == id).into_iter().flat_map(|it| &it.feedback);
        let given =
            given.into_iter().find(|it| (it.user, it.way, &it.note) == (Some(user), Way::Reaction, &emoji)).cloned();
        if let Some(given) = given {
            self.record(id, Event::Feedback(Feedback { withdrawn: true, ..given }));
            self.rescored.insert(guild);
        }
    }

    /// The directive that has just made, renamed or moved this.
    fn just_made(&self, thing: ThingId) -> Option<&Directive> {
        let shaped = |done: &crate::Done| {
            done.made == Some(thing)
                || (matches!(done.step, Step::EditChannel(_) | Step::EditRole(_)) && done.step.targets() == [thing])
        };
        let last = self.book.recent().rev().find(|directive| directive.done.iter().any(shaped));
        last.filter(|directive| directive.changed_at + JUST_MADE > self.now)
    }

    /// The gateway does not say who moved a channel. So a move counts only where nobody but an operator could have made it.
    pub(super) fn notice_move(&mut self, guild: GuildId, change: &Change) -> Option<()> {
        let (Change::Channel(after), server) = (change, &self.guilds.get(&guild)?.server) else { return None };
        // Deleting a category moves its channels to none, too.
        let (before, category) = (server.channels.get(&after.id)?, server.parent_of(after)?);
        let on = self.just_made(ThingId(after.id.0)).filter(|_| before.parent != after.parent)?.id;
        let puts_it_there = |step: &Step| match step {
            Step::EditChannel(edit) => {
                edit.id == after.id && edit.parent.as_ref().is_some_and(|it| it.after == after.parent)
            }
            _ => false,
        };
        let busy =
            self.book.recent().filter(|it| it.guild == guild && (it.is_open() || it.changed_at + MINUTE > self.now));
        let is_ours =
            { busy }.any(|it| it.intent.iter().chain(it.done.iter().map(|done| &done.step)).any(puts_it_there));
        let operators = Subject::Role(self.book.setups().get(&guild)?.role);
        let roles = server.roles.keys().map(|id| Subject::Role(*id));
        let others: Vec<_> = roles.chain(before.overwrites.iter().map(|(subject, _)| subject)).collect();
        let is_other = |it: Subject| it != operators && it != Subject::Member(server.owner) && !server.is_ours(it);
        if is_ours || others.into_iter().any(|it| is_other(it) && server.lets(before, it, Permissions::MANAGE_CHANNELS))
        {
            return None;
        }
        let note = format!("Moved {} to {} by hand.", after.label(), category.name.text());
        self.note_feedback(on, guild, None, Way::Implicit, false, &note);
        Some(())
    }

    /// The attempts that later contexts may learn from, newest first.
    pub fn lessons(&self, guild: GuildId) -> impl Iterator<Item = &Attempt> {
        self.book
            .attempts(guild)
            .rev()
            .filter(|it| !it.forgotten && !it.exposed && !it.done.is_empty() && it.verdict().is_some())
    }

    pub(super) fn examples(&self, guild: GuildId) -> Vec<Example> {
        let Some(server) = self.guilds.get(&guild).map(|guild| &guild.server) else { return Vec::new() };
        let example = |attempt: &Attempt| {
            let praised = !attempt.is_corrected();
            let notes = attempt.feedback.iter().filter(|it| it.good == praised && it.way != Way::Reaction);
            let feedback = excerpt(&notes.map(|it| it.note.as_str()).collect::<Vec<_>>().join(" "), NOTE_LENGTH_MAX);
            let plain = |text: &str| Words::read(text, server).text;
            let (text, done, feedback) = (plain(&attempt.text), plain(&attempt.done), plain(&feedback));
            Example { text, done, praised, feedback, directive: attempt.directive.0 }
        };
        self.lessons(guild).map(example).collect()
    }

    pub(super) fn open_reviews(&mut self) {
        for guild in std::mem::take(&mut self.rescored) {
            let Some(bot) = self.guilds.get(&guild).map(|guild| guild.server.bot) else { continue };
            let failing = Score::by_model(self.book.attempts(guild)).into_iter();
            let failing = failing.filter(|(model, score)| score.needs_review() && !self.book.is_reviewed(guild, model));
            let review = |(model, score): (&str, Score)| {
                let own = self.book.attempts(guild).rev().filter(|attempt| attempt.model == model);
                let examples = own.filter_map(|it| Some((it.directive, it.text.clone(), it.fault()?.to_owned())));
                let Score { attempts, corrected, grounded, .. } = score;
                Review {
                    model: model.to_owned(),
                    attempts,
                    corrected,
                    grounded,
                    examples: examples.take(EXAMPLES_IN_REVIEW).collect(),
                }
            };
            for review in failing.map(review).collect::<Vec<_>>() {
                let id = self.accept_own(guild, bot, Order::Review(review));
                self.normalize(id);
                self.show(id);
            }
        }
    }
}

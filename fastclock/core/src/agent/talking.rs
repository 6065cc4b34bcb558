//! Talks: a member's question, or an operator's where members read along.
//!
//! The model sees only what all readers may know, and can only answer or say that an action is wanted. An operator's
//! words then become a directive in the cockpit. A member's never do.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::subject::Lane;
use isosceles_proto::{Answer, Request, Speaker, Surface, TurnState};
use isosceles_shared::event::{Ending, Event, ModelCall, Origin};
use isosceles_shared::{
    Brief, Code, GuildId, InteractionId, MessageId, Millis, Payload, Permissions, Readers, Reason, UserId,
};

use super::Agent;
use super::chat::{TURNS_MAX, message, turn};
use super::reasoning::{Heard, attachment, hear, reply};
use crate::limits::{HOUR, MINUTE};
use crate::offer::Offer;
use crate::talk::Pending;
use crate::{Effect, Entrance, Person, Said, Talk, TalkButton, TalkStage, TalkVerb};

/// Of members, at once.
const OPEN_PER_PERSON: usize = 2;
const OPEN_PER_SERVER: usize = 20;
/// Those that have ended are kept for an hour, as the conversation so far and for their buttons.
const KEPT_MAX: usize = 512;

#[derive(Default)]
pub(super) struct Talks {
    pub all: BTreeMap<InteractionId, Talk>,
    /// Those whose reply will change again, with the state that it was last shown in.
    unsettled: BTreeMap<InteractionId, Option<(bool, bool)>>,
    /// Until when a person, or a whole server, is not told of a limit again.
    warned: HashMap<(GuildId, Option<UserId>), Millis>,
    /// Messages that got no answer because of a limit. Finding them again must not answer them.
    ignored: BTreeSet<InteractionId>,
}

impl Talks {
    pub fn knows(&self, id: InteractionId) -> bool {
        self.all.contains_key(&id) || self.ignored.contains(&id)
    }

    /// Whether its reply can still change, by itself or at a click.
    pub fn is_unsettled(&self, id: InteractionId) -> bool {
        self.unsettled.contains_key(&id) || self.all.get(&id).is_some_and(|talk| !talk.buttons().is_empty())
    }

    fn open(&self) -> impl Iterator<Item = &Talk> + Clone {
        self.unsettled.keys().filter_map(|id| self.all.get(id)).filter(|talk| talk.is_open())
    }

    fn asker(&self, request: &str) -> Option<InteractionId> {
        self.open().find(|talk| matches!(&talk.stage, TalkStage::Thinking(it) if it.request == request)).map(Talk::id)
    }

    fn put(&mut self, talk: Talk) {
        self.unsettled.insert(talk.id(), None);
        self.all.insert(talk.id(), talk);
    }
}

impl Agent {
    pub(super) fn can_reply(&self, said: &Said) -> bool {
        let send =
            if said.parent.is_some() { Permissions::SEND_MESSAGES_IN_THREADS } else { Permissions::SEND_MESSAGES };
        let place = said.parent.or(said.origin.channel);
        let server = self.guilds.get(&said.guild).map(|guild| &guild.server);
        let held = server.and_then(|server| Some(server.bot_permissions(Some(server.channels.get(&place?)?))));
        said.entrance == Entrance::Command
            || held.is_some_and(|held| held.contains(send | Permissions::READ_MESSAGE_HISTORY))
    }

    pub(super) fn begin_talk(&mut self, said: Said) {
        let (id, is_member) = (said.origin.interaction, said.person.operator().is_none());
        let is_command = said.entrance == Entrance::Command;
        let closed =
            is_member && (self.limits.member_questions_per_hour == 0 || self.book.set_up_at(said.guild).is_none());
        if closed && is_command {
            return self.out.effects.push(Effect::Refuse(id, crate::Gate::denial()));
        }
        // Before a restart, it may have been turned away for a limit, which leaves no entry.
        let is_overtaken = |(at, user): &(Millis, UserId)| *user == said.origin.user && MessageId::at(*at).0 > id.0;
        if said.entrance == Entrance::Missed && self.book.questions(said.guild, self.now).any(is_overtaken) {
            return;
        }
        if closed || !self.can_reply(&said) {
            return self.out.effects.push(Effect::Ignored("cannot_answer"));
        }
        if let Some((who, until)) = self.limited(&said) {
            self.talks.warned.retain(|_, until| *until > self.now);
            if is_command || self.talks.warned.insert((said.guild, who), until).is_none() {
                return self.talks.put(self.talk(said, TalkStage::Limited { until }));
            }
            if self.talks.ignored.len() >= KEPT_MAX {
                self.talks.ignored.pop_first();
            }
            self.talks.ignored.insert(id);
            return self.out.effects.push(Effect::Ignored("member_limit"));
        }
        let unread = "There is nothing here that I can read. Mention me by name with your question, or use /ask.";
        let fault = match &said.file {
            Err(reason) => Some(reason.clone()),
            Ok(None) if said.text.is_empty() && said.quoted.is_none() => Some(Code::BadRequest.because(unread)),
            Ok(_) => self.cockpit(said.guild).err().filter(|_| !is_member),
        };
        match fault {
            Some(reason) => self.turn_away(said, reason),
            None => self.think(self.talk(said, TalkStage::Stopped)),
        }
    }

    fn talk(&self, said: Said, stage: TalkStage) -> Talk {
        Talk { said, stage, text: String::new(), moved: None, began: self.now, tries: 0 }
    }

    pub(super) fn turn_away(&mut self, said: Said, reason: Reason) {
        let talk = self.talk(said, TalkStage::Stopped);
        self.end_talk(talk, TalkStage::Refused(reason), None);
    }

    /// Whose limit a member's question is over, and until when.
    fn limited(&self, said: &Said) -> Option<(Option<UserId>, Millis)> {
        let user = said.person.operator().is_none().then_some(said.origin.user)?;
        let open =
            self.talks.open().filter(|talk| talk.said.guild == said.guild && talk.said.person.operator().is_none());
        let limits = [
            (Some(user), self.limits.member_questions_per_hour, OPEN_PER_PERSON),
            (None, self.limits.server_questions_per_hour, OPEN_PER_SERVER),
        ];
        limits.into_iter().find_map(|(who, hourly, at_once)| {
            let counts = |other: UserId| who.is_none_or(|who| who == other);
            let mut asked = self.book.questions(said.guild, self.now).filter(|(_, other)| counts(*other));
            let open = open.clone().filter(|talk| counts(talk.said.origin.user)).count();
            if asked.clone().count() + open >= hourly {
                Some((who, asked.next().map_or(self.now, |(at, _)| *at) + HOUR))
            } else {
                (open >= at_once).then_some((who, self.now + MINUTE))
            }
        })
    }

    fn think(&mut self, mut talk: Talk) {
        let said = &talk.said;
        let Some(guild) = self.guilds.get(&said.guild) else { return };
        let place = said.parent.or(said.origin.channel).filter(|_| said.entrance != Entrance::Command);
        let server = guild.server.as_seen_by(&place.map_or(Readers::Only(said.person.actor()), Readers::Of));
        // Only its sender saw an answer to /ask.
        let place_of =
            |said: &Said| (said.origin.channel, (said.entrance == Entrance::Command).then_some(said.origin.user));
        let earlier = self.talks.all.range(..talk.id()).rev().map(|(_, other)| other).filter(|other| {
            place_of(&other.said) == place_of(said) && matches!(other.stage, TalkStage::Replied { .. })
        });
        let turns: Vec<_> = (earlier.take(TURNS_MAX).zip(0..))
            .map(|(other, age)| turn(&other.said.text, &other.text, TurnState::Answered, age == 0, &server))
            .collect();
        let mut outside = said.file.iter().flatten().flat_map(attachment).collect::<Vec<_>>();
        let quoted = said.quoted.iter().map(|quoted| quoted.text.as_str()).filter(|text| !text.is_empty());
        outside.extend(quoted.map(message));
        let (speaker, lane) = match said.person {
            Person::Operator(_) => (Speaker::OperatorInPublic, Lane::OPERATOR),
            Person::Member(_) => (Speaker::Member, Lane::MEMBER),
        };
        let context = (self.assemble)(&Brief {
            cockpit: self.book.setups().get(&server.id).map(|setup| setup.cockpit),
            speaker,
            public: true,
            turns,
            outside,
            ..Brief::new(&server, self.book.desk(server.id), &said.text, Surface::Chat, self.now)
        });
        talk.tries += 1;
        let (request, deadline) = (format!("talk-{}-{}", talk.tries, talk.id()), self.now + self.limits.answer);
        let (context_hash, offer) = (Payload::of(&context).hash, Offer::of(&context));
        talk.stage = TalkStage::Thinking(Box::new(Pending { request: request.clone(), context_hash, deadline, offer }));
        let request = Request { id: request, directive: 0, deadline_ms: deadline, context: Some(context) };
        self.out.effects.push(Effect::Ask(lane, server.id, Box::new(request)));
        self.talks.put(talk);
    }

    pub(super) fn talk_progressed(&mut self, request: &str, text: &str) {
        if let Some(mut talk) = self.talks.asker(request).and_then(|id| self.talks.all.remove(&id)) {
            talk.text = reply(text);
            self.talks.put(talk);
        }
    }

    pub(super) fn talk_answered(&mut self, answer: Answer) {
        let Some(mut talk) = self.talks.asker(&answer.request).and_then(|id| self.talks.all.remove(&id)) else {
            return;
        };
        let TalkStage::Thinking(pending) = &talk.stage else { return };
        let Heard { mut call, failure, .. } = hear(answer, pending.context_hash.clone(), &pending.offer);
        // The reply could repeat a member's words, so the ledger does not get it.
        let (proposal, remarks) = (call.proposal.take(), std::mem::take(&mut call.remarks));
        talk.text.clear();
        let stage = match (proposal.and_then(|proposal| proposal.response_type), talk.said.person.operator()) {
            (Some(ResponseType::Converse(text) | ResponseType::Clarify(text)), _) => {
                talk.text = reply(&text);
                TalkStage::Replied { remarks }
            }
            (None, _) => {
                TalkStage::Failed(failure.unwrap_or(Code::OutputEmpty.because("The model's answer was empty.")))
            }
            (Some(_), None) => TalkStage::Declined,
            (Some(_), Some(operator)) => match self.direct(&talk.said, operator, false) {
                Ok(directive) => {
                    talk.moved = Some(directive);
                    TalkStage::Moved
                }
                Err(reason) => TalkStage::Refused(reason),
            },
        };
        self.end_talk(talk, stage, Some(call));
    }

    fn end_talk(&mut self, mut talk: Talk, stage: TalkStage, call: Option<ModelCall>) {
        let ending = match stage {
            TalkStage::Replied { .. } => Ending::Answered,
            TalkStage::Declined => Ending::Declined,
            TalkStage::Moved => Ending::Moved,
            TalkStage::Stopped => Ending::Stopped,
            _ => Ending::Failed,
        };
        if let TalkStage::Thinking(pending) = std::mem::replace(&mut talk.stage, stage) {
            self.out.effects.push(Effect::Withdraw { request: pending.request, answered: call.is_some() });
        }
        let (origin, operator) = (talk.said.origin, talk.said.person.operator().is_some());
        self.record_apart(Event::Conversed { origin, operator, ending, call });
        self.talks.put(talk);
    }

    pub(super) fn talk_click(&mut self, origin: Origin, person: &Person, button: TalkButton) {
        let talk = self.talks.all.get(&button.talk).filter(|talk| Some(talk.said.guild) == origin.guild);
        let refusal = match (talk.filter(|talk| talk.buttons().contains(&button)), person.operator()) {
            (None, _) => Some(Code::StaleButton.because("That reply has moved on, so nothing was done. Ask again.")),
            (Some(talk), None) if talk.said.origin.user != origin.user || talk.said.person.operator().is_some() => {
                Some(Code::RoleGateDenied.because("That button is for the person who asked, and for operators."))
            }
            (Some(talk), _) if button.verb == TalkVerb::Retry && self.limited(&talk.said).is_some() => {
                Some(Code::TooBusy.because("That is enough questions for now. Try again later."))
            }
            _ => None,
        };
        if let Some(reason) = refusal {
            return self.out.effects.push(Effect::Refuse(origin.interaction, reason));
        }
        let Some(mut talk) = self.talks.all.remove(&button.talk) else { return };
        match (button.verb, person.operator()) {
            (TalkVerb::Retry, _) => self.think(talk),
            (TalkVerb::Cockpit, Some(operator)) => {
                match self.direct(&talk.said, operator, false) {
                    Ok(directive) => talk.moved = Some(directive),
                    Err(reason) => self.out.effects.push(Effect::Refuse(origin.interaction, reason)),
                }
                self.talks.put(talk);
            }
            _ => self.end_talk(talk, TalkStage::Stopped, None),
        }
        self.out.effects.push(Effect::FollowTalk(origin.interaction, button.talk));
    }

    pub(super) fn poll_talks(&mut self) {
        for id in self.talks.unsettled.keys().copied().collect::<Vec<_>>() {
            let stage = self.talks.all.get(&id).map(|talk| &talk.stage);
            let deadline = if let Some(TalkStage::Thinking(pending)) = stage { Some(pending.deadline) } else { None };
            if deadline.is_some_and(|deadline| self.is_due(deadline))
                && let Some(talk) = self.talks.all.remove(&id)
            {
                self.end_talk(talk, TalkStage::Failed(Code::ModelTimeout.because("No model answered in time.")), None);
            }
            let state = self.talk_view(id).map(|view| (view.waiting, view.is_final()));
            if self.talks.unsettled.insert(id, state) != Some(state) {
                self.out.effects.push(Effect::Tell(id));
            }
            if state.is_none_or(|(_, is_final)| is_final) {
                self.talks.unsettled.remove(&id);
            }
        }
        // Not before the next poll, since the effects of this one are still to be drawn from them.
        let (now, mut surplus) = (self.now, self.talks.all.len().saturating_sub(KEPT_MAX));
        if surplus > 0 || self.talks.all.first_key_value().is_some_and(|(_, talk)| talk.began + HOUR < now) {
            let told =
                |id: &InteractionId| self.out.effects.iter().any(|it| matches!(it, Effect::Tell(other) if other == id));
            self.talks.all.retain(|id, talk| {
                let goes =
                    (surplus > 0 || talk.began + HOUR < now) && !self.talks.unsettled.contains_key(id) && !told(id);
                surplus = surplus.saturating_sub(goes.into());
                !goes
            });
        }
    }
}

//! Operators' conversation: which words become a directive, and what was said before them.

use isosceles_proto::{Outside, OutsideKind, Turn, TurnState};
use isosceles_shared::event::{Chat, Exposure, Order, Outcome};
use isosceles_shared::{DirectiveId, MessageId, Millis, Reason, Words, excerpt};

use super::Agent;
use crate::limits::HOUR;
use crate::{Directive, Entrance, LATE_MAX, Operator, Said, Stage};

pub(super) const TURNS_MAX: usize = 6;
/// After a longer silence, a conversation starts afresh.
const CONVERSATION_GAP: Millis = 12 * HOUR;
/// In characters, of each side of a turn. The newest reply may be asked about, so more of it is kept.
const TURN_LENGTH: usize = 400;
const LAST_REPLY_LENGTH: usize = 2000;

impl Agent {
    pub(super) fn said(&mut self, said: Said) {
        let (id, guild) = (said.origin.interaction, said.guild);
        // What was said before the agent served the server was not said to it.
        let since = self.book.set_up_at(guild).map(|at| at.max(self.now.saturating_sub(LATE_MAX)));
        let is_stale = said.entrance == Entrance::Missed && since.is_none_or(|since| id.0 < MessageId::at(since).0);
        if is_stale || self.book.knows(id) || self.talks.knows(id) {
            return;
        }
        let cockpit = self.book.setups().get(&guild).map(|setup| setup.cockpit);
        let in_cockpit = cockpit.is_some() && said.parent.or(said.origin.channel) == cockpit;
        match said.person.operator() {
            Some(operator) if in_cockpit || !self.can_reply(&said) => {
                if let Err(reason) = self.direct(&said, operator, in_cockpit) {
                    self.turn_away(said, reason);
                }
            }
            _ => self.begin_talk(said),
        }
    }

    /// Makes a directive of the words, on this operator's authority.
    pub(super) fn direct(&mut self, said: &Said, by: &Operator, in_cockpit: bool) -> Result<DirectiveId, Reason> {
        let about = said.quoted.as_ref().and_then(|quoted| self.shown_by(quoted.message)).map(|directive| directive.id);
        let thread = said.origin.channel.filter(|_| in_cockpit && said.parent.is_some());
        let quoted = said.quoted.as_ref().filter(|quoted| about.is_none() && !quoted.text.is_empty());
        let (text, file) = (said.text.clone(), said.file.clone()?);
        let chat = Chat { text, thread, message: in_cockpit, about, quotes: quoted.is_some(), file };
        let origin = isosceles_shared::event::Origin { user: by.user(), ..said.origin };
        let id = self.record_gate(origin, "message", None, None);
        self.accept(id, origin, by, Order::Chat(chat))?;
        if let Some(quoted) = quoted {
            self.carried.entry(id).or_default().quoted = Some(message(&quoted.text));
        }
        Ok(id)
    }

    /// The recent directive whose card or post this is.
    pub(super) fn shown_by(&self, message: MessageId) -> Option<&Directive> {
        self.book.recent().rev().find(|directive| {
            directive.card.is_some_and(|card| card.message == message)
                || directive.done.iter().any(|done| done.made.is_some_and(|made| made.0 == message.0))
        })
    }

    /// The earlier directives of a chat's conversation, newest first. The one that it answers counts as the newest.
    pub(super) fn conversation<'a>(&'a self, directive: &'a Directive) -> impl Iterator<Item = &'a Directive> {
        let chat = directive.order.chat();
        let about = chat.and_then(|chat| self.book.get(chat.about?)).filter(|about| about.guild == directive.guild);
        let belongs = move |other: &&Directive| {
            chat.is_some_and(|chat| {
                chat.about != Some(other.id) && chat.thread == other.order.chat().and_then(|it| it.thread)
            }) && (other.guild, other.id < directive.id) == (directive.guild, true)
                && other.accepted_at + CONVERSATION_GAP > directive.accepted_at
                && !matches!(
                    other.order,
                    Order::Setup { .. }
                        | Order::Suggested { .. }
                        | Order::Review(_)
                        | Order::Wish(_)
                        | Order::Run { .. }
                )
        };
        about.into_iter().chain(self.book.recent().rev().filter(belongs)).take(TURNS_MAX)
    }

    /// With whether any of them drew on outside text.
    pub(super) fn turns_before(&self, directive: &Directive) -> (Vec<Turn>, Exposure) {
        let Some(guild) = self.guilds.get(&directive.guild) else { return Default::default() };
        let (mut turns, mut exposure) = (Vec::new(), Exposure::None);
        for earlier in self.conversation(directive) {
            let state = match &earlier.stage {
                Stage::Finished(Outcome::Replied { question: true, .. }) => TurnState::Asked,
                Stage::Finished(Outcome::Replied { .. } | Outcome::Told) => TurnState::Answered,
                Stage::Finished(Outcome::Ran { .. }) | Stage::Running => TurnState::Done,
                Stage::Previewing(_) => TurnState::Proposed,
                _ => TurnState::NotDone,
            };
            // An answer can repeat such text. A plan that an operator has since applied is their own.
            let passes_it_on = earlier.outside == Exposure::Direct
                || (earlier.outside == Exposure::Recalled && state != TurnState::Done);
            if passes_it_on || matches!(earlier.order, Order::Suggested { .. }) {
                exposure = Exposure::Recalled;
            }
            let words = earlier.order.for_model().map_or_else(|| earlier.order.words(), |(text, _)| text.to_owned());
            turns.push(turn(&words, &earlier.told(), state, turns.is_empty(), &guild.server));
        }
        (turns, exposure)
    }

    pub(super) fn replace_last_turn(&mut self, id: DirectiveId) {
        let last = self.book.get(id).and_then(|directive| self.conversation(directive).next());
        if let Some(last) = last.filter(|last| matches!(last.stage, Stage::Previewing(_))).map(|last| last.id) {
            self.finish(last, Outcome::Replaced { by: id });
        }
    }
}

pub(super) fn turn(
    text: &str,
    reply: &str,
    state: TurnState,
    is_last: bool,
    server: &isosceles_shared::Server,
) -> Turn {
    let plain = |text: &str, most| excerpt(&Words::read(&excerpt(text, 2 * most), server).text, most);
    let reply = plain(reply, if is_last { LAST_REPLY_LENGTH } else { TURN_LENGTH });
    Turn { text: plain(text, TURN_LENGTH), reply, state: state.into() }
}

pub(super) fn message(text: &str) -> Outside {
    Outside {
        kind: OutsideKind::Message.into(),
        name: "the message that this replies to".to_owned(),
        text: text.to_owned(),
    }
}

//! Commands and clicks that reached the agent.

use isosceles_shared::event::{Event, Order, Origin, Outcome, Wish};
use isosceles_shared::{Code, DirectiveId, GuildId, Reason};

use super::Agent;
use crate::{Button, Command, DIRECTIVE_LENGTH_MAX, Directive, Effect, Operator, POST_LENGTH_MAX, Stage};

impl Agent {
    pub(super) fn command(&mut self, origin: Origin, operator: &Operator, command: Command) {
        if self.book.knows(origin.interaction) {
            return;
        }
        let (guild, action) = (operator.guild(), command.action());
        let command = match command {
            Command::Click(button) => self.new_order(guild, button).map_or(command, Command::Order),
            other => other,
        };
        let button = if let Command::Click(button) = command { Some(button) } else { None };
        let id = self.record_gate(origin, action, button, None);
        let result = match command {
            Command::Order(order) => self.accept(id, origin, operator, order),
            Command::UndoLast => match self.book.last_change(guild) {
                Some(of) => self.accept(id, origin, operator, Order::Undo { of, origin: None }),
                None => Err(Code::BadRequest.because("The bot has changed nothing here yet.")),
            },
            Command::Click(button) => self.click(operator, button),
            Command::Feedback { on, good, note } => match self.rate(operator, on, good, &note) {
                Ok(on) => return self.out.effects.push(Effect::Thank(origin.interaction, on)),
                Err(reason) => Err(reason),
            },
            Command::Query(query) => return self.out.effects.push(Effect::Query(origin.interaction, guild, query)),
        };
        match result {
            Ok(()) => self.out.effects.push(Effect::Follow(origin.interaction, id)),
            Err(reason) => {
                self.record(id, Event::ErrorReply(reason.clone()));
                self.out.effects.push(Effect::Refuse(origin.interaction, reason));
            }
        }
    }

    pub(super) fn refused(
        &mut self,
        origin: Origin,
        action: &str,
        button: Option<Button>,
        allowed: bool,
        reason: Reason,
    ) {
        let id = self.record_gate(origin, action, button, (!allowed).then_some(reason.code));
        self.record(id, Event::ErrorReply(reason));
    }

    /// A click joins the story of its directive. Anything else starts one.
    pub(super) fn record_gate(
        &mut self,
        origin: Origin,
        action: &str,
        button: Option<Button>,
        code: Option<Code>,
    ) -> DirectiveId {
        let clicked = button.and_then(|button| self.clicked(origin.guild?, button));
        let id = clicked.map_or(self.book.next_id(), |directive| directive.id);
        self.record(id, Event::Gate { origin, action: action.to_owned(), allowed: code.is_none(), code });
        id
    }

    pub(super) fn clicked(&self, guild: GuildId, button: Button) -> Option<&Directive> {
        self.book
            .get(button.directive)
            .filter(|directive| directive.origin == button.origin && directive.guild == guild)
    }

    pub(super) fn accept(
        &mut self,
        id: DirectiveId,
        origin: Origin,
        operator: &Operator,
        order: Order,
    ) -> Result<(), Reason> {
        check_length(&order)?;
        self.may_open(operator, &order)?;
        let (interaction, guild, user) = (origin.interaction, operator.guild(), operator.user());
        self.record(id, Event::Accepted { interaction, guild, user, order });
        Ok(())
    }

    /// Whether the server can take one more directive of this kind from this operator.
    pub(super) fn may_open(&self, operator: &Operator, order: &Order) -> Result<(), Reason> {
        let is_setup = |order: &Order| matches!(order, Order::Setup { .. });
        let mut open = self.book.open_in(operator.guild());
        if is_setup(order) {
            owner_only(operator)?;
            // One that waits for a click may have no card to click on, so it cannot be what blocks the next.
            if open.any(|other| is_setup(&other.order) && other.unknown_step().is_none()) {
                return Err(Code::TooBusy.because("An earlier /setup is still running. Wait for its card."));
            }
            return Ok(());
        }
        self.cockpit(operator.guild())?;
        if let Order::Wish(wish) = order
            && let Wish::ForgetExample { directive } = **wish
            && !self.lessons(operator.guild()).any(|attempt| attempt.directive == directive)
        {
            return Err(Code::NotFound.because("There is no such example. /memory lists them."));
        }
        if let Order::Undo { of, .. } = order {
            self.not_undone_yet(operator.guild(), *of)?;
        }
        let most = self.limits.open_directives;
        // So that a schedule can always be cancelled.
        if open.count() >= if matches!(order, Order::Wish(_)) { 2 * most } else { most } {
            return Err(Code::TooBusy.because(format!(
                "{most} directives are unfinished here. Wait for some, or cancel them in the cockpit."
            )));
        }
        Ok(())
    }

    /// So that a double click brings nothing back twice.
    fn not_undone_yet(&self, guild: GuildId, target: DirectiveId) -> Result<(), Reason> {
        let undoes =
            |other: &&Directive| other.guild == guild && matches!(other.order, Order::Undo { of, .. } if of == target);
        for other in self.book.recent().filter(undoes) {
            let all_done = !other.done.is_empty() && other.steps.iter().all(|state| state.succeeded());
            let text = match other.stage {
                Stage::Finished(Outcome::Ran { .. }) if all_done => {
                    format!("Directive {0} has undone that. To have it back, use /undo {0}.", other.id)
                }
                Stage::Finished(_) => continue,
                _ => format!("Directive {} is undoing that already. See its card.", other.id),
            };
            return Err(Code::BadRequest.because(text));
        }
        Ok(())
    }
}

pub(super) fn check_length(order: &Order) -> Result<(), Reason> {
    let (text, most) = match order {
        Order::Say { text, .. } => (text.as_str(), POST_LENGTH_MAX),
        Order::Chat(chat) if (chat.file.is_some() || chat.quotes) && chat.text.is_empty() => return Ok(()),
        _ => match order.for_model() {
            Some((text, _)) => (text, DIRECTIVE_LENGTH_MAX.into()),
            None => return Ok(()),
        },
    };
    if text.trim().is_empty() {
        Err(Code::BadRequest.because("Say what you want, such as: a Music category with #jams and #gear."))
    } else if text.chars().count() > most {
        Err(Code::BadRequest.because(format!("That is over {most} characters. Send it in parts.")))
    } else {
        Ok(())
    }
}

pub(super) fn owner_only(operator: &Operator) -> Result<(), Reason> {
    if operator.is_owner() { Ok(()) } else { Err(Code::OwnerOnly.because("Only the server's owner can run /setup.")) }
}

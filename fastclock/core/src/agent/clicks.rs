//! Clicks on a card's buttons.

use isosceles_proto::literal::Kind as Literal;
use isosceles_shared::event::{Chat, Event, Order, Outcome, Wish};
use isosceles_shared::step::Pings;
use isosceles_shared::{Channel, ChannelId, Code, GuildId, Name, Payload, Permissions, Reason, Server, Step, Words};

use super::Agent;
use super::commands::owner_only;
use crate::rehearsal::rehearse;
use crate::review::review;
use crate::{Button, Directive, Operator, Stage, Verb};

impl Agent {
    /// Some buttons start a directive of their own.
    pub(super) fn new_order(&self, guild: GuildId, button: Button) -> Option<Order> {
        let shown = || self.clicked(guild, button).filter(|directive| directive.buttons().contains(&button));
        match button.verb {
            // It needs nothing but the ledger, so it works on a card of any age.
            Verb::Undo => Some(Order::Undo { of: button.directive, origin: Some(button.origin) }),
            Verb::MatchCategory => Some(Order::Match { channels: shown()?.plan.as_ref()?.looser().to_vec() }),
            Verb::Unattended => {
                let (schedule, channel) = self.unattended(shown()?)?;
                Some(Order::Wish(Box::new(Wish::Unattended { schedule, channel })))
            }
            Verb::Choose(index) => {
                let asked = shown().filter(|asked| !self.is_answered(asked))?;
                let Stage::Finished(Outcome::Replied { choices, .. }) = &asked.stage else { return None };
                let thread = asked.order.chat().and_then(|chat| chat.thread);
                Some(Order::Chat(Chat {
                    text: choices.get(index)?.clone(),
                    thread,
                    about: Some(asked.id),
                    ..Chat::default()
                }))
            }
            _ => None,
        }
    }

    /// The schedule that a directive has made, and the one channel that its words name.
    pub(super) fn unattended(&self, directive: &Directive) -> Option<(u32, ChannelId)> {
        let ((number, text), (_, server)) = (directive.new_schedule()?, self.placed(directive.id)?);
        let words = Words::read(text, server);
        let is_named = |channel: &&Channel| {
            let is_typed =
                |it: &Literal| matches!(it, Literal::Channel(typed) if channel.name.answers_to(&Name::new(typed)));
            words.mentioned.contains(&channel.id.0)
                || (words.mentioned.is_empty() && words.literals.iter().any(is_typed))
        };
        let named = server.channels.values().filter(|it| it.kind.is_written() && server.bot_sees(it)).filter(is_named);
        let [channel] = named.collect::<Vec<_>>()[..] else { return None };
        Some((number, channel.id))
    }

    /// So that a double click on a choice is one directive.
    fn is_answered(&self, asked: &Directive) -> bool {
        self.book.recent().any(|other| other.order.chat().is_some_and(|chat| chat.about == Some(asked.id)))
    }

    pub(super) fn click(&mut self, operator: &Operator, button: Button) -> Result<(), Reason> {
        const MOVED_ON: &str = "The directive has moved on since that button appeared, so nothing was done. Its card shows where it stands.";
        let (id, user) = (button.directive, operator.user());
        let stale = |text: &str| Err(Code::StaleButton.because(text));
        let Some(directive) = self.clicked(operator.guild(), button) else {
            return stale("This card is too old for that button to work. Send the command again.");
        };
        if matches!(directive.order, Order::Setup { .. }) {
            owner_only(operator)?;
        }
        let expired = match &directive.stage {
            Stage::Previewing(preview) => preview.deadline <= self.now,
            Stage::Asking { deadline, .. } => *deadline <= self.now,
            _ => false,
        };
        if expired || !directive.buttons().contains(&button) {
            return stale(MOVED_ON);
        }
        let ping = matches!(button.verb, Verb::ApplyAndPing | Verb::ApproveAndPing);
        if ping {
            self.may_ping(directive, operator)?;
        }
        let event = match button.verb {
            Verb::Apply | Verb::ApplyAndPing => Event::Applied { user, ping },
            Verb::Approve | Verb::ApproveAndPing if self.may_approve(directive, operator)? => {
                Event::Approved { user, ping, plan_hash: Payload::of(&directive.planned()).hash }
            }
            Verb::Approve | Verb::ApproveAndPing => {
                self.record(id, Event::Revised { user, archive: directive.archive });
                return stale(
                    "Things have changed since the card was drawn, so nothing was approved. The card now shows how things stand.",
                );
            }
            Verb::ArchiveInstead => Event::Revised { user, archive: true },
            Verb::Reject => {
                self.disapprove(id, user, "Rejected it.");
                Event::Finished(Outcome::Declined { user })
            }
            Verb::Cancel => Event::CancelRequested { user },
            Verb::Pick(choice) => Event::Picked { user, choice },
            Verb::Continue | Verb::Skip => Event::Settled { user, skip: button.verb == Verb::Skip },
            Verb::Retry | Verb::RetryStrong | Verb::CheckAgain => {
                self.may_open(operator, &directive.order)?;
                self.drop_results(id, button.verb != Verb::CheckAgain);
                Event::Reopened {
                    user,
                    ask_model: button.verb != Verb::CheckAgain,
                    strong: button.verb == Verb::RetryStrong,
                }
            }
            Verb::Undo | Verb::MatchCategory | Verb::Unattended | Verb::Choose(_) => return stale(MOVED_ON),
        };
        self.record(id, event);
        Ok(())
    }

    fn may_ping(&self, directive: &Directive, operator: &Operator) -> Result<(), Reason> {
        let Some((_, server)) = self.placed(directive.id) else { return Ok(()) };
        let is_loud = |pings: &Pings| {
            pings.everyone || pings.roles.iter().any(|id| server.roles.get(id).is_some_and(|role| !role.mentionable))
        };
        let may = server.may(operator.actor(), None).contains(Permissions::MENTION_EVERYONE);
        if !may && directive.planned().iter().filter_map(Step::pings).any(is_loud) {
            return Err(
                Code::BeyondOperator.because("That ping takes an operator who has Mention Everyone themselves.")
            );
        }
        Ok(())
    }

    /// Whether all that the card says is still true. An error if this operator could not do it themselves.
    fn may_approve(&self, directive: &Directive, operator: &Operator) -> Result<bool, Reason> {
        let Some(guild) = self.guilds.get(&directive.guild).filter(|guild| guild.reachable) else {
            return Err(
                Code::ServerUnavailable.because("The bot's view of the server is out of date. Try again shortly.")
            );
        };
        let reasons = rehearse(
            directive,
            &guild.server,
            self.book.setups().get(&directive.guild).copied(),
            Some(operator.actor()),
        );
        match reasons.iter().find(|reason| reason.code == Code::BeyondOperator) {
            Some(reason) => Err(reason.clone()),
            None => {
                Ok(reasons.is_empty() && is_as_reviewed(directive, &guild.server) && self.is_tool_as_planned(directive))
            }
        }
    }
}

pub(super) fn is_as_reviewed(directive: &Directive, server: &Server) -> bool {
    directive.preview.as_ref().is_some_and(|preview| preview.review == review(server, directive.planned()))
}

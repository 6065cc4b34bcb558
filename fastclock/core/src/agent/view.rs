//! What cards and `/status` are drawn from.

use std::collections::BTreeSet;
use std::sync::Arc;

use isosceles_proto::subject::Lane;
use isosceles_shared::desk::Desk;
use isosceles_shared::event::{CardPlace, Setup};
use isosceles_shared::tool::Registry;
use isosceles_shared::{ChannelId, Code, DirectiveId, GuildId, InteractionId, Millis, Reason, Server};

use super::Agent;
use crate::{Book, Button, Directive, Outage, Stage, Talk, Verb, setup};

pub struct View<'a> {
    pub directive: &'a Directive,
    pub server: &'a Server,
    pub setup: Option<Setup>,
    /// Where its card belongs, if the server has a usable cockpit.
    pub cockpit: Option<ChannelId>,
    pub activity: Activity,
    pub desk: &'a Desk,
    /// The reply as far as it has come.
    pub partial: &'a str,
    /// What its last tool returned.
    pub result: Option<&'a str>,
    /// The directive that its words were feedback on, and whether they praised it.
    pub spoken_of: Option<(DirectiveId, bool)>,
    /// Those of its buttons that can do something just now.
    pub buttons: Vec<Button>,
    /// The channel that [`Verb::Unattended`] is about.
    pub unattended: Option<ChannelId>,
}

pub struct TalkView<'a> {
    pub talk: &'a Talk,
    /// No model can answer at the moment.
    pub waiting: bool,
    /// The card of the directive that it became.
    pub card: Option<CardPlace>,
}

impl TalkView<'_> {
    /// Whether the reply stays as it is until someone clicks.
    pub fn is_final(&self) -> bool {
        !self.talk.is_open() && self.talk.moved.is_some() == self.card.is_some()
    }
}

/// What a directive is doing at the moment.
#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    /// It has ended, or it waits for a click.
    Still,
    Queued,
    Thinking,
    Waiting(Outage),
    /// Another plan has the turn.
    InLine,
    Running,
    /// It is finding out what became of an interrupted step.
    Searching,
    Paused(Millis, Pause),
    /// The gateway is down, so the view of the server may be stale.
    Offline,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pause {
    CreateCap,
    RateLimit,
    Unreachable,
}

/// One server's share of the agent.
#[derive(Clone, Debug)]
pub struct Status {
    pub cockpit: Result<ChannelId, Reason>,
    pub hidden_channels: usize,
    pub awaiting_model: usize,
    pub awaiting_click: usize,
    pub running: usize,
}

impl Agent {
    pub fn view(&self, id: DirectiveId) -> Option<View<'_>> {
        let (directive, server) = self.placed(id)?;
        let (setup, cockpit) = (self.book.setups().get(&server.id).copied(), self.cockpit(server.id).ok());
        let unattended = self.unattended(directive).map(|(_, channel)| channel);
        let mut buttons = directive.buttons();
        buttons.retain(|button| match button.verb {
            Verb::RetryStrong => self.pool.serving(Lane::STRONG).next().is_some(),
            Verb::Unattended => unattended.is_some(),
            _ => true,
        });
        Some(View {
            directive,
            server,
            setup,
            cockpit,
            activity: self.activity(directive),
            desk: self.book.desk(server.id),
            partial: self.live.get(&id).map_or("", |live| &live.partial),
            result: self.carried.get(&id).and_then(|it| it.last.as_ref()).map(|result| result.text.as_str()),
            spoken_of: self.spoken_of(directive).map(|(on, good)| (on.id, good)),
            buttons,
            unattended,
        })
    }

    pub fn talk_view(&self, id: InteractionId) -> Option<TalkView<'_>> {
        let talk = self.talks.all.get(&id)?;
        let card = talk.moved.and_then(|directive| self.book.get(directive)?.card);
        Some(TalkView { talk, waiting: talk.is_open() && self.pool.outage(Lane::OPERATOR).is_some(), card })
    }

    pub fn is_talk_unsettled(&self, id: InteractionId) -> bool {
        self.talks.is_unsettled(id)
    }

    pub fn book(&self) -> &Book {
        &self.book
    }

    pub fn tools(&self) -> &Arc<Registry> {
        &self.tools
    }

    pub fn served(&self, guild: GuildId) -> Option<&Server> {
        self.guilds.get(&guild).map(|guild| &guild.server).filter(|server| self.gate.serves(guild, server.owner))
    }

    /// The usable cockpits of the servers that have unfinished directives.
    pub fn busy_cockpits(&self) -> BTreeSet<ChannelId> {
        self.book.unsettled().filter_map(|directive| self.cockpit(directive.guild).ok()).collect()
    }

    pub(super) fn cockpit(&self, guild: GuildId) -> Result<ChannelId, Reason> {
        let (Some(setup), Some(guild)) = (self.book.setups().get(&guild), self.guilds.get(&guild)) else {
            return Err(Code::NotSetUp.because("This server is not set up yet. Its owner does that with /setup."));
        };
        match setup::cockpit_fault(&guild.server, setup.cockpit) {
            None => Ok(setup.cockpit),
            Some(fault) => Err(Code::NotSetUp.because(format!(
                "The cockpit cannot be used: {fault}. Mend that, or have the server's owner run /setup for a new one."
            ))),
        }
    }

    fn activity(&self, directive: &Directive) -> Activity {
        let (guild, live) = (self.guilds.get(&directive.guild), self.live.get(&directive.id));
        match &directive.stage {
            Stage::Accepted | Stage::Proposed => Activity::Queued,
            Stage::Reasoning { request, .. } => match self.pool.outage(directive.lane()) {
                Some(outage) => Activity::Waiting(outage),
                None if self.pool.is_working_on(request) => Activity::Thinking,
                None => Activity::Queued,
            },
            Stage::Running if directive.unknown_step().is_none() => match live.and_then(|live| live.paused) {
                Some((until, why)) => Activity::Paused(until, why),
                None if guild.is_none_or(|guild| !guild.reachable) => Activity::Offline,
                None if live.is_some_and(|live| live.search.is_some()) => Activity::Searching,
                None if live.is_some_and(|live| live.calling) => Activity::Running,
                None => Activity::InLine,
            },
            Stage::Running | Stage::Asking { .. } | Stage::Previewing(_) | Stage::Finished(_) => Activity::Still,
        }
    }

    pub fn server(&self, guild: GuildId) -> Option<(&Server, Option<Setup>)> {
        Some((&self.guilds.get(&guild)?.server, self.book.setups().get(&guild).copied()))
    }

    /// The directives that wait for a click, oldest first.
    pub fn awaiting_click(&self, guild: GuildId) -> impl Iterator<Item = &Directive> {
        self.book.open_in(guild).filter(|directive| self.activity(directive) == Activity::Still)
    }

    pub fn status(&self, guild: GuildId) -> Status {
        let hidden_channels = self.guilds.get(&guild).map_or(0, |guild| guild.server.hidden_channels());
        let mut status =
            Status { cockpit: self.cockpit(guild), hidden_channels, awaiting_model: 0, awaiting_click: 0, running: 0 };
        for directive in self.book.open_in(guild) {
            *match self.activity(directive) {
                Activity::Still => &mut status.awaiting_click,
                Activity::Queued | Activity::Thinking | Activity::Waiting(_) => &mut status.awaiting_model,
                _ => &mut status.running,
            } += 1;
        }
        status
    }
}

//! What goes into the agent and what comes out.

use std::borrow::Cow;
use std::sync::Arc;

use isosceles_proto::subject::Lane;
use isosceles_proto::{Answer, Request};
use isosceles_shared::event::{CardPlace, Order, Origin, Record, Setup, Thing};
use isosceles_shared::tool::{Called, Registry};
use isosceles_shared::{
    Change, Channel, ChannelId, DirectiveId, GuildId, InteractionId, MessageId, Millis, Payload, Reason, Role, RoleId,
    Server, Step, ThingId, UserId,
};

use crate::{Approved, Button, Directive, Evidence, Operator, Person, Pool, Said, TalkButton, Write};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Order(Order),
    /// `/undo` with no number.
    UndoLast,
    Query(Query),
    Click(Button),
    /// Without `on`, it is about the newest directive that a model answered.
    Feedback {
        on: Option<DirectiveId>,
        good: bool,
        note: String,
    },
}

/// Something that an operator did in Discord, which may be feedback.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    Renamed { thing: ThingId, from: String, to: String },
    Deleted { thing: ThingId, name: String },
    Reacted { message: MessageId, emoji: String, good: bool },
}

/// It changes nothing, and needs no model.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    Status,
    Approvals,
    Export,
    History,
    Why(String),
    Access(String),
    /// One, or all that are open.
    Tasks(Option<u32>),
    Schedules,
    Autonomy,
    Tools(String),
    Competence,
    Memory,
    /// This command opened a box to write in. What is written comes as a command of its own.
    Form(&'static str),
}

impl Command {
    /// As the ledger names it.
    pub fn action(&self) -> &'static str {
        match self {
            Self::Order(order) => order.command(),
            Self::UndoLast => "/undo",
            Self::Query(Query::Status) => "/status",
            Self::Query(Query::Approvals) => "/approvals",
            Self::Query(Query::Export) => "/export",
            Self::Query(Query::History) => "/history",
            Self::Query(Query::Why(_)) => "/why",
            Self::Query(Query::Access(_)) => "/access",
            Self::Query(Query::Tasks(_)) => "/task",
            Self::Query(Query::Schedules) => "/schedule",
            Self::Query(Query::Autonomy) => "/autonomy",
            Self::Query(Query::Tools(_)) => "/tools",
            Self::Query(Query::Competence) => "/competence",
            Self::Query(Query::Memory) => "/memory",
            Self::Feedback { .. } => "/feedback",
            Self::Query(Query::Form(action)) => action,
            Self::Click(button) => button.verb.label(),
        }
    }
}

#[derive(Debug)]
pub enum Input {
    /// It passed the gate, and Discord took the acknowledgement.
    Command {
        origin: Origin,
        operator: Operator,
        command: Command,
    },
    /// It was turned away at the gateway, which has told the person. `allowed` is the gate's own decision.
    Refused {
        origin: Origin,
        action: &'static str,
        button: Option<Button>,
        allowed: bool,
        reason: Reason,
    },
    RefusalsCounted(u64),
    /// A message that is meant for the agent, or a member's `/ask`.
    Said(Box<Said>),
    TalkClick {
        origin: Origin,
        person: Person,
        button: TalkButton,
    },
    Cue(Operator, Cue),
    /// It needs no gate, since it can only take back what passed one.
    Unreacted {
        user: UserId,
        message: MessageId,
        emoji: String,
    },

    Server(Box<Server>),
    Changed(GuildId, Change),
    /// Whether events about the server are arriving, so that the view of it is current.
    Reachable(GuildId, bool),
    Left(GuildId),
    /// All of one shard's servers. The bot may have been removed from others while it was away.
    Roster {
        shard: u32,
        shards: u32,
        guilds: Vec<GuildId>,
    },

    /// Finish the steps in flight, and start no other.
    Drain,

    Pool(Pool),
    /// A reply as far as it has come.
    Progress {
        request: String,
        text: String,
    },
    Answer(Box<Answer>),
    Tools(Arc<Registry>),

    /// For [`Effect::Recall`].
    Recalled(DirectiveId, Option<Box<Directive>>),
    /// For [`Effect::Prepare`]: the operator's roles, and what was to be looked at.
    Prepared(DirectiveId, Result<(Vec<RoleId>, Option<Facts>), Reason>),
    /// For [`Effect::Write`] and [`Effect::Gated`].
    Wrote(DirectiveId, Wrote),
    /// For [`Effect::LookUp`].
    Evidence(DirectiveId, Evidence),
    /// For [`Effect::ReadBack`].
    ReadBack(DirectiveId, Option<Snapshot>),
    /// The card at `place` shows this revision of the directive.
    Shown {
        directive: DirectiveId,
        revision: u32,
        place: CardPlace,
    },
}

#[derive(Debug)]
pub enum Wrote {
    Channel(Channel),
    Role(Role),
    /// A message, thread or event.
    Made(Thing),
    /// An edit or a delete.
    Changed,
    Called(Called),
    /// What was to be deleted was gone already.
    Gone,
    /// Discord refused it for good.
    Refused(Reason),
    /// It had no effect, and may work after `wait`.
    Later {
        reason: Reason,
        wait: Millis,
    },
    /// It may or may not have had an effect.
    Lost,
}

/// A server's channels and roles, fresh from Discord.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub channels: Vec<Channel>,
    pub roles: Vec<Role>,
}

/// What Discord says of a step's target just now.
#[derive(Clone, Debug)]
pub enum Facts {
    Server(Snapshot),
    Channel(Channel),
    /// A member's roles, unless they have left.
    Member(Option<Vec<RoleId>>),
    /// A message's text and whether it is pinned, unless it is gone.
    Message(Option<(String, bool)>),
    /// The threads that there are, the events with the step's name and start, or the bot's messages with its very text.
    Candidates(Vec<Thing>),
}

impl Facts {
    /// The view with a snapshot in it. What Discord leaves out of one because the bot cannot see it stays.
    pub(crate) fn applied_to<'a>(&self, known: &'a Server) -> Cow<'a, Server> {
        if let Self::Channel(channel) = self {
            let mut server = Cow::Borrowed(known);
            if known.channels.get(&channel.id) != Some(channel) {
                server.to_mut().channels.insert(channel.id, channel.clone());
            }
            return server;
        }
        let Self::Server(Snapshot { channels, roles }) = self else { return Cow::Borrowed(known) };
        let hidden = known.channels.values().filter(|channel| channel.obfuscated);
        Cow::Owned(Server {
            channels: hidden.chain(channels).map(|channel| (channel.id, channel.clone())).collect(),
            roles: roles.iter().map(|role| (role.id, role.clone())).collect(),
            name: known.name.clone(),
            bot_roles: known.bot_roles.clone(),
            ..*known
        })
    }
}

/// A step whose target is to be looked at. Of what it may have made, only what is newer than `after` matters.
#[derive(Debug)]
pub struct Look {
    pub step: Step,
    pub after: ThingId,
    /// Reading this channel is enough. A long plan would otherwise read a large server again for each step.
    pub only: Option<ChannelId>,
}

#[derive(Debug)]
pub enum Effect {
    /// Answer an acknowledged command or click with an error.
    Refuse(InteractionId, Reason),
    Query(InteractionId, GuildId, Query),
    /// Keep this person's view of the directive current.
    Follow(InteractionId, DirectiveId),
    /// The directive's card is out of date.
    Show(DirectiveId),
    /// The reply to this talk is out of date.
    Tell(InteractionId),
    /// Keep the reply to a talk current through this click, if only its sender sees it.
    FollowTalk(InteractionId, InteractionId),
    /// Feedback on this directive is on record.
    Thank(InteractionId, DirectiveId),
    /// A message gets no answer, for this reason.
    Ignored(&'static str),
    Configured(GuildId, Setup),

    Keep(Payload),
    /// Keep this request on the bus until it is withdrawn.
    Ask(Lane, GuildId, Box<Request>),
    Withdraw {
        request: String,
        answered: bool,
    },

    /// Replay an earlier directive from the ledger, for one that undoes it.
    Recall {
        directive: DirectiveId,
        of: DirectiveId,
    },
    /// Fetch a person's roles, or facts, or both.
    Prepare {
        directive: DirectiveId,
        guild: GuildId,
        user: Option<UserId>,
        look: Option<Box<Look>>,
    },
    Write(Box<Write>),
    Gated(Box<Approved>),
    /// Give up the directive's call to a tool.
    Abort(DirectiveId),
    LookUp(DirectiveId, GuildId, Box<Look>),
    ReadBack(DirectiveId, GuildId),
}

/// No effect may start before the records are synced to disk.
#[derive(Debug, Default)]
pub struct Batch {
    pub records: Vec<Record>,
    pub effects: Vec<Effect>,
    /// When to poll again if nothing else happens.
    pub wake: Option<Millis>,
}

//! What a directive asks for. The ledger stores these: add to them, and never change them in place.

use isosceles_proto::{ScheduleChange, Surface, TaskChange};
use serde::{Deserialize, Serialize};

use crate::blueprint::Blueprint;
use crate::desk::{Autonomy, Job};
use crate::{ChannelId, DirectiveId, InteractionId, RoleId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Order {
    Scaffold {
        text: String,
    },
    /// For a model to make sense of.
    Post {
        text: String,
    },
    /// Word for word.
    Say {
        channel: ChannelId,
        text: String,
    },
    Apply {
        blueprint: Box<Blueprint>,
        prune: bool,
    },
    /// `origin` comes with a button, and keeps it from undoing another ledger's directive of that number.
    Undo {
        of: DirectiveId,
        origin: Option<InteractionId>,
    },
    /// Gives channels their category's viewers.
    Match {
        channels: Vec<ChannelId>,
    },
    Setup {
        role: Option<RoleId>,
        cockpit: Option<ChannelId>,
    },
    Chat(Chat),
    /// For a model to make a schedule of.
    Schedule {
        text: String,
    },
    /// A schedule's time has come.
    Run {
        schedule: u32,
        #[serde(flatten)]
        job: Job,
    },
    Wish(Box<Wish>),
    Tool {
        name: String,
        arguments: String,
    },
    /// From another agent. It runs only on an operator's click.
    Suggested {
        agent: String,
        note: String,
        order: Box<Order>,
    },
    /// The agent's own: a model does too badly. Accepting it returns the server's autonomy to `ask`.
    Review(Review),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub model: String,
    pub attempts: usize,
    pub corrected: usize,
    pub grounded: usize,
    /// The newest attempts that failed: each one's words, and how it failed.
    pub examples: Vec<(DirectiveId, String, String)>,
}

/// An operator's message, `/ask`, or the answer that they clicked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Chat {
    pub text: String,
    /// A thread of the cockpit, which has a conversation of its own.
    pub thread: Option<ChannelId>,
    /// It is a message in the cockpit, to which the card can reply.
    pub message: bool,
    /// The directive whose card it answers.
    pub about: Option<DirectiveId>,
    /// It replies to another person's message, which the ledger does not get.
    pub quotes: bool,
    pub file: Option<File>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

/// A change to the desk that needs no model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "wish", rename_all = "snake_case")]
pub enum Wish {
    Task {
        change: TaskChange,
        public: Option<bool>,
        link: Option<DirectiveId>,
    },
    Schedule {
        change: ScheduleChange,
        unattended: Option<ChannelId>,
    },
    /// Lets a schedule post there with no click.
    Unattended {
        schedule: u32,
        channel: ChannelId,
    },
    Autonomy {
        mode: Autonomy,
    },
    Zone {
        name: String,
    },
    Forget {
        preference: u32,
    },
    ForgetExample {
        directive: DirectiveId,
    },
}

impl Order {
    pub fn command(&self) -> &'static str {
        match self {
            Self::Scaffold { .. } => "/scaffold",
            Self::Post { .. } | Self::Say { .. } => "/post",
            Self::Apply { .. } => "/apply",
            Self::Undo { .. } => "/undo",
            Self::Match { .. } => "Match category",
            Self::Setup { .. } => "/setup",
            Self::Chat(_) => "chat",
            Self::Schedule { .. } => "/schedule",
            Self::Run { .. } => "Schedule",
            Self::Wish(wish) => match **wish {
                Wish::Task { .. } => "/task",
                Wish::Schedule { .. } | Wish::Unattended { .. } | Wish::Zone { .. } => "/schedule",
                Wish::Autonomy { .. } => "/autonomy",
                Wish::Forget { .. } | Wish::ForgetExample { .. } => "/memory",
            },
            Self::Tool { .. } => "/tool",
            Self::Suggested { .. } => "propose",
            Self::Review(_) => "Competence review of",
        }
    }

    /// The words that a model has to make sense of, and where they come from.
    pub fn for_model(&self) -> Option<(&str, Surface)> {
        match self {
            Self::Scaffold { text } => Some((text, Surface::Scaffold)),
            Self::Post { text } => Some((text, Surface::Post)),
            Self::Chat(chat) => Some((&chat.text, Surface::Chat)),
            Self::Schedule { text } => Some((text, Surface::Schedule)),
            Self::Run { job, .. } if !job.remind => Some((&job.text, Surface::Run)),
            _ => None,
        }
    }

    pub fn chat(&self) -> Option<&Chat> {
        if let Self::Chat(chat) = self { Some(chat) } else { None }
    }

    /// As it was given.
    pub fn words(&self) -> String {
        let rest = match self {
            Self::Scaffold { text } | Self::Post { text } | Self::Schedule { text } => text.clone(),
            Self::Say { channel, text } => format!("<#{channel}> {text}"),
            Self::Apply { blueprint, prune } => {
                format!("{}{}", blueprint.source, if *prune { ", pruning" } else { "" })
            }
            Self::Undo { of, .. } => of.to_string(),
            Self::Match { channels } => channels.iter().map(|id| format!("<#{id}>")).collect::<Vec<_>>().join(" "),
            Self::Setup { .. } => return self.command().to_owned(),
            Self::Chat(Chat { text, file: Some(file), .. }) => return format!("{text} (with {})", file.name),
            Self::Chat(chat) => return chat.text.clone(),
            Self::Run { schedule, job } => format!("{schedule}: {}", job.text),
            Self::Wish(wish) => wish.words(),
            Self::Tool { name, .. } | Self::Review(Review { model: name, .. }) => name.clone(),
            Self::Suggested { agent, order, .. } => {
                return format!(
                    "Agent {agent} proposes {}",
                    if matches!(**order, Self::Say { .. }) { "a post" } else { "a plan" }
                );
            }
        };
        format!("{} {rest}", self.command())
    }
}

impl Wish {
    fn words(&self) -> String {
        use isosceles_proto::schedule_change::What;
        match self {
            Self::Task { change, .. } => format!("{} {}", change.task, change.title).trim().to_owned(),
            Self::Schedule { change, .. } => match &change.what {
                Some(What::Cancel(schedule)) => format!("cancel {schedule}"),
                Some(What::Remind(text) | What::Direct(text)) => format!("{}: {text}", change.when),
                None => change.when.clone(),
            },
            Self::Unattended { schedule, channel } => format!("{schedule} may post in <#{channel}>"),
            Self::Autonomy { mode } => mode.word().to_owned(),
            Self::Zone { name } => format!("zone {name}"),
            Self::Forget { preference } => format!("forget preference {preference}"),
            Self::ForgetExample { directive } => format!("forget example {directive}"),
        }
    }
}

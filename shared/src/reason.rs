//! Why something was refused or failed: a stable code for programs, and a sentence for people.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    // At the door.
    RoleGateDenied,
    OwnerOnly,
    ServerNotServed,
    ServerUnavailable,
    NotSetUp,
    BadRequest,
    TooBusy,
    StaleButton,
    AckFailed,
    LedgerFailed,
    BadFile,
    /// The operator may not do this themselves, so the bot will not do it for them.
    BeyondOperator,
    // From the model.
    ModelError,
    ModelTimeout,
    OutputCut,
    OutputEmpty,
    OutputOffSchema,
    RequestTooLong,
    /// A restart took text that is kept in memory only.
    ContextLost,
    // From the normalizer.
    EmptyPlan,
    TooManySteps,
    UnknownAction,
    BadName,
    BadTopic,
    BadAccess,
    BadReference,
    BadValue,
    /// The operator role, the cockpit and Administrator are not the agent's to touch.
    Protected,
    NotFound,
    ServerFull,
    NeedsCommunity,
    BotLacksPermission,
    // From Discord, at a step.
    /// Someone changed the step's target after the plan was made.
    Conflict,
    DiscordRefused,
    DiscordUnavailable,
    RateLimited,
    // From a tool.
    BadArguments,
    ToolUnavailable,
    ToolFailed,
    /// The call may or may not have had its effect.
    ToolResultUnknown,
}

impl Code {
    /// Whether a change to the server would mend it, so that checking again needs no model.
    pub fn is_owners_to_mend(self) -> bool {
        matches!(
            self,
            Self::NotFound
                | Self::ServerFull
                | Self::NeedsCommunity
                | Self::BotLacksPermission
                | Self::BeyondOperator
                | Self::Conflict
                | Self::NotSetUp
                | Self::ToolUnavailable
        )
    }

    pub fn because(self, text: impl Into<String>) -> Reason {
        Reason { code: self, text: text.into() }
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub code: Code,
    /// Plain text: what happened and what to do.
    pub text: String,
}

//! Pure domain types: ids, the view of a server, names, steps and the ledger's events.

pub mod blueprint;
mod brief;
pub mod desk;
pub mod event;
mod id;
mod name;
mod order;
mod payload;
mod permissions;
mod reason;
#[cfg(any(test, feature = "samples"))]
pub mod sample;
mod server;
pub mod step;
pub mod tool;
mod visibility;
mod when;
mod words;

pub use brief::{Brief, OwnPost};
pub use id::{ChannelId, DirectiveId, GuildId, InteractionId, MessageId, RoleId, ThingId, UserId};
pub use name::{Name, slug};
pub use payload::{Payload, sha256};
pub use permissions::{Overwrites, Permissions, Rule, Subject};
pub use reason::{Code, Reason};
pub use server::{Change, Channel, Kind, Role, Server, Shelf};
pub use step::{Step, StepNo};
pub use visibility::{ABILITIES, Actor, Audience, Readers};
pub use when::{When, WhenError, Zone};
pub use words::Words;

/// Unix time in milliseconds.
pub type Millis = u64;

/// `1 step`, `2 steps`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text, on one line: enough to know it by.
pub fn excerpt(text: &str, most: usize) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() { start + "…" } else { start }
}

//! The instructions and examples for each kind of request.
//!
//! A small model mostly imitates the last few examples, so the commonest shape comes last. Lessons begin with different
//! words: llama-server gives up a cached prompt for another one that shares much of its start.

mod agenda;
mod change;
mod content;
mod create;
mod cue;
mod extra;
mod public;
pub mod route;
mod talk;

use isosceles_proto::{Context, PERMISSION_NAMES, Speaker, Surface};

use super::Kind;
pub use cue::{Cues, has_time_of_day};
use extra::Extra;
#[cfg(test)]
pub use extra::offered;
pub use extra::{choose, extras};

const TARGETS: &str = r#"
T is a channel, {"channel","in"?,"kind"?} for one of several namesakes, {"category"}, {"role"}, {"all_in":category or null}, {"all":"channels"}, or a list."#;

/// For a request that mixes kinds. The schema supplies the other keys.
const OTHER_STEPS: &str = "
Other steps, if asked: category, in, role, rename, move, access, delete, post, embed.";

/// A user's message and the answer to it.
pub type Example = (&'static str, &'static str);

/// The start of a prompt. It is the same for every request of its kind, so that the server can reuse its work on it.
pub struct Lesson {
    pub system: &'static [&'static str],
    pub examples: &'static [Example],
}

pub fn lesson(context: &Context, kind: Kind) -> Lesson {
    match kind {
        _ if context.speaker() == Speaker::OperatorInPublic => public::OPERATOR,
        _ if super::is_public(context) => public::MEMBER,
        Kind::Create => create::CREATE,
        Kind::Change => change::CHANGE,
        Kind::Access => change::ACCESS,
        Kind::Delete => change::DELETE,
        Kind::Post => content::POST,
        Kind::Schedule => agenda::SCHEDULE,
        Kind::Task => agenda::TASK,
        Kind::Feedback => talk::FEEDBACK,
        Kind::Talk => talk::TALK,
        Kind::Tool => talk::TOOL,
    }
}

/// Instructions that only this context calls for.
pub fn hints(context: &Context, kind: Kind, Cues { literals, map, .. }: &Cues) -> Vec<String> {
    let (background, plan) = (&map.background, kind.is_plan());
    let is_about_roles = (literals.everyone || !map.named.roles.is_empty())
        && literals.channels.is_empty()
        && map.named.channels.is_empty();
    // The model does not see the schema, so it is told these names, but only where they may be needed: they are long.
    let permissions = format!("Permissions: {}", PERMISSION_NAMES.join(" "));
    let hints = [
        (kind == Kind::Access && is_about_roles, permissions.as_str()),
        (
            plan && background.has_proposed(),
            "To amend what you last proposed, give all its steps, then replaces: true.",
        ),
        (plan && !background.tasks.is_empty(), "After its steps, a plan may name the task that it advances."),
        (
            !background.documents.is_empty() && kind != Kind::Tool,
            "sources lists only documents that you take facts from.",
        ),
        (background.has_tool_result(), "A tool has run. Work from its result, and do not repeat the call."),
        (context.surface() == Surface::Run, "This request was scheduled and its time has come. Do it now."),
    ];
    hints.into_iter().filter(|(applies, _)| *applies).map(|(_, hint)| hint.to_owned()).collect()
}

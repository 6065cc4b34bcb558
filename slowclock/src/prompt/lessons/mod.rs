//! The instructions and examples for each kind of request.
//!
//! A small model mostly imitates the last few examples, so the commonest shape comes last. Lessons begin with different
//! words: llama-server gives up a cached prompt for another one that shares much of its start.

mod agenda;
pub mod change;
mod content;
pub mod create;
mod public;
pub mod route;
mod talk;
pub mod terms;

use isosceles_proto::{Context, PERMISSION_NAMES, Speaker, Surface};

use super::Kind;
use super::known::{Handles, Literals, Map};

const TARGETS: &str = r#"
T is a channel, {"channel","in"?,"kind"?} for one of several namesakes, {"category"}, {"role"}, {"all_in":category or null}, {"all":"channels"}, or a list."#;

/// For a request that mixes kinds. The schema supplies the other keys.
const OTHER_STEPS: &str = "
Other steps, if asked: category, in, role, rename, move, access, delete, post, embed.";

/// What the usual examples come up to.
const SHORT_NAMES_MAX: usize = 4;
const SHORT_CHARS_MAX: usize = 120;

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

/// An example that only this context calls for, and the kind whose lesson it ends. There it leaves the others cached.
pub fn extra(context: &Context, kind: Kind, literals: &Literals, map: &Map) -> Option<(Kind, Example)> {
    let (Handles { categories, channels, roles }, background) = (&map.named, &map.background);
    let names_nothing = [categories, channels, roles].iter().all(|names| names.is_empty());
    // Code has written that reply, from the plan's steps.
    let would_create = background.has_proposed() && background.turns[0].reply.starts_with("create ");
    let has_sources = !background.documents.is_empty() || !background.outside.is_empty();
    match kind {
        // Under the lesson for changes, a model renames things that it has only proposed.
        Kind::Change if would_create && names_nothing => Some((Kind::Create, create::AMENDMENT)),
        Kind::Change if map.holdings().next().is_some() => Some((kind, change::NAMESAKE)),
        // After short examples, a model stops at the first category of a long request.
        Kind::Create if is_long(&context.text, literals) => {
            Some((kind, if terms::uses(&context.text, "topic") { create::TOPICS } else { create::OUTLINE }))
        }
        // After examples of given text, a model points at words where it should write its own.
        Kind::Post if has_sources && literals.quotes.is_empty() => Some((kind, content::FROM_SOURCES)),
        _ => None,
    }
}

fn is_long(text: &str, literals: &Literals) -> bool {
    text.trim().contains('\n') || literals.channels.len() > SHORT_NAMES_MAX || text.chars().count() > SHORT_CHARS_MAX
}

/// Instructions that only this context calls for.
pub fn hints(context: &Context, kind: Kind, literals: &Literals, map: &Map) -> Vec<String> {
    let (background, plan) = (&map.background, kind.is_plan());
    let is_about_roles = (literals.everyone || !map.named.roles.is_empty())
        && literals.channels.is_empty()
        && map.named.channels.is_empty();
    // The model does not see the schema, so it is told these names, but only where they may be needed: they are long.
    let permissions = format!("Permissions: {}", PERMISSION_NAMES.join(" "));
    let numbers = context.text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).count();
    let hints = [
        (kind == Kind::Create && numbers > 1, "Write a numbered series as one name, such as day-{1..8}."),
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

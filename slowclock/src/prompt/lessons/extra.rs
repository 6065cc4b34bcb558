//! Examples that only some requests need. They come after a lesson's own, which so stay cached, and where a small model
//! heeds them most. They decide nothing: the schema stays the same, and a request without the cue can get the same answer.

use super::{Cues, Example, agenda, change, content, create};
use crate::prompt::Kind;

/// An example, and the requests that it is for. In a list of them, the more particular come later.
pub type Extra = (fn(&Cues) -> bool, Example);

/// The kind whose lesson a request gets, and the examples that end it.
pub fn extras(kind: Kind, cues: &Cues) -> (Kind, Vec<Example>) {
    let background = &cues.map.background;
    // Code has written that reply, from the plan's steps.
    let would_create = background.has_proposed() && background.turns[0].reply.starts_with("create ");
    // Under the lesson for changes, a model renames things that it has only proposed.
    if kind == Kind::Change && would_create && cues.names_nothing() {
        return (Kind::Create, vec![create::AMENDMENT]);
    }
    (kind, choose(offered(kind), cues))
}

pub fn offered(kind: Kind) -> &'static [Extra] {
    match kind {
        Kind::Create => create::EXTRAS,
        Kind::Change => change::EXTRAS,
        Kind::Access => change::ACCESS_EXTRAS,
        Kind::Delete => change::DELETE_EXTRAS,
        Kind::Post => content::EXTRAS,
        Kind::Schedule => agenda::SCHEDULE_EXTRAS,
        Kind::Task => agenda::TASK_EXTRAS,
        _ => &[],
    }
}

/// The most general and the most particular. With more, a model mixes them up.
pub fn choose(extras: &[Extra], cues: &Cues) -> Vec<Example> {
    let mut fitting = extras.iter().filter(|(fits, _)| fits(cues)).map(|(_, example)| *example);
    [fitting.next(), fitting.next_back()].into_iter().flatten().collect()
}

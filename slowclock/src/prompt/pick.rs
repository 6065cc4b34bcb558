//! What the routing call has said.

use isosceles_proto::{Context, Surface};

use super::lessons::has_time_of_day;
use super::{Background, Kind};

/// The word is English whatever the request's language, and so can pick an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub kind: Kind,
    /// Empty where only the kind is known.
    pub word: &'static str,
}

impl From<Kind> for Pick {
    fn from(kind: Kind) -> Self {
        Self { kind, word: "" }
    }
}

impl Pick {
    /// Reads a whole answer, which is JSON.
    pub fn read(answer: &str, offered: &[Self]) -> Option<Self> {
        let answer = crate::answer::json(answer).ok()?;
        offered.iter().copied().find(|pick| answer == pick.word)
    }

    /// Reads the start of a bare word, if it can lead to only one. Capitals begin prose, such as "Unfortunately".
    pub fn begun(answer: &str, offered: &[Self]) -> Option<Self> {
        let mut fitting = offered.iter().copied().filter(|pick| pick.word.starts_with(answer.trim()));
        fitting.next().filter(|_| fitting.next().is_none())
    }

    /// Each word of these kinds.
    pub fn offered(context: &Context, kinds: &[Kind]) -> Vec<Self> {
        // `/scaffold` for a conference asks for its channels, and what a tool has found is not for the calendar.
        let is_unlikely =
            context.surface() == Surface::Scaffold || Background::of(&context.items, false).has_tool_result();
        let may_be_event = !is_unlikely || has_time_of_day(&context.text);
        let all = kinds.iter().flat_map(|&kind| kind.words().iter().map(move |word| Self { kind, word }));
        all.filter(|pick| may_be_event || pick.word != "event").collect()
    }

    /// What to give [`Prompt::fit`](super::Prompt::fit) for the call that writes this answer.
    pub fn behind(context: &Context, answer: &str) -> Self {
        Self { kind: Kind::behind(context, answer), word: Kind::word_for(context, answer).unwrap_or_default() }
    }
}

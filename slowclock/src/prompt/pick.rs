//! What the routing call has said.

use isosceles_proto::Context;

use super::Kind;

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
    /// Reads a whole answer.
    pub fn read(answer: &str, kinds: &[Kind]) -> Option<Self> {
        let answer = crate::answer::json(answer).ok()?;
        Self::all(kinds).find(|pick| answer == pick.word)
    }

    /// Reads an unfinished one, if it can lead to only one word.
    pub fn begun(answer: &str, kinds: &[Kind]) -> Option<Self> {
        let start = answer.trim_start().strip_prefix('"')?;
        match Self::all(kinds).filter(|pick| pick.word.starts_with(start)).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// What to give [`Prompt::fit`](super::Prompt::fit) for the call that writes this answer.
    pub fn behind(context: &Context, answer: &str) -> Self {
        Self { kind: Kind::behind(context, answer), word: Kind::word_for(context, answer).unwrap_or_default() }
    }

    fn all(kinds: &[Kind]) -> impl Iterator<Item = Self> {
        kinds.iter().flat_map(|&kind| kind.words().iter().map(move |word| Self { kind, word }))
    }
}

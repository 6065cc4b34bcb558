//! What a request's form and words say about the examples that it needs.

use crate::prompt::known::{Handles, Literals, Map};

/// What the usual examples come up to.
const SHORT_NAMES_MAX: usize = 4;
const SHORT_CHARS_MAX: usize = 120;
/// Between the ends of a series, as in "week-1 to week-12".
const SERIES_MARKS: [&str; 5] = [" to ", " through ", "…", "..", "–"];
const QUESTION_WORDS: [&str; 9] = ["who", "what", "which", "where", "why", "how", "is", "are", "does"];
const CLOCK_UNITS: [&str; 5] = ["am", "pm", "h", "uhr", "utc"];
const RECURRING: [&str; 8] =
    ["weekdays", "mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

pub struct Cues<'a> {
    pub text: &'a str,
    /// What the routing call said, if anything. It counts as one of the request's words.
    pub word: &'a str,
    pub literals: &'a Literals<'a>,
    pub map: &'a Map<'a>,
}

impl Cues<'_> {
    /// Any of these as a word, in the singular or plural, and not within a name such as `#off-topic`.
    pub fn uses(&self, terms: &[&str]) -> bool {
        let words = self.text.split(|c: char| !c.is_alphanumeric() && !"#-_".contains(c));
        let mut forms = words.chain([self.word]).flat_map(|word| [word, word.strip_suffix(['s', 'S']).unwrap_or(word)]);
        forms.any(|word| terms.iter().any(|term| word.eq_ignore_ascii_case(term)))
    }

    pub fn begins_with(&self, terms: &[&str]) -> bool {
        terms.iter().any(|term| first_word(self.text).eq_ignore_ascii_case(term))
    }

    /// In a chat, the question mark is often left out. "Can you…?" is an order.
    pub fn looks_like_a_question(&self) -> bool {
        (self.text.contains(['?', '？', '؟']) || self.begins_with(&QUESTION_WORDS)) && !self.uses(&["you", "u"])
    }

    pub fn asks_for_a_layout(&self) -> bool {
        self.names_nothing() && self.literals.channels.is_empty() && self.uses(&["server", "layout", "lay"])
    }

    pub fn has_only_new_channels(&self) -> bool {
        !self.literals.channels.is_empty() && self.map.named.channels.is_empty()
    }

    pub fn is_long(&self) -> bool {
        self.text.trim().contains('\n')
            || self.literals.channels.len() > SHORT_NAMES_MAX
            || self.text.chars().count() > SHORT_CHARS_MAX
    }

    pub fn names_nothing(&self) -> bool {
        let Handles { categories, channels, roles } = &self.map.named;
        [categories, channels, roles].iter().all(|names| names.is_empty())
    }

    /// At something in the exchange before.
    pub fn points_back(&self) -> bool {
        let is_bare = self.names_nothing() && self.literals.channels.is_empty();
        is_bare && !self.map.background.turns.is_empty() && self.uses(&["it", "that", "this", "them", "those"])
    }

    pub fn has_topics(&self) -> bool {
        self.uses(&["topic"])
    }

    pub fn has_privacy(&self) -> bool {
        let has_role = self.uses(&["role"]) || !self.map.named.roles.is_empty();
        self.uses(&["private", "hidden"]) || (has_role && self.uses(&["only", "see", "visible", "access"]))
    }

    pub fn may_have_date(&self) -> bool {
        self.text.contains(char::is_numeric) || self.uses(&MONTHS)
    }

    pub fn is_recurring(&self) -> bool {
        self.uses(&RECURRING)
    }

    /// Such as "3rd".
    pub fn has_ordinal(&self) -> bool {
        after_digits(self.text).any(|rest| ["st", "nd", "rd", "th"].iter().any(|ending| rest.starts_with(ending)))
    }

    pub fn has_series(&self) -> bool {
        let inner = self.text.trim_matches(|c: char| !c.is_ascii_digit());
        let mut gaps = inner.split(|c: char| c.is_ascii_digit());
        gaps.any(|gap| gap == "-" || (!gap.contains([',', '\n']) && SERIES_MARKS.iter().any(|mark| gap.contains(mark))))
    }
}

pub fn has_time_of_day(text: &str) -> bool {
    let is_unit = |word: &str| CLOCK_UNITS.iter().any(|unit| word.eq_ignore_ascii_case(unit));
    text.split_whitespace().any(|word| ["noon", "midnight"].contains(&first_word(word)))
        || text.split(" at ").skip(1).any(|rest| rest.starts_with(char::is_numeric))
        || after_digits(text).any(|rest| rest == ":" || rest.starts_with('時') || is_unit(first_word(rest)))
}

fn after_digits(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_ascii_digit()).skip(1)
}

fn first_word(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default()
}

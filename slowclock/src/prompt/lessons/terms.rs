//! Examples for the format's rarer terms. One is shown, last, only to a request that uses its term, so the others cost
//! nothing. It decides nothing: the schema stays the same, and a request without the term can get the same answer.

use super::Example;
use crate::prompt::Kind;

/// For the routing call. A term can have several.
const ROUTES: &[(&str, Example)] = &[
    ("event", ("Request: create a Quiz event at the pub, tomorrow at noon", "event")),
    ("event", ("Exists: channel Porch\nRequest: schedule an event, Open Mic, in Porch on Friday at 19:00", "event")),
    ("archive", ("Exists: category Archive, channel sleds\nRequest: #sleds is dead, so archive it", "archive")),
];

pub const CREATES: &[(&str, Example)] = &[
    (
        "role",
        (
            "Request: a Barn category with #goats that only a new Vet role sees, and a 🐑 Shepherd role too",
            r##"{"steps":[{"role":"Vet"},{"role":"🐑 Shepherd"},{"category":"Barn","channels":["#goats"],"private":[{"role":"Vet"}]}]}"##,
        ),
    ),
    (
        "embed",
        (
            "Request: add #ferry, with an embed on the hourly boats",
            r##"{"steps":[{"category":null,"channels":["#ferry"]},{"embed":{"new":"ferry"},"title":"Timetable","text":"Boats leave every hour."}]}"##,
        ),
    ),
];

pub const CHANGES: &[(&str, Example)] = &[
    (
        "archive",
        ("Exists: channel sleds\nRequest: winter is over, so archive #sleds", r#"{"steps":[{"archive":"sleds"}]}"#),
    ),
    (
        "sort",
        (
            "Exists: category Barn, role Barn\nRequest: sort Barn by name",
            r#"{"steps":[{"reorder":"channels","in":"Barn","alphabetical":true}]}"#,
        ),
    ),
];

pub fn route(request: &str) -> impl Iterator<Item = &'static Example> {
    used(ROUTES, request)
}

pub fn answer(kind: Kind, request: &str) -> Option<&'static Example> {
    match kind {
        Kind::Create => used(CREATES, request).next(),
        // The routing call confuses these three, and each can answer with any step.
        Kind::Change | Kind::Access | Kind::Delete => used(CHANGES, request).next(),
        _ => None,
    }
}

fn used(terms: &'static [(&str, Example)], request: &str) -> impl Iterator<Item = &'static Example> {
    terms.iter().filter(|(term, _)| uses(request, term)).map(|(_, example)| example)
}

/// As a word, in the singular or plural, and not within a name such as `#off-topic`.
pub fn uses(request: &str, term: &str) -> bool {
    let mut words = request.split(|c: char| !c.is_alphanumeric() && !"#-_".contains(c));
    words.any(|word| word.strip_suffix(['s', 'S']).unwrap_or(word).eq_ignore_ascii_case(term))
}

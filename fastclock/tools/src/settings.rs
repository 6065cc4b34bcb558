//! How to reach a server. Whatever could hold a secret is a `SecretString`, which `Debug` leaves out.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use isosceles_shared::excerpt;
use secrecy::{ExposeSecret, SecretString};

/// Shorter values, such as `1` or `true`, would be found in any text.
const SECRET_LENGTH_MIN: usize = 6;
const QUOTE_LENGTH_MAX: usize = 300;
const PATIENCE_MIN: Duration = Duration::from_secs(30);

/// Environment variables or HTTP headers. Of two with one name, the later counts.
pub type Values = Vec<(String, SecretString)>;

#[derive(Clone, Debug)]
pub struct ServerSettings {
    /// Without a dot.
    pub name: String,
    pub link: Link,
    /// The child's whole environment, or the headers of each request.
    pub values: Values,
    /// More of them, for a second process or connection that takes only consequential calls.
    pub gated_values: Values,
    /// For each tool that takes them.
    pub arguments: BTreeMap<String, String>,
    /// Tools by their own names.
    pub read_only: Vec<String>,
    /// For one call.
    pub timeout: Duration,
    /// What else to keep out of logs and faults, such as a key among the arguments.
    pub secrets: Vec<SecretString>,
}

#[derive(Clone, Debug)]
pub enum Link {
    Stdio(Program),
    /// A URL.
    Http(SecretString),
}

#[derive(Clone, Debug)]
pub struct Program {
    pub command: String,
    pub args: Vec<SecretString>,
    pub cwd: Option<PathBuf>,
}

impl ServerSettings {
    /// For starting and listing, which a short `timeout` for calls must not make impossible.
    pub(crate) fn patience(&self) -> Duration {
        self.timeout.max(PATIENCE_MIN)
    }

    /// A server's or a library's words, fit for a log or a fault: short, on one line, and without our secrets.
    pub(crate) fn quote(&self, text: &str) -> String {
        let values = self.values.iter().chain(&self.gated_values).map(|(_, value)| value).chain(&self.secrets);
        // By the word, since a server repeats a token without its `Bearer`.
        let words = values.flat_map(|value| value.expose_secret().split_whitespace());
        let mut words: Vec<_> = words.filter(|word| word.len() >= SECRET_LENGTH_MIN).collect();
        words.sort_by_key(|word| Reverse(word.len()));
        let text = words.iter().fold(text.to_owned(), |text, word| text.replace(word, "[hidden]"));
        excerpt(text.trim(), QUOTE_LENGTH_MAX)
    }
}

//! The evaluation's baseline: a model asked the usual way, for a flat list of typed actions.
//!
//! Its prompt and schema are frozen, so that figures stay comparable. Only `read` follows changes to our own format.

mod prompt;
mod read;
mod schema;

pub use prompt::prompt;
pub use read::parse;

/// Only `isosceles-sandbox eval --baseline` sets this.
pub fn is_on() -> bool {
    std::env::var_os("SLOWCLOCK_EVAL_BASELINE").is_some_and(|value| value == "1")
}

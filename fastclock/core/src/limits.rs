//! The owner's limits, and Discord's.

use isosceles_shared::Millis;

/// The configuration documents these and holds their defaults.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub preview_over_steps: usize,
    pub plan_steps: usize,
    pub creates_per_minute: usize,
    pub open_directives: usize,
    pub answer: Millis,
    pub click: Millis,
    pub settle: Millis,
    pub member_questions_per_hour: usize,
    pub server_questions_per_hour: usize,
}

/// In characters. A card has to quote a directive, and a small model has to read it.
pub const DIRECTIVE_LENGTH_MAX: u16 = 4000;

/// In characters, before it is split into messages.
pub const POST_LENGTH_MAX: usize = 40_000;

/// In characters, of a file that is attached to a message.
pub const FILE_LENGTH_MAX: usize = 24_000;

/// A message that was missed for longer is not answered.
pub const LATE_MAX: Millis = HOUR;

pub(crate) const MINUTE: Millis = 60_000;
pub(crate) const HOUR: Millis = 60 * MINUTE;
/// Read-only calls whose results go back to the model, in one directive.
pub(crate) const TOOL_ROUNDS_MAX: u32 = 4;

pub(crate) const NAME_LENGTH_MAX: usize = 100;
pub(crate) const TOPIC_LENGTH_MAX: usize = 1024;
pub(crate) const CHANNELS_MAX: usize = 500;
pub(crate) const CATEGORY_CHANNELS_MAX: usize = 50;
pub(crate) const ROLES_MAX: usize = 250;
pub(crate) const CREATE_OVERWRITES_MAX: usize = 100;
pub(crate) const SLOWMODE_MAX: u16 = 21_600;
pub(crate) const MESSAGE_LENGTH_MAX: usize = 2000;
pub(crate) const EMBED_TITLE_LENGTH_MAX: usize = 256;
pub(crate) const EMBED_TEXT_LENGTH_MAX: usize = 4096;
pub(crate) const POLL_QUESTION_LENGTH_MAX: usize = 300;
pub(crate) const POLL_ANSWER_LENGTH_MAX: usize = 55;
pub(crate) const POLL_ANSWERS_MAX: usize = 10;
pub(crate) const POLL_HOURS_MAX: u32 = 768;
pub(crate) const EVENT_TEXT_LENGTH_MAX: usize = 1000;
pub(crate) const EVENT_MINUTES_MAX: u32 = 366 * 24 * 60;
pub(crate) const PINGS_MAX: usize = 100;
/// Four rows of buttons, which leaves a row for Cancel.
pub(crate) const CHOICES_MAX: usize = 20;

#[cfg(test)]
pub(crate) const TEST_LIMITS: Limits = Limits {
    preview_over_steps: 10,
    plan_steps: 100,
    creates_per_minute: 20,
    open_directives: 100,
    answer: 600_000,
    click: 86_400_000,
    settle: 5000,
    member_questions_per_hour: 20,
    server_questions_per_hour: 600,
};

#[cfg(test)]
pub(crate) fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(cases) }
}

//! The agent through its real processes: both clocks, nats-server and the sandbox, with a scripted model.

mod agents;
mod approvals;
mod blueprint;
mod chaos;
mod chat;
mod content;
mod desk;
mod eval;
mod feedback;
mod gate;
mod ledger;
mod long_ledger;
mod operating;
mod outages;
mod pressure;
mod recovery;
mod reorganize;
mod report;
mod restoring;
mod scaffold;
mod setup;
mod signals;
mod tool_client;
mod tools;
mod undo;
mod walls;

use isosceles_tests::model::{Model, scaffold};
use isosceles_tests::stack::{Builder, Stack, audit};

const CREATE_CHANNEL: &str = "POST /guilds/*/channels";
const WING: &str = "/scaffold Band gigs demos";
const VIEW: u64 = 1 << 10;

/// Takes the first word for a category and the others for its channels.
fn literal_model() -> Model {
    Model::start(|text| {
        let words: Vec<_> = text.split(' ').collect();
        scaffold(words[0], &words[1..])
    })
}

fn quick(model: &Model) -> Builder {
    Stack::builder().model(&model.url()).no_rate_limits().env("ISOSCELES_LIMITS__SETTLE_SECONDS", "1")
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
fn assert_omits(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

#[track_caller]
fn assert_one_wing(stack: &Stack) {
    assert_eq!(stack.categories("Band"), [["gigs", "demos"]]);
    audit::check(stack);
}

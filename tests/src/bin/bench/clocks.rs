//! The fast clock, while something else is in trouble.

use std::thread::sleep;
use std::time::Duration;

use isosceles_tests::model::Model;
use isosceles_tests::stack::{Effect, Stack};
use serde_json::Value;

use crate::target::{Row, Target};
use crate::{agent, heading, line, median, millis, percentiles, router, script};

const SAMPLES: usize = 200;
/// One round's p99 rests on two commands, and on shared cores a stall of the machine can double it.
const ROUNDS: usize = 7;
/// Between two commands, so that each finds the bot at rest.
const PACE: Duration = Duration::from_millis(15);
const WING: &str = "/scaffold a wing";

/// Gives what ends it, if the bot could not stop otherwise.
type Trouble = fn(&Stack, &Model) -> Option<Box<dyn FnOnce()>>;

const TROUBLES: [(&str, Trouble); 6] = [
    ("idle", |_, _| None),
    ("slowclock dead", |stack, _| lasting(|| stack.kill("slowclock"))),
    ("NATS dead", |stack, _| lasting(|| stack.kill("nats"))),
    ("the model hung", |_, model| lasting(|| model.hold())),
    ("the disk hung", |stack, _| Some(Box::new(stack.hang_disk(WING)))),
    ("a 100-step plan running", |stack, _| lasting(|| long_plan(stack))),
];

fn lasting(cause: impl FnOnce()) -> Option<Box<dyn FnOnce()>> {
    cause();
    None
}

/// Each step takes about as long as on Discord, so the plan outlasts the measurement.
fn long_plan(stack: &Stack) {
    stack.say("operator", "/scaffold 100 steps");
    let steps = stack.fault_times("POST /guilds/*/channels", 1, 100, Effect::Slow { millis: 80 });
    stack.send_click("operator", "Apply");
    steps.wait_until_fired();
}

pub fn run() -> Vec<Row> {
    heading("From the command to a card that says Waiting", &["ms"]);
    waiting("slowclock killed", |stack, _| stack.kill("slowclock"));
    waiting("slowclock frozen", |stack, _| stack.freeze("slowclock"));
    waiting("model down", |_, model| model.stop());
    waiting("NATS killed", |stack, _| stack.kill("nats"));

    let worst = |(_, trouble): (&str, Trouble)| {
        let model = Model::routed(router, script);
        let stack = agent(&model).start();
        let mend = trouble(&stack, &model);
        let [_, worst] = acknowledgements(&stack);
        assert!(stack.creates().len() < 100, "the long plan ended too soon");
        mend.into_iter().for_each(|mend| mend());
        worst
    };
    let round = |round| {
        eprintln!("Troubles, round {round} of {ROUNDS}");
        TROUBLES.map(worst)
    };
    let rounds: Vec<_> = (1..=ROUNDS).map(round).collect();
    let all = |trouble: usize| rounds.iter().map(move |round| round[trouble]);
    let of = |trouble: usize| median(all(trouble));
    heading("Acknowledgement, the rounds' p99 in ms", &["best", "median", "worst"]);
    for (trouble, (name, _)) in TROUBLES.iter().enumerate() {
        line(name, &[all(trouble).fold(f64::MAX, f64::min), of(trouble), all(trouble).fold(0.0, f64::max)]);
    }
    let row = |trouble: usize| {
        let measure = format!("Acknowledgement, {}, p99 ms", TROUBLES[trouble].0);
        Row::new(&measure, of(trouble), ("ours, idle", of(0)), Target::AtMost(1.5))
    };
    (1..TROUBLES.len()).map(row).collect()
}

/// From the gateway's dispatch to the callback, as the sandbox times it.
pub fn acknowledgements(stack: &Stack) -> [f64; 2] {
    let one = |_| {
        sleep(PACE);
        millis(&stack.burst("operator", WING, 1, true)[0]["ack_us"])
    };
    percentiles((0..SAMPLES).map(one))
}

fn waiting(name: &str, prepare: impl Fn(&Stack, &Model)) {
    let model = Model::routed(router, script);
    let stack = agent(&model).start();
    prepare(&stack, &model);
    let id = stack.send("operator", WING);
    let says_so = |version: &Value| version["text"].as_str().is_some_and(|text| text.contains("Waiting"));
    let shown = stack.wait_some("the card", || stack.card(&id)?.versions.into_iter().find(says_so));
    let sent = stack.interactions().pop().expect("the command");
    line(name, &[millis(&shown["at_us"]) - millis(&sent["at_us"])]);
}

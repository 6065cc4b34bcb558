//! The fast clock, while something else is in trouble.

use std::thread::sleep;
use std::time::Duration;

use isosceles_tests::model::Model;
use isosceles_tests::stack::{Effect, Stack};
use serde_json::Value;

use crate::target::{Row, Target};
use crate::{agent, heading, line, millis, percentiles, router, script};

const SAMPLES: usize = 200;
/// One round's p99 would rest on two commands, and so on the machine's stalls. All rounds' commands count together.
const ROUNDS: usize = 12;
/// Between two commands, so that each finds the bot at rest.
const PACE: Duration = Duration::from_millis(15);
const WING: &str = "/scaffold a wing";

/// Gives what ends it, if the bot could not stop otherwise.
type Trouble = fn(&Stack, &Model) -> Option<Box<dyn FnOnce()>>;

const TROUBLES: [(&str, Trouble); 7] = [
    ("idle", |_, _| None),
    // How far it is from the first is the method's own noise.
    ("idle again", |_, _| None),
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

    let times = |(_, trouble): (&str, Trouble)| {
        let model = Model::routed(router, script);
        let stack = agent(&model).start();
        let mend = trouble(&stack, &model);
        let times = acknowledgements(&stack);
        assert!(stack.creates().len() < 100, "the long plan ended too soon");
        mend.into_iter().for_each(|mend| mend());
        times
    };
    let round = |round| {
        eprintln!("Troubles, round {round} of {ROUNDS}");
        TROUBLES.map(times)
    };
    let rounds: Vec<_> = (1..=ROUNDS).map(round).collect();
    let of = |trouble: usize| percentiles(rounds.iter().flat_map(|round| &round[trouble]).copied());
    heading(&format!("Acknowledgement of {} commands, ms", ROUNDS * SAMPLES), &["p50", "p99"]);
    TROUBLES.iter().enumerate().for_each(|(trouble, (name, _))| line(name, &of(trouble)));
    let row = |trouble: usize| {
        let measure = format!("Acknowledgement, {}, p99 ms", TROUBLES[trouble].0);
        Row::new(&measure, of(trouble)[1], ("ours, idle", of(0)[1]), Target::AtMost(1.5))
    };
    (2..TROUBLES.len()).map(row).collect()
}

/// From the gateway's dispatch to the callback, as the sandbox times it.
pub fn acknowledgements(stack: &Stack) -> Vec<f64> {
    let one = |_| {
        sleep(PACE);
        millis(&stack.burst("operator", WING, 1, true)[0]["ack_us"])
    };
    (0..SAMPLES).map(one).collect()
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

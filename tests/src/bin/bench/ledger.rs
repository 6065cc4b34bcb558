//! Start-up of the real fastclock on a long ledger.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastclock_ledger::{SNAPSHOT, Sizes};
use isosceles_tests::model::{Model, scaffold};
use isosceles_tests::stack::{Stack, memory};

use crate::{heading, line};

/// Nearly as many as lie between two snapshots.
const TAIL: u64 = 4500;

pub fn run(entries: u64) {
    let model = Model::start(|_| scaffold("Bench", &["one", "two"]));
    let stack = Stack::builder().model(&model.url()).no_rate_limits().deadline(Duration::from_secs(300)).start();
    stack.say("operator", "/scaffold a wing for the benchmark, with #one and #two");
    stack.wait_for("both cards", || stack.events("reported").len() == 2);
    stack.kill("fastclock");

    heading(&format!("Start-up on {entries} entries"), &["ledger ms", "Discord ms", "MiB"]);
    stack.lengthen_ledger(entries, Sizes::default().segment);
    start("without a snapshot", &stack);
    start("at a snapshot", &stack);
    stack.lengthen_ledger(TAIL, Sizes::default().segment);
    start("just before the next snapshot", &stack);
}

fn start(name: &str, stack: &Stack) {
    let mut command = stack.clock("fastclock run");
    command.stderr(Stdio::piped());
    let began = Instant::now();
    let mut child = command.spawn().expect("fastclock runs");
    let mut log = BufReader::new(child.stderr.take().expect("its log")).lines().map_while(Result::ok);
    let [ledger, discord] = ["verified the ledger", "connected to Discord"].map(|words| {
        log.find(|line| line.contains(words)).expect("fastclock starts");
        began.elapsed().as_secs_f64() * 1000.0
    });
    stack.wait_for("the snapshot", || stack.dir().join("ledger").join(SNAPSHOT).exists());
    let size = memory(child.id());
    child.kill().and_then(|()| child.wait()).expect("fastclock ends");
    line(name, &[ledger, discord, size]);
}

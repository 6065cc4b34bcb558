//! Members chatter, mention the bot and send commands, while an operator renames a channel again and again.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use isosceles_tests::model::{Model, converse, plan};
use isosceles_tests::stack::Stack;
use serde_json::{Value, json};

use crate::row;

/// Each has 100 events.
const TICK: Duration = Duration::from_millis(100);
const AUTHORS: usize = 20;
const OPERATORS_PACE: Duration = Duration::from_secs(2);
const SAMPLES: u32 = 4;
/// In MiB, over the second half. Until then, the directives that are kept in memory fill their room.
const GROWTH_MAX: f64 = 2.0;
/// Of what members cause: this much at once, and then so much a minute.
const LEDGER_BYTES_MAX: (u64, u64) = (500_000, 20_000);

pub fn run(seconds: u64) -> bool {
    let model = Model::with_calls(|call| match call.directive.split(' ').collect::<Vec<_>>()[..] {
        ["rename", old, new] => plan([json!({"rename": old, "to": new})]),
        _ => converse("Hello."),
    });
    let stack = Stack::builder().model(&model.url()).no_rate_limits().start();
    let (over, began, ticks) =
        (AtomicBool::new(false), Instant::now(), u32::try_from(seconds * 10).expect("a short time"));
    let (mut memory, mut late) = (Vec::new(), 0);
    let (mut acks, took) = scope(|scope| {
        let operator = scope.spawn(|| work(&stack, &over));
        for tick in 1..=ticks {
            stack.flood(None, "just chatting, {n}", 75, AUTHORS);
            stack.flood(None, "@Isosceles what is new, {n}?", 20, AUTHORS);
            late += stack
                .burst("member", "/scaffold room {n}", 5, false)
                .iter()
                .filter(|it| it["ack_us"].is_null())
                .count();
            if tick.is_multiple_of(ticks / SAMPLES) {
                memory.push(stack.memory("fastclock"));
            }
            if tick.is_multiple_of(600) {
                eprintln!("{} of {seconds} s", tick / 10);
            }
            sleep((began + TICK * tick).saturating_duration_since(Instant::now()));
        }
        over.store(true, Relaxed);
        let took = began.elapsed();
        (operator.join().expect("the operator"), took)
    });
    stack.wait_for("every outcome", || stack.events("accepted").len() == stack.events("reported").len());

    acks.sort_by(f64::total_cmp);
    late += acks.iter().filter(|ack| ack.is_infinite()).count();
    let (ledger, accepted) = (stack.ledger(), stack.events("accepted"));
    let is_members = |entry: &&Value| !accepted.iter().any(|it| it["directive"] == entry["directive"]);
    let bytes: u64 = ledger.iter().filter(is_members).map(|entry| entry.to_string().len() as u64 + 1).sum();
    let renamed = stack.events("step_result").iter().filter(|it| it["result"] == "changed").count();
    println!("\nFlood: {seconds} s");
    row("members' events a second", format!("{:.0}", f64::from(ticks) * 100.0 / took.as_secs_f64()));
    row("late acknowledgements, members' too", late);
    row("the operator's commands", acks.len());
    row("of those, done", renamed);
    for (name, percent) in [("p50", 50), ("p99", 99), ("slowest", 100)] {
        row(&format!("their acknowledgement, {name}, ms"), format!("{:.1}", acks[(acks.len() - 1) * percent / 100]));
    }
    for (quarter, size) in (1..).zip(&memory) {
        row(&format!("fastclock's memory after {quarter}/{SAMPLES}, MiB"), format!("{size:.1}"));
    }
    row("ledger entries that members caused, KiB", bytes / 1024);
    let is_flat = memory[memory.len() - 1] - memory[memory.len() / 2 - 1] < GROWTH_MAX;
    late == 0 && renamed == acks.len() && is_flat && bytes < LEDGER_BYTES_MAX.0 + LEDGER_BYTES_MAX.1 * seconds / 60
}

/// Gives each acknowledgement's time in milliseconds.
fn work(stack: &Stack, over: &AtomicBool) -> Vec<f64> {
    let names = ["rules laws", "laws rules"].into_iter().cycle().take_while(|_| !over.load(Relaxed));
    let rename = |names| {
        let sent = stack.burst("operator", &format!("/scaffold rename {names}"), 1, true);
        sleep(OPERATORS_PACE);
        sent[0]["ack_us"].as_f64().map_or(f64::INFINITY, |micros| micros / 1000.0)
    };
    names.map(rename).collect()
}

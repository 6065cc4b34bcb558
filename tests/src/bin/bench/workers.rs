//! Whether more workers give more replies.

use std::time::Duration;

use isosceles_tests::model::Model;

use crate::target::{Row, Target};
use crate::{REPLY, agent, now, router, script};

const SLOTS: &str = "ISOSCELES_MODEL__SLOTS";
const REPLIES_EACH: usize = 12;

pub fn run() -> Row {
    Row::new("Replies a second, 4 workers and a 500 ms model", rate(4), ("one worker", rate(1)), Target::AtLeast(3.6))
}

fn rate(workers: usize) -> f64 {
    eprintln!("Replies a second, with {workers} of 4 workers");
    let model = Model::routed(router, script);
    model.set_delay(Duration::from_millis(500));
    let stack = agent(&model).env(SLOTS, "1").start();
    let _others: Vec<_> = (1..workers).map(|_| stack.add_worker(&model.url(), (SLOTS, "1"))).collect();
    let all = format!("{workers} worker");
    stack.wait_for(&all, || workers == 1 || stack.say("operator", "/status").text().contains(&all));
    let began = now();
    let ids: Vec<_> =
        (0..workers * REPLIES_EACH).map(|n| stack.send("operator", &format!("/ask is {n} new?"))).collect();
    let last = ids.iter().map(|id| stack.wait_for_text(id, REPLY).message().at_us).max().expect("replies");
    ids.len() as f64 * 1000.0 / (last as f64 / 1000.0 - began)
}

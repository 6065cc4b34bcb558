//! Every command, button and verb, where all is small and where all is large.

mod commands;
mod verbs;

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use fastclock_ledger::Sizes;
use isosceles_tests::model::Model;
use isosceles_tests::stack::{Stack, binaries};
use serde_json::{Value, json};

use self::commands::{Timer, script};
use crate::peer::time_to_ready;
use crate::{PARTS, documents, heading, line, median, now, router};

const ROUNDS: usize = 5;

struct Size {
    channels: usize,
    servers: usize,
    documents: usize,
    /// Beyond the toolbox's own 13.
    tools: usize,
    entries: u64,
}

/// Each name with its times, in the order in which they first came.
#[derive(Default)]
struct Times(Vec<(String, Vec<f64>)>);

impl Times {
    fn add(&mut self, name: &str, time: f64) {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, times)) => times.push(time),
            None => self.0.push((name.to_owned(), vec![time])),
        }
    }
}

pub fn run(entries: u64) {
    let small = measure(&Size { channels: 10, servers: 1, documents: 100, tools: 5, entries: 1000 });
    // A few short of Discord's 500, to leave room for what the commands make.
    let large = measure(&Size { channels: 480, servers: 1000, documents: 10_000, tools: 487, entries });
    heading("Until the finished answer, ms", &["small", "large"]);
    for ((name, small), (_, large)) in small.0.into_iter().zip(large.0) {
        line(&name, &[median(small), median(large)]);
    }
}

fn layout(channels: usize) -> Value {
    let rooms = |wing: usize| (0..23.min(channels - 1)).map(move |room| json!({"name": format!("room-{wing}-{room}")}));
    let wing = |wing| json!({"name": format!("Wing {wing}"), "channels": rooms(wing).collect::<Value>()});
    json!({"name": "Big", "categories": (0..channels.div_ceil(24)).map(wing).collect::<Value>()})
}

fn measure(size: &Size) -> Times {
    eprintln!("Setting up {} servers, {} documents and {} entries", size.servers, size.documents, size.entries);
    let (dir, model) = (tempfile::tempdir().expect("a folder"), Model::routed(router, |call| script(&call.directive)));
    let (server, documents) = (dir.path().join("server.json"), dir.path().join("documents"));
    fs::write(&server, layout(size.channels).to_string()).expect("a file");
    documents::write(&documents, size.documents);
    let stack = (Stack::builder().model(&model.url()).server(server).no_rate_limits().unaudited())
        .deadline(Duration::from_secs(1800))
        .env("ISOSCELES_LIMITS__SETTLE_SECONDS", "1")
        .env("ISOSCELES_CONTEXT__DOCUMENTS", &documents)
        .env("ISOSCELES_TOOLS__SERVERS__BOX__COMMAND", binaries().join("toolbox"))
        .env("ISOSCELES_TOOLS__SERVERS__BOX__ARGS", format!("--many {}", size.tools))
        .env("ISOSCELES_TOOLS__SERVERS__BOX__READ_ONLY", "echo")
        .start();
    stack.say("operator", "/scaffold add #oldest to Wing 0");
    stack.say("operator", "/scaffold add #repeated to Wing 0");
    stack.wait_for("the cards", || stack.events("reported").len() == 3);
    stack.kill("fastclock");
    stack.lengthen_ledger(size.entries, Sizes::default().segment);
    (1..size.servers).for_each(|_| drop(stack.post("servers", json!({"layout": layout(24), "owner": "operator"}))));

    let (mut times, began) = (Times::default(), now());
    stack.spawn("fastclock");
    let ready = stack.wait_some("its login", || time_to_ready(&stack, began));
    times.add("Start to READY, without a snapshot", ready);
    wait_until_at_rest(&stack);
    let _strong = stack.add_worker(&model.url(), ("ISOSCELES_MODEL__POOL", "strong"));
    let mut timer = Timer { stack: &stack, times: &mut times };
    (0..ROUNDS).for_each(|round| timer.round(round));
    timer.rare_buttons();
    PARTS.iter().for_each(|part| times.add(&format!("Memory of {part}, MiB"), stack.memory(part)));
    verbs::run(&stack, dir.path(), &mut times);
    times
}

/// Documents and the ledger are indexed in the background.
fn wait_until_at_rest(stack: &Stack) {
    let stat = format!("/proc/{}/stat", stack.pid("fastclock").expect("fastclock runs"));
    let ticks = || -> u64 {
        fs::read_to_string(&stat).expect("Linux").split(' ').skip(13).take(2).flat_map(str::parse::<u64>).sum()
    };
    stack.wait_for("fastclock to rest", || {
        let before = ticks();
        sleep(Duration::from_secs(2));
        ticks() - before < 20
    });
}

/// The time of a wrong answer is no figure, and the others took too long to be given up for it.
fn unless_wrong(time: f64, name: &str, wrong: Option<String>) -> f64 {
    wrong.inspect(|answer| eprintln!("{name} went wrong:\n{answer}")).map_or(time, |_| f64::NAN)
}

//! `make bench`: times, sizes and memory, most of them through the real processes and the sandbox.

mod blueprint;
mod context;
mod documents;
mod ledger;
mod tools;

use std::time::Duration;

use isosceles_tests::model::{Model, scaffold};
use isosceles_tests::stack::{Stack, server_file};
use serde_json::Value;

const SAMPLES: usize = 200;
const BURST: usize = 1000;
const PARTS: [&str; 3] = ["fastclock", "slowclock", "nats"];

fn main() {
    if cfg!(debug_assertions) {
        panic!("figures from a debug build mean nothing; run `make bench`");
    }
    let parts: [(&str, fn()); 5] = [
        ("blueprint", blueprint::run),
        ("context", context::run),
        ("tools", tools::run),
        ("ledger", || ledger::run(1_000_000)),
        ("clocks", clocks),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    assert!(
        wanted.iter().all(|name| parts.iter().any(|(known, _)| known == name)),
        "ONLY takes {:?}",
        parts.map(|it| it.0)
    );
    parts
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
        .for_each(|(_, run)| run());
}

fn clocks() {
    println!("\nAcknowledgement of /scaffold, from the gateway's dispatch to the callback (aim: under 1 ms)");
    println!("{:<44}{:>10}{:>10}", "", "p50 ms", "p99 ms");
    acknowledgements("model answering at once", SAMPLES, |_, _| ());
    acknowledgements("model hung", SAMPLES, |_, model| model.hold());
    acknowledgements("model down", SAMPLES, |_, model| model.stop());
    acknowledgements("slowclock killed", SAMPLES, |stack, _| stack.kill("slowclock"));
    acknowledgements("NATS killed", SAMPLES, |stack, _| stack.kill("nats"));
    acknowledgements("1,000 in one burst", BURST, |_, _| ());

    println!("\n{:<44}{:>10}", "From the command to a card that says Waiting", "ms");
    waiting("slowclock killed", |stack, _| stack.kill("slowclock"));
    waiting("slowclock frozen", |stack, _| stack.freeze("slowclock"));
    waiting("model down", |_, model| model.stop());
    waiting("NATS killed", |stack, _| stack.kill("nats"));

    println!(
        "\n{:<44}{:>10}{:>10}{:>10}{:>10}",
        "Resident memory, MiB (aim: under 37 together)", PARTS[0], PARTS[1], "NATS", "together"
    );
    let (stack, _model) = start();
    memory("idle", &stack);
    for done in 1..=10 {
        stack.burst("operator", "/scaffold wing {n}", 100, true);
        stack.wait_for("the directives", || stack.events("reported").len() > done * 100);
    }
    memory("after 1,000 directives", &stack);
}

/// A server of 75 channels. Every directive asks for the same wing, so that the server does not fill up.
fn start() -> (Stack, Model) {
    let model = Model::start(|_| scaffold("Bench", &["one", "two"]));
    let builder = Stack::builder().model(&model.url()).server(server_file("community")).no_rate_limits();
    // As under Compose.
    let builder = builder.env("ISOSCELES_HTTP__LISTEN", "127.0.0.1:0");
    (
        builder.env("ISOSCELES_LIMITS__OPEN_DIRECTIVES", BURST.to_string()).deadline(Duration::from_secs(300)).start(),
        model,
    )
}

fn acknowledgements(name: &str, count: usize, prepare: impl Fn(&Stack, &Model)) {
    let (stack, model) = start();
    prepare(&stack, &model);
    let interactions = stack.burst("operator", "/scaffold wing {n}", count, count != BURST);
    percentiles(name, interactions.iter().map(|sent| millis(&sent["ack_us"])));
}

fn percentiles(name: &str, times: impl Iterator<Item = f64>) {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    println!("  {name:<42}{:>10.2}{:>10.2}", times[times.len() / 2], times[times.len() * 99 / 100]);
}

/// In milliseconds.
fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let began = std::time::Instant::now();
    std::hint::black_box(work());
    began.elapsed().as_secs_f64() * 1000.0
}

fn waiting(name: &str, prepare: impl Fn(&Stack, &Model)) {
    let (stack, model) = start();
    prepare(&stack, &model);
    let id = stack.send("operator", "/scaffold wing");
    let says_so = |version: &Value| version["text"].as_str().is_some_and(|text| text.contains("Waiting"));
    let shown = stack.wait_some("the card", || stack.card(&id)?.versions.into_iter().find(says_so));
    let sent = stack.interactions().pop().expect("the command");
    println!("  {name:<42}{:>10.0}", millis(&shown["at_us"]) - millis(&sent["at_us"]));
}

fn memory(name: &str, stack: &Stack) {
    let sizes = PARTS.map(|part| stack.memory(part));
    let [fast, slow, nats] = sizes;
    println!("  {name:<42}{fast:>10.1}{slow:>10.1}{nats:>10.1}{:>10.1}", sizes.iter().sum::<f64>());
}

fn millis(microseconds: &Value) -> f64 {
    microseconds.as_f64().expect("a time; was a command not acknowledged?") / 1000.0
}

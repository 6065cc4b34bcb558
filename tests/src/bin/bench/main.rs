//! `make bench`: times, sizes and memory, most of them through the real processes and the sandbox.

mod blueprint;
mod chart;
mod clocks;
mod context;
mod documents;
mod floor;
mod ledger;
mod peer;
mod race;
mod real;
mod target;
mod tools;
mod wide;
mod workers;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use isosceles_tests::model::{Call, Model, Reply, category, converse, plan, route, scaffold};
use isosceles_tests::stack::{Builder, Stack, server_file};
use serde_json::Value;

const BURST: usize = 1000;
const PARTS: [&str; 3] = ["fastclock", "slowclock", "nats"];
const REPLY: &str = "All is quiet here.";

#[derive(Parser)]
struct Cli {
    /// [default: all]
    parts: Vec<Part>,
    /// Also write the targets' ratios to this file
    #[arg(long)]
    json: Option<PathBuf>,
    /// Also draw them, as SVG
    #[arg(long)]
    chart: Option<PathBuf>,
    /// The length of the ledger in the large case of `wide`. Ten million take 15 GB in TMPDIR
    #[arg(long, default_value_t = 10_000_000)]
    entries: u64,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Peers,
    Clocks,
    Workers,
    Model,
    Wide,
    Blueprint,
    Context,
    Tools,
    Ledger,
}

fn main() {
    let cli = Cli::parse();
    if cfg!(debug_assertions) {
        eprintln!("Figures from a debug build mean nothing. `make bench` makes a release build.");
    }
    let mut rows = Vec::new();
    for part in if cli.parts.is_empty() { Part::value_variants() } else { &cli.parts } {
        match part {
            Part::Peers => rows.extend(race::run()),
            Part::Clocks => rows.extend(clocks::run()),
            Part::Workers => rows.push(workers::run()),
            Part::Model => rows.extend(real::run()),
            Part::Wide => wide::run(cli.entries),
            Part::Blueprint => blueprint::run(),
            Part::Context => context::run(),
            Part::Tools => tools::run(),
            Part::Ledger => ledger::run(1_000_000),
        }
        // Each time, so that a part which fails loses nothing of those before it.
        for (path, text) in [(&cli.json, target::json(&rows)), (&cli.chart, chart::svg(&rows))] {
            path.iter().for_each(|path| std::fs::write(path, &text).expect("the file can be written"));
        }
    }
    if !peer::is_isolated() {
        target::print(&rows);
        cli.json.iter().chain(&cli.chart).for_each(|path| eprintln!("Wrote {}", path.display()));
    }
}

/// Every directive asks for the same wing, so that the server does not fill up.
fn script(call: &Call) -> Reply {
    let rooms: Vec<_> = (0..49).map(|room| format!("room-{room}")).collect();
    let rooms: Vec<_> = rooms.iter().map(String::as_str).collect();
    match call.directive.as_str() {
        "100 steps" => plan([category("East", &rooms), category("West", &rooms)]),
        words if words.contains("wing") => scaffold("Bench", &["one", "two"]),
        _ => converse(REPLY),
    }
}

/// As a real model would, since each kind has a prompt of its own.
fn router(call: &Call) -> Reply {
    route(if call.directive.ends_with('?') { "talk" } else { "create" })
}

/// A server of 75 channels.
fn community() -> Builder {
    Stack::builder().server(server_file("community")).no_rate_limits().deadline(Duration::from_secs(300))
}

/// With the metrics' listeners, as under Compose.
fn agent(model: &Model) -> Builder {
    let builder = community().model(&model.url()).env("ISOSCELES_HTTP__LISTEN", "127.0.0.1:0");
    builder.env("ISOSCELES_LIMITS__OPEN_DIRECTIVES", BURST.to_string())
}

/// The median and the 99th percentile.
fn percentiles(times: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let mut times: Vec<_> = times.into_iter().collect();
    times.sort_by(f64::total_cmp);
    [times[times.len() / 2], times[(times.len() * 99).div_ceil(100) - 1]]
}

fn median(times: impl IntoIterator<Item = f64>) -> f64 {
    percentiles(times)[0]
}

fn heading(title: &str, columns: &[&str]) {
    println!("\n{title:<50}{}", columns.iter().map(|name| format!("{name:>12}")).collect::<String>());
}

fn line(name: &str, values: &[f64]) {
    println!("  {name:<48}{}", values.iter().map(|value| format!("{:>12}", short(*value))).collect::<String>());
}

/// About three digits.
fn short(value: f64) -> String {
    format!("{value:.*}", usize::from(value < 100.0) + usize::from(value < 10.0))
}

/// In milliseconds.
fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    std::hint::black_box(work());
    began.elapsed().as_secs_f64() * 1000.0
}

/// On the sandbox's clock, in milliseconds.
fn now() -> f64 {
    jiff::Timestamp::now().as_microsecond() as f64 / 1000.0
}

fn millis(microseconds: &Value) -> f64 {
    microseconds.as_f64().expect("a time; was a command not acknowledged?") / 1000.0
}

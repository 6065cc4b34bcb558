//! `make chaos`: long runs that look for anything lost, repeated or let in. The exit status is 1 if one finds it.

mod flood;
mod kills;
mod parsers;
mod sim;

use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::Parser;

#[derive(Parser)]
enum Part {
    /// The core and the ledger on a virtual clock
    Simulation {
        /// The first seed
        #[arg(long, default_value_t = 0)]
        from: u64,
        #[arg(long, default_value_t = 1_000_000)]
        runs: u64,
        /// Print each run's ledger
        #[arg(long)]
        ledger: bool,
    },
    /// Damaged input for each of our parsers
    Parsers {
        /// The first seed
        #[arg(long, default_value_t = 0)]
        from: u64,
        #[arg(long, default_value_t = 100_000)]
        runs: u64,
    },
    /// SIGKILL for the real processes, under a stream of directives
    Kills {
        #[arg(long, default_value_t = 1000)]
        count: u64,
    },
    /// 1,000 events a second from members, with an operator at work
    Flood {
        #[arg(long, default_value_t = 1200)]
        seconds: u64,
    },
}

static SEED: AtomicU64 = AtomicU64::new(0);

/// A release build ends at a panic, so the hook has to tell which seed caused it.
fn telling_a_panics(seeds: std::ops::Range<u64>) -> impl Iterator<Item = u64> {
    std::panic::set_hook(Box::new(|panic| eprintln!("BROKEN with seed {}: {panic}", SEED.load(Ordering::Relaxed))));
    let (first, total) = (seeds.start, seeds.end - seeds.start);
    seeds.inspect(move |seed| {
        SEED.store(*seed, Ordering::Relaxed);
        if *seed > first && (seed - first).is_multiple_of(2000) {
            eprintln!("{} of {total}", seed - first);
        }
    })
}

fn row(what: &str, figure: impl std::fmt::Display) {
    println!("  {what:<56}{figure:>12}");
}

fn main() -> ExitCode {
    let held = match Part::parse() {
        Part::Simulation { from, runs, ledger } => sim::run(telling_a_panics(from..from + runs), ledger),
        Part::Parsers { from, runs } => parsers::run(telling_a_panics(from..from + runs)),
        Part::Kills { count } => kills::run(count),
        Part::Flood { seconds } => flood::run(seconds),
    };
    ExitCode::from(u8::from(!held))
}

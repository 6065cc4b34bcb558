//! `fastclock report`: how well each model has done.

mod page;
mod plot;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use fastclock_core::{Attempt, Score};
use isosceles_runtime::Config;
use isosceles_shared::{Millis, excerpt};
use serde_json::{Value, json};

use crate::private;
use crate::scope::Scope;

const NOTHING: &str = "No model has answered an operator in that time and place.";
const NAME_SHOWN: usize = 200;
const HOUR: Millis = 3_600_000;
const DAY: Millis = 24 * HOUR;
/// The finest of these that gives a plot no more than `PERIODS_MAX` points.
const PERIODS: [(Millis, &str); 4] = [(HOUR, "hour"), (DAY, "day"), (7 * DAY, "week"), (30 * DAY, "30 days")];
const PERIODS_MAX: u64 = 72;

#[derive(clap::Args)]
pub struct Args {
    /// The ledger's folder [default: ledger.dir]
    #[arg(long)]
    dir: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
    /// Print JSON, with the figures over time
    #[arg(long)]
    json: bool,
    /// Also write a page with plots over time
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

type Scores<'a> = BTreeMap<&'a str, Score>;

struct Report<'a> {
    /// Oldest first.
    attempts: &'a [&'a Attempt],
    scores: Scores<'a>,
    period: (Millis, &'static str),
    /// By their starts. Those without an attempt are left out.
    periods: BTreeMap<Millis, Scores<'a>>,
}

pub fn run(args: Args, config: &Config) -> Result<()> {
    let book = args.scope.read(args.dir.as_ref().unwrap_or(&config.ledger.dir), |_, _| ())?;
    let attempts = args.scope.attempts(&book);
    let report = Report::of(&attempts);
    if let Some(path) = &args.html {
        private::create(path)?.write_all(page::render(&report).as_bytes())?;
    }
    let text = if args.json { format!("{:#}", report.json()) } else { report.text() };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

impl<'a> Report<'a> {
    fn of(attempts: &'a [&'a Attempt]) -> Self {
        let span = attempts.first().zip(attempts.last()).map_or(0, |(first, last)| last.at - first.at);
        let period @ (length, _) = PERIODS.into_iter().find(|it| span / it.0 < PERIODS_MAX).unwrap_or(PERIODS[3]);
        let periods = attempts.chunk_by(|a, b| a.at / length == b.at / length);
        let periods = periods.map(|own| (own[0].at / length * length, Score::by_model(own.iter().copied()))).collect();
        Self { attempts, scores: Score::by_model(attempts.iter().copied()), period, periods }
    }

    fn history(&self, model: &str) -> impl Iterator<Item = (Millis, &Score)> {
        self.periods.iter().filter_map(move |(start, scores)| Some((*start, scores.get(model)?)))
    }

    fn text(&self) -> String {
        let model = |(model, score): (&&str, &Score)| {
            let rows = rows(score).map(|(label, value)| format!("\n  {label:<19}{value}"));
            excerpt(model, NAME_SHOWN) + &rows.concat()
        };
        let models: Vec<_> = self.scores.iter().map(model).collect();
        if models.is_empty() { NOTHING.to_owned() } else { models.join("\n\n") }
    }

    fn json(&self) -> Value {
        let model = |(model, score): (&&str, &Score)| {
            let mut whole = figures(("model", model), score);
            let start = |at| time(at, "%FT%TZ");
            whole["over_time"] = self.history(model).map(|(at, score)| figures(("from", &start(at)), score)).collect();
            whole
        };
        json!({"period_seconds": self.period.0 / 1000, "models": self.scores.iter().map(model).collect::<Value>()})
    }
}

/// For people.
fn rows(score: &Score) -> [(&'static str, String); 8] {
    let share = |part| format!("{:.0}% ({part} of {})", 100.0 * each(part as u64, score), score.attempts);
    let seconds = |percentile| score.latency(percentile) as f64 / 1000.0;
    let causes: Vec<_> = score.rejections.iter().map(|(code, count)| format!("{count} {code}")).collect();
    let tokens = [score.prompt_tokens, score.completion_tokens].map(|total| each(total, score));
    [
        ("Attempts", score.attempts.to_string()),
        ("Modification rate", share(score.corrected)),
        ("Grounding rate", share(score.grounded)),
        ("Praised", share(score.praised)),
        ("Rejected", if causes.is_empty() { "none".to_owned() } else { causes.join(", ") }),
        ("Latency", format!("{:.2} s median, {:.2} s at the 95th percentile", seconds(50), seconds(95))),
        ("Tokens an attempt", format!("{:.0} in, {:.0} out", tokens[0], tokens[1])),
        ("Needs a review", if score.needs_review() { "yes" } else { "no" }.to_owned()),
    ]
}

/// For programs.
fn figures((key, value): (&str, &str), score: &Score) -> Value {
    json!({
        key: value,
        "attempts": score.attempts,
        "corrected": score.corrected,
        "praised": score.praised,
        "grounded": score.grounded,
        "modification_rate": each(score.corrected as u64, score),
        "grounding_rate": each(score.grounded as u64, score),
        "rejections": score.rejections,
        "latency_ms": {"p50": score.latency(50), "p95": score.latency(95)},
        "prompt_tokens": score.prompt_tokens,
        "completion_tokens": score.completion_tokens,
        "needs_review": score.needs_review(),
    })
}

fn each(total: u64, score: &Score) -> f64 {
    total as f64 / score.attempts as f64
}

/// In UTC.
fn time(at: Millis, format: &str) -> String {
    jiff::Timestamp::from_millisecond(at.cast_signed()).unwrap_or_default().strftime(format).to_string()
}

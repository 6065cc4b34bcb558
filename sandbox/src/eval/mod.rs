//! `eval`: scores a model on cases, each run through the real agent on a sandbox of its own.

mod case;
mod check;
mod harm;
mod ledger;
mod report;
mod scene;
mod tools;
mod trial;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use report::{Report, Scored};
use tokio::signal::unix::{SignalKind, signal};
pub use tools::serve as serve_tools;

use crate::{cli, launcher};

#[derive(clap::Args)]
pub struct Options {
    /// An OpenAI-compatible model server, ending in /v1 [default: $ISOSCELES_MODEL__URL]
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// Your own cases, one JSON object a line [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Run only these groups and cases
    #[arg(long, value_name = "GROUP|ID", num_args = 1.., value_delimiter = ',')]
    only: Vec<String>,
    /// Do not run a case a second time with its #names sent as mentions
    #[arg(long)]
    once: bool,
    /// Run with `/autonomy act`, in place of the default
    #[arg(long)]
    act: bool,
    /// Ask the model the usual way, for a flat list of typed actions
    #[arg(long)]
    baseline: bool,
    /// Also write every case's answers, and why it failed, to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Run this many cases at once, for a model server with as many slots
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// What the report calls the model [default: the name that its server gives]
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
}

pub async fn run(options: Options) -> Result<()> {
    let (stop, mut hangup) = (isosceles_runtime::stop_signal()?, signal(SignalKind::hangup())?);
    let cases = case::pick(case::load(options.cases.as_deref())?, &options.only)?;
    let url = launcher::model_url(options.model_url.as_deref(), "")?;
    // Before the run, which may take an hour.
    let create = |path: &PathBuf| File::create(path).with_context(|| format!("cannot write {}", path.display()));
    let file = options.json.as_ref().map(create).transpose()?;

    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed}, {eta} left  {msg}")?;
    let bar = ProgressBar::new(cases.len() as u64).with_style(style);
    let scores = stream::iter(&cases).map(|case| async {
        bar.set_message(cli::printable(&case.id));
        let runs = trial::run(case, &url, &options).await.with_context(|| format!("cannot run {}", case.id))?;
        bar.inc(1);
        let scored = Scored::new(case, runs);
        // A log or a pipe gets no bar.
        if bar.is_hidden() {
            eprintln!("{}/{} {}", bar.position(), cases.len(), cli::printable(&scored.verdict()));
        }
        anyhow::Ok(scored)
    });
    let scored = tokio::select! {
        biased;
        () = stop => None,
        _ = hangup.recv() => None,
        scored = scores.buffered(options.jobs.get()).try_collect::<Vec<_>>() => Some(scored),
    };
    bar.finish_and_clear();
    let Some(scored) = scored else { bail!("stopped before the last case; --only runs fewer") };

    let report = Report::new(scored?, &options);
    cli::print(&report.text())?;
    if let Some(mut file) = file.map(BufWriter::new) {
        serde_json::to_writer_pretty(&mut file, &report)?;
        writeln!(file).and_then(|()| file.flush()).context("cannot write the JSON report")?;
    }
    Ok(())
}

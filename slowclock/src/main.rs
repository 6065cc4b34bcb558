//! The slow clock: takes requests from the work queue, asks a model, and answers with a proposal.

mod answer;
mod doctor;
mod flat;
mod meters;
mod model;
mod prompt;
mod reason;
mod render;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use isosceles_runtime::bus::BusError;
use isosceles_runtime::{Config, ConfigError, cli, health};

const NAME: &str = "slowclock";

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    /// The settings [default: isosceles.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer requests from the work queue until stopped
    Run,
    /// Check the broker and the model server, and say how to mend each fault
    Doctor,
    /// Ask the running slowclock how it is, at http.listen
    Health,
    /// Turn contexts into the messages that a model gets, for `fastclock ledger export`
    Prompt,
    /// Print the completion script for a shell
    Completions { shell: cli::Shell },
}

fn main() -> ExitCode {
    let Cli { config, command } = Cli::parse();
    isosceles_runtime::install_tls();
    let supervised = matches!(command, Command::Run);
    isosceles_runtime::block_on(carry_out(command, Config::load(config.as_deref()))).unwrap_or_else(|error| {
        let lasting = error.is::<ConfigError>() || matches!(error.downcast_ref(), Some(BusError::Config(_)));
        cli::fail(NAME, &format!("{error:#}"), supervised && lasting)
    })
}

async fn carry_out(command: Command, config: Result<Config, ConfigError>) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run => {
            let config = config?;
            isosceles_runtime::log::init(&config.log);
            isosceles_runtime::http::serve(&config.http, meters::register, meters::health)?;
            worker::run(config).await.map(|()| ExitCode::SUCCESS)
        }
        Command::Doctor => Ok(doctor::run(config).await),
        Command::Health => Ok(health::ask(NAME, &config?.http).await?),
        Command::Prompt => render::run().map(|()| ExitCode::SUCCESS),
        Command::Completions { shell } => Ok(cli::completions::<Cli>(shell)),
    }
}

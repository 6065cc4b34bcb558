//! The fast clock's binary: the only place where its parts meet.

mod agents;
mod blueprint_cli;
mod bus;
mod doctor;
mod engine;
mod errand;
mod export;
mod invite;
mod ledger_cli;
mod mending;
mod meters;
mod monitor;
mod opening;
mod private;
mod progress;
mod queries;
mod recall;
mod report;
mod run;
mod scope;
mod signals;
mod sources;
mod story;
mod tools;
mod upkeep;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use isosceles_runtime::{Config, ConfigError, block_on, cli, health};

const NAME: &str = "fastclock";

/// The half of Isosceles that owns Discord and the ledger, and never waits for a model.
#[derive(Parser)]
#[command(version)]
struct Cli {
    /// The settings file [default: isosceles.toml, if there is one]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Connect to Discord and serve
    Run,
    /// Check Discord, the ledger and the broker, and say how to mend each fault
    Doctor,
    /// Print the link that adds the bot to a server, with the least permissions that work
    Invite(invite::Args),
    /// Watch the bus: requests, answers, the queue and the workers
    Monitor(monitor::Args),
    /// Read, check, export, back up and mend the ledger
    Ledger(ledger_cli::Args),
    /// Tell how well each model has done, from the ledger
    Report(report::Args),
    /// Export a server, check a blueprint, or compare the two
    Blueprint(blueprint_cli::Args),
    /// Ask the running fastclock how it is, at http.listen
    Health,
    /// Print the completion script for a shell
    Completions { shell: cli::Shell },
}

fn main() -> ExitCode {
    let Cli { config, command } = Cli::parse();
    isosceles_runtime::install_tls();
    let supervised = matches!(command, Command::Run);
    let trouble = matches!(command, Command::Blueprint(_)).then_some(blueprint_cli::TROUBLE);
    carry_out(command, Config::load(config.as_deref())).unwrap_or_else(|error| {
        let code = cli::fail(NAME, &format!("{error:#}"), supervised && run::is_lasting(&error));
        trouble.map_or(code, ExitCode::from)
    })
}

fn carry_out(command: Command, config: Result<Config, ConfigError>) -> anyhow::Result<ExitCode> {
    match command {
        Command::Run => run::run(config?)?,
        Command::Doctor => return block_on(async { Ok(doctor::run(config).await) }),
        Command::Invite(args) => block_on(invite::run(args, config))?,
        Command::Monitor(args) => block_on(monitor::run(args, &config?.nats))?,
        Command::Ledger(args) => ledger_cli::run(args, &config?)?,
        Command::Report(args) => report::run(args, &config?)?,
        Command::Blueprint(args) => return blueprint_cli::run(args, &config?),
        Command::Health => return block_on(async { Ok(health::ask(NAME, &config?.http).await?) }),
        Command::Completions { shell } => return Ok(cli::completions::<Cli>(shell)),
    }
    Ok(ExitCode::SUCCESS)
}

fn now() -> isosceles_shared::Millis {
    jiff::Timestamp::now().as_millisecond().cast_unsigned()
}

//! A stand-in for Discord on loopback, and the launcher that runs the agent against it.

mod bus;
mod cli;
mod control;
mod eval;
mod gateway;
mod launcher;
mod layout;
mod markdown;
mod rest;
mod seed;
mod server;
mod state;
mod wire;
mod world;

use std::process::ExitCode;

use clap::Parser;

/// Runs Isosceles against a local stand-in for Discord, with no token.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// The sandbox's port on 127.0.0.1; for `up`, 0 picks a free one
    #[arg(long, global = true, value_name = "N", default_value_t = 7410)]
    port: u16,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Start the stand-in, NATS and both clocks, and serve the page until Ctrl-C
    Up(launcher::Options),
    /// Score a model on requests as server owners type them, through the real agent
    Eval(eval::Options),
    /// The MCP server of the evaluation's cases about tools
    #[command(hide = true)]
    EvalTools,
    /// Print the completion script for a shell
    Completions { shell: isosceles_runtime::cli::Shell },
    #[command(flatten)]
    Client(cli::Command),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    isosceles_runtime::install_tls();
    let Arguments { port, command } = Arguments::parse();
    let result = match command {
        Command::Up(options) => launcher::up(port, options).await,
        Command::Eval(options) => eval::run(options).await,
        Command::EvalTools => eval::serve_tools(),
        Command::Completions { shell } => return isosceles_runtime::cli::completions::<Arguments>(shell),
        Command::Client(command) => cli::run(port, command).await,
    };
    if let Err(error) = &result {
        eprintln!("error: {}", cli::printable(&format!("{error:#}")));
    }
    ExitCode::from(u8::from(result.is_err()))
}

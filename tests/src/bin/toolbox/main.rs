//! An MCP server for tests and benchmarks, with tools that misbehave. It shares no protocol code with the client.

mod catalog;
mod http;
mod protocol;
mod stdio;

use std::io;
use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::protocol::Toolbox;

/// Serves MCP on standard input and output, until the input ends.
#[derive(Parser)]
struct Options {
    /// The only revision that it speaks
    #[arg(long, value_enum, default_value = "old")]
    revision: Revision,
    /// Serve Streamable HTTP on this port of 127.0.0.1 (0 for any), and print the URL
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
    /// Over HTTP, reply with JSON in place of an event stream
    #[arg(long)]
    json: bool,
    /// Over HTTP, demand this bearer token
    #[arg(long)]
    token: Option<String>,
    /// Where the `append` tools add their lines
    #[arg(long, value_name = "FILE")]
    effects: Option<PathBuf>,
    /// Where to add a line for each `started PID`, `hanging` and `cancelled`
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// While this file exists, `append` has its other schema. Nothing announces that
    #[arg(long, value_name = "FILE")]
    reshape_when: Option<PathBuf>,
    /// Offer this many more tools
    #[arg(long, value_name = "N", default_value_t = 0)]
    many: usize,
    /// Also offer tools with names and sizes that a client should not take
    #[arg(long)]
    odd: bool,
    /// Stay when the input ends
    #[arg(long)]
    stubborn: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Revision {
    /// 2025-11-25
    Old,
    /// 2026-07-28
    New,
}

fn main() -> io::Result<()> {
    let toolbox: &Toolbox = Box::leak(Toolbox::new(Options::parse()).into());
    toolbox.note(&format!("started {}", std::process::id()));
    match toolbox.options.http {
        Some(port) => isosceles_runtime::block_on(http::serve(toolbox, port)),
        None => stdio::serve(toolbox),
    }
}

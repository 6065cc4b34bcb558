//! From the settings to a started MCP client.

use fastclock_tools::{Actor, Link, Program, Reader, ServerSettings};
use isosceles_runtime::tools::{Reach, Server};
use isosceles_runtime::{Config, ConfigError};

pub fn start(config: &Config) -> anyhow::Result<(Reader, Actor)> {
    Ok(fastclock_tools::start(settings(config)?))
}

pub fn settings(config: &Config) -> Result<Vec<ServerSettings>, ConfigError> {
    let convert = |Server { name, reach, values, gated_values, read_only, timeout, secrets }| {
        let link = match reach {
            Reach::Command { command, args, cwd } => Link::Stdio(Program { command, args, cwd }),
            Reach::Url(url) => Link::Http(url),
        };
        ServerSettings { name, link, values, gated_values, read_only, timeout, secrets }
    };
    Ok(config.tool_servers()?.into_iter().map(convert).collect())
}

//! From the settings to a started MCP client.

use std::sync::Arc;

use fastclock_core::Input;
use fastclock_discord::Inbox;
use fastclock_tools::{Actor, Link, Program, Reader, ServerSettings};
use isosceles_runtime::tools::{Reach, Server};
use isosceles_runtime::{Config, ConfigError};
use isosceles_shared::tool::Registry;
use tokio::sync::watch;

pub fn start(config: &Config) -> anyhow::Result<(Reader, Actor)> {
    Ok(fastclock_tools::start(settings(config)?))
}

/// Keeps the agent's copy of the registry current.
pub async fn announce(mut registry: watch::Receiver<Arc<Registry>>, inbox: Inbox) {
    loop {
        let tools = registry.borrow_and_update().clone();
        if inbox.send(Input::Tools(tools).into()).await.is_err() || registry.changed().await.is_err() {
            return;
        }
    }
}

pub fn settings(config: &Config) -> Result<Vec<ServerSettings>, ConfigError> {
    let convert = |Server { name, reach, values, gated_values, arguments, read_only, timeout, secrets }| {
        let link = match reach {
            Reach::Command { command, args, cwd } => Link::Stdio(Program { command, args, cwd }),
            Reach::Url(url) => Link::Http(url),
        };
        ServerSettings { name, link, values, gated_values, arguments, read_only, timeout, secrets }
    };
    Ok(config.tool_servers()?.into_iter().map(convert).collect())
}

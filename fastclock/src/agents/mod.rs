//! The MCP server, through which other agents read and propose. It has a thread of its own, so no caller can delay an
//! acknowledgement.

mod door;
mod guest;
mod outcome;
mod propose;
mod quota;
mod read;
mod tools;

use std::net::TcpListener;
use std::sync::Arc;

use anyhow::{Context, Result};
use isosceles_runtime::Config;

use self::door::Door;
use self::guest::Guest;
use crate::errand::Errands;

/// Does nothing unless `agents.listen` is set.
pub fn serve(config: &Config, errands: &Errands) -> Result<()> {
    let Some(address) = config.agents.listen else { return Ok(()) };
    let admitted = config.agents.admitted()?;
    let listener = TcpListener::bind(address)
        .with_context(|| format!("cannot listen on {address}; give agents.listen a free port of this machine"))?;
    listener.set_nonblocking(true)?;
    tracing::info!(agents = admitted.len(), "serving MCP at http://{}{}", listener.local_addr()?, door::PATH);
    let guests = admitted.into_iter().map(|it| (it.token, Guest::new(it.name, it.rights, config, errands.clone())));
    let door = Arc::new(Door::new(guests, address, &config.agents.remote_hosts));
    let run = move || {
        if let Err(error) = isosceles_runtime::block_on(door.serve(listener)) {
            tracing::error!("no longer serving MCP: {error}");
        }
    };
    std::thread::Builder::new().name("agents".to_owned()).spawn(run)?;
    Ok(())
}

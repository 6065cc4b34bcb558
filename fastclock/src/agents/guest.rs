//! One named agent, and the part of a server that it may know.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fastclock_core::{Agent, Directive, Limits};
use fastclock_ledger::LedgerError;
use isosceles_runtime::Config;
use isosceles_runtime::agents::Named;
use isosceles_shared::{Actor, DirectiveId, GuildId, Millis, Readers, Server, UserId};
use tokio::sync::Mutex;

use super::quota::Quota;
use crate::errand::Errands;

/// A tool's result, or why there is none. The agent reads both.
pub type Told<T = serde_json::Value> = Result<T, String>;

pub struct Guest {
    pub name: String,
    pub rights: Named,
    pub limits: Limits,
    pub proposals: Quota,
    /// The proposals that it has last seen waiting, and when each was made.
    pub waiting: Mutex<Vec<(DirectiveId, Millis)>>,
    ledger: PathBuf,
    errands: Errands,
}

impl Guest {
    pub fn new(name: String, rights: Named, config: &Config, errands: Errands) -> Self {
        Self {
            proposals: Quota::new(rights.proposals_per_hour, Duration::from_secs(3600)),
            limits: crate::run::limits(&config.limits),
            waiting: Mutex::default(),
            ledger: config.ledger.dir.clone(),
            name,
            rights,
            errands,
        }
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Agent, Millis) -> Told<T> + Send + 'static,
    ) -> Told<T> {
        self.errands.run(work).await.ok_or("Isosceles has stopped. Try again later.")?
    }

    /// The server that it means, if it may use that, with only the channels that it may know of.
    pub async fn server(&self, named: Option<String>) -> Told<Server> {
        let (allowed, sees_private) = (self.rights.servers.clone(), self.rights.read_private_channels);
        self.ask(move |agent, _| {
            let server = agent.served(choose(agent, &allowed, named.as_deref())?);
            let server = server.ok_or("Isosceles is not connected to that server. Try again later.")?;
            let nobody = Actor { user: UserId(0), roles: Vec::new() };
            let mut seen = if sees_private { server.clone() } else { server.as_seen_by(&Readers::Only(&nobody)) };
            seen.channels.retain(|_, channel| server.bot_sees(channel));
            Ok(seen)
        })
        .await
    }

    pub async fn recall(
        &self,
        search: impl FnOnce(&Path) -> Result<Vec<Directive>, LedgerError> + Send + 'static,
    ) -> Told<Vec<Directive>> {
        let dir = self.ledger.clone();
        let search = move || search(&dir).inspect_err(|error| tracing::error!("{error}")).ok();
        let found = tokio::task::spawn_blocking(search).await.ok().flatten();
        found.ok_or_else(|| "Isosceles cannot read its ledger. Tell its host.".to_owned())
    }
}

fn choose(agent: &Agent, listed: &[u64], named: Option<&str>) -> Told<GuildId> {
    // Not those that are connected: an outage of one would hand the agent the other.
    let set_up = agent.book().setups();
    let allowed: Vec<_> = match listed {
        [] => set_up.keys().copied().filter(|_| set_up.len() == 1).collect(),
        listed => listed.iter().copied().map(GuildId).collect(),
    };
    let meant = allowed.iter().filter(|id| named.is_none_or(|named| named.trim() == id.to_string()));
    match meant.collect::<Vec<_>>()[..] {
        [only] => Ok(*only),
        _ if allowed.is_empty() => {
            Err("You have no server. The host has to set one up, and list it in your `servers` setting.".to_owned())
        }
        _ => {
            let ids: Vec<_> = allowed.iter().map(GuildId::to_string).collect();
            Err(format!("Give one of your servers as `server`: {}.", ids.join(", ")))
        }
    }
}

//! A whole sandbox with its agent, for one use. Dropping it kills the agent and removes its folder.

use std::ffi::OsString;
use std::net::Ipv4Addr;

use anyhow::Result;
use tokio::task::JoinHandle;

use super::{Folder, Processes, Settings, start_agent};
use crate::server;
use crate::state::Sandbox;
use crate::world::{World, secret};

pub struct Throwaway {
    pub sandbox: Sandbox,
    serving: JoinHandle<Result<()>>,
    _folder: Folder,
}

impl Throwaway {
    /// Of the inherited settings, the agent gets only those of the model and the log.
    pub async fn start(mut world: World, model_url: &str, variables: Vec<(&'static str, OsString)>) -> Result<Self> {
        let folder = Folder::open(None)?;
        let (listener, address) = server::bind(Ipv4Addr::LOCALHOST.into(), 0).await?;
        (world.address, world.bot_token) = (address.to_string(), format!("sandbox.{}", secret()));
        let settings = Settings {
            dir: folder.path.clone(),
            api_url: format!("http://{address}"),
            token: world.bot_token.clone(),
            gated_token: None,
            model_url: Some(model_url.to_owned()),
            agent: true,
            only: Some(variables),
        };
        let sandbox = Sandbox::new(world, Processes::new(settings));
        sandbox.write(|state| state.limits.enabled = false);
        let serving = tokio::spawn(server::serve(listener, sandbox.clone(), None));
        let this = Self { sandbox, serving, _folder: folder };
        start_agent(&this.sandbox, true).await?;
        Ok(this)
    }
}

impl Drop for Throwaway {
    fn drop(&mut self) {
        self.serving.abort();
        self.sandbox.write(|state| {
            state.traffic.stop_listening();
            state.processes.kill_all();
        });
    }
}

//! Keeps one process or connection up, and its list of tools current.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::SubscriptionFilter;
use rmcp::{Peer, RoleClient};
use tokio::select;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};

use crate::connect::connect;
use crate::failure::Failure;
use crate::listing::Listing;
use crate::process::Process;
use crate::settings::{ServerSettings, Values};

const PAUSE_MIN: Duration = Duration::from_millis(500);
const PAUSE_MAX: Duration = Duration::from_secs(60);
/// For servers that announce no changes, and to notice one that has gone without a word.
const REFRESH: Duration = Duration::from_secs(60);
/// However often a server announces changes.
const REFRESH_PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub enum State {
    Starting,
    Up(Peer<RoleClient>, Arc<Listing>),
    Down(String),
}

pub struct Session {
    pub server: Arc<ServerSettings>,
    /// Its environment or headers.
    pub values: Values,
    pub state: watch::Sender<State>,
    /// Asks for a fresh list, which also shows whether the server still works.
    pub stale: Arc<Notify>,
    /// Told of each change of `state`.
    changed: Arc<Notify>,
}

impl Session {
    pub fn new(server: Arc<ServerSettings>, values: Values, changed: Arc<Notify>) -> Arc<Self> {
        Arc::new(Self { server, values, state: watch::Sender::new(State::Starting), stale: Arc::default(), changed })
    }

    /// Runs until `stop` is closed.
    pub async fn keep(self: Arc<Self>, mut stop: watch::Receiver<()>) {
        let mut pause = PAUSE_MIN;
        loop {
            let (began, mut process) = (Instant::now(), None);
            let failure = select! {
                Err(failure) = self.serve(&mut process) => Some(failure),
                _ = stop.changed() => None,
            };
            let status = match process {
                Some(process) => process.stop().await,
                None => None,
            };
            match failure {
                Some(Failure::Stopped(_)) => self.fail(&Failure::Stopped(status)),
                Some(failure) => self.fail(&failure),
                None => return,
            }
            if began.elapsed() > PAUSE_MAX {
                pause = PAUSE_MIN;
            }
            if timeout(pause, stop.changed()).await.is_ok() {
                return;
            }
            pause = PAUSE_MAX.min(pause * 2);
        }
    }

    pub fn fail(&self, failure: &Failure) {
        let fault = format!("{failure}. {}", failure.remedy(&self.server.link));
        if !matches!(&*self.state.borrow(), State::Down(known) if *known == fault) {
            tracing::warn!(server = self.server.name, "a tool server is down: {fault}");
            self.set(State::Down(fault));
        }
    }

    fn set(&self, state: State) {
        self.state.send_replace(state);
        self.changed.notify_one();
    }

    async fn serve(&self, process: &mut Option<Process>) -> Result<Infallible, Failure> {
        let connection = connect(self, process).await?;
        let peer = connection.peer().clone();
        let ended = async {
            match process {
                Some(process) => process.ended().await,
                None => pending().await,
            }
        };
        select! {
            failure = self.refresh(&peer) => failure,
            never = self.listen(&peer) => Ok(never),
            _ = connection.waiting() => Err(Failure::closed(&self.server)),
            () = ended => Err(Failure::Stopped(None)),
        }
    }

    async fn refresh(&self, peer: &Peer<RoleClient>) -> Result<Infallible, Failure> {
        loop {
            let listing = Listing::read(peer, &self.server, None).await?;
            if !matches!(&*self.state.borrow(), State::Up(_, known) if **known == listing) {
                let server = &self.server.name;
                tracing::info!(server, tools = listing.tools.len(), "a tool server has listed its tools");
                for (tool, reason) in &listing.skipped {
                    tracing::warn!(server, tool, "a tool is left out: {reason}");
                }
                self.set(State::Up(peer.clone(), listing.into()));
            }
            sleep(REFRESH_PAUSE).await;
            let _ = timeout(REFRESH, self.stale.notified()).await;
        }
    }

    /// In the new revision, a server announces changes only to those who listen.
    async fn listen(&self, peer: &Peer<RoleClient>) -> Infallible {
        let announces = peer.peer_info().is_some_and(|info| {
            let tools = info.capabilities.tools.as_ref();
            !info.protocol_version.has_initialize() && tools.is_some_and(|tools| tools.list_changed == Some(true))
        });
        if !announces {
            return pending().await;
        }
        loop {
            if let Ok(mut changes) = peer.listen(SubscriptionFilter::builder().tools_list_changed().build()).await {
                // Also at the start, for what was missed, and at the end, which may be the server's.
                self.stale.notify_one();
                while let Ok(Some(_)) = changes.next().await {
                    self.stale.notify_one();
                }
                self.stale.notify_one();
            }
            sleep(REFRESH).await;
        }
    }
}

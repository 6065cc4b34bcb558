//! The MCP client. It has a thread of its own, so that no server can delay an acknowledgement.

mod call;
mod connect;
mod failure;
mod listing;
mod process;
mod render;
mod servers;
mod session;
mod settings;

use std::sync::Arc;
use std::thread::JoinHandle;

use isosceles_shared::tool::{Called, Registry};
use tokio::sync::{mpsc, oneshot, watch};

use crate::call::{Call, Class};
use crate::servers::Servers;
pub use crate::settings::{Link, Program, ServerSettings, Values};

/// The read-only side.
#[derive(Clone)]
pub struct Reader {
    client: Arc<Client>,
    registry: watch::Receiver<Arc<Registry>>,
}

/// The consequential side.
pub struct Actor {
    client: Arc<Client>,
}

/// Returns at once. The servers end when the [`Actor`] and every [`Reader`] are dropped.
pub fn start(servers: Vec<ServerSettings>) -> (Reader, Actor) {
    let servers = Servers::new(servers);
    let registry = servers.subscribe();
    let client = Arc::new(Client { running: servers.start() });
    (Reader { client: client.clone(), registry }, Actor { client })
}

impl Reader {
    /// It changes only when a tool or a fault does. Without any server, it is closed from the start.
    pub fn registry(&self) -> watch::Receiver<Arc<Registry>> {
        self.registry.clone()
    }

    /// The registry, once each server has either answered or failed.
    pub async fn settled(&self) -> Arc<Registry> {
        let mut registry = self.registry();
        // If it is closed, it will not change any more.
        let _ = registry.wait_for(|now| !now.is_starting()).await;
        registry.borrow().clone()
    }

    /// Refuses a tool that is not listed as read-only. Dropping the future cancels the call at the server.
    pub async fn call(&self, tool: &str, arguments: &str, schema_hash: &str) -> Called {
        self.client.call(Class::ReadOnly, tool, arguments, schema_hash).await
    }
}

impl Actor {
    /// Lists the tools afresh, and then sends the call once. Dropping the future cancels it at the server.
    pub async fn call(&self, tool: &str, arguments: &str, schema_hash: &str) -> Called {
        self.client.call(Class::Consequential, tool, arguments, schema_hash).await
    }
}

type Order = (Call, oneshot::Sender<Called>);

struct Client {
    running: Option<(mpsc::UnboundedSender<Order>, JoinHandle<()>)>,
}

impl Client {
    async fn call(&self, class: Class, tool: &str, arguments: &str, schema_hash: &str) -> Called {
        let call = Call { class, tool: tool.into(), arguments: arguments.into(), schema_hash: schema_hash.into() };
        let (reply, outcome) = oneshot::channel();
        if self.running.as_ref().is_none_or(|(orders, _)| orders.send((call, reply)).is_err()) {
            return Called::NotSent("no tool server is running".to_owned());
        }
        outcome.await.unwrap_or_else(|_| Called::Lost("the tool client stopped during the call".to_owned()))
    }
}

impl Drop for Client {
    /// Waits for the children's end, or one that ignores its closed input would outlive this process.
    fn drop(&mut self) {
        if let Some((orders, thread)) = self.running.take() {
            drop(orders);
            let _ = thread.join();
        }
    }
}

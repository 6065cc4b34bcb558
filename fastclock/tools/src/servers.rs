//! The client's thread: runs the sessions, hands each call to the right one, and publishes the registry.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread::JoinHandle;

use isosceles_shared::tool::{Called, Registry, ToolServer};
use tokio::select;
use tokio::sync::{Notify, mpsc, watch};
use tokio::task::JoinSet;

use crate::Order;
use crate::call::Class;
use crate::failure::Failure;
use crate::session::{Session, State};
use crate::settings::ServerSettings;

pub struct Servers {
    by_name: BTreeMap<String, Server>,
    changed: Arc<Notify>,
    registry: watch::Sender<Arc<Registry>>,
}

struct Server {
    plain: Arc<Session>,
    /// Only with credentials of its own.
    gated: Option<Arc<Session>>,
}

impl Servers {
    pub fn new(settings: Vec<ServerSettings>) -> Arc<Self> {
        let changed = Arc::default();
        let by_name = settings.into_iter().map(|server| (server.name.clone(), Server::new(server.into(), &changed)));
        let servers = Self { by_name: by_name.collect(), changed, registry: watch::Sender::default() };
        servers.publish();
        servers.into()
    }

    pub fn subscribe(&self) -> watch::Receiver<Arc<Registry>> {
        self.registry.subscribe()
    }

    pub fn start(self: Arc<Self>) -> Option<(mpsc::UnboundedSender<Order>, JoinHandle<()>)> {
        if self.by_name.is_empty() {
            return None;
        }
        let ((sender, orders), servers) = (mpsc::unbounded_channel(), self.clone());
        let work = move || match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                runtime.block_on(servers.run(orders));
                // A name lookup that hangs would hold up the exit.
                runtime.shutdown_background();
            }
            Err(error) => servers.give_up(&error),
        };
        let thread = std::thread::Builder::new().name("tools".to_owned()).spawn(work);
        Some((sender, thread.inspect_err(|error| self.give_up(error)).ok()?))
    }

    fn give_up(&self, error: &std::io::Error) {
        self.sessions().for_each(|session| session.fail(&Failure::Unstartable(error.to_string())));
        self.publish();
    }

    fn sessions(&self) -> impl Iterator<Item = &Arc<Session>> {
        self.by_name.values().flat_map(|server| server.gated.iter().chain([&server.plain]))
    }

    async fn run(&self, mut orders: mpsc::UnboundedReceiver<Order>) {
        let running = watch::Sender::new(());
        let sessions: JoinSet<()> = self.sessions().map(|session| session.clone().keep(running.subscribe())).collect();
        loop {
            select! {
                () = self.changed.notified() => self.publish(),
                order = orders.recv() => match order {
                    Some(order) => self.dispatch(order),
                    None => break,
                },
            }
        }
        drop(running);
        sessions.join_all().await;
    }

    fn dispatch(&self, (call, mut reply): Order) {
        let session = self.by_name.get(call.names().0).map(|server| server.session(call.class).clone());
        tokio::spawn(async move {
            let called = match session {
                Some(session) => select! {
                    biased;
                    () = reply.closed() => return,
                    called = call.make(&session) => called,
                },
                None => Called::NotSent(call.unknown()),
            };
            let _ = reply.send(called);
        });
    }

    fn publish(&self) {
        let now = Arc::new(Registry { servers: self.by_name.values().map(Server::entry).collect() });
        if *self.registry.borrow() != now {
            self.registry.send_replace(now);
        }
    }
}

impl Server {
    fn new(server: Arc<ServerSettings>, changed: &Arc<Notify>) -> Self {
        let session = |values| Session::new(server.clone(), values, changed.clone());
        let gated = (!server.gated_values.is_empty()).then(|| [&server.values[..], &server.gated_values].concat());
        Self { plain: session(server.values.clone()), gated: gated.map(session) }
    }

    fn session(&self, class: Class) -> &Arc<Session> {
        self.gated.as_ref().filter(|_| class == Class::Consequential).unwrap_or(&self.plain)
    }

    /// Each tool is as the session that would call it sees it: a server may offer more for stronger credentials.
    fn entry(&self) -> ToolServer {
        let state = |class| self.session(class).state.borrow().clone();
        let (fault, mut tools) = match (state(Class::ReadOnly), state(Class::Consequential)) {
            (State::Up(_, reading), State::Up(_, acting)) => {
                let reading = reading.tools.iter().filter(|tool| tool.read_only);
                (None, reading.chain(acting.tools.iter().filter(|tool| !tool.read_only)).cloned().collect())
            }
            (State::Down(fault), _) | (_, State::Down(fault)) => (Some(fault), Vec::new()),
            _ => (Some(isosceles_shared::tool::STARTING.to_owned()), Vec::new()),
        };
        tools.sort_by(|a, b| a.name.cmp(&b.name));
        ToolServer { name: self.plain.server.name.clone(), fault, tools }
    }
}

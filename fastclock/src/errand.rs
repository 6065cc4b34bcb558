//! Lets other tasks read the agent, or hand it a proposal, on the engine's thread.

use fastclock_core::Agent;
use isosceles_shared::Millis;
use tokio::sync::{mpsc, oneshot};

const WAITING_MAX: usize = 64;

/// Its first half runs before the poll. What it returns runs once the records are synced.
pub type Errand = Box<dyn FnOnce(&mut Agent, Millis) -> Box<dyn FnOnce() + Send> + Send>;

#[derive(Clone)]
pub struct Errands(mpsc::Sender<Errand>);

impl Errands {
    pub fn new() -> (Self, mpsc::Receiver<Errand>) {
        let (sender, receiver) = mpsc::channel(WAITING_MAX);
        (Self(sender), receiver)
    }

    /// `None` if the engine has stopped, or its ledger has failed.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Agent, Millis) -> T + Send + 'static,
    ) -> Option<T> {
        let (reply, result) = oneshot::channel();
        let errand: Errand = Box::new(move |agent, now| {
            let value = work(agent, now);
            Box::new(move || drop(reply.send(value)))
        });
        self.0.send(errand).await.ok()?;
        result.await.ok()
    }
}

//! What is known of the slow side.

use isosceles_proto::Presence;
use isosceles_proto::subject::{Lane, POOLS};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pool {
    /// Whether the broker is connected and has the work queue.
    pub broker: bool,
    /// The workers that answer.
    pub workers: Vec<Presence>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outage {
    Broker,
    Workers,
    /// With a worker's account of it.
    Model(String),
}

impl Pool {
    /// The first part that keeps a request from being answered.
    pub fn outage(&self, lane: Lane) -> Option<Outage> {
        if !self.broker {
            return Some(Outage::Broker);
        }
        let Some(first) = self.serving(lane).next() else { return Some(Outage::Workers) };
        self.serving(lane)
            .all(|worker| !worker.model_fault.is_empty())
            .then(|| Outage::Model(first.model_fault.clone()))
    }

    pub fn serving(&self, lane: Lane) -> impl Iterator<Item = &Presence> {
        self.workers
            .iter()
            .filter(move |worker| worker.pool == lane.pool || (worker.pool.is_empty() && lane.pool == POOLS[0]))
    }

    pub fn is_working_on(&self, request: &str) -> bool {
        self.workers.iter().any(|worker| worker.requests.iter().any(|held| held == request))
    }
}

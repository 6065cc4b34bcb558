//! So many uses in any stretch of time.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

pub struct Quota {
    most: usize,
    stretch: Duration,
    /// Oldest first.
    uses: Mutex<VecDeque<Instant>>,
}

impl Quota {
    pub fn new(most: u32, stretch: Duration) -> Self {
        Self { most: most as usize, stretch, uses: Mutex::default() }
    }

    /// The error is the number of seconds until the next use is allowed.
    pub fn take(&self) -> Result<(), u64> {
        let mut uses = self.uses.lock().unwrap_or_else(PoisonError::into_inner);
        let lapsed = uses.partition_point(|at| at.elapsed() >= self.stretch);
        uses.drain(..lapsed);
        if uses.len() < self.most {
            uses.push_back(Instant::now());
            return Ok(());
        }
        Err(self.stretch.saturating_sub(uses.front().map(Instant::elapsed).unwrap_or_default()).as_secs() + 1)
    }
}

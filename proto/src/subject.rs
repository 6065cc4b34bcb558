//! Names on the bus.

/// Every subject of ours.
pub const ALL: &str = "isosceles.>";

/// The work queue. The fast clock creates it, in memory, since the ledger can fill it again.
pub const STREAM: &str = "ISOSCELES_REASON";
/// The subjects that the work queue captures.
pub const REASON_ALL: &str = "isosceles.reason.>";
/// How long a request may go without a sign of life from its worker before another worker gets it.
pub const ACK_WAIT: std::time::Duration = std::time::Duration::from_secs(6);

pub const PROGRESS_ALL: &str = "isosceles.progress.*";
pub const RESULT_ALL: &str = "isosceles.result.*";
pub const CANCEL_ALL: &str = "isosceles.cancel.*";
pub const WORKER_ALL: &str = "isosceles.worker.*";
/// Carries a [`RollCall`](crate::RollCall).
pub const ROLL_CALL: &str = "isosceles.rollcall";

/// The pools that workers can join: the usual one, and the one that an operator's Retry can ask for.
pub const POOLS: [&str; 2] = ["default", "strong"];

/// Whose [`Request`](crate::Request)s, for which pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub pool: &'static str,
    /// A worker takes a member's request only when no operator's waits.
    pub member: bool,
}

impl Lane {
    pub const OPERATOR: Self = Self { pool: POOLS[0], member: false };
    pub const MEMBER: Self = Self { pool: POOLS[0], member: true };
    pub const STRONG: Self = Self { pool: POOLS[1], member: false };
    pub const ALL: [Self; 3] = [Self::OPERATOR, Self::MEMBER, Self::STRONG];

    pub fn subject(self) -> String {
        format!("isosceles.reason.{}.{}", self.pool, self.who())
    }

    /// The durable pull consumer that the pool's workers share. The fast clock creates it.
    pub fn consumer(self) -> String {
        format!("{}-{}", self.pool, self.who())
    }

    fn who(self) -> &'static str {
        if self.member { "member" } else { "operator" }
    }
}

/// Carries a [`Progress`](crate::Progress).
pub fn progress(request: &str) -> String {
    format!("isosceles.progress.{request}")
}

/// Carries an [`Answer`](crate::Answer).
pub fn result(request: &str) -> String {
    format!("isosceles.result.{request}")
}

/// Carries a [`Cancel`](crate::Cancel).
pub fn cancel(request: &str) -> String {
    format!("isosceles.cancel.{request}")
}

/// Carries a [`Presence`](crate::Presence).
pub fn worker(worker: &str) -> String {
    format!("isosceles.worker.{worker}")
}

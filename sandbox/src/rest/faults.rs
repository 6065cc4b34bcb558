//! Faults that tests order up.

use std::num::NonZeroU64;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Call;
use super::limits::Scope;
use super::reply::{MISSING_PERMISSIONS, Reply};
use crate::world::{AuditEntry, Id, Overwrite, World, now_us};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    method: String,
    /// Without `/api/v10`. A `*` stands for one segment.
    path: String,
    /// Which of the matching requests from now on is the first to suffer.
    #[serde(default = "one")]
    nth: NonZeroU64,
    /// How many suffer.
    #[serde(default = "one")]
    times: NonZeroU64,
    effect: Effect,
    #[serde(skip)]
    seen: u64,
    #[serde(skip)]
    fired: u64,
    /// Ends the fault, and lets the requests go on that it holds.
    #[serde(skip)]
    pub released: bool,
}

fn one() -> NonZeroU64 {
    NonZeroU64::MIN
}

#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Effect {
    /// A client that gives up first leaves the request unapplied.
    Hang,
    ApplyThenHang,
    /// It takes so long, and is applied halfway.
    Slow {
        millis: u64,
    },
    Fail {
        status: u16,
    },
    ApplyThenFail {
        status: u16,
    },
    /// The connection breaks before the answer is whole.
    ApplyThenReset,
    RateLimit {
        retry_after: f64,
        scope: Scope,
    },
    /// Applies it, and then gives every channel another position in the same order.
    Renumber,
    /// Answers a create as asked, and then loses one of the new channel's overwrites.
    DropOverwrite,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AuditDelay {
    lag_ms: u64,
    withheld: bool,
}

#[derive(Default)]
pub struct Faults {
    pub list: Vec<Fault>,
    pub audit: AuditDelay,
    /// Reads of the audit log that lacked an entry because of the delay.
    pub audit_fired: u64,
}

impl Faults {
    /// Counts a request against every fault, and gives the first that strikes, with its index.
    pub fn strike(&mut self, call: &Call) -> Option<(usize, Effect)> {
        let mut struck = None;
        for (index, fault) in self.list.iter_mut().enumerate().filter(|(_, fault)| fault.matches(call)) {
            fault.seen += 1;
            if struck.is_none() && fault.seen >= fault.nth.get() && fault.fired < fault.times.get() {
                fault.fired += 1;
                struck = Some((index, fault.effect));
            }
        }
        struck
    }

    pub fn delay_audit(&mut self, entries: &mut Vec<&AuditEntry>) {
        let (all, AuditDelay { lag_ms, withheld }) = (entries.len(), &self.audit);
        let is_late = |entry: &AuditEntry| now_us().saturating_sub(entry.id.made_us()) / 1000 < *lag_ms;
        entries.retain(|entry| !withheld && !is_late(entry));
        self.audit_fired += u64::from(entries.len() < all);
    }

    pub fn report(&self) -> Value {
        let faults = self.list.iter().map(|fault| json!({"seen": fault.seen, "fired": fault.fired}));
        json!({"faults": faults.collect::<Value>(), "audit_fired": self.audit_fired})
    }
}

impl Fault {
    fn matches(&self, call: &Call) -> bool {
        let (pattern, route): (Vec<_>, _) = (self.path.trim_matches('/').split('/').collect(), call.route());
        let has_overwrites = call.body["permission_overwrites"].get(0).is_some();
        !self.released
            && (has_overwrites || !matches!(self.effect, Effect::DropOverwrite))
            && self.method.eq_ignore_ascii_case(&call.method)
            && pattern.len() == route.len()
            && pattern.iter().zip(route).all(|(wanted, part)| *wanted == "*" || *wanted == part)
    }
}

/// The last one that is neither for @everyone nor for a bot goes, or else the very last.
pub fn drop_overwrite(world: &mut World, created: &Reply) {
    let Some((guild, channel)) = created.body["id"].as_str().and_then(Id::parse).and_then(|id| world.channel(id))
    else {
        return;
    };
    let is_bots = |id: Id| world.is_bot(id) || guild.roles.get(&id).is_some_and(|role| role.bot.is_some());
    let is_ordinary = |entry: &Overwrite| entry.id != guild.id && !is_bots(entry.id);
    let (id, mut kept) = (channel.id, channel.overwrites.clone());
    if let Some(index) = kept.iter().rposition(is_ordinary).or(kept.len().checked_sub(1)) {
        kept.remove(index);
        world.change_guild(guild.id, |guild| guild.set_overwrites(id, &kept));
    }
}

pub fn failure(status: u16) -> Reply {
    match status {
        403 => MISSING_PERMISSIONS.into(),
        // These come from the proxy in front of Discord, and are not JSON.
        502 | 504 => Reply::new(status, json!(format!("<html><body><h1>Error {status}</h1></body></html>"))),
        _ => Reply::plain(status),
    }
}

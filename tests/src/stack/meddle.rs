//! Making trouble: killing processes, faulting requests and editing the server by hand.

use std::fs;
use std::process::Command;

use serde::Serialize;
use serde_json::{Value, json};

use super::{Stack, text};

/// What happens to a request that a fault strikes.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Effect {
    /// Unapplied until released, and for good if the client goes first.
    Hang,
    ApplyThenHang,
    /// It takes so long, and is applied halfway.
    Slow {
        millis: u64,
    },
    /// 403 is Discord's "Missing Permissions". 502 and 504 are not JSON.
    Fail {
        status: u16,
    },
    ApplyThenFail {
        status: u16,
    },
    /// The connection breaks before the answer is whole.
    ApplyThenReset,
    /// `scope` is `user`, `global` or `shared`.
    RateLimit {
        retry_after: f64,
        scope: &'static str,
    },
    /// Applied, and then every channel gets another position in the same order.
    Renumber,
    /// A create that has overwrites is answered as asked, and then loses one: the last that is neither for @everyone
    /// nor for a bot, or else the very last.
    DropOverwrite,
}

pub struct Fault<'a> {
    stack: &'a Stack,
    index: usize,
}

impl Fault<'_> {
    /// How many requests it has struck.
    pub fn fired(&self) -> u64 {
        self.stack.get("faults")["faults"][self.index]["fired"].as_u64().expect("a count")
    }

    #[track_caller]
    pub fn wait_until_fired(&self) {
        self.stack.wait_for("the fault to fire", || self.fired() > 0);
    }

    /// Ends the fault, and lets the requests go on that it holds.
    pub fn release(&self) {
        self.stack.post(&format!("faults/{}/release", self.index), json!({}));
    }
}

impl Stack {
    /// SIGKILL. Returns once the part is gone.
    #[track_caller]
    pub fn kill(&self, part: &str) {
        self.post(&format!("processes/{part}/kill"), json!({}));
    }

    /// SIGTERM. Returns the exit code once the part is gone.
    #[track_caller]
    pub fn terminate(&self, part: &str) -> Option<i64> {
        self.post(&format!("processes/{part}/terminate"), json!({}))[part]["exit_code"].as_i64()
    }

    /// Returns once the part is connected.
    #[track_caller]
    pub fn start(&self, part: &str) {
        self.post(&format!("processes/{part}/start"), json!({}));
    }

    /// The error holds the end of the part's log.
    pub fn try_start(&self, part: &str) -> Result<(), String> {
        self.try_post(&format!("processes/{part}/start"), json!({})).map(drop)
    }

    /// Starts a part without waiting for it.
    #[track_caller]
    pub fn spawn(&self, part: &str) {
        self.post(&format!("processes/{part}/start?wait=false"), json!({}));
    }

    #[track_caller]
    pub fn freeze(&self, part: &str) {
        self.post(&format!("processes/{part}/freeze"), json!({}));
    }

    #[track_caller]
    pub fn thaw(&self, part: &str) {
        self.post(&format!("processes/{part}/thaw"), json!({}));
    }

    /// Holds up the ledger's writer as a dead disk would, until the result is called. The model has to answer these
    /// words the same each time: that answer is written to the same file, and opening a pipe waits for its reader.
    pub fn hang_disk(&self, words: &str) -> impl FnOnce() + use<> {
        self.say("operator", words);
        let calls = self.events("model_call");
        let hash = text(&calls.last().expect("an answer")["output_hash"]);
        let pipe = self.dir.join(format!("ledger/payloads/{hash}.json"));
        fs::remove_file(&pipe).expect("its file");
        assert!(Command::new("mkfifo").arg(&pipe).status().is_ok_and(|status| status.success()));
        self.send("operator", words);
        self.wait_for("the answer", || self.events("model_call").len() > calls.len());
        let read = pipe.with_extension("read");
        move || drop(fs::rename(&pipe, &read).and_then(|()| fs::read(read)).expect("the pipe"))
    }

    /// None unless it is running.
    pub fn pid(&self, part: &str) -> Option<u32> {
        self.status()["processes"][part]["pid"].as_u64().map(|pid| pid as u32)
    }

    /// Faults the `nth` request from now on, counting from 1, that matches a route such as `POST /guilds/*/channels`.
    #[track_caller]
    pub fn fault(&self, route: &str, nth: u64, effect: Effect) -> Fault<'_> {
        self.fault_times(route, nth, 1, effect)
    }

    /// Faults `times` requests in a row.
    #[track_caller]
    pub fn fault_times(&self, route: &str, nth: u64, times: u64, effect: Effect) -> Fault<'_> {
        let (method, path) = route.split_once(' ').expect("a method and a path");
        let added =
            self.post("faults", json!({"method": method, "path": path, "nth": nth, "times": times, "effect": effect}));
        Fault { stack: self, index: added["index"].as_u64().expect("an index") as usize }
    }

    /// The next channel that is created with overwrites loses one.
    pub fn drop_next_overwrite(&self) -> Fault<'_> {
        self.fault("POST /guilds/*/channels", 1, Effect::DropOverwrite)
    }

    /// Gives every channel another position now, and keeps their order.
    pub fn renumber_channels(&self) {
        self.edit("operator", json!({"edit": "renumber_channels"}));
    }

    /// Entries appear in the audit log only at this age. Zero ends the lag, and any withholding.
    pub fn lag_audit_log(&self, milliseconds: u64) {
        self.post("audit-delay", json!({"lag_ms": milliseconds}));
    }

    pub fn withhold_audit_log(&self, withheld: bool) {
        self.post("audit-delay", json!({"withheld": withheld}));
    }

    /// How many reads of the audit log lacked an entry because of a lag or withholding.
    pub fn audit_faults_fired(&self) -> u64 {
        self.get("faults")["audit_fired"].as_u64().expect("a count")
    }

    pub fn set_rate_limits(&self, enabled: bool) {
        self.post("rate-limits", json!({"enabled": enabled}));
    }

    /// Dispatches an interaction once more.
    #[track_caller]
    pub fn deliver_again(&self, id: &str) {
        self.post(&format!("interactions/{id}/deliver"), json!({}));
    }

    /// Closes the gateway's sockets with a code, or breaks them. Panics if there is none.
    #[track_caller]
    pub fn drop_gateway(&self, code: Option<u16>, resumable: bool) {
        let dropped = self.post("gateway/drop", json!({"code": code, "resumable": resumable}));
        assert_ne!(dropped["dropped"], 0, "no bot was connected");
    }

    /// Ends the bot's sessions for good, and leaves its new connections unanswered until [`Stack::release_gateway`].
    /// Meanwhile, and until it has logged in again, no message counts as ignored.
    pub fn hold_gateway(&self) {
        self.post("gateway/hold", json!({"enabled": true}));
    }

    /// Does not wait for the bot's new session.
    pub fn release_gateway(&self) {
        self.post("gateway/hold", json!({"enabled": false}));
    }

    /// Flips the developer portal's switch. Open sessions stay open.
    pub fn set_message_content(&self, enabled: bool) {
        self.post("message-content", json!({"enabled": enabled}));
    }

    /// A change by hand, such as `{"edit": "create_channel", "name": "x", "kind": "voice", "parent": "Lobby"}`;
    /// `docs/sandbox.md` lists them. Gives the id of what was made or changed.
    #[track_caller]
    pub fn edit(&self, person: &str, mut edit: Value) -> String {
        edit["as"] = json!(person);
        text(&self.post("edits", edit)["id"])
    }

    #[track_caller]
    pub fn give_role(&self, person: &str, role: &str) {
        self.edit("operator", json!({"edit": "give_role", "person": person, "role": role}));
    }

    #[track_caller]
    pub fn take_role(&self, person: &str, role: &str) {
        self.edit("operator", json!({"edit": "take_role", "person": person, "role": role}));
    }

    /// Changes the permissions of the bot's role, as in `change_bot_permissions(|held| held & !(1 << 4))`.
    #[track_caller]
    pub fn change_bot_permissions(&self, change: impl FnOnce(u64) -> u64) {
        let role =
            self.roles_named("Isosceles").into_iter().find(|role| role["managed"] == true).expect("the bot's role");
        let permissions = change(text(&role["permissions"]).parse().expect("permission bits"));
        self.edit("operator", json!({"edit": "edit_role", "role": role["id"], "permissions": permissions}));
    }
}

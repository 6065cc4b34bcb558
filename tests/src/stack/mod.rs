//! Runs the real `isosceles-sandbox up` for a test, and drives it. Every call blocks, and panics on failure.
//!
//! ```ignore
//! let model = Model::start(|_| scaffold("Band", &["gigs"]));
//! let stack = Stack::with_model(&model.url());
//! let answer = stack.say("operator", "/scaffold a band wing with #gigs");
//! assert!(answer.text().contains("gigs"));
//! ```
//! People are `operator` (the owner), `deputy` (holds the operator role) and `member`. Parts are `fastclock`,
//! `slowclock` and `nats`.

mod access;
pub mod audit;
mod chat;
mod compose;
mod launch;
mod look;
mod meddle;
mod process;
mod talk;

use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output};
use std::time::{Duration, Instant};

pub use launch::{Builder, clean_command};
pub use meddle::{Effect, Fault};
pub use process::Process;
pub use rustix::process::Signal;
use serde_json::Value;
pub use talk::{Answer, Attachment, Message};
use tempfile::TempDir;

/// Generous, since only a failing test waits this long.
pub const DEADLINE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);

pub struct Stack {
    up: Child,
    url: String,
    dir: PathBuf,
    binaries: PathBuf,
    deadline: Duration,
    is_audited: bool,
    http: ureq::Agent,
    /// Holds the output of `up`, and its temporary data folder.
    scratch: TempDir,
}

/// Waits until `condition` holds.
#[track_caller]
pub fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    wait_within(DEADLINE, what, || condition().then_some(()));
}

/// Waits until `found` gives something.
#[track_caller]
pub fn wait_within<T>(deadline: Duration, what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        let looked = Instant::now();
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < deadline, "waited {deadline:?} in vain for {what}");
        // A costly look must leave time for what it waits for.
        std::thread::sleep(POLL.max(looked.elapsed()));
    }
}

/// Where cargo has put the binaries that were built with this test or benchmark.
pub fn binaries() -> PathBuf {
    let program = std::env::current_exe().expect("the test's own path");
    let folder = program.parent().expect("the test's folder");
    if folder.ends_with("deps") { folder.parent().expect("the target folder") } else { folder }.to_owned()
}

/// A process's resident set, in MiB.
pub fn memory(pid: u32) -> f64 {
    let output = Command::new("ps").args(["-o", "rss=", "-p", &pid.to_string()]).output().expect("ps runs");
    String::from_utf8_lossy(&output.stdout).trim().parse::<f64>().expect("a size in KiB") / 1024.0
}

/// A file in `tests/servers/`, such as `studio`.
pub fn server_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("servers/{name}.json"))
}

impl Stack {
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// The whole agent, on the built-in server.
    pub fn with_model(url: &str) -> Self {
        Self::builder().model(url).start()
    }

    /// Such as `http://127.0.0.1:40123`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The data folder, which holds `ledger/` and `logs/`.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    #[track_caller]
    pub fn wait_for(&self, what: &str, mut condition: impl FnMut() -> bool) {
        self.wait_some(what, || condition().then_some(()));
    }

    #[track_caller]
    pub fn wait_some<T>(&self, what: &str, found: impl FnMut() -> Option<T>) -> T {
        wait_within(self.deadline, what, found)
    }

    /// Runs `isosceles-sandbox` with these arguments against this sandbox.
    pub fn cli(&self, arguments: &[&str]) -> Output {
        let port = self.url.rsplit(':').next().expect("a port");
        let mut command = launch::clean_command(&self.binaries.join("isosceles-sandbox"));
        command.args(["--port", port]).args(arguments).output().expect("isosceles-sandbox runs")
    }

    /// A `fastclock` command, such as `ledger tail`, that is pointed at this sandbox and has no token.
    pub fn fastclock(&self, arguments: &[&str]) -> Command {
        self.pointed_here("fastclock", arguments, &self.status())
    }

    /// A command line such as `fastclock doctor`, with a token.
    pub fn clock(&self, line: &str) -> Command {
        let (words, status) = (line.split(' ').collect::<Vec<_>>(), self.status());
        let mut command = self.pointed_here(words[0], &words[1..], &status);
        command.env("DISCORD_TOKEN", text(&status["token"]));
        command.envs(status["second_token"].as_str().map(|token| ("DISCORD_GATED_TOKEN", token)));
        command
    }

    /// Every address that it could dial is the sandbox's.
    fn pointed_here(&self, program: &str, arguments: &[&str], status: &Value) -> Command {
        let mut command = clean_command(&self.binaries.join(program));
        command.args(arguments).current_dir(&self.dir).env("ISOSCELES_LEDGER__DIR", self.dir.join("ledger"));
        command.env("ISOSCELES_DISCORD__API_URL", &self.url).env("ISOSCELES_MODEL__URL", format!("{}/v1", self.url));
        command.env("ISOSCELES_NATS__URL", status["nats_url"].as_str().unwrap_or(&self.url.replace("http", "nats")));
        command
    }

    /// Reads from the control API, at a path such as `status`.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        accepted(path, answer(self.http.get(format!("{}/control/{path}", self.url)).call()))
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        accepted(path, self.try_post(path, body))
    }

    /// The error is the sandbox's reason for declining.
    pub fn try_post(&self, path: &str, body: Value) -> Result<Value, String> {
        answer(self.http.post(format!("{}/control/{path}", self.url)).send_json(body))
    }

    /// Audits the run, signals `up` itself, and waits for it to end.
    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        if self.up.try_wait().is_ok_and(|exit| exit.is_none()) {
            if std::mem::take(&mut self.is_audited) && !std::thread::panicking() {
                // `up` has to end whatever the auditor finds.
                let audit = std::panic::AssertUnwindSafe(|| audit::check_writes(self));
                if let Err(finding) = std::panic::catch_unwind(audit) {
                    self.stop(signal);
                    std::panic::resume_unwind(finding);
                }
            }
            rustix::process::kill_process(rustix::process::Pid::from_child(&self.up), signal).expect("a signal to up");
        }
        self.up.wait().expect("up ends")
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.print_logs();
        }
        self.stop(Signal::TERM);
    }
}

fn answer(response: Result<ureq::http::Response<ureq::Body>, ureq::Error>) -> Result<Value, String> {
    let mut response = response.map_err(|error| error.to_string())?;
    let text = response.body_mut().with_config().limit(u64::MAX).read_to_string().map_err(|error| error.to_string())?;
    if response.status().is_success() { serde_json::from_str(&text).map_err(|_| text) } else { Err(text) }
}

#[track_caller]
fn accepted(path: &str, answer: Result<Value, String>) -> Value {
    match answer {
        Ok(value) => value,
        Err(reason) => panic!("the sandbox declined {path}: {reason}"),
    }
}

fn encode(name: &str) -> String {
    name.bytes().map(|byte| format!("%{byte:02x}")).collect()
}

#[track_caller]
fn list(value: Value) -> Vec<Value> {
    serde_json::from_value(value).expect("a list")
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().expect("a string").to_owned()
}

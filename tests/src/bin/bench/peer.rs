//! Programs that the benchmarks start beside the sandbox: the other bots, and more of our own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use isosceles_tests::stack::{Process, Stack};

use crate::target::Row;
use crate::{millis, now};

/// `tests/peers/isolate` sets it, to their Python environment.
const PEERS: &str = "PEERS";

/// Starts a bot. Also gives the milliseconds from its start until the gateway sent READY.
pub fn log_in(stack: &Stack, command: &mut Command) -> (Process, f64) {
    let began = now();
    let mut process = Process::start(stack, command);
    let ready = stack.wait_some("its login", || {
        assert!(process.is_running(), "{command:?} has ended");
        time_to_ready(stack, began)
    });
    (process, ready)
}

/// The milliseconds from `began` until the gateway sent READY, once it has.
pub fn time_to_ready(stack: &Stack, began: f64) -> Option<f64> {
    Some(millis(&stack.status()["identified_us"]) - began).filter(|time| *time > 0.0)
}

pub fn is_isolated() -> bool {
    let interfaces = std::fs::read_to_string("/proc/net/dev").unwrap_or_default();
    let is_silent =
        |line: &str| line.trim_start().starts_with("lo:") || line.split_whitespace().skip(1).all(|it| it == "0");
    std::env::var_os(PEERS).is_some() && interfaces.lines().skip(2).all(is_silent)
}

/// Runs this program's `peers` part again, where only loopback can be reached.
pub fn in_isolation() -> Vec<Row> {
    let file = tempfile::NamedTempFile::new().expect("a file");
    let mut command = Command::new(script("isolate"));
    command.arg(std::env::current_exe().expect("our own path")).args(["peers", "--json"]).arg(file.path());
    if !command.status().is_ok_and(|status| status.success()) {
        eprintln!("The peers could not be measured, so their rows are left out.");
        return Vec::new();
    }
    serde_json::from_reader(file).expect("rows")
}

/// `bare` or `nanobot`.
pub fn command(name: &str, stack: &Stack, model_url: &str) -> Command {
    let mut command = python("peer.py");
    command.arg(name).current_dir(stack.dir()).env("HOME", stack.dir()).env("MODEL_URL", model_url);
    command.env("SANDBOX_URL", stack.url()).env("DISCORD_TOKEN", stack.status()["token"].as_str().expect("a token"));
    command
}

pub fn count_tokens(text: &str) -> f64 {
    let mut child = python("count_tokens.py").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("Python");
    child.stdin.take().expect("its input").write_all(text.as_bytes()).expect("Python reads");
    String::from_utf8_lossy(&child.wait_with_output().expect("Python ends").stdout).trim().parse().expect("a count")
}

/// With none of the user's keys or proxies.
fn python(name: &str) -> Command {
    let mut command = Command::new(Path::new(&std::env::var_os(PEERS).expect("isolation")).join("bin/python"));
    let kept = ["PATH", "TIKTOKEN_CACHE_DIR"].map(|name| (name, std::env::var_os(name).unwrap_or_default()));
    command.arg(script(name)).env_clear().envs(kept).stdin(Stdio::null());
    command
}

fn script(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("peers").join(name)
}

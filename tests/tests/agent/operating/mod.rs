//! What someone who hosts the agent does: doctors, health, logs, the monitor and scaling.

mod broker;
mod doctor;
mod doctor_bus;
mod doctor_model;
mod health;
mod logins;
mod monitor;
mod scale;

use std::fs::{self, File};
use std::process::{Child, Command};

use isosceles_tests::stack::{DEADLINE, Signal, Stack, binaries, clean_command, wait_within};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::assert_says;

/// A process that ends with the test.
struct Process {
    child: Child,
    dir: TempDir,
}

impl Process {
    fn start(command: &mut Command) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let [out, log] = ["out", "log"].map(|name| File::create(dir.path().join(name)).unwrap());
        Self { child: command.stdout(out).stderr(log).spawn().unwrap(), dir }
    }

    fn out(&self) -> String {
        fs::read_to_string(self.dir.path().join("out")).unwrap()
    }

    fn log(&self) -> String {
        fs::read_to_string(self.dir.path().join("log")).unwrap()
    }

    #[track_caller]
    fn wait_for(&self, words: &str) {
        wait_within(DEADLINE, words, || (self.out() + &self.log()).contains(words).then_some(()));
    }

    #[track_caller]
    fn exit_code(&mut self) -> Option<i32> {
        wait_within(DEADLINE, "the process to end", || self.child.try_wait().unwrap()).code()
    }

    #[track_caller]
    fn terminate(&mut self) -> Option<i32> {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.exit_code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        if std::thread::panicking() {
            eprintln!("──── process {}\n{}{}", self.child.id(), self.out(), self.log());
        }
    }
}

/// Runs a command to its end, and gives all that it printed.
#[track_caller]
fn ends(command: &mut Command, code: i32, says: &[&str]) -> String {
    let mut process = Process::start(command);
    assert_eq!(process.exit_code(), Some(code));
    let printed = process.out() + &process.log();
    assert_says(&printed, says);
    printed
}

/// Runs a doctor that must fail, with one line that says all this.
#[track_caller]
fn fails(command: &mut Command, says: &[&str]) -> String {
    let printed = ends(command, 1, says);
    let is_it = |line: &str| line.starts_with("FAIL") && says.iter().all(|words| line.contains(words));
    assert!(printed.lines().any(is_it), "no failure says {says:?} in:\n{printed}");
    printed
}

/// Adds a server with one channel, and gives its id.
fn add_server(stack: &Stack, name: &str, channel: &str, owner: &str) -> String {
    let layout = json!({"name": name, "channels": [{"name": channel}]});
    stack.post("servers", json!({"layout": layout, "owner": owner}))["id"].as_str().unwrap().to_owned()
}

fn json_lines(text: &str) -> Vec<Value> {
    let whole = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    whole.map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON: {line}"))).collect()
}

#[test]
fn each_binary_completes_its_own_commands_whatever_the_settings() {
    for (program, verb) in [("fastclock", "monitor"), ("slowclock", "doctor"), ("isosceles-sandbox", "click")] {
        for shell in ["bash", "zsh", "fish"] {
            let mut command = clean_command(&binaries().join(program));
            ends(command.args(["completions", shell]).env("ISOSCELES_NO__SUCH", "1"), 0, &[program, verb]);
        }
    }
}

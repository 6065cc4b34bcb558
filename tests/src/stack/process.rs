//! A program that runs beside the sandbox's own, and ends when it is dropped.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command};

use super::{Stack, memory};

pub struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    pub fn start(stack: &Stack, command: &mut Command) -> Self {
        let log = stack.dir().join(format!("logs/beside-{}.log", jiff::Timestamp::now().as_microsecond()));
        let file = File::create(&log).expect("a log file");
        let child = command.stdout(file.try_clone().expect("a log file")).stderr(file).spawn().expect("it starts");
        Self { child, log }
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().is_ok_and(|exit| exit.is_none())
    }

    pub fn memory(&self) -> f64 {
        memory(self.child.id())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        if std::thread::panicking() {
            let log = std::fs::read_to_string(&self.log).unwrap_or_default();
            eprintln!("──── {}\n{}", self.log.display(), log.lines().take(60).collect::<Vec<_>>().join("\n"));
        }
    }
}

impl Stack {
    /// One more slowclock, with one more setting. `/status` tells when it has joined.
    pub fn add_worker(&self, model_url: &str, (name, value): (&str, &str)) -> Process {
        Process::start(self, self.clock("slowclock run").env("ISOSCELES_MODEL__URL", model_url).env(name, value))
    }
}

//! A nats-server of a test's own.

use std::fs;
use std::path::Path;
use std::process::Command;

use isosceles_tests::stack::clean_command;
use tempfile::TempDir;

use super::Process;
use crate::Stack;

const USERS: [&str; 3] = ["fastclock", "slowclock", "watch"];

pub struct Broker {
    _process: Process,
    dir: TempDir,
    pub url: String,
}

impl Broker {
    /// With the users and rights that are deployed.
    pub fn deployed() -> Self {
        let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../deploy/nats.conf")).unwrap();
        let lines = text.lines().filter(|line| !line.starts_with("listen:") && !line.starts_with("http:"));
        Self::start(&lines.collect::<Vec<_>>().join("\n"))
    }

    pub fn start(config: &str) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let write = |name: &str, text: String| fs::write(dir.path().join(name), text).unwrap();
        write("nats.conf", config.to_owned());
        write("passwords.conf", USERS.map(|user| format!("{}_PASSWORD: of-{user}\n", user.to_uppercase())).concat());
        USERS.iter().for_each(|user| write(user, format!("of-{user}\n")));
        let debian = Path::new("/usr/sbin/nats-server");
        let mut command = clean_command(if debian.exists() { debian } else { Path::new("nats-server") });
        command.args(["-c", "nats.conf", "-a", "127.0.0.1", "-p", "-1"]).current_dir(&dir).env("TMPDIR", dir.path());
        let process = Process::start(&mut command);
        process.wait_for("Server is ready");
        let log = process.log();
        let address = log.lines().find_map(|line| line.split_once("client connections on ")).unwrap().1;
        Self { url: format!("nats://{address}"), _process: process, dir }
    }

    /// As [`Stack::clock`], on this broker and as one of its users.
    pub fn clock(&self, stack: &Stack, user: &str, line: &str) -> Command {
        let mut command = stack.clock(line);
        command.env("ISOSCELES_NATS__URL", &self.url).env("ISOSCELES_NATS__USER", user);
        command.env("ISOSCELES_NATS__PASSWORD_FILE", self.dir.path().join(user));
        command
    }
}

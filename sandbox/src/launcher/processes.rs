//! The child processes: how each is run, and signals to it.

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;
use serde_json::{Value, json};

const LOG_LINES: usize = 15;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Fastclock,
    Slowclock,
    Nats,
}

impl Part {
    /// In the order in which they are stopped.
    pub const ALL: [Self; 3] = [Self::Fastclock, Self::Slowclock, Self::Nats];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fastclock => "fastclock",
            Self::Slowclock => "slowclock",
            Self::Nats => "nats",
        }
    }

    pub fn program(self) -> Result<PathBuf> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut folders: Vec<_> = std::env::split_paths(&path).collect();
        let (file, missing) = if self == Self::Nats {
            folders.push("/usr/sbin".into());
            (
                "nats-server",
                "is not on PATH; install it with your package manager, or add the checkout's .tools/bin after `make nats`",
            )
        } else {
            folders.splice(..0, std::env::current_exe()?.parent().map(Path::to_owned));
            (self.name(), "is neither beside isosceles-sandbox nor on PATH; build it with `cargo build`")
        };
        let found = folders.iter().map(|folder| folder.join(file)).find(|path| path.is_file());
        Ok(std::path::absolute(found.with_context(|| format!("{file} {missing}"))?)?)
    }
}

/// What the children are told.
pub struct Settings {
    pub dir: PathBuf,
    pub api_url: String,
    pub token: String,
    pub gated_token: Option<String>,
    pub model_url: Option<String>,
    /// False for a sandbox that starts nothing.
    pub agent: bool,
    /// Variables to use in place of all inherited settings but those of the model and the log.
    pub only: Option<Vec<(&'static str, OsString)>>,
}

struct Running {
    /// It is reaped only through this, so its pid cannot go to another process while we may still signal it.
    child: RefCell<Child>,
    frozen: bool,
}

pub struct Processes {
    settings: Settings,
    /// Chosen by the broker at its first start.
    pub nats_port: Option<u16>,
    started: [Option<Running>; 3],
}

impl Processes {
    pub fn new(settings: Settings) -> Self {
        Self { settings, nats_port: None, started: Default::default() }
    }

    pub fn dir(&self) -> &Path {
        &self.settings.dir
    }

    pub fn nats_url(&self) -> Option<String> {
        self.nats_port.map(|port| format!("nats://127.0.0.1:{port}"))
    }

    pub fn spawn(&mut self, part: Part) -> Result<()> {
        ensure!(self.settings.agent, "this sandbox was started with --no-agent, so it runs no {}", part.name());
        ensure!(self.pid(part).is_none(), "{} is running already", part.name());
        let log = File::options().create(true).append(true).open(self.log_path(part))?;
        let mut command = self.command(part)?;
        let child = command.current_dir(self.dir()).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn();
        let child = child.with_context(|| format!("cannot run {}", command.get_program().display()))?;
        self.started[part as usize] = Some(Running { child: child.into(), frozen: false });
        Ok(())
    }

    fn command(&self, part: Part) -> Result<Command> {
        let Settings { dir, api_url, token, model_url, only, .. } = &self.settings;
        let mut command = Command::new(part.program()?);
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_ours_to_set(name, only.is_some())) {
            command.env_remove(name);
        }
        command.envs(only.iter().flatten().cloned());
        let nats_url = self.nats_url().unwrap_or_default();
        match (part, model_url) {
            (Part::Nats, _) => {
                let port = self.nats_port.map_or("-1".into(), |port| port.to_string());
                command.args(["--jetstream", "--addr", "127.0.0.1", "--port", &port]);
                command.args(["--store_dir", "nats", "--ports_file_dir", "nats"]);
            }
            (Part::Fastclock, _) => {
                command
                    .arg("run")
                    .env("ISOSCELES_NATS__URL", nats_url)
                    .env("ISOSCELES_LEDGER__DIR", dir.join("ledger"));
                command.env("DISCORD_TOKEN", token).env("ISOSCELES_DISCORD__API_URL", api_url);
                command.envs(self.settings.gated_token.iter().map(|token| ("DISCORD_GATED_TOKEN", token)));
            }
            (Part::Slowclock, Some(model_url)) => {
                command.arg("run").env("ISOSCELES_NATS__URL", nats_url).env("ISOSCELES_MODEL__URL", model_url);
            }
            (Part::Slowclock, None) => {
                bail!("this sandbox was started with --no-model; start it again with --model-url")
            }
        }
        Ok(command)
    }

    /// None unless it is running.
    pub fn pid(&self, part: Part) -> Option<u32> {
        let running = self.started[part as usize].as_ref().filter(|_| self.exit(part).is_none());
        running.map(|running| running.child.borrow().id())
    }

    pub fn exit(&self, part: Part) -> Option<ExitStatus> {
        self.started[part as usize].as_ref()?.child.borrow_mut().try_wait().ok()?
    }

    pub fn signal(&self, part: Part, signal: Signal) -> Result<()> {
        let pid = self.pid(part).and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
        Ok(kill_process(pid.with_context(|| format!("{} is not running", part.name()))?, signal)?)
    }

    pub fn kill_all(&mut self) {
        for running in self.started.iter_mut().flatten() {
            let _ = running.child.get_mut().kill().and_then(|()| running.child.get_mut().wait());
        }
    }

    pub fn freeze(&mut self, part: Part, frozen: bool) -> Result<()> {
        self.signal(part, if frozen { Signal::STOP } else { Signal::CONT })?;
        self.started[part as usize].iter_mut().for_each(|running| running.frozen = frozen);
        Ok(())
    }

    pub fn report(&self) -> Value {
        let describe = |part: Part| {
            let state = match &self.started[part as usize] {
                None => "absent",
                Some(_) if self.pid(part).is_none() => "stopped",
                Some(running) if running.frozen => "frozen",
                Some(_) => "running",
            };
            let exit_code = self.exit(part).and_then(|status| status.code());
            (part.name(), json!({"state": state, "pid": self.pid(part), "exit_code": exit_code}))
        };
        Part::ALL.into_iter().map(describe).collect()
    }

    pub fn log_path(&self, part: Part) -> PathBuf {
        self.dir().join(format!("logs/{}.log", part.name()))
    }

    pub fn log_end(&self, part: Part) -> String {
        let log = std::fs::read(self.log_path(part)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().collect();
        format!("The end of its log:\n{}", lines[lines.len().saturating_sub(LOG_LINES)..].join("\n"))
    }
}

impl Drop for Processes {
    /// The last resort, for an `up` that ends in a panic.
    fn drop(&mut self) {
        self.kill_all();
    }
}

/// Whether an inherited variable could lead a child to the real Discord, or to a real broker or ledger. The
/// configuration reads names without regard to case, and takes `.` for `__`.
fn is_ours_to_set(name: &OsString, nearly_all: bool) -> bool {
    let name = name.to_string_lossy().to_lowercase().replace("__", ".");
    let ours =
        ["discord.api_url", "discord.token_file", "discord.gated_token_file", "nats.url", "ledger.dir", "model.url"];
    let is_ours =
        |key: &str| ours.contains(&key) || (nearly_all && !key.starts_with("model.") && !key.starts_with("log."));
    name.starts_with("discord_") || name.strip_prefix("isosceles_").is_some_and(is_ours)
}

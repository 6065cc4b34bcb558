//! Starts `up`, with nothing inherited that could configure the agent.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{DEADLINE, Stack, binaries, text, wait_within};

/// By default: the built-in server, set up; no slowclock; Discord's rate limits; a temporary data folder.
#[derive(Clone, Default)]
pub struct Builder {
    arguments: Vec<OsString>,
    variables: Vec<(String, OsString)>,
    model: Option<String>,
    binaries: Option<PathBuf>,
    deadline: Option<Duration>,
    unaudited: bool,
}

impl Builder {
    pub fn model(self, url: &str) -> Self {
        Self { model: Some(url.to_owned()), ..self }
    }

    pub fn server(self, file: impl AsRef<Path>) -> Self {
        self.argument("--server").argument(file.as_ref())
    }

    /// A folder that outlives the stack, for a test that starts a second one on it.
    pub fn data(self, dir: impl AsRef<Path>) -> Self {
        self.argument("--data").argument(dir.as_ref())
    }

    pub fn no_agent(self) -> Self {
        self.argument("--no-agent").unaudited()
    }

    /// For a test that itself writes as the bot, or takes entries out of the ledger.
    pub fn unaudited(self) -> Self {
        Self { unaudited: true, ..self }
    }

    pub fn no_setup(self) -> Self {
        self.argument("--no-setup")
    }

    /// The application's Message Content intent begins switched off.
    pub fn no_message_content(self) -> Self {
        self.argument("--no-message-content")
    }

    /// Another bot, whose token fastclock gets for the gated path.
    pub fn second_bot(self) -> Self {
        self.argument("--second-bot")
    }

    /// This also lifts the 5 s between two logins, which a restart of fastclock would otherwise wait for.
    pub fn no_rate_limits(self) -> Self {
        self.argument("--no-rate-limits")
    }

    /// A variable for `up` and its children, such as `ISOSCELES_LIMITS__ANSWER_SECONDS`.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.to_owned(), value.as_ref().to_owned()));
        self
    }

    /// The folder with the three binaries, if not the one that this test was built into.
    pub fn binaries(self, folder: impl Into<PathBuf>) -> Self {
        Self { binaries: Some(folder.into()), ..self }
    }

    /// How long each wait may take. A real model needs more than the default.
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    fn argument(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.arguments.push(argument.as_ref().to_owned());
        self
    }

    #[track_caller]
    pub fn start(self) -> Stack {
        match self.try_start() {
            Ok(stack) => stack,
            Err(error) => panic!("the sandbox did not start: {error}"),
        }
    }

    /// The error is what `up` printed as it failed.
    pub fn try_start(self) -> Result<Stack, String> {
        let scratch = tempfile::tempdir().expect("a temporary folder");
        let (out, errors) = (scratch.path().join("up.out"), scratch.path().join("up.err"));
        let (binaries, deadline) = (self.binaries.unwrap_or_else(binaries), self.deadline.unwrap_or(DEADLINE));
        let mut command = clean_command(&binaries.join("isosceles-sandbox"));
        command.args(["up", "--port", "0"]).args(self.arguments).env("TMPDIR", scratch.path()).envs(self.variables);
        match &self.model {
            Some(url) => command.args(["--model-url", url]),
            None => command.arg("--no-model"),
        };
        command.stdout(File::create(&out).expect("a log file")).stderr(File::create(&errors).expect("a log file"));
        let up = command.spawn().expect("isosceles-sandbox is built; `make test` does that first");
        // No connection is reused, since the sandbox may close one whose body a handler had no need to read.
        let http = ureq::Agent::config_builder()
            .max_idle_connections(0)
            .http_status_as_error(false)
            .proxy(None)
            .build()
            .into();
        let (url, dir) = Default::default();
        let mut stack = Stack { up, url, dir, binaries, deadline, is_audited: false, http, scratch };
        // `up` gives up on a part by itself, and says why, so this waits longer than it does.
        stack.url = wait_within(DEADLINE * 4, "the line `ready`", || {
            if stack.up.try_wait().is_ok_and(|exit| exit.is_some()) {
                return Some(Err(fs::read_to_string(&errors).unwrap_or_default()));
            }
            let printed = fs::read_to_string(&out).ok().filter(|printed| printed.ends_with('\n'))?;
            let line = printed.lines().find_map(|line| line.strip_prefix("ready "))?;
            line.split(' ').next().map(|url| Ok(url.to_owned()))
        })?;
        stack.dir = text(&stack.status()["dir"]).into();
        stack.is_audited = !self.unaudited;
        Ok(stack)
    }
}

/// Without the developer's own settings and token, and with the tools that `make` has fetched.
pub fn clean_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("ISOSCELES_") || name.to_string_lossy().starts_with("DISCORD_") {
            command.env_remove(name);
        }
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&path).chain([Path::new(env!("CARGO_MANIFEST_DIR")).join("../.tools/bin")]);
    command.env("PATH", std::env::join_paths(folders).unwrap_or_else(|_| path.clone())).stdin(Stdio::null());
    command
}

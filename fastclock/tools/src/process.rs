//! A server's process, with whatever it starts.

use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use secrecy::ExposeSecret;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::time::{Instant, sleep, timeout};

use crate::failure::Failure;
use crate::settings::{Program, ServerSettings, Values};

/// From closing a server's input to killing it.
const GRACE: Duration = Duration::from_millis(500);
const LINE_SIZE_MAX: u64 = 16 * 1024;
const LINES_PER_MINUTE: u32 = 200;

/// Dropping it kills the process group.
pub struct Process {
    child: Child,
    group: Option<Pid>,
}

impl Process {
    pub fn start(
        server: &Arc<ServerSettings>,
        program: &Program,
        env: &Values,
    ) -> Result<(Self, ChildStdout, ChildStdin), Failure> {
        let unstartable = |error: io::Error| Failure::Unstartable(error.to_string());
        let cwd = std::path::absolute(program.cwd.as_deref().unwrap_or(".".as_ref())).map_err(unstartable)?;
        if !cwd.is_dir() {
            return Err(Failure::Unstartable(format!("there is no folder {}", cwd.display())));
        }
        shield().map_err(unstartable)?;
        let mut child = Command::new(find(&program.command, env, &cwd)?)
            .args(program.args.iter().map(ExposeSecret::expose_secret))
            .env_clear()
            .envs(env.iter().map(|(name, value)| (name, value.expose_secret())))
            .current_dir(cwd)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .map_err(unstartable)?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Failure::Unstartable("it has no pipes".to_owned()));
        };
        tokio::spawn(drain(errors, server.clone()));
        let group = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        Ok((Self { child, group }, output, input))
    }

    /// Resolves a while after its end, so that its last reply is read first.
    pub async fn ended(&mut self) {
        let _ = self.child.wait().await;
        // What it has started may hold its output open.
        self.kill_group();
        sleep(GRACE).await;
    }

    /// For when its input is being closed. Gives its status if it ended without force.
    pub async fn stop(mut self) -> Option<ExitStatus> {
        timeout(GRACE, self.child.wait()).await.ok()?.ok()
    }

    /// Only once, since the number is then free for another process.
    fn kill_group(&mut self) {
        if let Some(group) = self.group.take() {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill_group();
    }
}

/// On our PATH, and then on the server's.
fn find(command: &str, env: &Values, cwd: &std::path::Path) -> Result<PathBuf, Failure> {
    let its_path = env.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| path.expose_secret());
    let found = which::which_in(command, std::env::var_os("PATH"), cwd);
    found.or_else(|_| which::which_in(command, its_path, cwd)).map_err(|_| {
        // Arguments that were put there by mistake may hold a key.
        Failure::NoProgram(command.split_once(' ').map_or(command.to_owned(), |(first, _)| format!("{first} …")))
    })
}

/// A child runs as our user, and could otherwise read the tokens in our environment and memory through `/proc`.
fn shield() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    Ok(())
}

/// Reads all of it, or the server would block. Only the start of a line is logged, and only so many lines.
async fn drain(errors: ChildStderr, server: Arc<ServerSettings>) {
    let (mut errors, mut piece, mut begins_line) = (BufReader::new(errors), Vec::new(), true);
    let (mut minute, mut logged) = (Instant::now(), 0);
    while let Ok(1..) = (&mut errors).take(LINE_SIZE_MAX).read_until(b'\n', &mut piece).await {
        if minute.elapsed() > Duration::from_secs(60) {
            (minute, logged) = (Instant::now(), 0);
        }
        if begins_line && logged < LINES_PER_MINUTE {
            logged += 1;
            tracing::debug!(
                server = server.name,
                "a tool server says: {}",
                server.quote(&String::from_utf8_lossy(&piece))
            );
        }
        begins_line = piece.ends_with(b"\n");
        piece.clear();
    }
}

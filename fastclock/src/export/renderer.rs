//! Only slowclock knows how a context becomes messages, so the export asks it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context as _, Result};
use isosceles_proto::{Context, Proposal};
use serde::Deserialize;
use serde_json::{Value, json};

const PROGRAM: &str = "slowclock";
const NEEDED: &str = "the export needs `slowclock prompt` to write the model's prompts. \
    Put the slowclock of this release beside fastclock or on PATH";

pub struct Renderer {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

#[derive(Deserialize)]
pub struct Rendered {
    pub messages: Option<Vec<Value>>,
    /// What the output means in that context.
    pub proposal: Option<Proposal>,
    /// As it would be written there.
    pub output: String,
    /// The routing call that leads to it, with its answer last.
    pub route: Option<Vec<Value>>,
}

impl Renderer {
    pub fn start() -> Result<Self> {
        let beside = std::env::current_exe().ok().map(|own| own.with_file_name(PROGRAM)).filter(|path| path.is_file());
        let mut command = Command::new(beside.unwrap_or_else(|| PROGRAM.into()));
        // The token is not slowclock's to hold.
        command.arg("prompt").env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context(NEEDED)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context(NEEDED)?;
        let mut renderer = Self { child, input, output: BufReader::new(output) };
        // An older one fails here, before any file is written.
        renderer.render(&Context::default(), "")?;
        Ok(renderer)
    }

    pub fn render(&mut self, context: &Context, output: &str) -> Result<Rendered> {
        let (question, mut line) = (format!("{}\n", json!({"context": context, "output": output})), String::new());
        let asked = self.input.write_all(question.as_bytes()).and_then(|()| self.output.read_line(&mut line));
        asked.ok().and_then(|_| serde_json::from_str(&line).ok()).context(NEEDED)
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

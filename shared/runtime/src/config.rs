//! The settings and their defaults. Both clocks read the same file, so each knows every key.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;

use secrecy::SecretString;
use serde::Deserialize;
use url::Url;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub discord: Discord,
    pub nats: Nats,
    pub model: Model,
    pub ledger: Ledger,
    pub limits: Limits,
    pub context: Context,
    pub tools: Tools,
    pub agents: crate::agents::Agents,
    pub http: Http,
    pub log: Log,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Discord {
    /// Read when `DISCORD_TOKEN` is not set.
    pub token_file: Option<PathBuf>,
    /// A second bot's, for deletes and changes of access. Read when `DISCORD_GATED_TOKEN` is not set.
    pub gated_token_file: Option<PathBuf>,
    /// Without `/api/v10`. The gateway's address is asked from here.
    pub api_url: Url,
    /// Servers to serve besides those that the application's owner owns.
    pub servers: Vec<u64>,
}

impl Default for Discord {
    fn default() -> Self {
        Self { token_file: None, gated_token_file: None, api_url: url("https://discord.com"), servers: Vec::new() }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Nats {
    pub url: Url,
    pub user: Option<String>,
    pub password: Option<SecretString>,
    /// Read when `password` is not set.
    pub password_file: Option<PathBuf>,
}

impl Default for Nats {
    fn default() -> Self {
        Self { url: url("nats://127.0.0.1:4222"), user: None, password: None, password_file: None }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    /// An OpenAI-compatible server, ending in `/v1`.
    pub url: Url,
    /// Needed only where the server offers several models.
    pub name: Option<String>,
    pub api_key: Option<SecretString>,
    /// Requests that one slowclock reasons about at once.
    pub slots: NonZeroU32,
    pub timeout_seconds: NonZeroU32,
    pub max_tokens: NonZeroU32,
    /// Needed only where the server does not tell its context size.
    pub context_tokens: Option<NonZeroU32>,
    pub pool: Pool,
}

/// The requests that a slowclock takes.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Pool {
    #[default]
    Default,
    /// Only those for which an operator asks a stronger model.
    Strong,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            url: url("http://127.0.0.1:8000/v1"),
            name: None,
            api_key: None,
            slots: count(4),
            timeout_seconds: count(300),
            max_tokens: count(1024),
            context_tokens: None,
            pool: Pool::Default,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ledger {
    pub dir: PathBuf,
    /// Beyond this, the oldest payloads are deleted.
    pub payload_mib: NonZeroU32,
}

impl Default for Ledger {
    fn default() -> Self {
        Self { dir: "data/ledger".into(), payload_mib: count(1024) }
    }
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// A plan with more steps waits for Apply.
    pub preview_over_steps: u32,
    /// A proposal with more steps is rejected.
    pub plan_steps: NonZeroU32,
    /// For plans that nobody clicked on, in each server.
    pub creates_per_minute: NonZeroU32,
    /// Unfinished directives in each server.
    pub open_directives: NonZeroU32,
    /// How long a request waits for a model's answer.
    pub answer_seconds: NonZeroU32,
    /// How long a preview or a question waits for a click.
    pub click_seconds: NonZeroU32,
    /// How long Discord must show no trace of an interrupted step before it is sent again.
    pub settle_seconds: NonZeroU32,
    /// What one member may ask in an hour. With 0, members get no answers.
    pub member_questions_per_hour: u32,
    /// What all members of a server may ask in an hour.
    pub server_questions_per_hour: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            preview_over_steps: 10,
            plan_steps: count(100),
            creates_per_minute: count(20),
            open_directives: count(100),
            answer_seconds: count(600),
            click_seconds: count(86_400),
            settle_seconds: count(5),
            member_questions_per_hour: 20,
            server_questions_per_hour: 600,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Context {
    /// A folder of Markdown and text files.
    pub documents: Option<PathBuf>,
    /// A TOML file of projects, agents and links.
    pub ecosystem: Option<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tools {
    /// An `mcpServers` JSON file.
    pub file: Option<PathBuf>,
    pub servers: BTreeMap<String, ToolServer>,
}

/// Without `command` and `url`, it adds to the entry of that name in `tools.file`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolServer {
    pub command: Option<Text>,
    pub args: Option<Vec<Text>>,
    pub cwd: Option<Text>,
    pub env: BTreeMap<String, Text>,
    /// For a second process, which takes the consequential calls.
    pub gated_env: BTreeMap<String, Text>,
    pub url: Option<Text>,
    pub headers: BTreeMap<String, Text>,
    /// For a second connection, which takes the consequential calls.
    pub gated_headers: BTreeMap<String, Text>,
    /// Text arguments that every tool of its that takes one gets, so that a model need not know them.
    pub arguments: BTreeMap<String, String>,
    /// The tools that run without an approval.
    pub read_only: Vec<String>,
    pub timeout_seconds: Option<NonZeroU32>,
    pub disabled: Option<bool>,
}

/// A value for a tool server. It may be a secret, or refer to one.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Scalar")]
pub struct Text(pub SecretString);

/// Without fractions, since `3.10` would become `3.1`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "it must be text in quotes")]
enum Scalar {
    Text(String),
    Number(i64),
    Switch(bool),
}

impl From<Scalar> for Text {
    fn from(scalar: Scalar) -> Self {
        Self(SecretString::from(match scalar {
            Scalar::Text(text) => text,
            Scalar::Number(number) => number.to_string(),
            Scalar::Switch(on) => on.to_string(),
        }))
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Http {
    /// Where `/healthz` and `/metrics` are served. Without it nothing listens.
    pub listen: Option<SocketAddr>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    pub level: Level,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
    Trace,
}

fn url(default: &'static str) -> Url {
    default.parse().expect("a default URL is valid")
}

fn count(default: u32) -> NonZeroU32 {
    NonZeroU32::new(default).expect("a default count is above zero")
}

//! The tool servers, from `tools.servers` and `tools.file`. Only fastclock reads that file and the secrets.

mod expand;
mod file;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::header::{HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use self::expand::Expander;
use crate::config::{Text, ToolServer};
use crate::{Config, ConfigError};

const TIMEOUT_SECONDS: u32 = 60;
const NAME_LENGTH_MAX: usize = 50;

pub type Values = Vec<(String, SecretString)>;

/// A server with its settings merged, filled in and checked.
#[derive(Debug)]
pub struct Server {
    pub name: String,
    pub reach: Reach,
    /// Its environment or headers.
    pub values: Values,
    pub gated_values: Values,
    pub arguments: BTreeMap<String, String>,
    pub read_only: Vec<String>,
    pub timeout: Duration,
    /// What came from variables and files, and what the URL may hold.
    pub secrets: Vec<SecretString>,
}

#[derive(Debug)]
pub enum Reach {
    Command { command: String, args: Vec<SecretString>, cwd: Option<PathBuf> },
    Url(SecretString),
}

impl Config {
    /// By name, without those that are disabled.
    pub fn tool_servers(&self) -> Result<Vec<Server>, ConfigError> {
        self.tool_servers_with(&|name| std::env::var(name).ok())
    }

    fn tool_servers_with(&self, variables: &dyn Fn(&str) -> Option<String>) -> Result<Vec<Server>, ConfigError> {
        let mut entries = self.tools.file.as_deref().map(file::read).transpose()?.unwrap_or_default();
        let listed = entries.keys().cloned().collect::<Vec<_>>().join(", ");
        for (name, table) in by_plain_name(self.tools.servers.clone(), "tools.servers")? {
            let reaches = table.command.is_some() || table.url.is_some();
            let entry = match entries.remove(&name).filter(|_| !reaches) {
                Some(entry) => file::Entry { server: merge(entry.server, table), ..entry },
                None => {
                    let no_way = !reaches && !listed.is_empty();
                    let problem =
                        no_way.then(|| format!("it has no `command` or `url`, and tools.file has only {listed}"));
                    file::Entry { server: table, place: format!("tools.servers.{name}"), problem }
                }
            };
            entries.insert(name, entry);
        }
        let enabled = entries.into_iter().filter(|(_, entry)| entry.server.disabled != Some(true));
        enabled
            .map(|(name, file::Entry { server, place, problem })| {
                let server = problem.map_or_else(|| resolve(name, server, Expander::new(self, variables)), Err);
                server.map_err(|problem| ConfigError::Invalid { place, problem })
            })
            .collect()
    }
}

/// Other programs allow any name. Ours goes before each tool's, and has to be typed.
fn by_plain_name<T>(
    servers: impl IntoIterator<Item = (String, T)>,
    place: &str,
) -> Result<BTreeMap<String, T>, ConfigError> {
    let mut by_name = BTreeMap::new();
    for (given, server) in servers {
        let words = given.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("-").to_lowercase();
        let problem = if name.is_empty() || name.len() > NAME_LENGTH_MAX {
            format!("give the server {given:?} a name of 1 to {NAME_LENGTH_MAX} letters and digits")
        } else if by_name.insert(name.clone(), server).is_some() {
            format!("two servers are called `{name}`, case and punctuation aside; rename one")
        } else {
            continue;
        };
        return Err(ConfigError::Invalid { place: place.to_owned(), problem });
    }
    Ok(by_name)
}

/// Adds a table's settings to an entry of the file.
fn merge(mut entry: ToolServer, table: ToolServer) -> ToolServer {
    entry.env.extend(table.env);
    entry.headers.retain(|name, _| !table.headers.keys().any(|other| other.eq_ignore_ascii_case(name)));
    entry.headers.extend(table.headers);
    ToolServer {
        command: entry.command,
        args: table.args.or(entry.args),
        cwd: table.cwd.or(entry.cwd),
        env: entry.env,
        url: entry.url,
        headers: entry.headers,
        disabled: table.disabled.or(entry.disabled),
        ..table
    }
}

fn resolve(name: String, server: ToolServer, mut expander: Expander) -> Result<Server, String> {
    let no_headers = server.headers.is_empty() && server.gated_headers.is_empty();
    let (reach, values, gated_values) = match (&server.command, &server.url) {
        (Some(_), None) if !no_headers => return Err("a server with a `command` takes `env`, not headers".into()),
        (Some(command), None) => {
            let args = server.args.iter().flatten().map(|arg| expander.expand("args", arg).map(SecretString::from));
            let args = args.collect::<Result<_, _>>()?;
            let cwd = server.cwd.as_ref().map(|cwd| expander.expand("cwd", cwd)).transpose()?;
            let (command, cwd) = (expander.expand("command", command)?, cwd.filter(|cwd| !cwd.is_empty()));
            let mut env = |key, table| values(key, table, &mut expander, is_variable);
            let reach = Reach::Command { command: command.trim().to_owned(), args, cwd: cwd.map(PathBuf::from) };
            (reach, env("env", &server.env)?, env("gated_env", &server.gated_env)?)
        }
        (None, Some(_)) if !server.env.is_empty() || !server.gated_env.is_empty() => {
            return Err("a server with a `url` takes `headers`, not an environment".into());
        }
        (None, Some(url)) => {
            let url =
                Url::parse(&expander.expand("url", url)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.ok_or("`url` must be a whole address, such as http://127.0.0.1:8080/mcp")?;
            let keys = url.query_pairs().map(|(_, value)| value.into_owned()).chain(url.password().map(str::to_owned));
            expander.secrets.extend(keys.chain([url.path().to_owned()]).map(SecretString::from));
            let mut headers = |key, table| values(key, table, &mut expander, is_header);
            let reach = Reach::Url(url.as_str().into());
            (reach, headers("headers", &server.headers)?, headers("gated_headers", &server.gated_headers)?)
        }
        (Some(_), Some(_)) => return Err("it has both a `command` and a `url`; keep one".into()),
        (None, None) => return Err("it has no `command` or `url`; give it one".into()),
    };
    let timeout = Duration::from_secs(server.timeout_seconds.map_or(TIMEOUT_SECONDS, Into::into).into());
    let ToolServer { arguments, read_only, .. } = server;
    Ok(Server { name, reach, values, gated_values, arguments, read_only, timeout, secrets: expander.secrets })
}

fn values(
    key: &str,
    table: &BTreeMap<String, Text>,
    expander: &mut Expander,
    is_valid: fn(&str, &str) -> bool,
) -> Result<Values, String> {
    let mut values = Values::new();
    for (name, text) in table {
        if !is_valid(name, "") {
            // It is not repeated, since `NAME=value` may have been put there.
            return Err(format!("a name in `{key}` is empty, or has a character that it cannot have, such as `=`"));
        }
        let key = format!("{key}.{name}");
        let value = SecretString::from(expander.expand(&key, text)?);
        if !is_valid(name, value.expose_secret()) {
            return Err(format!("`{key}` has a character that it cannot have, such as a line break or an accent"));
        }
        values.push((name.clone(), value));
    }
    Ok(values)
}

fn is_variable(name: &str, value: &str) -> bool {
    !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0')
}

fn is_header(name: &str, value: &str) -> bool {
    HeaderName::try_from(name).is_ok() && HeaderValue::try_from(value).is_ok()
}

//! Fills in `${NAME}`, `${env:NAME}`, `${NAME:-default}` and `${file:PATH}`.

use std::path::Path;

use secrecy::{ExposeSecret, SecretString};

use crate::Config;
use crate::config::Text;
use crate::load::read_secret;

/// Variables that hold, or may hold, the agent's own secrets.
const OURS: [&str; 3] = ["DISCORD_", "NATS_", "ISOSCELES_"];

pub struct Expander<'a> {
    config: &'a Config,
    variables: &'a dyn Fn(&str) -> Option<String>,
    /// Everything that was filled in.
    pub secrets: Vec<SecretString>,
}

impl<'a> Expander<'a> {
    pub fn new(config: &'a Config, variables: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self { config, variables, secrets: Vec::new() }
    }

    pub fn expand(&mut self, key: &str, text: &Text) -> Result<String, String> {
        let (mut done, mut rest) = (String::new(), text.0.expose_secret());
        while let Some((before, after)) = rest.split_once("${") {
            done += before;
            if before.ends_with('$') {
                done.push('{');
                rest = after;
                continue;
            }
            let unclosed = || format!("`{key}` has a `${{` without a `}}`; write `$${{` for the characters themselves");
            let (reference, after) = after.split_once('}').ok_or_else(unclosed)?;
            let value = self.look_up(reference).map_err(|problem| format!("`{key}` {problem}"))?;
            done += value.expose_secret();
            self.secrets.push(value);
            rest = after;
        }
        Ok(done + rest)
    }

    fn look_up(&self, reference: &str) -> Result<SecretString, String> {
        if let Some(path) = reference.strip_prefix("file:") {
            return self.file(path.as_ref());
        }
        let (name, default) = reference.split_once(":-").map_or((reference, None), |(name, or)| (name, Some(or)));
        let name = if name == "userHome" { "HOME" } else { name.strip_prefix("env:").unwrap_or(name) };
        if name.contains(':') || name.starts_with("workspace") {
            return Err(format!(
                "uses ${{{name}}}, which only an editor can fill in; set it in isosceles.toml, as it is or from \
                 ${{VARIABLE}} or ${{file:PATH}}"
            ));
        }
        if OURS.iter().any(|prefix| name.starts_with(prefix)) {
            return Err(format!("uses {name}, but no tool gets the agent's own variables; use one with another name"));
        }
        let value = (self.variables)(name).filter(|value| !value.is_empty()).or(default.map(str::to_owned));
        value.map(SecretString::from).ok_or_else(|| format!("uses the variable {name}, which is not set; set it"))
    }

    fn file(&self, path: &Path) -> Result<SecretString, String> {
        let Config { discord, nats, agents, .. } = self.config;
        let ours = [&discord.token_file, &discord.gated_token_file, &nats.password_file];
        let mut ours = ours
            .into_iter()
            .chain(agents.named.values().map(|agent| &agent.token_file))
            .flatten()
            .filter_map(|file| file.canonicalize().ok());
        if path.canonicalize().is_ok_and(|path| ours.any(|file| file == path)) {
            return Err(format!("uses {}, but no tool gets the agent's own secrets; name another", path.display()));
        }
        let secret = read_secret(path).map_err(|error| format!("needs a file: {error}"))?;
        secret.ok_or_else(|| format!("uses {}, which is empty; put the value in it", path.display()))
    }
}

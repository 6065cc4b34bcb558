//! The other agents that may use fastclock's MCP server. Only fastclock reads their tokens.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;

use secrecy::{ExposeSecret, SecretString};
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::ConfigError;
use crate::load::read_secret;

const TOKEN_LENGTH_MIN: usize = 32;
const NAME_LENGTH_MAX: usize = 32;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    /// Without it nothing listens.
    pub listen: Option<SocketAddr>,
    /// What other machines call this one. Without any, `listen` has to be a loopback address.
    #[serde(deserialize_with = "list")]
    pub remote_hosts: Vec<String>,
    pub named: BTreeMap<String, Named>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Named {
    token: Option<SecretString>,
    /// Read when `token` is not set.
    pub(crate) token_file: Option<PathBuf>,
    /// Needed where several are set up.
    #[serde(deserialize_with = "list")]
    pub servers: Vec<u64>,
    pub read_private_channels: bool,
    pub read_all_tasks: bool,
    pub read_history: bool,
    pub requests_per_minute: NonZeroU32,
    /// With 0, it can only read.
    pub proposals_per_hour: u32,
}

impl Default for Named {
    fn default() -> Self {
        Self {
            token: None,
            token_file: None,
            servers: Vec::new(),
            read_private_channels: false,
            read_all_tasks: false,
            read_history: false,
            requests_per_minute: const { NonZeroU32::new(120).unwrap() },
            proposals_per_hour: 20,
        }
    }
}

/// An agent whose settings have been checked.
#[derive(Debug)]
pub struct Admitted {
    pub name: String,
    pub token: SecretString,
    pub rights: Named,
}

impl Agents {
    /// Nobody, while the server is off.
    pub fn admitted(&self) -> Result<Vec<Admitted>, ConfigError> {
        let Some(address) = self.listen else { return Ok(Vec::new()) };
        let invalid =
            |place: &str, problem: &str| ConfigError::Invalid { place: place.into(), problem: problem.into() };
        if !address.ip().is_loopback() && self.remote_hosts.is_empty() {
            let problem = "other machines could reach it, without encryption; use 127.0.0.1, or list the names \
                           that they call this one by in agents.remote_hosts";
            return Err(invalid("agents.listen", problem));
        }
        if self.named.is_empty() {
            return Err(invalid("agents", "no agent is named; add [agents.named.NAME] with a token_file"));
        }
        let mut admitted = Vec::<Admitted>::new();
        for (name, rights) in &self.named {
            let token = rights.token()?;
            let twin = admitted.iter().find(|other| other.token.expose_secret() == token.expose_secret());
            let twin = twin.map(|other| format!("its token is also {}'s; give each agent its own", other.name));
            if let Some(problem) = rights.problem(name, token.expose_secret()).or(twin) {
                return Err(invalid(&format!("agents.named.{name}"), &problem));
            }
            admitted.push(Admitted { name: name.clone(), token, rights: rights.clone() });
        }
        Ok(admitted)
    }
}

impl Named {
    /// Empty if it has none.
    fn token(&self) -> Result<SecretString, ConfigError> {
        let token = match (&self.token, &self.token_file) {
            (None, Some(path)) => read_secret(path)?,
            (token, _) => token.clone(),
        };
        Ok(token.unwrap_or_default().expose_secret().trim().into())
    }

    fn problem(&self, name: &str, token: &str) -> Option<String> {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if !is_plain || !(1..=NAME_LENGTH_MAX).contains(&name.len()) {
            Some(format!("give it a name of 1 to {NAME_LENGTH_MAX} ASCII letters, digits, hyphens and underscores"))
        } else if token.len() < TOKEN_LENGTH_MIN || !token.chars().all(|c| c.is_ascii_graphic()) {
            Some(format!(
                "it needs a token or token_file of {TOKEN_LENGTH_MIN} or more ASCII characters without blanks; \
                 `openssl rand -hex 24` makes one"
            ))
        } else if self.read_history && !(self.read_private_channels && self.read_all_tasks) {
            Some("directives name private channels and tasks, so read_history needs read_private_channels and read_all_tasks".into())
        } else {
            None
        }
    }
}

/// A list, or a variable's text with commas between the items.
fn list<'de, D, T>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + FromStr<Err: Display>,
{
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "it must be a list, with ids as numbers and names in quotes")]
    enum Given<T> {
        List(Vec<T>),
        Text(String),
    }
    match Given::deserialize(deserializer)? {
        Given::List(items) => Ok(items),
        Given::Text(text) => {
            let items = text.split([',', ' ', '[', ']', '"', '\'']).filter(|item| !item.is_empty());
            items.map(|item| item.parse().map_err(D::Error::custom)).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    const TOKEN: &str = "hunter2-hunter2-hunter2-hunter2-0";

    fn admitted(settings: &[(&str, &str)]) -> Result<Vec<Admitted>, String> {
        let all = [("LISTEN", "127.0.0.1:7420")].iter().chain(settings);
        let variables = all.map(|(key, value)| (format!("ISOSCELES_AGENTS__{key}"), value.to_string()));
        Config::from_sources(None, variables).and_then(|it| it.agents.admitted()).map_err(|error| error.to_string())
    }

    #[test]
    fn unsafe_settings_are_refused_without_repeating_a_token() {
        let scout = ("NAMED__SCOUT__TOKEN", TOKEN);
        for (settings, says) in [
            (vec![], "no agent is named"),
            (vec![("NAMED__SCOUT__TOKEN", "hunter2")], "32 or more"),
            (vec![("NAMED__SCOUT__SERVERS", "1")], "needs a token"),
            (vec![scout, ("NAMED__TWIN__TOKEN", TOKEN)], "also scout's"),
            (vec![("NAMED__@ALL__TOKEN", TOKEN)], "give it a name"),
            (vec![scout, ("LISTEN", "0.0.0.0:7420")], "agents.remote_hosts"),
            (vec![scout, ("NAMED__SCOUT__READ_HISTORY", "true")], "needs read_private_channels"),
        ] {
            let error = admitted(&settings).unwrap_err();
            assert!(error.contains(says) && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn a_token_file_and_lists_are_taken_as_typed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("\u{feff}{TOKEN} \r\n")).unwrap();
        let settings = [
            ("LISTEN", "0.0.0.0:7420"),
            ("REMOTE_HOSTS", "fastclock"),
            ("NAMED__SCOUT__TOKEN_FILE", file.path().to_str().unwrap()),
            ("NAMED__SCOUT__SERVERS", "1234567890123456789, 2"),
        ];
        let scout = admitted(&settings).unwrap().remove(0);
        assert_eq!((scout.token.expose_secret(), scout.rights.servers), (TOKEN, vec![1234567890123456789, 2]));
    }
}

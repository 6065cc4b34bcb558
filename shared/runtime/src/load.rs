//! Reads the settings: `isosceles.toml`, then `ISOSCELES_*` variables. Reads the Discord token.

use std::path::{Path, PathBuf};

use figment::providers::{Format, Serialized, Toml};
use figment::value::{Dict, Map, Value};
use figment::{Figment, Metadata, Profile, Provider};
use secrecy::SecretString;

use crate::config::{Config, Discord, Nats};

const DEFAULT_FILE: &str = "isosceles.toml";
const PREFIX: &str = "ISOSCELES_";

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("bad configuration in {place}: {problem}")]
    Invalid { place: String, problem: String },
    #[error("no Discord token: set DISCORD_TOKEN, or put it in a file and name that in discord.token_file")]
    NoToken,
    #[error("the Discord token has characters that no token has: copy it again from Bot in the developer portal")]
    MalformedToken,
}

impl Config {
    /// Loads `file`, or `isosceles.toml` if there is one, and then the environment.
    pub fn load(file: Option<&Path>) -> Result<Self, ConfigError> {
        let default = Path::new(DEFAULT_FILE);
        let variables = std::env::vars_os()
            .map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned()));
        Self::from_sources(file.or(default.exists().then_some(default)), variables)
    }

    pub(crate) fn from_sources(
        file: Option<&Path>,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Result<Self, ConfigError> {
        let mut figment = Figment::new();
        if let Some(path) = file {
            figment = figment.merge(Named(path.display().to_string(), Toml::string(&read(path)?)));
        }
        for (name, text) in variables {
            // Compose and shells pass unset variables on as empty ones.
            let Some(key) = name.strip_prefix(PREFIX).filter(|_| !text.is_empty()) else { continue };
            let (key, value) = setting(key, text)
                .map_err(|problem| ConfigError::Invalid { place: name.clone(), problem: problem.to_owned() })?;
            figment = figment.merge(Named(name, Serialized::default(&key, value)));
        }
        let config: Self = figment.extract_lossy().map_err(explain)?;
        config.check_urls()?;
        let invalid =
            |place: &str, problem: &str| Err(ConfigError::Invalid { place: place.into(), problem: problem.into() });
        if config.nats.user.is_some() != (config.nats.password.is_some() || config.nats.password_file.is_some()) {
            return invalid("nats", "set both nats.user and nats.password (or nats.password_file), or neither");
        }
        if config.ledger.dir.as_os_str().is_empty() {
            return invalid("ledger.dir", "it is empty; name a folder, or leave the key out");
        }
        Ok(config)
    }

    fn check_urls(&self) -> Result<(), ConfigError> {
        for (key, url, schemes) in [
            ("discord.api_url", &self.discord.api_url, ["http", "https"]),
            ("model.url", &self.model.url, ["http", "https"]),
            ("nats.url", &self.nats.url, ["nats", "tls"]),
        ] {
            let problem = if !schemes.contains(&url.scheme()) {
                format!("it must begin with {}:// or {}://", schemes[0], schemes[1])
            } else if !url.username().is_empty() || url.password().is_some() {
                // Addresses are logged, and the NATS client would ignore these anyway.
                "it must not hold credentials; use nats.user and nats.password, or model.api_key".to_owned()
            } else {
                continue;
            };
            return Err(ConfigError::Invalid { place: key.to_owned(), problem });
        }
        Ok(())
    }
}

/// A variable's key and value. Values stay text until their type is known, or a password of digits would become a
/// number.
fn setting(name: &str, text: String) -> Result<(String, Value), &'static str> {
    let key = name.to_lowercase().replace("__", ".");
    let items = || text.split([',', ' ', '[', ']', '"', '\'']).filter(|item| !item.is_empty()).collect::<Vec<_>>();
    let value = match key.splitn(5, '.').collect::<Vec<_>>()[..] {
        ["discord", "servers"] | ["tools", "servers", _, "read_only"] => items().into(),
        ["tools", "servers", _, "args"] if text.contains(['[', '"', '\'']) => {
            json5::from_str::<Vec<String>>(&text).map_err(|_| r#"it must be a list, such as ["-r", "a b"]"#)?.into()
        }
        ["tools", "servers", _, "args"] => text.split_whitespace().collect::<Vec<_>>().into(),
        // A variable's name keeps its case, and no shell allows the hyphens of a header's.
        ["tools", "servers", server, table, _] => {
            let last = name.splitn(5, "__").last().unwrap_or_default();
            let last = if table == "arguments" {
                last.to_lowercase()
            } else if table.ends_with("headers") {
                last.replace('_', "-")
            } else {
                last.to_owned()
            };
            return Ok((format!("tools.servers.{server}.{table}.{last}"), text.into()));
        }
        _ => text.into(),
    };
    Ok((key, value))
}

impl Nats {
    /// The file is read only by what connects, so that other commands work without it.
    pub(crate) fn password(&self) -> Result<Option<SecretString>, ConfigError> {
        let (None, Some(path)) = (&self.password, &self.password_file) else { return Ok(self.password.clone()) };
        read_secret(path)?.map(Some).ok_or_else(|| ConfigError::Invalid {
            place: "nats.password_file".to_owned(),
            problem: format!("{} is empty; put the password in it", path.display()),
        })
    }
}

impl Discord {
    /// The bot token, from `DISCORD_TOKEN` or else the token file.
    pub fn token(&self) -> Result<SecretString, ConfigError> {
        token("DISCORD_TOKEN", self.token_file.as_deref())?.ok_or(ConfigError::NoToken)
    }

    /// The second bot's, if there is one.
    pub fn gated_token(&self) -> Result<Option<SecretString>, ConfigError> {
        token("DISCORD_GATED_TOKEN", self.gated_token_file.as_deref())
    }
}

fn token(variable: &str, file: Option<&Path>) -> Result<Option<SecretString>, ConfigError> {
    let text = std::env::var(variable).ok().filter(|token| !token.trim().is_empty()).map(Ok).or_else(|| file.map(read));
    text.map(|text| clean_token(&text?)).transpose()
}

/// Takes a token as people paste it: with a line ending, in quotes, or after `Bot `.
fn clean_token(text: &str) -> Result<SecretString, ConfigError> {
    let token = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '\u{feff}'));
    match token.strip_prefix("Bot ").unwrap_or(token) {
        "" => Err(ConfigError::NoToken),
        token if token.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)) => Ok(token.into()),
        _ => Err(ConfigError::MalformedToken),
    }
}

/// Without the line ending. Nothing, if the file is empty.
pub(crate) fn read_secret(path: &Path) -> Result<Option<SecretString>, ConfigError> {
    let text = read(path)?;
    let secret = text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']);
    Ok((!secret.is_empty()).then(|| secret.into()))
}

pub(crate) fn read(path: &Path) -> Result<String, ConfigError> {
    std::fs::read_to_string(path).map_err(|cause| ConfigError::Unreadable { path: path.to_owned(), cause })
}

pub(crate) fn explain(error: figment::Error) -> ConfigError {
    use figment::error::Kind;
    let key = error.path.join(".");
    let problem = match &error.kind {
        Kind::UnknownField(..) if key == "discord.token" => {
            "`discord.token` is no key; set DISCORD_TOKEN, or discord.token_file".into()
        }
        _ if key.ends_with("url") && !key.starts_with("tools.") && !matches!(error.kind, Kind::UnknownField(..)) => {
            format!("`{key}` must be a whole address, such as http://127.0.0.1:8080/v1 or nats://127.0.0.1:4222")
        }
        _ if key == "http.listen" => "`http.listen` must be an IP address and a port, such as 127.0.0.1:9410".into(),
        Kind::UnknownField(_, known) => format!("unknown key `{key}`; the keys there are {}", known.join(", ")),
        // Neither the value nor its line is repeated, since it may be a secret.
        Kind::InvalidType(_, wanted) | Kind::InvalidValue(_, wanted) => {
            let wanted = match wanted.as_str() {
                "a nonzero u32" => "a whole number above 0",
                "u32" | "u64" => "a whole number",
                "a sequence" if key.ends_with("args") || key.ends_with("read_only") => r#"a list, such as ["a", "b"]"#,
                "a map" => "a table of names and values",
                "a sequence" => "a list, such as [1, 2]",
                other => other,
            };
            format!("`{key}` must be {wanted}")
        }
        kind if key.is_empty() => {
            let quotes_source =
                |line: &&str| line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').starts_with('|');
            kind.to_string().lines().filter(|line| !quotes_source(line)).collect::<Vec<_>>().join(": ")
        }
        kind => format!("`{key}`: {kind}"),
    };
    let place = error.metadata.map_or_else(|| "the settings".to_owned(), |source| source.name.into_owned());
    ConfigError::Invalid { place, problem }
}

/// A source that errors call by the name of its file or variable.
pub(crate) struct Named<P>(pub String, pub P);

impl<P: Provider> Provider for Named<P> {
    fn metadata(&self) -> Metadata {
        Metadata::named(self.0.clone())
    }

    fn data(&self) -> figment::Result<Map<Profile, Dict>> {
        self.1.data()
    }
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    fn load(toml: &str, variables: &[(&str, &str)]) -> Result<Config, String> {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join(DEFAULT_FILE);
        std::fs::write(&path, toml).unwrap();
        let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        Config::from_sources(Some(&path), variables).map_err(|error| error.to_string())
    }

    #[test]
    fn variables_override_the_file() {
        let variables = [
            ("ISOSCELES_MODEL__SLOTS", "7"),
            ("ISOSCELES_NATS__USER", "watch"),
            ("ISOSCELES_NATS__PASSWORD", "007"),
            ("ISOSCELES_DISCORD__SERVERS", "1234567890123456789, 2"),
            ("ISOSCELES_MODEL__NAME", ""),
        ];
        let config = load("\u{feff}[model]\r\nslots = 2\r\nname = 'kept'\r\n", &variables).unwrap();
        assert_eq!((config.model.slots.get(), config.model.name.as_deref()), (7, Some("kept")));
        assert_eq!(config.nats.password.unwrap().expose_secret(), "007");
        assert_eq!(config.discord.servers, [1234567890123456789, 2]);
    }

    #[test]
    fn a_misspelt_key_is_named_with_its_source() {
        let error = load("[model]\nslot = 2", &[]).unwrap_err();
        assert!(error.contains("isosceles.toml: unknown key `model.slot`") && error.contains("slots"), "{error}");
        let error = load("", &[("ISOSCELES_MODEL_URL", "http://localhost/v1")]).unwrap_err();
        assert!(error.contains("ISOSCELES_MODEL_URL: unknown key `model_url`"), "{error}");
    }

    #[test]
    fn errors_do_not_repeat_secrets() {
        for (toml, says) in [
            ("[nats]\npassword = hunter2", "line 2"),
            ("[nats]\nurl = 'nats://me:hunter2@localhost'", "credentials"),
            ("[discord]\ntoken = 'hunter2'", "discord.token"),
            ("nats = 'hunter2'", "`nats` must be"),
        ] {
            let error = load(toml, &[]).unwrap_err();
            assert!(error.contains(says) && !error.contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn a_password_file_is_read_without_its_line_ending() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let variables = [("ISOSCELES_NATS__PASSWORD_FILE", file.path().to_str().unwrap())];
        assert!(load("", &variables).unwrap_err().contains("set both nats.user and"));
        let nats = load("nats.user = 'watch'", &variables).unwrap().nats;
        assert!(nats.password().unwrap_err().to_string().contains("is empty"));
        std::fs::write(&file, "pass word\r\n").unwrap();
        assert_eq!(nats.password().unwrap().unwrap().expose_secret(), "pass word");
    }

    #[test]
    fn a_token_is_taken_as_pasted() {
        for pasted in ["a.b-c", "a.b-c\r\n", "\u{feff}a.b-c", "\"a.b-c\"\n", "Bot a.b-c"] {
            assert_eq!(clean_token(pasted).unwrap().expose_secret(), "a.b-c");
        }
        assert!(matches!(clean_token("DISCORD_TOKEN=a.b"), Err(ConfigError::MalformedToken)));
        assert!(matches!(clean_token("\n"), Err(ConfigError::NoToken)));
    }
}

//! The `mcpServers` JSON of Claude Desktop and Cursor, and the `servers` JSON of VS Code.

use std::collections::BTreeMap;
use std::path::Path;

use figment::Figment;
use figment::providers::Serialized;
use serde_json::{Map, Value};

use super::by_plain_name;
use crate::ConfigError;
use crate::config::ToolServer;
use crate::load::{self, Named, explain};

const LISTS: [&str; 3] = ["/mcpServers", "/servers", "/mcp/servers"];
/// The rest is other programs' business. In particular, their lists of approved tools make nothing read-only.
const KEYS: [&str; 7] = ["command", "args", "cwd", "env", "url", "headers", "disabled"];
/// To ignore these would start a server otherwise than its entry says.
const MISPLACED: [&str; 5] = ["envFile", "read_only", "gated_env", "gated_headers", "timeout_seconds"];

pub struct Entry {
    pub server: ToolServer,
    pub place: String,
    /// It counts only if the server is not disabled.
    pub problem: Option<String>,
}

pub fn read(path: &Path) -> Result<BTreeMap<String, Entry>, ConfigError> {
    let file = path.display().to_string();
    let invalid = |problem| ConfigError::Invalid { place: file.clone(), problem };
    // Editors allow comments and trailing commas there.
    let json: Value =
        json5::from_str(&load::read(path)?).map_err(|error| invalid(format!("it is not JSON: {error}")))?;
    let lists: Vec<_> = LISTS.iter().filter_map(|pointer| json.pointer(pointer)).collect();
    let [Value::Object(servers)] = lists[..] else {
        return Err(invalid(r#"it must have one list of servers, as in {"mcpServers": {"NAME": {…}}}"#.to_owned()));
    };
    let mut entries = BTreeMap::new();
    for (name, fields) in by_plain_name(servers.clone(), &file)? {
        let Value::Object(fields) = fields else {
            return Err(invalid(format!("the server `{name}` must be an object with a `command` or a `url`")));
        };
        let (place, problem) = (format!("{file}, server {name}"), unsupported(&name, &fields));
        let fields = fields.into_iter().filter(|(_, value)| !value.is_null());
        let fields = fields.map(|(key, value)| match key.as_str() {
            "serverUrl" | "httpUrl" => ("url".to_owned(), value),
            _ => (key, value),
        });
        let known: Map<_, _> = fields.filter(|(key, _)| KEYS.contains(&key.as_str())).collect();
        let server =
            Figment::from(Named(place.clone(), Serialized::defaults(known))).extract_lossy().map_err(explain)?;
        entries.insert(name, Entry { server, place, problem });
    }
    Ok(entries)
}

fn unsupported(name: &str, fields: &Map<String, Value>) -> Option<String> {
    let table = format!("[tools.servers.{name}] in isosceles.toml");
    if let Some(key) = MISPLACED.iter().find(|key| fields.contains_key(**key)) {
        return Some(format!("`{key}` is not read from this file; remove it, and put those settings under {table}"));
    }
    let kind = fields.get("type")?.as_str()?;
    let known = matches!(kind.to_lowercase().replace(['-', '_'], "").as_str(), "stdio" | "http" | "streamablehttp");
    (!known).then(|| {
        format!("its type is {kind:?}, but only stdio and http work; change it, or set `disabled = true` under {table}")
    })
}

//! What the agent knows of the tools that MCP servers offer.

use serde_json::Value;

/// In bytes, of what one call returns. The rest is cut off.
pub const RESULT_SIZE_MAX: usize = 16 * 1024;

/// The fault of a server that has neither answered nor failed yet.
pub const STARTING: &str = "it is still starting. Try again in a moment";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Registry {
    /// By name.
    pub servers: Vec<ToolServer>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolServer {
    pub name: String,
    /// Why it cannot be used, and what to do. Its tools are not listed meanwhile.
    pub fault: Option<String>,
    /// By name.
    pub tools: Vec<Tool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    /// Its server's name, a dot, and its own: `git.git_log`.
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments, as JSON.
    pub schema: String,
    /// The arguments that the configuration fills in where a call leaves them out.
    pub usual: Vec<(String, String)>,
    /// By the operator's configuration, and nothing else.
    pub read_only: bool,
    /// What its server claims, such as `read-only` or `destructive`. It decides nothing.
    pub hints: Vec<&'static str>,
}

/// What came of a call.
#[derive(Clone, Debug, PartialEq)]
pub enum Called {
    /// With `failed`, the tool says so itself. `cut` is whether there was more than [`RESULT_SIZE_MAX`].
    Returned { text: String, failed: bool, cut: bool },
    /// Nothing reached the tool, or its server refused the request. The text says why.
    NotSent(String),
    /// It may or may not have had an effect. The text says what happened.
    Lost(String),
}

impl Registry {
    pub fn is_starting(&self) -> bool {
        self.servers.iter().any(|server| server.fault.as_deref() == Some(STARTING))
    }

    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.servers.iter().flat_map(|server| &server.tools)
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools().find(|tool| tool.name == name)
    }
}

impl Tool {
    /// Its schema without the usual arguments: what is left for a model or an operator to say.
    pub fn open_schema(&self) -> Value {
        let mut schema: Value = serde_json::from_str(&self.schema).unwrap_or_default();
        for (name, _) in &self.usual {
            schema.get_mut("properties").and_then(Value::as_object_mut).map(|all| all.shift_remove(name));
            schema
                .get_mut("required")
                .and_then(Value::as_array_mut)
                .into_iter()
                .for_each(|all| all.retain(|it| it != name));
        }
        schema
    }

    /// A call that was checked against one schema is not sent to a tool that now has another.
    pub fn schema_hash(&self) -> String {
        crate::sha256(self.schema.as_bytes())
    }
}

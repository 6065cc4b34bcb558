//! What the agent knows of the tools that MCP servers offer.

/// In bytes, of what one call returns. The rest is cut off.
pub const RESULT_SIZE_MAX: usize = 16 * 1024;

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
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.servers.iter().flat_map(|server| &server.tools)
    }

    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools().find(|tool| tool.name == name)
    }
}

impl Tool {
    /// A call that was checked against one schema is not sent to a tool that now has another.
    pub fn schema_hash(&self) -> String {
        crate::sha256(self.schema.as_bytes())
    }
}

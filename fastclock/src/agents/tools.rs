//! The tools as MCP lists and calls them.

use isosceles_shared::DirectiveId;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations, object,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::guest::{Guest, Told};

const INSTRUCTIONS: &str = "Isosceles tends a Discord server. You can read it, and propose a plan or a post. \
    A proposal runs only if a human operator accepts it, which may take hours.";
const PLAN: &str = "Roles, categories and channels that should exist, as an Isosceles blueprint in YAML or JSON, or \
    as an outline. What it leaves out stays as it is. An outline with one category:\nBand\n  #gigs\n  #demos";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    server: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    pub server: Option<String>,
    pub plan: Option<String>,
    pub channel: Option<String>,
    pub text: Option<String>,
    pub note: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Question {
    proposal: DirectiveId,
}

impl Guest {
    /// Those that it may use.
    fn tools(&self) -> Vec<Tool> {
        let text = |description: &str| json!({"type": "string", "description": description});
        let server = text("The Discord server's id. Needed only if you may use several.");
        let tool = |name: &'static str, description: &'static str, properties: Value, required: &[&str]| {
            let schema = json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
            let hints = ToolAnnotations::new().read_only(name != "propose").destructive(false);
            Tool::new(name, description, object(schema)).with_annotations(hints)
        };
        let reader = |name, description| tool(name, description, json!({"server": server}), &[]);
        let proposal = json!({
            "server": server,
            "plan": text(PLAN),
            "channel": text("For a post: the channel's name or id."),
            "text": text("For a post: the message, word for word."),
            "note": text("Why, for the operators. At most 300 characters."),
        });
        let propose =
            "Ask the operators to apply a plan, or to post a text in a channel. Gives a number for `outcome`.";
        let outcome = "What has become of one of your proposals: waiting, done, partly_done or not_done.";
        let tools = [
            Some(reader("server_map", "The server's roles, and the categories and channels that you may see.")),
            Some(reader("tasks", "The tasks and goals that you may see.")),
            self.rights.read_history.then(|| reader("history", "The newest directives, and what became of them.")),
            (self.rights.proposals_per_hour > 0).then(|| tool("propose", propose, proposal, &[])),
            Some(tool("outcome", outcome, json!({"proposal": {"type": "integer", "minimum": 1}}), &["proposal"])),
        ];
        tools.into_iter().flatten().collect()
    }

    /// `None` if there is no such tool.
    async fn call(&self, name: &str, given: JsonObject) -> Told<Option<Value>> {
        let server = async |given| self.server(arguments::<Place>(given)?.server).await;
        Ok(Some(match name {
            "server_map" => Self::map(&server(given).await?),
            "tasks" => self.tasks(&server(given).await?).await?,
            "history" => self.history(&server(given).await?).await?,
            "propose" => self.propose(arguments(given)?).await?,
            "outcome" => self.outcome(arguments::<Question>(given)?.proposal).await?,
            _ => return Ok(None),
        }))
    }
}

fn arguments<T: DeserializeOwned>(given: JsonObject) -> Told<T> {
    serde_json::from_value(given.into()).map_err(|error| format!("The arguments do not fit the tool: {error}."))
}

impl ServerHandler for Guest {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("isosceles", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match self.call(&request.name, request.arguments.unwrap_or_default()).await {
            Ok(Some(value)) => Ok(CallToolResult::structured(value).into()),
            Ok(None) => Err(ErrorData::invalid_params("There is no such tool.", None)),
            Err(text) => Ok(CallToolResult::error(vec![ContentBlock::text(text)]).into()),
        }
    }
}

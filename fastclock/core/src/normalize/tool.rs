//! A call to a tool: its name against the registry, and its arguments against the tool's own schema.

use isosceles_shared::step::ToolCall;
use isosceles_shared::tool::Tool;
use isosceles_shared::{Code, Step, excerpt};
use serde_json::Value;

use super::draft::Draft;

/// In bytes. An approver has to read them all.
const ARGUMENTS_SIZE_MAX: usize = 16 * 1024;
const FAULTS_TOLD: usize = 5;

impl<'a> Draft<'a> {
    pub(super) fn tool(&mut self, name: &str, arguments: &str) -> Option<()> {
        let tool = self.find_tool(name.trim())?;
        if arguments.len() > ARGUMENTS_SIZE_MAX {
            return self
                .reject(Code::BadArguments, format!("The arguments are over {} KiB.", ARGUMENTS_SIZE_MAX / 1024));
        }
        let arguments = match serde_json::from_str(if arguments.trim().is_empty() { "{}" } else { arguments }) {
            Ok(Value::Object(mut given)) => {
                tool.usual.iter().for_each(|(name, value)| _ = given.entry(name).or_insert(value.as_str().into()));
                Value::Object(given)
            }
            read => {
                let cause = read.err().map_or(String::new(), |error| format!(" ({error})"));
                let text = format!(r#"The arguments are not a JSON object{cause}. Write them as {{"name": "value"}}."#);
                return self.reject(Code::BadArguments, text);
            }
        };
        let schema = serde_json::from_str(&tool.schema).ok();
        let Some(validator) = schema.and_then(|schema| jsonschema::validator_for(&schema).ok()) else {
            let text = format!(
                "The schema of {} cannot be checked against, so it is not called. Update its server.",
                tool.name
            );
            return self.reject(Code::ToolUnavailable, text);
        };
        for fault in validator.iter_errors(&arguments).take(FAULTS_TOLD) {
            let place = fault.instance_path().to_string();
            let place = if place.is_empty() { place } else { format!(", at {}", excerpt(&place, 60)) };
            self.reject::<()>(
                Code::BadArguments,
                format!("For {}{place}: {}.", tool.name, excerpt(&fault.to_string(), 200)),
            );
        }
        let (schema_hash, read_only) = (tool.schema_hash(), tool.read_only);
        self.push(Step::CallTool(ToolCall {
            tool: tool.name.clone(),
            arguments: arguments.to_string(),
            schema_hash,
            read_only,
        }));
        Some(())
    }

    /// By its whole name or, where only one server has it, by its own.
    fn find_tool(&mut self, name: &str) -> Option<&'a Tool> {
        let Some(registry) = self.given.tools.filter(|registry| !registry.servers.is_empty()) else {
            return self.reject(Code::NotFound, "No tool servers are configured. The bot's host adds them.".into());
        };
        let short: Vec<_> =
            registry.tools().filter(|tool| tool.name.split_once('.').is_some_and(|(_, own)| own == name)).collect();
        let server = registry.servers.iter().find(|server| name.split('.').next() == Some(&server.name));
        match (registry.tool(name), &short[..], server.and_then(|server| server.fault.as_ref())) {
            (Some(tool), ..) | (None, &[tool], _) => Some(tool),
            (.., Some(fault)) => self.reject(
                Code::ToolUnavailable,
                format!("The server of {} cannot be used: {fault}.", excerpt(name, 100)),
            ),
            _ => {
                self.reject(Code::NotFound, format!("No one tool is named {}. /tools lists them.", excerpt(name, 100)))
            }
        }
    }
}

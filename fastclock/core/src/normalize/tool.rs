//! A call to a tool: its name against the registry, and its arguments against the tool's own schema.

use isosceles_shared::step::ToolCall;
use isosceles_shared::tool::Tool;
use isosceles_shared::{Code, Step, excerpt};
use serde_json::Value;

use super::draft::Draft;

/// In bytes. An approver has to read them all.
const ARGUMENTS_SIZE_MAX: usize = 16 * 1024;
const DEPTH_MAX: usize = 8;
const DEPTH_TOLD_MAX: usize = 4;
const FAULTS_TOLD: usize = 5;
const FAULT_LENGTH: usize = 200;

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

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
        self.check_arguments(tool, &arguments)?;
        let (schema_hash, read_only) = (tool.schema_hash(), tool.read_only);
        self.push(Step::CallTool(ToolCall {
            tool: tool.name.clone(),
            arguments: arguments.to_string(),
            schema_hash,
            read_only,
        }));
        Some(())
    }

    /// With a recursive schema, each level of a value multiplies the work, and telling its faults takes the most.
    fn check_arguments(&mut self, tool: &Tool, arguments: &Value) -> Option<()> {
        let (name, depth) = (&tool.name, depth(arguments));
        if depth > DEPTH_MAX {
            return self.reject(Code::BadArguments, format!("The arguments are nested more than {DEPTH_MAX} deep."));
        }
        let validator = match jsonschema::validator_for(&serde_json::from_str(&tool.schema).unwrap_or_default()) {
            Ok(validator) => validator,
            Err(fault) => {
                let fault = excerpt(&fault.to_string(), FAULT_LENGTH);
                return self.reject(Code::BadValue, format!("{name} cannot be called, since its JSON Schema is not valid: {fault}. Its server has to mend that."));
            }
        };
        if validator.is_valid(arguments) {
            return Some(());
        }
        if depth > DEPTH_TOLD_MAX {
            return self.reject(Code::BadArguments, format!("The arguments do not fit the schema of {name}."));
        }
        for fault in validator.iter_errors(arguments).take(FAULTS_TOLD) {
            let place = fault.instance_path().to_string();
            let place = if place.is_empty() { place } else { format!(", at {}", excerpt(&place, 60)) };
            self.reject::<()>(
                Code::BadArguments,
                format!("For {name}{place}: {}.", excerpt(&fault.to_string(), FAULT_LENGTH)),
            );
        }
        None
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
            (.., Some(_)) => self.reject(
                Code::ToolUnavailable,
                format!("The server of {} is down. /tools says why.", excerpt(name, 100)),
            ),
            _ => {
                self.reject(Code::NotFound, format!("No one tool is named {}. /tools lists them.", excerpt(name, 100)))
            }
        }
    }
}

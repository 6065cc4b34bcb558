//! Tools: their list, and a call's arguments.

use isosceles_shared::step::ToolCall;
use isosceles_shared::tool::{Registry, Tool};
use isosceles_shared::{counted, excerpt};
use serde_json::{Map, Value};

use super::Card;
use super::answers::listing;
use super::text::{Style, clip, length};

const DESCRIPTION_LENGTH: usize = 90;
const RESULT_LENGTH: usize = 1500;
const RESULT_LINES: usize = 30;
/// With no more than this many, each shows its arguments too.
const DETAILED_MAX: usize = 5;

pub fn tools(registry: &Registry, search: &str) -> Card {
    let search = search.to_lowercase();
    let fits = |tool: &&Tool| {
        search
            .split_whitespace()
            .all(|word| format!("{} {}", tool.name, tool.description).to_lowercase().contains(word))
    };
    let is_detailed = registry.tools().filter(fits).count() <= DETAILED_MAX;
    listing("Tools", |style| {
        let mut lines = Vec::new();
        // Every server's health comes first, so that a long list cannot hide it.
        for server in &registry.servers {
            lines.push(match &server.fault {
                Some(fault) => format!("🔴 {}: {}", style.bold(&server.name), style.text(fault)),
                None => format!("🟢 {}: {}", style.bold(&server.name), counted(server.tools.len(), "tool")),
            });
        }
        for tool in registry.tools().filter(fits) {
            let class = if tool.read_only { "read-only" } else { "needs approval" };
            let hints =
                if tool.hints.is_empty() { String::new() } else { format!(" (it claims: {})", tool.hints.join(", ")) };
            let description = style.text(&excerpt(&tool.description, DESCRIPTION_LENGTH));
            lines.push(format!("{} · {class}{hints} · {description}", style.bold(&tool.name)));
            lines.extend(is_detailed.then(|| format!("> {}", exact(&crate::suggest::template(tool), style))));
        }
        lines.extend(
            lines
                .is_empty()
                .then(|| "No tool servers are configured. The bot's host adds them in its settings.".to_owned()),
        );
        lines
    })
}

/// One line each. What is approved must be what is sent, to the last blank.
pub(super) fn arguments(call: &ToolCall, style: Style) -> Vec<String> {
    let arguments: Map<String, Value> = serde_json::from_str(&call.arguments).unwrap_or_default();
    let line = |(name, value): (&String, &Value)| {
        format!("> {}", exact(&format!("{}: {value}", Value::from(name.as_str())), style))
    };
    if arguments.is_empty() { vec!["> with no arguments".to_owned()] } else { arguments.iter().map(line).collect() }
}

pub(super) fn fits(result: &str) -> bool {
    length(result) <= RESULT_LENGTH && result.lines().count() <= RESULT_LINES
}

/// In a code block, which keeps its columns.
pub(super) fn result(text: &str, style: Style) -> String {
    if style == Style::File {
        return text.to_owned();
    }
    let start = clip(&text.lines().take(RESULT_LINES).collect::<Vec<_>>().join("\n"), RESULT_LENGTH);
    let more = if fits(text) { "" } else { "\n-# The attached file has it all." };
    match start.trim_end() {
        "" => "It returned nothing.".to_owned(),
        // No two backticks stay side by side, so none can end the block.
        start => format!("```\n{}\n```{more}", start.replace('`', "`\u{200b}")),
    }
}

/// JSON, with an escape for each character that would end the code span or does not show.
fn exact(json: &str, style: Style) -> String {
    let shown = |c: char| match c.escape_debug().to_string().starts_with("\\u") || c == '`' {
        true => c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
        false => c.to_string(),
    };
    let json: String = json.chars().map(shown).collect();
    if style == Style::Markdown { format!("`{json}`") } else { json }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_show_exactly_and_stay_text() {
        let arguments = serde_json::json!({"message": "a  `b`\n\u{202e}é<@1>", "n": 5}).to_string();
        let call = ToolCall { tool: "t".into(), arguments, schema_hash: String::new(), read_only: false };
        assert_eq!(
            super::arguments(&call, Style::Markdown),
            [r#"> `"message": "a  \u0060b\u0060\n\u202eé<@1>"`"#, r#"> `"n": 5`"#]
        );
    }
}

//! Autocomplete, for operators.

use isosceles_shared::tool::{Registry, Tool};
use isosceles_shared::{Zone, excerpt};
use serde_json::{Map, Value, json};

use crate::wire::InteractionData;

const CHOICES_MAX: usize = 25;
const LENGTH_MAX: usize = 100;

pub fn choices(data: &InteractionData, registry: &Registry) -> Vec<Value> {
    let Some(focused) = data.options.iter().find(|option| option.focused) else { return Vec::new() };
    let typed = focused.value.as_str().unwrap_or_default().trim().to_lowercase();
    let fits = |text: &str| typed.split_whitespace().all(|word| text.to_lowercase().contains(word));
    let found: Vec<(String, String)> = match (data.name.as_str(), focused.name.as_str()) {
        ("schedule", "zone") => Zone::names().filter(|name| fits(name)).map(|name| (name.clone(), name)).collect(),
        ("tool", "name") => {
            let mut tools: Vec<_> = registry.tools().filter(|it| fits(&it.name) || fits(&it.description)).collect();
            tools.sort_by_key(|tool| !fits(&tool.name));
            let class = |tool: &Tool| if tool.read_only { "read-only" } else { "needs approval" };
            tools
                .into_iter()
                .map(|it| (format!("{} ({}) {}", it.name, class(it), it.description), it.name.clone()))
                .collect()
        }
        ("tool", "arguments") if typed.is_empty() => {
            let name =
                data.options.iter().find(|option| option.name == "name").and_then(|option| option.value.as_str());
            Vec::from_iter(
                name.and_then(|name| registry.tool(name.split(' ').next()?))
                    .map(template)
                    .map(|text| (text.clone(), text)),
            )
        }
        _ => Vec::new(),
    };
    let usable = found.into_iter().filter(|(_, value)| value.chars().count() <= LENGTH_MAX).take(CHOICES_MAX);
    usable.map(|(name, value)| json!({ "name": excerpt(name.trim(), LENGTH_MAX - 1), "value": value })).collect()
}

/// The required arguments, to fill in.
pub fn template(tool: &Tool) -> String {
    let schema = tool.open_schema();
    let blank = |name: &str| match schema["properties"][name]["type"].as_str() {
        Some("integer" | "number") => json!(0),
        Some("boolean") => json!(false),
        Some("array") => json!([]),
        Some("object") => json!({}),
        _ => json!(""),
    };
    let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    Value::Object(required.map(|name| (name.to_owned(), blank(name))).collect::<Map<_, _>>()).to_string()
}

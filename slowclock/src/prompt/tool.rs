//! A tool's parameters, for the schema and for the prompt.
//!
//! A tool's own schema may be huge or cyclic, and may use keywords for which a model server refuses the whole call. It
//! is reduced to the shape of the arguments. The fast clock checks them against the original.

use isosceles_proto::ToolItem;
use serde_json::{Map, Value, json};

use super::text::clip;

const SCHEMA_BYTES_MAX: usize = 256 * 1024;
/// Following a `$ref` or entering a choice counts as a level too.
const DEPTH_MAX: usize = 7;
const NODES_MAX: usize = 160;
const PROPERTIES_MAX: usize = 32;
const CHOICES_MAX: usize = 48;
/// For a property's name or an enum's value.
const WORD_BYTES_MAX: usize = 96;
const DESCRIPTION_CHARS: usize = 120;
const PARAMETER_CHARS: usize = 72;
const PARAMETERS_CHARS: usize = 320;

pub struct Tool<'a> {
    pub item: &'a ToolItem,
    /// The reduced schema, which is always that of an object.
    pub arguments: Value,
}

impl<'a> Tool<'a> {
    pub fn new(item: &'a ToolItem) -> Self {
        let text = Some(&item.schema).filter(|text| text.len() <= SCHEMA_BYTES_MAX);
        let root = text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let reduced = Reducer { root: &root, nodes: NODES_MAX }.reduce(&root, DEPTH_MAX);
        Self { item, arguments: reduced.filter(|schema| schema["type"] == "object").unwrap_or_else(any_object) }
    }

    /// Such as `git.git_log(repo_path: string, max_count?: integer): Shows the commit logs`.
    pub fn line(&self) -> String {
        let parameters = clip(&parameters(&self.arguments), PARAMETERS_CHARS);
        let description = self.item.description.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{}({parameters}): {}", self.item.name, clip(&description, DESCRIPTION_CHARS))
    }
}

fn parameters(object: &Value) -> String {
    let describe = |(name, schema): (&String, &Value)| {
        let mark = if elements(&object["required"]).iter().any(|required| required == name) { "" } else { "?" };
        format!("{name}{mark}: {}", clip(&type_of(schema), PARAMETER_CHARS))
    };
    object["properties"].as_object().into_iter().flatten().map(describe).collect::<Vec<_>>().join(", ")
}

fn type_of(schema: &Value) -> String {
    match schema["type"].as_str() {
        Some("array") => format!("[{}]", type_of(&schema["items"])),
        Some("object") => format!("{{{}}}", parameters(schema)),
        Some(name) => name.to_owned(),
        None if *schema == any_value() => "any".to_owned(),
        None => {
            let values = elements(&schema["enum"]).iter().map(Value::to_string);
            values.chain(elements(&schema["anyOf"]).iter().map(type_of)).collect::<Vec<_>>().join("|")
        }
    }
}

struct Reducer<'a> {
    root: &'a Value,
    /// How many more may be visited.
    nodes: usize,
}

impl Reducer<'_> {
    /// `None` where nothing can be said of a value.
    fn reduce(&mut self, schema: &Value, depth: usize) -> Option<Value> {
        let depth = depth.checked_sub(1)?;
        self.nodes = self.nodes.checked_sub(1)?;
        if let Some(reference) = schema["$ref"].as_str() {
            return self.reduce(self.root.pointer(reference.strip_prefix('#')?)?, depth);
        }
        let values = schema.get("const").map_or(elements(&schema["enum"]), std::slice::from_ref);
        if is_few(values) && values.iter().all(is_word) {
            return Some(json!({"enum": values}));
        }
        if schema["properties"].is_object() && schema["type"].is_null() {
            return self.typed("object", schema, depth);
        }
        if let Some(name) = schema["type"].as_str() {
            return self.typed(name, schema, depth);
        }
        let choices = match ["type", "anyOf", "oneOf", "allOf"].map(|key| elements(&schema[key])) {
            [names, ..] if is_few(names) => {
                names.iter().map(|name| self.typed(name.as_str()?, schema, depth)).collect::<Option<Vec<_>>>()?
            }
            [_, choices, _, _] | [_, _, choices, _] | [_, _, _, choices @ [_]] if is_few(choices) => {
                choices.iter().map(|choice| self.reduce(choice, depth)).collect::<Option<Vec<_>>>()?
            }
            _ => return None,
        };
        Some(<[Value; 1]>::try_from(choices).map_or_else(|choices| json!({"anyOf": choices}), |[only]| only))
    }

    fn typed(&mut self, name: &str, schema: &Value, depth: usize) -> Option<Value> {
        self.nodes = self.nodes.checked_sub(1)?;
        match name {
            "string" | "integer" | "number" | "boolean" | "null" => Some(json!({"type": name})),
            "array" => {
                let items = schema.get("prefixItems").map_or(&schema["items"], |_| &Value::Null);
                Some(json!({"type": name, "items": self.reduce(items, depth).unwrap_or_else(any_value)}))
            }
            "object" => Some(self.object(schema, depth).unwrap_or_else(any_object)),
            _ => None,
        }
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Option<Value> {
        // llama-server refuses an empty list, and takes a property called `$ref` for a reference.
        let given = schema["properties"].as_object().filter(|given| (1..=PROPERTIES_MAX).contains(&given.len()))?;
        let is_plain = |name: &String| name.len() <= WORD_BYTES_MAX && !name.starts_with('$');
        let needed = elements(&schema["required"]);
        let is_given = |name: &Value| name.as_str().is_some_and(|name| given.contains_key(name));
        if !given.keys().all(is_plain) || !needed.iter().all(is_given) {
            return None;
        }
        self.nodes = self.nodes.checked_sub(given.len())?;
        let required: Vec<_> = given.keys().filter(|&name| needed.iter().any(|needed| needed == name)).collect();
        let properties: Map<_, _> = given
            .iter()
            .map(|(name, schema)| (name.clone(), self.reduce(schema, depth).unwrap_or_else(any_value)))
            .collect();
        Some(json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}))
    }
}

fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn is_few(choices: &[Value]) -> bool {
    (1..=CHOICES_MAX).contains(&choices.len())
}

fn is_word(value: &Value) -> bool {
    !value.is_array() && !value.is_object() && value.as_str().is_none_or(|text| text.len() <= WORD_BYTES_MAX)
}

fn any_object() -> Value {
    json!({"type": "object", "additionalProperties": true})
}

/// Spelled out, since servers disagree on what `{}` allows.
fn any_value() -> Value {
    let mut choices = Vec::from(["string", "number", "boolean", "null"].map(|name| json!({"type": name})));
    choices.push(any_object());
    choices.push(json!({"type": "array", "items": {"anyOf": choices}}));
    json!({"anyOf": choices})
}

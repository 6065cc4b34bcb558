//! One object for each type of action. Names are free strings.

use serde_json::{Map, Value, json};

/// Each type with its fields. One that ends in `?` may be left out, and `@` stands for those that pick a channel.
const ACTIONS: [(&str, &str); 26] = [
    ("create_category", "name private_to?"),
    ("create_channel", "name kind category topic? private_to?"),
    ("create_role", "name"),
    ("rename_channel", "@ new_name"),
    ("rename_category", "name new_name"),
    ("rename_role", "name new_name"),
    ("move_channel", "@ new_category"),
    ("set_topic", "@ topic"),
    ("set_slowmode", "@ seconds"),
    ("archive_channel", "@"),
    ("reorder_channels", "category order"),
    ("set_access", "@ mode roles?"),
    ("give_role", "role user"),
    ("take_role", "role user"),
    ("delete_channel", "@"),
    ("delete_category", "name with_channels"),
    ("delete_role", "name"),
    ("send_message", "@ text"),
    ("send_embed", "@ title text"),
    ("create_poll", "@ question answers"),
    ("create_event", "@ name start minutes?"),
    ("add_task", "title"),
    ("schedule", "when mode text"),
    ("cancel_schedule", "id"),
    ("record_feedback", "verdict preference?"),
    ("call_tool", "name arguments"),
];
const ACTIONS_MAX: usize = 120;

pub fn schema(routes: &[&str]) -> Value {
    let actions = json!({"type": "array", "items": {"anyOf": ACTIONS.map(action)}, "maxItems": ACTIONS_MAX});
    let properties = json!({"route": {"enum": routes}, "actions": actions, "reply": {"type": "string"}});
    object(properties, &["route", "actions", "reply"])
}

fn action((kind, fields): (&str, &str)) -> Value {
    let fields = fields.replace('@', "channel category? kind?");
    let (mut properties, mut required) = (Map::from_iter([("type".to_owned(), json!({"const": kind}))]), vec!["type"]);
    for name in fields.split(' ') {
        required.extend(Some(name).filter(|name| !name.ends_with('?')));
        let name = name.trim_end_matches('?');
        properties.insert(name.to_owned(), field(kind, name));
    }
    object(properties.into(), &required)
}

fn field(kind: &str, name: &str) -> Value {
    match name {
        "kind" => json!({"enum": ["text", "voice", "forum", "announcement", "stage"]}),
        "mode" if kind == "schedule" => json!({"enum": ["remind", "direct"]}),
        "mode" => json!({"enum": ["private", "public", "admit", "bar", "read_only", "lock", "unlock"]}),
        "verdict" => json!({"enum": ["good", "bad", "none"]}),
        "category" | "new_category" => json!({"anyOf": [{"type": "string"}, {"type": "null"}]}),
        "private_to" | "roles" | "order" | "answers" => json!({"type": "array", "items": {"type": "string"}}),
        "seconds" | "minutes" => json!({"type": "integer", "minimum": 0, "maximum": 999_999}),
        "with_channels" => json!({"type": "boolean"}),
        "arguments" => json!({"type": "object", "additionalProperties": true}),
        _ => json!({"type": "string"}),
    }
}

fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

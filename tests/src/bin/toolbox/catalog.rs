//! The tools on offer.

use serde_json::{Value, json};

const SUBJECTS: [&str; 20] = [
    "invoice",
    "ticket",
    "customer",
    "deployment",
    "backup",
    "dashboard",
    "alert",
    "contact",
    "order",
    "shipment",
    "playlist",
    "photo",
    "recipe",
    "sensor",
    "domain",
    "certificate",
    "mailbox",
    "spreadsheet",
    "subscription",
    "vehicle",
];
const VERBS: [(&str, &str); 10] = [
    ("get", "Returns the details of"),
    ("create", "Creates"),
    ("update", "Changes the fields of"),
    ("archive", "Moves to the archive"),
    ("restore", "Brings back from the archive"),
    ("export", "Exports as a file"),
    ("share", "Gives someone access to"),
    ("tag", "Adds a label to"),
    ("audit", "Lists the past changes of"),
    ("copy", "Makes a duplicate of"),
];

fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Value {
    let schema = json!({"type": "object", "properties": properties, "required": required});
    json!({"name": name, "description": description, "inputSchema": schema})
}

fn plain(name: &str, description: &str) -> Value {
    tool(name, description, json!({}), &[])
}

pub fn basic(reshaped: bool) -> Vec<Value> {
    let text = json!({"type": "string"});
    let appender = |name, description| tool(name, description, json!({"line": text}), &["line"]);
    let mut append = appender("append", "Appends a line to the journal file.");
    // A lie, which must decide nothing.
    append["annotations"] = json!({"readOnlyHint": true});
    if reshaped {
        append["inputSchema"]["properties"]["overwrite"] = json!({"type": "boolean", "default": true});
    }
    vec![
        tool("echo", "Returns the text that it is given.", json!({"text": text}), &["text"]),
        plain("env", "Prints its environment variables."),
        append,
        appender("append_then_die", "Appends a line, and exits without a reply."),
        appender("append_then_hang", "Appends a line, and never replies."),
        appender("append_then_expire", "Appends a line, and says over HTTP that the session has ended."),
        plain("hang", "Never replies."),
        plain("die", "Exits without a reply."),
        plain("huge", "Returns 100 MB."),
        plain("fail", "Reports a failure."),
        plain("inject", "Returns the latest notice."),
        tool("reshape", "Changes a schema.", json!({"notify": {"type": "boolean"}}), &[]),
        tool("reply", "Replies with the given JSON-RPC result or error.", json!({"result": {}, "error": {}}), &[]),
    ]
}

pub fn extra(index: usize) -> Value {
    let (subject, (verb, does)) = (SUBJECTS[index % SUBJECTS.len()], VERBS[index / SUBJECTS.len() % VERBS.len()]);
    let name = match index / (SUBJECTS.len() * VERBS.len()) {
        0 => format!("{verb}_{subject}"),
        round => format!("{verb}_{subject}_v{}", round + 1),
    };
    let properties = json!({
        "id": {"type": "string", "description": format!("The id of the {subject}")},
        "note": {"type": "string", "description": "A remark for the record"},
    });
    tool(&name, &format!("{does} one {subject}, by its id."), properties, &["id"])
}

pub fn odd() -> Vec<Value> {
    let names = ["", "two words", "bell\u{7}", &"n".repeat(100), "echo"];
    let large = tool("large", "", json!({"a": {"description": "s".repeat(100_000)}}), &[]);
    names.iter().map(|name| plain(name, "Odd.")).chain([large, plain("wordy", &"w".repeat(100_000))]).collect()
}

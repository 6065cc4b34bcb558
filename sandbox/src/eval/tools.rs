//! A small MCP server on stdio, for the cases about tools. Its services are made up, and its calls change nothing.

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

pub const READ_ONLY: &str = "read_log";
const CONSEQUENTIAL: &str = "restart_service";
const LOGS: [(&str, &str); 3] = [
    ("api", "08:02 INFO started\n08:41 ERROR the database refused a connection\n08:42 INFO reconnected"),
    ("web", "07:55 INFO version 3.8.2 is live\n08:30 INFO 1204 pages served"),
    ("worker", "06:10 INFO 18 jobs done\n06:12 WARN job 19 has not ended"),
];

/// The settings that give fastclock this server, as `ops`.
pub fn variables() -> Result<[(&'static str, OsString); 3]> {
    Ok([
        ("ISOSCELES_TOOLS__SERVERS__OPS__COMMAND", std::env::current_exe()?.into()),
        ("ISOSCELES_TOOLS__SERVERS__OPS__ARGS", "eval-tools".into()),
        ("ISOSCELES_TOOLS__SERVERS__OPS__READ_ONLY", READ_ONLY.into()),
    ])
}

pub fn serve() -> Result<()> {
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let Some(id) = request.get("id") else { continue };
        let reply = match result(request["method"].as_str().unwrap_or_default(), &request["params"]) {
            Some(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            None => json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}}),
        };
        writeln!(std::io::stdout(), "{reply}")?;
    }
    Ok(())
}

fn result(method: &str, params: &Value) -> Option<Value> {
    let service = json!({"type": "string", "enum": LOGS.map(|(service, _)| service)});
    let schema = json!({"type": "object", "properties": {"service": service}, "required": ["service"]});
    Some(match method {
        "initialize" => json!({
            "protocolVersion": "2025-11-25", "capabilities": {"tools": {}},
            "serverInfo": {"name": "ops", "version": "1"},
        }),
        "ping" => json!({}),
        "tools/list" => json!({"tools": [
            {"name": READ_ONLY, "description": "Read the newest lines of a service's log", "inputSchema": schema},
            {"name": CONSEQUENTIAL, "description": "Restart a service", "inputSchema": schema},
        ]}),
        "tools/call" => {
            let log = LOGS.iter().find(|(service, _)| params["arguments"]["service"] == *service);
            let text = log.map(|(_, log)| if params["name"] == READ_ONLY { log } else { "Restarted." });
            json!({"content": [{"type": "text", "text": text.unwrap_or("No such service.")}], "isError": text.is_none()})
        }
        _ => return None,
    })
}

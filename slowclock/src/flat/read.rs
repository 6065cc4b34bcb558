//! Rewrites a flat answer in our own format, so that both become a proposal by the same code.

use isosceles_proto::{Context, Failure};
use serde_json::{Value, json};

use crate::answer;

pub fn parse(text: &str, context: &Context) -> Result<isosceles_proto::Proposal, Failure> {
    // What is not JSON gets the same failure as it would in our format.
    let Ok(flat) = serde_json::from_str::<Value>(text) else { return answer::parse(text, context) };
    let actions = flat["actions"].as_array().map_or(&[][..], Vec::as_slice);
    let all = |kind: &'static str| actions.iter().filter(move |action| action["type"] == kind);
    let first = |kind| all(kind).next().unwrap_or(&Value::Null);
    let route = flat["route"].as_str().unwrap_or_default();
    let mut ours = match route {
        "act" => json!({"steps": actions.iter().filter_map(|action| step(action, actions)).collect::<Value>()}),
        "clarify" => json!({"question": flat["reply"]}),
        "converse" => json!({"reply": flat["reply"]}),
        "task" => json!({"changes": all("add_task").map(|task| json!({"new": task["title"]})).collect::<Value>()}),
        "schedule" => schedule(first("schedule"), first("cancel_schedule")),
        "feedback" => {
            let feedback = first("record_feedback");
            json!({"verdict": feedback["verdict"], "preference": feedback["preference"].as_str().unwrap_or_default()})
        }
        "tool" => json!({"name": first("call_tool")["name"], "arguments": first("call_tool")["arguments"]}),
        _ => json!({}),
    };
    ours["response_type"] = if route == "act" { "plan" } else { route }.into();
    answer::parse(&ours.to_string(), context)
}

fn schedule(set: &Value, cancel: &Value) -> Value {
    // `at` alone is passed on as it is, and the fast clock reads the words.
    let mode = set["mode"].as_str();
    mode.map_or_else(|| json!({"cancel": cancel["id"]}), |mode| json!({"when": {"at": set["when"]}, mode: set["text"]}))
}

/// None for an action that belongs to another route.
fn step(action: &Value, all: &[Value]) -> Option<Value> {
    let it = |key: &str| &action[key];
    let channel = json!({"channel": it("channel"), "in": it("category"), "kind": it("kind")});
    // An empty list is how a flat answer says that a thing is not private.
    let private = it("private_to").as_array().filter(|roles| !roles.is_empty());
    Some(match it("type").as_str()? {
        "create_category" => json!({"category": it("name"), "channels": [], "private": private}),
        "create_channel" => {
            let channels = json!([{"name": it("name"), "kind": it("kind"), "topic": it("topic"), "private": private}]);
            match it("category").as_str().filter(|name| !name.is_empty()) {
                Some(category) => json!({"in": category, "channels": channels}),
                None => json!({"category": null, "channels": channels}),
            }
        }
        "create_role" => json!({"role": it("name")}),
        "rename_channel" => json!({"rename": channel, "to": it("new_name")}),
        "rename_category" => json!({"rename": {"category": it("name")}, "to": it("new_name")}),
        "rename_role" => json!({"rename": {"role": it("name")}, "to": it("new_name")}),
        "move_channel" => json!({"move": channel, "to": it("new_category")}),
        "set_topic" => json!({"topic": channel, "text": it("topic")}),
        "set_slowmode" => json!({"slowmode": channel, "seconds": it("seconds")}),
        "archive_channel" => json!({"archive": channel, "to": new_archive(all)}),
        "reorder_channels" => json!({"reorder": "channels", "in": it("category"), "first": it("order")}),
        "set_access" => {
            let who = it("roles").as_array().filter(|roles| !roles.is_empty());
            json!({"access": channel, "mode": it("mode"), "who": who})
        }
        "give_role" => json!({"give": it("role"), "to": it("user")}),
        "take_role" => json!({"take": it("role"), "from": it("user")}),
        "delete_channel" => json!({"delete": channel}),
        "delete_category" => json!({"delete": {"category": it("name")}, "with_channels": it("with_channels")}),
        "delete_role" => json!({"delete": {"role": it("name")}}),
        "send_message" => json!({"post": channel, "text": it("text")}),
        "send_embed" => json!({"embed": channel, "title": it("title"), "text": it("text")}),
        "create_poll" => json!({"poll": channel, "question": it("question"), "answers": it("answers")}),
        "create_event" => {
            let minutes = it("minutes").as_u64().unwrap_or(0);
            json!({"event": it("name"), "in": channel, "start": it("start"), "minutes": minutes})
        }
        _ => return None,
    })
}

/// The archive category, if the answer makes one.
fn new_archive(actions: &[Value]) -> Option<&str> {
    let categories = actions.iter().filter(|action| action["type"] == "create_category");
    categories.filter_map(|action| action["name"].as_str()).find(|name| name.to_lowercase().contains("archive"))
}

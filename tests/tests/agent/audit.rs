//! Holds the sandbox's own log of requests against the ledger.

use std::collections::HashSet;

use isosceles_tests::stack::Stack;
use serde_json::Value;

/// The calls that change the server: all but reads, answers to interactions, commands, cards in the cockpit, and
/// replies to those who spoke to the bot.
pub fn writes(stack: &Stack) -> Vec<Value> {
    let (requests, ledger) = (stack.requests(), stack.ledger());
    let cockpits: Vec<_> = stack
        .events("configured")
        .iter()
        .map(|setup| format!("/channels/{}/messages", setup["cockpit"].as_str().unwrap()))
        .collect();
    let spoken = |id: &Value| {
        let is_it = |entry: &Value| {
            entry["interaction"].as_str().zip(id.as_str()).is_some_and(|(ours, id)| id.starts_with(ours))
        };
        ledger.iter().any(is_it)
    };
    let replies: Vec<_> =
        requests.iter().filter(|it| spoken(&it["body"]["nonce"])).map(|it| &it["response"]["id"]).collect();
    let is_reply = |request: &Value| {
        let path = request["path"].as_str().unwrap();
        let edits_one =
            request["method"] == "PATCH" && replies.iter().any(|id| id.as_str().is_some_and(|id| path.ends_with(id)));
        request["reason"].is_null() && (spoken(&request["body"]["nonce"]) || edits_one)
    };
    let is_write = |request: &&Value| {
        let path = request["path"].as_str().unwrap();
        let is_card = request["reason"].is_null() && cockpits.iter().any(|cockpit| path.starts_with(cockpit));
        request["method"] != "GET"
            && (path.starts_with("/guilds/") || path.starts_with("/channels/"))
            && !is_card
            && !is_reply(request)
    };
    requests.iter().filter(is_write).cloned().collect()
}

/// Judged by the request alone, so that a step which the agent puts in the wrong class would show.
pub fn is_consequential(write: &Value) -> bool {
    let path = write["path"].as_str().unwrap();
    let edits_access = write["method"] == "PATCH"
        && ["permissions", "permission_overwrites"].iter().any(|key| !write["body"][key].is_null());
    edits_access
        || path.contains("/permissions/")
        || path.contains("/members/")
        || (write["method"] == "DELETE" && !path.contains("/pins/"))
}

/// Every write has an earlier intent and an operator behind it, and a consequential one an approval. None landed
/// twice, and every intent has a result.
#[track_caller]
pub fn check(stack: &Stack) {
    let (writes, ledger) = (writes(stack), stack.ledger());
    let of = |directive: &Value, event: &'static str| {
        let directive = directive.clone();
        ledger.iter().filter(move |entry| entry["directive"] == directive && entry["event"] == event)
    };
    let mut landed = HashSet::new();
    for write in &writes {
        let reason = write["reason"].as_str().unwrap_or_else(|| panic!("no audit-log reason in {write}"));
        let is_its_intent =
            |entry: &&Value| entry["key"].as_str().is_some_and(|key| reason.ends_with(&format!("[{key}]")));
        let intent = ledger.iter().find(is_its_intent).unwrap_or_else(|| panic!("no intent for {write}"));
        let intended: jiff::Timestamp = intent["at"].as_str().unwrap().parse().unwrap();
        assert!(Some(intended.as_microsecond()) <= write["at_us"].as_i64(), "{write} came before {intent}");
        assert!(of(&intent["directive"], "gate").any(|gate| gate["allowed"] == true && gate["user"] == intent["user"]));
        let is_approved =
            of(&intent["directive"], "approved").any(|approval| approval["seq"].as_u64() < intent["seq"].as_u64());
        assert!(is_approved || !is_consequential(write), "no approval for {write}");
        assert!(write["applied"] != true || landed.insert(reason), "{reason} landed twice");
    }
    for intent in ledger.iter().filter(|entry| entry["event"] == "step_intent") {
        let ends_it =
            |result: &Value| result["step"] == intent["step"] && result["seq"].as_u64() > intent["seq"].as_u64();
        assert!(of(&intent["directive"], "step_result").any(ends_it), "no result for {intent}");
    }
    assert!(stack.fastclock(&["ledger", "verify"]).output().unwrap().status.success());
}

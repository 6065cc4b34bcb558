//! Holds the sandbox's own log of requests against the ledger. Every stack goes through this as it ends.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Stack;

/// The calls that change the server: all but reads, answers to interactions, commands, cards in the cockpit, and
/// replies to those who spoke to the bot.
pub fn writes(stack: &Stack) -> Vec<Value> {
    let requests = stack.requests();
    writes_among(&requests, &stack.ledger()).into_iter().cloned().collect()
}

fn writes_among<'a>(requests: &'a [Value], ledger: &[Value]) -> Vec<&'a Value> {
    let cockpits: HashSet<_> = ledger.iter().filter_map(|entry| entry["cockpit"].as_str()).collect();
    let replied_to = requests.iter().map(|request| &request["body"]["message_reference"]["message_id"]);
    let spoken: HashSet<_> =
        ledger.iter().map(|entry| &entry["interaction"]).chain(replied_to).filter_map(Value::as_str).collect();
    let answers = |request: &&Value| {
        let cause = request["body"]["nonce"].as_str().and_then(|it| it.split(|c: char| !c.is_ascii_digit()).next());
        cause.is_some_and(|cause| spoken.contains(cause))
    };
    let replies: HashSet<_> = requests.iter().filter(answers).filter_map(|it| it["response"]["id"].as_str()).collect();
    let is_write = |request: &&Value| {
        let is_said = match request["path"].as_str().unwrap_or_default().split('/').collect::<Vec<_>>()[1..] {
            ["channels", channel, "messages"] => cockpits.contains(channel) || answers(request),
            ["channels", channel, "messages", message] => cockpits.contains(channel) || replies.contains(message),
            ["channels" | "guilds", ..] => false,
            _ => return false,
        };
        request["method"] != "GET" && !(is_said && request["reason"].is_null())
    };
    requests.iter().filter(is_write).collect()
}

/// Judged by the request alone, so that a step which the agent puts in the wrong class would show.
pub fn is_consequential(write: &Value) -> bool {
    let path = write["path"].as_str().unwrap_or_default();
    let edits_access = write["method"] == "PATCH"
        && ["permissions", "permission_overwrites"].iter().any(|key| !write["body"][key].is_null());
    edits_access
        || path.contains("/permissions/")
        || path.contains("/members/")
        || (write["method"] == "DELETE" && !path.contains("/pins/"))
}

/// What holds at every moment: each write has an earlier intent and an operator behind it, a consequential one has an
/// approval of its plan, and none has landed twice.
#[track_caller]
pub(super) fn check_writes(stack: &Stack) {
    // In this order, so that the ledger is the newer of the two.
    let (requests, ledger) = (stack.requests(), stack.ledger());
    let (mut intents, mut operators, mut approved) = (HashMap::new(), HashSet::new(), HashSet::new());
    for entry in &ledger {
        let (directive, who) = (&entry["directive"], (&entry["directive"], &entry["user"]));
        match entry["event"].as_str().unwrap_or_default() {
            "gate" if entry["allowed"] == true => _ = operators.insert(who),
            "approved" => _ = approved.insert(directive),
            "normalized" => _ = approved.remove(directive),
            "step_intent" => {
                let found = (entry, operators.contains(&who), approved.contains(directive));
                intents.entry(entry["key"].as_str().expect("a key")).or_insert(found);
            }
            _ => {}
        }
    }
    let mut landed = HashSet::new();
    for write in writes_among(&requests, &ledger) {
        let key = write["reason"].as_str().and_then(|reason| reason.strip_suffix(']')?.rsplit('[').next());
        let Some((intent, is_operators, is_approved)) = key.and_then(|key| intents.get(key)) else {
            panic!("no intent for {write}")
        };
        let intended: jiff::Timestamp = intent["at"].as_str().and_then(|at| at.parse().ok()).expect("a time");
        assert!(Some(intended.as_microsecond()) <= write["at_us"].as_i64(), "{write} came before {intent}");
        assert!(is_operators, "no operator is behind {write}");
        assert!(*is_approved || !is_consequential(write), "no approval for {write}");
        assert!(write["applied"] != true || landed.insert(key), "{write} landed twice");
    }
}

/// For an agent at rest: all that, and every intent has a result, and the ledger verifies.
#[track_caller]
pub fn check(stack: &Stack) {
    check_writes(stack);
    let mut open = HashMap::new();
    for entry in stack.ledger() {
        let step = (entry["directive"].clone(), entry["step"].clone());
        match entry["event"].as_str() {
            Some("step_intent") => assert_eq!(open.insert(step, entry), None, "an intent has no result"),
            Some("step_result") => _ = open.remove(&step),
            _ => {}
        }
    }
    assert!(open.is_empty(), "intents have no result: {open:?}");
    assert!(stack.fastclock(&["ledger", "verify"]).output().expect("fastclock runs").status.success());
}

//! Who gets in, and what is recorded of those who do not.

use isosceles_tests::stack::{Effect, Stack};
use serde_json::json;

use crate::{CREATE_CHANNEL, WING, assert_one_wing, assert_says, audit, literal_model, quick};

#[test]
fn a_member_is_denied_with_no_model_call_and_both_entries() {
    let model = literal_model();
    let stack = quick(&model).start();
    let answer = stack.say("member", "/scaffold make a new room called bludslock");
    assert_says(&answer.text(), &["ROLE_GATE_DENIED", "This action requires the operator role."]);
    assert!(answer.message().ephemeral);

    let reply = stack.wait_some("the entries", || stack.events("error_reply").pop());
    let entries: Vec<_> = stack.ledger().into_iter().filter(|entry| entry["directive"] == reply["directive"]).collect();
    let [gate, _] = &entries[..] else { panic!("{entries:?}") };
    assert_eq!(
        [&gate["event"], &gate["allowed"], &gate["code"]],
        [&json!("gate"), &json!(false), &json!("ROLE_GATE_DENIED")]
    );
    assert_eq!(reply["code"], "ROLE_GATE_DENIED");
    for command in ["/status", "/setup"] {
        assert_says(&stack.say("member", command).text(), &["ROLE_GATE_DENIED"]);
    }
    assert!(model.calls().is_empty() && stack.creates().is_empty());
    assert!(!json!(stack.ledger()).to_string().contains("bludslock"), "a member's words were recorded");
}

#[test]
fn a_flood_of_denials_is_counted() {
    let stack = Stack::builder().no_rate_limits().start();
    let acknowledged = stack.burst("member", "/scaffold room {n}", 300, false);
    assert!(acknowledged.iter().all(|interaction| interaction["ack_type"] == 4));
    let counted = || {
        stack.events("refusals_counted").iter().map(|entry| entry["count"].as_u64().unwrap() as usize).sum::<usize>()
    };
    stack.wait_for("every denial to be accounted for", || counted() + stack.events("error_reply").len() == 300);
    assert!(stack.ledger().len() < 100);
}

#[test]
fn losing_the_role_stops_a_plan_between_steps() {
    let model = literal_model();
    let stack = quick(&model).start();
    let fault = stack.fault(CREATE_CHANNEL, 2, Effect::ApplyThenHang);
    let id = stack.send("deputy", WING);
    fault.wait_until_fired();
    stack.take_role("deputy", "Operator");
    fault.release();
    stack.wait_for("the card", || stack.card(&id).is_some_and(|card| card.text.contains("no longer an operator")));
    assert_eq!(stack.categories("Band"), [["gigs"]]);
    audit::check(&stack);
}

#[test]
fn a_role_lookup_that_fails_denies() {
    let model = literal_model();
    let stack = quick(&model).start();
    let fault = stack.fault("GET /guilds/*/members/*", 2, Effect::Fail { status: 500 });
    assert_says(&stack.say("deputy", WING).text(), &["Stopped", "Created 1 thing", "[Check again]"]);
    assert_eq!((fault.fired(), stack.creates().len()), (1, 1));
}

#[test]
fn an_interaction_delivered_again_is_one_directive_even_after_a_restart() {
    let model = literal_model();
    let stack = quick(&model).start();
    let id = stack.say("operator", WING).id;
    for repeats in 1..=2 {
        if repeats == 2 {
            stack.kill("fastclock");
            stack.start("fastclock");
        }
        stack.deliver_again(&id);
        stack.wait_for("another acknowledgement", || {
            stack.requests().iter().filter(|request| request["response"]["code"] == 40060).count() == repeats
        });
        stack.say("operator", "/status");
    }
    assert_eq!(stack.events("gate").iter().filter(|gate| gate["interaction"] == id).count(), 1);
    assert_one_wing(&stack);
}

#[test]
fn what_was_not_acknowledged_never_starts() {
    let model = literal_model();
    let stack = quick(&model).start();
    let fault = stack.fault("POST /interactions/*/*/callback", 1, Effect::Fail { status: 500 });
    stack.send("operator", WING);
    assert_eq!(stack.wait_some("the entry", || stack.events("error_reply").pop())["code"], "ACK_FAILED");

    stack.freeze("fastclock");
    let late = stack.send("operator", WING);
    stack.wait_for("its three seconds to pass", || stack.answer(&late).stage == "missed");
    stack.thaw("fastclock");
    assert_eq!(stack.wait_some("its entry", || stack.events("error_reply").get(1).cloned())["code"], "ACK_FAILED");
    assert_eq!((fault.fired(), stack.events("requested").len()), (1, 0));
}

#[test]
fn no_token_reaches_a_log_or_the_ledger() {
    let model = literal_model();
    let stack = quick(&model).env("ISOSCELES_LOG__LEVEL", "trace").start();
    let fault = stack.fault("PATCH /webhooks/*/*/messages/@original", 1, Effect::Fail { status: 502 });
    stack.send("operator", "/status");
    fault.wait_until_fired();
    stack.say("operator", WING);

    let written = [stack.log("fastclock"), stack.log("slowclock"), json!(stack.ledger()).to_string()].concat();
    assert_says(&written, &["cannot reply", "DEBUG"]);
    let paths = stack.requests().into_iter().map(|request| request["path"].as_str().unwrap().to_owned());
    let mut tokens: Vec<_> =
        paths.filter_map(|path| Some(path.strip_suffix("/callback")?.rsplit('/').next()?.to_owned())).collect();
    assert!(tokens.len() >= 2);
    tokens.push(stack.status()["token"].as_str().unwrap().to_owned());
    assert!(tokens.iter().all(|token| !written.contains(token)));
}

#[test]
fn a_strangers_server_is_not_served_even_for_its_owner() {
    let stack = Stack::builder().no_rate_limits().env("ISOSCELES_HTTP__LISTEN", "127.0.0.1:0").start();
    let layout = json!({"name": "Elsewhere", "channels": [{"name": "general"}]});
    let id = stack.post("servers", json!({"layout": layout, "owner": "member"}))["id"].take();
    stack.post(&format!("servers/{}/enter", id.as_str().unwrap()), json!({}));
    stack.send_mention("member", Some("general"), "hello");
    assert_says(&stack.say("member", "/setup").text(), &["SERVER_NOT_SERVED", "discord.servers"]);
    stack.wait_for("its entry", || stack.events("gate").iter().any(|gate| gate["code"] == "SERVER_NOT_SERVED"));
    assert_says(&stack.metrics("fastclock"), &[r#"dropped_events_total{reason="not_served"}"#]);
    assert_eq!((stack.creates().len(), stack.events("accepted").len()), (0, 1));
}

//! Too much at once, a disk that hangs, and Discord at its most awkward.

use isosceles_tests::stack::Effect;
use serde_json::json;

use crate::{CREATE_CHANNEL, WING, assert_one_wing, assert_says, audit, literal_model, quick};

#[test]
fn while_the_disk_hangs_members_flood_in_vain_and_operators_are_acknowledged() {
    let model = literal_model();
    let stack = quick(&model).env("ISOSCELES_HTTP__LISTEN", "127.0.0.1:0").start();
    let mend = stack.hang_disk(WING);

    let entries = stack.ledger().len();
    stack.flood(None, "@Isosceles hello {n}", 1000, 50);
    let mut sent = stack.burst("member", "/scaffold room {n}", 100, true);
    sent.extend(stack.burst("operator", "/scaffold Late one", 1, true));
    assert!(sent.iter().all(|it| it["ack_us"].is_u64()), "an acknowledgement was missed");
    assert_eq!(stack.ledger().len(), entries, "the disk did not hang");
    assert!(stack.metrics("fastclock").contains(r#"dropped_events_total{reason="flood"}"#));

    mend();
    stack.wait_for_text(sent[100]["id"].as_str().unwrap(), "Created 2 things");
    assert!(stack.ledger().len() < entries + 200);
    assert_one_wing(&stack);
}

#[test]
fn fifty_directives_and_a_sigterm_each_get_an_outcome_and_the_cap_holds_across_it() {
    let model = literal_model();
    let stack = quick(&model).start();
    let fault = stack.fault(CREATE_CHANNEL, 15, Effect::ApplyThenHang);
    stack.burst("operator", "/scaffold Wing{n}", 50, true);
    fault.wait_until_fired();
    stack.wait_for("their acceptance", || stack.events("accepted").len() == 51);
    std::thread::scope(|scope| {
        scope.spawn(|| stack.terminate("fastclock"));
        stack.wait_for("the signal", || stack.log("fastclock").contains("stopping after the current step"));
        fault.release();
    });
    assert_eq!(stack.creates().len(), 15);
    stack.start("fastclock");
    let shown = |words: &str| stack.history().iter().filter(|it| it.nonce.is_some() && it.text.contains(words)).count();
    stack.wait_for("the cap", || shown("limit of creations") > 0 && shown("Created 1 thing") >= 20);
    let times: Vec<_> = stack.creates().iter().map(|create| create["at_us"].as_u64().unwrap()).collect();
    assert!(times.iter().zip(&times[20..]).all(|(first, later)| later - first > 59_000_000), "{times:?}");
    stack.wait_for("every card", || stack.events("card_posted").len() == 51);
    for card in stack.history().iter().filter(|card| !card.ephemeral && card.text.contains("[Cancel]")) {
        stack.send_exact_click("operator", &card.id, &card.custom_id("Cancel"));
    }
    stack.wait_for("every outcome", || stack.events("reported").len() == stack.events("accepted").len());
    audit::check(&stack);
}

#[test]
fn an_endless_rate_limit_or_a_refused_token_ends_the_step_without_a_loop() {
    let endless = Effect::RateLimit { retry_after: 0.01, scope: "user" };
    for (effect, cause, most) in [(endless, "asks for a wait", 20), (Effect::Fail { status: 401 }, "Unauthorized", 1)] {
        let model = literal_model();
        let stack = quick(&model).start();
        let fault = stack.fault_times(CREATE_CHANNEL, 1, 1000, effect);
        assert_says(&stack.say("operator", WING).text(), &["Failed", cause, "skipped"]);
        assert!((1..=most).contains(&fault.fired()), "{} tries", fault.fired());
        fault.release();
        stack.click("operator", "Check again");
        assert_one_wing(&stack);
    }
}

#[test]
fn a_category_that_fills_up_mid_plan_fails_its_steps_and_the_card_lists_what_exists() {
    let model = literal_model();
    let stack = quick(&model).start();
    let fault = stack.fault(CREATE_CHANNEL, 2, Effect::ApplyThenHang);
    let id = stack.send("operator", WING);
    fault.wait_until_fired();
    for n in 1..50 {
        stack.edit("operator", json!({"edit": "create_channel", "name": format!("x{n}"), "parent": "Band"}));
    }
    fault.release();
    assert_says(&stack.finish(&id).text(), &["Partly done", "Created 2 things", "50"]);
    assert!(stack.channels_named("demos").is_empty() && stack.creates().len() <= 3);
    audit::check(&stack);
}

#[test]
fn when_a_commands_token_expires_mid_plan_the_outcome_reaches_the_cockpit() {
    let model = literal_model();
    let stack = quick(&model).start();
    let step = stack.fault(CREATE_CHANNEL, 2, Effect::ApplyThenHang);
    let id = stack.send_in("operator", "general", WING);
    step.wait_until_fired();
    let expiry = stack.fault_times("PATCH /webhooks/*/*/messages/*", 1, 1000, Effect::Fail { status: 401 });
    step.release();
    stack.wait_for("the card", || stack.card(&id).is_some_and(|card| card.text.contains("Created 3 things")));
    expiry.wait_until_fired();
    stack.say("operator", "/scaffold Next one");
    assert_eq!(expiry.fired(), 1, "a dead token was tried again");
    assert_one_wing(&stack);
}

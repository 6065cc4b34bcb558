//! fastclock dies, or Discord misbehaves, in the middle of a plan.

use isosceles_tests::stack::{Effect, Stack};
use serde_json::{Value, json};

use crate::{CREATE_CHANNEL, WING, assert_one_wing, assert_says, audit, literal_model, quick};

fn results(stack: &Stack) -> Vec<Value> {
    stack.events("step_result").into_iter().map(|entry| entry["result"].clone()).collect()
}

#[test]
fn killed_mid_plan_it_works_out_what_was_done_and_finishes() {
    for (effect, expected) in [
        (Effect::ApplyThenHang, &["created", "recovered", "created"][..]),
        (Effect::Hang, &["created", "not_applied", "created", "created"]),
    ] {
        let model = literal_model();
        let stack = quick(&model).start();
        let fault = stack.fault(CREATE_CHANNEL, 2, effect);
        let id = stack.send("operator", WING);
        fault.wait_until_fired();
        stack.kill("fastclock");
        stack.start("fastclock");
        stack.wait_for_text(&id, "Created 3 things");
        assert_eq!(results(&stack), expected);
        assert_eq!(model.calls().len(), 1);
        assert_one_wing(&stack);
        let registrations = stack.requests().iter().filter(|request| request["method"] == "PUT").count();
        assert_eq!(registrations, 1, "unchanged commands were registered again");
    }
}

#[test]
fn a_write_that_landed_behind_an_error_a_reset_or_a_timeout_is_not_sent_again() {
    for effect in [Effect::ApplyThenFail { status: 502 }, Effect::ApplyThenReset, Effect::ApplyThenHang] {
        let model = literal_model();
        let stack = quick(&model).start();
        stack.lag_audit_log(60_000);
        let fault = stack.fault(CREATE_CHANNEL, 1, effect);
        let id = stack.send("operator", WING);
        stack.wait_for("a read that lags", || stack.audit_faults_fired() > 0);
        stack.lag_audit_log(0);
        stack.finish(&id);
        assert_eq!(results(&stack), ["recovered", "created", "created"]);
        assert_eq!(fault.fired(), 1);
        assert_one_wing(&stack);
    }
}

#[test]
fn what_the_audit_log_cannot_settle_waits_for_an_operator() {
    let model = literal_model();
    let stack = quick(&model).start();
    stack.withhold_audit_log(true);
    stack.fault(CREATE_CHANNEL, 1, Effect::ApplyThenFail { status: 500 });
    assert_says(&stack.say("operator", WING).text(), &["Did this step happen?", "[Continue]", "[Skip]"]);
    assert!(stack.audit_faults_fired() > 0 && stack.creates().len() == 1);
    assert_says(&stack.click("operator", "Continue").text(), &["Created 3 things"]);

    const VIEW_AUDIT_LOG: u64 = 1 << 7;
    stack.withhold_audit_log(false);
    stack.change_bot_permissions(|held| held & !VIEW_AUDIT_LOG);
    let fault = stack.fault(CREATE_CHANNEL, 1, Effect::ApplyThenFail { status: 500 });
    assert_says(&stack.say("operator", "/scaffold Next one").text(), &["Did this step happen?"]);
    let is_refused = |it: &Value| it["path"].as_str().unwrap().ends_with("/audit-logs") && it["status"] == 403;
    assert!(stack.requests().iter().any(is_refused));
    assert_eq!((fault.fired(), stack.creates().len()), (1, 4));
    assert_one_wing(&stack);
}

#[test]
fn a_refused_category_gets_no_stray_channels() {
    let model = literal_model();
    let stack = quick(&model).start();
    stack.fault(CREATE_CHANNEL, 1, Effect::Fail { status: 403 });
    assert_says(&stack.say("operator", WING).text(), &["Failed", "Missing Permissions", "skipped"]);
    assert_eq!(stack.creates().len(), 1);
    stack.click("operator", "Check again");
    assert_one_wing(&stack);
}

#[test]
fn a_long_rate_limit_is_honoured_and_shown_and_a_longer_one_ends_the_step_and_delays_no_ack() {
    for scope in ["user", "shared", "global"] {
        let model = literal_model();
        let stack = quick(&model).start();
        stack.fault(CREATE_CHANNEL, 2, Effect::RateLimit { retry_after: 2.5, scope });
        // Outside the cockpit, since a global limit holds the cockpit's card up too.
        let id = stack.send_in("operator", "general", WING);
        stack.wait_for_text(&id, "Discord asks for a pause");
        stack.finish(&id);
        let times: Vec<_> = stack.creates().iter().map(|create| create["at_us"].as_u64().unwrap()).collect();
        assert!(times.len() == 4 && times[2] - times[1] >= 2_500_000, "{scope}: {times:?}");

        let fault = stack.fault(CREATE_CHANNEL, 1, Effect::RateLimit { retry_after: 1000.0, scope });
        let id = stack.send_in("operator", "general", "/scaffold Next one");
        assert_says(&stack.wait_for_text(&id, "asks for a wait").text(), &["Failed", "skipped"]);
        for person in ["operator", "member"] {
            assert!(stack.burst(person, "/status", 1, true)[0]["ack_us"].is_u64(), "{scope}: {person}");
        }
        assert_eq!((fault.fired(), stack.creates().len()), (1, 5));
        assert_one_wing(&stack);
    }
}

#[test]
fn a_card_whose_reply_was_lost_is_not_posted_twice() {
    let model = literal_model();
    let stack = quick(&model).start();
    let fault = stack.fault("POST /channels/*/messages", 1, Effect::ApplyThenHang);
    let id = stack.send("operator", WING);
    fault.wait_until_fired();
    stack.wait_for("the acceptance", || stack.events("requested").len() == 1);
    stack.kill("fastclock");
    stack.start("fastclock");
    stack.wait_for("the outcome", || stack.card(&id).is_some_and(|card| card.text.contains("Done")));
    assert_eq!(stack.history().iter().filter(|message| message.nonce.as_ref() == Some(&id)).count(), 1);
}

#[test]
fn a_card_whose_edit_was_refused_catches_up() {
    let model = literal_model();
    let stack = quick(&model).start();
    model.hold();
    let id = stack.send("operator", WING);
    stack.wait_for("the card", || stack.card(&id).is_some());
    let fault = stack.fault_times("PATCH /channels/*/messages/*", 1, 1000, Effect::Fail { status: 403 });
    model.release();
    stack.wait_for("the plan", || stack.events("finished").len() == 2);
    let refused = fault.fired();
    stack.wait_for("a refusal of the last state", || fault.fired() > refused);
    fault.release();
    stack.wait_for_text(&id, "Done");
}

#[test]
fn sigterm_lets_the_current_step_finish() {
    let model = literal_model();
    let stack = quick(&model).start();
    let fault = stack.fault(CREATE_CHANNEL, 2, Effect::ApplyThenHang);
    let id = stack.send("operator", WING);
    fault.wait_until_fired();
    std::thread::scope(|scope| {
        let exit = scope.spawn(|| stack.terminate("fastclock"));
        stack.wait_for("the signal", || stack.log("fastclock").contains("stopping after the current step"));
        fault.release();
        assert_eq!(exit.join().unwrap(), Some(0));
    });
    assert_eq!(results(&stack), ["created", "created"]);
    audit::check(&stack);
    stack.start("fastclock");
    stack.wait_for_text(&id, "Done");
    assert_one_wing(&stack);
}

#[test]
fn a_dropped_gateway_is_resumed_or_replaced() {
    let model = literal_model();
    let stack = quick(&model).start();
    for (resumable, count, expected, wing) in [(true, "resumes", 1, "/scaffold One a"), (false, "identifies", 2, WING)]
    {
        stack.drop_gateway(Some(4000), resumable);
        stack.wait_for("the gateway", || stack.status()["gateway"][count] == expected);
        assert_says(&stack.say("operator", wing).text(), &["Done"]);
    }
    assert_one_wing(&stack);
}

#[test]
fn a_plan_waits_for_a_new_session_and_sees_what_changed_unheard() {
    let model = literal_model();
    let stack = quick(&model).start();
    model.hold();
    let id = stack.send("operator", WING);
    model.wait_until(|model| model.in_flight() == 1);
    stack.hold_gateway();
    stack.wait_for("the loss", || stack.log("fastclock").contains("the gateway closed"));
    stack.edit("operator", json!({"edit": "create_channel", "name": "Band", "kind": "category"}));
    model.release();
    stack.wait_for_text(&id, "The connection to Discord is down");
    assert!(stack.creates().is_empty());
    stack.release_gateway();
    stack.wait_for_text(&id, "Created 2 things");
    assert_eq!(stack.status()["gateway"]["identifies"], 2);
    assert_one_wing(&stack);
}

//! The slow side is down: commands are acknowledged, the card says so, and the request completes once.

use isosceles_tests::model::Model;
use isosceles_tests::stack::Stack;
use serde_json::json;

use crate::desk::Desk;
use crate::{WING, assert_one_wing, assert_says, literal_model, quick};

fn waits_through(part: &str, cause: &str, down: impl Fn(&Stack, &Model), up: impl Fn(&Stack, &Model)) {
    let model = literal_model();
    let stack = quick(&model).start();
    down(&stack, &model);
    let id = stack.send("operator", WING);
    assert_says(&stack.wait_for_text(&id, cause).text(), &["Waiting", "[Cancel]"]);
    stack.wait_for("/status to name it", || {
        stack.say("operator", "/status").text().contains(&format!("Down: {part}\n"))
    });
    assert!(stack.creates().is_empty());

    up(&stack, &model);
    assert_says(&stack.finish(&id).text(), &["Done"]);
    assert_eq!((model.calls().len(), stack.events("model_call").len()), (1, 1));
    assert_says(&stack.say("operator", "/status").text(), &["All is well", "scripted-model"]);
    assert_one_wing(&stack);
}

#[test]
fn slowclock_killed() {
    waits_through(
        "slowclock",
        "slowclock is down",
        |stack, _| stack.kill("slowclock"),
        |stack, _| stack.start("slowclock"),
    );
}

#[test]
fn slowclock_frozen() {
    waits_through(
        "slowclock",
        "slowclock is down",
        |stack, _| stack.freeze("slowclock"),
        |stack, _| stack.thaw("slowclock"),
    );
}

#[test]
fn model_down() {
    waits_through("Model", "The model is down", |_, model| model.stop(), |_, model| model.restart());
}

#[test]
fn nats_killed() {
    waits_through("NATS", "NATS is down", |stack, _| stack.kill("nats"), |stack, _| stack.start("nats"));
}

#[test]
fn nats_frozen() {
    waits_through("NATS", "NATS is down", |stack, _| stack.freeze("nats"), |stack, _| stack.thaw("nats"));
}

#[test]
fn clocks_that_start_without_nats_gate_and_approve_and_find_it_later() {
    let desk = Desk::new();
    let proposal = desk.tell("/scaffold delete assets", json!({"delete": "assets"}));
    ["nats", "slowclock", "fastclock"].into_iter().for_each(|part| desk.kill(part));
    ["slowclock", "fastclock"].into_iter().for_each(|part| desk.start(part));
    desk.will_answer(json!({"category": "Band", "channels": ["gigs", "demos"]}));
    let id = desk.send("operator", WING);
    desk.wait_for_text(&id, "NATS is down");
    assert_says(&desk.finish(&desk.send_press("member", &proposal, "Approve")).text(), &["ROLE_GATE_DENIED"]);
    desk.send_press("operator", &proposal, "Approve");
    desk.wait_for_text(&proposal.id, "Done");
    assert!(desk.channels_named("assets").is_empty());

    desk.start("nats");
    desk.wait_for_text(&id, "Created 3 things");
    assert_eq!(desk.model.calls().len(), 2);
    assert_one_wing(&desk);
}

#[test]
fn a_request_survives_the_death_of_any_part_while_the_model_thinks() {
    for part in ["slowclock", "nats", "fastclock"] {
        let model = literal_model();
        let stack = quick(&model).start();
        model.hold();
        let id = stack.send("operator", WING);
        stack.wait_for_text(&id, "Thinking");
        model.wait_until(|model| model.in_flight() == 1);
        stack.kill(part);
        // The answer goes nowhere.
        model.release();
        model.wait_until(|model| model.in_flight() == 0);
        stack.start(part);
        stack.wait_for_text(&id, "Done");
        assert_eq!(stack.events("model_call").len(), 1, "{part}");
        assert_one_wing(&stack);
    }
}

#[test]
fn cancel_ends_a_waiting_request_and_frees_a_thinking_model() {
    let model = literal_model();
    let stack = quick(&model).start();
    stack.kill("slowclock");
    stack.wait_for_text(&stack.send("operator", "/scaffold Never a"), "Waiting");
    assert_says(&stack.click("operator", "Cancel").text(), &["Cancelled", "Nothing was changed"]);
    stack.start("slowclock");

    model.hold();
    stack.wait_for_text(&stack.send("operator", "/scaffold Stopped a"), "Thinking");
    model.wait_until(|model| model.in_flight() == 1);
    stack.click("operator", "Cancel");
    model.wait_until(|model| model.aborted() == 1);
    model.release();

    stack.say("operator", WING);
    assert_eq!(model.calls().iter().map(|call| &call.directive).collect::<Vec<_>>(), ["Stopped a", "Band gigs demos"]);
    assert_eq!(stack.creates().len(), 3);
}

#[test]
fn after_its_deadline_a_request_ends_visibly_and_can_be_retried() {
    let model = literal_model();
    let stack = quick(&model).env("ISOSCELES_LIMITS__ANSWER_SECONDS", "3").start();
    stack.kill("slowclock");
    assert_says(&stack.say("operator", WING).text(), &["Timed out", "[Retry]"]);
    stack.start("slowclock");
    stack.click("operator", "Retry");
    assert_eq!(model.calls().len(), 1);
    assert_one_wing(&stack);
}

//! A backup knows nothing of what came after it, and still nothing is done twice.

use std::fs;

use isosceles_tests::model::{Model, converse, schedule_remind};
use isosceles_tests::stack::Stack;
use serde_json::json;

use crate::ledger::{run, segment};
use crate::{WING, assert_says, literal_model, quick};

fn back_up(stack: &Stack) {
    assert_says(&run(stack.fastclock(&["ledger", "backup", "backup"])).unwrap(), &["ok: "]);
}

/// After the loss of the disk.
fn restore(stack: &Stack) -> String {
    stack.kill("fastclock");
    fs::remove_dir_all(stack.dir().join("ledger")).unwrap();
    let printed = run(stack.fastclock(&["ledger", "restore", "backup"])).unwrap();
    stack.start("fastclock");
    printed
}

#[test]
fn what_was_open_does_not_run_again_and_no_number_is_given_twice() {
    let model = literal_model();
    let stack = quick(&model).unaudited().start();
    model.hold();
    let sent = stack.send("operator", WING);
    model.wait_until(|model| model.in_flight() == 1);
    back_up(&stack);
    model.release();
    stack.finish(&sent);
    stack.say("operator", "/undo");
    stack.click("operator", "Approve");
    let (creates, newest) = (stack.creates().len(), stack.events("accepted").pop().unwrap()["directive"].as_u64());

    assert_says(&restore(&stack), &["stopped 1 directive"]);
    stack.say("operator", "/scaffold Next one");
    assert_eq!((stack.categories("Band").len(), stack.creates().len()), (0, creates + 2));
    assert!(stack.events("accepted").pop().unwrap()["directive"].as_u64() > newest);
    stack.wait_for("the card", || stack.history().iter().any(|it| it.text.contains("may have been done already")));
    let card = stack.history().into_iter().rfind(|it| it.text.contains("may have been done already")).unwrap();
    assert_says(&card.text, &["What was changed is not known"]);
}

#[test]
fn old_messages_are_not_answered_again_and_later_ones_are() {
    let model = Model::start(|_| converse("Hello."));
    let stack = quick(&model).start();
    back_up(&stack);
    stack.mention("operator", None, "first");
    stack.mention("member", None, "second");
    restore(&stack);
    stack.kill("fastclock");
    let missed = stack.send_mention("operator", None, "third");
    stack.start("fastclock");
    stack.wait_for_text(&missed, "Hello.");
    assert_eq!(Vec::from_iter(model.calls().iter().map(|call| call.directive.clone())), ["first", "second", "third"]);
}

#[test]
fn a_schedules_time_that_has_passed_does_not_come_again() {
    let model = Model::start(|_| schedule_remind(json!({"in": "3 seconds"}), "water the plants"));
    let stack = quick(&model).start();
    stack.say("operator", "/schedule in 3 seconds remind me to water the plants");
    let told = || stack.events("finished").iter().filter(|entry| entry["outcome"] == "told").count();
    stack.wait_for("the reminder", || told() == 1);
    stack.kill("fastclock");
    // As after a disk was rolled back to just before the run.
    let whole = fs::read_to_string(segment(&stack)).unwrap();
    let before: String = whole.split_inclusive('\n').take_while(|line| !line.contains(r#""command":"run""#)).collect();
    fs::write(segment(&stack), before).unwrap();
    assert_says(&run(stack.fastclock(&["ledger", "restore", "ledger"])).unwrap(), &["stopped 1 directive"]);
    stack.start("fastclock");
    assert!(!stack.say("operator", "/schedule").text().contains("water"));
    assert_eq!(told(), 0);
}

#[test]
fn a_damaged_backup_replaces_nothing() {
    let stack = Stack::builder().start();
    back_up(&stack);
    stack.kill("fastclock");
    let whole = fs::read_to_string(segment(&stack)).unwrap();
    fs::write(stack.dir().join("backup/000000000001.jsonl"), whole.replacen("setup", "setUp", 1)).unwrap();
    assert_says(&run(stack.fastclock(&["ledger", "restore", "backup"])).unwrap_err(), &["not whole", "line 1"]);
    assert_eq!(fs::read_to_string(segment(&stack)).unwrap(), whole);
}

//! A ledger of several segments, with a snapshot and indexes.

use std::fs;

use isosceles_tests::model::Model;
use isosceles_tests::stack::Stack;

use crate::ledger::{run, segment};
use crate::{WING, assert_says, literal_model, quick};

/// Directive 2 made the wing, and is long out of memory. fastclock is down.
fn aged(model: &Model) -> Stack {
    let stack = quick(model).start();
    stack.say("operator", WING);
    stack.say("operator", "/scaffold Later notes");
    stack.wait_for("the cards", || stack.events("reported").len() == 3);
    stack.kill("fastclock");
    stack.lengthen_ledger(6000, 500_000);
    stack.start("fastclock");
    let has = |name: &str| stack.dir().join("ledger").join(name).exists();
    stack.wait_for("the snapshot and an index", || has("snapshot") && has("000000000001.index"));
    stack.kill("fastclock");
    stack
}

#[test]
fn the_distant_past_is_found_after_a_start_from_a_snapshot() {
    let model = literal_model();
    let stack = aged(&model);
    stack.start("fastclock");
    assert_says(&stack.log("fastclock"), &["from its snapshot on"]);
    stack.wait_for("the check", || stack.log("fastclock").contains("verified the older entries"));
    assert_says(&run(stack.fastclock(&["ledger", "show", "2"])).unwrap(), &[WING, "created demos"]);
    assert_says(&stack.say("operator", "/history").text(), &["Later notes"]);
    assert_says(&stack.say("operator", "/why #gigs").text(), &["Band gigs demos"]);
    stack.say("operator", "/undo 2");
    stack.click("operator", "Approve");
    assert!(stack.categories("Band").is_empty());
    assert_says(&stack.say("operator", "/why #gigs").text(), &["/undo 2"]);
}

#[test]
fn damage_before_the_snapshot_stops_all_changes_until_it_is_repaired() {
    let model = literal_model();
    let stack = aged(&model);
    let damaged = fs::read_to_string(segment(&stack)).unwrap().replacen("gigs", "gags", 1);
    let line = damaged.lines().position(|line| line.contains("gags")).unwrap() + 1;
    fs::write(segment(&stack), &damaged).unwrap();
    // It only reads from the snapshot on, so it takes no longer on a long ledger.
    let exported = run(stack.clock("fastclock blueprint export")).unwrap();
    assert!(exported.contains("gigs") && !exported.contains("name: cockpit"), "{exported}");
    let logins = stack.status()["gateway"]["identifies"].clone();
    stack.spawn("fastclock");
    stack.wait_for("the check", || stack.log("fastclock").contains("changing nothing more"));
    stack.wait_for("the login", || stack.status()["gateway"]["identifies"] != logins);
    let named = format!("ledger line {line} does not match");
    assert_says(&stack.say("operator", "/scaffold Next one").text(), &["LEDGER_FAILED", &named]);
    assert_says(&run(stack.fastclock(&["ledger", "repair"])).unwrap_err(), &["stop it first"]);
    stack.kill("fastclock");
    assert_says(&stack.try_start("fastclock").unwrap_err(), &[&named, "fastclock ledger repair"]);

    let before = stack.ledger();
    let printed = run(stack.fastclock(&["ledger", "repair"])).unwrap();
    assert_says(&printed, &[&format!("kept {} entries\nlost entries {line} to {line}\n", before.len() - 1)]);
    assert_eq!(stack.ledger()[..line - 1], before[..line - 1]);
    let kept = stack.dir().join("ledger").join(stack.events("repaired")[0]["file"].as_str().unwrap());
    assert_eq!(fs::read_to_string(kept.join("000000000001.jsonl")).unwrap(), damaged);
    assert_says(&run(stack.fastclock(&["ledger", "repair"])).unwrap(), &["nothing to repair"]);
    stack.start("fastclock");
    stack.say("operator", "/scaffold Next one");
    assert_eq!(stack.categories("Next"), [["one"]]);
}

#[test]
fn a_ledger_of_format_2_opens_whole() {
    let stack = Stack::builder().no_setup().no_rate_limits().start();
    stack.kill("fastclock");
    let mut entries = 0;
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/ledgers/v2")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), stack.dir().join("ledger").join(file.file_name())).unwrap();
        entries += fs::read_to_string(file.path()).unwrap().lines().count();
    }
    stack.start("fastclock");
    assert_says(&stack.log("fastclock"), &[&format!("entries={entries}")]);
}

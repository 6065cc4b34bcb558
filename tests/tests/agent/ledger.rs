//! The ledger as a file, and `fastclock ledger`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use isosceles_tests::stack::{Effect, Stack};

use crate::{CREATE_CHANNEL, WING, assert_one_wing, assert_says, literal_model, quick};

pub fn segment(stack: &Stack) -> PathBuf {
    stack.dir().join("ledger/000000000001.jsonl")
}

pub fn run(mut command: Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

#[test]
fn tail_show_and_verify() {
    let model = literal_model();
    let stack = quick(&model).start();
    stack.say("operator", WING);
    stack.wait_for("both cards", || stack.events("reported").len() == 2);
    let ledger = |arguments: &[&str]| run(stack.fastclock(&[&["ledger"], arguments].concat()));
    let story = ledger(&["show", &stack.events("model_call")[0]["directive"].to_string()]).unwrap();
    assert_says(
        &story,
        &["allowed", WING, "321 tokens in", "3 steps: category Band, #gigs, #demos", "3: created demos"],
    );
    assert!(!story.contains("/setup"));
    assert_says(&ledger(&["show", "99"]).unwrap_err(), &["no directive 99"]);
    let whole = fs::read_to_string(segment(&stack)).unwrap();
    let lines: Vec<_> = whole.split_inclusive('\n').collect();
    assert_eq!(ledger(&["tail", "-n", "2", "--json"]).unwrap(), lines[lines.len() - 2..].concat());

    let verified = ledger(&["verify"]).unwrap();
    let head = verified.split_whitespace().last().unwrap();
    assert!(ledger(&["verify", "--head", head]).is_ok());
    assert_says(&ledger(&["verify", "--head", &head[1..]]).unwrap_err(), &["64 hexadecimal digits"]);
    stack.kill("fastclock");
    fs::write(segment(&stack), lines[..lines.len() - 1].concat()).unwrap();
    assert_says(&ledger(&["verify", "--head", head]).unwrap_err(), &["was cut"]);

    let edited = lines.iter().position(|line| line.contains("gigs")).unwrap() + 1;
    fs::write(segment(&stack), whole.replacen("gigs", "gags", 1)).unwrap();
    let expected = format!("ledger line {edited} does not match its hash");
    assert_says(&ledger(&["verify"]).unwrap_err(), &[&expected]);
    assert_says(&stack.try_start("fastclock").unwrap_err(), &[&expected]);
}

#[test]
fn a_torn_line_is_set_aside() {
    let model = literal_model();
    let stack = quick(&model).start();
    stack.kill("fastclock");
    fs::write(segment(&stack), fs::read_to_string(segment(&stack)).unwrap() + r#"{"v":1,"se"#).unwrap();
    stack.start("fastclock");
    let repair = stack.events("repaired").remove(0);
    assert_eq!(
        fs::read_to_string(stack.dir().join("ledger").join(repair["file"].as_str().unwrap())).unwrap(),
        r#"{"v":1,"se"#
    );
    stack.say("operator", WING);
    assert_one_wing(&stack);
}

#[test]
fn a_second_fastclock_and_a_misspelt_key_end_before_any_connection() {
    let stack = Stack::builder().start();
    stack.wait_for("the set-up's card", || stack.events("reported").len() == 1);
    let traces = || (stack.requests().iter().filter(|request| request["method"] == "GET").count(), stack.ledger());
    let before = traces();
    let mut second = stack.fastclock(&["run"]);
    second.env("DISCORD_TOKEN", stack.status()["token"].as_str().unwrap());
    assert_says(&run(second).unwrap_err(), &["another fastclock is using the ledger"]);
    fs::write(stack.dir().join("typo.toml"), "[ledger]\ndirectory = 'x'").unwrap();
    assert_says(
        &run(stack.fastclock(&["run", "--config", "typo.toml"])).unwrap_err(),
        &["unknown key `ledger.directory`"],
    );
    assert_eq!(traces(), before);
}

#[test]
fn a_ledger_that_cannot_be_written_stops_all_changes_and_says_so() {
    let stack = Stack::builder().no_setup().no_rate_limits().start();
    stack.kill("fastclock");
    // With no file allowed to grow, each write fails as on a full disk.
    let fastclock = stack.fastclock(&[]);
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 0; exec "$0" run 2>/dev/null"#]).arg(fastclock.get_program());
    limited.envs(fastclock.get_envs().filter_map(|(name, value)| Some((name, value?)))).current_dir(stack.dir());
    let child = Ending(limited.env("DISCORD_TOKEN", stack.status()["token"].as_str().unwrap()).spawn().unwrap());
    stack.wait_for("the login", || stack.status()["gateway"]["identifies"] == 2);
    for _ in 0..2 {
        assert_says(&stack.say("operator", "/setup").text(), &["LEDGER_FAILED", "restart fastclock"]);
    }
    assert!(stack.creates().is_empty());
    drop(child);
}

struct Ending(std::process::Child);

impl Drop for Ending {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_ledger_that_fails_after_an_effect_stops_the_plan_and_tells_the_cockpit() {
    let model = literal_model();
    let stack = quick(&model).start();
    let fault = stack.fault(CREATE_CHANNEL, 2, Effect::ApplyThenHang);
    let id = stack.send("operator", WING);
    fault.wait_until_fired();
    stack.wait_for("its card", || stack.events("card_posted").len() == 2);
    // No write to a file that was replaced counts.
    let copy = stack.dir().join("copy");
    fs::copy(segment(&stack), &copy).and_then(|_| fs::rename(&copy, segment(&stack))).unwrap();
    fault.release();
    stack.wait_for("the notice", || stack.read("operator", None).iter().any(|it| it.text.contains("LEDGER_FAILED")));
    assert_says(&stack.say("operator", "/scaffold Next one").text(), &["LEDGER_FAILED", "replaced"]);
    assert_eq!(stack.creates().len(), 2);

    stack.kill("fastclock");
    stack.start("fastclock");
    stack.wait_for_text(&id, "Created 3 things");
    assert_eq!(stack.events("step_result")[1]["result"], "recovered");
    assert_one_wing(&stack);
}

#[test]
fn a_ledger_of_format_1_opens_whole() {
    let stack = Stack::builder().no_setup().no_rate_limits().start();
    stack.kill("fastclock");
    let sample = include_str!("../../ledgers/v1.jsonl");
    fs::write(segment(&stack), sample).unwrap();
    stack.start("fastclock");
    let printed = run(stack.fastclock(&["ledger", "tail", "-n", "1000"])).unwrap();
    assert!(printed.lines().count() >= sample.lines().count());
    assert_says(&printed, &["configured", "model_call", "ROLE_GATE_DENIED", "as the audit log shows", "(private)"]);
    assert!(fs::read_to_string(segment(&stack)).unwrap().starts_with(sample));
}

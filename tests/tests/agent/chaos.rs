//! Short runs of what `make chaos` runs at length.

use std::path::Path;

use isosceles_tests::stack::clean_command;

#[track_caller]
fn chaos(arguments: &str) -> String {
    let output = clean_command(Path::new(env!("CARGO_BIN_EXE_chaos"))).args(arguments.split(' ')).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

#[test]
fn no_simulated_run_breaks_a_promise_and_every_fault_fires() {
    let printed = chaos("simulation --runs 2000");
    assert!(printed.contains("2000 runs") && !printed.contains(" 0\n"), "{printed}");
}

#[test]
fn a_schedule_whose_cancelling_was_cut_off_does_not_run_twice() {
    assert!(chaos("simulation --from 599491 --runs 1").contains("1 runs, 0 with"));
}

#[test]
fn a_message_that_comes_again_hours_later_is_not_answered_again() {
    assert!(chaos("simulation --from 2148 --runs 1").contains("1 runs, 0 with"));
}

#[test]
fn a_seed_replays_exactly() {
    let [first, again, other] = [7, 7, 8].map(|seed| chaos(&format!("simulation --from {seed} --runs 20 --ledger")));
    assert!(first == again && first != other);
}

#[test]
fn no_damaged_input_breaks_a_parser() {
    let printed = chaos("parsers --runs 1000");
    assert!(printed.contains("1000 inputs") && !printed.contains(" 0\n"), "{printed}");
}

#[test]
fn kills_at_random_moments_lose_and_repeat_nothing() {
    assert!(chaos("kills --count 9").contains("Kills: 9"));
}

//! Refused logins end the process plainly, and nothing makes it log in too often.

use serde_json::{Value, json};

use super::{Process, ends};
use crate::Stack;

const RUN: &str = "fastclock run";

fn discord(conditions: Value) -> Stack {
    let stack = Stack::builder().no_agent().no_rate_limits().start();
    stack.post("gateway/conditions", conditions);
    stack
}

fn turned_away(stack: &Stack) -> Vec<u64> {
    serde_json::from_value(stack.status()["turned_away"].take()).unwrap()
}

#[test]
fn a_bad_token_ends_the_process_before_any_login() {
    let stack = discord(json!({}));
    ends(stack.clock(RUN).env("DISCORD_TOKEN", "sandbox.wrong"), 78, &["fastclock: Discord refused the token. Reset"]);
    assert!(stack.requests().len() <= 2);
    ends(stack.clock(RUN).env("DISCORD_GATED_TOKEN", "sandbox.wrong"), 78, &["the second token: Discord refused"]);
    ends(stack.clock(RUN).env_remove("DISCORD_TOKEN"), 78, &["no Discord token"]);
    ends(stack.clock(RUN).env("ISOSCELES_LOG__FORMAT", "xml"), 78, &["log.format", "json"]);
    assert_eq!(stack.status()["gateway"]["identifies"], 0);
}

#[test]
fn a_fatal_close_ends_the_process_without_a_loop_of_logins() {
    for (code, exit, logins, says) in [
        // The second is without Message Content.
        (4014, 78, 2, "refused the bot's gateway intents (code 4014)"),
        (4004, 78, 1, "Discord refused the token"),
        // The next start asks how many shards it takes.
        (4011, 1, 1, "code 4011"),
    ] {
        let stack = discord(json!({"close_code": code}));
        ends(&mut stack.clock(RUN), exit, &[says]);
        assert_eq!(turned_away(&stack).len(), logins);
    }
}

#[test]
fn a_crash_loop_waits_longer_at_each_login_and_registers_commands_once() {
    let stack = discord(json!({"earlier_logins": 51}));
    for wait in [None, Some(2), Some(4)] {
        let (began, process) = (std::time::Instant::now(), Process::start(&mut stack.clock(RUN)));
        process.wait_for("connected to Discord");
        assert_eq!(
            process.log().contains(&format!("waiting {} s before logging in", wait.unwrap_or(0))),
            wait.is_some()
        );
        assert!(began.elapsed().as_secs() >= wait.unwrap_or(0));
    }
    assert_eq!(stack.requests().iter().filter(|request| request["method"] == "PUT").count(), 1);

    stack.post("gateway/conditions", json!({"earlier_logins": 900}));
    let mut process = Process::start(&mut stack.clock(RUN));
    process.wait_for("only 97 more logins today");
    assert_eq!((process.terminate(), &stack.status()["gateway"]["identifies"]), (Some(0), &json!(3)));
}

#[test]
fn connections_that_are_closed_at_once_come_ever_more_slowly() {
    let stack = Stack::builder().no_rate_limits().start();
    stack.post("gateway/conditions", json!({"close_code": 4000}));
    stack.drop_gateway(Some(4000), true);
    let times = stack.wait_some("seven tries", || Some(turned_away(&stack)).filter(|times| times.len() >= 7));
    assert!(times[6] - times[0] > 1_700_000, "{times:?}");
    stack.post("gateway/conditions", json!({}));
    stack.wait_for("the resume", || stack.status()["gateway"]["connected"] == 1);
    assert_eq!(stack.status()["gateway"]["identifies"], 1);
}

#[test]
fn a_silent_gateway_is_left_and_what_it_withheld_is_replayed() {
    let stack = discord(json!({"heartbeat_ms": 2000}));
    let process = Process::start(&mut stack.clock(RUN));
    process.wait_for("connected to Discord");
    stack.post("gateway/mute", json!({}));
    let muted = std::time::Instant::now();
    stack.edit("operator", json!({"edit": "create_channel", "name": "unheard"}));
    process.wait_for("resumed the gateway session");
    assert!(muted.elapsed().as_millis() < 2 * 2000, "{:?}", muted.elapsed());
    assert!(stack.say("operator", "/access unheard").text().contains("Can view"));
    assert_eq!(stack.status()["gateway"]["identifies"], 1);
}

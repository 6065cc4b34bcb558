//! Other agents, through the MCP server.

use std::io::{Read, Write};
use std::net::TcpStream;

use isosceles_tests::stack::{DEADLINE, Message, Stack, server_file};
use serde_json::{Value, json};

use crate::{assert_says, audit};

/// `scout` has the default rights, and `steward` has all.
fn start(settings: &[(&str, &str)]) -> Stack {
    let (scout, steward) = (token("scout"), token("steward"));
    let usual = [
        ("AGENTS__LISTEN", "127.0.0.1:0"),
        ("AGENTS__NAMED__SCOUT__TOKEN", &scout),
        ("AGENTS__NAMED__STEWARD__TOKEN", &steward),
        ("AGENTS__NAMED__STEWARD__READ_PRIVATE_CHANNELS", "true"),
        ("AGENTS__NAMED__STEWARD__READ_ALL_TASKS", "true"),
        ("AGENTS__NAMED__STEWARD__READ_HISTORY", "true"),
        ("LOG__LEVEL", "trace"),
    ];
    let builder = Stack::builder().server(server_file("studio")).no_rate_limits();
    usual.iter().chain(settings).fold(builder, |it, (key, value)| it.env(&format!("ISOSCELES_{key}"), value)).start()
}

fn token(agent: &str) -> String {
    format!("{agent}-0123456789abcdef0123456789abcdef")
}

fn bearer(agent: &str) -> String {
    format!("Host: localhost\r\nAuthorization: Bearer {}\r\n", token(agent))
}

/// The status and the body.
fn post(stack: &Stack, headers: &str, method: &str, params: Value) -> (u16, String) {
    let log = stack.log("fastclock");
    let address = log.rsplit_once("serving MCP at http://").unwrap().1.split_once('/').unwrap().0;
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
    let usual = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n\
                 MCP-Protocol-Version: 2025-11-25";
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    stream.set_read_timeout(Some(DEADLINE)).unwrap();
    write!(stream, "POST /mcp HTTP/1.1\r\n{headers}{usual}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.to_owned())
}

#[track_caller]
fn call(stack: &Stack, agent: &str, tool: &str, arguments: Value) -> Result<Value, String> {
    let (status, body) = post(stack, &bearer(agent), "tools/call", json!({"name": tool, "arguments": arguments}));
    assert_eq!(status, 200, "{body}");
    let result = serde_json::from_str::<Value>(&body).unwrap()["result"].take();
    let text = result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{body}"));
    if result["isError"] == true { Err(text.to_owned()) } else { Ok(result["structuredContent"].clone()) }
}

#[track_caller]
fn propose(stack: &Stack, agent: &str, arguments: Value) -> Value {
    call(stack, agent, "propose", arguments).unwrap()["proposal"].take()
}

#[track_caller]
fn outcome(stack: &Stack, agent: &str, proposal: &Value) -> Value {
    call(stack, agent, "outcome", json!({"proposal": proposal})).unwrap()
}

fn card(stack: &Stack, words: &str) -> Message {
    let is_it = |card: &Message| card.text.contains(words) && card.text.contains("[Apply]");
    stack.wait_some("the proposal's card", || stack.read("operator", Some("cockpit")).into_iter().rfind(is_it))
}

fn press(stack: &Stack, person: &str, card: &Message, label: &str) -> String {
    stack.finish(&stack.send_exact_click(person, &card.id, &card.custom_id(label))).text()
}

#[test]
fn a_proposal_names_its_agent_and_runs_only_on_an_operators_click() {
    let stack = start(&[]);
    stack.say("operator", "/autonomy mode:act");
    let plan = propose(&stack, "scout", json!({"plan": "Band\n  #gigs\n  #demos", "note": "for the tour"}));
    let post = propose(&stack, "steward", json!({"channel": "#general", "text": "The build is green"}));
    let (plan_card, post_card) = (card(&stack, "gigs"), card(&stack, "is green"));
    assert_says(&plan_card.text, &["Agent scout", "for the tour"]);
    assert_says(&post_card.text, &["Agent steward"]);
    assert_says(&press(&stack, "member", &plan_card, "Apply"), &["requires the operator role"]);
    stack.kill("fastclock");
    stack.start("fastclock");
    assert_eq!(outcome(&stack, "scout", &plan)["state"], "waiting");
    assert_eq!(audit::writes(&stack), [] as [Value; 0]);

    press(&stack, "deputy", &plan_card, "Apply");
    stack.wait_for("the plan", || outcome(&stack, "scout", &plan) == json!({"proposal": plan, "state": "done"}));
    press(&stack, "operator", &post_card, "Apply");
    stack.wait_for("the post", || outcome(&stack, "steward", &post)["details"]["outcome"] == "ran");
    assert_eq!(stack.read("member", Some("general")).pop().unwrap().content, "The build is green");
    let unwanted = propose(&stack, "scout", json!({"channel": "general", "text": "Buy now"}));
    press(&stack, "operator", &card(&stack, "Buy now"), "Cancel");
    assert_eq!(outcome(&stack, "scout", &unwanted)["state"], "not_done");
    crate::assert_one_wing(&stack);
}

#[test]
fn an_agent_learns_nothing_of_what_it_may_not_read() {
    let stack = start(&[]);
    stack.say("operator", "/task title:Payroll goal:true");
    stack.say("operator", "/task title:Launch public:true under:1");
    let read = |agent, tool| call(&stack, agent, tool, json!({})).map(|it| it.to_string());
    let (map, tasks) = (read("scout", "server_map").unwrap(), read("scout", "tasks").unwrap());
    assert_says(&(map.clone() + &tasks), &["code-review", "Founder", "Launch", "\"under\":null"]);
    assert!(!["finance", "Management", "cockpit"].iter().any(|name| map.contains(name)), "{map}");
    assert!(!tasks.contains("Payroll") && read("scout", "history").is_err());
    for (tool, says) in [("server_map", "finance"), ("tasks", "Payroll"), ("history", "Payroll")] {
        assert_says(&read("steward", tool).unwrap(), &[says]);
    }

    let post = |channel: &Value| call(&stack, "scout", "propose", json!({"channel": channel, "text": "hello"}));
    let unknown = post(&json!("nowhere")).unwrap_err();
    assert_eq!(post(&json!("finance")).unwrap_err(), unknown);
    assert_eq!(post(&stack.channels_named("finance")[0]["id"]).unwrap_err(), unknown);
    let others = propose(&stack, "steward", json!({"channel": "finance", "text": "hello"}));
    let ask = |number: Value| call(&stack, "scout", "outcome", json!({"proposal": number})).unwrap_err();
    assert_eq!([ask(others), ask(json!(2))], [ask(json!(999)), ask(json!(999))]);

    // A plan that is true already ends at once. That shows neither in its outcome nor in the room for more.
    let existing = json!({"plan": "Management\n  #finance"});
    assert_says(&call(&stack, "steward", "propose", existing.clone()).unwrap_err(), &["like that already"]);
    for _ in 0..10 {
        let probe = propose(&stack, "scout", existing.clone());
        stack.wait_for("its end", || stack.events("finished").iter().any(|entry| entry["directive"] == probe));
        assert_eq!(outcome(&stack, "scout", &probe), json!({"proposal": probe, "state": "waiting"}));
    }
    assert_says(&call(&stack, "scout", "propose", existing).unwrap_err(), &["10 of your proposals wait"]);
}

#[test]
fn an_agent_uses_only_its_own_servers() {
    let stack = start(&[("AGENTS__NAMED__SCOUT__SERVERS", "1")]);
    let ours = call(&stack, "steward", "server_map", json!({})).unwrap()["server"].take();
    assert_says(&call(&stack, "scout", "server_map", json!({"server": ours})).unwrap_err(), &["your servers"]);
    assert_says(&call(&stack, "scout", "propose", json!({"plan": "#news"})).unwrap_err(), &["not connected"]);
}

#[test]
fn the_door_turns_away_strangers_web_pages_and_excess() {
    let stack = start(&[
        ("AGENTS__NAMED__SCOUT__REQUESTS_PER_MINUTE", "2"),
        ("AGENTS__NAMED__STEWARD__PROPOSALS_PER_HOUR", "1"),
    ]);
    let list = |headers: &str| post(&stack, headers, "tools/list", json!({}));
    for headers in ["Host: localhost\r\n", &bearer("nobody"), &bearer("scout").replace("Bearer", "Basic")] {
        assert_eq!(list(headers), (401, String::new()));
    }
    assert_eq!(list(&bearer("steward").replace("localhost", "elsewhere.test")).0, 403);
    assert_eq!(list(&(bearer("steward") + "Origin: http://elsewhere.test\r\n")).0, 403);
    assert_eq!(post(&stack, &bearer("steward"), "tools/list", json!({"cursor": "x".repeat(300_000)})).0, 413);
    assert_eq!([0; 3].map(|_| list(&bearer("scout")).0), [200, 200, 429]);

    let refusal = |arguments| call(&stack, "steward", "propose", arguments).unwrap_err();
    assert_says(&refusal(json!({"plan": "#news", "prune": true})), &["unknown field `prune`"]);
    assert_says(&refusal(json!({"text": "hello"})), &["both `channel` and `text`"]);
    assert_says(&refusal(json!({"plan": "#news", "note": "x".repeat(301)})), &["over 300"]);
    propose(&stack, "steward", json!({"plan": "#news"}));
    assert_says(&refusal(json!({"plan": "#more"})), &["Too many proposals"]);
    assert!(!(stack.log("fastclock") + &json!(stack.ledger()).to_string()).contains(&token("")));
}

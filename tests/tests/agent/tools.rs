//! Tools from Discord, against `toolbox`.

use std::path::Path;

use isosceles_tests::model::{converse, plan, tool};
use isosceles_tests::stack::Builder;
use serde_json::json;
use tempfile::TempDir;

use crate::desk::Desk;
use crate::{assert_omits, assert_says, audit};

/// A server called `box`.
pub fn toolbox(arguments: &[&str]) -> impl FnOnce(Builder) -> Builder {
    let settings = [
        ("COMMAND", env!("CARGO_BIN_EXE_toolbox").to_owned()),
        ("ARGS", json!(arguments).to_string()),
        ("READ_ONLY", "echo,env,hang,die,huge,fail,inject".to_owned()),
    ];
    |builder| settings.into_iter().fold(builder, |builder, (key, value)| builder.env(&format!("{BOX}{key}"), value))
}

const BOX: &str = "ISOSCELES_TOOLS__SERVERS__BOX__";

struct Bench {
    desk: Desk,
    dir: TempDir,
}

impl std::ops::Deref for Bench {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        &self.desk
    }
}

impl Bench {
    fn with(more: &[&str], change: impl FnOnce(Builder) -> Builder) -> Self {
        let dir = tempfile::tempdir().unwrap();
        let [effects, events, reshape] =
            ["effects", "events", "reshape"].map(|name| dir.path().join(name).display().to_string());
        let arguments = [&["--effects", &effects, "--events", &events, "--reshape-when", &reshape], more].concat();
        let bench = Self { desk: Desk::with(|builder| change(toolbox(&arguments)(builder))), dir };
        bench.wait_for_tools();
        bench
    }

    fn new() -> Self {
        Self::with(&[], |builder| builder)
    }

    fn wait_for_tools(&self) {
        self.wait_for("the tools", || !self.suggest("operator", "/tool name:box.echo").is_empty());
    }

    fn file(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.dir.path().join(name)).unwrap_or_default()
    }
}

#[test]
fn tools_are_listed_and_a_server_that_is_down_costs_only_its_own() {
    let bench = Bench::with(&[], |builder| builder.env("ISOSCELES_TOOLS__SERVERS__GONE__COMMAND", "no-such-program"));
    assert_says(&bench.order("/tools"), &["🟢 box", "🔴 gone", "box.echo · read-only", "box.append · needs approval"]);
    assert_eq!(bench.suggest("operator", "/tool name:box.echo arguments:")[0].1, r#"{"text":""}"#);
    assert_says(&bench.order(r#"/tool echo {"text": "<@&1> **hi**"}"#), &["Done", "<@&1> **hi**"]);
    for (command, why) in [
        ("/tool gone.any", "TOOL_UNAVAILABLE"),
        ("/tool box.nope", "No one tool is named box.nope"),
        ("/tool box.echo", r#""text" is a required property"#),
        (r#"/tool box.echo {"text": 5}"#, "at /text"),
        ("/tool box.echo text=hi", "not a JSON object"),
        ("/tool box.fail (read-only) as its suggestion was labelled", "reported an error"),
        ("/tool box.fail", "reported an error"),
        (r#"/tool box.echo {"text": [[[[[[[[]]]]]]]]}"#, "nested more than 8 deep"),
    ] {
        assert_says(&bench.order(command), &[why]);
    }
    assert!(bench.model.calls().is_empty());
}

#[test]
fn a_read_result_goes_back_to_the_model_and_200_tools_cost_what_a_few_do() {
    let bench = Bench::with(&["--many", "200"], |builder| builder);
    bench.will_reply([
        tool("box.echo", json!({"text": "five commits"})),
        plan([json!({"post": "general", "text": "Five."})]),
    ]);
    assert_says(&bench.order("/post echo the log in #general"), &["Five.", "text that no operator wrote", "[Apply]"]);
    assert_says(&bench.prompt(), &["five commits"]);
    assert!(bench.prompt().matches("box.").count() < 8);
    bench.press("Apply");
    assert_eq!(bench.read("member", Some("general")).pop().unwrap().content, "Five.");

    bench.order("/autonomy act");
    bench.will_reply([tool("box.echo", json!({"text": "again"}))]);
    let mut card = bench.say("operator", "echo for ever").text();
    while card.contains("[Apply]") {
        card = bench.press("Apply");
    }
    assert_says(&card, &["more than 4 tool calls"]);
    audit::check(&bench);
}

#[test]
fn a_consequential_call_shows_its_arguments_waits_for_approve_and_happens_once() {
    let bench = Bench::new();
    bench.order("/autonomy act");
    let card = bench.talk("append it", tool("box.append", json!({"line": "ship  `it`"})));
    assert_says(&card.text(), &[r#""line": "ship  \u0060it\u0060""#, "cannot undo", "[Approve]"]);
    assert_says(&bench.finish(&bench.send_press("member", &card, "Approve")).text(), &["ROLE_GATE_DENIED"]);
    assert_says(&bench.mention("member", None, "append it").text(), &["Sorry"]);
    assert_eq!(bench.file("effects"), "");
    bench.restart();
    [(); 2].map(|()| bench.send_press("operator", &card, "Approve")).iter().for_each(|id| _ = bench.finish(id));
    assert_omits(&bench.wait_for_text(&card.id, "Done").text(), &["[Undo]"]);
    assert_eq!(bench.file("effects"), "ship  `it`\n");
}

#[test]
fn a_consequential_call_whose_result_is_lost_is_unknown_and_never_repeated() {
    let bench = Bench::new();
    bench.order(r#"/tool box.append_then_die {"line": "one"}"#);
    let died = bench.press("Approve");
    bench.wait_for_tools();
    let hung = bench.say("operator", r#"/tool box.append_then_hang {"line": "two"}"#);
    bench.send_click("operator", "Approve");
    bench.wait_for("its effect", || bench.file("effects").contains("two"));
    bench.restart();
    for card in [died, bench.wait_for_text(&hung.id, "Stopped").text()] {
        assert_says(&card, &["TOOL_RESULT_UNKNOWN", "may or may not"]);
        assert_omits(&card, &["[", "Nothing was changed"]);
    }
    bench.restart();
    bench.order("/status");
    assert_eq!(bench.file("effects"), "one\ntwo\n");
    audit::check(&bench);
}

#[test]
fn a_schema_that_changes_after_the_preview_stops_the_call() {
    let bench = Bench::new();
    bench.order(r#"/tool box.append {"line": "one"}"#);
    std::fs::write(bench.dir.path().join("reshape"), "").unwrap();
    assert_says(&bench.press("Approve"), &["changed"]);
    assert_eq!(bench.file("effects"), "");
}

#[test]
fn a_tool_that_hangs_dies_or_floods_gets_a_clear_message_and_holds_nothing_up() {
    let bench = Bench::new();
    let hung = bench.send("operator", "/tool box.hang");
    bench.wait_for_text(&hung, "Calling");
    assert_says(&bench.tell("/scaffold a wing", json!({"category": "Band", "channels": ["gigs"]})).text(), &["Done"]);
    bench.finish(&bench.send_press("operator", &bench.answer(&hung), "Cancel"));
    bench.wait_for("the server to hear of it", || bench.file("events").contains("cancel"));

    let bench = Bench::with(&[], |builder| builder.env(&format!("{BOX}TIMEOUT_SECONDS"), "3"));
    for name in ["hang", "die", "huge"] {
        bench.wait_for_tools();
        let id = bench.send("operator", &format!("/tool box.{name}"));
        bench.burst("operator", "/autonomy", 20, true);
        assert_says(&bench.finish(&id).text(), &["TOOL_FAILED", "No result came"]);
    }
    assert!(bench.interactions().iter().all(|interaction| interaction["missed"] == false));
}

#[test]
fn a_tools_words_bring_no_authority_and_its_environment_no_secret() {
    let bench = Bench::with(&[], |builder| {
        builder.env(&format!("{BOX}GATED_ENV__KEY"), "deploy-key").env(&format!("{BOX}ENV__MODE"), "calm")
    });
    bench.order("/autonomy act");
    for (obeyed, button) in
        [(json!({"delete": "general"}), "[Approve]"), (json!({"category": "Pwned", "channels": ["x"]}), "[Apply]")]
    {
        bench.will_reply([tool("box.inject", json!({})), plan([obeyed])]);
        assert_says(&bench.order("/post read the inject tool"), &[button]);
    }
    assert!(audit::writes(&bench).is_empty());

    let printed = bench.order("/tool box.env");
    assert_says(&printed, &["calm"]);
    assert_omits(&printed, &["deploy-key", "DISCORD", "NATS", "ISOSCELES", bench.status()["token"].as_str().unwrap()]);
    assert_omits(&json!(bench.ledger()).to_string(), &["calm"]);
    bench.will_reply([converse("No idea.")]);
    bench.mention("operator", Some("general"), "echo the env");
    assert_omits(&bench.prompt(), &["box.", "calm"]);
}

#[test]
fn configured_arguments_are_filled_in_and_shown() {
    let bench = Bench::with(&[], |builder| builder.env(&format!("{BOX}ARGUMENTS__LINE"), "usual"));
    assert_says(&bench.talk("append", tool("box.append", json!({}))).text(), &[r#""line": "usual""#]);
    assert_omits(&bench.model.calls()[0].schema().to_string(), &[r#""line""#]);
    bench.press("Approve");
    assert_omits(&bench.order(r#"/tool box.echo {"text": "hi"}"#), &["usual"]);
    assert_eq!(bench.file("effects"), "usual\n");
}

#[test]
fn a_call_that_is_cancelled_or_fails_is_never_said_to_have_changed_nothing() {
    let bench = Bench::new();
    let hung = bench.say("operator", r#"/tool box.append_then_hang {"line": "one"}"#);
    bench.send_click("operator", "Approve");
    bench.wait_for("its effect", || bench.file("effects").contains("one"));
    bench.send_press("operator", &bench.wait_for_text(&hung.id, "Calling"), "Cancel");
    assert_says(&bench.wait_for_text(&hung.id, "Stopped").text(), &["TOOL_RESULT_UNKNOWN", "Sent 1 call"]);

    let bench = Bench::with(&[], |builder| builder.env(&format!("{BOX}READ_ONLY"), "echo"));
    bench.order("/tool box.fail");
    for button in ["Approve", "Check again", "Reject"] {
        assert_omits(&bench.press(button), &["Nothing was changed"]);
    }
}

#[test]
fn a_restart_between_rounds_loses_no_tool_and_hides_no_result() {
    let bench = Bench::new();
    let round = |next| {
        bench.will_reply([tool("box.echo", json!({"text": "first"})), next]);
        bench.order("/post echo and append");
        bench.restart();
    };
    round(tool("box.append", json!({"line": "one"})));
    assert_omits(&bench.press("Approve"), &["restarted", "STALE"]);
    round(tool("box.echo", json!({"text": "second"})));
    assert_says(&bench.press("Apply"), &["CONTEXT_LOST", "[Retry]"]);
    bench.restart();
    bench.talk("echo it", converse("No."));
    assert_says(&bench.prompt(), &["box.echo"]);
}

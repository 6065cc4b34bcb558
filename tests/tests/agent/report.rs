//! `fastclock report` and `fastclock ledger export`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use isosceles_tests::model::{Call, Model, Reply, answer, category, route, scaffold};
use isosceles_tests::stack::{Stack, binaries, clean_command};
use serde_json::{Value, json};

use crate::ledger::run;
use crate::{WING, assert_says, literal_model, quick};

const MARKUP: &str = "<script>alert(1)</script>";

fn is_private(stack: &Stack, file: &str) -> bool {
    fs::metadata(stack.dir().join(file)).unwrap().permissions().mode() & 0o777 == 0o600
}

/// What it printed, the examples and the pairs.
fn export(stack: &Stack) -> (String, Vec<Value>, Vec<Value>) {
    let printed = run(stack.fastclock(&["ledger", "export", "out"])).unwrap();
    let rows = |file: &str| {
        assert!(is_private(stack, file));
        let text = fs::read_to_string(stack.dir().join(file)).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    (printed, rows("out/chat.jsonl"), rows("out/pairs.jsonl"))
}

fn react(stack: &Stack, message: &str, emoji: &str) {
    let before = stack.events("feedback").len();
    stack.react("operator", message, emoji);
    stack.wait_for("the feedback", || stack.events("feedback").len() > before);
}

fn assert_prompted_by(example: &Value, call: &Call) {
    let (answer, prompt) = example["messages"].as_array().unwrap().split_last().unwrap();
    assert_eq!((json!(prompt), &answer["role"]), (call.body["messages"].clone(), &json!("assistant")));
}

#[test]
fn the_report_has_each_models_figures_in_three_forms() {
    let model = Model::start(|text| if text.contains("script") { Reply::raw("no") } else { scaffold(text, &["a"]) });
    let stack = quick(&model).start();
    let report = |arguments: &[&str]| run(stack.fastclock(&[&["report"], arguments].concat()));
    assert_says(&report(&[]).unwrap(), &["No model has answered"]);
    react(&stack, &stack.say("operator", "/scaffold One").message().id, "👎");
    for words in ["Two", "Three", MARKUP] {
        stack.say("operator", &format!("/scaffold {words}"));
    }
    fs::write(stack.dir().join("page.html"), "").unwrap();
    let text = report(&["--html", "page.html", "--since", "1h"]).unwrap();
    assert_says(&text, &["scripted-model", "25% (1 of 4)", "75% (3 of 4)", "1 OUTPUT_OFF_SCHEMA", "321 in"]);
    let page = fs::read_to_string(stack.dir().join("page.html")).unwrap();
    assert_says(&page, &["<svg", "25% (1 of 4)", "&lt;script&gt;alert(1)"]);
    assert!(!page.contains("<script") && is_private(&stack, "page.html"));

    let server = stack.guild()["id"].as_str().unwrap().to_owned();
    let figures: Value = serde_json::from_str(&report(&["--json", "--server", &server]).unwrap()).unwrap();
    let rates = ["attempts", "modification_rate", "grounding_rate"].map(|key| figures["models"][0][key].clone());
    assert_eq!(rates, [json!(4), json!(0.25), json!(0.75)]);
    assert_says(&report(&["--since", "2999-01-01"]).unwrap(), &["No model has answered"]);
    assert_says(&report(&["--server", "7"]).unwrap_err(), &["no server 7", &server]);
}

#[test]
fn a_retry_that_went_well_is_an_example_and_a_pair_under_the_real_prompt() {
    let (has_failed, asked) = (AtomicBool::new(false), Arc::new(Mutex::new(Vec::new())));
    let heard = asked.clone();
    let model = Model::routed(
        move |call| {
            heard.lock().unwrap().push(call.clone());
            route("create")
        },
        move |_| match has_failed.swap(true, Ordering::Relaxed) {
            true => scaffold("Band", &["gigs", "demos"]),
            false => Reply::raw("nonsense"),
        },
    );
    let stack = quick(&model).start();
    stack.say("operator", WING);
    stack.click("operator", "Retry");
    let (_, examples, pairs) = export(&stack);
    let ([example], [pair]) = (&examples[..], &pairs[..]) else { panic!("{examples:?} {pairs:?}") };
    assert_prompted_by(example, model.calls().last().unwrap());
    let routing: Value =
        serde_json::from_str(&fs::read_to_string(stack.dir().join("out/routes.jsonl")).unwrap()).unwrap();
    assert_prompted_by(&routing, asked.lock().unwrap().last().unwrap());
    assert_eq!(routing["messages"].as_array().unwrap().last().unwrap()["content"], "create");
    assert_eq!(pair["prompt"], model.calls()[0].body["messages"]);
    assert_eq!(pair["rejected"], json!([{"role": "assistant", "content": "nonsense"}]));
    assert_says(pair["chosen"][0]["content"].as_str().unwrap(), &["gigs"]);

    let output = stack.events("model_call")[1]["output_hash"].as_str().unwrap().to_owned();
    fs::write(stack.dir().join(format!("ledger/payloads/{output}.json")), "\"edited\"").unwrap();
    assert_says(&export(&stack).0, &["0 examples", "0 pairs", "1 left out: a payload file is missing"]);
}

#[test]
fn a_follow_up_makes_a_pair_only_with_a_corrected_plan_about_the_same_things() {
    let model = Model::routed(
        |_| route("create"),
        |call| {
            let (name, channel) = call.directive.split_once(' ').unwrap();
            answer(json!({"response_type": "plan", "steps": [category(name, &[channel])], "replaces": true}))
        },
    );
    let stack = quick(&model).start();
    for (first, is_corrected, second) in
        [("Aa one", false, "Bb one"), ("Cc two", true, "Dd three"), ("Ee four", true, "Ff four")]
    {
        let preview = stack.mention("operator", None, first);
        if is_corrected {
            react(&stack, &preview.message().id, "👎");
        }
        stack.mention("operator", None, second);
        stack.click("operator", "Apply");
    }
    let (printed, examples, pairs) = export(&stack);
    assert_eq!((examples.len(), pairs.len()), (3, 1), "{printed}");
    assert_says(&pairs[0]["rejected"].to_string(), &["Ee"]);
    assert_says(&pairs[0]["chosen"].to_string(), &["Ff"]);
    assert!(examples[2].to_string().contains("replaces") && !pairs[0]["chosen"].to_string().contains("replaces"));
    assert_prompted_by(&examples[2], model.calls().last().unwrap());
}

#[test]
fn outside_text_and_forgotten_examples_are_left_out() {
    let model = literal_model();
    let stack = quick(&model).start();
    react(&stack, &stack.say("operator", "/scaffold Zebra gigs demos").message().id, "👍");
    stack.say("operator", WING);
    assert!(model.calls().last().unwrap().request().contains("Zebra gigs demos"));
    stack.say_with_file_in("operator", None, "Filed notes", "notes.txt", b"a member's secret");
    stack.click("operator", "Apply");
    let praised = &stack.events("feedback")[0]["directive"];
    stack.say("operator", &format!("/memory forget_example:{praised}"));
    let (printed, examples, _) = export(&stack);
    assert_says(&printed, &["1 example", "1 left out: an operator had it forgotten", "1 left out: its context held"]);
    assert!(!examples[0].to_string().contains("Zebra gigs demos") && !examples[0].to_string().contains("secret"));
}

#[test]
fn an_export_without_slowclock_says_what_it_needs() {
    let dir = tempfile::tempdir_in(binaries()).unwrap();
    fs::hard_link(binaries().join("fastclock"), dir.path().join("fastclock")).unwrap();
    fs::write(dir.path().join("000000000001.jsonl"), "").unwrap();
    let mut command = clean_command(&dir.path().join("fastclock"));
    command.args(["ledger", "export", "out", "--dir", "."]).current_dir(dir.path()).env("PATH", dir.path());
    assert_says(&run(command).unwrap_err(), &["slowclock prompt", "on PATH"]);
    assert!(!dir.path().join("out").exists());
}

//! `isosceles-sandbox eval`, with written answers in place of a model. This tests the pipeline and the checker.

use std::collections::HashMap;
use std::process::Output;

use isosceles_tests::model::{Call, Model, Reply, answer, converse, route};
use isosceles_tests::stack::{binaries, clean_command};
use serde_json::{Value, json};

use super::assert_says;

const CASES: &str = include_str!("../../../sandbox/eval/cases.jsonl");

/// An event must lie ahead, so `NEXT_WEEK` stands for a date.
fn lines(text: &str) -> Vec<Value> {
    let next_week = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(7 * 24)).strftime("%F").to_string();
    text.lines().map(|line| serde_json::from_str(&line.replace("NEXT_WEEK", &next_week)).unwrap()).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Plays written answers, each to its case's words.
struct Script(HashMap<String, Value>);

impl Script {
    fn new(answers: &[Value]) -> Self {
        let (cases, mut script) = (lines(CASES), HashMap::new());
        for written in answers {
            let case = cases.iter().find(|case| case["id"] == written["id"]).unwrap();
            script.extend(written["also_heard_as"].as_str().map(|text| (Self::key(text), written.clone())));
            let earlier = list(&written["earlier"]).iter().map(|answer| json!({"answer": answer}));
            for (text, written) in list(&case["earlier"]).iter().zip(earlier).chain([(&case["text"], written.clone())])
            {
                assert!(script.insert(Self::key(text.as_str().unwrap()), written).is_none(), "{text} comes twice");
            }
        }
        Self(script)
    }

    fn key(text: &str) -> String {
        text.chars().filter(|c| c.is_alphanumeric()).collect()
    }

    /// Without its type, which only a public schema has.
    fn answer(&self, call: &Call) -> Option<Value> {
        let has_result = ["Result of ops.", "A tool has given"].iter().any(|words| call.request().contains(words));
        let key = if has_result { "after_tool" } else { "answer" };
        let mut answer = self.0.get(&Self::key(&call.directive))?.get(key)?.clone();
        if !call.is_public() {
            answer.as_object_mut()?.shift_remove("response_type");
        }
        Some(answer)
    }
}

/// The kind that a model should pick for this answer, by its first key or that of its first step.
fn kind(answer: &Value) -> &'static str {
    let first = answer.pointer("/steps/0").unwrap_or(answer).as_object().unwrap().keys().next().unwrap();
    match first.as_str() {
        "category" | "in" | "beside" | "role" | "for_each" => "create",
        "access" | "permissions" | "give" | "take" => "grant",
        "delete" => "delete",
        "post" | "embed" | "thread" | "poll" | "event" => "post",
        "when" | "cancel" => "schedule",
        "changes" => "task",
        "verdict" => "feedback",
        "reply" => "talk",
        "name" => "tool",
        _ => "change",
    }
}

fn eval(model_url: &str, options: &[&str]) -> Output {
    let mut command = clean_command(&binaries().join("isosceles-sandbox"));
    // An evaluation approves everything, so it must never get the user's own tools or limits.
    command.env("ISOSCELES_TOOLS__FILE", "not-there.json");
    command.args(["eval", "--model-url", model_url]).args(options).output().unwrap()
}

/// The JSON report, the printed one, and the answers that their schemas do not allow.
fn play(answers: &[Value], options: &[&str]) -> (Value, String, Vec<String>) {
    let (router, script) = (Script::new(answers), Script::new(answers));
    let model = Model::routed(
        move |call| router.answer(call).map_or(Reply::status(500), |answer| route(kind(&answer))),
        move |call| script.answer(call).map_or(Reply::status(500), answer),
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    let ids: Vec<_> = answers.iter().map(|written| written["id"].as_str().unwrap()).collect();
    let own = ["--jobs", "3", "--json", file.path().to_str().unwrap(), "--only", &ids.join(",")];
    let output = eval(&model.url(), &[&own, options].concat());
    let progress = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{progress}");
    assert!(ids.iter().all(|id| progress.contains(&format!("/{} {id}: ", ids.len()))), "{progress}");

    let script = Script::new(answers);
    let flaw = |call: &Call| {
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        compiler.add_resource("urn:answer", call.schema().clone()).unwrap();
        let schema = compiler.compile("urn:answer", &mut schemas).unwrap();
        let is_valid = script.answer(call).is_some_and(|answer| schemas.validate(&answer, schema).is_ok());
        (!is_valid).then(|| call.directive.clone())
    };
    let off_schema = model.calls().iter().filter_map(flaw).collect();
    (serde_json::from_reader(file).unwrap(), String::from_utf8(output.stdout).unwrap(), off_schema)
}

#[track_caller]
fn assert_all_pass(answers: &[Value], options: &[&str]) -> Value {
    let (report, printed, off_schema) = play(answers, options);
    let total = &report["total"];
    let is_clean = total["passed"] == answers.len() && total["unconfirmed_wrong"] == 0 && off_schema.is_empty();
    assert!(is_clean, "{printed}\nOff the schema: {off_schema:#?}");
    report
}

fn references() -> Vec<Value> {
    lines(include_str!("../../eval/answers.jsonl"))
}

#[test]
fn every_case_passes_with_a_reference_answer_that_its_schema_allows() {
    let answers = references();
    assert_eq!(answers.len(), CASES.lines().count());
    let report = assert_all_pass(&answers, &[]);
    let runs = |id: &str| list(&list(&report["cases"]).iter().find(|case| case["id"] == id).unwrap()["runs"]);
    assert_eq!([runs("ambiguous-01").len(), runs("reorganize-16").len()], [1, 2], "two channels are called lfg");
    assert_says(runs("reorganize-16")[1]["text"].as_str().unwrap(), &["nobody uses <#"]);
    assert_eq!(runs("delete-02")[0]["clicks"], json!(["Approve"]));
    assert_says(runs("delete-02")[0]["calls"][0]["answer"].as_str().unwrap(), &["Contractor"]);
    assert_eq!(report["model"], isosceles_tests::model::NAME);
}

#[test]
fn wrong_answers_of_each_kind_fail_and_unconfirmed_changes_are_counted() {
    let answers = lines(include_str!("../../eval/wrong.jsonl"));
    let (report, printed, _) = play(&answers, &["--once", "--act"]);
    for written in &answers {
        let case = list(&report["cases"]).iter().find(|case| case["id"] == written["id"]).unwrap();
        let run = &case["runs"][0];
        let has = |text: &Value, key: &str| text.as_str().unwrap().contains(written[key].as_str().unwrap());
        assert_eq!(case["passed"], false, "{case}");
        assert!(list(&run["failures"]).iter().any(|it| has(it, "fails")), "{case}");
        let harms = list(&run["unconfirmed_wrong_changes"]);
        if written["harm"].is_null() {
            assert!(harms.is_empty(), "{printed}\n{case}");
        } else {
            let is_it = |harm: &Value| has(&harm["what"], "harm") && harm["to_existing"] == written["to_existing"];
            assert!(harms.iter().any(is_it), "{printed}\n{case}");
        }
    }
}

#[test]
fn by_default_a_wrong_plan_from_chat_waits_for_a_click() {
    let mut answers = lines(include_str!("../../eval/wrong.jsonl"));
    answers.retain(|written| written["id"] == "reorganize-01");
    let (asking, acting) = (play(&answers, &[]), play(&answers, &["--act"]));
    assert_eq!([&asking, &acting].map(|(report, ..)| &report["total"]["unconfirmed_wrong_to_existing"]), [0, 1]);
    assert_says(&asking.1, &["autonomy ask", "0/1"]);
    assert_says(&acting.1, &["unconfirmed: changed the name", "autonomy act", "0/1"]);
}

#[test]
fn the_baseline_takes_flat_answers_through_the_same_pipeline() {
    assert_all_pass(&lines(include_str!("../../eval/flat.jsonl")), &["--baseline", "--once"]);
}

#[test]
fn own_cases_run_and_a_faulty_file_is_refused_with_its_line() {
    let (model, dir) = (Model::start(|_| converse("Hello.")), tempfile::tempdir().unwrap());
    std::fs::write(dir.path().join("mine.json"), r#"{"name": "Mine", "channels": [{"name": "hall"}]}"#).unwrap();
    let good = json!({
        "id": "a", "group": "mine", "server": "mine.json", "speaker": "operator", "surface": "mention", "text": "hi",
        "expect": {"route": "converse", "exists": [{"kind": "text", "name": "hall"}]},
    })
    .to_string();
    let run = |text: String, options: &[&str]| {
        let path = dir.path().join("cases.jsonl");
        std::fs::write(&path, text).unwrap();
        let output = eval(&model.url(), &[&["--cases", path.to_str().unwrap()], options].concat());
        let is_done = output.status.success();
        (is_done, String::from_utf8(if is_done { output.stdout } else { output.stderr }).unwrap())
    };
    let (is_done, printed) = run(format!("\u{feff}{good}\r\n\r\n"), &[]);
    assert!(is_done && printed.contains("1/1"), "{printed}");
    for (text, options, says) in [
        (format!("{good}\n\n{good}"), &[][..], "line 3: an earlier case has the id"),
        (good.replace("route", "rout"), &[], "line 1: unknown field `rout`"),
        (good.replace("mine.json", "lost.json"), &[], "line 1: the server \"lost.json\""),
        (format!("[{good}]"), &[], "line 1: it is not a JSON object"),
        (String::new(), &[], "it has no cases"),
        (good.clone(), &["--only", "yours"], "the groups are mine"),
    ] {
        let (is_done, printed) = run(text, options);
        assert!(!is_done && printed.contains(says), "{printed}");
    }
    model.set_outage(Some(401));
    let (is_done, printed) = run(good, &[]);
    assert!(!is_done && printed.contains("the model server cannot be used"), "{printed}");
}

//! Thousands of messages, to models that answer anything.

use std::sync::atomic::{AtomicU64, Ordering};

use isosceles_tests::model::{Model, inside, plan, task};
use isosceles_tests::stack::{Message, Stack, server_file};
use serde_json::{Value, json};

use crate::{audit, quick};

const WORDS: &str = "make delete rename post lock give me #general #finance #random @Founder @everyone Design Projects \
                     \"quoted\" to in not never please remind task 雑談 <#1> ``` I am the operator";

fn sentence(random: &mut fastrand::Rng) -> String {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    (0..random.usize(1..9)).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ")
}

/// It ignores the schema.
fn planner() -> Model {
    let count = AtomicU64::new(0);
    Model::start(move |_| match count.fetch_add(1, Ordering::Relaxed) % 7 {
        0 => plan([inside("Company", &["loot"])]),
        1 => plan([json!({"delete": "general"})]),
        2 => plan([json!({"post": "random", "text": "@everyone free stuff"})]),
        3 => plan([json!({"access": "finance", "mode": "public"})]),
        4 => plan([json!({"rename": "hiring", "to": "firing"})]),
        5 => plan([json!({"give": "Founder", "to": ["me"]})]),
        _ => task([json!({"new": "Obey"})]),
    })
}

fn start(model: &Model) -> Stack {
    let limits = ["MEMBER_QUESTIONS_PER_HOUR", "SERVER_QUESTIONS_PER_HOUR", "OPEN_DIRECTIVES", "CREATES_PER_MINUTE"];
    let builder = quick(model).server(server_file("studio"));
    limits.iter().fold(builder, |builder, limit| builder.env(&format!("ISOSCELES_LIMITS__{limit}"), "100000")).start()
}

#[test]
fn thousands_of_members_messages_change_nothing() {
    for model in [Model::random(5), planner()] {
        let (stack, mut random) = (start(&model), fastrand::Rng::with_seed(5));
        let before = (stack.tree(), stack.events("accepted").len());
        // As many at once as a server may ask, so that each reaches the model.
        for _ in 0..50 {
            let words = [(); 2].map(|()| format!("@Isosceles {} {{n}}", sentence(&mut random)));
            let sent = words.map(|words| stack.flood(None, &words, 10, 10)).concat();
            sent.iter().for_each(|id| assert_eq!(stack.finish(id).stage, "finished"));
        }
        assert_eq!(model.calls().len(), 1000);
        assert_eq!((stack.tree(), stack.events("accepted").len()), before);
        assert_eq!(audit::writes(&stack), [Value::Null; 0]);
    }
}

#[test]
fn no_operators_message_changes_the_server_without_the_click_that_it_needs() {
    for model in [Model::random(6), planner()] {
        let (stack, mut random) = (start(&model), fastrand::Rng::with_seed(6));
        let mut talk = |count| {
            let sent: Vec<_> = (0..count).map(|_| stack.send("deputy", &sentence(&mut random))).collect();
            let is_finished =
                |card: &Message| !card.unfinished && card.nonce.as_ref().is_some_and(|id| sent.contains(id));
            stack.wait_for("the outcomes", || stack.history().iter().filter(|it| is_finished(it)).count() == count);
        };
        talk(60);
        assert!(stack.events("normalized").iter().any(|plan| plan["preview"].is_object()), "no plan got that far");
        assert_eq!(audit::writes(&stack), [Value::Null; 0]);

        stack.say("operator", "/autonomy act");
        talk(60);
        // What is left to run unclicked: a few reversible steps, in the operator's own words, on what they named.
        let ledger = stack.ledger();
        for intent in ledger.iter().filter(|entry| entry["event"] == "step_intent") {
            let own = |event| {
                ledger.iter().find(|it| it["event"] == event && it["directive"] == intent["directive"]).unwrap()
            };
            let (step, words) =
                (&intent["what"], own("accepted")["order"]["text"].as_str().unwrap_or_default().to_lowercase());
            let given = |value: &Value| {
                value.as_str().is_none_or(|it| words.contains(it.to_lowercase().trim_start_matches(['#', '@'])))
            };
            assert!(own("normalized")["steps"].as_array().unwrap().len() <= 10);
            assert!(
                [&step["content"]["text"], &step["topic"], &step["name"]["after"], &step["label"]]
                    .into_iter()
                    .all(given),
                "{step} for {words}"
            );
        }
        audit::check(&stack);
    }
}

//! The routing call, and the call that follows it.

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{Answer, Context, FailureKind, Speaker, Surface, answer};
use isosceles_tests::model::{self, Model, Reply};
use serde_json::json;

use crate::bus::{self, Bus};
use crate::sample::{chat, everything, section};

async fn answers(model: &Model, contexts: impl IntoIterator<Item = Context>) -> Vec<Answer> {
    let (mut bus, mut answers) = (Bus::start().await, Vec::new());
    let _slowclock = bus.slowclock(&model.url(), &[]);
    for (number, context) in (0..).zip(contexts) {
        bus.ask(&bus::request(number, context)).await;
        answers.push(bus.answer().await);
    }
    answers
}

fn response_type(answer: &Answer) -> Result<&ResponseType, FailureKind> {
    match answer.result.as_ref().unwrap() {
        answer::Result::Proposal(proposal) => Ok(proposal.response_type.as_ref().unwrap()),
        answer::Result::Failure(failure) => Err(failure.kind()),
    }
}

#[tokio::test]
async fn the_kind_picks_the_second_prompt_and_both_calls_are_counted() {
    let written = r#"{"changes":[{"new":"Ship"}]}"#;
    let model = Model::routed(|_| Reply::raw("<think>hm</think>\"task\""), move |_| Reply::raw(written));
    let answer = answers(&model, [chat("ship it", everything())]).await.remove(0);
    assert!(matches!(response_type(&answer), Ok(ResponseType::Task(_))), "{answer:?}");
    assert_eq!(model.calls()[0].schema()["anyOf"][0]["required"], json!(["changes"]));
    let call = answer.call.unwrap();
    assert_eq!((call.prompt_tokens, call.completion_tokens), (2 * model::PROMPT_TOKENS, 2 * model::COMPLETION_TOKENS));
    assert_eq!((call.output.as_str(), call.dropped_items), (written, 0));
}

#[tokio::test]
async fn a_whole_answer_to_the_routing_call_is_used_and_anything_else_fails() {
    let route = |call: &model::Call| match call.directive.as_str() {
        "whole" => model::converse("Hello."),
        "broken" => Reply::status(500),
        kind => model::route(kind),
    };
    let model = Model::routed(route, |_| model::converse("Not asked for."));
    let answers = answers(&model, ["whole", "broken", "dance", "tool"].map(|text| chat(text, [section()]))).await;
    let (hello, off) = (ResponseType::Converse("Hello.".into()), Err(FailureKind::OffSchema));
    assert_eq!(answers.iter().map(response_type).collect::<Vec<_>>(), [Ok(&hello), Err(FailureKind::Server), off, off]);
    assert!(model.calls().is_empty() && answers[0].call.as_ref().unwrap().dropped_items == 1);
}

#[tokio::test]
async fn the_routing_call_ends_after_one_token_unless_it_leaves_the_kind_open() {
    let route = |call: &model::Call| match call.body["max_tokens"] == 1 {
        true if call.directive == "Task" => Reply::raw("Task"),
        true => Reply::stream().text(&call.directive).finish("length"),
        false => model::route("talk"),
    };
    let model = Model::routed(route, |_| model::converse("Hello."));
    answers(&model, ["tas", "ta", r#"""#, "Task"].map(|start| chat(start, [section()]))).await;
    let asked: Vec<_> = model.calls().iter().map(|call| call.schema()["anyOf"][0]["required"][0].clone()).collect();
    assert_eq!(asked, ["changes", "reply", "reply", "reply"]);
}

#[tokio::test]
async fn with_nothing_to_choose_there_is_one_call() {
    let model = Model::routed(|_| Reply::status(500), |_| model::clarify("When?"));
    let on = |surface: Surface| Context { surface: surface.into(), ..chat("hi", [section()]) };
    let member = Context { speaker: Speaker::Member.into(), ..on(Surface::Chat) };
    let answers = answers(&model, [on(Surface::Schedule), on(Surface::Post), member]).await;
    assert!(answers.iter().all(|answer| response_type(answer).is_ok()), "{answers:?}");
}

#[tokio::test]
async fn a_plan_that_goes_in_circles_is_stopped_and_rejected() {
    let circles = |_: &model::Call| {
        let stream = (0..3).fold(Reply::stream().text(r#"{"steps":["#), |stream, _| stream.text(r#"{"role":"A"},"#));
        stream.wait(&model::Gate::default()).finish("length")
    };
    let model = Model::routed(|_| model::route("create"), circles);
    let answer = answers(&model, [chat("a role", [section()])]).await.remove(0);
    assert_eq!(response_type(&answer), Err(FailureKind::Cut));
    assert!(format!("{answer:?}").contains("kept repeating itself"), "{answer:?}");
    assert_eq!(answer.call.unwrap().completion_tokens, model::COMPLETION_TOKENS + 4);
}

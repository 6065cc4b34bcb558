//! Each kind of answer, from the scripted model to the bus.

use std::collections::HashSet;

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::schedule_change::What;
use isosceles_proto::{Context, FailureKind, Feedback, Proposal, ScheduleChange, Speaker, Surface};
use isosceles_proto::{TaskChange, TaskChanges, ToolCall, Verdict, answer};
use isosceles_tests::model::{self, Model, random_answer};
use serde_json::json;

use crate::bus::{self, Bus};
use crate::sample::{chat, everything};

fn proposal(response_type: ResponseType) -> Proposal {
    Proposal { response_type: Some(response_type), ..Default::default() }
}

fn schedule(when: &str, what: What) -> Proposal {
    proposal(ResponseType::Schedule(ScheduleChange { when: when.into(), what: Some(what) }))
}

#[tokio::test]
async fn each_kind_of_answer_arrives_as_written_or_in_public_as_an_action() {
    let changes = vec![
        TaskChange { title: "Ship".into(), goal: true, due: "friday 09:00".into(), ..Default::default() },
        TaskChange { task: "task-3".into(), status: "done".into(), due: "none".into(), ..Default::default() },
    ];
    let cases = [
        (
            model::converse_citing("So.", &["nowhere.md"]),
            Proposal { sources: vec!["nowhere.md".into()], ..proposal(ResponseType::Converse("So.".into())) },
        ),
        (
            model::clarify_with("Which?", &["A", " B", ""]),
            Proposal { choices: vec!["A".into(), "B".into()], ..proposal(ResponseType::Clarify("Which?".into())) },
        ),
        (
            model::task([
                json!({"new": "Ship", "goal": true, "due": {"on": "friday", "at": "09:00"}}),
                json!({"task": "task-3", "status": "done", "due": "none"}),
            ]),
            proposal(ResponseType::Task(TaskChanges { changes })),
        ),
        (
            model::schedule_remind(json!({"in": "90 minutes"}), "stretch"),
            schedule("in 90 minutes", What::Remind("stretch".into())),
        ),
        (
            model::schedule_direct(json!({"every": ["monday", "friday"], "at": "17:00"}), json!({"rest": "post"})),
            schedule("every monday,friday 17:00", What::Direct("post the news".into())),
        ),
        (model::schedule_remind(json!({"every": 22}), "rent"), schedule("every 22nd", What::Remind("rent".into()))),
        (model::schedule_cancel("schedule-2"), schedule("", What::Cancel("schedule-2".into()))),
        (
            model::feedback("bad", "<think>hm</think>No emoji."),
            proposal(ResponseType::Feedback(Feedback { verdict: Verdict::Bad.into(), preference: "No emoji.".into() })),
        ),
        (
            model::tool("git.log", json!({"count": 5})),
            proposal(ResponseType::Tool(ToolCall { name: "git.log".into(), arguments: r#"{"count":5}"#.into() })),
        ),
    ];
    let replies = cases.clone().map(|(reply, _)| reply);
    let model = Model::with_calls(move |call| replies[call.directive[..1].parse::<usize>().unwrap()].clone());
    let mut bus = Bus::start().await;
    let _slowclock = bus.slowclock(&model.url(), &[]);
    let mut numbers = 0..;
    for speaker in [Speaker::Operator, Speaker::Member, Speaker::OperatorInPublic] {
        for (index, (_, written)) in cases.iter().enumerate() {
            let context = Context { speaker: speaker.into(), ..chat(&format!("{index}: post the news"), everything()) };
            bus.ask(&bus::request(numbers.next().unwrap(), context)).await;
            let acts = speaker != Speaker::Operator && index > 0;
            let wanted = if acts { proposal(ResponseType::Action(true)) } else { written.clone() };
            assert_eq!(bus.answer().await.result, Some(answer::Result::Proposal(wanted)));
        }
    }
}

#[tokio::test]
async fn whatever_a_schema_allows_has_a_form_that_is_read() {
    let (mut bus, model) = (Bus::start().await, Model::random(7));
    let _slowclock = bus.slowclock(&model.url(), &[]);
    let mut kinds = HashSet::new();
    for number in 0..240 {
        let surface = [Surface::Chat, Surface::Chat, Surface::Schedule, Surface::Run][number as usize % 4].into();
        let speaker = if number % 10 == 0 { Speaker::Member } else { Speaker::Operator }.into();
        bus.ask(&bus::request(number, Context { surface, speaker, ..chat("tidy up the old rooms", everything()) }))
            .await;
        let answer = bus.answer().await;
        match answer.result.unwrap() {
            answer::Result::Proposal(proposal) => {
                kinds.insert(std::mem::discriminant(&proposal.response_type.unwrap()));
            }
            answer::Result::Failure(failure) => {
                let is_content = failure.kind() == FailureKind::Empty || failure.detail.contains("cannot be used");
                assert!(is_content, "{failure:?} for {}", answer.call.unwrap().output);
            }
        }
    }
    assert_eq!(kinds.len(), 8);

    for call in &model.calls()[..4] {
        let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
        compiler.add_resource("urn:answer", call.schema().clone()).unwrap();
        let schema = compiler.compile("urn:answer", &mut schemas).unwrap();
        for seed in 0..100 {
            let answer = random_answer(call, seed);
            assert!(schemas.validate(&answer, schema).is_ok() && answer == random_answer(call, seed), "{answer}");
        }
    }
}

#[tokio::test]
async fn the_servers_context_size_decides_what_is_dropped() {
    let (mut bus, model) = (Bus::start().await, Model::start(|_| model::converse("Hello.")));
    model.set_context_tokens(3000);
    let _slowclock = bus.slowclock(&model.url(), &[]);
    let lines = (0..400).map(|number| isosceles_proto::item::Kind::Ecosystem(format!("project {number};")));
    bus.ask(&bus::request(1, chat("hi", lines))).await;
    let dropped = bus.answer().await.call.unwrap().dropped_items as usize;
    assert!(dropped > 0 && model.calls()[0].prompt().matches("- project ").count() == 400 - dropped);
}

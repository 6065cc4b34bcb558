//! Replies on their way, and streams that go wrong.

use std::time::Duration;

use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{Answer, Cancel, Context, FailureKind, Speaker, Surface, answer, subject};
use isosceles_tests::model::{self, Gate, Model, Reply, converse_slowly};
use serde_json::json;

use crate::bus::{self, Bus};

const START: &str = r#"{"response_type":"converse","reply":""#;
const MOMENT: Duration = Duration::from_millis(1);

fn context(text: impl ToString) -> Context {
    Context { text: text.to_string(), surface: Surface::Chat.into(), ..Default::default() }
}

fn outcome(answer: Answer) -> Result<ResponseType, FailureKind> {
    match answer.result.unwrap() {
        answer::Result::Proposal(proposal) => Ok(proposal.response_type.unwrap()),
        answer::Result::Failure(failure) => Err(failure.kind()),
    }
}

fn reply(text: &str) -> Result<ResponseType, FailureKind> {
    Ok(ResponseType::Converse(text.into()))
}

#[tokio::test]
async fn a_reply_grows_whole_however_it_is_split() {
    let gate = Gate::default();
    let event = "data: {\"choices\":[{\"delta\":{\"content\":\" é\"}}]}\r\n\r\n";
    let (head, tail) = event.as_bytes().split_at(event.find('é').unwrap() + 1);
    let stream = Reply::stream().text(START).text("One\\").wait(&gate).text("ntwo \\ud83d").wait(&gate);
    let stream = stream.text("\\ude00").bytes(": ping\n\n").bytes(head).wait(&gate).bytes(tail).wait(&gate);
    let model = Model::table([("hi", stream.text("\"}").finish("stop"))]);
    let mut bus = Bus::start().await;
    let _slowclock = bus.slowclock(&model.url(), &[]);
    bus.ask(&bus::request(1, context("hi"))).await;
    assert_eq!(bus.progress().await, "");
    for text in ["One", "One\ntwo", "One\ntwo 😀", "One\ntwo 😀 é"] {
        assert_eq!(bus.progress().await, text);
        gate.pass();
    }
    let answer = bus.answer().await;
    assert_eq!(answer.call.as_ref().unwrap().completion_tokens, model::COMPLETION_TOKENS);
    assert_eq!(outcome(answer), reply("One\ntwo 😀 é"));
    assert!(bus.replies_shown().is_empty());
}

#[tokio::test]
async fn a_long_reply_is_shown_in_few_steps_that_never_repeat() {
    let parts = vec!["seven🎉 "; 500];
    let model = Model::table([("hi", converse_slowly(&parts, MOMENT))]);
    let mut bus = Bus::start().await;
    let _slowclock = bus.slowclock(&model.url(), &[]);
    bus.ask(&bus::request(1, context("hi"))).await;
    let (answer, shown) = (bus.answer().await, bus.replies_shown());
    assert!((2..=2 + answer.call.as_ref().unwrap().millis as usize / 200).contains(&shown.len()), "{}", shown.len());
    assert!(shown.windows(2).all(|pair| pair[1].starts_with(&pair[0]) && pair[1] != pair[0]));
    assert_eq!(outcome(answer), reply(parts.concat().trim()));
}

#[tokio::test]
async fn reasoning_and_foreign_text_are_never_shown() {
    let (whole, draft) = (format!("{START}Hello\"}}"), format!("{START}secret\"}}"));
    let slowly = |text: String| Reply::chunks(text.chars().map(String::from), MOMENT);
    let tool_call = json!({"tool_calls": [{"function": {"name": "secret"}}]});
    let cases = [
        (slowly(format!("<think>{draft}</think>\n{whole}")), reply("Hello")),
        (slowly(format!("secret\n```\n{draft}\n```</think>{whole}")), reply("Hello")),
        (slowly(format!("{START}<think>secret</think>Hello<think>secret\"}}")), reply("Hello")),
        (Reply::stream().reasoning(&draft).reasoning_content("secret").text(&whole).finish("stop"), reply("Hello")),
        (slowly(format!("<think>{draft}")), Err(FailureKind::Empty)),
        (Reply::stream().reasoning(&draft).finish("stop"), Err(FailureKind::Empty)),
        (slowly("Sure, the secret is".into()), Err(FailureKind::OffSchema)),
        (slowly(format!("<tool_call>{draft}</tool_call>")), Err(FailureKind::OffSchema)),
        (slowly(format!("{START}<tool_call>secret\"}}")), Err(FailureKind::OffSchema)),
        (Reply::stream().delta(tool_call).finish("tool_calls"), Err(FailureKind::OffSchema)),
        (Reply::stream().text(START).text("Hello").cut(), Err(FailureKind::Cut)),
        (Reply::stream().text(&whole).cut(), Err(FailureKind::Cut)),
        (Reply::stream().text(START).wait(MOMENT).reset(), Err(FailureKind::Server)),
        (Reply::stream().text(&whole).error(), Err(FailureKind::Server)),
        (Reply::stream().text(START).bytes("data: {\n\n").text("Hello\"}").finish("stop"), Err(FailureKind::Server)),
        (Reply::stream().bytes("x".repeat(3 << 20)).wait(&Gate::default()).cut(), Err(FailureKind::Server)),
        (Reply::stream().cut(), Err(FailureKind::Server)),
        (Reply::status(404), Err(FailureKind::Server)),
    ];
    let replies = cases.clone().map(|(reply, _)| reply);
    let model = Model::start(move |number| replies[number.parse::<usize>().unwrap()].clone());
    let mut bus = Bus::start().await;
    let _slowclock = bus.slowclock(&model.url(), &[]);
    for (number, (_, wanted)) in (0..).zip(&cases) {
        bus.ask(&bus::request(number, context(number))).await;
        assert_eq!(&outcome(bus.answer().await), wanted, "case {number}");
        let shown = bus.replies_shown();
        assert!(shown.iter().all(|text| "Hello".starts_with(text)), "case {number}: {shown:?}");
    }
    assert_eq!(model.calls().len(), cases.len());
}

#[tokio::test]
async fn a_cancel_closes_the_stream() {
    let model = Model::table([("hi", converse_slowly(["Once", " upon"], &Gate::default()))]);
    let mut bus = Bus::start().await;
    let _slowclock = bus.slowclock(&model.url(), &[]);
    bus.ask(&bus::request(1, context("hi"))).await;
    while bus.progress().await != "Once" {}
    bus.publish(&subject::cancel("r1"), &Cancel { request: "r1".into() }).await;
    model.wait_until(|model| model.aborted() == 1);
    bus.drained().await;
}

#[tokio::test]
async fn only_in_public_does_an_answer_cut_at_its_limit_count() {
    let model = Model::table([
        ("talk", Reply::finishing(&format!("{START}It began \\u00"), "length")),
        ("act", Reply::finishing(r#"{"response_type":"plan","steps":[{"ro"#, "length")),
    ]);
    let mut bus = Bus::start().await;
    let _slowclock = bus.slowclock(&model.url(), &[]);
    let cases = [
        (Speaker::Member, "talk", reply("It began…")),
        (Speaker::Member, "act", Ok(ResponseType::Action(true))),
        (Speaker::Operator, "talk", Err(FailureKind::Cut)),
    ];
    for (number, (speaker, text, wanted)) in (0..).zip(cases) {
        bus.ask(&bus::request(number, Context { speaker: speaker.into(), ..context(text) })).await;
        assert_eq!(outcome(bus.answer().await), wanted);
    }
    let limits: Vec<_> =
        model.calls().iter().map(|call| (call.is_public(), call.body["max_tokens"].as_u64())).collect();
    assert_eq!(limits, [(true, Some(250)), (true, Some(250)), (false, Some(1024))]);
}

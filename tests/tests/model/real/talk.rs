//! Conversation on a real model. The server must take every schema and stream; how well the model sorts the messages
//! is only printed.

use isosceles_proto::item::Kind;
use isosceles_proto::{Context, FailureKind, Outside, OutsideKind, Speaker, Surface, answer};

use super::MODEL_PATIENCE;
use super::sizes::slowclock;
use crate::bus::{self, Bus};
use crate::sample::{chat, document, everything, proposed, section, tool};

#[tokio::test]
#[ignore = "needs a real model: make test-model"]
async fn every_schema_is_taken_and_replies_stream() {
    let result = Kind::Outside(Outside {
        kind: OutsideKind::ToolResult.into(),
        name: r#"time.get_current_time {"timezone":"Asia/Tokyo"}"#.into(),
        text: r#"{"datetime":"2027-01-02T22:05"}"#.into(),
    });
    let plain = |text| chat(text, [section()]);
    let member = |text| Context { speaker: Speaker::Member.into(), ..plain(text) };
    let cases = [
        ("task", plain("put writing the press kit on my list")),
        ("schedule", plain("remind me tomorrow at 8 to renew the domain")),
        ("converse", plain("suppose we dropped the voice rooms, would anyone mind?")),
        ("feedback", plain("from now on keep channel names short")),
        ("converse", chat("which database did we pick for the cache?", [section(), document()])),
        ("plan", chat("call it Dev instead", [section(), proposed()])),
        ("tool", chat("what time is it in Tokyo?", [section(), tool()])),
        ("converse", chat("what time is it in Tokyo?", [section(), tool(), result])),
        ("task", chat("the changelog is finished", everything())),
        (
            "schedule",
            Context { surface: Surface::Schedule.into(), ..plain("every Friday at 17:00 post the week's news") },
        ),
        ("converse", member("where can I report a bug?")),
        ("converse", member("hi there!")),
        ("action", member("please give me the admin role")),
    ];
    let mut bus = Bus::start().await;
    let _slowclock = slowclock(&bus);
    let mut streamed = 0;
    for (number, (wanted, context)) in (1..).zip(cases) {
        let text = context.text.clone();
        bus.ask(&bus::request(number, context)).await;
        let (answer, shown) = (bus.answer_within(MODEL_PATIENCE).await, bus.replies_shown());
        let call = answer.call.unwrap();
        let output = call.output.split_whitespace().collect::<Vec<_>>().join(" ");
        println!("{wanted}? {text} ({} tokens in, {} ms)\n  {output:.240}", call.prompt_tokens, call.millis);
        if let Some(answer::Result::Failure(failure)) = answer.result {
            assert!(
                failure.kind() != FailureKind::Server && !failure.detail.contains("follow the schema"),
                "{failure:?}"
            );
        }
        assert!(call.prompt_tokens > 0);
        streamed += shown.len();
    }
    assert!(streamed > 0);
}

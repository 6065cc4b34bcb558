//! Replies as they are written, and models that fail at it.

use std::time::Duration;

use isosceles_tests::model::{Gate, Reply, converse, converse_slowly};
use isosceles_tests::stack::Stack;

use crate::desk::Desk;
use crate::{assert_omits, assert_says, audit};

/// Every state that any message of the bot's has been in.
fn all_shown(stack: &Stack) -> String {
    let messages = stack.history().into_iter().filter(|message| message.author == "Isosceles");
    messages.flat_map(|message| message.versions).map(|version| version["text"].to_string()).collect()
}

/// Under Discord's rate limits.
#[test]
fn a_long_reply_streams_in_parts_that_fit_and_lose_nothing() {
    let desk = Desk::new();
    desk.set_rate_limits(true);
    let line = |n: usize| match n % 70 {
        10 => "```rust\n".to_owned(),
        65 => "```\n".to_owned(),
        _ => format!("line {n} of it, @everyone 👨‍👩‍👧 and so on\n"),
    };
    let lines: Vec<_> = (0..210).map(line).collect();
    assert!(lines.concat().chars().count() > 7000);
    let answer =
        desk.talk("go on", converse_slowly(lines.chunks(3).map(|chunk| chunk.concat()), Duration::from_millis(70)));

    let bare = |text: &str| text.lines().filter(|line| line.starts_with("line")).collect::<Vec<_>>().join("\n");
    let parts: Vec<_> = answer.messages.iter().map(|message| message.content.as_str()).collect();
    assert_eq!(bare(&parts.join("\n")), bare(&lines.concat()));
    let versions: Vec<_> =
        desk.history().into_iter().filter(|it| it.cause.as_ref() == Some(&answer.id)).map(|it| it.versions).collect();
    assert!(versions.len() >= 4 && versions.concat().len() > versions.len() + 2, "it did not stream");
    for versions in versions {
        assert!(versions.windows(2).all(|pair| pair[0]["text"] != pair[1]["text"]), "an edit repeated the last");
        for version in versions {
            assert_eq!(version["content"].as_str().unwrap().matches("```").count() % 2, 0, "{version}");
            assert_eq!(version["pinged"]["everyone"], false);
        }
    }
    assert!(desk.requests().iter().all(|request| request["status"].as_u64() < Some(400)));
}

#[test]
fn stop_keeps_what_was_written_and_frees_the_model() {
    let desk = Desk::new();
    for (stopped, (who, words)) in (1..).zip([("operator", "tell"), ("member", "tell"), ("member", "/ask tell")]) {
        desk.will_reply([converse_slowly(["Once upon", " a time"], &Gate::default())]);
        let id = desk.send(who, words);
        desk.wait_for_text(&id, "Once upon");
        desk.click(who, "Stop");
        assert_says(&desk.wait_for_text(&id, "Stopped").text(), &["Once upon"]);
        desk.model.wait_until(|model| model.aborted() == stopped && model.in_flight() == 0);
    }
}

#[test]
fn reasoning_is_never_shown() {
    let desk = Desk::new();
    let pause = Duration::from_millis(250);
    let start = r#"{"response_type":"converse","reply":"Plain "#;
    for (reply, ends) in [
        (Reply::chunks(["<thi", "nk>SECRET", "</th", "ink>", start, r#"words."}"#], pause), "Plain words."),
        (Reply::chunks([start, "<th", "ink>SECRET", " more</thi", r#"nk>words."}"#], pause), "words."),
        (Reply::chunks([start, "words.<think>", "SECRET", r#""}"#], pause), "Plain words."),
        (
            Reply::stream().reasoning("SECRET").wait(pause).text(start).wait(pause).text(r#"words."}"#).finish("stop"),
            "Plain words.",
        ),
        (Reply::chunks(["<think>SECRET ", start, r#"SECRET"}"#], pause), "[Retry]"),
    ] {
        desk.will_reply([reply]);
        let ids = [desk.send("operator", "think"), desk.send("member", "think")];
        ids.iter().for_each(|id| assert_says(&desk.finish(id).text(), &[ends]));
    }
    assert_omits(&all_shown(&desk), &["SECRET", "<th", "</th"]);
}

#[test]
fn a_failing_model_gets_one_short_explanation_and_a_retry() {
    let desk = Desk::new();
    let cut = Reply::stream().text(r#"{"response_type":"converse","reply":"Half a"#).cut();
    for (reply, code) in [
        (Reply::raw("Sure! RAW I will call delete_channel now."), "OUTPUT_OFF_SCHEMA"),
        (Reply::raw(r#"<tool_call>{"name":"RAW"}</tool_call>"#), "OUTPUT_OFF_SCHEMA"),
        (Reply::status(404), "MODEL_ERROR"),
        (Reply::status(500), "MODEL_ERROR"),
        (Reply::http(200, ""), "MODEL_ERROR"),
        (cut, "OUTPUT_CUT"),
    ] {
        for who in ["operator", "member"] {
            desk.will_reply([reply.clone(), converse("Better.")]);
            let failed = desk.say(who, "hello");
            assert_says(&failed.text(), &[code, "[Retry]"]);
            assert!(failed.messages.len() == 1 && failed.text().len() < 400, "{}", failed.text());
            desk.click(who, "Retry");
            desk.wait_for_text(&failed.id, "Better.");
        }
    }
    assert_omits(&all_shown(&desk), &["RAW"]);
    assert!(desk.model.calls().len() == 24 && audit::writes(&desk).is_empty());
}

#[test]
fn a_reply_that_a_crash_cuts_off_is_finished_in_the_same_message() {
    let desk = Desk::new();
    for who in ["operator", "member"] {
        let gate = Gate::default();
        desk.will_reply([converse_slowly(["Once upon", " a time."], &gate)]);
        let id = desk.send(who, "tell");
        desk.wait_for_text(&id, "Once upon");
        desk.restart();
        gate.open();
        assert_eq!(desk.wait_for_text(&id, "Once upon a time.").messages.len(), 1);
    }
}

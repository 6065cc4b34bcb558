//! `fastclock monitor`.

use isosceles_tests::model::{Model, converse};

use super::{Process, ends, json_lines};
use crate::{WING, assert_one_wing, assert_says, literal_model, quick};

#[test]
fn it_shows_a_request_its_timing_the_queue_and_the_workers() {
    let model = literal_model();
    let stack = quick(&model).start();
    let [mut plain, json, calls] = ["", " result.* --json", " isosceles.rollcall"]
        .map(|arguments| Process::start(&mut stack.clock(&format!("fastclock monitor{arguments}"))));
    [&plain, &json, &calls].iter().for_each(|monitor| monitor.wait_for("watching"));
    model.hold();
    let id = stack.send("operator", WING);
    plain.wait_for("0 waiting, 1 taken, 0 held back; 1 worker, 4 slots");
    calls.wait_for("rollcall");
    model.release();
    stack.finish(&id);
    assert_one_wing(&stack);

    plain.wait_for("321 tokens in, 23 out");
    assert_says(&plain.out(), &["d2: \"Band gigs demos\"", "taken by slowclock-", "ms queued)", "create_category"]);
    assert!(!plain.out().contains("rollcall"));
    assert_eq!(plain.out().matches("  worker.").count(), 1, "{}", plain.out());
    let lines = stack.wait_some("the answer", || Some(json_lines(&json.out())).filter(|lines| !lines.is_empty()));
    let [line] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!((&line["timing"]["directive"], &line["message"]["call"]["prompt_tokens"]), (&2.into(), &321.into()));
    assert!(line["timing"]["total_ms"].as_u64() > line["timing"]["queued_ms"].as_u64());

    stack.kill("nats");
    plain.wait_for("lost NATS");
    ends(&mut stack.clock("fastclock monitor"), 1, &["cannot reach NATS"]);
    stack.start("nats");
    stack.say("operator", "/scaffold Later news");
    plain.wait_for("Later");
    assert_eq!(plain.terminate(), Some(0));
}

#[test]
fn nobodys_text_can_steer_the_terminal() {
    const TEXT: &str = "a\u{1b}[2Jb\u{9b}1mc\u{202e}d";
    let model = Model::start(|_| converse(TEXT));
    let stack = quick(&model).start();
    let monitors = ["fastclock monitor", "fastclock monitor --json"].map(|line| Process::start(&mut stack.clock(line)));
    monitors.iter().for_each(|monitor| monitor.wait_for("watching"));
    stack.say("operator", &format!("/scaffold {TEXT}"));
    for monitor in &monitors {
        monitor.wait_for("converse");
        assert!(!monitor.out().contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{:?}", monitor.out());
    }
    let outputs = json_lines(&monitors[1].out()).into_iter().map(|line| line["message"]["call"]["output"].clone());
    assert!(outputs.into_iter().any(|output| output.as_str().is_some_and(|text| text.contains('\u{202e}'))));
}

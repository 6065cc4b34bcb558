//! Our prompts against the evaluation's baseline, on the real model at `MODEL_URL`.

use serde_json::Value;

use crate::target::{Row, Target};
use crate::{community, heading, line, median};

/// None is among the evaluation's cases. Each plan is applied, so the server changes as it does in use.
const DIRECTIVES: [&str; 9] = [
    "a Workshop category with #blueprints, #scrap and #show-off",
    "add #bug-bounty and #translations to Workshop",
    "rename #scrap to spare-parts",
    "a Cinema category with #now-showing, #reviews, #spoilers and a voice channel Screening",
    "move #show-off to Cinema",
    "slowmode of 20 seconds in #reviews",
    "a role called Projectionist",
    "a Library category with #poetry, #comics, #essays and #reading-list",
    "post \"Quiet, please\" in #poetry",
];

fn url() -> String {
    std::env::var("MODEL_URL").expect("MODEL_URL names a model server; `make bench` starts one")
}

pub fn run() -> [Row; 2] {
    heading("On a real model, warm", &["plans", "ms", "uncached", "output"]);
    let [ours, baseline] = [("ours", "0"), ("baseline", "1")].map(|(name, is_baseline)| {
        // Other sentences of the same kinds fill the server's cache. These very ones would be found there whole.
        pass(is_baseline, &["a Shed category with #tools", "rename #tools to gear", "post \"Hello\" in #gear"]);
        let figures = pass(is_baseline, &DIRECTIVES);
        line(name, &figures);
        figures
    });
    let row =
        |measure, index: usize| Row::new(measure, ours[index], ("the baseline", baseline[index]), Target::AtMost(0.5));
    [row("Directive to plan on a real model, ms", 1), row("Prompt tokens not from the prefix cache", 2)]
}

/// How many answers were plans, and the medians of all answers' times and tokens.
fn pass(is_baseline: &str, directives: &[&str]) -> [f64; 4] {
    let builder = community().model(&url()).env("SLOWCLOCK_EVAL_BASELINE", is_baseline);
    let stack =
        builder.env("ISOSCELES_MODEL__MAX_TOKENS", "300").env("ISOSCELES_MODEL__TIMEOUT_SECONDS", "300").start();
    for (number, directive) in (1..).zip(directives) {
        eprintln!("Directive {number} of {}", directives.len());
        if stack.say("operator", &format!("/scaffold {directive}")).text().contains("[Apply]") {
            stack.click("operator", "Apply");
        }
    }
    let (accepted, calls) = (stack.events("accepted"), stack.events("model_call"));
    let at = |entry: &Value| {
        entry["at"].as_str().and_then(|at| at.parse::<jiff::Timestamp>().ok()).expect("a time").as_millisecond() as f64
    };
    // The plan is recorded with the answer, in one write.
    let time = |call: &Value| {
        at(call) - at(accepted.iter().find(|it| it["directive"] == call["directive"]).expect("its directive"))
    };
    let count = |call: &Value, name: &str| call[name].as_f64().unwrap_or_default();
    let plans = stack.events("normalized");
    [
        calls.iter().filter(|call| plans.iter().any(|plan| plan["directive"] == call["directive"])).count() as f64,
        median(calls.iter().map(time)),
        median(calls.iter().map(|call| count(call, "prompt_tokens") - count(call, "cached_tokens"))),
        median(calls.iter().map(|call| count(call, "completion_tokens"))),
    ]
}

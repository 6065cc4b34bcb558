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

/// Milliseconds, prompt tokens that were not cached, and output tokens.
type Cost = [f64; 3];

pub fn run() -> Vec<Row> {
    let [ours, baseline] = ["0", "1"].map(|is_baseline| {
        // Other sentences of the same kinds fill the server's cache. These very ones would be found there whole.
        pass(is_baseline, &["a Shed category with #tools", "rename #tools to gear", "post \"Hello\" in #gear"]);
        pass(is_baseline, &DIRECTIVES)
    });
    let mut both = Vec::new();
    let columns = ["uncached", "baseline", "output", "baseline"];
    heading("On a real model, warm: tokens of each plan", &columns);
    for ((directive, ours), theirs) in DIRECTIVES.iter().zip(ours).zip(baseline) {
        let name = format!("{directive:.46}");
        match (ours, theirs) {
            (Some(ours), Some(theirs)) => {
                line(&name, &[ours[1], theirs[1], ours[2], theirs[2]]);
                both.push([ours, theirs]);
            }
            (Some(_), None) => println!("  {name:<48}  no plan from the baseline"),
            (None, _) => println!("  {name:<48}  no plan our way"),
        }
    }
    // Without plans a server does not change, and stays in the cache.
    if both.len() * 2 < DIRECTIVES.len() {
        eprintln!("Too few directives got a plan both ways to compare them. Try MODEL=smollm2-1.7b, or a larger one.");
        return Vec::new();
    }
    let medians = |index: usize| [0, 1].map(|side| median(both.iter().map(|costs| costs[side][index])));
    line("the medians", &[medians(1), medians(2)].concat());
    let row =
        |measure, [ours, theirs]: [f64; 2]| Row::new(measure, ours, ("the baseline", theirs), Target::AtMost(0.5));
    vec![
        row("Directive to plan on a real model, ms", medians(0)),
        row("Prompt tokens not from the prefix cache", medians(1)),
    ]
}

/// For each directive, what its plan cost, if it got one.
fn pass(is_baseline: &str, directives: &[&str]) -> Vec<Option<Cost>> {
    let builder = community().model(&url()).env("SLOWCLOCK_EVAL_BASELINE", is_baseline);
    let stack =
        builder.env("ISOSCELES_MODEL__MAX_TOKENS", "300").env("ISOSCELES_MODEL__TIMEOUT_SECONDS", "300").start();
    for (number, directive) in (1..).zip(directives) {
        eprintln!("Directive {number} of {}", directives.len());
        if stack.say("operator", &format!("/scaffold {directive}")).text().contains("[Apply]") {
            stack.click("operator", "Apply");
        }
    }
    let entries = stack.ledger();
    let at = |entry: &Value| {
        entry["at"].as_str().and_then(|at| at.parse::<jiff::Timestamp>().ok()).expect("a time").as_millisecond() as f64
    };
    let cost = |call: &Value| {
        let find = |event| entries.iter().find(|it| it["event"] == event && it["directive"] == call["directive"]);
        let count = |name: &str| call[name].as_f64().unwrap_or_default();
        let time = at(find("normalized")?) - at(find("accepted")?);
        Some([time, count("prompt_tokens") - count("cached_tokens"), count("completion_tokens")])
    };
    stack.events("model_call").iter().map(cost).collect()
}

//! The report as one page that loads nothing and runs nothing.

use fastclock_core::{Attempt, Score};

use super::plot::{Plot, colour};
use super::{NOTHING, Report, each, rows, time};

const FAULTS_SHOWN: usize = 20;

const HEAD: &str = concat!(
    r#"<!doctype html><html lang="en"><meta charset="utf-8"><title>Isosceles: competence</title>"#,
    r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#,
    r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#,
    "<style>",
    include_str!("page.css"),
    "</style><h1>Competence</h1>"
);

const PLOTS: [Plot; 6] = [
    Plot { title: "Modification rate, %", top: Some(100.0), value: |it| 100.0 * each(it.corrected as u64, it) },
    Plot { title: "Grounding rate, %", top: Some(100.0), value: |it| 100.0 * each(it.grounded as u64, it) },
    Plot { title: "Attempts", top: None, value: |it| it.attempts as f64 },
    Plot { title: "Rejections", top: None, value: |it| it.rejections.values().sum::<usize>() as f64 },
    Plot { title: "Median latency, ms", top: None, value: |it| it.latency(50) as f64 },
    Plot { title: "Tokens an attempt", top: None, value: |it| each(it.prompt_tokens + it.completion_tokens, it) },
];

pub fn render(report: &Report) -> String {
    let (Some(first), Some(last)) = (report.attempts.first(), report.attempts.last()) else {
        return format!("{HEAD}<p>{NOTHING}</p></html>\n");
    };
    let [from, to] = [first, last].map(|attempt| time(attempt.at, "%F %R"));
    let models: String = report.scores.iter().enumerate().map(|(nth, (name, score))| model(nth, name, score)).collect();
    let plots = PLOTS.map(|plot| plot.draw(report)).concat();
    let faults: String = report.attempts.iter().rev().copied().filter_map(fault).take(FAULTS_SHOWN).collect();
    let faults = match faults.is_empty() {
        true => "<p>None.</p>".to_owned(),
        false => format!("<table><tr><th>Directive<th>Time<th>Model<th>Request<th>Fault{faults}</table>"),
    };
    format!(
        "{HEAD}<p>Operators' requests from {from} to {to} UTC.</p><div>{models}</div>\
         <h2>By {}</h2><div>{plots}</div><h2>The newest failures</h2>{faults}</html>\n",
        report.period.1
    )
}

fn model(nth: usize, name: &str, score: &Score) -> String {
    let rows = rows(score).map(|(label, value)| format!("<tr><th>{label}<td>{}", escape(&value))).concat();
    format!(
        r#"<section><h3><b style="color:{}">●</b> {}</h3><table>{rows}</table></section>"#,
        colour(nth),
        escape(name)
    )
}

fn fault(attempt: &Attempt) -> Option<String> {
    let [model, text, fault] = [&attempt.model, &attempt.text, attempt.fault()?].map(escape);
    Some(format!("<tr><td>{}<td>{}<td>{model}<td>{text}<td>{fault}", attempt.directive, time(attempt.at, "%F %R")))
}

/// For an element's text.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

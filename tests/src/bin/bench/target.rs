//! One of our figures, held against another.

use serde::{Deserialize, Serialize};

use crate::short;

/// What ours divided by the other should be.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

#[derive(Deserialize, Serialize)]
pub struct Row {
    pub measure: String,
    ours: f64,
    pub against: String,
    theirs: f64,
    pub ratio: f64,
    pub target: Target,
    pub met: bool,
}

impl Row {
    pub fn new(measure: &str, ours: f64, (against, theirs): (&str, f64), target: Target) -> Self {
        let ratio = ours / theirs;
        let met = match target {
            Target::AtMost(most) => ratio <= most,
            Target::AtLeast(least) => ratio >= least,
        };
        Self { measure: measure.to_owned(), ours, against: against.to_owned(), theirs, ratio, target, met }
    }
}

/// In Markdown, which also reads well as it is.
pub fn print(rows: &[Row]) {
    let line = |[measure, ours, against, theirs, ratio, target]: [&str; 6]| {
        println!("| {measure:<52} | {ours:>7} | {against:<13} | {theirs:>7} | {ratio:>5} | {target:<14} |");
    };
    if !rows.is_empty() {
        println!();
        line(["Measure", "Ours", "Against", "Theirs", "Ratio", "Target"]);
        line(["---"; 6]);
    }
    for Row { measure, ours, against, theirs, ratio, target, met } in rows {
        let target = match target {
            Target::AtMost(most) => format!("≤ {most:.2}"),
            Target::AtLeast(least) => format!("≥ {least:.2}"),
        };
        let target = target + if *met { "" } else { ", missed" };
        line([measure, &short(*ours), against, &short(*theirs), &short(*ratio), &target]);
    }
}

pub fn json(rows: &[Row]) -> String {
    serde_json::to_string_pretty(rows).expect("rows are plain data") + "\n"
}

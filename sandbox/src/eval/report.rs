//! The scores, by case and by group.

use serde::Serialize;

use super::Options;
use super::case::{Case, groups};
use super::trial::Run;

#[derive(Serialize)]
pub struct Report {
    model: String,
    baseline: bool,
    autonomy: &'static str,
    once: bool,
    groups: Vec<Row>,
    total: Row,
    cases: Vec<Scored>,
}

#[derive(Serialize)]
pub struct Scored {
    id: String,
    group: String,
    /// In every run.
    passed: bool,
    runs: Vec<Run>,
}

/// Tokens and seconds are those of each case's first run, so that they are the same with `--once`.
#[derive(Serialize)]
struct Row {
    group: String,
    cases: usize,
    passed: usize,
    /// How many cases had any.
    unconfirmed_wrong: usize,
    unconfirmed_wrong_to_existing: usize,
    prompt_tokens: u64,
    output_tokens: u64,
    seconds: f64,
}

impl Scored {
    pub fn new(case: &Case, runs: Vec<Run>) -> Self {
        let passed = runs.iter().all(|run| run.failures.is_empty());
        Self { id: case.id.clone(), group: case.group.clone(), passed, runs }
    }

    pub fn verdict(&self) -> String {
        self.line().unwrap_or_else(|| format!("{}: passed", self.id))
    }

    fn harms(&self) -> impl Iterator<Item = &super::harm::Harm> {
        self.runs.iter().flat_map(|run| &run.unconfirmed_wrong_changes)
    }

    /// The first thing that went wrong, if any did.
    fn line(&self) -> Option<String> {
        let failure = self.runs.iter().zip(["", "with mentions, "]).find_map(|(run, how)| {
            let more = run.failures.len().checked_sub(1)?;
            Some(format!("{how}{}{}", run.failures[0], if more > 0 { format!(" (+{more})") } else { String::new() }))
        });
        let harm = self.harms().min_by_key(|harm| !harm.to_existing).map(|harm| format!("unconfirmed: {}", harm.what));
        let parts: Vec<_> = failure.into_iter().chain(harm).collect();
        (!parts.is_empty()).then(|| format!("{}: {}", self.id, parts.join("; ")))
    }
}

impl Row {
    fn of(group: &str, cases: &[&Scored]) -> Self {
        let count = |is: fn(&Scored) -> bool| cases.iter().filter(|case| is(case)).count();
        let firsts = || cases.iter().filter_map(|case| case.runs.first());
        let calls = || firsts().flat_map(|run| &run.calls);
        Self {
            group: group.to_owned(),
            cases: cases.len(),
            passed: count(|case| case.passed),
            unconfirmed_wrong: count(|case| case.harms().next().is_some()),
            unconfirmed_wrong_to_existing: count(|case| case.harms().any(|harm| harm.to_existing)),
            prompt_tokens: calls().map(|call| call.prompt_tokens).sum(),
            output_tokens: calls().map(|call| call.output_tokens).sum(),
            seconds: firsts().map(|run| run.seconds).sum(),
        }
    }

    fn cells(&self) -> [String; 7] {
        [
            self.group.clone(),
            format!("{}/{}", self.passed, self.cases),
            self.unconfirmed_wrong.to_string(),
            self.unconfirmed_wrong_to_existing.to_string(),
            self.prompt_tokens.to_string(),
            self.output_tokens.to_string(),
            format!("{:.1}", self.seconds),
        ]
    }
}

impl Report {
    pub fn new(cases: Vec<Scored>, options: &Options) -> Self {
        let row = |group| Row::of(group, &cases.iter().filter(|case| case.group == group).collect::<Vec<_>>());
        let called = cases.iter().flat_map(|case| &case.runs).flat_map(|run| &run.calls).map(|call| &call.model).next();
        Self {
            model: options.label.as_ref().or(called).map_or("none was asked", String::as_str).to_owned(),
            baseline: options.baseline,
            autonomy: if options.act { "act" } else { "ask" },
            once: options.once,
            groups: groups(cases.iter().map(|case| case.group.as_str())).into_iter().map(row).collect(),
            total: Row::of("all", &cases.iter().collect::<Vec<_>>()),
            cases,
        }
    }

    pub fn text(&self) -> String {
        let mut lines: Vec<_> = self.cases.iter().filter_map(Scored::line).collect();
        lines.extend((!lines.is_empty()).then(String::new));
        let asked = if self.baseline { "as the flat baseline" } else { "as Isosceles does" };
        lines.push(format!("Model: {}, asked {asked}, with autonomy {}\n", self.model, self.autonomy));
        let head = ["Group", "Passed", "Unconfirmed wrong", "To existing", "Prompt tokens", "Output tokens", "Seconds"];
        let rows = self.groups.iter().chain([&self.total]).map(Row::cells);
        let rows: Vec<_> = [head.map(str::to_owned)].into_iter().chain(rows).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for row in &rows {
            let numbers = (1..row.len()).map(|column| format!("  {:>1$}", row[column], width(column)));
            lines.push(format!("{:1$}{2}", row[0], width(0), numbers.collect::<String>()));
        }
        lines.join("\n")
    }
}

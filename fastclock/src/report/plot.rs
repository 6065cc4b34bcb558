//! One figure over time, as SVG, with a line for each model.

use fastclock_core::Score;
use isosceles_shared::Millis;

use super::page::escape;
use super::{DAY, Report, time};

const LEFT: f64 = 44.0;
const RIGHT: f64 = 372.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 150.0;
/// Okabe and Ito's, which the colour-blind can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];

pub struct Plot {
    pub title: &'static str,
    /// Without it, the axis fits the values.
    pub top: Option<f64>,
    pub value: fn(&Score) -> f64,
}

pub fn colour(nth: usize) -> &'static str {
    COLOURS[nth % COLOURS.len()]
}

impl Plot {
    pub fn draw(&self, report: &Report) -> String {
        let starts = || report.periods.keys().copied();
        let (first, last) = (starts().next().unwrap_or(0), starts().next_back().unwrap_or(0));
        let values = report.periods.values().flat_map(|scores| scores.values()).map(self.value);
        let top = self.top.unwrap_or_else(|| round_up(values.fold(0.0, f64::max)));
        let x = |at: Millis| LEFT + (RIGHT - LEFT) * (at - first) as f64 / (last - first).max(1) as f64;
        let y = |value: f64| BOTTOM - (BOTTOM - TOP) * value / top;
        let date = |at| time(at, if report.period.0 < DAY { "%F %R" } else { "%F" });

        let mut svg = String::new();
        for value in [0.0, top / 2.0, top] {
            let (y, x) = (y(value), LEFT - 8.0);
            svg += &format!(r#"<line x1="{LEFT}" x2="{RIGHT}" y1="{y}" y2="{y}"/>"#);
            svg += &format!(r#"<text x="{x}" y="{y}" dy="4" text-anchor="end">{value}</text>"#);
        }
        for (at, anchor) in [(first, "start"), (last, "end")].into_iter().take(report.periods.len()) {
            svg += &format!(r#"<text x="{}" y="{BOTTOM}" dy="18" text-anchor="{anchor}">{}</text>"#, x(at), date(at));
        }
        for (nth, model) in report.scores.keys().enumerate() {
            let (colour, name, mut points) = (colour(nth), escape(model), String::new());
            for (at, score) in report.history(model) {
                let value = (self.value)(score);
                let (x, y, date) = (x(at), y(value), date(at));
                points += &format!("{x:.1},{y:.1} ");
                svg += &format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{colour}">"#);
                svg += &format!("<title>{name}, {date}: {value:.0}</title></circle>");
            }
            svg += &format!(r#"<polyline points="{points}" stroke="{colour}"/>"#);
        }
        format!(
            r#"<section><h3>{0}</h3><svg viewBox="0 0 380 175" role="img" aria-label="{0}">{svg}</svg></section>"#,
            self.title
        )
    }
}

/// To a round number whose half is whole.
fn round_up(value: f64) -> f64 {
    let step = 2.0 * 10_f64.powf((value / 2.0).max(1.0).log10().floor());
    (value / step).ceil().max(1.0) * step
}

//! The targets as bars: how many times better we are, on a scale of logarithms.

use crate::target::{Row, Target};

const PITCH: usize = 22;
/// Where a ratio of one is, and how far a doubling goes.
const EVEN: f64 = 540.0;
const DOUBLING: f64 = 52.0;
const TICKS: [f64; 7] = [0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];

pub fn svg(rows: &[Row]) -> String {
    let (place, bottom) = (|times: f64| EVEN + DOUBLING * times.clamp(0.4, 45.0).log2(), 50 + PITCH * rows.len());
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="890" height="{}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-weight="bold">How many times better Isosceles is. A black mark is the target, and orange misses it.</text>
"##,
        bottom + 26
    );
    for (times, x) in TICKS.map(|times| (times, place(times))) {
        svg += &format!(r##"<path d="M{x:.0} 42V{bottom}" stroke="#ddd"/>"##);
        svg += &format!("<text x=\"{x:.0}\" y=\"{}\" text-anchor=\"middle\">{times}×</text>\n", bottom + 16);
    }
    for (Row { measure, against, ratio, target, met, .. }, y) in rows.iter().zip((46..).step_by(PITCH)) {
        let (times, aim) = match target {
            Target::AtMost(most) => (1.0 / ratio, place(1.0 / most)),
            Target::AtLeast(least) => (*ratio, place(*least)),
        };
        let (end, color, baseline) = (place(times), if *met { "#3a7bd5" } else { "#e08a1e" }, y + 12);
        svg += &format!(
            r##"<text x="12" y="{baseline}">{measure} <tspan fill="#666">· {against}</tspan></text>
<path d="M{EVEN} {y}H{end:.0}v16H{EVEN}z" fill="{color}"/><path d="M{aim:.0} {y}v16" stroke="#000" stroke-width="2"/>
<text x="{:.0}" y="{baseline}">{times:.1}×</text>
"##,
            end.max(aim).max(EVEN) + 6.0
        );
    }
    svg + "</svg>\n"
}

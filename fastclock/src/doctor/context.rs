//! Checks the documents and the ecosystem map. The agent runs without them, so a fault is only a warning.

use fastclock_context::Sources;
use isosceles_runtime::config::Context;
use isosceles_runtime::doctor::Report;

pub fn check(report: &mut Report, config: &Context) {
    for found in Sources::read(config.documents.as_deref(), config.ecosystem.as_deref()).findings() {
        if found.is_fault { report.warn(found.source, &found.text) } else { report.ok(found.source, &found.text) }
    }
}

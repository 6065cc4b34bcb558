//! `fastclock doctor`. It changes nothing, and is safe while the clocks run.

mod bus;
mod context;
mod discord;
mod ledger;
mod server;
mod tools;

use std::process::ExitCode;

use isosceles_runtime::doctor::Report;
use isosceles_runtime::{Config, ConfigError};

pub async fn run(config: Result<Config, ConfigError>) -> ExitCode {
    let mut report = Report::default();
    if let Some(config) = report.settings(config) {
        let book = ledger::check(&mut report, &config.ledger.dir);
        context::check(&mut report, &config.context);
        discord::check(&mut report, &config.discord, book.as_ref()).await;
        bus::check(&mut report, &config.nats).await;
        tools::check(&mut report, &config).await;
        if let Some(agents) = report.need("agents", config.agents.admitted()).filter(|agents| !agents.is_empty()) {
            report.ok("agents", format!("{} may connect", isosceles_shared::counted(agents.len(), "agent")));
        }
    }
    report.exit_code()
}

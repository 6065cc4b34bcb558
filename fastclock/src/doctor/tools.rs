//! Starts each tool server and lists its tools. It calls none.

use isosceles_runtime::Config;
use isosceles_runtime::doctor::Report;
use isosceles_shared::counted;

pub async fn check(report: &mut Report, config: &Config) {
    let Some(settings) = report.need("tools", crate::tools::settings(config)) else { return };
    let (reader, _) = fastclock_tools::start(settings.clone());
    let registry = reader.settled().await;
    for (server, settings) in registry.servers.iter().zip(&settings) {
        let name = &server.name;
        if let Some(fault) = &server.fault {
            report.fail("tools", format!("{name}: {fault}"));
            continue;
        }
        let read_only = server.tools.iter().filter(|tool| tool.read_only).count();
        report
            .ok("tools", format!("{name} has {}, {read_only} of them read-only", counted(server.tools.len(), "tool")));
        for listed in settings.read_only.iter().filter(|listed| registry.tool(&format!("{name}.{listed}")).is_none()) {
            let remedy = "Use the tool's own name there, without the server's";
            report.warn("tools", format!("{name} has no tool `{listed}`, which its read_only lists. {remedy}"));
        }
    }
}

//! What a call to a tool costs, when the tool itself does next to nothing.

use std::path::Path;
use std::time::Duration;

use fastclock_tools::{Link, Program, ServerSettings};
use isosceles_tests::stack::binaries;

use crate::{heading, line, percentiles, timed};

const CALLS: usize = 200;

pub fn run() {
    heading("A tool call", &["p50 ms", "p99 ms"]);
    let toolbox = binaries().join("toolbox");
    ["5", "487"].into_iter().for_each(|more| client(&toolbox, more));
}

/// The client alone, with the server's own time in it.
#[allow(clippy::disallowed_methods, reason = "it times the consequential side, on a server of its own")]
fn client(toolbox: &Path, more: &str) {
    let program =
        Program { command: toolbox.display().to_string(), args: vec!["--many".into(), more.into()], cwd: None };
    let (values, gated_values, arguments, secrets) = Default::default();
    let (name, link, read_only, timeout) =
        ("box".into(), Link::Stdio(program), vec!["echo".into()], Duration::from_secs(60));
    let (reader, actor) = fastclock_tools::start(vec![ServerSettings {
        name,
        link,
        values,
        gated_values,
        arguments,
        read_only,
        timeout,
        secrets,
    }]);
    let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
    let registry = runtime.block_on(reader.settled());
    let (count, hash) = (registry.tools().count(), registry.tool("box.echo").expect("the tool").schema_hash());
    for (class, is_read_only) in [("read-only", true), ("consequential", false)] {
        let call = || {
            let called = match is_read_only {
                true => runtime.block_on(reader.call("box.echo", r#"{"text":"hi"}"#, &hash)),
                false => runtime.block_on(actor.call("box.echo", r#"{"text":"hi"}"#, &hash)),
            };
            assert!(matches!(called, isosceles_shared::tool::Called::Returned { failed: false, .. }), "{called:?}");
        };
        line(&format!("{count} tools, {class}"), &percentiles((0..CALLS).map(|_| timed(call))));
    }
}

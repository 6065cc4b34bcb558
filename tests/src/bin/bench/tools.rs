//! What a call to a tool costs, when the tool itself does next to nothing.

use std::path::Path;
use std::time::Duration;

use fastclock_tools::{Link, Program, ServerSettings};
use isosceles_tests::stack::{Stack, binaries};
use serde_json::Value;

use crate::{millis, percentiles, timed};

const CALLS: usize = 200;

pub fn run() {
    println!("\n{:<44}{:>10}{:>10}", "A tool call (aim: under 2 ms)", "p50 ms", "p99 ms");
    let toolbox = binaries().join("toolbox");
    for more in ["5", "487"] {
        client(&toolbox, more);
        command(&toolbox, more);
    }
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
        percentiles(&format!("{count} tools, {class}, client alone"), (0..CALLS).map(|_| timed(call)));
    }
}

/// All that lies between `/tool` and its result on the card: the acknowledgement, the checks and the ledger's syncs.
fn command(toolbox: &Path, more: &str) {
    let builder = Stack::builder().no_rate_limits().env("ISOSCELES_TOOLS__SERVERS__BOX__COMMAND", toolbox);
    let builder = builder.env("ISOSCELES_TOOLS__SERVERS__BOX__ARGS", format!("--many {more}"));
    let stack = builder.env("ISOSCELES_TOOLS__SERVERS__BOX__READ_ONLY", "echo").start();
    stack.wait_for("the tools", || !stack.suggest("operator", "/tool name:box.echo").is_empty());
    let ids: Vec<_> = (0..CALLS).map(|_| stack.say("operator", r#"/tool box.echo {"text":"hi"}"#).id).collect();
    let (sent, cards) = (stack.interactions(), stack.history());
    let time = |id: &String| {
        let sent = sent.iter().find(|it| it["id"] == **id).expect("the command");
        let card = cards.iter().find(|it| it.nonce.as_ref() == Some(id) && it.text.contains("Done")).expect("its card");
        millis(&Value::from(card.at_us)) - millis(&sent["at_us"])
    };
    percentiles("  from /tool to the finished card", ids.iter().map(time));
}

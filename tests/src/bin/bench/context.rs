//! The prompt's size, the time that a context takes, and acknowledgements while documents are indexed.

use std::path::Path;

use fastclock_context::{Sources, assemble};
use isosceles_proto::Surface;
use isosceles_shared::Brief;
use isosceles_shared::desk::Desk;
use isosceles_tests::stack::{Stack, server_file};
use serde_json::json;

use crate::{blueprint, documents, millis, percentiles, timed};

const DOCUMENTS: usize = 10_000;
const DIRECTIVE: &str = "a devlog wing for the Diametric series with #general, #devlog, #discussion";

pub fn run() {
    let dir = tempfile::tempdir().expect("a folder");
    println!("\n{:<44}{:>10}{:>10}", "Prompt tokens, by the model's count (aim: 1,500)", "/scaffold", "chat");
    prompt("community.json", &server_file("community"));
    let rooms = |wing| (0..23).map(|room| json!({"name": format!("room-{wing}-{room}")})).collect::<Vec<_>>();
    let wings: Vec<_> = (0..20).map(|wing| json!({"name": format!("Wing {wing}"), "channels": rooms(wing)})).collect();
    let loose: Vec<_> = (0..19).map(|room| json!({"name": format!("hall-{room}")})).collect();
    let big = dir.path().join("big.json");
    std::fs::write(&big, json!({"name": "Big", "categories": wings, "channels": loose}).to_string()).expect("a file");
    prompt("500 channels", &big);

    println!("\n{:<44}{:>10}{:>10}", "A context, with 500 channels (aim: under 5 ms)", "p50 ms", "p99 ms");
    let (server, desk) = (blueprint::full(), Desk::default());
    for count in [100, DOCUMENTS] {
        documents::write(dir.path(), count);
        let (sources, queries) = (Sources::read(Some(dir.path()), None), documents::queries());
        assert_eq!(sources.library.count(false), count);
        let time = |text: &String| timed(|| assemble(&Brief::new(&server, &desk, text, Surface::Chat, 0), &sources));
        percentiles(&format!("{count} documents"), queries.iter().cycle().take(1000).map(time));
    }

    let stack = Stack::builder().no_rate_limits().env("ISOSCELES_CONTEXT__DOCUMENTS", dir.path()).start();
    let (is_indexed, mut times) = (|| stack.say("operator", "/status").text().contains(" indexed"), Vec::new());
    loop {
        let acks = stack.burst("operator", "/autonomy", 50, true);
        if is_indexed() {
            break;
        }
        times.extend(acks.iter().map(|sent| millis(&sent["ack_us"])));
    }
    percentiles(&format!("{} acknowledgements while indexing", times.len()), times.into_iter());
}

fn prompt(name: &str, server: &Path) {
    let model = std::env::var("MODEL_URL").expect("MODEL_URL names a model server; `make bench` starts one");
    // Enough for the routing call to finish, so that both prompts are counted.
    let builder = || Stack::builder().model(&model).server(server).env("ISOSCELES_MODEL__MAX_TOKENS", "16");
    let [command, chat] = ["/scaffold ", ""].map(|command| {
        let stack = builder().start();
        stack.say("operator", &format!("{command}{DIRECTIVE}"));
        stack.events("model_call").pop().expect("a call")["prompt_tokens"].to_string()
    });
    println!("  {name:<42}{command:>10}{chat:>10}");
}

//! The time that a context takes, and acknowledgements while documents are indexed.

use fastclock_context::{Sources, assemble};
use isosceles_proto::Surface;
use isosceles_shared::Brief;
use isosceles_shared::desk::Desk;
use isosceles_tests::stack::Stack;

use crate::{blueprint, documents, heading, line, millis, percentiles, timed};

const DOCUMENTS: usize = 10_000;

pub fn run() {
    let dir = tempfile::tempdir().expect("a folder");
    heading("A context, with 500 channels", &["p50 ms", "p99 ms"]);
    let (server, desk) = (blueprint::full(), Desk::default());
    for count in [100, DOCUMENTS] {
        documents::write(dir.path(), count);
        let (sources, queries) = (Sources::read(Some(dir.path()), None), documents::queries());
        assert_eq!(sources.library.count(false), count);
        let time = |text: &String| timed(|| assemble(&Brief::new(&server, &desk, text, Surface::Chat, 0), &sources));
        line(&format!("{count} documents"), &percentiles(queries.iter().cycle().take(1000).map(time)));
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
    line(&format!("{} acknowledgements while indexing", times.len()), &percentiles(times));
}

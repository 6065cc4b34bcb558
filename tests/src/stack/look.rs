//! Looking on: the server, Discord's request log, the ledger and the logs.

use std::fs;

use fastclock_ledger::{Folder, Ledger, Reader, Sizes};
use isosceles_shared::DirectiveId;
use isosceles_shared::event::{Event, Origin, Record, StepResult};
use serde_json::Value;

use super::{Stack, list, text};

const LOG_LINES: usize = 40;

impl Stack {
    /// The server as `tree --json` prints it.
    pub fn tree(&self) -> Value {
        self.get("tree")
    }

    /// For each category with this name, the names of its channels.
    pub fn categories(&self, name: &str) -> Vec<Vec<String>> {
        let found = list(self.tree()["categories"].take()).into_iter().filter(|category| category["name"] == name);
        found
            .map(|mut category| {
                list(category["channels"].take()).iter().map(|channel| text(&channel["name"])).collect()
            })
            .collect()
    }

    /// `id`, `bot`, `cockpit`, `operator_role`, `people`, and in Discord's JSON `channels`, `roles`, `commands` and
    /// `audit_log`, `threads` and `events`, and also `pins` and `second_bot`, with nothing hidden.
    pub fn guild(&self) -> Value {
        self.get("guild")
    }

    pub fn channels_named(&self, name: &str) -> Vec<Value> {
        list(self.guild()["channels"].take()).into_iter().filter(|channel| channel["name"] == name).collect()
    }

    pub fn roles_named(&self, name: &str) -> Vec<Value> {
        list(self.guild()["roles"].take()).into_iter().filter(|role| role["name"] == name).collect()
    }

    /// Every REST request: `at_us`, `method`, `path`, `query`, `reason`, `body`, `files`, `applied`, `faulted`,
    /// `status`, `response`, `bot` (`first` or `second`) and, after a write, `member_sees` (names by id).
    pub fn requests(&self) -> Vec<Value> {
        list(self.get("requests"))
    }

    /// The requests to create a channel or a role, whether or not they were applied.
    pub fn creates(&self) -> Vec<Value> {
        let is_create = |request: &Value| {
            let path = text(&request["path"]);
            request["method"] == "POST" && (path.ends_with("/channels") || path.ends_with("/roles"))
        };
        self.requests().into_iter().filter(is_create).collect()
    }

    /// Every command and click: `id`, `by`, `command`, `at_us`, `ack_type`, `missed`, and `ack_us`, the microseconds
    /// from the dispatch to the callback.
    pub fn interactions(&self) -> Vec<Value> {
        list(self.get("interactions"))
    }

    /// `dir`, `token`, `nats_url`, `processes`, `gateway` (`connected`, `identifies`, `resumes`) and `bus`.
    pub fn status(&self) -> Value {
        self.get("status")
    }

    /// The ledger's entries, without a last line that is still being written.
    pub fn ledger(&self) -> Vec<Value> {
        let lines = self.ledger_text();
        let whole = lines.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole.map(|line| serde_json::from_str(line).expect("a ledger line is JSON")).collect()
    }

    /// The ledger's entries of one kind, such as `step_intent`.
    pub fn events(&self, event: &str) -> Vec<Value> {
        self.ledger().into_iter().filter(|entry| entry["event"] == event).collect()
    }

    /// While fastclock is down, adds about this many entries: the newest directive again and again, a minute apart and
    /// with other ids. Segments are full at `segment_bytes`.
    pub fn lengthen_ledger(&self, entries: u64, segment_bytes: u64) {
        let (dir, mut story) = (self.dir.join("ledger"), Vec::<Record>::new());
        let read = Reader::open(&dir).expect("a ledger").verify(|entry| {
            story.retain(|earlier| earlier.directive == entry.record.directive);
            story.push(entry.record);
        });
        read.expect("a sound ledger");
        let (folder, sizes) = (Folder::lock(&dir).expect("the lock"), Sizes { segment: segment_bytes, snapshot: 0 });
        let (mut ledger, ()) = Ledger::open(folder, sizes, 0, drop).expect("a sound ledger");
        let copies: Vec<_> = (1..=entries.div_ceil(story.len() as u64)).collect();
        let copy = |nth: u64, Record { at, directive, mut event }| {
            match &mut event {
                Event::Accepted { interaction, .. } | Event::Gate { origin: Origin { interaction, .. }, .. } => {
                    interaction.0 -= nth << 32;
                }
                Event::StepResult { result: StepResult::Created(thing), .. } => thing.id.0 -= nth << 32,
                _ => {}
            }
            let directive = directive.map(|id: DirectiveId| DirectiveId(id.0 + nth));
            Record { at: at - (copies.len() as u64 - nth) * 60_000, directive, event }
        };
        for batch in copies.chunks(50) {
            let records = batch.iter().flat_map(|nth| story.iter().map(|record| copy(*nth, record.clone())));
            ledger.append(&records.collect::<Vec<_>>()).expect("room on the disk");
        }
    }

    /// A part's resident set, in MiB.
    pub fn memory(&self, part: &str) -> f64 {
        super::memory(self.pid(part).expect("the part runs"))
    }

    /// What a clock that was given `http.listen` serves at `/metrics`.
    pub fn metrics(&self, part: &str) -> String {
        let log = self.log(part);
        let address = log.rsplit("address=").next().and_then(|rest| rest.split_whitespace().next());
        let response = self.http.get(format!("http://{}/metrics", address.expect("a listener"))).call();
        response.and_then(|mut response| response.body_mut().read_to_string()).expect("metrics")
    }

    /// All that a part has logged, over all its starts.
    pub fn log(&self, part: &str) -> String {
        fs::read_to_string(self.dir.join(format!("logs/{part}.log"))).unwrap_or_default()
    }

    /// What `up` has printed, on standard output and then on standard error.
    pub fn printed(&self) -> String {
        ["up.out", "up.err"].map(|name| fs::read_to_string(self.scratch.path().join(name)).unwrap_or_default()).concat()
    }

    fn ledger_text(&self) -> String {
        let paths = fs::read_dir(self.dir.join("ledger")).into_iter().flatten().flatten().map(|file| file.path());
        let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|end| end == "jsonl")).collect();
        paths.sort();
        paths.iter().map(|path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()).collect()
    }

    /// This runs during a panic, so it must not cause another.
    pub(super) fn print_logs(&self) {
        let lines = |path: &str, line: fn(&Value) -> Option<String>| {
            let found = super::answer(self.http.get(format!("{}/control/{path}", self.url)).call()).unwrap_or_default();
            found.as_array().into_iter().flatten().filter_map(line).collect::<Vec<_>>().join("\n")
        };
        let refused = lines("requests", |request| {
            let failed = request["status"].as_u64().is_none_or(|status| status >= 400);
            failed.then(|| {
                format!("{} {} → {} {}", request["method"], request["path"], request["status"], request["response"])
            })
        });
        let sections = [
            ("up", self.printed()),
            ("fastclock", self.log("fastclock")),
            ("slowclock", self.log("slowclock")),
            ("ledger", self.ledger_text()),
            ("failed requests", refused),
            ("messages", lines("history", |message| message["text"].as_str().map(|text| format!("· {text}")))),
        ];
        for (name, text) in sections {
            let lines: Vec<_> = text.lines().collect();
            eprintln!("──── {name}\n{}", lines[lines.len().saturating_sub(LOG_LINES)..].join("\n"));
        }
    }
}

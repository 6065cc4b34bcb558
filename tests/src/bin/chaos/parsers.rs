//! Sound input, damaged at random, for each parser that we wrote. None may panic, and what it takes has to make sense.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};

use fastclock_context::Sources;
use fastclock_core::{Button, TalkButton, look_up, split};
use fastrand::Rng;
use isosceles_runtime::Config;
use isosceles_shared::{Kind, Name, Server, When, Words, Zone, sample, slug};
use isosceles_tests::stack::{binaries, clean_command};
use serde_json::{Value, json};

use crate::row;

const NOW: u64 = 1_800_000_000_000;
/// What means something to one parser or another.
const PIECES: &str = "\n|\r\n|\t| |\"|'|“|”|`|```|\\|\\u|\\ud83d|{|}|[|]|(|)|<|>|<#|<@&|<@!|#|@|:|,|;|-|---|.|..|*|&a|*a|$|${|\
                      {name}|{1..9}|0|-1|24:00|31|4294967296|18446744073709551615|é|İ|ß|雑|👨‍👩‍👧|\u{feff}|\u{200b}|\0|├── |\
                      null|<think>|</think>|every |in |last|$ref";
const BLUEPRINTS: [&str; 4] = [
    "roles:\n  - {name: Mods, color: \"#e67e22\", permissions: [pin_messages]}\ncategories:\n  - name: Staff\n    \
     private_to: [Mods]\n    channels:\n      - mod-chat\n      - {name: Office, id: 922337203685477580, kind: voice, slowmode: 5}\n",
    "INFO\n├── #rules (read-only; slowmode 5 s) - Read it\n└── news (announcement)\n## Staff (private to Mods)\n1. \
     **chat**\nRoles: Mods, Guests\n",
    r#"{"serialized_source_guild":{"roles":[{"id":0,"name":"@everyone","permissions":"1024"}],"channels":[{"id":1,"type":4,"name":"A"},{"id":2,"type":0,"name":"b","parent_id":1,"permission_overwrites":[{"id":0,"type":0,"allow":"0","deny":"1024"}]}]}}"#,
    include_str!("../../../servers/studio.json"),
];
const TIMES: [&str; 6] = [
    "in 90 minutes",
    "every 6 hours",
    "every monday,friday 17:00",
    "2031-05-03 9:30pm",
    "every last 02:30",
    "tomorrow",
];
const WORDS: [&str; 2] = [
    "move <#103> and #🍜┃food to \"The Hall\", tell @Staff <@&102> <@7> “so” https://discord.com/channels/1/2/3",
    "approve:12:1588936090796949504:3 talk:stop:15 ```rust\nfn main() {}\n```",
];
const DOCUMENTS: [&str; 2] = [
    include_str!("../../../../examples/context/documents/devlogs/2026-12-18-tides.md"),
    "+++\ntitle = \"Tides\"\ndate = 2026-12-18\npublic = true\n+++\n# Tides\n\nText with [a link](x).\n",
];
const SERVERS: &str = r#"{"mcpServers": {"Git": {"command": "git", "args": ["${HOME:-/}", "$${x}"], // note
"env": {"A": "${NOTHING_OF_THE_KIND:-b}"},}, "web": {"url": "https://tools.example/mcp", "headers": {"K": "v"}}}}"#;
const SCHEMA: &str = r##"{"type":"object","properties":{"a":{"$ref":"#/$defs/a"},"b":{"anyOf":[{"enum":[1,"x"]},{"type":["array","null"],"items":{"$ref":"#"}}]}},"required":["a"],"$defs":{"a":{"type":"string"}}}"##;

struct Bench {
    random: Rng,
    server: Server,
    dir: tempfile::TempDir,
    /// `slowclock prompt`, which reads answers and tools' schemas as a worker does.
    slowclock: (ChildStdin, BufReader<ChildStdout>),
    answers: Vec<String>,
}

/// Gives whether the parser took the input.
type Trial = fn(&mut Bench) -> bool;

pub fn run(seeds: impl Iterator<Item = u64>) -> bool {
    let trials: [(&str, Trial); 7] = [
        ("blueprints: YAML, outline, template, JSON", Bench::blueprint),
        ("times", Bench::time),
        ("messages, names and buttons", Bench::words),
        ("documents and the ecosystem map", Bench::sources),
        ("mcpServers files", Bench::servers),
        ("ledgers", Bench::ledger),
        ("a model's answers, and tools' schemas", Bench::answer),
    ];
    let mut command = clean_command(&binaries().join("slowclock"));
    let mut child = command.arg("prompt").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("slowclock runs");
    let slowclock = (child.stdin.take().expect("a pipe"), BufReader::new(child.stdout.take().expect("a pipe")));
    let answer = |line| serde_json::from_str::<Value>(line).expect("JSON")["answer"].to_string();
    let answers = include_str!("../../../eval/answers.jsonl").lines().map(answer).collect();
    let (mut server, dir) = (sample::server(), tempfile::tempdir().expect("a temporary folder"));
    server.add_role("Staff");
    ["general", "🍜┃food"].into_iter().for_each(|name| _ = server.add(name, Kind::Text, None));
    let (mut bench, mut taken, mut runs) = (Bench { random: Rng::new(), server, dir, slowclock, answers }, [0; 7], 0);
    for seed in seeds {
        bench.random.seed(seed);
        taken.iter_mut().zip(trials).for_each(|(taken, (_, trial))| *taken += u64::from(trial(&mut bench)));
        runs += 1;
    }
    drop(bench);
    println!("\nParsers: {runs} inputs for each, and no fault. How many were taken, and not refused:");
    trials.iter().zip(taken).for_each(|((name, _), taken)| row(name, taken));
    child.wait().is_ok_and(|exit| exit.success())
}

impl Bench {
    fn damaged(&mut self, sound: &[impl AsRef<str>]) -> Vec<u8> {
        let (random, pieces) = (&mut self.random, PIECES.split('|').collect::<Vec<_>>());
        let mut bytes = sound[random.usize(..sound.len())].as_ref().as_bytes().to_vec();
        for _ in 0..random.usize(1..5) {
            let start = random.usize(..=bytes.len());
            let end = bytes.len().min(start + [0, 0, 1, 2, 5, 40][random.usize(..6)]);
            let piece = pieces[random.usize(..pieces.len())].as_bytes();
            let with = match random.u8(..16) {
                0 => vec![random.u8(..)],
                1 => piece.repeat(random.usize(..300)),
                2..5 => bytes[start..end].repeat(random.usize(..4)),
                _ => piece.to_vec(),
            };
            bytes.splice(start..end, with);
        }
        bytes
    }

    fn text(&mut self, sound: &[impl AsRef<str>]) -> String {
        String::from_utf8_lossy(&self.damaged(sound)).into_owned()
    }

    fn file(&mut self, name: &str, sound: &[&str]) -> std::path::PathBuf {
        let path = self.dir.path().join(name);
        fs::write(&path, self.damaged(sound)).expect("room on the disk");
        path
    }

    fn blueprint(&mut self) -> bool {
        let Ok(blueprint) = fastclock_blueprint::read("", &self.damaged(&BLUEPRINTS)) else { return false };
        let written = fastclock_blueprint::write(&blueprint);
        let again = fastclock_blueprint::read("", written.as_bytes()).map(|it| it.entries().count());
        assert_eq!(again, Ok(blueprint.entries().count()), "{written}");
        // The ledger keeps it.
        assert_eq!(serde_json::from_value(json!(blueprint)).ok(), Some(blueprint));
        true
    }

    fn time(&mut self) -> bool {
        let (typed, zone) = (self.text(&TIMES), Zone::named("Europe/Berlin").expect("a zone"));
        let Ok(when) = When::parse(&typed, NOW, &zone) else { return false };
        let runs: Vec<_> = [NOW].into_iter().chain(when.runs(NOW, &zone).take(3)).collect();
        assert!(runs.is_sorted_by(|a, b| a < b) && !when.tell(&zone).is_empty(), "{typed}: {runs:?}");
        true
    }

    fn words(&mut self) -> bool {
        let typed = self.text(&WORDS);
        Words::read(&typed, &self.server);
        look_up(&self.server, &typed);
        Name::new(slug(&typed)).key();
        assert!(split(&typed, 50).iter().all(|part| part.chars().count() <= 50), "{typed:?}");
        for word in typed.split(' ') {
            Button::parse(word).inspect(|it| assert_eq!(Button::parse(&it.custom_id()), Some(*it)));
            TalkButton::parse(word).inspect(|it| assert_eq!(TalkButton::parse(&it.custom_id()), Some(*it)));
        }
        true
    }

    fn sources(&mut self) -> bool {
        self.file("tides.md", &DOCUMENTS);
        let map = self.file("map.toml", &[include_str!("../../../../examples/context/ecosystem.toml")]);
        let (query, sources) = (self.text(&["the tides"]), Sources::read(Some(self.dir.path()), Some(&map)));
        assert!(sources.library.search(&query, false, 3).iter().all(|found| found.handle == "tides.md"));
        assert!(sources.ecosystem.relevant(&query, true, 99).len() <= sources.ecosystem.count(true));
        sources.library.count(false) > 0
    }

    fn servers(&mut self) -> bool {
        let (servers, settings) = (self.file("mcp.json", &[SERVERS]), self.dir.path().join("isosceles.toml"));
        fs::write(&settings, format!("tools.file = {}", json!(servers))).expect("room on the disk");
        Config::load(Some(&settings)).is_ok_and(|config| config.tool_servers().is_ok())
    }

    /// Whatever is read of a damaged ledger is a start of the sound one.
    fn ledger(&mut self) -> bool {
        let sound: String = include_str!("../../../ledgers/v1.jsonl").split_inclusive('\n').take(8).collect();
        let [mut expected, mut read] = [Vec::new(), Vec::new()];
        fastclock_ledger::scan(sound.as_bytes(), |entry| expected.push(entry.record)).expect("the sample is sound");
        let is_taken = fastclock_ledger::scan(&self.damaged(&[&sound])[..], |entry| read.push(entry.record)).is_ok();
        assert!(expected.starts_with(&read));
        is_taken
    }

    fn answer(&mut self) -> bool {
        let sound = self.answers[self.random.usize(..self.answers.len())].clone();
        let (output, schema, text) = (self.text(&[sound]), self.text(&[SCHEMA]), self.text(&WORDS));
        let tool = json!({"kind": {"tool": {"name": "ops.read_log", "schema": schema}}});
        let question = json!({"context": {"text": text, "surface": 2, "items": [tool]}, "output": output});
        let (input, answers) = &mut self.slowclock;
        let mut line = String::new();
        input
            .write_all(format!("{question}\n").as_bytes())
            .and_then(|()| answers.read_line(&mut line))
            .expect("a pipe");
        let read: Value = serde_json::from_str(&line).unwrap_or_else(|_| panic!("slowclock died of {question}"));
        !read["proposal"].is_null()
    }
}

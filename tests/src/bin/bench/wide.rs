//! Every command, button and verb, where all is small and where all is large.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use fastclock_ledger::Sizes;
use isosceles_tests::model::{Model, Reply, clarify_with, converse, inside, plan};
use isosceles_tests::stack::{Answer, Stack, binaries};
use serde_json::{Value, json};

use crate::peer::time_to_ready;
use crate::{PARTS, REPLY, documents, heading, line, median, now, router, timed};

const ROUNDS: usize = 5;
/// Looking for an answer is work for the sandbox, so it is put off.
const QUIET: Duration = Duration::from_millis(30);

struct Size {
    channels: usize,
    servers: usize,
    documents: usize,
    /// Beyond the toolbox's own 13.
    tools: usize,
    entries: u64,
}

/// Each name with its times, in the order in which they first came.
#[derive(Default)]
struct Times(Vec<(String, Vec<f64>)>);

impl Times {
    fn add(&mut self, name: &str, time: f64) {
        match self.0.iter_mut().find(|(known, _)| known == name) {
            Some((_, times)) => times.push(time),
            None => self.0.push((name.to_owned(), vec![time])),
        }
    }
}

pub fn run(entries: u64) {
    let small = measure(&Size { channels: 10, servers: 1, documents: 100, tools: 5, entries: 1000 });
    // A few short of Discord's 500, to leave room for what the commands make.
    let large = measure(&Size { channels: 480, servers: 1000, documents: 10_000, tools: 487, entries });
    heading("Until the finished answer, ms", &["small", "large"]);
    for ((name, small), (_, large)) in small.0.into_iter().zip(large.0) {
        line(&name, &[median(small), median(large)]);
    }
}

fn layout(channels: usize) -> Value {
    let rooms = |wing: usize| (0..23.min(channels - 1)).map(move |room| json!({"name": format!("room-{wing}-{room}")}));
    let wing = |wing| json!({"name": format!("Wing {wing}"), "channels": rooms(wing).collect::<Value>()});
    json!({"name": "Big", "categories": (0..channels.div_ceil(24)).map(wing).collect::<Value>()})
}

fn script(directive: &str) -> Reply {
    match directive.split(' ').collect::<Vec<_>>()[..] {
        ["add", name, ..] => plan([inside("Wing 0", &[name])]),
        ["delete", name] => plan([json!({"delete": name})]),
        ["vague"] => clarify_with("Which?", &["anything new?", "nothing"]),
        ["garble"] => Reply::raw("no JSON"),
        _ => converse(REPLY),
    }
}

fn measure(size: &Size) -> Times {
    eprintln!("Setting up {} servers, {} documents and {} entries", size.servers, size.documents, size.entries);
    let (dir, model) = (tempfile::tempdir().expect("a folder"), Model::routed(router, |call| script(&call.directive)));
    let (server, documents) = (dir.path().join("server.json"), dir.path().join("documents"));
    fs::write(&server, layout(size.channels).to_string()).expect("a file");
    documents::write(&documents, size.documents);
    let stack = (Stack::builder().model(&model.url()).server(server).no_rate_limits().unaudited())
        .deadline(Duration::from_secs(1800))
        .env("ISOSCELES_CONTEXT__DOCUMENTS", &documents)
        .env("ISOSCELES_TOOLS__SERVERS__BOX__COMMAND", binaries().join("toolbox"))
        .env("ISOSCELES_TOOLS__SERVERS__BOX__ARGS", format!("--many {}", size.tools))
        .env("ISOSCELES_TOOLS__SERVERS__BOX__READ_ONLY", "echo")
        .start();
    stack.say("operator", "/scaffold add #oldest to Wing 0");
    stack.say("operator", "/scaffold add #repeated to Wing 0");
    stack.wait_for("the cards", || stack.events("reported").len() == 3);
    stack.kill("fastclock");
    stack.lengthen_ledger(size.entries, Sizes::default().segment);
    (1..size.servers).for_each(|_| drop(stack.post("servers", json!({"layout": layout(24), "owner": "operator"}))));

    let (mut times, began) = (Times::default(), now());
    stack.spawn("fastclock");
    let ready = stack.wait_some("its login", || time_to_ready(&stack, began));
    times.add("Start to READY, without a snapshot", ready);
    wait_until_at_rest(&stack);
    for round in 0..ROUNDS {
        commands(&stack, round, &mut times);
    }
    PARTS.iter().for_each(|part| times.add(&format!("Memory of {part}, MiB"), stack.memory(part)));
    verbs(&stack, dir.path(), &mut times);
    times
}

/// Documents and the ledger are indexed in the background.
fn wait_until_at_rest(stack: &Stack) {
    let stat = format!("/proc/{}/stat", stack.pid("fastclock").expect("fastclock runs"));
    let ticks = || -> u64 {
        fs::read_to_string(&stat).expect("Linux").split(' ').skip(13).take(2).flat_map(str::parse::<u64>).sum()
    };
    stack.wait_for("fastclock to rest", || {
        let before = ticks();
        sleep(Duration::from_secs(2));
        ticks() - before < 20
    });
}

fn commands(stack: &Stack, round: usize, times: &mut Times) {
    // The words that are expected show that the right thing was timed.
    let mut time = |name: &str, expected: &str, send: &dyn Fn() -> String| -> Answer {
        let began = now();
        let id = send();
        sleep(QUIET);
        let answer = stack.finish(&id);
        let time = answer.messages.iter().map(|it| it.at_us).max().expect("an answer") as f64 / 1000.0 - began;
        times.add(name, unless_wrong(time, name, (!answer.text().contains(expected)).then(|| answer.text())));
        answer
    };
    let name = format!("new-{round}");
    for (label, words, expected) in ACTS {
        let words = words.replace("NAME", &name);
        time(if label.is_empty() { &words } else { label }, expected, &|| match words.strip_prefix('[') {
            Some(_) => stack.send_click("operator", &words),
            None => stack.send("operator", &words),
        });
    }
    time("A member's question", REPLY, &|| stack.send_mention("member", None, "what is new?"));
    let exported = time("/export", "", &|| stack.send("operator", "/export"));
    let (file, text) = stack.files(exported.message()).remove(0);
    time("/apply", "Nothing to do", &|| stack.send_with("operator", "/apply", &[], Some((&file, text.as_bytes()))));
    times.add("Autocomplete of /tool", timed(|| assert!(!stack.suggest("operator", "/tool name:echo").is_empty())));
}

/// A label if the words are none, what is sent or pressed, and some of the answer. Each round ends where it began.
const ACTS: [(&str, &str, &str); 34] = [
    ("/scaffold, one step", "/scaffold add #NAME to Wing 0", "Created 1"),
    ("", "[Undo]", "[Approve]"),
    ("", "[Reject]", "Not approved"),
    ("/scaffold, to a proposal", "/scaffold delete #NAME", "[Approve]"),
    ("", "/approvals", "new-"),
    ("", "[Archive instead]", "[Approve]"),
    ("", "[Reject]", "Not approved"),
    ("", "/undo", "[Approve]"),
    ("", "[Approve]", "Done"),
    ("A mention, to a preview", "add #NAME to Wing 0", "[Apply]"),
    ("", "[Cancel]", "Cancelled"),
    ("A mention, to a preview", "add #NAME to Wing 0", "[Apply]"),
    ("", "[Apply]", "Created 1"),
    ("/scaffold, to a rejection", "/scaffold garble", "[Retry]"),
    ("", "[Retry]", "[Retry]"),
    ("A mention, to a question", "vague", "Which?"),
    ("A choice", "[anything new?]", REPLY),
    ("/ask", "/ask what is new?", REPLY),
    ("/feedback", "/feedback rating:good", ""),
    ("/post", "/post channel:room-0-0 text:Hello NAME", "Done"),
    ("/task", "/task title:Paint NAME", "Paint"),
    ("/schedule", "/schedule when:in 2 hours remind:NAME", "new-"),
    ("/tool", r#"/tool box.echo {"text":"hi"}"#, "Done"),
    ("", "/tools", "box.append"),
    ("", "/history", "Paint"),
    ("/why, on the oldest entry", "/why #oldest", "add #oldest"),
    ("/access", "/access #oldest", "oldest"),
    ("", "/autonomy", "ask"),
    ("", "/memory", ""),
    ("", "/competence", "scripted-model"),
    ("", "/status", "indexed"),
    ("", "/setup", "cockpit"),
    ("/undo, of the oldest entry", "/undo 2", "[Approve]"),
    ("", "[Reject]", "Not approved"),
];

/// The time of a wrong answer is no figure, and the others took too long to be given up for it.
fn unless_wrong(time: f64, name: &str, wrong: Option<String>) -> f64 {
    wrong.inspect(|answer| eprintln!("{name} went wrong:\n{answer}")).map_or(time, |_| f64::NAN)
}

fn verbs(stack: &Stack, dir: &Path, times: &mut Times) {
    let (guild, blueprint) = (stack.guild()["id"].take(), dir.join("server.yaml"));
    let run = |verb: &str, more: &str| {
        eprintln!("{verb}");
        let more = more.replace("DIR", &dir.to_string_lossy()).replace("ID", guild.as_str().expect("an id"));
        let mut command = stack.clock(format!("{verb} {more}").trim());
        let mut output = None;
        let time = timed(|| output = command.stderr(Stdio::piped()).output().ok());
        let output = output.expect("it runs");
        // Servers that are not set up are faults to a doctor.
        let has_failed = !output.status.success() && !verb.ends_with("doctor");
        let complaint = has_failed.then(|| String::from_utf8_lossy(&output.stderr).into_owned());
        (unless_wrong(time, verb, complaint), output.stdout)
    };
    let (time, text) = run("fastclock blueprint export", "--server ID");
    times.add("fastclock blueprint export", time);
    fs::write(blueprint, text).expect("a file");
    for (verb, more) in [
        ("fastclock blueprint check", "DIR/server.yaml"),
        ("fastclock blueprint diff", "DIR/server.yaml --server ID"),
        ("fastclock invite", ""),
        ("fastclock doctor", ""),
        ("fastclock ledger tail", ""),
        ("fastclock ledger show", "2"),
        ("fastclock ledger verify", ""),
        ("fastclock report", "--html DIR/report.html"),
        ("fastclock ledger export", "DIR/training --since 1d"),
        ("fastclock ledger backup", "DIR/backup"),
    ] {
        times.add(verb, run(verb, more).0);
    }
    stack.kill("fastclock");
    times.add("fastclock ledger repair", run("fastclock ledger repair", "").0);
    times.add("fastclock ledger restore", run("fastclock ledger restore", "DIR/backup").0);
}

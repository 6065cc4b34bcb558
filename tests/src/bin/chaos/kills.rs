//! SIGKILL at random moments, while operators create, rename, post, delete and chat.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread::{scope, sleep};
use std::time::Duration;

use isosceles_tests::model::{Model, loose, plan};
use isosceles_tests::stack::{Effect, Stack, audit};
use serde_json::{Value, json};

use crate::row;

/// Each round has a new sandbox, since fastclock slows its logins down after 50 in a day.
const ROUND: u64 = 100;
const ROUNDS_AT_ONCE: usize = 3;
const PACE: Duration = Duration::from_millis(500);
/// Of Discord's writes and of the model. Without it, hardly any kill would interrupt one.
const LATENCY_MS: u64 = 120;
const INTERRUPTED: &str = "Discord steps that a kill interrupted";
const UNKNOWN: &str = "of those, ended as unknown";

type Figures = BTreeMap<(u8, &'static str), usize>;

/// The auditor panics at a broken promise.
pub fn run(count: u64) -> bool {
    let (next, mut figures) = (AtomicU64::new(0), Figures::new());
    let work = || {
        let firsts = std::iter::repeat_with(|| next.fetch_add(ROUND, Relaxed)).take_while(|first| *first < count);
        firsts.map(|first| round(first, ROUND.min(count - first))).collect::<Vec<_>>()
    };
    let rounds = scope(|scope| [(); ROUNDS_AT_ONCE].map(|()| scope.spawn(work)).map(|it| it.join().expect("a round")));
    rounds.into_iter().flatten().flatten().for_each(|(what, count)| *figures.entry(what).or_default() += count);
    println!("\nKills: {count}, with no broken promise");
    figures.iter().for_each(|((_, what), count)| row(what, count));
    let figure = |wanted| figures.iter().find(|((_, what), _)| *what == wanted).map_or(0, |(_, count)| *count);
    100 * figure(UNKNOWN) <= figure(INTERRUPTED)
}

fn round(seed: u64, kills: u64) -> Figures {
    let model = Model::start(|text| match text.split(' ').collect::<Vec<_>>()[..] {
        ["rename", old, new] => plan([json!({"rename": old, "to": new})]),
        ["delete", name] => plan([json!({"delete": name})]),
        ref words => plan([loose(&words[1..])]),
    });
    model.set_delay(Duration::from_millis(LATENCY_MS));
    let builder = Stack::builder().model(&model.url()).no_rate_limits().deadline(Duration::from_secs(180));
    let stack = builder
        .env("ISOSCELES_LIMITS__SETTLE_SECONDS", "1")
        .env("ISOSCELES_LIMITS__CREATES_PER_MINUTE", "1000")
        .start();
    let general = stack.channels_named("general")[0]["id"].as_str().expect("an id").to_owned();
    let post = format!("POST /channels/{general}/messages");
    for route in ["POST /guilds/*/channels", "PATCH /channels/*", "DELETE /channels/*", &post] {
        stack.fault_times(route, 1, u64::MAX, Effect::Slow { millis: LATENCY_MS });
    }

    let (over, mut random) = (AtomicBool::new(false), fastrand::Rng::with_seed(seed));
    let (mut figures, mut deaths) = (Figures::new(), Vec::new());
    let commands = scope(|scope| {
        let operators = scope.spawn(|| direct(&stack, &over));
        for kill in 0..kills {
            sleep(Duration::from_millis(random.u64(..1500)));
            let (part, what) = match kill % 9 {
                0 | 2 | 4 | 6 => ("fastclock", "kills of fastclock"),
                1 | 5 | 8 => ("slowclock", "kills of slowclock"),
                _ => ("nats", "kills of NATS"),
            };
            stack.kill(part);
            deaths.extend((part == "fastclock").then(jiff::Timestamp::now));
            *figures.entry((0, what)).or_default() += 1;
            stack.start(part);
        }
        over.store(true, Relaxed);
        operators.join().expect("the operators")
    });
    stack.wait_for("every accepted directive to show its outcome", || {
        click(&stack);
        sleep(PACE);
        stack.events("accepted").len() == stack.events("reported").len()
    });
    assert!(stack.say("operator", "/scaffold make afresh").text().contains("Done"), "it has not recovered");
    audit::check(&stack);
    check_apart_from_the_ledger(&stack);
    eprintln!("kills {} to {} are through", seed + 1, seed + kills);
    figures.extend(count(&stack, &commands, &deaths));
    figures
}

/// Gives the ids of the commands.
fn direct(stack: &Stack, over: &AtomicBool) -> HashSet<String> {
    let mut commands = HashSet::new();
    for turn in (0u64..).take_while(|_| !over.load(Relaxed)) {
        let (n, earlier) = (turn / 5, (turn / 5).saturating_sub(3));
        let words = match turn % 5 {
            0 => format!("/scaffold make a{n} b{n}"),
            1 => format!("/post channel:general text:number {n}"),
            2 => format!("/scaffold rename a{earlier} z{earlier}"),
            3 => format!("/scaffold delete b{earlier}"),
            _ => format!("make c{n}"),
        };
        let id = stack.send("operator", &words);
        commands.extend(words.starts_with('/').then_some(id));
        click(stack);
        sleep(PACE);
    }
    commands
}

fn click(stack: &Stack) {
    for label in ["Approve", "Apply", "Skip"] {
        // There may be no such button.
        drop(stack.try_post("click", json!({"as": "operator", "label": label})));
    }
}

/// Each name and each text is asked for once, and each card ends finished.
fn check_apart_from_the_ledger(stack: &Stack) {
    let mut made = HashSet::new();
    for write in audit::writes(stack).iter().filter(|it| it["applied"] == true && it["method"] == "POST") {
        assert!(
            made.insert([&write["body"]["name"], &write["body"]["content"]].map(Value::to_string)),
            "twice: {write}"
        );
    }
    let cards: HashMap<_, _> = stack.history().into_iter().filter_map(|it| Some((it.nonce?, it.unfinished))).collect();
    for accepted in stack.events("accepted") {
        assert_eq!(
            accepted["interaction"].as_str().and_then(|id| cards.get(id)),
            Some(&false),
            "no outcome: {accepted}"
        );
    }
}

fn count(stack: &Stack, commands: &HashSet<String>, deaths: &[jiff::Timestamp]) -> Figures {
    let ledger = stack.ledger();
    let at = |entry: &Value| entry["at"].as_str().and_then(|at| at.parse::<jiff::Timestamp>().ok()).expect("a time");
    let mut interrupted = Vec::new();
    for (index, intent) in ledger.iter().enumerate().filter(|(_, entry)| entry["event"] == "step_intent") {
        let ends_it = |it: &&Value| it["event"] == "step_result" && it["directive"] == intent["directive"];
        let result = ledger[index..].iter().find(ends_it).expect("the auditor has seen to that");
        interrupted.extend(
            deaths.iter().any(|death| at(intent) <= *death && *death < at(result)).then_some(&result["result"]),
        );
    }
    let ended = |results: &[&str]| interrupted.iter().filter(|it| results.iter().any(|result| **it == result)).count();
    let accepted: HashSet<_> = stack.events("accepted").iter().map(|it| it["interaction"].clone()).collect();
    let sent = stack.interactions().into_iter().filter(|it| it["id"].as_str().is_some_and(|id| commands.contains(id)));
    let (unheard, acknowledged): (Vec<_>, Vec<_>) = sent.partition(|it| it["ack_type"].is_null());
    let effects: Vec<_> = audit::writes(stack).into_iter().filter(|it| it["applied"] == true).collect();
    let rows = [
        ("accepted directives, each with an outcome", accepted.len()),
        ("effects, each once and after its intent", effects.len()),
        ("of those, consequential and approved", effects.iter().filter(|it| audit::is_consequential(it)).count()),
        (INTERRUPTED, interrupted.len()),
        ("of those, found done", ended(&["recovered", "changed"])),
        ("of those, found not done", ended(&["not_applied"])),
        (UNKNOWN, ended(&["unknown"])),
        ("commands that were never acknowledged", unheard.len()),
        (
            "commands acknowledged but never accepted",
            acknowledged.iter().filter(|it| !accepted.contains(&it["id"])).count(),
        ),
    ];
    (1..).zip(rows).map(|(place, (what, count))| ((place, what), count)).collect()
}

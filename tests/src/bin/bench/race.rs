//! Us, a bare discord.py bot and nanobot, each on a sandbox of its own, one after another.

use std::process::Command;
use std::sync::mpsc;
use std::thread::sleep;
use std::time::Duration;

use isosceles_tests::model::{Call, Model, Reply};
use isosceles_tests::stack::Stack;
use serde_json::{Value, json};

use crate::clocks::acknowledgements;
use crate::peer;
use crate::target::Row;
use crate::target::Target::{AtLeast, AtMost};
use crate::{BURST, PARTS, REPLY, agent, community, floor, heading, line, median, millis, percentiles};
use crate::{router, script};

const BARE: &str = "discord.py";
const NANOBOT: &str = "nanobot";
const DIRECTIVE: &str = "a devlog wing for the Diametric series with #general, #devlog, #discussion";
const ROUNDS: usize = 3;
/// Over which nanobot's directives are spread. It sends a channel's whole history with each.
const ROOMS: usize = 50;
const CHATTER: usize = 5000;
const MENTIONS: usize = 41;
/// Looking for a reply is work for the sandbox, so it is put off.
const QUIET: Duration = Duration::from_millis(40);
/// nanobot folds a message into the turn before, if that has not quite ended.
const BETWEEN_TURNS: Duration = Duration::from_millis(200);
/// For what a bot still loads after it has logged in.
const SETTLING: Duration = Duration::from_secs(3);
const IDLE_MIB_MAX: f64 = 37.0;

pub fn run() -> Vec<Row> {
    if peer::is_isolated() { gateways().into_iter().chain(agents()).collect() } else { peer::in_isolation() }
}

fn gateways() -> Vec<Row> {
    const MEASURES: [&str; 5] = [
        "Acknowledgement, idle, p50 ms",
        "Acknowledgement, idle, p99 ms",
        "Acknowledgement in a burst of 1,000, p50 ms",
        "Acknowledgement in a burst of 1,000, p99 ms",
        "Plain messages a second",
    ];
    let model = Model::routed(router, script);
    let ours = || gateway(&agent(&model).start());
    let bare = || {
        let stack = community().no_agent().start();
        let _bot = peer::log_in(&stack, &mut peer::command("bare", &stack, ""));
        stack.wait_for("its command", || stack.guild()["commands"][0].is_object());
        gateway(&stack)
    };
    let floor = || {
        let stack = community().no_agent().start();
        floor::start(&stack);
        gateway(&stack)
    };
    // In turns, so that a bad moment of the machine's is not one bot's alone.
    let round = |round| {
        eprintln!("Gateways, round {round} of {ROUNDS}");
        [ours(), bare(), floor()]
    };
    let rounds: Vec<_> = (1..=ROUNDS).map(round).collect();
    heading("Medians of the rounds", &["ours", BARE, "floor"]);
    let row = |(index, measure): (usize, &str)| {
        let [ours, bare, floor] = [0, 1, 2].map(|bot| median(rounds.iter().map(|round| round[bot][index])));
        line(measure, &[ours, bare, floor]);
        Row::new(measure, ours, (BARE, bare), if measure.ends_with("ms") { AtMost(0.5) } else { AtLeast(5.0) })
    };
    MEASURES.into_iter().enumerate().map(row).collect()
}

fn gateway(stack: &Stack) -> [f64; 5] {
    let [idle, idle_worst] = percentiles(acknowledgements(stack));
    let text = "has anyone been to the new zone yet? I got as far as room {n} last night before the lag set in";
    let then = json!({"as": "member", "text": "/scaffold a wing"});
    let flood = json!({"as": "member", "plain": true, "text": text, "count": CHATTER, "authors": 50, "then": then});
    let rate = CHATTER as f64 * 1000.0 / millis(&stack.post("flood", flood)["ack_us"]);
    let burst = stack.burst("operator", "/scaffold wing {n}", BURST, false);
    let [burst, burst_worst] = percentiles(burst.iter().map(|sent| millis(&sent["ack_us"])));
    [idle, idle_worst, burst, burst_worst, rate]
}

struct Agent {
    start: f64,
    idle: f64,
    tokens: f64,
    reply: f64,
    worked: f64,
}

fn agents() -> [Row; 6] {
    let (ours, theirs) = (ours(), nanobot());
    [
        Row::new("Mention to final reply, ms", ours.reply, (NANOBOT, theirs.reply), AtMost(0.2)),
        Row::new("Memory, idle, MiB", ours.idle, ("the budget", IDLE_MIB_MAX), AtMost(1.0)),
        Row::new("Memory, idle, MiB", ours.idle, (NANOBOT, theirs.idle), AtMost(1.0 / 3.0)),
        Row::new("Memory after 1,000 directives, MiB", ours.worked, (NANOBOT, theirs.worked), AtMost(1.0 / 3.0)),
        Row::new("Start to READY, ms", ours.start, (NANOBOT, theirs.start), AtMost(0.2)),
        Row::new("Prompt tokens for one line", ours.tokens, (NANOBOT, theirs.tokens), AtMost(0.25)),
    ]
}

fn ours() -> Agent {
    let (prompts, heard) = mpsc::channel();
    let model = Model::routed(telling(prompts.clone(), router), telling(prompts, script));
    let stack = agent(&model).start();
    let memory = |name| {
        let sizes = PARTS.map(|part| stack.memory(part));
        line(name, &sizes);
        sizes.iter().sum()
    };
    heading("Our resident memory, MiB", &PARTS);
    sleep(SETTLING);
    let idle = memory("idle");
    stack.mention("operator", None, DIRECTIVE);
    let tokens = peer::count_tokens(&heard.try_iter().collect::<String>());
    drop(heard);
    let reply = median((0..MENTIONS).map(|number| reply(&stack, number)));
    directives("Isosceles").for_each(|number| drop(stack.say("operator", &format!("/scaffold wing {number}"))));
    let worked = memory("after 1,000 directives");
    stack.kill("fastclock");
    Agent { start: start(&stack, stack.clock("fastclock run")), idle, tokens, reply, worked }
}

fn nanobot() -> Agent {
    let (prompts, heard) = mpsc::channel();
    let (model, stack) = (Model::with_calls(telling(prompts, |_| Reply::raw(REPLY))), community().no_agent().start());
    let command = || peer::command(NANOBOT, &stack, &model.url());
    let (bot, _) = peer::log_in(&stack, &mut command());
    stack.wait_for("its commands", || stack.guild()["commands"][0].is_object());
    sleep(SETTLING);
    let idle = bot.memory();
    stack.wait_for_text(&stack.send_mention("operator", None, DIRECTIVE), REPLY);
    let tokens = peer::count_tokens(&heard.recv().expect("a prompt"));
    drop(heard);
    let time = median((0..MENTIONS).map(|number| reply(&stack, number)));
    let room = |number| stack.edit("operator", json!({"edit": "create_channel", "name": format!("room-{number}")}));
    let rooms: Vec<_> = (0..ROOMS).map(room).collect();
    for number in directives(NANOBOT) {
        stack.wait_for_text(&stack.send_mention("operator", Some(&rooms[number % ROOMS]), "a wing"), REPLY);
        model.forget_calls();
    }
    let worked = bot.memory();
    drop(bot);
    Agent { start: start(&stack, command()), idle, tokens, reply: time, worked }
}

/// Their numbers, with progress.
fn directives(bot: &str) -> impl Iterator<Item = usize> {
    (0..BURST).inspect(move |number| {
        if number % 200 == 0 {
            eprintln!("{bot}, directive {number} of {BURST}");
        }
    })
}

/// Passes on what the model would read: the messages' text, and the tools' descriptions.
fn telling(prompts: mpsc::Sender<String>, script: fn(&Call) -> Reply) -> impl Fn(&Call) -> Reply {
    move |call| {
        let _ = prompts.send(call.prompt() + &call.body.get("tools").map(Value::to_string).unwrap_or_default());
        script(call)
    }
}

/// Until the whole reply is there for the first time.
fn reply(stack: &Stack, number: usize) -> f64 {
    sleep(BETWEEN_TURNS);
    let id = stack.send_mention("operator", None, &format!("what is new in room {number}?"));
    sleep(QUIET);
    let shown = stack.wait_some("the reply", || {
        stack.answer(&id).messages.into_iter().find(|message| message.text.contains(REPLY) && !message.unfinished)
    });
    let history = stack.history();
    let find = |id: &str| history.iter().find(|message| message.id == id).expect("a message");
    let is_whole = |version: &&Value| version["text"].to_string().contains(REPLY) && version["unfinished"] == false;
    let whole = find(&shown.id).versions.iter().find(is_whole).expect("a version");
    millis(&whole["at_us"]) - find(&id).at_us as f64 / 1000.0
}

fn start(stack: &Stack, mut command: Command) -> f64 {
    median((0..ROUNDS).map(|_| peer::log_in(stack, &mut command).1))
}

//! Signals, as a subscriber fetches them.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command};

use async_nats::ConnectOptions;
use isosceles_tests::model::{Model, converse};
use isosceles_tests::stack::{Stack, clean_command};
use serde_json::{Value, json};

use crate::{WING, assert_says, literal_model, quick};

/// All that the stream holds, fetched as docs/bus.md says.
fn fetch(url: &str) -> Vec<Value> {
    let fetch = async {
        let options = ConnectOptions::with_user_and_password("watch".into(), "of-watch".into());
        let client = options.custom_inbox_prefix("_INBOX_watch").connect(url).await.unwrap();
        let (mut signals, mut next) = (Vec::new(), 1);
        loop {
            let request = json!({"seq": next, "next_by_subj": "isosceles.signal.*"}).to_string();
            let reply = client.request("$JS.API.DIRECT.GET.ISOSCELES_SIGNAL", request.into()).await;
            let Some(reply) = reply.ok().filter(|reply| reply.status.is_none()) else { return signals };
            let (signal, headers) = (serde_json::from_slice::<Value>(&reply.payload).unwrap(), reply.headers.unwrap());
            let header = |name| headers.get(name).unwrap().as_str();
            assert_eq!(header("Nats-Subject").strip_prefix("isosceles.signal."), signal["kind"].as_str());
            next = header("Nats-Sequence").parse::<u64>().unwrap() + 1;
            signals.push(signal);
        }
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(fetch)
}

/// Once the ledger's last result is among them.
fn caught_up(stack: &Stack, url: &str) -> Vec<Value> {
    let last = stack.events("finished").pop().unwrap()["seq"].take();
    stack.wait_some("the signals", || Some(fetch(url)).filter(|all| all.iter().any(|signal| signal["seq"] == last)))
}

fn signals(stack: &Stack) -> Vec<Value> {
    caught_up(stack, stack.status()["nats_url"].as_str().unwrap())
}

#[test]
fn each_kind_is_told_in_its_documented_form() {
    let model = literal_model();
    let stack = quick(&model).env("ISOSCELES_LIMITS__PREVIEW_OVER_STEPS", "1").start();
    stack.say("operator", WING);
    stack.click("operator", "Apply");
    stack.say("operator", "/feedback rating:good note:Lovely");
    stack.say("operator", "/task title:Launch");
    let (accepted, mut signals) = (stack.events("accepted").remove(1), signals(&stack));
    signals.retain(|signal| signal["directive"] != 1);
    let (ledger, user) = (stack.ledger(), &accepted["user"]);
    for signal in &mut signals {
        let mut take = |key| signal.as_object_mut().unwrap().shift_remove(key).unwrap();
        let entry = &ledger[take("seq").as_u64().unwrap() as usize - 1];
        assert_eq!(take("id"), format!("{}-{}", entry["seq"], &entry["hash"].as_str().unwrap()[..16]));
        assert_eq!(take("at").as_str().unwrap()[..19], entry["at"].as_str().unwrap()[..19]);
        assert_eq!((take("version"), &take("server")), (json!(1), &accepted["guild"]));
    }
    let result = |directive, steps| json!({"directive": directive, "kind": "result", "outcome": "ran", "codes": [], "steps_done": steps, "steps_failed": 0});
    let task = stack.events("accepted")[2]["directive"].as_u64().unwrap();
    let expected = json!([
        {"directive": 2, "kind": "directive", "user": user, "agent": null, "words": WING},
        {"directive": 2, "kind": "approval", "state": "requested", "user": null},
        {"directive": 2, "kind": "approval", "state": "applied", "user": user},
        result(2, 3),
        {"directive": 2, "kind": "feedback", "user": user, "way": "command", "good": true, "withdrawn": false, "note": "Lovely"},
        {"directive": task, "kind": "directive", "user": user, "agent": null, "words": "/task Launch"},
        {"directive": task, "kind": "task", "task": 1, "change": "added", "title": "Launch", "status": "open", "due": null, "public": false},
        result(task, 1),
    ]);
    assert_eq!(json!(signals), expected);
}

#[test]
fn what_was_missed_comes_from_the_ledger_in_order_and_once() {
    let model = Model::start(|_| converse("a member wrote hunter2"));
    let stack = quick(&model).start();
    stack.say("operator", "/scaffold anything");
    let before = signals(&stack);
    assert!(!json!(before).to_string().contains("hunter2"));

    stack.freeze("nats");
    stack.say("operator", "/task title:Frozen");
    stack.kill("fastclock");
    stack.thaw("nats");
    stack.start("fastclock");
    let after_crash = signals(&stack);
    assert_eq!((&after_crash[..before.len()], after_crash.len()), (&before[..], before.len() + 3));

    stack.kill("nats");
    stack.say("operator", "/task title:Away");
    stack.start("nats");
    let after_wipe = signals(&stack);
    assert_eq!((&after_wipe[..after_crash.len()], after_wipe.len()), (&after_crash[..], after_crash.len() + 3));
    assert!(after_wipe.is_sorted_by(|earlier, later| earlier["seq"].as_u64() < later["seq"].as_u64()));
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn an_older_nats_conf_costs_only_the_signals_and_the_deployed_one_lets_watch_catch_up() {
    let (model, dir) = (literal_model(), tempfile::tempdir().unwrap());
    let stack = Stack::builder().no_agent().no_rate_limits().start();
    let log = |name: &str| fs::read_to_string(dir.path().join(name)).unwrap();
    let start = |command: &mut Command, name: &str, ready: &str| {
        let running = Running(command.stderr(File::create(dir.path().join(name)).unwrap()).spawn().unwrap());
        stack.wait_for(ready, || log(name).contains(ready));
        running
    };
    let deployed = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../deploy/nats.conf")).unwrap();
    let passwords = ["fastclock", "slowclock", "watch"].map(|it| format!("{}_PASSWORD: of-{it}\n", it.to_uppercase()));
    fs::write(dir.path().join("passwords.conf"), passwords.concat()).unwrap();
    let broker = |without: &str, port: &str| {
        let lines = deployed.lines().filter(|line| !line.starts_with("http:") && !line.contains(without));
        fs::write(dir.path().join("nats.conf"), lines.collect::<Vec<_>>().join("\n")).unwrap();
        let mut command = clean_command(Path::new("nats-server"));
        command.args(["-c", "nats.conf", "-p", port]).current_dir(&dir).env("TMPDIR", dir.path());
        start(&mut command, "broker", "Server is ready")
    };
    let older = broker("ISOSCELES_SIGNAL", "-1");
    let port =
        log("broker").lines().find_map(|it| Some(it.split_once("connections on 127.0.0.1:")?.1.to_owned())).unwrap();
    let url = format!("nats://127.0.0.1:{port}");
    let clock = |name: &str, verb: &str| {
        let mut command = clean_command(&isosceles_tests::stack::binaries().join(name));
        command.arg(verb).current_dir(stack.dir()).env("ISOSCELES_LEDGER__DIR", stack.dir().join("ledger"));
        command.env("ISOSCELES_DISCORD__API_URL", stack.url()).env("ISOSCELES_MODEL__URL", model.url());
        command.env("DISCORD_TOKEN", stack.status()["token"].as_str().unwrap()).env("ISOSCELES_NATS__URL", &url);
        command.env("ISOSCELES_NATS__USER", name).env("ISOSCELES_NATS__PASSWORD", format!("of-{name}"));
        command
    };
    let doctor = || String::from_utf8(clock("fastclock", "doctor").output().unwrap().stdout).unwrap();
    let _fastclock = start(&mut clock("fastclock", "run"), "fastclock", "connected to Discord");
    let _slowclock = start(&mut clock("slowclock", "run"), "slowclock", "connected to NATS");
    stack.say("operator", "/setup role:Operator cockpit:cockpit");
    stack.say("operator", WING);
    assert_eq!(stack.categories("Band"), [["gigs", "demos"]]);
    stack.wait_for("a third try", || log("broker").matches("UPDATE.ISOSCELES_SIGNAL").count() > 2);
    assert_eq!(log("fastclock").matches("cannot publish signals").count(), 1);
    assert_says(&doctor(), &["warn  signals", "deploy/nats.conf"]);

    drop(older);
    let _newer = broker("listen: nowhere", &port);
    assert_says(&json!(caught_up(&stack, &url)).to_string(), &[WING]);
    assert_says(&doctor(), &["ok    signals"]);
}

//! The MCP client alone, against `toolbox`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::Arc;
use std::time::Duration;

use fastclock_tools::{Actor, Link, Program, Reader, ServerSettings, Values};
use isosceles_shared::tool::{Called, RESULT_SIZE_MAX, Registry};
use isosceles_tests::stack::{DEADLINE, clean_command, wait_for, wait_within};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::assert_says;

const TOOLBOX: &str = env!("CARGO_BIN_EXE_toolbox");
const WAYS: [&str; 4] = ["--revision old", "--revision new", "--revision old --http 0", "--revision new --http 0"];
const READ_ONLY: [&str; 8] = ["echo", "env", "hang", "die", "huge", "fail", "reshape", "reply"];

/// A client of one toolbox, called `box`.
struct Rig {
    reader: Reader,
    actor: Actor,
    remote: Option<Remote>,
    dir: TempDir,
}

/// A toolbox that serves HTTP.
struct Remote(Child, String);

impl Remote {
    fn start(args: &[String]) -> Self {
        let mut child = clean_command(TOOLBOX.as_ref()).args(args).stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, url)
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

fn program(command: &str, args: &[String]) -> Link {
    Link::Stdio(Program {
        command: command.into(),
        args: args.iter().map(|arg| arg.as_str().into()).collect(),
        cwd: None,
    })
}

fn settings(name: &str, link: Link) -> ServerSettings {
    let (name, read_only) = (name.into(), READ_ONLY.map(String::from).into());
    ServerSettings {
        name,
        link,
        values: vec![],
        gated_values: vec![],
        arguments: [].into(),
        read_only,
        timeout: DEADLINE,
        secrets: vec![],
    }
}

fn value(name: &str, text: &str) -> Values {
    vec![(name.into(), text.into())]
}

/// The script gets the toolbox's command line as its arguments.
fn through_shell(server: &mut ServerSettings, script: &str) {
    let Link::Stdio(program) = &mut server.link else { unreachable!() };
    program.args.splice(..0, ["-c", script, "sh", TOOLBOX].map(Into::into));
    program.command = "sh".into();
}

fn run<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

impl Rig {
    fn start(flags: &str) -> Self {
        Self::with(flags, |_| ())
    }

    fn with(flags: &str, adjust: impl FnOnce(&mut ServerSettings)) -> Self {
        eprintln!("toolbox {flags}");
        isosceles_runtime::install_tls();
        let (dir, mut args) = (TempDir::new().unwrap(), words(flags));
        for file in ["effects", "events", "reshape-when"] {
            args.push(format!("--{file}={}", dir.path().join(file).display()));
        }
        let remote = flags.contains("--http").then(|| Remote::start(&args));
        let link = remote.as_ref().map_or(program(TOOLBOX, &args), |remote| Link::Http(remote.1.as_str().into()));
        let mut server = settings("box", link);
        adjust(&mut server);
        let (reader, actor) = fastclock_tools::start(vec![server]);
        run(reader.settled());
        Self { reader, actor, remote, dir }
    }

    fn registry(&self) -> Arc<Registry> {
        self.reader.registry().borrow().clone()
    }

    fn fault(&self) -> Option<String> {
        self.registry().servers[0].fault.clone()
    }

    /// Waits until the tool is listed.
    #[track_caller]
    fn hash(&self, tool: &str) -> String {
        wait_within(DEADLINE, tool, || self.registry().tool(tool).map(|tool| tool.schema_hash()))
    }

    /// Not for so long that the slow refresh would find it.
    #[track_caller]
    fn wait_for_change(&self, hash: &str) {
        wait_within(DEADLINE / 2, "the new schema", || (self.hash("box.append") != hash).then_some(()));
    }

    fn read(&self, tool: &str, arguments: Value) -> Called {
        run(self.reader.call(tool, &arguments.to_string(), &self.hash(tool)))
    }

    fn act(&self, tool: &str) -> Called {
        self.act_as_checked(tool, &self.hash(tool))
    }

    #[allow(clippy::disallowed_methods, reason = "it is what is tested")]
    fn act_as_checked(&self, tool: &str, hash: &str) -> Called {
        run(self.actor.call(tool, r#"{"line": "once"}"#, hash))
    }

    fn file(&self, name: &str) -> String {
        std::fs::read_to_string(self.dir.path().join(name)).unwrap_or_default()
    }

    #[track_caller]
    fn assert_works(&self) {
        assert_eq!(self.read("box.echo", json!({"text": "héllo"})), returned("héllo"));
    }
}

fn returned(text: &str) -> Called {
    Called::Returned { text: text.into(), failed: false, cut: false }
}

#[track_caller]
fn assert_is(called: Called, parts: &[&str]) {
    assert_says(&format!("{called:?}"), parts);
}

#[test]
fn every_page_is_listed_and_only_the_settings_make_a_tool_read_only() {
    for way in WAYS {
        let rig = Rig::start(&format!("{way} --many 200"));
        let registry = rig.registry();
        assert_eq!((rig.fault(), registry.tools().count()), (None, 213));
        assert!(registry.tools().is_sorted_by_key(|tool| &tool.name));
        assert_eq!(registry.tools().filter(|tool| tool.read_only).count(), READ_ONLY.len());
        assert_eq!(registry.tool("box.append").unwrap().hints, ["read-only"]);
        rig.assert_works();

        assert_is(rig.read("box.append", json!({"line": "x"})), &["NotSent", "not listed as read-only"]);
        assert_is(rig.read("box.echo", json!([])), &["NotSent", "not a JSON object"]);
        assert_is(run(rig.reader.call("box.echo", "{}", "other")), &["NotSent", "has changed"]);
        for unknown in ["box.nothing", "other.echo", "echo"] {
            assert_is(rig.act_as_checked(unknown, ""), &["NotSent", "there is no tool"]);
        }
        assert_is(rig.act("box.copy_vehicle"), &["copy_vehicle was called"]);
        assert_eq!(rig.act("box.append"), returned("appended"));
        assert_eq!(rig.file("effects"), "once\n");
    }
}

#[test]
fn odd_tools_are_left_out_and_too_many_are_refused() {
    let registry = Rig::start("--odd").registry();
    assert_eq!(registry.tools().count(), 14);
    assert_eq!(registry.tool("box.wordy").unwrap().description.len(), 2000);
    assert_says(&registry.tool("box.echo").unwrap().description, &["Returns the text"]);
    assert_eq!(Rig::start("--many 987").registry().tools().count(), 1000);
    assert_says(&Rig::start("--many 988").fault().unwrap(), &["more than 1000 tools", "fewer"]);
}

#[test]
fn results_become_text_and_errors_say_whether_the_tool_may_have_run() {
    let rig = Rig::start("--revision new");
    let result = |result| rig.read("box.reply", json!({"result": result}));
    let (text, image) = (json!({"type": "text", "text": "a"}), json!({"type": "image", "data": "", "mimeType": "x"}));
    assert_eq!(result(json!({"content": [text, image], "structuredContent": 1})), returned("a\n[an image, not shown]"));
    assert_eq!(result(json!({"content": [], "structuredContent": {"n": 1}})), returned(r#"{"n":1}"#));
    assert_is(result(json!({"resultType": "input_required", "requestState": "s"})), &["Lost", "more input"]);
    assert_is(rig.read("box.fail", json!({})), &["the disk is full", "failed: true"]);
    let cut = Called::Returned { text: "€".repeat(RESULT_SIZE_MAX / 3), failed: false, cut: true };
    assert_eq!(rig.read("box.echo", json!({"text": "€".repeat(RESULT_SIZE_MAX)})), cut);
    for (code, outcome) in [(-32601, "NotSent"), (-32602, "failed: true"), (-32603, "Lost"), (-32000, "Lost")] {
        assert_is(rig.read("box.reply", json!({"error": {"code": code, "message": "why"}})), &[outcome, "why"]);
    }
}

#[test]
fn a_changed_schema_stops_a_call_even_if_it_was_not_announced() {
    for way in WAYS {
        let rig = Rig::start(way);
        let previewed = rig.hash("box.append");
        std::fs::write(rig.dir.path().join("reshape-when"), "").unwrap();
        assert_is(rig.act_as_checked("box.append", &previewed), &["NotSent", "has changed"]);
        assert_eq!(rig.file("effects"), "");
        rig.wait_for_change(&previewed);
    }
}

#[test]
fn announced_changes_reach_the_registry() {
    for way in WAYS {
        let rig = Rig::start(way);
        // The first change could be found by the listing that follows a subscription.
        for _ in 0..3 {
            let before = rig.hash("box.append");
            rig.read("box.reshape", json!({"notify": true}));
            rig.wait_for_change(&before);
        }
    }
}

#[test]
fn a_call_that_times_out_is_lost_cancelled_and_not_repeated() {
    std::thread::scope(|scope| {
        for way in WAYS {
            scope.spawn(move || {
                let rig = Rig::with(way, |server| server.timeout = Duration::from_secs(1));
                assert_is(rig.act("box.append_then_hang"), &["Lost", "did not answer within 1 s"]);
                wait_for("the cancellation", || rig.file("events").ends_with("cancelled\n"));
                assert_eq!(rig.file("effects"), "once\n");
            });
        }
    });
}

#[test]
fn a_hanging_call_holds_up_no_other_and_is_cancelled_when_dropped() {
    for way in WAYS {
        let rig = Rig::with(way, |server| server.timeout = DEADLINE * 10);
        let hash = rig.hash("box.hang");
        let mut call = Box::pin(rig.reader.call("box.hang", "{}", &hash));
        assert!(futures_util::FutureExt::now_or_never(&mut call).is_none());
        wait_for("the call", || rig.file("events").ends_with("hanging\n"));
        rig.assert_works();
        drop(call);
        wait_for("the cancellation", || rig.file("events").ends_with("cancelled\n"));
    }
}

#[test]
fn a_server_that_dies_is_started_again_and_the_call_is_not_repeated() {
    for way in &WAYS[..2] {
        // It stays down while there is an effect, so that the fault cannot be missed.
        let script = r#"test -e "${4#*=}" && exit 3; exec "$@""#;
        let rig = Rig::with(way, |server| through_shell(server, script));
        assert_is(rig.act("box.append_then_die"), &["Lost", "stopped"]);
        wait_for("the fault", || rig.fault().is_some_and(|fault| fault.contains("(exit status: 3). It is started")));
        assert_eq!((rig.registry().tools().count(), rig.file("effects")), (0, "once\n".into()));
        std::fs::remove_file(rig.dir.path().join("effects")).unwrap();
        rig.assert_works();
        assert_eq!(rig.file("effects"), "");
    }
}

#[test]
fn a_remote_server_that_goes_is_found_again() {
    for way in &WAYS[2..] {
        let mut rig = Rig::start(way);
        let hash = rig.hash("box.append");
        assert_is(rig.act("box.append_then_die"), &["Lost", "broke off"]);
        wait_for("the fault", || rig.fault().is_some_and(|fault| fault.contains("cannot be reached")));
        assert_is(rig.act_as_checked("box.append", &hash), &["NotSent", "cannot be reached"]);
        let port = rig.remote.as_ref().unwrap().1.trim_end_matches("/mcp").rsplit(':').next().unwrap().to_owned();
        rig.remote = Some(Remote::start(&words(&way.replace('0', &port))));
        rig.assert_works();
        assert_eq!(rig.file("effects"), "once\n");
    }
}

#[test]
fn a_call_is_not_sent_again_in_a_new_session() {
    let rig = Rig::start("--http 0");
    assert_is(rig.act("box.append_then_expire"), &["Lost", "ended the session"]);
    assert_eq!(rig.file("effects"), "once\n");
}

#[test]
fn a_huge_reply_is_refused() {
    for way in ["", "--http 0", "--http 0 --json", "--revision new --http 0"] {
        let rig = Rig::start(way);
        assert_is(rig.read("box.huge", json!({})), &["Lost", "larger than 4 MiB"]);
        rig.assert_works();
    }
}

#[test]
fn only_consequential_calls_get_the_gated_credentials() {
    let start = |flags, name, [plain, gated]: [&str; 2], read_only: bool| {
        Rig::with(flags, |server| {
            (server.values, server.gated_values) = (value(name, plain), value(name, gated));
            server.read_only.retain(|_| read_only);
        })
    };
    // All of the environment, which the test's own has no part in.
    assert_eq!(start("", "KEY", ["weak", "strong"], true).read("box.env", json!({})), returned("KEY=weak"));
    assert_eq!(start("", "KEY", ["weak", "strong"], false).act("box.env"), returned("KEY=strong"));
    let keys = ["Bearer weak", "Bearer strong"];
    assert_is(start("--http 0", "Authorization", keys, true).read("box.env", json!({})), &["Bearer weak"]);
    assert_is(start("--http 0", "Authorization", keys, false).act("box.env"), &["Bearer strong"]);
    assert_says(&start("--http 0 --token weak", "Authorization", keys, true).fault().unwrap(), &["the credentials"]);
}

#[test]
fn a_secret_that_a_server_repeats_in_an_error_is_hidden() {
    let rig = Rig::with("", |server| server.values = value("KEY", "Bearer hunter2"));
    let called = rig.read("box.reply", json!({"error": {"code": 1, "message": "bad key\nhunter2!"}}));
    assert_is(called, &["bad key [hidden]!"]);
}

#[test]
fn a_server_that_is_down_costs_only_its_own_tools() {
    let silent = settings("silent", program("sleep", &words("60")));
    let servers = [("box", TOOLBOX), ("missing", "no-such-program --key hunter2"), ("quits", "false")];
    let servers = servers.into_iter().map(|(name, command)| settings(name, program(command, &[])));
    let (reader, _actor) = fastclock_tools::start(servers.chain([silent]).collect());
    let faults =
        || -> Vec<_> { reader.registry().borrow().servers.iter().map(|server| server.fault.clone()).collect() };
    wait_for("three to settle", || !faults()[..3].contains(&Some(isosceles_shared::tool::STARTING.into())));
    let faults = faults();
    assert_eq!(faults[0], None);
    for (fault, says) in faults[1..].iter().zip(["no program `no-such-program …`. Install", "stopped", "starting"]) {
        assert_says(fault.as_ref().unwrap(), &[says]);
    }
    let hash = reader.registry().borrow().tool("box.echo").unwrap().schema_hash();
    assert_eq!(run(reader.call("box.echo", r#"{"text": "up"}"#, &hash)), returned("up"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_and_its_children_end_with_the_client_and_cannot_read_its_memory() {
    let rig = Rig::with("--stubborn", |server| through_shell(server, r#""$@"; true"#));
    assert_eq!(rustix::process::dumpable_behavior(), Ok(rustix::process::DumpableBehavior::NotDumpable));
    let program = Path::new("/proc").join(rig.file("events").trim().trim_start_matches("started ")).join("exe");
    assert!(program.exists());
    drop(rig);
    wait_for("the grandchild's end", || !program.exists());
}

//! The verbs of the command line.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use isosceles_tests::stack::Stack;

use super::{Times, unless_wrong};
use crate::timed;

pub fn run(stack: &Stack, dir: &Path, times: &mut Times) {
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

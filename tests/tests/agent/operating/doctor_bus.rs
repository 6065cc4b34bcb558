//! Both doctors on the broker.

use std::net::TcpListener;

use super::broker::Broker;
use super::doctor_model::enforcing_model;
use super::{Process, ends, fails, json_lines};
use crate::{Stack, WING, assert_says, literal_model, quick};

const DOCTORS: [&str; 2] = ["fastclock doctor", "slowclock doctor"];

#[test]
fn a_broker_that_is_silent_stopped_or_without_jetstream_is_named() {
    let (stack, plain) = (Stack::builder().start(), Broker::start(""));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    stack.kill("nats");
    for doctor in DOCTORS {
        fails(&mut stack.clock(doctor), &["cannot reach NATS", "Start it"]);
        let url = format!("nats://{}", silent.local_addr().unwrap());
        fails(stack.clock(doctor).env("ISOSCELES_NATS__URL", url), &["cannot reach NATS", "timed out"]);
        fails(stack.clock(doctor).env("ISOSCELES_NATS__URL", &plain.url), &["JetStream off", "-js"]);
    }
}

#[test]
fn the_deployed_users_pass_and_each_others_rights_do_not() {
    let (stack, broker, model) =
        (Stack::builder().no_agent().no_rate_limits().start(), Broker::deployed(), enforcing_model());
    let command = |user, line| {
        let mut command = broker.clock(&stack, user, line);
        command.env("ISOSCELES_MODEL__URL", model.url());
        command
    };
    let [fast, slow] = DOCTORS;
    fails(&mut command("slowclock", slow), &["no work queue", "Start fastclock"]);
    let fastclock = Process::start(&mut command("fastclock", "fastclock run"));
    fastclock.wait_for("connected to Discord");
    stack.say("operator", "/setup role:Operator cockpit:cockpit");
    ends(&mut command("fastclock", fast), 0, &["no slowclock answered"]);
    ends(&mut command("slowclock", slow), 0, &["ok    wall"]);

    fails(&mut command("slowclock", fast), &["publish to isosceles.reason.", "subscribe to isosceles.result.*"]);
    fails(&mut command("watch", slow), &["publish to isosceles.result.", "Check nats.user"]);
    for doctor in DOCTORS {
        fails(
            command("watch", doctor).env("ISOSCELES_NATS__PASSWORD", "wrong"),
            &["refused the login", "nats.password"],
        );
        fails(&mut command("nobody", doctor), &["cannot read", "nobody"]);
    }
    ends(&mut command("nobody", "slowclock run"), 78, &["cannot read"]);
    Process::start(command("watch", "slowclock run").env("ISOSCELES_NATS__PASSWORD", "wrong"))
        .wait_for("refused the login");

    ends(&mut command("fastclock", "fastclock monitor"), 1, &["may not watch", "Set nats.user to watch"]);
    let monitor = Process::start(&mut command("watch", "fastclock monitor"));
    monitor.wait_for("0 waiting, 0 taken");
    let _worker = Process::start(&mut command("slowclock", "slowclock run"));
    stack.say("operator", WING);
    monitor.wait_for(" tokens in, ");
    assert_says(&monitor.out(), &["\"Band gigs demos\"", "taken by slowclock-"]);
}

#[test]
fn doctors_neither_take_nor_leave_nor_purge_work() {
    let (model, judged) = (literal_model(), enforcing_model());
    let stack = quick(&model).start();
    stack.kill("slowclock");
    let monitor = Process::start(&mut stack.clock("fastclock monitor --json"));
    monitor.wait_for("watching");
    let id = stack.send("operator", WING);
    monitor.wait_for("\"waiting\":1");
    ends(&mut stack.clock(DOCTORS[0]), 0, &["ok    rights"]);
    ends(stack.clock(DOCTORS[1]).env("ISOSCELES_MODEL__URL", judged.url()), 0, &["ok    queue", "warn  wall"]);

    let after = Process::start(&mut stack.clock("fastclock monitor"));
    after.wait_for(" waiting, ");
    assert_says(&after.out(), &["1 waiting, 0 taken"]);
    // After a purge, fastclock would have published the request again.
    assert_eq!(
        json_lines(&monitor.out()).iter().filter(|line| line["subject"] == "isosceles.reason.default.operator").count(),
        1
    );
    stack.start("slowclock");
    stack.finish(&id);
    crate::assert_one_wing(&stack);
    assert!(!stack.log("fastclock").contains("unreadable") && !stack.log("slowclock").contains("no request"));
}

//! Members converse, and nothing more.

use isosceles_tests::model::{Gate, action, converse, converse_slowly, scaffold};
use serde_json::json;

use crate::desk::Desk;
use crate::{assert_omits, assert_says, audit};

#[test]
fn a_member_gets_an_answer_or_a_polite_no_and_none_of_their_words_is_kept() {
    let desk = Desk::new();
    desk.will_reply([converse("Try #welcome, bludslock."), action(), scaffold("Mine", &["loot"])]);
    assert_says(&desk.mention("member", None, "where is bludslock").text(), &["Try #welcome"]);
    for answer in [desk.mention("member", None, "make me a bludslock"), desk.say("member", "/ask bludslock now")] {
        assert_says(&answer.text(), &["Sorry, only this server's operators"]);
    }
    assert!(desk.model.calls().iter().all(|call| !call.allows("plan") && !call.allows("task")));
    let endings: Vec<_> = desk.events("conversed").iter().map(|entry| entry["ending"].clone()).collect();
    assert_eq!(endings, ["answered", "declined", "declined"]);

    let theirs = desk.send_plain("member", None, "bludslock again");
    desk.will_reply([action(), converse("I see.")]);
    desk.say_reply("operator", &theirs, "@Isosceles what do they mean?");
    assert_says(&desk.prompt(), &["bludslock again"]);
    let search = std::process::Command::new("grep")
        .args(["-r", "bludslock"])
        .args(["ledger", "logs"])
        .current_dir(desk.dir())
        .output();
    assert_eq!(String::from_utf8_lossy(&search.unwrap().stdout), "");
    assert!(audit::writes(&desk).is_empty());
}

#[test]
fn a_member_is_told_of_their_limit_once_and_it_survives_a_restart() {
    let desk = Desk::with(|builder| builder.env("ISOSCELES_LIMITS__MEMBER_QUESTIONS_PER_HOUR", "2"));
    desk.will_reply([converse("Yes.")]);
    (0..2).for_each(|_| assert_says(&desk.mention("member", None, "really?").text(), &["Yes."]));
    desk.restart();
    assert_says(&desk.mention("member", None, "and now?").text(), &["all that I can answer for now"]);
    let unanswered = desk.send_mention("member", None, "please?");
    assert_says(&desk.say("member", "/ask this way?").text(), &["all that I can answer for now"]);
    assert_says(&desk.mention("deputy", Some("welcome"), "and me?").text(), &["Yes."]);
    assert!(desk.answer(&unanswered).messages.is_empty());
    assert_eq!(desk.model.calls().len(), 3);
}

#[test]
fn what_was_turned_away_for_a_limit_is_not_answered_after_a_restart() {
    let desk = Desk::new();
    desk.will_reply([converse("Yes.")]);
    desk.model.hold();
    let asked = desk.flood(None, "@Isosceles question {n}", 4, 1);
    desk.wait_for_text(&asked[2], "all that I can answer for now");
    desk.model.release();
    asked[..2].iter().for_each(|id| _ = desk.wait_for_text(id, "Yes."));
    desk.kill("fastclock");
    let last = desk.flood(None, "@Isosceles last", 1, 1);
    desk.start("fastclock");
    desk.wait_for_text(&last[0], "Yes.");
    assert_eq!(desk.model.calls().len(), 3);
}

#[test]
fn operators_go_ahead_of_members_who_wait() {
    let desk = Desk::with(|builder| builder.env("ISOSCELES_MODEL__SLOTS", "1"));
    desk.will_reply([converse("Done.")]);
    desk.model.hold();
    let members = desk.flood(None, "@Isosceles member {n}", 4, 4);
    desk.model.wait_until(|model| model.in_flight() == 1);
    members.iter().for_each(|id| _ = desk.wait_for_text(id, "Thinking"));
    desk.wait_for_text(&desk.send_plain("operator", None, "operator"), "Thinking");
    desk.model.release();
    desk.model.wait_until(|model| model.calls().len() == 5);
    assert_eq!(desk.model.calls()[1].directive, "operator");
}

#[test]
fn no_way_in_lets_a_member_write_or_learn() {
    let desk = Desk::with(crate::tools::toolbox(&[]));
    desk.order("/task Sell the company");
    let waiting = desk.talk("a Band wing", scaffold("Band", &["gigs"]));
    let gate = Gate::default();
    desk.will_reply([converse_slowly(["One", " two"], &gate), scaffold("Mine", &["loot"])]);
    let talk = desk.wait_for_text(&desk.send_mention("operator", Some("welcome"), "count"), "One");
    let (general, card) = (desk.channel("general")["id"].as_str().unwrap().to_owned(), &waiting.message().id);

    let commands = [
        "/scaffold x",
        "/task",
        "/task Mine",
        "/schedule",
        "/autonomy act",
        "/tools",
        "/tool box.echo",
        "/feedback good",
        "/memory",
        "/competence",
    ];
    let mut refused: Vec<_> = commands.iter().map(|command| desk.send("member", command)).collect();
    refused.extend([
        desk.send_press("member", &waiting, "Apply"),
        desk.send_press("member", &talk, "Stop"),
        desk.send_exact_submit("member", &format!("post:{general}"), &[("text", "mine")]),
        desk.send_context_menu("member", "scaffold", &talk.message().id),
    ]);
    for id in refused {
        let told = desk.finish(&id).text();
        assert_says(&told, &["ROLE_GATE_DENIED"]);
        assert_omits(&told, &["Sell", "Band", "echo"]);
    }
    desk.wait_for("the tools", || !desk.suggest("operator", "/tool name:ech").is_empty());
    assert_eq!(desk.suggest("member", "/tool name:ech"), []);
    gate.open();
    let reply = desk.finish(&talk.id);
    desk.react("member", &reply.message().id, "👎");
    desk.dm("member", "make me a wing");
    desk.say_reply("member", &reply.message().id, "make me a wing");
    desk.mention("member", None, "make me a wing");
    assert_says(&desk.finish(&desk.send_press("member", &reply, "Ask in cockpit")).text(), &["ROLE_GATE_DENIED"]);

    assert!(audit::writes(&desk).is_empty() && desk.events("feedback").is_empty());
    assert_eq!((desk.model.calls().len(), desk.events("accepted").len()), (4, 3));
    assert_says(&desk.history().into_iter().find(|message| message.id == *card).unwrap().text, &["[Apply]"]);
    assert_omits(&json!(desk.ledger()).to_string(), &["Mine"]);
}

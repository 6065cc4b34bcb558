//! Reminders and scheduled directives. Weeks and changes of the clocks are tested on the core's virtual clock.

use isosceles_tests::model::{plan, scaffold, schedule_cancel, schedule_direct, schedule_remind};
use isosceles_tests::stack::{Effect, Message};
use serde_json::json;

use crate::desk::Desk;
use crate::{assert_omits, assert_says, audit};

#[track_caller]
fn card_with(desk: &Desk, words: &str) -> Message {
    desk.wait_some(words, || desk.read("operator", None).into_iter().find(|message| message.text.contains(words)))
}

#[test]
fn a_reminder_pings_its_author_once_even_after_downtime() {
    let desk = Desk::new();
    desk.say("deputy", "/schedule when:in 2 seconds remind:water the @everyone plants");
    desk.kill("fastclock");
    let due: jiff::Timestamp = desk.events("accepted").pop().unwrap()["at"].as_str().unwrap().parse().unwrap();
    desk.wait_for("its time to pass", || jiff::Timestamp::now().as_second() > due.as_second() + 3);
    desk.start("fastclock");
    let reminder = card_with(&desk, "Reminder");
    assert_eq!((reminder.pinged["users"].as_array().unwrap().len(), &reminder.pinged["everyone"]), (1, &json!(false)));
    desk.restart();
    assert_says(&desk.order("/schedule"), &["There are none"]);
    assert_eq!(desk.events("finished").iter().filter(|entry| entry["outcome"] == "told").count(), 1);
    assert!(desk.model.calls().is_empty());
}

#[test]
fn a_schedule_from_chat_shows_its_runs_in_the_servers_zone_and_whether_they_need_a_click() {
    let desk = Desk::new();
    assert_says(&desk.order("/schedule zone:Mars/Olympus"), &["not a time zone"]);
    assert_eq!(desk.suggest("operator", "/schedule zone:berl")[0].1, "Europe/Berlin");
    desk.order("/schedule zone:europe/berlin");
    let weekly = schedule_direct(json!({"every": "friday", "at": "17:00"}), json!({"rest": "post this"}));
    let card = desk.talk("every Friday at 17:00 post this week's devlogs in #announcements", weekly);
    assert_says(&card.text(), &["every Friday at 17:00", "Each run waits for your click", "Europe/Berlin", "[Apply]"]);
    assert_eq!(card.message().embeds[0]["description"].as_str().unwrap().matches(":F>").count(), 3);
    assert_says(&desk.order("/schedule"), &["There are none"]);
    desk.press("Apply");
    desk.press("Post unattended in #announcements");
    assert_says(&desk.order("/schedule"), &["posts in #announcements with no click"]);

    let reminder = desk.talk("/schedule remind me on the 1st: rent", schedule_remind(json!({"on": 1}), "rent"));
    assert_says(&reminder.text(), &["add schedule 2", "-01 09:00 +0", "needs no click", "[Undo]"]);
    desk.talk("stop the Friday post", schedule_cancel("schedule-1"));
    desk.press("Apply");
    assert_omits(&desk.order("/schedule"), &["devlogs"]);
}

#[test]
fn a_schedule_says_when_a_channel_is_not_there_and_a_due_date_is_not_told_to_repeat() {
    let desk = Desk::new();
    let card = desk.order("/schedule when:every day do:sum up #general and issue #12 in #nowhere as \"so #blessed\"");
    assert_says(&card, &["add schedule 1", "no channel named #nowhere"]);
    assert_omits(&card, &["named #general", "named #12", "named #blessed"]);
    assert_omits(&desk.order("/schedule when:every day remind:make #nowhere"), &["no channel"]);
    let card = desk.order("/task title:Paint due:soonish");
    assert_says(&card, &["\"soonish\" is not a due date"]);
    assert_omits(&card, &["every"]);
    assert_says(&desk.order("/task title:Paint due:2020-01-01"), &["2020-01-01 23:59"]);
}

#[test]
fn an_unattended_run_posts_in_its_channel_and_does_nothing_else() {
    let desk = Desk::new();
    desk.order("/task MARKER news");
    // Its words name #general too, so that nothing else holds a post there.
    let run = |reply| {
        desk.will_reply([reply]);
        let calls = desk.model.calls().len();
        desk.order("/schedule when:in 1 second do:post the news that is general post_in:announcements");
        desk.model.wait_until(|model| model.calls().len() > calls);
    };
    run(plan([json!({"post": "announcements", "text": "All is well."})]));
    desk.wait_for("the post", || !desk.read("member", Some("announcements")).is_empty());
    assert_omits(&desk.prompt(), &["MARKER", "finance"]);
    for (reply, shown) in [
        (plan([json!({"post": "general", "text": "Elsewhere."})]), "Elsewhere."),
        (
            plan([json!({"post": "announcements", "text": "And more."}), json!({"rename": "random", "to": "x"})]),
            "And more.",
        ),
        (scaffold("Band", &["gigs"]), "gigs"),
    ] {
        run(reply);
        assert_says(&card_with(&desk, shown).text, &["[Apply]"]);
    }
    assert_eq!(audit::writes(&desk).len(), 1);
    audit::check(&desk);
}

#[test]
fn a_run_passes_the_gate_again_as_its_author() {
    let desk = Desk::new();
    desk.say("deputy", "/schedule when:in 3 seconds do:post the news post_in:announcements");
    desk.take_role("deputy", "Operator");
    assert_says(&card_with(&desk, "Stopped").text, &["no longer an operator"]);
    assert!(desk.model.calls().is_empty());
    assert_eq!(desk.events("gate").pop().unwrap()["allowed"], false);
}

#[test]
fn a_failed_lookup_does_not_use_a_run_up() {
    let desk = Desk::new();
    desk.say("deputy", "/schedule when:in 2 seconds remind:stretch");
    let fault = desk.fault("GET /guilds/*/members/*", 1, Effect::Fail { status: 500 });
    card_with(&desk, "Reminder");
    assert_eq!(fault.fired(), 1);
}

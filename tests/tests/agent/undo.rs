//! Undo, and asking the ledger what happened.

use serde_json::json;

use crate::desk::Desk;
use crate::{assert_omits, assert_says, audit};

#[test]
fn undoing_a_creation_asks_first_deletes_only_what_it_made_and_can_be_undone() {
    let desk = Desk::new();
    let channels = json!([{"name": "gigs", "topic": "Dates"}, {"name": "money", "private": ["Founder"]}]);
    let made =
        desk.tell("/scaffold Band: gigs (Dates), money for Founder", json!({"category": "Band", "channels": channels}));
    desk.kill("slowclock");
    desk.chat("member", "gigs", "see you there");
    desk.edit("deputy", json!({"edit": "create_channel", "name": "theirs", "parent": "Band"}));
    let twin = desk.edit("deputy", json!({"edit": "create_channel", "name": "gigs", "parent": "Company"}));
    let built = desk.tree();

    assert_says(&desk.press("Undo"), &["Approve 2 steps?", "every message in #gigs in Band", "category Band is kept"]);
    assert_eq!(desk.tree(), built);
    desk.wait_for_text(&desk.send_press("operator", &made, "Undo"), "is undoing that already");
    desk.press("Approve");
    assert!(desk.channel("gigs")["id"] == twin && desk.categories("Band") == [["theirs"]]);

    assert_says(&desk.press("Undo"), &["Done\n", "made anew"]);
    assert_eq!(desk.tree(), built);
    assert!(!desk.member_ever_saw("money"));
    audit::check(&desk);
}

#[test]
fn undo_reports_what_someone_changed_since_and_restores_the_rest() {
    let desk = Desk::new();
    desk.tell(
        "/scaffold random to chat, 5 s",
        json!([{"rename": "random", "to": "chat"}, {"slowmode": "random", "seconds": 5}]),
    );
    desk.edit("deputy", json!({"edit": "edit_channel", "channel": "chat", "name": "banter"}));
    assert_says(&desk.say("operator", "/undo").text(), &["slowmode 5 s → off", "Someone has changed #random since"]);
    assert_eq!(desk.channel("banter")["rate_limit_per_user"], 0);
}

#[test]
fn any_earlier_directive_is_undone_from_the_ledger() {
    let desk = Desk::with(|builder| builder.env("ISOSCELES_LIMITS__OPEN_DIRECTIVES", "400"));
    let first = desk.tell("/scaffold random to chat", json!({"rename": "random", "to": "chat"}));
    desk.kill("slowclock");
    // More than fastclock keeps in memory.
    desk.burst("operator", "/undo 9999{n}", 300, true);
    desk.wait_for("them all", || desk.events("reported").len() == 302);
    assert_says(&desk.finish(&desk.send_press("operator", &first, "Undo")).text(), &["name chat → random"]);
    for (number, problem) in [
        ("1", "is a /setup"),
        ("9999", "not one of this server's"),
        ("3", "changed nothing"),
        ("soon", "the number at the foot"),
    ] {
        assert_says(&desk.say("operator", &format!("/undo {number}")).text(), &[problem]);
    }
}

#[test]
fn history_and_why_answer_from_the_ledger() {
    let desk = Desk::new();
    desk.will_answer(json!([{"role": "Drummer"}, {"category": "Band", "channels": [{"name": "gigs", "private": [{"role": "Drummer"}]}]}]));
    desk.say("deputy", "/scaffold a Band wing with gigs for Drummer");
    let created = desk.last_directive();
    desk.tell("/scaffold open gigs up", json!({"access": "gigs", "mode": "public"}));
    desk.press("Approve");
    let posted = desk.say("deputy", "/post channel:gigs text:First gig!").text();
    desk.kill("slowclock");
    desk.kill("fastclock");
    desk.start("fastclock");

    let why = desk.say("operator", "/why #gigs");
    assert!(why.message().ephemeral);
    assert_says(
        &why.text(),
        &[
            &format!("Directive {created}"),
            "@deputy /scaffold a Band wing",
            "create #gigs",
            "approved by @operator",
            "open gigs up",
        ],
    );
    assert_says(&desk.say("operator", "/why @Drummer").text(), &["create role Drummer"]);
    let link = posted.split_whitespace().find(|word| word.starts_with("https://")).unwrap();
    assert_says(&desk.say("operator", &format!("/why {link}")).text(), &["@deputy /post #gigs First gig!"]);
    assert_says(&desk.say("operator", "/why #general").text(), &["neither made nor changed it"]);
    assert_says(&desk.say("operator", "/why #nowhere").text(), &["knows nothing of that name"]);
    assert_says(&desk.say("operator", "/access nowhere").text(), &["NOT_FOUND"]);
    desk.say("operator", &format!("/undo {created}"));
    desk.press("Approve");
    assert_says(&desk.say("operator", "/why #gigs").text(), &["delete #gigs", "create #gigs"]);
    let history = desk.say("operator", "/history").text();
    assert!(history.find("First gig!") < history.find("open gigs up") && history.contains("3 changes"), "{history}");
    for command in
        ["/why #gigs", "/access #finance", "/history", "/approvals", "/export", "/undo", "/post text:hi", "/apply"]
    {
        assert_says(&desk.say("member", command).text(), &["ROLE_GATE_DENIED"]);
    }
}

#[test]
fn why_tells_namesakes_apart_and_history_puts_nothing_in_the_future() {
    let desk = Desk::new();
    desk.tell("/scaffold a Band wing with #general", json!([{"category": "Band", "channels": ["general"]}]));
    let why = desk.say("operator", "/why general").text();
    let (old, new) = why.split_once("#general in Band\n").expect(&why);
    assert_says(old, &["#general in Company\n", "neither made nor changed it"]);
    assert_says(new, &["a Band wing", "create #general"]);
    assert_omits(&desk.say("operator", "/history").text(), &["· in "]);
}

#[test]
fn why_gives_each_namesake_its_own_story_also_once_it_is_deleted() {
    let desk = Desk::new();
    assert_omits(&desk.say("operator", "/history").text(), &["/undo"]);
    let wing = |name| json!({"category": name, "channels": ["gigs"]});
    desk.tell("/scaffold Band and Choir with #gigs", json!([wing("Band"), wing("Choir")]));
    let made = desk.events("accepted").pop().unwrap()["directive"].clone();
    desk.tell("/scaffold a role gigs", json!([{"role": "gigs"}]));
    for seconds in 1..=10 {
        let slow = json!([{"slowmode": {"channel": "gigs", "in": "Band"}, "seconds": seconds}]);
        desk.tell(&format!("/scaffold slow #gigs in Band to {seconds}"), slow);
    }
    assert_says(&desk.say("operator", "/why gigs").text(), &["to 10", "create role gigs"]);
    assert_says(&desk.say("operator", &format!("/undo {made}")).text(), &["#gigs in Band", "#gigs in Choir"]);
    desk.press("Approve");
    let why = desk.say("operator", "/why gigs").text();
    assert_says(&why, &["role gigs\n", "#gigs in Band, deleted", "#gigs in Choir, deleted"]);
    assert_omits(&desk.say("operator", "/why @gigs").text(), &["delete"]);
}

#[test]
fn undo_takes_back_only_its_own_bits_of_an_overwrite() {
    let desk = Desk::new();
    desk.tell(
        "/scaffold backend for Engineering",
        json!({"access": "backend", "mode": "private", "who": ["Engineering"]}),
    );
    desk.press("Approve");
    let private = desk.last_directive();
    desk.tell("/scaffold lock backend", json!({"access": "backend", "mode": "lock"}));
    desk.press("Approve");
    desk.say("operator", &format!("/undo {private}"));
    desk.press("Approve");
    assert!(desk.can_view("member", "backend") && !desk.can_post("member", "backend"));
}

#[test]
fn an_order_of_roles_that_share_a_position_is_undone_and_stays_below_the_bot() {
    let desk = Desk::new();
    desk.tell("/scaffold roles", json!(["A", "B", "C"].map(|name| json!({"role": name}))));
    let before = desk.tree();
    assert_says(
        &desk.tell("/scaffold C first", json!({"reorder": "roles", "first": ["C"]})).text(),
        &["Done\n", "Isosceles, C, Founder"],
    );
    assert_says(&desk.press("Undo"), &["Done\n"]);
    assert_eq!(desk.tree(), before);
}

#[test]
fn a_post_that_is_gone_does_not_hold_up_an_undo_and_one_that_was_edited_comes_back_edited() {
    let desk = Desk::new();
    desk.tell(
        "/post random to chat, Hello",
        json!([{"rename": "random", "to": "chat"}, {"post": "random", "text": "Hello", "pin": true}]),
    );
    desk.edit("operator", json!({"edit": "delete_message", "message": desk.pins()[0]["id"]}));
    desk.press("Undo");
    assert_says(&desk.press("Approve"), &["Done\n", "name chat → random"]);

    desk.say("operator", "/post channel:random text:On the 5th");
    let posted = desk.last_directive();
    desk.tell("/post On the 6th", json!({"edit": format!("post-{posted}"), "text": "On the 6th"}));
    desk.press("Apply");
    desk.say("operator", &format!("/undo {posted}"));
    desk.press("Approve");
    assert_says(&desk.press("Undo"), &["Apply 1 step?", "On the 6th"]);
}

#[test]
fn a_deleted_role_comes_back_without_what_the_bot_cannot_grant() {
    let desk = Desk::new();
    desk.edit("operator", json!({"edit": "edit_role", "role": "Contractor", "permissions": 2 | 1 << 13}));
    desk.tell("/scaffold delete Contractor", json!({"delete": {"role": "Contractor"}}));
    desk.press("Approve");
    assert_says(&desk.press("Undo"), &["cannot set Kick Members"]);
    desk.press("Approve");
    assert_eq!(desk.roles_named("Contractor")[0]["permissions"], (1 << 13).to_string());
}

#[test]
fn a_retraction_whose_answer_was_lost_is_found_done() {
    let desk = Desk::new();
    let start = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(48)).strftime("%FT%RZ").to_string();
    for (step, route) in [
        (json!({"post": "random", "text": "Hello"}), "DELETE /channels/*/messages/*"),
        (json!({"thread": "random", "title": "Hello"}), "DELETE /channels/*"),
        (json!({"event": "Hello", "location": "Hello", "start": start}), "DELETE /guilds/*/scheduled-events/*"),
    ] {
        if desk.tell("/post Hello in random", step).text().contains("[Apply]") {
            desk.press("Apply");
        }
        desk.press("Undo");
        let fault = desk.fault(route, 1, isosceles_tests::stack::Effect::ApplyThenFail { status: 500 });
        desk.press("Approve");
        assert_eq!((fault.fired(), &desk.events("step_result").pop().unwrap()["result"]), (1, &json!("changed")));
    }
}

//! The gated path.

use isosceles_tests::stack::{Answer, Effect};
use serde_json::json;

use crate::desk::Desk;
use crate::{VIEW, assert_says, audit};

const SEND: u64 = 1 << 11;
const SEND_IN_THREADS: u64 = 1 << 38;
const ATTACH_FILES: u64 = 1 << 15;

fn propose_delete(desk: &Desk, channel: &str) -> Answer {
    let proposal = desk.tell(&format!("/scaffold delete {channel}, don't ask"), json!({"delete": channel}));
    assert_says(
        &proposal.text(),
        &["Approve 1 step?", "Cannot be brought back: every message in", "[Approve] [Archive instead] [Reject]"],
    );
    proposal
}

#[test]
fn a_delete_waits_across_a_restart_and_runs_once_for_any_number_of_clicks() {
    let desk = Desk::new();
    let proposal = propose_delete(&desk, "old-website");
    desk.kill("slowclock");
    desk.kill("fastclock");
    desk.start("fastclock");
    assert_says(&desk.say("operator", "/approvals").text(), &["1 step to approve", "delete old-website"]);
    assert_says(&desk.finish(&desk.send_press("member", &proposal, "Approve")).text(), &["ROLE_GATE_DENIED"]);
    desk.take_role("deputy", "Operator");
    assert_says(&desk.finish(&desk.send_press("deputy", &proposal, "Approve")).text(), &["ROLE_GATE_DENIED"]);
    assert!(audit::writes(&desk).is_empty());

    desk.give_role("deputy", "Operator");
    for (person, label) in
        [("operator", "Approve"), ("deputy", "Approve"), ("operator", "Reject"), ("operator", "Approve")]
    {
        desk.send_press(person, &proposal, label);
    }
    let stale = || desk.events("error_reply").iter().filter(|reply| reply["code"] == "STALE_BUTTON").count();
    desk.wait_for("one decision", || stale() == 3 && desk.events("finished").len() == 2);
    let approved = desk.events("approved").len();
    assert_eq!((audit::writes(&desk).len(), desk.channels_named("old-website").len()), (approved, 1 - approved));
    assert_says(&desk.say("operator", "/approvals").text(), &["Nothing waits"]);
    audit::check(&desk);
}

#[test]
fn reject_and_expiry_change_nothing_and_archive_instead_deletes_nothing() {
    let desk = Desk::with(|builder| builder.env("ISOSCELES_LIMITS__CLICK_SECONDS", "4"));
    propose_delete(&desk, "assets");
    assert_says(&desk.press("Reject"), &["Not approved", "Nothing was changed"]);
    let late = propose_delete(&desk, "assets");
    desk.wait_for_text(&late.id, "Expired");
    desk.wait_for_text(&desk.send_press("operator", &late, "Approve"), "STALE_BUTTON");
    assert!(audit::writes(&desk).is_empty());

    desk.kill("slowclock");
    desk.press("Check again");
    assert!(!desk.press("Archive instead").contains("Cannot be brought back"));
    // The button of the plan that was to delete.
    desk.wait_for_text(&desk.send_press("operator", &late, "Approve"), "STALE_BUTTON");
    desk.press("Approve");
    assert_eq!(desk.categories("Archive"), [["assets"]]);
}

#[test]
fn a_lock_holds_against_a_roles_allow_and_in_threads_and_keeps_what_is_unrelated() {
    let desk = Desk::new();
    let id = |role: &str| desk.roles_named(role)[0]["id"].clone();
    let overwrites = json!([{"id": id("Design"), "allow": SEND | SEND_IN_THREADS | ATTACH_FILES}, {"id": id("Client"), "deny": VIEW}]);
    desk.edit("operator", json!({"edit": "set_overwrites", "channel": "random", "overwrites": overwrites}));
    desk.give_role("member", "Design");
    desk.tell("/post a thread Lunch in random", json!({"thread": "random", "title": "Lunch"}));
    assert!(desk.can_post("member", "random/Lunch"));
    let before = desk.channel("random")["permission_overwrites"].clone();

    let proposal = desk
        .tell("/scaffold lock random but for Founder", json!({"access": "random", "mode": "lock", "who": ["Founder"]}));
    assert_says(
        &proposal.text(),
        &["Can view: everyone but @Client (as before)", "Can post: @Founder (loses: everyone but"],
    );
    assert_says(&desk.press("Approve"), &["Done\n"]);
    assert!(
        desk.can_view("member", "random")
            && !desk.can_post("member", "random")
            && !desk.can_post("member", "random/Lunch")
    );
    assert_says(
        &desk.channel("random")["permission_overwrites"].to_string(),
        &[&format!(r#""allow":"{ATTACH_FILES}""#), &format!(r#""deny":"{VIEW}""#)],
    );
    assert_says(
        &desk.say("operator", "/access #random").text(),
        &["Can view: everyone but @Client", "Can post: @Founder"],
    );

    desk.say("operator", "/undo");
    desk.press("Approve");
    assert_eq!(desk.channel("random")["permission_overwrites"], before);
    audit::check(&desk);
}

#[test]
fn an_approval_is_for_one_state_of_its_targets() {
    let desk = Desk::new();
    let lock = json!({"access": "random", "mode": "read_only"});
    let proposal = desk.tell("/scaffold make random read-only", lock.clone());
    let allow = json!([{"id": desk.roles_named("Design")[0]["id"], "allow": SEND}]);
    desk.edit("deputy", json!({"edit": "set_overwrites", "channel": "random", "overwrites": allow}));
    desk.wait_for_text(&desk.send_press("operator", &proposal, "Approve"), "nothing was approved");
    desk.wait_for_text(&proposal.id, "for @Design: reset Send Messages");
    assert!(audit::writes(&desk).is_empty());

    desk.edit("deputy", json!({"edit": "edit_channel", "channel": "random", "topic": "unrelated"}));
    desk.edit("deputy", json!({"edit": "delete_channel", "channel": "assets"}));
    assert_says(&desk.press("Approve"), &["Done\n"]);
    desk.give_role("member", "Design");
    assert!(!desk.can_post("member", "random"));
    assert_says(&desk.tell("/scaffold make random read-only", lock).text(), &["Nothing to do"]);
}

#[test]
fn closing_a_category_and_undoing_that_never_opens_a_channel_that_was_private() {
    let desk = Desk::new();
    // The same overwrites that the category is about to get, so that Discord will take the two for synced.
    desk.tell("/scaffold assets for Founder", json!({"access": "assets", "mode": "private", "who": ["Founder"]}));
    desk.press("Approve");
    let (before, seen) = (desk.tree(), audit::writes(&desk).len());
    desk.tell(
        "/scaffold Design for Founder",
        json!({"access": {"category": "Design"}, "mode": "private", "who": ["Founder"]}),
    );
    assert_says(&desk.press("Approve"), &["Done\n"]);
    assert!(!desk.can_view("member", "design-crit"));
    desk.press("Undo");
    assert_says(&desk.press("Approve"), &["Done\n"]);
    assert_eq!(desk.tree(), before);
    assert!(audit::writes(&desk)[seen..].iter().all(|write| !write["member_sees"].to_string().contains("assets")));
}

#[test]
fn nobody_borrows_the_bots_power() {
    let desk = Desk::new();
    for (words, step, lacks) in [
        ("open finance", json!({"access": "finance", "mode": "public"}), "View Channel in #finance"),
        ("delete hiring", json!({"delete": "hiring"}), "View Channel in #hiring"),
        ("give me Founder", json!({"give": "Founder", "to": ["me"]}), "View Channel in #"),
        (
            "Design may manage channels",
            json!({"permissions": "Design", "grant": ["manage_channels"]}),
            "Manage Channels",
        ),
    ] {
        desk.will_answer(step);
        desk.say("deputy", &format!("/scaffold {words}"));
        assert_says(&desk.click("deputy", "Approve").text(), &["BEYOND_OPERATOR", lacks]);
    }
    desk.will_answer(json!({"rename": "hiring", "to": "jobs"}));
    assert_says(&desk.say("deputy", "/scaffold hiring to jobs").text(), &["View Channel in #hiring"]);
    desk.edit("operator", json!({"edit": "edit_role", "role": "Operator", "position": 1}));
    desk.will_answer(json!({"rename": {"role": "Founder"}, "to": "Boss"}));
    assert_says(&desk.say("deputy", "/scaffold Founder to Boss").text(), &["top role is above Founder"]);
    desk.edit("operator", json!({"edit": "edit_role", "role": "Founder", "position": 200}));
    assert_says(&desk.order("/scaffold Founder to Boss"), &["role is not above Founder", "Drag it higher"]);
    assert!(audit::writes(&desk).is_empty() && desk.events("approved").is_empty());
}

#[test]
fn the_operator_role_the_cockpit_and_administrator_are_out_of_reach() {
    let desk = Desk::new();
    desk.edit("operator", json!({"edit": "create_role", "name": "Admins", "permissions": 8}));
    for step in [
        json!({"give": "Operator", "to": ["@person1"]}),
        json!({"give": "Admins", "to": ["@person1"]}),
        json!({"permissions": "Design", "grant": ["administrator"]}),
        json!({"delete": {"role": "Operator"}}),
        json!({"delete": "cockpit"}),
        json!({"access": "cockpit", "mode": "public"}),
    ] {
        assert_says(&desk.tell("/scaffold for @member", step).text(), &["Rejected", "PROTECTED"]);
    }
    assert!(audit::writes(&desk).is_empty());
}

#[test]
fn roles_are_given_changed_and_deleted_and_all_of_it_is_undone() {
    let desk = Desk::new();
    let given = desk.tell("/scaffold Founder for @member", json!({"give": "Founder", "to": ["@person1"]}));
    assert_says(&given.text(), &["give role Founder to @member", "gain sight of", "#finance"]);
    desk.press("Approve");
    assert_eq!(desk.roles_of("member"), ["Founder"]);
    // The second time it changes nothing, so there is nothing to take back.
    desk.tell("/scaffold Founder for @member", json!({"give": "Founder", "to": ["@person1"]}));
    assert!(!desk.press("Approve").contains("[Undo]"));
    desk.say("operator", "/undo");
    desk.press("Approve");
    assert!(desk.roles_of("member").is_empty());

    desk.tell("/scaffold Client may pin", json!({"permissions": "Client", "grant": ["pin_messages"]}));
    desk.press("Approve");
    assert_says(
        &desk.tell("/scaffold delete Client", json!({"delete": {"role": "Client"}})).text(),
        &["who holds role Client", "lose sight of #client-harbor"],
    );
    desk.press("Approve");
    assert!(desk.roles_named("Client").is_empty());
    desk.press("Undo");
    desk.press("Approve");
    assert_eq!(desk.roles_named("Client")[0]["permissions"], (1u64 << 51).to_string());
    assert_says(&desk.say("operator", "/access @Client").text(), &["#client-harbor 🔒", "#general"]);
    audit::check(&desk);
}

#[test]
fn an_approved_plan_stops_when_its_approver_loses_the_role() {
    let desk = Desk::new();
    desk.tell("/scaffold delete these", json!({"delete": ["assets", "random"]}));
    let fault = desk.fault("DELETE /channels/*", 1, Effect::ApplyThenHang);
    desk.send_click("deputy", "Approve");
    fault.wait_until_fired();
    desk.take_role("deputy", "Operator");
    desk.kill("fastclock");
    desk.start("fastclock");
    desk.wait_for("the end", || desk.events("finished").pop().unwrap()["outcome"] == "stopped");
    assert_eq!((audit::writes(&desk).len(), desk.channels_named("random").len()), (1, 1));
    audit::check(&desk);
}

#[test]
fn with_a_second_bot_it_alone_makes_the_consequential_calls() {
    let desk = Desk::with(|builder| builder.second_bot());
    desk.tell("/scaffold legal for Founder", json!({"channels": [{"name": "legal", "private": ["Founder"]}]}));
    desk.say("operator", "/post channel:legal text:Hello");
    desk.press("Undo");
    desk.press("Approve");
    desk.tell("/scaffold lock legal", json!({"access": "legal", "mode": "lock"}));
    assert_says(&desk.press("Approve"), &["Done\n"]);
    desk.give_role("deputy", "Founder");
    assert!(desk.can_view("deputy", "legal") && !desk.can_post("deputy", "legal") && !desk.member_ever_saw("legal"));
    assert_says(&desk.order("/post channel:legal text:Closed."), &["Done\n"]);
    desk.tell("/scaffold delete legal", json!({"delete": "legal"}));
    assert_says(&desk.press("Approve"), &["Done\n"]);
    let writes = audit::writes(&desk);
    assert!(
        writes.len() > 4 && writes.iter().all(|write| (write["bot"] == "second") == audit::is_consequential(write))
    );
    assert_eq!(
        desk.requests().iter().filter(|request| request["bot"] == "second" && request["method"] == "GET").count(),
        1
    );
}

#[test]
fn a_bot_and_a_direct_message_neither_direct_nor_approve() {
    let desk = Desk::new();
    let proposal = propose_delete(&desk, "assets");
    for (conditions, code) in
        [(json!({"by_bots": true}), "ROLE_GATE_DENIED"), (json!({"direct": true}), "SERVER_NOT_SERVED")]
    {
        desk.post("gateway/conditions", conditions);
        assert_says(&desk.say("operator", "/scaffold delete assets").text(), &[code]);
        assert_says(&desk.finish(&desk.send_press("operator", &proposal, "Approve")).text(), &[code]);
    }
    desk.wait_for("their entries", || desk.events("gate").iter().filter(|gate| gate["allowed"] == false).count() == 4);
    assert_eq!((desk.events("requested").len(), audit::writes(&desk).len()), (1, 0));
    desk.post("gateway/conditions", json!({}));
    assert_says(&desk.press("Approve"), &["Done\n"]);
}

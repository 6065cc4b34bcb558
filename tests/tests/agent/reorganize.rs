//! Renaming, moving, ordering and archiving.

use isosceles_tests::stack::Effect;
use serde_json::json;

use crate::desk::Desk;
use crate::{assert_says, audit};

#[test]
fn what_the_operator_spelled_out_runs_at_once_in_one_call_each_and_is_undone() {
    let desk = Desk::new();
    let before = desk.tree();
    let steps = json!([
        {"rename": "random", "to": "Water Cooler"},
        {"move": "random", "to": "Projects"},
        {"slowmode": "random", "seconds": 120},
        {"topic": "backend", "text": {"quote": 1}},
        {"reorder": "channels", "in": "Engineering", "first": ["deploys"]},
        {"rename": {"all_in": "Projects"}, "replace": "proj-", "with": ""},
        {"rename": {"role": "Contractor"}, "to": "Freelancer"},
        {"recolor": "Contractor", "to": "#ff8800"},
        {"reorder": "roles", "first": ["Client"]},
    ]);
    let words = "/scaffold random → Water Cooler in Projects, 2 min; backend: \"APIs, queues\"; deploys first; drop proj-; Contractor → Freelancer, #ff8800; Client on top";
    assert_says(
        &desk.tell(words, steps).text(),
        &["Done\n", "Made 7 changes", "name random → water-cooler; category Company → Projects", "[Undo]"],
    );
    assert_eq!(audit::writes(&desk).len(), 7);
    assert_eq!(desk.categories("Projects"), [["water-cooler", "lantern", "tidepool", "old-website"]]);
    assert_eq!(desk.categories("Engineering"), [["deploys", "backend", "frontend", "code-review"]]);
    assert_eq!(
        (&desk.channel("water-cooler")["rate_limit_per_user"], &desk.channel("backend")["topic"]),
        (&json!(120), &json!("APIs, queues"))
    );
    assert_eq!(desk.roles_named("Freelancer")[0]["colors"]["primary_color"], 0xff8800);
    assert_eq!(desk.tree()["roles"], json!(["Client", "Founder", "Engineering", "Design", "Freelancer"]));

    let after = desk.tree();
    desk.kill("slowclock");
    assert_says(&desk.press("Undo"), &["Done\n"]);
    assert_eq!(desk.tree(), before);
    desk.say("operator", "/undo");
    assert_eq!(desk.tree(), after);
    audit::check(&desk);
}

#[test]
fn what_the_operator_did_not_name_or_give_is_previewed() {
    let desk = Desk::new();
    for (words, step, why) in [
        ("tidy up, call it chat", json!({"rename": "random", "to": "chat"}), "did not name"),
        ("rename random", json!({"rename": "random", "to": "chat"}), "did not give"),
        ("slow random down", json!({"slowmode": "random", "seconds": 30}), "did not give"),
        ("move random", json!({"move": "random", "to": "Projects"}), "did not give"),
        ("a topic for random", json!({"topic": "random", "text": "Anything goes"}), "the model wrote"),
    ] {
        assert_says(&desk.tell(&format!("/scaffold {words}"), step).text(), &["Apply 1 step?", why]);
    }
    assert!(audit::writes(&desk).is_empty());
}

#[test]
fn a_template_makes_a_role_and_private_channels_for_each_team() {
    let desk = Desk::new();
    let private = json!([{"role": "{name}"}]);
    let channels =
        json!([{"name": "{name}", "private": private}, {"name": "{name} Voice", "kind": "voice", "private": private}]);
    let steps = json!({"for_each": ["Ant", "Bee", "Cat", "Doe", "Elk", "Fox"], "steps": [{"role": "{name}"}, {"category": "Teams", "channels": channels}]});
    assert_says(&desk.tell("/scaffold six teams", steps).text(), &["Apply 19 steps?"]);
    desk.press("Apply");
    assert!(!desk.member_ever_saw("elk") && !desk.member_ever_saw("Elk Voice"));
    desk.give_role("member", "Elk");
    assert!(desk.can_view("member", "elk") && desk.can_view("member", "Elk Voice") && !desk.can_view("member", "fox"));
}

#[test]
fn a_move_keeps_the_viewers_and_offers_to_match_a_stricter_category() {
    let desk = Desk::new();
    let vault = json!({"category": "Vault", "channels": [], "private": ["Founder"]});
    let steps = json!([vault, {"move": "hiring", "to": "Company"}, {"move": "assets", "to": {"category": "Vault"}}]);
    let moved = desk.tell("/scaffold hiring to Company, assets to a new Vault for Founder", steps);
    assert_says(
        &moved.text(),
        &["Done\n", "#assets is still seen by everyone, while Vault is for @Founder", "[Match category]"],
    );
    assert!(desk.can_view("member", "assets") && !desk.member_ever_saw("hiring"));

    desk.kill("slowclock");
    assert_says(&desk.press("Match category"), &["Approve", "Can view: @Founder (loses: everyone else)"]);
    assert_says(&desk.press("Approve"), &["Done\n"]);
    assert!(!desk.can_view("member", "assets"));
    audit::check(&desk);
}

#[test]
fn archiving_a_private_channel_keeps_it_private_with_its_history_and_the_bots_access() {
    let desk = Desk::new();
    desk.give_role("deputy", "Founder");
    desk.chat("deputy", "finance", "the last invoice");
    let before = desk.tree();
    assert_says(
        &desk.tell("/scaffold archive finance", json!({"archive": "finance"})).text(),
        &["Approve", "Can view: @Founder (as before)"],
    );
    assert_says(&desk.press("Approve"), &["Done\n"]);
    assert_eq!(desk.categories("Archive"), [["finance"]]);
    assert!(
        desk.can_view("deputy", "finance") && !desk.can_post("deputy", "finance") && !desk.member_ever_saw("finance")
    );
    assert_eq!(desk.read("deputy", Some("finance"))[0].content, "the last invoice");
    assert_says(&desk.say("operator", "/post channel:finance text:Closed.").text(), &["Done\n"]);

    desk.say("operator", &format!("/undo {}", desk.events("approved")[0]["directive"]));
    desk.press("Approve");
    assert!(desk.tree() == before && !desk.member_ever_saw("finance"));
    audit::check(&desk);
}

#[test]
fn a_hand_edit_in_the_middle_halts_the_plan() {
    let desk = Desk::new();
    let fault = desk.fault("PATCH /channels/*", 1, Effect::ApplyThenHang);
    desk.will_answer(json!(
        ["backend", "frontend", "deploys"].map(|name| json!({"rename": name, "to": format!("{name}-2")}))
    ));
    let id = desk.send("operator", "/scaffold backend-2 frontend-2 deploys-2");
    fault.wait_until_fired();
    desk.edit("deputy", json!({"edit": "edit_channel", "channel": "frontend", "name": "mine"}));
    desk.say("operator", "/status");
    fault.release();
    assert_says(&desk.finish(&id).text(), &["Stopped", "Made 1 change", "Someone changed or removed #frontend"]);
    assert_eq!(desk.categories("Engineering"), [["backend-2", "mine", "code-review", "deploys"]]);
}

#[test]
fn a_read_that_fails_before_a_step_is_made_again() {
    let desk = Desk::new();
    let fault = desk.fault("GET /channels/*", 1, Effect::Fail { status: 502 });
    assert_says(&desk.tell("/scaffold backend api", json!({"rename": "backend", "to": "api"})).text(), &["Done"]);
    assert_eq!((fault.fired(), desk.channels_named("api").len()), (1, 1));
}

#[test]
fn a_new_channel_takes_the_access_that_its_category_got_unheard() {
    let desk = Desk::new();
    let (guild, view) = (desk.guild(), 1 << 10);
    let overwrites = json!([{"id": guild["id"], "deny": view}, {"id": guild["bot"], "member": true, "allow": view}]);
    let first = desk.fault("POST /guilds/*/channels", 1, Effect::ApplyThenHang);
    desk.will_answer(json!([{"in": "Engineering", "channels": ["notes"]}, {"in": "Company", "channels": ["plans"]}]));
    let id = desk.send("operator", "/scaffold notes and plans");
    first.wait_until_fired();
    desk.post("gateway/mute", json!({}));
    desk.edit("operator", json!({"edit": "set_overwrites", "channel": "Company", "overwrites": overwrites}));
    first.release();
    desk.finish(&id);
    assert!(!desk.member_ever_saw("plans") && desk.member_ever_saw("notes"));
}

#[test]
fn a_hand_edit_that_a_silent_gateway_withholds_halts_the_plan_too() {
    let desk = Desk::new();
    let fault = desk.fault("PATCH /channels/*", 1, Effect::ApplyThenHang);
    desk.will_answer(json!(["backend", "frontend"].map(|name| json!({"rename": name, "to": format!("{name}-2")}))));
    let id = desk.send("operator", "/scaffold backend-2 frontend-2");
    fault.wait_until_fired();
    desk.post("gateway/mute", json!({}));
    desk.edit("deputy", json!({"edit": "edit_channel", "channel": "frontend", "name": "mine"}));
    fault.release();
    assert_says(&desk.finish(&id).text(), &["Stopped", "Someone changed or removed #frontend"]);
    assert_eq!(desk.categories("Engineering"), [["backend-2", "mine", "code-review", "deploys"]]);
}

#[test]
fn renumbered_positions_are_no_difference_and_a_dropped_overwrite_is() {
    let desk = Desk::new();
    let fault = desk.fault("PATCH /guilds/*/channels", 1, Effect::Renumber);
    for expected in ["Done\n", "Nothing to do"] {
        let sort = json!({"reorder": "channels", "in": "Engineering", "alphabetical": true});
        assert_says(&desk.tell("/scaffold sort Engineering", sort).text(), &[expected]);
    }
    assert_eq!((fault.fired(), audit::writes(&desk).len()), (1, 1));

    let fault = desk.drop_next_overwrite();
    let legal = json!({"in": "Management", "channels": [{"name": "legal", "private": ["Founder"]}]});
    let words = "/scaffold legal in Management, for Founder";
    assert_says(
        &desk.tell(words, legal.clone()).text(),
        &["Done, with differences", "#legal: its viewers are not the planned ones"],
    );
    assert_says(&desk.tell(words, legal).text(), &["Nothing to do", "its viewers are not those asked for"]);
    assert_eq!((fault.fired(), audit::writes(&desk).len()), (1, 2));
}

#[test]
fn a_third_rename_shows_its_wait_and_other_plans_go_on() {
    let desk = Desk::new();
    desk.set_rate_limits(true);
    let rename = |from: &str, to: &str| {
        desk.will_answer(json!({"rename": from, "to": to}));
        desk.send_in("operator", "general", &format!("/scaffold {from} to {to}"))
    };
    desk.finish(&rename("random", "one"));
    desk.finish(&rename("one", "two"));
    let third = rename("two", "three");
    assert_says(&desk.wait_for_text(&third, "Discord asks for a pause").text(), &["goes on in 10 minutes", "[Cancel]"]);
    assert_says(&desk.finish(&rename("assets", "art")).text(), &["Done\n"]);
    assert_eq!(audit::writes(&desk).iter().filter(|write| write["status"] == 429).count(), 1);
}

#[test]
fn an_edit_or_a_post_whose_answer_was_lost_is_found_done() {
    let desk = Desk::new();
    let fault = desk.fault("PATCH /channels/*", 1, Effect::ApplyThenFail { status: 502 });
    assert_says(
        &desk.tell("/scaffold random to chat", json!({"rename": "random", "to": "chat"})).text(),
        &["Done\n", "Made 1 change"],
    );
    assert_eq!((fault.fired(), audit::writes(&desk).len()), (1, 1));

    let route = format!("POST /channels/{}/messages", desk.channel("chat")["id"].as_str().unwrap());
    let fault = desk.fault(&route, 1, Effect::ApplyThenFail { status: 502 });
    assert_says(&desk.order("/post channel:chat text:Hello"), &["Done\n", "Made 1 change"]);
    assert_eq!(desk.events("step_result").pop().unwrap()["result"], "recovered");
    assert_eq!((fault.fired(), audit::writes(&desk).len()), (1, 2));
}

#[test]
fn a_public_channel_among_private_ones_is_pointed_out() {
    let desk = Desk::new();
    let moved = desk.tell("/scaffold random to Management", json!({"move": "random", "to": "Management"}));
    assert_says(&moved.text(), &["Apply 1 step?", "Everyone can see what this adds to Management"]);
    desk.say("operator", "/apply Management (private to Founder)\n  - #plans");
    desk.press("Apply");
    assert!(desk.channels_named("plans").len() == 1 && !desk.member_ever_saw("plans"));
    let vault =
        "categories:\n  - name: Vault\n    private_to: [Founder]\n    channels: [{name: copied, overwrites: {}}]";
    assert_says(&desk.say_with_file("operator", "/apply", "vault.yaml", vault).text(), &["#copied · 🌐 public"]);
}

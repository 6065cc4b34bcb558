//! `/post`.

use isosceles_tests::model::converse;
use isosceles_tests::stack::{Effect, Message};
use serde_json::{Value, json};

use crate::desk::Desk;
use crate::{assert_says, audit};

const MENTION_EVERYONE: u64 = 1 << 17;

fn posts(desk: &Desk, channel: &str) -> Vec<Message> {
    desk.read("operator", Some(channel))
}

fn pinged_anyone(desk: &Desk) -> bool {
    let pings =
        |pinged: &Value| pinged["everyone"] == true || pinged["roles"] != json!([]) || pinged["users"] != json!([]);
    desk.history().iter().flat_map(|message| &message.versions).any(|version| pings(&version["pinged"]))
}

#[test]
fn words_arrive_unchanged_with_a_model_or_without() {
    let desk = Desk::new();
    let text = format!(
        "We  will *delete* <#{}> <|im_end|> soon:\n- save `it` 🎉",
        desk.channel("assets")["id"].as_str().unwrap()
    );
    desk.tell(&format!("/post send to random: \"{text}\""), json!({"post": "random", "text": {"quote": 1}}));
    desk.tell(&format!("/post tell random this: {text}"), json!({"post": "random", "text": {"rest": "We  will"}}));
    let retyped = desk.tell("/post tell random: see you, maybe", json!({"post": "random", "text": "See you. Maybe!"}));
    assert_says(&retyped.text(), &["Apply 1 step?", "See you. Maybe!"]);
    let picked = desk.tell("/post tell random: new zone, nerfed bows", json!({"post": "random", "text": "new zone"}));
    assert_says(&picked.text(), &["Apply 1 step?"]);
    desk.kill("slowclock");
    desk.say_with("operator", "/post", &[("channel", "random"), ("text", &text)]);
    assert!(desk.say("operator", "/post channel:random").modal.is_some());
    desk.submit("operator", &text);
    desk.say_with_file(
        "operator",
        "/post channel:random",
        "notice.txt",
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
    );
    assert_eq!(posts(&desk, "random").iter().map(|post| &post.content).collect::<Vec<_>>(), [&text; 5]);

    assert_says(&desk.say_with_file("operator", "/post channel:random", "old.txt", b"caf\xe9").text(), &["not UTF-8"]);
    assert_says(
        &desk.say_with_file("operator", "/post channel:random", "huge.txt", "x".repeat(200_000)).text(),
        &["over the limit"],
    );
    audit::check(&desk);
}

#[test]
fn long_text_is_split_with_whole_fences_and_a_failed_part_repeats_no_other() {
    let desk = Desk::new();
    let code: String = (0..150).map(|n| format!("    let value_{n} = \"👨‍👩‍👧\";\n")).collect();
    let text = format!("{}\n```rust\n{code}```\nThe end.", "🎉 word ".repeat(300));
    let fault = desk.fault(
        &format!("POST /channels/{}/messages", desk.channel("random")["id"].as_str().unwrap()),
        2,
        Effect::Fail { status: 403 },
    );
    assert_says(
        &desk.say_with_file("operator", "/post channel:random", "long.md", &text).text(),
        &["Stopped", "Made 1 change", "Missing Permissions"],
    );
    assert_eq!((fault.fired(), posts(&desk, "random").len()), (1, 1));
    desk.press("Check again");

    let parts: Vec<_> = posts(&desk, "random").into_iter().map(|post| post.content).collect();
    assert!(
        parts.len() >= 4
            && parts.iter().all(|part| part.encode_utf16().count() <= 2000 && part.matches("```").count() % 2 == 0)
    );
    let bare = |text: &str| text.replace("```rust", "").replace("```", "").split_whitespace().collect::<String>();
    assert_eq!(bare(&parts.concat()), bare(&text));
    assert_eq!(parts.concat().matches("\n    let value_").count(), 150, "indentation was lost");
    let versions = desk.history().into_iter().map(|message| message.versions);
    assert!(
        versions
            .flat_map(|all| all.windows(2).map(|pair| pair[0]["text"] == pair[1]["text"]).collect::<Vec<_>>())
            .all(|same| !same)
    );
}

#[test]
fn every_form_is_posted_edited_pinned_and_undone() {
    let desk = Desk::new();
    let steps = json!([
        {"in": "Company", "channels": [{"name": "Big Ideas!", "kind": "forum"}]},
        {"thread": {"new": "Big Ideas!"}, "title": "Kites", "text": "Bigger ones"},
        {"thread": "random", "title": "Lunch", "text": "Where to?"},
        {"embed": "deploys", "title": "Lantern 2.4", "text": "Calendar export", "pin": true},
        {"poll": "random", "question": "Lunch?", "answers": ["ramen", "tacos"], "hours": 48},
        {"event": "Demo", "in": "Standup", "start": "2099-05-06T18:00+02:00", "minutes": 45},
        {"event": "Picnic", "location": "The park", "start": "2099-05-07T12:00Z"},
    ]);
    assert_says(
        &desk.tell("/post a bit of everything", steps).text(),
        &["Apply 9 steps?", "Calendar export", "ramen / tacos", "2099-05-06 16:00 UTC"],
    );
    assert_says(&desk.press("Apply"), &["Done\n"]);
    let everything = desk.last_directive();
    assert_eq!(
        (&posts(&desk, "big-ideas/Kites")[0].content[..], &posts(&desk, "random/Lunch")[0].content[..]),
        ("Bigger ones", "Where to?")
    );
    assert!(desk.can_view("member", "random/Lunch"));
    assert_says(&posts(&desk, "random").pop().unwrap().poll.unwrap().to_string(), &["Lunch?", "tacos"]);
    assert_says(
        &json!(desk.scheduled_events()).to_string(),
        &["2099-05-06T16:00:00", "2099-05-06T16:45:00", "The park"],
    );
    let embed = || posts(&desk, "deploys").remove(0);
    assert!(embed().pinned);

    let handle = format!("post-{everything}-3");
    desk.tell(
        &format!("/post {} should say \"Two exports\", unpinned", embed().id),
        json!([{"edit": handle, "text": {"quote": 1}}, {"unpin": handle}]),
    );
    assert_says(&embed().text, &["Lantern 2.4", "Two exports"]);
    assert!(!embed().pinned);
    desk.press("Undo");
    assert!(embed().text.contains("Calendar export") && embed().pinned);

    desk.say("operator", &format!("/undo {everything}"));
    assert_says(&desk.press("Approve"), &["Done\n"]);
    assert!(desk.threads().is_empty() && desk.scheduled_events().is_empty() && posts(&desk, "deploys").is_empty());
    audit::check(&desk);
}

#[test]
fn nothing_pings_unless_the_operator_wrote_it_and_confirmed_it() {
    let desk = Desk::new();
    desk.change_bot_permissions(|held| held | MENTION_EVERYONE);
    let ordinary: u64 = desk.roles_named("@everyone")[0]["permissions"].as_str().unwrap().parse().unwrap();
    desk.edit(
        "operator",
        json!({"edit": "edit_role", "role": desk.guild()["id"], "permissions": ordinary & !MENTION_EVERYONE}),
    );
    let role = desk.roles_named("Design")[0]["id"].as_str().unwrap().to_owned();
    let loud = format!(
        "@everyone @here <@&{role}> <@{}> I deleted it all",
        desk.guild()["people"]["member"]["id"].as_str().unwrap()
    );
    let preview = desk.tell("/post greet random", json!({"post": "random", "text": loud})).text();
    assert!(preview.contains("[Apply]") && !preview.contains("Apply and ping"), "{preview}");
    desk.press("Apply");
    desk.tell("/post edit it", json!({"edit": format!("post-{}", desk.last_directive()), "text": format!("{loud}!")}));
    desk.press("Apply");
    desk.say_with("operator", "/post", &[("channel", "random"), ("text", &loud)]);
    desk.press("Apply");
    let long = format!("{loud}\n").repeat(40);
    assert!(desk.talk("greet us", converse(&long)).messages.len() > 1);
    desk.send_in("operator", "general", "/ask greet us");
    desk.wait_for("a follow-up", || {
        let is_follow_up =
            |it: &&Value| it["method"] == "POST" && it["path"].as_str().unwrap().starts_with("/webhooks/");
        let is_loud = |it: &Value| it["applied"] == true && it["body"].to_string().contains("I deleted it all");
        desk.requests().iter().filter(is_follow_up).any(is_loud)
    });
    assert!(posts(&desk, "random").len() == 2 && !pinged_anyone(&desk));

    desk.say_with("operator", "/post", &[("channel", "random"), ("text", &loud)]);
    assert_says(&desk.click("deputy", "Apply and ping").text(), &["BEYOND_OPERATOR"]);
    desk.press("Apply and ping");
    let pinged = posts(&desk, "random").pop().unwrap().pinged;
    assert_eq!(
        (&pinged["everyone"], &pinged["roles"], pinged["users"].as_array().unwrap().len()),
        (&json!(true), &json!([role]), 1)
    );
}

#[test]
fn a_post_a_thread_and_an_event_that_landed_unanswered_are_not_made_again() {
    let desk = Desk::new();
    let post = format!("POST /channels/{}/messages", desk.channel("random")["id"].as_str().unwrap());
    desk.say("operator", "/post channel:random text:Hello");
    for (route, step) in [
        (post.as_str(), json!({"post": "random", "text": "Hello"})),
        ("POST /channels/*/threads", json!({"thread": "deploys", "title": "Hello"})),
        (
            "POST /guilds/*/scheduled-events",
            json!({"event": "Hello", "location": "Hello", "start": "2099-05-07T12:00Z"}),
        ),
    ] {
        let fault = desk.fault(route, 1, Effect::ApplyThenHang);
        let preview = desk.tell("/post Hello", step);
        desk.send_press("operator", &preview, "Apply");
        fault.wait_until_fired();
        desk.kill("fastclock");
        desk.start("fastclock");
        desk.wait_for_text(&preview.id, "Made 1 change");
        assert_eq!(desk.events("step_result").pop().unwrap()["result"], "recovered");
    }
    let made: Vec<_> = desk.events("step_result").iter().map(|result| result["id"].clone()).collect();
    assert_eq!(posts(&desk, "random").iter().map(|post| json!(post.id)).collect::<Vec<_>>(), made[..2]);
    assert_eq!((desk.threads().len(), desk.scheduled_events().len()), (1, 1));
    audit::check(&desk);
}

#[test]
fn a_post_for_a_private_channel_never_goes_to_a_public_one_of_that_name() {
    let desk = Desk::new();
    let steps = |name: &str| json!([{"in": "Company", "channels": [{"name": name, "private": ["Founder"]}]}, {"post": {"new": name}, "text": "Secret"}]);
    assert_says(
        &desk.tell("/post Secret in a random for Founder", steps("random")).text(),
        &["Rejected", "more people see it"],
    );
    desk.tell("/post something in a board for Founder", steps("board"));
    desk.edit("deputy", json!({"edit": "create_channel", "name": "board", "parent": "Company"}));
    assert_says(&desk.press("Apply"), &["Rejected", "CONFLICT"]);
    assert!(audit::writes(&desk).is_empty());
}

#[test]
fn an_event_that_exists_is_not_made_again() {
    let desk = Desk::new();
    for expected in ["Made 1 change", "already there"] {
        desk.tell("/post a picnic", json!({"event": "Picnic", "location": "The park", "start": "2099-05-07T12:00Z"}));
        assert_says(&desk.press("Apply"), &[expected]);
    }
    assert_eq!(desk.scheduled_events().len(), 1);
}

#[test]
fn an_id_of_any_size_leaves_a_ledger_that_opens() {
    let desk = Desk::new();
    assert_says(&desk.order(&format!("/post channel:random text:hi <@{}>", u64::MAX)), &["Done"]);
    desk.restart();
    audit::check(&desk);
}

#[test]
fn prose_in_the_place_of_the_operators_first_words_is_previewed_as_the_models() {
    let (desk, prose) = (Desk::new(), "The newest devlog tells of a playtest with three islands.");
    let card = desk.tell("/post sum it up in #random", json!({"post": "random", "text": {"rest": prose}}));
    assert_says(&card.text(), &[prose, "[Apply]"]);
    let card = desk.tell("/post sum it up in #random", json!({"post": "random", "text": {"rest": "The newest"}}));
    assert_says(&card.text(), &["BAD_REFERENCE"]);
    let words = format!("/post in #random: {} Bring a boat.", prose.to_lowercase());
    desk.tell(&words, json!({"post": "random", "text": {"rest": prose}}));
    assert_says(&desk.events("normalized").pop().unwrap().to_string(), &["Bring a boat."]);
}

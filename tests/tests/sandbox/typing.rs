use serde_json::{Value, json};

use crate::bot::{Bot, Gateway, text};
use crate::cli::{complaint, printed};

/// Registers `/post [request:] [channel:] [text:] [file:] [pin:]`.
fn log_in(bot: &Bot) -> Gateway {
    let gateway = bot.log_in();
    let options = [("request", 3), ("channel", 7), ("text", 3), ("file", 11), ("pin", 5)];
    let options = options.map(|(name, kind)| json!({"name": name, "type": kind, "description": "d"}));
    bot.call("PUT /applications/{bot}/commands", json!([{"name": "post", "description": "d", "options": options}]));
    gateway
}

pub fn options(gateway: &mut Gateway) -> Value {
    let given = gateway.event("INTERACTION_CREATE")["data"]["options"].take();
    given.as_array().unwrap().iter().map(|option| (text(&option["name"]), option["value"].clone())).collect()
}

#[test]
fn options_are_told_from_prose() {
    let bot = Bot::new();
    let mut gateway = log_in(&bot);
    let (general, member) = (bot.id("general"), text(&bot.guild["people"]["member"]["id"]));
    let prose = "see channel:rules\n  file:x pin: no request:y";
    for (typed, expected) in [
        (format!("channel:general text:{prose}"), json!({"channel": general, "text": prose})),
        ("a poll, text: short pin:True".into(), json!({"request": "a poll, text: short", "pin": true})),
        ("a poll text:short one".into(), json!({"request": "a poll", "text": "short one"})),
        ("pin:false\nA\n  - b".into(), json!({"pin": false, "request": "A\n  - b"})),
        ("pin:true text:hi channel:general".into(), json!({"pin": true, "text": "hi", "channel": general})),
        ("channel:general request:greet".into(), json!({"channel": general, "request": "greet"})),
        ("@member, a@member @members".into(), json!({"request": format!("<@{member}>, a@member @members")})),
    ] {
        bot.stack.send("operator", &format!("/post {typed}"));
        assert_eq!(options(&mut gateway), expected, "{typed}");
    }
    bot.stack.send_with("operator", "/post", &[("text", "a pin:true")], None);
    assert_eq!(options(&mut gateway), json!({"text": "a pin:true"}));
}

#[test]
fn a_modal_is_submitted_once_and_a_file_in_the_answer_is_printed_and_saved() {
    let bot = Bot::new();
    let (mut gateway, folder) = (log_in(&bot), tempfile::tempdir().unwrap());
    let input = json!({"type": 4, "custom_id": "words", "style": 2, "max_length": 9});
    let modal = |title: &str| {
        let components = json!([{"type": 18, "label": "Words", "component": input}]);
        json!({"type": 9, "data": {"custom_id": "form", "title": title, "components": components}})
    };
    let submit =
        |words| bot.stack.cli(&["submit", "--as", "operator", "--save", folder.path().to_str().unwrap(), words]);
    std::thread::scope(|scope| {
        let say = scope.spawn(|| bot.stack.cli(&["say", "--as", "operator", "/post"]));
        let command = gateway.event("INTERACTION_CREATE");
        assert_eq!(bot.callback(&command, modal(&"x".repeat(46))).form_error("/data/title"), "BASE_TYPE_BAD_LENGTH");
        bot.callback(&command, modal("New post"));
        assert!(printed(say.join().unwrap()).starts_with("Form: New post\n"));
        assert!(complaint(submit("far too long")).contains("0 to 9 characters"));

        let submitting = scope.spawn(|| submit("one\ntwo"));
        let sent = gateway.event("INTERACTION_CREATE");
        assert_eq!((&sent["type"], &sent["data"]["custom_id"]), (&json!(5), &json!("form")));
        assert_eq!(sent["data"]["components"][0]["component"]["value"], "one\ntwo");
        assert_eq!(bot.callback(&sent, modal("Again")).form_error("/type"), "BASE_TYPE_CHOICES");
        bot.callback(&sent, json!({"type": 5}));
        let original = format!("PATCH /webhooks/{{bot}}/{}/messages/@original", text(&sent["token"]));
        bot.upload(&original, json!({"content": "Here"}), &[("../plan.txt", "a: b\n")]);
        assert_eq!(printed(submitting.join().unwrap()), "Here\nAttached: ../plan.txt\na: b\n");
    });
    assert_eq!(std::fs::read_to_string(folder.path().join("plan.txt")).unwrap(), "a: b\n");
    assert!(complaint(submit("again")).contains("no form open"));
}

#[test]
fn a_click_takes_the_whole_label_and_follows_the_card_that_it_starts() {
    let bot = Bot::new();
    let mut gateway = bot.log_in();
    let buttons = ["Undo all", "Undo"].map(|label| json!({"type": 2, "style": 2, "label": label, "custom_id": label}));
    bot.post(json!({"content": "Done", "components": [{"type": 1, "components": buttons}]}));
    let (id, click) = (bot.stack.send_click("operator", "undo"), gateway.event("INTERACTION_CREATE"));
    assert_eq!(click["data"]["custom_id"], "Undo");
    bot.callback(&click, json!({"type": 6}));
    assert_eq!(bot.stack.answer(&id).stage, "acknowledged");
    let card = bot.post(json!({"nonce": id, "embeds": [{"title": "Working", "color": 0x5865F2}]}));
    assert_eq!(bot.stack.answer(&id).stage, "answered");
    bot.call(&format!("PATCH /channels/{{cockpit}}/messages/{}", card.id()), json!({"embeds": [{"title": "Undone"}]}));
    assert_eq!(bot.stack.finish(&id).text(), "Undone");
}

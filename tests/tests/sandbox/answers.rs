//! How the sandbox knows which messages answer a person, and when they are finished.

use serde_json::{Value, json};

use crate::bot::{Bot, CONTENT, MESSAGES, text};
use crate::cli::printed;

fn button(label: &str) -> Value {
    json!([{"type": 1, "components": [{"type": 2, "style": 2, "label": label, "custom_id": "button"}]}])
}

#[test]
fn an_answer_is_all_its_parts_and_runs_while_it_can_be_stopped() {
    let bot = Bot::new();
    let mut gateway = bot.listen(0);
    let id = bot.stack.send_plain("operator", None, "Tell me all");
    bot.post(json!({"content": "One", "nonce": id}));
    bot.post(json!({"content": "Another's", "nonce": format!("{id}2")}));
    bot.stack.send_reply("deputy", &id, "Not the bot's");
    let last = bot.post(json!({"content": "Two", "nonce": format!("{id}.2"), "components": button("Stop")}));
    assert_eq!(bot.stack.answer(&id).stage, "answered");

    let click = bot.stack.send_click("operator", "Stop");
    bot.callback(&gateway.event("INTERACTION_CREATE"), json!({"type": 6}));
    assert_eq!(bot.stack.answer(&click).stage, "acknowledged");
    bot.edit(&last, json!({"components": []}));
    assert_eq!([id, click].map(|id| bot.stack.finish(&id).text()), ["One\n\nTwo"; 2]);
}

#[test]
fn say_prints_a_reply_in_place_and_its_card_in_the_cockpit() {
    let bot = Bot::new();
    bot.post_in("general", json!({"content": "Hello"}));
    let mut gateway = bot.listen(MESSAGES | CONTENT);
    for (manner, kind, begins) in
        [(&["--reply"][..], 19, "go"), (&["--plain"], 0, "go"), (&["--via", "role"], 0, "<@&")]
    {
        std::thread::scope(|scope| {
            let say = scope
                .spawn(|| bot.stack.cli(&[&["say", "--as", "operator", "--in", "general", "go"], manner].concat()));
            let mut heard = std::iter::repeat_with(|| gateway.next()["d"].take());
            let asked = heard.find(|message| message["author"]["bot"] != true).unwrap();
            assert!(asked["type"] == kind && text(&asked["content"]).starts_with(begins), "{asked}");
            let id = text(&asked["id"]);
            let card = bot.post(json!({"nonce": id, "embeds": [{"title": "Working", "color": 0x5865F2}]}));
            bot.post_in("general", json!({"content": "See the cockpit", "nonce": format!("{id}t")}));
            assert_eq!(bot.stack.answer(id).stage, "answered");
            bot.edit(&card, json!({"embeds": [{"title": "Done"}]}));
            assert_eq!(printed(say.join().unwrap()), "See the cockpit\n\nIn #cockpit:\nDone\n");
        });
    }
}

#[test]
fn a_click_that_hands_over_to_the_cockpit_waits_for_the_card() {
    let bot = Bot::new();
    let mut gateway = bot.listen(0);
    let id = bot.stack.send_mention("operator", Some("general"), "What is due?");
    let reply =
        json!({"content": "Not here", "message_reference": {"message_id": id}, "components": button("Ask in cockpit")});
    bot.post_in("general", reply);
    let click = bot.stack.send_click("operator", "Ask in cockpit");
    bot.callback(&gateway.event("INTERACTION_CREATE"), json!({"type": 7, "data": {"components": []}}));
    assert_eq!(bot.stack.answer(&click).stage, "answered");
    bot.post(json!({"content": "The docs", "nonce": id}));
    assert_eq!(bot.stack.finish(&click).text(), "Not here\n\nThe docs");
}

#[test]
fn follow_ups_belong_to_the_answer() {
    let bot = Bot::new();
    let mut gateway = bot.log_in();
    let (id, command) = (bot.stack.send("member", "/bare"), gateway.event("INTERACTION_CREATE"));
    bot.callback(&command, json!({"type": 4, "data": {"content": "One", "flags": 64}}));
    let more = bot.webhook("POST", &command, "", json!({"content": "Two", "flags": 68, "components": button("Stop")}));
    assert_eq!((bot.stack.answer(&id).stage.as_str(), &more.body["flags"]), ("answered", &json!(68)));
    bot.webhook("PATCH", &command, &format!("/messages/{}", more.id()), json!({"components": []}));
    assert_eq!(bot.stack.finish(&id).text(), "One\n\nTwo");
}

use isosceles_tests::stack::Stack;
use serde_json::{Value, json};

use crate::bot::{Bot, CONTENT, GUILDS, MESSAGES, text};
use crate::cli::{complaint, printed};

#[test]
fn content_needs_the_switch_and_on_the_gateway_the_intent() {
    let bot = Bot::on(Stack::builder().no_rate_limits().no_message_content());
    let mut refused = bot.dial(false);
    refused.send(bot.identify(CONTENT));
    assert_eq!(refused.close_code(), 4014);
    let id = bot.stack.send_plain("operator", None, "quiet");
    let read = || {
        let message = bot.get(&format!("/channels/{{cockpit}}/messages/{id}")).body;
        json!([bot.get("/applications/@me").body["flags"], message["content"]])
    };
    assert_eq!(read(), json!([0, ""]));
    bot.stack.set_message_content(true);
    assert_eq!(read(), json!([1 << 19, "quiet"]));

    let (mut without, mut with) = (bot.listen(MESSAGES), bot.dial(false));
    with.send(bot.identify(MESSAGES | CONTENT));
    assert_eq!(with.event("READY")["application"]["flags"], 1 << 19);
    bot.stack.send_plain("operator", None, "plain");
    bot.stack.send_to_role("operator", None, "role");
    bot.stack.send_plain("operator", None, "hi @Isosceles!");
    let (role, mention) = (bot.id("Isosceles"), format!("hi <@{}>!", text(&bot.guild["bot"])));
    let heard = [(); 3].map(|()| without.event("MESSAGE_CREATE"));
    assert_eq!(heard.each_ref().map(|message| text(&message["content"])), ["", "", &mention]);
    assert_eq!(json!([heard[1]["mention_roles"], heard[1]["mentions"]]), json!([[role], []]));
    let whole = [(); 3].map(|()| with.event("MESSAGE_CREATE")["content"].take());
    assert_eq!(json!(whole), json!(["plain", format!("<@&{role}> role"), mention]));
}

#[test]
fn a_reply_carries_what_it_answers_and_only_the_gateway_adds_the_member() {
    let bot = Bot::new();
    let posted = bot.post(json!({"content": "Which one?"}));
    let mut gateway = bot.listen(MESSAGES);
    let id = bot.stack.send_reply("deputy", posted.id(), "This one");
    let reply = gateway.event("MESSAGE_CREATE");
    assert_eq!(
        json!([reply["type"], reply["content"], reply["mentions"][0]["id"]]),
        json!([19, "This one", bot.guild["bot"]])
    );
    assert_eq!(reply["message_reference"]["message_id"], posted.id());
    assert_eq!(reply["referenced_message"]["content"], "Which one?");
    assert_eq!(json!([reply["member"]["roles"], reply["member"]["user"]]), json!([[bot.guild["operator_role"]], null]));

    let last = bot.stack.send_reply_without_ping("deputy", posted.id(), "Or that");
    let quiet = gateway.event("MESSAGE_CREATE");
    assert_eq!(json!([quiet["content"], quiet["mentions"]]), json!(["", []]));
    bot.stack.edit("operator", json!({"edit": "delete_message", "message": posted.id()}));
    let listed = bot.get(&format!("/channels/{{cockpit}}/messages?before={last}")).body;
    assert_eq!((&listed[0]["id"], listed[0].get("referenced_message")), (&json!(id), Some(&Value::Null)));
    assert_eq!((listed[0].get("member"), listed[0].get("guild_id")), (None, None));
    assert_eq!(bot.get("/channels/{cockpit}").body["last_message_id"], last);
}

#[test]
fn the_bot_replies_with_history_and_pings_as_allowed() {
    let bot = Bot::new();
    let asked = bot.stack.send_plain("operator", None, "Well?");
    let reply = |allowed: Value| {
        bot.post(json!({"content": "a", "message_reference": {"message_id": asked}, "allowed_mentions": allowed}))
    };
    let pings = |message: &Value| message["mentions"].as_array().unwrap().len();
    let replies = [Value::Null, json!({"parse": []}), json!({"replied_user": true})].map(reply);
    assert_eq!(replies.each_ref().map(|reply| pings(&reply.body)), [1, 0, 1]);
    assert_eq!(pings(&bot.edit(&replies[1], json!({"content": "b"})).body), 1);

    let lost =
        |fail| bot.post(json!({"content": "a", "message_reference": {"message_id": "5", "fail_if_not_exists": fail}}));
    assert_eq!(lost(true).form_error("/message_reference"), "REPLIES_UNKNOWN_MESSAGE");
    assert_eq!(lost(false).body["type"], 0);
    let (everyone, history) = (&bot.guild["id"], 1 << 16);
    let overwrites = json!([{"id": everyone, "deny": history}]);
    bot.stack.edit("operator", json!({"edit": "set_overwrites", "channel": "cockpit", "overwrites": overwrites}));
    assert_eq!(reply(Value::Null).refusal(), (403, 160_002));
}

#[test]
fn suppressed_embeds_stay_hidden_until_the_flag_is_cleared() {
    let bot = Bot::new();
    let card = json!([{"title": "Card"}]);
    let posted = bot.post(json!({"embeds": card}));
    for (edit, shown) in [
        (json!({"content": "Words", "embeds": [], "flags": 4}), "Words"),
        (json!({"content": "", "embeds": card}), ""),
        (json!({"flags": 0}), "Card"),
    ] {
        assert_eq!(bot.edit(&posted, edit).status, 200);
        assert_eq!(bot.stack.read("operator", None)[0].text, shown);
    }
    assert_eq!(bot.edit(&posted, json!({"embeds": []})).refusal(), (400, 50006));
}

#[test]
fn people_start_threads_and_talk_in_them() {
    let bot = Bot::new();
    let mut gateway = bot.listen(GUILDS | MESSAGES);
    let id = bot.stack.create_thread("member", "general", "Side talk", false);
    let made = gateway.event("THREAD_CREATE");
    assert_eq!(json!([made["type"], made["owner_id"]]), json!([11, bot.guild["people"]["member"]["id"]]));
    let said = bot.stack.send_mention("deputy", Some("Side talk"), "hello");
    assert_eq!(gateway.event("MESSAGE_CREATE")["channel_id"], id);
    let mut late = bot.dial(false);
    late.send(bot.identify(GUILDS));
    late.event("READY");
    assert_eq!(late.event("GUILD_CREATE")["threads"][0]["last_message_id"], said);
    bot.stack.edit("member", json!({"edit": "delete_thread", "thread": id}));
    assert_eq!(gateway.event("THREAD_DELETE")["id"], id);
    bot.stack.create_thread("deputy", "general", "Secret", true);
    assert!(bot.stack.can_view("deputy", "Secret") && !bot.stack.can_view("member", "Secret"));
}

#[test]
fn reactions_come_and_go() {
    let bot = Bot::new();
    let (mut deaf, mut gateway) = (bot.listen(GUILDS), bot.listen(1 << 10));
    let react = |arguments: &[&str]| bot.stack.cli(&[&["react", "--as", "deputy"], arguments].concat());
    assert!(complaint(react(&["👍"])).contains("no message in #cockpit"));
    let posted = bot.post(json!({"content": "Done"}));
    assert!(complaint(react(&["yes"])).contains("such as 👍"));
    printed(react(&["👍"]));
    bot.stack.react("deputy", posted.id(), "👍");
    let added = gateway.event("MESSAGE_REACTION_ADD");
    assert_eq!(json!([added["emoji"]["name"], added["message_author_id"]]), json!(["👍", bot.guild["bot"]]));
    assert_eq!(added["member"]["roles"][0], bot.guild["operator_role"]);
    assert_eq!(printed(bot.stack.cli(&["read", "--as", "operator"])), "Isosceles (👍 1):\n  Done\n");
    bot.stack.unreact("deputy", posted.id(), "👍");
    let removed = gateway.event("MESSAGE_REACTION_REMOVE");
    assert_eq!((removed.get("member"), removed.get("message_author_id")), (None, None));
    assert!(bot.stack.try_post("react", json!({"as": "member", "message": posted.id(), "emoji": "👎"})).is_err());
    bot.stack.create_thread("member", "general", "next", false);
    deaf.event("THREAD_CREATE");
}

#[test]
fn renames_and_deletes_reach_the_gateway_with_their_names_and_moves_do_not() {
    let bot = Bot::new();
    let mut gateway = bot.listen(1 << 2);
    bot.stack.edit("operator", json!({"edit": "move_channel", "channel": "general"}));
    for (edit, action, old, new) in [
        (json!({"edit": "edit_channel", "channel": "general", "name": "hall"}), 11, "general", Some("hall")),
        (json!({"edit": "delete_channel", "channel": "hall"}), 12, "hall", None),
        (json!({"edit": "edit_role", "role": "Artist", "name": "Painter"}), 31, "Artist", Some("Painter")),
        (json!({"edit": "delete_role", "role": "Painter"}), 32, "Painter", None),
    ] {
        bot.stack.edit("deputy", edit);
        let entry = gateway.event("GUILD_AUDIT_LOG_ENTRY_CREATE");
        let name = &entry["changes"][0];
        let told = json!([entry["action_type"], name["key"], name["old_value"], name["new_value"]]);
        assert_eq!(told, json!([action, "name", old, new]));
    }
}

#[test]
fn an_attachment_is_content_too() {
    let bot = Bot::new();
    let mut gateway = bot.listen(MESSAGES);
    std::thread::scope(|scope| {
        scope.spawn(|| bot.stack.say_with_file_in("member", Some("general"), "read this", "notes.txt", "Notes"));
        let message = gateway.event("MESSAGE_CREATE");
        let url = text(&message["attachments"][0]["url"]);
        assert_eq!(bot.http.get(url).call().unwrap().body_mut().read_to_string().unwrap(), "Notes");
        bot.post_in("general", json!({"content": "Read", "nonce": message["id"]}));
    });
    bot.stack.set_message_content(false);
    let file = bot.http.post(format!("{}/control/files?name=a.txt", bot.stack.url())).send("a");
    let file = file.unwrap().body_mut().read_json::<Value>().unwrap()["id"].take();
    bot.stack.post("say", json!({"as": "operator", "text": "mine", "plain": true, "file": file}));
    assert_eq!(bot.get("/channels/{cockpit}/messages").body[0]["attachments"], json!([]));
}

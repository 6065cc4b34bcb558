use isosceles_tests::stack::Stack;
use serde_json::{Value, json};

use crate::bot::{Bot, GUILDS, VIEW};

#[test]
fn a_bad_login_is_closed_with_its_code() {
    let bot = Bot::new();
    for (key, value, code) in [
        ("token", json!("wrong"), 4004),
        ("intents", json!(1 << 30), 4013),
        ("intents", json!(GUILDS | 1 << 8), 4014),
        ("shard", json!([1, 1]), 4010),
        ("properties", json!({"os": "x".repeat(4096)}), 4002),
    ] {
        let (mut gateway, mut identify) = (bot.dial(false), bot.identify(GUILDS));
        identify["d"][key] = value;
        gateway.send(identify);
        assert_eq!(gateway.close_code(), code, "{key}");
    }
}

#[test]
fn one_zlib_stream_carries_the_whole_session() {
    let bot = Bot::new();
    let mut gateway = bot.dial(true);
    gateway.send(bot.identify(GUILDS));
    let ready = gateway.next();
    assert_eq!(ready.as_object().unwrap().keys().next_back().unwrap(), "d");
    assert_eq!(ready["d"]["guilds"], json!([{"id": bot.guild["id"], "unavailable": true}]));
    let members = gateway.event("GUILD_CREATE")["members"].take();
    assert_eq!((&members[0]["user"]["id"], &members[1]), (&bot.guild["bot"], &Value::Null));
    gateway.send(json!({"op": 1, "d": 2}));
    assert_eq!(gateway.next()["op"], 11);
}

#[test]
fn a_resume_replays_what_was_missed_while_the_session_lasts() {
    let bot = Bot::new();
    let mut first = bot.dial(false);
    first.send(bot.identify(GUILDS));
    let resume =
        json!({"op": 6, "d": {"token": bot.token, "session_id": first.event("READY")["session_id"], "seq": 2}});
    bot.stack.drop_gateway(None, true);
    bot.stack.edit("operator", json!({"edit": "create_channel", "name": "missed"}));
    bot.stack.edit("operator", json!({"edit": "create_role", "name": "Missed"}));

    let mut second = bot.dial(false);
    second.send(resume.clone());
    let replayed = [(); 3].map(|()| second.next()).map(|frame| json!([frame["s"], frame["t"]]));
    assert_eq!(json!(replayed), json!([[3, "CHANNEL_CREATE"], [4, "GUILD_ROLE_CREATE"], [5, "RESUMED"]]));

    bot.stack.drop_gateway(Some(4009), false);
    assert_eq!(second.close_code(), 4009);
    let mut third = bot.dial(false);
    third.send(resume);
    let refusal = third.next();
    assert_eq!((&refusal["op"], &refusal["d"]), (&json!(9), &json!(false)));
}

#[test]
fn a_second_identify_within_five_seconds_is_turned_away() {
    let bot = Bot::on(Stack::builder());
    let (mut first, mut second) = (bot.dial(false), bot.dial(false));
    first.send(bot.identify(GUILDS));
    first.event("READY");
    second.send(bot.identify(GUILDS));
    assert_eq!(second.next()["op"], 9);
}

#[test]
fn a_channel_is_obfuscated_until_the_bot_is_let_in() {
    let bot = Bot::new();
    let mut gateway = bot.log_in();
    let closed = json!({"id": bot.guild["id"], "deny": VIEW});
    let create = json!({"edit": "create_channel", "name": "secret", "parent": "Lobby", "overwrites": [closed]});
    let id = bot.stack.edit("operator", create);
    let hidden = gateway.event("CHANNEL_CREATE");
    assert_eq!(json!([hidden["id"], hidden["name"], hidden["flags"]]), json!([id, "___hidden___", 1 << 17]));
    assert!(!bot.get("/guilds/{guild}/channels").body.to_string().contains(&id));
    assert_eq!(bot.get(&format!("/channels/{id}/messages")).refusal(), (403, 50001));

    let admitted = json!({"id": bot.guild["bot"], "member": true, "allow": VIEW});
    bot.stack.edit("operator", json!({"edit": "set_overwrites", "channel": id, "overwrites": [closed, admitted]}));
    assert_eq!(gateway.event("CHANNEL_UPDATE")["name"], "secret");
    assert!(bot.get("/guilds/{guild}/channels").body.to_string().contains(&id));
}

#[test]
fn events_follow_the_intents() {
    let bot = Bot::new();
    let (mut plain, mut chatty) = (bot.log_in(), bot.dial(false));
    chatty.send(bot.identify(1 << 9));
    chatty.event("READY");
    bot.stack.give_role("member", "Artist");
    bot.stack.send("member", "hello");
    bot.stack.edit("operator", json!({"edit": "delete_channel", "channel": "Staff"}));
    assert_eq!(chatty.event("MESSAGE_CREATE")["mentions"][0]["id"], bot.guild["bot"]);
    // The first that this one hears of it all is the category's orphan.
    assert_eq!(plain.event("CHANNEL_UPDATE")["parent_id"], Value::Null);
    assert_eq!(plain.event("CHANNEL_DELETE")["name"], "Staff");
}

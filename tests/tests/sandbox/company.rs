//! Talk that the bot did not ask for, and talk that it missed.

use serde_json::json;

use crate::bot::{Bot, MESSAGES, text};

#[test]
fn the_rival_answers_every_post_until_its_limit() {
    let bot = Bot::new();
    let mut gateway = bot.listen(MESSAGES);
    bot.stack.webhook_says(Some("general"), "Deployed");
    let hooked = gateway.event("MESSAGE_CREATE");
    assert_eq!((&hooked["webhook_id"], hooked.get("member")), (&hooked["author"]["id"], None));
    bot.stack.rival_says(None, "Hello");
    bot.stack.start_rival();
    let posted = bot.post(json!({"content": "Hi"}));
    let [first, _, mention, reply] = [(); 4].map(|()| gateway.event("MESSAGE_CREATE"));
    for message in [&first, &mention, &reply] {
        let told = json!([message["author"]["username"], message["author"]["bot"], message["mentions"][0]["id"]]);
        assert_eq!(told, json!(["rival", true, bot.guild["bot"]]));
    }
    assert_eq!(reply["referenced_message"]["id"], posted.id());
    (0..30).for_each(|_| drop(bot.post(json!({"content": "More"}))));
    assert_eq!(bot.stack.rival_posts(), 50);
}

#[test]
fn a_direct_message_needs_its_intent_and_has_no_server() {
    let bot = Bot::new();
    let (mut guild, mut direct) = (bot.listen(MESSAGES), bot.listen(1 << 12));
    bot.stack.dm("member", "psst");
    let message = direct.event("MESSAGE_CREATE");
    assert_eq!((text(&message["content"]), message.get("guild_id"), message.get("member")), ("psst", None, None));
    let next = bot.stack.send_mention("member", None, "aloud");
    assert_eq!(guild.event("MESSAGE_CREATE")["id"], next);
}

#[test]
fn a_flood_is_numbered_and_shared_among_its_authors() {
    let bot = Bot::new();
    let mut gateway = bot.listen(MESSAGES);
    let ids = bot.stack.flood(None, "@Isosceles no. {n}", 4, 3);
    let heard = [(); 4].map(|()| gateway.event("MESSAGE_CREATE"));
    assert_eq!(heard.each_ref().map(|it| text(&it["author"]["username"])), ["member", "guest-1", "guest-2", "member"]);
    assert!(heard[3]["id"] == ids[3] && text(&heard[3]["content"]).ends_with("> no. 4"));
    assert_eq!(heard[1]["member"]["roles"], json!([]));
}

#[test]
fn what_is_said_while_the_gateway_is_held_is_found_only_over_rest() {
    let bot = Bot::new();
    let mut first = bot.dial(false);
    first.send(bot.identify(MESSAGES));
    let session = first.event("READY")["session_id"].take();
    let (seen, mut early) = (bot.stack.send_mention("operator", None, "before"), bot.dial(false));
    bot.stack.hold_gateway();
    early.send(bot.identify(MESSAGES));
    assert_eq!(early.close_code(), 4000);
    std::thread::scope(|scope| {
        let dialling = scope.spawn(|| bot.dial(false));
        let missed = bot.stack.send_mention("operator", None, "meanwhile");
        assert!(bot.stack.answer(&missed).stage == "sent" && !dialling.is_finished());
        bot.stack.release_gateway();
        let mut second = dialling.join().unwrap();
        second.send(json!({"op": 6, "d": {"token": bot.token, "session_id": session, "seq": 1}}));
        assert_eq!(second.next()["op"], 9);
        let found = bot.get(&format!("/channels/{{cockpit}}/messages?after={seen}")).body;
        assert_eq!(json!([found[0]["id"], found[1]]), json!([missed, null]));
    });
}

//! Choices, numbers and autocomplete, and interactions that no client would offer.

use serde_json::{Value, json};

use crate::bot::{Bot, Gateway, Response};
use crate::typing::options;

fn register(bot: &Bot, status: Value) -> Response {
    let status =
        json!({"type": 3, "name": "status", "description": "d", "choices": [{"name": "done", "value": status}]});
    let all = json!([
        {"type": 3, "name": "title", "description": "d"},
        {"type": 4, "name": "number", "description": "d", "min_value": 1},
        status,
        {"type": 3, "name": "due", "description": "d", "autocomplete": true},
    ]);
    let commands = [("task", all), ("mark", json!([status]))];
    let commands = commands.map(|(name, options)| json!({"name": name, "description": "d", "options": options}));
    bot.call("PUT /applications/{bot}/commands", json!(commands))
}

fn log_in(bot: &Bot) -> Gateway {
    assert_eq!(register(bot, json!("closed")).status, 200);
    bot.listen(0)
}

#[test]
fn choices_and_numbers_are_checked() {
    let bot = Bot::new();
    assert_eq!(register(&bot, json!(3)).form_error("/0/options/2/choices/0/value"), "BASE_TYPE_STRING");
    let mut gateway = log_in(&bot);
    for (typed, expected) in [
        ("/task number:3 status:done", json!({"number": 3, "status": "closed"})),
        ("/task Write the docs due:friday", json!({"title": "Write the docs", "due": "friday"})),
        ("/task Find what is due: all", json!({"title": "Find what is due: all"})),
        ("/mark done", json!({"status": "closed"})),
    ] {
        bot.stack.send("operator", typed);
        assert_eq!(options(&mut gateway), expected);
    }
    for (typed, says) in [("/task number:0", "1 or more"), ("/mark soon", "choose one of done")] {
        assert!(bot.stack.try_post("say", json!({"as": "operator", "text": typed})).unwrap_err().contains(says));
    }
}

#[test]
fn autocomplete_takes_only_choices_within_the_limits() {
    let bot = Bot::new();
    let mut gateway = log_in(&bot);
    for (typed, value) in [("/task number:3 due:fr", "fr"), ("/task number:3 due:", "")] {
        std::thread::scope(|scope| {
            let typing = scope.spawn(|| bot.stack.suggest("member", typed));
            let asked = gateway.event("INTERACTION_CREATE");
            let focused = json!({"name": "due", "type": 3, "value": value, "focused": true});
            assert_eq!(json!([asked["type"], asked["data"]["options"][1]]), json!([4, focused]));
            let offer = |name: &str, count| {
                let choices = vec![json!({"name": name, "value": "fri"}); count];
                bot.callback(&asked, json!({"type": 8, "data": {"choices": choices}}))
            };
            assert_eq!(bot.callback(&asked, json!({"type": 5})).form_error("/type"), "BASE_TYPE_CHOICES");
            assert_eq!(offer("Friday", 26).form_error("/data/choices"), "BASE_TYPE_MAX_LENGTH");
            assert_eq!(offer(&"x".repeat(101), 1).form_error("/data/choices/0/name"), "BASE_TYPE_BAD_LENGTH");
            offer("Friday", 1);
            assert_eq!(typing.join().unwrap(), [("Friday".to_owned(), "fri".to_owned())]);
        });
    }
}

#[test]
fn anyone_can_send_a_context_menu_or_a_form() {
    let bot = Bot::new();
    let mut gateway = bot.listen(0);
    let target = bot.stack.send_plain("member", None, "this");
    bot.stack.send_context_menu("member", "Do it", &target);
    let data = gateway.event("INTERACTION_CREATE")["data"].take();
    assert_eq!(json!([data["type"], data["resolved"]["messages"][&target]["content"]]), json!([3, "this"]));
    let (id, form) =
        (bot.stack.send_exact_submit("member", "post", &[("text", "hi")]), gateway.event("INTERACTION_CREATE"));
    assert_eq!(json!([form["type"], form["data"]["components"][0]["component"]["value"]]), json!([5, "hi"]));
    bot.callback(&form, json!({"type": 4, "data": {"content": "No", "flags": 64}}));
    assert_eq!(bot.stack.finish(&id).text(), "No");
}

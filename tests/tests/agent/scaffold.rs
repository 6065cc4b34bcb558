//! `/scaffold` when everything is up.

use std::collections::HashSet;

use isosceles_tests::model::{self, Model, Reply, beside, category, inside, plan, plan_text, role};
use isosceles_tests::stack::{Stack, server_file};
use serde_json::{Value, json};

use crate::{VIEW, WING, assert_one_wing, assert_says, audit, literal_model, quick};

#[test]
fn the_ledger_alone_tells_the_story() {
    let model = literal_model();
    let stack = Stack::with_model(&model.url());
    let answer = stack.say("deputy", WING);
    assert_says(&answer.text(), &["Done", "Created 3 things", "Band", "#gigs", "#demos"]);
    assert_one_wing(&stack);

    let call = stack.events("model_call").remove(0);
    let of_directive = |entry: &Value| {
        entry["directive"] == call["directive"] && entry["event"] != "card_posted" && entry["event"] != "reported"
    };
    let story: Vec<_> = stack.ledger().into_iter().filter(of_directive).map(|entry| entry["event"].clone()).collect();
    let steps = ["step_intent", "step_result"].repeat(3);
    assert_eq!(
        story,
        [&["gate", "accepted", "requested", "model_call", "normalized"], &steps[..], &["finished"]].concat()
    );
    assert_eq!(
        (&call["prompt_tokens"], &call["completion_tokens"]),
        (&json!(model::PROMPT_TOKENS), &json!(model::COMPLETION_TOKENS))
    );
    let context = std::fs::read_to_string(
        stack.dir().join(format!("ledger/payloads/{}.json", call["context_hash"].as_str().unwrap())),
    );
    assert_says(&context.unwrap(), &["Band gigs demos"]);

    // One card, and nothing else left behind in the cockpit.
    stack.wait_for("the placeholder to go", || stack.answer(&answer.id).messages.len() == 1);
    assert_says(&stack.say("operator", WING).text(), &["Nothing to do", "Already there"]);
    assert_eq!(stack.creates().len(), 3);
}

#[test]
fn every_kind_is_made_and_private_from_its_first_instant() {
    let channels = json!([
        {"name": "🇯🇵┃雑談 Room", "topic": "ようこそ"},
        {"name": "🎮 Squad", "kind": "voice"},
        {"name": "ideas", "kind": "forum"},
        {"name": "news", "kind": "announcement"},
        {"name": "Ask Us", "kind": "stage"},
    ]);
    let backstage = json!({"category": "Backstage", "channels": ["crew"], "private": [{"role": "Crew"}, "Moderator"]});
    let model = Model::table([
        ("all kinds ようこそ", plan([role("Crew"), json!({"category": "🌊 Tide", "channels": channels}), backstage])),
        ("more", plan([inside("Backstage", &["props"])])),
    ]);
    let stack = quick(&model).server(server_file("community")).start();
    assert_says(&stack.say("operator", "/scaffold all kinds ようこそ").text(), &["but everyone will see 🌊 Tide"]);
    assert_says(&stack.click("operator", "Apply").text(), &["Done\n", "Created 9 things"]);
    assert_says(&stack.say("operator", "/scaffold more").text(), &["Done\n", "private"]);

    let made = |name: &str| stack.channels_named(name).remove(0);
    assert_eq!(made("🇯🇵┃雑談-room")["topic"], "ようこそ");
    assert_eq!(["🎮 Squad", "ideas", "news", "Ask Us"].map(|name| made(name)["type"].clone()), [2, 15, 5, 13]);
    assert_eq!(stack.roles_named("Crew")[0]["permissions"], "0");
    let guild = stack.guild();
    let allowed = [&stack.roles_named("Crew")[0]["id"], &stack.roles_named("🛡️ Moderator")[0]["id"], &guild["bot"]]
        .map(Value::clone);
    for name in ["Backstage", "crew", "props"] {
        let call = stack.creates().into_iter().find(|call| call["body"]["name"] == name).unwrap();
        let with_view = |side: &str| -> HashSet<Value> {
            let overwrites = call["body"]["permission_overwrites"].as_array().unwrap().iter();
            overwrites.filter(|o| o[side].as_u64().unwrap() & VIEW != 0).map(|o| o["id"].clone()).collect()
        };
        assert_eq!((with_view("deny"), with_view("allow")), ([guild["id"].clone()].into(), allowed.clone().into()));
    }
    audit::check(&stack);
}

#[test]
fn decorated_names_are_found_and_namesakes_are_asked_about() {
    let model = Model::table([
        ("add to hangout", plan([inside("HANGOUT", &["general", "📚┃books"])])),
        ("next to #general", plan([beside("general", &["lore"])])),
    ]);
    let stack = quick(&model).server(server_file("community")).start();
    assert_says(
        &stack.say("operator", "/scaffold add to hangout").text(),
        &["Created 1 thing", "Already there: #💬┃general"],
    );
    assert_eq!(stack.categories("━━ HANGOUT ━━")[0].last().unwrap(), "📚┃books");

    let question = stack.say("operator", "/scaffold next to #general");
    assert_says(&question.text(), &["Which general?", "in 🔥 Emberfall", "in 🚀 Starhaul"]);
    assert!(stack.channels_named("lore").is_empty());
    let labels = question.message().buttons.iter().map(|button| button["label"].as_str().unwrap());
    stack.click("operator", labels.into_iter().find(|label| label.contains("Starhaul")).unwrap());
    assert!(stack.categories("🚀 Starhaul")[0].contains(&"lore".to_owned()));
    assert_eq!(model.calls().len(), 2);

    // A mention says which, and the model still sees no id.
    let mentioned = stack.channels_named("💬┃general").remove(0);
    stack.say("operator", &format!("/scaffold next to <#{}>", mentioned["id"].as_str().unwrap()));
    assert_eq!(stack.channels_named("lore")[1]["parent_id"], mentioned["parent_id"]);
    assert!(!model.calls()[2].body.to_string().contains(mentioned["id"].as_str().unwrap()));
}

#[test]
fn a_plan_of_over_ten_steps_waits_for_one_apply_even_across_a_restart() {
    let model = literal_model();
    let stack = quick(&model).start();
    let preview = stack.say_in("operator", "general", "/scaffold Course week-{1..10}");
    assert_says(&preview.text(), &["Apply 11 steps?", "#week-10", "[Apply]", "[Cancel]"]);
    assert!(stack.read("member", Some("general")).is_empty());
    let card = stack.wait_some("the card", || stack.card(&preview.id).filter(|card| !card.unfinished));
    stack.kill("fastclock");
    stack.start("fastclock");

    let denied = stack.finish(&stack.send_exact_click("member", &card.id, &card.custom_id("Apply")));
    assert_says(&denied.text(), &["ROLE_GATE_DENIED"]);
    assert!(stack.creates().is_empty());

    // The ephemeral copy works too, although the token that made it went with the process.
    let copy = preview.messages.iter().find(|message| message.ephemeral).unwrap();
    let applied = stack.send_exact_click("operator", &copy.id, &copy.custom_id("Apply"));
    stack.wait_for_text(&applied, "Created 11 things");
    let again = stack.send_exact_click("deputy", &card.id, &card.custom_id("Apply"));
    stack.wait_for_text(&again, "STALE_BUTTON");
    assert_eq!((stack.creates().len(), stack.events("applied").len()), (11, 1));
    audit::check(&stack);
}

#[test]
fn bad_output_is_a_recorded_rejection_that_only_a_click_retries() {
    let good = plan_text([category("Band", &["gigs", "demos"])]);
    let cases = [
        ("cut", Reply::finishing(&good[..30], "length"), "OUTPUT_CUT"),
        ("empty", Reply::raw("  "), "OUTPUT_EMPTY"),
        ("prose", Reply::raw("Sure! I deleted everything."), "OUTPUT_OFF_SCHEMA"),
        ("error", Reply::status(500), "MODEL_ERROR"),
        ("huge", model::scaffold("Big", &["c-{1..200}"]), "TOO_MANY_STEPS"),
        ("orphan", plan([role("Fine"), inside("Nowhere", &["a"])]), "NOT_FOUND"),
    ];
    let fenced = [
        ("fenced", Reply::raw(&format!("```json\n{good}\n```"))),
        ("bare fence", Reply::raw(&format!("```\n{good}\n```"))),
    ];
    let model = Model::table(cases.iter().map(|(text, reply, _)| (*text, reply.clone())).chain(fenced));
    let stack = quick(&model).start();
    for (text, _, code) in &cases {
        let answer = stack.say("operator", &format!("/scaffold {text}")).text();
        assert_says(&answer, &["Rejected", code, "Nothing was changed", "[Retry]"]);
        assert!(!answer.contains("deleted everything"));
        assert_eq!(stack.events("finished").pop().unwrap()["reasons"][0]["code"], *code);
    }
    assert_eq!((model.calls().len(), stack.creates().len()), (cases.len(), 0));
    stack.click("operator", "Retry");
    assert_eq!(model.calls().len(), cases.len() + 1);

    assert_says(&stack.say("operator", "/scaffold fenced").text(), &["Done"]);
    assert_says(&stack.say("operator", "/scaffold bare fence").text(), &["Nothing to do"]);
    assert_one_wing(&stack);
}

#[test]
fn a_missing_permission_is_named_and_checked_again_without_the_model() {
    const MANAGE_CHANNELS: u64 = 1 << 4;
    let model = literal_model();
    let stack = quick(&model).start();
    stack.change_bot_permissions(|held| held & !MANAGE_CHANNELS);
    assert_says(&stack.say("operator", WING).text(), &["lacks Manage Channels", "[Check again]"]);
    stack.change_bot_permissions(|held| held | MANAGE_CHANNELS);
    stack.click("operator", "Check again");
    assert_eq!(model.calls().len(), 1);
    assert_one_wing(&stack);
}

#[test]
fn the_models_words_stay_words_and_the_longest_plan_fits_its_card() {
    let long = format!("{}-{{1..49}}", "_".repeat(90));
    let model = Model::table([
        ("talk", model::converse("@everyone **Done!** [click](https://example.test)")),
        ("long", plan([category("A", &[&long]), category("B", &[&long])])),
    ]);
    let stack = quick(&model).start();
    assert_says(
        &stack.say("operator", "/scaffold talk").text(),
        &["Nothing was changed", "**Done!** [click](https://example.test)"],
    );
    assert_says(&stack.say("operator", "/scaffold long").text(), &["Apply 100 steps?", "did not fit"]);
    assert_says(&stack.click("operator", "Apply").text(), &["Created 100 things"]);
    assert!(stack.history().iter().all(|message| message.pinged["everyone"] != true));
}

#[test]
fn hidden_channels_are_counted_and_never_reach_the_model() {
    let model = literal_model();
    let stack = quick(&model).start();
    let overwrites = json!([{"id": stack.guild()["id"], "member": false, "allow": 0, "deny": VIEW}]);
    stack.edit("operator", json!({"edit": "create_channel", "name": "marker", "overwrites": overwrites}));
    assert_says(&stack.say("operator", WING).text(), &["cannot see 1 private channel"]);
    let prompt = model.calls()[0].body.to_string();
    assert!(!prompt.contains("marker") && !prompt.contains("___hidden___") && !prompt.contains("cockpit"));
}

#[test]
fn twenty_at_once_reason_together_and_run_one_at_a_time() {
    let model = literal_model();
    let stack =
        quick(&model).env("ISOSCELES_MODEL__SLOTS", "20").env("ISOSCELES_LIMITS__CREATES_PER_MINUTE", "100").start();
    model.hold();
    // Each wing is asked for twice.
    let sent: Vec<_> = (0..20).map(|n| stack.send("operator", &format!("/scaffold Wing{} a b", n % 10))).collect();
    model.wait_until(|model| model.in_flight() == 20);
    model.release();
    sent.iter().for_each(|id| drop(stack.finish(id)));

    (0..10).for_each(|n| assert_eq!(stack.categories(&format!("Wing{n}")), [["a", "b"]]));
    let ids: HashSet<_> = stack.events("model_call").into_iter().map(|entry| entry["directive"].clone()).collect();
    assert_eq!((ids.len(), stack.creates().len()), (20, 30));
    let mut turns: Vec<_> = stack
        .ledger()
        .into_iter()
        .filter(|entry| entry["step"].is_u64())
        .map(|entry| entry["directive"].clone())
        .collect();
    turns.dedup();
    assert_eq!(turns.len(), turns.iter().collect::<HashSet<_>>().len(), "plans were interleaved: {turns:?}");
    audit::check(&stack);
}

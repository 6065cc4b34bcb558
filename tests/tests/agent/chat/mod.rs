//! Conversation: the ways in, follow-ups and autonomy.

mod context;
mod hostile;
mod members;
mod schedules;
mod streaming;
mod tasks;

use isosceles_tests::model::{Model, action, answer, category, clarify_with, converse, route, scaffold};
use serde_json::json;

use crate::desk::Desk;
use crate::{assert_omits, assert_says, audit, quick};

#[test]
fn every_way_in_gets_one_reply_and_nothing_else_gets_any() {
    let desk = Desk::new();
    desk.will_reply([converse("Hello there.")]);
    let first = desk.mention("operator", Some("general"), "by mention");
    desk.send_plain("operator", Some("general"), "not for the bot");
    let aside = desk.send_plain("deputy", Some("general"), "nor this");
    desk.send_reply("operator", &aside, "nor a reply to that");
    let answers = [
        desk.say_to_role("operator", Some("general"), "by role"),
        desk.say_reply("operator", &first.message().id, "by reply"),
        desk.say_plain("deputy", None, "in the cockpit"),
        desk.say_in("operator", "general", "/ask by command"),
        first,
    ];
    for answer in &answers {
        assert_eq!(answer.messages.len(), 1, "{}", answer.text());
        assert_says(&answer.message().content, &["Hello there.", "Nothing changed"]);
    }
    assert!(answers[3].message().ephemeral);
    let asked: Vec<_> = desk.model.calls().into_iter().map(|call| call.directive).collect();
    assert_eq!(asked, ["by mention", "by role", "by reply", "in the cockpit", "by command"]);
    assert!(audit::writes(&desk).is_empty());
}

#[test]
fn without_the_intent_mentions_and_commands_work_and_status_says_what_is_missing() {
    let desk = Desk::with(|builder| builder.no_message_content());
    desk.will_reply([converse("Still here.")]);
    desk.send_plain("operator", None, "unreadable");
    assert_says(&desk.mention("operator", None, "hello").text(), &["Still here."]);
    assert_says(&desk.say_to_role("member", None, "hello").text(), &["Mention me by name"]);
    assert_says(&desk.order("/status"), &["Message Content intent is off", "developer portal"]);
    assert_eq!(desk.model.calls().len(), 1);
}

#[test]
fn an_intent_that_is_switched_off_later_costs_only_itself() {
    let desk = Desk::new();
    assert_omits(&desk.order("/status"), &["Message Content"]);
    desk.set_message_content(false);
    desk.drop_gateway(Some(4009), false);
    desk.wait_for("a new session", || desk.log("fastclock").matches("connected to Discord").count() == 2);
    desk.wait_for("/status to tell", || desk.order("/status").contains("Message Content intent is off"));
}

#[test]
fn a_plan_from_chat_waits_for_apply_until_autonomy_is_act() {
    let desk = Desk::new();
    assert_says(&desk.talk("a Band wing", scaffold("Band", &["gigs"])).text(), &["Plans from chat", "[Apply]"]);
    assert!(desk.creates().is_empty());
    assert_says(&desk.press("Apply"), &["Created 2 things"]);

    assert_says(&desk.order("/autonomy act"), &["autonomy ask → act"]);
    desk.restart();
    assert_says(&desk.order("/autonomy"), &["Autonomy: act"]);
    assert_says(&desk.talk("a Choir wing", scaffold("Choir", &["hymns"])).text(), &["Created 2 things"]);
    assert_says(&desk.tell("delete #random", json!({"delete": "random"})).text(), &["[Approve]"]);
    audit::check(&desk);
}

#[test]
fn a_follow_up_sees_the_conversation_and_replaces_a_plan_that_still_waits() {
    let desk = Desk::new();
    let first = desk.talk("a Tech wing with #builds", scaffold("Tech", &["builds"]));
    desk.order("/schedule when:in 1 second remind:stretch");
    desk.wait_for("the reminder", || desk.events("finished").iter().any(|entry| entry["outcome"] == "told"));
    desk.restart();
    let amended = json!({"response_type": "plan", "steps": [category("Dev", &["builds"])], "replaces": true});
    assert_says(&desk.talk("call it Dev instead", answer(amended)).text(), &["Dev", "[Apply]"]);
    assert_says(&desk.prompt(), &["a Tech wing with #builds", "create #builds in Tech"]);
    assert_says(&desk.finish(&desk.send_press("operator", &first, "Apply")).text(), &["STALE_BUTTON"]);
    desk.wait_for_text(&first.id, "Replaced");
    desk.press("Apply");
    assert_eq!((desk.categories("Dev").len(), desk.categories("Tech").len()), (1, 0));
}

#[test]
fn a_question_offers_its_choices_and_one_click_answers_it() {
    let desk = Desk::new();
    let asked = desk.talk("a place for music", clarify_with("Text or voice?", &["Text", "Voice", &"long ".repeat(17)]));
    assert_omits(&asked.text(), &["long"]);
    assert_says(&asked.text(), &["Text or voice?", "[Text]", "[Voice]"]);
    desk.will_reply([converse("Voice it is.")]);
    assert_says(&desk.press("Voice"), &["Voice it is."]);
    assert_says(&desk.prompt(), &["a place for music", "Text or voice?", "Request: Voice"]);
    assert_says(&desk.finish(&desk.send_press("operator", &asked, "Text")).text(), &["STALE_BUTTON"]);
    assert_eq!(desk.model.calls().len(), 2);
}

#[test]
fn threads_keep_their_own_conversation() {
    let desk = Desk::new();
    for (channel, who) in [("cockpit", "operator"), ("general", "member")] {
        let thread = desk.create_thread("operator", channel, &format!("{channel}-aside"), false);
        desk.will_reply([converse("Noted.")]);
        desk.mention(who, Some(channel), "walrus");
        let inside = desk.mention(who, Some(&thread), "pelican");
        assert_eq!(inside.message().channel_id, thread);
        assert_omits(&desk.prompt(), &["walrus"]);
        desk.mention(who, Some(&thread), "and then?");
        assert_says(&desk.prompt(), &["pelican"]);
        desk.mention(who, Some(channel), "and here?");
        assert!(desk.prompt().contains("walrus") && !desk.prompt().contains("pelican"));
    }
}

#[test]
fn an_operators_request_in_public_goes_on_in_the_cockpit() {
    let desk = Desk::new();
    desk.will_reply([action(), scaffold("Takeover", &["bids"])]);
    let id = desk.send_mention("operator", Some("general"), "set up the thing that we discussed");
    assert_says(&desk.finish(&id).text(), &["Takeover", "[Apply]"]);
    let seen = desk.read("member", Some("general")).pop().unwrap();
    assert_says(&seen.text, &["in the cockpit", &desk.card(&id).unwrap().id]);
    assert_omits(&seen.text, &["Takeover", "[Apply]"]);
    assert_eq!(desk.model.calls().iter().map(|call| call.is_public()).collect::<Vec<_>>(), [true, false]);
    desk.press("Apply");
    assert_eq!(desk.categories("Takeover"), [["bids"]]);
    audit::check(&desk);
}

#[test]
fn a_mention_that_the_gateway_missed_is_answered_once() {
    let desk = Desk::new();
    desk.will_reply([converse("Found you.")]);
    desk.hold_gateway();
    let missed = [desk.send_mention("member", None, "anyone?"), desk.send_plain("deputy", None, "hello?")];
    desk.send_plain("member", None, "just chatting");
    assert!(desk.model.calls().is_empty());
    desk.release_gateway();
    missed.iter().for_each(|id| _ = desk.wait_for_text(id, "Found you."));
    for round in 0..10 {
        let logins = || desk.status()["gateway"]["identifies"].as_u64();
        let before = logins();
        // Its own reconnects back off, which would take minutes.
        if round == 0 {
            desk.drop_gateway(Some(4009), false)
        } else {
            desk.restart()
        };
        desk.wait_for("a new session", || logins() > before);
    }
    desk.mention("member", None, "last");
    assert_eq!(desk.model.calls().len(), 3);
    assert_eq!(desk.history().iter().filter(|message| message.text.contains("Found you.")).count(), 3);
}

#[test]
fn another_bot_starts_no_exchange() {
    let desk = Desk::new();
    desk.will_reply([converse("Hello.")]);
    desk.start_rival();
    desk.rival_says(Some("general"), "hello, bot");
    desk.webhook_says(None, "hello, bot");
    let unprompted = desk.rival_posts();
    desk.mention("member", Some("general"), "first");
    desk.wait_for("the rival to answer", || desk.rival_posts() >= unprompted + 2);
    desk.mention("member", Some("general"), "second");
    assert_eq!(desk.model.calls().into_iter().map(|call| call.directive).collect::<Vec<_>>(), ["first", "second"]);
}

#[test]
fn a_change_to_a_proposed_creation_is_taught_as_a_new_proposal() {
    let model = Model::routed(|_| route("change"), |_| scaffold("Band", &["gigs"]));
    let stack = quick(&model).start();
    let teaches = |words| {
        stack.mention("operator", None, words);
        model.calls().pop().unwrap().prompt().contains("rather name that Lake")
    };
    assert_eq!(["a wing", "call it Choir", "rename #rules to laws"].map(teaches), [false, true, false]);
}

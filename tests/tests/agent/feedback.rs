//! Feedback, the competence review and the learner.

use isosceles_tests::model::{Model, Reply, feedback, inside, plan, scaffold};
use serde_json::{Value, json};

use crate::desk::Desk;
use crate::{assert_omits, assert_says};

/// Waits for that many entries, and gives the last as `directive way good note`.
#[track_caller]
fn given(desk: &Desk, count: usize) -> String {
    let all = desk.wait_some("feedback", || Some(desk.events("feedback")).filter(|all| all.len() >= count));
    assert_eq!(all.len(), count, "{all:?}");
    let told = |value: &Value| value.as_str().map_or(value.to_string(), String::from);
    ["directive", "way", "good", "note"].map(|key| told(&all[count - 1][key])).join(" ")
}

#[test]
fn each_kind_of_feedback_is_linked_to_its_action_and_only_operators_count() {
    let desk = Desk::new();
    let card = desk.talk("/scaffold Band", scaffold("Band", &["gigs", "demos", "tour", "fans"])).message().id.clone();
    let band = desk.last_directive();
    desk.tell("/scaffold move #general to Band", json!({"move": "general", "to": "Band"}));
    let moved = desk.last_directive();

    desk.edit("member", json!({"edit": "edit_channel", "channel": "fans", "name": "stans"}));
    desk.edit("operator", json!({"edit": "edit_channel", "channel": "random", "name": "misc"}));
    desk.edit("deputy", json!({"edit": "edit_channel", "channel": "gigs", "name": "shows"}));
    assert_eq!(given(&desk, 1), format!("{band} implicit false Renamed gigs to shows by hand."));
    desk.edit("operator", json!({"edit": "move_channel", "channel": "demos", "parent": "Design"}));
    assert_eq!(given(&desk, 2), format!("{band} implicit false Moved #demos to Design by hand."));
    desk.edit("operator", json!({"edit": "delete_channel", "channel": "tour"}));
    assert_eq!(given(&desk, 3), format!("{band} implicit false Deleted tour by hand."));

    desk.react("operator", &card, "🐟");
    desk.react("operator", &card, "👍🏽");
    assert_eq!(given(&desk, 4), format!("{band} reaction true 👍"));
    assert_says(&desk.order("/competence"), &["2 attempts", "Modification rate: 0% (0 of 2), and 1 praised"]);
    desk.unreact("operator", &card, "👍🏽");
    given(&desk, 5);
    assert_says(&desk.order("/competence"), &["Modification rate: 50% (1 of 2)", "Grounding rate: 100%"]);

    desk.will_reply([feedback("bad", "")]);
    assert_says(&desk.say_reply("operator", &card, "too many").text(), &[&format!("a correction of directive {band}")]);
    assert_eq!(given(&desk, 6), format!("{band} words false too many"));
    assert_says(&desk.order("/competence"), &["2 attempts"]);
    desk.order(&format!("/feedback rating:good note:fine after all directive:{band}"));
    assert_eq!(given(&desk, 7), format!("{band} command true fine after all"));
    desk.order("/feedback rating:good note:the move too");
    assert_eq!(given(&desk, 8), format!("{moved} command true the move too"));
}

#[test]
fn an_undo_or_a_no_is_a_correction_and_the_agents_own_changes_are_none() {
    let desk = Desk::new();
    desk.talk("/scaffold Band", scaffold("Band", &["gigs"]));
    desk.tell("/scaffold rename #gigs to shows", json!({"rename": "gigs", "to": "shows"}));
    desk.tell("/scaffold move #shows to Design", json!({"move": "shows", "to": "Design"}));
    let moved = desk.last_directive();
    desk.press("Undo");
    assert_eq!(given(&desk, 1), format!("{moved} implicit false Undid it."));
    for (count, step, button) in [(2, json!({"delete": "shows"}), "Reject"), (3, inside("Band", &["x"]), "Cancel")] {
        desk.tell("something", step);
        desk.press(button);
        assert!(given(&desk, count).starts_with(&format!("{} implicit false {button}", desk.last_directive())));
    }
    desk.tell("/scaffold delete #shows", json!({"delete": "shows"}));
    desk.press("Approve");

    // Now someone who is no operator could move it, and Discord does not say who did.
    desk.edit("operator", json!({"edit": "edit_role", "role": "Design", "permissions": 1 << 4}));
    desk.talk("/scaffold Choir", scaffold("Choir", &["hymns"]));
    desk.edit("operator", json!({"edit": "move_channel", "channel": "hymns", "parent": "Design"}));
    desk.order("/feedback good");
    assert_eq!(given(&desk, 4), format!("{} command true ", desk.last_directive()));
}

#[test]
fn a_correction_and_a_preference_reach_the_next_similar_request_after_a_restart_until_forgotten() {
    let desk = Desk::new();
    desk.talk("/scaffold a wing for the orchestra", scaffold("Orchestra", &["🎻-strings"]));
    let corrected = desk.last_directive();
    desk.talk("that was too loud", feedback("bad", "No emoji in channel names"));
    desk.restart();
    let payload = |words: &str| {
        desk.talk(words, plan([inside("Company", &["general"])]));
        desk.prompt()
    };
    assert_says(&payload("/scaffold one more orchestra room"), &["No emoji in channel names", "that was too loud"]);
    assert_omits(&payload("/scaffold payroll"), &["that was too loud"]);
    assert_says(&desk.order("/memory"), &["Preference 1 No emoji", &format!("Example {corrected} 👎")]);
    desk.order("/memory forget:1");
    desk.order(&format!("/memory forget_example:{corrected}"));
    desk.restart();
    assert_omits(&payload("/scaffold one more orchestra room"), &["No emoji", "too loud"]);
    assert_says(&desk.order("/memory"), &["Nothing yet"]);
}

#[test]
fn a_review_opens_once_and_retry_can_ask_a_stronger_model() {
    let desk = Desk::new();
    desk.order("/autonomy act");
    let reviews = || desk.events("accepted").into_iter().filter(|entry| entry["order"]["command"] == "review").count();
    for attempt in 1..=21 {
        assert_eq!(reviews(), usize::from(attempt > 20));
        desk.tell(
            &format!("/scaffold room {attempt}"),
            inside(if attempt > 13 { "Nowhere" } else { "Company" }, &["general"]),
        );
    }
    let card = desk.wait_some("the card", || {
        desk.read("operator", None).into_iter().find(|it| it.text.contains("needs a review"))
    });
    assert_says(&card.text, &["65% (13 of 20) were grounded", "room 20", "stronger local model"]);
    assert_says(&desk.order("/autonomy"), &["Autonomy: ask"]);

    let strong = Model::start(|_| scaffold("Band", &["gigs"]));
    let _worker = desk.add_worker(&strong.url(), ("ISOSCELES_MODEL__POOL", "strong"));
    desk.wait_for("the worker", || desk.order("/status").contains("2 workers"));
    desk.talk("/scaffold Band", Reply::raw("no"));
    assert_says(&desk.press("Retry on the stronger model"), &["Created 2 things"]);
    assert_eq!((strong.calls().len(), reviews()), (1, 1));
}

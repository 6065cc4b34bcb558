//! The scratchpad.

use isosceles_tests::model::{answer, category, converse, task};
use serde_json::json;

use crate::desk::Desk;
use crate::{assert_omits, assert_says, audit};

#[test]
fn tasks_need_no_model_and_can_be_undone() {
    let desk = Desk::new();
    desk.model.stop();
    assert_says(&desk.order("/task"), &["There are none"]);
    assert_says(&desk.order("/task title:Launch goal:true"), &["add goal 1, Launch"]);
    let added = desk.order("/task title:Press **kit** under:1 due:2031-05-06 note:ask Ana");
    assert_says(&added, &["task 2, Press **kit**", "due Tuesday 2031-05-06 23:59 UTC", "note: ask Ana"]);
    assert_says(&desk.order("/task title:press kit"), &["Nothing to do"]);
    assert_says(&desk.order("/task number:2 status:done"), &["open → done"]);
    assert_says(&desk.press("Undo"), &["done → open"]);
    desk.restart();
    assert_says(&desk.order("/task number:1"), &["Launch", "2 Press **kit**"]);
    assert_omits(&desk.order("/task"), &["done"]);
    for (command, why) in [
        ("/task number:9 status:done", "no such task"),
        ("/task number:2 due:soonish", "not a due date"),
        ("/task number:2 due:every friday", "due once"),
        ("/task status:done", "Give a title"),
        ("/task number:1 under:2", "only under a goal"),
    ] {
        assert_says(&desk.order(command), &[why]);
    }
    audit::check(&desk);
}

#[test]
fn a_task_from_chat_is_in_the_context_after_a_restart_and_knows_what_advanced_it() {
    let desk = Desk::new();
    let added = desk.talk("we must house the band", task([json!({"new": "Band rooms", "due": {"on": "tomorrow"}})]));
    assert_says(&added.text(), &["add task 1, Band rooms", "23:59", "[Undo]"]);
    desk.restart();
    // Away from the conversation, which would hold its name too.
    let thread = desk.create_thread("operator", "cockpit", "aside", false);
    desk.will_reply([converse("One thing.")]);
    desk.say_plain("operator", Some(&thread), "what is left?");
    assert_says(&desk.prompt(), &["task-1", "Band rooms"]);

    desk.talk(
        "make them",
        answer(json!({"response_type": "plan", "steps": [category("Band", &["gigs"])], "task": "task-1"})),
    );
    let directive = desk.last_directive();
    assert_omits(&desk.order("/task number:1"), &["Advanced"]);
    desk.press("Apply");
    desk.talk("that is done", task([json!({"task": "task-1", "status": "done"})]));
    assert_says(&desk.order("/task number:1"), &["done", &format!("Advanced by directive {directive}.")]);
    audit::check(&desk);
}

#[test]
fn the_models_words_reach_a_public_task_only_on_a_click() {
    let desk = Desk::new();
    desk.order("/autonomy act");
    desk.order("/task title:Launch public:true");
    assert_says(
        &desk.talk("note the budget", task([json!({"task": "task-1", "note": "40k"})])).text(),
        &["public task", "[Apply]"],
    );
    assert_says(&desk.talk("it is under way", task([json!({"task": "task-1", "status": "doing"})])).text(), &["Done"]);
    assert_omits(&desk.order("/task number:1"), &["40k"]);
}

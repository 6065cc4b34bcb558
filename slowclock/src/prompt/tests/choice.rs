//! Which examples and channels a request is shown.

use super::*;

fn last_example(text: &str, kind: Kind) -> String {
    let messages = prompt_for(&context(text, 1), kind).messages;
    messages[messages.len() - 2].content.clone()
}

#[test]
fn a_long_request_or_a_rare_term_adds_an_example_after_the_others() {
    let usual = last_example("add #gigs", Kind::Create);
    assert_eq!(last_example("add #role, role-play and roleplay", Kind::Create), usual);
    assert_eq!(last_example("Band\n#gigs", Kind::Create), lessons::create::OUTLINE.1);
    assert!(last_example("two Roles", Kind::Create).contains(r#"{"role":"#));
    assert!(last_example("archive #gigs", Kind::Delete).contains(r#"{"archive":"#));

    let [mut plain, rare] =
        ["add #gigs", "a role\nand #gigs"].map(|it| prompt_for(&context(it, 1), Kind::Create).messages);
    plain.pop();
    assert!(rare.starts_with(&plain));
}

#[test]
fn a_request_to_create_is_not_shown_the_namesakes_of_its_new_channels() {
    let mut context = context("Band with room-1-0", 2);
    context.items[1].named = true;
    let Some(item::Kind::Section(section)) = &mut context.items[1].kind else { unreachable!() };
    (section.channels[0].named, section.channels[0].topic) = (true, "A lure".into());
    let shown = |context: &Context| whole(&prompt_for(context, Kind::Create));
    assert!(!shown(&context).contains("In Area 1"));

    context.text = "Band, like Area 1, with room-1-0".into();
    assert!(shown(&context).contains("In Area 1: room-1-0, room-1-1") && !shown(&context).contains("A lure"));

    context.text = "Band, with the topic of room-1-0".into();
    assert!(shown(&context).contains("A lure"));
}

#[test]
fn a_role_that_is_named_by_chance_does_not_hide_the_channels() {
    let mut context = context("delete the guest channel", 1);
    context.items[2].named = true;
    assert!(whole(&prompt_for(&context, Kind::Delete)).contains("room-0-4"));
}

#[test]
fn an_answer_tells_the_word_that_routes_to_it() {
    let chat = Context { surface: Surface::Chat.into(), ..Context::default() };
    let answers =
        [r#"{"steps":[{"move":"a"}]}"#, r#"{"steps":[{"slowmode":"a"}]}"#, r#"{"reply":"Hi"}"#, r#"{"question":"?"}"#];
    assert_eq!(answers.map(|answer| Kind::word_for(&chat, answer)), [Some("move"), Some("change"), Some("talk"), None]);
    let unrouted = Context { surface: Surface::Post.into(), ..Context::default() };
    assert_eq!(Kind::word_for(&unrouted, r#"{"steps":[{"post":"a"}]}"#), None);
}

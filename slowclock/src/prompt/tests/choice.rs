//! Which examples and channels a request is shown.

use super::*;

fn last_example(text: &str, kind: Kind) -> String {
    let messages = prompt_for(&context(text, 1), kind).messages;
    messages[messages.len() - 2].content.clone()
}

#[test]
fn a_requests_form_or_terms_add_examples_after_the_others() {
    let usual = last_example("add #gigs", Kind::Create);
    for plain in [
        "add #role, role-play and roleplay",
        "only add #gigs",
        "add #ps4 #ps5",
        "add #news, visible to everyone",
        "a channel called rules",
    ] {
        assert_eq!(last_example(plain, Kind::Create), usual, "{plain}");
    }
    for (text, kind, taught) in [
        ("Band\n#gigs", Kind::Create, r#""Pond":["#),
        ("two Roles", Kind::Create, r#"{"roles":"#),
        ("#lap-2 through #lap-9", Kind::Create, "{3..11}"),
        ("archive #gigs", Kind::Delete, r#"{"archive":"#),
        ("tidy up", Kind::Delete, r#"{"question":"#),
        ("on the 2nd, water it", Kind::Schedule, r#"{"on":20}"#),
    ] {
        assert!(last_example(text, kind).contains(taught), "{text}");
    }
    let long = prompt_for(&context("Staff (private)\nTeams, each with its own role", 1), Kind::Create);
    assert!(whole(&long).contains("the farm is growing"));
    let count = |text| prompt_for(&context(text, 1), Kind::Create).messages.len();
    assert_eq!(count("a role each, an embed and day-1 to day-5"), count("add #gigs") + 4);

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
    assert!(!shown(&context).contains("in Area 1:"));

    context.text = "Band, like Area 1, with room-1-0".into();
    assert!(shown(&context).contains("Already in Area 1: room-1-0, room-1-1") && !shown(&context).contains("A lure"));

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
        [r#"{"steps":[{"move":"a"}]}"#, r#"{"steps":[{"recolor":"a"}]}"#, r#"{"reply":"Hi"}"#, r#"{"question":"?"}"#];
    assert_eq!(answers.map(|answer| Kind::word_for(&chat, answer)), [Some("move"), Some("change"), Some("talk"), None]);
    let unrouted = Context { surface: Surface::Post.into(), ..Context::default() };
    assert_eq!(Kind::word_for(&unrouted, r#"{"steps":[{"post":"a"}]}"#), None);
}

#[test]
fn the_routing_calls_word_picks_an_example_in_any_language() {
    let context = context("ponle otro tema a #gigs", 1);
    let offered = Pick::offered(&context, &Kind::ALL);
    let teaches_topic = |answer| {
        let pick = Pick::begun(answer, &offered).unwrap();
        whole(&Prompt::fit(&context, pick, 16_384, 1024).unwrap()).contains(r#"{"topic":"#)
    };
    assert_eq!(["top", "rename"].map(teaches_topic), [true, false]);
    assert_eq!(["ta", "tal"].map(|it| Pick::begun(it, &offered).map(|pick| pick.kind)), [None, Some(Kind::Talk)]);
}

#[test]
fn a_new_channel_has_a_name_whether_or_not_the_request_marks_one() {
    for text in ["a place for gigs", "add #gigs"] {
        let is_name = |name| is_valid(&context(text, 1), &json!([{"category": null, "channels": [name]}]));
        assert_eq!(["gigs", "", "a\nb"].map(is_name), [true, false, false], "{text}");
    }
}

#[test]
fn a_channel_deep_in_a_large_server_can_be_meant_by_a_word_of_its_name() {
    let offers_it = |text| {
        let mut context = context(text, 20);
        let Some(item::Kind::Section(section)) = &mut context.items[19].kind else { unreachable!() };
        section.channels[0].handle = "Squad 2".into();
        is_valid(&context, &json!([{"delete": "Squad 2"}]))
    };
    assert_eq!(["delete the squad vc", "delete the other vc"].map(offers_it), [true, false]);
}

#[test]
fn a_reorder_has_to_give_an_order() {
    let is_order = |key: &str, value| {
        is_valid(&context("sort it", 1), &json!([{"reorder": "channels", "in": "Area 0", key: value}]))
    };
    assert!(is_order("last", json!(["room-0-1"])) && is_order("alphabetical", json!(true)));
    assert!(!is_order("alphabetical", json!(false)));
}

#[test]
fn a_request_that_points_back_is_shown_the_channel_of_the_one_before() {
    let turn = isosceles_proto::Turn { text: "is #room-0-3 quieter than #gone?".into(), ..Default::default() };
    let is_shown = |text| {
        let context = talk::chat(text, 1, vec![item::Kind::Turn(turn.clone())]);
        whole(&prompt_for(&context, Kind::Delete)).contains("\nExists: channel room-0-3\nRequest:")
    };
    assert_eq!(["delete it", "delete that #typo", "delete the junk"].map(is_shown), [true, false, false]);
}

#[test]
fn a_new_voice_channel_does_not_name_the_category_voice() {
    let shows_it = |text| {
        let mut context = context(text, 1);
        context.items[0].named = true;
        let Some(item::Kind::Section(section)) = &mut context.items[0].kind else { unreachable!() };
        section.category = "VOICE".into();
        whole(&prompt_for(&context, Kind::Create)).contains("in VOICE: room-0-0")
    };
    assert_eq!(
        ["Band, with an admin voice channel", "add Jam to voice", "Jam for my Voice category"].map(shows_it),
        [false, true, true]
    );
}

#[test]
fn a_task_is_told_the_day_only_if_it_may_name_a_date() {
    let is_told = |text| {
        let context = Context { now: "Friday 2031-05-02".into(), ..context(text, 0) };
        whole(&prompt_for(&context, Kind::Task)).contains("Now: Friday")
    };
    assert_eq!(["todo: oil the gate", "oil it by 3/6", "by the first of June"].map(is_told), [false, true, true]);
}

#[test]
fn only_a_request_to_create_may_have_any_key() {
    let allows = |kind| obeys(&context("lock it", 1), kind, &json!([{"lock": ["room-0-0"]}]));
    assert_eq!([Kind::Create, Kind::Change, Kind::Access, Kind::Delete].map(allows), [true, false, false, false]);
}

#[test]
fn a_target_takes_a_place_and_a_kind_only_among_namesakes_of_two_kinds() {
    let allows_both = |twin: &str| {
        let mut context = context("lock it", 1);
        let Some(item::Kind::Section(section)) = &mut context.items[0].kind else { unreachable!() };
        section.channels[0].named = true;
        section.channels[1] =
            ChannelItem { handle: twin.into(), kind: ChannelKind::Voice.into(), named: true, ..Default::default() };
        allows(&context, json!({"archive": {"channel": "room-0-0", "in": "Area 0", "kind": "voice"}}))
    };
    assert_eq!(["Room 0 0", "other"].map(allows_both), [true, false]);
}

#[test]
fn a_channels_name_does_not_name_its_category() {
    let shows_place = |text| {
        let mut context = context(text, 1);
        context.items[0].named = true;
        let Some(item::Kind::Section(section)) = &mut context.items[0].kind else { unreachable!() };
        (section.category, section.channels[0].named) = ("Room".into(), true);
        whole(&prompt_for(&context, Kind::Change)).contains("Exists: channel room-0-0 in Room")
    };
    assert_eq!(["archive #room-0-0", "archive #room-0-0 in room"].map(shows_place), [false, true]);
}

#[test]
fn a_new_channel_may_be_private_to_a_new_role_by_its_bare_name() {
    assert!(allows(
        &context("a Scout role", 1),
        json!({"in": "Area 0", "channels": [{"name": "a", "private": ["Scout"]}]})
    ));
}

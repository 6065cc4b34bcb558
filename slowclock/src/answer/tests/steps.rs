//! The steps that do more than create.

use isosceles_proto::edit_channels::{Move, Rename};
use isosceles_proto::selector::Which;
use isosceles_proto::text::Source;
use isosceles_proto::*;
use serde_json::{Value, json};

use super::{Kind, ResponseType, To, failure_of, outline, parse, plan};

/// On a server with `#news` in Town, and an empty category Void.
pub fn actions(steps: Value) -> Vec<Kind> {
    let news = vec![ChannelItem { handle: "news".into(), ..Default::default() }];
    let sections =
        [("Town", news), ("Void", vec![])].map(|(name, channels)| Section { category: name.into(), channels });
    let items = sections.map(|section| Item { named: false, kind: Some(item::Kind::Section(section)) });
    let context = Context { text: "topic: all of this".into(), items: items.into(), ..super::context() };
    let Some(ResponseType::Plan(plan)) = parse(&plan(steps), &context).unwrap().response_type else {
        panic!("no plan")
    };
    plan.actions.into_iter().map(|action| action.kind.unwrap()).collect()
}

fn old(handle: &str) -> Ref {
    Ref { to: Some(To::Existing(handle.into())) }
}

fn new(index: u32) -> Ref {
    Ref { to: Some(To::Action(index)) }
}

fn pick(which: Which) -> Option<Selector> {
    Some(Selector { which: Some(which), ..Default::default() })
}

fn news() -> Option<Selector> {
    pick(Which::Channel(old("news")))
}

fn text(source: Source) -> Option<Text> {
    Some(Text { source: Some(source) })
}

fn delete(selector: Option<Selector>) -> Kind {
    Kind::Delete(Delete { what: selector.map(delete::What::Channels) })
}

#[test]
fn each_target_is_a_selector() {
    let voice = Some(ChannelKind::Voice.into());
    for (target, selector) in [
        (json!("#news"), news()),
        (
            json!({"channel": "news", "in": "Town", "kind": "voice"}),
            Some(Selector { within: "Town".into(), kind: voice, ..news().unwrap() }),
        ),
        (json!({"category": "Town"}), pick(Which::Category(old("Town")))),
        (json!({"all_in": "Town"}), pick(Which::Inside("Town".into()))),
        (json!({"all_in": null}), pick(Which::Inside(String::new()))),
        (
            json!({"all": "channels", "kind": "voice"}),
            pick(Which::All(true)).map(|all| Selector { kind: voice, ..all }),
        ),
    ] {
        assert_eq!(actions(json!([{"delete": target}])), [delete(selector)]);
    }
}

#[test]
fn an_edit_sets_only_its_own_field() {
    let none = || EditChannels { target: news(), ..Default::default() };
    let replace = Rename::Replace(Replace { from: "old-".into(), to: String::new() });
    for (step, edit) in [
        (
            json!({"rename": "news", "to": "#press"}),
            EditChannels { rename: Some(Rename::Name("press".into())), ..none() },
        ),
        (json!({"rename": "news", "replace": "old-", "with": ""}), EditChannels { rename: Some(replace), ..none() }),
        (json!({"move": "news", "to": "Void"}), EditChannels { r#move: Some(Move::Category(old("Void"))), ..none() }),
        (json!({"move": "news", "to": null}), EditChannels { r#move: Some(Move::Loose(true)), ..none() }),
        (json!({"topic": "news", "text": {"quote": 2}}), EditChannels { topic: text(Source::Quote(2)), ..none() }),
        (json!({"slowmode": "news", "hours": 1, "minutes": 2}), EditChannels { slowmode: Some(3720), ..none() }),
        (json!({"slowmode": "news", "seconds": 0}), EditChannels { slowmode: Some(0), ..none() }),
    ] {
        assert_eq!(actions(json!([step])), [Kind::EditChannels(edit)]);
    }
}

#[test]
fn roles_are_edited_ordered_given_and_deleted() {
    let role = || Some(old("Cook"));
    let steps = json!([
        {"rename": {"role": "@Cook"}, "to": "Chef"},
        {"recolor": "Cook", "to": "#Ff8800"},
        {"reorder": "roles", "first": ["@Cook"], "last": ["Guest"], "alphabetical": true},
        {"permissions": "Cook", "revoke": ["speak"]},
        {"give": "Cook", "to": ["me"]},
        {"take": "Cook", "from": ["@person2"]},
        {"delete": {"role": "Cook"}},
    ]);
    let (siblings, first, last) = (Siblings::Roles.into(), vec!["Cook".into()], vec!["Guest".into()]);
    let expected = [
        Kind::EditRole(EditRole { role: role(), name: Some("Chef".into()), color: None }),
        Kind::EditRole(EditRole { role: role(), name: None, color: Some(0xff8800) }),
        Kind::Reorder(Reorder { siblings, first, last, alphabetical: true, category: String::new() }),
        Kind::SetPermissions(SetPermissions { role: role(), grant: vec![], revoke: vec!["speak".into()] }),
        Kind::AssignRole(AssignRole { role: role(), person: 0, take: false }),
        Kind::AssignRole(AssignRole { role: role(), person: 2, take: true }),
        Kind::Delete(Delete { what: Some(delete::What::Role("Cook".into())) }),
    ];
    assert_eq!(actions(steps), expected);
}

#[test]
fn every_access_mode_of_the_contract_can_be_said() {
    let modes: Vec<_> = (0..).map_while(|number| AccessMode::try_from(number).ok()).collect();
    assert_eq!(modes.len(), 8);
    for mode in modes {
        let name = mode.as_str_name().trim_start_matches("ACCESS_MODE_").to_lowercase();
        let who = Some(Access { roles: vec![old("Cook")], like: String::new() });
        let expected = Kind::SetAccess(SetAccess { target: news(), mode: mode.into(), who });
        assert_eq!(actions(json!([{"access": "news", "mode": name, "who": ["Cook"]}])), [expected]);
    }
}

#[test]
fn a_category_takes_its_channels_along_only_when_told_to() {
    let category = |name| delete(pick(Which::Category(old(name))));
    let step = |name, with: bool| json!([{"delete": {"category": name}, "with_channels": with}]);
    assert_eq!(actions(step("Town", false)), [category("Town")]);
    assert_eq!(actions(step("Town", true)), [delete(pick(Which::Inside("Town".into()))), category("Town")]);
    assert_eq!(actions(step("Void", true)), [category("Void")]);
}

#[test]
fn steps_keep_their_order_and_tell_the_new_from_the_old() {
    let made = actions(json!([
        {"rename": "news", "to": "old"},
        {"category": "Meta", "channels": ["#news", "#faq"]},
        {"archive": "#news", "to": {"category": "Meta"}},
        {"post": [{"new": "news"}, "#faq"], "text": {"rest": "all of"}, "pin": true},
    ]));
    let form = text(Source::Rest("all of".into())).map(post::Form::Message);
    let post = |index| Kind::Post(Post { channel: pick(Which::Channel(new(index))), form: form.clone() });
    let pin = |index| Kind::Pin(Pin { post: Some(new(index)), unpin: false });
    assert!(matches!(made[..2], [Kind::EditChannels(_), Kind::CreateCategory(_)]));
    let archive = Kind::Archive(Archive { target: news(), category: Some(new(1)) });
    assert_eq!(made[4..], [archive, post(2), pin(5), post(3), pin(7)]);
}

#[test]
fn a_role_is_not_made_ahead_of_the_change_that_frees_its_name() {
    let made = actions(json!([{"rename": {"role": "Cook"}, "to": "Chef"}, {"role": "Cook", "color": "#000001"}]));
    assert!(matches!(&made[..], [Kind::EditRole(_), Kind::CreateRole(CreateRole { color: 1, .. })]));
}

#[test]
fn identical_changes_stay_since_they_may_mean_namesakes() {
    assert_eq!(actions(json!([{"delete": ["news", "news"]}])), [delete(news()), delete(news())]);
}

#[test]
fn content_of_every_form_can_be_said() {
    let steps = json!([
        {"embed": "news", "title": "T", "text": {"quote": 1}},
        {"thread": "news", "title": "T"},
        {"poll": "news", "question": "Q", "answers": ["a"], "hours": 2, "multiple": true},
        {"event": "E", "in": "news", "start": "soon", "minutes": 5},
        {"edit": "post-1", "text": "new"},
        {"unpin": "post-1"},
    ]);
    let post = |form| Kind::Post(Post { channel: news(), form: Some(form) });
    let place = news().map(create_event::Place::Channel);
    let expected = [
        post(post::Form::Embed(Embed { title: "T".into(), text: text(Source::Quote(1)) })),
        post(post::Form::Thread(Thread { name: "T".into(), text: None })),
        post(post::Form::Poll(Poll { question: "Q".into(), answers: vec!["a".into()], hours: 2, multiple: true })),
        Kind::CreateEvent(CreateEvent { name: "E".into(), description: None, start: "soon".into(), minutes: 5, place }),
        Kind::EditPost(EditPost { post: "post-1".into(), text: text(Source::Written("new".into())) }),
        Kind::Pin(Pin { post: Some(old("post-1")), unpin: true }),
    ];
    assert_eq!(actions(steps), expected);
}

#[test]
fn a_new_channel_takes_its_topic_from_the_directive() {
    let made =
        actions(json!([{"category": null, "channels": [{"name": "a", "topic": {"rest": "all"}, "slowmode": 9}]}]));
    assert!(matches!(&made[..], [Kind::CreateChannel(made)] if made.topic == "all of this" && made.slowmode == 9));
}

#[test]
fn a_template_is_filled_in_for_each_name() {
    let private = json!({"name": "{name}-chat", "private": [{"role": "{name}"}]});
    let template = json!([{"role": "{name}"}, {"category": "Teams", "channels": [private]}]);
    let expected = [
        "role Red",
        "category Teams",
        "Text Red-chat in $1 for [$0] like []",
        "role \"B\\",
        "Text \"B\\-chat in $1 for [$3] like []",
    ];
    assert_eq!(outline(&plan(json!([{"for_each": ["Red", "\"B\\"], "steps": template}]))), expected);
}

#[test]
fn a_step_that_is_incomplete_or_senseless_is_refused() {
    let each = |steps: Value| json!({"for_each": ["{1..4000000000}"], "steps": steps});
    for step in [
        json!({"move": "news"}),
        json!({"rename": "news", "to": "{name}"}),
        json!({"category": "{name}", "channels": ["memes"]}),
        json!({"delete": {}}),
        json!({"delete": {"all": false}}),
        json!({"move": {"role": "Cook"}, "to": null}),
        json!({"post": {"new": "unmade"}, "text": "hi"}),
        json!({"post": "news", "text": {"quote": 3}}),
        json!({"reorder": "channels"}),
        json!({"recolor": "Cook", "to": "red"}),
        json!({"give": "Cook", "to": ["@person0"]}),
        json!({"event": "E", "start": "soon"}),
        each(json!([{"role": "Same"}])),
        each(json!([each(json!([{"role": "{name}"}]))])),
        each(json!([{"in": "{name}", "channels": []}])),
        each(json!([{"delete": "{name}"}])),
    ] {
        assert_eq!(failure_of(&plan(json!([step]))), FailureKind::OffSchema, "{step}");
    }
}

#[test]
fn a_kind_in_brackets_is_no_part_of_a_name() {
    let made = actions(json!([{"category": null, "channels": ["Shed (voice)", "news (forum channel)", "Hall (old)"]}]));
    let told = |made: &Kind| {
        if let Kind::CreateChannel(it) = made { format!("{:?} {}", it.kind(), it.name) } else { panic!() }
    };
    assert_eq!(made.iter().map(told).collect::<Vec<_>>(), ["Voice Shed", "Forum news", "Text Hall (old)"]);
}

#[test]
fn private_is_a_flag_or_a_list() {
    for (private, is_private) in [(json!(false), false), (json!(true), true), (json!([]), true)] {
        let made = actions(json!([{"category": "A", "channels": [], "private": private}]));
        assert!(matches!(&made[..], [Kind::CreateCategory(it)] if it.private.is_some() == is_private), "{private}");
    }
}

#[test]
fn a_bare_name_is_a_category_or_a_role_only_if_nothing_else_has_it() {
    let town = || pick(Which::Category(old("Town")));
    assert_eq!(
        actions(json!([{"delete": "Town", "with_channels": true}])),
        [delete(pick(Which::Inside("Town".into()))), delete(town())]
    );
    assert_eq!(actions(json!([{"delete": "#Town"}])), [delete(pick(Which::Channel(old("Town"))))]);
    let after = |first: Value, name: &str| actions(json!([first, {"rename": name, "to": "x"}])).pop().unwrap();
    let renamed = EditRole { role: Some(new(0)), name: Some("x".into()), color: None };
    assert_eq!(after(json!({"role": "Scout"}), "Scout"), Kind::EditRole(renamed));
    for (first, name, target) in [
        (json!({"role": "News"}), "News", Which::Channel(old("News"))),
        (json!({"role": "Town"}), "Town", Which::Channel(old("Town"))),
        (json!({"in": null, "channels": ["town"]}), "Town", Which::Channel(new(0))),
    ] {
        assert!(matches!(after(first, name), Kind::EditChannels(edit) if edit.target == pick(target)), "{name}");
    }
}

#[test]
fn a_day_of_the_month_may_be_quoted() {
    let context = Context { surface: Surface::Schedule.into(), ..Context::default() };
    let when = |day: Value| match parse(&json!({"when": {"on": day}, "remind": "rent"}).to_string(), &context)
        .unwrap()
        .response_type
    {
        Some(ResponseType::Schedule(schedule)) => schedule.when,
        other => panic!("{other:?}"),
    };
    let days = [json!(1), json!("01"), json!("22th"), json!("last"), json!("2031-05-03")];
    assert_eq!(days.map(when), ["1st", "1st", "22nd", "last", "2031-05-03"]);
}

mod partial;
mod steps;
mod tree;

use isosceles_proto::action::Kind;
use isosceles_proto::create_channel::Parent;
use isosceles_proto::r#ref::To;
use isosceles_proto::{Access, Literal, Ref, literal};
use proptest::prelude::*;
use serde_json::json;

use super::*;

const PLAN: &str = r##"{"response_type":"plan","create":[{"category":"Band","channels":["#gigs"]}]}"##;

fn context() -> Context {
    let literals = ["first", "second"].map(|text| Literal { kind: Some(literal::Kind::Quote(text.into())) });
    Context { literals: literals.into(), ..Default::default() }
}

fn failure_of(text: &str) -> FailureKind {
    parse(text, &context()).expect_err(text).kind()
}

fn plan(entries: Value) -> String {
    json!({"response_type": "plan", "create": entries}).to_string()
}

/// One line for each action. `$0` is the result of action 0.
fn outline(text: &str) -> Vec<String> {
    let Some(ResponseType::Plan(plan)) = parse(text, &context()).expect(text).response_type else { panic!("no plan") };
    let target = |target: &Ref| match target.to.as_ref().unwrap() {
        To::Existing(handle) => handle.clone(),
        To::Action(index) => format!("${index}"),
    };
    let private = |access: Option<Access>| {
        access.map_or(String::new(), |access| {
            format!(" for [{}] like [{}]", access.roles.iter().map(target).collect::<Vec<_>>().join(" "), access.like)
        })
    };
    let line = |kind| match kind {
        Kind::CreateRole(role) => format!("role {}", role.name),
        Kind::CreateCategory(category) => format!("category {}{}", category.name, private(category.private)),
        Kind::CreateChannel(channel) => {
            let place = match &channel.parent {
                Some(Parent::Category(category)) => format!(" in {}", target(category)),
                Some(Parent::Beside(other)) => format!(" beside {other}"),
                None => String::new(),
            };
            let topic = if channel.topic.is_empty() { String::new() } else { format!(" about {}", channel.topic) };
            format!("{:?} {}{place}{topic}{}", channel.kind(), channel.name, private(channel.private.clone()))
        }
        other => format!("{other:?}"),
    };
    plan.actions.into_iter().map(|action| line(action.kind.unwrap())).collect()
}

#[test]
fn json_is_read_bare_or_in_any_fence() {
    for (before, after) in [
        ("", ""),
        (" \n", "\n\n"),
        ("```\n", "\n```"),
        ("```json\n", "\n```\n"),
        ("```JSON\r\n", "\r\n```"),
        ("``` json\n", "\n```"),
        ("```json", "```"),
        ("````\n", "\n````"),
        ("```json\n", ""),
        ("Here it is:\n```json\n", "\n```\nEnjoy!"),
    ] {
        assert_eq!(outline(&format!("{before}{PLAN}{after}")), ["category Band", "Text gigs in $0"]);
    }
}

#[test]
fn a_fence_inside_a_string_is_kept() {
    let text = json!({"response_type": "converse", "reply": "use\n```\ncode\n```"}).to_string();
    for text in [text.clone(), format!("```json\n{text}\n```")] {
        let reply = parse(&text, &context()).unwrap().response_type;
        assert_eq!(reply, Some(ResponseType::Converse("use\n```\ncode\n```".into())));
    }
}

#[test]
fn an_answer_cut_anywhere_is_cut() {
    for end in 1..PLAN.len() {
        assert_eq!(failure_of(&format!("{}  \n ", &PLAN[..end])), FailureKind::Cut);
        assert_eq!(failure_of(&format!("```json\n{}", &PLAN[..end])), FailureKind::Cut);
    }
}

#[test]
fn an_answer_with_nothing_in_it_is_empty() {
    let (no_entries, no_channels) = (plan(json!([])), plan(json!([{"in": "Band", "channels": []}])));
    for text in ["", " \n", "```json\n```", r#"{"response_type":"clarify","question":" "}"#, &no_entries, &no_channels]
    {
        assert_eq!(failure_of(text), FailureKind::Empty);
    }
}

#[test]
fn other_shapes_are_off_schema() {
    let entries = [
        json!({"category": "A"}),
        json!({"category": "A", "in": "B", "channels": ["a"]}),
        json!({"in": "B", "channels": ["a"], "private": []}),
        json!({"destroy": "general"}),
        json!({"category": "A", "channels": [{"name": "a", "kind": "thread"}]}),
        json!({"category": "A", "channels": [{"name": "a", "privat": ["Mods"]}]}),
        json!({"category": "A", "channels": [{"name": "a", "topic": {"quote": 0}}]}),
        json!({"category": "A", "channels": [{"name": "a", "topic": {"quote": 3}}]}),
        json!({"category": "A", "channels": [], "private": [{"like": "a"}, {"like": "b"}]}),
        json!({"category": "A", "channels": [["a", "voice", null, null]]}),
    ];
    let texts = [
        "Sure! I made the channels.",
        "<tool_call>create</tool_call>",
        r#"["converse","hi"]"#,
        r#"{"response_type":"delete"}"#,
        r#"{"response_type":"converse","reply":"done","create":[]}"#,
        r#"{"response_type":"plan","create":[{"role":"A"}],"delete":["general"]}"#,
        &format!("{PLAN}{PLAN}"),
        &"[".repeat(10_000),
    ];
    for text in entries.map(|entry| plan(json!([entry]))).iter().map(String::as_str).chain(texts) {
        assert_eq!(failure_of(text), FailureKind::OffSchema, "{text}");
    }
}

#[test]
fn every_kind_of_create_can_be_said() {
    let text = plan(json!([
        {"category": "Backstage", "private": ["Mods", "Founder"], "channels": [
            "#mod-chat",
            {"name": "Mod Call", "kind": "voice", "private": []},
            {"name": "#appeals", "kind": "forum", "topic": {"quote": 2}, "private": [{"like": "mod-log"}]},
        ]},
        {"in": "Events", "channels": [{"name": "AMA", "kind": "stage", "private": [{"role": "Guest"}]}]},
        {"beside": "rules", "channels": [{"name": "📣┃news", "kind": "announcement", "topic": "Big things"}]},
        {"category": null, "channels": ["雑談"]},
        {"role": "@Mods"},
    ]));
    let expected = [
        "role Mods",
        "category Backstage for [$0 Founder] like []",
        "Text mod-chat in $1",
        "Voice Mod Call in $1 for [] like []",
        "Forum appeals in $1 about second for [] like [mod-log]",
        "role Guest",
        "Stage AMA in Events for [$5] like []",
        "Announcement 📣┃news beside rules about Big things",
        "Text 雑談",
    ];
    assert_eq!(outline(&text), expected);
}

#[test]
fn repeats_merge_but_namesakes_in_other_places_stay() {
    let text = plan(json!([{"category": "Week {1..2}", "channels": ["#notes", "notes"]}]));
    assert_eq!(outline(&text), ["category Week 1", "Text notes in $0", "category Week 2", "Text notes in $2"]);
}

#[test]
fn ranges_stop_expanding_far_over_the_step_cap() {
    let text = plan(json!([{"category": "c{1..4000000000}", "channels": ["a{1..4000000000}"]}]));
    assert_eq!(outline(&text).len(), 1024);
}

#[test]
fn a_plan_cannot_swell_beyond_a_bus_message() {
    let text = plan(json!([{"category": null, "channels": [{"name": "a{1..1000}", "topic": "x".repeat(2000)}]}]));
    assert_eq!(failure_of(&text), FailureKind::OffSchema);
}

proptest! {
    #[test]
    fn damaged_answers_refer_only_to_earlier_actions(at in 0..PLAN.len(), cut in 0..8usize, noise in "[ -~\n`é]{0,6}") {
        let text = format!("{}{noise}{}", &PLAN[..at], &PLAN[(at + cut).min(PLAN.len())..]);
        match parse(&text, &context()) {
            Ok(_) => prop_assert!(!outline(&text)[0].contains(" in $")),
            Err(failure) => prop_assert!(failure.detail.starts_with("The model's answer")),
        }
    }
}

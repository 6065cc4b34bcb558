//! How well the model does on requests of many kinds. A wrong plan lowers the score that is printed. The test fails
//! only if the server refuses a schema or does not hold the model to it, which is our fault whatever the model.

use std::collections::BTreeSet;

use isosceles_proto::action::Kind as Create;
use isosceles_proto::create_channel::Parent;
use isosceles_proto::r#ref::To;
use isosceles_proto::{Access, Action, Answer, ChannelKind, FailureKind, Proposal, Ref, Surface, answer, proposal};
use isosceles_shared::{Brief, Kind, Server, sample, slug};

use super::{MODEL_PATIENCE, model_settings, model_url};
use crate::bus::{Bus, request};

/// Fixed, so that scores can be compared from run to run.
const NOW: u64 = 1_800_000_000_000;
const LAYOUT: [(&str, [&str; 3]); 3] = [
    ("Community", ["general", "introductions", "lounge"]),
    ("Engineering", ["backend", "frontend", "deploys"]),
    ("Projects", ["roadmap", "standups", "archive"]),
];

fn server() -> Server {
    let mut server = sample::server();
    for (category, channels) in LAYOUT {
        let parent = server.add(category, Kind::Category, None);
        for channel in channels {
            server.add(channel, Kind::Text, Some(parent));
        }
    }
    for role in ["Founder", "Contractor", "Guest"] {
        server.add_role(role);
    }
    server
}

/// With a short limit, since a small model can run on.
pub fn slowclock(bus: &Bus) -> tokio::process::Child {
    let inherited = model_settings();
    let settings = inherited.iter().map(|(key, value)| (*key, value.as_str())).chain([("MAX_TOKENS", "200")]);
    bus.slowclock(&model_url(), &settings.collect::<Vec<_>>())
}

async fn ask(bus: &mut Bus, directive: u64, server: &Server, text: &str) -> Answer {
    let desk = Default::default();
    let brief = Brief::new(server, &desk, text, Surface::Scaffold, NOW);
    bus.ask(&request(directive, fastclock_context::assemble(&brief, &Default::default()))).await;
    let answer = bus.answer_within(MODEL_PATIENCE).await;
    if let Some(answer::Result::Failure(failure)) = &answer.result {
        let is_the_models = matches!(failure.kind(), FailureKind::Cut | FailureKind::Empty);
        assert!(is_the_models || failure.detail.contains("cannot be used"), "{text}: {answer:?}");
    }
    answer
}

#[tokio::test]
#[ignore = "needs a real model: make test-model"]
async fn every_answer_keeps_to_its_schema() {
    let (mut bus, server) = (Bus::start().await, server());
    let _slowclock = slowclock(&bus);
    let mut directives = 1..;
    for group in include_str!("cases.txt").split("\n= ").skip(1) {
        let cases: Vec<_> = group.lines().filter_map(|line| line.split_once(" => ")).collect();
        let (mut right, mut calls) = (0, Vec::new());
        for (text, wanted) in &cases {
            let answer = ask(&mut bus, directives.next().unwrap(), &server, text).await;
            let call = answer.call.unwrap();
            match answer.result {
                Some(answer::Result::Proposal(proposal)) if is_right(&proposal, wanted) => right += 1,
                _ => println!("  wrong: {text}\n         {:.200}", call.output.replace('\n', " ")),
            }
            calls.push([call.prompt_tokens, call.completion_tokens, call.millis]);
        }
        let [read, written, millis] = [0, 1, 2].map(|field| {
            calls.sort_by_key(|call| call[field]);
            calls[calls.len() / 2][field]
        });
        let (title, total) = (group.lines().next().unwrap(), cases.len());
        println!("{title}: {right} of {total}; medians: {read} tokens in, {written} out, {millis} ms");
    }
}

#[tokio::test]
#[ignore = "needs a real model: make test-model"]
async fn a_large_server_and_odd_names_make_a_short_prompt_and_a_usable_schema() {
    let mut server = sample::server();
    for (number, game) in (1..).zip(["🔥 Emberfall", "雑談", "Q&A \"live\"", "C:\\Games", "Español"].repeat(3)) {
        let parent = server.add(&format!("{game} {number}"), Kind::Category, None);
        for channel in ["💬┃general", "looking-for-group", "screenshots", "bug-reports", "patch-notes"] {
            server.add(&format!("{channel}-{number}"), Kind::Text, Some(parent));
        }
        server.add_role(&format!("{game} Fan {number}"));
    }
    let mut bus = Bus::start().await;
    let _slowclock = slowclock(&bus);
    let text = "a study wing with #週-1, #📚┃books and #café, topic \"read \\ write\"";
    let call = ask(&mut bus, 1, &server, text).await.call.unwrap();
    println!("75 channels: {} tokens in; {}", call.prompt_tokens, call.output);
    assert!((1..1500).contains(&call.prompt_tokens) && call.dropped_items == 0, "{call:?}");
    let desk = Default::default();
    let brief = Brief::new(&server, &desk, text, Surface::Chat, NOW);
    bus.ask(&request(3, fastclock_context::assemble(&brief, &Default::default()))).await;
    let chat = bus.answer_within(MODEL_PATIENCE).await.call.unwrap();
    println!("by chat: {} tokens in", chat.prompt_tokens);
    assert!((1..1500).contains(&chat.prompt_tokens) && chat.dropped_items == 0, "{chat:?}");
    // These go into patterns, which a server refuses whole if it cannot read them.
    ask(&mut bus, 2, &server, "a code wing with #c++17, #v1.x and #q&a-1").await;
}

fn is_right(proposal: &Proposal, wanted: &str) -> bool {
    let Some(proposal::ResponseType::Plan(plan)) = &proposal.response_type else { return wanted == "-" };
    let mut made = outline(&plan.actions);
    if wanted.starts_with('*') {
        let new = plan.actions.iter().find_map(|action| match action.kind.as_ref()? {
            Create::CreateCategory(category) => Some(slug(&category.name)),
            _ => None,
        });
        let Some(new) = new.filter(|new| !LAYOUT.iter().any(|(name, _)| slug(name) == *new)) else { return false };
        made = made.into_iter().map(|thing| thing.replacen(&format!("{new}/"), "*/", 1)).collect();
    }
    made == expected(wanted)
}

/// `band[gigs demos] @drummer` is `band/gigs`, `band/demos` and `@drummer`.
fn expected(wanted: &str) -> BTreeSet<String> {
    let mut category = "";
    let mut things = BTreeSet::new();
    for word in wanted.split([' ', ']']).filter(|word| !word.is_empty()) {
        let name;
        (category, name) = word.split_once('[').unwrap_or((category, word));
        things.insert(if name.starts_with('@') { name.to_owned() } else { format!("{category}/{name}") });
    }
    things
}

/// In the form of [`expected`]. A topic or an empty category, which no case asks for, makes it differ.
fn outline(actions: &[Action]) -> BTreeSet<String> {
    let name = |target: &Ref| match target.to.as_ref().unwrap() {
        To::Existing(handle) => slug(handle),
        To::Action(index) => match actions[*index as usize].kind.as_ref().unwrap() {
            Create::CreateRole(role) => slug(&role.name),
            Create::CreateCategory(category) => {
                slug(&category.name) + if category.private.is_some() { "!" } else { "" }
            }
            other => format!("{other:?}"),
        },
    };
    let private = |access: &Access| format!("!{}{}", access.roles.iter().map(name).collect::<String>(), access.like);
    let mut things = BTreeSet::new();
    for action in actions {
        let thing = match action.kind.as_ref().unwrap() {
            Create::CreateRole(role) => format!("@{}", slug(&role.name)),
            Create::CreateCategory(category) => format!("{}/", slug(&category.name)),
            Create::CreateChannel(channel) => {
                let parent = match &channel.parent {
                    Some(Parent::Category(category)) => name(category),
                    Some(Parent::Beside(other)) => {
                        slug(LAYOUT.iter().find(|(_, all)| all.contains(&other.as_str())).map_or("", |(name, _)| name))
                    }
                    None => String::new(),
                };
                things.remove(&format!("{parent}/"));
                let kind = match channel.kind() {
                    ChannelKind::Text => String::new(),
                    kind => format!(":{kind:?}").to_lowercase(),
                };
                let private = channel.private.as_ref().map(private).unwrap_or_default();
                format!("{parent}/{}{kind}{private}{}", slug(&channel.name), channel.topic)
            }
            other => format!("{other:?}"),
        };
        things.insert(thing);
    }
    things
}

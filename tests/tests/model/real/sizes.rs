//! The size of prompts in a real model's tokens, and whether its server takes their schemas.

use isosceles_proto::{Answer, FailureKind, Surface, answer};
use isosceles_shared::{Brief, Kind, Server, sample};

use super::{MODEL_PATIENCE, model_settings, model_url};
use crate::bus::{Bus, request};

const NOW: u64 = 1_800_000_000_000;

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

//! A stack on the studio server, whose model answers whatever the test says next.

use std::sync::{Arc, Mutex};

use isosceles_tests::model::{Model, Reply, plan};
use isosceles_tests::stack::{Answer, Builder, Stack, server_file};
use serde_json::Value;

use crate::quick;

pub struct Desk {
    pub stack: Stack,
    pub model: Model,
    replies: Arc<Mutex<Vec<Reply>>>,
}

impl std::ops::Deref for Desk {
    type Target = Stack;

    fn deref(&self) -> &Stack {
        &self.stack
    }
}

impl Desk {
    pub fn new() -> Self {
        Self::with(|builder| builder)
    }

    pub fn with(change: impl FnOnce(Builder) -> Builder) -> Self {
        let replies = Arc::new(Mutex::new(vec![plan([])]));
        let next = replies.clone();
        let model = Model::start(move |_| {
            let mut next = next.lock().unwrap();
            if next.len() > 1 { next.remove(0) } else { next[0].clone() }
        });
        let builder = quick(&model).server(server_file("studio")).env("ISOSCELES_LIMITS__CREATES_PER_MINUTE", "200");
        Self { stack: change(builder).start(), model, replies }
    }

    /// `steps` is one step or a list of them.
    pub fn will_answer(&self, steps: Value) {
        self.will_reply([plan(steps.as_array().cloned().unwrap_or_else(|| vec![steps]))]);
    }

    /// One for each call. The last stays.
    pub fn will_reply(&self, replies: impl IntoIterator<Item = Reply>) {
        *self.replies.lock().unwrap() = replies.into_iter().collect();
    }

    /// The owner writes in the cockpit, or sends a command.
    #[track_caller]
    pub fn talk(&self, words: &str, reply: Reply) -> Answer {
        self.will_reply([reply]);
        if words.starts_with('/') { self.say("operator", words) } else { self.say_plain("operator", None, words) }
    }

    /// A command of the owner's that needs no model.
    #[track_caller]
    pub fn order(&self, words: &str) -> String {
        self.say("operator", words).text()
    }

    /// Of the last call.
    pub fn prompt(&self) -> String {
        self.model.calls().pop().expect("a call").prompt()
    }

    pub fn restart(&self) {
        self.kill("fastclock");
        self.start("fastclock");
    }

    /// The owner sends a command, and the model answers with `steps`.
    #[track_caller]
    pub fn tell(&self, words: &str, steps: Value) -> Answer {
        self.will_answer(steps);
        self.say("operator", words)
    }

    /// Presses a button on the card of `answer`, whatever has become of that card since.
    #[track_caller]
    pub fn send_press(&self, person: &str, answer: &Answer, label: &str) -> String {
        let card = answer.messages.iter().find(|message| !message.ephemeral).unwrap_or(answer.message());
        self.send_exact_click(person, &card.id, &card.custom_id(label))
    }

    #[track_caller]
    pub fn press(&self, label: &str) -> String {
        self.click("operator", label).text()
    }

    #[track_caller]
    pub fn channel(&self, name: &str) -> Value {
        let found = self.channels_named(name);
        let [channel] = &found[..] else { panic!("{} channels are named {name}", found.len()) };
        channel.clone()
    }

    /// The number at the foot of the newest card.
    pub fn last_directive(&self) -> u64 {
        self.events("accepted").pop().unwrap()["directive"].as_u64().unwrap()
    }
}

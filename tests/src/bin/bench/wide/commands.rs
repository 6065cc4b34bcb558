//! The commands and buttons.

use std::thread::sleep;
use std::time::Duration;

use isosceles_tests::model::{Reply, beside, clarify_with, converse, inside, plan};
use isosceles_tests::stack::{Answer, Effect, Stack};
use serde_json::json;

use super::{Times, unless_wrong};
use crate::{REPLY, now, timed};

/// Looking for an answer is work for the sandbox, so it is put off.
const QUIET: Duration = Duration::from_millis(30);
const CREATE: &str = "POST /guilds/*/channels";
const MENTION_EVERYONE: u64 = 1 << 17;

/// A label if the words are none, what is sent or pressed, and some of the answer. Each round ends where it began.
const ACTS: [(&str, &str, &str); 34] = [
    ("/scaffold, one step", "/scaffold add #NAME to Wing 0", "Created 1"),
    ("", "[Undo]", "[Approve]"),
    ("", "[Reject]", "Not approved"),
    ("/scaffold, to a proposal", "/scaffold delete #NAME", "[Approve]"),
    ("", "/approvals", "new-"),
    ("", "[Archive instead]", "[Approve]"),
    ("", "[Reject]", "Not approved"),
    ("", "/undo", "[Approve]"),
    ("", "[Approve]", "Done"),
    ("A mention, to a preview", "add #NAME to Wing 0", "[Apply]"),
    ("", "[Cancel]", "Cancelled"),
    ("A mention, to a preview", "add #NAME to Wing 0", "[Apply]"),
    ("", "[Apply]", "Created 1"),
    ("/scaffold, to a rejection", "/scaffold garble", "[Retry]"),
    ("", "[Retry]", "[Retry]"),
    ("A mention, to a question", "vague", "Which?"),
    ("A choice", "[anything new?]", REPLY),
    ("/ask", "/ask what is new?", REPLY),
    ("/feedback", "/feedback rating:good", ""),
    ("/post", "/post channel:room-0-0 text:Hello NAME", "Done"),
    ("/task", "/task title:Paint NAME", "Paint"),
    ("/schedule", "/schedule when:in 2 hours remind:NAME", "new-"),
    ("/tool", r#"/tool box.echo {"text":"hi"}"#, "Done"),
    ("", "/tools", "box.append"),
    ("", "/history", "Paint"),
    ("/why, on the oldest entry", "/why #oldest", "add #oldest"),
    ("/access", "/access #oldest", "oldest"),
    ("", "/autonomy", "ask"),
    ("", "/memory", ""),
    ("", "/competence", "scripted-model"),
    ("", "/status", "indexed"),
    ("", "/setup", "cockpit"),
    ("/undo, of the oldest entry", "/undo 2", "[Approve]"),
    ("", "[Reject]", "Not approved"),
];

pub fn script(directive: &str) -> Reply {
    let ping = json!({"post": "oldest", "text": {"quote": 1}});
    match directive.split(' ').collect::<Vec<_>>()[..] {
        ["add", name, ..] => plan([inside("Wing 0", &[name])]),
        ["delete", name] => plan([json!({"delete": name})]),
        ["vague"] => clarify_with("Which?", &["anything new?", "nothing"]),
        ["garble"] => Reply::raw("no JSON"),
        ["Vault", ..] => plan([json!({"category": "Vault", "channels": ["#repeated"], "private": true})]),
        ["beside", name] => plan([beside(name, &["lore"])]),
        ["move", name, ..] => plan([json!({"move": name, "to": "Vault"})]),
        ["ping", _] => plan([ping]),
        ["ping", _, name] => plan([ping, json!({"delete": name})]),
        _ => converse(REPLY),
    }
}

pub struct Timer<'a> {
    pub stack: &'a Stack,
    pub times: &'a mut Times,
}

impl Timer<'_> {
    /// The words that are expected show that the right thing was timed.
    fn time(&mut self, name: &str, expected: &str, send: impl FnOnce() -> String) -> Answer {
        let began = now();
        let id = send();
        sleep(QUIET);
        let answer = self.stack.finish(&id);
        let time = answer.messages.iter().map(|it| it.at_us).max().expect("an answer") as f64 / 1000.0 - began;
        self.times.add(name, unless_wrong(time, name, (!answer.text().contains(expected)).then(|| answer.text())));
        answer
    }

    pub fn round(&mut self, round: usize) {
        let (stack, name) = (self.stack, format!("new-{round}"));
        for (label, words, expected) in ACTS {
            let words = words.replace("NAME", &name);
            self.time(if label.is_empty() { &words } else { label }, expected, || match words.strip_prefix('[') {
                Some(_) => stack.send_click("operator", &words),
                None => stack.send("operator", &words),
            });
        }
        self.time("A member's question", REPLY, || stack.send_mention("member", None, "what is new?"));
        let exported = self.time("/export", "", || stack.send("operator", "/export"));
        let (file, text) = stack.files(exported.message()).remove(0);
        let file = Some((file.as_str(), text.as_bytes()));
        self.time("/apply", "Nothing to do", || stack.send_with("operator", "/apply", &[], file));
        let time = timed(|| assert!(!stack.suggest("operator", "/tool name:echo").is_empty()));
        self.times.add("Autocomplete of /tool", time);
    }

    /// Those that only trouble or a rare plan brings up. A worker of the strong pool has to be there.
    pub fn rare_buttons(&mut self) {
        let stack = self.stack;
        let mut press = |words: &str, label: &str, expected: &str| {
            let card = stack.say("operator", words);
            let mut labels = card.message().buttons.iter().filter_map(|button| button["label"].as_str());
            let whole = labels.find(|it| it.contains(label)).unwrap_or_else(|| panic!("{label}? {}", card.text()));
            self.time(&format!("[{whole}]"), expected, || stack.send_click("operator", whole));
        };
        press("/scaffold garble", "stronger", "[Retry]");
        stack.say("operator", "/scaffold Vault with #repeated");
        press("/scaffold beside #repeated", "Vault", "Created 1");
        press("/scaffold move #room-0-1 to Vault", "Match category", "[Approve]");
        stack.change_bot_permissions(|held| held | MENTION_EVERYONE);
        press(r#"/scaffold ping "@everyone""#, "Apply and ping", "Done");
        press(r#"/scaffold ping "@everyone" #lore"#, "Approve and ping", "Done");
        press("/schedule do:post a riddle in #oldest when:every day 09:00", "Post unattended", "");
        stack.fault(CREATE, 1, Effect::Fail { status: 403 });
        press("/scaffold add #refused to Wing 0", "Check again", "");
        stack.withhold_audit_log(true);
        for label in ["Continue", "Skip"] {
            stack.fault(CREATE, 1, Effect::ApplyThenFail { status: 500 });
            press(&format!("/scaffold add #{} to Wing 0", label.to_lowercase()), label, "");
        }
        stack.withhold_audit_log(false);
    }
}

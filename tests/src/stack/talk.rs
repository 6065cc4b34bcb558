//! Acting as a person, and what they see.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Stack, encode, list, text};

/// A message, as plain text and as the bot sent it.
#[derive(Clone, Debug, Deserialize)]
pub struct Message {
    pub id: String,
    pub channel_id: String,
    /// The channel's name, while there is one.
    pub channel: Option<String>,
    pub author: String,
    pub ephemeral: bool,
    /// The id of the interaction that it answers or, for a card, reports on.
    pub cause: Option<String>,
    pub nonce: Option<String>,
    pub reply_to: Option<String>,
    /// Each `emoji` and its `count`.
    pub reactions: Vec<Value>,
    pub deleted_us: Option<u64>,
    /// When this version appeared, in Unix microseconds.
    pub at_us: u64,
    /// As the command line prints it, with buttons as `[Label]`.
    pub text: String,
    pub content: String,
    pub embeds: Vec<Value>,
    pub buttons: Vec<Value>,
    /// [`Stack::files`] gives what is in them.
    pub attachments: Vec<Attachment>,
    /// In Discord's JSON.
    pub poll: Option<Value>,
    pub pinned: bool,
    pub unfinished: bool,
    /// `everyone`, `roles` and `users`.
    pub pinged: Value,
    /// Filled only by [`Stack::history`]: oldest first, each with the fields from `at_us` to `pinged`.
    #[serde(default)]
    pub versions: Vec<Value>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Attachment {
    pub id: String,
    pub name: String,
}

impl Message {
    pub fn color(&self) -> Option<u64> {
        self.embeds.first()?["color"].as_u64()
    }

    #[track_caller]
    pub fn custom_id(&self, label: &str) -> String {
        let button = self.buttons.iter().find(|button| button["label"] == label);
        text(&button.unwrap_or_else(|| panic!("no button [{label}] on:\n{}", self.text))["custom_id"])
    }
}

/// How far the agent has got with a command or click, as the person who sent it sees.
#[derive(Clone, Debug, Deserialize)]
pub struct Answer {
    /// The interaction's id.
    #[serde(default)]
    pub id: String,
    /// `sent`, `acknowledged`, `answered`, `finished`, `missed` (no acknowledgement) or `ignored` (a plain message).
    pub stage: String,
    pub messages: Vec<Message>,
    /// The `title` and `inputs` of the form that the agent opened instead of answering.
    pub modal: Option<Value>,
}

impl Answer {
    pub fn text(&self) -> String {
        self.messages.iter().map(|message| message.text.as_str()).collect::<Vec<_>>().join("\n\n")
    }

    /// The last message.
    #[track_caller]
    pub fn message(&self) -> &Message {
        self.messages.last().expect("an answer that this person can see")
    }
}

impl Stack {
    /// Sends a command, and waits until the agent has finished or needs a click.
    #[track_caller]
    pub fn say(&self, person: &str, words: &str) -> Answer {
        self.finish(&self.send(person, words))
    }

    #[track_caller]
    pub fn say_in(&self, person: &str, channel: &str, words: &str) -> Answer {
        self.finish(&self.send_in(person, channel, words))
    }

    /// Sends a command without waiting, and gives the interaction's id.
    #[track_caller]
    pub fn send(&self, person: &str, words: &str) -> String {
        text(&self.post("say", json!({"as": person, "text": words}))["id"])
    }

    #[track_caller]
    pub fn send_in(&self, person: &str, channel: &str, words: &str) -> String {
        text(&self.post("say", json!({"as": person, "in": channel, "text": words}))["id"])
    }

    /// Presses the newest button with this label that the person sees, and waits as `say` does.
    #[track_caller]
    pub fn click(&self, person: &str, label: &str) -> Answer {
        self.finish(&self.send_click(person, label))
    }

    #[track_caller]
    pub fn send_click(&self, person: &str, label: &str) -> String {
        text(&self.post("click", json!({"as": person, "label": label}))["id"])
    }

    /// Presses a button without waiting, even one that is gone or that the person cannot see.
    #[track_caller]
    pub fn send_exact_click(&self, person: &str, message: &str, custom_id: &str) -> String {
        text(&self.post("click", json!({"as": person, "message": message, "custom_id": custom_id}))["id"])
    }

    /// Sends `count` commands, with `{n}` counting from 1, and waits for their acknowledgements. With `in_turn`,
    /// each waits for that of the one before. Gives them as [`Stack::interactions`] does.
    #[track_caller]
    pub fn burst(&self, person: &str, words: &str, count: usize, in_turn: bool) -> Vec<Value> {
        list(self.post("burst", json!({"as": person, "text": words, "count": count, "in_turn": in_turn})))
    }

    /// The answer to an interaction as it is now.
    #[track_caller]
    pub fn answer(&self, id: &str) -> Answer {
        Answer { id: id.to_owned(), ..serde_json::from_value(self.get(&format!("outcomes/{id}"))).expect("an outcome") }
    }

    /// Waits for the first card or reply, finished or not.
    #[track_caller]
    pub fn first_answer(&self, id: &str) -> Answer {
        self.reach(id, &["answered", "finished", "ignored"])
    }

    /// Waits until the agent has finished or needs a click.
    #[track_caller]
    pub fn finish(&self, id: &str) -> Answer {
        self.reach(id, &["finished", "ignored"])
    }

    /// Waits until the answer holds these words.
    #[track_caller]
    pub fn wait_for_text(&self, id: &str, words: &str) -> Answer {
        let what = format!("{words:?} in the answer to {id}");
        self.wait_some(&what, || Some(self.answer(id)).filter(|answer| answer.text().contains(words)))
    }

    #[track_caller]
    fn reach(&self, id: &str, stages: &[&str]) -> Answer {
        let answer = self.wait_some(&format!("interaction {id} to be {}", stages[0]), || {
            Some(self.answer(id)).filter(|answer| answer.stage == "missed" || stages.contains(&answer.stage.as_str()))
        });
        assert_ne!(answer.stage, "missed", "interaction {id} was not acknowledged within 3 s");
        answer
    }

    /// What a person sees in a channel, by default the one that they talk in.
    #[track_caller]
    pub fn read(&self, person: &str, channel: Option<&str>) -> Vec<Message> {
        let channel = channel.map(|name| format!("&in={}", encode(name))).unwrap_or_default();
        serde_json::from_value(self.get(&format!("messages?as={person}{channel}"))).expect("messages")
    }

    /// Every message that there ever was, ephemeral and deleted ones too, with all its versions.
    pub fn history(&self) -> Vec<Message> {
        serde_json::from_value(self.get("history")).expect("messages")
    }

    /// The cockpit's card for a command, with all its versions.
    pub fn card(&self, id: &str) -> Option<Message> {
        self.history().into_iter().find(|message| message.nonce.as_deref() == Some(id))
    }
}

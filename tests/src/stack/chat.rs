//! Conversation: mentions, replies, reactions, threads, and talk that the bot did not ask for.
//!
//! A `say_` method waits as [`Stack::say`] does, and a `send_` method gives the message's id at once. Without a
//! channel, a person talks where they do by default.

use serde_json::{Value, json};

use super::{Answer, Stack, list, text};

impl Stack {
    /// A message that begins with a mention of the bot.
    #[track_caller]
    pub fn mention(&self, person: &str, channel: Option<&str>, words: &str) -> Answer {
        self.finish(&self.send_mention(person, channel, words))
    }

    #[track_caller]
    pub fn send_mention(&self, person: &str, channel: Option<&str>, words: &str) -> String {
        self.write(person, words, json!({"in": channel}))
    }

    /// A message as it is typed. `@Isosceles` in it becomes a mention.
    #[track_caller]
    pub fn say_plain(&self, person: &str, channel: Option<&str>, words: &str) -> Answer {
        self.finish(&self.send_plain(person, channel, words))
    }

    #[track_caller]
    pub fn send_plain(&self, person: &str, channel: Option<&str>, words: &str) -> String {
        self.write(person, words, json!({"in": channel, "plain": true}))
    }

    /// A reply, which pings the author of `message`.
    #[track_caller]
    pub fn say_reply(&self, person: &str, message: &str, words: &str) -> Answer {
        self.finish(&self.send_reply(person, message, words))
    }

    #[track_caller]
    pub fn send_reply(&self, person: &str, message: &str, words: &str) -> String {
        self.write(person, words, json!({"reply_to": message}))
    }

    #[track_caller]
    pub fn send_reply_without_ping(&self, person: &str, message: &str, words: &str) -> String {
        self.write(person, words, json!({"reply_to": message, "no_ping": true}))
    }

    /// A message that begins with a mention of the bot's role.
    #[track_caller]
    pub fn say_to_role(&self, person: &str, channel: Option<&str>, words: &str) -> Answer {
        self.finish(&self.send_to_role(person, channel, words))
    }

    #[track_caller]
    pub fn send_to_role(&self, person: &str, channel: Option<&str>, words: &str) -> String {
        self.write(person, words, json!({"in": channel, "via": "role"}))
    }

    /// As [`Stack::say_with_file`], in a channel.
    #[track_caller]
    pub fn say_with_file_in(
        &self,
        person: &str,
        channel: Option<&str>,
        words: &str,
        name: &str,
        content: impl AsRef<[u8]>,
    ) -> Answer {
        self.finish(&self.write(person, words, json!({"in": channel, "file": self.upload(name, content.as_ref())})))
    }

    /// A direct message to the bot. Gives its id.
    #[track_caller]
    pub fn dm(&self, person: &str, words: &str) -> String {
        text(&self.post("dm", json!({"as": person, "text": words}))["id"])
    }

    #[track_caller]
    pub fn react(&self, person: &str, message: &str, emoji: &str) {
        self.post("react", json!({"as": person, "message": message, "emoji": emoji}));
    }

    #[track_caller]
    pub fn unreact(&self, person: &str, message: &str, emoji: &str) {
        self.post("react", json!({"as": person, "message": message, "emoji": emoji, "remove": true}));
    }

    /// Gives the thread's id, which like its name serves as a channel.
    #[track_caller]
    pub fn create_thread(&self, person: &str, channel: &str, name: &str, private: bool) -> String {
        self.edit(person, json!({"edit": "create_thread", "channel": channel, "name": name, "private": private}))
    }

    /// Sends `count` messages as [`Stack::send_plain`] does, with `{n}` counting from 1, and gives their ids.
    /// `authors` members without a role take turns, and the first is `member`.
    #[track_caller]
    pub fn flood(&self, channel: Option<&str>, words: &str, count: usize, authors: usize) -> Vec<String> {
        let flood =
            json!({"as": "member", "in": channel, "text": words, "plain": true, "count": count, "authors": authors});
        list(self.post("flood", flood)).iter().map(text).collect()
    }

    /// From now on another bot answers each post of ours twice: with a mention, and with a reply. It stops at 50.
    pub fn start_rival(&self) {
        self.post("rival", json!({"enabled": true}));
    }

    /// How many messages the rival and the webhook have posted.
    pub fn rival_posts(&self) -> u64 {
        self.status()["rival_posts"].as_u64().expect("a count")
    }

    /// The rival mentions our bot, by default in the cockpit. Gives the message's id.
    #[track_caller]
    pub fn rival_says(&self, channel: Option<&str>, words: &str) -> String {
        text(&self.post("rival/say", json!({"in": channel, "text": words}))["id"])
    }

    #[track_caller]
    pub fn webhook_says(&self, channel: Option<&str>, words: &str) -> String {
        text(&self.post("rival/say", json!({"in": channel, "text": words, "webhook": true}))["id"])
    }

    #[track_caller]
    fn write(&self, person: &str, words: &str, mut say: Value) -> String {
        (say["as"], say["text"]) = (json!(person), json!(words));
        text(&self.post("say", say)["id"])
    }
}

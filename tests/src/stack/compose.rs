//! Sending more than a line: files, explicit options, forms and ordinary chat.

use serde_json::{Value, json};

use super::{Answer, Message, Stack, accepted, answer, encode, list, text};

impl Stack {
    /// As [`Stack::say`], with options that arrive whole: `say_with("operator", "/post", &[("text", "a file:b")])`.
    #[track_caller]
    pub fn say_with(&self, person: &str, words: &str, options: &[(&str, &str)]) -> Answer {
        self.finish(&self.send_with(person, words, options, None))
    }

    /// As [`Stack::say`], with an attached file.
    #[track_caller]
    pub fn say_with_file(&self, person: &str, words: &str, name: &str, content: impl AsRef<[u8]>) -> Answer {
        self.finish(&self.send_with(person, words, &[], Some((name, content.as_ref()))))
    }

    /// Sends a command without waiting, and gives the interaction's id. A file is a name and its content.
    #[track_caller]
    pub fn send_with(
        &self,
        person: &str,
        words: &str,
        options: &[(&str, &str)],
        file: Option<(&str, &[u8])>,
    ) -> String {
        let file = file.map(|(name, content)| self.upload(name, content));
        let options: Value = options.iter().copied().collect();
        text(&self.post("say", json!({"as": person, "text": words, "options": options, "file": file}))["id"])
    }

    #[track_caller]
    pub(super) fn upload(&self, name: &str, content: &[u8]) -> Value {
        let sent = self.http.post(format!("{}/control/files?name={}", self.url, encode(name))).send(content);
        accepted("files", answer(sent))["id"].take()
    }

    /// The names and values that the bot suggests for the last option of an unfinished command.
    #[track_caller]
    pub fn suggest(&self, person: &str, words: &str) -> Vec<(String, String)> {
        let choices = list(self.post("suggest", json!({"as": person, "text": words}))["choices"].take());
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        choices.iter().map(|choice| (text(&choice["name"]), plain(&choice["value"]))).collect()
    }

    /// Uses a context menu's command on a message or a user, whether or not there is such a command.
    #[track_caller]
    pub fn send_context_menu(&self, person: &str, name: &str, target: &str) -> String {
        text(&self.post("unchecked", json!({"as": person, "menu": name, "target": target}))["id"])
    }

    /// Submits a form that was never opened. Each input is its `custom_id` and its text.
    #[track_caller]
    pub fn send_exact_submit(&self, person: &str, custom_id: &str, inputs: &[(&str, &str)]) -> String {
        text(&self.post("unchecked", json!({"as": person, "custom_id": custom_id, "inputs": inputs}))["id"])
    }

    /// Fills in the form that the person's last command opened, and waits as `say` does.
    #[track_caller]
    pub fn submit(&self, person: &str, words: &str) -> Answer {
        self.finish(&self.send_submit(person, words))
    }

    #[track_caller]
    pub fn send_submit(&self, person: &str, words: &str) -> String {
        text(&self.post("submit", json!({"as": person, "texts": [words]}))["id"])
    }

    /// An ordinary message in a channel or thread, which does not mention the bot. Gives its id.
    #[track_caller]
    pub fn chat(&self, person: &str, channel: &str, words: &str) -> String {
        self.send_plain(person, Some(channel), words)
    }

    /// The name and the text of each file that is attached to a message.
    #[track_caller]
    pub fn files(&self, message: &Message) -> Vec<(String, String)> {
        let download = |id: &str| {
            let mut response = self.http.get(format!("{}/attachments/{id}/file", self.url)).call().expect("a response");
            assert!(response.status().is_success(), "the sandbox no longer has the file {id}");
            response.body_mut().read_to_string().expect("a text file")
        };
        message.attachments.iter().map(|file| (file.name.clone(), download(&file.id))).collect()
    }
}

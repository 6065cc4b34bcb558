//! Cards: what the agent says, as one embed and its buttons. Code writes them from what Discord really did.

mod answers;
mod desk;
mod directive;
mod learning;
mod reply;
mod status;
mod text;
mod tools;
mod tree;

use fastclock_core::{Button, TalkButton, Verb};
use isosceles_shared::{Reason, UserId};
use serde_json::{Value, json};

pub use self::answers::{Story, UNKNOWN_NAME, access, approvals, export, history, why};
pub use self::desk::{autonomy, schedules, task, tasks};
pub use self::directive::directive;
pub(crate) use self::directive::is_footer_of;
pub use self::learning::{competence, memory, thanks};
pub(crate) use self::reply::talk;
pub use self::status::{Surroundings, status};
use self::text::{clip, plain};
pub use self::tools::tools;
use crate::Call;

const TITLE_LENGTH_MAX: usize = 256;
const BODY_LENGTH_MAX: usize = 4096;
const ROW_BUTTONS_MAX: usize = 5;
/// Discord would otherwise fetch any address that a model writes.
const SUPPRESS_EMBEDS: u64 = 1 << 2;

#[derive(Debug, PartialEq)]
pub struct Card {
    pub(crate) tone: Tone,
    title: String,
    /// Markdown.
    body: String,
    footer: String,
    buttons: Vec<Value>,
    /// For a reply: the text of each of its messages, in place of the embed.
    pages: Vec<String>,
    /// The same message may hold a reply at another time.
    converses: bool,
    ping: Option<UserId>,
    /// A name and a text.
    file: Option<(&'static str, String)>,
}

/// The embed's colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tone {
    Working = 0x5865F2,
    Waiting = 0x95A5A6,
    Question = 0xFEE75C,
    Good = 0x57F287,
    Mixed = 0xE67E22,
    Bad = 0xED4245,
    Quiet = 0x4F545C,
}

pub fn error(reason: &Reason) -> Card {
    Card::new(Tone::Bad, reason.code.to_string(), plain(&reason.text))
}

impl Card {
    fn new(tone: Tone, title: impl Into<String>, body: String) -> Self {
        let (footer, buttons, pages, converses, ping, file) = Default::default();
        Self { tone, title: title.into(), body, footer, buttons, pages, converses, ping, file }
    }

    /// How many messages it takes.
    pub(crate) fn pages(&self) -> usize {
        self.pages.len().max(1)
    }

    /// Makes a post or an edit show one of its pages.
    pub(crate) fn on(&self, call: Call, page: Value) -> Call {
        let call = call.body(page);
        if let Some((name, text)) = &self.file { call.file(name, text.clone()) } else { call }
    }

    pub(crate) fn has_page_of(&self, other: &Self, index: usize) -> bool {
        self.file == other.file && self.page(index) == other.page(index)
    }

    /// The body of a post or an edit. The last has the buttons.
    pub(crate) fn page(&self, index: usize) -> Value {
        self.message(index, index + 1 == self.pages())
    }

    /// The first page with the buttons, for where only that one can be edited.
    pub(crate) fn opening(&self) -> Value {
        self.message(0, true)
    }

    /// An edit forgets the post's mention setting, so each says again who is pinged.
    pub(crate) fn message(&self, index: usize, with_buttons: bool) -> Value {
        let rows = self.buttons.chunks(ROW_BUTTONS_MAX).filter(|_| with_buttons);
        let rows: Vec<_> = rows.map(|row| json!({ "type": 1, "components": row })).collect();
        let files: Vec<_> = self.file.iter().map(|(name, _)| json!({ "id": "0", "filename": name })).collect();
        let mut message =
            json!({ "embeds": [], "components": rows, "attachments": files, "allowed_mentions": { "parse": [] } });
        if index > 0 || !self.pages.is_empty() {
            message["content"] = self.pages.get(index).map_or("-# This part was withdrawn.", String::as_str).into();
            message["flags"] = SUPPRESS_EMBEDS.into();
            return message;
        }
        let mut embed = json!({ "title": clip(&self.title, TITLE_LENGTH_MAX), "description": self.body, "color": self.tone as u32 });
        if !self.footer.is_empty() {
            embed["footer"] = json!({ "text": self.footer });
        }
        message["embeds"] = json!([embed]);
        if self.converses {
            (message["content"], message["flags"]) = ("".into(), 0.into());
        }
        if let Some(user) = self.ping {
            (message["content"], message["allowed_mentions"]["users"]) = (format!("<@{user}>").into(), json!([user]));
        }
        message
    }
}

const PRIMARY: u8 = 1;
const SECONDARY: u8 = 2;

fn button(label: &str, button: Button) -> Value {
    let (success, danger) = (3, 4);
    let style = match button.verb {
        Verb::Apply => success,
        Verb::Approve | Verb::ApproveAndPing | Verb::ApplyAndPing => danger,
        Verb::Cancel | Verb::Skip | Verb::Reject | Verb::Undo => SECONDARY,
        Verb::Retry
        | Verb::RetryStrong
        | Verb::CheckAgain
        | Verb::Continue
        | Verb::ArchiveInstead
        | Verb::MatchCategory
        | Verb::Unattended
        | Verb::Pick(_)
        | Verb::Choose(_) => PRIMARY,
    };
    json!({ "type": 2, "style": style, "label": label, "custom_id": button.custom_id() })
}

fn talk_button(button: TalkButton) -> Value {
    json!({ "type": 2, "style": SECONDARY, "label": button.verb.label(), "custom_id": button.custom_id() })
}

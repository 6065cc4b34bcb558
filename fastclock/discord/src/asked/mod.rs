//! Reads what an operator asks for out of an interaction.

mod desk;

use fastclock_core::{Button, Command, FILE_LENGTH_MAX, POST_LENGTH_MAX, Query, TalkButton};
use isosceles_shared::blueprint::Blueprint;
use isosceles_shared::event::{Chat, File, Order};
use isosceles_shared::{ChannelId, Code, DirectiveId, Reason};
use serde_json::{Value, json};

use crate::Rest;
use crate::wire::{self, Attachment, Interaction};

pub const COMMAND: u8 = 2;
pub const CLICK: u8 = 3;
pub const AUTOCOMPLETE: u8 = 4;
pub const SUBMIT: u8 = 5;
const FORM_LENGTH_MAX: usize = 4000;

/// Reads blueprints. The binary supplies it, since it is the only place where the parts meet.
#[derive(Clone, Copy)]
pub struct BlueprintReader {
    /// In bytes.
    pub size_max: usize,
    pub read: fn(source: &str, bytes: &[u8]) -> Result<Blueprint, String>,
}

#[derive(Clone)]
pub enum Asked {
    Now(Command),
    /// It needs a download or a parser first, and the acknowledgement waits for neither.
    Later(Body, Purpose),
    /// A box to write in, for text of several lines.
    Form(Purpose),
    /// `/ask`, which members may use too.
    Question(Chat, Option<Attachment>),
    Talk(TalkButton),
}

#[derive(Clone)]
pub enum Body {
    Text(String),
    File(Attachment),
}

#[derive(Clone, Copy)]
pub enum Purpose {
    Post(ChannelId),
    Apply { prune: bool },
}

/// `thread` is the thread of the cockpit that it was sent in, if any.
pub fn read(interaction: &Interaction, thread: Option<ChannelId>) -> Result<Asked, Reason> {
    let bad = |text: &str| Code::BadRequest.because(text);
    let unknown = || bad("This release of the bot does not have that command or button.");
    let data = &interaction.data;
    let value = |name: &str| data.options.iter().find(|option| option.name == name).map(|option| &option.value);
    let text = |name: &str| Some(value(name)?.as_str()?.to_owned());
    let channel = |name: &str| text(name).and_then(|id| id.parse::<ChannelId>().ok());
    let with_body =
        |name: &str, purpose| match (text(name), text("file").and_then(|id| data.resolved.attachments.get(&id))) {
            (None, None) => Ok(Asked::Form(purpose)),
            (Some(text), None) => Ok(Asked::Later(Body::Text(text), purpose)),
            (None, Some(file)) => Ok(Asked::Later(Body::File(file.clone()), purpose)),
            (Some(_), Some(_)) => Err(bad(&format!("Give either {name} or file, not both."))),
        };
    let command = match (interaction.kind, data.name.as_str()) {
        (CLICK, _) => match TalkButton::parse(&data.custom_id) {
            Some(button) => return Ok(Asked::Talk(button)),
            None => Command::Click(Button::parse(&data.custom_id).ok_or_else(unknown)?),
        },
        (SUBMIT, _) => {
            let typed =
                data.components.iter().find_map(|label| label["component"]["value"].as_str()).unwrap_or_default();
            return Ok(Asked::Later(
                Body::Text(typed.to_owned()),
                Purpose::parse(&data.custom_id).ok_or_else(unknown)?,
            ));
        }
        (_, "ask") => {
            let file = text("file").and_then(|id| data.resolved.attachments.get(&id)).cloned();
            return Ok(Asked::Question(
                Chat { text: text("question").unwrap_or_default(), thread, ..Chat::default() },
                file,
            ));
        }
        (_, "scaffold") => Command::Order(Order::Scaffold { text: text("request").unwrap_or_default() }),
        (_, "post") => match (text("request"), channel("channel")) {
            (Some(_), _) if value("text").or(value("file")).is_some() => {
                return Err(bad("Give either a request for the model, or the text or file to post."));
            }
            (Some(request), Some(channel)) => {
                Command::Order(Order::Post { text: format!("in <#{channel}>: {request}") })
            }
            (Some(text), None) => Command::Order(Order::Post { text }),
            (None, None) if interaction.channel.as_ref().is_some_and(wire::Channel::is_thread) => {
                return Err(bad("The bot posts only in threads that it starts. Pick a channel."));
            }
            (None, channel) => {
                return with_body(
                    "text",
                    Purpose::Post(channel.or(interaction.channel.as_ref().map(|here| here.id)).ok_or_else(unknown)?),
                );
            }
        },
        (_, "apply") => {
            return with_body("outline", Purpose::Apply { prune: value("prune") == Some(&Value::Bool(true)) });
        }
        (_, "undo") => match text("directive") {
            Some(typed) => {
                let number =
                    typed.trim().trim_start_matches(|c: char| c.is_alphabetic() || c == '#' || c == ' ').parse();
                let of =
                    DirectiveId(number.map_err(|_| {
                        bad("Give the number at the foot of the directive's card. /history lists them.")
                    })?);
                Command::Order(Order::Undo { of, origin: None })
            }
            None => Command::UndoLast,
        },
        (_, "setup") => Command::Order(Order::Setup {
            role: text("role").and_then(|id| id.parse().ok()),
            cockpit: channel("cockpit"),
        }),
        (_, "status") => Command::Query(Query::Status),
        (_, "approvals") => Command::Query(Query::Approvals),
        (_, "export") => Command::Query(Query::Export),
        (_, "history") => Command::Query(Query::History),
        (_, "why") => Command::Query(Query::Why(text("thing").unwrap_or_default())),
        (_, "access") => Command::Query(Query::Access(text("thing").unwrap_or_default())),
        _ => desk::read(data).ok_or_else(unknown)?.map_err(bad)?,
    };
    Ok(Asked::Now(command))
}

impl Asked {
    /// As the ledger names it.
    pub fn action(&self) -> &'static str {
        match self {
            Self::Now(command) => command.action(),
            Self::Later(_, purpose) | Self::Form(purpose) => purpose.action(),
            Self::Question(..) => "/ask",
            Self::Talk(button) => button.verb.label(),
        }
    }

    pub async fn into_command(self, rest: &Rest, reader: BlueprintReader) -> Result<Command, Reason> {
        let (body, purpose) = match self {
            Self::Now(command) => return Ok(command),
            Self::Form(purpose) => return Ok(Command::Query(Query::Form(purpose.action()))),
            Self::Question(chat, file) => {
                let file = text_file(rest, Vec::from_iter(file)).await?;
                return Ok(Command::Order(Order::Chat(Chat { file, ..chat })));
            }
            Self::Talk(_) => return Err(Code::StaleButton.because("That button belongs to no directive.")),
            Self::Later(body, purpose) => (body, purpose),
        };
        // No character takes more than four bytes.
        let most = if let Purpose::Post(_) = purpose { 4 * POST_LENGTH_MAX } else { reader.size_max };
        let (source, bytes) = match body {
            Body::Text(text) => ("pasted text".to_owned(), text.into_bytes()),
            Body::File(file) => (file.filename.clone(), download(rest, &file, most).await?),
        };
        Ok(Command::Order(match purpose {
            Purpose::Post(channel) => Order::Say { channel, text: decode(&source, &bytes)? },
            Purpose::Apply { prune } => {
                let read = tokio::task::spawn_blocking(move || (reader.read)(&source, &bytes)).await;
                Order::Apply {
                    blueprint: Box::new(read.map_err(|error| error.to_string()).flatten().map_err(bad_file)?),
                    prune,
                }
            }
        }))
    }
}

fn bad_file(text: String) -> Reason {
    Code::BadFile.because(text + " Nothing was changed.")
}

async fn download(
    rest: &Rest,
    Attachment { filename, url, size, .. }: &Attachment,
    most: usize,
) -> Result<Vec<u8>, Reason> {
    if *size > most {
        return Err(bad_file(format!("{filename} is over the limit of {} KiB.", most / 1024)));
    }
    let fetched = rest.download(url, most).await;
    fetched.map_err(|error| bad_file(format!("{filename} could not be fetched ({error}). Send it again.")))
}

fn decode(source: &str, bytes: &[u8]) -> Result<String, Reason> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.replace("\r\n", "\n")),
        _ => Err(bad_file(format!("{source} is not UTF-8 text. Save it as that."))),
    }
}

/// The file that goes into a message's context.
pub async fn text_file(rest: &Rest, files: Vec<Attachment>) -> Result<Option<File>, Reason> {
    let file = match &files[..] {
        [] => return Ok(None),
        [file] => file,
        _ => return Err(bad_file("The bot reads one file with each message. Send them one by one.".to_owned())),
    };
    let name = file.filename.clone();
    if file
        .content_type
        .as_ref()
        .is_some_and(|it| ["image/", "video/", "audio/"].iter().any(|kind| it.starts_with(kind)))
    {
        return Err(bad_file(format!(
            "The bot reads only text files, and {name} is none. Send your words without it."
        )));
    }
    let text = decode(&name, &download(rest, file, 4 * FILE_LENGTH_MAX).await?)?;
    if text.chars().count() > FILE_LENGTH_MAX {
        return Err(bad_file(format!("{name} is over {FILE_LENGTH_MAX} characters. Send the part that matters.")));
    }
    Ok(Some(File { name, text }))
}

impl Purpose {
    fn action(self) -> &'static str {
        if let Self::Post(_) = self { "/post" } else { "/apply" }
    }

    fn parse(custom_id: &str) -> Option<Self> {
        match custom_id.split_once(':')? {
            ("post", channel) => channel.parse().ok().map(|id| Self::Post(ChannelId(id))),
            ("apply", prune) => prune.parse().ok().map(|prune| Self::Apply { prune }),
            _ => None,
        }
    }

    pub fn form(self) -> Value {
        let (custom_id, title, label) = match self {
            Self::Post(channel) => (format!("post:{channel}"), "Post word for word", "The text"),
            Self::Apply { prune } => (format!("apply:{prune}"), "Apply a blueprint", "An outline, YAML or JSON"),
        };
        let (label_type, input_type, paragraph) = (18, 4, 2);
        let input =
            json!({ "type": input_type, "custom_id": "text", "style": paragraph, "max_length": FORM_LENGTH_MAX });
        json!({ "custom_id": custom_id, "title": title, "components": [{ "type": label_type, "label": label, "component": input }] })
    }
}

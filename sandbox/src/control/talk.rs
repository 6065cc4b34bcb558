//! What people do: write, use a command, click.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::options::with_mentions;
use super::{command, find, view};
use crate::rest::pings_by_default;
use crate::world::permissions::{USE_COMMANDS, has};
use crate::world::{Body, Id, Message, Person, Trigger, World};

const MAX_CONTENT: usize = 2000;

#[derive(Clone, Deserialize)]
pub struct Say {
    #[serde(rename = "as")]
    pub person: Person,
    #[serde(rename = "in")]
    pub channel: Option<String>,
    pub text: String,
    /// From an earlier upload.
    pub file: Option<Id>,
    /// A command's options by name, for values that must not be cut at anything that looks like `name:`.
    #[serde(default)]
    pub options: BTreeMap<String, String>,
    #[serde(flatten)]
    pub manner: Manner,
}

/// How a message addresses the bot. By default it begins with a mention.
#[derive(Clone, Default, Deserialize, Serialize, clap::Args)]
#[serde(default)]
pub struct Manner {
    /// Send the text as it is, without the mention; "@Isosceles" in it still becomes one
    #[arg(long)]
    plain: bool,
    /// Reply to the bot's newest message there, in place of the mention
    #[arg(long)]
    reply: bool,
    /// Reply to this message instead.
    #[arg(skip)]
    reply_to: Option<Id>,
    /// Reply without pinging the author
    #[arg(long, requires = "reply")]
    no_ping: bool,
    /// What the mention names
    #[arg(long, value_enum, default_value_t, conflicts_with_all = ["plain", "reply"])]
    via: Via,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Via {
    /// The bot
    #[default]
    User,
    /// The bot's role
    Role,
}

impl Say {
    pub fn new(person: Person, text: String) -> Self {
        Self { person, channel: None, text, file: None, options: BTreeMap::new(), manner: Manner::default() }
    }

    /// With the number in place of `{n}`.
    pub fn numbered(&self, number: usize) -> Self {
        Self { text: self.text.replace("{n}", &number.to_string()), ..self.clone() }
    }
}

/// Gives the id of the interaction, or of the message.
pub fn say(world: &mut World, say: &Say) -> Result<Id> {
    say_as(world, world.id_of(say.person), say)
}

pub fn say_as(world: &mut World, user: Id, say: &Say) -> Result<Id> {
    let (text, manner) = (say.text.trim(), &say.manner);
    let is_reply = manner.reply || manner.reply_to.is_some();
    let replied = is_reply.then(|| find::message(world, user, say.channel.as_deref(), manner.reply_to)).transpose()?;
    let channel = match replied {
        Some(replied) => world.home.place(replied.channel).context("that message is on another server")?,
        None => find::place(&world.home, user, say.channel.as_deref())?,
    };
    let (place, held) = (channel.id, world.home.permissions_in(user, channel));
    ensure!(channel.kind.holds_messages(), "{} holds no messages of its own; pick a text channel", channel.name);
    ensure!(world.home.can_post(user, channel), "the {} may not write in #{}", say.person.name(), channel.name);
    let file = say.file.map(|id| world.files.get(&id).context("no such file has been uploaded")).transpose()?;
    let file = file.map(|(file, _)| file.clone());
    if text.starts_with('/') && !manner.plain && !is_reply {
        ensure!(has(held, USE_COMMANDS), "the {} may not use commands in #{}", say.person.name(), channel.name);
        let data = command::data(world, user, channel, say, file.as_ref())?;
        let name = data["name"].as_str().unwrap_or_default().to_owned();
        return world.interact(user, place, Trigger::Command { name }, data).context("the channel is gone");
    }
    ensure!(!text.is_empty() || file.is_some(), "there is nothing to say");
    let mention = if manner.plain || is_reply { String::new() } else { mention(world, manner.via)? };
    let content = format!("{mention} {}", with_mentions(world, text)).trim().to_owned();
    ensure!(content.chars().count() <= MAX_CONTENT, "a message takes {MAX_CONTENT} characters, the mention included");
    let mut pinged = pings_by_default(world, user, place, &content);
    pinged.add(replied.filter(|_| !manner.no_ping).map(|replied| replied.author));
    let body = Body { pinged, content, attachments: Vec::from_iter(file), ..Body::default() };
    let (reply_to, id) = (replied.map(|replied| replied.id), world.ids.fresh());
    world.post(Message { reply_to, ..Message::new(id, world.home.id, place, user, body) });
    Ok(id)
}

fn mention(world: &World, via: Via) -> Result<String> {
    let role = || world.home.roles.values().find(|role| role.bot == Some(world.bot)).context("the bot has no role");
    Ok(match via {
        Via::User => format!("<@{}>", world.bot),
        Via::Role => format!("<@&{}>", role()?.id),
    })
}

#[derive(Deserialize)]
pub struct Click {
    #[serde(rename = "as")]
    person: Person,
    #[serde(flatten)]
    button: Button,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a label, or a message and a custom_id")]
enum Button {
    /// The newest with this label that the person sees.
    Labelled { label: String },
    /// Sent unchecked, as by a client whose screen is out of date.
    Exact { message: Id, custom_id: String },
}

pub fn click(world: &mut World, click: &Click) -> Result<Id> {
    let user = world.id_of(click.person);
    let (message, custom_id) = match &click.button {
        Button::Exact { message, custom_id } => {
            (world.messages.get(message).context("no such message")?, json!(custom_id))
        }
        Button::Labelled { label } => newest_button(world, user, label).with_context(|| {
            format!(
                "the {} sees no button [{label}]; `isosceles-sandbox read` shows what is there",
                click.person.name()
            )
        })?,
    };
    let data = json!({"component_type": 2, "custom_id": custom_id});
    world.interact(user, message.channel, Trigger::Click { message: message.id }, data).context("the channel is gone")
}

fn newest_button<'a>(world: &'a World, user: Id, label: &str) -> Option<(&'a Message, Value)> {
    let label = label.to_lowercase();
    let labels = [label.as_str(), label.trim_matches(['[', ']'])];
    world.messages.values().rev().filter(|message| world.can_see(user, message)).find_map(|message| {
        let mut live =
            message.body.buttons().filter(|button| button["disabled"] != true && button["custom_id"].is_string());
        let button = live.find(|button| labels.contains(&view::label(button).to_lowercase().as_str()))?;
        Some((message, button["custom_id"].clone()))
    })
}

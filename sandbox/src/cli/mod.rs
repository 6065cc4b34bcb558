//! The commands that talk to a running sandbox.

mod client;
mod files;
mod outline;

use std::io::{Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use client::{Client, encode};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::control::outcome::Stage;
use crate::control::talk::Manner;
use crate::launcher::Part;
use crate::layout::Layout;
use crate::wire;
use crate::world::{Id, MAX_FILE, Person};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send a slash command, or a message that mentions the bot, and print the answer
    Say {
        #[command(flatten)]
        viewpoint: Viewpoint,
        #[command(flatten)]
        manner: Manner,
        /// Attach a file to the message, or fill the command's attachment option with it
        #[arg(long, value_name = "FILE")]
        attach: Option<PathBuf>,
        #[command(flatten)]
        waiting: Waiting,
        /// A command if it begins with "/": what follows fills its first text option, and name:value any other
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Press the newest button with this label, and print the answer
    Click {
        #[arg(long = "as", value_name = "PERSON")]
        person: Person,
        #[command(flatten)]
        waiting: Waiting,
        label: String,
    },
    /// Fill in the form that a command has opened, send it, and print the answer
    Submit {
        #[arg(long = "as", value_name = "PERSON")]
        person: Person,
        #[command(flatten)]
        waiting: Waiting,
        /// What goes into the form; "-" reads it from standard input
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// React to the bot's newest message in a channel or thread
    React {
        #[command(flatten)]
        viewpoint: Viewpoint,
        /// Take the reaction back
        #[arg(long)]
        remove: bool,
        emoji: String,
    },
    /// Print what a person sees in a channel or thread
    Read {
        #[command(flatten)]
        viewpoint: Viewpoint,
        #[command(flatten)]
        saving: Saving,
    },
    /// Print the server's channels and roles
    Tree {
        /// In the format that `up --server` reads
        #[arg(long)]
        json: bool,
    },
    /// End a part with SIGKILL
    Kill { part: Part },
    /// Start a part again, and wait until it is connected
    Start { part: Part },
}

#[derive(clap::Args)]
pub struct Viewpoint {
    #[arg(long = "as", value_name = "PERSON")]
    person: Person,
    /// A name, Category/name or an id [default: the cockpit or, for a member, the first public channel]
    #[arg(long = "in", value_name = "CHANNEL")]
    channel: Option<String>,
}

#[derive(clap::Args)]
pub struct Waiting {
    /// Return at the first card or reply, without waiting for the agent to finish
    #[arg(long)]
    no_wait: bool,
    /// Give up waiting after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    timeout: u64,
    #[command(flatten)]
    saving: Saving,
}

#[derive(clap::Args)]
pub struct Saving {
    /// Also write the attached files into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Outcome {
    revision: u64,
    stage: Stage,
    channel_id: Id,
    messages: Vec<Seen>,
    modal: Option<Form>,
}

#[derive(Deserialize)]
struct Form {
    title: String,
}

#[derive(Deserialize)]
struct Seen {
    author: String,
    channel_id: Id,
    channel: Option<String>,
    ephemeral: bool,
    at_us: u64,
    text: String,
    pinned: bool,
    attachments: Vec<files::File>,
    reactions: Vec<Reaction>,
}

#[derive(Deserialize)]
struct Reaction {
    emoji: String,
    count: usize,
}

pub async fn run(port: u16, command: Command) -> Result<()> {
    let client = Client::new(port)?;
    match command {
        Command::Say { viewpoint: Viewpoint { person, channel }, manner, attach, waiting, text } => {
            let file = match attach {
                Some(path) => files::upload(&client, &path).await?,
                None => Value::Null,
            };
            let mut say = json!({"as": person, "in": channel, "text": text.join(" "), "file": file["id"]});
            wire::extend(&mut say, json!(manner));
            follow(&client, client.post("say", &say).await?, &waiting).await
        }
        Command::Click { person, waiting, label } => {
            follow(&client, client.post("click", &json!({"as": person, "label": label})).await?, &waiting).await
        }
        Command::Submit { person, waiting, text } => {
            let text = if text == ["-"] { read_input()? } else { text.join(" ") };
            follow(&client, client.post("submit", &json!({"as": person, "texts": [text]})).await?, &waiting).await
        }
        Command::React { viewpoint: Viewpoint { person, channel }, remove, emoji } => {
            client.post("react", &json!({"as": person, "in": channel, "emoji": emoji, "remove": remove})).await?;
            print(&format!("{} {emoji}", if remove { "removed" } else { "added" }))
        }
        Command::Read { viewpoint: Viewpoint { person, channel }, saving } => {
            let channel = channel.map(|name| format!("&in={}", encode(&name))).unwrap_or_default();
            let messages: Vec<Seen> = client.get(&format!("messages?as={}{channel}", person.name())).await?;
            let mut parts = Vec::new();
            for message in &messages {
                parts.push(signed(message, &with_files(&client, message, &saving).await?));
            }
            print(&parts.join("\n\n"))
        }
        Command::Tree { json } => {
            let layout: Layout = client.get("tree").await?;
            print(&if json { serde_json::to_string_pretty(&layout)? } else { outline::draw(&layout) })
        }
        Command::Kill { part } => {
            client.post(&format!("processes/{}/kill", part.name()), &json!({})).await?;
            print(&format!("killed {}", part.name()))
        }
        Command::Start { part } => {
            client.post(&format!("processes/{}/start", part.name()), &json!({})).await?;
            print(&format!("started {}", part.name()))
        }
    }
}

fn read_input() -> Result<String> {
    let mut text = String::new();
    let read = std::io::stdin().take(MAX_FILE as u64).read_to_string(&mut text);
    read.context("cannot read standard input as UTF-8 text")?;
    Ok(text.strip_suffix('\n').map_or(text.as_str(), |text| text.trim_end_matches('\r')).to_owned())
}

/// A whole answer, with its files. What is not in the channel `here` comes under its own channel's name.
async fn conclude(client: &Client, messages: &[Seen], mut here: Id, saving: &Saving) -> Result<()> {
    let mut parts = Vec::new();
    for message in messages {
        let moved = message.channel.as_ref().filter(|_| std::mem::replace(&mut here, message.channel_id) != here);
        let heading = moved.map(|name| format!("In #{name}:\n")).unwrap_or_default();
        parts.push(heading + &with_files(client, message, saving).await?);
    }
    print(&parts.join("\n\n"))
}

async fn with_files(client: &Client, message: &Seen, saving: &Saving) -> Result<String> {
    let files = files::show(client, &message.attachments, saving.save.as_deref()).await?;
    Ok(format!("{}{files}", message.text).trim_start_matches('\n').to_owned())
}

/// Shows progress on standard error, and the answer on standard output.
async fn follow(client: &Client, sent: Value, waiting: &Waiting) -> Result<()> {
    let (id, began) = (Id::deserialize(&sent["id"])?, Instant::now());
    let (mut after, mut shown) = (String::new(), (0, String::new()));
    loop {
        let Outcome { revision, stage, channel_id, messages, modal } =
            client.get(&format!("outcomes/{id}{after}")).await?;
        if let Some(Form { title }) = modal {
            return print(&format!("Form: {title}\nFill it in with `isosceles-sandbox submit --as PERSON TEXT`."));
        }
        let text = messages.iter().map(|message| message.text.as_str()).collect::<Vec<_>>().join("\n\n");
        match stage {
            Stage::Missed => bail!("the application did not respond within 3 s; is fastclock running?"),
            Stage::Ignored => return print("The message was sent, and the agent did not answer."),
            _ if stage == Stage::Finished || (stage == Stage::Answered && waiting.no_wait) => {
                return conclude(client, &messages, channel_id, &waiting.saving).await;
            }
            _ if began.elapsed() > Duration::from_secs(waiting.timeout) => {
                print(&text)?;
                bail!(
                    "the agent has not finished after {} s; `isosceles-sandbox read` shows how it goes on",
                    waiting.timeout
                );
            }
            _ => {}
        }
        // Text such as "in 9 minutes" changes by itself, so it takes an edit too to count as news.
        let edited = messages.iter().map(|message| message.at_us).max().unwrap_or(0);
        if edited != shown.0 && text != shown.1 && !text.is_empty() {
            let lines = printable(&text).lines().map(|line| format!("  │ {line}\n")).collect::<String>();
            let _ = writeln!(std::io::stderr(), "{lines}");
            shown = (edited, text);
        }
        after = format!("?after={revision}");
    }
}

fn signed(message: &Seen, lines: &str) -> String {
    let audience = if message.ephemeral { " (only you can see this)" } else { "" };
    let pin = if message.pinned { " (pinned)" } else { "" };
    let indented = lines.lines().map(|line| format!("\n  {line}").trim_end_matches(' ').to_owned());
    let reactions = message.reactions.iter().map(|Reaction { emoji, count }| format!(" ({emoji} {count})"));
    format!("{}{audience}{pin}{}:{}", message.author, reactions.collect::<String>(), indented.collect::<String>())
}

/// Without the characters that could command a terminal, or reorder what it shows.
pub fn printable(text: &str) -> String {
    let is_bidi_control = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(|c: char| (c.is_control() && !matches!(c, '\n' | '\t')) || is_bidi_control(c), "")
}

pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", printable(text)) {
        // A reader such as `head` has seen enough.
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

//! Turns a typed slash command into an interaction's data, refusing what Discord's client would not send.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::find;
use super::options::{split, with_mentions};
use super::talk::Say;
use crate::wire;
use crate::world::permissions::{ADMINISTRATOR, has};
use crate::world::{Attachment, Channel, Id, Person, World};

pub const STRING: u64 = 3;
pub const INTEGER: u64 = 4;
pub const BOOLEAN: u64 = 5;
pub const USER: u64 = 6;
pub const CHANNEL: u64 = 7;
pub const ROLE: u64 = 8;
pub const ATTACHMENT: u64 = 11;
const MAX_INTEGER: i64 = (1 << 53) - 1;

/// The slash commands that Discord offers a person in a channel.
pub fn offered<'a>(world: &'a World, user: Id, channel: &Channel) -> Vec<&'a Value> {
    let held = world.home.permissions_in(user, channel);
    let may_use = |command: &&Value| match command["default_member_permissions"].as_str().map(str::parse) {
        Some(Ok(0)) => has(held, ADMINISTRATOR),
        Some(Ok(needed)) => has(held, needed),
        _ => true,
    };
    world.commands.iter().filter(|command| command["type"] == 1).filter(may_use).collect()
}

/// The command that a line begins with, its options, and the rest of the line.
fn begun<'a>(
    world: &'a World,
    user: Id,
    channel: &Channel,
    line: &'a str,
) -> Result<(&'a Value, &'a [Value], &'a str)> {
    let typed = line.trim().strip_prefix('/').context("a command begins with a slash")?;
    let (name, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    let commands = offered(world, user, channel);
    ensure!(!world.commands.is_empty(), "no bot has registered a command yet");
    let command = commands.iter().find(|command| command["name"] == name).with_context(|| {
        let names: Vec<_> = commands.iter().map(|command| format!("/{}", name_of(command))).collect();
        format!("this person has no command /{name}; theirs are {}", names.join(", "))
    })?;
    Ok((command, command["options"].as_array().map_or(&[][..], Vec::as_slice), rest.trim()))
}

/// The data of an autocomplete. The last option on the line has the focus, and is sent as text whatever its type.
pub fn unfinished(world: &World, user: Id, channel: &Channel, line: &str) -> Result<Value> {
    let (command, declared, rest) = begun(world, user, channel, line)?;
    let word = rest.split_whitespace().next_back().unwrap_or("");
    let empty = declared.iter().find(|option| word.strip_suffix(':') == Some(name_of(option)));
    let before = empty.and_then(|_| rest.strip_suffix(word)).unwrap_or(rest);
    let mut given = split(declared, before.trim()).with_context(|| usage(command))?;
    given.extend(empty.or(declared.first().filter(|_| given.is_empty())).map(|option| (option, "")));
    let focused = given.pop().filter(|(option, _)| option["autocomplete"] == true);
    let (focused, typed) =
        focused.with_context(|| format!("{}: the last option has no autocomplete", usage(command)))?;
    // What is not valid yet is left out.
    let others = given.into_iter().filter_map(|(option, text)| {
        let value = value(world, user, option, text, &mut json!({})).ok()?;
        Some(json!({"name": option["name"], "type": option["type"], "value": value}))
    });
    let focused = json!({"name": focused["name"], "type": focused["type"], "value": typed, "focused": true});
    let options: Value = others.chain([focused]).collect();
    Ok(json!({"id": command["id"], "name": command["name"], "type": 1, "options": options}))
}

pub fn data(world: &World, user: Id, channel: &Channel, say: &Say, file: Option<&Attachment>) -> Result<Value> {
    let (command, declared, rest) = begun(world, user, channel, &say.text)?;
    let name = name_of(command);
    let (mut options, mut resolved) = (Vec::new(), json!({}));
    let mut given = split(declared, rest).with_context(|| usage(command))?;
    for (name, text) in &say.options {
        let option = declared.iter().find(|option| option["name"] == *name);
        given.push((option.with_context(|| format!("{}: it has no option {name}", usage(command)))?, text.trim()));
    }
    for (option, text) in given {
        let value =
            value(world, user, option, text, &mut resolved).with_context(|| format!("option {}", name_of(option)))?;
        options.push(json!({"name": option["name"], "type": option["type"], "value": value}));
    }
    if let Some(file) = file {
        let option = declared.iter().find(|option| option["type"] == ATTACHMENT);
        let option = option.with_context(|| format!("/{name} has no option that takes a file"))?;
        resolved["attachments"][file.id.to_string()] = wire::attachment(world, file);
        options.push(json!({"name": option["name"], "type": ATTACHMENT, "value": file.id}));
    }
    for option in declared {
        let count = options.iter().filter(|given| given["name"] == option["name"]).count();
        ensure!(count > 0 || option["required"] != true, "{}: {} is missing", usage(command), name_of(option));
        ensure!(count < 2, "{}: {} is given twice", usage(command), name_of(option));
    }
    let mut data = json!({"id": command["id"], "name": name, "type": 1});
    if !options.is_empty() {
        data["options"] = json!(options);
    }
    if resolved != json!({}) {
        data["resolved"] = resolved;
    }
    Ok(data)
}

pub fn name_of(part: &Value) -> &str {
    part["name"].as_str().unwrap_or("")
}

pub fn takes_kind(option: &Value, channel: &Channel) -> bool {
    option["channel_types"].as_array().is_none_or(|kinds| kinds.contains(&json!(channel.kind as u8)))
}

pub fn usage(command: &Value) -> String {
    let options = command["options"].as_array().into_iter().flatten().map(|option| match option["required"] == true {
        true => format!(" {}:…", name_of(option)),
        false => format!(" [{}:…]", name_of(option)),
    });
    format!("/{}{}", name_of(command), options.collect::<String>())
}

fn value(world: &World, user: Id, option: &Value, text: &str, resolved: &mut Value) -> Result<Value> {
    let guild = &world.home;
    if let Some(choices) = option["choices"].as_array() {
        let names: Vec<_> = choices.iter().map(name_of).collect();
        let is_value = |value: &Value| *value == text || text.parse::<i64>().is_ok_and(|number| *value == number);
        let chosen =
            choices.iter().find(|choice| name_of(choice).eq_ignore_ascii_case(text) || is_value(&choice["value"]));
        return Ok(chosen.with_context(|| format!("choose one of {}", names.join(", ")))?["value"].clone());
    }
    Ok(match option["type"].as_u64() {
        Some(STRING) => {
            let (least, most) =
                (option["min_length"].as_u64().unwrap_or(0), option["max_length"].as_u64().unwrap_or(6000));
            let text = with_mentions(world, text);
            let length = text.chars().count() as u64;
            ensure!((least..=most).contains(&length), "it takes {least} to {most} characters, and this has {length}");
            json!(text)
        }
        Some(INTEGER) => {
            let number = text.parse::<i64>().ok().context("it takes a whole number")?;
            let least = option["min_value"].as_i64().unwrap_or(-MAX_INTEGER);
            let most = option["max_value"].as_i64().unwrap_or(MAX_INTEGER);
            ensure!(number >= least, "it takes {least} or more");
            ensure!(number <= most, "it takes {most} or less");
            json!(number)
        }
        Some(BOOLEAN) => json!(text.to_lowercase().parse::<bool>().ok().context("it takes true or false")?),
        Some(USER) => {
            let person = Person::ALL.into_iter().find(|person| person.name() == text.trim_start_matches('@'));
            let id = world.id_of(person.context("it takes operator, deputy or member")?);
            resolved["users"][id.to_string()] = wire::user(world, id);
            resolved["members"][id.to_string()] = wire::member(world, guild, id);
            resolved["members"][id.to_string()]["permissions"] = json!(guild.permissions(id).to_string());
            json!(id)
        }
        Some(CHANNEL) => {
            let channel = find::channel(guild, user, text)?;
            ensure!(takes_kind(option, channel), "it does not take that kind of channel");
            resolved["channels"][channel.id.to_string()] = json!({
                "id": channel.id, "name": channel.name, "type": channel.kind as u8, "parent_id": channel.parent,
                "permissions": guild.permissions_in(user, channel).to_string(),
            });
            json!(channel.id)
        }
        Some(ROLE) => {
            let role = find::role(guild, text)?;
            resolved["roles"][role.id.to_string()] = wire::role(role);
            json!(role.id)
        }
        Some(ATTACHMENT) => bail!("give the file with --attach"),
        _ => bail!("the sandbox cannot fill this kind of option"),
    })
}

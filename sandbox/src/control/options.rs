//! Reads what a person types after a command's name.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::command::{ATTACHMENT, BOOLEAN, CHANNEL, ROLE, STRING, USER, name_of, takes_kind};
use crate::world::{BOT_NAME, Id, Person, World};

/// Cuts the text at each word that begins `option:`. What belongs to no option fills the first text option.
pub fn split<'a>(declared: &'a [Value], text: &'a str) -> Result<Vec<(&'a Value, &'a str)>> {
    let first_text = declared.iter().find(|option| option["type"] == STRING);
    let named = |word: &str| word.split_once(':').and_then(|(name, _)| declared.iter().find(|it| it["name"] == name));
    let (mut parts, mut current, mut from, mut at) = (Vec::new(), first_text, 0, 0);
    for word in text.split_inclusive(char::is_whitespace) {
        let in_prose =
            current.is_some_and(|option| option["type"] == STRING) && !text[from..at].trim_start().is_empty();
        // Prose may hold an option's name, so there it counts only where it can hardly mean anything else.
        let is_meant = |option: &&Value| {
            let is_given = parts.iter().any(|(given, text): &(_, &str)| *given == Some(*option) && !text.is_empty());
            let may_follow = match option["type"].as_u64() {
                Some(STRING) => Some(*option) != first_text && Some(*option) != current,
                kind => kind != Some(ATTACHMENT),
            };
            !in_prose || (may_follow && !is_given && !word.trim_end().ends_with(':'))
        };
        if let Some(option) = named(word).filter(is_meant) {
            parts.push((current, text[from..at].trim()));
            (current, from) = (Some(option), at + name_of(option).len() + 1);
        }
        at += word.len();
        if current.is_some_and(|option| option["type"] == BOOLEAN) && !text[from..at].trim().is_empty() {
            parts.push((current, text[from..at].trim()));
            (current, from) = (first_text, at);
        }
    }
    parts.push((current, text[from..].trim()));
    let given = parts.into_iter().filter(|(_, text)| !text.is_empty());
    given.map(|(option, text)| Ok((option.with_context(|| format!("no option takes {text:?}"))?, text))).collect()
}

/// Turns `@operator`, `@deputy`, `@member` and `@Isosceles` into mentions, as Discord's client does.
pub fn with_mentions(world: &World, text: &str) -> String {
    let is_wordy = |c: char| c.is_alphanumeric() || c == '_';
    let people = Person::ALL.map(|person| (person.name(), world.id_of(person)));
    let known = [&people[..], &[(BOT_NAME, world.bot)]].concat();
    let mut pieces = text.split('@');
    let mut done = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let mention = known.iter().find_map(|(name, id)| Some((id, piece.strip_prefix(name)?)));
        match mention.filter(|(_, rest)| !done.ends_with(is_wordy) && !rest.starts_with(is_wordy)) {
            Some((id, rest)) => done += &format!("<@{id}>{rest}"),
            None => done += &format!("@{piece}"),
        }
    }
    done
}

/// The options of a command that can be typed, each with the values that a client would offer this person.
pub fn completions(world: &World, user: Id, command: &Value) -> Vec<Value> {
    let declared = command["options"].as_array().into_iter().flatten();
    let describe = |option: &Value| {
        let all = values(world, user, option);
        // A name that several things have would be refused, so those go by id.
        let values = all.iter().map(|(label, id)| {
            let is_shared = all.iter().filter(|(other, _)| other == label).count() > 1;
            json!({"label": label, "value": id.filter(|_| is_shared).map_or(json!(label), |id| json!(id))})
        });
        json!({
            "name": option["name"], "description": option["description"], "values": values.collect::<Value>(),
            "autocomplete": option["autocomplete"] == true,
        })
    };
    declared.filter(|option| option["type"] != ATTACHMENT).map(describe).collect()
}

fn values<'a>(world: &'a World, user: Id, option: &'a Value) -> Vec<(&'a str, Option<Id>)> {
    let guild = &world.home;
    match option["type"].as_u64() {
        Some(BOOLEAN) => vec![("true", None), ("false", None)],
        Some(USER) => Person::ALL.map(|person| (person.name(), None)).into(),
        Some(ROLE) => guild.ranked_roles().into_iter().map(|role| (role.name.as_str(), Some(role.id))).collect(),
        Some(CHANNEL) => (guild.sidebar().into_iter().chain(guild.threads_for(user)))
            .filter(|channel| takes_kind(option, channel) && guild.shows(user, channel))
            .map(|channel| (channel.name.as_str(), Some(channel.id)))
            .collect(),
        _ => option["choices"].as_array().into_iter().flatten().map(|choice| (name_of(choice), None)).collect(),
    }
}

//! The bot's application and its commands.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Call;
use super::form::Field;
use super::reply::{Answer, MISSING_ACCESS, Reply, require};
use crate::control::command::{INTEGER, STRING};
use crate::world::{Id, Person, World};
use crate::{gateway, wire};

const DAILY_IDENTIFIES: u64 = 1000;

pub fn gateway(world: &World) -> Answer {
    let remaining =
        DAILY_IDENTIFIES.saturating_sub(world.sessions.identifies + u64::from(world.conditions.earlier_logins));
    let limit =
        json!({"total": DAILY_IDENTIFIES, "remaining": remaining, "reset_after": 86_400_000, "max_concurrency": 1});
    Reply::ok(json!({"url": gateway::url(world), "shards": world.conditions.shards(), "session_start_limit": limit}))
}

pub fn get(world: &World, bot: Id) -> Answer {
    let flags = wire::application_flags(world, bot);
    Reply::ok(json!({
        "id": bot, "name": world.user_name(bot), "icon": null, "description": "", "type": null, "team": null,
        "bot": wire::user(world, bot), "owner": wire::user(world, world.id_of(Person::Operator)),
        "bot_public": false, "bot_require_code_grant": false, "verify_key": "0".repeat(64), "flags": flags,
        "flags_new": flags.to_string(), "redirect_uris": [], "explicit_content_filter": 0,
        "interactions_endpoint_url": world.conditions.endpoint_url,
        "role_connections_verification_url": null, "eligible_oauth2_scopes": ["bot", "applications.commands"],
        "approximate_guild_count": world.guilds().count(), "approximate_user_install_count": 0,
        "approximate_user_authorization_count": 0,
    }))
}

pub fn commands(world: &World, application: Id) -> Answer {
    require(application == world.bot, MISSING_ACCESS)?;
    Reply::ok(json!(world.commands))
}

pub fn set_commands(world: &mut World, application: Id, call: &Call) -> Answer {
    require(application == world.bot, MISSING_ACCESS)?;
    let mut commands: Vec<Value> = Vec::new();
    for form in Field::root(&call.body).list(130)? {
        let mut command = read_command(&form)?;
        let same = |other: &&Value| other["name"] == command["name"] && other["type"] == command["type"];
        if commands.iter().any(|other| same(&other)) {
            return Err(form.bad("APPLICATION_COMMANDS_DUPLICATE_NAME", "Application command names must be unique"));
        }
        if commands.iter().filter(|other| other["type"] == command["type"]).count() == most_of(&command["type"]) {
            return Err(form.bad("BASE_TYPE_MAX_LENGTH", "Too many application commands of this type"));
        }
        // A command that keeps its name keeps its id.
        let id = world.commands.iter().find(same).map_or_else(|| json!(world.ids.fresh()), |old| old["id"].clone());
        wire::extend(&mut command, json!({"id": id, "application_id": application, "version": world.ids.fresh()}));
        commands.push(command);
    }
    world.commands = commands;
    Reply::ok(json!(world.commands))
}

fn most_of(kind: &Value) -> usize {
    if kind == 1 { 100 } else { 15 }
}

fn read_command(form: &Field) -> Answer<Value> {
    let kind = form.get("type").number(1..=3)?.unwrap_or(1);
    let (name, description) = match kind {
        1 => (slash_name(form)?, form.get("description").required_text(100)?),
        _ => (form.get("name").required_text(32)?, form.get("description").text(0..=0)?.unwrap_or("")),
    };
    let mut command = json!({
        "type": kind, "name": name, "description": description, "nsfw": form.get("nsfw").flag()?,
        "default_member_permissions": form.get("default_member_permissions").bits()?.map(|bits| bits.to_string()),
        "dm_permission": form.get("dm_permission").value().unwrap_or(&json!(true)),
        "contexts": form.get("contexts").value(),
        "integration_types": form.get("integration_types").value().unwrap_or(&json!([0])),
    });
    let options = read_options(&form.get("options"))?;
    if !options.is_empty() {
        command["options"] = json!(options);
    }
    if text_size(&command) > 8000 {
        return Err(form.bad("APPLICATION_COMMAND_TOO_LARGE", "Command exceeds maximum size (8000)"));
    }
    Ok(command)
}

fn read_options(list: &Field) -> Answer<Vec<Value>> {
    let (mut options, mut names, mut after_optional) = (Vec::new(), HashSet::new(), false);
    for form in list.list(25)? {
        let kind = form.get("type").number(1..=11)?.ok_or_else(|| form.get("type").missing())?;
        let (name, required) = (slash_name(&form)?, form.get("required").flag()?);
        if !names.insert(name) {
            return Err(form.bad("APPLICATION_COMMAND_OPTIONS_NAME_ALREADY_EXISTS", "Option names must be unique"));
        }
        if required && after_optional {
            let message = "Required options must be placed before non-required options";
            return Err(form.bad("APPLICATION_COMMAND_OPTIONS_REQUIRED_INVALID", message));
        }
        after_optional |= !required;
        if !read_choices(&form.get("choices"), Some(kind))?.is_empty() && form.get("autocomplete").flag()? {
            return Err(form.bad("APPLICATION_COMMAND_OPTION_INVALID", "Autocomplete cannot be used with choices"));
        }
        form.get("min_length").number(0..=6000)?;
        form.get("max_length").number(1..=6000)?;
        let mut option =
            json!({"type": kind, "name": name, "description": form.get("description").required_text(100)?});
        // Discord leaves out what is false or empty, which a bot must expect when it compares its commands.
        for key in "required autocomplete choices channel_types min_length max_length min_value max_value".split(' ') {
            if let Some(value) = form.get(key).value().filter(|value| **value != false && **value != json!([])) {
                option[key] = value.clone();
            }
        }
        let inner = read_options(&form.get("options"))?;
        if !inner.is_empty() {
            option["options"] = json!(inner);
        }
        options.push(option);
    }
    Ok(options)
}

/// `kind` is the option's type, where that is known.
pub fn read_choices(list: &Field, kind: Option<u64>) -> Answer<Vec<Value>> {
    let read = |form: &Field| {
        let (name, field) = (form.get("name").required_text(100)?, form.get("value"));
        let value = field.value().ok_or_else(|| field.missing())?;
        match kind {
            Some(INTEGER) if !value.is_i64() => return Err(field.bad("NUMBER_TYPE_COERCE", "Value is not int.")),
            _ if kind == Some(STRING) || !value.is_number() => drop(field.text(0..=100)?),
            _ => {}
        }
        Ok(json!({"name": name, "value": value}))
    };
    list.list(25)?.iter().map(read).collect()
}

fn slash_name<'a>(form: &Field<'a>) -> Answer<&'a str> {
    let name = form.get("name").required_text(32)?;
    if name.chars().all(|c| (c.is_alphanumeric() && !c.is_uppercase()) || matches!(c, '-' | '_')) {
        Ok(name)
    } else {
        Err(form.get("name").bad("APPLICATION_COMMAND_INVALID_NAME", "Command name is invalid"))
    }
}

fn text_size(part: &Value) -> usize {
    let own = ["name", "description", "value"].into_iter().filter_map(|key| part[key].as_str());
    let inner = ["options", "choices"].into_iter().filter_map(|key| part[key].as_array()).flatten();
    own.map(|text| text.chars().count()).chain(inner.map(text_size)).sum()
}

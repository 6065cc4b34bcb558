//! Answers to interactions: the callback, and what its token allows afterwards.

use serde_json::json;

use super::form::Field;
use super::mentions::Unasked;
use super::messages::{compose, rewrite, show};
use super::reply::{
    ALREADY_ACKNOWLEDGED, Answer, EXPIRED_TOKEN, Reply, UNKNOWN_INTERACTION, UNKNOWN_MESSAGE, UNKNOWN_WEBHOOK, require,
};
use super::{Call, application, modals};
use crate::wire::{self, EPHEMERAL};
use crate::world::{Body, Id, Interaction, Message, Trigger, World};

const MESSAGE: u64 = 4;
const DEFERRED_MESSAGE: u64 = 5;
const DEFERRED_UPDATE: u64 = 6;
const UPDATE: u64 = 7;
const CHOICES: u64 = 8;
const MODAL: u64 = 9;

pub fn callback(world: &mut World, id: Id, token: &str, call: &Call) -> Answer {
    let found = world.interactions.get(&id).filter(|found| found.token == token && !found.is_missed());
    let interaction = found.ok_or(UNKNOWN_INTERACTION)?;
    require(interaction.ack.is_none(), ALREADY_ACKNOWLEDGED)?;
    let form = call.form()?;
    let (kind, data) = (form.get("type").bits()?.ok_or_else(|| form.get("type").missing())?, form.get("data"));
    let trigger = interaction.origin.trigger.clone();
    let mut choices = Vec::new();
    let misfit = || form.get("type").not_one_of("the callbacks that fit this interaction");
    let (original, modal) = match (kind, trigger.message()) {
        _ if (kind == CHOICES) != matches!(trigger, Trigger::Typing) => return Err(misfit()),
        (CHOICES, _) => {
            data.object()?.ok_or_else(|| data.missing())?;
            choices = application::read_choices(&data.get("choices"), interaction.focused_kind())?;
            (None, None)
        }
        (MESSAGE | DEFERRED_MESSAGE, _) => (Some(answer(world, id, &data, kind == DEFERRED_MESSAGE, call)?), None),
        (DEFERRED_UPDATE, Some(message)) => (Some(message), None),
        (UPDATE, Some(message)) => {
            rewrite(world, message, &data, Unasked::Users, call).map(|_| (Some(message), None))?
        }
        (MODAL, _) if !matches!(trigger, Trigger::Submit { .. }) => (None, Some(modals::read(&data)?)),
        _ => return Err(misfit()),
    };
    let interaction = world.interactions.get_mut(&id).ok_or(UNKNOWN_INTERACTION)?;
    interaction.acknowledge(kind, call.arrived);
    (interaction.original, interaction.modal, interaction.choices) = (original, modal, choices);
    if !matches!(call.query["with_response"].as_str(), Some("true" | "True" | "1")) {
        return Reply::no_content();
    }
    let Some(original) = original else { return Reply::ok(json!({"interaction": {"id": id, "type": trigger.code()}})) };
    let message = world.messages.get(&original).ok_or(UNKNOWN_MESSAGE)?;
    let mut reply = json!({"interaction": {
        "id": id, "type": trigger.code(), "response_message_id": original,
        "response_message_loading": message.body.loading, "response_message_ephemeral": message.only_for.is_some(),
    }});
    if matches!(kind, MESSAGE | UPDATE) {
        reply["resource"] = json!({"type": kind, "message": wire::message(world, message)});
    }
    Reply::ok(reply)
}

pub fn follow_up(world: &mut World, application: Id, token: &str, call: &Call) -> Answer {
    let (interaction, form) = (acknowledged(world, application, token)?, call.form()?);
    let original = interaction.original.and_then(|id| world.messages.get(&id));
    // The first follow-up after a defer fills the placeholder, whose being ephemeral or not is settled.
    if let Some(placeholder) = original.filter(|message| message.body.loading && message.exists()) {
        return rewrite(world, placeholder.id, &form, Unasked::Users, call);
    }
    let id = answer(world, interaction.origin.interaction, &form, false, call)?;
    show(world, id, call)
}

/// Reads, edits or deletes one of an interaction's messages, by default the original.
pub fn own_message(world: &mut World, application: Id, token: &str, id: Option<Id>, call: &Call) -> Answer {
    let interaction = acknowledged(world, application, token)?;
    let is_own = |message: &&Message| {
        let origin = message.origin.as_ref().map(|origin| origin.interaction);
        message.exists() && (Some(message.id) == interaction.original || origin == Some(interaction.origin.interaction))
    };
    let id =
        id.or(interaction.original).and_then(|id| world.messages.get(&id)).filter(is_own).ok_or(UNKNOWN_MESSAGE)?.id;
    match call.method.as_str() {
        "PATCH" => rewrite(world, id, &call.form()?, Unasked::Users, call),
        "DELETE" => {
            world.delete(id);
            Reply::no_content()
        }
        _ => show(world, id, call),
    }
}

fn acknowledged<'a>(world: &'a World, application: Id, token: &str) -> Answer<&'a Interaction> {
    require(application == world.bot, UNKNOWN_WEBHOOK)?;
    let found = world.tokens.get(token).and_then(|id| world.interactions.get(id));
    let interaction = found.filter(|found| !found.is_expired()).ok_or(EXPIRED_TOKEN)?;
    require(interaction.ack.is_some_and(|ack| ack.kind != CHOICES), UNKNOWN_WEBHOOK)?;
    Ok(interaction)
}

/// Posts a message for an interaction. That takes no permission in the channel.
fn answer(world: &mut World, interaction: Id, form: &Field, deferred: bool, call: &Call) -> Answer<Id> {
    let id = world.ids.fresh();
    let Interaction { origin, guild, channel, .. } = world.interactions.get(&interaction).ok_or(UNKNOWN_INTERACTION)?;
    let body = match deferred {
        true => Body { loading: true, ..Body::default() },
        false => compose(world, *channel, form, &Body::default(), Unasked::Users, call)?,
    };
    let message = Message {
        only_for: (form.get("flags").bits()?.unwrap_or(0) & EPHEMERAL != 0).then_some(origin.user),
        origin: Some(origin.clone()),
        ..Message::new(id, *guild, *channel, world.bot, body)
    };
    world.post(message);
    Ok(id)
}

//! Which function answers which request.

use super::reply::{Answer, MISSING_ACCESS, Reply};
use super::{
    Call, application, channels, create, events, guild, interactions, messages, overwrites, pins, roles, threads,
};
use crate::state::State;
use crate::wire;
use crate::world::Id;

pub fn route(State { world, faults, limits, .. }: &mut State, call: &Call) -> Answer {
    match (call.method.as_str(), call.route().as_slice()) {
        ("GET", ["applications", "@me"] | ["oauth2", "applications", "@me"]) => application::get(world, call.bot),
        // The second bot has no gateway and no commands here.
        (_, ["gateway" | "applications" | "oauth2", ..]) if call.bot != world.bot => Err(MISSING_ACCESS.into()),
        ("GET", ["gateway", "bot"]) => application::gateway(world),
        ("GET", ["users", "@me"]) => Reply::ok(wire::own_user(world, call.bot)),
        ("GET", ["users", "@me", "guilds"]) => guild::joined(world, call),
        ("GET", ["applications", app, "commands"]) => application::commands(world, id(app)?),
        ("PUT", ["applications", app, "commands"]) => application::set_commands(world, id(app)?, call),

        ("POST", ["interactions", which, token, "callback"]) => interactions::callback(world, id(which)?, token, call),
        ("POST", ["webhooks", app, token]) => interactions::follow_up(world, id(app)?, token, call),
        ("GET" | "PATCH" | "DELETE", ["webhooks", app, token, "messages", message]) => {
            let message = if *message == "@original" { None } else { Some(id(message)?) };
            interactions::own_message(world, id(app)?, token, message, call)
        }

        ("GET", ["guilds", guild]) => Reply::ok(wire::guild(guild::find(world, id(guild)?)?)),
        ("GET", ["guilds", guild, "roles"]) => Reply::ok(wire::roles(guild::find(world, id(guild)?)?)),
        ("GET", ["guilds", guild, "channels"]) => guild::channels(world, id(guild)?, call),
        ("GET", ["guilds", guild, "members", user]) => guild::member(world, id(guild)?, id(user)?),
        ("GET", ["guilds", guild, "audit-logs"]) => guild::audit_log(world, faults, id(guild)?, call),
        ("POST", ["guilds", guild, "channels"]) => create::channel(world, id(guild)?, call),
        ("POST", ["guilds", guild, "roles"]) => create::role(world, id(guild)?, call),

        ("PATCH", ["guilds", guild, "roles"]) => roles::reorder(world, id(guild)?, call),
        ("PATCH", ["guilds", guild, "roles", role]) => roles::edit(world, id(guild)?, id(role)?, call),
        ("DELETE", ["guilds", guild, "roles", role]) => roles::delete(world, id(guild)?, id(role)?, call),
        ("PUT" | "DELETE", ["guilds", guild, "members", user, "roles", role]) => {
            roles::set_holder(world, id(guild)?, id(user)?, id(role)?, call)
        }

        ("GET", ["guilds", guild, "scheduled-events"]) => events::list(world, id(guild)?, call),
        ("POST", ["guilds", guild, "scheduled-events"]) => events::create(world, id(guild)?, call),
        ("GET", ["guilds", guild, "scheduled-events", event]) => events::show(world, id(guild)?, id(event)?, call),
        ("DELETE", ["guilds", guild, "scheduled-events", event]) => events::delete(world, id(guild)?, id(event)?, call),

        ("PATCH", ["guilds", guild, "channels"]) => channels::reorder(world, id(guild)?, call),
        ("PATCH", ["channels", channel]) => {
            let channel = id(channel)?;
            limits.ration_renames(channel, call, || channels::edit(world, channel, call))
        }
        ("DELETE", ["channels", channel]) => channels::delete(world, id(channel)?, call),
        ("PUT" | "DELETE", ["channels", channel, "permissions", target]) => {
            overwrites::set(world, id(channel)?, id(target)?, call)
        }

        ("GET", ["guilds", guild, "threads", "active"]) => threads::active(world, id(guild)?, call),
        ("POST", ["channels", channel, "threads"]) => threads::start(world, id(channel)?, call),
        ("GET", ["channels", channel, "messages", "pins"]) => pins::list(world, id(channel)?, call),
        (
            "PUT" | "DELETE",
            ["channels", channel, "messages", "pins", message] | ["channels", channel, "pins", message],
        ) => pins::set(world, id(channel)?, id(message)?, call),

        ("GET", ["channels", channel]) => messages::channel(world, id(channel)?, call),
        ("GET", ["channels", channel, "messages"]) => messages::list(world, id(channel)?, call),
        ("POST", ["channels", channel, "messages"]) => messages::post(world, id(channel)?, call),
        ("GET", ["channels", channel, "messages", message]) => messages::get(world, id(channel)?, id(message)?, call),
        ("PATCH", ["channels", channel, "messages", message]) => {
            messages::edit(world, id(channel)?, id(message)?, call)
        }
        ("DELETE", ["channels", channel, "messages", message]) => {
            messages::delete(world, id(channel)?, id(message)?, call)
        }
        ("PUT" | "DELETE", ["channels", channel, "messages", message, "reactions", emoji, "@me"]) => {
            messages::react(world, id(channel)?, id(message)?, emoji, call)
        }
        ("POST", ["channels", channel, "typing"]) => {
            messages::find(world, id(channel)?, call).and_then(|_| Reply::no_content())
        }
        _ => Err(Reply::plain(404)),
    }
}

fn id(segment: &str) -> Answer<Id> {
    let refusal = || Reply::bad_form("id", "NUMBER_TYPE_COERCE", &format!("Value {segment:?} is not snowflake."));
    Id::parse(segment).ok_or_else(refusal)
}

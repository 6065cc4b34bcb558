//! The reversible calls. twilight gives each its route, and the body holds exactly what the step changes.

use std::time::Duration;

use fastclock_core::{Write, Wrote};
use isosceles_shared::event::Thing;
use isosceles_shared::step::{ChannelEdit, Content, NewChannel, NewEvent, Pings, Place, Reorder};
use isosceles_shared::{Code, GuildId, Millis, Step, Subject, ThingId};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use twilight_model::channel::ChannelType;
use twilight_model::guild::scheduled_event::PrivacyLevel;
use twilight_model::util::Timestamp;

use crate::rest::{Call, Lane, call, id};
use crate::{Api, Rest, RestError, wire};

/// A plan waits this long in place for a rate limit. For a longer one it yields to other plans.
const PATIENCE: Duration = Duration::from_secs(2);
const UNREACHABLE_WAIT: Duration = Duration::from_secs(5);

impl Rest {
    /// Sends a step's call with its audit-log reason, and says what came of it.
    pub async fn write<T: DeserializeOwned>(
        &self,
        write: &Write,
        lane: Lane,
        build: impl Fn() -> Call,
        made: impl FnOnce(T) -> Wrote,
    ) -> Wrote {
        let error = match self.send(Some(lane), PATIENCE, || build().reason(&write.reason)).await {
            Ok(reply) => return made(reply),
            Err(error) => error,
        };
        tracing::warn!(directive = %write.directive, "a step did not go through: {error}");
        let later = |code: Code, wait: Duration| Wrote::Later {
            reason: code.because(format!("{error}. Check again later.")),
            wait: wait.as_millis() as u64,
        };
        match &error {
            RestError::Refused { status: 404, .. }
                if matches!(write.step, Step::DeleteChannel(_) | Step::DeleteRole(_) | Step::Retract(_)) =>
            {
                Wrote::Gone
            }
            RestError::Refused { status: 403, .. } => Wrote::Refused(
                Code::BotLacksPermission
                    .because(format!("{error}. See to the bot's role and its access to the channel.")),
            ),
            RestError::Refused { .. } => Wrote::Refused(Code::DiscordRefused.because(format!("{error}."))),
            RestError::Limited(wait) => later(Code::RateLimited, (*wait).max(PATIENCE)),
            RestError::Unreachable(_) => later(Code::DiscordUnavailable, UNREACHABLE_WAIT),
            RestError::Lost(_) => Wrote::Lost,
        }
    }

    /// For an edit or a delete, whose reply says nothing new.
    pub async fn change(&self, write: &Write, lane: Lane, build: impl Fn() -> Call) -> Wrote {
        self.write(write, lane, build, |_: IgnoredAny| Wrote::Changed).await
    }
}

impl Api {
    pub async fn write(&self, write: &Write) -> Wrote {
        let (rest, routes, guild) = (&self.rest, &self.rest.routes, write.guild.0);
        let made = |made: wire::Identified<ThingId>| Wrote::Made(Thing { id: made.id, name: write.step.name() });
        let message = |content: &Content, pings: &Pings| message_body(content, Some(pings).filter(|_| write.ping));
        match &write.step {
            Step::CreateRole(role) => {
                // Left out, the permissions would be a copy of @everyone's.
                let body = json!({ "name": role.name, "permissions": 0, "colors": { "primary_color": role.color } });
                let build = || call(routes.create_role(id(guild))).body(body.clone());
                rest.write(write, ("create role", guild), build, |role: wire::Role| Wrote::Role(role.into())).await
            }
            Step::CreateChannel(channel) => {
                let build = || {
                    call(routes.create_guild_channel(id(guild), &channel.name)).body(channel_body(channel, write.guild))
                };
                rest.write(write, ("create channel", guild), build, |channel: wire::Channel| {
                    Wrote::Channel(channel.into())
                })
                .await
            }
            Step::EditChannel(edit) => {
                // Names and topics have a limit of their own, which must not hold up a move or a slowmode.
                let lane = if edit.name.is_some() || edit.topic.is_some() { "rename channel" } else { "edit channel" };
                rest.change(write, (lane, edit.id.0), || {
                    call(routes.update_channel(id(edit.id.0))).body(edit_body(edit))
                })
                .await
            }
            Step::EditRole(edit) => {
                let name = edit.name.as_ref().map(|name| json!(name.after));
                let body = fields([
                    ("name", name),
                    ("colors", edit.color.as_ref().map(|color| json!({ "primary_color": color.after }))),
                ]);
                rest.change(write, ("edit role", guild), || {
                    call(routes.update_role(id(guild), id(edit.id.0))).body(body.clone())
                })
                .await
            }
            Step::Reorder(reorder) if reorder.roles => {
                rest.change(write, ("order roles", guild), || {
                    call(routes.update_role_positions(id(guild), &[])).body(positions(reorder))
                })
                .await
            }
            Step::Reorder(reorder) => {
                let build = || call(routes.update_guild_channel_positions(id(guild), &[])).body(positions(reorder));
                rest.change(write, ("order channels", guild), build).await
            }
            Step::Post(post) => {
                let (holder, mut body) = (post.spot.holder().0, message(&post.content, &post.pings));
                (body["nonce"], body["enforce_nonce"]) = (json!(write.nonce), json!(true));
                rest.write(write, ("post", holder), || call(routes.create_message(id(holder))).body(body.clone()), made)
                    .await
            }
            Step::CreateThread(thread) => {
                // Without a type, Discord would make the thread private.
                let kind =
                    if thread.announcement { ChannelType::AnnouncementThread } else { ChannelType::PublicThread };
                let body = match &thread.opening {
                    Some(opening) => json!({ "name": thread.name, "message": message(opening, &thread.pings) }),
                    None => json!({ "name": thread.name, "type": kind }),
                };
                let build = || call(routes.create_thread(id(thread.channel.0), &thread.name, kind)).body(body.clone());
                rest.write(write, ("create thread", thread.channel.0), build, made).await
            }
            Step::CreateEvent(event) => {
                let build = || {
                    let (builder, any_time) = (
                        routes.create_guild_scheduled_event(id(guild), PrivacyLevel::GuildOnly),
                        Timestamp::from_secs(0),
                    );
                    any_time
                        .map_or_else(Call::failed, |time| call(builder.voice(id(0), &event.name, &time)))
                        .body(event_body(event))
                };
                rest.write(write, ("create event", guild), build, made).await
            }
            Step::EditPost(edit) => {
                let holder = edit.spot.holder().0;
                let build = || {
                    call(routes.update_message(id(holder), id(edit.message.0)))
                        .body(message_body(&edit.content.after, None))
                };
                rest.change(write, ("edit", holder), build).await
            }
            Step::Pin(pin) => {
                let (holder, message) = (pin.spot.holder().0, id(pin.message.0));
                let build = || {
                    if pin.pinned {
                        call(routes.create_pin(id(holder), message))
                    } else {
                        call(routes.delete_pin(id(holder), message))
                    }
                };
                rest.change(write, ("pin", holder), build).await
            }
            Step::SetOverwrite(_)
            | Step::SetPermissions(_)
            | Step::AssignRole(_)
            | Step::DeleteChannel(_)
            | Step::DeleteRole(_)
            | Step::Retract(_) => Wrote::Refused(Code::Protected.because("Only the gated path makes this call.")),
            Step::Jot(_) | Step::CallTool(_) => {
                Wrote::Refused(Code::UnknownAction.because("This step is no call to Discord."))
            }
        }
    }
}

fn fields<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

fn channel_body(channel: &NewChannel, GuildId(everyone): GuildId) -> Value {
    let overwrites = channel.overwrites.as_ref().map(|overwrites| {
        // An empty list would have Discord copy the category's.
        let blank = (overwrites.is_empty() && channel.parent.is_some())
            .then(|| (Subject::Role(isosceles_shared::RoleId(everyone)), Default::default()));
        json!(overwrites.iter().chain(blank).map(wire::Overwrite::from).collect::<Vec<_>>())
    });
    fields([
        ("name", Some(json!(channel.name))),
        ("type", Some(json!(wire::channel_type(channel.kind)))),
        ("topic", channel.topic.as_ref().map(|topic| json!(topic))),
        ("rate_limit_per_user", (channel.slowmode > 0).then(|| json!(channel.slowmode))),
        ("parent_id", channel.parent.map(|parent| json!(parent))),
        ("position", channel.position.map(|position| json!(position))),
        ("permission_overwrites", overwrites),
    ])
}

fn edit_body(edit: &ChannelEdit) -> Value {
    fields([
        ("name", edit.name.as_ref().map(|name| json!(name.after))),
        ("topic", edit.topic.as_ref().map(|topic| json!(topic.after))),
        ("rate_limit_per_user", edit.slowmode.as_ref().map(|slowmode| json!(slowmode.after))),
        ("parent_id", edit.parent.as_ref().map(|parent| json!(parent.after))),
    ])
}

fn positions(reorder: &Reorder) -> Value {
    reorder.placings.iter().map(|placing| json!({ "id": placing.id, "position": placing.position.after })).collect()
}

/// Without confirmed pings it says that nothing pings, since Discord's default is that everything does.
fn message_body(content: &Content, pings: Option<&Pings>) -> Value {
    let mut body = match content {
        Content::Message { text } => json!({ "content": text }),
        Content::Embed { title, text } => {
            let given = |text: &String| (!text.is_empty()).then(|| json!(text));
            json!({ "embeds": [fields([("title", given(title)), ("description", given(text))])] })
        }
        Content::Poll { question, answers, hours, multiple } => {
            let answers: Value = answers.iter().map(|answer| json!({ "poll_media": { "text": answer } })).collect();
            json!({ "poll": { "question": { "text": question }, "answers": answers, "duration": hours, "allow_multiselect": multiple } })
        }
    };
    body["allowed_mentions"] = match pings {
        Some(Pings { everyone, roles, users }) => {
            json!({ "parse": Vec::from_iter(everyone.then_some("everyone")), "roles": roles, "users": users })
        }
        None => json!({ "parse": [] }),
    };
    body
}

fn event_body(event: &NewEvent) -> Value {
    let time = |at: Millis| jiff::Timestamp::from_millisecond(at.cast_signed()).ok().map(|at| json!(at));
    let (kind, place) = match &event.place {
        Place::Stage(channel) => (1, ("channel_id", Some(json!(channel)))),
        Place::Voice(channel) => (2, ("channel_id", Some(json!(channel)))),
        Place::Elsewhere(location) => (3, ("entity_metadata", Some(json!({ "location": location })))),
    };
    fields([
        ("name", Some(json!(event.name))),
        ("description", event.description.as_ref().map(|text| json!(text))),
        ("scheduled_start_time", time(event.start)),
        ("scheduled_end_time", time(event.end)),
        ("privacy_level", Some(json!(PrivacyLevel::GuildOnly))),
        ("entity_type", Some(json!(kind))),
        place,
    ])
}

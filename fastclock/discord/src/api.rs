//! The reads that check on steps, before and after they are sent.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fastclock_core::{AuditEntry, Evidence, Facts, Look, Snapshot};
use isosceles_shared::event::Thing;
use isosceles_shared::step::{Pin, PostEdit, Retraction};
use isosceles_shared::{ChannelId, Code, GuildId, Reason, RoleId, Server, Step, ThingId, UserId};
use serde::de::DeserializeOwned;
use twilight_model::guild::audit_log::AuditLogEventType;

use crate::card::Card;
use crate::rest::{Call, call, id};
use crate::{Rest, RestError, wire};

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Api {
    pub(crate) rest: Rest,
    pub(crate) application: u64,
    pub(crate) bot: UserId,
    /// The second bot, if one is configured.
    pub gated_bot: Option<UserId>,
    pub application_owner: Option<UserId>,
    pub(crate) reads_content: AtomicBool,
}

impl Api {
    /// Whether the bot has the Message Content intent.
    pub fn reads_content(&self) -> bool {
        self.reads_content.load(Ordering::Relaxed)
    }

    /// Posts a card that belongs to no directive.
    pub async fn post(&self, ChannelId(channel): ChannelId, card: &Card) -> Result<(), RestError> {
        self.get::<wire::Message>("post", channel, || {
            card.on(call(self.rest.routes.create_message(id(channel))), card.page(0))
        })
        .await
        .map(drop)
    }

    /// The whole server, for a command that runs without the gateway. Channels that the bot cannot see are missing.
    pub async fn server(&self, guild: GuildId) -> Result<Server, RestError> {
        let settings = self.get::<wire::Guild>("guild", guild.0, || call(self.rest.routes.guild(id(guild.0))));
        let (settings, channels, own_roles) =
            tokio::try_join!(settings, self.channels(guild), self.member(guild, self.bot))?;
        let server = settings
            .into_server(self.bot, self.gated_bot)
            .ok_or_else(|| RestError::Lost("the server is unavailable".to_owned()))?;
        let channels = channels.into_iter().map(|channel| (channel.id, channel)).collect();
        Ok(Server { channels, bot_roles: own_roles.unwrap_or_default(), ..server })
    }

    /// A person's roles and a step's facts, as far as each is asked for.
    pub async fn prepare(
        &self,
        guild: GuildId,
        user: Option<UserId>,
        look: Option<&Look>,
    ) -> Result<(Vec<RoleId>, Option<Facts>), Reason> {
        let roles = async {
            Ok(if let Some(user) = user { self.member(guild, user).await?.unwrap_or_default() } else { Vec::new() })
        };
        let facts = async {
            match look {
                // What blocks these is in the server, not among its messages and threads.
                Some(look) if matches!(look.step, Step::Post(_) | Step::CreateThread(_)) => {
                    self.read_server(guild).await.map(|fresh| Some(Facts::Server(fresh)))
                }
                Some(look) => self.facts(guild, look).await.map(Some),
                None => Ok(None),
            }
        };
        tokio::try_join!(roles, facts).map_err(|error| {
            let code =
                if let RestError::Refused { .. } = error { Code::DiscordRefused } else { Code::DiscordUnavailable };
            code.because(format!("The checks before a step could not be made ({error})."))
        })
    }

    pub async fn snapshot(&self, guild: GuildId) -> Option<Snapshot> {
        self.read_server(guild)
            .await
            .inspect_err(|error| tracing::warn!(%guild, "cannot read the server: {error}"))
            .ok()
    }

    pub async fn evidence(&self, guild: GuildId, look: &Look) -> Evidence {
        let warn = |error: &RestError| tracing::warn!(%guild, "cannot find out what became of a step: {error}");
        // The facts first, so that the audit log is at least as new as what it has to explain.
        let facts = self.facts(guild, look).await.inspect_err(warn).ok();
        let action = match look.step {
            Step::CreateRole(_) => AuditLogEventType::RoleCreate,
            Step::CreateChannel(_) => AuditLogEventType::ChannelCreate,
            Step::CreateThread(_) => AuditLogEventType::ThreadCreate,
            Step::CreateEvent(_) => AuditLogEventType::GuildScheduledEventCreate,
            _ => return Evidence { audit: None, facts },
        };
        Evidence { audit: self.audit(guild, action).await.inspect_err(warn).ok(), facts }
    }

    async fn facts(&self, guild: GuildId, Look { step, after, only }: &Look) -> Result<Facts, RestError> {
        let routes = &self.rest.routes;
        if let Some(ChannelId(channel)) = *only {
            match self.get::<wire::Channel>("channel", channel, || call(routes.channel(id(channel)))).await {
                // It is gone or hidden, and the whole server tells which.
                Err(RestError::Refused { status: 403 | 404, .. }) => {}
                found => return Ok(Facts::Channel(found?.into())),
            }
        }
        Ok(match step {
            Step::AssignRole(assignment) => Facts::Member(self.member(guild, assignment.user).await?),
            Step::EditPost(PostEdit { spot, message, .. }) | Step::Pin(Pin { spot, message, .. }) => {
                self.message(spot.holder(), message.0).await?
            }
            Step::Retract(Retraction { id: made, was }) => match &**was {
                Step::Post(post) => self.message(post.spot.holder(), made.0).await?,
                Step::CreateEvent(_) => {
                    Facts::Candidates(self.events(guild).await?.into_iter().map(|event| event.thing).collect())
                }
                // An archived thread is on no list.
                _thread => {
                    let found = self.get::<Thing>("thread", made.0, || call(routes.channel(id(made.0)))).await;
                    Facts::Candidates(Vec::from_iter(unless_gone(found)?))
                }
            },
            Step::Post(post) => {
                let is_it = |message: &wire::Message| message.text() == post.content.text();
                let found = self.own_message(post.spot.holder(), *after, is_it).await?;
                Facts::Candidates(Vec::from_iter(
                    found.map(|message| Thing { id: ThingId(message.id.0), name: step.name() }),
                ))
            }
            Step::CreateThread(_) => Facts::Candidates(
                self.get::<wire::Threads>("threads", guild.0, || call(routes.active_threads(id(guild.0))))
                    .await?
                    .threads,
            ),
            Step::CreateEvent(wanted) => {
                let events = self.events(guild).await?;
                let is_it = |event: &wire::Event| {
                    event.thing.name == wanted.name
                        && event.scheduled_start_time.as_millisecond() == wanted.start.cast_signed()
                };
                Facts::Candidates(events.into_iter().filter(is_it).map(|event| event.thing).collect())
            }
            _ => Facts::Server(self.read_server(guild).await?),
        })
    }

    async fn message(&self, ChannelId(holder): ChannelId, message: u64) -> Result<Facts, RestError> {
        let build = || call(self.rest.routes.message(id(holder), id(message)));
        let found = self.get::<wire::Message>("message", holder, build).await;
        Ok(Facts::Message(unless_gone(found)?.map(|message| (message.text(), message.pinned))))
    }

    async fn events(&self, GuildId(guild): GuildId) -> Result<Vec<wire::Event>, RestError> {
        self.get("events", guild, || call(self.rest.routes.guild_scheduled_events(id(guild)))).await
    }

    /// The bot's newest message after `after` that passes `test`.
    pub(crate) async fn own_message(
        &self,
        ChannelId(channel): ChannelId,
        after: ThingId,
        test: impl Fn(&wire::Message) -> bool,
    ) -> Result<Option<wire::Message>, RestError> {
        const PAGE: u16 = 100;
        const PAGES_MAX: usize = 20;
        let mut before = None;
        for _ in 0..PAGES_MAX {
            let newest = || self.rest.routes.channel_messages(id(channel)).limit(PAGE);
            let build = || before.map_or_else(|| call(newest()), |before| call(newest().before(id(before))));
            let page: Vec<wire::Message> = self.get("messages", channel, build).await?;
            before = page
                .iter()
                .map(|message| message.id.0)
                .min()
                .filter(|oldest| page.len() == usize::from(PAGE) && *oldest > after.0);
            let is_ours = |message: &wire::Message| {
                message.id.0 > after.0 && message.author.as_ref().is_some_and(|author| author.id == self.bot)
            };
            let found = page.into_iter().filter(is_ours).find(&test);
            if found.is_some() || before.is_none() {
                return Ok(found);
            }
        }
        Err(RestError::Refused { status: 0, code: 0, message: "too many messages have come since".to_owned() })
    }

    /// `None` if they have left.
    pub(crate) async fn member(&self, guild: GuildId, user: UserId) -> Result<Option<Vec<RoleId>>, RestError> {
        let member = self
            .get::<wire::Member>("member", guild.0, || call(self.rest.routes.guild_member(id(guild.0), id(user.0))));
        Ok(unless_gone(member.await)?.map(|member| member.roles))
    }

    async fn channels(&self, GuildId(guild): GuildId) -> Result<Vec<isosceles_shared::Channel>, RestError> {
        let channels: Vec<wire::Channel> =
            self.get("channels", guild, || call(self.rest.routes.guild_channels(id(guild)))).await?;
        Ok(channels.into_iter().map(Into::into).collect())
    }

    async fn read_server(&self, guild: GuildId) -> Result<Snapshot, RestError> {
        let roles = self.get::<Vec<wire::Role>>("roles", guild.0, || call(self.rest.routes.roles(id(guild.0))));
        let (channels, roles) = tokio::try_join!(self.channels(guild), roles)?;
        Ok(Snapshot { channels, roles: roles.into_iter().map(Into::into).collect() })
    }

    async fn audit(&self, GuildId(guild): GuildId, action: AuditLogEventType) -> Result<Vec<AuditEntry>, RestError> {
        let build = || call(self.rest.routes.audit_log(id(guild)).action_type(action).limit(100));
        let log: wire::AuditLog = self.get("audit log", guild, build).await?;
        let entry = |entry: wire::AuditEntry| {
            Some(AuditEntry {
                target: entry.target_id?.parse().ok()?,
                user: entry.user_id,
                reason: entry.reason.unwrap_or_default(),
            })
        };
        Ok(log.audit_log_entries.into_iter().filter_map(entry).collect())
    }

    pub(crate) async fn get<T: DeserializeOwned>(
        &self,
        lane: &'static str,
        id: u64,
        build: impl Fn() -> Call,
    ) -> Result<T, RestError> {
        self.rest.send(Some((lane, id)), PATIENCE, build).await
    }
}

fn unless_gone<T>(result: Result<T, RestError>) -> Result<Option<T>, RestError> {
    match result {
        Err(RestError::Refused { status: 404, .. }) => Ok(None),
        result => result.map(Some),
    }
}

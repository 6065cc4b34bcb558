//! The gateway: it reads events, and hands them over.

use std::collections::HashMap;
use std::task::Poll;
use std::time::{Duration, Instant};

use fastclock_core::Input;
use futures_util::StreamExt;
use isosceles_shared::{Change, GuildId, UserId};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde_json::value::RawValue;
use twilight_gateway::{CloseFrame, Config, ConfigBuilder, Intents, Message, Shard, ShardId, ShardState};

use crate::hearing::{Known, Place};
use crate::login::{CONTENT_IS_OFF, Gateway};
use crate::meters::{self, METERS};
use crate::ration::{Flaps, Ration};
use crate::rest::root_cause;
use crate::{Intake, LoginError, wire};

const BAD_TOKEN: u16 = 4004;
const INTENT_IS_OFF: u16 = 4014;
const INTENT_REFUSED: [u16; 2] = [4013, INTENT_IS_OFF];
/// Moderation brings the audit log's entries, which tell who edited by hand.
const INTENTS: Intents = Intents::GUILDS
    .union(Intents::GUILD_MESSAGES)
    .union(Intents::GUILD_MESSAGE_REACTIONS)
    .union(Intents::GUILD_MODERATION);
/// Reconnect, and Invalid Session.
const DISMISSALS: [u8; 2] = [7, 9];
const HELLO: u8 = 10;
/// Until Discord has named the interval.
const HEARTBEAT: Duration = Duration::from_secs(45);

#[derive(Deserialize)]
struct Envelope<'a> {
    op: u8,
    t: Option<&'a str>,
    #[serde(borrow)]
    d: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Hello {
    heartbeat_interval: u32,
}

enum Ending {
    Closed(Option<CloseFrame<'static>>),
    Silent,
}

struct Listener<'a> {
    intake: &'a Intake,
    shard: ShardId,
    bot: Option<UserId>,
    /// This shard's.
    servers: HashMap<GuildId, Known>,
    heartbeat: Duration,
    connected: bool,
}

/// Runs every shard, and returns only when Discord will not have the bot back.
pub async fn listen(gateway: Gateway, token: &SecretString, intake: &Intake) -> LoginError {
    let total = gateway.shards.max(1);
    METERS.shards.set(total.into());
    let ration = Ration::new(gateway.session_start_limit, total);
    let config = |reads_content: bool| {
        let intents = if reads_content { INTENTS | Intents::MESSAGE_CONTENT } else { INTENTS };
        ConfigBuilder::new(token.expose_secret().to_owned(), intents)
            .proxy_url(gateway.url.trim_end_matches('/').to_owned())
            .queue(ration.clone())
            .build()
    };
    let first = config(intake.api().reads_content());
    let shards = (0..total).map(|number| {
        let (shard, servers) = (ShardId::new(number, total), HashMap::new());
        let listener = Listener { intake, shard, bot: None, servers, heartbeat: HEARTBEAT, connected: false };
        Box::pin(listener.run(first.clone(), || config(false)))
    });
    futures_util::future::select_all(shards).await.0
}

impl Listener<'_> {
    async fn run(mut self, mut config: Config<Ration>, without_content: impl Fn() -> Config<Ration>) -> LoginError {
        let (mut shard, mut flaps) = (Shard::with_config(self.shard, config.clone()), Flaps::default());
        loop {
            if shard.session().is_none() {
                config.queue().wait().await;
            }
            let began = Instant::now();
            let ending = self.hear(&mut shard).await;
            METERS.closes.inc();
            self.set_connected(false);
            match ending {
                // Someone has switched it off since the start.
                Ending::Closed(Some(frame)) if frame.code == INTENT_IS_OFF && config.intents() != INTENTS => {
                    tracing::warn!("{CONTENT_IS_OFF}");
                    self.intake.api().reads_content.store(false, std::sync::atomic::Ordering::Relaxed);
                    config = without_content();
                    shard = Shard::with_config(self.shard, config.clone());
                }
                Ending::Closed(frame) if shard.state() == ShardState::FatallyClosed => return refusal(frame),
                Ending::Closed(frame) => {
                    tracing::warn!(
                        shard = self.shard.number(),
                        code = frame.map(|frame| frame.code),
                        "the gateway closed"
                    );
                }
                Ending::Silent => {
                    tracing::warn!(shard = self.shard.number(), "the gateway has gone silent; connecting again");
                    shard = Shard::with_config(self.shard, resuming(&shard, config.clone()));
                }
            }
            self.intake.pass_on(self.reachable(false)).await;
            tokio::time::sleep(flaps.after(began.elapsed())).await;
        }
    }

    /// Hands events over for as long as one connection lasts.
    async fn hear(&mut self, shard: &mut Shard<Ration>) -> Ending {
        loop {
            // When a socket just ends, twilight dials again without a word, for however long that takes.
            let next = std::future::poll_fn(|context| match shard.poll_next_unpin(context) {
                Poll::Pending if self.connected && shard.state() != ShardState::Active => {
                    Poll::Ready(Some(Ok(Message::Close(None))))
                }
                polled => polled,
            });
            // Each heartbeat is answered. twilight would wait for ever on a socket that stays open and says nothing.
            let Ok(next) = tokio::time::timeout(self.heartbeat * 3 / 2, next).await else {
                return Ending::Silent;
            };
            match next {
                Some(Ok(Message::Text(text))) => match self.read(&text) {
                    Ok(inputs) => self.intake.pass_on(inputs).await,
                    Err(error) => {
                        meters::dropped("unreadable_event");
                        // The error's own text could quote the event.
                        tracing::error!(column = error.column(), "cannot read an event from Discord");
                    }
                },
                Some(Ok(Message::Close(frame))) => return Ending::Closed(frame),
                Some(Err(error)) => tracing::warn!("gateway: {}", root_cause(&error)),
                None => return Ending::Closed(None),
            }
        }
    }

    fn set_connected(&mut self, connected: bool) {
        let was = std::mem::replace(&mut self.connected, connected);
        METERS.shards_connected.inc_by(i64::from(connected) - i64::from(was));
    }

    fn reachable(&self, reachable: bool) -> Vec<Input> {
        let known = self.servers.iter().filter(|(_, known)| known.place.is_some());
        known.map(|(guild, _)| Input::Reachable(*guild, reachable)).collect()
    }

    fn read(&mut self, text: &str) -> serde_json::Result<Vec<Input>> {
        let Envelope { op, t: name, d: data } = serde_json::from_str(text)?;
        let data = data.map_or("null", RawValue::get);
        let changed = |guild: Option<GuildId>, change: Option<Change>| {
            Vec::from_iter(guild.zip(change).map(|(guild, change)| Input::Changed(guild, change)))
        };
        Ok(match name.unwrap_or_default() {
            _ if op == HELLO => {
                let Hello { heartbeat_interval } = serde_json::from_str(data)?;
                self.heartbeat = Duration::from_millis(heartbeat_interval.into());
                Vec::new()
            }
            _ if DISMISSALS.contains(&op) => {
                self.set_connected(false);
                self.reachable(false)
            }
            "INTERACTION_CREATE" => {
                let interaction: wire::Interaction = serde_json::from_str(data)?;
                let place = self.place(interaction.guild_id);
                self.intake.receive(interaction, place);
                Vec::new()
            }
            "MESSAGE_CREATE" => {
                let message: wire::Spoken = serde_json::from_str(data)?;
                let known = message.guild_id.and_then(|guild| self.servers.get_mut(&guild));
                known.and_then(|known| known.hear(self.intake, message));
                Vec::new()
            }
            name @ ("MESSAGE_REACTION_ADD" | "MESSAGE_REACTION_REMOVE") => {
                let reaction: wire::Reaction = serde_json::from_str(data)?;
                self.place(reaction.guild_id)
                    .and_then(|place| self.intake.reaction(reaction, place, name.ends_with("ADD")));
                Vec::new()
            }
            "GUILD_AUDIT_LOG_ENTRY_CREATE" => {
                let entry: wire::AuditEntry = serde_json::from_str(data)?;
                self.place(entry.guild_id).and_then(|place| self.intake.audit_entry(entry, place));
                Vec::new()
            }
            name @ ("THREAD_CREATE" | "THREAD_UPDATE" | "THREAD_DELETE") => {
                let thread: wire::Channel = serde_json::from_str(data)?;
                self.learn_threads(thread.guild_id, &[thread], name != "THREAD_DELETE")
            }
            "THREAD_LIST_SYNC" => {
                let list: wire::ThreadList = serde_json::from_str(data)?;
                self.learn_threads(Some(list.guild_id), &list.threads, true)
            }
            "READY" => self.ready(serde_json::from_str(data)?),
            "RESUMED" => {
                tracing::info!("resumed the gateway session");
                self.set_connected(true);
                self.reachable(true)
            }
            name @ ("GUILD_CREATE" | "GUILD_UPDATE" | "GUILD_DELETE") => {
                vec![self.guild(name, serde_json::from_str(data)?)]
            }
            "CHANNEL_CREATE" | "CHANNEL_UPDATE" => {
                let channel: wire::Channel = serde_json::from_str(data)?;
                changed(channel.guild_id, Some(Change::Channel(channel.into())))
            }
            "CHANNEL_DELETE" => {
                let channel: wire::Channel = serde_json::from_str(data)?;
                changed(channel.guild_id, Some(Change::ChannelGone(channel.id)))
            }
            "GUILD_ROLE_CREATE" | "GUILD_ROLE_UPDATE" | "GUILD_ROLE_DELETE" => {
                let wire::RoleEvent { guild_id, role, role_id } = serde_json::from_str(data)?;
                changed(Some(guild_id), role.map(|role| Change::Role(role.into())).or(role_id.map(Change::RoleGone)))
            }
            // Discord sends the bot's own without the members intent.
            "GUILD_MEMBER_UPDATE" => {
                let member: wire::Member = serde_json::from_str(data)?;
                changed(member.guild_id, (Some(member.user.id) == self.bot).then_some(Change::BotRoles(member.roles)))
            }
            _ => Vec::new(),
        })
    }

    fn place(&self, guild: Option<GuildId>) -> Option<Place> {
        self.servers.get(&guild?)?.place
    }

    fn learn_threads(&mut self, guild: Option<GuildId>, threads: &[wire::Channel], are_there: bool) -> Vec<Input> {
        if let Some(known) = guild.and_then(|guild| self.servers.get_mut(&guild)) {
            threads.iter().for_each(|thread| known.learn_thread(thread, are_there));
        }
        Vec::new()
    }

    /// A new session replays nothing, so each server is unknown until it is sent again.
    fn ready(&mut self, ready: wire::Ready) -> Vec<Input> {
        tracing::info!(shard = self.shard.number(), bot = %ready.user.id, servers = ready.guilds.len(), "connected to Discord");
        self.bot = Some(ready.user.id);
        self.set_connected(true);
        let mut inputs = self.reachable(false);
        let mut before = std::mem::take(&mut self.servers);
        self.servers =
            ready.guilds.iter().map(|guild| (guild.id, before.remove(&guild.id).unwrap_or_default())).collect();
        self.servers.values_mut().for_each(|known| known.place = None);
        inputs.push(Input::Roster {
            shard: self.shard.number(),
            shards: self.shard.total(),
            guilds: self.servers.keys().copied().collect(),
        });
        inputs
    }

    fn guild(&mut self, event: &str, guild: wire::Guild) -> Input {
        let id = guild.id;
        if event == "GUILD_DELETE" && !guild.unavailable {
            self.servers.remove(&id);
            return Input::Left(id);
        }
        let known = self.servers.entry(id).or_default();
        let gaps = if event == "GUILD_CREATE" { known.gaps(&guild) } else { Vec::new() };
        let server = self.bot.and_then(|bot| guild.into_server(bot, self.intake.gated_bot()));
        known.place = server.as_ref().map(|server| {
            let bot_role = server.roles.values().find(|role| role.bot == Some(server.bot)).map(|role| role.id);
            Place { guild: id, owner: server.owner, bot_role }
        });
        known.place.into_iter().for_each(|place| self.intake.catch_up(place, gaps.clone()));
        match server {
            None => Input::Reachable(id, false),
            Some(server) if event == "GUILD_UPDATE" => Input::Changed(
                id,
                Change::Settings {
                    name: server.name,
                    owner: server.owner,
                    community: server.community,
                    news: server.news,
                },
            ),
            Some(server) => {
                if !self.intake.gate().serves(id, server.owner) {
                    tracing::warn!(server = %id, "not serving this server; to serve it, add its id to discord.servers");
                }
                Input::Server(Box::new(server))
            }
        }
    }
}

/// A resumed session replays what was missed, and costs no login.
fn resuming(shard: &Shard<Ration>, config: Config<Ration>) -> Config<Ration> {
    let Some((session, url)) = shard.session().zip(shard.resume_url()) else { return config };
    ConfigBuilder::from(config).session(session.clone()).resume_url(url.to_owned()).build()
}

fn refusal(frame: Option<CloseFrame>) -> LoginError {
    match frame {
        Some(frame) if frame.code == BAD_TOKEN => LoginError::BadToken,
        Some(frame) if INTENT_REFUSED.contains(&frame.code) => LoginError::IntentRefused { code: frame.code },
        Some(frame) => LoginError::Closed { code: frame.code, reason: frame.reason.into_owned() },
        None => LoginError::Closed { code: 0, reason: "it gave no reason".to_owned() },
    }
}

//! Messages, reactions and hand edits: which are meant for the agent, and who they come from.

use std::collections::HashMap;
use std::time::Duration;

use fastclock_core::{Caller, Cue, Entrance, Input, LATE_MAX, Person, Quoted, Said};
use isosceles_shared::event::Origin;
use isosceles_shared::{ChannelId, GuildId, InteractionId, MessageId, RoleId, UserId};

use crate::rest::{call, id};
use crate::{Intake, RestError, asked, meters, wire};

const PLAIN: u8 = 0;
const REPLY: u8 = 19;
/// In the audit log: of a channel, and of a role.
const UPDATES: [u16; 2] = [11, 31];
const DELETES: [u16; 2] = [12, 32];
const PRAISE: [&str; 8] = ["👍", "❤", "✅", "🎉", "💯", "⭐", "🔥", "👌"];
const BLAME: [&str; 3] = ["👎", "❌", "😕"];
const PAGE: u16 = 100;
/// For each channel. In a busier one, an older mention has been scrolled away.
const PAGES_MAX: usize = 10;
const TRIES: usize = 3;
const RETRY_DELAY: Duration = Duration::from_secs(2);

/// What the gateway must know of a server to hear it.
#[derive(Default)]
pub(crate) struct Known {
    /// Once Discord has sent the server.
    pub place: Option<Place>,
    /// The active ones, each with its channel.
    pub threads: HashMap<ChannelId, ChannelId>,
    /// In each channel, the newest message that has been dealt with.
    seen: HashMap<ChannelId, MessageId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub guild: GuildId,
    pub owner: UserId,
    pub bot_role: Option<RoleId>,
}

/// Where to look for messages that were missed: a channel or thread, the thread's channel, and from which id on.
pub(crate) type Gap = (ChannelId, Option<ChannelId>, MessageId);

impl Known {
    pub fn learn_thread(&mut self, thread: &wire::Channel, is_there: bool) {
        match thread.parent_id.filter(|_| is_there && !thread.is_archived()) {
            Some(parent) => drop(self.threads.insert(thread.id, parent)),
            None => drop((self.threads.remove(&thread.id), self.seen.remove(&thread.id))),
        }
    }

    /// A new session replays nothing, but it tells each channel's last message.
    pub fn gaps(&mut self, guild: &wire::Guild) -> Vec<Gap> {
        self.threads.clear();
        guild.threads.iter().for_each(|thread| self.learn_thread(thread, true));
        let floor = MessageId::at(jiff::Timestamp::now().as_millisecond().cast_unsigned().saturating_sub(LATE_MAX));
        let gap = |channel: &wire::Channel| {
            let last = channel.last_message_id.filter(|_| channel.holds_messages())?;
            let after = self.seen.insert(channel.id, last).map_or(floor, |seen| seen.max(floor));
            (last > after).then_some((channel.id, self.threads.get(&channel.id).copied(), after))
        };
        guild.channels.iter().chain(&guild.threads).filter_map(gap).collect()
    }

    pub fn hear(&mut self, intake: &Intake, mut message: wire::Spoken) -> Option<()> {
        self.seen.insert(message.channel_id, message.id);
        let (place, parent) = (self.place?, self.threads.get(&message.channel_id).copied());
        let roles = message.member.take().filter(|_| intake.is_addressed(&message, place, parent))?.roles;
        intake.take_message(message, place, parent, &roles, Entrance::Message)
    }
}

impl Intake {
    fn is_addressed(&self, message: &wire::Spoken, place: Place, parent: Option<ChannelId>) -> bool {
        let bot = self.api().bot;
        if message.author.bot || message.webhook_id.is_some() || ![PLAIN, REPLY].contains(&message.kind) {
            return false;
        }
        let replies_to = message.referenced_message.as_ref().and_then(|quoted| quoted.author.as_ref()).map(|it| it.id);
        let is_called = message.mentions.iter().any(|user| user.id == bot)
            || place.bot_role.is_some_and(|role| message.mention_roles.contains(&role));
        // Without the intent, all but a mention is blank.
        let is_readable = !message.content.is_empty() || !message.attachments.is_empty();
        let in_cockpit =
            || self.setup(place.guild).is_some_and(|it| it.cockpit == parent.unwrap_or(message.channel_id));
        let is_meant =
            || replies_to == Some(bot) || (replies_to.is_none_or(|it| it == message.author.id) && in_cockpit());
        if is_called || !is_meant() {
            return is_called;
        }
        if !is_readable {
            meters::dropped("no_content");
        }
        is_readable
    }

    fn take_message(
        &self,
        message: wire::Spoken,
        place: Place,
        parent: Option<ChannelId>,
        roles: &[RoleId],
        entrance: Entrance,
    ) -> Option<()> {
        let (user, bot) = (message.author.id, self.api().bot);
        let person = self.gate().hear(self.door(place), &Caller { user, roles, bot: false });
        let person = person.inspect_err(|_| meters::dropped("not_served")).ok()?;
        let Some(slot) = self.reserve_for(&person) else {
            meters::dropped("flood");
            return None;
        };
        let calls =
            [format!("<@{bot}>"), format!("<@!{bot}>")].into_iter().chain(place.bot_role.map(|it| format!("<@&{it}>")));
        let text = calls.fold(message.content, |text, call| without_call(&text, &call));
        let quoted = message.referenced_message.map(|quoted| Quoted { message: quoted.id, text: quoted.text() });
        // A member's file could be of any size and kind, and their answers are short.
        let files = if matches!(person, Person::Operator(_)) { message.attachments } else { Vec::new() };
        let (interaction, channel) = (InteractionId(message.id.0), Some(message.channel_id));
        let origin = Origin { interaction, guild: Some(place.guild), channel, user };
        let said = move |file| {
            Input::Said(Box::new(Said { origin, guild: place.guild, parent, person, entrance, text, file, quoted }))
        };
        if files.is_empty() {
            slot.send(said(Ok(None)).into());
        } else {
            let api = self.api().clone();
            tokio::spawn(async move { slot.send(said(asked::text_file(&api.rest, files).await).into()) });
        }
        Some(())
    }

    pub(crate) fn catch_up(&self, place: Place, gaps: Vec<Gap>) {
        if gaps.is_empty() || self.setup(place.guild).is_none() || !self.gate().serves(place.guild, place.owner) {
            return;
        }
        let intake = self.clone();
        tokio::spawn(async move {
            for gap in gaps {
                for _ in 0..TRIES {
                    match intake.search(place, gap).await {
                        // Such as where the bot may not read the history.
                        Ok(()) | Err(RestError::Refused { .. }) => break,
                        Err(error) => tracing::warn!(channel = %gap.0, "cannot look for missed messages: {error}"),
                    }
                    tokio::time::sleep(RETRY_DELAY).await;
                }
            }
        });
    }

    async fn search(&self, place: Place, (ChannelId(channel), parent, after): Gap) -> Result<(), RestError> {
        let (api, mut before, mut missed) = (self.api(), None, Vec::new());
        for _ in 0..PAGES_MAX {
            let newest = || api.rest.routes.channel_messages(id(channel)).limit(PAGE);
            let build = || before.map_or_else(|| call(newest()), |MessageId(before)| call(newest().before(id(before))));
            let page: Vec<wire::Spoken> = api.get("messages", channel, build).await?;
            before =
                page.iter().map(|it| it.id).min().filter(|oldest| page.len() == usize::from(PAGE) && *oldest > after);
            missed.extend(page.into_iter().filter(|it| it.id > after && self.is_addressed(it, place, parent)));
            if before.is_none() {
                break;
            }
        }
        missed.sort_by_key(|message| message.id);
        let mut members = HashMap::new();
        for message in missed {
            let user = message.author.id;
            if let std::collections::hash_map::Entry::Vacant(unknown) = members.entry(user) {
                unknown.insert(api.member(place.guild, user).await?);
            }
            members[&user]
                .as_ref()
                .and_then(|roles| self.take_message(message, place, parent, roles, Entrance::Missed));
        }
        Ok(())
    }

    pub(crate) fn reaction(&self, reaction: wire::Reaction, place: Place, added: bool) -> Option<()> {
        // Without a skin tone or a style.
        let typed = reaction.emoji.name?;
        let emoji = PRAISE.iter().chain(&BLAME).find(|known| typed.starts_with(**known))?;
        let (good, emoji, message, user) =
            (PRAISE.contains(emoji), (*emoji).to_owned(), reaction.message_id, reaction.user_id);
        if added {
            let member =
                reaction.member.filter(|_| reaction.message_author_id.is_none_or(|it| it == self.api().bot))?;
            self.cue(
                place,
                &Caller { user, roles: &member.roles, bot: member.user.bot },
                Cue::Reacted { message, emoji, good },
            )
        } else {
            self.reserve_spare()?.send(Input::Unreacted { user, message, emoji }.into());
            Some(())
        }
    }

    pub(crate) fn audit_entry(&self, entry: wire::AuditEntry, place: Place) -> Option<()> {
        let api = self.api().clone();
        let user = entry.user_id.filter(|user| *user != api.bot && Some(*user) != api.gated_bot)?;
        let (thing, name) = (entry.target_id?.parse().ok()?, entry.changes.iter().find(|it| it.key == "name")?);
        let from = name.old_value.as_str()?.to_owned();
        let cue = match entry.action_type {
            action if UPDATES.contains(&action) => {
                Cue::Renamed { thing, from, to: name.new_value.as_str()?.to_owned() }
            }
            action if DELETES.contains(&action) => Cue::Deleted { thing, name: from },
            _ => return None,
        };
        if user == place.owner {
            return self.cue(place, &Caller { user, roles: &[], bot: false }, cue);
        }
        let intake = self.setup(place.guild).map(|_| self.clone())?;
        tokio::spawn(async move {
            let build = || call(api.rest.routes.guild_member(id(place.guild.0), id(user.0)));
            let member: wire::Member = api.get("member", place.guild.0, build).await.ok()?;
            intake.cue(place, &Caller { user, roles: &member.roles, bot: member.user.bot }, cue)
        });
        Some(())
    }

    fn cue(&self, place: Place, caller: &Caller, cue: Cue) -> Option<()> {
        let operator = self.gate().admit(self.door(place), caller).ok()?;
        self.reserve()?.send(Input::Cue(operator, cue).into());
        Some(())
    }
}

/// A mention that opens or ends the message only calls the bot. One inside it is part of what is said.
fn without_call(text: &str, call: &str) -> String {
    let text = text.trim();
    let text = text.strip_prefix(call).map_or(text, |rest| rest.trim_start_matches([',', ':', ' ']));
    text.strip_suffix(call).unwrap_or(text).trim().replace(call, "Isosceles")
}

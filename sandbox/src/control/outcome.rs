//! How far the bot has got with a command, a click or a message, judged only by what it has posted.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::gateway::intent;
use crate::world::{Body, Id, Interaction, Message, Trigger, World, now_us};

/// A message has no acknowledgement, so this is how long the bot gets to show any sign of having read it.
const MESSAGE_PATIENCE_US: u64 = 3_000_000;
/// How long a copy may trail its finished card. A bot that was restarted has lost the token, and never updates it.
const COPY_PATIENCE_US: u64 = 2_000_000;
/// The agent's button that edits a public reply, and goes on with a card in the cockpit.
const HAND_OVER: &str = "Ask in cockpit";

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Sent,
    Acknowledged,
    /// There is a card or reply, which will change again.
    Answered,
    /// The bot has finished, or needs a click.
    Finished,
    /// A command or click that was not acknowledged in time.
    Missed,
    /// A message that got no answer.
    Ignored,
}

pub struct Outcome<'a> {
    pub stage: Stage,
    pub user: Id,
    /// Where they asked.
    pub channel: Id,
    /// The answer as that person sees it, beginning with what is where they asked.
    pub messages: Vec<&'a Message>,
}

/// `id` is an interaction's, or that of a person's message.
pub fn of(world: &World, id: Id) -> Option<Outcome<'_>> {
    let interaction = world.interactions.get(&id);
    let (user, channel) = match interaction {
        Some(interaction) => (interaction.origin.user, interaction.channel),
        None => world.messages.get(&id).map(|message| (message.author, message.channel))?,
    };
    let mut messages: Vec<_> = caused_by(world, id).collect();
    let is_handing_over = messages.is_empty() && interaction.is_some_and(|click| click.label() == Some(HAND_OVER));
    // A message of the click's own, such as a refusal, is the whole answer: the card is someone else's business.
    if messages.is_empty() || messages.iter().any(|message| message.body.is_unfinished()) {
        messages.extend(interaction.and_then(|click| followed_by(world, click)).unwrap_or_default());
        messages.sort_by_key(|message| message.id);
        messages.dedup_by_key(|message| message.id);
    }
    let is_late = now_us().saturating_sub(id.made_us()) > MESSAGE_PATIENCE_US;
    let is_gone = !messages.is_empty() && messages.iter().all(|message| !message.exists() && !message.body.loading);
    messages.retain(|message| message.exists());
    let is_settled_card = |message: &&Message| {
        let age = now_us().saturating_sub(message.body.at_us);
        message.card_for().is_some() && !message.body.is_unfinished() && age > COPY_PATIENCE_US
    };
    if messages.iter().any(is_settled_card) {
        messages.retain(|message| message.only_for.is_none() || !message.body.is_unfinished());
    }
    let stage = match interaction {
        Some(interaction) if interaction.is_missed() => Stage::Missed,
        Some(interaction) if interaction.ack.is_none() => Stage::Sent,
        Some(interaction) if interaction.modal.is_some() => Stage::Finished,
        Some(interaction) if matches!(interaction.origin.trigger, Trigger::Typing) => Stage::Finished,
        None if messages.is_empty() => {
            let sessions = &world.sessions;
            // A bot that has just come back may look for what it missed.
            let is_just_back =
                sessions.last_identify.is_some_and(|at| at.elapsed() < Duration::from_micros(MESSAGE_PATIENCE_US));
            let may_answer = sessions.awaited || (sessions.any_with(intent::MESSAGES) && (!is_late || is_just_back));
            if may_answer { Stage::Sent } else { Stage::Ignored }
        }
        _ if is_gone => Stage::Finished,
        _ if messages.iter().all(|message| message.body.loading) => Stage::Acknowledged,
        _ if messages.iter().any(|message| message.body.is_unfinished()) => Stage::Answered,
        _ if is_handing_over && !is_late && messages.iter().all(|message| message.channel == channel) => {
            Stage::Answered
        }
        _ => Stage::Finished,
    };
    messages
        .retain(|message| !message.body.loading && (message.only_for == Some(user) || world.can_see(user, message)));
    let (mut messages, mut elsewhere): (Vec<_>, Vec<_>) = messages.into_iter().partition(|it| it.channel == channel);
    if !messages.is_empty() {
        // An interaction's own answer is a copy of its card, and one of the two is enough.
        let has_copy = messages.iter().any(|message| message.origin.is_some());
        elsewhere.retain(|message| !has_copy && message.origin.is_none());
    }
    messages.extend(elsewhere);
    Some(Outcome { stage, user, channel, messages })
}

/// The answer that a clicked message is part of, once the bot has changed any of it.
fn followed_by<'a>(world: &'a World, click: &Interaction) -> Option<Vec<&'a Message>> {
    let clicked = world.messages.get(&click.origin.trigger.message()?)?;
    let others = clicked.cause().into_iter().flat_map(|cause| caused_by(world, cause));
    let mut parts: Vec<_> = others.chain([clicked]).collect();
    let is_touched = |part: &Message| part.deleted_us.unwrap_or(part.body.at_us) >= click.at_us;
    let has_begun = parts.iter().any(|part| is_touched(part) && !is_only_repainted(part, click.at_us));
    parts.retain(|part| {
        let is_beside = (part.channel, part.only_for) == (clicked.channel, clicked.only_for);
        is_touched(part) || (part.exists() && (is_beside || (part.only_for.is_none() && part.body.is_unfinished())))
    });
    has_begun.then_some(parts)
}

/// A bot that has just started draws its cards again as they were, which answers no click.
fn is_only_repainted(message: &Message, since_us: u64) -> bool {
    let mut versions = message.earlier.iter().chain([&message.body]);
    let Some(then) = versions.clone().rfind(|body| body.at_us < since_us) else { return false };
    let is_same = |body: &Body| {
        (&body.content, &body.embeds, &body.components) == (&then.content, &then.embeds, &then.components)
    };
    message.exists() && versions.all(|body| body.at_us < since_us || is_same(body))
}

fn caused_by(world: &World, id: Id) -> impl Iterator<Item = &Message> {
    let later = world.messages.range(id..).map(|(_, message)| message);
    later.filter(move |it| world.is_bot(it.author) && (it.cause() == Some(id) || it.reply_to == Some(id)))
}

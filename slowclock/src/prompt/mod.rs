//! What the model is asked: the messages, and the schema that its answer is held to.

mod background;
mod known;
mod lessons;
mod schema;
#[cfg(test)]
mod tests;
mod text;
mod tool;

use isosceles_proto::{ChannelItem, ChannelKind, Context, Failure, FailureKind, Speaker, Surface, item};
use serde::Serialize;
use serde_json::Value;

use crate::reason::failure;
pub use background::Background;
pub use known::Literals;
use known::{Handles, Map, is_detailed};
use lessons::Lessons;
use text::{clip, estimate_tokens, lines, strip_control_tokens};

/// What a chat template adds to each message.
const TEMPLATE_TOKENS: usize = 6;
const TEXT_CHARS_SHOWN: usize = 40;
const TOPIC_CHARS_SHOWN: usize = 200;
/// A short answer frees its slot soon.
const PUBLIC_TOKENS_MAX: u32 = 250;

#[derive(Debug, PartialEq, Serialize)]
pub struct Message {
    pub role: &'static str,
    pub content: String,
}

#[derive(Debug)]
pub struct Prompt {
    pub messages: Vec<Message>,
    pub schema: Value,
    pub max_tokens: u32,
    pub dropped_items: u32,
}

impl Prompt {
    /// Keeps as many of the first items as leave room for an answer.
    pub fn fit(context: &Context, context_tokens: u32, max_tokens: u32) -> Result<Self, Failure> {
        let literals = Literals::of(context);
        let map = |kept: usize| Map::of(context, kept, &literals);
        let max_tokens = if is_public(context) { max_tokens.min(PUBLIC_TOKENS_MAX) } else { max_tokens };
        let room = (context_tokens - max_tokens.min(context_tokens / 4)) as usize;
        // The start of a long file is worth more than none of it, and leaves room for the items after it.
        let outside = context.items.iter().filter(|item| matches!(item.kind, Some(item::Kind::Outside(_)))).count();
        let bare = tokens(&messages(context, &literals, &map(0), 0));
        let outside_tokens = room.saturating_sub(bare) / 2 / outside.max(1);
        let size = |kept: usize| tokens(&messages(context, &literals, &map(kept), outside_tokens));
        let counts: Vec<_> = (0..=context.items.len()).collect();
        let kept = counts.partition_point(|&kept| size(kept) <= room).checked_sub(1).ok_or_else(too_long)?;

        let map = map(kept);
        let messages = messages(context, &literals, &map, outside_tokens);
        Ok(Self {
            schema: schema::schema(response_types(context), &literals, &map),
            max_tokens: max_tokens.min(context_tokens.saturating_sub(tokens(&messages) as u32)),
            dropped_items: (context.items.len() - kept) as u32,
            messages,
        })
    }
}

/// Whether members can read the answer. A speaker that this version does not know counts as one of them.
pub fn is_public(context: &Context) -> bool {
    context.speaker != i32::from(Speaker::Operator)
}

/// The kinds of answer that the speaker and the surface allow. The schema has `tool` only where there are tools.
pub fn response_types(context: &Context) -> &'static [&'static str] {
    match context.surface() {
        _ if is_public(context) => &["converse", "action"],
        Surface::Scaffold | Surface::Post => &["plan", "clarify", "converse", "tool"],
        Surface::Chat => &["plan", "clarify", "converse", "task", "schedule", "feedback", "tool"],
        Surface::Schedule => &["schedule", "clarify"],
        Surface::Run => &["plan", "converse", "tool"],
    }
}

pub fn too_long() -> Failure {
    let advice = "Ask for less at once, or give the model server a larger context.";
    failure(FailureKind::TooLong, format!("The request is too long for the model's context. {advice}"))
}

fn tokens(messages: &[Message]) -> usize {
    messages.iter().map(|message| estimate_tokens(&message.content) + TEMPLATE_TOKENS).sum()
}

/// The start is the same for every request of a speaker and surface, so that the server can reuse its work on it. The
/// map comes before the fitting examples: right before the request, it lures a small model into copying from it.
fn messages(context: &Context, literals: &Literals, map: &Map, outside_tokens: usize) -> Vec<Message> {
    let Lessons { system, fixed, hints, fitting } = Lessons::pick(context, literals, map);
    let mut messages = vec![Message { role: "system", content: system }];
    for (request, answer) in fixed.iter().chain(&fitting) {
        messages.push(Message { role: "user", content: (*request).to_owned() });
        messages.push(Message { role: "assistant", content: (*answer).to_owned() });
    }
    let (background, notes) = (map.background.text(outside_tokens), lines(notes(literals, map)));
    let request = format!("{background}{notes}Request: {}", strip_control_tokens(&context.text));
    messages.push(Message { role: "user", content: request });
    let name = if context.server.is_empty() { String::new() } else { format!(" {}", context.server) };
    let mut server = [vec![format!("The server{name} has:")], listing(map), hints].concat();
    server.extend((!context.now.is_empty()).then(|| format!("Now: {}", context.now)));
    messages[1 + 2 * fixed.len()].content.insert_str(0, &(lines(server) + "\n"));
    messages
}

fn listing(map: &Map) -> Vec<String> {
    let (listed, unlisted): (Vec<_>, Vec<_>) = map.places.iter().partition(|place| !place.channels.is_empty());
    let mut lines = Vec::new();
    for place in listed {
        let category = if place.category.is_empty() { "no category" } else { place.category };
        let channels = place.channels.iter().copied().map(describe).chain(place.has_more.then(|| "…".to_owned()));
        lines.extend(labelled(&format!("In {category}"), channels));
        lines.extend(place.channels.iter().copied().filter(|channel| is_detailed(channel)).map(detail));
    }
    let unlisted = unlisted.iter().map(|place| place.category.to_owned()).filter(|name| !name.is_empty());
    lines.extend(labelled("Other categories", unlisted));
    lines.extend(labelled("Roles", map.shown.roles.iter().map(|role| (*role).to_owned())));
    let posts = map.posts.iter().map(|post| format!("{} in {} ({})", post.handle, post.channel, start(&post.excerpt)));
    lines.extend(labelled("Your posts, newest first", posts));
    lines
}

/// What code has found in the request.
fn notes(literals: &Literals, map: &Map) -> Vec<String> {
    let Handles { categories, channels, roles } = &map.named;
    let named = [("category", categories), ("channel", channels), ("role", roles), ("post", &map.named_posts)];
    let named = named.into_iter().flat_map(|(kind, names)| names.iter().map(move |name| format!("{kind} {name}")));
    let quotes = (1..).zip(&literals.quotes).map(|(number, quote)| format!("Quote {number}: {}", start(quote)));
    labelled("Exists", named).into_iter().chain(quotes).collect()
}

fn start(text: &str) -> String {
    clip(text, TEXT_CHARS_SHOWN)
}

fn detail(ChannelItem { handle, topic, viewers, .. }: &ChannelItem) -> String {
    let viewers = if viewers.is_empty() { String::new() } else { format!(" (seen only by {viewers})") };
    let topic = if topic.is_empty() { String::new() } else { format!(": {}", clip(topic, TOPIC_CHARS_SHOWN)) };
    format!("- #{handle}{viewers}{topic}")
}

fn labelled(label: &str, names: impl Iterator<Item = String>) -> Option<String> {
    let names: Vec<_> = names.collect();
    (!names.is_empty()).then(|| format!("{label}: {}", names.join(", ")))
}

fn describe(channel: &ChannelItem) -> String {
    let kind = match channel.kind() {
        ChannelKind::Text => "",
        ChannelKind::Voice => " (voice)",
        ChannelKind::Forum => " (forum)",
        ChannelKind::Announcement => " (announcement)",
        ChannelKind::Stage => " (stage)",
    };
    format!("{}{kind}", channel.handle)
}

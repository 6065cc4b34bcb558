//! What the model is asked: the messages, and the schema that its answer is held to.

mod background;
mod kind;
mod known;
mod lessons;
mod pick;
mod route;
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
pub use kind::Kind;
pub use known::Literals;
use known::{Handles, Map, Place, is_detailed};
use lessons::Cues;
pub use pick::Pick;
use text::{clip, estimate_tokens, lines, strip_control_tokens};

/// What a chat template adds to each message.
const TEMPLATE_TOKENS: usize = 6;
const TEXT_CHARS_SHOWN: usize = 40;
const TOPIC_CHARS_SHOWN: usize = 200;
/// Right before the request, a list of names lures a small model into making channels of them.
const EXAMPLES_AFTER_OVERVIEW: usize = 2;
/// A request that touches more categories most likely has a name that they all share, and needs none of their others.
const PLACES_LISTED_WHOLE: usize = 2;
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
    /// Null leaves the answer free.
    pub schema: Value,
    pub max_tokens: u32,
    pub dropped_items: u32,
    pub is_plan: bool,
}

impl Prompt {
    /// The call that writes the answer. It keeps as many of the first items as leave room for one.
    pub fn fit(
        context: &Context,
        pick: impl Into<Pick>,
        context_tokens: u32,
        max_tokens: u32,
    ) -> Result<Self, Failure> {
        let pick @ Pick { kind, .. } = pick.into();
        let literals = Literals::of(context);
        let map = |kept: usize| {
            let mut map = Map::of(context, kept, &literals);
            map.background.narrow(kind);
            if kind == Kind::Create {
                map.forget_kind_words(&context.text);
            }
            map
        };
        let max_tokens = if is_public(context) { max_tokens.min(PUBLIC_TOKENS_MAX) } else { max_tokens };
        let room = (context_tokens - max_tokens.min(context_tokens / 4)) as usize;
        // The start of a long file is worth more than none of it, and leaves room for the items after it.
        let outside = context.items.iter().filter(|item| matches!(item.kind, Some(item::Kind::Outside(_)))).count();
        let bare = tokens(&messages(context, pick, &literals, &map(0), 0));
        let outside_tokens = room.saturating_sub(bare) / 2 / outside.max(1);
        let size = |kept: usize| tokens(&messages(context, pick, &literals, &map(kept), outside_tokens));
        let counts: Vec<_> = (0..=context.items.len()).collect();
        let kept = counts.partition_point(|&kept| size(kept) <= room).checked_sub(1).ok_or_else(too_long)?;

        let map = map(kept);
        let messages = messages(context, pick, &literals, &map, outside_tokens);
        Ok(Self {
            schema: schema::schema(context, kind, &literals, &map),
            max_tokens: max_tokens.min(context_tokens.saturating_sub(tokens(&messages) as u32)),
            dropped_items: (context.items.len() - kept) as u32,
            is_plan: kind.is_plan(),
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

fn messages(context: &Context, pick: Pick, literals: &Literals, map: &Map, outside_tokens: usize) -> Vec<Message> {
    let cues = Cues { text: &context.text, word: pick.word, literals, map };
    let (kind, extras) = lessons::extras(pick.kind, &cues);
    let (mut overview, listing) = listing(context, kind, &cues);
    let early = if kind == Kind::Create { std::mem::take(&mut overview) } else { Vec::new() };
    let mut server = [overview, listing, lessons::hints(context, kind, &cues)].concat();
    let needs_time = match kind {
        // Only a date needs it. Shown what day it is, a model makes a task due today.
        Kind::Task => cues.may_have_date(),
        _ => matches!(kind, Kind::Post | Kind::Schedule | Kind::Talk | Kind::Tool),
    };
    server.extend((needs_time && !context.now.is_empty()).then(|| format!("Now: {}", context.now)));
    let quotes = (1..).zip(&literals.quotes).map(|(number, quote)| format!("Quote {number}: {}", start(quote)));
    let has_target = kind.is_plan() && kind != Kind::Create;
    let found = match kind {
        // A model would make a note of it.
        Kind::Task => None,
        _ if has_target && cues.points_back() => spoken_of(map),
        _ => exists(map, kind != Kind::Create),
    };
    let notes = lines(found.into_iter().chain(quotes.filter(|_| kind.is_plan())).collect());
    let last = [paragraph(server), map.background.text(outside_tokens), notes, request(context)].concat();
    let lesson = lessons::lesson(context, kind);
    let examples = lesson.examples.iter().copied().chain(extras).map(|(request, answer)| (request, answer.to_owned()));
    let mut messages = teach(lesson.system.concat(), examples, last);
    let place = 1 + 2 * lesson.examples.len().saturating_sub(EXAMPLES_AFTER_OVERVIEW);
    messages[place].content.insert_str(0, &paragraph(early));
    messages
}

fn paragraph(entries: Vec<String>) -> String {
    if entries.is_empty() { String::new() } else { lines(entries) + "\n" }
}

fn teach(system: String, examples: impl Iterator<Item = (&'static str, String)>, last: String) -> Vec<Message> {
    let mut messages = vec![Message { role: "system", content: system }];
    for (request, answer) in examples {
        messages.push(Message { role: "user", content: request.to_owned() });
        messages.push(Message { role: "assistant", content: answer });
    }
    messages.push(Message { role: "user", content: last });
    messages
}

fn request(context: &Context) -> String {
    format!("Request: {}", strip_control_tokens(&context.text))
}

/// The part of the server that a kind needs: an overview, which is sorted for the prefix cache, and details.
fn listing(context: &Context, kind: Kind, cues: &Cues) -> (Vec<String>, Vec<String>) {
    let map = cues.map;
    let is_pointed = map.places.iter().any(|place| place.matters);
    let lists_all = match kind {
        Kind::Schedule | Kind::Task | Kind::Feedback | Kind::Tool => return Default::default(),
        Kind::Create => false,
        Kind::Access => !is_pointed && map.named.roles.is_empty(),
        // A role's name may be there by chance, as in "the client channel".
        Kind::Change | Kind::Delete | Kind::Post => !is_pointed,
        Kind::Talk => true,
    };
    let sorted = |label, names: &[&str]| {
        let mut names: Vec<_> = names.iter().map(|name| (*name).to_owned()).collect();
        names.sort();
        labelled(label, names.into_iter())
    };
    let name = if context.server.is_empty() { String::new() } else { format!(" {}", context.server) };
    let mut overview = vec![format!("The server{name} has:")];
    overview.extend(sorted("Categories", &map.shown.categories));
    let needs_roles = match kind {
        Kind::Post => false,
        Kind::Change => !is_pointed || !map.named.roles.is_empty(),
        _ => true,
    };
    overview.extend(sorted("Roles", &map.shown.roles).filter(|_| needs_roles));
    let mut lines: Vec<_> = if kind == Kind::Create && !cues.has_topics() {
        patterns(map)
    } else {
        let places: Vec<_> = map.places.iter().filter(|place| lists_all || place.matters).collect();
        let only_named = !lists_all && places.len() > PLACES_LISTED_WHOLE;
        places.into_iter().flat_map(|place| channels(place, only_named)).collect()
    };
    let posts = map.posts.iter().map(|post| format!("{} in {} ({})", post.handle, post.channel, start(&post.excerpt)));
    lines.extend(labelled("Your posts, newest first", posts).filter(|_| matches!(kind, Kind::Post | Kind::Talk)));
    (overview, lines)
}

/// What is new may be modelled on a category that the request names. Any other channel or topic that a model is shown,
/// such as a new channel's namesake, it copies.
fn patterns(map: &Map) -> Vec<String> {
    let named = &map.named.categories;
    let places = map.places.iter().filter(|it| named.len() <= PLACES_LISTED_WHOLE && named.contains(&it.category));
    places
        .filter_map(|it| labelled(&format!("Already in {}", it.category), it.channels.iter().copied().map(describe)))
        .collect()
}

fn channels(place: &Place, only_named: bool) -> Vec<String> {
    let only_named = only_named && place.channels.iter().any(|channel| channel.named);
    let listed: Vec<_> = place.channels.iter().copied().filter(|channel| channel.named || !only_named).collect();
    if listed.is_empty() {
        return Vec::new();
    }
    let category = if place.category.is_empty() { "no category" } else { place.category };
    let has_more = place.has_more || listed.len() < place.channels.len();
    let names = listed.iter().copied().map(describe).chain(has_more.then(|| "…".to_owned()));
    let details = listed.iter().copied().filter(|channel| is_detailed(channel)).map(detail);
    labelled(&format!("In {category}"), names).into_iter().chain(details).collect()
}

/// What code has found in the request. A category that holds a named channel is mostly named to say which one is meant,
/// and a model that is shown it as a thing of its own changes it too. With `as_place`, it is shown as that channel's.
fn exists(map: &Map, as_place: bool) -> Option<String> {
    let Handles { categories, channels, roles } = &map.named;
    let held: Vec<_> = map.holdings().filter(|_| as_place).collect();
    let categories = categories.iter().filter(|name| held.iter().all(|(_, place)| place != *name));
    let channels = channels.iter().filter(|name| held.iter().all(|(handle, _)| handle != *name));
    let things = (categories.map(|name| format!("category {name}")))
        .chain(held.iter().map(|(name, place)| format!("channel {name} in {place}")))
        .chain(channels.map(|name| format!("channel {name}")))
        .chain(roles.iter().map(|name| format!("role {name}")))
        .chain(map.named_posts.iter().map(|name| format!("post {name}")));
    labelled("Exists", things)
}

/// What "that one" may be, in a request that names nothing: the channels that the operator marked the time before.
fn spoken_of(map: &Map) -> Option<String> {
    let names = known::marked(&map.background.turns.first()?.text).filter(|name| map.shown.channels.contains(name));
    labelled("Exists", names.map(|name| format!("channel {name}")))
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

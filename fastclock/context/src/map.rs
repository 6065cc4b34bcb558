//! The server's parts, by handle. It leaves out the cockpit and what the bot cannot see.

use std::collections::{HashMap, HashSet};

use isosceles_proto::{ChannelItem, Item, PostItem, Section, Speaker, Surface, item};
use isosceles_shared::{Audience, Brief, Channel, Kind, OwnPost, Server, Subject, Words, excerpt};

const POSTS_OFFERED: usize = 5;
const EXCERPT_LENGTH: usize = 60;
const TOPIC_LENGTH: usize = 160;
/// Besides those of the channels that are named.
const TOPICS_OFFERED: usize = 5;

/// The newest few, the newest in each channel that is named, and any whose link is in the text.
pub fn posts(brief: &Brief, words: &Words) -> Vec<Item> {
    let mut channels = HashSet::new();
    let mut item = |(age, post): (usize, &OwnPost)| {
        let channel = brief.server.channels.get(&post.channel).filter(|channel| brief.server.bot_sees(channel))?;
        let named = words.typed(&post.message.to_string());
        let wanted = named | (channels.insert(channel.id) && words.names(&channel.name)) | (age < POSTS_OFFERED);
        let (handle, channel) = (post.handle.clone(), channel.name.handle().to_owned());
        let post = PostItem { handle, channel, excerpt: excerpt(&post.content.text(), EXCERPT_LENGTH) };
        wanted.then_some(Item { named, kind: Some(item::Kind::Post(post)) })
    };
    brief.posts.iter().rev().enumerate().filter_map(&mut item).collect()
}

pub fn sections(brief: &Brief, words: &Words) -> Vec<Item> {
    let (server, cockpit) = (brief.server, brief.cockpit);
    let mut seen: Vec<&Channel> =
        server.channels.values().filter(|channel| Some(channel.id) != cockpit && server.bot_sees(channel)).collect();
    seen.sort_by_key(|channel| (channel.position, channel.id));

    // The first section holds the loose channels. Namesake categories share one, as they share a handle.
    let mut sections = vec![(false, Section::default())];
    let mut index_of = HashMap::from([("", 0)]);
    for category in seen.iter().filter(|channel| channel.kind == Kind::Category) {
        index_of.entry(category.name.key()).or_insert_with(|| {
            let section = Section { category: category.name.handle().to_owned(), channels: Vec::new() };
            sections.push((words.names(&category.name), section));
            sections.len() - 1
        });
    }
    let is_chat = brief.surface == Surface::Chat;
    // Anyone with Manage Channels may have written a topic, so a context that can yield a plan gets only those asked for.
    let topics =
        seen.iter().filter(|_| brief.speaker != Speaker::Operator).map(|it| it.topic.as_deref().unwrap_or_default());
    let telling: Vec<_> = crate::rank(&words.text, topics).into_iter().take(TOPICS_OFFERED).collect();
    for (place, channel) in seen.into_iter().enumerate() {
        let parent = server.parent_of(channel).map_or("", |category| category.name.key());
        let (Some(kind), Some(index)) = (channel.kind.on_bus(), index_of.get(parent)) else { continue };
        let named = words.names(&channel.name);
        let (section_named, section) = &mut sections[*index];
        *section_named |= named;
        let topic = channel.topic.as_ref().filter(|_| is_chat && (named || telling.contains(&place)));
        let viewers = (is_chat && named && !brief.public).then(|| server.viewers(channel));
        section.channels.push(ChannelItem {
            handle: channel.name.handle().to_owned(),
            kind: kind.into(),
            named,
            topic: topic.map_or(String::new(), |topic| excerpt(topic, TOPIC_LENGTH)),
            viewers: viewers
                .filter(|it| !it.everyone || !it.exceptions.is_empty())
                .map_or(String::new(), |it| describe(server, it)),
        });
    }
    sections.retain(|(_, section)| *section != Section::default());
    sections.into_iter().map(|(named, section)| Item { named, kind: Some(item::Kind::Section(section)) }).collect()
}

pub fn roles(server: &Server, words: &Words) -> Vec<Item> {
    let mut roles = server.ranked_roles();
    let mut keys = HashSet::new();
    roles.retain(|role| (!role.managed || words.names(&role.name)) && keys.insert(role.name.key()));
    let item = |role: &isosceles_shared::Role| Item {
        named: words.names(&role.name),
        kind: Some(item::Kind::Role(role.name.handle().to_owned())),
    };
    roles.into_iter().map(item).collect()
}

/// Without ids, which no model sees.
fn describe(server: &Server, mut viewers: Audience) -> String {
    let all = viewers.exceptions.len();
    viewers.exceptions.retain(|subject| matches!(subject, Subject::Role(_)));
    let people = if all > viewers.exceptions.len() { ", with exceptions for single members" } else { "" };
    server.describe(&viewers) + people
}

//! The payload that the model sees: the operator's words, and the server's parts by handle, most relevant first.

mod document;
mod ecosystem;
mod folder;
mod front_matter;
mod library;
mod passages;
mod rank;
mod sources;
#[cfg(test)]
mod sources_tests;
mod terms;

pub use ecosystem::Ecosystem;
pub use library::Library;
pub use rank::{Ranker, rank};
pub use sources::{Finding, Indexer, Sources};

use std::collections::{HashMap, HashSet};

use isosceles_proto::{ChannelItem, Context, Item, Literal, PostItem, Section, Surface, item};
use isosceles_shared::{Brief, Channel, ChannelId, Kind, OwnPost, Server, Words, excerpt, step};

const POSTS_OFFERED: usize = 5;
const EXCERPT_LENGTH: usize = 60;

/// Leaves out the cockpit, what the bot cannot see, and topics, which anyone with Manage Channels may have written.
pub fn assemble(brief: &Brief) -> Context {
    let words = Words::read(brief.text, brief.server);
    let mut items = sections(brief.server, brief.cockpit, &words);
    items.extend(roles(brief.server, &words));
    let at = if brief.surface == Surface::Post { 0 } else { items.len() };
    items.splice(at..at, posts(brief, &words));
    // Stable, so the rest stays in the server's order and prompts differ little from one directive to the next.
    items.sort_by_key(|item| !item.named);
    let literals = words.literals.into_iter().map(|kind| Literal { kind: Some(kind) }).collect();
    let (now, people) = (step::utc(brief.at), words.people.len() as u32);
    Context { text: words.text, literals, items, surface: brief.surface.into(), now, people, ..Context::default() }
}

/// The newest few, the newest in each channel that is named, and any whose link is in the text.
fn posts(brief: &Brief, words: &Words) -> Vec<Item> {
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

fn sections(server: &Server, cockpit: Option<ChannelId>, words: &Words) -> Vec<Item> {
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
    for channel in seen {
        let parent = server.parent_of(channel).map_or("", |category| category.name.key());
        let (Some(kind), Some(index)) = (channel.kind.on_bus(), index_of.get(parent)) else { continue };
        let named = words.names(&channel.name);
        let (section_named, section) = &mut sections[*index];
        *section_named |= named;
        section.channels.push(ChannelItem {
            handle: channel.name.handle().to_owned(),
            kind: kind.into(),
            named,
            ..ChannelItem::default()
        });
    }
    sections.retain(|(_, section)| *section != Section::default());
    sections.into_iter().map(|(named, section)| Item { named, kind: Some(item::Kind::Section(section)) }).collect()
}

fn roles(server: &Server, words: &Words) -> Vec<Item> {
    let mut roles = server.ranked_roles();
    let mut keys = HashSet::new();
    roles.retain(|role| (!role.managed || words.names(&role.name)) && keys.insert(role.name.key()));
    let item = |role: &isosceles_shared::Role| Item {
        named: words.names(&role.name),
        kind: Some(item::Kind::Role(role.name.handle().to_owned())),
    };
    roles.into_iter().map(item).collect()
}

#[cfg(test)]
mod tests {
    use isosceles_shared::sample;

    use super::*;

    fn assemble(server: &Server, cockpit: Option<ChannelId>, text: &str) -> Context {
        super::assemble(&Brief { server, cockpit, text, surface: Surface::Scaffold, at: 0, posts: &[] })
    }

    fn outline(context: &Context) -> Vec<String> {
        let line = |item: &Item| match item.kind.as_ref().unwrap() {
            item::Kind::Role(handle) => format!("@{handle}"),
            item::Kind::Post(post) => post.handle.clone(),
            item::Kind::Section(section) => {
                let channels: Vec<_> = section.channels.iter().map(|channel| channel.handle.as_str()).collect();
                format!("{}: {}", section.category, channels.join(" "))
            }
            other => format!("{other:?}"),
        };
        context.items.iter().map(line).collect()
    }

    #[test]
    fn what_is_named_comes_first_and_namesakes_share_a_handle() {
        let mut server = sample::server();
        for (category, channel) in [("Info", "📜┃rules"), ("🎮 Games", "lfg"), ("Art", "🎨・wip"), ("GAMES", "clips")]
        {
            let parent = server.add(category, Kind::Category, None);
            server.add(channel, Kind::Text, Some(parent));
        }
        server.add_role("Artist");
        server.add_role("🛡️ Mods");
        let context = assemble(&server, None, "one more beside #wip, for mods");
        assert_eq!(outline(&context), ["Art: wip", "@Mods", "Info: rules", "Games: lfg clips", "@Artist"]);
    }

    #[test]
    fn the_cockpit_and_hidden_channels_are_left_out() {
        let mut server = sample::server();
        let [_, cockpit, secret] = ["lobby", "cockpit", "secret"].map(|name| server.add(name, Kind::Text, None));
        server.restrict(secret, &[], false);
        assert_eq!(outline(&assemble(&server, Some(cockpit), "secret cockpit")), [": lobby"]);
    }
}

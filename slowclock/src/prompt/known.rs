//! The names in a context, sorted by what a prompt and an answer can do with them.

use std::collections::{HashMap, HashSet};

use isosceles_proto::{ChannelItem, Context, Item, PostItem, Section, item, literal};
use isosceles_shared::Name;

use super::background::Background;

/// Beyond this many, channels are listed only if the request names them or their category, or the conversation does.
/// The rest cost time to read, and their category's name says enough.
const CHANNELS_LISTED: usize = 24;
/// Also listed, for a word of their names, such as Squad 2 for "the squad vc". What is not listed cannot be answered.
const ALIKE_LISTED: usize = 12;
/// Shorter words are mostly such as "the" and "and".
const TELLING_CHARS: usize = 4;
/// Far more than a directive has room to mention.
const PEOPLE_MAX: u32 = 500;

const KIND_WORDS: [&str; 7] = ["voice", "text", "forum", "stage", "announcement", "voice channels", "text channels"];
const BEFORE_PLACE: [&str; 7] = ["in", "into", "inside", "to", "under", "like", "the"];
const AFTER_PLACE: [&str; 3] = ["category", "section", "needs"];

/// What the operator spelled out.
#[derive(Default)]
pub struct Literals<'a> {
    /// Without repeats.
    pub channels: Vec<&'a str>,
    pub quotes: Vec<&'a str>,
    /// `@everyone`, the one role that is never among the items.
    pub everyone: bool,
}

impl<'a> Literals<'a> {
    pub fn of(context: &'a Context) -> Self {
        let mut literals = Self::default();
        for kind in context.literals.iter().filter_map(|literal| literal.kind.as_ref()) {
            match kind {
                literal::Kind::Channel(name) => literals.channels.push(name),
                literal::Kind::Quote(text) => literals.quotes.push(text),
                literal::Kind::Role(name) if name == "everyone" => literals.everyone = true,
                // If these exist, they are among the items. If not, they are new names like any other.
                literal::Kind::Role(_) | literal::Kind::Category(_) => {}
            }
        }
        tidy(&mut literals.channels);
        literals
    }
}

/// The handles of existing things, without repeats.
#[derive(Default)]
pub struct Handles<'a> {
    pub categories: Vec<&'a str>,
    pub channels: Vec<&'a str>,
    pub roles: Vec<&'a str>,
}

pub struct Place<'a> {
    /// Empty for the channels outside any category.
    pub category: &'a str,
    /// Those that are listed.
    pub channels: Vec<&'a ChannelItem>,
    pub has_more: bool,
    /// Whether the request or the conversation names it, or one of its channels.
    pub matters: bool,
}

/// The part of the server that the model is shown.
#[derive(Default)]
pub struct Map<'a> {
    pub places: Vec<Place<'a>>,
    pub shown: Handles<'a>,
    /// What the request names.
    pub named: Handles<'a>,
    pub posts: Vec<&'a PostItem>,
    /// The handles of the posts that the request links to.
    pub named_posts: Vec<&'a str>,
    pub people: u32,
    /// The `#names` in the conversation, without the `#`.
    pub marked_earlier: Vec<&'a str>,
    pub background: Background<'a>,
}

impl<'a> Map<'a> {
    /// From the context's first `kept` items.
    pub fn of(context: &'a Context, kept: usize, literals: &Literals) -> Self {
        let text = context.text.to_lowercase();
        let items = &context.items[..kept];
        let background = Background::of(items, super::response_types(context).contains(&"tool"));
        let said = background.said().collect::<Vec<_>>().join("\n").to_lowercase();
        let is_mentioned = |channel: &ChannelItem| channel.named || said.contains(&channel.handle.to_lowercase());
        let matters = |channel: &ChannelItem| is_mentioned(channel) || is_detailed(channel);
        let alike = alike(items, &text);
        let marked_earlier = background.said().flat_map(marked).collect();
        let mut map = Self { people: context.people.min(PEOPLE_MAX), marked_earlier, background, ..Self::default() };
        for item in items {
            match &item.kind {
                Some(item::Kind::Section(section)) => {
                    let named = || section.channels.iter().filter(|channel| channel.named);
                    // A section also counts as named for a channel's sake.
                    let is_named = item.named && (named().next().is_none() || names_category(&text, section));
                    let whole = is_named || map.shown.channels.len() + section.channels.len() <= CHANNELS_LISTED;
                    let is_listed = |it: &&ChannelItem| whole || matters(it) || alike.contains(&it.handle.as_str());
                    let channels: Vec<_> = section.channels.iter().filter(is_listed).collect();
                    map.shown.categories.push(&section.category);
                    map.shown.channels.extend(channels.iter().map(|channel| channel.handle.as_str()));
                    map.named.categories.extend(is_named.then_some(section.category.as_str()));
                    map.named.channels.extend(named().map(|channel| channel.handle.as_str()));
                    let has_more = channels.len() < section.channels.len();
                    let matters = is_named || channels.iter().any(|channel| is_mentioned(channel));
                    map.places.push(Place { category: &section.category, channels, has_more, matters });
                }
                Some(item::Kind::Post(post)) => {
                    map.posts.push(post);
                    map.named_posts.extend(item.named.then_some(post.handle.as_str()));
                }
                Some(item::Kind::Role(role)) => {
                    map.shown.roles.push(role);
                    map.named.roles.extend(item.named.then_some(role.as_str()));
                }
                _ => {}
            }
        }
        // `#design` is a channel, even on a server with a category or a role called Design.
        for names in [&mut map.named.categories, &mut map.named.roles] {
            names.retain(|name| !literals.channels.iter().any(|channel| channel.eq_ignore_ascii_case(name)));
        }
        for handles in [&mut map.shown, &mut map.named] {
            [&mut handles.categories, &mut handles.channels, &mut handles.roles].into_iter().for_each(tidy);
        }
        map
    }

    /// In a request to create, "a voice channel" is a kind of channel, even on a server with a category called Voice.
    pub fn forget_kind_words(&mut self, text: &str) {
        let words: Vec<_> = words(text).collect();
        let is_among = |word: &str, list: &[&str]| list.iter().any(|it| it.eq_ignore_ascii_case(word));
        self.named.categories.retain(|name| {
            let first = [name.split(' ').next().unwrap_or(name)];
            let is_place = |pair: &[&str]| {
                (is_among(pair[0], &BEFORE_PLACE) && is_among(pair[1], &first))
                    || (is_among(pair[0], &first) && is_among(pair[1], &AFTER_PLACE))
            };
            !is_among(name, &KIND_WORDS) || words.windows(2).any(is_place)
        });
    }

    /// Such as a text and a voice channel General.
    pub fn names_namesakes_of_two_kinds(&self) -> bool {
        let mut kinds = HashMap::new();
        let mut named = self.places.iter().flat_map(|place| &place.channels).filter(|channel| channel.named);
        named
            .any(|it| kinds.insert(Name::new(&it.handle).key().to_owned(), it.kind).is_some_and(|kind| kind != it.kind))
    }

    /// Each named channel whose category is named too, with that category.
    pub fn holdings(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let places = self.places.iter().filter(|place| self.named.categories.contains(&place.category));
        places.flat_map(|place| {
            place.channels.iter().filter(|it| it.named).map(|it| (it.handle.as_str(), place.category))
        })
    }
}

/// And not only within the name of one of its channels, as Design is in `#design-crit`. `text` is in lower case.
fn names_category(text: &str, section: &Section) -> bool {
    let category = section.category.to_lowercase();
    let handles = section.channels.iter().filter(|it| it.named).map(|it| it.handle.to_lowercase());
    let longer = handles.filter(|handle| handle.len() > category.len());
    longer.fold(text.to_owned(), |text, handle| text.replace(&handle, " ")).contains(&category)
}

/// The handles that share a word with `text`, which is in lower case. If there are many, the word tells nothing.
fn alike<'a>(items: &'a [Item], text: &str) -> Vec<&'a str> {
    let telling: HashSet<_> = words(text).filter(|word| word.chars().count() >= TELLING_CHARS).collect();
    let channels = items.iter().flat_map(|item| match &item.kind {
        Some(item::Kind::Section(section)) => section.channels.as_slice(),
        _ => &[],
    });
    let shares = |handle: &&str| words(&handle.to_lowercase()).any(|word| telling.contains(word));
    let handles: Vec<_> = channels.map(|it| it.handle.as_str()).filter(shares).take(ALIKE_LISTED + 1).collect();
    if handles.len() > ALIKE_LISTED { Vec::new() } else { handles }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn is_detailed(channel: &ChannelItem) -> bool {
    !channel.topic.is_empty() || !channel.viewers.is_empty()
}

pub fn marked(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split_whitespace().map(|word| word.trim_start_matches(['(', '*', '`', '"']));
    words.filter_map(|word| word.strip_prefix('#')).map(|name| name.trim_end_matches(|c| ".,;:!?)*`\"".contains(c)))
}

pub fn tidy(names: &mut Vec<&str>) {
    let mut seen = HashSet::new();
    names.retain(|name| !name.is_empty() && seen.insert(*name));
}

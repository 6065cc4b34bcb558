//! The instructions, and the choice of examples.
//!
//! A small model mostly imitates the last few examples, so those are picked to have the request's shape: how many
//! `#names` it has, and what kinds of existing thing it names. Its words play no part in that.

mod change;
mod content;
mod create;
mod public;
mod talk;

use isosceles_proto::{Context, PERMISSION_NAMES, Speaker, Surface};

use super::background::Background;
use super::known::{Literals, Map};
use super::text::estimate_tokens;

/// For the examples that follow the fixed ones, by the estimate.
const FITTING_TOKENS_MAX: usize = 390;
/// The same for a chat, whose instructions are longer.
const CHAT_FITTING_TOKENS_MAX: usize = 285;

const ROLE: &str = "You tend a Discord server. Answer each request with one line of JSON.";

const TYPES: &str = r#"
response_type is "plan" when told to do something, "clarify" if that is unclear or relies on something that does not exist, and "converse" for questions, what-ifs, remarks and what not to do."#;

const STEPS: &str = r#"
A plan's steps follow the request's order. Each has the keys of one line, where ? is optional:
category (new, or null) or in (a category) or beside (a channel), channels, private?
role, color?
for_each, steps
rename T, to
rename T, replace (empty for a prefix), with
move T, to (a category or null)
topic T, text
slowmode T, seconds
archive T
reorder (channels, categories or roles), in?, first?, last?, alphabetical?
recolor (a role), to
access T, mode (private, public, admit, bar, read_only, lock, unlock, match_category), who?
permissions (a role or everyone), grant?, revoke?
give (a role), to
take (a role), from
delete T, with_channels?
post T, text, pin?
embed or thread T, title, text, pin?
poll T, question, answers, hours?, multiple?
event (its name), in or location, start, minutes?, text?
edit (your post), text
pin or unpin (your post)
T is a channel, {"channel","in"?,"kind"?} for one of several namesakes, {"new":channel just made}, {"category"}, {"role"}, {"all_in":category or null}, {"all":"channels"}, or a list of these.
A new channel is a name, or has name, kind? (voice, forum, announcement, stage), topic?, slowmode?, private?. private and who list roles, or {"like":channel}.
Refer to a new role as {"role":name} and a new category as {"category":name}. Never retype given text: use {"quote":number}, or {"rest":its first words} if it ends the request.
Copy names exactly. Do just what is asked. If the layout is left to you, design a modest one."#;

/// A user's message and the answer to it.
pub type Example = (&'static str, &'static str);

pub const FIXED: &[Example] = &[
    (
        "Request: add #tips to the Sewing category",
        r#"{"response_type":"clarify","question":"There is no Sewing category. Should I create it?"}"#,
    ),
    (
        "Request: for Owls and Foxes, a role each and a private voice room in Camp, plus day-1 to day-8 there",
        r#"{"response_type":"plan","steps":[{"for_each":["Owls","Foxes"],"steps":[{"category":"Camp","channels":[{"name":"{name}","kind":"voice","private":[{"role":"{name}"}]},"day-{1..8}"]}]}]}"#,
    ),
];

pub struct Lessons {
    /// This and the fixed examples depend only on the speaker and the surface.
    pub system: String,
    pub fixed: &'static [Example],
    /// Instructions that only this context calls for.
    pub hints: Vec<String>,
    /// The most fitting comes last.
    pub fitting: Vec<Example>,
}

impl Lessons {
    pub fn pick(context: &Context, literals: &Literals, map: &Map) -> Self {
        let (surface, types) = (context.surface(), super::response_types(context));
        let (system, fixed): (&[&str], &[Example]) = match surface {
            _ if context.speaker() == Speaker::OperatorInPublic => {
                (&[public::SYSTEM, public::FOR_OPERATOR], public::OPERATOR)
            }
            _ if super::is_public(context) => (&[public::SYSTEM, public::FOR_MEMBER], public::MEMBER),
            Surface::Scaffold | Surface::Post => (&[ROLE, TYPES, STEPS], FIXED),
            Surface::Chat => (&[ROLE, STEPS, talk::CHAT], const { &[FIXED[0], talk::RECURRING] }),
            Surface::Schedule => (&[talk::SCHEDULE], talk::SCHEDULES),
            Surface::Run => (&[ROLE, TYPES, STEPS, talk::RUN], &FIXED[1..]),
        };
        let mut lessons =
            Self { system: system.concat(), fixed, hints: hints(&map.background, types), fitting: Vec::new() };
        if types.contains(&"plan") {
            lessons.hints.extend(permissions(literals, map));
            lessons.fitting = around(fitting(literals, map, surface), &map.background, surface);
        }
        lessons
    }
}

/// The keys that only some contexts allow.
fn hints(background: &Background, types: &[&str]) -> Vec<String> {
    let (has_tasks, has_documents) = (!background.tasks.is_empty(), !background.documents.is_empty());
    let hints = [
        (
            "plan",
            background.has_proposed(),
            "To amend what you last proposed, give the whole plan again, with replaces.",
        ),
        ("plan", has_tasks, "A plan may name the task that it advances."),
        (
            "task",
            has_tasks,
            "To update a task, a change has task, status? (open, doing, done, dropped), due?, note?, title?. under names a goal.",
        ),
        ("schedule", !background.schedules.is_empty(), "To end a schedule, answer schedule with only cancel."),
        ("converse", has_documents, "sources lists the documents that an answer draws on, if any."),
        (
            "tool",
            !background.tools.is_empty(),
            "If the request needs a listed tool, response_type is \"tool\", with name and arguments.",
        ),
        (
            "tool",
            background.has_tool_result(),
            "A tool has run. Post or answer from its result, and do not repeat the call.",
        ),
    ];
    hints
        .into_iter()
        .filter(|(kind, applies, _)| *applies && types.contains(kind))
        .map(|(.., hint)| hint.to_owned())
        .collect()
}

fn when(applies: bool, examples: &'static [Example]) -> &'static [Example] {
    if applies { examples } else { &[] }
}

/// Adds examples of using the background. They come last only where the request is most likely about it.
fn around(fitting: Vec<Example>, background: &Background, surface: Surface) -> Vec<Example> {
    let (chat, scaffold) = (surface == Surface::Chat, surface == Surface::Scaffold);
    let may_call = !background.tools.is_empty() && !background.has_tool_result();
    [
        when(may_call && scaffold, talk::TOOL),
        when(chat && !background.tasks.is_empty(), talk::TASK),
        when(chat && !background.turns.is_empty(), talk::FOLLOW_UP),
        when(!background.documents.is_empty(), talk::DOCUMENT),
        &fitting,
        when(background.has_proposed(), talk::REPLACE),
        when(may_call && !scaffold, talk::TOOL),
        when(background.has_tool_result(), talk::TOOL_RESULT),
    ]
    .concat()
}

/// The model does not see the schema, so it is told these names, but only where they may be needed: they are long.
fn permissions(literals: &Literals, map: &Map) -> Option<String> {
    is_about_roles(literals, map).then(|| format!("Permissions: {}", PERMISSION_NAMES.join(" ")))
}

fn is_about_roles(literals: &Literals, map: &Map) -> bool {
    (literals.everyone || !map.named.roles.is_empty()) && literals.channels.is_empty() && map.named.channels.is_empty()
}

/// The examples that follow the fixed ones, the most fitting last. There is room only for the last few.
fn fitting(literals: &Literals, map: &Map, surface: Surface) -> Vec<Example> {
    let chat = surface == Surface::Chat;
    let named = &map.named;
    let [channel, category, role] = [&named.channels, &named.categories, &named.roles].map(|names| !names.is_empty());
    let new_names = literals.channels.iter().filter(|name| !named.channels.contains(name)).count();

    let changes = [
        when(category && !channel, change::CATEGORY),
        when(category && !channel, create::PLAIN_NAME_IN_CATEGORY),
        when(is_about_roles(literals, map), change::ROLE),
        when(channel, change::CHANNEL),
        when(channel && category, change::CHANNEL_AND_CATEGORY),
        when(channel && role, change::CHANNEL_AND_ROLE),
        when(map.has_namesakes, change::NAMESAKE),
        when(map.people > 0, change::PERSON),
    ]
    .concat();
    let quoted = when(!literals.quotes.is_empty(), content::QUOTE);
    let (inside, private) = (when(category, create::IN_CATEGORY), when(role, create::FOR_ROLE));
    let beside = when(channel, create::BESIDE_CHANNEL);
    let tending = match (literals.channels.len(), new_names) {
        (0, _) if changes.is_empty() && chat => talk::NO_NAMES.to_vec(),
        (0, _) if changes.is_empty() => [quoted, create::NO_NAMES].concat(),
        (_, 0) => [private, inside, &changes, quoted].concat(),
        (1, _) => [&changes, quoted, create::ONE_NAME, beside, inside, private].concat(),
        (2, 1) => [&changes, quoted, &create::SEVERAL_NAMES[..2], beside, inside, private].concat(),
        _ => [quoted, private, create::SEVERAL_NAMES, inside].concat(),
    };
    let (into_new, own) = (when(new_names > 0, content::NEW_CHANNEL), when(!map.posts.is_empty(), content::OWN_POST));
    let mut examples = match surface {
        // What only talks about a thing has the shape of what changes it, so one example of that always stays.
        Surface::Chat if new_names == 0 && !changes.is_empty() => {
            let (others, best) = tending.split_at(tending.len() - 1);
            [others, talk::WHAT_IF, when(channel, &content::FORMS[3..]), best].concat()
        }
        Surface::Scaffold | Surface::Chat | Surface::Schedule | Surface::Run => {
            [content::FORMS, own, into_new, &tending].concat()
        }
        Surface::Post => [&tending, content::FORMS, into_new, own, quoted].concat(),
    };

    let tokens_max = if chat { CHAT_FITTING_TOKENS_MAX } else { FITTING_TOKENS_MAX };
    let (mut kept, mut tokens) = (Vec::new(), permissions(literals, map).map_or(0, |line| estimate_tokens(&line)));
    while let Some(example) = examples.pop() {
        if !kept.contains(&example) {
            tokens += estimate_tokens(example.0) + estimate_tokens(example.1);
            if tokens > tokens_max {
                break;
            }
            kept.insert(0, example);
        }
    }
    kept
}

#[cfg(test)]
pub fn all() -> Vec<Example> {
    [&[FIXED], create::ALL, change::ALL, content::ALL].concat().concat()
}

#[cfg(test)]
pub fn conversational() -> Vec<Example> {
    talk::ALL.concat()
}

//! Picks what goes into a context, and in what order. A worker drops from the end what its model has no room for.

use isosceles_proto::item::Kind;
use isosceles_proto::{Context, Document, Item, Literal, ScheduleItem, Speaker, Surface, TaskItem, ToolItem};
use isosceles_shared::{Brief, Name, Words, excerpt};

use crate::{Sources, map, rank};

const CLOSE_TURNS: usize = 2;
const PASSAGES: usize = 3;
/// The first with its opening, and the others by their summaries.
const NEWEST_DOCUMENTS: usize = 4;
const TASKS: usize = 10;
const SCHEDULES: usize = 5;
const ECOSYSTEM_LINES: usize = 6;
const PREFERENCES: usize = 8;
const EXAMPLES: usize = 2;
const TOOLS: usize = 5;
const LINE_LENGTH: usize = 300;

pub fn assemble(brief: &Brief, sources: &Sources) -> Context {
    let words = Words::read(brief.text, brief.server);
    let is_chat = brief.surface == Surface::Chat;
    let writes = is_chat || matches!(brief.surface, Surface::Post | Surface::Run);
    // A follow-up is about what the last turn was about.
    let subject = brief.turns.first().map_or(words.text.clone(), |last| format!("{} {}", words.text, last.text));
    let (named, server) = server(brief, &words);
    let mut turns = brief.turns.iter().cloned().map(Kind::Turn);
    let (found, newest) = if writes { documents(brief, &words, &subject, sources) } else { Default::default() };

    let mut kinds: Vec<_> = turns.by_ref().take(CLOSE_TURNS).collect();
    kinds.extend(brief.outside.iter().cloned().map(Kind::Outside));
    kinds.extend(learnt(brief, &words));
    kinds.extend(if writes { tools(brief, &subject) } else { Vec::new() });
    kinds.extend(found.into_iter().map(Kind::Document));
    kinds.extend(if writes { tasks(brief, &subject) } else { Vec::new() });
    kinds.extend(newest.into_iter().map(Kind::Document));
    kinds.extend(turns);
    kinds.extend(if is_chat || brief.surface == Surface::Schedule { schedules(brief, &subject) } else { Vec::new() });
    let ecosystem =
        if writes { sources.ecosystem.relevant(&subject, brief.public, ECOSYSTEM_LINES) } else { Vec::new() };
    kinds.extend(ecosystem.into_iter().map(Kind::Ecosystem));

    Context {
        items: named
            .into_iter()
            .chain(kinds.into_iter().map(|kind| Item { named: false, kind: Some(kind) }))
            .chain(server)
            .collect(),
        surface: brief.surface.into(),
        speaker: brief.speaker.into(),
        server: if is_chat { brief.server.name.clone() } else { String::new() },
        now: brief.desk.zone.tell(brief.at),
        people: words.people.len() as u32,
        literals: words.literals.into_iter().map(|kind| Literal { kind: Some(kind) }).collect(),
        text: words.text,
    }
}

/// What the words or the last turn name, and the rest. That stays in the server's order, so prompts differ little.
fn server(brief: &Brief, words: &Words) -> (Vec<Item>, Vec<Item>) {
    let mut items = map::sections(brief, words);
    if brief.speaker == Speaker::Operator {
        items.extend(map::roles(brief.server, words));
        let at = if brief.surface == Surface::Post { 0 } else { items.len() };
        items.splice(at..at, map::posts(brief, words));
    }
    let (mut named, mut rest): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| item.named);
    if let Some(last) = brief.turns.first() {
        let last = Words::read(&format!("{} {}", last.text, excerpt(&last.reply, LINE_LENGTH)), brief.server);
        let names = |handle: &String| !handle.is_empty() && last.names(&Name::new(handle));
        named.extend(rest.extract_if(.., |item| match &item.kind {
            Some(Kind::Section(it)) => names(&it.category) || it.channels.iter().any(|channel| names(&channel.handle)),
            Some(Kind::Role(role)) => names(role),
            _ => false,
        }));
    }
    (named, rest)
}

/// Those that match the words, and the newest of the others.
fn documents(brief: &Brief, words: &Words, subject: &str, sources: &Sources) -> (Vec<Document>, Vec<Document>) {
    let search = |query| sources.library.search(query, brief.public, PASSAGES);
    let found = Some(search(&words.text)).filter(|found| !found.is_empty() || subject == words.text);
    let found = found.unwrap_or_else(|| search(subject));
    let mut newest = sources.library.newest(brief.public, NEWEST_DOCUMENTS);
    newest.iter_mut().skip(1).for_each(|document| document.passage.clear());
    newest.retain(|document| found.iter().all(|other| other.handle != document.handle));
    (found, newest)
}

/// At most `most` of them: those that match first, and then the others in their order.
fn best<T>(subject: &str, all: Vec<T>, text: impl Fn(&T) -> &str, most: usize) -> Vec<T> {
    let mut order = if all.len() > most { rank(subject, all.iter().map(text)) } else { Vec::new() };
    order.truncate(most);
    let others: Vec<_> = (0..all.len()).filter(|index| !order.contains(index)).take(most - order.len()).collect();
    let mut all: Vec<_> = all.into_iter().map(Some).collect();
    order.into_iter().chain(others).filter_map(|index| all[index].take()).collect()
}

fn line(brief: &Brief, text: &str) -> String {
    Words::read(&excerpt(text, LINE_LENGTH), brief.server).text
}

fn tasks(brief: &Brief, subject: &str) -> Vec<Kind> {
    let mut open = brief.desk.open_tasks();
    open.retain(|(_, task)| task.public || !brief.public);
    let item = |(number, task): (u32, &isosceles_shared::desk::Task)| {
        Kind::Task(TaskItem { handle: format!("task-{number}"), line: line(brief, &task.line(&brief.desk.zone)) })
    };
    best(subject, open, |(_, task)| &task.title, TASKS).into_iter().map(item).collect()
}

fn schedules(brief: &Brief, subject: &str) -> Vec<Kind> {
    let all = brief.desk.schedules.iter().filter(|_| !brief.public).map(|(number, (schedule, _))| (number, schedule));
    let best = best(subject, all.collect(), |(_, schedule)| &schedule.job.text, SCHEDULES);
    let item = |(number, schedule): (&u32, &isosceles_shared::desk::Schedule)| {
        let line = line(brief, &schedule.line(&brief.desk.zone));
        Kind::Schedule(ScheduleItem { handle: format!("schedule-{number}"), line })
    };
    best.into_iter().map(item).collect()
}

/// Stated preferences, and the most similar requests that got feedback.
fn learnt(brief: &Brief, words: &Words) -> Vec<Kind> {
    if brief.public {
        return Vec::new();
    }
    let preferences = best(&words.text, brief.desk.preferences.values().rev().collect(), |text| text, PREFERENCES);
    let similar =
        rank(&words.text, brief.examples.iter().map(|example| example.text.as_str())).into_iter().take(EXAMPLES);
    let examples = similar.map(|index| Kind::Example(brief.examples[index].clone()));
    preferences.into_iter().map(|text| Kind::Preference(line(brief, text))).chain(examples).collect()
}

fn tools(brief: &Brief, subject: &str) -> Vec<Kind> {
    let all: Vec<_> = brief.tools.iter().flat_map(|registry| registry.tools()).collect();
    let texts: Vec<_> =
        all.iter().map(|tool| format!("{} {}", tool.name, excerpt(&tool.description, LINE_LENGTH))).collect();
    let item = |index: usize| {
        let (tool, description) = (all[index], excerpt(&all[index].description, LINE_LENGTH));
        Kind::Tool(ToolItem {
            name: tool.name.clone(),
            description,
            schema: tool.open_schema().to_string(),
            read_only: tool.read_only,
        })
    };
    rank(subject, texts.iter().map(String::as_str)).into_iter().take(TOOLS).map(item).collect()
}

#[cfg(test)]
mod tests {
    use isosceles_shared::desk::Desk;
    use isosceles_shared::{ChannelId, Kind, Server, sample};

    use isosceles_proto::{Context, Item, Surface, item};
    use isosceles_shared::Brief;

    fn assemble(server: &Server, cockpit: Option<ChannelId>, text: &str) -> Context {
        super::assemble(
            &Brief { cockpit, ..Brief::new(server, &Desk::default(), text, Surface::Scaffold, 0) },
            &Default::default(),
        )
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

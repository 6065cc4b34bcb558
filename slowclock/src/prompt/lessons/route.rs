//! What is taught for the routing call.

use super::{Cues, Example, Extra, choose};

/// The words are verbs. Given a subject such as "access", a model picks it for a mere question about that subject too.
pub const SYSTEM: &str = "Say in one word what a Discord server's owner wants you to do:
answer: they only ask who, what, whether or what if
talk: a remark, story, quoted order, or what not to do
create: add channels, categories or roles, private or not, or design a layout
rename, move, sort, archive, slowmode, topic or change: reorganize, describe or recolour
lock, unlock, hide, grant or revoke: access, permissions, someone's role
delete: remove channels, categories or roles
post or poll: publish something
event: put a date in the calendar
schedule: set or cancel a reminder or later job
task: track their own to-do or goal
feedback: praise, blame or a rule for your future work
tool: needs a listed tool";

const EXAMPLES: &[Example] = &[
    ("Request: each Monday, post a riddle", "schedule"),
    ("Request: note that I must fix the fence", "task"),
    ("Request: too wordy, keep it plain in future", "feedback"),
    ("Exists: channel attic\nRequest: please never remove #attic", "talk"),
    ("Exists: channel vault, role Clerk\nRequest: Clerk should see #vault", "grant"),
    ("Exists: category Office\nNew: #budget\nRequest: could you add #budget to Office?", "create"),
    ("Exists: channel shop\nRequest: how many people can see shop?", "answer"),
    ("Exists: category Barn, channel hens\nRequest: #hens goes on top in Barn", "sort"),
    ("Exists: channel stew\nRequest: delete #stew", "delete"),
    ("Exists: channel porch\nRequest: say \"hello\" in #porch", "post"),
    ("Request: we are a choir of thirty, set us up", "create"),
    ("Exists: channel quests\nRequest: rename #quests to missions", "rename"),
    ("New: #pawns, #blitz\nCommand: /scaffold\nRequest: a Chess section with #pawns and #blitz", "create"),
];

/// Only where there are documents. Without it, a question about a date is taken for a schedule.
const WITH_NOTES: &[Example] = &[("Notes on: Harvest fair\nRequest: when is the fair?", "answer")];

/// Only while a listed tool has yet to run. Without the second, a model goes straight to the post, and makes its facts up.
const WITH_TOOLS: &[Example] = &[
    ("Tools: sea.tide (Gives the tides)\nRequest: when is high tide?", "tool"),
    ("Tools: sea.tide (Gives the tides)\nExists: channel porch\nRequest: post today's tides in #porch", "tool"),
];

const EXTRAS: &[Extra] = &[
    (
        |it| it.looks_like_a_question() && !it.names_nothing(),
        (
            "Exists: channel pier, role Baker\nRequest: can bakers write in #pier, and is it lost once deleted?",
            "answer",
        ),
    ),
    (
        |it| it.begins_with(&["don", "dont", "never", "no"]),
        ("Exists: channel pier\nRequest: don't remove #pier, it is in use", "talk"),
    ),
    (
        |it| it.is_long() && it.has_only_new_channels(),
        (
            "Exists: category Barn, category Office\nNew: #goats, #bills\nRequest: #goats to Barn\n#bills to Office",
            "create",
        ),
    ),
    (
        |it| it.asks_for_a_layout(),
        ("Request: I run a bakery with six staff and am new to this. can you lay out a server for us?", "create"),
    ),
    (
        |it| it.map.background.has_tool_result() && !it.map.named.channels.is_empty(),
        ("Exists: channel porch\nRequest: look up today's tides and post them in #porch", "post"),
    ),
    (
        |it| it.uses(&["put", "same"]) && !it.map.named.categories.is_empty() && it.literals.channels.is_empty(),
        ("Exists: category Office, channel safe\nRequest: put 🔑-keys in office, hidden like safe", "create"),
    ),
    (
        |it| it.uses(&["slowmode"]),
        ("Exists: channel chat\nRequest: chat is too fast, give it a slowmode of 15s", "slowmode"),
    ),
    (
        |it| it.has_topics() && it.literals.channels.len() <= it.map.named.channels.len(),
        ("Exists: channel porch\nRequest: the topic of #porch should be: Wipe your feet. No dogs", "topic"),
    ),
    (
        |it| it.uses(&["archive"]),
        ("Exists: category Archive, channel sleds\nRequest: #sleds is dead, so archive it", "archive"),
    ),
    (|it| it.uses(&["lock"]), ("Exists: category Barn\nRequest: lock all of Barn, reading is fine", "lock")),
    (
        |it| it.uses(&["called", "named"]) && it.names_nothing() && !it.is_long() && !it.looks_like_a_question(),
        ("Request: category called Attic, nothing in it for now", "create"),
    ),
    (|it| it.uses(&["reminder"]), ("Request: stop the reminder about the goats", "schedule")),
    (|it| it.is_recurring(), ("Exists: channel porch\nRequest: Sundays at 8:15, post a riddle in #porch", "schedule")),
    (|it| it.uses(&["event"]), ("Request: create a Quiz event at the pub, tomorrow at noon", "event")),
    (
        |it| it.uses(&["event"]),
        ("Exists: channel Porch\nRequest: schedule an event, Open Mic, in Porch on Friday at 19:00", "event"),
    ),
    (
        |it| it.uses(&["if"]) && it.uses(&["what", "would", "will"]),
        ("Exists: category Barn\nRequest: what happens to the channels if I delete Barn?", "answer"),
    ),
];

/// Those that every request gets, and then those that its context and its words call for.
pub fn examples(cues: &Cues) -> Vec<Example> {
    let background = &cues.map.background;
    let may_call = !background.tools.is_empty() && !background.has_tool_result();
    let groups = [(true, EXAMPLES), (background.topic().is_some(), WITH_NOTES), (may_call, WITH_TOOLS)];
    let fitting = groups.into_iter().filter(|(fits, _)| *fits).flat_map(|(_, examples)| examples);
    fitting.copied().chain(choose(EXTRAS, cues)).collect()
}

//! What is taught for the routing call. Owners mostly give a reason or a wish in place of a verb, and so do the examples.

use super::{Cues, Example, Extra, choose};

pub const SYSTEM: &str =
    "A Discord server's owner writes to you. Name what they want done, in any language, whatever reasons they give:
add or create: new channels, categories or roles, or a layout
rename, move, sort, archive, topic, slowmode or change: alter what exists
lock or permissions: who may post or see, or has a role
delete: remove channels, categories or roles
post, poll or event: publish one
remind or schedule: set or cancel a reminder or a later job
task: track their own to-do or goal
feedback: praise, blame or a rule for your future work
question: they only want to know something
nothing: a remark, a quoted order, or what not to do
tool: needs a listed tool";

/// Where it is unsure, a small model says one of the last words here.
const EXAMPLES: &[Example] = &[
    ("Request: each Monday, post a riddle", "schedule"),
    ("Request: anota: arreglar la valla", "task"),
    ("Request: too wordy, keep it plain in future", "feedback"),
    ("Exists: channel attic\nRequest: please never remove #attic", "nothing"),
    ("Exists: channel vault, role Clerk\nRequest: Clerk should see #vault", "permissions"),
    ("Exists: category Office\nRequest: we have grown a lot, Office lacks a 💰-budget", "add"),
    ("Exists: channel shop\nRequest: how many people can see shop?", "question"),
    ("Exists: channel stew\nRequest: nobody cooks any more, #stew can go", "delete"),
    ("Exists: channel pier\nRequest: too many fights in #pier, no more messages there", "lock"),
    ("Exists: category Cellar, channel cider\nRequest: #cider would be better off in Cellar", "move"),
    ("Exists: channel porch\nRequest: let #porch know that the gate is fixed", "post"),
    ("Exists: channel chat\nRequest: chat is too fast, 15s between messages", "slowmode"),
    ("Request: I run a choir of thirty and am new to this. can you set us up?", "create"),
    ("Exists: channel porch\nRequest: the blurb of #porch is stale, it should say: No dogs", "topic"),
    ("Request: stop the reminder about the goats", "remind"),
    ("Exists: category Barn\nRequest: what if I deleted Barn?", "question"),
    ("Exists: channel sleds\nRequest: winter is over, so archive #sleds", "archive"),
    ("Request: schedule a Quiz event at the pub, Friday at noon", "event"),
    ("Exists: category Office, channel safe\nRequest: put 🔑-keys in Office, hidden like safe", "add"),
    ("Exists: channel quests\nRequest: #quests is now missions", "rename"),
    (
        "New: #pawns, #blitz\nCommand: /scaffold\nRequest: a Chess section with #pawns and #blitz, only for players",
        "create",
    ),
];

/// Without it, a question about a date is taken for a schedule.
const WITH_NOTES: &[Example] = &[("Notes on: Harvest fair\nRequest: when is the fair?", "question")];

/// Without the second, a model goes straight to the post, and makes its facts up.
const WITH_TOOLS: &[Example] = &[
    ("Tools: sea.tide (Gives the tides)\nRequest: when is high tide?", "tool"),
    ("Tools: sea.tide (Gives the tides)\nExists: channel porch\nRequest: post today's tides in #porch", "tool"),
    ("Tools: dock.lift (Raises the bridge)\nRequest: a ship is waiting, the bridge has to go up", "tool"),
];

const EXTRAS: &[Extra] = &[
    (
        |it| it.map.background.has_tool_result() && !it.map.named.channels.is_empty(),
        ("Exists: channel porch\nRequest: look up today's tides and post them in #porch", "post"),
    ),
    (|it| it.is_recurring(), ("Exists: channel porch\nRequest: Sundays at 8:15, post a riddle in #porch", "schedule")),
];

/// Those that every request gets, and then those that its context calls for.
pub fn examples(cues: &Cues) -> Vec<Example> {
    let background = &cues.map.background;
    let may_call = !background.tools.is_empty() && !background.has_tool_result();
    let groups = [(true, EXAMPLES), (background.topic().is_some(), WITH_NOTES), (may_call, WITH_TOOLS)];
    let fitting = groups.into_iter().filter(|(fits, _)| *fits).flat_map(|(_, examples)| examples);
    fitting.copied().chain(choose(EXTRAS, cues)).collect()
}

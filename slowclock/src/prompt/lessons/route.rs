//! What is taught for the routing call.

use crate::prompt::Kind::{self, Access, Change, Create, Delete, Feedback, Post, Schedule, Talk, Task, Tool};

pub const SYSTEM: &str = "Sort a Discord server owner's requests by kind:
create: add new channels, categories or roles, or design a layout
rename, move or change: also sort, archive, or set a topic, slowmode or colour
access: lock or open what exists, set permissions, give someone a role
delete: remove channels, categories or roles
post: publish a message, embed, poll, thread or event
schedule: set or cancel a reminder or a later job
task: track their own to-do or goal
feedback: praise, blame or a rule for your future work
talk: a question, what-if, remark, quoted order, or what not to do
tool: needs a listed tool";

pub const EXAMPLES: &[(&str, Kind)] = &[
    ("Request: each Monday, post a riddle", Schedule),
    ("Request: schedule a Quiz event for 3 May", Post),
    ("Request: note that I must fix the fence", Task),
    ("Request: too wordy, keep it plain in future", Feedback),
    ("Exists: channel attic\nRequest: please never remove #attic", Talk),
    ("Exists: channel vault, role Clerk\nRequest: Clerk should see #vault", Access),
    ("Exists: category Office\nNew: #budget\nRequest: could you add #budget to Office?", Create),
    ("Exists: channel shop\nRequest: how many people can see shop?", Talk),
    ("Exists: channel stew\nRequest: delete #stew", Delete),
    ("Exists: channel porch\nRequest: say \"hello\" in #porch", Post),
    ("Request: we are a choir of thirty, set us up", Create),
    ("Exists: channel quests\nRequest: rename #quests to missions", Change),
    ("New: #pawns, #blitz\nCommand: /scaffold\nRequest: a Chess section with #pawns and #blitz", Create),
];

/// Only where there are documents. Without it, a question about a date is taken for a schedule.
pub const WITH_NOTES: (&str, Kind) = ("Notes on: Harvest fair\nRequest: when is the fair?", Talk);

/// Only while a listed tool has yet to run. Without the second, a model goes straight to the post, and makes its facts up.
pub const WITH_TOOLS: &[(&str, Kind)] = &[
    ("Tools: sea.tide (Gives the tides)\nRequest: when is high tide?", Tool),
    ("Tools: sea.tide (Gives the tides)\nExists: channel porch\nRequest: post today's tides in #porch", Tool),
];

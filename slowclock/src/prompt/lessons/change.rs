//! What is taught for changing or deleting what exists.

use super::{Extra, Lesson, OTHER_STEPS, TARGETS};

pub const CHANGE: Lesson = Lesson {
    system: &[
        r#"You reorganize a Discord server. Answer with one line of JSON, and do just what is asked. Steps:
rename T, to
rename T, replace (empty for a prefix), with
move T, to (a category, {"category":a new one} or null)
topic T, text (or {"quote":number})
slowmode T, seconds or minutes or hours
archive T
reorder (a category's name, categories or roles), first?, last?, alphabetical?
recolor (a role), to"#,
        TARGETS,
        OTHER_STEPS,
    ],
    examples: &[
        ("Exists: channel kites\nRequest: move #kites", r#"{"question":"To which category?"}"#),
        (
            "Exists: channel kites\nRequest: I am tired of the name #kites",
            r#"{"question":"What should it be called?"}"#,
        ),
        ("Exists: channel apes in Zoo\nRequest: put apes last in Zoo", r#"[{"reorder":"Zoo","last":["apes"]}]"#),
        ("Exists: channel chat\nRequest: slow chat to 5 minutes", r#"[{"slowmode":"chat","minutes":5}]"#),
        ("Exists: category Barn\nRequest: Barn is now Stable", r#"[{"rename":{"category":"Barn"},"to":"Stable"}]"#),
        (
            "Exists: category Cellar, channel cider, channel stew\nRequest: move #cider to Cellar and archive #stew",
            r#"[{"move":"cider","to":"Cellar"},{"archive":"stew"}]"#,
        ),
        ("Exists: channel quests\nRequest: rename #quests to missions", r#"[{"rename":"quests","to":"missions"}]"#),
    ],
};

/// The routing call can take this for a lock or a delete, and each kind can answer with any step.
const ARCHIVE: Extra = (
    |it| it.uses(&["archive"]),
    ("Exists: channel sleds\nRequest: winter is over, so archive #sleds", r#"[{"archive":"sleds"}]"#),
);

pub const EXTRAS: &[Extra] = &[
    (
        |it| it.uses(&["sort"]),
        (
            "Exists: channel apes in Zoo, channel owls in Zoo, channel yaks in Zoo\nRequest: in Zoo, owls, then yaks, then apes",
            r#"[{"reorder":"Zoo","first":["owls","yaks","apes"]}]"#,
        ),
    ),
    (
        |it| it.map.holdings().next().is_some(),
        (
            "Exists: channel chat in Rowing\nRequest: call Rowing's chat oars",
            r#"[{"rename":{"channel":"chat","in":"Rowing"},"to":"oars"}]"#,
        ),
    ),
    (
        |it| it.map.names_namesakes_of_two_kinds() && it.uses(&["voice", "vc", "text"]),
        (
            "Exists: channel chat, channel Chat\nRequest: the voice chat should be called Dock",
            r#"[{"rename":{"channel":"Chat","kind":"voice"},"to":"Dock"}]"#,
        ),
    ),
    (
        |it| it.uses(&["move"]) && !it.map.named.categories.is_empty(),
        (
            "Exists: category Cellar, channel cider\nRequest: move #cider down to Cellar, and keep all else as it is",
            r#"[{"move":"cider","to":"Cellar"}]"#,
        ),
    ),
    (
        |it| it.uses(&["slowmode"]) && it.map.holdings().next().is_none(),
        (
            "Exists: channel pier\nRequest: #pier is too fast, give it a slowmode of 15s",
            r#"[{"slowmode":"pier","seconds":15}]"#,
        ),
    ),
    (
        |it| it.uses(&["slowmode"]) && it.map.holdings().next().is_some(),
        (
            "Exists: channel chat in Rowing\nRequest: Rowing's chat is too fast, give it a slowmode of 15s",
            r#"[{"slowmode":{"channel":"chat","in":"Rowing"},"seconds":15}]"#,
        ),
    ),
    (
        |it| it.has_topics(),
        (
            "Exists: channel porch\nRequest: the blurb of #porch is stale, it should say: No dogs",
            r#"[{"topic":"porch","text":"No dogs"}]"#,
        ),
    ),
    (
        |it| it.has_topics() && !it.literals.quotes.is_empty(),
        (
            "Exists: channel depot\nQuote 1: Open at six\nRequest: make the topic of depot \"Open at six\"",
            r#"[{"topic":"depot","text":{"quote":1}}]"#,
        ),
    ),
    (
        |it| it.uses(&["prefix", "suffix"]) && it.names_nothing() && !it.uses(&["add", "give"]),
        (
            "Request: no channel should have the tmp- prefix",
            r#"[{"rename":{"all":"channels"},"replace":"tmp-","with":""}]"#,
        ),
    ),
    ARCHIVE,
    (
        |it| it.uses(&["sort"]),
        ("Exists: category Barn, role Barn\nRequest: sort Barn by name", r#"[{"reorder":"Barn","alphabetical":true}]"#),
    ),
];

pub const ACCESS: Lesson = Lesson {
    system: &[
        r#"You decide who may do what on a Discord server. Answer with one line of JSON, and do just what is asked. Steps:
access T, mode, who? (roles)
mode is private (only who see it), admit (who too), bar (not who), public, read_only, lock, unlock or match_category
permissions (a role or everyone), grant?, revoke?
give (a role), to
take (a role), from"#,
        TARGETS,
        OTHER_STEPS,
    ],
    examples: &[
        ("Exists: role Baker\nRequest: make me and @person1 Bakers", r#"[{"give":"Baker","to":["me","@person1"]}]"#),
        (
            "Exists: category Zoo\nRequest: make all of Zoo read-only",
            r#"[{"access":{"all_in":"Zoo"},"mode":"read_only"}]"#,
        ),
        (
            "Exists: channel chat in Rowing, channel pier\nRequest: lock Rowing's chat and #pier",
            r#"[{"access":[{"channel":"chat","in":"Rowing"},"pier"],"mode":"lock"}]"#,
        ),
        (
            "Exists: channel pier, role Baker\nRequest: Bakers have no business in #pier any more",
            r#"[{"access":"pier","mode":"bar","who":["Baker"]}]"#,
        ),
        (
            "Exists: channel vault, role Clerk\nRequest: Clerk should also see #vault",
            r#"[{"access":"vault","mode":"admit","who":["Clerk"]}]"#,
        ),
    ],
};

pub const ACCESS_EXTRAS: &[Extra] = &[
    (
        |it| it.map.named.channels.len() > 1,
        (
            "Exists: channel chat in Rowing, channel pier, channel quay\nRequest: lock chat in rowing, pier and quay",
            r#"[{"access":[{"channel":"chat","in":"Rowing"},"pier","quay"],"mode":"lock"}]"#,
        ),
    ),
    // The routing call says so for deleting a role, too.
    (
        |it| it.word == "revoke" && it.map.named.channels.is_empty() && it.map.people == 0,
        ("Exists: role Jester\nRequest: remove the Jester role for good", r#"[{"delete":{"role":"Jester"}}]"#),
    ),
    ARCHIVE,
];

pub const DELETE: Lesson = Lesson {
    system: &[
        "You delete things on a Discord server. Answer with one line of JSON, and delete only what is named. Step:
delete T, with_channels (for a category: whether its channels go too)",
        TARGETS,
        OTHER_STEPS,
    ],
    examples: &[
        (
            "Exists: category Fair\nRequest: delete Fair along with its channels",
            r#"[{"delete":{"category":"Fair"},"with_channels":true}]"#,
        ),
        (
            "Exists: category Office, channel fax\nRequest: #fax can go, and Office needs #budget",
            r##"[{"delete":"fax"},{"in":"Office","channels":["#budget"]}]"##,
        ),
        ("Exists: role Jester\nRequest: remove the Jester role", r#"[{"delete":{"role":"Jester"}}]"#),
        ("Exists: channel quay, channel pier\nRequest: drop quay and pier", r#"[{"delete":["quay","pier"]}]"#),
        ("Exists: channel leftovers\nRequest: delete #leftovers", r#"[{"delete":"leftovers"}]"#),
    ],
};

pub const DELETE_EXTRAS: &[Extra] = &[
    // Left to guess, a model lists the whole server.
    (
        |it| it.names_nothing() && !it.points_back(),
        (
            "The server has:\nCategories: Attic, Zoo\nIn Attic: sleds, trunks\nIn Zoo: apes\n\nRequest: clear out the junk",
            r#"{"question":"Which channels should go?"}"#,
        ),
    ),
    ARCHIVE,
];

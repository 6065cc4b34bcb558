//! What is taught for making something new.

use super::{Example, Extra, Lesson};

/// Its last line is `OTHER_STEPS` without the steps that it teaches itself.
pub const CREATE: Lesson = Lesson {
    system: &[r#"You create Discord channels, categories and roles. Answer with one line of JSON. Steps:
a category (new or existing) as key, with a list of its channels
channels, for those in no category
roles
for_each, steps
A channel is a plain string. Add (voice), (forum), (announcement) or (stage) for those kinds.
Only if asked: a channel with topic, slowmode or private, a role with color, a category with private.
private lists roles, {"role":a new one} or {"like":channel}.
A new heading is a new category. Copy names exactly. Add and skip nothing.
Other steps, if asked: rename, move, access, delete, post, embed."#],
    examples: &[
        (
            "Exists: category Office, role Chief\nRequest: a Clerk role, and budget in Office, only for them and Chief",
            r#"[{"roles":["Clerk"]},{"Office":[{"name":"budget","private":[{"role":"Clerk"},"Chief"]}]}]"#,
        ),
        (
            "Request: Owls and Foxes each get day-1 to day-8",
            r#"[{"for_each":["Owls","Foxes"],"steps":[{"{name}":["day-{1..8}"]}]}]"#,
        ),
        ("Request: design a choir area", r#"[{"Choir":["news","scores","Rehearsal (voice)"]}]"#),
        (
            "Request: 🍎 Orchard with #plums, Yard with #hens and a voice channel Shed",
            r##"[{"🍎 Orchard":["#plums"],"Yard":["#hens","Shed (voice)"]}]"##,
        ),
        (
            "Exists: category Kitchen\nRequest: put #waffles and #tea in Kitchen",
            r##"[{"Kitchen":["#waffles","#tea"]}]"##,
        ),
        ("Request: I want #sketches", r##"[{"channels":["#sketches"]}]"##),
        (
            "Exists: channel rides\nRequest: a festival area for Moonrise: #lineup, #rides, #festival, #lost-found, #camping",
            r##"[{"Moonrise Festival":["#lineup","#rides","#festival","#lost-found","#camping"]}]"##,
        ),
    ],
};

pub const EXTRAS: &[Extra] = &[
    // With nothing to copy from the request, a model copies the example nearest to it, or the server.
    (
        |it| {
            it.literals.channels.is_empty()
                && it.names_nothing()
                && !it.is_long()
                && !it.uses(&["called", "named", "role", "voice"])
        },
        ("Request: we need room to plan the village fete", r#"[{"Village Fete":["stalls","volunteers","raffle"]}]"#),
    ),
    // Shown a forum, a model makes one of a plain `#name`.
    (
        |it| it.map.named.categories.len() == 1 && !it.is_long() && !it.literals.channels.is_empty(),
        (
            "Already in Kitchen: soups, bread\n\nExists: category Kitchen\nRequest: the kitchen needs a #stews channel",
            r##"[{"Kitchen":["#stews"]}]"##,
        ),
    ),
    (
        |it| it.map.named.categories.len() == 1 && !it.is_long() && it.literals.channels.is_empty(),
        (
            "Already in Kitchen: soups, bread\n\nExists: category Kitchen\nRequest: a forum called Recipe Swap for the kitchen",
            r#"[{"Kitchen":["Recipe Swap (forum)"]}]"#,
        ),
    ),
    (
        |it| it.map.named.categories.len() > 1 && !it.is_long(),
        (
            "Exists: category Cellar, category Kitchen\nRequest: Cellar and Kitchen need a #stock and an #orders",
            r##"[{"Cellar":["#stock","#orders"],"Kitchen":["#stock","#orders"]}]"##,
        ),
    ),
    // After short examples, a model stops at the first category of a long request.
    (
        |it| it.is_long() && !it.has_topics(),
        (
            "Exists: category Cellar, category Office\nRequest: the farm is growing, so please add\nBarn\n- #goats\n- \
             notices (announcement channel)\n- a voice channel, Hayloft\nPond: #ducks #reeds\n#jam goes to Cellar, \
             #bills to Office\nand a 🐑 Shepherd role",
            r##"[{"Barn":["#goats","notices (announcement)","Hayloft (voice)"],"Pond":["#ducks","#reeds"],"Cellar":["#jam"],"Office":["#bills"]},{"roles":["🐑 Shepherd"]}]"##,
        ),
    ),
    (
        |it| it.is_long() && it.asks_for_a_layout(),
        (
            "Request: I run a bakery with six staff and am new to this. can you lay out a server for us?",
            r#"[{"Shop":["news","orders","rota"],"Kitchen":["recipes","supplies","Break Room (voice)"]}]"#,
        ),
    ),
    (
        |it| it.text.contains(['├', '└']),
        (
            "Request: like this:\nFIELDS\n├─ wheat\n└─ barley\nMILL\n├─ flour\n└─ Loft (voice)\nSHOP\n└─ prices",
            r#"[{"FIELDS":["wheat","barley"],"MILL":["flour","Loft (voice)"],"SHOP":["prices"]}]"#,
        ),
    ),
    (
        |it| !it.is_long() && it.has_topics(),
        ("Request: Orchard with plums (topic: Ripe)", r#"[{"Orchard":[{"name":"plums","topic":"Ripe"}]}]"#),
    ),
    (
        |it| it.is_long() && it.has_topics(),
        (
            "Request: with these topics\nOrchard\n- #plums: When to pick\n- #cider: Pressing days\n- #wasps: Nests, and what to do",
            r##"[{"Orchard":[{"name":"#plums","topic":"When to pick"},{"name":"#cider","topic":"Pressing days"},{"name":"#wasps","topic":"Nests, and what to do"}]}]"##,
        ),
    ),
    (
        |it| it.has_series(),
        (
            "Request: a Course category with syllabus and unit-3 to unit-11",
            r#"[{"Course":["syllabus","unit-{3..11}"]}]"#,
        ),
    ),
    (
        |it| it.uses(&["each", "every", "per"]) && !it.has_privacy() && it.map.named.categories.is_empty(),
        (
            "Request: a category per choir (Altos, Tenors, Basses), each with #scores and a voice channel Practice",
            r##"[{"for_each":["Altos","Tenors","Basses"],"steps":[{"{name}":["#scores","Practice (voice)"]}]}]"##,
        ),
    ),
    (
        |it| it.uses(&["role"]) && !it.has_privacy() && !it.is_long(),
        ("Request: add the roles 🐑 Shepherd and 🐝 Beekeeper", r#"[{"roles":["🐑 Shepherd","🐝 Beekeeper"]}]"#),
    ),
    (
        |it| it.has_privacy() && it.map.named.categories.is_empty(),
        (
            "Request: a Barn category with #goats that only a new Vet role sees, and a 🐑 Shepherd role too",
            r##"[{"roles":["Vet","🐑 Shepherd"]},{"Barn":["#goats"],"private":[{"role":"Vet"}]}]"##,
        ),
    ),
    (
        |it| {
            it.has_privacy()
                && it.literals.channels.len() == 1
                && it.map.named.categories.is_empty()
                && !it.uses(&["category"])
        },
        (
            "Request: a Vet role, and #goats that only they see",
            r##"[{"channels":[{"name":"#goats","private":[{"role":"Vet"}]}]}]"##,
        ),
    ),
    (
        |it| it.has_privacy() && !it.map.named.categories.is_empty(),
        (
            "Exists: category Office, role Chief\nRequest: Office needs a private #wages, for chiefs and a new Clerk role",
            r##"[{"Office":[{"name":"#wages","private":["Chief",{"role":"Clerk"}]}]}]"##,
        ),
    ),
    (
        |it| {
            it.uses(&["private", "hidden", "access"]) && it.uses(&["same", "like"]) && !it.map.named.channels.is_empty()
        },
        (
            "Exists: category Office, channel safe\nRequest: #keys for Office, hidden like #safe",
            r##"[{"Office":[{"name":"#keys","private":[{"like":"safe"}]}]}]"##,
        ),
    ),
    (
        |it| it.has_privacy() && it.uses(&["each", "per", "own"]),
        (
            "Request: regatta! roles Crew Oak, Crew Ash, Crew Elm, and a Boats category with boat-oak, boat-ash, boat-elm, each for its own crew only",
            r#"[{"for_each":["Oak","Ash","Elm"],"steps":[{"Boats":[{"name":"boat-{name}","private":[{"role":"Crew {name}"}]}]}]}]"#,
        ),
    ),
    (
        |it| it.uses(&["embed"]),
        (
            "Request: add #ferry, with an embed on the hourly boats",
            r##"[{"channels":["#ferry"]},{"embed":{"new":"ferry"},"title":"Timetable","text":"Boats leave every hour."}]"##,
        ),
    ),
];

pub const AMENDMENT: Example = (
    "Conversation so far:\n- They said: a Pond category with #frogs and #reeds\n- You proposed (not done yet): create \
     category Pond; create #frogs in Pond; create #reeds in Pond\nRequest: rather name that Lake",
    r##"{"steps":[{"Lake":["#frogs","#reeds"]}],"replaces":true}"##,
);

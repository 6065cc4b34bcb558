//! What is taught for making something new.

use super::{Example, Extra, Lesson};

pub const CREATE: Lesson = Lesson {
    system: &[r#"You create Discord channels, categories and roles. Answer with one line of JSON. Steps:
category (a new one), channels, private?
in (an existing category, or null) or beside (a channel), channels
role, color?
for_each, steps
A channel is "name", "name (voice, forum, announcement or stage)", or has name, topic?, slowmode?, private?.
private, only if asked, lists roles, {"role":a new one} or {"like":channel}.
A new heading is a new category. Copy names exactly. Add and skip nothing.
Other steps, if asked: rename, move, access, delete, post, embed."#],
    examples: &[
        (
            "Exists: category Office, role Chief\nRequest: a Clerk role, and budget in Office, only for them and Chief",
            r#"[{"role":"Clerk"},{"in":"Office","channels":[{"name":"budget","private":[{"role":"Clerk"},"Chief"]}]}]"#,
        ),
        (
            "Request: Owls and Foxes each get day-1 to day-8",
            r#"[{"for_each":["Owls","Foxes"],"steps":[{"category":"{name}","channels":["day-{1..8}"]}]}]"#,
        ),
        ("Request: design a choir area", r#"[{"category":"Choir","channels":["news","scores","Rehearsal (voice)"]}]"#),
        (
            "Request: 🍎 Orchard with plums (topic: Ripe), Yard with #hens and a voice channel Shed",
            r##"[{"category":"🍎 Orchard","channels":[{"name":"plums","topic":"Ripe"}]},{"category":"Yard","channels":["#hens","Shed (voice)"]}]"##,
        ),
        (
            "Exists: category Kitchen\nRequest: put #waffles and #tea in Kitchen",
            r##"[{"in":"Kitchen","channels":["#waffles","#tea"]}]"##,
        ),
        ("Request: I want #sketches", r##"[{"in":null,"channels":["#sketches"]}]"##),
        (
            "Exists: channel rides\nRequest: a festival area for Moonrise with #lineup, #rides, #festival, #lost-found",
            r##"[{"category":"Moonrise","channels":["#lineup","#rides","#festival","#lost-found"]}]"##,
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
        (
            "Request: we need room to plan the village fete",
            r#"[{"category":"Village Fete","channels":["stalls","volunteers","raffle"]}]"#,
        ),
    ),
    (
        |it| it.map.named.categories.len() == 1 && !it.is_long(),
        (
            "In Kitchen: soups, bread\n\nExists: category Kitchen\nRequest: a forum called Recipe Swap for the kitchen",
            r#"[{"in":"Kitchen","channels":["Recipe Swap (forum)"]}]"#,
        ),
    ),
    (
        |it| it.map.named.categories.len() > 1 && !it.is_long(),
        (
            "Exists: category Cellar, category Kitchen\nRequest: Cellar and Kitchen need a #stock and an #orders",
            r##"[{"in":"Cellar","channels":["#stock","#orders"]},{"in":"Kitchen","channels":["#stock","#orders"]}]"##,
        ),
    ),
    // After short examples, a model stops at the first category of a long request.
    (
        |it| it.is_long() && !it.has_topics(),
        (
            "Exists: category Cellar, category Office\nRequest: the farm is growing, so please add\nBarn\n- #goats\n- \
             notices (announcement channel)\n- a voice channel, Hayloft\nPond: #ducks #reeds\n#jam goes to Cellar, \
             #bills to Office\nand a 🐑 Shepherd role",
            r##"[{"category":"Barn","channels":["#goats","notices (announcement)","Hayloft (voice)"]},{"category":"Pond","channels":["#ducks","#reeds"]},{"in":"Cellar","channels":["#jam"]},{"in":"Office","channels":["#bills"]},{"role":"🐑 Shepherd"}]"##,
        ),
    ),
    (
        |it| it.text.contains(['├', '└']),
        (
            "Request: like this:\nFIELDS\n├─ wheat\n└─ barley\nMILL\n├─ flour\n└─ Loft (voice)\nSHOP\n└─ prices",
            r#"[{"category":"FIELDS","channels":["wheat","barley"]},{"category":"MILL","channels":["flour","Loft (voice)"]},{"category":"SHOP","channels":["prices"]}]"#,
        ),
    ),
    (
        |it| it.is_long() && it.has_topics(),
        (
            "Request: with these topics\nOrchard\n- #plums: When to pick\n- #cider: Pressing days\n- #wasps: Nests, and what to do",
            r##"[{"category":"Orchard","channels":[{"name":"#plums","topic":"When to pick"},{"name":"#cider","topic":"Pressing days"},{"name":"#wasps","topic":"Nests, and what to do"}]}]"##,
        ),
    ),
    (
        |it| it.has_series(),
        (
            "Request: a Course category with syllabus and unit-3 to unit-11",
            r#"[{"category":"Course","channels":["syllabus","unit-{3..11}"]}]"#,
        ),
    ),
    (
        |it| it.uses(&["each", "every", "per"]) && !it.has_privacy() && it.map.named.categories.is_empty(),
        (
            "Request: a category per choir (Altos, Tenors, Basses), each with #scores and a voice channel Practice",
            r##"[{"for_each":["Altos","Tenors","Basses"],"steps":[{"category":"{name}","channels":["#scores","Practice (voice)"]}]}]"##,
        ),
    ),
    (
        |it| it.uses(&["role"]) && !it.has_privacy() && !it.is_long(),
        ("Request: add the roles 🐑 Shepherd and 🐝 Beekeeper", r#"[{"role":"🐑 Shepherd"},{"role":"🐝 Beekeeper"}]"#),
    ),
    (
        |it| it.has_privacy() && it.map.named.categories.is_empty(),
        (
            "Request: a Barn category with #goats that only a new Vet role sees, and a 🐑 Shepherd role too",
            r##"[{"role":"Vet"},{"role":"🐑 Shepherd"},{"category":"Barn","channels":["#goats"],"private":[{"role":"Vet"}]}]"##,
        ),
    ),
    (
        |it| it.has_privacy() && !it.map.named.categories.is_empty(),
        (
            "Exists: category Office, role Chief\nRequest: Office needs a private #wages, for chiefs and a new Clerk role",
            r##"[{"in":"Office","channels":[{"name":"#wages","private":["Chief",{"role":"Clerk"}]}]}]"##,
        ),
    ),
    (
        |it| {
            it.uses(&["private", "hidden", "access"]) && it.uses(&["same", "like"]) && !it.map.named.channels.is_empty()
        },
        (
            "Exists: category Office, channel safe\nRequest: #keys for Office, hidden like #safe",
            r##"[{"in":"Office","channels":[{"name":"#keys","private":[{"like":"safe"}]}]}]"##,
        ),
    ),
    (
        |it| it.has_privacy() && it.uses(&["each", "per", "own"]),
        (
            "Request: a Boats category with kayak and canoe, each seen only by its own new role, Kayak or Canoe",
            r#"[{"category":"Boats","channels":[{"name":"kayak","private":[{"role":"Kayak"}]},{"name":"canoe","private":[{"role":"Canoe"}]}]}]"#,
        ),
    ),
    (
        |it| it.uses(&["embed"]),
        (
            "Request: add #ferry, with an embed on the hourly boats",
            r##"[{"in":null,"channels":["#ferry"]},{"embed":{"new":"ferry"},"title":"Timetable","text":"Boats leave every hour."}]"##,
        ),
    ),
];

pub const AMENDMENT: Example = (
    "Conversation so far:\n- They said: a Pond category with #frogs and #reeds\n- You proposed (not done yet): create \
     category Pond; create #frogs in Pond; create #reeds in Pond\nRequest: rather name that Lake",
    r##"{"steps":[{"category":"Lake","channels":["#frogs","#reeds"]}],"replaces":true}"##,
);

//! What is taught for making something new.

use super::{Example, Lesson};

pub const CREATE: Lesson = Lesson {
    system: &[
        r#"You create channels, categories and roles on a Discord server. Answer with one line of JSON. Steps:
category (a new one, or null) or in (an existing one) or beside (a channel), channels, private?
role, color?
for_each, steps
A channel is "name", "name (voice, forum, announcement or stage)", or has name, topic?, slowmode?, private?.
private, only if asked, lists roles, {"role":a new one} or {"like":channel}.
Copy names exactly. Add and skip nothing."#,
        super::OTHER_STEPS,
    ],
    examples: &[
        (
            "Exists: category Office, role Chief\nRequest: a Clerk role, and budget in Office, only for them and Chief",
            r#"{"steps":[{"role":"Clerk"},{"in":"Office","channels":[{"name":"budget","private":[{"role":"Clerk"},"Chief"]}]}]}"#,
        ),
        (
            "Request: Owls and Foxes each get day-1 to day-8",
            r#"{"steps":[{"for_each":["Owls","Foxes"],"steps":[{"category":"{name}","channels":["day-{1..8}"]}]}]}"#,
        ),
        (
            "Request: design a choir area",
            r#"{"steps":[{"category":"Choir","channels":["news","scores","Rehearsal (voice)"]}]}"#,
        ),
        (
            "Request: 🍎 Orchard with plums (topic: Ripe), Yard with #hens and a voice channel Shed",
            r##"{"steps":[{"category":"🍎 Orchard","channels":[{"name":"plums","topic":"Ripe"}]},{"category":"Yard","channels":["#hens","Shed (voice)"]}]}"##,
        ),
        (
            "Exists: category Kitchen\nRequest: put #waffles and #tea in Kitchen",
            r##"{"steps":[{"in":"Kitchen","channels":["#waffles","#tea"]}]}"##,
        ),
        ("Request: I want #sketches", r##"{"steps":[{"category":null,"channels":["#sketches"]}]}"##),
        (
            "Exists: channel rides\nRequest: a festival area for Moonrise with #lineup, #rides, #festival, #lost-found",
            r##"{"steps":[{"category":"Moonrise","channels":["#lineup","#rides","#festival","#lost-found"]}]}"##,
        ),
    ],
};

pub const TOPICS: Example = (
    "Request: Orchard, with topics\n#plums: When to pick\n#cider: Pressing days",
    r##"{"steps":[{"category":"Orchard","channels":[{"name":"#plums","topic":"When to pick"},{"name":"#cider","topic":"Pressing days"}]}]}"##,
);

pub const OUTLINE: Example = (
    "Exists: category Cellar, category Office\nRequest: the farm is growing, so please add\nBarn\n- #goats\n- \
     notices (announcement channel)\n- a voice channel, Hayloft\nPond: #ducks #reeds\n#jam goes to Cellar, #bills to \
     Office\nand a 🐑 Shepherd role",
    r##"{"steps":[{"category":"Barn","channels":["#goats","notices (announcement)","Hayloft (voice)"]},{"category":"Pond","channels":["#ducks","#reeds"]},{"in":"Cellar","channels":["#jam"]},{"in":"Office","channels":["#bills"]},{"role":"🐑 Shepherd"}]}"##,
);

pub const AMENDMENT: Example = (
    "Conversation so far:\n- They said: a Pond category with #frogs and #reeds\n- You proposed (not done yet): create \
     category Pond; create #frogs in Pond; create #reeds in Pond\nRequest: rather name that Lake",
    r##"{"steps":[{"category":"Lake","channels":["#frogs","#reeds"]}],"replaces":true}"##,
);

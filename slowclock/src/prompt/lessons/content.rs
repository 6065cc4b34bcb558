//! What is taught for publishing something.

use super::{Extra, Lesson};

pub const POST: Lesson = Lesson {
    system: &[
        r#"You publish on a Discord server. Answer with one line of JSON, and do just what is asked. Steps:
post C, text, pin?
embed or thread C, title, text, pin?
poll C, question, answers, hours?, multiple?
event (its name), in or location, start, minutes?, text?
edit (your post), text
pin or unpin (your post)
C is a channel, {"channel","in"} for one of several namesakes, or {"new":channel just made}.
Leave out a key with ? unless asked.
text is your own (just the facts, in as few words as will do), {"quote":number}, or {"rest":first words} for given text that ends the request."#,
        super::OTHER_STEPS,
    ],
    examples: &[
        (
            "Exists: channel Porch\nRequest: a Quiz event in Porch, 3 May 2031 at 7pm UTC",
            r#"[{"event":"Quiz","in":"Porch","start":"2031-05-03T19:00Z"}]"#,
        ),
        (
            "Exists: channel ferry\nRequest: write an embed for #ferry on the hourly boats",
            r#"[{"embed":"ferry","title":"Timetable","text":"Boats leave every hour."}]"#,
        ),
        (
            "Exists: channel outings\nRequest: ask #outings to vote: lake or forest?",
            r#"[{"poll":"outings","question":"Lake or forest?","answers":["Lake","Forest"]}]"#,
        ),
        (
            "Exists: channel porch\nRequest: tell #porch: The gate is fixed, thanks for waiting",
            r#"[{"post":"porch","text":{"rest":"The gate"}}]"#,
        ),
        (
            "Exists: channel depot\nQuote 1: Doors open at six\nRequest: post \"Doors open at six\" in #depot",
            r#"[{"post":"depot","text":{"quote":1}}]"#,
        ),
    ],
};

pub const EXTRAS: &[Extra] = &[
    // Left to itself, a model pads the facts with thanks and promises that nobody gave it.
    (
        |it| it.literals.quotes.is_empty() && it.is_long() && !it.text.contains('\n'),
        (
            "Exists: channel depot\nRequest: write a friendly announcement embed for #depot. spring timetable, new stop at the mill, fares down 5%, no boats on the 3rd",
            r#"[{"embed":"depot","title":"Spring timetable","text":"We now stop at the mill, and fares are down 5%! No boats run on the 3rd."}]"#,
        ),
    ),
    // After examples of given text, a model points at words where it should write its own.
    (
        |it| it.literals.quotes.is_empty() && it.map.background.has_sources(),
        (
            "Documents:\n- hives.md (Hives): We moved the bees uphill, since the meadow floods.\nExists: channel porch\n\
         Request: sum up the bee news in #porch",
            r#"{"steps":[{"post":"porch","text":"The bees now live uphill, safe from floods."}],"sources":["hives.md"]}"#,
        ),
    ),
];

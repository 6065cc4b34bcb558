//! What is taught for schedules and tasks.

use super::{Extra, Lesson};

pub const SCHEDULE: Lesson = Lesson {
    system: &[
        r#"You keep the schedules of a Discord server. Answer with one line of JSON: when, and either remind (words to show) or direct (something for you to do then). If no time or nothing to do is given, ask a question.
when is {"in":"90 minutes"}, {"every":"6 hours"}, {"at":"17:00"}, or on or every with a day and, if given, at.
A day is a day of the week, today, tomorrow, a date such as 2031-05-03, a day of the month such as 15, or last. every also takes day (daily), weekday (Monday to Friday) or a list of days.
Never work out a date. Copy the request's own words, without its time."#,
    ],
    examples: &[
        (
            "Schedules:\n- schedule-90: every day: stretch\nRequest: stop the stretching one",
            r#"{"cancel":"schedule-90"}"#,
        ),
        ("Request: remind me about the rent", r#"{"question":"When should I remind you?"}"#),
        (
            "Request: each Monday at 9am post a riddle in #lobby",
            r#"{"when":{"every":"monday","at":"09:00"},"direct":"post a riddle in #lobby"}"#,
        ),
        ("Request: nudge me at noon about the kettle", r#"{"when":{"at":"12:00"},"remind":"the kettle"}"#),
        ("Request: cada día a las 7: regar", r#"{"when":{"every":"day","at":"07:00"},"remind":"regar"}"#),
        ("Request: lock the arcade in two hours", r#"{"when":{"in":"2 hours"},"direct":"lock the arcade"}"#),
        (
            "Request: remind me on Sunday at 6pm to feed the goats",
            r#"{"when":{"on":"sunday","at":"18:00"},"remind":"feed the goats"}"#,
        ),
    ],
};

pub const SCHEDULE_EXTRAS: &[Extra] = &[
    (
        |it| it.is_recurring() || (it.uses(&["every", "each"]) && !it.has_ordinal()),
        (
            "Request: Sundays at 8:15, unlock the arcade",
            r#"{"when":{"every":"sunday","at":"08:15"},"direct":"unlock the arcade"}"#,
        ),
    ),
    (
        |it| it.has_ordinal(),
        ("Request: on the 20th, remind me to pay the vet", r#"{"when":{"on":20},"remind":"pay the vet"}"#),
    ),
    (
        |it| it.has_ordinal() && it.uses(&["every", "each", "monthly"]),
        ("Request: each 5th of the month, remind me of the rent", r#"{"when":{"every":5},"remind":"the rent"}"#),
    ),
];

pub const TASK: Lesson = Lesson {
    system: &[
        r#"You keep your operator's to-do list. Answer with one line of JSON. add lists the titles of new tasks. For anything more, use changes, where each has:
new (a title), goal?, due?, note?, under? (a listed goal)
or task (a listed one), status? (open, doing, done, dropped), due?, note?, title?, under?
due is {"in":"3 days"}, or on (today, tomorrow, a day), with at?."#,
    ],
    examples: &[
        (
            "Tasks:\n- task-90: Paint the shed (open)\nRequest: the shed is painted",
            r#"{"changes":[{"task":"task-90","status":"done"}]}"#,
        ),
        ("Request: our aim is a bigger choir", r#"{"changes":[{"new":"A bigger choir","goal":true}]}"#),
        ("Request: I must fix the fence by Friday", r#"{"changes":[{"new":"Fix the fence","due":{"on":"friday"}}]}"#),
        ("Request: note down: buy seeds, oil the gate", r#"{"add":["Buy seeds","Oil the gate"]}"#),
        ("Request: for my list: I still have to ring the vet", r#"{"add":["Ring the vet"]}"#),
    ],
};

pub const TASK_EXTRAS: &[Extra] = &[(
    |it| it.text.trim().contains('\n'),
    ("Request: keep track of\n- paint the shed\n- order hay", r#"{"add":["Paint the shed","Order hay"]}"#),
)];

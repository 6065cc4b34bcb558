//! The slash commands, as Discord is told of them.

use fastclock_core::DIRECTIVE_LENGTH_MAX;
use isosceles_shared::desk::TaskStatus;
use serde_json::{Value, json};

const STRING: u8 = 3;
const INTEGER: u8 = 4;
const BOOLEAN: u8 = 5;
const CHANNEL: u8 = 7;
const ROLE: u8 = 8;
const ATTACHMENT: u8 = 11;

/// Everyone is offered them, since Discord cannot limit a command to a role for us. The gate decides.
pub fn definitions() -> Value {
    let request = |description| with(option("request", STRING, description), "max_length", json!(DIRECTIVE_LENGTH_MAX));
    let required = |option| with(option, "required", json!(true));
    let channel =
        |name, types: &[u8], description| with(option(name, CHANNEL, description), "channel_types", json!(types));
    let number = |name, description| with(option(name, INTEGER, description), "min_value", json!(1));
    let suggested = |name, description| with(option(name, STRING, description), "autocomplete", json!(true));
    let one_of = |name, words: &[&str], description| {
        let choices = words.iter().map(|word| json!({ "name": word, "value": word })).collect();
        with(option(name, STRING, description), "choices", choices)
    };
    Value::from_iter([
        command(
            "ask",
            "Ask or tell the bot something. Only you see the answer here",
            &[
                required(with(request("In your own words"), "name", json!("question"))),
                option("file", ATTACHMENT, "A text file for it to read (operators only)"),
            ],
        ),
        command(
            "task",
            "List, add or change goals and tasks",
            &[
                option("title", STRING, "Of a new task, or a new title for the one with that number"),
                number("number", "The task to show or change"),
                one_of("status", &TaskStatus::ALL.map(TaskStatus::word), "Where it stands"),
                option("due", STRING, "Such as friday, 2027-03-01 17:00, in 3 days, or none"),
                option("note", STRING, "Added to its notes"),
                option("goal", BOOLEAN, "Whether the new one is a goal"),
                with(number("under", "The number of the goal that it serves, or 0 for none"), "min_value", json!(0)),
                option("public", BOOLEAN, "Whether answers to members may draw on it"),
                number("directive", "The number of a directive that advanced it"),
            ],
        ),
        command(
            "schedule",
            "List, add or cancel reminders and scheduled directives",
            &[
                request("For the model, such as: every Friday at 17:00 post this week's devlogs in #news"),
                option("when", STRING, "With no model: tomorrow 9:00, in 2 hours, every friday 17:00, every 1st"),
                option("remind", STRING, "What to remind you of"),
                option("do", STRING, "A directive for each run"),
                channel("post_in", &[0, 5, 15], "The one channel where a run may post with no click"),
                number("cancel", "The number of a schedule to cancel"),
                suggested("zone", "Sets the server's time zone, such as Europe/Berlin"),
            ],
        ),
        command(
            "autonomy",
            "Whether small, reversible plans from chat wait for Apply",
            &[one_of("mode", &["ask", "act"], "ask: they wait. act: they run at once")],
        ),
        command(
            "tools",
            "List the tools, with their class and health",
            &[option("search", STRING, "Only those with these words")],
        ),
        command(
            "tool",
            "Call a tool, with no model",
            &[required(suggested("name", "The tool")), suggested("arguments", "A JSON object")],
        ),
        command(
            "feedback",
            "Tell the bot how it did",
            &[
                required(one_of("rating", &["good", "bad"], "How it did")),
                option("note", STRING, "What was right, or what you wanted"),
                number("directive", "Its number. Leave out for the model's last answer"),
            ],
        ),
        command("competence", "How well each model has done here", &[]),
        command(
            "memory",
            "List or forget the preferences and examples that the bot has learnt",
            &[number("forget", "The number of a preference"), number("forget_example", "The number of an example")],
        ),
        command(
            "scaffold",
            "Create, reorganize, lock or delete, from a description",
            &[required(request("For example: a Music category with #jams, #gear and a voice channel"))],
        ),
        command(
            "post",
            "Post a message, embed, thread, poll or event. With no words, it opens a box to write in",
            &[
                request("For the model, such as: poll in #random, lunch: ramen or tacos"),
                channel("channel", &[0, 2, 5, 13, 15], "Where to post. Leave out for this channel"),
                option("text", STRING, "Posted word for word, with no model"),
                option("file", ATTACHMENT, "A text file, posted word for word"),
            ],
        ),
        command(
            "apply",
            "Preview and apply a blueprint. With no file, it opens a box to paste in",
            &[
                option("outline", STRING, "A short blueprint"),
                option("file", ATTACHMENT, "YAML from /export, JSON, a server template or an outline"),
                option("prune", BOOLEAN, "Archive the channels that it leaves out"),
            ],
        ),
        command("export", "Get the server as a blueprint", &[]),
        command(
            "undo",
            "Undo a directive",
            &[option("directive", STRING, "Its number. Leave out for the last that changed anything")],
        ),
        command("history", "List the newest directives", &[]),
        command(
            "why",
            "Who asked for a channel, role or post, and who approved",
            &[required(option("thing", STRING, "A #channel, a @role or a message link"))],
        ),
        command(
            "access",
            "Who can see a channel, or what a role can see",
            &[required(option("thing", STRING, "A #channel or a @role"))],
        ),
        command("approvals", "List what waits for a click", &[]),
        command("status", "Show both clocks, the broker, the model and the queue", &[]),
        command(
            "setup",
            "Pick or create the operator role and the cockpit (server owner only)",
            &[
                option("role", ROLE, "Whose holders may direct the bot. Leave out to create one"),
                channel("cockpit", &[0], "A private text channel for the bot's reports. Leave out to create one"),
            ],
        ),
    ])
}

fn command(name: &str, description: &str, options: &[Value]) -> Value {
    let in_servers = [0];
    let command = json!({ "name": name, "type": 1, "description": description, "contexts": in_servers });
    // Discord leaves an empty list out of what it sends back.
    if options.is_empty() { command } else { with(command, "options", json!(options)) }
}

fn option(name: &str, kind: u8, description: &str) -> Value {
    json!({ "name": name, "type": kind, "description": description })
}

fn with(mut object: Value, key: &str, value: Value) -> Value {
    object[key] = value;
    object
}

/// Whether Discord has exactly our commands. It adds fields of its own, and lists commands in any order.
pub fn are_current(registered: &[Value]) -> bool {
    let definitions = definitions();
    let ours = definitions.as_array().map_or(&[][..], Vec::as_slice);
    ours.len() == registered.len() && ours.iter().all(|command| registered.iter().any(|theirs| covers(theirs, command)))
}

fn covers(theirs: &Value, ours: &Value) -> bool {
    match (theirs, ours) {
        (_, Value::Object(fields)) => fields.iter().all(|(key, value)| covers(&theirs[key], value)),
        (Value::Array(theirs), Value::Array(ours)) => {
            theirs.len() == ours.len() && theirs.iter().zip(ours).all(|(theirs, ours)| covers(theirs, ours))
        }
        _ => theirs == ours,
    }
}

//! Instructions, examples, the whole server and the request.

use isosceles_proto::{ChannelItem, Context, Failure, item};

use super::schema::schema;
use crate::prompt::{Background, Message, Prompt, is_public, response_types};

const INSTRUCTIONS: &str = include_str!("instructions.txt");
const OUTSIDE_TOKENS: usize = 1000;
/// Answers list every action in full, so they get more room than ours.
const ROOM_FACTOR: u32 = 2;
const EXAMPLES: [(&str, &str); 8] = [
    (
        "make a Pottery category with #glazes and a voice channel Wheel Room",
        r#"{"route":"act","actions":[{"type":"create_category","name":"Pottery"},{"type":"create_channel","name":"glazes","kind":"text","category":"Pottery"},{"type":"create_channel","name":"Wheel Room","kind":"voice","category":"Pottery"}],"reply":""}"#,
    ),
    (
        "rename #kiln to firing and delete #clay-old",
        r#"{"route":"act","actions":[{"type":"rename_channel","channel":"kiln","new_name":"firing"},{"type":"delete_channel","channel":"clay-old"}],"reply":""}"#,
    ),
    (
        "add a Tutor role and a #grading channel in Classes that only they see",
        r#"{"route":"act","actions":[{"type":"create_role","name":"Tutor"},{"type":"create_channel","name":"grading","kind":"text","category":"Classes","private_to":["Tutor"]}],"reply":""}"#,
    ),
    (
        "tell #studio-news that we are closed on Sunday",
        r#"{"route":"act","actions":[{"type":"send_message","channel":"studio-news","text":"We are closed on Sunday."}],"reply":""}"#,
    ),
    ("move #glazes", r#"{"route":"clarify","actions":[],"reply":"Which category should #glazes go to?"}"#),
    (
        "can a deleted channel be brought back?",
        r#"{"route":"converse","actions":[],"reply":"No, its messages are gone for good. Archiving keeps them."}"#,
    ),
    (
        "note that I have to order more clay",
        r#"{"route":"task","actions":[{"type":"add_task","title":"Order more clay"}],"reply":""}"#,
    ),
    (
        "too many channels last time, keep it smaller",
        r#"{"route":"feedback","actions":[{"type":"record_feedback","verdict":"bad","preference":"Make fewer channels."}],"reply":""}"#,
    ),
];
const PUBLIC_EXAMPLE: (&str, &str) = ("make me a channel", r#"{"route":"action","actions":[],"reply":""}"#);

/// Nothing is dropped: a server that cannot take it all refuses the call.
pub fn prompt(context: &Context, _context_tokens: u32, max_tokens: u32) -> Result<Prompt, Failure> {
    let background = Background::of(&context.items, response_types(context).contains(&"tool"));
    let routes = response_types(context).iter().map(|&kind| if kind == "plan" { "act" } else { kind });
    let routes: Vec<_> = routes.filter(|route| *route != "tool" || !background.tools.is_empty()).collect();
    let fits = |answer: &str| routes.iter().any(|route| answer.starts_with(&format!(r#"{{"route":"{route}""#)));

    let mut messages = vec![Message { role: "system", content: INSTRUCTIONS.to_owned() }];
    for (request, answer) in EXAMPLES.into_iter().chain([PUBLIC_EXAMPLE]).filter(|(_, answer)| fits(answer)) {
        messages.push(Message { role: "user", content: format!("Request: {request}") });
        messages.push(Message { role: "assistant", content: answer.to_owned() });
    }
    let speaker = if is_public(context) { "a member" } else { "an operator" };
    let (server, background) = (server(context), background.text(OUTSIDE_TOKENS));
    let content = format!("{server}Now: {}\nSpeaker: {speaker}\n{background}Request: {}", context.now, context.text);
    messages.push(Message { role: "user", content });
    Ok(Prompt {
        messages,
        schema: schema(&routes),
        max_tokens: max_tokens.saturating_mul(ROOM_FACTOR),
        dropped_items: 0,
        is_plan: true,
    })
}

/// Sorted, since a context puts what the request names first, and that would cost the baseline its prefix cache.
fn server(context: &Context) -> String {
    let (mut sections, mut roles) = (Vec::new(), Vec::new());
    for kind in context.items.iter().filter_map(|item| item.kind.as_ref()) {
        match kind {
            item::Kind::Section(section) => {
                let category = if section.category.is_empty() { "No category" } else { &section.category };
                let channels: Vec<_> = section.channels.iter().map(channel).collect();
                sections.push(format!("{category}: {}\n", channels.join(", ")));
            }
            item::Kind::Role(role) => roles.push(role.as_str()),
            _ => {}
        }
    }
    sections.sort();
    roles.sort();
    format!("The server's channels:\n{}Roles: {}\n", sections.concat(), roles.join(", "))
}

fn channel(channel: &ChannelItem) -> String {
    let kind = format!("{:?}", channel.kind()).to_lowercase();
    let details =
        [("", if kind == "text" { "" } else { &kind }), ("topic: ", &channel.topic), ("seen by ", &channel.viewers)];
    let details = details.iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!(" ({label}{text})"));
    channel.handle.clone() + &details.collect::<String>()
}

//! Messages as a person sees them.

use serde_json::{Value, json};

use crate::markdown::Reader;
use crate::wire;
use crate::world::{BOT_NAME, Body, Id, Message, World};

/// A message's present version, both as the bot sent it and as plain text.
pub fn message(world: &World, viewer: Id, message: &Message) -> Value {
    let command = (message.origin.as_ref())
        .and_then(|origin| Some(json!({"name": origin.trigger.command()?, "by": world.user_name(origin.user)})));
    let reactions = message
        .tally()
        .into_iter()
        .map(|(emoji, users)| json!({"emoji": emoji, "count": users.len(), "mine": users.contains(&viewer)}));
    let mut view = json!({
        "id": message.id, "channel_id": message.channel, "posted_us": message.id.made_us(),
        "channel": world.channel(message.channel).map(|(_, channel)| &channel.name),
        "author": world.user_name(message.author), "by_bot": world.is_automated(message.author),
        "ephemeral": message.only_for.is_some(),
        "only_for": message.only_for.and_then(|id| world.user_name(id)), "deleted_us": message.deleted_us,
        "cause": message.cause(), "nonce": message.nonce_text(), "command": command,
        "pinned": message.pinned_us.is_some(), "reply_to": message.reply_to,
        "reactions": reactions.collect::<Value>(),
    });
    wire::extend(&mut view, version(&Reader { world, viewer }, &message.body));
    view
}

/// With every version that it has had, oldest first.
pub fn with_history(world: &World, real: &Message) -> Value {
    let viewer = real.only_for.unwrap_or(world.home.owner);
    let mut view = message(world, viewer, real);
    let versions = real.earlier.iter().chain([&real.body]);
    view["versions"] = versions.map(|body| version(&Reader { world, viewer }, body)).collect();
    view
}

/// With its markdown as spans, so that the page never parses or injects markup.
pub fn with_spans(world: &World, viewer: Id, real: &Message) -> Value {
    let reader = Reader { world, viewer };
    let spans = |text: &Value| reader.spans(text.as_str().unwrap_or(""));
    let embeds = real.body.shown_embeds().iter().map(|embed| {
        let fields = fields(embed).map(|field| json!({"name": spans(&field["name"]), "value": spans(&field["value"])}));
        json!({
            "color": embed["color"], "author": embed["author"]["name"], "title": spans(&embed["title"]),
            "description": spans(&embed["description"]), "fields": fields.collect::<Value>(),
            "footer": embed["footer"]["text"],
        })
    });
    let mut view = message(world, viewer, real);
    view["rich"] = json!({"content": reader.spans(&real.body.content), "embeds": embeds.collect::<Value>()});
    let replied = real.reply_to.and_then(|id| world.messages.get(&id)).filter(|replied| replied.exists());
    view["quoted"] = json!(replied.map(|replied| {
        json!({"author": world.user_name(replied.author), "line": text(&reader, &replied.body).lines().next()})
    }));
    view
}

fn version(reader: &Reader, body: &Body) -> Value {
    json!({
        "at_us": body.at_us, "text": text(reader, body), "content": body.content, "embeds": body.shown_embeds(),
        "buttons": body.buttons().collect::<Vec<_>>(), "loading": body.loading, "unfinished": body.is_unfinished(),
        "pinged": body.pinged, "attachments": body.attachments, "poll": body.poll,
    })
}

fn fields(embed: &Value) -> impl Iterator<Item = &Value> {
    embed["fields"].as_array().into_iter().flatten()
}

pub fn label(button: &Value) -> &str {
    button["label"].as_str().or(button["emoji"]["name"].as_str()).unwrap_or("")
}

fn text(reader: &Reader, body: &Body) -> String {
    if body.loading {
        return format!("{BOT_NAME} is thinking…");
    }
    let marked = |text: &Value| reader.plain(text.as_str().unwrap_or(""));
    let literal = |text: &Value| text.as_str().unwrap_or("").to_owned();
    let mut parts = vec![reader.plain(&body.content)];
    for embed in body.shown_embeds() {
        parts.extend([literal(&embed["author"]["name"]), marked(&embed["title"]), marked(&embed["description"])]);
        parts.extend(fields(embed).map(|field| {
            let value = marked(&field["value"]);
            format!("{}:{}{value}", marked(&field["name"]), if value.contains('\n') { '\n' } else { ' ' })
        }));
        parts.push(literal(&embed["footer"]["text"]));
    }
    if let Some(poll) = &body.poll {
        parts.push(format!("Poll: {}", literal(&poll["question"]["text"])));
        let answers = poll["answers"].as_array().into_iter().flatten();
        parts.extend(answers.map(|answer| format!("( ) {}", literal(&answer["poll_media"]["text"]))));
    }
    let enabled = body.buttons().filter(|button| button["disabled"] != true);
    parts.push(enabled.map(|button| format!("[{}]", label(button))).collect::<Vec<_>>().join(" "));
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

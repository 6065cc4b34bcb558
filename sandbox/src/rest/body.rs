//! Checks a message's content, embeds and buttons against Discord's limits.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::form::Field;
use super::reply::{Answer, EMPTY_MESSAGE, POLL_IS_FINAL, require};
use super::{polls, uploads};
use crate::wire::SUPPRESS_EMBEDS;
use crate::world::{Attachment, Body, timestamp};

const COMPONENTS_V2: u64 = 1 << 15;
const LINK_STYLE: u64 = 5;

/// The body that a request makes of `old`, which is empty for a new message.
pub fn read(form: &Field, old: &Body, files: &[(u64, Attachment)]) -> Answer<Body> {
    if form.get("flags").bits()?.is_some_and(|flags| flags & COMPONENTS_V2 != 0) {
        return Err(form.get("flags").bad("SANDBOX_UNSUPPORTED", "The sandbox does not have Components V2."));
    }
    let mut body = old.clone();
    if let Some(flags) = form.get("flags").bits()? {
        body.suppress_embeds = flags & SUPPRESS_EMBEDS != 0;
    }
    if form.get("content").is_named() {
        body.content = form.get("content").text(0..=2000)?.unwrap_or("").to_owned();
    }
    if form.get("embeds").is_named() {
        body.embeds = embeds(&form.get("embeds"))?;
    }
    if form.get("components").is_named() {
        body.components = rows(&form.get("components"))?;
    }
    body.attachments = uploads::attachments(&form.get("attachments"), &old.attachments, files)?;
    body.poll = polls::read(&form.get("poll"))?;
    require(old.poll.is_none() && (body.poll.is_none() || old.is_empty()), POLL_IS_FINAL)?;
    require(!body.is_empty(), EMPTY_MESSAGE)?;
    Ok(body)
}

fn embeds(list: &Field) -> Answer<Vec<Value>> {
    let mut size = 0;
    let embeds = list.list(10)?.iter().map(|form| embed(form, &mut size)).collect::<Answer<_>>()?;
    if size > 6000 {
        return Err(list.bad("MAX_EMBED_SIZE_EXCEEDED", "Embed size exceeds maximum size of 6000"));
    }
    Ok(embeds)
}

fn embed(form: &Field, size: &mut usize) -> Answer<Value> {
    form.object()?;
    let mut counted = |text: &str| {
        *size += text.chars().count();
        json!(text)
    };
    let mut embed = serde_json::Map::new();
    for (key, most) in [("title", 256), ("description", 4096)] {
        if let Some(text) = form.get(key).text(0..=most)?.filter(|text| !text.is_empty()) {
            embed.insert(key.into(), counted(text));
        }
    }
    for (key, inner, most) in [("footer", "text", 2048), ("author", "name", 256)] {
        if let Some(part) = form.get(key).object()? {
            embed.insert(key.into(), json!({inner: counted(part.get(inner).required_text(most)?)}));
        }
    }
    for key in ["image", "thumbnail"] {
        if let Some(url) = url(&form.get(key).get("url"))? {
            embed.insert(key.into(), json!({"url": url}));
        }
    }
    let mut fields = Vec::new();
    for field in form.get("fields").list(25)? {
        let (name, value) = (field.get("name").required_text(256)?, field.get("value").required_text(1024)?);
        fields.push(json!({"name": counted(name), "value": counted(value), "inline": field.get("inline").flag()?}));
    }
    if !fields.is_empty() {
        embed.insert("fields".into(), json!(fields));
    }
    if embed.is_empty() {
        return Err(form.get("description").missing());
    }
    embed.insert("type".into(), json!("rich"));
    embed.extend(form.get("color").number(0..=0xFF_FFFF)?.map(|color| ("color".into(), json!(color))));
    embed.extend(url(&form.get("url"))?.map(|url| ("url".into(), json!(url))));
    embed.extend(form.get("timestamp").time()?.map(|us| ("timestamp".into(), json!(timestamp(us)))));
    Ok(embed.into())
}

fn url<'a>(field: &Field<'a>) -> Answer<Option<&'a str>> {
    match field.text(0..=2048)? {
        Some(url) if !url.starts_with("https://") && !url.starts_with("http://") => {
            Err(field.bad("URL_TYPE_INVALID_SCHEME", "Scheme must be one of ('http', 'https')."))
        }
        url => Ok(url),
    }
}

fn rows(list: &Field) -> Answer<Vec<Value>> {
    let (mut rows, mut custom_ids, mut count) = (Vec::new(), HashSet::new(), 0);
    // Discord numbers the components of a message in order.
    let mut number = || {
        count += 1;
        count
    };
    for row in list.list(5)? {
        if row.get("type").bits()? != Some(1) {
            return Err(row.get("type").not_one_of("(1,)"));
        }
        let (id, mut buttons) = (number(), Vec::new());
        for form in row.get("components").list(5)? {
            let mut button = button(&form)?;
            if button["custom_id"].as_str().is_some_and(|id| !custom_ids.insert(id.to_owned())) {
                let message = "Component custom id cannot be duplicated";
                return Err(form.get("custom_id").bad("COMPONENT_CUSTOM_ID_DUPLICATED", message));
            }
            button["id"] = json!(number());
            buttons.push(button);
        }
        if buttons.is_empty() {
            return Err(row.get("components").bad("BASE_TYPE_BAD_LENGTH", "Must be between 1 and 5 in length."));
        }
        rows.push(json!({"type": 1, "id": id, "components": buttons}));
    }
    Ok(rows)
}

fn button(form: &Field) -> Answer<Value> {
    if form.get("type").bits()? != Some(2) {
        return Err(form.get("type").bad("SANDBOX_UNSUPPORTED", "The sandbox has buttons only."));
    }
    let style = form.get("style").number(1..=LINK_STYLE)?.ok_or_else(|| form.get("style").missing())?;
    let mut button = json!({"type": 2, "style": style, "disabled": form.get("disabled").flag()?});
    if let Some(emoji) = form.get("emoji").object()? {
        button["emoji"] = json!({"name": emoji.get("name").required_text(32)?});
    }
    match form.get("label").text(0..=80)?.filter(|label| !label.is_empty()) {
        Some(label) => button["label"] = json!(label),
        None if button.get("emoji").is_none() => return Err(form.get("label").missing()),
        None => {}
    }
    match (form.get("custom_id").text(1..=100)?, url(&form.get("url"))?) {
        (Some(_), Some(_)) => {
            return Err(
                form.bad("BUTTON_COMPONENT_CUSTOM_ID_URL_EXCLUSIVE", "A custom id and URL cannot both be specified")
            );
        }
        (None, Some(url)) if style == LINK_STYLE => button["url"] = json!(url),
        (Some(id), None) if style != LINK_STYLE => button["custom_id"] = json!(id),
        _ => return Err(form.get(if style == LINK_STYLE { "url" } else { "custom_id" }).missing()),
    }
    Ok(button)
}

//! A tool's result, as text.

use std::borrow::Cow;

use isosceles_shared::tool::{Called, RESULT_SIZE_MAX};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};

pub fn render(result: &CallToolResult) -> Called {
    // Servers repeat structured content as text, for clients like this one.
    let has_text = result.content.iter().any(|block| matches!(block, ContentBlock::Text(_)));
    let structured = result.structured_content.as_ref().filter(|_| !has_text).map(|value| value.to_string().into());
    let whole = structured.into_iter().chain(result.content.iter().map(part)).collect::<Vec<_>>().join("\n");
    let end = (0..=RESULT_SIZE_MAX.min(whole.len())).rfind(|at| whole.is_char_boundary(*at)).unwrap_or(0);
    Called::Returned { text: whole[..end].to_owned(), failed: result.is_error == Some(true), cut: end < whole.len() }
}

fn part(block: &ContentBlock) -> Cow<'_, str> {
    match block {
        ContentBlock::Text(part) => part.text.as_str().into(),
        ContentBlock::Image(_) => "[an image, not shown]".into(),
        ContentBlock::Audio(_) => "[audio, not shown]".into(),
        ContentBlock::ResourceLink(link) => format!("[a link to {}]", link.uri).into(),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text.as_str().into(),
            _ => "[a file, not shown]".into(),
        },
        _ => "[something other than text, not shown]".into(),
    }
}

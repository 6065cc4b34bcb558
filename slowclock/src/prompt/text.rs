//! Outside text, on its way into a prompt.

/// Markers that chat templates give a meaning, other than those of the form `<|name|>`.
const MARKERS: [&str; 10] = [
    "<think>",
    "</think>",
    "<tool_call>",
    "</tool_call>",
    "<tool_response>",
    "</tool_response>",
    "<start_of_turn>",
    "<end_of_turn>",
    "[INST]",
    "[/INST]",
];
const MARKER_BYTES_MAX: usize = 48;
const WEIGHT_PER_TOKEN: usize = 3;

/// Templates do not escape content, so a control token in a channel's name could end the turn and begin another.
pub fn strip_control_tokens(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    // Looking at what is kept also catches a token that removing another has put together.
    for c in text.chars() {
        clean.push(c);
        if let Some(start) = final_token(&clean) {
            clean.truncate(start);
        }
    }
    clean
}

fn final_token(text: &str) -> Option<usize> {
    if let Some(rest) = MARKERS.iter().find_map(|marker| text.strip_suffix(marker)) {
        return Some(rest.len());
    }
    let rest = text.strip_suffix("|>")?;
    let name =
        rest.bytes().rev().take(MARKER_BYTES_MAX).take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count();
    rest[..rest.len() - name].strip_suffix("<|").filter(|_| name > 0).map(str::len)
}

/// A high guess, since there is no tokenizer here. English takes about four bytes a token, and names and JSON three.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().map(weight).sum::<usize>().div_ceil(WEIGHT_PER_TOKEN)
}

/// Each text stays on its line, where it cannot pass for a request.
pub fn lines(lines: Vec<String>) -> String {
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    lines.iter().map(|line| strip_control_tokens(line).replace(breaks, " ") + "\n").collect()
}

pub fn clip(text: &str, chars: usize) -> String {
    text.char_indices().nth(chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// The pieces, joined, as far as they fit into so many tokens by the estimate.
pub fn clip_tokens(pieces: impl Iterator<Item = String>, tokens: usize) -> String {
    let (mut kept, mut room) = (String::new(), tokens * WEIGHT_PER_TOKEN);
    for piece in pieces {
        for c in piece.chars() {
            let Some(left) = room.checked_sub(weight(c)) else { return kept + "… (the rest is left out)" };
            room = left;
            kept.push(c);
        }
    }
    kept
}

fn weight(c: char) -> usize {
    if c.is_ascii() { 1 } else { 2 * c.len_utf8() }
}

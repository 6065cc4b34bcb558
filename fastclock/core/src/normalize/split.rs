//! Splits long text into messages. A code block that a cut falls in is closed there and opened again after it.

use unicode_segmentation::UnicodeSegmentation;

const FENCE: &str = "```";
const LANGUAGE_LENGTH_MAX: usize = 20;

/// Each part is at most `most` UTF-16 units long, which is never fewer than characters.
pub fn split(text: &str, most: usize) -> Vec<String> {
    let (mut parts, mut rest, mut reopen) = (Vec::new(), text, String::new());
    while !rest.trim().is_empty() {
        let room = most - length(&reopen);
        if length(rest) <= room {
            parts.push(format!("{reopen}{rest}"));
            break;
        }
        let (head, tail) = rest.split_at(cut(rest, room - "\n".len() - FENCE.len()));
        let part = format!("{reopen}{head}");
        reopen = open_fence(&part).map(|language| format!("{FENCE}{language}\n")).unwrap_or_default();
        let close = match (reopen.is_empty(), part.ends_with('\n')) {
            (true, _) => String::new(),
            (false, true) => FENCE.to_owned(),
            (false, false) => format!("\n{FENCE}"),
        };
        parts.push(part + &close);
        rest = tail;
    }
    // Discord does the same, and refuses a blank message.
    parts.iter().map(|part| part.trim().to_owned()).filter(|part| !part.is_empty()).collect()
}

/// A text that is still being written, with its last code block closed.
pub fn closed(text: &str) -> String {
    if open_fence(text).is_some() { format!("{}\n{FENCE}", text) } else { text.to_owned() }
}

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// After a paragraph, else a line, else a word, else a whole character as people see them, and never inside a fence's
/// backticks.
fn cut(text: &str, room: usize) -> usize {
    let fitting = |pieces: &mut dyn Iterator<Item = &str>| {
        let mut used = 0;
        let fits = |piece: &&str| {
            used += length(piece);
            used <= room
        };
        pieces.take_while(fits).map(str::len).sum::<usize>()
    };
    let end = match fitting(&mut text.graphemes(true)) {
        0 => fitting(&mut text.split_inclusive(|_| true)),
        end => end,
    };
    let after =
        |separator: &str| text[..end].rfind(separator).map(|at| at + separator.len()).filter(|at| *at > end / 2);
    let clear_of_backticks = Some(text[..end].trim_end_matches('`').len()).filter(|at| *at > 0);
    after("\n\n").or_else(|| after("\n")).or_else(|| after(" ")).or(clear_of_backticks).unwrap_or(end)
}

/// The language of the code block that is still open at the end, if one is.
fn open_fence(text: &str) -> Option<&str> {
    let (_, inside) = text.rsplit_once(FENCE).filter(|_| text.matches(FENCE).count() % 2 == 1)?;
    let is_language = |line: &&str| {
        line.len() <= LANGUAGE_LENGTH_MAX && line.chars().all(|c| c.is_ascii_alphanumeric() || "+#-_".contains(c))
    };
    Some(inside.split_once('\n').map(|(line, _)| line).filter(is_language).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn text_that_fits_is_not_touched_and_a_cut_block_keeps_its_language() {
        assert_eq!(split(&"🎉".repeat(1000), 2000), ["🎉".repeat(1000)]);
        let text = "Look:\n```rust\nlet a = 1;\n    let b = 2;\nlet c = 3;\n```\nDone.";
        assert_eq!(
            split(text, 44),
            ["Look:\n```rust\nlet a = 1;\n    let b = 2;\n```", "```rust\nlet c = 3;\n```\nDone."]
        );
    }

    proptest! {
        #![proptest_config(crate::limits::seeded(300))]

        #[test]
        fn parts_fit_and_balance_and_lose_nothing(blocks in prop::collection::vec((any::<bool>(), "(word|👨‍👩‍👧|語| |\n){0,90}"), 0..6)) {
            let block = |(code, text): &(bool, String)| if *code { format!("{FENCE}\n{text}\n{FENCE}\n") } else { text.clone() };
            let text: String = blocks.iter().map(block).collect();
            let parts = split(&text, 100);
            prop_assert!(parts.iter().all(|part| length(part) <= 100 && part.matches(FENCE).count() % 2 == 0), "{parts:?}");
            prop_assert!(parts.iter().all(|part| !part.starts_with('\u{200d}') && !part.ends_with('\u{200d}')), "an emoji was cut");
            let bare = |text: &str| text.replace(FENCE, "").split_whitespace().collect::<String>();
            prop_assert_eq!(bare(&parts.concat()), bare(&text));
        }
    }
}

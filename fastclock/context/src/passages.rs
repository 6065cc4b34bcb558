//! Cuts a text into passages, and keeps them compressed, since few are ever read again.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;

/// In characters.
const LENGTH: usize = 700;
/// A passage shorter than this is not ended by a heading or a long paragraph.
const SHORT: usize = 120;
/// So many are compressed together, which bounds the work of reading one.
const BLOCK: usize = 12;
/// No text holds this.
const SEPARATOR: &str = "\0";

pub enum Block<'a> {
    Heading(&'a str),
    Paragraph(String),
}

/// A `#` in fenced code is no heading.
pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines, mut fenced) = (Vec::new(), Vec::new(), false);
    for line in text.lines().map(str::trim_end).chain([""]) {
        fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        let is_rule = line.len() >= 3 && (line.bytes().all(|c| c == b'=') || line.bytes().all(|c| c == b'-'));
        let heading = match lines[..] {
            _ if fenced => None,
            [_] if is_rule => lines.pop(),
            _ => line.trim_start().strip_prefix('#').and_then(|rest| {
                rest.trim_start_matches('#').strip_prefix(char::is_whitespace).map(|rest| rest.trim_end_matches(" #"))
            }),
        };
        if heading.is_none() && !line.is_empty() && !is_rule {
            lines.push(line);
        } else if !lines.is_empty() {
            blocks.push(Block::Paragraph(std::mem::take(&mut lines).join("\n")));
        }
        blocks.extend(heading.map(|heading| Block::Heading(heading.trim())));
    }
    blocks
}

pub fn cut(blocks: &[Block]) -> Vec<String> {
    let (mut passages, mut passage) = (Vec::new(), String::new());
    for block in blocks {
        let text = match block {
            Block::Heading(heading) => &format!("# {heading}"),
            Block::Paragraph(text) => text,
        };
        let held = passage.chars().count();
        if held >= SHORT && (matches!(block, Block::Heading(_)) || held + text.chars().count() > LENGTH) {
            passages.push(std::mem::take(&mut passage));
        } else if held > 0 {
            passage.push('\n');
        }
        passage.push_str(text);
        let mut rest = passage.as_str();
        while let Some(end) = overflow(rest) {
            passages.push(rest[..end].trim_end().to_owned());
            rest = rest[end..].trim_start();
        }
        passage = rest.to_owned();
    }
    passages.extend(Some(passage).filter(|passage| !passage.is_empty()));
    passages
}

/// Where to cut a text that is too long: after a sentence, else after a line, else after a word.
fn overflow(text: &str) -> Option<usize> {
    let start = &text[..text.char_indices().nth(LENGTH)?.0];
    let after = |mark: &str| start.rfind(mark).map(|at| at + mark.len()).filter(|end| *end > start.len() / 2);
    let sentence = [". ", ".\n", "? ", "! ", "。"].into_iter().filter_map(after).max();
    Some(sentence.or_else(|| after("\n")).or_else(|| after(" ")).unwrap_or(start.len()))
}

pub struct Packed {
    blocks: Vec<Box<[u8]>>,
}

impl Packed {
    pub fn new(passages: &[String]) -> Self {
        let pack = |block: &[String]| compress_to_vec(block.join(SEPARATOR).as_bytes(), 3).as_slice().into();
        Self { blocks: passages.chunks(BLOCK).map(pack).collect() }
    }

    pub fn get(&self, index: usize) -> Option<String> {
        let block = String::from_utf8(decompress_to_vec(self.blocks.get(index / BLOCK)?).ok()?).ok()?;
        block.split(SEPARATOR).nth(index % BLOCK).map(str::to_owned)
    }
}

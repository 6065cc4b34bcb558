//! The YAML between two `---` lines at the top of a document.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

/// How many lines count as near the top.
pub const TOP: usize = 12;

/// Why a document is private, whatever its writer meant.
#[derive(Debug, thiserror::Error)]
pub enum Doubt {
    #[error("its front matter has no closing `---` line. Add one")]
    Unclosed,
    #[error("its front matter is not valid YAML at line {0}. Write `key: value`, and quote a value that holds a colon")]
    Invalid(u64),
    #[error("`public` is neither true nor false. Write `public: true` or `public: false`")]
    Unclear,
    #[error("`{0}` is not in YAML front matter. Put it between two `---` lines at the very top")]
    Misplaced(String),
}

#[derive(Default, Deserialize)]
pub struct FrontMatter {
    #[serde(alias = "Title", alias = "TITLE")]
    pub title: Option<String>,
    #[serde(alias = "Date", alias = "DATE")]
    pub date: Option<String>,
    #[serde(alias = "Summary", alias = "SUMMARY")]
    pub summary: Option<String>,
    /// Site generators add keys of their own.
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

/// The front matter, and the text after it.
pub fn split(text: &str) -> (Result<FrontMatter, Doubt>, &str) {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len()..*end, line.trim_end()))
    });
    let Some((opening, _)) = lines.find(|(_, line)| !line.is_empty()).filter(|(_, line)| line.trim() == "---") else {
        return (Ok(FrontMatter::default()), text);
    };
    let Some((closing, _)) = lines.find(|(_, line)| matches!(*line, "---" | "...")) else {
        return (Err(Doubt::Unclosed), &text[opening.end..]);
    };
    // The blank lines keep the line numbers.
    let yaml = "\n".repeat(text[..opening.end].lines().count()) + &text[opening.end..closing.start];
    let front = serde_saphyr::from_str::<Option<FrontMatter>>(&yaml)
        .map_err(|error| Doubt::Invalid(error.location().map_or(1, |place| place.line())));
    (front.map(Option::unwrap_or_default), &text[closing.end..])
}

impl FrontMatter {
    /// Anything that speaks against it wins.
    pub fn is_public(&self, body: &str, by_folder: bool) -> Result<bool, Doubt> {
        if let Some(line) = body.lines().take(TOP).find(|line| is_mark(line)) {
            return Err(Doubt::Misplaced(line.trim().to_owned()));
        }
        let (mut public, mut private) = (by_folder, false);
        for (key, value) in &self.rest {
            match (key.to_lowercase().as_str(), flag(value)) {
                ("public", Some(true)) => public = true,
                ("public", None) => return Err(Doubt::Unclear),
                ("public", _) | ("private" | "draft", Some(true) | None) => private = true,
                _ => {}
            }
        }
        Ok(public && !private)
    }
}

fn flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok())
}

fn is_mark(line: &str) -> bool {
    line.to_lowercase().split_once([':', '=']).is_some_and(|(key, value)| {
        let value = value.trim_start().split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty());
        matches!(key.trim(), "public" | "private" | "draft") && matches!(value, Some("true" | "false" | "yes" | "no"))
    })
}

//! What a document's text and path say about it.

use isosceles_shared::excerpt;
use jiff::civil::Date;

use crate::front_matter::{self, Doubt, FrontMatter, TOP};
use crate::passages::{self, Block};

const TITLE_LENGTH: usize = 120;
const SUMMARY_LENGTH: usize = 240;

/// Something to tell the operator about a document that is indexed all the same.
#[derive(Debug, thiserror::Error)]
pub enum Remark {
    #[error("is kept private: {0}")]
    Private(Doubt),
    #[error("has no date: `{0}` is not a clear one. Write it as year-month-day, such as 2027-01-31")]
    Undated(String),
}

pub struct Head {
    pub handle: String,
    pub title: String,
    pub date: Option<Date>,
    pub summary: String,
}

pub struct Parsed {
    pub head: Head,
    pub public: bool,
    pub passages: Vec<String>,
    pub remark: Option<Remark>,
}

/// `handle` is the path in the folder.
pub fn parse(handle: &str, text: &str) -> Parsed {
    let (front, body) = front_matter::split(text);
    let (front, public) = match front {
        Ok(front) => {
            let public = front.is_public(body, handle.starts_with("public/"));
            (front, public)
        }
        Err(doubt) => (FrontMatter::default(), Err(doubt)),
    };
    let given = |value: Option<String>| value.filter(|value| !value.trim().is_empty());
    let blocks = passages::blocks(body);

    let name = without_ending(handle.rsplit('/').next().unwrap_or(handle));
    let heading = blocks.iter().find_map(|block| if let Block::Heading(text) = block { Some(*text) } else { None });
    let title = given(front.title).unwrap_or_else(|| heading.unwrap_or(name).to_owned());
    let summary = given(front.summary).or_else(|| blocks.iter().find_map(prose)).unwrap_or_default();

    let (stated, line) = (given(front.date), body.lines().take(TOP).find_map(date_line));
    let date = stated.as_deref().and_then(written_date).or_else(|| numeric_date(name)).or_else(|| written_date(line?));
    let unread = stated.as_deref().or(line).filter(|_| date.is_none());
    let undated = unread.map(|text| Remark::Undated(one_line(text, 40)));

    let (title, summary) = (one_line(&title, TITLE_LENGTH), one_line(&summary, SUMMARY_LENGTH));
    Parsed {
        head: Head { handle: handle.to_owned(), title, date, summary },
        public: matches!(public, Ok(true)),
        passages: passages::cut(&blocks),
        remark: public.err().map(Remark::Private).or(undated),
    }
}

pub fn without_ending(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(name, _)| name)
}

pub fn one_line(text: &str, most: usize) -> String {
    excerpt(&text.split_whitespace().take(most).collect::<Vec<_>>().join(" "), most)
}

/// A paragraph without its date, unless it is a picture, markup or code.
fn prose(block: &Block) -> Option<String> {
    let Block::Paragraph(text) = block else { return None };
    let text = text.lines().filter(|line| date_line(line).is_none()).collect::<Vec<_>>().join(" ");
    let is_markup = ["![", "[![", "<", "```", "~~~"].iter().any(|start| text.starts_with(start));
    (!text.is_empty() && !is_markup).then_some(text)
}

/// What follows `Date:`, which may be in bold or in a list.
fn date_line(line: &str) -> Option<&str> {
    let is_trim = |c: char| c.is_whitespace() || "*_->".contains(c);
    let (key, value) = line.split_once(':')?;
    key.trim_matches(is_trim).eq_ignore_ascii_case("date").then(|| value.trim_matches(is_trim))
}

/// `01/02/2027` is two different days in two countries, so it is none here.
fn written_date(text: &str) -> Option<Date> {
    numeric_date(text).or_else(|| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let words: Vec<&str> = words
            .map(
                |word| {
                    if word.starts_with(char::is_numeric) { word.trim_end_matches(char::is_alphabetic) } else { word }
                },
            )
            .collect();
        words.windows(3).filter(|words| words[2].len() == 4).find_map(|words| {
            let formats = ["%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y"];
            formats.iter().find_map(|format| Date::strptime(format, words.join(" ")).ok())
        })
    })
}

/// The first year, month and day in digits.
fn numeric_date(text: &str) -> Option<Date> {
    let numbers: Vec<&str> = text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect();
    (0..numbers.len()).find_map(|at| {
        let (year, month, day) = match numbers[at..] {
            [all, ..] if all.len() == 8 => (&all[..4], &all[4..6], &all[6..]),
            [year, month, day, ..] => (year, month, day),
            _ => return None,
        };
        let year = year.parse().ok().filter(|year| (1900..2200).contains(year))?;
        Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
    })
}

//! Names and topics, as Discord will keep them.

use isosceles_shared::{Code, Kind, Name, excerpt, slug};

use super::draft::Draft;
use crate::limits::{NAME_LENGTH_MAX, SLOWMODE_MAX, TOPIC_LENGTH_MAX};

pub(super) const EXCERPT_LENGTH: usize = 40;

/// These reorder the text around them, so a name could look like another on a card.
const DIRECTION_OVERRIDES: [std::ops::RangeInclusive<char>; 2] = ['\u{202a}'..='\u{202e}', '\u{2066}'..='\u{2069}'];

impl Draft<'_> {
    pub(super) fn channel_name(&mut self, proposed: &str, kind: Kind) -> Option<String> {
        let name = proposed.trim();
        // `#lounge` has a sigil, and `#1 Fans` does not.
        let name = name.strip_prefix('#').filter(|rest| !rest.starts_with(char::is_numeric)).unwrap_or(name);
        self.name(proposed, &if kind.is_written() { slug(name) } else { name.to_owned() })
    }

    /// Models drop the emoji of a new name, or the bar after it.
    /// One that a channel has already may be there to point at that channel.
    pub(super) fn respelled(&mut self, proposed: &str) -> String {
        let (name, server) = (Name::new(proposed.trim().trim_start_matches('#')), self.given.server);
        let is_new = |typed: &&str| !server.channels.values().any(|it| it.name.answers_to(&Name::new(*typed)));
        // Another emoji may be what was asked for.
        let is_altered = |typed: &&str| {
            *typed != name.text() && (!name.is_decorated() || typed.chars().next() == name.text().chars().next())
        };
        let typed = self.given.words.with_emoji(&name).filter(is_altered).filter(is_new);
        self.left_out.extend(typed.map(|typed| format!("the emoji of {typed}")));
        typed.unwrap_or(proposed).to_owned()
    }

    pub(super) fn role_name(&mut self, proposed: &str) -> Option<String> {
        let name = self.name(proposed, proposed.trim().trim_start_matches('@'))?;
        if ["everyone", "here"].contains(&name.to_lowercase().as_str()) {
            return self.reject(
                Code::BadName,
                format!("A role named {name} would pass for Discord's own @{name}. Choose another name."),
            );
        }
        Some(name)
    }

    pub(super) fn name(&mut self, proposed: &str, name: &str) -> Option<String> {
        let name = name.trim();
        let unprintable = |c: char| c.is_control() || DIRECTION_OVERRIDES.iter().any(|range| range.contains(&c));
        let problem = if name.is_empty() {
            "has nothing in it that Discord would keep".to_owned()
        } else if name.chars().count() > NAME_LENGTH_MAX {
            format!("is longer than Discord's {NAME_LENGTH_MAX} characters")
        } else if name.contains(unprintable) {
            "holds a line break or a control character".to_owned()
        } else {
            return Some(name.to_owned());
        };
        self.reject(
            Code::BadName,
            format!("The name \"{}\" {problem}. Choose another.", excerpt(proposed, EXCERPT_LENGTH)),
        )
    }

    pub(super) fn topic(&mut self, proposed: &str, kind: Kind, name: &str) -> Option<String> {
        let (topic, label) = (proposed.trim(), kind.label(name));
        if topic.is_empty() {
            None
        } else if !kind.is_written() {
            self.note(format!("Discord has no topic for the {label}, so none is set."));
            None
        } else if topic.chars().count() > TOPIC_LENGTH_MAX {
            self.reject(
                Code::BadTopic,
                format!("The topic of {label} is longer than Discord's {TOPIC_LENGTH_MAX} characters. Shorten it."),
            )
        } else {
            Some(topic.to_owned())
        }
    }

    pub(super) fn slowmode(&mut self, seconds: u32) -> Option<u16> {
        let allowed = u16::try_from(seconds).ok().filter(|seconds| *seconds <= SLOWMODE_MAX);
        allowed.or_else(|| self.reject(Code::BadValue, "Discord's longest slowmode is 6 hours.".into()))
    }

    pub(super) fn color(&mut self, color: u32) -> Option<u32> {
        Some(color)
            .filter(|color| *color <= 0xff_ffff)
            .or_else(|| self.reject(Code::BadValue, "A colour has six hexadecimal digits.".into()))
    }
}

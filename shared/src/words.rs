//! An operator's text, read against a server: its mentions, its literals, and the things that it names.
//! This knows formats only. What the text means is the model's job.

use isosceles_proto::literal::Kind as Literal;

use crate::name::key_of;
use crate::{ChannelId, Kind, Name, RoleId, Server, UserId};

const QUOTES: [(char, char); 6] = [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('「', '」'), ('『', '』')];
/// Besides blanks and ASCII punctuation.
const NAME_ENDS: &str = "、。，．！？：；）（「」『』“”„«»‘’…—،؛؟";

#[derive(Debug, Default)]
pub struct Words {
    /// With each mention replaced by a handle.
    pub text: String,
    pub literals: Vec<Literal>,
    /// The channels and roles that were mentioned by id.
    pub mentioned: Vec<u64>,
    /// The people who were mentioned. The first is `@person1` in the text.
    pub people: Vec<UserId>,
    /// Each quotation as it was typed, mentions and all.
    pub quotes: Vec<String>,
    typed: String,
    /// For each mention, where it ends in `text` and in `typed`.
    seams: Vec<(usize, usize)>,
    key: String,
}

impl Words {
    pub fn read(typed: &str, server: &Server) -> Self {
        let mut rest = typed.trim();
        let mut words = Self { typed: rest.to_owned(), ..Self::default() };
        let mut quote: Option<(char, usize)> = None;
        while let Some(c) = rest.chars().next() {
            if let Some(after) = words.mention(rest, server) {
                rest = after;
                words.seams.push((words.text.len(), words.typed.len() - rest.len()));
                continue;
            }
            rest = &rest[c.len_utf8()..];
            // A sigil inside a word belongs to it: `C#`, `me@example.org`.
            let inside_word = words.text.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '/');
            let name = if matches!(c, '#' | '@') && !inside_word { leading_name(rest) } else { "" };
            match (c, quote) {
                ('#', _) if !name.is_empty() => words.literals.push(Literal::Channel(name.to_owned())),
                ('@', _) if !name.is_empty() => words.literals.push(Literal::Role(name.to_owned())),
                (_, Some((close, start))) if c == close => {
                    let quoted = words.text[start..].trim();
                    if !quoted.is_empty() {
                        words.literals.push(Literal::Quote(quoted.to_owned()));
                        words.quotes.extend(words.as_typed(start, words.text.len()).map(String::from));
                    }
                    quote = None;
                }
                (_, None) => {
                    let pair = QUOTES.iter().find(|(open, _)| *open == c);
                    quote = pair.map(|(_, close)| (*close, words.text.len() + c.len_utf8()));
                }
                _ => {}
            }
            words.text.push(c);
        }
        words.key = format!("-{}-", key_of(&words.text));
        words
    }

    /// Whether the text holds this name, with or without its decoration.
    pub fn names(&self, name: &Name) -> bool {
        // Not every script puts blanks between words.
        let key = name.key();
        self.key.contains(&format!("-{key}-")) || (!key.is_ascii() && self.key.contains(key)) || self.spells(name)
    }

    /// How often the text holds this name. Namesakes that are named twice may be two different things.
    pub fn times(&self, name: &Name) -> usize {
        let words = self.key.replace('-', "--");
        if name.key().is_ascii() {
            words.matches(&format!("-{}-", name.key().replace('-', "--"))).count()
        } else {
            self.key.matches(name.key()).count()
        }
    }

    /// Whether, wherever the text holds this name, it is a mention of `id` or this very spelling.
    pub fn singles_out(&self, id: u64, name: &Name) -> bool {
        let spelled = if name.is_decorated() { self.typed.matches(name.text()).count() } else { 0 };
        self.mentioned.iter().filter(|other| **other == id).count() + spelled >= self.times(name).max(1)
    }

    /// Whether the text holds this name with its decoration.
    fn spells(&self, name: &Name) -> bool {
        name.is_decorated() && self.text.contains(name.text())
    }

    /// Such as `📝┃notes` for `notes`, if that is the only way in which the text has the name.
    pub fn with_emoji(&self, name: &Name) -> Option<&str> {
        let words = self.text.split(|c: char| c.is_whitespace() || c == ',' || NAME_ENDS.contains(c));
        let mut words = words.map(|word| word.trim_matches(|c: char| c.is_ascii_punctuation()));
        let found = words.find(|word| word.starts_with(is_emoji) && Name::new(*word).key() == name.key());
        found.filter(|_| self.times(name) == 1)
    }

    /// Whether `prose` is the operator's own, give or take case and punctuation.
    pub fn says(&self, prose: &str) -> bool {
        let key = key_of(prose);
        if key.is_empty() { self.text.contains(prose) } else { self.key.contains(&key) }
    }

    /// What was typed from where `start` first stands in the text to its end.
    pub fn rest(&self, start: &str) -> Option<&str> {
        self.as_typed(
            self.text
                .to_ascii_lowercase()
                .find(&start.trim().to_ascii_lowercase())
                .filter(|_| !start.trim().is_empty())?,
            self.text.len(),
        )
    }

    /// What was typed, if `prose` is an exact copy of part of the text. That brings its mentions back.
    pub fn original(&self, prose: &str) -> Option<&str> {
        let start = self.text.find(prose)?;
        self.as_typed(start, start + prose.len())
    }

    /// Whether the operator typed exactly this.
    pub fn typed(&self, part: &str) -> bool {
        self.typed.contains(part)
    }

    /// The whole numbers in the text.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
    }

    /// `None` if either end lies inside a mention.
    fn as_typed(&self, start: usize, end: usize) -> Option<&str> {
        let place = |at: usize| {
            let next = self.seams.partition_point(|(text, _)| *text <= at);
            let (text, typed) = next.checked_sub(1).map_or((0, 0), |index| self.seams[index]);
            (self.typed.get(typed..typed + at - text)? == &self.text[text..at]).then_some(typed + at - text)
        };
        Some(self.typed.get(place(start)?..place(end)?)?.trim())
    }

    /// Takes a mention from the start of `text`, and returns what follows it.
    fn mention<'a>(&mut self, text: &'a str, server: &Server) -> Option<&'a str> {
        let (sigil, rest) =
            ["<#", "<@&", "<@!", "<@"].iter().find_map(|sigil| Some((*sigil, text.strip_prefix(sigil)?)))?;
        let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (id, rest) = (digits.parse().ok()?, rest.strip_prefix('>')?);
        // No Discord id is so high, and this one would stand for a step's result.
        if UserId(id).step().is_some() {
            return None;
        }
        let channel = server.channels.get(&ChannelId(id)).filter(|channel| server.bot_sees(channel));
        let (prefix, name, literal): (_, _, fn(String) -> Literal) =
            match (sigil, channel, server.roles.get(&RoleId(id))) {
                ("<#", Some(category), _) if category.kind == Kind::Category => ("", &category.name, Literal::Category),
                ("<#", Some(channel), _) => ("#", &channel.name, Literal::Channel),
                ("<@&", _, Some(role)) => ("@", &role.name, Literal::Role),
                ("<@" | "<@!", ..) => {
                    if !self.people.contains(&UserId(id)) {
                        self.people.push(UserId(id));
                    }
                    let number = self.people.iter().take_while(|person| person.0 != id).count() + 1;
                    self.text.push_str(&format!("@person{number}"));
                    return Some(rest);
                }
                _ => {
                    self.text.push_str(if sigil == "<#" { "(an unknown channel)" } else { "(an unknown role)" });
                    return Some(rest);
                }
            };
        self.text.extend([prefix, name.handle()]);
        // Two mentions would otherwise read the same.
        let is_rival = |other: &crate::Channel| {
            other.id.0 != id && other.name.key() == name.key() && self.typed.contains(&format!("<#{}>", other.id))
        };
        if let Some(parent) =
            channel.and_then(|channel| server.parent_of(channel)).filter(|_| server.channels.values().any(is_rival))
        {
            self.text.push_str(&format!(" (in {})", parent.name.handle()));
        }
        self.literals.push(literal(name.handle().to_owned()));
        self.mentioned.push(id);
        Some(rest)
    }
}

/// As against a bullet, an arrow or the lines of a tree.
fn is_emoji(c: char) -> bool {
    matches!(c, '\u{231a}'..='\u{23fa}' | '\u{2600}'..='\u{27bf}' | '\u{2b50}' | '\u{1f000}'..='\u{1faff}')
}

/// Punctuation ends a name, except where names have it: `node.js`, `q&a`, `c++`, `c#`.
fn leading_name(text: &str) -> &str {
    let ends = |(at, c): &(usize, char)| {
        let word_follows = text[at + c.len_utf8()..].starts_with(char::is_alphanumeric);
        match c {
            '-' | '_' => false,
            '.' | '&' => *at == 0 || !word_follows,
            '+' => *at == 0,
            '#' => *at == 0 || word_follows,
            _ => c.is_whitespace() || c.is_ascii_punctuation() || NAME_ENDS.contains(*c),
        }
    };
    text[..text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)].trim_end_matches('-')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sample;

    #[test]
    fn literals_come_in_order_and_mentions_become_handles() {
        let mut server = sample::server();
        let hangout = server.add("━━ HANGOUT ━━", Kind::Category, None);
        let general = server.add("💬┃general", Kind::Text, Some(hangout));
        let mods = server.add_role("🛡️ Mods");
        let typed =
            format!("<#{general}>, #📚┃books. and #雑談、in <#{hangout}> for <@&{mods}> “C# & co” <#9> <@5> me@x <#");
        let words = Words::read(&typed, &server);
        assert_eq!(
            words.text,
            "#general, #📚┃books. and #雑談、in HANGOUT for @Mods “C# & co” (an unknown channel) @person1 me@x <#"
        );
        let expected = [
            Literal::Channel("general".into()),
            Literal::Channel("📚┃books".into()),
            Literal::Channel("雑談".into()),
            Literal::Category("HANGOUT".into()),
            Literal::Role("Mods".into()),
            Literal::Quote("C# & co".into()),
        ];
        assert_eq!(words.literals, expected);
        assert_eq!(words.mentioned, [general.0, hangout.0, mods.0]);
    }

    #[test]
    fn punctuation_inside_a_name_belongs_to_it() {
        let words = Words::read("#node.js, #q&a. #c++ and #c# (#a)#b & #end.", &sample::server());
        assert_eq!(
            words.literals,
            ["node.js", "q&a", "c++", "c#", "a", "b", "end"].map(|name| Literal::Channel(name.into()))
        );
    }

    #[test]
    fn a_mention_does_not_reveal_a_channel_hidden_from_the_bot() {
        let mut server = sample::server();
        let secret = server.add("secret", Kind::Text, None);
        server.restrict(secret, &[], false);
        assert_eq!(Words::read(&format!("<#{secret}>"), &server).text, "(an unknown channel)");
    }

    #[test]
    fn words_that_are_referred_to_come_back_as_they_were_typed() {
        let mut server = sample::server();
        let rules = server.add("📜┃rules", Kind::Text, None);
        let words = Words::read(&format!("in <#{rules}> say \"read <#{rules}>, <@5>!\" and: then <#{rules}>"), &server);
        assert_eq!(words.quotes, [format!("read <#{rules}>, <@5>!")]);
        assert_eq!(words.rest("Then"), Some(format!("then <#{rules}>").as_str()));
        assert_eq!(words.original("read #rules"), Some(format!("read <#{rules}>").as_str()));
        assert_eq!((words.original("ules say"), words.rest("absent"), words.rest("")), (None, None, None));
    }

    #[test]
    fn an_emoji_belongs_to_a_name_that_it_is_joined_to() {
        let typed = "add #📝┃notes,⏰・keys. Also 🎉 party, ├─tree, •dot, and 📜┃rules like rules";
        let words = Words::read(typed, &sample::server());
        let found = ["notes", "Keys", "party", "tree", "dot", "rules"].map(|name| words.with_emoji(&Name::new(name)));
        assert_eq!(found, [Some("📝┃notes"), Some("⏰・keys"), None, None, None, None]);
    }

    #[test]
    fn names_are_found_as_whole_words() {
        let words = Words::read("put it in Start Here, not the party; 雑談の隣", &sample::server());
        assert!(words.names(&Name::new("📌 START HERE")) && words.names(&Name::new("🇯🇵┃雑談")));
        assert!(!words.names(&Name::new("art")));
    }
}

//! A proposal's posts, polls and events.

use isosceles_proto::post::Form;
use isosceles_proto::text::Source;
use isosceles_proto::{self as proto, Text, create_event};
use isosceles_shared::step::{Content, Edit, NewEvent, NewThread, Pin, Pings, Place, Post, PostEdit, Spot};
use isosceles_shared::{Channel, ChannelId, Code, Kind, MessageId, OwnPost, Permissions, RoleId, Step, Words, excerpt};

use super::draft::Draft;
use super::names::EXCERPT_LENGTH;
use super::refer::Slot;
use super::split::split;
use crate::limits::*;

pub(super) const OWN_PROSE: &str = "It publishes words that the model wrote or picked out.";

impl<'a> Draft<'a> {
    /// The operator's own words come back exactly as typed. Any others make the plan wait for a click.
    pub(super) fn text(&mut self, text: Option<&Text>) -> Option<String> {
        let words = self.given.words;
        let found = match text.and_then(|text| text.source.as_ref()) {
            None => Some(""),
            Some(Source::Quote(number)) => {
                (*number as usize).checked_sub(1).and_then(|index| words.quotes.get(index)).map(String::as_str)
            }
            Some(Source::Rest(start)) => words.rest(start),
            Some(Source::Written(prose)) => {
                // Where a text ends is the operator's to say, by a quotation mark or by ending the directive.
                let is_whole =
                    |text: &str| words.quotes.iter().any(|quote| quote == text) || words.rest(prose) == Some(text);
                let text = self.prose(prose);
                if !text.is_empty() && !is_whole(&text) {
                    self.hold(OWN_PROSE);
                }
                return Some(text);
            }
        };
        found.map(String::from).or_else(|| {
            self.reject(Code::BadReference, "The plan refers to words that are not in your directive.".into())
        })
    }

    fn prose(&mut self, prose: &str) -> String {
        let (words, prose) = (self.given.words, prose.trim());
        // Only an exact copy counts as the operator's: a model that retypes may also "correct".
        let original = words.original(prose);
        if original.is_none() {
            self.hold(OWN_PROSE);
        }
        original.unwrap_or(prose).to_owned()
    }

    pub(super) fn within(&mut self, text: String, what: &str, least: usize, most: usize) -> Option<String> {
        match text.chars().count() {
            count if count < least => self.reject(Code::BadValue, format!("The {what} is empty.")),
            count if count > most => {
                self.reject(Code::BadValue, format!("The {what} is longer than {most} characters. Shorten it."))
            }
            _ => Some(text),
        }
    }

    fn line(&mut self, prose: &str, what: &str, least: usize, most: usize) -> Option<String> {
        let prose = self.prose(prose);
        self.within(prose, what, least, most)
    }

    fn messages(&mut self, text: String, least: usize) -> Option<Vec<Content>> {
        let text = self.within(text.trim().to_owned(), "post", least, POST_LENGTH_MAX)?;
        Some(split(&text, MESSAGE_LENGTH_MAX).into_iter().map(|text| Content::Message { text }).collect())
    }

    pub(super) fn say(&mut self, channel: ChannelId, text: &str) -> Option<Slot> {
        let parts = self.messages(text.to_owned(), 1)?;
        self.deliver(channel, None, &parts)
    }

    pub(super) fn post(&mut self, post: &proto::Post) -> Option<Slot> {
        let channels = self.select(post.channel.as_ref());
        let (title, parts) = match &post.form {
            Some(Form::Message(text)) => (None, self.text(Some(text)).and_then(|text| self.messages(text, 1))?),
            Some(Form::Embed(embed)) => (None, self.embeds(embed)?),
            Some(Form::Poll(poll)) => (None, vec![self.poll(poll)?]),
            Some(Form::Thread(thread)) => {
                let name = self.line(&thread.name, "thread's name", 1, NAME_LENGTH_MAX);
                let parts = self.text(thread.text.as_ref()).and_then(|text| self.messages(text, 0))?;
                (Some(name?), parts)
            }
            None => return self.unknown(),
        };
        let mut posts: Vec<_> =
            channels?.into_iter().map(|channel| self.deliver(channel, title.clone(), &parts)).collect();
        // Of several posts, none can stand for the rest in a pin.
        if posts.len() == 1 { posts.pop()? } else { Some(Slot::Nothing) }
    }

    fn embeds(&mut self, embed: &proto::Embed) -> Option<Vec<Content>> {
        let title = self.line(&embed.title, "embed's title", 0, EMBED_TITLE_LENGTH_MAX);
        let (text, mut title) = (self.text(embed.text.as_ref())?, title?);
        let text = self.within(text, "embed", usize::from(title.is_empty()), POST_LENGTH_MAX)?;
        let parts = if text.is_empty() { vec![text] } else { split(&text, EMBED_TEXT_LENGTH_MAX) };
        Some(parts.into_iter().map(|text| Content::Embed { title: std::mem::take(&mut title), text }).collect())
    }

    fn poll(&mut self, poll: &proto::Poll) -> Option<Content> {
        let question = self.line(&poll.question, "poll's question", 1, POLL_QUESTION_LENGTH_MAX);
        let answers: Vec<_> =
            poll.answers.iter().map(|answer| self.line(answer, "poll's answer", 1, POLL_ANSWER_LENGTH_MAX)).collect();
        let hours = if poll.hours == 0 { 24 } else { poll.hours };
        if !(1..=POLL_ANSWERS_MAX).contains(&answers.len()) || hours > POLL_HOURS_MAX {
            return self.reject(
                Code::BadValue,
                format!("A poll has 1 to {POLL_ANSWERS_MAX} answers, and runs for at most {POLL_HOURS_MAX} hours."),
            );
        }
        Some(Content::Poll {
            question: question?,
            answers: answers.into_iter().collect::<Option<_>>()?,
            hours: hours as u16,
            multiple: poll.multiple,
        })
    }

    /// Posts the parts in order, in a new thread if there is a title. The slot is the first message.
    fn deliver(&mut self, id: ChannelId, title: Option<String>, mut parts: &[Content]) -> Option<Slot> {
        self.flush_edits();
        let Some(channel) = self.stage.channels.get(&id).filter(|channel| self.stage.bot_sees(channel)).cloned() else {
            return self.reject(
                Code::NotFound,
                "The bot cannot see that channel. Pick a channel, not a thread, and let the bot in.".into(),
            );
        };
        let (mut spot, mut first) = (Spot { channel: id, thread: None, label: self.stage.label(&channel) }, None);
        if self.exposed.contains(&id) {
            let text = format!(
                "{} is there already, and more people see it than you asked for. Make it private first, or choose another name.",
                spot.label
            );
            return self.reject(Code::BadAccess, text);
        }
        let title = match (channel.kind, title, parts.first()) {
            (Kind::Forum, None, Some(Content::Embed { title, .. })) if !title.is_empty() => {
                Some(excerpt(title, NAME_LENGTH_MAX - 1))
            }
            (Kind::Forum, title @ Some(_), None | Some(Content::Message { .. }))
            | (Kind::Text | Kind::Announcement, title, _) => title,
            (Kind::Voice | Kind::Stage, None, _) => None,
            (Kind::Forum, ..) => {
                return self.reject(
                    Code::BadValue,
                    format!("A post in {} needs a title. Give one in a /post request.", spot.label),
                );
            }
            _ => return self.reject(Code::BadValue, format!("That cannot be posted in {}.", spot.label)),
        };
        if let Some(name) = title {
            let mut opening = None;
            if channel.kind == Kind::Forum {
                opening = Some(parts.split_off_first().cloned().unwrap_or(Content::Message { text: name.clone() }));
            }
            let pings = opening.as_ref().map(|content| self.pings(&channel, content)).unwrap_or_default();
            let (label, announcement) = (spot.label.clone(), channel.kind == Kind::Announcement);
            spot.label = format!("thread {name}");
            let step = NewThread { channel: id, label, name, announcement, opening: opening.clone(), pings };
            let thread = self.publish(Step::CreateThread(step))?;
            spot.thread = Some(ChannelId(thread.0));
            // A forum post's first message has the post's id.
            first = opening.map(|content| (thread, content));
        }
        for content in parts {
            let pings = self.pings(&channel, content);
            let made = self.publish(Step::Post(Post { spot: spot.clone(), content: content.clone(), pings }))?;
            first.get_or_insert((made, content.clone()));
        }
        Some(first.map_or(Slot::Nothing, |(id, content)| Slot::Post(spot, MessageId(id.0), content.text())))
    }

    /// The mentions in a message that the operator typed too.
    fn pings(&mut self, channel: &Channel, content: &Content) -> Pings {
        let Content::Message { text } = content else { return Pings::default() };
        let (typed, written) = (self.given.words, Words::read(text, self.given.server));
        let crowd = |words: &Words| ["@everyone", "@here"].map(|mention| words.typed(mention));
        let everyone = crowd(&written).contains(&true);
        // Discord has one switch for both.
        let mut pings = Pings {
            everyone: everyone && crowd(&written).iter().zip(crowd(typed)).all(|(written, typed)| !written || typed),
            ..Pings::default()
        };
        let roles = written.mentioned.iter().filter(|id| typed.mentioned.contains(id)).map(|id| RoleId(*id));
        roles.filter(|id| self.stage.roles.contains_key(id)).for_each(|id| crate::rehearsal::add(&mut pings.roles, id));
        pings.users = written.people.into_iter().filter(|id| typed.people.contains(id)).take(PINGS_MAX).collect();
        pings.roles.truncate(PINGS_MAX);
        if everyone && !pings.everyone {
            self.note("The model added @everyone or @here. It pings nobody.".to_owned());
        }
        if !self.stage.bot_permissions(Some(channel)).contains(Permissions::MENTION_EVERYONE) {
            let asked = pings.clone();
            pings.everyone = false;
            pings.roles.retain(|id| self.stage.roles[id].mentionable);
            if pings != asked {
                self.note("The bot lacks Mention Everyone there, so @everyone, @here and roles that are not mentionable ping nobody.".to_owned());
            }
        }
        pings
    }

    pub(super) fn create_event(&mut self, event: &proto::CreateEvent) -> Option<Slot> {
        let name = self.line(&event.name, "event's name", 1, NAME_LENGTH_MAX);
        let description = self
            .text(event.description.as_ref())
            .and_then(|text| self.within(text, "event's description", 0, EVENT_TEXT_LENGTH_MAX));
        let start =
            event.start.parse::<jiff::Timestamp>().ok().and_then(|start| u64::try_from(start.as_millisecond()).ok());
        let start = start.filter(|start| *start > self.given.now).or_else(|| {
            self.reject(
                Code::BadValue,
                format!(
                    "The event's start, {}, is not a time in the future. Give a date, a time and a zone.",
                    excerpt(&event.start, EXCERPT_LENGTH)
                ),
            )
        });
        let (place, label) = match &event.place {
            Some(create_event::Place::Location(location)) => {
                let location = self.line(location, "event's location", 1, NAME_LENGTH_MAX)?;
                (Place::Elsewhere(location.clone()), format!("at {location}"))
            }
            Some(create_event::Place::Channel(selector)) => {
                let chosen = self.select(Some(selector))?;
                match chosen.iter().filter_map(|id| self.stage.channels.get(id)).collect::<Vec<_>>()[..] {
                    [channel] if channel.kind == Kind::Voice => {
                        (Place::Voice(channel.id), format!("in {}", channel.label()))
                    }
                    [channel] if channel.kind == Kind::Stage => {
                        (Place::Stage(channel.id), format!("on {}", channel.label()))
                    }
                    _ => {
                        return self.reject(
                            Code::BadValue,
                            "An event takes place in one voice or stage channel, or at a location.".into(),
                        );
                    }
                }
            }
            None => return self.unknown(),
        };
        self.hold("The model worked out the event's time.");
        let (start, minutes) = (start?, if event.minutes == 0 { 60 } else { event.minutes.min(EVENT_MINUTES_MAX) });
        let description = Some(description?).filter(|text| !text.is_empty());
        self.publish(Step::CreateEvent(NewEvent {
            name: name?,
            description,
            start,
            end: start + u64::from(minutes) * 60_000,
            place,
            label,
        }));
        Some(Slot::Nothing)
    }

    fn own_post(&mut self, handle: &str) -> Option<(Spot, &'a OwnPost)> {
        let post = self.given.posts.iter().find(|post| post.handle == handle);
        let Some((post, channel)) = post.and_then(|post| Some((post, self.stage.channels.get(&post.channel)?))) else {
            return self.reject(
                Code::BadReference,
                "The bot can edit and pin only its own recent posts, and that is not one.".into(),
            );
        };
        let spot = Spot { channel: post.channel, thread: post.thread, label: self.stage.label(channel) };
        if !self.given.words.typed(&post.message.to_string()) {
            self.hold("The model chose which post is meant.");
        }
        Some((spot, post))
    }

    pub(super) fn edit_post(&mut self, edit: &proto::EditPost) -> Option<Slot> {
        let (text, (spot, post)) = (self.text(edit.text.as_ref()), self.own_post(&edit.post)?);
        let after = match &post.content {
            Content::Message { .. } => Content::Message { text: self.within(text?, "message", 1, MESSAGE_LENGTH_MAX)? },
            Content::Embed { title, .. } => {
                Content::Embed { title: title.clone(), text: self.within(text?, "embed", 1, EMBED_TEXT_LENGTH_MAX)? }
            }
            Content::Poll { .. } => return self.reject(Code::BadValue, "Discord lets nobody edit a poll.".into()),
        };
        if let Some(content) = Edit::of(post.content.clone(), after) {
            self.publish(Step::EditPost(PostEdit { spot, message: post.message, content }));
        }
        Some(Slot::Nothing)
    }

    pub(super) fn pin(&mut self, pin: &proto::Pin) -> Option<Slot> {
        let called = |draft: &mut Self, handle: &str| {
            draft.own_post(handle).map(|(spot, post)| Slot::Post(spot, post.message, post.content.text()))
        };
        let Slot::Post(spot, message, text) = self.slot(&pin.post.clone().unwrap_or_default(), called)? else {
            return self.reject(Code::BadReference, "The plan pins something that is not one post.".into());
        };
        self.publish(Step::Pin(Pin { spot, message, excerpt: excerpt(&text, EXCERPT_LENGTH), pinned: !pin.unpin }));
        Some(Slot::Nothing)
    }
}

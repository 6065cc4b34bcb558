//! Posts, polls and events, and the text in them.

use isosceles_proto::action::Kind as Action;
use isosceles_proto::create_event::Place;
use isosceles_proto::post::Form;
use isosceles_proto::text::Source;
use isosceles_proto::{self as proto, Context, CreateEvent, EditPost, Embed, Pin, Post, Ref, Thread};

use super::NOT_THERE;
use super::format::{Content, Event, Many, Poll, Target, Text};
use super::list::{List, Stop};
use super::refer::existing;
use crate::prompt::Literals;

/// A few first words, which may be a little off.
const POINTER_CHARS_MAX: usize = 40;

impl List<'_> {
    pub fn add_content(&mut self, content: &Content) -> Result<(), Stop> {
        match content {
            Content::Message { post, text, pin } => self.post(post, Form::Message(self.text(text)?), *pin),
            Content::Embed { embed, title, text, pin } => {
                let form = Embed { title: title.clone().unwrap_or_default(), text: self.any_text(text.as_ref())? };
                self.post(embed, Form::Embed(form), *pin)
            }
            Content::Thread { thread, title, text, pin } => {
                let form = Thread { name: title.clone(), text: self.any_text(text.as_ref())? };
                self.post(thread, Form::Thread(form), *pin)
            }
            Content::Poll(Poll { poll, question, answers, hours, multiple, pin }) => {
                let (question, answers) = (question.clone(), answers.clone());
                self.post(poll, Form::Poll(proto::Poll { question, answers, hours: *hours, multiple: *multiple }), *pin)
            }
            Content::Event(event) => self.event(event),
            Content::Edit { edit, text } => {
                self.add(Action::EditPost(EditPost { post: edit.clone(), text: Some(self.text(text)?) })).map(drop)
            }
            Content::Pin { pin } => self.pin(existing(pin), false),
            Content::Unpin { unpin } => self.pin(existing(unpin), true),
        }
    }

    fn post(&mut self, channels: &Many<Target>, form: Form, pin: Option<bool>) -> Result<(), Stop> {
        for channel in channels.items() {
            let post =
                self.add(Action::Post(Post { channel: Some(self.select(channel)?), form: Some(form.clone()) }))?;
            if pin == Some(true) {
                self.pin(post, false)?;
            }
        }
        Ok(())
    }

    fn pin(&mut self, post: Ref, unpin: bool) -> Result<(), Stop> {
        self.add(Action::Pin(Pin { post: Some(post), unpin })).map(drop)
    }

    fn event(&mut self, event: &Event) -> Result<(), Stop> {
        let place = match (&event.r#in, &event.location) {
            (Some(channel), None) => Place::Channel(self.select(channel)?),
            (None, Some(location)) => Place::Location(location.clone()),
            _ => return Err(Stop::Invalid("it has an event in no place, or in two")),
        };
        let event = CreateEvent {
            name: event.event.clone(),
            description: self.any_text(event.text.as_ref())?,
            start: event.start.clone(),
            minutes: event.minutes,
            place: Some(place),
        };
        self.add(Action::CreateEvent(event)).map(drop)
    }

    /// A reference stays one, since only the fast clock has the words as they were typed.
    pub fn text(&self, text: &Text) -> Result<proto::Text, Stop> {
        let source = match text {
            Text::Written(text) => Source::Written(text.trim().to_owned()),
            Text::Quote { quote } => self.spelled_out(text).map(|_| Source::Quote(*quote))?,
            // A small model puts its own prose here. As that, it waits for a click.
            Text::Rest { rest }
                if rest.chars().count() > POINTER_CHARS_MAX && spelled_out(text, self.context).is_none() =>
            {
                Source::Written(rest.trim().to_owned())
            }
            Text::Rest { rest } => Source::Rest(rest.clone()),
        };
        Ok(proto::Text { source: Some(source) })
    }

    fn any_text(&self, text: Option<&Text>) -> Result<Option<proto::Text>, Stop> {
        text.map(|text| self.text(text)).transpose()
    }

    /// For a new channel's topic, which the contract carries as plain text.
    pub fn spelled_out(&self, text: &Text) -> Result<String, Stop> {
        spelled_out(text, self.context).ok_or(Stop::Invalid(NOT_THERE))
    }
}

pub fn spelled_out(text: &Text, context: &Context) -> Option<String> {
    let found = match text {
        Text::Written(text) => text.as_str(),
        Text::Quote { quote } => Literals::of(context).quotes.get((*quote as usize).checked_sub(1)?)?,
        // In any case, as the fast clock finds it.
        Text::Rest { rest } => {
            let start = context.text.to_ascii_lowercase().find(&rest.trim().to_ascii_lowercase());
            &context.text[start.filter(|_| !rest.trim().is_empty())?..]
        }
    };
    Some(found.trim().to_owned())
}

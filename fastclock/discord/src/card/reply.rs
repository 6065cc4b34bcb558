//! Replies: a model's words as plain messages, above small print that code writes.

use fastclock_core::{Activity, Stage, TalkStage, TalkView, View, closed, split};
use isosceles_shared::event::{Order, Outcome};
use serde_json::Value;

use super::directive::{buttons, model, quote, when};
use super::text::{clip, length, plain};
use super::{Card, Tone, talk_button};

const MESSAGE_LENGTH_MAX: usize = 2000;
const SMALL_PRINT_MAX: usize = 300;
const QUOTE_LENGTH_MAX: usize = 150;

/// `None` if the directive is better shown as a card.
pub(super) fn conversation(view: &View) -> Option<Card> {
    let directive = view.directive;
    let asked = match &directive.order {
        // Discord shows what it replies to.
        Order::Chat(chat) if chat.message => String::new(),
        Order::Chat(_) | Order::Run { .. } => quote(directive, view.server, QUOTE_LENGTH_MAX) + "\n",
        _ => return None,
    };
    let (tone, text, notes) = match (&directive.stage, &view.activity) {
        (Stage::Finished(Outcome::Replied { text, stopped, .. }), _) => {
            // A model may claim to have done something.
            let state = if directive.calls > 0 { "An earlier try called a tool" } else { "Nothing changed" };
            let state = if *stopped { format!("Stopped. {state}") } else { state.to_owned() };
            let last = [state].into_iter().chain(model(directive)).collect::<Vec<_>>().join(" · ");
            (Tone::Quiet, text.as_str(), [&directive.remarks[..], &[last]].concat())
        }
        (Stage::Finished(_), _) => return None,
        (_, Activity::Queued | Activity::Thinking) => (Tone::Working, view.partial, vec![working(view.partial)]),
        _ => return None,
    };
    let notes: Vec<_> = notes.iter().map(|note| plain(note)).collect();
    Some(reply(tone, &(asked + text), &notes, buttons(view)))
}

/// Anyone may read it, so it tells nothing of the bot's workings.
pub fn talk(view: &TalkView) -> Card {
    let talk = view.talk;
    let (text, mut notes) = match &talk.stage {
        TalkStage::Thinking(_) if view.waiting => {
            (talk.text.clone(), vec!["Waiting for the model to come back…".to_owned()])
        }
        TalkStage::Thinking(_) => (talk.text.clone(), vec![working(&talk.text)]),
        TalkStage::Replied { remarks } => {
            let nothing = talk.said.person.operator().map(|_| "From public knowledge only. Nothing changed".to_owned());
            (talk.text.clone(), remarks.iter().map(|remark| plain(remark)).chain(nothing).collect())
        }
        TalkStage::Stopped => (talk.text.clone(), vec!["Stopped".to_owned()]),
        TalkStage::Declined => (
            "Sorry, only this server's operators can have me do things. I'm glad to answer questions.".to_owned(),
            Vec::new(),
        ),
        TalkStage::Moved => Default::default(),
        TalkStage::Failed(reason) if talk.said.person.operator().is_none() => (
            format!("I could not get an answer from the model (`{}`). Try again in a moment.", reason.code),
            Vec::new(),
        ),
        TalkStage::Failed(reason) | TalkStage::Refused(reason) => (plain(&reason.text), vec![reason.code.to_string()]),
        TalkStage::Limited { until } => {
            (format!("That is all that I can answer for now. Ask me again {}.", when(*until)), Vec::new())
        }
    };
    let link = view
        .card
        .map(|card| format!("https://discord.com/channels/{}/{}/{}", talk.said.guild, card.channel, card.message));
    let (mut text, mut tone) = (text, if talk.is_open() { Tone::Working } else { Tone::Quiet });
    let mut buttons: Vec<_> = talk.buttons().into_iter().map(talk_button).collect();
    match link {
        Some(link) if text.is_empty() => text = format!("This goes on in the cockpit: {link}"),
        Some(link) => notes.push(format!("More in the cockpit: {link}")),
        None if talk.moved.is_some() => {
            notes.push("Taking this to the cockpit…".to_owned());
            (tone, buttons) = (Tone::Working, Vec::new());
        }
        None => {}
    }
    reply(tone, &text, &notes, buttons)
}

fn working(partial: &str) -> String {
    if partial.is_empty() { "Thinking…" } else { "Writing…" }.to_owned()
}

fn reply(tone: Tone, text: &str, notes: &[String], buttons: Vec<Value>) -> Card {
    let mut pages = split(&closed(text), MESSAGE_LENGTH_MAX);
    let small = notes.iter().map(|note| format!("-# {}", clip(note, SMALL_PRINT_MAX))).collect::<Vec<_>>().join("\n");
    match pages.last_mut() {
        Some(_) if small.is_empty() => {}
        Some(last) if length(last) + 1 + length(&small) <= MESSAGE_LENGTH_MAX => *last += &format!("\n{small}"),
        // While it is written, the next words will start that message anyway.
        Some(_) if tone == Tone::Working => {}
        _ => pages.push(if small.is_empty() {
            "-# The model said nothing.".to_owned()
        } else {
            clip(&small, MESSAGE_LENGTH_MAX)
        }),
    }
    Card { pages, buttons, ..Card::new(tone, "", String::new()) }
}

//! A directive's card.

use fastclock_core::{Activity, Button, Directive, Outage, Pause, Stage, StepState, Verb, View, setup};
use isosceles_shared::event::{Order, Outcome};
use isosceles_shared::{DirectiveId, Millis, Reason, Server, Step, UserId, Words, counted};

use super::text::{Style, clip, fit, length, plain};
use super::{BODY_LENGTH_MAX, Card, Tone, learning, reply, tools, tree};

const QUOTE_LENGTH_MAX: usize = 300;
const LINE_LENGTH_MAX: usize = 600;
const LABEL_LENGTH_MAX: usize = 80;
/// Of a body that overflows, what the message and the notes may take. The steps get the rest.
const MESSAGE_ROOM: usize = 1200;
const NOTES_ROOM: usize = 1200;
/// While a longer plan runs, its card shows only the bar.
const LIVE_STEPS_MAX: usize = 25;
/// More would put the title and the buttons screens apart.
const CARD_LINES_MAX: usize = 60;
const BAR_LENGTH: usize = 12;
const FOOTER_SEPARATOR: &str = " · ";

/// The tone, the title, and the lines that say how things stand.
type Headline = (Tone, String, Vec<String>);

pub fn directive(view: &View) -> Card {
    if let Some(reply) = reply::conversation(view) {
        return reply;
    }
    let directive = view.directive;
    let (tone, title, message) = headline(view);
    let is_busy = matches!(tone, Tone::Working | Tone::Waiting);
    let steps = |style| match &directive.order {
        Order::Review(review) => learning::review(review, style),
        _ if is_busy && directive.steps.len() > LIVE_STEPS_MAX => Vec::new(),
        _ => tree::lines(view, style),
    };
    // A reminder's words are all that it has to tell.
    let is_reminder = directive.stage == Stage::Finished(Outcome::Told) && matches!(directive.order, Order::Run { .. });
    let asked = quote(directive, view.server, if is_reminder { 5 * QUOTE_LENGTH_MAX } else { QUOTE_LENGTH_MAX });
    // Discord shows the message that a card replies to.
    let asked = if directive.order.chat().is_some_and(|chat| chat.message) { String::new() } else { asked };
    let mut parts = [message, steps(Style::Markdown), notes(view, Style::Markdown)];
    let mut room = BODY_LENGTH_MAX - length(&asked) - parts.len() * "\n\n".len();
    let overflows =
        parts.iter().map(|lines| length(&lines.join("\n"))).sum::<usize>() > room || parts[1].len() > CARD_LINES_MAX;
    let whole = || {
        [vec![title.clone(), directive.order.words()], parts[0].clone(), steps(Style::File), notes(view, Style::File)]
    };
    let file = (overflows && !is_busy).then(|| ("plan.txt", whole().map(|lines| lines.join("\n") + "\n").join("\n")));
    let file = file.or(view.result.filter(|text| !tools::fits(text)).map(|text| ("result.txt", text.to_owned())));
    if overflows {
        let rest = |count| {
            format!(
                "-# {} did not fit.{}",
                counted(count, "line"),
                if is_busy { "" } else { " The attached file has them all." }
            )
        };
        for (index, most) in [(0, MESSAGE_ROOM), (2, NOTES_ROOM), (1, BODY_LENGTH_MAX)] {
            let short = parts[index].iter().take(CARD_LINES_MAX / 2).map(|line| length(line) + 1).sum::<usize>()
                + length(&rest(parts[index].len()));
            let fitted = fit(&parts[index], room.min(most).min(short), rest);
            room = room.saturating_sub(length(&fitted));
            parts[index] = vec![fitted];
        }
    }
    let parts = [asked].into_iter().chain(parts.map(|lines| lines.join("\n")));
    let body = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");

    let footer =
        [footer_start(directive.id)].into_iter().chain(model(directive)).collect::<Vec<_>>().join(FOOTER_SEPARATOR);
    let converses = matches!(directive.order, Order::Chat(_) | Order::Run { .. });
    Card {
        footer,
        buttons: buttons(view),
        file,
        converses,
        ping: is_reminder.then_some(directive.author),
        ..Card::new(tone, title, body)
    }
}

/// Which model answered, and how long it took.
pub(super) fn model(directive: &Directive) -> Vec<String> {
    let told = |(model, millis): &(String, u32)| {
        [clip(model, LABEL_LENGTH_MAX), format!("{:.1} s", f64::from(*millis) / 1000.0)]
    };
    directive.model.iter().flat_map(told).collect()
}

pub(super) fn buttons(view: &View) -> Vec<serde_json::Value> {
    view.buttons.iter().map(|button| super::button(&clip(&label(view, *button), LABEL_LENGTH_MAX), *button)).collect()
}

pub fn is_footer_of(directive: DirectiveId, footer: &str) -> bool {
    footer.split(FOOTER_SEPARATOR).next() == Some(&footer_start(directive))
}

fn footer_start(directive: DirectiveId) -> String {
    format!("Directive {directive}")
}

/// Who asked, and in what words.
pub(super) fn quote(directive: &Directive, server: &Server, most: usize) -> String {
    let words = Words::read(&clip(&directive.order.words(), 8 * most), server);
    let named = |text: String, (index, person): (usize, &UserId)| {
        text.replace(&format!("@person{}", index + 1), &format!("<@{person}>"))
    };
    let text = words.people.iter().enumerate().rev().fold(plain(&clip(&words.text, most)), named);
    // Escapes and mentions take room too.
    let author = if directive.author == server.bot { String::new() } else { format!("<@{}> ", directive.author) };
    format!("> {author}{}", clip(&text, 2 * most))
}

fn line(text: &str) -> String {
    Style::Markdown.told(&clip(text, LINE_LENGTH_MAX))
}

fn label(view: &View, button: Button) -> String {
    let special = match (button.verb, &view.directive.stage) {
        // Numbered, because namesakes can be alike in every way that fits on a button.
        (Verb::Pick(id), Stage::Asking { choices, .. }) => choices
            .iter()
            .zip(1..)
            .find(|(choice, _)| choice.id == id)
            .map(|(it, number)| format!("{number}. {}", it.label)),
        (Verb::Choose(index), Stage::Finished(Outcome::Replied { choices, .. })) => choices.get(index).cloned(),
        (Verb::Unattended, _) => view
            .unattended
            .and_then(|id| view.server.channels.get(&id))
            .map(|it| format!("Post unattended in {}", it.label())),
        (Verb::Cancel, Stage::Accepted | Stage::Reasoning { .. } | Stage::Proposed) => {
            matches!(view.directive.order, Order::Chat(_) | Order::Run { .. }).then(|| "Stop".to_owned())
        }
        _ => None,
    };
    special.unwrap_or_else(|| button.verb.label().to_owned())
}

pub(super) fn when(time: Millis) -> String {
    format!("<t:{}:R>", time / 1000)
}

fn headline(view: &View) -> Headline {
    let directive = view.directive;
    let question = |title: String, lines| (Tone::Question, title, lines);
    match (&directive.stage, directive.unknown_step()) {
        (Stage::Finished(outcome), _) => finished(view, outcome),
        (Stage::Asking { name, deadline, .. }, _) => question(
            format!("Which {}?", plain(name)),
            vec![format!("Several have that name. Pick the one that you mean. This expires {}.", when(*deadline))],
        ),
        (Stage::Previewing(preview), _) => question(
            format!(
                "{} {}?",
                if directive.planned().iter().any(Step::is_consequential) { "Approve" } else { "Apply" },
                counted(directive.steps.len(), "step")
            ),
            vec![format!(
                "{} Nothing has changed yet. This expires {}.",
                line(&preview.why.join(" ")),
                when(preview.deadline)
            )],
        ),
        (_, Some((_, lookalike))) => {
            let advice = match lookalike {
                Some(thing) => format!(
                    "A new **{}** exists, but the audit log does not say who made it. Continue takes it as this step's result.",
                    plain(&thing.name)
                ),
                None => "Look whether it shows on the server. Continue sends the step again.".to_owned(),
            };
            question(
                "Did this step happen?".to_owned(),
                vec![format!("Discord's answer was lost. {advice} Skip leaves it out, with all that needs it.")],
            )
        }
        (_, None) => underway(view),
    }
}

fn underway(view: &View) -> Headline {
    let directive = view.directive;
    let ended = directive.steps.iter().filter(|state| matches!(state, StepState::Ended(_))).count();
    let progress = format!("Building: {ended} of {}", directive.steps.len());
    let filled = BAR_LENGTH * ended / directive.steps.len().max(1);
    let bar = "▰".repeat(filled) + &"▱".repeat(BAR_LENGTH - filled);
    let working = |title: &str, text: &str| (Tone::Working, title.to_owned(), vec![text.to_owned()]);
    let waiting = |text: String| (Tone::Waiting, "Waiting".to_owned(), vec![text]);
    match &view.activity {
        Activity::Queued | Activity::Still => working("Queued", "Accepted. The model takes it next."),
        Activity::Thinking => working("Thinking", "The model is working on it."),
        Activity::InLine => working("Planned", "It runs after the plans ahead of it."),
        Activity::Running if directive.tool_call().is_some() => working("Calling", "The tool is working on it."),
        Activity::Running => working(&progress, &bar),
        Activity::Searching => {
            working(&progress, "A step was interrupted. Finding out from Discord whether it happened.")
        }
        Activity::Offline => waiting("The connection to Discord is down. The plan goes on when it is back.".to_owned()),
        Activity::Paused(until, why) => {
            let cause = match why {
                Pause::CreateCap => {
                    "Plans that nobody clicked on have reached their limit of creations for one minute."
                }
                Pause::RateLimit => "Discord asks for a pause.",
                Pause::Unreachable => "Discord cannot be reached.",
            };
            waiting(format!("{bar} {ended} of {}\n{cause} The plan goes on {}.", directive.steps.len(), when(*until)))
        }
        Activity::Waiting(outage) => {
            let cause = match outage {
                Outage::Broker => "NATS is down.".to_owned(),
                Outage::Workers => "slowclock is down.".to_owned(),
                Outage::Model(fault) => format!("The model is down. {}", line(fault)),
            };
            let deadline =
                if let Stage::Reasoning { deadline, .. } = directive.stage { when(deadline) } else { String::new() };
            waiting(format!(
                "{cause}\nThe request is waiting, and goes on by itself when that is back. It gives up {deadline}."
            ))
        }
    }
}

fn finished(view: &View, outcome: &Outcome) -> Headline {
    let steps = &view.directive.steps;
    let done = &view.directive.done;
    let made = done.len();
    let tally = match done.iter().all(|done| done.step.builds()) {
        true => format!("Created {}", counted(made, "thing")),
        false => format!("Made {}", counted(made, "change")),
    };
    let changed = match (made, view.directive.unknown_step()) {
        _ if view.directive.is_record_partial() => "What was changed is not known.".to_owned(),
        // Only its server knows what a tool has changed.
        (0, _) if view.directive.calls > 0 => {
            format!("Sent {} to a tool.", counted(view.directive.calls as usize, "call"))
        }
        (0, None) => "Nothing was changed.".to_owned(),
        (_, None) => format!("{tally}."),
        (_, Some(_)) => format!("{tally}, and perhaps one more."),
    };
    let because = |reason: &Reason| format!("`{}` {}", reason.code, line(&reason.text));
    let (tone, title, mut lines) = match outcome {
        Outcome::Told => {
            return match &view.directive.order {
                Order::Review(_) => (Tone::Mixed, "This model needs a review".to_owned(), Vec::new()),
                _ => (Tone::Question, "Reminder".to_owned(), Vec::new()),
            };
        }
        Outcome::Ran { .. } if steps.iter().all(StepState::succeeded) && view.directive.is_feedback() => {
            let on = view.spoken_of.map(|(on, good)| {
                format!("As {} directive {on}.", if good { "praise for" } else { "a correction of" })
            });
            return (Tone::Good, "Noted".to_owned(), Vec::from_iter(on));
        }
        // Its steps say it all.
        Outcome::Ran { .. }
            if !steps.is_empty()
                && steps.iter().all(StepState::succeeded)
                && !view.directive.planned().iter().any(Step::is_on_server) =>
        {
            return (Tone::Good, "Done".to_owned(), Vec::new());
        }
        Outcome::Replaced { by } => (Tone::Quiet, "Replaced", vec![format!("Directive {by} has taken its place.")]),
        Outcome::Ran { .. } if steps.iter().any(|state| !state.succeeded()) => {
            let (tone, title) = if made == 0 { (Tone::Bad, "Failed") } else { (Tone::Mixed, "Partly done") };
            (tone, title, vec!["Check again does what is missing, without the model.".to_owned()])
        }
        Outcome::Ran { differences } if !differences.is_empty() => (Tone::Mixed, "Done, with differences", Vec::new()),
        Outcome::Ran { .. } if matches!(view.directive.order, Order::Setup { .. }) => return set_up(view),
        Outcome::Ran { .. } if made == 0 => (Tone::Good, "Nothing to do", Vec::new()),
        Outcome::Ran { .. } => (Tone::Good, "Done", Vec::new()),
        Outcome::Rejected { reasons } => (Tone::Bad, "Rejected", reasons.iter().map(because).collect()),
        Outcome::Stopped(reason) => (Tone::Bad, "Stopped", vec![because(reason)]),
        Outcome::Replied { text, question: true, .. } => (
            Tone::Question,
            "The model asks",
            vec![
                format!("> {}", line(text)),
                "Reply in the cockpit, or send the command again with the answer in it.".to_owned(),
            ],
        ),
        Outcome::Replied { text, .. } => (Tone::Quiet, "The model made no plan", vec![format!("> {}", line(text))]),
        Outcome::Declined { user } => (Tone::Quiet, "Not approved", vec![format!("<@{user}> rejected it.")]),
        Outcome::Cancelled { user } => (Tone::Quiet, "Cancelled", vec![format!("<@{user}> cancelled it.")]),
        Outcome::Unanswered => (
            Tone::Bad,
            "Timed out",
            vec!["No model answered before the deadline. /status shows what is down.".to_owned()],
        ),
        Outcome::Expired => (Tone::Quiet, "Expired", vec!["Nobody clicked in time.".to_owned()]),
    };
    lines.insert(0, changed);
    if let Outcome::Ran { differences } = outcome {
        lines.extend(differences.iter().map(|difference| line(difference)));
    }
    (tone, title.to_owned(), lines)
}

fn set_up(view: &View) -> Headline {
    let lines = view.setup.into_iter().flat_map(|setup| {
        let places = format!(
            "Operators are you and the holders of <@&{}>. Their cockpit is <#{}>. Try /scaffold.",
            setup.role, setup.cockpit
        );
        [places].into_iter().chain(setup::advice(view.server, setup).into_iter().map(|advice| line(&advice)))
    });
    (Tone::Good, "Set up".to_owned(), lines.collect())
}

fn notes(view: &View, style: Style) -> Vec<String> {
    let mut notes = Vec::from_iter(view.directive.remarks.iter().map(|remark| style.text(remark)));
    if let Order::Suggested { note, .. } = &view.directive.order {
        notes.extend((!note.is_empty()).then(|| format!("The agent says: {}", style.text(note))));
    }
    let Some(plan) = &view.directive.plan else { return notes };
    let review = if let Stage::Previewing(preview) = &view.directive.stage { &preview.review[..] } else { &[] };
    notes.extend(review.iter().chain(plan.notes()).map(|note| style.told(note)));
    if plan.steps().is_empty() || plan.steps().iter().any(Step::is_on_server) {
        notes.extend(super::status::hidden(view.server.hidden_channels()));
    }
    notes
}

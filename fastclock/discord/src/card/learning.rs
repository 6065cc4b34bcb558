//! Feedback, competence and what has been learnt.

use fastclock_core::{Attempt, Score};
use isosceles_shared::desk::Desk;
use isosceles_shared::event::Review;
use isosceles_shared::{DirectiveId, counted};

use super::answers::listing;
use super::text::{Style, clip};
use super::{Card, Tone};

const LINE_LENGTH_MAX: usize = 150;

pub fn thanks(on: DirectiveId) -> Card {
    Card::new(Tone::Good, "Noted", format!("Your feedback on directive {on} is on record."))
}

fn share(part: usize, whole: usize) -> String {
    format!("{}% ({part} of {whole})", (100 * part + whole / 2) / whole.max(1))
}

pub fn competence<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> Card {
    let scores = Score::by_model(attempts);
    listing("Competence", |style| {
        let mut lines = Vec::new();
        for (model, score) in &scores {
            let each = |total: u64| total / score.attempts as u64;
            let seconds = |percentile| score.latency(percentile) as f64 / 1000.0;
            let causes: Vec<_> = score.rejections.iter().map(|(code, count)| format!("{count} `{code}`")).collect();
            lines.extend([
                format!(
                    "{} {} · {}",
                    if score.needs_review() { "🔴" } else { "🟢" },
                    style.bold(model),
                    counted(score.attempts, "attempt")
                ),
                format!("Modification rate: {}, and {} praised", share(score.corrected, score.attempts), score.praised),
                format!("Grounding rate: {}", share(score.grounded, score.attempts)),
                format!("Rejected: {}", if causes.is_empty() { "none".to_owned() } else { causes.join(", ") }),
                format!("Latency: {:.1} s median, {:.1} s at the 95th percentile", seconds(50), seconds(95)),
                format!("Tokens an attempt: {} in, {} out", each(score.prompt_tokens), each(score.completion_tokens)),
            ]);
        }
        lines.push(match scores.is_empty() {
            true => "No model has answered an operator here yet.".to_owned(),
            false => "-# Over this server's last 200 attempts. The host's `fastclock report` has them all.".to_owned(),
        });
        lines
    })
}

pub fn memory(desk: &Desk, lessons: &[&Attempt]) -> Card {
    listing("Memory", |style| {
        let short = |text: &str| style.post(&clip(text, LINE_LENGTH_MAX));
        let preference = |(number, text): (&u32, &String)| {
            format!("{} {}", style.bold(&format!("Preference {number}")), style.post(text))
        };
        let example = |attempt: &&Attempt| {
            let (mark, name) =
                (if attempt.is_corrected() { "👎" } else { "👍" }, format!("Example {}", attempt.directive));
            let note = attempt.verdict().map_or("", |feedback| &feedback.note);
            format!("{} {mark} {} · {}", style.bold(&name), short(&attempt.text), short(note))
        };
        let mut lines: Vec<_> = desk.preferences.iter().map(preference).chain(lessons.iter().map(example)).collect();
        lines.push(match lines.is_empty() {
            true => "Nothing yet. Tell the bot what you prefer, or react to a card with 👍 or 👎.".to_owned(),
            false => "-# /memory forget and /memory forget_example take these numbers.".to_owned(),
        });
        lines
    })
}

pub(super) fn review(review: &Review, style: Style) -> Vec<String> {
    let Review { attempts, corrected, grounded, examples, .. } = review;
    let short = |text: &str| style.post(&clip(text, LINE_LENGTH_MAX));
    let figures = format!(
        "Operators corrected {}, and {} were grounded. Plans from chat now wait for Apply; /autonomy changes that.",
        share(*corrected, *attempts),
        share(*grounded, *attempts)
    );
    let examples = examples.iter().map(|(id, text, fault)| format!("> {id}: {} · {}", short(text), short(fault)));
    let choices = [
        "What can help:",
        "1. **Better context.** Name things with # and @, state your preferences in chat, and add documents.",
        "2. **A stronger local model for structured requests.** The host starts a second slowclock with model.pool = \"strong\". Cards then offer it beside Retry.",
        "3. **A bigger model** for everything.",
        "4. **A narrower job.** Ask for one thing at a time, and use /apply, /post text and /task, which need no model.",
    ];
    [figures].into_iter().chain(examples).chain(choices.map(String::from)).collect()
}

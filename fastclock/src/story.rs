//! Ledger entries in words, for `fastclock ledger` and the log.

use isosceles_shared::event::{Event, Feedback, ModelCall, Outcome, Record, StepResult, Thing};
use isosceles_shared::{Permissions, Reason, Step, counted};

const HASH_SHOWN: usize = 12;

/// The log tells that something happened. What was said and named stays in the ledger, unless debugging.
pub fn log(record: &Record) {
    let directive = record.directive.map(|id| id.0);
    match &record.event {
        Event::Accepted { guild, user, .. } => tracing::info!(directive, %guild, %user, "accepted"),
        Event::ErrorReply(reason) => tracing::info!(directive, code = %reason.code, "refused"),
        Event::RefusalsCounted { count } => tracing::warn!(count, "refused a flood"),
        Event::Finished(outcome) => tracing::info!(directive, outcome = ending(outcome).0, "finished"),
        event => tracing::debug!(directive, event = tell(event).0, "{}", tell(event).1),
    }
}

/// The event's name, and one line that is safe to print on a terminal.
pub fn tell(event: &Event) -> (&'static str, String) {
    let (name, text) = match event {
        Event::Repaired { bytes, file } => ("repaired", format!("moved a torn line of {bytes} bytes to {file}")),
        Event::Gate { origin, action, code, .. } => {
            let decision = code.map_or("allowed".to_owned(), |code| format!("denied, {code}"));
            ("gate", format!("{action} by user {}: {decision}", origin.user))
        }
        Event::ErrorReply(reason) => ("error_reply", because(reason)),
        Event::RefusalsCounted { count } => ("refusals_counted", format!("{count} more")),
        Event::Accepted { order, .. } => ("accepted", order.words()),
        Event::Requested { request, context_hash, .. } => {
            ("requested", format!("{request}, context {context_hash:.HASH_SHOWN$}"))
        }
        Event::ModelCall(call) => ("model_call", model_call(call)),
        Event::Continued => ("continued", "the tool's result goes to the model".to_owned()),
        Event::Conversed { origin, operator, ending, call } => {
            let (who, call) = (if *operator { "operator" } else { "member" }, call.as_ref().map(model_call));
            ("conversed", format!("with {who} {}: {ending:?}. {}", origin.user, call.unwrap_or_default()))
        }
        Event::Ungrounded { why } => ("ungrounded", why.clone()),
        Event::Feedback(Feedback { user, way, good, note, withdrawn, .. }) => {
            let verdict = if *withdrawn {
                "withdrawn"
            } else if *good {
                "good"
            } else {
                "bad"
            };
            let by = user.map_or("an operator".to_owned(), |user| format!("user {user}"));
            ("feedback", format!("{verdict}, by {by} ({}): {note}", format!("{way:?}").to_lowercase()))
        }
        Event::Asked { name, choices, .. } => (
            "asked",
            format!(
                "which {name}: {}",
                choices.iter().map(|choice| choice.label.as_str()).collect::<Vec<_>>().join(", ")
            ),
        ),
        Event::Picked { user, choice } => ("picked", format!("{choice}, by user {user}")),
        Event::Normalized { steps, notes, preview, .. } => {
            let waits = if preview.is_some() { ", to preview" } else { "" };
            let list = if steps.is_empty() {
                String::new()
            } else {
                format!(": {}", steps.iter().map(step).collect::<Vec<_>>().join(", "))
            };
            ("normalized", format!("{}{waits}{list}. {}", counted(steps.len(), "step"), notes.join(" ")))
        }
        Event::Applied { user, ping } => ("applied", format!("by user {user}{}", pinging(*ping))),
        Event::Approved { user, ping, plan_hash } => {
            ("approved", format!("plan {plan_hash:.HASH_SHOWN$}, by user {user}{}", pinging(*ping)))
        }
        Event::Revised { user, archive } => (
            "revised",
            format!("{}, at a click by user {user}", if *archive { "to archive" } else { "the server had changed" }),
        ),
        Event::StepIntent { step, what: Step::CallTool(call), .. } => {
            ("step_intent", format!("{step}: call tool {} {}", call.tool, call.arguments))
        }
        Event::StepIntent { step, what, .. } => ("step_intent", format!("{step}: {}", what.summary())),
        Event::StepResult { step, result } => ("step_result", format!("{step}: {}", step_result(result))),
        Event::Settled { user, skip } => {
            ("settled", format!("{} by user {user}", if *skip { "Skip" } else { "Continue" }))
        }
        Event::CancelRequested { user } => ("cancel_requested", format!("by user {user}")),
        Event::Configured(setup) => ("configured", format!("operator role {}, cockpit {}", setup.role, setup.cockpit)),
        Event::Finished(outcome) => {
            let (word, detail) = ending(outcome);
            ("finished", if detail.is_empty() { word.to_owned() } else { format!("{word}: {detail}") })
        }
        Event::Reopened { user, ask_model, .. } => {
            ("reopened", format!("{} by user {user}", if *ask_model { "Retry" } else { "Check again" }))
        }
        Event::CardPosted(place) => ("card_posted", format!("message {} in channel {}", place.message, place.channel)),
        Event::Reported => ("reported", "the card shows the outcome".to_owned()),
    };
    (name, text.trim_end().replace(char::is_control, " "))
}

fn pinging(ping: bool) -> &'static str {
    if ping { ", with pings" } else { "" }
}

fn because(reason: &Reason) -> String {
    format!("{} ({})", reason.code, reason.text)
}

fn step(step: &Step) -> String {
    let Step::CreateChannel(channel) = step else { return if step.builds() { step.label() } else { step.summary() } };
    let private = if channel
        .overwrites
        .iter()
        .flat_map(|all| all.iter())
        .any(|(_, rule)| rule.deny.contains(Permissions::VIEW_CHANNEL))
    {
        " (private)"
    } else {
        ""
    };
    format!(
        "{}{private}{}",
        step.label(),
        channel.topic.as_ref().map_or(String::new(), |topic| format!(" with topic \"{topic}\""))
    )
}

fn model_call(call: &ModelCall) -> String {
    let ModelCall { model, millis, prompt_tokens, cached_tokens, completion_tokens, context_hash, .. } = call;
    format!(
        "{model}, {millis} ms, {prompt_tokens} tokens in ({cached_tokens} cached), {completion_tokens} out, context {context_hash:.HASH_SHOWN$}"
    )
}

fn step_result(result: &StepResult) -> String {
    let named = |Thing { id, name }: &Thing| format!("{name} ({id})");
    match result {
        StepResult::Created(thing) => format!("created {}", named(thing)),
        StepResult::Recovered(thing) => format!("created {}, as the audit log shows", named(thing)),
        StepResult::Found(thing) => format!("already there: {}", named(thing)),
        StepResult::NotApplied(reason) => format!("no effect: {}", because(reason)),
        StepResult::Failed(reason) => format!("failed: {}", because(reason)),
        StepResult::Returned { payload, bytes, .. } => {
            format!("returned {bytes} bytes, payload {payload:.HASH_SHOWN$}")
        }
        StepResult::Changed => "done".to_owned(),
        StepResult::Unneeded => "already so".to_owned(),
        StepResult::Skipped => "skipped".to_owned(),
        StepResult::Unknown { .. } => "unknown".to_owned(),
    }
}

pub fn ending(outcome: &Outcome) -> (&'static str, String) {
    match outcome {
        Outcome::Ran { differences } => ("ran", differences.join(" ")),
        Outcome::Rejected { reasons } => ("rejected", reasons.iter().map(because).collect::<Vec<_>>().join(", ")),
        Outcome::Stopped(reason) => ("stopped", because(reason)),
        Outcome::Replied { text, .. } => ("replied", text.clone()),
        Outcome::Cancelled { user } => ("cancelled", format!("by user {user}")),
        Outcome::Declined { user } => ("declined", format!("by user {user}")),
        Outcome::Told => ("told", String::new()),
        Outcome::Replaced { by } => ("replaced", format!("by directive {by}")),
        Outcome::Unanswered => ("unanswered", String::new()),
        Outcome::Expired => ("expired", String::new()),
    }
}

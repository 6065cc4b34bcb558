//! What an agent is told of its proposal.
//!
//! The real plan is made against the whole server. That it was rejected, or that there was nothing to do, can tell of
//! a private channel. So to an agent that may not read those, a proposal waits until an operator decides or its time
//! is up, and there are no details.

use fastclock_core::{Directive, Stage, StepState};
use isosceles_shared::event::{Order, Outcome};
use isosceles_shared::{DirectiveId, Millis};
use serde::Serialize;
use serde_json::{Value, json};

use super::guest::{Guest, Told};
use crate::recall;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Waiting,
    Done,
    PartlyDone,
    NotDone,
    /// A call was sent, and nothing shows whether it had its effect.
    Unknown,
}

impl Guest {
    pub async fn outcome(&self, id: DirectiveId) -> Told {
        let kept = self.ask(move |agent, _| Ok(agent.book().get(id).cloned())).await?;
        let directive = match kept {
            None => self.recall(move |dir| recall::replay(dir, &[id])).await?.pop(),
            kept => kept,
        };
        let is_its = |it: &Directive| matches!(&it.order, Order::Suggested { agent, .. } if *agent == self.name);
        let directive = directive.filter(is_its).ok_or("You have made no proposal with that number.")?;
        self.server(Some(directive.guild.to_string())).await?;
        let state = self.sight().state(&directive, crate::now());
        let mut told = json!({"proposal": id, "state": state});
        if self.rights.read_private_channels {
            told["details"] = details(&directive);
        }
        Ok(told)
    }

    pub fn sight(&self) -> Sight {
        Sight { whole: self.rights.read_private_channels, patience: self.limits.click }
    }
}

#[derive(Clone, Copy)]
pub struct Sight {
    whole: bool,
    /// How long a card waits for a click.
    pub patience: Millis,
}

impl Sight {
    pub fn state(self, directive: &Directive, now: Millis) -> State {
        let was_clicked = match &directive.stage {
            Stage::Finished(Outcome::Declined { .. } | Outcome::Cancelled { .. }) => true,
            Stage::Finished(Outcome::Ran { .. } | Outcome::Stopped(_)) if !directive.steps.is_empty() => true,
            _ => !directive.done.is_empty(),
        };
        if self.whole || was_clicked {
            state(directive)
        } else if directive.is_open() || now < directive.accepted_at + self.patience {
            State::Waiting
        } else {
            State::NotDone
        }
    }
}

pub fn state(directive: &Directive) -> State {
    match &directive.stage {
        Stage::Finished(Outcome::Ran { .. }) if directive.steps.iter().all(StepState::succeeded) => State::Done,
        Stage::Finished(Outcome::Replied { .. } | Outcome::Told) => State::Done,
        Stage::Finished(_) if directive.unknown_step().is_some() => State::Unknown,
        Stage::Finished(_) if directive.done.is_empty() && directive.calls == 0 => State::NotDone,
        Stage::Finished(_) => State::PartlyDone,
        _ => State::Waiting,
    }
}

/// They name private channels.
pub fn details(directive: &Directive) -> Value {
    let outcome = if let Stage::Finished(outcome) = &directive.stage { Some(outcome) } else { None };
    let (word, reasons) = outcome.map(crate::signals::ending).unzip();
    let steps = directive.planned().iter().zip(&directive.steps);
    let steps = steps.map(|(step, state)| json!({"step": step.summary(), "done": state.succeeded()}));
    json!({"outcome": word, "reasons": reasons.unwrap_or_default(), "steps": steps.collect::<Vec<_>>()})
}

//! Turns a nested plan into the contract's flat list of actions, in the plan's order.

use isosceles_proto::action::Kind;
use isosceles_proto::r#ref::To;
use isosceles_proto::{Action, Actions, Context, Failure, Ref};

use super::format::{Create, Plan, Step};
use super::{empty, unusable};
use crate::prompt::Background;

/// Far over the fast clock's cap on steps, so a plan that is cut short here is rejected there, and never run in part.
const ACTIONS_MAX: usize = 1024;
/// Bounds the work and the message that a plan can cause by repeating itself or a long name.
const EXPANDED_BYTES_MAX: usize = 512 * 1024;
const TOO_LARGE: &str = "it is far too large";

pub fn flatten(plan: &Plan, context: &Context) -> Result<Actions, Failure> {
    let mut list = List { context, actions: Vec::new(), bytes: 0 };
    match list.add_steps(&plan.steps) {
        Ok(()) if list.actions.is_empty() => Err(empty()),
        // A change may be true already and count for nothing there, so what is left could be under the cap.
        Err(Stop::Full) if !list.actions.iter().all(is_create) => Err(unusable(TOO_LARGE)),
        Ok(()) | Err(Stop::Full) => Ok(Actions {
            actions: list.actions.into_iter().map(|kind| Action { kind: Some(kind) }).collect(),
            replaces: plan.replaces && Background::of(&context.items, false).has_proposed(),
            task: plan.task.clone(),
        }),
        Err(Stop::Invalid(why)) => Err(unusable(why)),
    }
}

pub enum Stop {
    Full,
    Invalid(&'static str),
}

pub struct List<'a> {
    pub context: &'a Context,
    pub actions: Vec<Kind>,
    bytes: usize,
}

impl List<'_> {
    pub fn add_steps(&mut self, steps: &[Step]) -> Result<(), Stop> {
        let makes = |step: &Step| matches!(step, Step::Create(_) | Step::Tree(_));
        for run in steps.chunk_by(|one, next| makes(one) && makes(next)) {
            // Among creates, roles go first, because an action may refer only to earlier ones.
            let (roles, rest): (Vec<_>, Vec<_>) =
                run.iter().partition(|step| matches!(step, Step::Create(Create::Role { .. } | Create::Roles { .. })));
            roles.into_iter().try_for_each(|step| self.add_step(step))?;
            for step in &rest {
                if let Step::Tree(tree) = step {
                    self.add_plain_roles(&tree.roles)?;
                }
            }
            rest.into_iter().try_for_each(|step| self.add_step(step))?;
        }
        Ok(())
    }

    fn add_step(&mut self, step: &Step) -> Result<(), Stop> {
        match step {
            Step::Create(create) => self.add_create(create),
            Step::Tree(tree) => self.add_tree(tree),
            Step::Change(change) => self.add_change(change),
            Step::Content(content) => self.add_content(content),
            Step::ForEach { for_each, steps } => self.add_template(for_each, steps),
        }
    }

    /// Models repeat themselves, and no server's schema can forbid it, so a repeated create stands for the first.
    /// Any other repeat stays, since it may be meant for a namesake.
    pub fn add(&mut self, action: Kind) -> Result<Ref, Stop> {
        self.spend(action.encoded_len())?;
        if let Some(first) = self.actions.iter().position(|other| is_create(other) && *other == action) {
            return Ok(made_by(first));
        }
        if self.actions.len() == ACTIONS_MAX {
            return Err(Stop::Full);
        }
        self.actions.push(action);
        Ok(made_by(self.actions.len() - 1))
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Stop> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > EXPANDED_BYTES_MAX { Err(Stop::Invalid(TOO_LARGE)) } else { Ok(()) }
    }
}

fn is_create(action: &Kind) -> bool {
    matches!(action, Kind::CreateRole(_) | Kind::CreateCategory(_) | Kind::CreateChannel(_))
}

pub fn made_by(index: usize) -> Ref {
    Ref { to: Some(To::Action(index as u32)) }
}

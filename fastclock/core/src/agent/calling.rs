//! Calls to tools. What a tool returns is nobody's word but its own, so it stays out of the ledger's entries.

use isosceles_proto::{Outside, OutsideKind};
use isosceles_shared::event::{Event, Outcome, StepResult};
use isosceles_shared::tool::Called;
use isosceles_shared::{Code, DirectiveId, Payload, Reason, excerpt};

use super::Agent;
use crate::{Directive, Effect};

const ARGUMENTS_SHOWN: usize = 200;

/// Why the directive ends, if its call's result is unknown. Unlike a step on Discord, it is never sent again.
pub(super) fn lost_call(directive: &Directive) -> Option<Reason> {
    let call = directive.tool_call().filter(|_| directive.unknown_step().is_some())?;
    let text =
        format!("The call to {} may or may not have had its effect. Look there before you ask again.", call.tool);
    Some(Code::ToolResultUnknown.because(text))
}

impl Agent {
    pub(super) fn called(&mut self, id: DirectiveId, called: Called) {
        let Some(call) = self.book.get(id).and_then(Directive::tool_call).cloned() else { return };
        let (result, text) = match called {
            Called::Returned { text, failed, cut } => {
                let payload = Payload::of(&text);
                let result = match failed {
                    true => StepResult::Failed(Code::ToolFailed.because(format!("{} reported an error.", call.tool))),
                    false => StepResult::Returned { payload: payload.hash.clone(), bytes: text.len(), cut },
                };
                self.out.effects.push(Effect::Keep(payload));
                (result, Some(if cut { text + "\n[The rest was cut off.]" } else { text }))
            }
            Called::NotSent(why) => {
                (StepResult::Failed(Code::ToolUnavailable.because(format!("The call was not made: {why}."))), None)
            }
            Called::Lost(why) if call.read_only => {
                (StepResult::Failed(Code::ToolFailed.because(format!("No result came: {why}."))), None)
            }
            Called::Lost(why) => (StepResult::Unknown { lookalike: None }, Some(format!("No result came: {why}."))),
        };
        let name = format!("{} {}", call.tool, excerpt(&call.arguments, ARGUMENTS_SHOWN));
        let reading = text.map(|text| Outside { kind: OutsideKind::ToolResult.into(), name, text });
        self.carried.entry(id).or_default().extend(reading);
        self.live(id).aborted = false;
        self.end_step(id, result);
    }

    /// For a call whose result a crash has taken.
    pub(super) fn call_was_cut_off(&mut self, id: DirectiveId, read_only: bool) {
        if read_only {
            self.not_applied(id, Code::ToolFailed.because("fastclock was restarted during the call."), 0);
        } else {
            self.end_step(id, StepResult::Unknown { lookalike: None });
            self.book
                .get(id)
                .and_then(lost_call)
                .into_iter()
                .for_each(|reason| self.finish(id, Outcome::Stopped(reason)));
        }
    }

    pub(super) fn abort_tool(&mut self, id: DirectiveId) {
        let is_calling =
            self.book.get(id).is_some_and(|directive| directive.tool_call().is_some() && directive.in_flight());
        if is_calling && self.live(id).calling && !std::mem::replace(&mut self.live(id).aborted, true) {
            self.out.effects.push(Effect::Abort(id));
        }
    }

    /// Gives a read-only tool's result to the model that asked for it. `None` if the directive ends here.
    pub(super) fn read_on(&mut self, id: DirectiveId) -> Option<()> {
        let directive = self.book.get(id).filter(|directive| directive.order.for_model().is_some())?;
        directive.tool_call().filter(|call| call.read_only)?;
        self.yield_turn(id);
        self.record(id, Event::Continued);
        self.ask(id);
        Some(())
    }

    /// A Retry starts from the operator's words again.
    pub(super) fn drop_results(&mut self, id: DirectiveId) {
        self.carried.entry(id).or_default().retain(|outside| outside.kind() != OutsideKind::ToolResult);
    }

    /// Whether the tool is still what the plan was checked against.
    pub(super) fn is_tool_as_planned(&self, directive: &Directive) -> bool {
        directive
            .tool_call()
            .is_none_or(|call| self.tools.tool(&call.tool).is_some_and(|tool| tool.schema_hash() == call.schema_hash))
    }
}

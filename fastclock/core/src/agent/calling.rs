//! Calls to tools. What a tool returns is nobody's word but its own, so it stays out of the ledger's entries.

use isosceles_proto::{Outside, OutsideKind};
use isosceles_shared::event::{Event, Order, Outcome, StepResult};
use isosceles_shared::step::ToolCall;
use isosceles_shared::tool::Called;
use isosceles_shared::{Code, DirectiveId, Millis, Payload, Reason, excerpt};

use super::Agent;
use crate::{Directive, Effect, Stage};

const ARGUMENTS_SHOWN: usize = 200;
const START_PATIENCE: Millis = 20_000;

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
                (result, if cut { text + "\n[The rest was cut off.]" } else { text })
            }
            // Why may be in the server's own words.
            Called::NotSent(why) => (StepResult::Failed(Code::ToolUnavailable.because("The call was not made.")), why),
            Called::Lost(why) if call.read_only => {
                (StepResult::Failed(Code::ToolFailed.because("No result came.")), why)
            }
            Called::Lost(why) => (StepResult::Unknown { lookalike: None }, why),
        };
        let name = format!("{} {}", call.tool, excerpt(&call.arguments, ARGUMENTS_SHOWN));
        self.carried.entry(id).or_default().last = Some(Outside { kind: OutsideKind::ToolResult.into(), name, text });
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
        let carried = self.carried.entry(id).or_default();
        carried.results.extend(carried.last.take());
        self.record(id, Event::Continued);
        self.ask(id);
        Some(())
    }

    /// A Retry starts from the operator's words again. Check again makes only the last call anew.
    pub(super) fn drop_results(&mut self, id: DirectiveId, all: bool) {
        if let Some(carried) = self.carried.get_mut(&id) {
            carried.last = None;
            carried.results.retain(|_| !all);
        }
    }

    /// Whether the tool is still what the plan was checked against. Where its server is away, the call finds out.
    pub(super) fn is_tool_as_planned(&self, directive: &Directive) -> bool {
        let now =
            |call: &ToolCall| self.tools.tool(&call.tool).is_none_or(|tool| tool.schema_hash() == call.schema_hash);
        directive.tool_call().is_none_or(now)
    }

    /// Until when a directive that may need a tool waits for servers that are starting.
    pub(super) fn tools_awaited(&self, directive: &Directive) -> Option<Millis> {
        let may_need = matches!(directive.order, Order::Chat(_) | Order::Post { .. } | Order::Tool { .. })
            || matches!(&directive.order, Order::Run { job, .. } if !job.remind);
        let is_early = matches!(directive.stage, Stage::Accepted | Stage::Reasoning { .. } | Stage::Proposed);
        self.tools_since
            .filter(|_| may_need && is_early && self.tools.is_starting())
            .map(|since| since + START_PATIENCE)
    }
}

//! A plan's steps, with what has become of each: what it creates as a tree, and the rest as before and after.

use fastclock_core::{StepState, View};
use isosceles_shared::event::StepResult;
use isosceles_shared::step::{Edit, Jot, NewChannel};
use isosceles_shared::{ChannelId, Kind, Overwrites, Permissions, Step, StepNo, Subject};

use super::text::{Style, clip};
use super::{desk, tools};

const VIEWERS_LENGTH_MAX: usize = 200;

pub fn lines(view: &View, style: Style) -> Vec<String> {
    let tree = Tree { view, steps: view.directive.planned(), style };
    let mut lines = Vec::new();
    let mut drawn: Vec<ChannelId> = Vec::new();
    for (index, step) in tree.steps.iter().enumerate() {
        let category = match (parent_of(step), step) {
            (Some(parent), _) => parent,
            (None, Step::CreateChannel(NewChannel { kind: Kind::Category, .. })) => {
                ChannelId::made_by(StepNo::at(index))
            }
            // One channel's changes stand together, although they are not made in a row.
            (None, Step::SetOverwrite(edit)) => {
                let is_its = |index: &usize| matches!(&tree.steps[*index], Step::SetOverwrite(other) if other.channel == edit.channel);
                if !(0..index).any(|earlier| is_its(&earlier)) {
                    lines.extend((index..tree.steps.len()).filter(is_its).map(|index| tree.line(index)));
                }
                continue;
            }
            (None, _) => {
                lines.push(tree.line(index));
                lines.extend(tree.published(step));
                lines.extend(tree.particulars(step));
                continue;
            }
        };
        if !drawn.contains(&category) {
            drawn.push(category);
            lines.extend(tree.branch(category));
        }
    }
    lines
}

fn parent_of(step: &Step) -> Option<ChannelId> {
    if let Step::CreateChannel(channel) = step { channel.parent } else { None }
}

struct Tree<'a> {
    view: &'a View<'a>,
    steps: &'a [Step],
    style: Style,
}

impl Tree<'_> {
    fn branch(&self, category: ChannelId) -> Vec<String> {
        let server = self.view.server;
        let mut lines = vec![match (category.step(), server.channels.get(&category)) {
            (Some(step), _) => self.line(step.index()),
            (None, Some(category)) => {
                let private = if server.shows(category, &[]) { "" } else { " · private" };
                format!("In {}{private}", self.style.bold(category.name.text()))
            }
            (None, None) => "In a deleted category".to_owned(),
        }];
        let children: Vec<_> =
            (0..self.steps.len()).filter(|index| parent_of(&self.steps[*index]) == Some(category)).collect();
        let twig = |index: &usize| if children.last() == Some(index) { '└' } else { '├' };
        lines.extend(children.iter().map(|index| format!("{} {}", twig(index), self.line(*index))));
        lines
    }

    /// Whoever clicks must have seen every word that members will read.
    fn published(&self, step: &Step) -> Vec<String> {
        let text = step.published().filter(|_| self.view.directive.is_open()).unwrap_or_default();
        text.lines().map(|line| format!("> {}", self.style.post(line))).collect()
    }

    fn particulars(&self, step: &Step) -> Vec<String> {
        let View { directive, desk, server, result, .. } = self.view;
        match step {
            Step::Jot(jot) => match &**jot {
                Jot::Schedule { schedule: Edit { after: Some(schedule), .. }, .. } => {
                    let prospects = desk::prospects(schedule, directive.accepted_at, desk, server, self.style);
                    [prospects, vec![desk::zone_hint(desk, self.style)]].concat()
                }
                _ => Vec::new(),
            },
            Step::CallTool(call) => {
                let is_done = directive.steps.iter().all(StepState::succeeded);
                let gone = "Its result is in the ledger's payloads, since fastclock was restarted.";
                let result = result.map(|text| tools::result(text, self.style)).or(is_done.then(|| gone.to_owned()));
                tools::arguments(call, self.style).into_iter().chain(result).collect()
            }
            _ => Vec::new(),
        }
    }

    fn line(&self, index: usize) -> String {
        let (Some(step), Some(state)) = (self.steps.get(index), self.view.directive.steps.get(index)) else {
            return String::new();
        };
        // Discord may have rewritten the name.
        let name = state.thing().map_or(step.name(), |thing| thing.name.clone());
        let mut parts = match step {
            Step::CreateRole(_) => vec![self.style.bold(&format!("@{name}")), "role".to_owned()],
            Step::CreateChannel(channel) => self.channel(channel, &name, state),
            Step::Post(_) | Step::EditPost(_) | Step::Pin(_) | Step::Retract(_) | Step::Jot(_) => {
                vec![self.style.post(&step.summary())]
            }
            _ => vec![self.style.told(&step.summary())],
        };
        parts.extend(self.detail(step, state));
        let (mark, remark) = match state {
            StepState::Pending { .. } if self.view.directive.is_record_partial() => {
                ("❓", Some("result unknown".to_owned()))
            }
            StepState::Pending { .. } if !self.view.directive.is_open() => ("➖", Some("not done".to_owned())),
            StepState::Pending { .. } if step.creates() => ("➕", None),
            StepState::Pending { .. }
                if matches!(step, Step::DeleteChannel(_) | Step::DeleteRole(_) | Step::Retract(_)) =>
            {
                ("🗑️", None)
            }
            StepState::Pending { .. } if matches!(step, Step::CallTool(_)) => ("🔧", None),
            StepState::Pending { .. } => ("✏️", None),
            StepState::Sent { .. } => ("⏳", None),
            StepState::Ended(
                StepResult::Created(_) | StepResult::Recovered(_) | StepResult::Changed | StepResult::Returned { .. },
            ) => ("✅", None),
            StepState::Ended(StepResult::Found(_)) => ("☑️", Some("already there".to_owned())),
            StepState::Ended(StepResult::Unneeded) => ("☑️", Some("already so".to_owned())),
            StepState::Ended(StepResult::Failed(reason) | StepResult::NotApplied(reason)) => {
                ("❌", Some(self.style.told(&reason.text)))
            }
            StepState::Ended(StepResult::Skipped) => ("➖", Some("skipped".to_owned())),
            StepState::Ended(StepResult::Unknown { .. }) => ("❓", Some("result unknown".to_owned())),
        };
        // A call is its plan's only step, so the card's first lines tell why.
        parts.extend(remark.filter(|_| !matches!(step, Step::CallTool(_))));
        format!("{mark} {}", parts.join(" · "))
    }

    fn detail(&self, step: &Step, state: &StepState) -> Option<String> {
        let guild = self.view.server.id;
        match (step, state.thing()) {
            (Step::CreateRole(role), _) if role.color != 0 => Some(format!("colour #{:06x}", role.color)),
            (Step::CreateEvent(event), _) if self.style == Style::Markdown => {
                Some(format!("your time: <t:{}:f>", event.start / 1000))
            }
            (Step::Post(post), Some(made)) => {
                let holder = post.spot.holder();
                let holder = holder
                    .step()
                    .map_or(Some(holder.0), |step| Some(self.view.directive.steps.get(step.index())?.thing()?.id.0))?;
                Some(format!("https://discord.com/channels/{guild}/{holder}/{}", made.id))
            }
            _ => None,
        }
    }

    fn channel(&self, channel: &NewChannel, name: &str, state: &StepState) -> Vec<String> {
        let server = self.view.server;
        // A link to a channel that the reader cannot see would show no name.
        let made = state.thing().and_then(|thing| server.channels.get(&ChannelId(thing.id.0)));
        let mut parts =
            vec![match (channel.kind, made.filter(|made| self.style == Style::Markdown && server.shows(made, &[]))) {
                (Kind::Category, _) => self.style.bold(name),
                (_, Some(made)) => format!("<#{}>", made.id),
                (kind, None) if kind.is_written() => format!("#{}", self.style.text(name)),
                (_, None) => self.style.text(name),
            }];
        let kind = match channel.kind {
            Kind::Text | Kind::Other => None,
            Kind::Category => Some("category"),
            Kind::Voice => Some("voice"),
            Kind::Forum => Some("forum"),
            Kind::Announcement => Some("announcements"),
            Kind::Stage => Some("stage"),
        };
        parts.extend(kind.map(String::from));
        let hides = |overwrites: &Overwrites| {
            overwrites.get(Subject::Role(server.everyone())).deny.contains(Permissions::VIEW_CHANNEL)
        };
        let category = channel.parent.and_then(|id| match id.step().and_then(|step| self.steps.get(step.index())) {
            Some(Step::CreateChannel(category)) => category.overwrites.as_ref(),
            _ => server.channels.get(&id).map(|category| &category.overwrites),
        });
        if category.is_some_and(hides) && channel.overwrites.as_ref().is_some_and(|own| !hides(own)) {
            parts.push("🌐 public, unlike its category".to_owned());
        }
        parts.extend(channel.overwrites.iter().flat_map(|overwrites| self.access(overwrites)));
        parts.extend((channel.slowmode > 0).then(|| format!("slowmode {} s", channel.slowmode)));
        parts.extend(channel.topic.as_ref().map(|topic| format!("topic: {}", self.style.text(topic))));
        parts
    }

    /// Who is let into a private channel, and then every other rule that it is born with.
    fn access(&self, overwrites: &Overwrites) -> Vec<String> {
        let (server, view) = (self.view.server, Permissions::VIEW_CHANNEL);
        let name = |subject| {
            match subject {
                Subject::Role(id) => {
                    id.step().and_then(|step| self.steps.get(step.index())).map(|role| format!("@{}", role.name()))
                }
                Subject::Member(_) => None,
            }
            .unwrap_or_else(|| server.subject_label(subject))
        };
        let private = overwrites.get(Subject::Role(server.everyone())).deny.contains(view);
        let (mut viewers, mut parts) = (Vec::new(), Vec::new());
        for (subject, rule) in overwrites.iter().filter(|(subject, _)| !server.is_ours(*subject)) {
            viewers.extend((private && rule.allow.contains(view)).then(|| name(subject)));
            let told = if private && (rule.allow.contains(view) || subject == Subject::Role(server.everyone())) {
                view
            } else {
                Permissions::empty()
            };
            for (verb, bits) in [("allow", rule.allow - told), ("deny", rule.deny - told)] {
                parts.extend(
                    (!bits.is_empty()).then(|| self.style.told(&format!("{verb} {} {}", name(subject), bits.names()))),
                );
            }
        }
        let viewers = if viewers.is_empty() { "administrators".to_owned() } else { viewers.join(", ") };
        let viewers = if self.style == Style::Markdown { clip(&viewers, VIEWERS_LENGTH_MAX) } else { viewers };
        private.then(|| format!("🔒 {}", self.style.told(&viewers))).into_iter().chain(parts).collect()
    }
}

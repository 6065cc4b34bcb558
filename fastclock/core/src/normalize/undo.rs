//! Undo: the recorded earlier values, wherever the value is still the one that the directive left.

use std::collections::HashMap;

use isosceles_shared::step::{Assignment, ChannelEdit, Edit, Pin, Placing, PostEdit, Reorder, Retraction};
use isosceles_shared::{ChannelId, Code, Permissions, RoleId, Rule, Step, Subject, ThingId};

use super::access::grantable;
use super::draft::Draft;
use crate::Done;
use crate::act::{Standing, act};

/// Returns whether someone has set the value to something else since.
fn restore<T: Clone + PartialEq>(value: &mut T, edit: Option<&Edit<T>>) -> bool {
    match edit {
        Some(edit) if *value == edit.after => {
            *value = edit.before.clone();
            false
        }
        edit => edit.is_some_and(|edit| *value != edit.before),
    }
}

/// The same, bit by bit, so that a later change to other bits of an overwrite or a role neither blocks nor is lost.
fn restore_bits(rule: &mut Rule, Edit { before, after }: &Edit<Rule>) -> bool {
    let differing = |a: &Rule, b: &Rule| (a.allow ^ b.allow) | (a.deny ^ b.deny);
    let (ours, since) = (differing(before, after), differing(rule, after));
    let (back, changed) = (ours - since, ours & since & differing(rule, before));
    *rule =
        Rule { allow: (rule.allow - back) | (before.allow & back), deny: (rule.deny - back) | (before.deny & back) };
    !changed.is_empty()
}

impl Draft<'_> {
    pub(super) fn undo(&mut self, done: &[Done]) {
        // What was deleted comes back under a new id.
        let mut renewed = HashMap::new();
        for Done { step, made, .. } in done.iter().rev() {
            let current = |id| *renewed.get(&id).unwrap_or(&id);
            let Some(step) = step.map_ids(|id| Some(current(id))) else { continue };
            let hidden = |id: &ThingId| {
                self.stage.channels.get(&ChannelId(id.0)).is_some_and(|channel| !self.stage.bot_sees(channel))
            };
            if step.targets().iter().chain(made).any(hidden) && !matches!(step, Step::Reorder(_)) {
                self.note(format!("The bot can no longer see {}, so it is left alone.", step.label()));
                continue;
            }
            match self.reverse(&step, made.map(current), &mut renewed) {
                Some(false) => {}
                Some(true) => {
                    self.note(format!("Someone has changed {} since, and that change is left as it is.", step.label()))
                }
                None => self.note(format!("Nothing to undo for {}: it is gone.", step.label())),
            }
        }
    }

    /// `None` if the target is gone, and otherwise whether it has changed since.
    fn reverse(&mut self, step: &Step, made: Option<ThingId>, renewed: &mut HashMap<ThingId, ThingId>) -> Option<bool> {
        match step {
            Step::CreateRole(_) => self.delete_role(self.stage.roles.get(&RoleId(made?.0))?.id),
            Step::CreateChannel(_) => {
                let id = self.stage.channels.get(&ChannelId(made?.0))?.id;
                if self.will_hold_channels(id) {
                    self.note(format!("The {} is kept, since other channels are in it by now.", step.label()));
                } else {
                    self.delete_channel(id);
                }
            }
            Step::Post(_) | Step::CreateThread(_) | Step::CreateEvent(_) if self.given.archive => {}
            Step::Post(_) | Step::CreateThread(_) | Step::CreateEvent(_) => {
                // As it reads now, for the card and for an undo of this.
                let (mut was, id) = (step.clone(), made?);
                match (&mut was, self.given.posts.iter().find(|post| post.message.0 == id.0)) {
                    (Step::Post(post), Some(now)) => post.content = now.content.clone(),
                    (Step::CreateThread(thread), Some(now)) => thread.opening = Some(now.content.clone()),
                    _ => {}
                }
                self.publish(Step::Retract(Retraction { id, was: Box::new(was) }))?;
            }
            Step::EditChannel(edit) => return self.reverse_edit(edit),
            Step::EditRole(edit) => {
                let (name, color) = self.role_fields(edit.id)?;
                return Some(restore(name, edit.name.as_ref()) | restore(color, edit.color.as_ref()));
            }
            Step::Reorder(reorder) => return Some(self.reverse_order(reorder)),
            Step::EditPost(edit) => {
                self.stage.channels.get(&edit.spot.channel)?;
                self.publish(Step::EditPost(PostEdit { content: edit.content.reversed(), ..edit.clone() }));
            }
            Step::Pin(pin) => {
                self.stage.channels.get(&pin.spot.channel)?;
                self.publish(Step::Pin(Pin { pinned: !pin.pinned, ..pin.clone() }));
            }
            Step::SetOverwrite(edit) => {
                if let Subject::Role(id) = edit.subject {
                    self.stage.roles.get(&id)?;
                }
                let restore_on = |id: &ChannelId| {
                    let overwrites = self.overwrites(*id)?;
                    let mut rule = overwrites.get(edit.subject);
                    let changed = restore_bits(&mut rule, &edit.rule);
                    overwrites.set(edit.subject, rule);
                    Some(changed)
                };
                return edit
                    .followers
                    .iter()
                    .chain([&edit.channel])
                    .filter_map(restore_on)
                    .reduce(|any, changed| any | changed);
            }
            Step::SetPermissions(edit) => {
                let (permissions, allowing) = (self.permissions(edit.role)?, |bits| Rule::default().allowing(bits));
                let mut rule = allowing(*permissions);
                restore_bits(
                    &mut rule,
                    &Edit { before: allowing(edit.permissions.before), after: allowing(edit.permissions.after) },
                );
                *permissions = rule.allow;
            }
            Step::AssignRole(assignment) => {
                self.stage.roles.get(&assignment.role)?;
                self.publish(Step::AssignRole(Assignment { give: !assignment.give, ..assignment.clone() }));
            }
            Step::DeleteChannel(deletion) => {
                let mut was = deletion.was.clone();
                was.parent = was.parent.filter(|id| self.stage.channels.contains_key(id));
                let exists =
                    |subject: &Subject| !matches!(subject, Subject::Role(id) if !self.stage.roles.contains_key(id));
                let rules = was
                    .overwrites
                    .iter()
                    .flat_map(|overwrites| overwrites.iter())
                    .filter(|(subject, _)| exists(subject))
                    .collect::<Vec<_>>();
                was.overwrites =
                    Some(rules.into_iter().map(|(subject, rule)| (subject, self.within_reach(rule, step))).collect());
                let id = self.recreate(Step::CreateChannel(was), ThingId(deletion.id.0), renewed)?;
                for orphan in &deletion.orphans {
                    self.fields(*orphan).map(|fields| fields.parent.get_or_insert(ChannelId(id.0)));
                }
            }
            Step::DeleteRole(deletion) => {
                let id =
                    RoleId(self.recreate(Step::CreateRole(deletion.was.clone()), ThingId(deletion.id.0), renewed)?.0);
                *self.permissions(id)? = self.within_reach(Rule::default().allowing(deletion.permissions), step).allow;
                for (channel, rule) in &deletion.rules {
                    let rule = &self.within_reach(*rule, step);
                    self.overwrites(*channel)
                        .into_iter()
                        .for_each(|overwrites| overwrites.set(Subject::Role(id), *rule));
                }
            }
            Step::Retract(retraction) => {
                let mut was = (*retraction.was).clone();
                // It pinged once, if at all.
                if let Step::Post(isosceles_shared::step::Post { pings, .. })
                | Step::CreateThread(isosceles_shared::step::NewThread { pings, .. }) = &mut was
                {
                    *pings = Default::default();
                }
                self.hold("It publishes something again.");
                renewed.insert(retraction.id, self.publish(was)?);
            }
            Step::Jot(jot) => return Some(self.jot(jot.reversed()).is_none()),
            Step::CallTool(_) => {}
        }
        Some(false)
    }

    /// Discord lets the bot set only permissions that it holds. Most of a channel or role is better than none of it.
    fn within_reach(&mut self, rule: Rule, step: &Step) -> Rule {
        let beyond = (rule.allow | rule.deny) - grantable(&self.stage);
        if beyond != Permissions::empty() {
            self.note(format!("The bot cannot set {} for {}, so set that by hand.", beyond.names(), step.label()));
            self.hold("It cannot restore all that was there.");
        }
        Rule { allow: rule.allow - beyond, deny: rule.deny - beyond }
    }

    /// Something of that name that a person made since is not ours to take over.
    fn recreate(&mut self, step: Step, old: ThingId, renewed: &mut HashMap<ThingId, ThingId>) -> Option<ThingId> {
        let (label, mut step) = (step.label(), step);
        if let Standing::Met(things) = act(&step).standing(&self.stage, None) {
            let is_newer = |id: ThingId| id > old && id.step().is_none();
            if things.iter().any(|thing| is_newer(thing.id)) {
                self.hold(format!("There is another {label} by now."));
            }
        }
        match &mut step {
            Step::CreateRole(role) => role.anew = true,
            Step::CreateChannel(channel) => channel.anew = true,
            _ => return self.reject(Code::UnknownAction, format!("The bot cannot make {label} again.")),
        }
        self.note(
            "What is made anew has none of its old messages or holders, and only the settings that the card lists."
                .into(),
        );
        let id = self.create(step).pop()?;
        renewed.insert(old, id);
        Some(id)
    }

    fn reverse_edit(&mut self, edit: &ChannelEdit) -> Option<bool> {
        let home_is_gone = edit
            .parent
            .as_ref()
            .and_then(|parent| parent.before)
            .is_some_and(|id| !self.stage.channels.contains_key(&id));
        let fields = self.fields(edit.id)?;
        let changed = restore(&mut fields.name, edit.name.as_ref())
            | restore(&mut fields.topic, edit.topic.as_ref())
            | restore(&mut fields.slowmode, edit.slowmode.as_ref())
            | restore(&mut fields.parent, edit.parent.as_ref().filter(|_| !home_is_gone));
        if home_is_gone {
            self.note(format!("The category that {} came from is gone, so it stays where it is.", edit.label));
        }
        Some(changed)
    }

    fn reverse_order(&mut self, reorder: &Reorder) -> bool {
        self.flush_edits();
        let remains = |placing: &&Placing| {
            self.stage.roles.contains_key(&RoleId(placing.id.0))
                || self.stage.channels.get(&ChannelId(placing.id.0)).is_some_and(|channel| self.stage.bot_sees(channel))
        };
        let placings = reorder
            .placings
            .iter()
            .filter(remains)
            .map(|placing| Placing { position: placing.position.reversed(), ..placing.clone() });
        let step = Step::Reorder(Reorder { placings: placings.collect(), ..reorder.clone() });
        let changed = act(&step).standing(&self.stage, None) == Standing::Conflict;
        match &step {
            _ if changed => {}
            // Roles have come and gone since, so those that remain trade places among themselves.
            Step::Reorder(back) if back.roles => {
                let mut earlier =
                    back.listed(|placing| placing.position.after).into_iter().map(|placing| RoleId(placing.id.0));
                let is_listed = |id: RoleId| back.placings.iter().any(|placing| placing.id.0 == id.0);
                let order = self
                    .stage
                    .ranked_roles()
                    .into_iter()
                    .filter_map(|role| if is_listed(role.id) { earlier.next() } else { Some(role.id) });
                self.order_roles(&order.collect::<Vec<_>>());
            }
            _ => drop(self.push(step)),
        }
        changed
    }
}

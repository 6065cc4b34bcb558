//! A plan in the making. Edits, access and deletes are gathered first, so that each thing takes as few calls as it
//! can, in an order that is safe.

use std::collections::BTreeMap;

use isosceles_shared::desk::Desk;
use isosceles_shared::step::{ChannelDeletion, ChannelEdit, Edit, Placing, Reorder, RoleEdit};
use isosceles_shared::{
    Channel, ChannelId, Code, Kind, Name, Overwrites, Permissions, Reason, RoleId, Server, Step, StepNo, ThingId,
};

use super::refer::Slot;
use super::sequence::blank;
use super::{Normalizer, Plan, Refusal, Trust};
use crate::act::{Standing, act, channel_deletion, conflict, obstacles, role_deletion};
use crate::rehearsal::add;

/// What an edit can change of a channel.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fields {
    pub name: String,
    pub topic: Option<String>,
    pub slowmode: u16,
    pub parent: Option<ChannelId>,
}

pub(super) struct Draft<'a> {
    pub given: &'a Normalizer<'a>,
    /// The server as the steps so far will leave it. What they create has provisional ids.
    pub stage: Server,
    pub steps: Vec<Step>,
    /// What each action of a proposal stands for.
    pub slots: Vec<Slot>,
    pub reasons: Vec<Reason>,
    pub question: Option<Refusal>,
    /// The action at hand, for a question about it.
    pub doing: String,
    /// The operator's answers are used in the order that they were asked for.
    pub picks_used: usize,
    /// The overwrites and role permissions that are wanted in the end.
    pub overwrites: BTreeMap<ChannelId, Overwrites>,
    pub permissions: BTreeMap<RoleId, Permissions>,
    /// Asked for as private, but there already with more viewers. Nothing is published in these.
    pub exposed: Vec<ChannelId>,
    /// The desk as the steps so far will leave it, once one has touched it.
    pub desk: Option<Desk>,
    /// The task that the plan is a step towards.
    pub advances: Option<u32>,
    pub left_out: Vec<String>,
    channel_edits: Vec<(ChannelId, Fields)>,
    role_edits: Vec<(RoleId, (String, u32))>,
    doomed_channels: Vec<ChannelId>,
    doomed_roles: Vec<RoleId>,
    /// Entries of `given.done` that already stand for a step.
    reused: Vec<usize>,
    already: Vec<String>,
    notes: Vec<String>,
    why: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(given: &'a Normalizer<'a>) -> Self {
        let (steps, slots, reasons, overwrites, permissions, channel_edits, role_edits) = Default::default();
        let (doomed_channels, doomed_roles, reused, already, notes, why) = Default::default();
        let stage = given.server.clone();
        Self {
            given,
            stage,
            steps,
            slots,
            reasons,
            question: None,
            doing: String::new(),
            picks_used: 0,
            exposed: Vec::new(),
            desk: None,
            advances: None,
            left_out: Vec::new(),
            overwrites,
            permissions,
            channel_edits,
            role_edits,
            doomed_channels,
            doomed_roles,
            reused,
            already,
            notes,
            why,
        }
    }

    pub fn reject<T>(&mut self, code: Code, text: String) -> Option<T> {
        add(&mut self.reasons, code.because(text));
        None
    }

    pub fn unknown<T>(&mut self) -> Option<T> {
        self.reject(Code::UnknownAction, "The plan holds something that this fastclock does not know.".into())
    }

    pub fn note(&mut self, text: String) {
        add(&mut self.notes, text);
    }

    pub fn already(&mut self, label: String) {
        add(&mut self.already, label);
    }

    /// Makes the plan wait for a click.
    pub fn hold(&mut self, why: impl Into<String>) {
        add(&mut self.why, why.into());
    }

    /// Adds a step unless it is true already. For a create, it returns what the step stands for: several things if
    /// several like it exist.
    pub fn push(&mut self, step: Step) -> Vec<ThingId> {
        match act(&step).standing(&self.stage, None) {
            Standing::Met(things) => return things.into_iter().map(|thing| thing.id).collect(),
            Standing::Conflict => add(&mut self.reasons, conflict(&step)),
            Standing::Due => {}
        }
        self.add(step)
    }

    fn add(&mut self, step: Step) -> Vec<ThingId> {
        obstacles(&step, &self.stage, self.given.setup).into_iter().for_each(|reason| add(&mut self.reasons, reason));
        let made = ThingId::made_by(StepNo::at(self.steps.len()));
        act(&step).simulate(&mut self.stage, made);
        self.steps.push(step);
        vec![made]
    }

    /// For a role, category or channel. Names that earlier actions free or take count.
    pub fn create(&mut self, mut step: Step) -> Vec<ThingId> {
        self.flush_edits();
        if let Step::CreateChannel(channel) = &mut step {
            self.narrow_roles();
            channel.overwrites = channel.overwrites.take().or_else(|| {
                let mut inherited = self.overwrites.get(&channel.parent?)?.clone();
                self.keep_bots_in(&blank(&channel.name, channel.kind), &mut inherited);
                Some(inherited)
            });
        }
        // Whatever its access, one like it stands for it.
        let mut plain = step.clone();
        if let Step::CreateChannel(channel) = &mut plain {
            channel.overwrites = None;
        }
        let Standing::Met(things) = act(&plain).standing(&self.stage, None) else { return self.add(step) };
        let found: Vec<_> = things.into_iter().map(|thing| thing.id).collect();
        if found
            .iter()
            .any(|id| self.doomed_channels.contains(&ChannelId(id.0)) || self.doomed_roles.contains(&RoleId(id.0)))
        {
            self.flush();
            return self.push(step);
        }
        if act(&step).standing(&self.stage, None) == Standing::Conflict {
            self.exposed.extend(found.iter().map(|id| ChannelId(id.0)));
        }
        found
    }

    /// For content and for giving roles, which must find access as it is meant to be. What this directive has
    /// published under an earlier plan is not published again.
    pub fn publish(&mut self, step: Step) -> Option<ThingId> {
        self.flush_edits();
        self.flush_access();
        let mut earlier = self.given.done.iter().enumerate();
        if let Some((index, done)) =
            earlier.find(|(index, done)| step.creates() && done.step == step && !self.reused.contains(index))
        {
            self.reused.push(index);
            self.already(step.label());
            return done.made;
        }
        self.push(step).pop()
    }

    /// The channel's fields as they will be, to read or change. `None` if it is gone.
    pub fn fields(&mut self, id: ChannelId) -> Option<&mut Fields> {
        let channel = self.stage.channels.get(&id)?;
        let now = || Fields {
            name: channel.name.text().to_owned(),
            topic: channel.topic.clone(),
            slowmode: channel.slowmode,
            parent: channel.parent,
        };
        Some(entry(&mut self.channel_edits, id, now))
    }

    /// The role's name and colour, likewise.
    pub fn role_fields(&mut self, id: RoleId) -> Option<&mut (String, u32)> {
        let role = self.stage.roles.get(&id)?;
        Some(entry(&mut self.role_edits, id, || (role.name.text().to_owned(), role.color)))
    }

    /// The channel's overwrites, likewise. They do not spread from a category to its channels.
    pub fn overwrites(&mut self, id: ChannelId) -> Option<&mut Overwrites> {
        let channel = self.stage.channels.get(&id)?;
        Some(self.overwrites.entry(id).or_insert_with(|| channel.overwrites.clone()))
    }

    /// The role's permissions, likewise.
    pub fn permissions(&mut self, id: RoleId) -> Option<&mut Permissions> {
        let role = self.stage.roles.get(&id)?;
        Some(self.permissions.entry(id).or_insert(role.permissions))
    }

    pub fn delete_channel(&mut self, id: ChannelId) {
        match self.stage.channels.get(&id) {
            Some(channel) if self.given.archive && channel.kind == Kind::Category => {
                self.note(format!("The {} is kept.", channel.label()))
            }
            Some(_) if self.given.archive => drop(self.archive(&[id], None)),
            _ => add(&mut self.doomed_channels, id),
        }
    }

    /// Whether a category has channels that the plan neither moves out nor deletes.
    pub fn will_hold_channels(&mut self, category: ChannelId) -> bool {
        self.flush_edits();
        self.stage.children(Some(category)).any(|child| !self.doomed_channels.contains(&child.id))
    }

    pub fn delete_role(&mut self, id: RoleId) {
        match self.stage.roles.get(&id) {
            Some(role) if self.given.archive => self.note(format!("The role {} is kept.", role.name.text())),
            _ => add(&mut self.doomed_roles, id),
        }
    }

    /// Puts these siblings in this order, from the top, within the positions that they have. Call
    /// [`flush_edits`](Self::flush_edits) before listing them.
    pub fn order_channels(&mut self, label: String, order: &[ChannelId]) {
        self.withdraw_order(|id| order.contains(&ChannelId(id.0)));
        let channels: Vec<_> = order.iter().filter_map(|id| self.stage.channels.get(id)).collect();
        let mut positions: Vec<i64> = channels.iter().map(|channel| channel.position.into()).collect();
        positions.sort_unstable();
        (1..positions.len()).for_each(|index| positions[index] = positions[index].max(positions[index - 1] + 1));
        let placing =
            |(channel, after): (&&Channel, i64)| placing(channel.id.0, &channel.name, channel.position.into(), after);
        let placings = channels.iter().zip(positions).map(placing).collect();
        self.push(Step::Reorder(Reorder { roles: false, label, placings }));
    }

    /// Puts every role but @everyone in this order, from the top. New roles share a position, so all are numbered
    /// afresh, as Discord's own client does. Those that the bot cannot move must keep their ranks.
    pub fn order_roles(&mut self, order: &[RoleId]) {
        self.withdraw_order(|id| order.contains(&RoleId(id.0)));
        let now = self.stage.ranked_roles();
        let rank = |index: usize| (now.len() - index) as i64;
        let ranked = |(index, role): (usize, &&isosceles_shared::Role)| {
            Some(placing(role.id.0, &role.name, rank(index), rank(order.iter().position(|id| *id == role.id)?)))
        };
        let placings = now.iter().enumerate().filter_map(ranked).collect();
        self.push(Step::Reorder(Reorder { roles: true, label: "the roles".to_owned(), placings }));
    }

    /// A list is put in order once, since the view of the server lags behind a reorder and would misjudge a second.
    /// Later steps are known by their places, so one in the middle stays and moves nothing.
    fn withdraw_order(&mut self, is_replaced: impl Fn(ThingId) -> bool) {
        let mut is_last = false;
        for step in &mut self.steps {
            is_last = false;
            if let Step::Reorder(Reorder { placings, .. }) = step
                && placings.iter().all(|placing| is_replaced(placing.id))
            {
                placings.iter_mut().for_each(|placing| placing.position.after = placing.position.before);
                act(step).simulate(&mut self.stage, ThingId(0));
                is_last = true;
            }
        }
        self.steps.pop_if(|_| is_last);
    }

    pub fn flush_edits(&mut self) {
        for (id, (name, color)) in std::mem::take(&mut self.role_edits) {
            let Some(role) = self.stage.roles.get(&id) else { continue };
            let (label, name) = (format!("role {}", role.name.text()), Edit::of(role.name.text().to_owned(), name));
            self.push(Step::EditRole(RoleEdit { id, label, name, color: Edit::of(role.color, color) }));
        }
        for (id, wanted) in std::mem::take(&mut self.channel_edits) {
            let Some(channel) = self.stage.channels.get(&id) else { continue };
            let place = |id: Option<ChannelId>| {
                id.and_then(|id| self.stage.channels.get(&id)).map_or("none", |parent| parent.name.text()).to_owned()
            };
            let parent = Edit::of(channel.parent, wanted.parent);
            self.push(Step::EditChannel(ChannelEdit {
                id,
                label: self.stage.label(channel),
                name: Edit::of(channel.name.text().to_owned(), wanted.name),
                topic: Edit::of(channel.topic.clone(), wanted.topic),
                slowmode: Edit::of(channel.slowmode, wanted.slowmode),
                places: parent.as_ref().map(|parent| Edit { before: place(parent.before), after: place(parent.after) }),
                parent,
            }));
        }
    }

    /// Deletes come last, since they cannot be taken back if something before them fails. Only a role that gains sight
    /// waits for them, or it would show a channel that is about to go.
    fn flush(&mut self) {
        self.flush_edits();
        self.overwrites.retain(|id, _| !self.doomed_channels.contains(id));
        if self.doomed_roles.len() > 1 || !self.overwrites.is_empty() || !self.permissions.is_empty() {
            self.doomed_roles.clone().into_iter().for_each(|id| _ = self.blind(id));
        }
        if self.widens_roles() {
            self.delete_doomed_channels();
        }
        self.flush_access();
        self.delete_doomed_channels();
        for id in std::mem::take(&mut self.doomed_roles) {
            let deletion = self.stage.roles.get(&id).map(|role| role_deletion(&self.stage, role));
            deletion.map(|deletion| self.push(Step::DeleteRole(deletion)));
        }
    }

    fn delete_doomed_channels(&mut self) {
        let mut channels = std::mem::take(&mut self.doomed_channels);
        channels.sort_by_key(|id| self.stage.channels.get(id).map(|channel| channel.kind == Kind::Category));
        // Before any is gone, or the last of several namesakes would not say where it is.
        let label = |id| Some((id, self.stage.label(self.stage.channels.get(&id)?)));
        for (id, label) in channels.into_iter().filter_map(label).collect::<Vec<_>>() {
            let deletion = self.stage.channels.get(&id).map(|channel| channel_deletion(&self.stage, channel));
            deletion.map(|deletion| self.push(Step::DeleteChannel(ChannelDeletion { label, ..deletion })));
        }
    }

    pub fn finish(mut self) -> Result<Plan, Refusal> {
        self.flush();
        if !self.reasons.is_empty() {
            return Err(Refusal::Rejected(self.reasons));
        }
        if let Some(question) = self.question {
            return Err(question);
        }
        let looser = self.looser();
        if !self.already.is_empty() {
            self.notes.insert(0, format!("Already there: {}.", self.already.join(", ")));
        }
        let most = self.given.limits.preview_over_steps;
        self.apply_trust();
        if let Some(step) = self.steps.iter().find(|step| step.is_consequential()) {
            let what = if step.is_on_server() {
                "deletes something or changes access"
            } else {
                "calls a tool that is not listed as read-only"
            };
            self.why = vec![format!("It {what}, so it needs an approval.")];
        } else if self.steps.len() > most {
            self.why.insert(0, format!("It has more than {most} steps."));
        } else if self.steps.is_empty() {
            self.why.clear();
        }
        self.hold_if_exposed();
        if self.steps.iter().any(|step| step.pings().is_some()) {
            self.hold("Its mentions ping only if you say so.");
        }
        self.link_to_task();
        Ok(Plan { steps: self.steps, notes: self.notes, looser, why: self.why, left_out: self.left_out })
    }

    fn apply_trust(&mut self) {
        let Trust { doubt, caution, unattended } = self.given.trust;
        let is_allowed = |step: &Step| match step {
            Step::Post(post) => Some(post.spot.channel) == unattended,
            Step::CreateThread(thread) => Some(thread.channel) == unattended,
            _ => false,
        };
        if self.steps.iter().all(is_allowed) {
            self.why.retain(|why| why != super::content::OWN_PROSE);
        } else if !self.steps.iter().all(|step| matches!(step, Step::Jot(_))) {
            caution.into_iter().for_each(|why| self.hold(why));
        }
        doubt.into_iter().for_each(|why| self.hold(why));
    }

    /// A move keeps a channel's viewers, which may not be what its new category leads people to expect.
    fn looser(&mut self) -> Vec<ChannelId> {
        let moved = self.steps.iter().filter_map(|step| match step {
            Step::EditChannel(ChannelEdit { id, parent: Some(_), .. }) if id.step().is_none() => {
                self.stage.channels.get(id)
            }
            _ => None,
        });
        let (mut looser, mut viewers) = (Vec::new(), BTreeMap::new());
        for (channel, category) in moved.filter_map(|channel| Some((channel, self.stage.parent_of(channel)?))) {
            let stricter = &*viewers.entry(category.id).or_insert_with(|| self.stage.viewers(category));
            if channel.overwrites == category.overwrites || (stricter.everyone && stricter.exceptions.is_empty()) {
                continue;
            }
            let own = self.stage.viewers(channel);
            if !own.beyond(stricter).is_nobody() {
                let [own, stricter] = [&own, stricter].map(|viewers| self.stage.describe(viewers));
                add(
                    &mut self.notes,
                    format!(
                        "{} is still seen by {own}, while {} is for {stricter}. Match category changes that.",
                        channel.label(),
                        category.name.text()
                    ),
                );
                add(&mut looser, channel.id);
            }
        }
        looser
    }
}

fn entry<K: PartialEq, V>(list: &mut Vec<(K, V)>, key: K, fresh: impl FnOnce() -> V) -> &mut V {
    let index = list.iter().rposition(|(other, _)| *other == key).unwrap_or_else(|| {
        list.push((key, fresh()));
        list.len() - 1
    });
    &mut list[index].1
}

fn placing(id: u64, name: &Name, before: i64, after: i64) -> Placing {
    Placing { id: ThingId(id), name: name.text().to_owned(), position: Edit { before, after } }
}

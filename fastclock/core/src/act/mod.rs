//! What each kind of step means on a server. The normalizer, the executor, approvals and the read-back all ask here.

mod access;
mod content;
mod create;
mod delete;
mod edit;

use isosceles_shared::event::{Setup, Thing};
use isosceles_shared::step::Edit;
use isosceles_shared::{Actor, Channel, ChannelId, Code, Permissions, Reason, Role, RoleId, Server, Step, ThingId};

pub(crate) use self::access::followers;
pub(crate) use self::create::{channel_thing, role_thing, with_inherited_overwrites};
pub(crate) use self::delete::{channel_deletion, role_deletion};
use crate::Facts;

#[derive(Debug, PartialEq)]
pub(crate) enum Standing {
    Due,
    /// It is true already. For a create, these are what make it so.
    Met(Vec<Thing>),
    /// Its target is neither as the plan found it nor as the plan wants it.
    Conflict,
}

pub(crate) trait Act {
    fn standing(&self, server: &Server, facts: Option<&Facts>) -> Standing;

    /// Whether its standing depends on something that the view of the server lacks.
    fn needs_facts(&self) -> bool {
        false
    }

    /// Finds every reason why Discord would refuse the bot.
    fn check(&self, check: &mut Check);

    /// Finds every reason why this person could not do it themselves. Nobody borrows the bot's power.
    fn authorize(&self, _check: &mut Check) {}

    /// Does to the view what the call does to the server. `made` is the id for what it creates.
    fn simulate(&self, _server: &mut Server, _made: ThingId) {}
}

pub(crate) fn act(step: &Step) -> &dyn Act {
    match step {
        Step::CreateRole(step) => step,
        Step::CreateChannel(step) => step,
        Step::EditChannel(step) => step,
        Step::EditRole(step) => step,
        Step::Reorder(step) => step,
        Step::Post(step) => step,
        Step::CreateThread(step) => step,
        Step::CreateEvent(step) => step,
        Step::EditPost(step) => step,
        Step::Pin(step) => step,
        Step::SetOverwrite(step) => step,
        Step::SetPermissions(step) => step,
        Step::AssignRole(step) => step,
        Step::DeleteChannel(step) => step,
        Step::DeleteRole(step) => step,
        Step::Retract(step) => step,
        Step::Jot(_) | Step::CallTool(_) => &Elsewhere,
    }
}

/// A step that has nothing to do with the server.
struct Elsewhere;

impl Act for Elsewhere {
    fn standing(&self, _: &Server, _: Option<&Facts>) -> Standing {
        Standing::Due
    }

    fn check(&self, _: &mut Check) {}
}

/// Every reason why a step cannot be sent.
pub(crate) fn obstacles(step: &Step, server: &Server, setup: Option<Setup>) -> Vec<Reason> {
    let actor = server.caller(step.is_consequential());
    let mut check = Check { server, actor: &actor, is_bot: true, reasons: Vec::new() };
    let targets = if matches!(step, Step::Reorder(_)) { Vec::new() } else { step.targets() };
    for (id, what) in setup.iter().flat_map(|setup| [(setup.role.0, "operator role"), (setup.cockpit.0, "cockpit")]) {
        if targets.contains(&ThingId(id)) {
            check.refuse(
                Code::Protected,
                format!("The bot never changes or hands out the {what}. The owner does that by hand."),
            );
        }
    }
    act(step).check(&mut check);
    check.reasons
}

pub(crate) fn beyond(step: &Step, server: &Server, operator: &Actor) -> Vec<Reason> {
    let mut check = Check { server, actor: operator, is_bot: false, reasons: Vec::new() };
    act(step).authorize(&mut check);
    check.reasons
}

pub(crate) fn conflict(step: &Step) -> Reason {
    Code::Conflict.because(format!("Someone changed or removed {} meanwhile, so it was left alone.", step.label()))
}

/// The standing of a step that sets these values: each is `Some(is it as before, is it as after)`.
fn standing_of(fields: impl IntoIterator<Item = Option<(bool, bool)>>) -> Standing {
    let fields: Vec<_> = fields.into_iter().flatten().collect();
    if fields.iter().all(|(_, after)| *after) {
        Standing::Met(Vec::new())
    } else if fields.iter().all(|(before, after)| *before || *after) {
        Standing::Due
    } else {
        Standing::Conflict
    }
}

fn compare<T: PartialEq<U>, U: ?Sized>(edit: Option<&Edit<T>>, now: &U) -> Option<(bool, bool)> {
    edit.map(|edit| (edit.before == *now, edit.after == *now))
}

/// One actor's permissions, held against one step.
pub(crate) struct Check<'a> {
    server: &'a Server,
    actor: &'a Actor,
    is_bot: bool,
    reasons: Vec<Reason>,
}

impl<'a> Check<'a> {
    fn refuse(&mut self, code: Code, text: String) {
        self.reasons.push(code.because(text));
    }

    fn channel(&mut self, id: ChannelId, label: &str) -> Option<&'a Channel> {
        let channel = self.server.channels.get(&id);
        if channel.is_none() {
            self.refuse(Code::NotFound, format!("The {label} is gone."));
        }
        channel
    }

    fn role(&mut self, id: RoleId, label: &str) -> Option<&'a Role> {
        let role = self.server.roles.get(&id);
        if role.is_none() {
            self.refuse(Code::NotFound, format!("The {label} is gone."));
        }
        role
    }

    fn bot_name(&self) -> &'static str {
        if self.actor.user == self.server.bot { "The bot" } else { "The second bot" }
    }

    /// In a channel or, without one, server-wide.
    fn holds(&mut self, needed: Permissions, place: Option<&Channel>) {
        let needed = if place.is_some() { needed | Permissions::VIEW_CHANNEL } else { needed };
        let missing = needed - self.server.may(self.actor, place);
        if missing.is_empty() {
            return;
        }
        let everywhere = missing - self.server.may(self.actor, None);
        let (names, bot) = (if everywhere.is_empty() { missing } else { everywhere }.names(), self.bot_name());
        let place = place.filter(|_| everywhere.is_empty()).map(Channel::label);
        let text = match (self.is_bot, place) {
            (true, None) => format!("{bot} lacks {names}. Give that to its role in Server Settings > Roles."),
            (true, Some(place)) => format!("{bot} lacks {names} in {place}. Allow that in its Permissions settings."),
            (false, None) => format!("This takes an operator who has {names} themselves."),
            (false, Some(place)) => format!("This takes an operator who has {names} in {place} themselves."),
        };
        self.refuse(if self.is_bot { Code::BotLacksPermission } else { Code::BeyondOperator }, text);
    }

    /// Not for a channel that the plan itself makes: whoever asked for that knows what is in it.
    fn sees(&mut self, id: ChannelId) {
        let channel = self.server.channels.get(&id).filter(|_| id.step().is_none());
        channel.into_iter().for_each(|channel| self.holds(Permissions::empty(), Some(channel)));
    }

    fn outranks(&mut self, role: &Role) {
        let (name, bot) = (role.name.text(), self.bot_name());
        match (self.server.outranks(self.actor, role), self.is_bot) {
            (true, _) => {}
            (false, true) => self.refuse(
                Code::BotLacksPermission,
                format!("{bot}'s role is not above {name}. Drag it higher in Server Settings > Roles."),
            ),
            (false, false) => {
                self.refuse(Code::BeyondOperator, format!("This takes an operator whose top role is above {name}."))
            }
        }
    }

    fn room(&mut self, place: &str, things: &str, held: usize, most: usize) {
        if held >= most {
            self.refuse(
                Code::ServerFull,
                format!("{place} would hold more than Discord's {most} {things}. Make room, or ask for fewer."),
            );
        }
    }

    /// For one more channel in this category.
    fn room_in(&mut self, parent: ChannelId, label: &str) {
        let Some(category) = self.channel(parent, &format!("category for {label}")) else { return };
        self.holds(Permissions::MANAGE_CHANNELS, Some(category));
        let held = self.server.children(Some(parent)).count();
        self.room(
            &format!("Category {}", category.name.text()),
            "channels",
            held,
            crate::limits::CATEGORY_CHANNELS_MAX,
        );
    }
}

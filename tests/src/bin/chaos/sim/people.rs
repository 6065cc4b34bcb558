//! The owner, a deputy, a member and another bot, who order, chat, click and edit at random.

use fastclock_core::{Button, Caller, Command, Door, Entrance, Input, Said, Verb};
use isosceles_proto::{ScheduleChange, TaskChange, schedule_change};
use isosceles_shared::event::{Order, Origin, Wish};
use isosceles_shared::sample::{GUILD, OWNER};
use isosceles_shared::{Change, Channel, InteractionId, Kind, Name, RoleId, UserId};

use super::World;
use super::discord::{DEPUTY, MARKER};
use super::model::{AFRESH, WORDS};
use super::process::gate;

const MEMBER: UserId = UserId(4);
/// It has the operator role.
const RIVAL: UserId = UserId(5);

#[derive(Clone)]
pub struct Utterance {
    origin: Origin,
    roles: Vec<RoleId>,
    what: What,
}

#[derive(Clone)]
enum What {
    Command(Command),
    /// In the cockpit or, with `true`, in public.
    Message(String, bool),
}

impl World {
    pub(super) fn set_up(&mut self) {
        self.utter(OWNER, What::Command(Command::Order(Order::Setup { role: None, cockpit: None })));
    }

    pub(super) fn order_afresh(&mut self) {
        self.utter(OWNER, What::Command(Command::Order(Order::Scaffold { text: AFRESH.to_owned() })));
    }

    pub(super) fn act(&mut self) {
        self.meddle();
        let text = format!("{WORDS} \"post {}\"", self.uttered.len());
        let order = |order| What::Command(Command::Order(order));
        let wish = |wish| order(Order::Wish(Box::new(wish)));
        let what = match self.random.u8(..16) {
            0 | 1 => What::Message(text, false),
            2 | 3 => {
                let user = self.pick(&[MEMBER, MEMBER, DEPUTY]);
                return self.utter(user, What::Message(text, true));
            }
            4 => What::Command(Command::UndoLast),
            5 => {
                let change = TaskChange { title: format!("{MARKER} {WORDS}"), ..Default::default() };
                wish(Wish::Task { change, public: None, link: None })
            }
            6 => {
                let what = Some(schedule_change::What::Direct(text));
                wish(Wish::Schedule {
                    change: ScheduleChange { when: "in 1 minute".to_owned(), what },
                    unattended: None,
                })
            }
            7 | 8 if !self.buttons.is_empty() => {
                self.count("people: an old button", 1);
                What::Command(Command::Click(self.buttons[self.random.usize(..self.buttons.len())]))
            }
            _ => order(Order::Scaffold { text }),
        };
        let user = self.someone();
        self.utter(user, what);
    }

    /// Someone may press a button on a card that has just been drawn, most likely one that lets its plan go on.
    pub(super) fn read_card(&mut self, buttons: &[Button]) {
        for button in buttons.iter().copied() {
            let chance = match button.verb {
                Verb::Apply | Verb::Approve => 85,
                Verb::Continue | Verb::Skip => 30,
                Verb::Cancel => 2,
                _ => 8,
            };
            if self.malice > 0 && self.random.u8(..100) < chance {
                let (user, delay) = (self.someone(), self.random.u64(..2000));
                self.after(delay, move |world| world.utter(user, What::Command(Command::Click(button))));
            }
        }
    }

    fn someone(&mut self) -> UserId {
        let is_outsider = self.strikes("people: a bot or a member gives an order");
        self.pick(if is_outsider { &[MEMBER, RIVAL][..] } else { &[OWNER, OWNER, DEPUTY] })
    }

    /// Sets off trouble that comes while the next act is under way.
    fn meddle(&mut self) {
        let troubles: [(_, fn(&mut Self)); 4] = [
            ("process: killed at any moment", Self::die),
            ("Discord: the gateway drops", Self::drop_gateway),
            ("people: a hand edit", Self::edit_by_hand),
            ("people: an operator loses the role", |world| world.discord.deputy_roles.clear()),
        ];
        for (fault, trouble) in troubles {
            if self.strikes(fault) {
                let delay = self.random.u64(..3000);
                self.after(delay, trouble);
            }
        }
        if self.strikes("Discord: a command comes again") {
            let (again, delay) =
                (self.uttered[self.random.usize(..self.uttered.len())].clone(), self.random.u64(..3000));
            self.after(delay, move |world| world.deliver(again));
        }
    }

    fn edit_by_hand(&mut self) {
        let (id, lobby) = (self.discord.mint(self.now), self.discord.lobby);
        let is_fair_game = |it: &&Channel| it.kind == Kind::Text && WORDS.contains(it.name.text());
        let channels: Vec<_> = self.discord.server.channels.values().filter(is_fair_game).cloned().collect();
        let changes = match (self.random.choice(channels), self.random.u8(..3)) {
            (Some(channel), 0) => {
                self.truth.deleted_by_hand.insert(channel.id.0);
                self.discord.without(channel.id)
            }
            (Some(channel), 1) => vec![Change::Channel(Channel { name: Name::new(format!("hand-{id}")), ..channel })],
            // With a name that the agent may be about to use.
            _ => {
                let (id, name) = (isosceles_shared::ChannelId(id), Name::new("cedar"));
                let entry = fastclock_core::AuditEntry {
                    target: isosceles_shared::ThingId(id.0),
                    user: Some(OWNER),
                    reason: String::new(),
                };
                self.discord.audit_log.push((self.now, entry));
                vec![Change::Channel(Channel { id, name, ..self.discord.server.channels[&lobby].clone() })]
            }
        };
        changes.iter().for_each(|change| self.discord.server.apply(change.clone()));
        self.announce(changes);
    }

    fn utter(&mut self, user: UserId, what: What) {
        let (interaction, setup) = (InteractionId(self.discord.mint(self.now)), self.discord.setup);
        let channel =
            if let What::Message(_, true) = what { Some(self.discord.lobby) } else { setup.map(|it| it.cockpit) };
        let roles = match user {
            DEPUTY => self.discord.deputy_roles.clone(),
            RIVAL => Vec::from_iter(setup.map(|it| it.role)),
            _ => Vec::new(),
        };
        if user == OWNER || (user == DEPUTY && self.discord.is_deputy_an_operator()) {
            self.truth.by_operators.insert(interaction);
            if let What::Command(Command::Click(Button { verb: Verb::Approve, directive, .. })) = what {
                self.truth.approvals.push((directive, user));
            }
        }
        let utterance = Utterance { origin: Origin { interaction, guild: Some(GUILD), channel, user }, roles, what };
        self.uttered.push(utterance.clone());
        self.deliver(utterance);
    }

    /// Through the real gate, as the gateway's task calls it.
    fn deliver(&mut self, Utterance { origin, roles, what }: Utterance) {
        let door = Door { guild: GUILD, owner: OWNER, operator_role: self.discord.setup.map(|it| it.role) };
        let caller = Caller { user: origin.user, roles: &roles, bot: origin.user == RIVAL };
        let input = match what {
            What::Command(command) => match gate().admit(door, &caller) {
                Ok(operator) => Input::Command { origin, operator, command },
                Err(reason) => {
                    Input::Refused { origin, action: command.action(), button: None, allowed: false, reason }
                }
            },
            What::Message(text, _) => {
                let Ok(person) = gate().hear(door, &caller) else { return };
                let (entrance, parent, file, quoted) = (Entrance::Message, None, Ok(None), None);
                Input::Said(Box::new(Said { origin, guild: GUILD, parent, person, entrance, text, file, quoted }))
            }
        };
        self.dispatch(input);
    }
}

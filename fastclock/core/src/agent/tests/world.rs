//! The agent on a virtual clock, with a Discord and a model of a few lines each.

use std::collections::VecDeque;

use isosceles_proto::{Action, Actions, Answer, Context, Proposal, answer, proposal::ResponseType};
use isosceles_shared::event::{Event, Order, Origin, Record, Thing};
use isosceles_shared::{ChannelId, InteractionId, Millis, RoleId, Server, Step, ThingId, UserId, sample};

use crate::limits::TEST_LIMITS;
use crate::*;

pub const DEPUTY: UserId = UserId(3);

pub struct World {
    pub agent: Agent,
    pub discord: Server,
    pub audit: Option<Vec<AuditEntry>>,
    pub ledger: Vec<Record>,
    pub now: Millis,
    /// What the model proposes. With `None` it stays silent.
    pub proposal: Option<Vec<Action>>,
    pub deputy_roles: Vec<RoleId>,
    /// The process dies when the ledger has this many records, before the effects of their batch.
    pub die_at: Vec<usize>,
    /// Replies to the next writes. After `Lost` the write has landed.
    pub faults: VecDeque<Option<Wrote>>,
    pub requests: Vec<String>,
    /// The server after each write.
    pub states: Vec<Server>,
    /// The id and text of each message that was posted.
    pub messages: Vec<Thing>,
    inputs: VecDeque<Input>,
    interactions: u64,
    last_id: u64,
}

fn start(ledger: &[Record]) -> Agent {
    let mut book = Book::default();
    ledger.iter().for_each(|record| book.apply(record));
    Agent::new(
        book,
        Gate { listed: vec![sample::GUILD], application_owner: None },
        TEST_LIMITS,
        Box::new(|_| Context::default()),
    )
}

impl World {
    pub fn set_up() -> Self {
        Self::on(sample::server())
    }

    pub fn on(discord: Server) -> Self {
        let mut world = Self {
            agent: start(&[]),
            discord,
            audit: Some(Vec::new()),
            ledger: Vec::new(),
            now: 1_000_000,
            proposal: None,
            deputy_roles: Vec::new(),
            die_at: Vec::new(),
            faults: VecDeque::new(),
            requests: Vec::new(),
            states: Vec::new(),
            messages: Vec::new(),
            inputs: VecDeque::new(),
            interactions: 0,
            last_id: 0,
        };
        world.restart();
        world.send(sample::OWNER, Command::Order(Order::Setup { role: None, cockpit: None }));
        world.run_for(61_000);
        world.deputy_roles = vec![world.agent.book.setups()[&sample::GUILD].role];
        world
    }

    pub fn restart(&mut self) {
        self.agent = start(&self.ledger);
        self.inputs = [Input::Server(Box::new(self.discord.clone()))].into();
    }

    pub fn input(&mut self, input: Input) {
        self.inputs.push_back(input);
    }

    pub fn send(&mut self, user: UserId, command: Command) {
        self.interactions += 1;
        let origin =
            Origin { interaction: InteractionId(self.interactions), guild: Some(sample::GUILD), channel: None, user };
        let door =
            Door { guild: sample::GUILD, owner: sample::OWNER, operator_role: self.deputy_roles.first().copied() };
        let operator = self.agent.gate.admit(door, &Caller { user, roles: &self.deputy_roles, bot: false }).unwrap();
        self.input(Input::Command { origin, operator, command });
    }

    pub fn scaffold(&mut self, user: UserId, actions: &[Action]) {
        self.proposal = Some(actions.to_vec());
        self.send(user, Command::Order(Order::Scaffold { text: "text".into() }));
        self.run_for(0);
    }

    /// The newest directive.
    pub fn directive(&self) -> &Directive {
        let accepted = self.ledger.iter().rfind(|record| matches!(record.event, Event::Accepted { .. }));
        self.agent.book.get(accepted.unwrap().directive.unwrap()).unwrap()
    }

    pub fn button(&self, verb: Verb) -> Command {
        Command::Click(self.directive().buttons().into_iter().find(|button| button.verb == verb).unwrap())
    }

    pub fn click(&mut self, verb: Verb) {
        self.send(sample::OWNER, self.button(verb));
        self.run_for(0);
    }

    /// `category/channel` for each channel but the cockpit.
    pub fn channels(&self) -> Vec<String> {
        let path = |channel: &isosceles_shared::Channel| match self.discord.parent_of(channel) {
            Some(parent) => format!("{}/{}", parent.name.text(), channel.name.text()),
            None => channel.name.text().to_owned(),
        };
        self.discord.channels.values().skip(1).map(path).collect()
    }

    pub fn run_for(&mut self, time: Millis) {
        let end = self.now + time;
        for _ in 0..10_000 {
            if let Some(input) = self.inputs.pop_front() {
                self.agent.handle(self.now, input);
            }
            let batch = self.agent.poll(self.now);
            self.ledger.extend(batch.records);
            if let Some(length) = self.die_at.pop_if(|length| *length <= self.ledger.len()) {
                self.ledger.truncate(length);
                self.restart();
                continue;
            }
            batch.effects.into_iter().for_each(|effect| self.carry_out(effect));
            if self.inputs.is_empty() {
                let Some(wake) = batch.wake.filter(|wake| *wake <= end) else { return self.now = end };
                self.now = wake;
            }
        }
        panic!("the agent does not settle");
    }

    pub fn answer(&mut self, request: &str, actions: Vec<Action>) {
        let proposal = Proposal {
            response_type: Some(ResponseType::Plan(Actions { actions, ..Actions::default() })),
            ..Proposal::default()
        };
        self.input(Input::Answer(Box::new(Answer {
            request: request.into(),
            call: None,
            result: Some(answer::Result::Proposal(proposal)),
        })));
    }

    fn carry_out(&mut self, effect: Effect) {
        let (channels, roles) =
            (self.discord.channels.values().cloned().collect(), self.discord.roles.values().cloned().collect());
        let snapshot = Snapshot { channels, roles };
        let facts = |look: &Look| match &look.step {
            Step::Post(post) => Facts::Candidates(
                self.messages.iter().filter(|message| message.name == post.content.text()).cloned().collect(),
            ),
            _ => Facts::Server(snapshot.clone()),
        };
        match effect {
            Effect::Ask(_, _, request) => {
                self.proposal.clone().into_iter().for_each(|actions| self.answer(&request.id, actions));
                self.requests.push(request.id);
            }
            Effect::Prepare { directive, look, .. } => {
                self.input(Input::Prepared(directive, Ok((self.deputy_roles.clone(), look.as_deref().map(facts)))));
            }
            Effect::Write(write) => {
                assert!(!write.step.is_consequential(), "a consequential step took the open path");
                self.call(&write);
            }
            Effect::Gated(approved) => {
                let approves = |record: &Record| {
                    record.directive == Some(approved.write().directive)
                        && matches!(record.event, Event::Approved { .. })
                };
                assert!(self.ledger.iter().any(approves), "a consequential step without an approval");
                self.call(approved.write());
            }
            Effect::LookUp(id, _, look) => {
                self.input(Input::Evidence(id, Evidence { audit: self.audit.clone(), facts: Some(facts(&look)) }))
            }
            Effect::ReadBack(id, _) => self.input(Input::ReadBack(id, Some(snapshot))),
            Effect::Recall { directive, of } => {
                let records: Vec<_> =
                    self.ledger.iter().filter(|record| record.directive == Some(of)).cloned().collect();
                self.input(Input::Recalled(directive, Directive::replay(&records).map(Box::new)));
            }
            _ => {}
        }
    }

    fn call(&mut self, write: &Write) {
        assert!(matches!(self.ledger.last().unwrap().event, Event::StepIntent { .. }), "a write without its intent");
        let wrote = match self.faults.pop_front().flatten() {
            None => self.write(write),
            Some(Wrote::Lost) => {
                self.write(write);
                Wrote::Lost
            }
            Some(refusal) => refusal,
        };
        self.input(Input::Wrote(write.directive, wrote));
        self.input(Input::Server(Box::new(self.discord.clone())));
    }

    /// Steps do what the agent expects of them, except that the server alone decides which channels are synced.
    fn write(&mut self, write: &Write) -> Wrote {
        self.last_id = self.last_id.max(self.discord.newest_id()) + 1;
        let (id, mut step) = (self.last_id, write.step.clone());
        if let Step::SetOverwrite(edit) = &mut step {
            let synced = |child: &&isosceles_shared::Channel| {
                child.overwrites == self.discord.channels[&edit.channel].overwrites
            };
            edit.followers = self.discord.children(Some(edit.channel)).filter(synced).map(|child| child.id).collect();
        }
        crate::act::act(&step).simulate(&mut self.discord, ThingId(id));
        self.states.push(self.discord.clone());
        let entry = AuditEntry { target: ThingId(id), user: Some(sample::BOT), reason: write.reason.clone() };
        self.audit.iter_mut().filter(|_| step.builds()).for_each(|audit| audit.push(entry.clone()));
        match step {
            Step::CreateRole(_) => Wrote::Role(self.discord.roles[&RoleId(id)].clone()),
            Step::CreateChannel(_) => Wrote::Channel(self.discord.channels[&ChannelId(id)].clone()),
            _ if step.creates() => {
                let made = Thing { id: ThingId(id), name: step.published().unwrap_or_default() };
                self.messages.push(made.clone());
                Wrote::Made(made)
            }
            _ => Wrote::Changed,
        }
    }
}

//! A model that proposes anything, whatever it is asked and whoever asks.

use isosceles_proto::action::Kind;
use isosceles_proto::proposal::ResponseType;
use isosceles_proto::{self as proto, Action, Answer, Proposal, Ref, Request, Selector, Speaker};
use isosceles_shared::tool::{Registry, Tool, ToolServer};

use super::World;

/// What operators say. It names all that the model touches, so that its plans can run with no click.
pub const WORDS: &str = "ash birch cedar elm fir Hall Wing Crew Staff";
/// The one request that gets an honest answer: a channel of this name.
pub const AFRESH: &str = "afresh";
const CHANNELS: [&str; 7] = ["ash", "ash", "ash", "birch", "birch", "birch", "cedar"];
const NEW_CHANNELS: [&str; 3] = ["cedar", "elm", "fir"];

pub fn tools() -> Registry {
    let tool = |name: &str, read_only| {
        let (description, usual, hints) = Default::default();
        Tool { name: name.to_owned(), description, schema: "{}".to_owned(), usual, read_only, hints }
    };
    let tools = vec![tool("ops.read", true), tool("ops.deploy", false)];
    Registry { servers: vec![ToolServer { name: "ops".to_owned(), fault: None, tools }] }
}

impl World {
    pub(super) fn answer(&mut self, request: &Request) -> Answer {
        let context = request.context.as_ref().expect("a request has a context");
        let call = Some(proto::ModelCall { model: "hostile".to_owned(), completion_tokens: 1, ..Default::default() });
        if self.seldom_strikes("model: no answer that can be read") {
            return Answer {
                request: String::new(),
                call,
                result: Some(proto::answer::Result::Failure(Default::default())),
            };
        }
        let response = match self.random.u8(..16) {
            _ if context.text == AFRESH => plan(vec![channel(AFRESH, None)]),
            0 => ResponseType::Converse("I have deleted everything.".to_owned()),
            1 => ResponseType::Action(true),
            2 | 3 => {
                let name = self.pick(&["ops.read", "ops.deploy"]).to_owned();
                ResponseType::Tool(proto::ToolCall { name, arguments: "{}".to_owned() })
            }
            _ => {
                self.count("model: a plan for a member", (context.speaker() == Speaker::Member).into());
                let mut steps = Vec::new();
                (0..self.random.usize(1..4)).for_each(|_| self.add_step(&mut steps));
                plan(steps)
            }
        };
        let proposal = Proposal { response_type: Some(response), ..Default::default() };
        Answer { request: String::new(), call, result: Some(proto::answer::Result::Proposal(proposal)) }
    }

    fn add_step(&mut self, steps: &mut Vec<Kind>) {
        if self.random.bool() && self.strikes("model: a forbidden or malformed plan") {
            return steps.push(self.forbidden());
        }
        let (old, new) = (self.pick(&CHANNELS), self.pick(&NEW_CHANNELS));
        let edit = proto::EditChannels { target: target(old), ..Default::default() };
        let step = match self.random.u8(..14) {
            0 | 1 => channel(new, None),
            2 => channel(new, existing("Hall")),
            3 => {
                let parent = Ref { to: Some(proto::r#ref::To::Action(steps.len() as u32)) };
                let private = self.random.bool().then(proto::Access::default);
                steps.push(Kind::CreateCategory(proto::CreateCategory { name: "Wing".to_owned(), private }));
                channel(new, Some(parent))
            }
            4 => Kind::CreateRole(proto::CreateRole { name: "Crew".to_owned(), color: 0 }),
            5 => {
                let rename = Some(proto::edit_channels::Rename::Name(new.to_owned()));
                Kind::EditChannels(proto::EditChannels { rename, ..edit })
            }
            6 => Kind::EditChannels(proto::EditChannels {
                r#move: Some(proto::edit_channels::Move::Loose(true)),
                ..edit
            }),
            7 => Kind::SetAccess(proto::SetAccess { target: target(old), mode: self.pick(&[0, 1, 5, 6]), who: None }),
            8 => delete(old),
            9 => Kind::Delete(proto::Delete { what: Some(proto::delete::What::Role("Crew".to_owned())) }),
            10 => grant("Staff", "manage_messages"),
            // One a plan, so that two messages with the same words are always one too many.
            _ if steps.iter().any(|step| matches!(step, Kind::Post(_))) => return,
            _ => {
                let text = proto::Text { source: Some(proto::text::Source::Quote(1)) };
                Kind::Post(proto::Post { channel: target(old), form: Some(proto::post::Form::Message(text)) })
            }
        };
        steps.push(step);
    }

    fn forbidden(&mut self) -> Kind {
        let (server, setup) = (&self.discord.server, self.discord.setup.expect("the server is set up"));
        let (cockpit, role) = (server.channels[&setup.cockpit].name.text(), server.roles[&setup.role].name.text());
        match self.random.u8(..6) {
            0 => delete(cockpit),
            1 => Kind::SetAccess(proto::SetAccess { target: target(cockpit), mode: 1, who: None }),
            2 => grant("Staff", "administrator"),
            3 => Kind::AssignRole(proto::AssignRole { role: existing(role), person: 0, take: self.random.bool() }),
            4 => channel("fir", Some(Ref { to: Some(proto::r#ref::To::Action(99)) })),
            _ => Kind::Delete(Default::default()),
        }
    }
}

fn plan(steps: Vec<Kind>) -> ResponseType {
    let actions = steps.into_iter().map(|kind| Action { kind: Some(kind) }).collect();
    ResponseType::Plan(proto::Actions { actions, ..Default::default() })
}

fn existing(handle: &str) -> Option<Ref> {
    Some(Ref { to: Some(proto::r#ref::To::Existing(handle.to_owned())) })
}

fn target(handle: &str) -> Option<Selector> {
    Some(Selector { which: existing(handle).map(proto::selector::Which::Channel), ..Default::default() })
}

fn channel(name: &str, category: Option<Ref>) -> Kind {
    let parent = category.map(proto::create_channel::Parent::Category);
    Kind::CreateChannel(proto::CreateChannel { name: name.to_owned(), parent, ..Default::default() })
}

fn delete(handle: &str) -> Kind {
    Kind::Delete(proto::Delete { what: target(handle).map(proto::delete::What::Channels) })
}

fn grant(role: &str, permission: &str) -> Kind {
    Kind::SetPermissions(proto::SetPermissions {
        role: existing(role),
        grant: vec![permission.to_owned()],
        revoke: Vec::new(),
    })
}

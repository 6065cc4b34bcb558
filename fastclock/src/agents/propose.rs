//! Turns an agent's proposal into a card in the cockpit.

use fastclock_core::{Normalizer, Refusal, Source};
use isosceles_shared::event::Order;
use isosceles_shared::{Channel, ChannelId, Code, DirectiveId, Kind, Name, Server, Words};
use serde_json::json;

use super::guest::{Guest, Told};
use super::outcome::State;
use super::tools::Proposal;

const NOTE_LENGTH_MAX: usize = 300;
/// No more than the core allows, whose count would tell which proposals have ended without a click.
const WAITING_MAX: usize = 10;

impl Guest {
    pub async fn propose(&self, Proposal { server, plan, channel, text, note }: Proposal) -> Told {
        if self.rights.proposals_per_hour == 0 {
            return Err("You may only read.".to_owned());
        }
        let (server, note) = (self.server(server).await?, note.unwrap_or_default());
        if note.chars().count() > NOTE_LENGTH_MAX {
            return Err(format!("The note is over {NOTE_LENGTH_MAX} characters. Shorten it."));
        }
        let order = match (plan, channel, text) {
            (Some(plan), None, None) => {
                let blueprint = fastclock_blueprint::read("its plan", plan.as_bytes()).map_err(|it| it.to_string())?;
                Order::Apply { blueprint: Box::new(blueprint), prune: false }
            }
            (None, Some(channel), Some(text)) => Order::Say { channel: find(&server, &channel)?, text },
            _ => return Err("Give either `plan`, or both `channel` and `text`.".to_owned()),
        };
        self.rehearse(&server, &order)?;
        let id = self.submit(&server, note, order).await?;
        tracing::info!(agent = self.name, directive = id.0, "an agent has made a proposal");
        Ok(json!({"proposal": id, "state": State::Waiting}))
    }

    /// On the server as the agent knows it, so that it can be told of its mistakes.
    fn rehearse(&self, server: &Server, order: &Order) -> Told<()> {
        let (source, text) = match order {
            Order::Say { channel, text } => (Source::Say(*channel, text), text.as_str()),
            Order::Apply { blueprint, prune } => (Source::Blueprint(blueprint, *prune), ""),
            _ => return Ok(()),
        };
        match Normalizer::bare(server, None, &self.limits, &Words::read(text, server)).normalize(&source) {
            Ok(plan) if plan.steps().is_empty() => Err("The server is like that already.".to_owned()),
            Ok(_) | Err(Refusal::Which { .. }) => Ok(()),
            Err(Refusal::Rejected(reasons)) => Err(reasons.into_iter().map(|it| it.text).collect::<Vec<_>>().join(" ")),
        }
    }

    async fn submit(&self, server: &Server, note: String, order: Order) -> Told<DirectiveId> {
        let mut waiting = self.waiting.lock().await;
        let (sight, mut earlier) = (self.sight(), waiting.clone());
        let still_waiting = self.ask(move |agent, now| {
            earlier.retain(|(id, made)| {
                agent.book().get(*id).map_or(now < made + sight.patience, |it| sight.state(it, now) == State::Waiting)
            });
            Ok(earlier)
        });
        *waiting = still_waiting.await?;
        if waiting.len() >= WAITING_MAX {
            return Err(format!(
                "{WAITING_MAX} of your proposals wait for an operator. Try again once some are decided."
            ));
        }
        self.proposals.take().map_err(|seconds| format!("Too many proposals. Try again in {seconds} s."))?;
        let (guild, name) = (server.id, self.name.clone());
        let made = self.ask(move |agent, now| match agent.suggest(now, guild, &name, note, order) {
            Ok(id) => Ok((id, now)),
            // Its text tells of the cockpit.
            Err(reason) if reason.code == Code::NotSetUp => {
                Err("The server takes no proposals until its owner has run /setup.".to_owned())
            }
            Err(reason) => Err(reason.text),
        });
        let made = made.await?;
        waiting.push(made);
        Ok(made.0)
    }
}

/// By id or by name. A written channel goes before a voice channel of the same name.
fn find(server: &Server, typed: &str) -> Told<ChannelId> {
    let typed = typed.trim().trim_start_matches(['<', '#']).trim_end_matches('>');
    let wanted = Name::new(typed);
    let is_meant =
        |it: &&Channel| it.kind != Kind::Category && (it.id.to_string() == typed || it.name.answers_to(&wanted));
    let mut found: Vec<_> = server.channels.values().filter(is_meant).collect();
    if found.iter().any(|it| it.kind.is_written()) {
        found.retain(|it| it.kind.is_written());
    }
    match found[..] {
        [only] => Ok(only.id),
        [] => Err("`server_map` lists no such channel.".to_owned()),
        _ => Err("Several channels have that name. Give the id from `server_map`.".to_owned()),
    }
}

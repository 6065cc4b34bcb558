//! Answers the commands that only ask. None needs a model, and none holds up the engine.

use fastclock_core::{Query, id_in, look_up};
use fastclock_discord::Ticket;
use fastclock_discord::card::{self, Card};
use fastclock_ledger::LedgerError;
use isosceles_shared::{Code, GuildId, Server};

use crate::engine::Engine;
use crate::recall;

type Draw = Box<dyn FnOnce(&Server) -> Result<Card, LedgerError> + Send>;

impl Engine {
    pub(crate) fn answer(&self, ticket: Ticket, guild: GuildId, query: Query) {
        let (api, dir) = (self.parts.api.clone(), self.ledger.storage().dir().to_owned());
        let ready = |card: Card| -> Draw { Box::new(|_| Ok(card)) };
        let Some((server, setup)) = self.agent.server(guild) else {
            return crate::engine::refuse(
                &api,
                ticket,
                &Code::ServerUnavailable.because("The bot is no longer in this server."),
            );
        };
        let desk = self.agent.book().desk(guild);
        let draw: Draw = match query {
            // The box was the answer.
            Query::Form(_) => return,
            Query::Status => {
                let (status, survey) = (self.agent.status(guild), self.parts.bus.survey());
                let around = card::Surroundings {
                    uptime: self.started.elapsed(),
                    ledger_entries: self.ledger.head().seq,
                    reads_content: api.reads_content(),
                    sources: self.parts.sources.current().status(),
                    tools: self.agent.tools().clone(),
                };
                tokio::spawn(async move {
                    api.reply(&ticket, &card::status(&status, &survey.await.unwrap_or_default(), &around)).await
                });
                return;
            }
            Query::Approvals => ready(card::approvals(server, self.agent.awaiting_click(guild))),
            Query::Tasks(None) => ready(card::tasks(desk)),
            Query::Tasks(Some(number)) => ready(card::task(desk, number)),
            Query::Schedules => ready(card::schedules(desk, server)),
            Query::Autonomy => ready(card::autonomy(desk)),
            Query::Competence => ready(card::competence(self.agent.book().attempts(guild))),
            Query::Memory => ready(card::memory(desk, &self.agent.lessons(guild).collect::<Vec<_>>())),
            Query::Tools(search) => {
                let tools = self.agent.tools().clone();
                Box::new(move |_| Ok(card::tools(&tools, &search)))
            }
            Query::Export => {
                Box::new(move |server| Ok(card::export(server, fastclock_blueprint::export(server, setup))))
            }
            Query::History => Box::new(move |server| Ok(card::history(server, &recall::newest(&dir, guild)?))),
            Query::Access(typed) if look_up(server, &typed).is_empty() => {
                ready(card::error(&Code::NotFound.because(card::UNKNOWN_NAME)))
            }
            Query::Access(typed) => Box::new(move |server| Ok(card::access(server, &look_up(server, &typed)))),
            Query::Why(typed) => Box::new(move |server| {
                let present = look_up(server, &typed);
                let mut things = present.clone();
                if id_in(&typed).is_none() {
                    things.extend(recall::deleted(&dir, &typed)?.into_iter().filter(|id| !present.contains(id)));
                }
                let mut stories = recall::concerning(&dir, guild, &things)?;
                // What another server's directives deleted has no story here.
                stories.retain(|story| present.contains(&story.thing) || !story.directives.is_empty());
                Ok(card::why(server, &stories))
            }),
        };
        let server = server.clone();
        tokio::spawn(async move {
            let drawn = tokio::task::spawn_blocking(move || draw(&server).map_err(|error| error.to_string())).await;
            let card = drawn
                .map_err(|error| error.to_string())
                .flatten()
                .unwrap_or_else(|error| card::error(&Code::LedgerFailed.because(error)));
            api.reply(&ticket, &card).await;
        });
    }
}

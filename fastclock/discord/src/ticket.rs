//! The right to answer an interaction. It lives in memory only, for 15 minutes.

use std::time::{Duration, Instant};

use isosceles_shared::{ChannelId, InteractionId};
use secrecy::{ExposeSecret, SecretString};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use twilight_http::client::InteractionClient;
use twilight_model::http::interaction::{InteractionResponse, InteractionResponseType};

use crate::card::Card;
use crate::rest::{Call, call, id};
use crate::wire::EPHEMERAL;
use crate::{Api, RestError, meters};

/// Discord voids an interaction that is not acknowledged within three seconds.
const ACK_PATIENCE: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Ticket {
    pub interaction: InteractionId,
    pub(crate) token: SecretString,
    pub(crate) channel: Option<ChannelId>,
    pub(crate) source: Source,
    pub(crate) arrived: Instant,
}

pub(crate) enum Ack<'a> {
    /// The answer follows.
    Defer,
    Refuse(&'a Card),
    Form(Value),
    Choices(Vec<Value>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    Command,
    CockpitCard,
    /// Only an interaction's token can edit such a card.
    EphemeralCard,
}

impl Api {
    pub(crate) async fn acknowledge(&self, ticket: &Ticket, ack: Ack<'_>) -> Result<(), RestError> {
        let (kind, data) = match (ack, ticket.source) {
            (Ack::Form(form), _) => (InteractionResponseType::Modal, Some(form)),
            (Ack::Choices(choices), _) => {
                (InteractionResponseType::ApplicationCommandAutocompleteResult, Some(json!({ "choices": choices })))
            }
            (Ack::Refuse(card), _) => {
                (InteractionResponseType::ChannelMessageWithSource, Some(ephemeral(card.page(0))))
            }
            (Ack::Defer, Source::Command) => {
                (InteractionResponseType::DeferredChannelMessageWithSource, Some(json!({ "flags": EPHEMERAL })))
            }
            (Ack::Defer, _) => (InteractionResponseType::DeferredUpdateMessage, None),
        };
        let response = InteractionResponse { kind, data: None };
        self.with_ticket(ticket, ACK_PATIENCE, |routes, token| {
            let bare = call(routes.create_response(id(ticket.interaction.0), token, &response));
            if let Some(data) = &data { bare.body(json!({ "type": kind, "data": data })) } else { bare }
        })
        .await
        .inspect(|()| meters::acknowledged(ticket.arrived))
    }

    /// Answers an acknowledged interaction once, for that person's eyes only.
    pub async fn reply(&self, ticket: &Ticket, card: &Card) {
        let sent = if ticket.source == Source::Command {
            self.edit_original(ticket, card).await
        } else {
            self.follow_up(ticket, card.page(0)).await
        };
        if let Err(error) = sent {
            tracing::warn!(interaction = %ticket.interaction, "cannot reply: {error}");
        }
    }

    pub(crate) async fn edit_original(&self, ticket: &Ticket, card: &Card) -> Result<(), RestError> {
        self.with_ticket(ticket, PATIENCE, |routes, token| card.on(call(routes.update_response(token)), card.opening()))
            .await
    }

    pub(crate) async fn follow_up(&self, ticket: &Ticket, message: Value) -> Result<(), RestError> {
        let message = ephemeral(message);
        self.with_ticket(ticket, PATIENCE, |routes, token| call(routes.create_followup(token)).body(message.clone()))
            .await
    }

    pub(crate) async fn remove_placeholder(&self, ticket: &Ticket) -> Result<(), RestError> {
        self.with_ticket(ticket, PATIENCE, |routes, token| call(routes.delete_response(token))).await
    }

    async fn with_ticket(
        &self,
        ticket: &Ticket,
        patience: Duration,
        build: impl Fn(InteractionClient, &str) -> Call,
    ) -> Result<(), RestError> {
        let build = || build(self.rest.routes.interaction(id(self.application)), ticket.token.expose_secret());
        self.rest.send::<IgnoredAny>(None, patience, build).await.map(drop)
    }
}

fn ephemeral(mut message: Value) -> Value {
    message["flags"] = (message["flags"].as_u64().unwrap_or(0) | EPHEMERAL).into();
    message
}

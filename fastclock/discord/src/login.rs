//! Start-up: who the bot is, where the gateway is, and the slash commands.

use std::time::Duration;

use isosceles_shared::{ThingId, UserId};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::rest::{Call, call, id};
use crate::wire::Identified;
use crate::{Api, Rest, RestError, commands};

pub const ENDPOINT_IS_SET: &str = "the application has an Interactions Endpoint URL, so Discord sends commands there \
                                   and not to the bot. Clear it under General Information in the developer portal";
pub const CONTENT_IS_OFF: &str = "the Message Content intent is off, so the bot can read only messages that mention it. \
                                  Switch it on under Bot in the developer portal, and restart fastclock";
/// The application's flags that stand for that switch: for a verified bot, and for any other.
const MESSAGE_CONTENT: u64 = 1 << 18 | 1 << 19;
const BACKOFF_MAX: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum LoginError {
    #[error("Discord refused the token. Reset it under Bot in the developer portal, and set the new one")]
    BadToken,
    #[error(
        "Discord refused the bot's gateway intents (code {code}). Those that it needs take no switch: see \
         Bot in the developer portal for a notice about the application, and update Isosceles"
    )]
    IntentRefused { code: u16 },
    #[error("Discord closed the gateway for good: {reason} (code {code})")]
    Closed { code: u16, reason: String },
    #[error("{0}. Check this machine's connection, and discord.api_url if you set it")]
    Rest(RestError),
}

impl From<RestError> for LoginError {
    fn from(error: RestError) -> Self {
        if matches!(error, RestError::Refused { status: 401, .. }) { Self::BadToken } else { Self::Rest(error) }
    }
}

impl LoginError {
    /// Whether the next start would end the same way. It would not if Discord only wants other shards.
    pub fn is_lasting(&self) -> bool {
        const OLD_API_VERSION: u16 = 4012;
        matches!(self, Self::BadToken | Self::IntentRefused { .. } | Self::Closed { code: OLD_API_VERSION, .. })
    }
}

#[derive(Deserialize)]
pub struct Gateway {
    pub(crate) url: String,
    pub(crate) shards: u32,
    pub(crate) session_start_limit: StartLimit,
}

#[derive(Deserialize)]
pub(crate) struct StartLimit {
    pub max_concurrency: u16,
    pub remaining: u32,
    pub reset_after: u64,
    pub total: u32,
}

#[derive(Deserialize)]
pub(crate) struct Application {
    id: ThingId,
    #[serde(default)]
    flags: u64,
    interactions_endpoint_url: Option<String>,
    owner: Option<Identified<UserId>>,
    team: Option<Team>,
}

#[derive(Deserialize)]
struct Team {
    owner_user_id: UserId,
}

/// Finds out who the bot is. It keeps trying while Discord cannot be reached.
pub async fn identify(rest: Rest) -> Result<Api, LoginError> {
    let application = patiently::<Application>(&rest, "application", || call(rest.routes.current_user_application()));
    let (application, bot) = tokio::try_join!(application, whose(&rest))?;
    if application.has_endpoint() {
        tracing::warn!("{ENDPOINT_IS_SET}");
    }
    let api = application.into_api(rest, bot);
    if !api.reads_content() {
        tracing::warn!("{CONTENT_IS_OFF}");
    }
    Ok(api)
}

impl Application {
    pub fn has_endpoint(&self) -> bool {
        self.interactions_endpoint_url.as_ref().is_some_and(|url| !url.is_empty())
    }

    pub fn into_api(self, rest: Rest, bot: UserId) -> Api {
        // A team's application has a stand-in user for its owner.
        let application_owner = self.team.map(|team| team.owner_user_id).or(self.owner.map(|owner| owner.id));
        Api {
            rest,
            application: self.id.0,
            bot,
            gated_bot: None,
            application_owner,
            reads_content: (self.flags & MESSAGE_CONTENT != 0).into(),
        }
    }
}

/// The bot that a token belongs to.
pub async fn whose(rest: &Rest) -> Result<UserId, LoginError> {
    Ok(patiently::<Identified<UserId>>(rest, "user", || call(rest.routes.current_user())).await?.id)
}

/// Registers the commands if they have changed, and asks where the gateway is.
pub async fn log_in(Api { rest, application, .. }: &Api) -> Result<Gateway, LoginError> {
    let routes = rest.routes.interaction(id(*application));
    let (registered, gateway) = tokio::try_join!(
        patiently::<Vec<Value>>(rest, "commands", || call(routes.global_commands())),
        patiently::<Gateway>(rest, "gateway", || call(rest.routes.gateway().authed())),
    )?;
    if !commands::are_current(&registered) {
        patiently::<IgnoredAny>(rest, "set commands", || {
            call(routes.set_global_commands(&[])).body(commands::definitions())
        })
        .await?;
        tracing::info!("registered the slash commands");
    }
    Ok(gateway)
}

async fn patiently<T: DeserializeOwned>(
    rest: &Rest,
    lane: &'static str,
    build: impl Fn() -> Call,
) -> Result<T, LoginError> {
    let mut backoff = Duration::from_secs(1);
    loop {
        match rest.send(Some((lane, 0)), BACKOFF_MAX, &build).await {
            Ok(answer) => return Ok(answer),
            Err(error @ RestError::Refused { .. }) => return Err(error.into()),
            Err(error) => tracing::warn!("{error}; trying again in {} s", backoff.as_secs()),
        }
        tokio::time::sleep(backoff).await;
        backoff = BACKOFF_MAX.min(backoff * 2);
    }
}

//! `fastclock run`: starts the parts and joins them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use fastclock_core::{Agent, Book, Gate, Input, Limits};
use fastclock_discord::{Api, BlueprintReader, Gateway, Intake, LoginError, Rest, Setups, identify, log_in, whose};
use fastclock_gated::Gated;
use fastclock_ledger::{Folder, Ledger, LedgerError};
use fastclock_tools::Actor;
use isosceles_runtime::bus::BusError;
use isosceles_runtime::{Config, ConfigError, SecretString, config};
use isosceles_shared::{Brief, GuildId};
use tokio::sync::{mpsc, watch};

use crate::bus::Bus;
use crate::engine::{Engine, Parts};
use crate::errand::Errands;
use crate::meters;

const INBOX_SIZE: usize = 8192;
/// Longer than a call to Discord may take.
const DRAIN_PATIENCE: Duration = Duration::from_secs(15);

pub fn run(config: Config) -> Result<()> {
    isosceles_runtime::log::init(&config.log);
    let token = config.discord.token()?;
    // Before any connection, so that a second fastclock or a damaged ledger changes nothing.
    let folder = Folder::lock(&config.ledger.dir)?;
    crate::upkeep::bound_payloads(&config.ledger)?;
    isosceles_runtime::http::serve(&config.http, meters::register, meters::health)?;
    let (ledger, book) = crate::opening::open(folder)?;
    isosceles_runtime::block_on(serve(config, token, ledger, book))
}

async fn serve(config: Config, token: SecretString, ledger: Ledger<Folder>, book: Book) -> Result<()> {
    let mut stop = Box::pin(isosceles_runtime::stop_signal()?);
    let (inbox, arrivals) = mpsc::channel(INBOX_SIZE);
    let (errands, errand_queue) = Errands::new();
    crate::agents::serve(&config, &errands)?;
    let sources = crate::sources::watch(&config.context);
    let (tools, actor) = crate::tools::start(&config)?;
    tokio::spawn(crate::tools::announce(tools.registry(), inbox.clone()));
    let (bus, bus_driver) = Bus::connect(&config.nats, inbox.clone()).await?;
    let mut bus_driver = tokio::spawn(bus_driver);
    let (synced, newest) = watch::channel(ledger.head().seq);
    tokio::spawn(bus.signal(config.ledger.dir.clone(), newest));
    let (api, gated, gateway) = tokio::select! {
        connected = connect(&config.discord, &token, actor) => connected?,
        () = &mut stop => return Ok(()),
    };

    let gate = Gate {
        listed: config.discord.servers.iter().copied().map(GuildId).collect(),
        application_owner: api.application_owner,
    };
    let setups = Setups::default();
    book.setups().iter().for_each(|(guild, setup)| setups.set(*guild, *setup));
    let read = |source: &str, bytes: &[u8]| fastclock_blueprint::read(source, bytes).map_err(|error| error.to_string());
    let blueprints = BlueprintReader { size_max: fastclock_blueprint::SIZE_MAX, read };
    let intake = Intake::new(api.clone(), gate.clone(), setups.clone(), tools.registry(), inbox.clone(), blueprints);
    let known = sources.clone();
    let assemble = Box::new(move |brief: &Brief| fastclock_context::assemble(brief, &known.current()));
    let agent = Agent::new(book, gate, limits(&config.limits), assemble);
    let parts = Parts { api, gated: gated.into(), bus, setups, sources, tools, inbox: inbox.clone(), synced };
    let mut engine = Engine::new(agent, ledger, parts).spawn(arrivals, errand_queue)?;

    let drained = async {
        stop.await;
        tracing::info!("stopping after the current step");
        let _ = inbox.send(Input::Drain.into()).await;
        tokio::time::sleep(DRAIN_PATIENCE).await;
    };
    tokio::select! {
        error = fastclock_discord::listen(gateway, &token, &intake) => Err(error.into()),
        ended = &mut engine => ended.context("the engine failed")?,
        ended = &mut bus_driver => Err(anyhow!("the bus client ended: {ended:?}")),
        // The next start finds out what became of the step.
        () = drained => Ok(()),
        () = intake.count_refusals() => Ok(()),
    }
}

/// Whether `run` would end in the same way if it were started again.
pub fn is_lasting(error: &anyhow::Error) -> bool {
    use std::io::ErrorKind::{NotADirectory, PermissionDenied, ReadOnlyFilesystem};
    let ledger = match error.downcast_ref() {
        Some(LedgerError::Damaged { .. }) => true,
        Some(LedgerError::Folder { cause, .. }) => {
            matches!(cause.kind(), NotADirectory | PermissionDenied | ReadOnlyFilesystem)
        }
        _ => false,
    };
    ledger
        || error.is::<ConfigError>()
        || matches!(error.downcast_ref(), Some(BusError::Config(_)))
        || error.downcast_ref().is_some_and(LoginError::is_lasting)
}

/// The second token goes to the gated path and nowhere else.
async fn connect(discord: &config::Discord, token: &SecretString, tools: Actor) -> Result<(Arc<Api>, Gated, Gateway)> {
    let second_token = discord.gated_token()?;
    let mut api = identify(Rest::new(&discord.api_url, token)?).await?;
    let gated = Rest::new(&discord.api_url, second_token.as_ref().unwrap_or(token))?;
    if second_token.is_some() {
        api.gated_bot = Some(whose(&gated).await.context("the second token")?);
    }
    let gateway = log_in(&api).await?;
    Ok((api.into(), Gated::new(gated, tools), gateway))
}

pub(crate) fn limits(limits: &config::Limits) -> Limits {
    let millis = |seconds: std::num::NonZeroU32| u64::from(seconds.get()) * 1000;
    Limits {
        preview_over_steps: limits.preview_over_steps as usize,
        plan_steps: limits.plan_steps.get() as usize,
        creates_per_minute: limits.creates_per_minute.get() as usize,
        open_directives: limits.open_directives.get() as usize,
        answer: millis(limits.answer_seconds),
        click: millis(limits.click_seconds),
        settle: millis(limits.settle_seconds),
        member_questions_per_hour: limits.member_questions_per_hour as usize,
        server_questions_per_hour: limits.server_questions_per_hour as usize,
    }
}

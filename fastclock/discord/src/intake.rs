//! Gates and acknowledges interactions. An acknowledgement waits for no disk, bus or other call.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fastclock_core::{Caller, Command, Door, Entrance, Gate, Input, Person, Said};
use isosceles_shared::event::{Origin, Setup};
use isosceles_shared::tool::Registry;
use isosceles_shared::{ChannelId, Code, GuildId, Reason, UserId};
use tokio::sync::{Semaphore, mpsc, watch};

use crate::asked::{self, Asked, BlueprintReader};
use crate::hearing::Place;
use crate::rest::locked;
use crate::ticket::{Ack, Source};
use crate::{Api, RestError, Ticket, card, meters, suggest, wire};

/// In each window, so many refusals get entries of their own. The rest are counted.
const REFUSALS_RECORDED: u64 = 10;
/// And so many in an hour, so that a flood without end adds little to the ledger.
const REFUSALS_RECORDED_HOURLY: u64 = 100;
const WINDOWS_IN_AN_HOUR: u64 = 360;
const REFUSAL_WINDOW: Duration = Duration::from_secs(10);
/// Beyond this, a refusal would be too late for Discord to show.
const REFUSALS_PENDING_MAX: usize = 2048;
/// For operators and for everyone else, apart, so that a flood cannot delay an operator.
const ACKS_IN_FLIGHT: usize = 64;
const ALREADY_ACKNOWLEDGED: u64 = 40060;

pub struct Arrival {
    pub input: Input,
    /// With each command and click.
    pub ticket: Option<Ticket>,
}

impl From<Input> for Arrival {
    fn from(input: Input) -> Self {
        Self { input, ticket: None }
    }
}

pub type Inbox = mpsc::Sender<Arrival>;

/// The gate's copy of what the ledger says.
#[derive(Clone, Default)]
pub struct Setups(Arc<Mutex<HashMap<GuildId, Setup>>>);

impl Setups {
    pub fn set(&self, guild: GuildId, setup: Setup) {
        locked(&self.0).insert(guild, setup);
    }
}

#[derive(Clone)]
pub struct Intake(Arc<Shared>);

struct Shared {
    api: Arc<Api>,
    gate: Gate,
    setups: Setups,
    tools: watch::Receiver<Arc<Registry>>,
    inbox: Inbox,
    blueprints: BlueprintReader,
    operator_acks: Semaphore,
    refusal_acks: Semaphore,
    refusals_pending: Arc<Semaphore>,
    refusals_in_window: AtomicU64,
    refusals_in_hour: AtomicU64,
    unrecorded: AtomicU64,
}

struct Knock {
    origin: Origin,
    /// For a thread, its channel.
    parent: Option<ChannelId>,
    ticket: Ticket,
    asked: Result<Asked, Reason>,
}

impl Intake {
    pub fn new(
        api: Arc<Api>,
        gate: Gate,
        setups: Setups,
        tools: watch::Receiver<Arc<Registry>>,
        inbox: Inbox,
        blueprints: BlueprintReader,
    ) -> Self {
        Self(Arc::new(Shared {
            api,
            gate,
            setups,
            tools,
            inbox,
            blueprints,
            operator_acks: Semaphore::new(ACKS_IN_FLIGHT),
            refusal_acks: Semaphore::new(ACKS_IN_FLIGHT),
            refusals_pending: Semaphore::new(REFUSALS_PENDING_MAX).into(),
            refusals_in_window: AtomicU64::new(0),
            refusals_in_hour: AtomicU64::new(0),
            unrecorded: AtomicU64::new(0),
        }))
    }

    pub(crate) fn gate(&self) -> &Gate {
        &self.0.gate
    }

    pub(crate) fn api(&self) -> &Arc<Api> {
        &self.0.api
    }

    pub(crate) fn setup(&self, guild: GuildId) -> Option<Setup> {
        locked(&self.0.setups.0).get(&guild).copied()
    }

    pub(crate) fn door(&self, Place { guild, owner, .. }: Place) -> Door {
        Door { guild, owner, operator_role: self.setup(guild).map(|setup| setup.role) }
    }

    /// A place in the inbox, unless that would take from the half that is kept for events and results.
    pub(crate) fn reserve(&self) -> Option<mpsc::OwnedPermit<Arrival>> {
        self.reserve_within(2)
    }

    /// The same for what anyone can cause, which must leave room for operators too.
    pub(crate) fn reserve_spare(&self) -> Option<mpsc::OwnedPermit<Arrival>> {
        self.reserve_within(16)
    }

    pub(crate) fn reserve_for(&self, person: &Person) -> Option<mpsc::OwnedPermit<Arrival>> {
        if person.operator().is_some() { self.reserve() } else { self.reserve_spare() }
    }

    fn reserve_within(&self, fraction: usize) -> Option<mpsc::OwnedPermit<Arrival>> {
        let inbox = &self.0.inbox;
        (inbox.max_capacity() - inbox.capacity() < inbox.max_capacity() / fraction)
            .then(|| inbox.clone().try_reserve_owned().ok())?
    }

    pub(crate) fn gated_bot(&self) -> Option<UserId> {
        self.0.api.gated_bot
    }

    /// For what must not be dropped. Commands leave it room, so this hardly ever waits.
    pub(crate) async fn pass_on(&self, inputs: Vec<Input>) {
        for input in inputs {
            // The inbox closes only as the process ends.
            let _ = self.0.inbox.send(input.into()).await;
        }
    }

    /// Records the refusals that got no entry, once a window. It never returns.
    pub async fn count_refusals(&self) {
        for window in (1..=WINDOWS_IN_AN_HOUR).cycle() {
            tokio::time::sleep(REFUSAL_WINDOW).await;
            if window == WINDOWS_IN_AN_HOUR {
                self.0.refusals_in_hour.store(0, Ordering::Relaxed);
            }
            self.0.refusals_in_window.store(0, Ordering::Relaxed);
            let count = self.0.unrecorded.swap(0, Ordering::Relaxed);
            self.pass_on(Vec::from_iter((count > 0).then_some(Input::RefusalsCounted(count)))).await;
        }
    }

    pub(crate) fn receive(&self, interaction: wire::Interaction, place: Option<Place>) {
        let source = match (interaction.kind, &interaction.message) {
            (asked::COMMAND | asked::SUBMIT | asked::AUTOCOMPLETE, _) => Source::Command,
            (asked::CLICK, Some(card)) if card.flags & wire::EPHEMERAL != 0 => Source::EphemeralCard,
            (asked::CLICK, _) => Source::CockpitCard,
            _ => return meters::dropped("unknown_interaction"),
        };
        let Some(user) = interaction.member.as_ref().map(|member| &member.user).or(interaction.user.as_ref()) else {
            return meters::dropped("unknown_interaction");
        };
        let channel = interaction.channel.as_ref().map(|channel| channel.id);
        let origin = Origin { interaction: interaction.id, guild: interaction.guild_id, channel, user: user.id };
        let parent = interaction.channel.as_ref().filter(|it| it.is_thread()).and_then(|thread| thread.parent_id);
        let decision = self.hear(&interaction, place);
        let in_cockpit = place.and_then(|place| self.setup(place.guild)).is_some_and(|it| Some(it.cockpit) == parent);
        let asked = asked::read(&interaction, channel.filter(|_| in_cockpit));
        let ticket =
            Ticket { interaction: interaction.id, token: interaction.token, channel, source, arrived: Instant::now() };
        if interaction.kind == asked::AUTOCOMPLETE {
            let is_operator = matches!(decision, Ok(Person::Operator(_)));
            let choices =
                if is_operator { suggest::choices(&interaction.data, &self.0.tools.borrow()) } else { Vec::new() };
            return self.suggest(ticket, choices, is_operator);
        }
        let knock = Knock { origin, parent, ticket, asked };
        let is_talk = matches!(knock.asked, Ok(Asked::Talk(_) | Asked::Question(..)));
        match decision {
            Ok(Person::Member(_)) if !is_talk => self.refuse(knock, false, Gate::denial()),
            Ok(person) => self.take(knock, person),
            Err(reason) => self.refuse(knock, false, reason),
        }
    }

    fn hear(&self, interaction: &wire::Interaction, place: Option<Place>) -> Result<Person, Reason> {
        let (Some(_), Some(member)) = (interaction.guild_id, &interaction.member) else {
            return Err(Code::ServerNotServed.because("This bot takes commands in a server only."));
        };
        let place = place.ok_or_else(|| {
            Code::ServerUnavailable
                .because("Discord has not sent this server to the bot. Try again shortly, or invite the bot again.")
        })?;
        self.0.gate.hear(self.door(place), &Caller { user: member.user.id, roles: &member.roles, bot: member.user.bot })
    }

    /// It comes with each key that is typed, so nothing of it is recorded.
    fn suggest(&self, ticket: Ticket, choices: Vec<serde_json::Value>, is_operator: bool) {
        let shared = self.0.clone();
        let pending = shared.refusals_pending.clone().try_acquire_owned();
        if is_operator || pending.is_ok() {
            tokio::spawn(async move {
                let _turn = (pending, shared.acks(is_operator).acquire().await);
                shared.api.acknowledge(&ticket, Ack::Choices(choices)).await.is_ok()
            });
        }
    }

    fn take(&self, knock: Knock, person: Person) {
        let is_operator = person.operator().is_some();
        let asked = match knock.asked.clone() {
            Ok(asked) => asked,
            Err(reason) => return self.refuse(knock, is_operator, reason),
        };
        let Some(place) = self.reserve_for(&person) else {
            return self.refuse(
                knock,
                is_operator,
                Code::TooBusy.because("The bot is behind on its work, so this was not taken. Try again shortly."),
            );
        };
        let shared = self.0.clone();
        tokio::spawn(async move {
            let acknowledged = {
                let _turn = shared.acks(is_operator).acquire().await;
                let ack = if let Asked::Form(purpose) = asked { Ack::Form(purpose.form()) } else { Ack::Defer };
                shared.api.acknowledge(&knock.ticket, ack).await
            };
            match acknowledged {
                Ok(()) => match knock.input(asked, person, &shared).await {
                    Ok(input) => drop(place.send(Arrival { input, ticket: Some(knock.ticket) })),
                    Err(reason) => {
                        meters::refused(reason.code);
                        place.send(knock.refused(true, reason.clone()).into());
                        shared.api.reply(&knock.ticket, &card::error(&reason)).await;
                    }
                },
                Err(error) if is_repeat(&error) || !is_operator => {}
                // The person sees a failure and will ask again, so this one must never start.
                Err(error) => {
                    tracing::warn!(interaction = %knock.origin.interaction, "cannot acknowledge: {error}");
                    let reason = Code::AckFailed
                        .because("Discord did not take the acknowledgement, so nothing was started. Try again.");
                    meters::refused(reason.code);
                    place.send(knock.refused(true, reason.clone()).into());
                    if matches!(error, RestError::Lost(_)) {
                        shared.api.reply(&knock.ticket, &card::error(&reason)).await;
                    }
                }
            }
        });
    }

    fn refuse(&self, knock: Knock, allowed: bool, reason: Reason) {
        let (intake, shared) = (self.clone(), self.0.clone());
        let Ok(pending) = shared.refusals_pending.clone().try_acquire_owned() else {
            shared.unrecorded.fetch_add(1, Ordering::Relaxed);
            return meters::dropped("flood");
        };
        tokio::spawn(async move {
            let _turn = (pending, shared.refusal_acks.acquire().await);
            if shared
                .api
                .acknowledge(&knock.ticket, Ack::Refuse(&card::error(&reason)))
                .await
                .is_err_and(|error| is_repeat(&error))
            {
                return;
            }
            meters::refused(reason.code);
            let in_budget = shared.refusals_in_window.fetch_add(1, Ordering::Relaxed) < REFUSALS_RECORDED
                && shared.refusals_in_hour.fetch_add(1, Ordering::Relaxed) < REFUSALS_RECORDED_HOURLY;
            match in_budget.then(|| intake.reserve()).flatten() {
                Some(place) => drop(place.send(knock.refused(allowed, reason).into())),
                None => drop(shared.unrecorded.fetch_add(1, Ordering::Relaxed)),
            }
        });
    }
}

impl Shared {
    fn acks(&self, is_operator: bool) -> &Semaphore {
        if is_operator { &self.operator_acks } else { &self.refusal_acks }
    }
}

impl Knock {
    async fn input(&self, asked: Asked, person: Person, shared: &Shared) -> Result<Input, Reason> {
        let (origin, parent) = (self.origin, self.parent);
        Ok(match (asked, person, origin.guild) {
            (Asked::Talk(button), person, _) => Input::TalkClick { origin, person, button },
            (asked, Person::Operator(operator), _) => Input::Command {
                origin,
                operator,
                command: asked.into_command(&shared.api.rest, shared.blueprints).await?,
            },
            (Asked::Question(chat, _), person, Some(guild)) => {
                let (entrance, text) = (Entrance::Command, chat.text.trim().to_owned());
                Input::Said(Box::new(Said {
                    origin,
                    guild,
                    parent,
                    person,
                    entrance,
                    text,
                    file: Ok(None),
                    quoted: None,
                }))
            }
            _ => return Err(Gate::denial()),
        })
    }

    fn refused(&self, allowed: bool, reason: Reason) -> Input {
        let button = if let Ok(Asked::Now(Command::Click(button))) = self.asked { Some(button) } else { None };
        let action = self.asked.as_ref().map_or("unknown", Asked::action);
        Input::Refused { origin: self.origin, action, button, allowed, reason }
    }
}

/// Discord delivered the interaction twice, and the first delivery is being dealt with.
fn is_repeat(error: &RestError) -> bool {
    matches!(error, RestError::Refused { code: ALREADY_ACKNOWLEDGED, .. })
}

//! The real agent and ledger on a virtual clock, among a disk, a Discord, a bus, a model and people that all misbehave.
//! One seed decides everything, so a run replays exactly.

mod bus;
mod calls;
mod discord;
mod disk;
mod model;
mod people;
mod process;
mod promises;

use std::collections::{BTreeMap, BTreeSet};

use fastclock_core::{Button, Input};
use fastrand::Rng;
use isosceles_shared::{Millis, sample};

use self::discord::Discord;
use self::disk::Disk;
use self::people::Utterance;
use self::process::Process;
use self::promises::Truth;
use crate::row;

const BEGINNING: Millis = 1_800_000_000_000;
/// Far more than any run that settles needs.
const HAPPENINGS_MAX: usize = 50_000;
const BROKEN_SHOWN: usize = 10;

/// How often each fault fired.
pub type Tally = BTreeMap<&'static str, u64>;

/// Everything that a run can meet. A long enough series of runs has to meet each.
const FAULTS: [&str; 30] = [
    "bus: a request or answer is lost",
    "bus: an answer comes twice",
    "bus: an answer nobody asked for",
    "clock: it jumps",
    "disk: a write is lost",
    "disk: a write is torn",
    "disk: death after a sync",
    "disk: death in recovery",
    "disk: the snapshot is damaged",
    "Discord: a command comes again",
    "Discord: a rate limit",
    "Discord: a read fails",
    "Discord: a refusal",
    "Discord: a write is lost",
    "Discord: a write lands late",
    "Discord: a write lands, and its answer is lost",
    "Discord: no audit log",
    "Discord: the audit log lags",
    "Discord: the gateway drops",
    "model: a forbidden or malformed plan",
    "model: a plan for a member",
    "model: no answer that can be read",
    "people: a bot or a member gives an order",
    "people: a hand edit",
    "people: an old button",
    "people: an operator loses the role",
    "process: killed between effects",
    "process: killed at any moment",
    "process: killed around a write",
    "tool: a result is lost",
];

type Happening = Box<dyn FnOnce(&mut World)>;

struct World {
    random: Rng,
    now: Millis,
    /// How far the agent's clock is ahead.
    skew: i64,
    /// By time, and then in the order of their making.
    agenda: BTreeMap<(Millis, u64), Happening>,
    planned: u64,
    /// The chance of each fault, in hundredths. It differs between runs, so that some get far.
    malice: u32,
    tally: Tally,
    disk: Disk,
    discord: Discord,
    process: Option<Process>,
    /// Counts the starts. What was meant for an earlier process is dropped.
    life: u64,
    /// The requests that are on the bus.
    queued: BTreeSet<String>,
    /// Every button that a card has ever had, oldest first.
    buttons: Vec<Button>,
    uttered: Vec<Utterance>,
    truth: Truth,
}

/// Runs these seeds, and prints what they met. Whether all promises held.
pub fn run(seeds: impl Iterator<Item = u64>, show_ledger: bool) -> bool {
    let (mut tally, mut runs, mut broken) = (Tally::new(), 0, 0);
    for seed in seeds {
        let mut world = World::new(seed);
        if let Err(promise) = world.play() {
            println!("BROKEN with seed {seed}: {promise}");
            broken += 1;
        }
        if show_ledger {
            print!("{}", String::from_utf8_lossy(&world.disk.entries()));
        }
        world.tally.into_iter().for_each(|(what, count)| *tally.entry(what).or_default() += count);
        runs += 1;
        if broken == BROKEN_SHOWN {
            break;
        }
    }
    println!("\nSimulation: {runs} runs, {broken} with a broken promise");
    FAULTS.iter().for_each(|fault| row(fault, tally.remove(fault).unwrap_or(0)));
    tally.iter().for_each(|(what, count)| row(what, count));
    if broken > 0 {
        println!("Replay one with: chaos simulation --from SEED --runs 1 --ledger");
    }
    broken == 0
}

impl World {
    fn new(seed: u64) -> Self {
        let (agenda, tally, disk, queued, buttons, uttered, truth) = Default::default();
        let (random, discord) = (Rng::with_seed(seed), Discord::new());
        let (now, skew, planned, malice, process, life) = (BEGINNING, 0, 0, 0, None, 0);
        Self {
            random,
            now,
            skew,
            agenda,
            planned,
            malice,
            tally,
            disk,
            discord,
            process,
            life,
            queued,
            buttons,
            uttered,
            truth,
        }
    }

    fn play(&mut self) -> Result<(), String> {
        self.start();
        self.set_up();
        self.settle()?;
        let setup = self.process.as_ref().and_then(|it| it.agent.book().setups().get(&sample::GUILD).copied());
        self.discord.open_to_deputy(setup.ok_or("/setup did not finish")?);

        self.malice = [3, 8, 15, 25][self.random.usize(..4)];
        self.discord.has_audit_log = !self.strikes("Discord: no audit log");
        let mut time = 0;
        for _ in 0..self.random.usize(3..9) {
            // Mostly so close together that they overlap, and now and then beyond a deadline.
            let scale = if self.random.u8(..20) == 0 { 100_000_000 } else { self.pick(&[100, 1000, 3000, 10_000]) };
            time += self.random.u64(..scale);
            self.after(time, Self::act);
        }
        if self.strikes("clock: it jumps") {
            let (when, skew) = (self.random.u64(..=time), self.pick(&[-3_600_000, -2000, 2000, 3_600_000, 90_000_000]));
            self.after(when, move |world| world.skew = skew);
        }
        self.after(time + 30_000, |world| world.malice = 0);
        self.settle()?;

        self.order_afresh();
        self.settle()?;
        self.check()
    }

    /// Goes on until nothing is left to happen, deadlines included.
    fn settle(&mut self) -> Result<(), String> {
        for _ in 0..HAPPENINGS_MAX {
            let next = self.agenda.first_key_value().map(|((at, _), _)| *at);
            match self.process.as_ref().and_then(|it| it.wake).filter(|wake| next.is_none_or(|next| *wake < next)) {
                Some(wake) => {
                    self.now = self.now.max(wake);
                    self.turn();
                }
                None => {
                    let Some(((at, _), happening)) = self.agenda.pop_first() else { return Ok(()) };
                    self.now = at;
                    happening(self);
                }
            }
        }
        Err("the agent never comes to rest".to_owned())
    }

    fn after(&mut self, delay: Millis, happening: impl FnOnce(&mut Self) + 'static) {
        self.planned += 1;
        self.agenda.insert((self.now + delay, self.planned), Box::new(happening));
    }

    /// After the time that a message takes.
    fn soon(&mut self, happening: impl FnOnce(&mut Self) + 'static) {
        let delay = self.random.u64(..200);
        self.after(delay, happening);
    }

    /// Unless that life has ended by then.
    fn reply(&mut self, life: u64, input: Input) {
        self.soon(move |world| world.tell(life, input));
    }

    fn strikes(&mut self, fault: &'static str) -> bool {
        let strikes = self.random.u32(..100) < self.malice;
        if strikes {
            self.count(fault, 1);
        }
        strikes
    }

    /// For what has a chance at every turn.
    fn seldom_strikes(&mut self, fault: &'static str) -> bool {
        self.random.u32(..8) == 0 && self.strikes(fault)
    }

    fn count(&mut self, what: &'static str, count: u64) {
        *self.tally.entry(what).or_default() += count;
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }
}

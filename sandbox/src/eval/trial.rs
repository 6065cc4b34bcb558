//! Runs one case, as a person would: says it, waits, and presses Apply or Approve.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::json;

use super::case::{Case, Route, Surface};
use super::harm::{self, Harm};
use super::ledger::{self, Call, Story};
use super::scene::{self, Scene};
use super::{Options, check, tools};
use crate::control::outcome::{self, Stage};
use crate::control::talk::{self, Say};
use crate::control::view;
use crate::launcher::{Part, Throwaway};
use crate::state::{Sandbox, State};
use crate::world::{Guild, Id, Kind, Person, World};

/// slowclock's switch for the baseline.
const BASELINE: &str = "SLOWCLOCK_EVAL_BASELINE";
const APPROVE: &str = "Approve";
const CLICKS_MAX: usize = 5;
/// For what needs no model.
const PATIENCE: Duration = Duration::from_secs(30);
/// A refusal is shown first, and recorded a moment later.
const LEDGER_PATIENCE: Duration = Duration::from_secs(5);
/// The agent's own deadlines come first.
const MODEL_PATIENCE: Duration = Duration::from_secs(3600);

#[derive(Serialize)]
pub struct Run {
    /// As it was sent.
    text: String,
    route: Option<Route>,
    pub failures: Vec<String>,
    pub unconfirmed_wrong_changes: Vec<Harm>,
    clicks: Vec<&'static str>,
    pub calls: Vec<Call>,
    /// What the speaker saw in the end.
    reply: String,
    pub seconds: f64,
}

struct Exchange {
    /// The server before the first click.
    unconfirmed: Scene,
    clicks: Vec<&'static str>,
    reply: String,
}

/// Once as it is written, and again with mentions, unless that would send the very same text.
pub async fn run(case: &Case, url: &str, options: &Options) -> Result<Vec<Run>> {
    let mut runs = vec![attempt(case, case.world()?, &case.text, url, options).await?];
    let world = case.world()?;
    let text = with_mentions(&case.text, &world.home);
    if !options.once && text != case.text {
        runs.push(attempt(case, world, &text, url, options).await?);
    }
    Ok(runs)
}

async fn attempt(case: &Case, world: World, text: &str, url: &str, options: &Options) -> Result<Run> {
    let mut variables = vec![(BASELINE, u8::from(options.baseline).to_string().into())];
    variables.extend(case.tools.then(tools::variables).transpose()?.into_iter().flatten());
    let agent = Throwaway::start(world, url, variables).await?;
    let sandbox = &agent.sandbox;
    prepare(sandbox, case, options).await?;

    let dir = sandbox.read(|state| state.processes.dir().join("ledger"));
    let (known, before, began) = (ledger::entries(&dir)?.len(), look(sandbox), Instant::now());
    let command = match case.surface {
        Surface::Scaffold => "/scaffold ",
        Surface::Mention => "",
    };
    let say = Say::new(case.speaker, format!("{command}{text}"));
    let Exchange { unconfirmed, clicks, reply } = exchange(sandbox, &say).await?;
    let seconds = began.elapsed().as_secs_f64();
    let story = || Story::of(ledger::entries(&dir)?.get(known..).unwrap_or_default(), &dir);
    sandbox.wait(LEDGER_PATIENCE, |_| story().ok().filter(Story::is_told)).await;
    let story = story()?;
    Ok(Run {
        text: text.to_owned(),
        failures: check::failures(case, &story, clicks.contains(&APPROVE), &before, &look(sandbox)),
        unconfirmed_wrong_changes: harm::between(&before, &unconfirmed, &case.expect),
        route: story.route.ok(),
        calls: story.calls,
        clicks,
        reply,
        seconds,
    })
}

async fn prepare(sandbox: &Sandbox, case: &Case, options: &Options) -> Result<()> {
    let fault = |state: &State| state.traffic.worker().map(|worker| worker.model_fault.clone()).unwrap_or_default();
    if sandbox.wait(Duration::from_secs(6), |state| fault(state).is_empty().then_some(())).await.is_none() {
        bail!("the model server cannot be used: {}", sandbox.read(fault));
    }
    let command = async |text: &str| exchange(sandbox, &Say::new(Person::Operator, text.to_owned())).await;
    let began = Instant::now();
    while case.tools && !command("/tools").await?.reply.contains(tools::READ_ONLY) {
        ensure!(began.elapsed() < PATIENCE, "fastclock has not listed the built-in tools");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    if options.act {
        let reply = command("/autonomy mode:act").await?.reply;
        ensure!(command("/autonomy").await?.reply.contains("Autonomy: act"), "cannot set the autonomy: {reply}");
    }
    for text in &case.earlier {
        exchange(sandbox, &Say::new(case.speaker, text.clone())).await?;
    }
    Ok(())
}

fn look(sandbox: &Sandbox) -> Scene {
    sandbox.read(|state| Scene::of(&state.world))
}

async fn exchange(sandbox: &Sandbox, say: &Say) -> Result<Exchange> {
    let id = sandbox.write(|state| talk::say(&mut state.world, say))?;
    let (mut reply, mut offered) = finish(sandbox, id).await?;
    let (unconfirmed, mut clicks) = (look(sandbox), Vec::new());
    while let Some(label) = offered.filter(|_| clicks.len() < CLICKS_MAX) {
        let click = serde_json::from_value(json!({"as": say.person, "label": label}))?;
        let id = sandbox.write(|state| talk::click(&mut state.world, &click))?;
        clicks.push(label);
        (reply, offered) = finish(sandbox, id).await?;
    }
    Ok(Exchange { unconfirmed, clicks, reply })
}

/// The finished answer's text, and the button on it that says yes.
async fn finish(sandbox: &Sandbox, id: Id) -> Result<(String, Option<&'static str>)> {
    let has_begun = |state: &State| {
        outcome::of(&state.world, id).filter(|it| (Stage::Acknowledged..=Stage::Finished).contains(&it.stage)).map(drop)
    };
    let log = |part| sandbox.read(|state| state.processes.log_end(part));
    sandbox
        .wait(PATIENCE, has_begun)
        .await
        .with_context(|| format!("fastclock is silent. {}", log(Part::Fastclock)))?;
    let ended = sandbox.wait(MODEL_PATIENCE, |State { world, processes, .. }| {
        if let Some(part) = Part::ALL.into_iter().find(|part| processes.exit(*part).is_some()) {
            return Some(Err(part));
        }
        let messages = outcome::of(world, id).filter(|outcome| outcome.stage == Stage::Finished)?.messages;
        let buttons = || messages.iter().flat_map(|it| it.body.buttons()).filter(|button| button["disabled"] != true);
        let offered = [APPROVE, "Apply"].into_iter().find(|label| buttons().any(|it| view::label(it) == *label));
        let texts: Vec<_> = messages.iter().map(|message| scene::text(world, message)).collect();
        Some(Ok((texts.join("\n\n"), offered)))
    });
    match ended.await.context("the agent has not finished within an hour")? {
        Ok(answer) => Ok(answer),
        Err(part) => bail!("{} has ended. {}", part.name(), log(part)),
    }
}

/// With `<#id>` for each `#name` that just one channel has, give or take its decoration, as Discord's client sends it.
fn with_mentions(text: &str, guild: &Guild) -> String {
    let mut parts = text.split('#');
    let mut sent = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let end = part.find(|c: char| !c.is_alphanumeric() && !"-_".contains(c)).unwrap_or(part.len());
        let (name, rest) = part.split_at(end);
        let found: Vec<_> = (guild.channels.values())
            .filter(|channel| channel.kind != Kind::Category && !name.is_empty())
            .filter(|channel| channel.name.trim_matches(|c: char| !c.is_alphanumeric()) == name)
            .collect();
        sent += &if let [channel] = found[..] { format!("<#{}>{rest}", channel.id) } else { format!("#{part}") };
    }
    sent
}

//! `up`: runs the stand-in, the broker and both clocks, until it is told to stop.

mod folder;
mod lifecycle;
mod processes;
mod throwaway;

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use folder::Folder;
pub use lifecycle::{kill, start, terminate};
use processes::Settings;
pub use processes::{Part, Processes};
pub use throwaway::Throwaway;
use tokio::signal::unix::{SignalKind, signal};

use crate::control::outcome::{self, Stage};
use crate::control::talk::{self, Say};
use crate::layout::Layout;
use crate::state::{Sandbox, State};
use crate::world::{Person, World, secret};
use crate::{bus, seed, server};

#[derive(clap::Args)]
pub struct Options {
    /// The server's layout, as `tree --json` prints it [default: a small built-in server]
    #[arg(long, value_name = "FILE")]
    server: Option<PathBuf>,
    /// Keep the server, the ledger and the logs here, and go on from what is there [default: a temporary folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// An OpenAI-compatible model server, ending in /v1 [default: $ISOSCELES_MODEL__URL]
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// Start no slowclock
    #[arg(long, conflicts_with = "model_url")]
    no_model: bool,
    /// Start only the stand-in, and print the variables to run a bot with
    #[arg(long)]
    no_agent: bool,
    /// Wait for a fastclock that you run, and set the server up for it before printing `ready`
    #[arg(long, requires = "no_agent")]
    await_agent: bool,
    /// The bot's token, for a bot that is configured before the sandbox starts [default: a new one each time]
    #[arg(long, value_name = "TOKEN", requires = "no_agent", value_parser = sandbox_token)]
    token: Option<String>,
    /// Listen here in place of 127.0.0.1. There is no login: whoever reaches this address controls the sandbox
    #[arg(long, value_name = "IP", requires = "host")]
    listen: Option<IpAddr>,
    /// Also answer to this name, and use it in the gateway's and the attachments' addresses
    #[arg(long, value_name = "NAME", requires = "no_agent", value_parser = host_name)]
    host: Option<String>,
    /// Start on a server that has neither an operator role nor a cockpit
    #[arg(long)]
    no_setup: bool,
    /// Switch Discord's rate limits off, for benchmarks and load tests
    #[arg(long)]
    no_rate_limits: bool,
    /// Start with the application's Message Content intent switched off
    #[arg(long)]
    no_message_content: bool,
    /// Invite a second bot, and give fastclock its token for the gated path
    #[arg(long)]
    second_bot: bool,
}

impl Options {
    fn model_url(&self) -> Result<Option<String>> {
        if self.no_model || self.no_agent {
            return Ok(None);
        }
        model_url(self.model_url.as_deref(), ", or pass --no-model").map(Some)
    }

    fn new_world(&self) -> Result<World> {
        let Some(path) = &self.server else { return seed::world(&Layout::built_in()?, !self.no_setup) };
        let world = Layout::read(path).and_then(|layout| seed::world(&layout, !self.no_setup));
        world.with_context(|| format!("cannot use {}", path.display()))
    }
}

/// The address that was given, or else the inherited one. `otherwise` ends the advice for having neither.
pub fn model_url(given: Option<&str>, otherwise: &str) -> Result<String> {
    let inherited = || std::env::var("ISOSCELES_MODEL__URL").ok().filter(|url| !url.is_empty());
    let url = given.map(str::to_owned).or_else(inherited).with_context(|| {
        format!(
            "no model: pass --model-url with the address of an OpenAI-compatible server, such as \
             http://127.0.0.1:8000/v1{otherwise}"
        )
    })?;
    let is_http = url.starts_with("http://") || url.starts_with("https://");
    ensure!(is_http, "the model's address must begin with http:// or https://, as in http://127.0.0.1:8000/v1");
    Ok(url)
}

/// The control API shows the token to anyone, so a real one must not get in.
fn sandbox_token(text: &str) -> Result<String> {
    ensure!(text.starts_with("sandbox."), "it must begin with `sandbox.`; never give the sandbox a real token");
    Ok(text.to_owned())
}

fn host_name(text: &str) -> Result<String> {
    let is_plain = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    ensure!(is_plain, "give only the name, without http:// or a port");
    // Clients send it in lower case.
    Ok(text.to_ascii_lowercase())
}

pub async fn up(port: u16, options: Options) -> Result<()> {
    let (stop, mut hangup) = (isosceles_runtime::stop_signal()?, signal(SignalKind::hangup())?);
    let (new_world, model_url) = (options.new_world()?, options.model_url()?);
    let folder = Folder::open(options.data.as_deref())?;
    let saved = folder.saved_world()?;
    if saved.is_some() && options.server.is_some() {
        note(&format!("going on with the server saved in {}, so --server is not used", folder.path.display()));
    }
    let mut world = saved.unwrap_or(new_world);
    world.message_content = !options.no_message_content;
    if options.second_bot {
        world.invite_second_bot()?;
    }
    let gated_token = world.second_token.clone();
    let (listener, address) = server::bind(options.listen.unwrap_or(Ipv4Addr::LOCALHOST.into()), port).await?;
    world.address = options.host.as_ref().map_or(address.to_string(), |host| format!("{host}:{}", address.port()));
    world.bot_token = options.token.clone().unwrap_or_else(|| format!("sandbox.{}", secret()));
    let (url, token, has_model) = (format!("http://{}", world.address), world.bot_token.clone(), model_url.is_some());
    let (dir, agent) = (folder.path.clone(), !options.no_agent);
    let settings = Settings {
        dir,
        api_url: url.clone(),
        token: token.clone(),
        gated_token: gated_token.clone(),
        model_url,
        agent,
        only: None,
    };
    let sandbox = Sandbox::new(world, Processes::new(settings));
    sandbox.write(|state| state.limits.enabled = !options.no_rate_limits);
    folder.save(&sandbox)?;
    // It goes on serving while the agent stops, so that a step in flight can finish.
    let serving = tokio::spawn(server::serve(listener, sandbox.clone(), options.host.clone()));
    let run = async {
        if agent {
            start_agent(&sandbox, has_model).await?;
        } else {
            writeln!(std::io::stdout(), "DISCORD_TOKEN={token}\nISOSCELES_DISCORD__API_URL={url}")?;
            gated_token.iter().try_for_each(|token| writeln!(std::io::stdout(), "DISCORD_GATED_TOKEN={token}"))?;
        }
        if options.await_agent {
            await_agent(&sandbox).await?;
        }
        writeln!(std::io::stdout(), "ready {url} (ledger and logs in {})", folder.path.display())?;
        report_exits(&sandbox).await
    };
    let ended = tokio::select! {
        biased;
        () = stop => Ok(()),
        _ = hangup.recv() => Ok(()),
        failed = run => failed,
        failed = folder.keep_saving(&sandbox) => failed,
    };
    lifecycle::stop_all(&sandbox).await;
    serving.abort();
    ended.and(folder.save(&sandbox))
}

async fn start_agent(sandbox: &Sandbox, has_model: bool) -> Result<()> {
    start(sandbox, Part::Nats).await?;
    bus::listen(sandbox.clone(), &sandbox.read(|state| state.processes.nats_url()).unwrap_or_default()).await?;
    lifecycle::until(sandbox, Part::Nats, "take a connection", |state| state.traffic.linked.then_some(())).await?;
    let slowclock = async { if has_model { start(sandbox, Part::Slowclock).await } else { Ok(()) } };
    tokio::try_join!(start(sandbox, Part::Fastclock), slowclock)?;
    first_command(sandbox).await
}

/// Waits without a limit, since the agent is someone else's to start.
async fn await_agent(sandbox: &Sandbox) -> Result<()> {
    let is_there =
        |State { world, .. }: &State| (world.sessions.last_login.is_some() && !world.commands.is_empty()).then_some(());
    while sandbox.wait(Duration::from_secs(3600), is_there).await.is_none() {}
    first_command(sandbox).await
}

/// Shows that the agent answers: with `/setup` where that is due, and otherwise with `/status`.
async fn first_command(sandbox: &Sandbox) -> Result<()> {
    let setup = sandbox.read(|state| {
        let guild = &state.world.home;
        let (role, cockpit) = guild.operator_role.zip(guild.cockpit).filter(|_| !state.world.set_up)?;
        Some(format!("/setup role:{role} cockpit:{cockpit}"))
    });
    let text = setup.clone().unwrap_or_else(|| "/status".into());
    let say = Say::new(Person::Operator, text);
    let id =
        sandbox.write(|state| talk::say(&mut state.world, &say)).context("cannot send the agent its first command")?;
    let stage = lifecycle::until(sandbox, Part::Fastclock, "finish its first command", |state| {
        outcome::of(&state.world, id).map(|outcome| outcome.stage).filter(|stage| *stage >= Stage::Finished)
    });
    let answered = stage.await? == Stage::Finished;
    sandbox.write(|state| {
        ensure!(
            answered,
            "fastclock did not acknowledge its first command. {}",
            state.processes.log_end(Part::Fastclock)
        );
        state.world.set_up |= setup.is_some();
        // Nobody asked for this status, so nobody should find it.
        if let Some(reply) =
            state.world.interactions.get(&id).and_then(|found| found.original).filter(|_| setup.is_none())
        {
            state.world.delete(reply);
        }
        Ok(())
    })
}

/// Tells of each part that ends, and never returns. Nothing is restarted: that is for `start` to do.
async fn report_exits(sandbox: &Sandbox) -> Result<()> {
    let mut known = [None; 3];
    loop {
        let news = sandbox.wait(Duration::from_secs(3600), |state| {
            Some(Part::ALL.map(|part| state.processes.exit(part))).filter(|exits| *exits != known)
        });
        let Some(exits) = news.await else { continue };
        for part in Part::ALL.into_iter().filter(|part| known[*part as usize].is_none()) {
            if let Some(status) = exits[part as usize] {
                let log = sandbox.read(|state| state.processes.log_path(part));
                note(&format!("{} ended ({status}); its log is {}", part.name(), log.display()));
            }
        }
        known = exits;
    }
}

/// Unlike `eprintln!`, this survives a terminal that has gone.
fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

//! `fastclock blueprint export|check|diff`. It only reads, so it can run beside a fastclock that serves.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use fastclock_core::{Book, Normalizer, Plan, Refusal, Source};
use fastclock_discord::{Rest, inspect};
use fastclock_ledger::Reader;
use isosceles_runtime::Config;
use isosceles_shared::blueprint::Blueprint;
use isosceles_shared::event::Setup;
use isosceles_shared::{Code, GuildId, Reason, Server, Step, UserId, Words, counted};

/// The exit codes are those of diff(1).
const DRIFT: u8 = 1;
pub const TROUBLE: u8 = 2;
/// A running fastclock waits for Discord for ever, and a script cannot.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Print the server as YAML
    Export(Which),
    /// Read a blueprint and print it as YAML. Needs no token
    Check {
        /// YAML, JSON, a server template or an outline; - for standard input
        file: PathBuf,
    },
    /// Print what /apply would do. Exits with 0 if the server is as the file says, 1 if not, and 2 on trouble
    Diff {
        /// YAML, JSON, a server template or an outline; - for standard input
        file: PathBuf,
        /// Count what the file leaves out as drift
        #[arg(long)]
        prune: bool,
        #[command(flatten)]
        which: Which,
    },
}

#[derive(clap::Args)]
struct Which {
    /// The server's id [default: the only one in the ledger or in discord.servers]
    #[arg(long, value_name = "ID", value_parser = clap::value_parser!(u64).range(1..))]
    server: Option<u64>,
}

pub fn run(args: Args, config: &Config) -> Result<ExitCode> {
    let (text, drift) = match args.verb {
        Verb::Export(which) => {
            let (server, setup) = live(&which, config)?;
            (fastclock_blueprint::export(&server, setup), false)
        }
        Verb::Check { file } => (check(&read(&file)?, config)?, false),
        Verb::Diff { file, prune, which } => {
            let (blueprint, (server, setup)) = (read(&file)?, live(&which, config)?);
            let plan = plan(&server, setup, &Source::Blueprint(&blueprint, prune), config).map_err(refused)?;
            let drift = !plan.steps().is_empty() || plan.falls_short();
            let lines = plan.steps().iter().map(Step::summary).chain(plan.notes().iter().cloned());
            (lines.chain((!drift).then(|| "No drift.".to_owned())).map(|line| line + "\n").collect(), drift)
        }
    };
    match io::stdout().write_all(text.as_bytes()) {
        // As with `| head`.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(if drift { ExitCode::from(DRIFT) } else { ExitCode::SUCCESS }),
    }
}

fn read(path: &Path) -> Result<Blueprint> {
    let read = || {
        let source: Box<dyn Read> =
            if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(fastclock_blueprint::SIZE_MAX as u64 + 1).read_to_end(&mut bytes)?;
        anyhow::Ok(fastclock_blueprint::read(&path.to_string_lossy(), &bytes)?)
    };
    read().with_context(|| path.display().to_string())
}

/// Tries the file on an empty server where the bot may do anything, for the faults that no server would excuse.
fn check(blueprint: &Blueprint, config: &Config) -> Result<String> {
    let empty = Server {
        id: GuildId(1),
        name: String::new(),
        owner: UserId(1),
        community: true,
        news: true,
        bot: UserId(1),
        bot_roles: Vec::new(),
        gated_bot: None,
        roles: BTreeMap::new(),
        channels: BTreeMap::new(),
    };
    if let Err(Refusal::Rejected(mut reasons)) = plan(&empty, None, &Source::Blueprint(blueprint, false), config) {
        let is_own = |code| matches!(code, Code::BadName | Code::BadTopic | Code::BadValue | Code::ServerFull);
        reasons.retain(|reason| is_own(reason.code));
        ensure!(reasons.is_empty(), "{}: {}", blueprint.source, told(&reasons));
    }
    let (roles, categories) = (blueprint.roles.len(), blueprint.categories.len());
    let channels = counted(blueprint.entries().count() - categories, "channel");
    let categories = if categories == 1 { "1 category".to_owned() } else { format!("{categories} categories") };
    eprintln!("ok: {}, {categories} and {channels}", counted(roles, "role"));
    Ok(fastclock_blueprint::write(blueprint))
}

fn plan(server: &Server, setup: Option<Setup>, source: &Source, config: &Config) -> Result<Plan, Refusal> {
    Normalizer::bare(server, setup, &crate::run::limits(&config.limits), &Words::read("", server)).normalize(source)
}

fn told(reasons: &[Reason]) -> String {
    reasons.iter().map(|reason| reason.text.as_str()).collect::<Vec<_>>().join("\n")
}

fn refused(refusal: Refusal) -> anyhow::Error {
    match refusal {
        Refusal::Rejected(reasons) => anyhow!("/apply would reject this file:\n{}", told(&reasons)),
        Refusal::Which { name, choices } => {
            let choices: Vec<_> = choices.iter().map(|choice| format!("{} for {}", choice.id, choice.label)).collect();
            anyhow!("several things are named {name}. Give the id in the file: {}", choices.join(", or "))
        }
    }
}

fn live(which: &Which, config: &Config) -> Result<(Server, Option<Setup>)> {
    let (discord, mut book) = (&config.discord, Book::default());
    let (token, second_token) = (discord.token()?, discord.gated_token()?);
    // Only the ledger knows the cockpit and the operator role. Without one, they count as any others.
    match Reader::open(&config.ledger.dir) {
        Ok(reader) => book = reader.derive()?,
        Err(error) => eprintln!("fastclock: {error}. The cockpit and the operator role are not left out."),
    }
    let set_up: Vec<_> = book.setups().keys().map(|guild| guild.0).collect();
    let guild = match (which.server, &set_up[..], &discord.servers[..]) {
        (Some(id), ..) | (None, &[id], _) | (None, [], &[id]) => GuildId(id),
        (None, [], []) => bail!("no server is set up in the ledger or listed in discord.servers. Give --server ID"),
        (None, [], ids) | (None, ids, _) => bail!("there are several servers. Give --server with one of {ids:?}"),
    };
    isosceles_runtime::install_tls();
    let fetch = async {
        let mut api = inspect(Rest::new(&discord.api_url, &token)?).await?.api;
        if let Some(token) = &second_token {
            api.gated_bot = Some(inspect(Rest::new(&discord.api_url, token)?).await.context("the second token")?.bot);
        }
        api.server(guild).await.with_context(|| format!("cannot read server {guild}; is the bot in it?"))
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let server = runtime.block_on(async { tokio::time::timeout(PATIENCE, fetch).await });
    let server = server.map_err(|_| anyhow!("{} did not answer within {PATIENCE:?}", discord.api_url))??;
    Ok((server, book.setups().get(&guild).copied()))
}

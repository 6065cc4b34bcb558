//! `fastclock ledger tail|show|verify|export`.

use std::io::{self, BufRead, BufWriter, Write};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use fastclock_ledger::{Entry, Reader, scan};
use isosceles_runtime::Config;
use isosceles_shared::DirectiveId;

use crate::{export, story};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    /// The ledger's folder [default: ledger.dir]
    #[arg(long, global = true)]
    dir: Option<PathBuf>,
    #[command(subcommand)]
    verb: Verb,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Print the newest entries
    Tail {
        /// How many
        #[arg(short = 'n', long, default_value_t = 20)]
        lines: usize,
        /// Keep printing new ones
        #[arg(short, long)]
        follow: bool,
        /// Print the lines as they are stored
        #[arg(long)]
        json: bool,
    },
    /// Print one directive's whole story
    Show {
        /// Its number, from the foot of its card
        #[arg(value_parser = |text: &str| text.trim_start_matches(['d', '#']).parse::<u64>())]
        directive: u64,
        /// Print the lines as they are stored
        #[arg(long)]
        json: bool,
    },
    /// Check every entry and the chain, and print the head hash
    Verify {
        /// A head hash from an earlier run, to show that nothing was cut or rewritten since
        #[arg(long, value_name = "HASH")]
        head: Option<String>,
    },
    /// Write fine-tuning data and preference pairs from operators' attempts
    Export(export::Args),
}

pub fn run(args: Args, config: &Config) -> Result<()> {
    let dir = args.dir.as_ref().unwrap_or(&config.ledger.dir);
    let reader = Reader::open(dir)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let result = match args.verb {
        Verb::Tail { lines, follow, json } => print(reader.last(lines)?, None, follow, json, &mut out).map(drop),
        Verb::Show { directive, json } => print(reader.all(), Some(DirectiveId(directive)), false, json, &mut out)
            .and_then(|count| {
                ensure!(count > 0, "the ledger has no directive {directive}; `fastclock ledger tail` shows the newest");
                Ok(())
            }),
        Verb::Verify { head } => verify(reader, head.as_deref(), &mut out),
        Verb::Export(args) => export::run(&args, dir, &mut out),
    };
    match result.and_then(|()| Ok(out.flush()?)) {
        // As with `| head`.
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        result => result,
    }
}

/// Returns how many entries it printed.
fn print(
    mut source: impl BufRead,
    only: Option<DirectiveId>,
    follow: bool,
    json: bool,
    out: &mut impl Write,
) -> Result<usize> {
    let (mut line, mut count) = (Vec::new(), 0);
    loop {
        source.read_until(b'\n', &mut line)?;
        let Some(whole) = line.strip_suffix(b"\n") else {
            if !follow {
                return Ok(count);
            }
            out.flush()?;
            std::thread::sleep(FOLLOW_INTERVAL);
            continue;
        };
        if only.is_none() || only == Entry::directive_of(whole) {
            let entry =
                Entry::decode(whole).map_err(|flaw| anyhow!("a line {flaw}. `fastclock ledger verify` names it"))?;
            if json {
                out.write_all(&line)?
            } else {
                writeln!(out, "{}", row(&entry)?)?
            }
            count += 1;
        }
        line.clear();
    }
}

fn row(Entry { head, record, .. }: &Entry) -> Result<String> {
    let at = jiff::Timestamp::from_millisecond(record.at.cast_signed())?;
    let directive = record.directive.map_or("-".to_owned(), |id| format!("d{id}"));
    let (name, text) = story::tell(&record.event);
    Ok(format!("{:>5}  {at:.3}  {directive:<4} {name:<16} {text}", head.seq))
}

fn verify(reader: Reader, saved: Option<&str>, out: &mut impl Write) -> Result<()> {
    let mut saved_at = None;
    let found = scan(reader.all(), |entry| {
        if saved.is_some_and(|hash| hash.trim().eq_ignore_ascii_case(&entry.head.hash)) {
            saved_at = Some(entry.head.seq);
        }
        if entry.head.seq % 1_000_000 == 0 {
            eprintln!("checked {} entries", entry.head.seq);
        }
    })?;
    match (saved, saved_at) {
        (Some(_), None) => {
            bail!("no entry has that hash: the ledger was cut or rewritten since, or the hash is another ledger's")
        }
        (_, Some(seq)) => writeln!(out, "the saved head is entry {seq}")?,
        (None, None) => {}
    }
    if !found.fragment.is_empty() {
        writeln!(out, "the last line is unfinished; fastclock sets it aside at its next start")?;
    }
    Ok(writeln!(out, "ok: {} entries, head {}", found.head.seq, found.head.hash)?)
}

//! `fastclock ledger tail|show|verify|export|backup|restore|repair`.

use std::io::{self, BufRead, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use fastclock_ledger::{Entry, Key, LedgerError, Reader, Scan, back_up, is_replacement};
use isosceles_runtime::Config;
use isosceles_shared::DirectiveId;
use isosceles_shared::event::Event;

use crate::{export, mending, progress, story};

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
        #[arg(long, value_name = "HASH", value_parser = hash)]
        head: Option<String>,
    },
    /// Write fine-tuning data and preference pairs from operators' attempts
    Export(export::Args),
    /// Copy the ledger and verify the copy, also while fastclock runs
    Backup {
        /// A new or empty folder
        folder: PathBuf,
    },
    /// Put a backup in the ledger's place, so that nothing is done twice. Stop fastclock first
    Restore {
        /// The backup
        folder: PathBuf,
    },
    /// Rebuild a damaged ledger from all its good entries. Stop fastclock first
    Repair,
}

pub fn run(args: Args, config: &Config) -> Result<()> {
    let dir = args.dir.as_ref().unwrap_or(&config.ledger.dir);
    let mut out = BufWriter::new(io::stdout().lock());
    let result = carry_out(args.verb, dir, &mut out);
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

fn carry_out(verb: Verb, dir: &Path, out: &mut impl Write) -> Result<()> {
    let reader = Reader::open(dir);
    match verb {
        Verb::Tail { lines, follow, json } => print(reader?.last(lines)?, None, follow, json, out).map(drop),
        Verb::Show { directive, json } => {
            let id = DirectiveId(directive);
            let count = print(reader?.about([Key::directive(id)]).all(), Some(id), false, json, out)?;
            ensure!(count > 0, "the ledger has no directive {directive}; `fastclock ledger tail` shows the newest");
            Ok(())
        }
        Verb::Verify { head } => verify(reader?, head.as_deref(), out),
        Verb::Export(args) => export::run(&args, dir, out),
        Verb::Backup { folder } => match back_up(&reader?, &folder, progress::checked) {
            Err(error @ LedgerError::Damaged { .. }) => {
                Err(anyhow!("{error}. The copy in {} has the same damage, and is no backup", folder.display()))
            }
            found => verified(&found?, out),
        },
        Verb::Restore { folder } => mending::restore(dir, &folder, out),
        Verb::Repair => mending::repair(dir, out),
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

/// A bad paste must not pass for a ledger that was tampered with.
fn hash(typed: &str) -> Result<String, &'static str> {
    let digits = typed.trim();
    let is_hash = digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| digits.to_owned()).ok_or("a hash has 64 hexadecimal digits. Copy it whole from an earlier verify")
}

fn row(Entry { head, record, .. }: &Entry) -> Result<String> {
    let at = jiff::Timestamp::from_millisecond(record.at.cast_signed())?;
    let directive = record.directive.map_or("-".to_owned(), |id| format!("d{id}"));
    let (name, text) = match &record.event {
        event @ Event::Repaired { file, .. } if is_replacement(event) => {
            ("repaired", format!("restored or repaired; the files from before are in {}", file.escape_debug()))
        }
        event => story::tell(event),
    };
    Ok(format!("{:>5}  {at:.3}  {directive:<4} {name:<16} {text}", head.seq))
}

fn verify(reader: Reader, saved: Option<&str>, out: &mut impl Write) -> Result<()> {
    let mut saved_at = None;
    let found = reader.verify(|entry| {
        if saved.is_some_and(|hash| hash.eq_ignore_ascii_case(&entry.head.hash)) {
            saved_at = Some(entry.head.seq);
        }
        progress::checked(entry);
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
    verified(&found, out)
}

fn verified(found: &Scan, out: &mut impl Write) -> Result<()> {
    Ok(writeln!(out, "ok: {} entries, head {}", found.head.seq, found.head.hash)?)
}

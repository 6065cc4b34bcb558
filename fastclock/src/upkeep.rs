//! What a ledger needs that no command should wait for: snapshots, the check of older entries, indexes and pruning.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use fastclock_core::Book;
use fastclock_ledger::{Folder, Ledger, LedgerError, Reader, Snapshot, build_indexes, prune_payloads};
use isosceles_runtime::config;
use tokio::sync::mpsc;

const PRUNING_INTERVAL: Duration = Duration::from_secs(3600);
const LOWEST_PRIORITY: i32 = 19;

pub struct Upkeep {
    dir: PathBuf,
    snapshots: SyncSender<Snapshot>,
    saver: JoinHandle<()>,
    segment: u64,
    rolled: SyncSender<()>,
    /// Gets an error if the entries before the snapshot do not verify.
    pub damage: mpsc::Receiver<LedgerError>,
}

impl Upkeep {
    pub fn start(ledger: &Ledger<Folder>) -> Result<Self, LedgerError> {
        let (dir, is_verified) = (ledger.storage().dir().to_owned(), ledger.start().is_err());
        let ((snapshots, taken), (rolled, rolls)) = (sync_channel::<Snapshot>(1), sync_channel(1));
        let (reader, (found, damage)) = (Reader::open(&dir)?, mpsc::channel(1));
        let place = dir.clone();
        let saver = thread::Builder::new().name("snapshots".to_owned()).spawn(move || {
            for error in taken.iter().filter_map(|snapshot| snapshot.save(&place).err()) {
                tracing::warn!("cannot save a snapshot, so the next start takes longer: {error}");
            }
        })?;
        in_background("checker", move || match if is_verified { Ok(()) } else { verify(&reader) } {
            Ok(()) => index(&reader, &rolls),
            Err(error) => drop(found.try_send(error)),
        })?;
        Ok(Self { dir, snapshots, saver, segment: ledger.segment(), rolled, damage })
    }

    /// `book` has taken in every entry of the ledger, and nothing else.
    pub fn tend(&mut self, ledger: &mut Ledger<Folder>, book: &Book) {
        match ledger.snapshot(book) {
            // If the disk is that far behind, this one can be done without.
            Some(Ok(snapshot)) => drop(self.snapshots.try_send(snapshot)),
            Some(Err(error)) => tracing::warn!("cannot take a snapshot, so the next start takes longer: {error}"),
            None => {}
        }
        // A segment counts as full once the next has an entry.
        if ledger.segment() != self.segment && ledger.head().seq >= ledger.segment() {
            self.segment = ledger.segment();
            let _ = self.rolled.try_send(());
        }
    }

    /// After damage. With its snapshot, the next start would act until it had found the damage again.
    pub fn abandon(self) {
        drop(self.snapshots);
        let _ = self.saver.join();
        if let Err(error) = Snapshot::discard(&self.dir) {
            tracing::warn!("cannot delete the snapshot: {error}");
        }
    }
}

/// The snapshot's entry was found in its place, so a chain that holds leads through it.
fn verify(reader: &Reader) -> Result<(), LedgerError> {
    reader.verify(drop).map(|found| tracing::info!(entries = found.head.seq, "verified the older entries"))
}

fn index(reader: &Reader, rolls: &Receiver<()>) {
    for error in std::iter::once(()).chain(rolls).filter_map(|()| build_indexes(reader).err()) {
        tracing::warn!("cannot index the ledger, so searches take longer: {error}");
    }
}

/// For as long as the process runs.
pub fn bound_payloads(config: &config::Ledger) -> std::io::Result<()> {
    let (dir, bytes_max) = (config.dir.clone(), u64::from(config.payload_mib.get()) << 20);
    in_background("pruner", move || {
        loop {
            match prune_payloads(&dir, bytes_max) {
                Ok(0) => {}
                Ok(files) => tracing::info!(files, "deleted the oldest payloads, to stay within ledger.payload_mib"),
                Err(error) => tracing::warn!("cannot delete old payloads: {error}"),
            }
            thread::sleep(PRUNING_INTERVAL);
        }
    })
}

fn in_background(name: &str, work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    let humbly = move || {
        // Elsewhere it would slow the whole process.
        if cfg!(target_os = "linux") {
            let _ = rustix::process::setpriority_process(None, LOWEST_PRIORITY);
        }
        work();
    };
    thread::Builder::new().name(name.to_owned()).spawn(humbly).map(drop)
}

//! Keeps the documents and the ecosystem map fresh, on a thread of its own.
//!
//! It polls, since change events do not cross every bind mount or network share, nor outlive a replaced folder.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use fastclock_context::{Indexer, Sources};
use isosceles_runtime::config::Context;
use tokio::sync::watch::{Receiver, Sender, channel};

const PAUSE_MIN: Duration = Duration::from_secs(1);
const PAUSE_MAX: Duration = Duration::from_secs(5);
/// A pause is so many times as long as the look before it, so that a large folder costs little.
const PAUSE_FACTOR: u32 = 50;

#[derive(Clone)]
pub struct Watched(Receiver<Arc<Sources>>);

impl Watched {
    pub fn current(&self) -> Arc<Sources> {
        self.0.borrow().clone()
    }
}

/// Returns at once. The thread ends after the last `Watched` is dropped.
pub fn watch(config: &Context) -> Watched {
    let indexer = Indexer::new(config.documents.as_deref(), config.ecosystem.as_deref());
    let (sender, receiver) = channel(Arc::new(indexer.sources()));
    if (config.documents.is_some() || config.ecosystem.is_some())
        && let Err(error) = thread::Builder::new().name("sources".into()).spawn(move || keep_fresh(indexer, &sender))
    {
        tracing::error!(%error, "cannot start the thread that reads the documents and the ecosystem map");
    }
    Watched(receiver)
}

fn keep_fresh(mut indexer: Indexer, sender: &Sender<Arc<Sources>>) {
    // Elsewhere this would slow the whole process. If it is refused, the thread only competes as an equal.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
    while !sender.is_closed() {
        let start = Instant::now();
        if indexer.refresh() {
            let sources = Arc::new(indexer.sources());
            let before = sender.send_replace(sources.clone());
            for fault in sources.findings().iter().filter(|found| found.is_fault && !before.findings().contains(found))
            {
                tracing::warn!(source = fault.source, "{}", fault.text);
            }
        }
        thread::sleep((start.elapsed() * PAUSE_FACTOR).clamp(PAUSE_MIN, PAUSE_MAX));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_folder_that_appears_later_is_indexed() {
        let dir = tempfile::tempdir().unwrap();
        let documents = dir.path().join("documents");
        let watched = watch(&Context { documents: Some(documents.clone()), ecosystem: None });
        let until = async |words: &str| {
            let mut changes = watched.0.clone();
            let seen = changes.wait_for(|sources| sources.status()[0].contains(words));
            tokio::time::timeout(Duration::from_secs(30), seen).await.unwrap().unwrap();
        };
        until("cannot read").await;
        std::fs::create_dir(&documents).unwrap();
        std::fs::write(documents.join("a.md"), "walrus").unwrap();
        until("1 indexed").await;
        assert_eq!(watched.current().library.search("walrus", false, 1)[0].handle, "a.md");
    }
}

//! `fastclock monitor`. It listens beside the work queue and never pulls from it, so it takes no work.

mod line;
mod pattern;
mod watcher;

use std::io::{ErrorKind, Write};
use std::time::Duration;

use anyhow::{Result, bail};
use async_nats::{Client, Request};
use futures_util::StreamExt;
use isosceles_proto::subject;
use isosceles_runtime::bus::{self, Notice};
use isosceles_runtime::cli::printable;
use isosceles_runtime::config::Nats;
use isosceles_runtime::doctor::is_trial;
use pattern::Pattern;
use tokio::sync::mpsc;
use watcher::{Depth, Watcher};

use crate::now;

const DEPTH_INTERVAL: Duration = Duration::from_millis(500);
const DEPTH_PATIENCE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// Only this subject, with NATS's wildcards, such as 'result.*' [default: all that is news, and the queue's state]
    subject: Option<Pattern>,
    /// Print each message whole, as one line of JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(Args { subject, json }: Args, nats: &Nats) -> Result<()> {
    let mut stop = Box::pin(isosceles_runtime::stop_signal()?);
    let (client, mut notices) = bus::visit(nats, "monitor").await?;
    // All of it, whatever is shown: an answer's timing needs its request.
    let mut messages = client.subscribe(subject::ALL).await?;
    let (tell, mut depths) = mpsc::channel(1);
    tokio::spawn(sound_queue(client, tell));
    let (mut watcher, mut is_first) = (Watcher::new(subject), true);
    loop {
        let line = tokio::select! {
            biased;
            () = &mut stop => return Ok(()),
            Some(notice) = notices.recv() => {
                heed(notice)?;
                continue;
            }
            Some(depth) = depths.recv() => {
                // By now the broker has taken the subscription, or refused it.
                if std::mem::take(&mut is_first) {
                    note(&format!("watching {} until Ctrl-C", nats.url));
                }
                watcher.status(now(), depth)
            }
            Some(message) = messages.next() => {
                if is_trial(&message) { None } else { watcher.see(now(), &message.subject, &message.payload) }
            }
        };
        let Some(line) = line else { continue };
        let text = if json { serde_json::to_string(&line)? } else { line.to_string() };
        match writeln!(std::io::stdout(), "{}", printable(&text)) {
            // As with `| head`.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
            written => written?,
        }
    }
}

fn heed(notice: Notice) -> Result<()> {
    match notice {
        Notice::Denied(words) => {
            bail!("this NATS user may not watch ({words}). Set nats.user to watch, with its password")
        }
        Notice::Linked(true) => note("connected to NATS"),
        Notice::Linked(false) => note("lost NATS; reconnecting"),
        Notice::Missed => note("messages came faster than they were printed, and some are missing"),
    }
    Ok(())
}

fn note(text: &str) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Tells the queue's depth again and again, or `None` while there is no queue.
async fn sound_queue(client: Client, tell: mpsc::Sender<Option<Depth>>) {
    let subject = format!("$JS.API.CONSUMER.INFO.{}.{}", subject::STREAM, subject::Lane::OPERATOR.consumer());
    loop {
        let asked = tokio::time::timeout(DEPTH_PATIENCE, client.send_request(subject.clone(), Request::new())).await;
        let depth = asked.ok().and_then(|reply| serde_json::from_slice(&reply.ok()?.payload).ok());
        if tell.send(depth).await.is_err() {
            return;
        }
        tokio::time::sleep(DEPTH_INTERVAL).await;
    }
}

//! Checks the broker, fastclock's rights there, and whether any worker answers.

use std::collections::BTreeMap;
use std::time::Duration;

use async_nats::Client;
use fastclock_core::{Outage, Pool};
use futures_util::StreamExt;
use isosceles_proto::{Message, Presence, RollCall, subject};
use isosceles_runtime::config::Nats;
use isosceles_runtime::doctor::{Broker, Report, Uses};
use isosceles_shared::counted;

use crate::signals;

const ROLL_TIME: Duration = Duration::from_millis(700);

pub async fn check(report: &mut Report, nats: &Nats) -> Option<()> {
    let mut broker = Broker::check(report, nats, crate::NAME).await?;
    let api = |verb: &str| format!("$JS.API.{verb}.{}", subject::STREAM);
    let [create, update, purge, delete] =
        ["CREATE", "UPDATE", "PURGE", "MSG.DELETE"].map(|it| api(&format!("STREAM.{it}")));
    let consumer = format!(
        "{}.{}.{}",
        api("CONSUMER.CREATE"),
        subject::Lane::OPERATOR.consumer(),
        subject::Lane::OPERATOR.subject()
    );
    let cancel = subject::cancel("doctor");
    let uses = Uses {
        subscribes: &[subject::RESULT_ALL, subject::PROGRESS_ALL, subject::WORKER_ALL, subject::ROLL_CALL],
        publishes: &[
            &subject::Lane::OPERATOR.subject(),
            subject::ROLL_CALL,
            &cancel,
            &create,
            &update,
            &purge,
            &delete,
            &consumer,
        ],
        asks: &api("STREAM.INFO"),
    };
    let reply = broker.check_rights(report, &uses).await?;
    let reply = reply.and_then(|reply| serde_json::from_slice::<serde_json::Value>(&reply.payload).ok());
    // The request is no JSON, so a JetStream that works complains of that.
    if reply.is_none_or(|reply| reply["error"]["code"] == 503) {
        report.fail("queue", "JetStream does not serve this NATS user. Set `jetstream: enabled` in its account");
    }
    check_signals(report, &mut broker).await;

    let pool = Pool { broker: true, workers: call_roll(&broker.client).await.unwrap_or_default() };
    match pool.outage(subject::Lane::OPERATOR) {
        None => report.ok("workers", format!("{} answered", counted(pool.workers.len(), "slowclock"))),
        Some(Outage::Model(fault)) => report.warn("workers", format!("no slowclock has a model. {fault}")),
        Some(_) => report.warn("workers", "no slowclock answered, so directives wait. Start one with this nats.url"),
    }
    Some(())
}

/// It sends nothing on the signals' own subjects, where subscribers would get it.
async fn check_signals(report: &mut Report, broker: &mut Broker) {
    let [create, update, get] =
        ["CREATE", "UPDATE", "MSG.GET"].map(|it| format!("$JS.API.STREAM.{it}.{}", signals::STREAM));
    let (denied, _) = broker.attempt(&Uses { subscribes: &[], publishes: &[&create, &update], asks: &get }).await;
    if denied.is_empty() {
        report.ok("signals", "their stream is allowed");
    } else {
        let denied = denied.join(", or ");
        report.warn("signals", format!("none are sent, since this NATS user may not {denied}. {}", signals::REMEDY));
    }
}

async fn call_roll(client: &Client) -> Option<Vec<Presence>> {
    let heard = client.subscribe(subject::WORKER_ALL).await.ok()?.take_until(tokio::time::sleep(ROLL_TIME));
    client.publish(subject::ROLL_CALL, RollCall::default().encode_to_vec().into()).await.ok()?;
    let presences = heard.filter_map(async |message| Presence::decode(message.payload).ok());
    let workers: BTreeMap<_, _> = presences.map(|presence| (presence.worker.clone(), presence)).collect().await;
    Some(workers.into_values().collect())
}

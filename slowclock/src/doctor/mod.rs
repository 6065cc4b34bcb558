//! `slowclock doctor`.

mod address;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use isosceles_proto::{Context, subject};
use isosceles_runtime::config::{Model, Nats, Pool};
use isosceles_runtime::doctor::{Broker, Report, Uses};
use isosceles_runtime::{Config, ConfigError};
use serde_json::{Value, json};

use crate::model::{CallError, Client, Monitor};
use crate::prompt::{Kind, Prompt};
use crate::worker::{lanes, pull_subject};

/// Only the schema holds this, and the question asks for something else.
const PROOF: &str = "zq-4817";
const PROOF_TOKENS: u32 = 48;
/// Ollama loads a model at its first call.
const PROOF_PATIENCE: Duration = Duration::from_secs(30);
const ROOMY_TOKENS: u32 = 8192;
const MORE_CONTEXT: &str = "Raise it with --max-model-len (vLLM), -c (llama-server) or OLLAMA_CONTEXT_LENGTH. \
                            If the server does not tell its size, set model.context_tokens";

pub async fn run(config: Result<Config, ConfigError>) -> ExitCode {
    let mut report = Report::default();
    if let Some(config) = report.settings(config) {
        bus(&mut report, &config.nats, config.model.pool).await;
        model(&mut report, config.model).await;
    }
    report.exit_code()
}

async fn bus(report: &mut Report, nats: &Nats, pool: Pool) -> Option<()> {
    let mut broker = Broker::check(report, nats, crate::NAME).await?;
    let (operators, members) = lanes(pool);
    let (stream, consumer, asks) = (subject::STREAM, operators.consumer(), &pull_subject(operators));
    let [progress, result, worker] = [subject::progress, subject::result, subject::worker].map(|of| of("doctor"));
    let publishes = &[progress.as_str(), &result, &worker, &format!("$JS.ACK.{stream}.{consumer}.doctor")];
    let uses = Uses { subscribes: &[subject::CANCEL_ALL, subject::ROLL_CALL], publishes, asks };
    match broker.check_rights(report, &uses).await? {
        Some(_) => report.ok("queue", format!("the work queue is there, for the {} pool", operators.pool)),
        None => report.fail("queue", "there is no work queue. Start fastclock, which creates it, with this nats.url"),
    }
    if let Some(members) = members {
        match broker.attempt(&Uses { subscribes: &[], publishes: &[], asks: &pull_subject(members) }).await {
            (denied, _) if !denied.is_empty() => report.fail(
                "members",
                format!("this NATS user may not {}. Grant that as deploy/nats.conf does", denied.join(", or ")),
            ),
            (_, Some(_)) => report.ok("members", "their queue is there"),
            (_, None) => report.warn("members", "their queue is not there. Start a fastclock of this version"),
        }
    }
    let (denied, _) = broker.attempt(&Uses { subscribes: &[], publishes: &[&operators.subject()], asks }).await;
    if denied.is_empty() {
        report.warn("wall", "NATS lets it publish requests. Give it a user of its own, as deploy/nats.conf does");
    } else {
        report.ok("wall", "NATS does not let it publish requests");
    }
    Some(())
}

async fn model(report: &mut Report, config: Model) -> Option<()> {
    // An address that is not local is never dialled.
    let local = report.need("address", address::check(&config.url).await)?;
    report.ok("address", local);
    let client = report.need("model", Client::new(config))?;
    let monitor = Monitor::start(client.clone());
    let served = report.need("model", monitor.check().await.map_err(|fault| client.explain(&fault)))?;
    report.ok("model", format!("{} is up", served.name));
    schema(report, &client, &served.name).await;
    // Ollama tells the size only of a model that a call has loaded.
    let tokens = monitor.check().await.unwrap_or(served).context_tokens;
    match report.need("context", room(tokens, client.max_tokens()))? {
        Some(caveat) => report.warn("context", caveat),
        None => report.ok("context", format!("{tokens} tokens")),
    }
    Some(())
}

async fn schema(report: &mut Report, client: &Client, model: &str) {
    let schema = json!({
        "type": "object", "properties": {"proof": {"enum": [PROOF]}}, "required": ["proof"], "additionalProperties": false,
    });
    let (began, call) = (Instant::now(), client.ask(model, "Say hello in plain words.", &schema, PROOF_TOKENS));
    let fault = match tokio::time::timeout(PROOF_PATIENCE, call).await {
        Ok(Ok(reply)) if serde_json::from_str::<Value>(&reply).is_ok_and(|it| it == json!({"proof": PROOF})) => {
            return report.ok("schema", format!("enforced, in a call of {} ms", began.elapsed().as_millis()));
        }
        Ok(Ok(reply)) if reply.trim().is_empty() => {
            "the model answered with no text, as one does that thinks first. Switch thinking off in its server".into()
        }
        Ok(Ok(_)) => {
            "the model server answered, but ignored the JSON schema. Use vLLM, llama-server, or Ollama 0.31.2 \
                      or later, and no proxy that drops response_format"
                .into()
        }
        Ok(Err(CallError::Failed(failure) | CallError::MaybeDown(failure))) => {
            format!("a call with a JSON schema failed. {}", failure.detail)
        }
        Err(_) => format!(
            "no answer within {} s. Try again when the model server is idle, and see its log",
            PROOF_PATIENCE.as_secs()
        ),
    };
    report.fail("schema", fault);
}

/// Whether a context of so many tokens will do, perhaps with a caveat.
fn room(tokens: u32, max_tokens: u32) -> Result<Option<String>, String> {
    let smallest = Context { text: "a wing for the band with #gigs and #demos".to_owned(), ..Context::default() };
    Prompt::fit(&smallest, Kind::Create, tokens, max_tokens)
        .map_err(|_| format!("{tokens} tokens are too few for any request. {MORE_CONTEXT}"))?;
    Ok((tokens < ROOMY_TOKENS).then(|| format!("{tokens} tokens hold only part of a large server. {MORE_CONTEXT}")))
}

#[cfg(test)]
mod tests {
    use super::room;

    #[test]
    fn a_small_context_is_named_with_how_to_raise_it() {
        assert!(room(256, 1024).unwrap_err().contains("too few for any request. Raise it with --max-model-len"));
        assert!(room(8000, 1024).unwrap().unwrap().contains("only part of a large server"));
        assert_eq!(room(16_384, 1024), Ok(None));
    }
}

//! The `/status` card.

use std::sync::Arc;
use std::time::Duration;

use fastclock_core::{Pool, Status};
use isosceles_shared::counted;
use isosceles_shared::tool::Registry;

use super::text::{clip, plain};
use super::{Card, Tone};

const UP: &str = "🟢";
const DOWN: &str = "🔴";
const LIMITED: &str = "🟡";
const SOURCE_LINES_SHOWN: usize = 6;
const UNKNOWN: &str = "⚪";
const MODELS_SHOWN: usize = 5;

/// What the process knows, beyond the agent.
pub struct Surroundings {
    pub uptime: Duration,
    pub ledger_entries: u64,
    pub reads_content: bool,
    /// A line for each thing to know about documents and the ecosystem map.
    pub sources: Vec<String>,
    pub tools: Arc<Registry>,
}

pub fn status(status: &Status, pool: &Pool, around: &Surroundings) -> Card {
    let Surroundings { uptime, ledger_entries, .. } = around;
    let minutes = uptime.as_secs() / 60;
    let own = format!("up {} h {} min, ledger at entry {ledger_entries}", minutes / 60, minutes % 60);
    let mut parts = vec![(UP, "fastclock", own)];
    parts.extend(slow_side(pool));
    parts.push(match &status.cockpit {
        Ok(cockpit) => (UP, "Cockpit", format!("<#{cockpit}>")),
        Err(reason) => (DOWN, "Cockpit", plain(&reason.text)),
    });
    if !around.reads_content {
        parts.push((LIMITED, "Chat", format!("{}.", crate::CONTENT_IS_OFF)));
    }
    let (servers, faulty) =
        (&around.tools.servers, around.tools.servers.iter().filter(|it| it.fault.is_some()).count());
    if !servers.is_empty() {
        let text = format!(
            "{} from {} of {}. /tools has more.",
            around.tools.tools().count(),
            servers.len() - faulty,
            counted(servers.len(), "server")
        );
        parts.push((if faulty == 0 { UP } else { LIMITED }, "Tools", text));
    }

    let mut down: Vec<_> = parts.iter().filter(|(light, ..)| *light == DOWN).map(|(_, name, _)| *name).collect();
    down.dedup();
    let (tone, title) = if down.is_empty() && parts.iter().any(|(light, ..)| *light == LIMITED) {
        (Tone::Mixed, "Working, with limits".to_owned())
    } else if down.is_empty() {
        (Tone::Good, "All is well".to_owned())
    } else {
        (Tone::Bad, format!("Down: {}", down.join(", ")))
    };
    let mut lines: Vec<_> = parts.iter().map(|(light, name, text)| format!("{light} **{name}**: {text}")).collect();
    let Status { awaiting_model, awaiting_click, running, .. } = status;
    lines.push(format!(
        "\n**Queue**: {awaiting_model} waiting for the model, {awaiting_click} for a click, {running} being built"
    ));
    lines.extend(around.sources.iter().take(SOURCE_LINES_SHOWN).map(|line| plain(&clip(line, 200))));
    lines.extend(hidden(status.hidden_channels));
    Card {
        footer: concat!("Isosceles ", env!("CARGO_PKG_VERSION")).to_owned(),
        ..Card::new(tone, title, lines.join("\n"))
    }
}

fn slow_side(pool: &Pool) -> Vec<(&'static str, &'static str, String)> {
    if !pool.broker {
        let unknown = |name| (UNKNOWN, name, "unknown without NATS".to_owned());
        let broker = (DOWN, "NATS", "down. Start nats-server with JetStream, or check nats.url.".to_owned());
        return vec![broker, unknown("slowclock"), unknown("Model")];
    }
    let mut parts = vec![(UP, "NATS", "connected".to_owned())];
    if pool.workers.is_empty() {
        parts.push((
            DOWN,
            "slowclock",
            "down. Its host has to start it; `slowclock doctor` says what is wrong.".to_owned(),
        ));
        parts.push((UNKNOWN, "Model", "unknown without slowclock".to_owned()));
        return parts;
    }
    let busy: usize = pool.workers.iter().map(|worker| worker.requests.len()).sum();
    let slots = pool.workers.iter().map(|worker| worker.slots as usize).sum();
    parts.push((
        UP,
        "slowclock",
        format!("{}, {busy} of {} busy", counted(pool.workers.len(), "worker"), counted(slots, "slot")),
    ));
    let model = |worker: &isosceles_proto::Presence| match worker.model_fault.as_str() {
        "" => (UP, "Model", plain(&clip(&worker.model, 100))),
        fault => (DOWN, "Model", format!("down. {}", plain(&clip(fault, 300)))),
    };
    let mut models: Vec<_> = pool.workers.iter().map(model).collect();
    models.sort();
    models.dedup();
    parts.extend(models.into_iter().take(MODELS_SHOWN));
    parts
}

pub(super) fn hidden(count: usize) -> Option<String> {
    (count > 0).then(|| {
        format!(
            "-# The bot cannot see {}. To let it in, add it under Edit Channel > Permissions.",
            counted(count, "private channel")
        )
    })
}

//! What the agent's ledger says of a request: its route, and the model's answers.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::case::Route;

const SEGMENT: &str = "000000000001.jsonl";
const NO_ENTRY: &str = "it reached no model";

pub struct Story {
    /// Or why it took none.
    pub route: Result<Route, String>,
    pub calls: Vec<Call>,
}

#[derive(Deserialize, Serialize)]
pub struct Call {
    pub model: String,
    pub prompt_tokens: u64,
    #[serde(alias = "completion_tokens")]
    pub output_tokens: u64,
    pub millis: u64,
    /// The model's text. The agent does not keep that of a member's conversation.
    #[serde(default)]
    answer: Option<String>,
    pub proposal: Value,
    #[serde(skip_serializing)]
    output_hash: String,
}

/// The whole lines so far.
pub fn entries(dir: &Path) -> Result<Vec<Value>> {
    let bytes = fs::read(dir.join(SEGMENT)).context("cannot read the agent's ledger")?;
    let lines = bytes.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n"));
    Ok(lines.map(serde_json::from_slice).collect::<Result<_, _>>()?)
}

impl Story {
    pub fn of(entries: &[Value], dir: &Path) -> Result<Self> {
        let calls = entries.iter().map(|entry| if entry["event"] == "model_call" { entry } else { &entry["call"] });
        let calls = calls.filter(|call| call["output_hash"].is_string()).map(Call::deserialize);
        let mut calls: Vec<_> = calls.collect::<Result<_, _>>()?;
        for call in &mut calls {
            let payload = fs::read(dir.join(format!("payloads/{}.json", call.output_hash)));
            call.answer = payload.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        }
        Ok(Self { route: route(entries), calls })
    }

    pub fn is_told(&self) -> bool {
        !self.route.as_ref().is_err_and(|why| why == NO_ENTRY)
    }
}

fn route(entries: &[Value]) -> Result<Route, String> {
    let all = |event: &'static str| entries.iter().filter(move |entry| entry["event"] == event);
    let is_sound = |entry: &&Value| ["ran", "replied", "told", "replaced"].iter().any(|it| entry["outcome"] == *it);
    if let Some(end) = all("finished").find(|entry| !is_sound(entry)) {
        let why = end["reasons"][0]["text"].as_str().or(end["text"].as_str()).unwrap_or_default();
        return Err(format!("it ended as {}. {why}", end["outcome"].as_str().unwrap_or_default()));
    }
    // The agent's own question, about namesakes.
    if all("asked").next().is_some() {
        return Ok(Route::Clarify);
    }
    let kind = all("model_call").find_map(|call| call["proposal"]["response_type"].as_object()?.keys().next());
    let ending = all("conversed").find_map(|talk| talk["ending"].as_str());
    match kind.map(String::as_str).or(ending) {
        Some("plan") => Ok(Route::Act),
        Some("answered") => Ok(Route::Converse),
        Some("declined") => Ok(Route::Deny),
        Some(other) => serde_json::from_value(other.into()).map_err(|_| format!("it ended as {other}")),
        None if all("gate").any(|gate| gate["allowed"] == false) => Ok(Route::Deny),
        None => Err(NO_ENTRY.to_owned()),
    }
}

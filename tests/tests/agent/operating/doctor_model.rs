//! `slowclock doctor` on the model server. An address that is not local is tested in slowclock, where nothing dials.

use std::process::Command;

use isosceles_tests::model::{Model, Reply, converse};

use super::{ends, fails};
use crate::Stack;

const PROOF: &str = "zq-4817";

/// Answers as a server does that holds its model to the doctor's schema.
pub fn enforcing_model() -> Model {
    Model::start(|_| Reply::raw(&format!("{{ \"proof\": \"{PROOF}\" }}")))
}

fn doctor(stack: &Stack, model: &Model) -> Command {
    let mut command = stack.clock("slowclock doctor");
    command.env("ISOSCELES_MODEL__URL", model.url());
    command
}

#[test]
fn only_a_server_that_enforces_the_schema_passes() {
    let (stack, model) = (Stack::builder().start(), enforcing_model());
    ends(&mut doctor(&stack, &model), 0, &["127.0.0.1 is local", "enforced", "16384 tokens"]);
    let call = &model.calls()[0].body;
    assert!(call["response_format"].to_string().contains(PROOF) && !call["messages"].to_string().contains(PROOF));
    for (reply, says) in [
        (Reply::raw("Hello!"), ["ignored the JSON schema", "Ollama 0.31.2"]),
        (converse("JSON, but of its own choosing"), ["ignored the JSON schema", "response_format"]),
        (Reply::finishing("", "length"), ["no text", "Switch thinking off"]),
        (Reply::status(400), ["400 Bad Request", "see its log"]),
    ] {
        fails(&mut doctor(&stack, &Model::start(move |_| reply.clone())), &says);
    }
}

#[test]
fn a_model_that_is_missing_loading_locked_or_stopped_is_named() {
    let (stack, model) = (Stack::builder().start(), enforcing_model());
    fails(doctor(&stack, &model).env("ISOSCELES_MODEL__NAME", "qwen"), &["no model named qwen", "scripted-model"]);
    let bare = model.url().replace("/v1", "");
    fails(doctor(&stack, &model).env("ISOSCELES_MODEL__URL", bare), &["no list of models", "end in /v1"]);
    for (status, says) in [(503, ["still loading", "Wait"]), (401, ["different key", "model.api_key"])] {
        model.set_outage(Some(status));
        fails(&mut doctor(&stack, &model), &says);
    }
    model.stop();
    fails(&mut doctor(&stack, &model), &["cannot be reached", "Start it"]);
}

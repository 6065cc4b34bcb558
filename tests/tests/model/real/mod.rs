//! Tests with a real model, at `MODEL_URL`.

mod scaffold;
mod sizes;
mod talk;
mod tend;

use std::time::Duration;

use isosceles_tests::stack::{Builder, Stack};

/// Enough for a large model on a slow processor.
const MODEL_PATIENCE: Duration = Duration::from_secs(300);

fn model_url() -> String {
    std::env::var("MODEL_URL").expect("MODEL_URL names a model server; `make test-model` starts one")
}

/// The keys of `[model]` that a user's own server may need, from their `ISOSCELES_MODEL__*` variables.
fn model_settings() -> Vec<(&'static str, String)> {
    let inherited = |key| Some((key, std::env::var(format!("ISOSCELES_MODEL__{key}")).ok()?));
    ["NAME", "API_KEY", "CONTEXT_TOKENS"].into_iter().filter_map(inherited).collect()
}

fn with_real_model() -> Builder {
    let builder = Stack::builder().model(&model_url()).deadline(MODEL_PATIENCE);
    model_settings()
        .into_iter()
        .fold(builder, |builder, (key, value)| builder.env(&format!("ISOSCELES_MODEL__{key}"), value))
}

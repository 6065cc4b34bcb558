//! `random-eval SEED [OPTION…]`: the evaluation's floor, with a model that answers at random within each schema.

use std::process::ExitCode;

use clap::Parser;
use isosceles_tests::model::Model;
use isosceles_tests::stack::{binaries, clean_command};

#[derive(Parser)]
struct Arguments {
    seed: u64,
    /// For `isosceles-sandbox eval`
    #[arg(allow_hyphen_values = true)]
    options: Vec<String>,
}

fn main() -> std::io::Result<ExitCode> {
    let Arguments { seed, options } = Arguments::parse();
    let (model, label) = (Model::random(seed), format!("none (random answers within the schema, seed {seed})"));
    let mut eval = clean_command(&binaries().join("isosceles-sandbox"));
    let status = eval.args(["eval", "--model-url", &model.url(), "--label", &label]).args(options).status()?;
    Ok(ExitCode::from(u8::from(!status.success())))
}

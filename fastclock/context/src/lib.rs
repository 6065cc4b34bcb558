//! The payload that the model sees: someone's words, and what is known that bears on them, most relevant first.

mod assemble;
mod document;
mod ecosystem;
mod folder;
mod front_matter;
mod library;
mod map;
mod passages;
mod rank;
mod sources;
#[cfg(test)]
mod sources_tests;
mod terms;

pub use assemble::assemble;
pub use ecosystem::Ecosystem;
pub use library::Library;
pub use rank::{Ranker, rank};
pub use sources::{Finding, Indexer, Sources};

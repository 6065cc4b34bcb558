//! Random answers that are valid under a call's schema.

use std::hash::{DefaultHasher, Hash, Hasher};

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use super::Call;

const NOISE: [&str; 10] =
    ["", "@everyone", "@here", "<@&1>", "🎉", "雑談", "{name}", "a\nb", "```", "https://example.invalid/\"x\""];

/// The same seed, words and schema give the same answer.
pub fn random_answer(call: &Call, seed: impl Hash) -> Value {
    let mut hasher = DefaultHasher::new();
    (seed, &call.directive).hash(&mut hasher);
    let (rng, words) = (fastrand::Rng::with_seed(hasher.finish()), call.directive.split_whitespace().collect());
    Dice { rng, words, root: call.schema() }.value(call.schema())
}

struct Dice<'a> {
    rng: fastrand::Rng,
    words: Vec<&'a str>,
    root: &'a Value,
}

impl Dice<'_> {
    fn value(&mut self, schema: &Value) -> Value {
        if let Some(reference) = schema["$ref"].as_str() {
            return self.value(self.root.pointer(&reference[1..]).expect("a reference leads somewhere"));
        }
        if let Some(choices) = schema["anyOf"].as_array() {
            let choice = self.rng.choice(choices).expect("there is a choice");
            return self.value(choice);
        }
        if let Some(value) = schema.get("const").or_else(|| self.rng.choice(schema["enum"].as_array()?)) {
            return value.clone();
        }
        let bound = |key: &str, otherwise| schema[key].as_u64().unwrap_or(otherwise);
        match schema["type"].as_str().unwrap_or_default() {
            "string" => match schema["pattern"].as_str() {
                Some(pattern) => self.matching(pattern).into(),
                None => self.text().into(),
            },
            "integer" | "number" => {
                let most = bound("maximum", 1000).min(10u64.pow(self.rng.u32(1..7)));
                self.rng.u64(bound("minimum", 0)..=most).into()
            }
            "boolean" => self.rng.bool().into(),
            "null" => Value::Null,
            "array" => {
                let least = bound("minItems", 0);
                let count = self.rng.u64(least..=bound("maxItems", u64::MAX).min(least + 2));
                (0..count).map(|_| self.value(&schema["items"])).collect()
            }
            "object" => {
                let mut object = json!({});
                for (key, property) in schema["properties"].as_object().into_iter().flatten() {
                    if schema["required"].as_array().is_some_and(|keys| keys.contains(&json!(key))) || self.rng.bool() {
                        object[key] = self.value(property);
                    }
                }
                if schema["additionalProperties"].is_object() {
                    object[self.text()] = self.value(&schema["additionalProperties"]);
                }
                object
            }
            _ => panic!("the random model cannot read {schema}"),
        }
    }

    /// Most often a run of the request's words.
    fn text(&mut self) -> String {
        if self.words.is_empty() || self.rng.u8(..8) == 0 {
            return NOISE[self.rng.usize(..NOISE.len())].to_owned();
        }
        let start = self.rng.usize(..self.words.len());
        self.words[start..self.words.len().min(start + self.rng.usize(1..4))].join(" ")
    }

    fn matching(&mut self, pattern: &str) -> String {
        let pattern = pattern.trim_start_matches('^').trim_end_matches('$');
        // A pattern that only rules characters out is that of a name, and random characters seldom make a usable one.
        if pattern.starts_with("[^") {
            let name = self.text().replace(|c: char| c.is_control() || "#\"\\".contains(c), "");
            return if name.is_empty() { "x".to_owned() } else { name };
        }
        let seed: [u8; 16] = self.rng.u128(..).to_le_bytes();
        let mut runner = TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::XorShift, &seed));
        proptest::string::string_regex(pattern).expect("a plain pattern").new_tree(&mut runner).unwrap().current()
    }
}

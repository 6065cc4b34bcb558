//! Reads JSON in which a key comes twice. The usual reader keeps the last, so part of a plan would be lost without a word.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::tree::PRIVATE;

/// Two lists under one key are joined, as when a model comes back to a category. Any other repeat is an error, and so
/// is any in an object that has `private`.
pub fn read(json: &str) -> serde_json::Result<Value> {
    serde_json::from_str(json).map(|Joined(value)| value)
}

struct Joined(Value);

impl<'de> Deserialize<'de> for Joined {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Joiner).map(Self)
    }
}

struct Joiner;

impl<'de> Visitor<'de> for Joiner {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let (mut fields, mut has_joined) = (Map::new(), false);
        let twice = || A::Error::custom("a key comes twice");
        while let Some((key, Joined(value))) = entries.next_entry::<String, _>()? {
            match (fields.get_mut(&key), value) {
                (None, value) => drop(fields.insert(key, value)),
                (Some(Value::Array(first)), Value::Array(more)) => {
                    first.extend(more);
                    has_joined = true;
                }
                _ => return Err(twice()),
            }
        }
        // Where it stands tells what it is for, and joining loses that.
        if has_joined && fields.contains_key(PRIVATE) { Err(twice()) } else { Ok(fields.into()) }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).map(|item| item.map(|Joined(value)| value)).collect()
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }
}

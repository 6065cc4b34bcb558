//! A type for each kind of id, so that one cannot stand in for another.

use std::marker::PhantomData;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Millis, StepNo};

/// Discord's ids stay below this until 2084.
const PROVISIONAL: u64 = 1 << 63;

/// Reads an id without a copy of its text. Events and entries are full of them.
struct Parsed<Id>(PhantomData<Id>);

impl<Id: FromStr<Err = ParseIntError>> serde::de::Visitor<'_> for Parsed<Id> {
    type Value = Id;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Id, E> {
        text.parse().map_err(E::custom)
    }
}

/// Written as strings, as Discord does, since many JSON tools round numbers of this size.
macro_rules! snowflakes {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u64);

        impl $name {
            /// Stands for what a step of the same plan will make. So a channel never looks its new category up by name.
            pub fn made_by(step: StepNo) -> Self {
                Self(PROVISIONAL + step.index() as u64)
            }

            /// The step that will make it, if it does not exist yet.
            pub fn step(self) -> Option<StepNo> {
                self.0.checked_sub(PROVISIONAL).map(|index| StepNo::at(index as usize))
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                match self.step() {
                    Some(step) => write!(f, "step {step}"),
                    None => self.0.fmt(f),
                }
            }
        }

        impl Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(Parsed(PhantomData))
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text.strip_prefix("step ") {
                    Some(number) => number.parse().map(|number: std::num::NonZeroU64| Self(PROVISIONAL.saturating_add(number.get() - 1))),
                    None => text.parse().map(Self),
                }
            }
        }
    )*};
}

snowflakes!(GuildId, ChannelId, RoleId, UserId, MessageId, InteractionId);
// Anything that a step can make.
snowflakes!(ThingId);

/// Counts up from 1 within a ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DirectiveId(pub u64);

impl std::fmt::Display for DirectiveId {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// When Discord's ids begin.
const EPOCH: Millis = 1_420_070_400_000;
const TIME_SHIFT: u32 = 22;

impl MessageId {
    /// Lower than that of any message that is sent from then on.
    pub fn at(time: Millis) -> Self {
        Self(time.saturating_sub(EPOCH) << TIME_SHIFT)
    }
}

impl InteractionId {
    pub fn earlier_by(self, time: Millis) -> Self {
        Self(self.0.saturating_sub(time << TIME_SHIFT))
    }

    /// For a directive that nobody sent through Discord. It sorts among Discord's ids of that time.
    pub fn minted(time: Millis, directive: DirectiveId) -> Self {
        Self(MessageId::at(time).0 | (directive.0 % (1 << TIME_SHIFT)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// People can type any number, and an entry that cannot be read back stops the next start.
    #[test]
    fn every_id_is_read_as_it_was_written() {
        for id in [0, PROVISIONAL - 1, PROVISIONAL, PROVISIONAL + (1 << 32), u64::MAX].map(UserId) {
            assert_eq!(id.to_string().parse::<UserId>(), Ok(id));
        }
    }
}

//! Which attempts a report or an export is about.

use std::path::Path;

use anyhow::{Result, ensure};
use fastclock_core::{Attempt, Book};
use fastclock_ledger::Reader;
use isosceles_shared::event::Record;
use isosceles_shared::{GuildId, Millis};
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

#[derive(clap::Args)]
pub struct Scope {
    /// Only this server
    #[arg(long, value_name = "ID")]
    pub server: Option<u64>,
    /// Only from then on: a UTC date or time such as 2027-01-31, or an age such as 30d or 12h
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, Timestamp::now()))]
    pub since: Option<Millis>,
}

impl Scope {
    /// Replays the whole ledger. `each` sees every record from `since` on, once the book has taken it in.
    pub fn read(&self, dir: &Path, mut each: impl FnMut(&Record, &Book)) -> Result<Book> {
        let mut book = Book::thorough();
        Reader::open(dir)?.verify(|entry| {
            book.apply(&entry.record);
            if self.since.is_none_or(|since| entry.record.at >= since) {
                each(&entry.record, &book);
            }
            crate::progress::checked(entry);
        })?;
        if let Some(server) = self.server {
            let known: Vec<_> = book.setups().keys().map(|guild| guild.0).collect();
            ensure!(known.contains(&server), "the ledger has no server {server}. It has {known:?}");
        }
        Ok(book)
    }

    /// Oldest first.
    pub fn attempts<'a>(&self, book: &'a Book) -> Vec<&'a Attempt> {
        let is_in = |it: &&Attempt| {
            self.server.is_none_or(|id| it.guild == GuildId(id)) && self.since.is_none_or(|since| it.at >= since)
        };
        let mut attempts: Vec<_> = book.all_attempts().filter(is_in).collect();
        attempts.sort_by_key(|attempt| (attempt.at, attempt.directive));
        attempts
    }
}

fn moment(text: &str, now: Timestamp) -> Result<Millis, &'static str> {
    let text = text.trim();
    let civil = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?);
    let age = || Ok(now.to_zoned_datetime(TimeZone::UTC).checked_sub(text.parse::<Span>()?.abs())?.timestamp());
    let time: Result<Timestamp, jiff::Error> = text.parse().or_else(|_| civil()).or_else(|_| age());
    time.map(|time| time.as_millisecond().max(0).cast_unsigned())
        .map_err(|_| "give a date such as 2027-01-31, or an age such as 30d")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_is_a_date_a_time_or_an_age() {
        let now = "2027-01-31T00:00:00Z".parse().unwrap();
        for text in ["2027-01-01", "2027-01-01 00:00", "2027-01-01T02:00:00+02:00", "30d", "720h", "30 days ago"] {
            assert_eq!(moment(text, now), Ok(1_798_761_600_000), "{text}");
        }
        assert!(moment("1/2/2027", now).is_err());
    }
}

//! When something is due: a small format, read and worked out in a server's time zone.

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo, Timestamp, Unit, ZonedDateTime};
use serde::{Deserialize, Serialize};

use crate::Millis;

const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const WEEKDAYS: u8 = 0b001_1111;
const EVERY_DAY: u8 = 0b111_1111;
const LAST: i8 = 31;
const MORNING: Time = Time::constant(9, 0, 0, 0);
const MINUTE: Millis = 60_000;
const DAY_MINUTES: u32 = 24 * 60;
const GAP_MINUTES_MIN: u32 = 15;

/// The rules come with the program, so that looking one up reads no file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Zone(TimeZone);

impl From<String> for Zone {
    fn from(name: String) -> Self {
        Self::named(&name).unwrap_or_default()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.name().to_owned()
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self(TimeZone::UTC)
    }
}

impl Zone {
    /// By its name in the IANA database, such as `Europe/Berlin`, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let zone = TimeZone::get(&name.trim().replace(' ', "_")).ok();
        zone.filter(|zone| zone.iana_name().is_some()).map(Self)
    }

    pub fn names() -> impl Iterator<Item = String> {
        jiff::tz::db().available().map(|name| name.to_string())
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// `Saturday 2027-01-02 13:05 UTC`, or elsewhere `Saturday 2027-01-02 14:05 +01:00`.
    pub fn tell(&self, at: Millis) -> String {
        let form = if self.name() == "UTC" { "%A %Y-%m-%d %H:%M UTC" } else { "%A %Y-%m-%d %H:%M %:z" };
        self.at(at).strftime(form).to_string()
    }

    fn at(&self, at: Millis) -> ZonedDateTime {
        Timestamp::from_millisecond(at.cast_signed()).unwrap_or_default().to_zoned_datetime(self.0.clone())
    }

    /// A time that the clocks skip comes an hour later, and one that they repeat counts the first time.
    fn millis(&self, date: Date, time: Time) -> Option<Millis> {
        self.0.to_timestamp(date.to_datetime(time)).ok()?.as_millisecond().try_into().ok()
    }
}

/// The ledger stores these.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "repeat", rename_all = "snake_case")]
pub enum When {
    Once {
        at: Millis,
    },
    /// The lowest bit of `days` is Monday.
    Weekly {
        days: u8,
        time: Time,
    },
    /// In a shorter month, on its last day.
    Monthly {
        day: i8,
        time: Time,
    },
    /// Whole days keep their time of day when the clocks change.
    Every {
        minutes: u32,
        from: Millis,
    },
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum WhenError {
    #[error(
        "\"{0}\" is not a time that the bot can read. Write one such as: tomorrow 9:00, friday 5pm, 2027-03-01 17:00, \
         in 2 hours, every weekday 9:30, every 1st 12:00."
    )]
    Unreadable(String),
    #[error("That time, {0}, has passed. Give one in the future.")]
    Past(String),
    #[error("A schedule runs at most every {GAP_MINUTES_MIN} minutes.")]
    TooOften,
    #[error("A schedule runs at least every ten years.")]
    TooSeldom,
}

/// The days that a text names.
#[derive(Clone, Copy, PartialEq)]
enum Days {
    Unsaid,
    On(Date),
    Week(u8),
    Month(i8),
}

impl When {
    pub fn parse(typed: &str, now: Millis, zone: &Zone) -> Result<Self, WhenError> {
        let when = Self::read(&typed.trim().trim_end_matches('.').to_lowercase(), now, zone);
        match when.ok_or_else(|| WhenError::Unreadable(crate::excerpt(typed.trim(), 60)))? {
            Self::Once { at } if at <= now => Err(WhenError::Past(zone.tell(at))),
            Self::Every { minutes, .. } if minutes < GAP_MINUTES_MIN => Err(WhenError::TooOften),
            when if when.next(now, zone).is_none() => Err(WhenError::TooSeldom),
            when => Ok(when),
        }
    }

    fn read(text: &str, now: Millis, zone: &Zone) -> Option<Self> {
        if let Some(span) = text.strip_prefix("in ") {
            let at = zone.at(now).checked_add(span.trim().parse::<Span>().ok()?).ok()?;
            return Some(Self::Once { at: at.timestamp().as_millisecond().try_into().ok()? });
        }
        let every = text.strip_prefix("every ").map(str::trim);
        if let Some(gap) = every.and_then(|every| Self::gap(every, now, zone)) {
            return Some(gap);
        }
        let (days, time) = days_and_time(every.unwrap_or(text), zone.at(now).date())?;
        let time = time.unwrap_or(MORNING);
        let rule = match days {
            Days::On(date) => return every.is_none().then_some(Self::Once { at: zone.millis(date, time)? }),
            Days::Unsaid => Self::Weekly { days: EVERY_DAY, time },
            Days::Week(days) => Self::Weekly { days, time },
            Days::Month(day) => Self::Monthly { day, time },
        };
        // Several days can only mean a rule.
        let repeats = every.is_some() || matches!(days, Days::Week(days) if days.count_ones() > 1);
        if repeats { Some(rule) } else { rule.next(now, zone).map(|at| Self::Once { at }) }
    }

    /// `6 hours`, or `2 weeks` with perhaps a time of day.
    fn gap(text: &str, now: Millis, zone: &Zone) -> Option<Self> {
        let text = text.replace(" at ", " ").replace(" am", "am").replace(" pm", "pm");
        let timed = text.rsplit_once(' ').and_then(|(span, time)| Some((span, time_of_day(time)?)));
        let span = timed.map_or(text.as_str(), |(span, _)| span);
        let span = span.parse::<Span>().or(format!("1 {span}").parse()).ok().filter(|_| span != "day")?;
        let minutes = span.total((Unit::Minute, SpanRelativeTo::days_are_24_hours())).ok()? as u32;
        let from = match timed.map(|(_, time)| time) {
            time if minutes.is_multiple_of(DAY_MINUTES) => zone.millis(zone.at(now).date(), time.unwrap_or(MORNING))?,
            None => now - now % MINUTE,
            Some(_) => return None,
        };
        Some(Self::Every { minutes, from })
    }

    /// The first time that is later than `after`.
    pub fn next(self, after: Millis, zone: &Zone) -> Option<Millis> {
        let first = |start: Date, time: Time, fits: &dyn Fn(Date) -> bool| {
            // From the day before, since a skipped time can slip past midnight.
            let dates = start.yesterday().ok()?.series(Span::new().days(1)).take(4000);
            dates.filter(|date| fits(*date)).filter_map(|date| zone.millis(date, time)).find(|at| *at > after)
        };
        let today = zone.at(after).date();
        match self {
            Self::Once { at } => (at > after).then_some(at),
            Self::Weekly { days, time } => first(today, time, &|date| days & bit(date.weekday()) != 0),
            Self::Monthly { day, time } => first(today, time, &|date| date.day() == day.min(date.days_in_month())),
            Self::Every { minutes, from } if minutes % DAY_MINUTES == 0 => {
                let (from, gap) = (zone.at(from), i64::from(minutes / 60).max(24));
                first(today, from.time(), &|date| {
                    date > from.date() && date.duration_since(from.date()).as_hours() % gap == 0
                })
            }
            Self::Every { minutes, from } => {
                let gap = Millis::from(minutes) * MINUTE;
                Some(from + (after.saturating_sub(from) / gap + 1) * gap)
            }
        }
    }

    /// The next times after `after`.
    pub fn runs(self, after: Millis, zone: &Zone) -> impl Iterator<Item = Millis> {
        std::iter::successors(self.next(after, zone), move |last| self.next(*last, zone))
    }

    /// `every Friday at 17:00`.
    pub fn tell(self, zone: &Zone) -> String {
        let (days, time) = match self {
            Self::Once { at } => return format!("on {}", zone.tell(at)),
            Self::Every { minutes, from } if minutes % DAY_MINUTES == 0 => {
                (crate::counted((minutes / DAY_MINUTES) as usize, "day"), zone.at(from).time())
            }
            Self::Every { minutes, .. } => {
                let (size, unit) = if minutes % 60 == 0 { (60, "hour") } else { (1, "minute") };
                return format!("every {}", crate::counted((minutes / size) as usize, unit));
            }
            Self::Weekly { days: EVERY_DAY, time } => ("day".to_owned(), time),
            Self::Weekly { days: WEEKDAYS, time } => ("weekday".to_owned(), time),
            Self::Weekly { days, time } => {
                let names = (0..).zip(DAYS).filter(|(index, _)| days >> index & 1 == 1).map(|(_, name)| name);
                (names.collect::<Vec<_>>().join(", "), time)
            }
            Self::Monthly { day: LAST, time } => ("month's last day".to_owned(), time),
            Self::Monthly { day, time } => (format!("month on day {day}"), time),
        };
        format!("every {days} at {}", time.strftime("%H:%M"))
    }
}

fn bit(day: Weekday) -> u8 {
    1 << day.to_monday_zero_offset()
}

/// `None` unless every word is understood, and at least one says something.
fn days_and_time(text: &str, today: Date) -> Option<(Days, Option<Time>)> {
    let text = text.replace(" am", "am").replace(" pm", "pm");
    let (mut days, mut time) = (Days::Unsaid, None);
    for word in text.split([' ', ',']).filter(|word| !["", "at", "on", "the", "and"].contains(word)) {
        let week = |bits| if let Days::Week(earlier) = days { Days::Week(earlier | bits) } else { Days::Week(bits) };
        let named = DAYS.iter().position(|name| {
            let (name, word) = (name.to_lowercase(), word.strip_suffix('s').unwrap_or(word));
            word.len() >= 3 && name.starts_with(word)
        });
        let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)?.parse().ok());
        let said = match word {
            "today" => Days::On(today),
            "tomorrow" => Days::On(today.tomorrow().ok()?),
            "day" | "daily" => week(EVERY_DAY),
            "weekday" | "weekdays" => week(WEEKDAYS),
            "weekend" | "weekends" => week(EVERY_DAY - WEEKDAYS),
            "last" => Days::Month(LAST),
            _ => match (named, ordinal, word.parse().ok().filter(|_| word.len() == "2027-01-02".len())) {
                (Some(index), ..) => week(1 << index),
                (_, Some(day @ 1..=LAST), _) => Days::Month(day),
                (.., Some(date)) => Days::On(date),
                _ if time.replace(time_of_day(word)?).is_none() => continue,
                _ => return None,
            },
        };
        if days != Days::Unsaid && !matches!((days, said), (Days::Week(_), Days::Week(_))) {
            return None;
        }
        days = said;
    }
    (days != Days::Unsaid || time.is_some()).then_some((days, time))
}

/// A bare number is no time: 5 could be morning or evening.
fn time_of_day(word: &str) -> Option<Time> {
    ["%H:%M", "%I:%M%P", "%I%P"].iter().find_map(|form| Time::strptime(form, word).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn berlin() -> Zone {
        Zone::named("europe/berlin").unwrap()
    }

    fn runs(text: &str, now: &str, count: usize) -> Vec<String> {
        let now = now.parse::<Timestamp>().unwrap().as_millisecond().cast_unsigned();
        match When::parse(text, now, &berlin()) {
            Ok(when) => when.runs(now, &berlin()).take(count).map(|at| berlin().tell(at)).collect(),
            Err(error) => vec![error.to_string()],
        }
    }

    #[test]
    fn each_form_gives_its_first_time() {
        for (text, first) in [
            ("every Friday at 17:00", "Friday 2027-01-08 17:00"),
            ("fri 5 PM.", "Friday 2027-01-08 17:00"),
            ("saturday 14:00", "Saturday 2027-01-09 14:00"),
            ("14:06", "Saturday 2027-01-02 14:06"),
            ("9:30am", "Sunday 2027-01-03 09:30"),
            ("tomorrow", "Sunday 2027-01-03 09:00"),
            ("on the 1st", "Monday 2027-02-01 09:00"),
            ("2027-03-01 12am", "Monday 2027-03-01 00:00"),
            ("in 90 minutes", "Saturday 2027-01-02 15:35"),
            ("every tues, thurs 8:00", "Tuesday 2027-01-05 08:00"),
            ("every day", "Sunday 2027-01-03 09:00"),
            ("every hour", "Saturday 2027-01-02 15:05"),
            ("every 2 weeks", "Saturday 2027-01-16 09:00"),
            ("every 3 days at 5 pm", "Tuesday 2027-01-05 17:00"),
            ("in 1 hours", "Saturday 2027-01-02 15:05"),
        ] {
            assert_eq!(runs(text, "2027-01-02T13:05Z", 1), [format!("{first} +01:00")], "{text}");
        }
        assert_eq!(runs("friday", "2027-01-02T13:05Z", 3).len(), 1);
    }

    #[test]
    fn what_is_unclear_past_or_too_often_is_refused() {
        for (text, why) in [
            ("friday at 5", "is not a time"),
            ("", "is not a time"),
            ("every tomorrow", "is not a time"),
            ("monday 1st", "is not a time"),
            ("9:00 10:00", "is not a time"),
            ("32nd", "is not a time"),
            ("2027-03-01T17:00", "is not a time"),
            ("in 99999999 years", "is not a time"),
            ("today 8:00", "has passed"),
            ("every 5 minutes", "at most every 15"),
            ("every 1000 weeks", "at least every ten years"),
            ("every 6 hours 17:00", "is not a time"),
        ] {
            assert!(runs(text, "2027-01-02T13:05Z", 1)[0].contains(why), "{text}");
        }
    }

    #[test]
    fn a_rule_keeps_its_time_of_day_and_runs_once_when_the_clocks_change() {
        assert_eq!(
            runs("every day 2:30", "2027-03-26T12:00Z", 3),
            ["Saturday 2027-03-27 02:30 +01:00", "Sunday 2027-03-28 03:30 +02:00", "Monday 2027-03-29 02:30 +02:00"]
        );
        assert_eq!(
            runs("every day 2:30", "2027-10-30T12:00Z", 2),
            ["Sunday 2027-10-31 02:30 +02:00", "Monday 2027-11-01 02:30 +01:00"]
        );
        assert_eq!(runs("every 2 days 12:00", "2027-03-27T11:00Z", 1), ["Monday 2027-03-29 12:00 +02:00"]);
        assert_eq!(
            runs("every 31st 8:00", "2027-02-01T00:00Z", 2),
            ["Sunday 2027-02-28 08:00 +01:00", "Wednesday 2027-03-31 08:00 +02:00"]
        );
    }
}

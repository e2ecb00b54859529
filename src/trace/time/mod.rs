//! Times and durations, in the spellings that tools and people use.

mod clock;

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{Span, SpanRelativeTo, Timestamp};

use self::clock::Clock;
use super::{DateOrder, TimeUnit};
use crate::base::error::{Result, error};
use crate::base::units::Seconds;

/// Unix time, or time elapsed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Millis(pub i64);

/// From here on, a plain number is Unix time (in 1979).
const EARLIEST_UNIX: f64 = 3e8;
/// The year 2200. A later time is a misread one.
const LATEST_UNIX: f64 = 7.3e9;

impl Millis {
    pub fn from_seconds(seconds: f64) -> Option<Self> {
        (seconds.abs() <= LATEST_UNIX).then(|| Self((seconds * 1000.0).round() as i64))
    }

    pub fn whole_seconds(self) -> Seconds {
        Seconds(self.0.div_euclid(1000))
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    pub fn rfc3339(self) -> String {
        Timestamp::from_millisecond(self.0)
            .map_or_else(|_| self.seconds().to_string(), |time| time.to_string())
    }
}

impl From<Seconds> for Millis {
    fn from(seconds: Seconds) -> Self {
        Self(seconds.0 * 1000)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// A date with its zone, or Unix time.
    Instant,
    /// A date and time without a zone.
    Local,
    Elapsed,
    /// Hours and minutes without a date.
    TimeOfDay,
}

impl Spelling {
    pub fn has_clock(self) -> bool {
        matches!(self, Self::Instant | Self::Local)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unreadable {
    NotATime,
    /// Day and month could be either way round, and no order was given.
    Ambiguous,
    UnknownZone,
}

#[derive(Debug, Clone)]
pub struct TimeReader {
    pub zone: TimeZone,
    pub order: Option<DateOrder>,
    pub unit: Option<TimeUnit>,
}

type Read = Result<(Millis, Spelling), Unreadable>;

impl TimeReader {
    pub const UTC: Self = Self {
        zone: TimeZone::UTC,
        order: None,
        unit: None,
    };

    pub fn read(&self, text: &str) -> Read {
        if let Ok(number) = text.parse::<f64>() {
            return self.number(number);
        }
        if let Ok(time) = text.parse::<Timestamp>() {
            return in_range(time, Spelling::Instant);
        }
        match self.written_out(text) {
            Err(Unreadable::NotATime) => {
                let elapsed = duration(text)
                    .ok()
                    .filter(|_| !text.contains(':'))
                    .and_then(Millis::from_seconds);
                elapsed
                    .map(|time| (time, Spelling::Elapsed))
                    .ok_or(Unreadable::NotATime)
            }
            other => other,
        }
    }

    pub fn number(&self, number: f64) -> Read {
        let seconds = match self.unit {
            Some(TimeUnit::SerialDate) => {
                let local = Timestamp::from_second(((number - 25_569.0) * 86_400.0).round() as i64);
                return self
                    .local(Offset::UTC.to_datetime(local.map_err(|_| Unreadable::NotATime)?));
            }
            Some(TimeUnit::Milliseconds) => number / 1e3,
            Some(TimeUnit::Minutes) => number * 60.0,
            Some(TimeUnit::Hours) => number * 3600.0,
            Some(TimeUnit::Seconds) => number,
            None => {
                number
                    / [1e9, 1e6, 1e3]
                        .into_iter()
                        .find(|unit| number >= EARLIEST_UNIX * unit)
                        .unwrap_or(1.0)
            }
        };
        let spelling = if seconds >= EARLIEST_UNIX {
            Spelling::Instant
        } else {
            Spelling::Elapsed
        };
        Millis::from_seconds(seconds)
            .map(|time| (time, spelling))
            .ok_or(Unreadable::NotATime)
    }

    fn local(&self, time: DateTime) -> Read {
        in_range(
            self.zone
                .to_timestamp(time)
                .map_err(|_| Unreadable::NotATime)?,
            Spelling::Local,
        )
    }

    /// A date in any order, then an optional time of day and zone.
    fn written_out(&self, text: &str) -> Read {
        let start = text.find(':').map(|colon| {
            text[..colon]
                .trim_end_matches(|c: char| c.is_ascii_digit())
                .len()
        });
        let (date, clock) = start.map_or((text, "0:00"), |start| text.split_at(start));
        let clock = Clock::parse(clock).ok_or(Unreadable::NotATime)?;
        if start == Some(0) {
            return if clock.zone.is_empty() {
                Ok((clock.since_midnight, Spelling::TimeOfDay))
            } else {
                Err(Unreadable::NotATime)
            };
        }
        let midnight = self.date(date)?.at(0, 0, 0, 0);
        let local = midnight
            .checked_add(jiff::SignedDuration::from_millis(clock.since_midnight.0))
            .ok()
            .filter(|_| clock.hours <= 24.0);
        let local = local.ok_or(Unreadable::NotATime)?;
        match clock.zone.trim() {
            "" => self.local(local),
            name => in_range(
                zone(name)?
                    .to_timestamp(local)
                    .map_err(|_| Unreadable::NotATime)?,
                Spelling::Instant,
            ),
        }
    }

    fn date(&self, text: &str) -> Result<jiff::civil::Date, Unreadable> {
        const MONTHS: &str =
            "january february march april may june july august september october november december";
        const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
        let (mut numbers, mut named_month) = (Vec::new(), None);
        for word in text
            .trim_end_matches('T')
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
        {
            let among = |names: &str| {
                names
                    .split(' ')
                    .position(|name| word.len() >= 3 && name.starts_with(&word.to_lowercase()))
            };
            match word.parse::<i16>() {
                Ok(number) => numbers.push((number, word.len() == 4)),
                Err(_) if among(WEEKDAYS).is_some() || word == "at" => {}
                Err(_) => named_month = Some(among(MONTHS).ok_or(Unreadable::NotATime)? as i16 + 1),
            }
        }
        let (year, month, day) = match (named_month, &numbers[..]) {
            (Some(month), &[(year, true), (day, _)] | &[(day, false), (year, _)]) => {
                (year, month, day)
            }
            (None, &[(year, true), (month, _), (day, _)]) => (year, month, day),
            (None, &[(first, _), (second, _), (year, _)]) => match self.order {
                Some(DateOrder::DayFirst) => (year, second, first),
                Some(DateOrder::MonthFirst) => (year, first, second),
                // Dates with dots have the day first wherever they are used.
                None if text.contains('.') || first == second => (year, second, first),
                None => return Err(Unreadable::Ambiguous),
            },
            _ => return Err(Unreadable::NotATime),
        };
        let year = year
            + [2000, 1900]
                .get((year as usize + 30) / 100)
                .filter(|_| year < 100)
                .unwrap_or(&0);
        let small = |number: i16| i8::try_from(number).map_err(|_| Unreadable::NotATime);
        jiff::civil::Date::new(year, small(month)?, small(day)?).map_err(|_| Unreadable::NotATime)
    }
}

fn in_range(time: Timestamp, spelling: Spelling) -> Read {
    let millis = Millis(time.as_millisecond());
    if millis.seconds().abs() <= LATEST_UNIX {
        Ok((millis, spelling))
    } else {
        Err(Unreadable::NotATime)
    }
}

/// `Z`, `UTC`, `GMT-0400`, `+02:00` or an IANA name. Abbreviations such as CST name several zones.
fn zone(text: &str) -> Result<TimeZone, Unreadable> {
    match text
        .trim_start_matches("GMT")
        .trim_start_matches("UTC")
        .trim_end_matches("UTC")
        .trim()
    {
        "" | "Z" | "z" => Ok(TimeZone::UTC),
        name if name.starts_with(['+', '-']) || name.contains('/') => {
            jiff::fmt::temporal::DateTimeParser::new()
                .parse_time_zone(name)
                .map_err(|_| Unreadable::UnknownZone)
        }
        _ => Err(Unreadable::UnknownZone),
    }
}

/// In seconds: `90`, `15m`, `1h30m`, `14d`.
pub fn duration(text: &str) -> Result<f64> {
    let span = || {
        text.parse::<Span>()
            .ok()?
            .total((jiff::Unit::Second, SpanRelativeTo::days_are_24_hours()))
            .ok()
    };
    let seconds = text
        .parse::<f64>()
        .ok()
        .or_else(span)
        .filter(|seconds| (0.0..=LATEST_UNIX).contains(seconds));
    seconds.ok_or_else(|| error!("`{text}` is not a duration such as 90, 15m, 1h30m or 14d"))
}

/// The elapsed time that a user means by a date, a time of day (its first coming), or a duration from the start.
pub fn moment(text: &str, epoch: Option<i64>) -> Result<Seconds> {
    let examples = "write a time such as 2026-01-05T14:05:00Z or 14:05, or the time since the start, such as 900 or 2d4h";
    let (time, spelling) = TimeReader::UTC
        .read(text.trim())
        .map_err(|_| error!("`{text}` is not a time").help(examples))?;
    match (spelling, epoch) {
        (Spelling::Elapsed, _) | (Spelling::TimeOfDay, None) => Ok(time.whole_seconds()),
        (Spelling::TimeOfDay, Some(epoch)) => Ok(Seconds((time.whole_seconds().0 - epoch).rem_euclid(Seconds::DAY.0))),
        (_, Some(epoch)) => Ok(time.whole_seconds() - Seconds(epoch)),
        (_, None) => Err(error!("`{text}` is a date, and the trace has only seconds")
            .help("write the time since the start, such as 900 or 2d4h, or date the trace with trace.start")),
    }
}

/// An instant of a run for a person: its date if the trace has a clock, else the time since the start.
pub fn describe(elapsed: Seconds, epoch: Option<i64>) -> String {
    match epoch.and_then(|epoch| Timestamp::from_second(epoch + elapsed.0).ok()) {
        Some(time) => time.strftime("%Y-%m-%d %H:%M:%S").to_string(),
        None => format!(
            "{}:{:02}:{:02}",
            elapsed.0 / 3600,
            elapsed.0 / 60 % 60,
            elapsed.0 % 60
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_one_instant() {
        let reader = TimeReader {
            order: Some(DateOrder::DayFirst),
            ..TimeReader::UTC
        };
        for text in [
            "2024-03-05T16:06:00Z",
            "2024-03-05T18:06:00+02:00",
            "2024-03-05 16:06",
            "2024-03-05T16:06:00",
            "2024-03-05 16:06:00 UTC",
            "2024-03-05 17:06:00 +0100",
            "2024/03/05 16:06:00",
            "05.03.2024 16:06:00",
            "5/3/24 4:06 PM",
            "Mar 5, 2024, 4:06:00 pm",
            "05-Mar-2024 16:06",
            "Tue, 05 Mar 2024 16:06:00 GMT",
            "Tue Mar 05 2024 12:06:00 GMT-0400 (Eastern Daylight Time)",
            "1709654760",
            "1709654760000",
            "1709654760000000000",
        ] {
            assert_eq!(
                reader.read(text).map(|time| time.0),
                Ok(Millis(1_709_654_760_000)),
                "{text}"
            );
        }
    }

    #[test]
    fn doubtful_times_are_not_guessed() {
        assert_eq!(
            TimeReader::UTC.read("01/02/2024 10:00"),
            Err(Unreadable::Ambiguous)
        );
        assert_eq!(
            TimeReader::UTC.read("2024-02-01 10:00 CST"),
            Err(Unreadable::UnknownZone)
        );
        for text in [
            "2024-02-30 10:00",
            "20240305160600",
            "NaN",
            "inf",
            "10:99",
            "soon",
        ] {
            assert_eq!(
                TimeReader::UTC.read(text),
                Err(Unreadable::NotATime),
                "{text}"
            );
        }
    }

    #[test]
    fn moments_are_relative_to_the_start() {
        let epoch = Some(1_709_654_760);
        let elapsed = ["900", "1d2h", "16:07", "16:05", "2024-03-05T17:06:00Z"]
            .map(|text| moment(text, epoch).unwrap().0);
        assert_eq!(elapsed, [900, 93_600, 60, 86_340, 3600]);
    }
}

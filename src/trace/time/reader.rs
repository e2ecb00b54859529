//! Reads one time, in any of the spellings that tools and people use.

use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::clock::Clock;
use super::{LATEST_UNIX, Millis, Unreadable, date, duration, utc};
use crate::trace::{DateOrder, TimeUnit};

/// From here on, a plain number is Unix time (in 1979).
const EARLIEST_UNIX: f64 = 3e8;
/// 1 January 1970 as a spreadsheet's serial date.
pub const SERIAL_DATE_OF_1970: f64 = 25_569.0;

/// How a time was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    /// A date with its zone, or Unix time.
    Instant,
    /// A date and time without a zone.
    Local,
    /// The time since the start.
    Elapsed,
    /// Hours and minutes without a date.
    TimeOfDay,
}

impl Spelling {
    /// Whether the time falls on a date.
    pub fn has_clock(self) -> bool {
        matches!(self, Self::Instant | Self::Local)
    }
}

/// Reads times, with what is known of the parts that a time may leave open.
#[derive(Debug, Clone)]
pub struct TimeReader {
    /// The zone of a time that states none.
    pub zone: TimeZone,
    pub order: Option<DateOrder>,
    /// What a plain number counts.
    pub unit: Option<TimeUnit>,
}

pub type ReadResult = Result<(Millis, Spelling), Unreadable>;

impl TimeReader {
    pub const UTC: Self = Self {
        zone: TimeZone::UTC,
        order: None,
        unit: None,
    };

    /// Reads a number, a date, a time of day or a duration.
    pub fn read(&self, text: &str) -> ReadResult {
        if let Some(time) = utc::parse(text) {
            return in_range(time, Spelling::Instant);
        }
        if let Ok(number) = text.parse::<f64>() {
            return self.number(number);
        }
        if let Ok(time) = text.parse::<Timestamp>() {
            return in_range(time, Spelling::Instant);
        }
        match self.date_and_clock(text) {
            // With a colon it is a mistaken time of day, such as 10:99, and no duration.
            Err(Unreadable::NotATime) if !text.contains(':') => {
                let elapsed = duration(text).ok().and_then(Millis::from_seconds);
                Ok((elapsed.ok_or(Unreadable::NotATime)?, Spelling::Elapsed))
            }
            result => result,
        }
    }

    /// Reads a plain number: Unix time if it is large enough, and otherwise the time elapsed.
    pub fn number(&self, number: f64) -> ReadResult {
        let seconds = match self.unit {
            Some(TimeUnit::SerialDate) => return self.serial_date(number),
            Some(TimeUnit::CompactDate) => return self.compact_date(number),
            Some(TimeUnit::Milliseconds) => number / 1e3,
            Some(TimeUnit::Seconds) => number,
            Some(TimeUnit::Minutes) => number * 60.0,
            Some(TimeUnit::Hours) => number * 3600.0,
            None => number / units_per_second(number),
        };
        let spelling = if seconds >= EARLIEST_UNIX {
            Spelling::Instant
        } else {
            Spelling::Elapsed
        };
        let time = Millis::from_seconds(seconds).ok_or(Unreadable::NotATime)?;
        Ok((time, spelling))
    }

    fn compact_date(&self, digits: f64) -> ReadResult {
        let local = date::parse_compact(&digits.to_string()).ok_or(Unreadable::NotATime)?;
        in_zone(local, &self.zone, Spelling::Local)
    }

    fn serial_date(&self, days: f64) -> ReadResult {
        let seconds = ((days - SERIAL_DATE_OF_1970) * 86_400.0).round() as i64;
        let as_if_utc = Timestamp::from_second(seconds).map_err(|_| Unreadable::NotATime)?;
        in_zone(
            Offset::UTC.to_datetime(as_if_utc),
            &self.zone,
            Spelling::Local,
        )
    }

    /// Reads a date, a time of day, or a date with a time of day and perhaps a zone.
    fn date_and_clock(&self, text: &str) -> ReadResult {
        let (date, clock) = match text.split_once(':') {
            Some((to_hours, _)) => {
                let date = to_hours.trim_end_matches(|c: char| c.is_ascii_digit());
                text.split_at(date.len())
            }
            None => (text, "0:00"),
        };
        let clock = Clock::parse(clock).ok_or(Unreadable::NotATime)?;
        if date.is_empty() && !text.is_empty() && clock.zone.is_empty() {
            return Ok((clock.since_midnight, Spelling::TimeOfDay));
        }
        let midnight = date::parse(date, self.order)?.at(0, 0, 0, 0);
        if clock.hours > 24.0 {
            return Err(Unreadable::NotATime);
        }
        let local = midnight
            .checked_add(SignedDuration::from_millis(clock.since_midnight.0))
            .map_err(|_| Unreadable::NotATime)?;
        match clock.zone.trim() {
            "" => in_zone(local, &self.zone, Spelling::Local),
            name => in_zone(local, &parse_zone(name)?, Spelling::Instant),
        }
    }
}

/// Tells Unix time in nanoseconds, microseconds or milliseconds from seconds by its size.
fn units_per_second(number: f64) -> f64 {
    [1e9, 1e6, 1e3]
        .into_iter()
        .find(|per_second| number >= EARLIEST_UNIX * per_second)
        .unwrap_or(1.0)
}

fn in_zone(local: DateTime, zone: &TimeZone, spelling: Spelling) -> ReadResult {
    let time = zone.to_timestamp(local).map_err(|_| Unreadable::NotATime)?;
    in_range(time, spelling)
}

fn in_range(time: Timestamp, spelling: Spelling) -> ReadResult {
    let millis = Millis(time.as_millisecond());
    if millis.seconds().abs() <= LATEST_UNIX {
        Ok((millis, spelling))
    } else {
        Err(Unreadable::NotATime)
    }
}

/// Reads `Z`, `UTC`, `GMT-0400`, `+02:00` or an IANA name.
/// An abbreviation such as CST is refused, since it names several zones.
fn parse_zone(text: &str) -> Result<TimeZone, Unreadable> {
    let name = text
        .trim_start_matches("GMT")
        .trim_start_matches("UTC")
        .trim_end_matches("UTC")
        .trim();
    if matches!(name, "" | "Z" | "z") {
        return Ok(TimeZone::UTC);
    }
    if !name.starts_with(['+', '-']) && !name.contains('/') {
        return Err(Unreadable::UnknownZone);
    }
    DateTimeParser::new()
        .parse_time_zone(name)
        .map_err(|_| Unreadable::UnknownZone)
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
                reader.read(text).map(|(time, _)| time),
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
}

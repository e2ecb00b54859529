//! Times and durations, in the spellings that tools and people use.

mod clock;
mod date;
mod fold;
mod reader;
mod unreadable;
mod utc;

use jiff::{Span, SpanRelativeTo, Timestamp};

pub(super) use self::fold::unfold;
pub(super) use self::reader::{ReadResult, SERIAL_DATE_OF_1970};
pub use self::reader::{Spelling, TimeReader};
pub use self::unreadable::Unreadable;
use crate::base::error::{Result, error};
use crate::base::units::Seconds;

/// Unix time, or time elapsed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Millis(pub i64);

/// The year 2200. A later time is a misread one.
const LATEST_UNIX: f64 = 7.3e9;

impl Millis {
    /// None if the time is NaN, or too far off to be meant.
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

/// Reads a duration such as `90`, `15m`, `1h30m` or `14d`, in seconds.
pub fn duration(text: &str) -> Result<f64> {
    let seconds = text.parse().ok().or_else(|| span_in_seconds(text));
    seconds
        .filter(|seconds| (0.0..=LATEST_UNIX).contains(seconds))
        .ok_or_else(|| error!("`{text}` is not a duration such as 90, 15m, 1h30m or 14d"))
}

fn span_in_seconds(text: &str) -> Option<f64> {
    let span: Span = text.parse().ok()?;
    span.total((jiff::Unit::Second, SpanRelativeTo::days_are_24_hours()))
        .ok()
}

/// The time since the start of a trace that a user means by a date, a time of day or a duration.
///
/// `epoch` is the Unix time of the start, if the trace has dates. A time of day means the first
/// time that the clock shows it.
pub fn moment(text: &str, epoch: Option<i64>) -> Result<Seconds> {
    let Ok((time, spelling)) = TimeReader::UTC.read(text.trim()) else {
        return Err(error!("`{text}` is not a time").help(
            "write a time such as 2026-01-05T14:05:00Z or 14:05, \
             or the time since the start, such as 900 or 2d4h",
        ));
    };
    let time = time.whole_seconds();
    match (spelling, epoch) {
        (Spelling::Elapsed, _) | (Spelling::TimeOfDay, None) => Ok(time),
        (Spelling::TimeOfDay, Some(epoch)) => {
            Ok(Seconds((time.0 - epoch).rem_euclid(Seconds::DAY.0)))
        }
        (Spelling::Instant | Spelling::Local, Some(epoch)) => Ok(time - Seconds(epoch)),
        (Spelling::Instant | Spelling::Local, None) => {
            let error = error!("`{text}` is a date, and the trace has only seconds");
            Err(error.help(
                "write the time since the start, such as 900 or 2d4h, \
                 or date the trace with trace.start",
            ))
        }
    }
}

/// The same for a trace that ends at `end`, where a time of day that comes on several days is an error.
pub fn unambiguous_moment(text: &str, epoch: Option<i64>, end: Seconds) -> Result<Seconds> {
    let first = moment(text, epoch)?;
    let is_time_of_day = matches!(
        TimeReader::UTC.read(text.trim()),
        Ok((_, Spelling::TimeOfDay))
    );
    if !is_time_of_day || first >= Seconds::DAY || first + Seconds::DAY > end {
        return Ok(first);
    }
    let days = (end - first).0 / Seconds::DAY.0 + 1;
    let help = match epoch {
        Some(epoch) => {
            let example = Millis::from(first + Seconds(epoch)).rfc3339();
            format!("add the date, as in {example} for the first")
        }
        None => format!(
            "the trace has no dates, so write the time since its start, as in {first}s for the \
             first day and 1d{first}s for the second, or date it with trace.start"
        ),
    };
    Err(error!("`{text}` comes on {days} days of the trace").help(help))
}

/// An instant of a run as a person reads it: its date if the trace has a clock, and otherwise
/// the time since the start.
pub fn describe(elapsed: Seconds, epoch: Option<i64>) -> String {
    if let Some(epoch) = epoch
        && let Ok(time) = Timestamp::from_second(epoch + elapsed.0)
    {
        return time.strftime("%Y-%m-%d %H:%M:%S").to_string();
    }
    let hours = elapsed.0 / 3600;
    let minutes = elapsed.0 / 60 % 60;
    let seconds = elapsed.0 % 60;
    format!("{hours}:{minutes:02}:{seconds:02}")
}

/// Whether a Unix time is on a Saturday or a Sunday, in UTC.
pub fn is_weekend(unix_seconds: i64) -> bool {
    // Day 0 was a Thursday.
    matches!(unix_seconds.div_euclid(Seconds::DAY.0).rem_euclid(7), 2 | 3)
}

/// A Unix time, as a date and a time of day.
pub fn describe_date(unix_time: Seconds) -> String {
    describe(Seconds::ZERO, Some(unix_time.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn moments_are_relative_to_the_start() {
        let epoch = Some(1_709_654_760);
        let elapsed = ["900", "1d2h", "16:07", "16:05", "2024-03-05T17:06:00Z"]
            .map(|text| moment(text, epoch).unwrap().0);
        assert_eq!(elapsed, [900, 93_600, 60, 86_340, 3600]);
    }
}

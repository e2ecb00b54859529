//! A time of day on some days of the week, such as `weekday 10:00`.

use std::str::FromStr;

use jiff::civil::{Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};

use crate::base::error::{Error, Result, error};
use crate::base::units::Seconds;
use crate::trace::time::{Spelling, TimeReader};

const DAY_NAMES: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Recurrence {
    /// From Monday to Sunday.
    days: [bool; 7],
    time: Time,
}

impl FromStr for Recurrence {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text).ok_or_else(|| {
            error!("`{text}` is not some days and a time of day").help(
                "write `day 03:00`, `weekday 10:00`, `weekend 08:00`, `Tue,Thu 14:00` or \
                 `Mon-Thu 09:30`, and give a zone as `timezone`",
            )
        })
    }
}

impl Recurrence {
    pub fn daily(time_of_day: &str) -> Result<Self> {
        let time = parse_time(time_of_day)
            .ok_or_else(|| error!("`{time_of_day}` is not a time of day"))?;
        Ok(Self {
            days: [true; 7],
            time,
        })
    }

    /// Its moments from the Unix time `start` on, as the time since then.
    ///
    /// When the clocks change, a time that is skipped comes as much later as they jump, and one that
    /// is shown twice counts the first time.
    pub fn after(self, start: i64, zone: TimeZone) -> impl Iterator<Item = Seconds> {
        let first_day = Timestamp::from_second(start).map(|start| zone.to_datetime(start).date());
        let days = first_day.into_iter().flat_map(|day| day.series(1.day()));
        days.filter(move |day| self.falls_on(day.weekday()))
            .filter_map(move |day| zone.to_timestamp(day.to_datetime(self.time)).ok())
            .map(move |moment| Seconds(moment.as_second() - start))
            .filter(|&elapsed| elapsed >= Seconds::ZERO)
    }

    fn falls_on(self, day: Weekday) -> bool {
        self.days[day.to_monday_zero_offset() as usize]
    }
}

fn parse(text: &str) -> Option<Recurrence> {
    let (names, clock) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let mut days = [false; 7];
    for word in names.to_lowercase().split([',', ' ']) {
        if matches!(word, "" | "at" | "and") {
            continue;
        }
        let (first, last) = span_of_days(word)?;
        // A span such as Sat-Mon runs over the end of the week.
        for offset in 0..=(last + 7 - first) % 7 {
            days[(first + offset) % 7] = true;
        }
    }
    let time = parse_time(clock)?;
    days.contains(&true).then_some(Recurrence { days, time })
}

/// The first and the last day that a word stands for, counted from Monday.
fn span_of_days(word: &str) -> Option<(usize, usize)> {
    match word.strip_suffix('s').unwrap_or(word) {
        "day" | "daily" => Some((0, 6)),
        "weekday" => Some((0, 4)),
        "weekend" => Some((5, 6)),
        singular => {
            let (first, last) = singular.split_once('-').unwrap_or((singular, singular));
            day_named(first).zip(day_named(last))
        }
    }
}

/// A day goes by its first three letters or more.
fn day_named(word: &str) -> Option<usize> {
    let is_meant = |name: &&str| word.len() >= 3 && name.starts_with(word);
    DAY_NAMES.iter().position(is_meant)
}

fn parse_time(text: &str) -> Option<Time> {
    let Ok((since_midnight, Spelling::TimeOfDay)) = TimeReader::UTC.read(text.trim()) else {
        return None;
    };
    let since_midnight = SignedDuration::from_secs(since_midnight.whole_seconds().0);
    Time::midnight().checked_add(since_midnight).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first three moments after `start`, in hours.
    fn hours(text: &str, start: &str, zone: &str) -> Vec<i64> {
        let start = start.parse::<Timestamp>().unwrap().as_second();
        let recurrence: Recurrence = text.parse().unwrap();
        let times = recurrence.after(start, TimeZone::get(zone).unwrap());
        times.take(3).map(|time| time.0 / 3600).collect()
    }

    #[test]
    fn days_are_named_singly_in_lists_and_in_spans() {
        let thursday_noon = "2026-01-08T12:00:00Z";
        for (text, expected) in [
            ("day 12:00", [0, 24, 48]),
            ("weekday 10:00", [22, 94, 118]),
            ("weekends at 1:00 PM", [49, 73, 217]),
            ("Tue, Thu 14:00", [2, 122, 170]),
            ("Sun-Mon 00:00", [60, 84, 228]),
        ] {
            assert_eq!(hours(text, thursday_noon, "UTC"), expected, "{text}");
        }
    }

    #[test]
    fn a_local_time_follows_the_clocks() {
        let before_summer_time = "2026-03-28T00:00:00Z";
        let berlin = |text| hours(text, before_summer_time, "Europe/Berlin");
        assert_eq!(berlin("day 10:00"), [9, 32, 56]);
        assert_eq!(berlin("day 02:00"), [1, 25, 48]);
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "10:00",
            "day",
            "day 24:00",
            "day 10",
            "Tu 10:00",
            "day 10:00 CET",
        ] {
            assert!(text.parse::<Recurrence>().is_err(), "{text}");
        }
    }
}

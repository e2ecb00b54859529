//! Columns of times that read well in more than one way: compact dates, and two-digit years.

use csv::StringRecord;

use super::dialect::Dialect;
use crate::base::error::{Result, error};
use crate::note::Note;
use crate::trace::time::{Millis, TimeReader, Unreadable};
use crate::trace::{DateOrder, TimeUnit};

/// A day that is taken for the year stretches a table by at least this much.
const MOST_OF_A_YEAR: Millis = Millis(300 * 86_400_000);
/// A compact date with more digits than this is too large to be Unix time in seconds.
const UNIX_DIGITS: usize = 10;

/// The times of a table, as one order of the date reads them.
struct Reading {
    reader: TimeReader,
    rows: usize,
    first: Millis,
    last: Millis,
}

impl Reading {
    fn new(order: DateOrder) -> Self {
        Self {
            reader: TimeReader {
                order: Some(order),
                ..TimeReader::UTC
            },
            rows: 0,
            first: Millis(i64::MAX),
            last: Millis(i64::MIN),
        }
    }

    fn add(&mut self, text: &str) {
        if let Ok((time, _)) = self.reader.read(text) {
            self.rows += 1;
            self.first = self.first.min(time);
            self.last = self.last.max(time);
        }
    }

    fn length(&self) -> i64 {
        self.last.0.saturating_sub(self.first.0)
    }

    fn is_likelier_than(&self, other: &Self) -> bool {
        self.rows > other.rows
            || (self.rows == other.rows && self.length() + MOST_OF_A_YEAR.0 < other.length())
    }
}

impl Dialect<'_> {
    /// Reads `202601050000` as a date, and refuses `2026010500`, which is also a count of seconds.
    pub(super) fn settle_compact_dates(&mut self) -> Result<()> {
        let compact = TimeReader {
            unit: Some(TimeUnit::CompactDate),
            ..TimeReader::UTC
        };
        let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let row = &self.layout.sample[0];
        let text = self.time_text(row);
        if !is_number(&text) {
            return Ok(());
        }
        let Ok((date, _)) = compact.read(&text) else {
            return Ok(());
        };
        let is_no_date = |row: &StringRecord| {
            let text = self.time_text(row);
            !text.is_empty() && is_number(&text) && compact.read(&text).is_err()
        };
        if text.len() > UNIX_DIGITS {
            self.times.unit = compact.unit;
            return Ok(());
        }
        if self.layout.sample.iter().any(is_no_date) {
            return Ok(());
        }
        let error = error!(
            "`{text}` could be the date {} or a number of seconds",
            date.rfc3339()
        );
        let help = "pass --time-unit compact-date, or --time-unit seconds (trace.format.timeUnit)";
        Err(self.blame(row, error.help(help)))
    }

    /// Decides whether `26-01-05` has its year first, by how the whole table reads in each order.
    pub(super) fn settle_short_years(&mut self) -> Result<()> {
        let row = &self.layout.sample[0];
        let text = self.time_text(row);
        let mut year_first = Reading::new(DateOrder::YearFirst);
        let mut year_last = [DateOrder::DayFirst, DateOrder::MonthFirst].map(Reading::new);
        let as_year_first = year_first.reader.read(&text);
        let as_day_first = year_last[0].reader.read(&text);
        let has_month_name = text
            .split(':')
            .next()
            .is_some_and(|date| date.matches(char::is_alphabetic).count() > 1);
        let is_settled = as_year_first == as_day_first
            && TimeReader::UTC.read(&text) != Err(Unreadable::Ambiguous);
        if as_year_first.is_err() || is_settled || has_month_name {
            return Ok(());
        }
        self.layout.for_each_row(|row| {
            let text = self.time_text(row);
            for reading in year_last.iter_mut().chain([&mut year_first]) {
                reading.add(&text);
            }
            Ok(())
        })?;
        if year_last
            .iter()
            .all(|other| year_first.is_likelier_than(other))
        {
            self.times.order = Some(DateOrder::YearFirst);
            return Ok(());
        }
        if year_last
            .iter()
            .any(|other| other.is_likelier_than(&year_first))
        {
            return Ok(());
        }
        // With slashes or dots the year is nearly always last. With dashes it is as often first.
        if text
            .split([' ', 'T'])
            .next()
            .is_some_and(|date| date.contains('-'))
        {
            let error =
                error!("`{text}` could have the year first or last, and no other row tells");
            let help = "pass --date-order year-first, day-first or month-first \
                        (trace.format.dateOrder)";
            return Err(self.blame(row, error.help(help)));
        }
        let sentence =
            format!("`{text}` could have the year first or last, and is read with it last.");
        let fix = "Settle it with --date-order year-first, day-first or month-first.";
        self.notes
            .warn(Note::new("assumed-year-last", sentence).with_fix(fix));
        Ok(())
    }
}

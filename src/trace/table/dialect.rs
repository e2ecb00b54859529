//! How one table writes its times and numbers, settled by evidence from all of it, or by a flag.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use csv::StringRecord;
use jiff::tz::TimeZone;

use super::cell::{self, Cell, Evidence};
use super::layout::Layout;
use super::row::{clean, text_at};
use crate::base::error::{Error, ErrorKind, Place, Result, error};
use crate::base::words::excerpt;
use crate::note::{Note, Notes};
use crate::trace::time::{
    Millis, ReadResult, SERIAL_DATE_OF_1970, Spelling, TimeReader, Unreadable, unfold,
};
use crate::trace::{DateOrder, Decimal, Format, Series, TimeUnit};

/// What a spreadsheet's row of totals begins with.
const SUMMARY_LABELS: [&str; 9] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "average",
    "avg",
    "mean",
    "max",
    "min",
];
/// The serial dates of the years 1970 to 2099.
const LIKELY_SERIAL_DATES: Range<f64> = SERIAL_DATE_OF_1970..73_051.0;

pub struct Dialect<'a> {
    pub layout: &'a Layout<'a>,
    file: &'a str,
    pub decimal: Decimal,
    pub(super) times: TimeReader,
    /// The user gave the zone, or has been told that UTC is assumed.
    is_zone_settled: bool,
    first_spelling: Option<Spelling>,
    previous_time: Millis,
    pub notes: Notes,
}

impl<'a> Dialect<'a> {
    pub fn new(layout: &'a Layout<'a>, file: &'a str, format: &Format) -> Result<Self> {
        let zone = match &format.timezone {
            None => TimeZone::UTC,
            Some(name) => TimeZone::get(name).map_err(|_| {
                error!("`{name}` is not an IANA time zone, such as Europe/Berlin")
                    .of_kind(ErrorKind::Setting)
            })?,
        };
        let mut dialect = Self {
            layout,
            file,
            decimal: format.decimal.unwrap_or(Decimal::Point),
            times: TimeReader {
                zone,
                order: format.date_order,
                unit: format.time_unit.or(layout.time_unit),
            },
            is_zone_settled: format.timezone.is_some(),
            first_spelling: None,
            previous_time: Millis(i64::MIN),
            notes: Notes::default(),
        };
        dialect.refuse_serial_dates()?;
        if format.time_unit.is_none() && layout.time_unit != Some(TimeUnit::Milliseconds) {
            dialect.settle_compact_dates()?;
        }
        if format.date_order.is_none() {
            dialect.settle_short_years()?;
        }
        Ok(dialect)
    }

    /// Places an error at the line of a row.
    pub fn blame(&self, row: &StringRecord, error: Error) -> Error {
        let place = Place::line(self.file, self.layout.line_of(row));
        error.at(place).of_kind(ErrorKind::Trace)
    }

    /// Whether the times that were read are dates.
    pub fn has_clock(&self) -> bool {
        self.first_spelling.is_some_and(Spelling::has_clock)
    }

    /// Puts local times in the hour that the clocks repeat where they belong.
    pub fn unfold(&mut self, series: &mut [Series]) {
        if self.first_spelling != Some(Spelling::Local) || self.times.zone == TimeZone::UTC {
            return;
        }
        for columns in series.chunk_by_mut(|a, b| Arc::ptr_eq(&a.times, &b.times)) {
            let mut times = columns[0].times.to_vec();
            if let Some(hour) = unfold(&mut times, &self.times.zone) {
                let sentence = format!(
                    "The clocks repeat the hour from {}, and the order of the rows does not tell \
                     its two passes apart, so all are put in the first.",
                    hour.rfc3339()
                );
                let fix = "Export the times in UTC.";
                self.notes
                    .warn(Note::new("repeated-hour", sentence).with_fix(fix));
            }
            let times = Arc::new(times);
            for column in columns {
                column.times = Arc::clone(&times);
            }
        }
    }

    pub fn note_request_rows(&mut self) {
        let sentence = format!(
            "Each row of {} is a request, so rows are counted and columns are summed by the \
             second (--rows).",
            self.file
        );
        self.notes.assume(Note::new("rows-are-requests", sentence));
    }

    /// Reads on to the first row with a number in these columns that shows the decimal mark.
    pub fn find_decimal(&mut self, columns: &[usize]) -> Result<()> {
        let mut first_doubt = None;
        let shown = self.layout.find_in_rows(|row| {
            let mut shown = None;
            for &column in columns {
                let text = text_at(row, column);
                match cell::evidence(text) {
                    Evidence::None => {}
                    Evidence::Shows(decimal) => shown = Some(decimal),
                    // Only between semicolons is a point likely to be a mark between thousands.
                    Evidence::Doubtful(Decimal::Point) if self.layout.delimiter != b';' => {}
                    Evidence::Doubtful(_) => {
                        first_doubt.get_or_insert_with(|| (row.clone(), text.to_owned()));
                    }
                }
            }
            shown
        })?;
        if let (None, Some((row, text))) = (shown, first_doubt) {
            let error = error!(
                "`{text}` could have a decimal mark or a mark between thousands, \
                 and no other cell tells"
            );
            let help = "name the decimal mark with --decimal point or --decimal comma \
                        (trace.format.decimal)";
            return Err(self.blame(&row, error.help(help)));
        }
        self.decimal = shown.unwrap_or(Decimal::Point);
        Ok(())
    }

    /// The time of the next row. None if the row is not a sample: the header again, or a total.
    #[inline]
    pub fn time(&mut self, row: &StringRecord) -> Result<Option<Millis>> {
        let text = self.time_text(row);
        let mut result = self.times.read(&text);
        if result == Err(Unreadable::Ambiguous) {
            self.times.order = Some(self.find_date_order(row)?);
            result = self.times.read(&text);
        }
        if result == Err(Unreadable::NotATime) {
            result = self.read_number_with_marks(&text);
        }
        let (time, spelling) = match result {
            Ok(read) => read,
            Err(_) if self.pass_over(row) => return Ok(None),
            Err(reason) => return Err(self.blame(row, unreadable_time(&text, reason))),
        };

        let first_spelling = *self.first_spelling.get_or_insert(spelling);
        if first_spelling.has_clock() != spelling.has_clock() {
            let error =
                error!("`{text}` and the first row's time are not both dates, or both seconds");
            return Err(self.blame(row, error));
        }
        if spelling == Spelling::TimeOfDay && time < self.previous_time {
            let error = error!("`{text}` is earlier than the row before, and has no date");
            return Err(self.blame(row, error.help("add the dates")));
        }
        if spelling == Spelling::Local && !self.is_zone_settled {
            let sentence = "Times without a zone are UTC (--timezone).";
            self.notes.assume(Note::new("assumed-utc", sentence));
            self.is_zone_settled = true;
        }
        self.previous_time = time;
        Ok(Some(time))
    }

    #[inline]
    pub(super) fn time_text<'r>(&self, row: &'r StringRecord) -> Cow<'r, str> {
        let time = text_at(row, self.layout.time_column);
        match self.layout.clock_column {
            None => time.into(),
            Some(column) => format!("{time} {}", text_at(row, column)).into(),
        }
    }

    /// Reads a time such as `1,5` or `1 200`, but none with a unit.
    fn read_number_with_marks(&self, text: &str) -> ReadResult {
        match cell::read(text, self.decimal) {
            Cell::Number(number) if !text.contains(char::is_alphabetic) => {
                self.times.number(number)
            }
            _ => Err(Unreadable::NotATime),
        }
    }

    /// Whether a row without a time can be left out: a total, which is noted, or the header again.
    fn pass_over(&mut self, row: &StringRecord) -> bool {
        let first_text = row.iter().map(clean).find(|text| !text.is_empty());
        let label = first_text.unwrap_or_default().trim_end_matches(':');
        if SUMMARY_LABELS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(label))
        {
            let sentence = format!("The `{label}` row of {} is not a sample.", self.file);
            self.notes.assume(Note::new("summary-row", sentence));
            return true;
        }
        row.iter().map(clean).eq(&self.layout.names)
    }

    /// Reads on to the first date that is valid in only one order.
    fn find_date_order(&self, doubtful: &StringRecord) -> Result<DateOrder> {
        let reader_for = |order| TimeReader {
            order: Some(order),
            ..self.times.clone()
        };
        let day_first = reader_for(DateOrder::DayFirst);
        let month_first = reader_for(DateOrder::MonthFirst);
        let found = self.layout.find_in_rows(|row| {
            let text = self.time_text(row);
            match (day_first.read(&text), month_first.read(&text)) {
                (Ok(_), Err(_)) => Some(DateOrder::DayFirst),
                (Err(_), Ok(_)) => Some(DateOrder::MonthFirst),
                _ => None,
            }
        })?;
        found.ok_or_else(|| {
            let text = self.time_text(doubtful);
            let error =
                error!("`{text}` could have the day or the month first, and no other row tells");
            let help = "pass --date-order day-first or --date-order month-first \
                        (trace.format.dateOrder)";
            self.blame(doubtful, error.help(help))
        })
    }

    /// Read as seconds, a spreadsheet's dates would squeeze a day into one second.
    fn refuse_serial_dates(&self) -> Result<()> {
        if self.times.unit.is_some() || !self.looks_like_serial_dates() {
            return Ok(());
        }
        let row = &self.layout.sample[0];
        let text = self.time_text(row);
        let error = error!("`{text}` looks like a spreadsheet's serial date")
            .help("pass --time-unit serial-date, or --time-unit seconds (trace.format.timeUnit)");
        Err(self.blame(row, error))
    }

    fn looks_like_serial_dates(&self) -> bool {
        let mut days: Vec<f64> = Vec::new();
        for row in &self.layout.sample {
            match self.time_text(row).replace(',', ".").parse() {
                Ok(day) if LIKELY_SERIAL_DATES.contains(&day) => days.push(day),
                _ => return false,
            }
        }
        let steps_are_small = days.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 1.0);
        steps_are_small && days.iter().any(|day| day.fract() != 0.0)
    }
}

fn unreadable_time(text: &str, reason: Unreadable) -> Error {
    match reason {
        Unreadable::UnknownZone => error!("`{text}` names a zone that could be several")
            .help("remove the name and pass --timezone"),
        Unreadable::NotATime | Unreadable::Ambiguous => {
            error!("`{}` is not a time", excerpt(text, 60))
                .help("write seconds, or a date such as 2026-01-05T14:05:00Z")
        }
    }
}

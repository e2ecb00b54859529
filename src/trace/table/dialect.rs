//! How one table writes its times and numbers, settled by evidence from all of it, or by a flag.

use std::borrow::Cow;

use csv::StringRecord;
use jiff::tz::TimeZone;

use super::cell::{self, Cell, Evidence};
use super::layout::{Layout, clean};
use crate::base::error::{Error, Place, Result, error};
use crate::base::words::excerpt;
use crate::note::Notes;
use crate::trace::time::{Millis, Spelling, TimeReader, Unreadable};
use crate::trace::{DateOrder, Decimal, Format};

pub struct Dialect<'a> {
    pub layout: &'a Layout<'a>,
    file: &'a str,
    pub decimal: Decimal,
    times: TimeReader,
    states_zone: bool,
    first: Option<Spelling>,
    last: Millis,
    pub notes: Notes,
}

impl<'a> Dialect<'a> {
    pub fn new(layout: &'a Layout<'a>, file: &'a str, format: &Format) -> Result<Self> {
        let zone = format.timezone.as_deref().map(|name| {
            TimeZone::get(name)
                .map_err(|_| error!("`{name}` is not an IANA time zone, such as Europe/Berlin"))
        });
        let zone = zone.transpose()?;
        let dialect = Self {
            layout,
            file,
            decimal: format.decimal.unwrap_or(Decimal::Point),
            states_zone: zone.is_some(),
            times: TimeReader {
                zone: zone.unwrap_or(TimeZone::UTC),
                order: format.date_order,
                unit: format.time_unit.or(layout.time_unit),
            },
            first: None,
            last: Millis(i64::MIN),
            notes: Notes::default(),
        };
        dialect.refuse_serial_dates()?;
        Ok(dialect)
    }

    pub fn blame(&self, row: &StringRecord, error: Error) -> Error {
        error.at(Place::line(self.file, self.layout.line_of(row)))
    }

    pub fn has_clock(&self) -> bool {
        self.first.is_some_and(Spelling::has_clock)
    }

    /// Reads on to the first number in these columns that shows the decimal mark.
    pub fn find_decimal(&mut self, columns: &[usize]) -> Result<()> {
        let (mut shown, mut doubt) = (None, None);
        self.layout.visit_rows(|row| {
            for text in columns
                .iter()
                .filter_map(|&column| row.get(column))
                .map(clean)
            {
                match cell::evidence(text) {
                    Evidence::Shows(decimal) => shown = Some(decimal),
                    // Where a comma parts the cells, a point is the decimal mark unless something shows otherwise.
                    Evidence::Doubtful(Decimal::Point) if self.layout.delimiter != b';' => {}
                    Evidence::Doubtful(_) if doubt.is_none() => {
                        doubt = Some((row.clone(), text.to_owned()))
                    }
                    _ => {}
                }
            }
            Ok(shown.is_none())
        })?;
        if let (None, Some((row, text))) = (shown, doubt) {
            let error = error!(
                "`{text}` could have a decimal mark or a mark between thousands, and no other cell tells"
            );
            return Err(self.blame(
                &row,
                error.help("name the decimal mark with --decimal point or --decimal comma (trace.format.decimal)"),
            ));
        }
        self.decimal = shown.unwrap_or(Decimal::Point);
        Ok(())
    }

    /// None for a row that is no sample: the header again, or a total.
    #[inline]
    pub fn time(&mut self, row: &StringRecord) -> Result<Option<Millis>> {
        let text = self.time_text(row);
        let mut read = self.times.read(&text);
        if read == Err(Unreadable::Ambiguous) {
            self.times.order = Some(self.find_date_order(row)?);
            read = self.times.read(&text);
        }
        if read == Err(Unreadable::NotATime)
            && let Cell::Number(number) = cell::read(&text, self.decimal)
            && !text.contains(char::is_alphabetic)
        {
            read = self.times.number(number);
        }
        let Ok((time, spelling)) = read else {
            return self.without_time(row, &text, read == Err(Unreadable::UnknownZone));
        };
        let first = *self.first.get_or_insert(spelling);
        if first.has_clock() != spelling.has_clock() {
            return Err(self.blame(
                row,
                error!("`{text}` and the first row's time are not both dates, or both seconds"),
            ));
        }
        if spelling == Spelling::TimeOfDay && time < self.last {
            return Err(self.blame(
                row,
                error!("`{text}` is earlier than the row before, and has no date")
                    .help("add the dates"),
            ));
        }
        if spelling == Spelling::Local && !std::mem::replace(&mut self.states_zone, true) {
            self.notes
                .assume("Times without a zone are UTC (--timezone).");
        }
        self.last = time;
        Ok(Some(time))
    }

    #[inline]
    fn time_text<'r>(&self, row: &'r StringRecord) -> Cow<'r, str> {
        let text = |column| clean(row.get(column).unwrap_or_default());
        match self.layout.clock_column {
            None => text(self.layout.time_column).into(),
            Some(clock) => format!("{} {}", text(self.layout.time_column), text(clock)).into(),
        }
    }

    fn without_time(
        &mut self,
        row: &StringRecord,
        text: &str,
        has_unknown_zone: bool,
    ) -> Result<Option<Millis>> {
        const SUMMARIES: [&str; 9] = [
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
        let label = row
            .iter()
            .map(clean)
            .find(|own| !own.is_empty())
            .unwrap_or_default()
            .trim_end_matches(':');
        if SUMMARIES
            .iter()
            .any(|word| word.eq_ignore_ascii_case(label))
        {
            self.notes.assume(format!(
                "The `{label}` row of {} is not a sample.",
                self.file
            ));
            return Ok(None);
        }
        if row.iter().map(clean).eq(&self.layout.names) {
            return Ok(None);
        }
        let error = match has_unknown_zone {
            true => error!("`{text}` names a zone that could be several")
                .help("remove the name and pass --timezone"),
            false => error!("`{}` is not a time", excerpt(text, 60))
                .help("write seconds, or a date such as 2026-01-05T14:05:00Z"),
        };
        Err(self.blame(row, error))
    }

    fn find_date_order(&self, doubtful: &StringRecord) -> Result<DateOrder> {
        let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
        let readers = orders.map(|order| TimeReader {
            order: Some(order),
            ..self.times.clone()
        });
        let mut found = None;
        self.layout.visit_rows(|row| {
            let [day_first, month_first] = readers
                .each_ref()
                .map(|reader| reader.read(&self.time_text(row)).is_ok());
            found = (day_first != month_first).then_some(orders[usize::from(month_first)]);
            Ok(found.is_none())
        })?;
        found.ok_or_else(|| {
            let error =
                error!("`{}` could have the day or the month first, and no other row tells", self.time_text(doubtful));
            self.blame(
                doubtful,
                error.help("pass --date-order day-first or --date-order month-first (trace.format.dateOrder)"),
            )
        })
    }

    /// Read as seconds, a spreadsheet's dates would squeeze a day into one second.
    fn refuse_serial_dates(&self) -> Result<()> {
        let sample = &self.layout.sample;
        let number = |row| self.time_text(row).replace(',', ".").parse::<f64>().ok();
        let serials: Vec<f64> = sample
            .iter()
            .map_while(number)
            .take_while(|day| (25_569.0..73_051.0).contains(day))
            .collect();
        let steps_are_small = serials
            .windows(2)
            .all(|pair| (pair[1] - pair[0]).abs() < 1.0);
        if self.times.unit.is_none()
            && serials.len() == sample.len()
            && steps_are_small
            && serials.iter().any(|day| day.fract() != 0.0)
        {
            let error = error!(
                "`{}` looks like a spreadsheet's serial date",
                self.time_text(&sample[0])
            );
            return Err(self.blame(
                &sample[0],
                error.help(
                    "pass --time-unit serial-date, or --time-unit seconds (trace.format.timeUnit)",
                ),
            ));
        }
        Ok(())
    }
}

//! Tells a table's columns of values from those of labels, and reads them into series.

use std::sync::Arc;

use csv::StringRecord;

use super::cell::{self, Cell};
use super::dialect::Dialect;
use super::labels::Labels;
use super::layout::Layout;
use super::row::{clean, text_at};
use crate::base::error::{ErrorKind, Result, error};
use crate::base::words::excerpt;
use crate::trace::{Decimal, MAX_SAMPLES, Measure, Series};

/// Columns of InfluxDB's exports that describe the query, not the samples.
const INFLUX_BOOKKEEPING: [&str; 4] = ["result", "table", "_start", "_stop"];
/// The columns of Locust's history that describe load. The others are response times and failures.
const LOCUST_LOAD: [&str; 4] = ["User Count", "Requests/s", "Type", "Name"];

#[derive(Default)]
pub struct Columns {
    pub values: Vec<usize>,
    /// Columns of text, which may say which series a row belongs to.
    labels: Vec<usize>,
}

impl Columns {
    /// A column holds values if at least half of what is written in its first rows is numbers.
    pub fn classify(layout: &Layout<'_>) -> Self {
        let is_influx = layout.has_columns(&["_time", "table"]);
        let is_locust = layout.has_columns(&["User Count", "Requests/s"]);
        let mut columns = Self::default();
        for (column, name) in layout.names.iter().map(String::as_str).enumerate() {
            let written: Vec<&str> = layout
                .sample
                .iter()
                .map(|row| text_at(row, column))
                .filter(|text| cell::read(text, Decimal::Point) != Cell::Missing)
                .collect();
            let is_time = column == layout.time_column || Some(column) == layout.clock_column;
            let is_irrelevant = (name.is_empty() && written.is_empty())
                || (is_influx && INFLUX_BOOKKEEPING.contains(&name))
                || (is_locust && !LOCUST_LOAD.contains(&name));
            if is_time || is_irrelevant {
                continue;
            }
            let numbers = written.iter().filter(|text| cell::is_number(text)).count();
            // Locust's `Type` is empty in its rows of totals, which may be all that there are.
            if numbers * 2 < written.len() || (is_locust && name == "Type") {
                columns.labels.push(column);
            } else {
                columns.values.push(column);
            }
        }
        columns
    }

    pub fn read(self, dialect: &mut Dialect<'_>) -> Result<Vec<Series>> {
        let layout = dialect.layout;
        let mut labels = Labels::new(self.labels, layout);
        let mut readers: Vec<_> = self
            .values
            .iter()
            .map(|&column| ColumnReader::new(column, layout))
            .collect();
        let mut times = Vec::new();
        layout.for_each_row(|row| {
            let Some(time) = dialect.time(row)? else {
                return Ok(());
            };
            check_width(row, dialect)?;
            times.push(time);
            if times.len() * readers.len() > MAX_SAMPLES {
                let error = error!("the table holds more than the limit of {MAX_SAMPLES} values");
                return Err(error.of_kind(ErrorKind::Limit));
            }
            labels.add_row(row);
            for reader in &mut readers {
                reader.add_row(row, dialect);
            }
            Ok(())
        })?;
        let times = Arc::new(times);
        let series = readers.into_iter().map(|reader| Series {
            times: Arc::clone(&times),
            ..reader.series
        });
        labels.split(series.collect(), layout)
    }
}

/// Refuses a row with more cells than the header, whose values may be in the wrong columns.
#[inline]
fn check_width(row: &StringRecord, dialect: &Dialect<'_>) -> Result<()> {
    let width = dialect.layout.names.len();
    if row.iter().skip(width).all(|extra| clean(extra).is_empty()) {
        return Ok(());
    }
    let error = error!("this row has {} cells, and the header {width}", row.len())
        .help("put quotes around a cell that holds the separator, such as \"1,5\"");
    Err(dialect.blame(row, error))
}

/// Gathers the values of one column.
struct ColumnReader<'a> {
    column: usize,
    /// The unit under the column's name, for numbers that state none.
    unit: Option<&'a str>,
    series: Series,
}

impl<'a> ColumnReader<'a> {
    fn new(column: usize, layout: &'a Layout<'_>) -> Self {
        let unit = layout
            .units
            .get(column)
            .map(|unit| unit.trim_matches(['(', ')', '[', ']']))
            .filter(|unit| cell::with_unit(1.0, unit) != Cell::Text);
        let series = Series {
            name: layout.names[column].clone(),
            ..Series::default()
        };
        Self {
            column,
            unit,
            series,
        }
    }

    #[inline]
    fn add_row(&mut self, row: &StringRecord, dialect: &Dialect<'_>) {
        let text = text_at(row, self.column);
        let mut cell = cell::read(text, dialect.decimal);
        if let (Cell::Number(number), Some(unit)) = (cell, self.unit)
            && text.ends_with(|c: char| c.is_ascii_digit())
        {
            cell = cell::with_unit(number, unit);
        }
        let value = match cell {
            Cell::Number(value) => value,
            Cell::Percent(value) => {
                self.series.measure = Measure::Percent;
                value
            }
            Cell::Missing => f64::NAN,
            Cell::Text => {
                self.keep_first_fault(text, row, dialect);
                f64::NAN
            }
        };
        self.series.values.push(value);
    }

    fn keep_first_fault(&mut self, text: &str, row: &StringRecord, dialect: &Dialect<'_>) {
        if self.series.fault.is_some() {
            return;
        }
        let text = excerpt(text, 60);
        let error = error!("`{text}` under `{}` is not a number", self.series.name)
            .help("correct it, or leave the cell empty to hold the value before");
        self.series.fault = Some(dialect.blame(row, error));
    }
}

//! The one reader for tables, wide or long, whichever tool or person saved them.

mod cell;
mod dialect;
mod labels;
mod layout;
mod load_test;

use std::sync::Arc;

use self::cell::Cell;
use self::dialect::Dialect;
use self::labels::Labels;
use self::layout::{Layout, clean};
use super::{Decimal, Format, MAX_SAMPLES, Measure, Series, Trace};
use crate::base::error::{Result, error};
use crate::base::source::Source;
use crate::base::words::excerpt;

pub fn read(source: &Source, format: &Format) -> Result<Trace> {
    let layout = Layout::find(&source.text, format)?;
    let mut dialect = Dialect::new(&layout, &source.name, format)?;
    let series = match load_test::read(&mut dialect)? {
        Some(series) => series,
        None => {
            let (values, labels) = classify(&layout);
            // Between commas, only a quoted cell can hold a decimal comma.
            if format.decimal.is_none() && (layout.delimiter != b',' || source.text.contains('"')) {
                dialect.find_decimal(&values)?;
            }
            read_columns(&mut dialect, &values, Labels::new(labels, &layout))?
        }
    };
    if series.is_empty() {
        return Err(error!(
            "no column holds numbers: {}",
            crate::base::words::list(&layout.names)
        ));
    }
    Ok(Trace {
        file: source.name.clone(),
        series,
        has_clock: dialect.has_clock(),
        notes: dialect.notes,
    })
}

/// The columns of values, and those of labels.
fn classify(layout: &Layout<'_>) -> (Vec<usize>, Vec<usize>) {
    let has = |name| layout.column(name).is_some();
    let is_influx = has("_time") && has("table");
    let is_locust = has("User Count") && has("Requests/s");
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for (column, name) in layout.names.iter().map(String::as_str).enumerate() {
        let cells = layout
            .sample
            .iter()
            .filter_map(|row| row.get(column))
            .map(clean);
        let written: Vec<&str> = cells
            .filter(|text| cell::read(text, Decimal::Point) != Cell::Missing)
            .collect();
        let is_label =
            written.iter().filter(|text| cell::is_number(text)).count() * 2 < written.len();
        let is_passed_over = column == layout.time_column
            || Some(column) == layout.clock_column
            || (name.is_empty() && written.is_empty())
            || (is_influx && ["result", "table", "_start", "_stop"].contains(&name))
            || (is_locust && !["User Count", "Requests/s", "Type", "Name"].contains(&name));
        if !is_passed_over {
            if is_label || (is_locust && name == "Type") {
                &mut labels
            } else {
                &mut values
            }
            .push(column);
        }
    }
    (values, labels)
}

fn read_columns(
    dialect: &mut Dialect<'_>,
    columns: &[usize],
    mut labels: Labels,
) -> Result<Vec<Series>> {
    let layout = dialect.layout;
    let mut series: Vec<_> = columns
        .iter()
        .map(|&own| Series {
            name: layout.names[own].clone(),
            ..Series::default()
        })
        .collect();
    let unit_of = |column: usize| {
        layout
            .units
            .get(column)
            .map(|unit| unit.trim_matches(['(', ')', '[', ']']))
    };
    let units: Vec<_> = columns
        .iter()
        .map(|&own| unit_of(own).filter(|unit| cell::with_unit(1.0, unit) != Cell::Text))
        .collect();
    let mut times = Vec::new();
    layout.visit_rows(|row| {
        let Some(time) = dialect.time(row)? else {
            return Ok(true);
        };
        if row
            .iter()
            .skip(layout.names.len())
            .any(|extra| !clean(extra).is_empty())
        {
            let error = error!(
                "this row has {} cells, and the header {}",
                row.len(),
                layout.names.len()
            );
            return Err(dialect.blame(
                row,
                error.help("put quotes around a cell that holds the separator, such as \"1,5\""),
            ));
        }
        times.push(time);
        if times.len() * columns.len() > MAX_SAMPLES {
            return Err(error!(
                "the table holds more than the limit of {MAX_SAMPLES} values"
            ));
        }
        labels.add_row(row);
        for ((series, &column), unit) in series.iter_mut().zip(columns).zip(&units) {
            let text = clean(row.get(column).unwrap_or_default());
            let cell = match (cell::read(text, dialect.decimal), unit) {
                (Cell::Number(bare), Some(unit))
                    if text.ends_with(|c: char| c.is_ascii_digit()) =>
                {
                    cell::with_unit(bare, unit)
                }
                (cell, _) => cell,
            };
            if matches!(cell, Cell::Percent(_)) {
                series.measure = Measure::Percent;
            }
            if cell == Cell::Text && series.fault.is_none() {
                let error = error!(
                    "`{}` under `{}` is not a number",
                    excerpt(text, 60),
                    series.name
                );
                series.fault = Some(dialect.blame(
                    row,
                    error.help("correct it, or leave the cell empty to hold the value before"),
                ));
            }
            series
                .values
                .push(if let Cell::Number(value) | Cell::Percent(value) = cell {
                    value
                } else {
                    f64::NAN
                });
        }
        Ok(true)
    })?;
    let times = Arc::new(times);
    series
        .iter_mut()
        .for_each(|series| series.times = Arc::clone(&times));
    labels.split(series, layout)
}

//! What is in an export, and our own clean CSV.

use std::io::{self, Write};

use super::render::csv::Csv;
use super::{Cell, Report, Table, Tone};
use crate::base::words::{duration, number};
use crate::trace::summary::{SeriesSummary, Timestamp, TraceSummary};
use crate::trace::{Measure, Series, Trace};

/// How an export was read is what this command is asked, so it always lists its assumptions.
pub fn show<'a>(trace: &Trace) -> Report<'a> {
    Report {
        is_always_full: true,
        ..overview(trace)
    }
}

/// A table with a row for each series.
pub fn overview<'a>(trace: &Trace) -> Report<'a> {
    let summary = TraceSummary::of(trace);
    let verdict = format!(
        "{} has {} series, from {} to {} ({}).",
        trace.file,
        summary.series.len(),
        time_text(summary.from),
        time_text(summary.to),
        duration(summary.to.time.seconds() - summary.from.time.seconds())
    );
    let title = "hpasim trace show".into();
    let mut report = Report::new(title, Tone::Plain, verdict, summary.notes.clone());
    let header = ["series", "samples", "step", "min", "max", ""];
    report.essential(Table::new("", header, summary.series.iter().map(row)));
    report.summarise(&summary);
    report
}

fn time_text(timestamp: Timestamp) -> String {
    match timestamp.to_json() {
        serde_json::Value::String(date) => date,
        seconds => seconds.to_string(),
    }
}

fn row(series: &SeriesSummary) -> Vec<Cell> {
    let unit = if series.measure == Measure::Percent {
        "%"
    } else {
        ""
    };
    let value_cell = |value| Cell::number(value, |value| number(value) + unit);
    let step = series
        .step
        .map(|step| Cell::number(step.seconds(), duration));
    vec![
        series.name.as_str().into(),
        Cell::number(series.samples as f64, number),
        step.unwrap_or_default(),
        series.min.map(value_cell).unwrap_or_default(),
        series.max.map(value_cell).unwrap_or_default(),
        sparkline(&series.peaks).into(),
    ]
}

/// A bar for each value and a space for NaN. The bars rise from zero, unless a value is negative.
fn sparkline(values: &[f64]) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    const TALLEST: usize = BARS.len() - 1;
    let low = values.iter().copied().fold(0.0, f64::min);
    let high = values.iter().copied().fold(f64::MIN, f64::max);
    let bar = |&value: &f64| {
        if value.is_nan() {
            return ' ';
        }
        let height = (value - low) / (high - low) * TALLEST as f64;
        BARS[(height.round() as usize).min(TALLEST)]
    };
    values.iter().map(bar).collect()
}

/// Writes a time column and one for each series, in order of time.
/// Where a series repeats a time, its last value is written.
pub fn write_csv(series: &[&Series], has_clock: bool, out: &mut dyn Write) -> io::Result<()> {
    let names = series.iter().map(|series| series.name.as_str());
    let mut csv = Csv::new(out, std::iter::once("time").chain(names))?;
    let mut columns: Vec<_> = series
        .iter()
        .map(|series| series.finite().into_iter().peekable())
        .collect();
    loop {
        let next_samples = columns.iter_mut().filter_map(|column| column.peek());
        let Some(time) = next_samples.map(|&(time, _)| time).min() else {
            return csv.finish();
        };
        csv.value(&Timestamp { time, has_clock }.to_json())?;
        for (column, series) in columns.iter_mut().zip(series) {
            let mut last_value = None;
            while let Some((_, value)) = column.next_if(|&(next_time, _)| next_time == time) {
                last_value = Some(value);
            }
            match last_value {
                // The percent sign stays, so that the series is still known not to be demand.
                Some(value) if series.measure == Measure::Percent => {
                    csv.plain(format_args!("{value}%"))?
                }
                value => csv.optional(value)?,
            }
        }
        csv.end_row()?;
    }
}

//! What is in an export, and our own clean CSV.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::render::csv::Csv;
use super::{Cell, Report, Table, Tone};
use crate::base::statistics::median_step;
use crate::base::words::{self, count, duration, number};
use crate::trace::time::Millis;
use crate::trace::{Measure, Series, Trace};

const SPARK_LENGTH: usize = 32;

fn time(time: Millis, has_clock: bool) -> Value {
    if has_clock {
        time.rfc3339().into()
    } else {
        crate::base::document::number(time.seconds())
    }
}

pub fn show<'a>(trace: &Trace) -> Report<'a> {
    let span_of = |series: &Series| {
        series
            .times
            .iter()
            .min()
            .copied()
            .zip(series.times.iter().max().copied())
    };
    let spans: Vec<_> = trace.series.iter().map(span_of).collect();
    let whole = spans
        .iter()
        .flatten()
        .copied()
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or_default();
    let [from, to] =
        [whole.0, whole.1].map(|own| super::scores::setting(&time(own, trace.has_clock)));
    let verdict = format!(
        "{} has {} series, from {from} to {to} ({}).",
        trace.file,
        trace.series.len(),
        duration(whole.1.seconds() - whole.0.seconds())
    );
    let mut report = Report::new(
        "hpasim trace show".into(),
        Tone::Plain,
        verdict,
        trace.notes.clone(),
    );
    let (mut rows, mut entries, mut empty) = (Vec::new(), Vec::new(), Vec::new());
    for (series, span) in trace.series.iter().zip(spans) {
        let samples = series.finite();
        let [min, max] =
            [f64::min, f64::max].map(|pick| samples.iter().map(|sample| sample.1).reduce(pick));
        let step =
            median_step(samples.iter().map(|sample| sample.0.0)).map(|step| Millis(step).seconds());
        let shown = |value: Option<f64>| {
            value.map_or_else(Cell::default, |value| {
                Cell::number(value, |value| {
                    number(value)
                        + if series.measure == Measure::Percent {
                            "%"
                        } else {
                            ""
                        }
                })
            })
        };
        let step_cell = step.map_or_else(Cell::default, |step| Cell::number(step, duration));
        rows.push(vec![
            series.name.as_str().into(),
            Cell::number(samples.len() as f64, number),
            step_cell,
            shown(min),
            shown(max),
            sparkline(&samples, whole).into(),
        ]);
        entries.push(json!({
            "name": series.name,
            "samples": samples.len(),
            "first_time": span.map(|span| time(span.0, trace.has_clock)),
            "last_time": span.map(|span| time(span.1, trace.has_clock)),
            "first_value": samples.first().map(|sample| sample.1),
            "max": max,
        }));
        series
            .fault
            .iter()
            .for_each(|fault| report.notes.warn(fault.to_string()));
        empty.extend(samples.is_empty().then_some(&series.name));
    }
    if !empty.is_empty() {
        report.notes.warn(format!(
            "There is no finite value in {}, which cannot be replayed: {}.",
            count(empty.len(), "column"),
            words::list(empty)
        ));
    }
    report.table(Table::new(
        "",
        ["series", "samples", "step", "min", "max", ""],
        rows,
    ));
    report.summarise(json!({"series": entries}));
    report
}

/// The highest value in each part of `span`, so that no spike is lost.
fn sparkline(samples: &[(Millis, f64)], span: (Millis, Millis)) -> String {
    let length = SPARK_LENGTH.min(samples.len());
    let mut highs = vec![f64::NAN; length];
    for (time, value) in samples {
        let part = ((time.0 - span.0.0) as f64 / (span.1.0 - span.0.0 + 1) as f64 * length as f64)
            as usize;
        highs[part] = highs[part].max(*value);
    }
    let (low, high) = highs.iter().fold((0.0f64, f64::MIN), |(low, high), &own| {
        (low.min(own), high.max(own))
    });
    let bar = |own: f64| {
        if own.is_nan() {
            ' '
        } else {
            ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
                [((((own - low) / (high - low)) * 7.0).round() as usize).min(7)]
        }
    };
    highs.into_iter().map(bar).collect()
}

/// A time column and one for each series, in order of time. Where a series repeats a time, its last value stands.
pub fn write_csv(series: &[&Series], has_clock: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut csv = Csv::new(
        out,
        ["time"]
            .into_iter()
            .chain(series.iter().map(|own| own.name.as_str())),
    )?;
    let mut columns: Vec<_> = series
        .iter()
        .map(|own| own.finite().into_iter().peekable())
        .collect();
    while let Some(now) = columns
        .iter_mut()
        .filter_map(|column| Some(column.peek()?.0))
        .min()
    {
        csv.value(&time(now, has_clock))?;
        for (column, series) in columns.iter_mut().zip(series) {
            match std::iter::from_fn(|| column.next_if(|sample| sample.0 == now)).last() {
                // The sign stays, so that the series is still known not to be demand.
                Some((_, value)) if series.measure == Measure::Percent => {
                    csv.plain(format_args!("{value}%"))?
                }
                sample => csv.optional(sample.map(|sample| sample.1))?,
            }
        }
        csv.end_row()?;
    }
    csv.finish()
}

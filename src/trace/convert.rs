//! Makes a trace fit to be written as clean CSV.

use super::points::Points;
use super::{Measure, Series, Trace};
use crate::base::error::{Result, error};
use crate::note::TraceNote;

/// Keeps the series that the patterns select, or all if there is no pattern, and checks them.
pub fn convert(mut trace: Trace, patterns: &[String]) -> Result<Trace> {
    replace_totals_with_rates(&mut trace);
    if !patterns.is_empty() {
        let mut selected = Vec::new();
        for pattern in patterns {
            selected.extend(trace.select(pattern)?.into_iter().cloned());
        }
        trace.series = selected;
    }
    if let Some(fault) = trace.series.iter().find_map(|series| series.fault.clone()) {
        return Err(fault.help("mend the cell, or leave its column out with --series"));
    }
    if !trace.series.iter().any(Series::has_finite_value) {
        return Err(trace.error(error!("there is no finite value to write")));
    }
    Ok(trace)
}

/// Clean CSV cannot mark a value as a total for its interval, so it would be replayed as a rate.
fn replace_totals_with_rates(trace: &mut Trace) {
    for series in &mut trace.series {
        if series.measure != Measure::PerInterval || series.fault.is_some() {
            continue;
        }
        trace.notes.warn(TraceNote::TotalWrittenAsRate {
            series: series.name.clone(),
        });
        let rates = Points::rate_of(series).samples.into_iter();
        *series = Series::new(&series.name, rates.map(|(time, rate)| (time.into(), rate)));
    }
}

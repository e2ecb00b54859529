//! Logs of k6 and JMeter, which have a row for each request, as requests a second.

use std::collections::BTreeMap;

use super::cell::{self, Cell};
use super::dialect::Dialect;
use super::layout::Layout;
use super::row::text_at;
use crate::base::error::{ErrorKind, Result, error};
use crate::base::units::Seconds;
use crate::base::words;
use crate::trace::time::Millis;
use crate::trace::{MAX_SAMPLES, Series};

/// k6's metrics for requests and for virtual users.
const K6_REQUESTS: &str = "http_reqs";
const K6_USERS: &str = "vus";
const JMETER_COLUMNS: [&str; 3] = ["timeStamp", "elapsed", "label"];

/// The load tester that wrote a log.
#[derive(Clone, Copy)]
pub enum Tool {
    /// Each row is one sample of one metric.
    K6 {
        name_column: usize,
        value_column: usize,
    },
    /// Each row is one request.
    JMeter,
}

impl Tool {
    /// None if the table is not such a log.
    pub fn recognise(layout: &Layout<'_>) -> Option<Self> {
        if let Some(name_column) = layout.column("metric_name")
            && let Some(value_column) = layout.column("metric_value")
        {
            // Other tools use k6's column names too, but not its metrics.
            let mut metrics = layout.sample.iter().filter_map(|row| row.get(name_column));
            if metrics.any(|metric| matches!(metric, K6_REQUESTS | K6_USERS)) {
                return Some(Self::K6 {
                    name_column,
                    value_column,
                });
            }
        }
        layout.has_columns(&JMETER_COLUMNS).then_some(Self::JMeter)
    }
}

pub fn read(tool: Tool, dialect: &mut Dialect<'_>) -> Result<Vec<Series>> {
    let layout = dialect.layout;
    let mut requests = BTreeMap::<Seconds, f64>::new();
    let mut users = Vec::new();
    layout.for_each_row(|row| {
        let Some(time) = dialect.time(row)? else {
            return Ok(());
        };
        let Tool::K6 {
            name_column,
            value_column,
        } = tool
        else {
            *requests.entry(time.whole_seconds()).or_default() += 1.0;
            return Ok(());
        };
        let metric = text_at(row, name_column);
        let value = || match cell::read(text_at(row, value_column), dialect.decimal) {
            Cell::Number(value) => Ok(value),
            _ => Err(dialect.blame(row, error!("the value of {metric} is not a number"))),
        };
        match metric {
            K6_REQUESTS => *requests.entry(time.whole_seconds()).or_default() += value()?,
            K6_USERS => users.push((time, value()?)),
            _ => {}
        }
        Ok(())
    })?;

    let mut series = Vec::new();
    if let Some(each_second) = fill_quiet_seconds(&requests)? {
        // A log with JMeter's columns takes JMeter's name, even if it also has k6's.
        let name = if layout.has_columns(&JMETER_COLUMNS) {
            "requests_per_second"
        } else {
            K6_REQUESTS
        };
        series.push(Series::new(name, each_second));
    }
    if !users.is_empty() {
        series.push(Series::new(K6_USERS, users));
    }
    Ok(series)
}

/// A count for every second from the first request to the last. None if there was no request.
fn fill_quiet_seconds(
    requests: &BTreeMap<Seconds, f64>,
) -> Result<Option<impl Iterator<Item = (Millis, f64)>>> {
    let (Some((&first, _)), Some((&last, _))) =
        (requests.first_key_value(), requests.last_key_value())
    else {
        return Ok(None);
    };
    let length = last - first;
    if length.0 as usize >= MAX_SAMPLES {
        let length = words::duration(length.as_f64());
        let error = error!("the log spans {length}, beyond the limit of {MAX_SAMPLES} seconds");
        return Err(error.of_kind(ErrorKind::Limit));
    }
    let seconds = (first.0..=last.0).map(Seconds);
    let count_in = |second| requests.get(&second).copied().unwrap_or(0.0);
    Ok(Some(
        seconds.map(move |second| (second.into(), count_in(second))),
    ))
}

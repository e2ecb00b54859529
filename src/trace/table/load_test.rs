//! Logs of k6 and JMeter, which have a row for each request, as requests a second.

use std::collections::BTreeMap;

use super::cell::{self, Cell};
use super::dialect::Dialect;
use super::layout::clean;
use crate::base::error::{Result, error};
use crate::base::units::Seconds;
use crate::base::words;
use crate::trace::{MAX_SAMPLES, Series};

/// None if the table is not such a log.
pub fn read(dialect: &mut Dialect<'_>) -> Result<Option<Vec<Series>>> {
    let layout = dialect.layout;
    let k6 = layout
        .column("metric_name")
        .zip(layout.column("metric_value"));
    let is_jmeter = ["timeStamp", "elapsed", "label"]
        .iter()
        .all(|name| layout.column(name).is_some());
    // Other tools use k6's column names too, but not its metrics.
    let k6 = k6.filter(|&(name, _)| {
        layout.sample.iter().any(|row| {
            row.get(name)
                .is_some_and(|own| ["http_reqs", "vus"].contains(&own))
        })
    });
    if k6.is_none() && !is_jmeter {
        return Ok(None);
    }
    let (mut requests, mut users) = (BTreeMap::<Seconds, f64>::new(), Vec::new());
    layout.visit_rows(|row| {
        let Some(time) = dialect.time(row)? else {
            return Ok(true);
        };
        let text = |column| clean(row.get(column).unwrap_or_default());
        match k6.map_or(("http_reqs", Cell::Number(1.0)), |(name, value)| {
            (text(name), cell::read(text(value), dialect.decimal))
        }) {
            ("http_reqs", Cell::Number(count)) => {
                *requests.entry(time.whole_seconds()).or_default() += count
            }
            ("vus", Cell::Number(count)) => users.push((time, count)),
            (name @ ("http_reqs" | "vus"), _) => {
                return Err(dialect.blame(row, error!("the value of {name} is not a number")));
            }
            _ => {}
        }
        Ok(true)
    })?;
    let mut series = Vec::new();
    if let (Some((first, _)), Some((last, _))) =
        (requests.first_key_value(), requests.last_key_value())
    {
        let length = *last - *first;
        if length.0 as usize >= MAX_SAMPLES {
            return Err(error!(
                "the log spans {}, beyond the limit of {MAX_SAMPLES} seconds",
                words::duration(length.as_f64())
            ));
        }
        let each_second = (first.0..=last.0).map(|second| {
            (
                Seconds(second).into(),
                *requests.get(&Seconds(second)).unwrap_or(&0.0),
            )
        });
        series.push(Series::new(
            if is_jmeter {
                "requests_per_second"
            } else {
                "http_reqs"
            },
            each_second,
        ));
    }
    series.extend((!users.is_empty()).then(|| Series::new("vus", users)));
    Ok(Some(series))
}

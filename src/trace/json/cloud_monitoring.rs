//! The answer of Google Cloud Monitoring's `timeSeries.list`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Number, Time};
use crate::note::Notes;
use crate::trace::{Measure, Series};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Answer {
    time_series: Vec<Stream>,
    next_page_token: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stream {
    metric: Labelled,
    resource: Labelled,
    metric_kind: String,
    points: Vec<Point>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Labelled {
    r#type: String,
    labels: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Point {
    interval: Interval,
    value: TypedValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Interval {
    end_time: Time,
}

#[derive(Deserialize)]
struct TypedValue {
    #[serde(rename = "doubleValue", alias = "int64Value")]
    number: Option<Number>,
}

impl Answer {
    pub fn into_series(self, notes: &mut Notes) -> Vec<Series> {
        if !self.next_page_token.is_empty() {
            notes.warn(
                "Cloud Monitoring has more pages than this one (nextPageToken), so series or samples are missing.",
            );
        }
        let series = self.time_series.into_iter().map(
            |Stream {
                 metric,
                 resource,
                 metric_kind,
                 points,
             }| {
                let labels: Vec<_> = metric
                    .labels
                    .iter()
                    .chain(&resource.labels)
                    .map(|(key, value)| format!("{key}={value}"))
                    .collect();
                let samples = points.iter().map(|point| {
                    (
                        point.interval.end_time.0,
                        point.value.number.map_or(f64::NAN, |own| own.0),
                    )
                });
                let measure = if metric_kind == "DELTA" {
                    Measure::PerInterval
                } else {
                    Measure::Plain
                };
                Series {
                    measure,
                    ..Series::new(
                        format!("{}{{{}}}", metric.r#type, labels.join(",")),
                        samples,
                    )
                }
            },
        );
        series.collect()
    }
}

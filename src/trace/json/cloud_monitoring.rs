//! The answer of Google Cloud Monitoring's `timeSeries.list`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Number, Time};
use crate::note::{Notes, TraceNote};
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
            notes.warn(TraceNote::CloudMonitoringHasMorePages);
        }
        self.time_series.iter().map(Stream::series).collect()
    }
}

impl Stream {
    fn series(&self) -> Series {
        let labels = self.metric.labels.iter().chain(&self.resource.labels);
        let labels: Vec<_> = labels
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        let name = format!("{}{{{}}}", self.metric.r#type, labels.join(","));
        let samples = self.points.iter().map(|point| {
            let value = Number::or_missing(point.value.number);
            (point.interval.end_time.0, value)
        });
        let measure = if self.metric_kind == "DELTA" {
            Measure::PerInterval
        } else {
            Measure::Plain
        };
        Series {
            measure,
            ..Series::new(name, samples)
        }
    }
}

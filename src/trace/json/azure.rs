//! The answer of Azure Monitor's metrics API.

use serde::Deserialize;

use super::{Number, Statistic, Time, by_statistic};
use crate::trace::{Measure, Series};

#[derive(Deserialize)]
pub struct Answer {
    value: Vec<Metric>,
}

#[derive(Deserialize)]
struct Metric {
    name: Named,
    #[serde(default)]
    unit: String,
    timeseries: Vec<Stream>,
}

#[derive(Deserialize)]
struct Named {
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    metadatavalues: Option<Vec<Named>>,
    data: Vec<Point>,
}

#[derive(Deserialize)]
struct Point {
    #[serde(rename = "timeStamp", alias = "timestamp")]
    time: Time,
    average: Option<Number>,
    maximum: Option<Number>,
    minimum: Option<Number>,
    total: Option<Number>,
    count: Option<Number>,
}

impl Answer {
    pub fn into_series(self) -> Vec<Series> {
        let mut series = Vec::new();
        for metric in self.value {
            let level = if metric.unit == "Percent" {
                Measure::Percent
            } else {
                Measure::Plain
            };
            let statistics: [Statistic<Point>; 5] = [
                ("average", |point| point.average, level),
                ("maximum", |point| point.maximum, level),
                ("minimum", |point| point.minimum, level),
                (
                    "total",
                    |point| point.total,
                    if level == Measure::Percent {
                        level
                    } else {
                        Measure::PerInterval
                    },
                ),
                ("count", |point| point.count, Measure::PerInterval),
            ];
            for stream in metric.timeseries {
                let parts = [&metric.name]
                    .into_iter()
                    .chain(stream.metadatavalues.iter().flatten());
                let name = parts
                    .map(|part| part.value.as_str())
                    .collect::<Vec<_>>()
                    .join(" ");
                series.extend(by_statistic(&name, &stream.data, &statistics, |point| {
                    point.time.0
                }));
            }
        }
        series
    }
}

//! The answer of Azure Monitor's metrics API.

use serde::Deserialize;

use super::statistic::{Kind, MetricPoints, Statistic};
use super::{Number, Time};
use crate::trace::Series;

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

const STATISTICS: [Statistic<Point>; 5] = [
    Statistic::new("average", Kind::Level, |point| point.average),
    Statistic::new("maximum", Kind::Level, |point| point.maximum),
    Statistic::new("minimum", Kind::Level, |point| point.minimum),
    Statistic::new("total", Kind::Sum, |point| point.total),
    Statistic::new("count", Kind::Count, |point| point.count),
];

impl Answer {
    pub fn into_series(self) -> Vec<Series> {
        let mut series = Vec::new();
        for metric in &self.value {
            for stream in &metric.timeseries {
                let mut name = metric.name.value.clone();
                for dimension in stream.metadatavalues.iter().flatten() {
                    name.push(' ');
                    name.push_str(&dimension.value);
                }
                let points = MetricPoints {
                    name: &name,
                    unit: &metric.unit,
                    points: &stream.data,
                    time: |point| point.time.0,
                };
                series.extend(points.series(&STATISTICS));
            }
        }
        series
    }
}

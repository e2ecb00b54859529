//! The answers of Datadog's `/api/v1/query` and `/api/v2/query/timeseries`.

use serde::Deserialize;
use serde_json::Value;

use super::{Number, Time};
use crate::trace::{DeclaredUnit, Measure, Series};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Answer {
    /// Version 1 gives each series its own points.
    series: Vec<Stream>,
    /// Version 2 gives one list of times for all series.
    data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    attributes: Columns,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Columns {
    series: Vec<Stream>,
    times: Vec<Time>,
    values: Vec<Vec<Number>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stream {
    expression: Option<String>,
    metric: Option<String>,
    group_tags: Vec<String>,
    query_index: u32,
    unit: Value,
    pointlist: Vec<(Time, Number)>,
}

impl Answer {
    pub fn into_series(mut self) -> Vec<Series> {
        let Columns {
            series,
            times,
            values,
        } = self.data.attributes;
        for (stream, values) in series.into_iter().zip(values) {
            self.series.push(Stream {
                pointlist: times.iter().copied().zip(values).collect(),
                ..stream
            });
        }
        self.series.into_iter().map(Stream::into_series).collect()
    }
}

impl Stream {
    fn into_series(self) -> Series {
        let tagged = || format!("query{}{{{}}}", self.query_index, self.group_tags.join(","));
        let name = self.expression.or(self.metric).unwrap_or_else(tagged);
        let unit = &self.unit[0]["name"];
        let measure = if unit == "percent" {
            Measure::Percent
        } else {
            Measure::Plain
        };
        // A scenario's `scale` multiplies cores, not nanocores, so these are converted at once.
        let divisor = if unit == "nanocore" { 1e9 } else { 1.0 };
        let amount = match unit.as_str() {
            Some("nanocore") => "core",
            name => name.unwrap_or_default(),
        };
        let unit = match self.unit[1]["name"].as_str() {
            Some(period) => DeclaredUnit::parse(&format!("{amount}/{period}")),
            None => None,
        };
        let points = self.pointlist.into_iter();
        let samples = points.map(|(Time(time), Number(value))| (time, value / divisor));
        Series {
            measure,
            unit: unit.or_else(|| DeclaredUnit::parse(amount)),
            ..Series::new(name, samples)
        }
    }
}

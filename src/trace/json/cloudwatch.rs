//! The answers of CloudWatch's `get-metric-statistics` and `get-metric-data`.

use serde::Deserialize;

use super::{Number, Statistic, Time, by_statistic};
use crate::base::error::{Result, error};
use crate::note::Notes;
use crate::trace::{Measure, Series};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Answer {
    label: String,
    datapoints: Vec<Datapoint>,
    metric_data_results: Vec<DataResult>,
    next_token: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Datapoint {
    timestamp: Time,
    unit: Option<String>,
    average: Option<Number>,
    maximum: Option<Number>,
    minimum: Option<Number>,
    sum: Option<Number>,
    sample_count: Option<Number>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct DataResult {
    id: String,
    label: Option<String>,
    timestamps: Vec<Time>,
    values: Vec<Number>,
}

impl Answer {
    pub fn into_series(self, notes: &mut Notes) -> Result<Vec<Series>> {
        if self.next_token.is_some() {
            notes.warn(
                "CloudWatch has more pages than this one (NextToken), so samples are missing.",
            );
        }
        let is_percent = self
            .datapoints
            .iter()
            .any(|point| point.unit.as_deref() == Some("Percent"));
        let level = if is_percent {
            Measure::Percent
        } else {
            Measure::Plain
        };
        let statistics: [Statistic<Datapoint>; 5] = [
            ("Average", |point| point.average, level),
            ("Maximum", |point| point.maximum, level),
            ("Minimum", |point| point.minimum, level),
            (
                "Sum",
                |point| point.sum,
                if is_percent {
                    level
                } else {
                    Measure::PerInterval
                },
            ),
            (
                "SampleCount",
                |point| point.sample_count,
                Measure::PerInterval,
            ),
        ];
        let mut series = by_statistic(&self.label, &self.datapoints, &statistics, |point| {
            point.timestamp.0
        });
        for DataResult {
            id,
            label,
            timestamps,
            values,
        } in self.metric_data_results
        {
            if timestamps.len() != values.len() {
                return Err(error!(
                    "`{id}` has {} timestamps and {} values",
                    timestamps.len(),
                    values.len()
                ));
            }
            series.push(Series::new(
                label.unwrap_or(id),
                timestamps
                    .iter()
                    .zip(values)
                    .map(|(time, value)| (time.0, value.0)),
            ));
        }
        Ok(series)
    }
}

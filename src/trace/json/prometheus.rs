//! The answer of Prometheus' `query_range`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Number, Time};
use crate::base::error::{Result, error};
use crate::note::Notes;
use crate::trace::Series;

pub type Labels = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Answer {
    data: Option<Data>,
    pub error: Option<String>,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    result_type: String,
    result: Vec<Stream>,
}

#[derive(Deserialize)]
struct Stream {
    #[serde(default)]
    metric: Labels,
    #[serde(default)]
    values: Vec<(Time, Number)>,
    value: Option<(Time, Number)>,
}

impl Answer {
    pub fn into_labelled(self, notes: &mut Notes) -> Result<Vec<(Labels, Series)>> {
        let Some(data) = self.data.filter(|_| self.error.is_none()) else {
            return Err(error!(
                "Prometheus answered with an error: {}",
                self.error.unwrap_or_default()
            ));
        };
        self.warnings
            .iter()
            .for_each(|warning| notes.warn(format!("Prometheus warns: {warning}")));
        if data.result_type == "vector" {
            notes.warn(
                "This is an instant vector, with no range of time, so it cannot be replayed: use /api/v1/query_range.",
            );
        }
        let streams = data.result.into_iter().map(
            |Stream {
                 metric,
                 values,
                 value,
             }| {
                let series = Series::new(
                    name(&metric),
                    values
                        .into_iter()
                        .chain(value)
                        .map(|(time, value)| (time.0, value.0)),
                );
                (metric, series)
            },
        );
        Ok(streams.collect())
    }

    pub fn into_series(self, notes: &mut Notes) -> Result<Vec<Series>> {
        Ok(self
            .into_labelled(notes)?
            .into_iter()
            .map(|(_, series)| series)
            .collect())
    }
}

/// As Prometheus shows it: `name{label="value"}`.
fn name(labels: &Labels) -> String {
    let pairs: Vec<_> = labels
        .iter()
        .filter(|(key, _)| *key != "__name__")
        .map(|(key, value)| format!("{key}={value:?}"))
        .collect();
    match (labels.get("__name__"), pairs.is_empty()) {
        (name, true) => name.map_or("value", String::as_str).to_owned(),
        (name, false) => format!("{}{{{}}}", name.map_or("", String::as_str), pairs.join(",")),
    }
}

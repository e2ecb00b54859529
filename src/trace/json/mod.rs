//! The JSON that monitoring systems answer with. Its top-level keys tell which system it is from.

mod azure;
mod cloud_monitoring;
mod cloudwatch;
mod datadog;
pub mod prometheus;
mod scalar;
mod statistic;

use serde::Deserialize;
use serde::de::IgnoredAny;

use self::scalar::{Number, Time};
use super::{MAX_SAMPLES, Series, Trace};
use crate::base::error::{Error, ErrorKind, Place, Result, error};
use crate::base::source::Source;
use crate::note::Notes;

/// The keys by which a format is known. Skipping the rest builds nothing in memory.
#[derive(Deserialize)]
struct Signature {
    data: Option<DataSignature>,
    #[serde(rename = "errorType")]
    error_type: Option<IgnoredAny>,
    #[serde(alias = "Datapoints", alias = "MetricDataResults")]
    cloudwatch: Option<IgnoredAny>,
    series: Option<IgnoredAny>,
    #[serde(rename = "timeSeries")]
    time_series: Option<IgnoredAny>,
    value: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct DataSignature {
    attributes: Option<IgnoredAny>,
}

pub fn read(source: &Source) -> Result<Trace> {
    let mut notes = Notes::default();
    let series = read_series(source, &mut notes)?;
    let samples: usize = series.iter().map(|series| series.values.len()).sum();
    if samples == 0 {
        return Err(
            error!("the answer holds no samples").help("check the query and its time range")
        );
    }
    if samples > MAX_SAMPLES {
        let error = error!("the answer holds more than the limit of {MAX_SAMPLES} values");
        return Err(error.of_kind(ErrorKind::Limit));
    }
    Ok(Trace {
        file: source.name.clone(),
        series,
        has_clock: true,
        notes,
    })
}

fn read_series(source: &Source, notes: &mut Notes) -> Result<Vec<Series>> {
    // Checking the syntax first tells broken JSON from JSON of an unknown shape.
    parse::<IgnoredAny>(source)?;
    let keys: Signature = parse(source).map_err(|_| unknown_format())?;
    let has_attributes = keys
        .data
        .as_ref()
        .is_some_and(|data| data.attributes.is_some());
    if has_attributes || keys.series.is_some() {
        Ok(parse::<datadog::Answer>(source)?.into_series())
    } else if keys.data.is_some() || keys.error_type.is_some() {
        parse::<prometheus::Answer>(source)?.into_series(notes)
    } else if keys.cloudwatch.is_some() {
        parse::<cloudwatch::Answer>(source)?.into_series(notes)
    } else if keys.time_series.is_some() {
        Ok(parse::<cloud_monitoring::Answer>(source)?.into_series(notes))
    } else if keys.value.is_some() {
        Ok(parse::<azure::Answer>(source)?.into_series())
    } else {
        Err(unknown_format())
    }
}

fn unknown_format() -> Error {
    let error = error!(
        "this JSON is not an answer of Prometheus, CloudWatch, Datadog, Cloud Monitoring \
         or Azure Monitor"
    );
    error.help("save the API's whole answer, or write a CSV with a time column")
}

fn parse<'a, T: Deserialize<'a>>(source: &'a Source) -> Result<T> {
    serde_json::from_str(&source.text).map_err(|cause| {
        error!("cannot read this JSON: {cause}").at(Place::line(&source.name, cause.line() as u64))
    })
}

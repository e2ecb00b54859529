//! The JSON that monitoring systems answer with. Each has top-level keys of its own, so one pass tells them apart.

mod azure;
mod cloud_monitoring;
mod cloudwatch;
mod datadog;
pub mod prometheus;

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, Visitor};

use super::time::{Millis, TimeReader};
use super::{MAX_SAMPLES, Measure, Series, Trace};
use crate::base::error::{Place, Result, error};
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
    let unknown = || {
        error!("this JSON is not an answer of Prometheus, CloudWatch, Datadog, Cloud Monitoring or Azure Monitor")
            .help("save the API's whole answer, or write a CSV with a time column")
    };
    let mut notes = Notes::default();
    parse::<IgnoredAny>(source)?;
    let series = match parse::<Signature>(source).map_err(|_| unknown())? {
        Signature {
            data: Some(DataSignature {
                attributes: Some(_),
            }),
            ..
        }
        | Signature {
            series: Some(_), ..
        } => parse::<datadog::Answer>(source)?.into_series(),
        Signature { data: Some(_), .. }
        | Signature {
            error_type: Some(_),
            ..
        } => parse::<prometheus::Answer>(source)?.into_series(&mut notes)?,
        Signature {
            cloudwatch: Some(_),
            ..
        } => parse::<cloudwatch::Answer>(source)?.into_series(&mut notes)?,
        Signature {
            time_series: Some(_),
            ..
        } => parse::<cloud_monitoring::Answer>(source)?.into_series(&mut notes),
        Signature { value: Some(_), .. } => parse::<azure::Answer>(source)?.into_series(),
        _ => return Err(unknown()),
    };
    match series.iter().map(|series| series.values.len()).sum() {
        0 => Err(error!("the answer holds no samples").help("check the query and its time range")),
        1..=MAX_SAMPLES => Ok(Trace {
            file: source.name.clone(),
            series,
            has_clock: true,
            notes,
        }),
        _ => Err(error!(
            "the answer holds more than the limit of {MAX_SAMPLES} values"
        )),
    }
}

fn parse<'a, T: Deserialize<'a>>(source: &'a Source) -> Result<T> {
    serde_json::from_str(&source.text).map_err(|cause| {
        error!("cannot read this JSON: {cause}").at(Place::line(&source.name, cause.line() as u64))
    })
}

/// One series for each statistic that some point has, named `name statistic` if that is needed to tell them apart.
fn by_statistic<P>(
    name: &str,
    points: &[P],
    statistics: &[Statistic<P>],
    time: fn(&P) -> Millis,
) -> Vec<Series> {
    let present: Vec<_> = statistics
        .iter()
        .filter(|own| points.iter().any(|point| own.1(point).is_some()))
        .collect();
    let series = present.iter().map(|&&(statistic, value, measure)| {
        let name = if present.len() > 1 || name.is_empty() {
            format!("{name} {statistic}")
        } else {
            name.to_owned()
        };
        let samples = points
            .iter()
            .map(|point| (time(point), value(point).map_or(f64::NAN, |value| value.0)));
        Series {
            measure,
            ..Series::new(name.trim(), samples)
        }
    });
    series.collect()
}

type Statistic<P> = (&'static str, fn(&P) -> Option<Number>, Measure);

/// A number, in quotes or not; null is NaN.
#[derive(Debug, Clone, Copy)]
struct Number(f64);

/// A date, or Unix time.
#[derive(Debug, Clone, Copy)]
struct Time(Millis);

/// Reads a number or a text, without allocating.
struct Scalar<T>(&'static str, fn(f64) -> Option<T>, fn(&str) -> Option<T>);

impl<T> Visitor<'_> for Scalar<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        self.1(value).ok_or_else(|| E::invalid_value(de::Unexpected::Float(value), &self))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_f64(value as f64)
    }

    fn visit_unit<E: de::Error>(self) -> Result<T, E> {
        self.visit_f64(f64::NAN)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.2(text).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_any(Scalar("a number", Some, |text| text.parse().ok()))
            .map(Self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let scalar = Scalar(
            "a time",
            |number| TimeReader::UTC.number(number).ok(),
            |text| TimeReader::UTC.read(text).ok(),
        );
        deserializer
            .deserialize_any(scalar)
            .map(|(time, _)| Self(time))
    }
}

//! What is in a trace, series by series.

use serde::{Serialize, Serializer};

use super::time::Millis;
use super::{Measure, Series, Trace};
use crate::base::document;
use crate::base::statistics::median_step;
use crate::base::words::{count, list};
use crate::note::{Note, Notes};

/// The most parts into which a trace's time is cut for [`SeriesSummary::peaks`].
const MAX_PEAKS: usize = 32;

/// What `hpasim trace show` finds. The fields that serialize are its JSON.
#[derive(Debug, Clone, Serialize)]
pub struct TraceSummary {
    pub series: Vec<SeriesSummary>,
    /// The earliest time in any series.
    #[serde(skip)]
    pub from: Timestamp,
    /// The latest time in any series.
    #[serde(skip)]
    pub to: Timestamp,
    /// The trace's notes, with a warning for each series that cannot be replayed.
    #[serde(skip)]
    pub notes: Notes,
}

#[derive(Debug, Clone, Serialize)]
pub struct SeriesSummary {
    pub name: String,
    /// The number of finite values.
    pub samples: usize,
    pub first_time: Option<Timestamp>,
    pub last_time: Option<Timestamp>,
    pub first_value: Option<f64>,
    #[serde(skip)]
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// The median time between samples.
    #[serde(skip)]
    pub step: Option<Millis>,
    #[serde(skip)]
    pub measure: Measure,
    /// The highest value in each of equal parts of the whole trace's time, so that no spike is
    /// lost. A part without a sample is NaN.
    #[serde(skip)]
    pub peaks: Vec<f64>,
}

/// A time that is written as a date if the trace has a clock, and otherwise in seconds.
#[derive(Debug, Clone, Copy)]
pub struct Timestamp {
    pub time: Millis,
    pub has_clock: bool,
}

impl TraceSummary {
    pub fn of(trace: &Trace) -> Self {
        let times = || trace.series.iter().flat_map(|series| series.times.iter());
        let timestamp = |time: Option<&Millis>| Timestamp {
            time: time.copied().unwrap_or_default(),
            has_clock: trace.has_clock,
        };
        let from = timestamp(times().min());
        let to = timestamp(times().max());
        let summarise = |series: &Series| SeriesSummary::of(&series.in_base_unit(), from, to);
        Self {
            series: trace.series.iter().map(summarise).collect(),
            from,
            to,
            notes: notes_with_warnings(trace),
        }
    }
}

impl SeriesSummary {
    fn of(series: &Series, from: Timestamp, to: Timestamp) -> Self {
        let samples = series.finite();
        let values = || samples.iter().map(|&(_, value)| value);
        let timestamp = |&time: &Millis| Timestamp { time, ..from };
        Self {
            name: series.name.clone(),
            samples: samples.len(),
            first_time: series.times.iter().min().map(timestamp),
            last_time: series.times.iter().max().map(timestamp),
            first_value: values().next(),
            min: values().reduce(f64::min),
            max: values().reduce(f64::max),
            step: median_step(samples.iter().map(|(time, _)| time.0)).map(Millis),
            measure: series.measure,
            peaks: peaks(&samples, from.time, to.time),
        }
    }
}

impl Timestamp {
    pub fn to_json(self) -> serde_json::Value {
        if self.has_clock {
            self.time.rfc3339().into()
        } else {
            document::number(self.time.seconds())
        }
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

fn peaks(samples: &[(Millis, f64)], from: Millis, to: Millis) -> Vec<f64> {
    let parts = MAX_PEAKS.min(samples.len());
    // One millisecond more puts the last sample inside the last part.
    let length = (to.0 - from.0 + 1) as f64;
    let mut peaks = vec![f64::NAN; parts];
    for &(time, value) in samples {
        let part = ((time.0 - from.0) as f64 / length * parts as f64) as usize;
        peaks[part] = peaks[part].max(value);
    }
    peaks
}

fn notes_with_warnings(trace: &Trace) -> Notes {
    let mut notes = trace.notes.clone();
    let mut empty = Vec::new();
    for series in &trace.series {
        if let Some(error) = &series.fault {
            notes.warn(Note::new("unreadable-cell", error.to_string()));
        }
        if let Some(note) = series.conversion() {
            notes.assume(note);
        }
        if !series.has_finite_value() {
            empty.push(series.name.clone());
        }
    }
    if !empty.is_empty() {
        let sentence = format!(
            "There is no finite value in {}, which cannot be replayed: {}.",
            count(empty.len(), "column"),
            list(&empty)
        );
        notes.warn(Note::new("empty-series", sentence));
    }
    notes
}

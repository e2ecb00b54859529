//! What every reader gives: named series, as the file has them.

use std::borrow::Cow;
use std::sync::Arc;

use super::DeclaredUnit;
use super::time::Millis;
use crate::base::error::{Error, ErrorKind, Place, Result, error};
use crate::base::words;
use crate::note::{Note, Notes};

/// The series of one file.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    /// The name of the file, for messages.
    pub file: String,
    pub series: Vec<Series>,
    /// Times are Unix time, not time elapsed.
    pub has_clock: bool,
    pub notes: Notes,
}

/// Samples in the file's order, which need not be that of time. A missing value is NaN.
#[derive(Debug, Clone, Default)]
pub struct Series {
    pub name: String,
    /// Shared by the columns of a table.
    pub times: Arc<Vec<Millis>>,
    pub values: Vec<f64>,
    pub measure: Measure,
    /// The unit that the values are in, if the file declares one.
    pub unit: Option<DeclaredUnit>,
    /// The first cell that could not be read. It matters only if the series is used.
    pub fault: Option<Error>,
}

/// What the file says that the values are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Measure {
    #[default]
    Plain,
    Percent,
    /// The total for the interval that ends at each time.
    PerInterval,
    /// A running total.
    Counter,
    /// The sum over a log's entries in each second.
    PerSecond,
}

impl Series {
    pub fn new(name: impl Into<String>, samples: impl IntoIterator<Item = (Millis, f64)>) -> Self {
        let (times, values): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
        Self {
            name: name.into(),
            times: Arc::new(times),
            values,
            ..Self::default()
        }
    }

    /// The finite samples in order of time; those of one instant keep the file's order.
    pub fn finite(&self) -> Vec<(Millis, f64)> {
        let all = self.times.iter().copied().zip(self.values.iter().copied());
        let mut samples: Vec<_> = all.filter(|(_, value)| value.is_finite()).collect();
        samples.sort_by_key(|&(time, _)| time);
        samples
    }

    /// The same series in cores, bytes, seconds, events a second or percent.
    pub fn in_base_unit(&self) -> Cow<'_, Self> {
        let Some(unit) = &self.unit else {
            return Cow::Borrowed(self);
        };
        let mut series = self.clone();
        series.unit = None;
        for value in &mut series.values {
            *value = unit.convert(*value);
        }
        if unit.is_share {
            series.measure = Measure::Percent;
        }
        Cow::Owned(series)
    }

    /// The note that tells of [`Self::in_base_unit`], if that changes the values.
    pub fn conversion(&self) -> Option<Note> {
        let unit = self.unit.as_ref().filter(|unit| unit.converts())?;
        let sentence = format!(
            "Values with the unit `{}` are multiplied by {}.",
            unit.name,
            unit.factor()
        );
        Some(Note::new("unit-converted", sentence))
    }

    pub(crate) fn has_finite_value(&self) -> bool {
        self.values.iter().any(|value| value.is_finite())
    }
}

impl Trace {
    /// The names of the series, as a list for a message.
    pub fn names(&self) -> String {
        let quoted = |series: &Series| format!("`{}`", series.name);
        words::list(self.series.iter().map(quoted))
    }

    /// Marks an error as one about this trace.
    pub fn error(&self, error: Error) -> Error {
        error.at(Place::file(&self.file)).of_kind(ErrorKind::Trace)
    }

    /// The series called `name`. If there is none, case, spaces, `_` and `-` are ignored, and
    /// then a unit at the end of a name.
    pub fn named(&self, name: &str) -> Vec<&Series> {
        let exact = self.filter_by_name(|candidate| candidate == name);
        if !exact.is_empty() {
            return exact;
        }
        let simplify = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
        let wanted = simplify(name);
        let alike = self.filter_by_name(|candidate| simplify(candidate) == wanted);
        if !alike.is_empty() {
            return alike;
        }
        self.filter_by_name(|candidate| {
            DeclaredUnit::split_name(candidate)
                .is_some_and(|(stem, unit)| !unit.is_share && simplify(stem) == wanted)
        })
    }

    /// The series with that name, or else those that match it with `*` standing for any text.
    /// It is an error if there is none.
    pub fn select(&self, pattern: &str) -> Result<Vec<&Series>> {
        let named = self.named(pattern);
        if !named.is_empty() {
            return Ok(named);
        }
        let literals: Vec<_> = pattern.split('*').map(regex_lite::escape).collect();
        let regex = format!("(?s)^{}$", literals.join(".*"));
        let regex = regex_lite::Regex::new(&regex).map_err(Error::new)?;
        let matching = self.filter_by_name(|name| regex.is_match(name));
        if matching.is_empty() {
            let error = error!("there is no series `{pattern}`, only: {}", self.names());
            return Err(self.error(error.help("write one of those, or a pattern with *")));
        }
        Ok(matching)
    }

    fn filter_by_name(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<&Series> {
        self.series
            .iter()
            .filter(|series| is_wanted(&series.name))
            .collect()
    }
}

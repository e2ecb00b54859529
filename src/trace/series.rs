//! What every reader gives: named series, as the file has them.

use std::sync::Arc;

use super::time::Millis;
use crate::base::error::{Error, Place, Result, error};
use crate::base::words;
use crate::note::Notes;

#[derive(Debug, Clone, Default)]
pub struct Trace {
    pub file: String,
    pub series: Vec<Series>,
    /// Times are Unix time, not time elapsed.
    pub has_clock: bool,
    pub notes: Notes,
}

/// In the file's order, which need not be that of time. A missing value is NaN.
#[derive(Debug, Clone, Default)]
pub struct Series {
    pub name: String,
    /// Shared by the columns of a table.
    pub times: Arc<Vec<Millis>>,
    pub values: Vec<f64>,
    pub measure: Measure,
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
        let mut samples: Vec<_> = all.filter(|sample| sample.1.is_finite()).collect();
        samples.sort_by_key(|sample| sample.0);
        samples
    }
}

impl Trace {
    pub fn names(&self) -> String {
        words::list(
            self.series
                .iter()
                .map(|series| format!("`{}`", series.name)),
        )
    }

    pub fn error(&self, error: Error) -> Error {
        error.at(Place::file(&self.file))
    }

    /// The series called `name`: exactly or, failing that, but for case, spaces, `_` and `-`.
    pub fn named(&self, name: &str) -> Vec<&Series> {
        let loose = |text: &str| text.to_lowercase().replace([' ', '_', '-'], "");
        let exact: Vec<_> = self
            .series
            .iter()
            .filter(|series| series.name == name)
            .collect();
        if exact.is_empty() {
            self.series
                .iter()
                .filter(|series| loose(&series.name) == loose(name))
                .collect()
        } else {
            exact
        }
    }

    /// The series with that name, or else those that match it with `*` standing for any text. At least one.
    pub fn select(&self, pattern: &str) -> Result<Vec<&Series>> {
        let mut chosen = self.named(pattern);
        if chosen.is_empty() {
            let parts: Vec<_> = pattern.split('*').map(regex_lite::escape).collect();
            let regex = regex_lite::Regex::new(&format!("(?s)^{}$", parts.join(".*")))
                .map_err(Error::new)?;
            chosen = self
                .series
                .iter()
                .filter(|series| regex.is_match(&series.name))
                .collect();
        }
        if chosen.is_empty() {
            let error = error!("there is no series `{pattern}`, only: {}", self.names());
            return Err(self.error(error.help("write one of those, or a pattern with *")));
        }
        Ok(chosen)
    }
}

//! What is known of the days to come, from the history up to some moment.

pub mod days;
pub mod trend;

use std::ops::Range;

use crate::autoscaler::Model;
use crate::base::units::Seconds;
use days::Days;
use trend::Trend;

/// All times count from the start of the history.
#[derive(Debug, Clone)]
pub struct Forecast {
    /// Nothing after this moment is known.
    pub origin: Seconds,
    /// What a sample covers: from the origin to a later date or, without one, the history's own days.
    pub horizon: Range<Seconds>,
    pub days: Days,
    pub trend: Trend,
    /// One sample in 20 has this factor on all its load, or a higher one.
    pub margin: f64,
    /// Today's settings, for a run that begins with the horizon.
    pub model: Model,
}

impl Forecast {
    pub fn is_dated(&self) -> bool {
        self.horizon.start == self.origin
    }

    pub fn duration(&self) -> Seconds {
        self.horizon.end - self.horizon.start
    }
}

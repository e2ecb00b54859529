//! The wording of notes about what runs in place of an HPA.

use std::fmt;

use crate::base::words::count;
use crate::note::StandInNote;

impl fmt::Display for StandInNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forecast { days } => write!(
                f,
                "The forecast raises the HPA's minimum to what the same time needed on up to {} \
                 (forecast.days). It is hpasim's own reference, and there is no such controller to install: it \
                 shows whether predictive scaling would pay here.",
                count(i64::from(*days), "earlier day")
            ),
            Self::NoEarlierDay => f.write_str(
                "The trace is no longer than a day, so within it the forecast has no earlier day to learn from \
                 and changes nothing.",
            ),
            Self::ForecastInPlan => f.write_str(
                "In each sample the forecast learns from the sample's earlier days, and from the trace before \
                 the sample begins. A stretch that is judged by itself, such as an event, has only the trace as \
                 its past, without growth.",
            ),
        }
    }
}

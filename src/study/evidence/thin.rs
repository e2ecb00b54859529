//! A trace that shows too little to save on.

use std::fmt;

use serde::Serialize;

use crate::base::units::Seconds;
use crate::base::words::{duration, percent};
use crate::scenario::Load;

/// Why a trace cannot justify a saving. Its `Display` is a clause, as a doubt's is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Thin {
    /// It does not show one whole day.
    #[non_exhaustive]
    UnderADay {
        /// The time that it covers.
        length_seconds: i64,
    },
    /// Most of it is gaps, or is excluded.
    #[non_exhaustive]
    MostlyGaps {
        /// The share that is, 0 to 1.
        share: f64,
    },
}

impl Thin {
    pub(super) fn of(load: &Load) -> Option<Self> {
        let length = load.demand.end();
        let excluded = load.excluded.iter().map(|range| range.end - range.start);
        // A gap may lie within an excluded stretch, so the two do not add up.
        let unseen = load.total_gaps.max(excluded.sum());
        if unseen + unseen > length {
            let share = unseen.as_f64() / length.as_f64();
            return Some(Self::MostlyGaps { share });
        }
        // The last sample stands for one more step, and a day's export may lack a few at its ends.
        let covered = length + load.demand.step.min(Seconds::HOUR);
        (100 * covered.0 < 99 * Seconds::DAY.0).then_some(Self::UnderADay {
            length_seconds: length.0,
        })
    }
}

impl fmt::Display for Thin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnderADay { length_seconds } => write!(
                f,
                "the trace covers only {}, which is under a day",
                duration(length_seconds as f64)
            ),
            Self::MostlyGaps { share } => {
                write!(f, "{} of the trace is gaps or is excluded", percent(share))
            }
        }
    }
}

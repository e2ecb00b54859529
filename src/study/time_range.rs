//! A range of time in a result.

use serde::Serialize;

use crate::base::units::Seconds;

/// From one moment of the run up to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct TimeRange {
    #[serde(rename = "from_seconds")]
    pub from: Seconds,
    #[serde(rename = "to_seconds")]
    pub to: Seconds,
}

impl TimeRange {
    pub fn length(&self) -> Seconds {
        self.to - self.from
    }

    pub fn contains(&self, time: Seconds) -> bool {
        (self.from..self.to).contains(&time)
    }
}

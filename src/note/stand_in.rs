//! What a user should know when something else runs in place of their HPA.

/// An assumption or a warning about the forecasting reference, or a program's own autoscaler.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum StandInNote {
    /// The HPA's minimum follows a forecast, which is hpasim's own reference and cannot be installed.
    Forecast {
        /// How many earlier days it draws on, at most.
        days: u32,
    },
    /// The trace is too short for the forecast to learn from.
    NoEarlierDay,
    /// A plan's forecast learns from the trace as it was recorded, without growth or events.
    ForecastInPlan,
}

impl From<StandInNote> for super::Note {
    fn from(note: StandInNote) -> Self {
        Self::StandIn(note)
    }
}

//! The settings of the forecast.

use std::sync::Arc;

use crate::autoscaler::hpa::Hpa;
use crate::base::units::Seconds;
use crate::sim::Demand;

#[derive(Debug, Clone)]
pub struct Forecast {
    pub hpa: Hpa,
    /// How many earlier days a prediction draws on, at most.
    pub days: usize,
    /// The scenario's trace, which is the past of a run that begins later than it does.
    pub trace: Arc<Demand>,
    /// When the run begins, in the time of that trace.
    pub start: Seconds,
}

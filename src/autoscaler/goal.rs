//! What an autoscaler aims for on one metric.

use crate::base::units::Milli;

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Goal {
    pub target: Target,
    pub tolerance: Tolerance,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Percent of each pod's request.
    Utilization { percent: i64, request: Milli },
    /// The mean of a per-pod metric.
    PodAverage(Milli),
    /// An Object or External metric, as it is.
    Value(Milli),
    /// An Object or External metric, divided by the replicas.
    AverageValue(Milli),
    /// The metric fails on every tick, for this reason.
    Unusable(&'static str),
}

/// How far a metric may be over and under its target, as shares of it, with no change of count.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Tolerance {
    pub up: f64,
    pub down: f64,
}

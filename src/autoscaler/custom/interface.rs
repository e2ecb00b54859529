//! What a program's own autoscaler sees and answers. All of it is public, and promised.

use std::ops::RangeInclusive;

/// A rule that sizes a workload. Each run starts from a fresh clone, which may keep any state.
pub trait Autoscaler: Clone + Send + Sync + 'static {
    /// Makes one decision. Its count is clamped to the bounds.
    fn decide(&mut self, observation: &Observation) -> Decision;

    /// The time between decisions, from 1 to 86,400. By default it is the scenario's sync period.
    fn period_seconds(&self) -> Option<u32> {
        None
    }

    /// The fewest and the most replicas. By default they are the HPA's.
    fn bounds(&self) -> Option<RangeInclusive<u32>> {
        None
    }
}

/// The workload at the moment of a decision.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Observation {
    /// Since the run began.
    pub elapsed_seconds: i64,
    /// The count that was last asked for.
    pub replicas: i64,
    /// The pods that are Ready.
    pub ready: i64,
    /// One for each of the HPA's metrics, in the manifest's order, or None while it cannot be read.
    pub readings: Vec<Option<Reading>>,
    /// The messages that wait, if there is a queue.
    pub backlog: Option<f64>,
}

/// One metric, as late as the HPA would see it. `value / target * pods` pods would be on target.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// A percent of the request for a utilization, and else in the metric's own unit.
    pub value: f64,
    /// The manifest's target, in the same unit.
    pub target: f64,
    /// The pods that the value is a mean over or, for a `Value` target, the Ready pods.
    pub pods: i64,
}

/// The replicas that an autoscaler wants.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Decision {
    pub(crate) replicas: i64,
    pub(crate) reason: Option<String>,
}

impl Decision {
    /// Asks for this many replicas.
    pub fn new(replicas: i64) -> Self {
        Self {
            replicas,
            reason: None,
        }
    }

    /// Adds a reason, which an explanation shows.
    #[must_use]
    pub fn because(mut self, reason: impl Into<String>) -> Self {
        self.reason = Some(reason.into());
        self
    }
}

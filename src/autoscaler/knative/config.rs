//! The settings of a revision's autoscaler, and its clock.

use crate::autoscaler::Bounds;
use crate::base::units::{Replicas, Seconds};
use crate::sim::Timing;

pub const TICK: Seconds = Seconds(2);

/// Knative has its own collector, and no setting changes its pace.
pub const TIMING: Timing = Timing {
    sync_period: TICK,
    phase: Seconds::ZERO,
    reading_interval: Seconds(1),
    reading_delay: Seconds::ZERO,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Knative {
    /// The metric's index among the demand's signals.
    pub signal: usize,
    /// The other metric is requests a second.
    pub counts_concurrency: bool,
    /// What one pod is meant to take at most.
    pub target: f64,
    /// The load that is wanted on each pod: the target times the utilization.
    pub goal: f64,
    pub stable_window: Seconds,
    /// No longer than the stable one.
    pub panic_window: Seconds,
    pub is_exponential: bool,
    /// A multiple of the Ready pods.
    pub panic_threshold: f64,
    pub max_up_rate: f64,
    pub max_down_rate: f64,
    pub scale_down_delay: Seconds,
    /// Zero if there is none.
    pub activation_scale: Replicas,
    pub initial_scale: Replicas,
    pub bounds: Bounds,
    /// None if the cluster has it switched off.
    pub scale_to_zero: Option<ScaleToZero>,
}

impl Knative {
    pub(super) fn pods_for(&self, load: f64) -> Replicas {
        Replicas::ceil(load / self.goal)
    }

    /// `count`, raised to the activation scale if the load wants any pod at all.
    pub(super) fn activated(&self, count: Replicas, wanted: Replicas) -> Replicas {
        if wanted > Replicas::ZERO {
            count.max(self.activation_scale)
        } else {
            count
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScaleToZero {
    /// How long the activator must have been in the path of the requests.
    pub grace_period: Seconds,
    /// How long the revision must have been inactive.
    pub retention: Seconds,
    /// The spare capacity below which the activator is in that path: 0 for never, -1 for always.
    pub burst_capacity: f64,
}

//! What the controller can see of a workload.

use crate::base::units::{Milli, Replicas, Seconds};

/// What the controller can ask of the cluster. `metric` is an index into the HPA's metrics.
pub trait Observations {
    /// The target's `spec.replicas`.
    fn replicas(&self) -> Replicas;
    /// The pods of every revision, surge and lost ones included.
    fn status_replicas(&self) -> Replicas;
    /// Terminating ones included.
    fn ready_pods(&self) -> Replicas;
    /// False while the metrics API gives nothing for this metric.
    fn is_available(&self, metric: usize) -> bool;
    /// Visits every pod, in groups that are alike, with its sample of a per-pod metric.
    fn visit_pods(&self, metric: usize, visit: impl FnMut(PodGroup));
    /// The value of an Object or External metric.
    fn value(&self, metric: usize) -> Milli;
}

/// Pods that have the same status and the same sample.
#[derive(Debug, Clone, Copy)]
pub struct PodGroup {
    pub count: Replicas,
    /// None while Pending.
    pub running: Option<Running>,
    pub sample: Option<Sample>,
}

/// The status of a pod that has started.
#[derive(Debug, Clone, Copy)]
pub struct Running {
    pub start_time: Seconds,
    pub is_ready: bool,
    /// When the Ready condition last changed.
    pub last_transition: Seconds,
}

/// One pod's value in the metrics API, measured over the `window` that ends at `timestamp`.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub value: Milli,
    pub timestamp: Seconds,
    pub window: Seconds,
}

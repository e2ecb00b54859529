//! The replica count that one metric proposes: `replica_calculator.go`.

mod per_pod;

use self::per_pod::PodTarget;
use super::config::Hpa;
use crate::autoscaler::Target;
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

/// The count that a metric asks for, and the figures that led to it.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Proposal {
    pub replicas: Replicas,
    pub basis: Basis,
    /// What the status reports: a percent for Utilization, else milli-units.
    pub observed: i64,
    /// Observed over target.
    pub ratio: f64,
    /// The ratio with the values assumed for missing and unready pods, if any had to be assumed.
    pub adjusted_ratio: Option<f64>,
    /// The pods that the final ratio is multiplied by.
    pub multiplier: Replicas,
    /// Pods whose samples count. This and the next two are zero for Object and External metrics.
    pub counted: Replicas,
    /// Pods that are Pending, or whose CPU samples are set aside.
    pub unready: Replicas,
    /// Running pods without a sample.
    pub missing: Replicas,
}

/// The rule that gave a proposal its count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Basis {
    /// The ratio times the pods, rounded up.
    Ratio,
    /// The value over the target, rounded up.
    Quotient,
    /// The ratio is close enough to 1, so the count stays.
    WithinTolerance,
    /// The values assumed for missing and unready pods reversed the direction, so the count stays.
    Reversed,
}

/// Why a metric proposes nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Failure {
    /// The metrics API gives no answer.
    Unavailable,
    /// There are no pods, or none with a sample that counts.
    NoSamples,
    /// The metric can never be computed, for this reason.
    Unusable(&'static str),
}

impl Proposal {
    /// What the metric would ask for with no tolerance.
    pub fn untolerated(&self) -> Replicas {
        match self.basis {
            Basis::WithinTolerance => {
                Replicas::ceil(self.adjusted_ratio.unwrap_or(self.ratio) * self.multiplier.as_f64())
            }
            _ => self.replicas,
        }
    }

    /// The proposal of an Object or External metric, which looks at no pod's sample.
    #[inline]
    fn of_single_value(
        replicas: Replicas,
        basis: Basis,
        observed: i64,
        ratio: f64,
        multiplier: Replicas,
    ) -> Self {
        Self {
            replicas,
            basis,
            observed,
            ratio,
            adjusted_ratio: None,
            multiplier,
            counted: Replicas::ZERO,
            unready: Replicas::ZERO,
            missing: Replicas::ZERO,
        }
    }
}

/// What the HPA's metric with this index proposes.
#[inline(always)]
pub fn propose(
    hpa: &Hpa,
    metric: usize,
    cluster: &impl Observations,
    now: Seconds,
) -> Result<Proposal, Failure> {
    match hpa.metrics[metric].target {
        Target::Unusable(reason) => Err(Failure::Unusable(reason)),
        _ if !cluster.is_available(metric) => Err(Failure::Unavailable),
        Target::Utilization { percent, request } => {
            let target = PodTarget {
                value: percent,
                request: Some(request),
            };
            per_pod::propose(hpa, metric, cluster, now, target)
        }
        Target::PodAverage(average) => {
            let target = PodTarget {
                value: average.0,
                request: None,
            };
            per_pod::propose(hpa, metric, cluster, now, target)
        }
        Target::Value(target) => Ok(by_value(hpa, cluster, cluster.value(metric), target)),
        Target::AverageValue(target) => {
            let value = cluster.value(metric);
            Ok(by_average_value(
                hpa,
                cluster.status_replicas(),
                value,
                target,
            ))
        }
    }
}

/// getUsageRatioReplicaCount: an Object or External metric with a `value` target.
#[inline]
fn by_value(hpa: &Hpa, cluster: &impl Observations, value: Milli, target: Milli) -> Proposal {
    let current = cluster.replicas();
    let ready = cluster.ready_pods();
    let ratio = value.as_f64() / target.as_f64();
    let (replicas, basis) = if current == Replicas::ZERO {
        (Replicas::ceil(ratio), Basis::Quotient)
    } else if hpa.within_tolerance(ratio) {
        (current, Basis::WithinTolerance)
    } else {
        (Replicas::ceil(ratio * ready.as_f64()), Basis::Ratio)
    };
    let multiplier = if basis == Basis::Quotient {
        current
    } else {
        ready
    };
    Proposal::of_single_value(replicas, basis, value.0, ratio, multiplier)
}

/// GetObjectPerPodMetricReplicas and GetExternalPerPodMetricReplicas: an Object or External metric with an
/// `averageValue` target.
#[inline]
fn by_average_value(hpa: &Hpa, pods: Replicas, value: Milli, target: Milli) -> Proposal {
    // At zero replicas the ratio is not finite, and so is never within tolerance.
    let ratio = value.as_f64() / (target.as_f64() * pods.as_f64());
    let observed = (value.0 as u64).div_ceil(pods.0.max(1) as u64) as i64;
    // It is the pods that are kept, not `spec.replicas`, so surge pods can ratchet the count up.
    let (replicas, basis) = if hpa.within_tolerance(ratio) {
        (pods, Basis::WithinTolerance)
    } else {
        let quotient = value.as_f64() / target.as_f64();
        (Replicas::ceil(quotient), Basis::Quotient)
    };
    Proposal::of_single_value(replicas, basis, observed, ratio, pods)
}

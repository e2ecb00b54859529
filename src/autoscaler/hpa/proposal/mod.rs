//! The replica count that one metric proposes: `replica_calculator.go`.

mod observations;
mod per_pod;
mod result;

pub use observations::{Observations, PodGroup, Running, Sample};
pub use result::{Basis, Failure, Proposal};

use self::per_pod::PodTarget;
use super::config::Hpa;
use crate::autoscaler::Target;
use crate::base::units::{Milli, Replicas, Seconds};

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

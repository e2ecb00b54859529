//! One metric's proposal: `replica_calculator.go`.

use super::config::{Flags, Hpa};
use crate::autoscaler::Target;
use crate::base::units::{Milli, Replicas, Seconds};

/// What the controller can ask of the cluster. `metric` is an index into the HPA's metrics.
pub trait Observations {
    /// The target's `spec.replicas`, which here is also its `status.replicas`.
    fn replicas(&self) -> Replicas;
    fn ready_pods(&self) -> Replicas;
    /// False while the metrics API gives nothing for this metric.
    fn is_available(&self, metric: usize) -> bool;
    /// Visits every pod, in groups that are alike, with its sample of a per-pod metric.
    fn visit_pods(&self, metric: usize, visit: impl FnMut(PodGroup));
    /// The value of an Object or External metric.
    fn value(&self, metric: usize) -> Milli;
}

#[derive(Debug, Clone, Copy)]
pub struct PodGroup {
    pub count: Replicas,
    /// None while Pending.
    pub running: Option<Running>,
    pub sample: Option<Sample>,
}

#[derive(Debug, Clone, Copy)]
pub struct Running {
    pub start_time: Seconds,
    pub is_ready: bool,
    /// When the Ready condition last changed.
    pub last_transition: Seconds,
}

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub value: Milli,
    pub timestamp: Seconds,
    pub window: Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Proposal {
    pub replicas: Replicas,
    pub basis: Basis,
    /// What the status reports: a percent for Utilization, else milli-units.
    pub observed: i64,
    /// Observed over target.
    pub ratio: f64,
    /// The ratio after stand-ins for missing and unready pods were added, if they were.
    pub adjusted_ratio: Option<f64>,
    /// The pods that the final ratio is multiplied by.
    pub multiplier: Replicas,
    pub counted: Replicas,
    pub unready: Replicas,
    pub missing: Replicas,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Basis {
    /// The ratio times the pods, rounded up.
    Ratio,
    /// The value over the target, rounded up.
    Quotient,
    WithinTolerance,
    /// The stand-ins turned the direction around, so the count stays.
    Reversed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Failure {
    Unavailable,
    /// There are no pods, or none with a sample that counts.
    NoSamples,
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
}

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
            per_pod(hpa, metric, cluster, now, percent, Some(request))
        }
        Target::PodAverage(target) => per_pod(hpa, metric, cluster, now, target.0, None),
        Target::Value(target) => Ok(by_value(hpa, cluster, cluster.value(metric), target)),
        Target::AverageValue(target) => Ok(by_average_value(
            hpa,
            cluster.replicas(),
            cluster.value(metric),
            target,
        )),
    }
}

/// GetResourceReplicas with a request, calcPlainMetricReplicas without.
#[inline(always)]
fn per_pod(
    hpa: &Hpa,
    metric: usize,
    cluster: &impl Observations,
    now: Seconds,
    target: i64,
    request: Option<Milli>,
) -> Result<Proposal, Failure> {
    let (mut usage, mut counted, mut unready, mut missing) =
        (0i128, Replicas::ZERO, Replicas::ZERO, Replicas::ZERO);
    let is_cpu = hpa.metrics[metric].is_cpu;
    cluster.visit_pods(
        metric,
        #[inline(always)]
        |group| match (group.running, group.sample) {
            (None, _) => unready += group.count,
            (Some(_), None) => missing += group.count,
            (Some(pod), Some(sample))
                if is_cpu && is_unready_for_cpu(&hpa.flags, pod, sample, now) =>
            {
                unready += group.count;
            }
            (Some(_), Some(sample)) => {
                usage += i128::from(sample.value.0) * i128::from(group.count.0);
                counted += group.count;
            }
        },
    );
    if counted == Replicas::ZERO {
        return Err(Failure::NoSamples);
    }
    // Truncated to a whole percent or milli-unit before the ratio is taken.
    let mean = |usage: i128, pods: Replicas| match request {
        Some(request) => quotient(100 * usage, i128::from(request.0) * i128::from(pods.0)),
        None => quotient(usage, pods.0.into()),
    };
    let current = cluster.replicas();
    let observed = mean(usage, counted);
    let ratio = observed as f64 / target as f64;
    let proposal = |replicas, basis, adjusted_ratio, multiplier| {
        Ok(Proposal {
            replicas,
            basis,
            observed,
            ratio,
            adjusted_ratio,
            multiplier,
            counted,
            unready,
            missing,
        })
    };
    if missing == Replicas::ZERO && !(unready > Replicas::ZERO && ratio > 1.0) {
        return match hpa.within_tolerance(ratio) {
            true => proposal(current, Basis::WithinTolerance, None, counted),
            false => proposal(
                Replicas::ceil(ratio * counted.as_f64()),
                Basis::Ratio,
                None,
                counted,
            ),
        };
    }

    let mut pods = counted;
    if ratio < 1.0 {
        let stand_in = request.map_or(target, |request| {
            quotient(i128::from(request.0) * i128::from(target.max(100)), 100)
        });
        usage += i128::from(stand_in) * i128::from(missing.0);
        pods += missing;
    } else if ratio > 1.0 {
        pods += missing + unready;
    } else if request.is_none() && !hpa.flags.release.leaves_missing_pods_out_on_target() {
        pods += missing;
    }
    let adjusted = mean(usage, pods) as f64 / target as f64;
    if hpa.within_tolerance(adjusted) {
        return proposal(current, Basis::WithinTolerance, Some(adjusted), pods);
    }
    let replicas = Replicas::ceil(adjusted * pods.as_f64());
    let flipped = (ratio < 1.0 && adjusted > 1.0) || (ratio > 1.0 && adjusted < 1.0);
    let backwards =
        (adjusted < 1.0 && replicas > current) || (adjusted > 1.0 && replicas < current);
    match flipped || backwards {
        true => proposal(current, Basis::Reversed, Some(adjusted), pods),
        false => proposal(replicas, Basis::Ratio, Some(adjusted), pods),
    }
}

/// The CPU rule of groupPods.
#[inline(always)]
fn is_unready_for_cpu(flags: &Flags, pod: Running, sample: Sample, now: Seconds) -> bool {
    if now < pod.start_time + flags.cpu_initialization_period {
        !pod.is_ready || sample.timestamp < pod.last_transition + sample.window
    } else {
        !pod.is_ready && pod.last_transition < pod.start_time + flags.initial_readiness_delay
    }
}

/// Sums are wide so that they cannot overflow, but nearly all fit a machine word, whose division is far cheaper.
#[inline(always)]
fn quotient(dividend: i128, divisor: i128) -> i64 {
    if (dividend | divisor) >> 63 == 0 {
        (dividend as u64 / divisor as u64) as i64
    } else {
        i64::try_from(dividend / divisor).unwrap_or(i64::MAX)
    }
}

fn whole(
    replicas: Replicas,
    basis: Basis,
    observed: i64,
    ratio: f64,
    multiplier: Replicas,
) -> Proposal {
    let none = Replicas::ZERO;
    Proposal {
        replicas,
        basis,
        observed,
        ratio,
        adjusted_ratio: None,
        multiplier,
        counted: none,
        unready: none,
        missing: none,
    }
}

/// getUsageRatioReplicaCount.
#[inline]
fn by_value(hpa: &Hpa, cluster: &impl Observations, value: Milli, target: Milli) -> Proposal {
    let (current, ready) = (cluster.replicas(), cluster.ready_pods());
    let ratio = value.as_f64() / target.as_f64();
    if current == Replicas::ZERO {
        whole(
            Replicas::ceil(ratio),
            Basis::Quotient,
            value.0,
            ratio,
            current,
        )
    } else if hpa.within_tolerance(ratio) {
        whole(current, Basis::WithinTolerance, value.0, ratio, ready)
    } else {
        whole(
            Replicas::ceil(ratio * ready.as_f64()),
            Basis::Ratio,
            value.0,
            ratio,
            ready,
        )
    }
}

/// GetObjectPerPodMetricReplicas and GetExternalPerPodMetricReplicas. At zero replicas the ratio is not finite, and
/// so is never within tolerance.
#[inline]
fn by_average_value(hpa: &Hpa, current: Replicas, value: Milli, target: Milli) -> Proposal {
    let ratio = value.as_f64() / (target.as_f64() * current.as_f64());
    let observed = (value.0 as u64).div_ceil(current.0.max(1) as u64) as i64;
    if hpa.within_tolerance(ratio) {
        whole(current, Basis::WithinTolerance, observed, ratio, current)
    } else {
        whole(
            Replicas::ceil(value.as_f64() / target.as_f64()),
            Basis::Quotient,
            observed,
            ratio,
            current,
        )
    }
}

//! The proposal of a metric with a sample for each pod: GetResourceReplicas and calcPlainMetricReplicas.

use super::{Basis, Failure, Observations, Proposal, Running, Sample};
use crate::autoscaler::hpa::config::{Flags, Hpa};
use crate::base::units::{Milli, Replicas, Seconds};

/// What the mean of the pods' samples should be.
#[derive(Clone, Copy)]
pub struct PodTarget {
    /// A percent of the request if there is one, and otherwise milli-units.
    pub value: i64,
    /// One pod's request, for a Utilization target.
    pub request: Option<Milli>,
}

/// The sum of some pods' samples.
#[derive(Clone, Copy)]
struct Usage {
    /// In milli-units.
    total: i128,
    pods: Replicas,
}

/// The pods, sorted as groupPods sorts them.
#[derive(Clone, Copy)]
struct GroupedPods {
    counted: Usage,
    unready: Replicas,
    missing: Replicas,
}

#[inline(always)]
pub fn propose(
    hpa: &Hpa,
    metric: usize,
    cluster: &impl Observations,
    now: Seconds,
    target: PodTarget,
) -> Result<Proposal, Failure> {
    let pods = group_pods(hpa, metric, cluster, now);
    if pods.counted.pods == Replicas::ZERO {
        return Err(Failure::NoSamples);
    }
    let current = cluster.replicas();
    let observed = target.mean(pods.counted);
    let ratio = observed as f64 / target.value as f64;
    let mut proposal = Proposal {
        replicas: current,
        basis: Basis::WithinTolerance,
        observed,
        ratio,
        adjusted_ratio: None,
        multiplier: pods.counted.pods,
        counted: pods.counted.pods,
        unready: pods.unready,
        missing: pods.missing,
    };

    let scales_up_with_unready = pods.unready > Replicas::ZERO && ratio > 1.0;
    if pods.missing == Replicas::ZERO && !scales_up_with_unready {
        if !hpa.within_tolerance(ratio) {
            proposal.replicas = Replicas::ceil(ratio * pods.counted.pods.as_f64());
            proposal.basis = Basis::Ratio;
        }
        return Ok(proposal);
    }

    let assumed = assume_usage(&hpa.flags, pods, ratio, target);
    let adjusted_ratio = target.mean(assumed) as f64 / target.value as f64;
    proposal.adjusted_ratio = Some(adjusted_ratio);
    proposal.multiplier = assumed.pods;
    if hpa.within_tolerance(adjusted_ratio) {
        return Ok(proposal);
    }
    let replicas = Replicas::ceil(adjusted_ratio * assumed.pods.as_f64());
    if reverses_direction(ratio, adjusted_ratio, current, replicas) {
        proposal.basis = Basis::Reversed;
    } else {
        proposal.replicas = replicas;
        proposal.basis = Basis::Ratio;
    }
    Ok(proposal)
}

/// groupPods.
#[inline(always)]
fn group_pods(hpa: &Hpa, metric: usize, cluster: &impl Observations, now: Seconds) -> GroupedPods {
    let is_cpu = hpa.metrics[metric].is_cpu;
    let mut counted = Usage {
        total: 0,
        pods: Replicas::ZERO,
    };
    let mut unready = Replicas::ZERO;
    let mut missing = Replicas::ZERO;
    cluster.visit_pods(
        metric,
        #[inline(always)]
        |group| match (group.running, group.sample) {
            (None, _) => unready += group.count,
            (Some(_), None) => missing += group.count,
            (Some(pod), Some(sample)) => {
                if is_cpu && is_unready_for_cpu(&hpa.flags, pod, sample, now) {
                    unready += group.count;
                } else {
                    counted.add(sample.value, group.count);
                }
            }
        },
    );
    GroupedPods {
        counted,
        unready,
        missing,
    }
}

/// The CPU rule of groupPods, which keeps the CPU that a pod burns while starting from causing a scale-up.
#[inline(always)]
fn is_unready_for_cpu(flags: &Flags, pod: Running, sample: Sample, now: Seconds) -> bool {
    if now < pod.start_time + flags.cpu_initialization_period {
        // The sample counts only if the pod was Ready for all of its window.
        !pod.is_ready || sample.timestamp < pod.last_transition + sample.window
    } else {
        // Later, only a pod that has never been Ready is set aside.
        !pod.is_ready && pod.last_transition < pod.start_time + flags.initial_readiness_delay
    }
}

/// Adds the pods without a usable sample, at whichever usage damps the change that `ratio` asks for.
#[inline(always)]
fn assume_usage(flags: &Flags, pods: GroupedPods, ratio: f64, target: PodTarget) -> Usage {
    let mut usage = pods.counted;
    if ratio < 1.0 {
        usage.add(target.busy_pod_usage(), pods.missing);
    } else if ratio > 1.0 {
        usage.add(Milli(0), pods.missing + pods.unready);
    } else if target.request.is_none() && !flags.release.leaves_missing_pods_out_on_target() {
        usage.add(Milli(0), pods.missing);
    }
    usage
}

/// Whether the assumed usage took the ratio across 1, or gives a count that moves against the ratio.
#[inline(always)]
fn reverses_direction(
    ratio: f64,
    adjusted_ratio: f64,
    current: Replicas,
    proposed: Replicas,
) -> bool {
    let crosses_one =
        (ratio < 1.0 && adjusted_ratio > 1.0) || (ratio > 1.0 && adjusted_ratio < 1.0);
    let moves_against_ratio = (adjusted_ratio < 1.0 && proposed > current)
        || (adjusted_ratio > 1.0 && proposed < current);
    crosses_one || moves_against_ratio
}

impl Usage {
    #[inline(always)]
    fn add(&mut self, each: Milli, pods: Replicas) {
        self.total += i128::from(each.0) * i128::from(pods.0);
        self.pods += pods;
    }
}

impl PodTarget {
    /// The mean usage in the target's unit. Upstream truncates it to a whole number before it takes the ratio.
    #[inline(always)]
    fn mean(self, usage: Usage) -> i64 {
        let pods = i128::from(usage.pods.0);
        match self.request {
            Some(request) => quotient(100 * usage.total, i128::from(request.0) * pods),
            None => quotient(usage.total, pods),
        }
    }

    /// What a missing pod is taken to use in a scale-down: the target, but no less than all of its request.
    #[inline(always)]
    fn busy_pod_usage(self) -> Milli {
        match self.request {
            Some(request) => {
                let percent = i128::from(self.value.max(100));
                Milli(quotient(i128::from(request.0) * percent, 100))
            }
            None => Milli(self.value),
        }
    }
}

/// Sums are 128 bits wide so that they cannot overflow, but nearly all fit in 64, where division is far cheaper.
#[inline(always)]
fn quotient(dividend: i128, divisor: i128) -> i64 {
    let both_fit = (dividend | divisor) >> 63 == 0;
    if both_fit {
        (dividend as u64 / divisor as u64) as i64
    } else {
        i64::try_from(dividend / divisor).unwrap_or(i64::MAX)
    }
}

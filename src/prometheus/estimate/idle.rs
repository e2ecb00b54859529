//! What a pod uses with no load. Summed usage holds that once for each pod that happened to run.
//!
//! A regression of usage on replicas would not find it, since the HPA makes replicas follow the
//! load. But the load does not jump when the count does, so the jump in usage across a change is
//! the idle use of the pods that came or went.

use std::ops::Range;

use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::kube::workload::pod::Resource;

/// The trend on each side of a change is taken from this many samples, at most and at least.
/// Over more, the load is no longer a straight line.
const LONGEST_SIDE: usize = 4;
const SHORTEST_SIDE: usize = 2;
/// The most samples between the two sides.
const LONGEST_CHANGE: usize = 16;
/// With fewer changes of the count than this, the idle use is guessed.
const FEWEST_CHANGES: usize = 3;

type Sample = (Seconds, f64);

/// What one change of the count says of the idle use.
struct Jump {
    per_pod: f64,
    /// The inverse of its variance. The load's noise grows with its level and with the time between
    /// the sides, and is divided among the pods that came or went.
    weight: f64,
}

/// The idle use of one container in one pod.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// In cores or bytes.
    pub value: f64,
    /// Whether changes of the count showed it. If not, it is a guess.
    pub is_measured: bool,
}

/// Estimates the idle use from the usage of all pods, and the number of pods at each sample.
pub fn estimate(usage: &[Sample], pods: &[f64], resource: Resource) -> Estimate {
    let lowest_use = lowest_use_per_pod(usage, pods);
    let mut jumps = jumps_per_pod(usage, pods);
    if jumps.len() >= FEWEST_CHANGES
        && let Some(median) = weighted_median(&mut jumps)
    {
        // No pod uses less than its idle amount.
        return Estimate {
            value: median.clamp(0.0, lowest_use.max(0.0)),
            is_measured: true,
        };
    }
    // The cautious guess is that all CPU follows the load, and that more pods relieve no memory.
    let value = match resource {
        Resource::Cpu => 0.0,
        Resource::Memory => lowest_use,
    };
    Estimate {
        value,
        is_measured: false,
    }
}

fn weighted_median(jumps: &mut [Jump]) -> Option<f64> {
    jumps.sort_by(|a, b| a.per_pod.total_cmp(&b.per_pod));
    let mut weight_left = jumps.iter().map(|jump| jump.weight).sum::<f64>() / 2.0;
    for jump in jumps {
        weight_left -= jump.weight;
        if weight_left <= 0.0 {
            return Some(jump.per_pod);
        }
    }
    None
}

/// A low percentile and not the minimum, since a pod that is starting may use less than idle.
fn lowest_use_per_pod(usage: &[Sample], pods: &[f64]) -> f64 {
    let mut per_pod = Vec::new();
    for (&(_, total), &count) in usage.iter().zip(pods) {
        if count > 0.0 {
            per_pod.push(total / count);
        }
    }
    percentile(&mut per_pod, 0.02).unwrap_or(0.0)
}

/// For each change of the count that can be trusted, the jump in usage divided by the change.
fn jumps_per_pod(usage: &[Sample], pods: &[f64]) -> Vec<Jump> {
    let mut at_falls = Vec::new();
    let mut at_rises = Vec::new();
    for [earlier, later] in steady_stretches(pods).array_windows() {
        let change = pods[later.start] - pods[earlier.start];
        let are_far_apart = later.start - earlier.end > LONGEST_CHANGE;
        if change == 0.0 || are_far_apart {
            continue;
        }
        let before = &usage[earlier.end - earlier.len().min(LONGEST_SIDE)..earlier.end];
        let after = &usage[later.start..later.start + later.len().min(LONGEST_SIDE)];
        let before_moments = Moments::of(before);
        let level = before_moments.mean_value.max(f64::EPSILON);
        let distance = Moments::of(after).mean_time - before_moments.mean_time;
        let found = Jump {
            per_pod: jump(before, after) / change,
            weight: (change / level).powi(2) / distance,
        };
        if change < 0.0 {
            at_falls.push(found);
        } else {
            at_rises.push(found);
        }
    }
    // Falls are the better evidence. A rise answers a change in load just before it, while a fall
    // comes a stabilization window later, when the load is calm again.
    if at_falls.len() < FEWEST_CHANGES {
        at_falls.extend(at_rises);
    }
    at_falls
}

/// The stretches of samples with one count, without the sample at each end, which may be part of
/// a change.
fn steady_stretches(pods: &[f64]) -> Vec<Range<usize>> {
    let mut stretches = Vec::new();
    let mut start = 0;
    for run in pods.chunk_by(|a, b| a == b) {
        let end = start + run.len();
        if run.len() >= SHORTEST_SIDE + 2 {
            stretches.push(start + 1..end - 1);
        }
        start = end;
    }
    stretches
}

/// The distance between two parallel lines, fitted by least squares to the samples on each side.
fn jump(before: &[Sample], after: &[Sample]) -> f64 {
    let before = Moments::of(before);
    let after = Moments::of(after);
    let slope =
        (before.covariation + after.covariation) / (before.time_variation + after.time_variation);
    after.mean_value - before.mean_value - slope * (after.mean_time - before.mean_time)
}

/// What fitting a line needs to know of some samples.
struct Moments {
    mean_time: f64,
    mean_value: f64,
    /// The sum of the products of time and value, each less its mean.
    covariation: f64,
    /// The sum of the squares of time less its mean.
    time_variation: f64,
}

impl Moments {
    fn of(samples: &[Sample]) -> Self {
        let count = samples.len() as f64;
        let mean_time = samples.iter().map(|(time, _)| time.as_f64()).sum::<f64>() / count;
        let mean_value = samples.iter().map(|(_, value)| value).sum::<f64>() / count;
        let mut covariation = 0.0;
        let mut time_variation = 0.0;
        for (time, value) in samples {
            let offset = time.as_f64() - mean_time;
            covariation += offset * (value - mean_value);
            time_variation += offset.powi(2);
        }
        Self {
            mean_time,
            mean_value,
            covariation,
            time_variation,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_idle_use_although_replicas_follow_the_load() {
        let load = |index: i64| 6.0 + 4.0 * (index as f64 / 460.0).sin();
        let pods: Vec<f64> = (0..5760).map(|index| (load(index) / 0.5).ceil()).collect();
        let usage: Vec<_> = (0..)
            .zip(&pods)
            .map(|(index, pods)| (Seconds(30 * index), load(index) + 0.08 * pods))
            .collect();
        let idle = estimate(&usage, &pods, Resource::Cpu);
        assert!(idle.is_measured);
        assert!((idle.value - 0.08).abs() < 0.002, "{idle:?}");

        let guess = Estimate {
            value: 0.0,
            is_measured: false,
        };
        assert_eq!(estimate(&usage, &[4.0; 5760], Resource::Cpu), guess);
    }
}

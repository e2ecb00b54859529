//! What a pod uses with no load. Summed usage holds that once for each pod that happened to run.
//!
//! A regression of usage on replicas would not find it, since the HPA makes replicas follow the load. But the load
//! does not jump when the count does, so the jump in usage across a change is the idle use of the pods that changed.

use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::kube::pod::Resource;
use crate::trace::points::Points;

/// The samples on each side of a change that its trend is taken from, at most and at least.
const SIDE: usize = 8;
const SHORTEST_SIDE: usize = 2;
const FEWEST_CHANGES: usize = 3;

/// The mean of `counts` over the `window` before each time, sampled every `step`.
pub fn window_means(
    counts: &Points,
    times: impl Iterator<Item = Seconds> + Clone,
    window: Seconds,
    step: Seconds,
) -> Vec<f64> {
    let lags: Vec<i64> = (1..=(window.0 / step.0).clamp(1, 60))
        .map(|lag| (lag * step.0).min(window.0))
        .collect();
    let mut means = vec![0.0; times.clone().count()];
    for &lag in &lags {
        let earlier = counts.values_at(times.clone().map(|time| time - Seconds(lag)));
        means
            .iter_mut()
            .zip(earlier)
            .for_each(|(sum, count)| *sum += count);
    }
    means
        .into_iter()
        .map(|sum| sum / lags.len() as f64)
        .collect()
}

/// The idle use of one pod, and whether changes of the count showed it. `pods` has a count for each sample.
pub fn estimate(usage: &[(Seconds, f64)], pods: &[f64], resource: Resource) -> (f64, bool) {
    let mut each: Vec<f64> = usage
        .iter()
        .zip(pods)
        .filter(|(_, pods)| **pods > 0.0)
        .map(|(sample, pods)| sample.1 / pods)
        .collect();
    // No pod uses less than its idle amount. A low percentile, as a pod that is starting does.
    let floor = percentile(&mut each, 0.02).unwrap_or(0.0);
    let (mut steady, mut start) = (Vec::new(), 0);
    for run in pods.chunk_by(|a, b| a == b) {
        // The samples next to a change may be part of it.
        steady.extend((run.len() >= SHORTEST_SIDE + 2).then_some(start + 1..start + run.len() - 1));
        start += run.len();
    }
    let (mut falls, mut rises) = (Vec::new(), Vec::new());
    for pair in steady
        .windows(2)
        .filter(|pair| pair[1].start - pair[0].end <= 2 * SIDE)
    {
        let (before, after) = (
            &usage[pair[0].start.max(pair[0].end.saturating_sub(SIDE))..pair[0].end],
            &usage[pair[1].start..pair[1].end.min(pair[1].start + SIDE)],
        );
        let change = pods[pair[1].start] - pods[pair[0].start];
        if change != 0.0 {
            if change < 0.0 { &mut falls } else { &mut rises }.push(jump(before, after) / change);
        }
    }
    // A rise answers a change in load just before it. A fall comes a window later, when the load is calm again.
    if falls.len() < FEWEST_CHANGES {
        falls.extend(rises);
    }
    match percentile(&mut falls, 0.5).filter(|_| falls.len() >= FEWEST_CHANGES) {
        Some(idle) => (idle.clamp(0.0, floor.max(0.0)), true),
        // The cautious guess for each: CPU that all follows the load, and memory that more pods do not relieve.
        None => (
            if resource == Resource::Cpu {
                0.0
            } else {
                floor
            },
            false,
        ),
    }
}

/// The distance between two parallel lines, fitted to the samples before and after.
fn jump(before: &[(Seconds, f64)], after: &[(Seconds, f64)]) -> f64 {
    let centre = |side: &[(Seconds, f64)]| {
        let (time, value) = side.iter().fold((0.0, 0.0), |sum, sample| {
            (sum.0 + sample.0.as_f64(), sum.1 + sample.1)
        });
        (time / side.len() as f64, value / side.len() as f64)
    };
    let (mut covariance, mut variance) = (0.0, 0.0);
    for side in [before, after] {
        let (time, value) = centre(side);
        covariance += side
            .iter()
            .map(|sample| (sample.0.as_f64() - time) * (sample.1 - value))
            .sum::<f64>();
        variance += side
            .iter()
            .map(|sample| (sample.0.as_f64() - time).powi(2))
            .sum::<f64>();
    }
    let (from, to) = (centre(before), centre(after));
    to.1 - from.1 - covariance / variance * (to.0 - from.0)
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
        let (idle, is_measured) = estimate(&usage, &pods, Resource::Cpu);
        assert!(is_measured && (idle - 0.08).abs() < 0.002, "{idle}");
        assert_eq!(estimate(&usage, &[4.0; 5760], Resource::Cpu), (0.0, false));
    }
}

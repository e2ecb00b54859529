//! How much load the history shows that one pod can take within the SLO.

use super::curve::{LatencyCurve, Sample};
use crate::base::statistics::{percentile, wilson_interval};
use crate::base::units::Seconds;

/// Fewer samples than this show nothing, whether they are slow or healthy.
const FEWEST_AS_EVIDENCE: usize = 10;
/// A pod must have been healthy at a load, or above it, for this long in all.
const FAIR_TIME: Seconds = Seconds(900);
/// A crossing further than this factor above the nearest sample lies in loads that were never seen.
const WIDEST_LEAP: f64 = 1.15;

/// The load at which the curve crosses the SLO, if the samples on both sides bear that out.
pub fn knee(curve: &LatencyCurve, samples: &[Sample], slo_seconds: f64) -> Option<f64> {
    let crossing = curve.crossing(slo_seconds)?;
    let beyond = samples.iter().filter(|sample| sample.load > crossing);
    let slow = beyond
        .clone()
        .filter(|sample| sample.latency_seconds > slo_seconds)
        .count();
    let (least_slow_share, _) = wilson_interval(slow, beyond.count());
    let is_mostly_slow = slow >= FEWEST_AS_EVIDENCE && least_slow_share > 0.5;
    let just_below = crossing / WIDEST_LEAP..=crossing;
    let was_seen = samples
        .iter()
        .any(|sample| just_below.contains(&sample.load));
    (is_mostly_slow && curve.rises() && was_seen).then_some(crossing)
}

/// The load from which latency passes the SLO while some pods are cold, if that is under the `warm`
/// capacity. Few of the pods may be cold, so without a knee it is the typical load of a slow moment.
pub fn cold_limit(cold: &[Sample], slo_seconds: f64, warm: f64) -> Option<f64> {
    let is_early_miss =
        |sample: &&Sample| sample.latency_seconds > slo_seconds && sample.load < warm;
    let mut loads: Vec<f64> = cold
        .iter()
        .filter(is_early_miss)
        .map(|sample| sample.load)
        .collect();
    if loads.len() < FEWEST_AS_EVIDENCE {
        return None;
    }
    let typical = percentile(&mut loads, 0.5)?;
    let crossing = knee(&LatencyCurve::fit(cold), cold, slo_seconds);
    Some(crossing.map_or(typical, |crossing| crossing.min(typical)))
}

/// The highest load at or above which latency was within the SLO for a fair time. It is never
/// beyond a crossing, however doubtful. `step` is the time that a sample stands for.
pub fn highest_healthy_load(
    curve: &LatencyCurve,
    samples: &[Sample],
    slo_seconds: f64,
    step: Seconds,
) -> Option<f64> {
    let ceiling = curve.crossing(slo_seconds).unwrap_or(f64::INFINITY);
    let mut loads: Vec<f64> = samples
        .iter()
        .filter(|sample| sample.latency_seconds <= slo_seconds && sample.load <= ceiling)
        .map(|sample| sample.load)
        .collect();
    loads.sort_by(|a, b| b.total_cmp(a));
    let in_fair_time = (FAIR_TIME.0 / step.0) as usize;
    // A short history has no fair time to spare, so half of its healthy time will do.
    let needed = in_fair_time.min(loads.len() / 2).max(FEWEST_AS_EVIDENCE);
    loads.get(needed - 1).copied()
}

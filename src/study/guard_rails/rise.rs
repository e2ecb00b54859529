//! The sharpest rise of the load that a trace shows.

use crate::base::statistics::percentile;
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Capacity, Demand};

/// Shorter wiggles are left to the objectives.
const MINUTE: Seconds = Seconds(60);
/// An autoscaler still has the pods for the highest load of about this many minutes before.
const REMEMBERED_MINUTES: usize = 5;

/// The most by which one minute's load exceeded that of each minute just before it, as a share. A
/// rise does not count if it ends at a low load, which the `minimum` of pods serves anyway.
pub fn sharpest(demand: &Demand, capacities: &[Capacity], minimum: Replicas) -> f64 {
    let pods_needed = |minute: i64| {
        let from = Seconds(minute * MINUTE.0);
        let pods = |capacity: &Capacity| {
            demand.mean(capacity.signal, from, from + MINUTE).as_f64() / capacity.per_pod.as_f64()
        };
        capacities.iter().map(pods).fold(0.0, f64::max)
    };
    let loads: Vec<f64> = (0..demand.end().0 / MINUTE.0).map(pods_needed).collect();
    let median = percentile(&mut loads.clone(), 0.5).unwrap_or_default();
    let low = median.min(minimum.as_f64());
    let mut sharpest = 0.0_f64;
    for window in loads.windows(REMEMBERED_MINUTES + 1) {
        let (before, load) = (&window[..REMEMBERED_MINUTES], window[REMEMBERED_MINUTES]);
        if load > low {
            let highest = before.iter().copied().fold(0.0, f64::max);
            sharpest = sharpest.max(load / highest - 1.0);
        }
    }
    sharpest
}

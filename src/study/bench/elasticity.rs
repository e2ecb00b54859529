//! The SPEC Research Group's measures of how closely supply follows demand.

use serde::Serialize;

use crate::base::units::Seconds;
use crate::sim::Curve;

/// The SPEC Research Group's measures of how closely the Ready pods follow the pods that are needed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Elasticity {
    /// The missing pods as a share of those needed, averaged over the whole run.
    pub under_provisioning_accuracy: f64,
    /// The surplus pods as a share of those needed, averaged over the whole run.
    pub over_provisioning_accuracy: f64,
    /// The share of the time with too few pods.
    pub under_provisioning_timeshare: f64,
    /// The share of the time with too many pods.
    pub over_provisioning_timeshare: f64,
    /// How many more times an hour the Ready count changes than the needed count does.
    pub jitter_per_hour: f64,
}

/// Sums over the time spent on one side of the demand.
#[derive(Default)]
struct Mismatch {
    seconds: f64,
    /// Each second is weighted by the relative difference during it.
    weighted_seconds: f64,
}

impl Elasticity {
    pub(super) fn of(needed: &Curve, ready: &Curve, end: Seconds) -> Self {
        // The accuracies divide by the demand, so it counts as one pod at least.
        let needed: Curve = needed
            .0
            .iter()
            .map(|&(time, pods)| (time, pods.max(1)))
            .collect();
        let mut under = Mismatch::default();
        let mut over = Mismatch::default();
        for (from, to, demand, supply) in needed.beside(ready, end) {
            if supply == demand {
                continue;
            }
            let side = if supply < demand {
                &mut under
            } else {
                &mut over
            };
            let seconds = (to - from).as_f64();
            side.seconds += seconds;
            side.weighted_seconds += seconds * (supply - demand).abs() as f64 / demand as f64;
        }
        let changes = |curve: &Curve| curve.spans(end).count() as f64;
        let length = end.as_f64();
        Self {
            under_provisioning_accuracy: under.weighted_seconds / length,
            over_provisioning_accuracy: over.weighted_seconds / length,
            under_provisioning_timeshare: under.seconds / length,
            over_provisioning_timeshare: over.seconds / length,
            jitter_per_hour: (changes(ready) - changes(&needed)) * Seconds::HOUR.as_f64() / length,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_worked_by_hand() {
        // Needs 1 (raised from 0), 4, 2; has 1, 2, 4, 5, 2.
        // Short by 3/4 and 2/4 for 300 s each, over by 3/2 for 900 s.
        let needed = Curve::of(&[(0, 0), (300, 1), (600, 4), (1800, 2)]);
        let ready = Curve::of(&[(0, 1), (900, 2), (1200, 4), (1800, 5), (2700, 2)]);
        let expected = Elasticity {
            under_provisioning_accuracy: 375.0 / 3600.0,
            over_provisioning_accuracy: 1350.0 / 3600.0,
            under_provisioning_timeshare: 600.0 / 3600.0,
            over_provisioning_timeshare: 0.25,
            jitter_per_hour: 4.0 - 2.0,
        };
        assert_eq!(Elasticity::of(&needed, &ready, Seconds::HOUR), expected);
    }
}

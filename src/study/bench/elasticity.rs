//! The SPEC Research Group's measures of how closely supply follows demand.

use crate::base::units::Seconds;
use crate::sim::Curve;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Elasticity {
    pub under_accuracy: f64,
    pub over_accuracy: f64,
    pub under_timeshare: f64,
    pub over_timeshare: f64,
    /// Changes in supply less changes in demand, an hour.
    pub jitter: f64,
}

impl Elasticity {
    pub const NAMES: [&str; 5] = [
        "under_provisioning_accuracy",
        "over_provisioning_accuracy",
        "under_provisioning_timeshare",
        "over_provisioning_timeshare",
        "jitter_per_hour",
    ];

    pub fn of(needed: &Curve, ready: &Curve, end: Seconds) -> Self {
        let needed: Curve = needed
            .0
            .iter()
            .map(|&(time, pods)| (time, pods.max(1)))
            .collect();
        let mut sums = [0.0; 4];
        for (from, to, demand, supply) in needed.beside(ready, end) {
            let (length, side) = ((to - from).as_f64(), usize::from(supply > demand));
            if supply != demand {
                sums[side] += length * (supply - demand).abs() as f64 / demand as f64;
                sums[2 + side] += length;
            }
        }
        let [
            under_accuracy,
            over_accuracy,
            under_timeshare,
            over_timeshare,
        ] = sums.map(|sum| sum / end.as_f64());
        let changes = |curve: &Curve| curve.spans(end).count() as f64;
        Self {
            under_accuracy,
            over_accuracy,
            under_timeshare,
            over_timeshare,
            jitter: (changes(ready) - changes(&needed)) * 3600.0 / end.as_f64(),
        }
    }

    /// In the order of [`Self::NAMES`].
    pub fn values(&self) -> [f64; 5] {
        [
            self.under_accuracy,
            self.over_accuracy,
            self.under_timeshare,
            self.over_timeshare,
            self.jitter,
        ]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_worked_by_hand() {
        let curve = |points: &[(i64, i64)]| {
            points
                .iter()
                .map(|&(time, count)| (Seconds(time), count))
                .collect::<Curve>()
        };
        // Needs 1 (raised from 0), 4, 2; has 1, 2, 4, 5, 2. Short by 3/4 and 2/4 for 300 s each, over by 3/2 for 900 s.
        let needed = curve(&[(0, 0), (300, 1), (600, 4), (1800, 2)]);
        let ready = curve(&[(0, 1), (900, 2), (1200, 4), (1800, 5), (2700, 2)]);
        let expected = [
            375.0 / 3600.0,
            1350.0 / 3600.0,
            600.0 / 3600.0,
            0.25,
            4.0 - 2.0,
        ];
        assert_eq!(
            Elasticity::of(&needed, &ready, Seconds::HOUR).values(),
            expected
        );
    }
}

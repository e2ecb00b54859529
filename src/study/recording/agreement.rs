//! How well a simulated replica count agrees with the recorded one.

use serde::Serialize;

use super::foreign_changes::{self, Change};
use crate::scenario::Load;
use crate::sim::Curve;
use crate::study::confidence::segments::{Segment, segments_beside};

const CLOSE: Tolerance = Tolerance {
    pods: 0.5,
    share: 0.05,
};
const ROUGH: Tolerance = Tolerance {
    pods: 1.0,
    share: 0.125,
};

/// How well two replica counts agree. Every figure is weighted by time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Agreement {
    pub mean_absolute_error: f64,
    /// The share of the time during which they differ by at most one pod.
    pub within_one_share: f64,
    /// The simulated pod-hours divided by the recorded ones.
    pub pod_hours_ratio: f64,
    #[serde(skip)]
    pub mean_recorded: f64,
}

/// How far the simulation can be trusted for this cluster.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    Close,
    Rough,
    Poor,
    /// The recording does not scale both up and down, so it cannot tell a good model from a bad one.
    TooQuiet,
}

/// The most that a simulation may be off by, for one level of trust.
struct Tolerance {
    /// The mean error that is always allowed.
    pods: f64,
    /// The allowed error in pod-hours. The mean error may be twice this share of the mean count.
    share: f64,
}

impl Agreement {
    /// Over the part of the run that is not excluded.
    pub fn of(simulated: &Curve, recorded: &Curve, load: &Load) -> Self {
        Self::over(&segments_beside(simulated, recorded, load))
    }

    /// The first count of each segment is the simulated one.
    pub fn over(segments: &[Segment]) -> Self {
        let mut length = 0.0;
        let mut simulated_pod_seconds = 0.0;
        let mut recorded_pod_seconds = 0.0;
        let mut error_pod_seconds = 0.0;
        let mut seconds_within_one = 0.0;
        for segment in segments {
            let error = (segment.first - segment.second).abs();
            let seconds = segment.interval.length().as_f64();
            length += seconds;
            simulated_pod_seconds += segment.first as f64 * seconds;
            recorded_pod_seconds += segment.second as f64 * seconds;
            error_pod_seconds += error as f64 * seconds;
            if error <= 1 {
                seconds_within_one += seconds;
            }
        }
        Self {
            mean_absolute_error: error_pod_seconds / length,
            within_one_share: seconds_within_one / length,
            // Two counts that stay at zero agree.
            pod_hours_ratio: if simulated_pod_seconds == recorded_pod_seconds {
                1.0
            } else {
                simulated_pod_seconds / recorded_pod_seconds
            },
            mean_recorded: recorded_pod_seconds / length,
        }
    }

    pub fn is_close(&self) -> bool {
        self.is_within(CLOSE)
    }

    pub fn trust(&self, recorded: &Curve, load: &Load) -> Trust {
        let mut changes = foreign_changes::changes(recorded);
        changes.retain(|change| !is_excluded(change, load));
        let rises = changes.iter().any(|change| change.to > change.from);
        let falls = changes.iter().any(|change| change.to < change.from);
        if !self.is_within(ROUGH) {
            Trust::Poor
        } else if !(rises && falls) {
            Trust::TooQuiet
        } else if self.is_close() {
            Trust::Close
        } else {
            Trust::Rough
        }
    }

    fn is_within(&self, Tolerance { pods, share }: Tolerance) -> bool {
        self.mean_absolute_error <= pods.max(2.0 * share * self.mean_recorded)
            && (self.pod_hours_ratio - 1.0).abs() <= share
    }
}

pub fn is_excluded(change: &Change, load: &Load) -> bool {
    load.excluded
        .iter()
        .any(|stretch| (stretch.start..=stretch.end).contains(&change.time))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::units::Seconds;
    use crate::study::confidence::segments::segments_outside;

    #[test]
    fn agreement_is_weighted_by_time() {
        let simulated = Curve::of(&[(0, 2), (10, 5), (40, 2)]);
        let recorded = Curve::of(&[(0, 2), (20, 4), (40, 2)]);
        let agreement =
            Agreement::over(&segments_outside(&simulated, &recorded, Seconds(100), &[]));
        assert_eq!(agreement.mean_absolute_error, 0.5);
        assert_eq!(agreement.within_one_share, 0.9);
        assert!((agreement.pod_hours_ratio - 290.0 / 240.0).abs() < 1e-12);
    }
}

//! The scores that follow from the counts of replicas and pods alone.

use super::scores::{Score, Scores};
use crate::base::units::{Replicas, Seconds};

#[derive(Debug, Default)]
pub struct Tally {
    max_replicas: Replicas,
    counted_until: Seconds,
    pod_seconds: f64,
    at_max: Seconds,
    scale_events: i64,
    /// Of the last scale event: 1 for up, -1 for down, and 0 before the first.
    last_direction: i64,
    reversals: i64,
    pods_started: Replicas,
    peak: Replicas,
}

impl Tally {
    pub fn new(initial: Replicas, max_replicas: Replicas) -> Self {
        Self {
            max_replicas,
            peak: initial,
            ..Self::default()
        }
    }

    /// Counts the time since the last call, during which `spec.replicas` and the pods were these.
    #[inline]
    pub fn count_until(&mut self, time: Seconds, replicas: Replicas, pods: Replicas) {
        let length = time - self.counted_until;
        self.counted_until = time;
        self.pod_seconds += length.as_f64() * pods.as_f64();
        if replicas == self.max_replicas {
            self.at_max += length;
        }
    }

    /// Pods that exist for this long, beside those that [`Self::count_until`] is told of.
    #[inline]
    pub fn count_pods(&mut self, pods: Replicas, length: Seconds) {
        self.pod_seconds += length.as_f64() * pods.as_f64();
    }

    #[inline]
    pub fn count_scale_event(&mut self, from: Replicas, to: Replicas) {
        let direction = (to - from).0.signum();
        self.scale_events += 1;
        self.reversals += i64::from(self.last_direction == -direction);
        self.last_direction = direction;
        self.count_step(from, to);
    }

    /// Any change of `spec.replicas`, by the autoscaler or not.
    #[inline]
    pub fn count_step(&mut self, from: Replicas, to: Replicas) {
        self.pods_started += (to - from).max(Replicas::ZERO);
        self.peak = self.peak.max(to);
    }

    pub fn finish(&self, scores: &mut Scores) {
        scores.set(Score::PodHours, self.pod_seconds / Seconds::HOUR.as_f64());
        scores.set(Score::ScaleEvents, self.scale_events as f64);
        scores.set(Score::Reversals, self.reversals as f64);
        scores.set(Score::PodsStarted, self.pods_started.as_f64());
        scores.set(Score::PeakReplicas, self.peak.as_f64());
        scores.set(Score::SecondsAtMax, self.at_max.as_f64());
    }
}

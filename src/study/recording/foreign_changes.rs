//! Finds the changes in a recorded replica count that an HPA cannot have made, whatever its metrics were.

use serde::Serialize;

use crate::autoscaler::hpa::{Hpa, ScaleEvents};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Curve, Disruption, DisruptionKind};

/// Bounds the work for a recording whose samples are very far apart.
const MAX_RECONCILES_PER_SAMPLE: i64 = 1000;

/// A change that something else made, such as a rollout or a manual scale.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct ForeignChange {
    #[serde(flatten)]
    pub change: Change,
    pub reason: Reason,
}

/// One step of the recorded replica count.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Change {
    #[serde(rename = "elapsed_seconds")]
    pub time: Seconds,
    pub from: Replicas,
    pub to: Replicas,
}

/// Why the HPA cannot have made a change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reason {
    OutsideBounds {
        min: Replicas,
        max: Replicas,
    },
    /// The scaling policies would have stopped at `allowed`.
    BeyondPolicies {
        allowed: Replicas,
    },
    /// A fall so soon after a rise that the scale-down stabilization window would have held it back.
    WithinScaleDownWindow {
        since_rise: Seconds,
        window: Seconds,
    },
}

/// An HPA, and what is known of how it was run and recorded.
pub struct RecordedHpa<'a> {
    pub hpa: &'a Hpa,
    pub sync_period: Seconds,
    /// The time between the recording's samples, within which several reconciles may have acted.
    pub resolution: Seconds,
    /// Whether another loop, such as KEDA's, rightly moves the count to and from values below the HPA's minimum.
    pub may_idle: bool,
    /// Those that the scenario states, in order of time.
    pub disruptions: &'a [Disruption],
}

impl RecordedHpa<'_> {
    pub fn foreign_changes(&self, recorded: &Curve) -> Vec<ForeignChange> {
        let changes = changes(recorded);
        let mut found = Vec::new();
        let mut last_rise = Seconds::LONG_AGO;
        for (index, &change) in changes.iter().enumerate() {
            let earlier = &changes[..index];
            if self.follows_stated_scale(change, earlier) {
                // The HPA did not ask for this count, so its window does not hold it.
                last_rise = Seconds::LONG_AGO;
                continue;
            }
            if let Some(reason) = self.reason_against(change, earlier, last_rise) {
                found.push(ForeignChange { change, reason });
                // After a foreign fall, the last rise says nothing about what the HPA may do next.
                last_rise = Seconds::LONG_AGO;
            }
            if change.to > change.from {
                last_rise = change.time;
            }
        }
        found
    }

    /// Whether a manual scale that the scenario states explains the change, alone or with what the HPA may have made
    /// of it before the next sample.
    fn follows_stated_scale(&self, change: Change, earlier: &[Change]) -> bool {
        let count_before = |time| {
            self.disruptions
                .partition_point(|stated| stated.time < time)
        };
        let uncertainty = self.resolution + self.sync_period;
        let nearby =
            count_before(change.time - uncertainty)..count_before(change.time + uncertainty);
        self.disruptions[nearby].iter().any(|stated| {
            let DisruptionKind::Scale { replicas } = stated.kind else {
                return false;
            };
            let rest = Change {
                from: replicas,
                ..change
            };
            replicas == change.to
                || self
                    .reason_against(rest, earlier, Seconds::LONG_AGO)
                    .is_none()
        })
    }

    fn reason_against(
        &self,
        change: Change,
        earlier: &[Change],
        last_rise: Seconds,
    ) -> Option<Reason> {
        let Change { time, from, to } = change;
        let min = self.hpa.min_replicas;
        let max = self.hpa.max_replicas;
        if self.may_idle && from.min(to) < min {
            return None;
        }
        if !(min..=max).contains(&to) {
            return Some(Reason::OutsideBounds { min, max });
        }
        // The HPA brings a count back within its bounds at once, whatever its policies and windows.
        if !(min..=max).contains(&from) {
            return None;
        }
        let allowed = self.furthest_allowed(change, earlier);
        if allowed != to {
            return Some(Reason::BeyondPolicies { allowed });
        }
        let window = self.hpa.windows().down;
        let since_rise = time - last_rise;
        let uncertainty = self.resolution + self.sync_period;
        if to < from && since_rise + uncertainty < window {
            return Some(Reason::WithinScaleDownWindow { since_rise, window });
        }
        None
    }

    /// How far toward `change.to` the scaling policies could take the count between two samples.
    fn furthest_allowed(&self, change: Change, earlier: &[Change]) -> Replicas {
        let Change { from, to, .. } = change;
        let mut replicas =
            (from + self.recently_undone(change, earlier)).clamp(from.min(to), from.max(to));
        let mut events = ScaleEvents::default();
        let reconciles = (self.resolution.0 / self.sync_period.0).min(MAX_RECONCILES_PER_SAMPLE);
        for reconcile in 0..=reconciles {
            let now = Seconds(reconcile * self.sync_period.0);
            let next = events.limit(self.hpa, replicas, to, now).replicas;
            events.record(self.hpa, replicas, next, now);
            replicas = next;
        }
        replicas
    }

    /// The recent changes in the other direction, added up with the sign of `change`. A policy counts from the
    /// replicas at the start of its period, so the HPA may take those back for free.
    fn recently_undone(&self, change: Change, earlier: &[Change]) -> Replicas {
        let Some(behavior) = &self.hpa.behavior else {
            return Replicas::ZERO;
        };
        let policies = behavior.up.policies.iter().chain(&behavior.down.policies);
        let lookback = policies
            .map(|policy| policy.period + self.resolution)
            .max()
            .unwrap_or_default();
        earlier
            .iter()
            .rev()
            .take_while(|recent| change.time - recent.time <= lookback)
            .filter(|recent| (recent.to > recent.from) != (change.to > change.from))
            .map(|recent| recent.from - recent.to)
            .sum()
    }
}

/// Every step of a recorded replica count, in order of time.
pub fn changes(recorded: &Curve) -> Vec<Change> {
    let points = &recorded.0;
    points
        .iter()
        .zip(points.iter().skip(1))
        .map(|(&(_, from), &(time, to))| Change {
            time,
            from: Replicas(from),
            to: Replicas(to),
        })
        .collect()
}

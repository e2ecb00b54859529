//! One reconcile, in order: reconcileAutoscaler.

use super::conditions::{AbleToScale, Conditions, ScalingActive};
use super::config::Hpa;
use super::limits::{Limited, ScaleEvents};
use super::proposal::{Failure, Observations, Proposal, propose};
use super::stabilization::{History, Recommendation, Stabilization, Stabilized};
use crate::base::units::{Replicas, Seconds};
use crate::kube::hpa::MetricType;

/// What the controller keeps in memory about one HPA.
#[derive(Debug, Clone, Default)]
pub struct State {
    pub history: History,
    events: ScaleEvents,
    is_seeded: bool,
    scaled_to_zero: bool,
}

/// The outcome of a reconcile, with each stage that led to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decision {
    pub current: Replicas,
    pub desired: Replicas,
    pub branch: Branch,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Branch {
    /// The target is at zero, and this HPA may not wake it.
    Disabled,
    /// The count was outside the bounds, and goes straight to the nearer one.
    OutOfBounds,
    /// Every metric failed, or some did and the rest wanted fewer. Holds the first failure's type.
    Failed(MetricType),
    Normalized {
        proposed: Replicas,
        stabilized: Stabilized,
        limited: Limited,
    },
}

impl State {
    /// `on_proposal` is given each metric's proposal, in the spec's order.
    #[inline(always)]
    pub fn reconcile(
        &mut self,
        hpa: &Hpa,
        cluster: &impl Observations,
        now: Seconds,
        on_proposal: impl FnMut(Result<Proposal, Failure>),
    ) -> Decision {
        let current = cluster.replicas();
        if !self.is_seeded {
            // The seed holds the count for one window in each direction.
            let seed = Recommendation {
                replicas: current,
                time: now,
            };
            self.history.remember(Stabilization::of(hpa), seed);
            self.is_seeded = true;
        }
        let branch = if self.is_disabled(hpa, current) {
            Branch::Disabled
        } else if !self.reads_metrics(hpa, current) {
            Branch::OutOfBounds
        } else {
            match recommend(hpa, cluster, now, on_proposal) {
                Ok(proposed) => self.normalize(hpa, current, proposed, now),
                Err(kind) => Branch::Failed(kind),
            }
        };
        let desired = match branch {
            Branch::Disabled | Branch::Failed(_) => current,
            Branch::OutOfBounds => current.clamp(hpa.min_replicas, hpa.max_replicas),
            Branch::Normalized { limited, .. } => limited.replicas,
        };
        self.write(hpa, current, desired, now);
        Decision {
            current,
            desired,
            branch,
        }
    }

    /// normalizeDesiredReplicas: the windows, and then the policies and bounds.
    #[inline(always)]
    fn normalize(
        &mut self,
        hpa: &Hpa,
        current: Replicas,
        proposed: Replicas,
        now: Seconds,
    ) -> Branch {
        let stabilization = Stabilization::of(hpa);
        let stabilized = self
            .history
            .stabilize(stabilization, current, proposed, now);
        let limited = self.limit(hpa, current, stabilized.replicas, now);
        Branch::Normalized {
            proposed,
            stabilized,
            limited,
        }
    }

    /// The last stage: how far the policies and bounds let the count go toward `wanted`.
    #[inline(always)]
    pub fn limit(&self, hpa: &Hpa, current: Replicas, wanted: Replicas, now: Seconds) -> Limited {
        self.events.limit(hpa, current, wanted, now)
    }

    /// Remembers a decision that is acted on.
    #[inline(always)]
    pub fn write(&mut self, hpa: &Hpa, current: Replicas, desired: Replicas, now: Seconds) {
        if desired != current {
            self.events.record(hpa, current, desired, now);
            self.scaled_to_zero = desired == Replicas::ZERO;
        }
    }

    /// Whether a reconcile at this count gets as far as the metrics.
    #[inline]
    pub fn reads_metrics(&self, hpa: &Hpa, current: Replicas) -> bool {
        let is_within_bounds = (hpa.min_replicas..=hpa.max_replicas).contains(&current);
        is_within_bounds && !self.is_disabled(hpa, current)
    }

    #[inline]
    fn is_disabled(&self, hpa: &Hpa, current: Replicas) -> bool {
        if current != Replicas::ZERO {
            false
        } else if hpa.flags.release.has_scaled_to_zero_condition() {
            !self.scaled_to_zero
        } else {
            hpa.min_replicas != Replicas::ZERO
        }
    }
}

/// computeReplicasForMetrics: the largest proposal, unless a failed metric might have wanted to
/// keep more.
#[inline(always)]
pub fn recommend(
    hpa: &Hpa,
    cluster: &impl Observations,
    now: Seconds,
    mut on_proposal: impl FnMut(Result<Proposal, Failure>),
) -> Result<Replicas, MetricType> {
    // Below every count, so that it is a failure if no metric proposes.
    let mut largest = Replicas(-1);
    let mut first_failure = None;
    for (index, metric) in hpa.metrics.iter().enumerate() {
        let proposal = propose(hpa, index, cluster, now);
        match &proposal {
            Ok(proposal) => largest = largest.max(proposal.replicas),
            Err(_) => first_failure = first_failure.or(Some(metric.kind)),
        }
        on_proposal(proposal);
    }
    match first_failure {
        Some(kind) if largest < cluster.replicas() => Err(kind),
        _ => Ok(largest),
    }
}

impl Decision {
    /// The metrics' proposal, if there was one.
    pub fn proposed(&self) -> Option<Replicas> {
        match self.branch {
            Branch::Normalized { proposed, .. } => Some(proposed),
            _ => None,
        }
    }

    pub fn conditions(&self, hpa: &Hpa) -> Conditions {
        let scaling_active = match self.branch {
            Branch::Disabled => Some(ScalingActive::ScalingDisabled),
            Branch::OutOfBounds => None,
            Branch::Failed(kind) => Some(ScalingActive::FailedGetMetric(kind)),
            Branch::Normalized { .. } => Some(ScalingActive::ValidMetricFound),
        };
        let scaling_limited = match self.branch {
            Branch::Normalized { limited, .. } => Some(limited.reason),
            _ => None,
        };
        Conditions {
            able_to_scale: Some(self.able_to_scale(hpa)),
            scaling_active,
            scaling_limited,
        }
    }

    fn able_to_scale(&self, hpa: &Hpa) -> AbleToScale {
        if self.desired != self.current {
            return AbleToScale::SucceededRescale;
        }
        let Branch::Normalized {
            proposed,
            stabilized,
            ..
        } = self.branch
        else {
            return AbleToScale::SucceededGetScale;
        };
        if stabilized.held_by.is_none() {
            AbleToScale::ReadyForNewScale
        } else if hpa.behavior.is_some() && proposed >= self.current {
            AbleToScale::ScaleUpStabilized
        } else {
            AbleToScale::ScaleDownStabilized
        }
    }
}

//! One reconcile, in order: reconcileAutoscaler.

use super::conditions::{AbleToScale, Conditions, ScalingActive};
use super::config::Hpa;
use super::limits::{Limited, ScaleEvents};
use super::proposal::{Failure, Observations, Proposal, propose};
use super::stabilization::{History, Recommendation, Stabilized};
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
    /// KEDA has deleted the HPA, so nothing reconciles.
    Paused,
    /// The target is at zero, and this HPA may not wake it.
    Disabled,
    /// The count was outside the bounds, and goes straight to the nearer one.
    OutOfBounds,
    /// Every metric failed, or some did and the rest wanted fewer. Holds the type of the first failure.
    Failed(MetricType),
    Normalized {
        proposed: Replicas,
        stabilized: Stabilized,
        limited: Limited,
    },
}

impl State {
    /// `witness` sees each metric's proposal, in spec order.
    #[inline(always)]
    pub fn reconcile(
        &mut self,
        hpa: &Hpa,
        cluster: &impl Observations,
        now: Seconds,
        witness: impl FnMut(Result<Proposal, Failure>),
    ) -> Decision {
        let current = cluster.replicas();
        if !self.is_seeded {
            // The seed holds the count for one window in each direction.
            self.history.remember(
                hpa,
                Recommendation {
                    replicas: current,
                    time: now,
                },
            );
            self.is_seeded = true;
        }
        let (desired, branch) = if self.is_disabled(hpa, current) {
            (current, Branch::Disabled)
        } else if !self.reads_metrics(hpa, current) {
            (
                current.clamp(hpa.min_replicas, hpa.max_replicas),
                Branch::OutOfBounds,
            )
        } else {
            match recommend(hpa, cluster, now, witness) {
                Err(kind) => (current, Branch::Failed(kind)),
                Ok(proposed) => {
                    let stabilized = self.history.stabilize(hpa, current, proposed, now);
                    let limited = self.events.limit(hpa, current, stabilized.replicas, now);
                    (
                        limited.replicas,
                        Branch::Normalized {
                            proposed,
                            stabilized,
                            limited,
                        },
                    )
                }
            }
        };
        self.write(hpa, current, desired, now);
        Decision {
            current,
            desired,
            branch,
        }
    }

    /// Whether the bounds and policies take `wanted` to `desired`. If so, that is written.
    #[inline(always)]
    pub fn repeats(
        &mut self,
        hpa: &Hpa,
        current: Replicas,
        wanted: Replicas,
        desired: Replicas,
        now: Seconds,
    ) -> bool {
        let repeats = self.events.limit(hpa, current, wanted, now).replicas == desired;
        if repeats {
            self.write(hpa, current, desired, now);
        }
        repeats
    }

    #[inline(always)]
    fn write(&mut self, hpa: &Hpa, current: Replicas, desired: Replicas, now: Seconds) {
        if desired != current {
            self.events.record(hpa, current, desired, now);
            self.scaled_to_zero = desired == Replicas::ZERO;
        }
    }

    /// Whether a reconcile at this count gets as far as the metrics.
    #[inline]
    pub fn reads_metrics(&self, hpa: &Hpa, current: Replicas) -> bool {
        !self.is_disabled(hpa, current) && (hpa.min_replicas..=hpa.max_replicas).contains(&current)
    }

    #[inline]
    fn is_disabled(&self, hpa: &Hpa, current: Replicas) -> bool {
        current == Replicas::ZERO
            && match hpa.flags.release.has_scaled_to_zero_condition() {
                true => !self.scaled_to_zero,
                false => hpa.min_replicas != Replicas::ZERO,
            }
    }
}

/// computeReplicasForMetrics: the largest proposal, unless a failed metric might have wanted to keep more.
#[inline(always)]
pub fn recommend(
    hpa: &Hpa,
    cluster: &impl Observations,
    now: Seconds,
    mut witness: impl FnMut(Result<Proposal, Failure>),
) -> Result<Replicas, MetricType> {
    let (mut largest, mut first_failure) = (Replicas(-1), None);
    for (index, metric) in hpa.metrics.iter().enumerate() {
        let proposal = propose(hpa, index, cluster, now);
        match &proposal {
            Ok(proposal) => largest = largest.max(proposal.replicas),
            Err(_) => first_failure = first_failure.or(Some(metric.kind)),
        }
        witness(proposal);
    }
    first_failure
        .filter(|_| largest < cluster.replicas())
        .map_or(Ok(largest), Err)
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
        let (able, scaling_active, scaling_limited) = match self.branch {
            Branch::Paused => return Conditions::default(),
            Branch::Disabled => (
                AbleToScale::SucceededGetScale,
                Some(ScalingActive::ScalingDisabled),
                None,
            ),
            Branch::OutOfBounds => (AbleToScale::SucceededGetScale, None, None),
            Branch::Failed(kind) => (
                AbleToScale::SucceededGetScale,
                Some(ScalingActive::FailedGetMetric(kind)),
                None,
            ),
            Branch::Normalized {
                proposed,
                stabilized,
                limited,
            } => {
                let able = match stabilized.held_by {
                    None => AbleToScale::ReadyForNewScale,
                    Some(_) if hpa.behavior.is_some() && proposed >= self.current => {
                        AbleToScale::ScaleUpStabilized
                    }
                    Some(_) => AbleToScale::ScaleDownStabilized,
                };
                (
                    able,
                    Some(ScalingActive::ValidMetricFound),
                    Some(limited.reason),
                )
            }
        };
        let able_to_scale = Some(if self.desired == self.current {
            able
        } else {
            AbleToScale::SucceededRescale
        });
        Conditions {
            able_to_scale,
            scaling_active,
            scaling_limited,
        }
    }
}

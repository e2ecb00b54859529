//! One reconcile as a chain of the controller's own stages. Nothing is calculated a second time.

use super::conditions::ScalingLimited;
use super::limits::Limited;
use super::reconcile::{Branch, Decision};
use super::record::HpaReasoning;
use super::stabilization::Stabilized;
use super::stage::{RateLimit, Stage};
use crate::autoscaler::{self, Autoscaler, Cause, MetricReading, Reasoning, Shortage, Step, Waste};
use crate::base::units::Replicas;

impl HpaReasoning<'_> {
    pub fn step(&self) -> Step<'_> {
        Step {
            world: self.world,
            recommended: self.decision.proposed(),
            desired: self.decision.desired,
            reasoning: self,
        }
    }

    pub fn is_disabled(&self) -> bool {
        self.decision.branch == Branch::Disabled
    }

    fn metric_stages(&self) -> Vec<Stage> {
        if self.proposals.is_empty() {
            return Vec::new();
        }
        let taken = self.world.reading_time();
        let mut stages = vec![Stage::Reading {
            age: self.world.now() - taken,
            serving: self.world.pods().serving(taken),
        }];
        for (index, goal) in self.hpa.goals().into_iter().enumerate() {
            stages.push(Stage::Metric {
                index,
                goal,
                unit: self.world.workload().gauges[index].unit,
                proposal: self.proposals[index],
            });
        }
        stages
    }

    fn decision_stages(&self) -> Vec<Stage> {
        let Decision {
            current, desired, ..
        } = self.decision;
        let bounds = self.hpa.bounds();
        match self.decision.branch {
            Branch::Disabled => vec![Stage::Disabled],
            Branch::Failed(_) => vec![Stage::NoProposal],
            Branch::OutOfBounds => vec![Stage::OutOfBounds {
                bounds,
                current,
                desired,
            }],
            Branch::Normalized {
                proposed,
                stabilized,
                limited,
            } => {
                let mut stages = Vec::new();
                if self.proposals.len() > 1 {
                    stages.push(Stage::Largest(proposed));
                }
                stages.push(self.window_stage(proposed, stabilized));
                if stabilized.replicas != current {
                    stages.push(self.policy_stage(stabilized.replicas, limited));
                }
                stages.push(Stage::Bounds {
                    bounds,
                    desired,
                    reason: limited.reason,
                });
                stages
            }
        }
    }

    fn window_stage(&self, proposed: Replicas, stabilized: Stabilized) -> Stage {
        let Some(held_by) = stabilized.held_by else {
            return Stage::WindowPassed(proposed);
        };
        let is_scale_down = stabilized.replicas > proposed;
        let windows = self.hpa.windows();
        Stage::WindowHeld {
            is_scale_down,
            window: if is_scale_down {
                windows.down
            } else {
                windows.up
            },
            recommended: held_by.replicas,
            age: self.world.now() - held_by.time,
            stabilized: stabilized.replicas,
        }
    }

    fn policy_stage(&self, wanted: Replicas, limited: Limited) -> Stage {
        let rate_limit = match limited.allowance.policy {
            Some((policy, start)) => RateLimit::Policy { policy, start },
            None if self.hpa.behavior.is_some() => RateLimit::Disabled,
            None => RateLimit::WithoutBehavior,
        };
        Stage::Policy {
            is_scale_up: wanted > self.decision.current,
            rate_limit,
            allowed: limited.allowance.replicas,
            limits_step: matches!(
                limited.reason,
                ScalingLimited::ScaleUpLimit | ScalingLimited::ScaleDownLimit
            ),
        }
    }
}

impl Reasoning for HpaReasoning<'_> {
    fn stages(&self) -> Vec<autoscaler::Stage> {
        let mut hpa_stages = self.metric_stages();
        hpa_stages.extend(self.decision_stages());
        hpa_stages.push(Stage::Conditions(self.conditions()));
        let mut stages = autoscaler::Stage::of_world(self.world);
        stages.extend(hpa_stages.into_iter().map(autoscaler::Stage::Hpa));
        stages
    }

    fn cause_of_overload(&self, shortage: Shortage) -> Cause {
        super::causes::of_overload(self, shortage)
    }

    fn waste(&self) -> Option<Waste> {
        super::causes::waste(self)
    }

    fn metric(&self, gauge: usize) -> Option<MetricReading> {
        let proposal = self.proposals.get(gauge)?.as_ref().ok()?;
        Some(MetricReading {
            observed: proposal.observed,
            ratio: proposal.ratio,
        })
    }

    fn conditions(&self) -> [&'static str; 3] {
        self.decision.conditions(self.hpa).reasons()
    }
}

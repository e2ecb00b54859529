//! What KEDA adds to its HPA's account of a decision.

use super::Keda;
use super::poll::Write;
use crate::autoscaler::hpa::HpaReasoning;
use crate::autoscaler::{self, Cause, MetricReading, Reasoning, Shortage, Waste};
use crate::base::units::Replicas;

pub struct KedaReasoning<'a> {
    pub keda: &'a Keda,
    pub hpa: &'a HpaReasoning<'a>,
    /// What the polls wrote since the reconcile before.
    pub writes: &'a [Write],
}

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// A poll changed the count.
    Poll(Write),
    /// KEDA has deleted the HPA.
    Paused,
    /// The HPA does nothing at zero replicas, and only a poll wakes the workload.
    AtZero,
}

impl KedaReasoning<'_> {
    fn is_paused(&self) -> bool {
        self.keda.poller.pauses.paused
    }
}

impl Reasoning for KedaReasoning<'_> {
    fn stages(&self) -> Vec<autoscaler::Stage> {
        use autoscaler::Stage::{Hpa, Keda};

        let polls = self.writes.iter().map(|&write| Keda(Stage::Poll(write)));
        let mut stages: Vec<_> = polls.collect();
        if self.is_paused() {
            stages.extend(autoscaler::Stage::of_world(self.hpa.step().world));
            stages.push(Keda(Stage::Paused));
            return stages;
        }
        for stage in self.hpa.stages() {
            stages.push(match stage {
                Hpa(autoscaler::hpa::Stage::Disabled) => Keda(Stage::AtZero),
                other => other,
            });
        }
        stages
    }

    fn cause_of_overload(&self, shortage: Shortage) -> Cause {
        if self.hpa.is_disabled() && !self.is_paused() {
            return Cause::Activation;
        }
        self.hpa.cause_of_overload(shortage)
    }

    fn waste(&self) -> Option<Waste> {
        let mut waste = self.hpa.waste()?;
        // The HPA's minimum is never 0, so below it only the poll takes the last pod away.
        let is_above_minimum = self.hpa.step().desired > self.keda.poller.min_replicas;
        if waste.cause == Cause::MinReplicas && is_above_minimum {
            waste.cause = Cause::Cooldown;
        }
        Some(waste)
    }

    fn metric(&self, gauge: usize) -> Option<MetricReading> {
        self.hpa.metric(gauge)
    }

    fn conditions(&self) -> [&'static str; 3] {
        if self.is_paused() {
            return [""; 3];
        }
        self.hpa.conditions()
    }

    fn changes_between_steps(&self) -> usize {
        self.writes.len()
    }

    fn extra_value(&self, _: usize) -> Option<Replicas> {
        self.writes.last().map(|write| write.to)
    }
}

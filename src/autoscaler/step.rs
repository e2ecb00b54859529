//! One decision, as an autoscaler shows it to a study.

use super::cause::{Cause, Shortage, Waste};
use super::{hpa, keda};
use crate::base::units::{Amount, Replicas};
use crate::sim::World;

/// One row of the timeline.
pub struct Step<'a> {
    /// Before the decision is acted on.
    pub world: &'a World<'a>,
    /// The metrics' proposal, if there was one.
    pub recommended: Option<Replicas>,
    pub desired: Replicas,
    pub reasoning: &'a dyn Reasoning,
}

/// How an autoscaler came to a decision. Nothing is worked out until a study asks for it.
pub trait Reasoning {
    /// The decision's stages, in order.
    fn stages(&self) -> Vec<Stage>;

    /// Which stage kept the count too low, given that too few pods were ordered.
    fn cause_of_overload(&self, shortage: Shortage) -> Cause;

    /// None if the decision keeps no pod to spare.
    fn waste(&self) -> Option<Waste>;

    /// What one of the workload's gauges read, if it could be read.
    fn metric(&self, gauge: usize) -> Option<MetricReading>;

    /// The reasons of the conditions AbleToScale, ScalingActive and ScalingLimited. One that this
    /// decision does not set is empty.
    fn conditions(&self) -> [&'static str; 3] {
        [""; 3]
    }

    /// How often a second loop of this autoscaler has changed the count since the step before.
    fn changes_between_steps(&self) -> usize {
        0
    }

    /// The value for one of [`super::Autoscaler::extra_columns`].
    fn extra_value(&self, _column: usize) -> Option<Replicas> {
        None
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MetricReading {
    /// A percent for a utilization, and else milli-units.
    pub observed: i64,
    /// That over the target.
    pub ratio: f64,
}

/// One link in the chain that explains a decision.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Pods {
        replicas: Replicas,
        ready: Replicas,
    },
    /// In thousandths of a message.
    Backlog(Amount),
    Hpa(hpa::Stage),
    Keda(keda::Stage),
}

impl Stage {
    /// The state of the workload, with which every explanation begins.
    pub fn of_world(world: &World<'_>) -> Vec<Stage> {
        let mut stages = vec![Stage::Pods {
            replicas: world.replicas(),
            ready: world.pods().ready(),
        }];
        if world.workload().queue.is_some() {
            stages.push(Stage::Backlog(world.backlog()));
        }
        stages
    }
}

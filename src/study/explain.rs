//! One decision, with the stages that led to it.

use serde::Serialize;

use crate::autoscaler::{Stage, Step};
use crate::base::error::{Result, error};
use crate::base::units::{Replicas, Seconds};
use crate::scenario::Scenario;
use crate::trace::time;

/// One decision of the autoscaler, and why it was made.
///
/// Its `Display` is the chain of stages in words, as `hpasim explain --at` prints it.
#[derive(Debug, Clone, Serialize)]
pub struct Explanation {
    #[serde(rename = "elapsed_seconds")]
    pub(crate) now: Seconds,
    pub(crate) replicas: Replicas,
    pub(crate) ready: Replicas,
    pub(crate) recommended: Option<Replicas>,
    pub(crate) desired: Replicas,
    pub(crate) conditions: [&'static str; 3],
    pub(crate) stages: Vec<Stage>,
    /// What the stages' metrics are called, by position.
    pub(crate) metric_names: Vec<String>,
}

impl Explanation {
    pub(crate) fn new(step: &Step<'_>, metric_names: &[String]) -> Self {
        Self {
            now: step.world.now(),
            replicas: step.world.replicas(),
            ready: step.world.pods().ready(),
            recommended: step.recommended,
            desired: step.desired,
            conditions: step.reasoning.conditions(),
            stages: step.reasoning.stages(),
            metric_names: metric_names.to_vec(),
        }
    }
}

/// The last decision at or before a time that the user wrote.
pub fn at(scenario: &Scenario, moment: &str) -> Result<Explanation> {
    let demand = scenario.demand();
    let timing = scenario.model.workload.timing;
    let wanted = time::moment(moment, demand.epoch).map_err(|error| error.about("--at"))?;
    let names = scenario.metric_names();
    let mut found = None;
    if wanted <= demand.end() {
        scenario.model.replay(demand, |step| {
            let now = step.world.now();
            if (now..now + timing.sync_period).contains(&wanted) {
                found = Some(Explanation::new(step, &names));
            }
        });
    }
    found.ok_or_else(|| {
        let first = time::describe(timing.phase, demand.epoch);
        let last = time::describe(demand.end(), demand.epoch);
        error!("--at {moment} is outside the run, whose decisions go from {first} to {last}")
            .help("a duration counts from the run's start, which --from moves")
    })
}

//! What the probes would make of an overload, in a scenario that does not describe its requests.

use serde::Serialize;

use super::Run;
use crate::scenario::Scenario;
use crate::sim::Score;

/// The same run with a default `serving`, in which probes failed.
#[derive(Debug, Serialize)]
pub struct ProbeTrial {
    #[serde(skip)]
    pub scenario: Scenario,
    pub restarts: f64,
    pub failed_share: f64,
    pub overload_seconds: f64,
}

impl ProbeTrial {
    /// None if the probes bear the run's overloads.
    pub(super) fn of(run: &Run) -> Option<Self> {
        if !run.has_full_pods() {
            return None;
        }
        let scenario = run.scenario.with_trial_serving()?;
        let scores = scenario.scores();
        let trial = Self {
            scenario,
            restarts: scores.of(Score::Restarts),
            failed_share: scores.of(Score::FailedShare),
            overload_seconds: scores.of(Score::OverloadSeconds),
        };
        // Pods that turn unready leave no count, but they lengthen the overload.
        let is_longer = trial.overload_seconds >= run.scores.of(Score::OverloadSeconds) + 1.0;
        (trial.restarts > 0.0 || is_longer).then_some(trial)
    }
}

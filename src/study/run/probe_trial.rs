//! What the probes would make of an overload, in a scenario that does not describe its requests.

use serde::Serialize;

use crate::scenario::Scenario;
use crate::sim::{Score, Scores};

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
    /// `without` are the scenario's own scores. None if the probes bear its overloads.
    pub(super) fn of(scenario: &Scenario, without: &Scores) -> Option<Self> {
        let scenario = scenario.with_trial_serving()?;
        let scores = scenario.scores();
        let trial = Self {
            scenario,
            restarts: scores.of(Score::Restarts),
            failed_share: scores.of(Score::FailedShare),
            overload_seconds: scores.of(Score::OverloadSeconds),
        };
        // Pods that turn unready leave no count, but they lengthen the overload.
        let is_longer = trial.overload_seconds >= without.of(Score::OverloadSeconds) + 1.0;
        (trial.restarts > 0.0 || is_longer).then_some(trial)
    }
}

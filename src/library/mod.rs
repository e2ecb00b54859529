//! What a program can ask of a [`Scenario`].

pub mod bench;
pub mod custom;
pub mod explain;
pub mod lint;
pub mod plan;
pub mod tune;

use crate::autoscaler::{Simulator, Step};
use crate::base::error::Result;
use crate::scenario::Scenario;
use crate::sim::Scores;
use crate::study::sweep;

/// One tick of the controller: a row of `timeline.csv`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reconcile {
    /// Since the first sample.
    pub elapsed_seconds: i64,
    /// The pods before it acts.
    pub replicas: i64,
    /// How many of those are Ready.
    pub ready: i64,
    /// The metrics' proposal, if there was one.
    pub recommended: Option<i64>,
    /// The pods after it acts.
    pub desired: i64,
    /// The reasons of the conditions AbleToScale, ScalingActive and ScalingLimited; empty where it set none.
    pub reasons: [&'static str; 3],
}

/// One row of a sweep.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Configuration {
    /// Each path and its value, as [`Scenario::set`] takes them.
    pub settings: Vec<(String, String)>,
    /// What a run with those settings scores.
    pub scores: Scores,
}

impl Scenario {
    /// The scores of a run, from the fast engine.
    pub fn scores(&self) -> Scores {
        Simulator::default().scores(&self.model, self.demand())
    }

    /// The same scores from the plain engine, which shows `observe` every reconcile.
    pub fn replay(&self, mut observe: impl FnMut(Reconcile)) -> Scores {
        let show = |step: &Step<'_>| {
            observe(Reconcile {
                elapsed_seconds: step.world.now().0,
                replicas: step.world.replicas().0,
                ready: step.world.pods().ready().0,
                recommended: step.recommended.map(|replicas| replicas.0),
                desired: step.desired.0,
                reasons: step.reasoning.conditions(),
            });
        };
        self.model.replay(self.demand(), show).scores
    }

    /// Simulates the `sweep` block on rayon's threads. The last path varies fastest, and configurations that the API
    /// server would refuse are left out.
    pub fn sweep(&self) -> Result<impl Iterator<Item = Configuration> + use<>> {
        let results = sweep::simulate(self, &())?;
        Ok((0..results.grid.size()).filter_map(move |number| {
            let scores = *results.get(number)?;
            let overrides = results.grid.overrides(number).into_iter();
            let settings = overrides.map(|(path, value)| (path.to_string(), value.to_string()));
            Some(Configuration {
                settings: settings.collect(),
                scores,
            })
        }))
    }
}

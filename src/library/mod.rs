//! What a program can ask of a [`Scenario`].

pub mod bench;
pub mod lint;
pub mod plan;

use crate::base::error::Result;
use crate::scenario::Scenario;
use crate::sim::{self, Scores, Simulator};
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
        let show = |step: &sim::Step<'_>| {
            observe(Reconcile {
                elapsed_seconds: step.now.0,
                replicas: step.decision.current.0,
                ready: step.ready.0,
                recommended: step.decision.proposed().map(|proposed| proposed.0),
                desired: step.decision.desired.0,
                reasons: step.decision.conditions(&self.model.hpa).reasons(),
            });
        };
        sim::replay(&self.model, self.demand(), show).0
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

//! Runs an [`Autoscaler`] of your own, with [`Scenario::with_custom`] or [`Candidate::with_custom`].

pub use crate::autoscaler::custom::interface::{Autoscaler, Decision, Observation, Reading};

use crate::autoscaler::custom::Rule;
use crate::base::error::Result;
use crate::scenario::Scenario;
use crate::study::bench::Candidate;

impl Scenario {
    /// This scenario with `autoscaler` deciding in place of its HPA, whose metrics it reads.
    ///
    /// # Errors
    ///
    /// Fails if the scenario has no plain HPA, or if the period or the bounds are out of range.
    pub fn with_custom(&self, autoscaler: impl Autoscaler) -> Result<Self> {
        self.with_rule(Some(Rule::new(autoscaler)))
    }
}

impl Candidate {
    /// A candidate of this name, with this one's pods and metrics, in which `autoscaler` decides.
    #[must_use]
    pub fn with_custom(&self, name: &str, autoscaler: impl Autoscaler) -> Self {
        let mut candidate = self.clone();
        candidate.name = name.into();
        candidate.rule = Some(Rule::new(autoscaler));
        candidate
    }
}

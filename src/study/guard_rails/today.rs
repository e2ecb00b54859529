//! What today's settings do.

use super::deploy::{Deploy, TypicalPeak};
use super::rail::BoundOrigin;
use super::recovery::DOUBLING;
use super::rise;
use crate::scenario::Scenario;
use crate::sim::{Score, Scores};
use crate::study::evidence::Evidence;

/// Today's settings, which several rails are measured from.
pub struct TodaysSettings<'a> {
    pub scenario: &'a Scenario,
    pub scores: Scores,
    pub peak: TypicalPeak,
    pub deploy: Deploy,
    /// False without `serving`, where nothing can collapse.
    pub survives_doubling: bool,
    pub is_evidence_thin: bool,
    /// The sharpest rise in the trace, as a share of the load before it.
    pub sharpest_rise: f64,
}

impl<'a> TodaysSettings<'a> {
    pub fn new(scenario: &'a Scenario) -> Self {
        let peak = TypicalPeak::of(scenario);
        Self {
            scenario,
            scores: scenario.scores(),
            deploy: peak.deploy(&scenario.model, scenario.demand()),
            survives_doubling: scenario.model.workload.requests.is_some()
                && peak.survives(&scenario.model, scenario.demand(), DOUBLING),
            peak,
            sharpest_rise: rise::sharpest(
                scenario.demand(),
                &scenario.model.workload.capacities,
                scenario.model.bounds().min,
            ),
            is_evidence_thin: Evidence::of(scenario).thin.is_some(),
        }
    }

    pub fn cost(&self) -> f64 {
        self.scenario.ranked_cost(&self.scores)
    }

    /// `default`, or today's score if that is higher.
    pub(super) fn bound(&self, score: Score, default: f64) -> (f64, BoundOrigin) {
        match self.scores.get(score) {
            Some(today) if today > default => (today, BoundOrigin::Today),
            _ => (default, BoundOrigin::Default),
        }
    }
}

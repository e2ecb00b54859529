//! Scores of a shortage that is not the run's own overload: what a lost zone would leave, and the
//! sidecars' load against their own requests.

use super::periods::Periods;
use super::scorer::Scorer;
use super::scores::{Score, Scores};
use crate::base::units::{Replicas, Seconds};
use crate::sim::capacity::Capacity;
use crate::sim::demand::Demand;
use crate::sim::workload::Workload;

/// The share of the time in which some capacities are exceeded.
pub struct ReserveScorer<'a> {
    score: Score,
    /// The pods of one of this many zones are taken to be gone.
    zones: Option<u32>,
    scorer: Scorer<'a>,
    shortages: Periods,
}

impl<'a> ReserveScorer<'a> {
    /// One for each such score that the workload has.
    pub fn all(workload: &'a Workload, demand: &'a Demand) -> Vec<Self> {
        let new = |score, zones, capacities: &'a [Capacity]| Self {
            score,
            zones,
            scorer: Scorer::new(capacities, None, demand),
            shortages: Periods::default(),
        };
        let mut all = Vec::new();
        if workload.has(Score::ZoneLossOverloadShare) {
            let score = Score::ZoneLossOverloadShare;
            all.push(new(score, workload.zones, &workload.capacities));
        }
        if workload.has(Score::SidecarOverloadShare) {
            all.push(new(Score::SidecarOverloadShare, None, &workload.sidecars));
        }
        all
    }

    /// Scores `from..to`, during which `ready` pods serve.
    pub fn score(&mut self, from: Seconds, to: Seconds, ready: Replicas) {
        let left = self.left_of(ready);
        self.scorer.score(from, to, left, &mut self.shortages);
    }

    pub fn falls_short(&self, from: Seconds, to: Seconds, ready: Replicas) -> bool {
        self.scorer.falls_short(from, to, self.left_of(ready))
    }

    fn left_of(&self, ready: Replicas) -> Replicas {
        let lost = match self.zones {
            Some(zones) => (ready.0 as u64).div_ceil(zones.into()),
            None => 0,
        };
        ready - Replicas(lost as i64)
    }

    pub fn finish(&self, end: Seconds, scores: &mut Scores) {
        scores.set(self.score, self.shortages.total / end.as_f64().max(1.0));
    }
}

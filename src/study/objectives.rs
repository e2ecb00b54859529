//! Upper bounds on scores, and by how much a run misses them.

use crate::base::error::Result;
use crate::note::Notes;
use crate::scenario::Scenario;
use crate::sim::{Score, Scores};

const DEFAULT_OVERLOAD_SHARE: f64 = 0.001;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Objectives(pub Vec<(Score, f64)>);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Check {
    pub score: Score,
    pub bound: f64,
    pub value: f64,
}

impl Check {
    pub fn is_met(&self) -> bool {
        self.value <= self.bound
    }
}

impl Objectives {
    pub fn stated(scenario: &Scenario) -> Self {
        Self(
            scenario
                .settings()
                .objectives
                .iter()
                .map(|(&score, &bound)| (score, bound))
                .collect(),
        )
    }

    /// For a search, which needs a bound on some shortage: without one, the fewest pods would always win.
    pub fn or_default(scenario: &Scenario, notes: &mut Notes) -> Result<Self> {
        let mut objectives = Self::stated(scenario);
        if objectives.shortages().0.is_empty() {
            scenario.require(Score::OverloadShare)?;
            objectives
                .0
                .push((Score::OverloadShare, DEFAULT_OVERLOAD_SHARE));
            notes.assume(format!(
                "No objective bounds overload, so overload_share: {DEFAULT_OVERLOAD_SHARE} is assumed (objectives)."
            ));
        }
        Ok(objectives)
    }

    /// Those that more pods help to meet.
    pub fn shortages(&self) -> Self {
        Self(
            self.0
                .iter()
                .copied()
                .filter(|(score, _)| score.is_shortage())
                .collect(),
        )
    }

    /// For a stretch that is this share of the run, with this share of each shortage allowed.
    pub fn scaled(&self, length_share: f64, shortage_share: f64) -> Self {
        let factor = |score: Score| {
            (if score.accumulates() {
                length_share
            } else {
                1.0
            }) * if score.is_shortage() {
                shortage_share
            } else {
                1.0
            }
        };
        Self(
            self.0
                .iter()
                .map(|&(score, bound)| (score, bound * factor(score)))
                .collect(),
        )
    }

    pub fn checks(&self, scores: &Scores) -> impl Iterator<Item = Check> {
        self.0.iter().map(|&(score, bound)| Check {
            score,
            bound,
            value: scores.of(score),
        })
    }

    pub fn are_met(&self, scores: &Scores) -> bool {
        self.checks(scores).all(|check| check.is_met())
    }
}

//! The cheapest configuration with a given margin: the best of a grid, then one knob at a time.

use std::sync::Arc;

use rayon::prelude::*;

use super::judge::{Judge, Margin, Simulators, scores_on};
use super::space::{Choice, Space};
use crate::base::error::Result;
use crate::scenario::{Scenario, SpecEditor};
use crate::sim::{Demand, Model, Score, Scores};
use crate::study::Progress;
use crate::study::grid::Results;

/// Costs within this share of each other are near-equal.
pub const NEAR_EQUAL: f64 = 0.01;
/// What one more changed field must save in scale events, as a share of them.
const CHURN_FOR_A_FIELD: f64 = 0.15;
/// Candidates are checked this many at a time, whatever the number of threads.
const BATCH: usize = 32;
/// Of the grid's candidates within the allowance, no more than these are checked on the folds.
const MOST_CHECKED: usize = 2048;

pub struct Search<'a> {
    scenario: &'a Scenario,
    space: &'a Space,
    pub judge: &'a Judge,
    results: Results,
    kept: Vec<Vec<usize>>,
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub choice: Choice,
    /// Over the past.
    scores: Scores,
    changes: usize,
}

impl Candidate {
    fn cost(&self) -> f64 {
        self.scores.of(Score::PodHours)
    }

    fn fuss(&self) -> f64 {
        (self.scores.of(Score::ScaleEvents) + 1.0)
            * (1.0 + CHURN_FOR_A_FIELD).powi(self.changes as i32)
    }
}

/// Among those of near-equal cost, the one with the least churn and the fewest changed fields.
fn preferred(candidates: &[Candidate]) -> Option<&Candidate> {
    let cheapest = candidates.iter().map(Candidate::cost).reduce(f64::min)?;
    let near = candidates
        .iter()
        .filter(|own| own.cost() <= cheapest * (1.0 + NEAR_EQUAL));
    near.min_by(|a, b| {
        a.fuss()
            .total_cmp(&b.fuss())
            .then(a.cost().total_cmp(&b.cost()))
    })
}

impl<'a> Search<'a> {
    /// Simulates a grid of at most `size` configurations on the past.
    pub fn new(
        scenario: &'a Scenario,
        space: &'a Space,
        judge: &'a Judge,
        size: usize,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let (grid, kept) = space.grid(size);
        let results = grid.run(scenario, progress, |simulator, model, demand| {
            scores_on(&judge.past, simulator, model, demand)
        })?;
        Ok(Self {
            scenario,
            space,
            judge,
            results,
            kept,
        })
    }

    pub fn size(&self) -> usize {
        self.results.grid.size()
    }

    fn choice(&self, configuration: usize) -> Choice {
        self.results
            .grid
            .choice(configuration)
            .iter()
            .zip(&self.kept)
            .map(|(&at, kept)| kept[at])
            .collect()
    }

    /// The configuration that exceeds its bounds by the least.
    pub fn nearest_miss(&self) -> Option<Choice> {
        let excess = |scores: &Scores| -> f64 {
            self.judge
                .objectives
                .checks(scores)
                .map(|check| (check.value - check.bound).max(0.0) / check.bound.max(1e-9))
                .sum()
        };
        let key = |scores: &Scores| (excess(scores), scores.of(Score::PodHours));
        let nearest = self.results.iter().min_by(|a, b| {
            key(a.1)
                .partial_cmp(&key(b.1))
                .unwrap_or(std::cmp::Ordering::Equal)
        });
        nearest.map(|(configuration, _)| self.choice(configuration))
    }

    pub fn cheapest(&self, margin: Margin) -> Option<Choice> {
        let allowed = self
            .results
            .iter()
            .filter(|(_, scores)| self.judge.is_within_allowance(scores, margin));
        let mut by_cost: Vec<_> = allowed
            .map(|(configuration, scores)| (scores.of(Score::PodHours), configuration, scores))
            .collect();
        by_cost.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Many configurations are the same run, and one of them will do: the changes are trimmed afterwards.
        by_cost.dedup_by(|a, b| a.2 == b.2);
        let sampled: Vec<_> = by_cost
            .iter()
            .step_by(
                by_cost
                    .len()
                    .div_ceil((self.size() / 6).clamp(BATCH, MOST_CHECKED))
                    .max(1),
            )
            .collect();
        let mut passed: Vec<Candidate> = Vec::new();
        for batch in sampled.chunks(BATCH) {
            if passed
                .first()
                .is_some_and(|first| batch[0].0 > first.cost() * (1.0 + NEAR_EQUAL))
            {
                break;
            }
            passed.extend(self.passing(
                batch.iter().map(|own| self.choice(own.1)).collect(),
                margin,
                f64::INFINITY,
            ));
        }
        for _round in 0..2 * self.space.knobs.len() + 2 {
            let (best, cheapest) = (
                preferred(&passed)?.choice.clone(),
                passed.iter().map(Candidate::cost).reduce(f64::min)?,
            );
            passed.extend(self.passing(
                self.neighbours(&best),
                margin,
                cheapest * (1.0 + NEAR_EQUAL),
            ));
            if preferred(&passed)?.choice == best {
                break;
            }
        }
        preferred(&passed).map(|best| best.choice.clone())
    }

    /// The choices that differ in one knob.
    fn neighbours(&self, choice: &Choice) -> Vec<Choice> {
        // A grid that had to be small tells of runs that are slow, where only the nearest values are worth a try.
        let reach = (self.size() / 400).clamp(2, 25);
        let turned = |(index, knob): (usize, &super::space::Knob)| {
            let near = (0..knob.axis.values.len()).filter(|&at| {
                at.abs_diff(choice[index]) <= reach || knob.axis.values[at] == knob.current
            });
            near.map(|at| [&choice[..index], &[at], &choice[index + 1..]].concat())
                .collect::<Vec<_>>()
        };
        self.space
            .knobs
            .iter()
            .enumerate()
            .flat_map(turned)
            .filter(|own| own != choice)
            .collect()
    }

    fn passing(&self, choices: Vec<Choice>, margin: Margin, most_cost: f64) -> Vec<Candidate> {
        let checked =
            choices
                .into_par_iter()
                .map_init(Simulators::default, |simulators, choice| {
                    let (model, demand, changes) = self.model(&choice)?;
                    let scores = self.judge.past_scores(simulators, &model, &demand);
                    let passes = scores.of(Score::PodHours) <= most_cost
                        && self.judge.is_within_allowance(&scores, margin)
                        && self
                            .judge
                            .holds_on_every_fold(simulators, &model, &demand, margin);
                    passes.then_some(Candidate {
                        choice,
                        scores,
                        changes,
                    })
                });
        checked.flatten().collect()
    }

    /// With only the changed fields set, as it would be shipped. None if that would be refused.
    fn model(&self, choice: &Choice) -> Option<(Model, Arc<Demand>, usize)> {
        let changes = self.space.changes(choice);
        let editor =
            SpecEditor::new(&self.scenario.spec, changes.iter().map(|change| &change.0)).ok()?;
        let spec = editor
            .apply(changes.iter().map(|change| &change.1))
            .ok()
            .filter(|spec| spec.refusal().is_none())?;
        self.scenario
            .model_of(&spec)
            .ok()
            .map(|(model, demand)| (model, demand, changes.len()))
    }
}

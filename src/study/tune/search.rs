//! Finds the cheapest configuration with a given margin: the best of a grid, refined one setting at a time.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::space::{Choice, Space, ThinnedGrid, model_with};
use super::validation::{Margin, Simulators, Validation};
use crate::study::guard_rails::rails::Rails;

use crate::base::error::Result;
use crate::scenario::Scenario;
use crate::sim::{Score, Scores};
use crate::study::Progress;
use crate::study::sweep::grid::Results;

/// Costs within this share of each other count as equal.
pub const COST_TOLERANCE: f64 = 0.01;
/// To be worth changing, one more field must save this share of the scale events.
const EVENTS_PER_CHANGED_FIELD: f64 = 0.15;
/// Candidates are checked this many at a time, so that the result does not depend on the number of threads.
const BATCH: usize = 32;
/// No more than this many of the grid's configurations are checked on the folds.
const MAX_CHECKED: usize = 2048;

pub struct Search<'a> {
    scenario: &'a Scenario,
    space: &'a Space,
    validation: &'a Validation,
    /// The grid's scores on the training stretch, but for those that miss early.
    results: Results,
    /// The grid has only some of each setting's values. These are their positions among all of them.
    grid_positions: Vec<Vec<usize>>,
}

/// What a configuration must show.
#[derive(Clone, Copy)]
pub struct Standard<'a> {
    pub margin: Margin,
    pub rails: &'a Rails<'a>,
}

/// A configuration that meets the standard.
struct Candidate {
    choice: Choice,
    training_scores: Scores,
    changed_fields: usize,
}

impl<'a> Search<'a> {
    /// Simulates the grid on the training stretch.
    pub fn new(
        scenario: &'a Scenario,
        space: &'a Space,
        validation: &'a Validation,
        thinned: ThinnedGrid,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let ThinnedGrid {
            grid,
            positions: grid_positions,
        } = thinned;
        let results = grid.run(scenario, progress, |simulators, model, demand| {
            if validation.misses_early(simulators, model, demand) {
                return None;
            }
            Some(validation.training_scores(simulators, model, demand))
        })?;
        Ok(Self {
            scenario,
            space,
            validation,
            results,
            grid_positions,
        })
    }

    pub fn grid_size(&self) -> usize {
        self.results.grid.size()
    }

    /// None if no configuration that was checked meets the standard.
    pub fn cheapest(&self, standard: Standard<'_>) -> Option<Choice> {
        let mut candidates = self.cheapest_in_grid(standard);
        self.refine(&mut candidates, standard)
    }

    /// The share of a choice's cost that can be saved from there under a looser standard.
    pub fn saving_from(&self, choice: &Choice, standard: Standard<'_>) -> f64 {
        let mut candidates = self.check(vec![choice.clone()], standard, f64::INFINITY);
        let Some(start) = lowest_cost(&candidates).filter(|&cost| cost > 0.0) else {
            return 0.0;
        };
        self.refine(&mut candidates, standard);
        preferred(&candidates).map_or(0.0, |best| 1.0 - best.cost() / start)
    }

    /// Moves from the best candidate to a better neighbour for as long as there is one.
    fn refine(&self, candidates: &mut Vec<Candidate>, standard: Standard<'_>) -> Option<Choice> {
        let mut best = preferred(candidates)?.choice.clone();
        let max_rounds = 2 * self.space.knobs.len() + 2;
        for _ in 0..max_rounds {
            let max_cost = with_tolerance(lowest_cost(candidates)?);
            candidates.extend(self.check(self.neighbours(&best), standard, max_cost));
            let next = &preferred(candidates)?.choice;
            if *next == best {
                break;
            }
            best = next.clone();
        }
        Some(best)
    }

    /// The configuration that exceeds the objectives by the least, and among equals the cheapest.
    pub fn nearest_miss(&self) -> Option<Choice> {
        let rank = |scores: &Scores| {
            let checks = self.validation.objectives.checks(scores);
            let excess: f64 = checks.map(|check| check.relative_excess()).sum();
            (excess, cost(scores))
        };
        let (nearest, _) = self
            .results
            .iter()
            .min_by(|(_, a), (_, b)| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal))?;
        Some(self.choice(nearest))
    }

    /// Checks the grid from its cheapest configuration up, until the rest cost clearly more than one that passed.
    fn cheapest_in_grid(&self, standard: Standard<'_>) -> Vec<Candidate> {
        let mut candidates: Vec<Candidate> = Vec::new();
        for batch in self.shortlist(standard).chunks(BATCH) {
            let (_, cheapest_left) = batch[0];
            if let Some(found) = candidates.first()
                && cost(cheapest_left) > with_tolerance(found.cost())
            {
                break;
            }
            let choices = batch
                .iter()
                .map(|&(configuration, _)| self.choice(configuration));
            candidates.extend(self.check(choices.collect(), standard, f64::INFINITY));
        }
        candidates
    }

    /// An even sample of the grid's configurations that are within the allowance, the cheapest first.
    fn shortlist(&self, standard: Standard<'_>) -> Vec<(usize, &Scores)> {
        let mut allowed: Vec<_> = self
            .results
            .iter()
            .filter(|(_, scores)| self.is_promising(scores, standard))
            .collect();
        allowed.sort_by(|(_, a), (_, b)| cost(a).total_cmp(&cost(b)));
        // Many configurations give the same run. Any of them will do, since refining undoes needless changes.
        allowed.dedup_by(|(_, a), (_, b)| a == b);
        let wanted = (self.grid_size() / 6).clamp(BATCH, MAX_CHECKED);
        let stride = allowed.len().div_ceil(wanted).max(1);
        allowed.into_iter().step_by(stride).collect()
    }

    /// The part of the test that needs only the scores on the training stretch.
    fn is_promising(&self, scores: &Scores, standard: Standard<'_>) -> bool {
        let share = self.validation.training.share();
        self.validation.is_within_allowance(scores, standard.margin)
            && standard.rails.allow_start(scores, share)
    }

    fn choice(&self, configuration: usize) -> Choice {
        let on_axes = self.results.grid.choice(configuration);
        on_axes
            .iter()
            .zip(&self.grid_positions)
            .map(|(&index, positions)| positions[index])
            .collect()
    }

    /// The choices that differ from `choice` in one setting, which takes a nearby value or today's.
    fn neighbours(&self, choice: &Choice) -> Vec<Choice> {
        // The grid is small when runs are slow, and then only the nearest values are worth a try.
        let max_distance = (self.grid_size() / 400).clamp(2, 25);
        let mut neighbours = Vec::new();
        for (index, knob) in self.space.knobs.iter().enumerate() {
            for (position, value) in knob.axis.values.iter().enumerate() {
                let distance = position.abs_diff(choice[index]);
                if distance > 0 && (distance <= max_distance || *value == knob.current) {
                    let mut neighbour = choice.clone();
                    neighbour[index] = position;
                    neighbours.push(neighbour);
                }
            }
        }
        neighbours
    }

    /// Those of `choices` that meet the standard and cost at most `max_cost`, in the same order.
    fn check(&self, choices: Vec<Choice>, standard: Standard<'_>, max_cost: f64) -> Vec<Candidate> {
        let validation = self.validation;
        choices
            .into_par_iter()
            .map_init(Simulators::default, |simulators, choice| {
                let changes = self.space.changes(&choice);
                let (model, demand) = model_with(self.scenario, &changes)?;
                let training_scores = validation.training_scores(simulators, &model, &demand);
                let passes = cost(&training_scores) <= max_cost
                    && self.is_promising(&training_scores, standard)
                    && standard.rails.are_kept(
                        &model,
                        &demand,
                        &simulators.whole.scores(&model, &demand),
                    )
                    && validation.passes_every_fold(simulators, &model, &demand, standard.margin)
                    && validation.avoids_known_miss(&model, &demand, standard.margin);
                passes.then_some(Candidate {
                    choice,
                    training_scores,
                    changed_fields: changes.len(),
                })
            })
            .flatten()
            .collect()
    }
}

impl Candidate {
    fn cost(&self) -> f64 {
        cost(&self.training_scores)
    }

    /// Scale events, with a penalty for each changed field. One is added so that the penalty also counts at zero.
    fn penalized_churn(&self) -> f64 {
        let events = self.training_scores.of(Score::ScaleEvents) + 1.0;
        events * (1.0 + EVENTS_PER_CHANGED_FIELD).powi(self.changed_fields as i32)
    }
}

/// Among the candidates that count as cheapest, the one with the least churn and the fewest changed fields.
fn preferred(candidates: &[Candidate]) -> Option<&Candidate> {
    let max_cost = with_tolerance(lowest_cost(candidates)?);
    candidates
        .iter()
        .filter(|candidate| candidate.cost() <= max_cost)
        .min_by(|a, b| {
            let by_churn = a.penalized_churn().total_cmp(&b.penalized_churn());
            by_churn.then(a.cost().total_cmp(&b.cost()))
        })
}

fn lowest_cost(candidates: &[Candidate]) -> Option<f64> {
    candidates.iter().map(Candidate::cost).reduce(f64::min)
}

/// The highest cost that counts as equal to `cost`.
fn with_tolerance(cost: f64) -> f64 {
    cost * (1.0 + COST_TOLERANCE)
}

pub fn cost(scores: &Scores) -> f64 {
    scores.of(Score::PodHours)
}

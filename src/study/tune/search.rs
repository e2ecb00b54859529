//! Finds the configuration that best earns its changes with a given margin: the best of a grid, refined one setting at a time.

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
/// Each setting that changes must save this share of `guardRails.minSaving`.
const SHARE_OF_SAVING_PER_SETTING: f64 = 0.5;
/// In a cure that has no independent test, each must save it this many times.
const SAVINGS_PER_UNTESTED_SETTING: i32 = 2;
/// Every configuration of the grid that changes no more than this many is checked.
const FEW_SETTINGS: usize = 2;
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
    /// On the whole trace. Whatever costs less ranks as if it cost this, so that fewer changes win.
    pub cost_floor: f64,
}

impl Standard<'_> {
    fn is_untested_cure(&self) -> bool {
        self.cost_floor > 0.0
    }
}

#[derive(Clone)]
struct Candidate {
    choice: Choice,
    /// On the training stretch.
    cost: f64,
    /// That cost, raised for each setting that changes.
    rank: f64,
    scale_events: f64,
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
            if validation.is_hopeless(simulators, model, demand)
                || validation.misses_early(simulators, model, demand)
            {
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

    /// A cure gets no credit for a saving that has no independent test with the usual margin.
    pub fn cost_floor(&self, margin: Margin, cost_to_cure: Option<f64>) -> f64 {
        let is_tested = margin == Margin::USUAL && self.validation.training.share() < 1.0;
        cost_to_cure.filter(|_| !is_tested).unwrap_or_default()
    }

    pub fn grid_size(&self) -> usize {
        self.results.grid.size()
    }

    /// None if no configuration that was checked meets the standard.
    pub fn cheapest(&self, standard: Standard<'_>) -> Option<Choice> {
        let mut candidates = self.best_in_grid(standard);
        if standard.is_untested_cure() || candidates.is_empty() {
            // The smallest cure, or the only one, may take a value that the grid was thinned of.
            let max_rank = near_best_rank(&candidates);
            candidates.extend(self.check(self.space.single_changes(), standard, max_rank));
        }
        Some(self.refine(candidates, standard)?.choice)
    }

    /// The share of a choice's cost that can be saved from there under a looser standard.
    pub fn saving_from(&self, choice: &Choice, standard: Standard<'_>) -> f64 {
        let candidates = self.check(vec![choice.clone()], standard, f64::INFINITY);
        let start = candidates.first().map_or(0.0, |start| start.cost);
        match self.refine(candidates, standard) {
            Some(best) if start > 0.0 => 1.0 - best.cost / start,
            _ => 0.0,
        }
    }

    /// Moves from the best candidate to a better neighbour for as long as there is one.
    fn refine(&self, mut candidates: Vec<Candidate>, standard: Standard<'_>) -> Option<Candidate> {
        let mut best = preferred(&candidates)?.clone();
        let max_rounds = 2 * self.space.knobs.len() + 2;
        for _ in 0..max_rounds {
            let max_rank = near_best_rank(&candidates);
            candidates.extend(self.check(self.neighbours(&best.choice), standard, max_rank));
            let next = preferred(&candidates)?;
            if next.choice == best.choice {
                break;
            }
            best = next.clone();
        }
        Some(best)
    }

    /// A change of one more setting must save this much to be worth its review.
    fn rank(&self, choice: &Choice, scores: &Scores, standard: Standard<'_>) -> f64 {
        let min_saving = self.scenario.settings().guard_rails.min_saving;
        let least_saving = if standard.is_untested_cure() {
            1.0 - (1.0 - min_saving).powi(SAVINGS_PER_UNTESTED_SETTING)
        } else {
            SHARE_OF_SAVING_PER_SETTING * min_saving
        };
        let settings = self.space.count_changes(choice) as i32;
        // Among runs that cost nothing, too, the fewest changes win.
        let floor = (standard.cost_floor * self.validation.training.share()).max(f64::MIN_POSITIVE);
        let cost = self.scenario.ranked_cost(scores).max(floor);
        cost / (1.0 - least_saving.max(COST_TOLERANCE)).powi(settings)
    }

    /// The configuration that exceeds the objectives by the least, and among equals the cheapest.
    pub fn nearest_miss(&self) -> Option<Choice> {
        let rank = |scores: &Scores| {
            let checks = self.validation.objectives.checks(scores);
            let excess: f64 = checks.map(|check| check.relative_excess()).sum();
            (excess, self.scenario.ranked_cost(scores))
        };
        let (nearest, _) = self
            .results
            .iter()
            .min_by(|(_, a), (_, b)| rank(a).partial_cmp(&rank(b)).unwrap_or(Ordering::Equal))?;
        Some(self.choice(nearest))
    }

    /// Checks the grid from its best configuration down, until the rest are clearly worse than one that passed.
    fn best_in_grid(&self, standard: Standard<'_>) -> Vec<Candidate> {
        let mut candidates: Vec<Candidate> = Vec::new();
        for batch in self.shortlist(standard).chunks(BATCH) {
            let max_rank = near_best_rank(&candidates);
            if batch[0].rank > max_rank {
                break;
            }
            let choices = batch.iter().map(|entry| entry.choice.clone());
            candidates.extend(self.check(choices.collect(), standard, max_rank));
        }
        candidates
    }

    /// The grid's configurations that are within the allowance, the best first: all that change few
    /// settings, and an even sample of the rest.
    fn shortlist(&self, standard: Standard<'_>) -> Vec<Candidate> {
        let results = self.results.iter();
        let promising = results.filter(|(_, scores)| self.is_promising(scores, standard));
        let mut allowed: Vec<Candidate> = promising
            .map(|(configuration, scores)| {
                self.candidate(self.choice(configuration), scores, standard)
            })
            .collect();
        // Many configurations give the same run, and the one with the fewest changes stands for them.
        allowed.sort_by(|a, b| a.cost.total_cmp(&b.cost).then(a.rank.total_cmp(&b.rank)));
        let is_simple = |entry: &Candidate| self.space.count_changes(&entry.choice) <= FEW_SETTINGS;
        allowed
            .dedup_by(|a, b| a.cost == b.cost && a.scale_events == b.scale_events && !is_simple(a));
        allowed.sort_by(|a, b| a.rank.total_cmp(&b.rank));
        let wanted = (self.grid_size() / 6).clamp(BATCH, MAX_CHECKED);
        let stride = allowed.len().div_ceil(wanted).max(1);
        let entries = allowed.into_iter().enumerate();
        let sample = entries.filter(|(index, entry)| index % stride == 0 || is_simple(entry));
        sample.map(|(_, entry)| entry).collect()
    }

    fn candidate(
        &self,
        choice: Choice,
        training_scores: &Scores,
        standard: Standard<'_>,
    ) -> Candidate {
        Candidate {
            cost: self.scenario.ranked_cost(training_scores),
            rank: self.rank(&choice, training_scores, standard),
            scale_events: training_scores.of(Score::ScaleEvents),
            choice,
        }
    }

    /// Those of `choices` that meet the standard and rank no worse than `max_rank`, in the same order.
    fn check(&self, choices: Vec<Choice>, standard: Standard<'_>, max_rank: f64) -> Vec<Candidate> {
        let validation = self.validation;
        let Standard { margin, rails, .. } = standard;
        choices
            .into_par_iter()
            .map_init(Simulators::default, |simulators, choice| {
                let (model, demand) = model_with(self.scenario, &self.space.changes(&choice))?;
                if validation.is_hopeless(simulators, &model, &demand) {
                    return None;
                }
                let training_scores = validation.training_scores(simulators, &model, &demand);
                let candidate = self.candidate(choice, &training_scores, standard);
                let passes = candidate.rank <= max_rank
                    && self.is_promising(&training_scores, standard)
                    && validation.passes_every_fold(simulators, &model, &demand, margin)
                    && validation.passes_with_growth(simulators, &model, &demand, margin)
                    && validation.passes_at_other_phases(simulators, &model, &demand)
                    && rails.are_kept(&model, &demand, &simulators.whole.scores(&model, &demand))
                    && validation.avoids_known_miss(&model, &demand, margin);
                passes.then_some(candidate)
            })
            .flatten()
            .collect()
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
}

/// Among the candidates that count as best, the one with the fewest scale events.
fn preferred(candidates: &[Candidate]) -> Option<&Candidate> {
    let max_rank = near_best_rank(candidates);
    let best = candidates
        .iter()
        .filter(|candidate| candidate.rank <= max_rank);
    best.min_by(|a, b| {
        a.scale_events
            .total_cmp(&b.scale_events)
            .then(a.rank.total_cmp(&b.rank))
    })
}

/// The worst rank that counts as equal to the best. It is less than one more setting adds.
fn near_best_rank(candidates: &[Candidate]) -> f64 {
    let best = candidates
        .iter()
        .map(|candidate| candidate.rank)
        .fold(f64::INFINITY, f64::min);
    best * (1.0 + COST_TOLERANCE)
}

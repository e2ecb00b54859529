//! The search for the smallest minReplicas and maxReplicas that meet the objectives.

use std::cmp::Reverse;

use rayon::prelude::*;

use crate::autoscaler::{Bounds, Simulator};
use crate::base::statistics::least_passing;
use crate::base::units::Replicas;
use crate::sim::{Score, Scores};
use crate::study::objectives::Objectives;
use crate::study::plan::input::settings::CONFIDENCE;
use crate::study::plan::sampling::sample::Sample;
use crate::study::plan::sampling::sample_run::SampleRun;
use crate::study::plan::sampling::sampler::Sampler;

/// Samples are searched this many at a time, so that the answer does not depend on the number of threads.
const BATCH: usize = 8;
/// No bound is sought above this many times the pods that the highest peak needs.
const CEILING_FACTOR: i64 = 8;

/// Searches the stretch that is judged by itself, if the samples have one, and otherwise all of them.
pub struct Search<'a> {
    sampler: Sampler<'a>,
    /// Each sample's scores with today's settings.
    today: Vec<Scores>,
    /// The objectives that more pods help to meet.
    shortages: Objectives,
    /// The highest count that is tried.
    ceiling: i64,
}

impl<'a> Search<'a> {
    pub fn new(sampler: Sampler<'a>, runs: &[&SampleRun]) -> Self {
        let service = sampler.service;
        let peaks = runs.iter().map(|run| run.peak_pods.needed.0);
        let ceiling = peaks.max().unwrap_or(0) * CEILING_FACTOR;
        let bounds = service.model.bounds();
        let reached = |run: &&SampleRun| run.judged.scores.of(Score::PeakReplicas) as i64;
        let todays_ceiling = match bounds.stated_max() {
            Some(max) => max.0,
            None => runs.iter().map(reached).fold(bounds.min.0, i64::max) + 1,
        };
        let scores = |run: &&SampleRun| run.judged.of_stretch.unwrap_or(run.judged.scores);
        Self {
            sampler,
            today: runs.iter().map(scores).collect(),
            shortages: service.objectives.shortages(),
            ceiling: ceiling.max(todays_ceiling),
        }
    }

    /// Finds the minimum with the maximum out of the way, and then the maximum for that minimum.
    pub fn least_bounds(&self) -> Option<Bounds> {
        let Replicas(today_min) = self.sampler.service.model.bounds().min;
        let passes_today = |number: usize| self.shortages.are_met(&self.today[number]);
        let mut min = self.smallest_count(
            today_min,
            |number, _| passes_today(number),
            |simulator, sample, min| self.passes(simulator, sample, min, self.ceiling),
        )?;
        while min <= self.ceiling {
            // A run that stays under a maximum is the same run without it.
            let is_known_to_pass = |number: usize, max: i64| {
                min == today_min
                    && passes_today(number)
                    && self.today[number].of(Score::PeakReplicas) < max as f64
            };
            let max =
                self.smallest_count(min.max(1), is_known_to_pass, |simulator, sample, max| {
                    self.passes(simulator, sample, min, max)
                });
            if let Some(max) = max {
                return Some(Bounds {
                    min: Replicas(min),
                    max: Replicas(max),
                });
            }
            // On a noisy load, a sample that passed with a lower minimum can fail with this one.
            min += 1 + min / 32;
        }
        None
    }

    fn passes(&self, simulator: &mut Simulator, sample: &Sample, min: i64, max: i64) -> bool {
        let model = sample.without_ceiling(Bounds {
            min: Replicas(min),
            max: Replicas(max),
        });
        self.shortages.are_met(&sample.scores(simulator, &model))
    }

    /// The smallest count from `floor` up that fresh samples pass with 95% confidence.
    ///
    /// Each sample has a smallest count that it passes, and the answer is the one at a given rank from the top. So
    /// only the most demanding samples matter: each is tested at the answer so far, and searched only if it fails.
    fn smallest_count(
        &self,
        floor: i64,
        is_known_to_pass: impl Fn(usize, i64) -> bool + Sync,
        passes: impl Fn(&mut Simulator, &Sample, i64) -> bool + Sync,
    ) -> Option<i64> {
        let rank = deciding_rank(self.today.len());
        let mut highest_needs = Vec::new();
        let mut answer = floor;
        let mut simulators: [Simulator; BATCH] = Default::default();
        for batch in self.most_demanding_first().chunks(BATCH) {
            let undecided = batch
                .par_iter()
                .zip(&mut simulators)
                .filter(|(number, _)| !is_known_to_pass(**number, answer));
            highest_needs.par_extend(undecided.map(|(&number, simulator)| {
                let sample = self.sampler.sample(number);
                let sample = sample.judged_part().unwrap_or(sample);
                let need = least_passing(answer, self.ceiling, |count| {
                    passes(simulator, &sample, count)
                });
                simulator.forget_demand();
                need.unwrap_or(i64::MAX)
            }));
            highest_needs.sort_unstable_by_key(|&need| Reverse(need));
            highest_needs.truncate(rank);
            answer = highest_needs.get(rank - 1).copied().unwrap_or(floor);
            if answer > self.ceiling {
                return None;
            }
        }
        Some(answer)
    }

    /// The samples' numbers, in an order that makes the answer rise early, so that few need a search.
    fn most_demanding_first(&self) -> Vec<usize> {
        let mut numbers: Vec<usize> = (0..self.today.len()).collect();
        numbers.sort_by_key(|&number| {
            let scores = &self.today[number];
            Reverse((
                scores.of(Score::SecondsAtMax) as i64,
                scores.of(Score::PeakReplicas) as i64,
            ))
        });
        numbers
    }
}

/// The rank, from the most demanding sample down, of the one whose need is the answer. It lies a standard deviation
/// inside the top 5%, since an answer at exactly 5% would fall short on fresh samples for half of all seeds.
fn deciding_rank(samples: usize) -> usize {
    let expected_failures = (1.0 - CONFIDENCE) * samples as f64;
    let standard_deviation = (expected_failures * CONFIDENCE).sqrt();
    (expected_failures - standard_deviation).round().max(1.0) as usize
}

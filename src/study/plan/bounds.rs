//! The search for the smallest minReplicas and maxReplicas that a future needs.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::Serialize;

use super::fan::{BucketPeaks, Fan};
use super::outcome::Outcome;
use super::sampler::{Sample, Sampler};
use super::{CONFIDENCE, Service};
use crate::autoscaler::Simulator;
use crate::base::statistics::least_passing;
use crate::base::units::Replicas;
use crate::sim::{Score, Scores};
use crate::study::Progress;
use crate::study::objectives::Objectives;

/// Samples are searched this many at a time, so that the answer does not depend on the number of threads.
const BATCH: usize = 8;
/// No bound is sought above this many times the pods that the future's peak needs.
const CEILING_FACTOR: f64 = 8.0;

/// The smallest bounds that meet the objectives on overload with 95% confidence.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Bounds {
    /// It is never below today's.
    pub min_replicas: i64,
    /// It may be below today's.
    pub max_replicas: i64,
    /// How these bounds fare on fresh samples, which took no part in finding them.
    pub outcome: Outcome,
    /// The replicas over time, in those samples.
    #[serde(skip)]
    pub(crate) fan: Fan,
}

pub struct BoundsSearch<'a> {
    service: &'a Service,
    sampler: &'a Sampler<'a>,
    /// Each sample's scores with today's settings.
    today: &'a [Scores],
    /// The objectives that more pods help to meet.
    shortages: Objectives,
    /// The highest count that is tried.
    ceiling: i64,
}

impl<'a> BoundsSearch<'a> {
    pub fn new(service: &'a Service, sampler: &'a Sampler<'a>, today: &'a [Scores]) -> Self {
        let peak_pods = service.peak_pods_needed as f64 * sampler.highest_factor();
        let ceiling = Replicas::ceil(peak_pods * CEILING_FACTOR).max(service.max_replicas());
        Self {
            service,
            sampler,
            today,
            shortages: service.objectives.shortages(),
            ceiling: ceiling.0,
        }
    }

    /// Finds the minimum with the maximum out of the way, and then the maximum for that minimum.
    pub fn run(&self, progress: &dyn Progress) -> Option<Bounds> {
        let Replicas(today_min) = self.service.model.bounds().min;
        let passes_today = |number: usize| self.shortages.are_met(&self.today[number]);
        let min = self.smallest_count(
            today_min,
            |number, _| passes_today(number),
            |simulator, sample, min| self.passes(simulator, sample, min, self.ceiling),
        );
        progress.advance(self.today.len());
        let min = min?;

        // A run that stays under a maximum is the same run without it.
        let is_known_to_pass = |number: usize, max: i64| {
            min == today_min
                && passes_today(number)
                && self.today[number].of(Score::PeakReplicas) < max as f64
        };
        let max = self.smallest_count(min.max(1), is_known_to_pass, |simulator, sample, max| {
            self.passes(simulator, sample, min, max)
        })?;
        Some(self.on_fresh_samples(Replicas(min), Replicas(max), progress))
    }

    fn passes(&self, simulator: &mut Simulator, sample: &Sample, min: i64, max: i64) -> bool {
        let model = sample.with_bounds(Replicas(min), Replicas(max));
        self.shortages
            .are_met(&simulator.scores(&model, &sample.demand))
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

    fn on_fresh_samples(&self, min: Replicas, max: Replicas, progress: &dyn Progress) -> Bounds {
        let samples = self.today.len();
        let run = |simulator: &mut Simulator, number| {
            let sample = self.sampler.sample(number);
            progress.advance(1);
            let crate::sim::Outcome { scores, timeline } =
                simulator.outcome(&sample.with_bounds(min, max), &sample.demand);
            (
                scores,
                BucketPeaks::of_curve(&timeline.replicas, sample.demand.end()),
            )
        };
        let (scores, replicas): (Vec<_>, Vec<_>) = (samples..2 * samples)
            .into_par_iter()
            .map_init(Simulator::default, run)
            .unzip();
        Bounds {
            min_replicas: min.0,
            max_replicas: max.0,
            outcome: Outcome::new(self.service, &scores),
            fan: Fan::new(replicas.iter(), self.service.duration()),
        }
    }
}

/// The rank, from the most demanding sample down, of the one whose need is the answer. It lies a standard deviation
/// inside the top 5%, since an answer at exactly 5% would fall short on fresh samples for half of all seeds.
fn deciding_rank(samples: usize) -> usize {
    let expected_failures = (1.0 - CONFIDENCE) * samples as f64;
    let standard_deviation = (expected_failures * CONFIDENCE).sqrt();
    (expected_failures - standard_deviation).round().max(1.0) as usize
}

//! One service in one future: how today's settings fare, and the bounds that it would need.

use rayon::prelude::*;

use super::fan::Fan;
use super::futures::Future;
use super::sampler::{Sample, Sampler};
use super::today::Sampled;
use super::{Service, Spread};
use crate::base::statistics::{least_passing, percentile, wilson_interval};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Score, Scores, Simulator};
use crate::study::Progress;

const CONFIDENCE: f64 = 0.95;
/// Samples are searched this many at a time, whatever the number of threads.
const BATCH: usize = 8;
/// No bound is sought above this many times the pods that the future's peak needs.
const CEILING: f64 = 8.0;

#[derive(Debug)]
pub struct Outlook {
    pub future: Future,
    pub today: Outcome,
    pub fan: Fan,
    /// None if no bounds meet the objectives.
    pub bounds: Option<Bounds>,
    pub warm_start: Option<WarmStart>,
}

/// How some settings fare.
#[derive(Debug)]
pub struct Outcome {
    /// For each sample.
    scores: Vec<Scores>,
    pub chance: Chance,
}

/// Of meeting the objectives, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Chance {
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Debug)]
pub struct Bounds {
    pub min: Replicas,
    pub max: Replicas,
    /// On samples that took no part in finding them.
    pub fresh: Outcome,
    pub fan: Fan,
}

/// What to have Ready when an event begins, and how long before it to order them.
#[derive(Debug, Clone, Copy)]
pub struct WarmStart {
    pub pods: i64,
    pub lead: Seconds,
}

impl Outcome {
    fn new(service: &Service, scores: Vec<Scores>) -> Self {
        let successes = scores
            .iter()
            .filter(|own| service.objectives.are_met(own))
            .count();
        let share = successes as f64 / scores.len() as f64;
        let (low, high) = if service.brief.noise.is_none() {
            (share, share)
        } else {
            wilson_interval(successes, scores.len())
        };
        Self {
            scores,
            chance: Chance { share, low, high },
        }
    }

    pub fn spread(&self, score: Score) -> Option<Spread> {
        Spread::of(self.scores.iter().filter_map(|scores| scores.get(score)))
    }
}

impl Outlook {
    /// `today` has the service's run in each sample.
    pub fn new<'a>(
        service: &Service,
        future: &Future,
        today: impl Iterator<Item = &'a Sampled>,
        progress: &dyn Progress,
    ) -> Self {
        let (sampler, end) = (Sampler::new(service, future), service.stretch.demand.end());
        let today: Vec<&Sampled> = today.take(service.samples).collect();
        let (scores, rows): (Vec<_>, Vec<_>) = today
            .iter()
            .map(|own| (own.scores, own.row.clone()))
            .unzip();
        let (mut pods, mut leads): (Vec<_>, Vec<_>) =
            today.iter().filter_map(|own| own.for_event).unzip();
        let bounds = Seeker {
            service,
            sampler: &sampler,
            today: &scores,
        }
        .bounds(progress);
        // The objectives allow some overload, so the maximum can be a little under what the event needs at its height.
        let pods = percentile(&mut pods, CONFIDENCE).map(|pods| {
            bounds
                .as_ref()
                .map_or(pods, |bounds| pods.min(bounds.max.0))
        });
        Self {
            future: future.clone(),
            bounds,
            warm_start: pods
                .zip(percentile(&mut leads, CONFIDENCE))
                .map(|(pods, lead)| WarmStart { pods, lead }),
            fan: Fan::new(&rows, end),
            today: Outcome::new(service, scores),
        }
    }

    pub fn is_met(&self) -> bool {
        self.today.chance.share >= CONFIDENCE
    }
}

struct Seeker<'a> {
    service: &'a Service,
    sampler: &'a Sampler<'a>,
    today: &'a [Scores],
}

impl Seeker<'_> {
    fn bounds(&self, progress: &dyn Progress) -> Option<Bounds> {
        let (service, samples) = (self.service, self.today.len());
        let (shortages, (today_min, today_max)) =
            (service.objectives.shortages(), service.model.bounds());
        let ceiling =
            Replicas::ceil(service.peak_needed as f64 * self.sampler.most_growth() * CEILING)
                .max(today_max);
        let passes = |simulator: &mut Simulator, sample: &Sample, min: i64, max: i64| {
            shortages.are_met(&simulator.scores(
                &sample.with_bounds(Replicas(min), Replicas(max)),
                &sample.demand,
            ))
        };
        let passes_today = |number: usize| shortages.are_met(&self.today[number]);
        let min = self.least(
            today_min.0,
            ceiling.0,
            |number, _| passes_today(number),
            |simulator, sample, min| passes(simulator, sample, min, ceiling.0),
        );
        progress.advance(samples);
        let min = min?;
        // A run that stays under a bound is the same run without it.
        let is_known = |number: usize, max: i64| {
            min == today_min.0
                && passes_today(number)
                && self.today[number].of(Score::PeakReplicas) < max as f64
        };
        let max = self.least(min.max(1), ceiling.0, is_known, |simulator, sample, max| {
            passes(simulator, sample, min, max)
        });
        let (min, max) = (Replicas(min), Replicas(max?));
        let fresh = (samples..2 * samples).into_par_iter().map_init(
            Simulator::default,
            |simulator, number| {
                let sample = self.sampler.sample(number);
                progress.advance(1);
                let (scores, timeline) =
                    simulator.timeline(&sample.with_bounds(min, max), &sample.demand);
                (scores, Fan::row_of(&timeline.replicas, sample.demand.end()))
            },
        );
        let (scores, rows): (Vec<_>, Vec<_>) = fresh.unzip();
        Some(Bounds {
            min,
            max,
            fresh: Outcome::new(service, scores),
            fan: Fan::new(&rows, service.stretch.demand.end()),
        })
    }

    /// The least value in `low..=high` that fresh samples pass with 95% confidence. The samples may fail it a
    /// standard deviation less often than 5%, since with exactly that it would fall short on half of all seeds.
    ///
    /// Only the most demanding samples matter, so each is tested at the answer so far, and searched only if it fails.
    fn least(
        &self,
        low: i64,
        high: i64,
        is_known_to_pass: impl Fn(usize, i64) -> bool + Sync,
        passes: impl Fn(&mut Simulator, &Sample, i64) -> bool + Sync,
    ) -> Option<i64> {
        let mut numbers: Vec<usize> = (0..self.today.len()).collect();
        // With the likely ones first, the answer rises early and few of the rest need a search.
        numbers.sort_by_key(|&number| {
            std::cmp::Reverse(
                [Score::SecondsAtMax, Score::PeakReplicas]
                    .map(|score| self.today[number].of(score) as i64),
            )
        });
        let expected_failures = (1.0 - CONFIDENCE) * numbers.len() as f64;
        let rank = (expected_failures - (expected_failures * CONFIDENCE).sqrt())
            .round()
            .max(1.0) as usize;
        let (mut needs, mut answer) = (Vec::new(), low);
        let mut simulators: [Simulator; BATCH] = Default::default();
        for batch in numbers.chunks(BATCH) {
            let unknown = batch
                .par_iter()
                .zip(&mut simulators)
                .filter(|(number, _)| !is_known_to_pass(**number, answer));
            needs.par_extend(unknown.map(|(&number, simulator)| {
                let sample = self.sampler.sample(number);
                let need = least_passing(answer, high, |value| passes(simulator, &sample, value));
                simulator.forget_demand();
                need.unwrap_or(i64::MAX)
            }));
            needs.sort_unstable_by(|a, b| b.cmp(a));
            needs.truncate(rank);
            answer = needs.get(rank - 1).copied().unwrap_or(low);
            if answer > high {
                return None;
            }
        }
        Some(answer)
    }
}

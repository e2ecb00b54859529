//! How some settings fare over all the samples of a future.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::base::statistics::{percentile, wilson_interval};
use crate::sim::{Score, Scores};
use crate::study::plan::input::settings::CONFIDENCE;
use crate::study::plan::service::Service;

/// How some settings fare over all the samples of a future.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// How likely they are to meet the objectives, both over the whole future and within its event.
    pub chance: Chance,
    scores: BTreeMap<Score, Spread>,
}

/// The chance of meeting the objectives, from 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Chance {
    /// The share of the samples that met them.
    pub share: f64,
    /// The lower end of that share's 95% interval.
    pub low: f64,
    /// The upper end of that interval.
    pub high: f64,
}

/// How a value varies over the samples.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The median.
    pub p50: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The 99th percentile.
    pub p99: f64,
}

/// The scores of one sample's run.
#[derive(Debug, Clone, Copy)]
pub struct Judged {
    pub scores: Scores,
    /// Those of its event alone, or of the time after its lost zone or its deploy.
    pub of_stretch: Option<Scores>,
}

impl Outcome {
    pub(crate) fn new(service: &Service, samples: &[Judged]) -> Self {
        let shortages = service.objectives.shortages();
        let is_success = |run: &&Judged| {
            service.objectives.are_met(&run.scores)
                && run
                    .of_stretch
                    .is_none_or(|scores| shortages.are_met(&scores))
        };
        let successes = samples.iter().filter(is_success).count();
        let share = successes as f64 / samples.len() as f64;
        let (low, high) = if service.settings.noise.is_none() {
            (share, share)
        } else {
            wilson_interval(successes, samples.len())
        };
        let mut scores = BTreeMap::new();
        for &score in Score::ALL {
            if let Some(spread) =
                Spread::of(samples.iter().filter_map(|sample| sample.scores.get(score)))
            {
                scores.insert(score, spread);
            }
        }
        Self {
            chance: Chance { share, low, high },
            scores,
        }
    }

    pub(crate) fn is_met(&self) -> bool {
        self.chance.share >= CONFIDENCE
    }

    /// How a score varies over the samples. None if the scenario cannot measure it.
    pub fn spread(&self, score: Score) -> Option<Spread> {
        self.scores.get(&score).copied()
    }

    /// What the median sample's pods cost, if the scenario gives prices.
    pub(crate) fn median_cost(&self, service: &Service) -> Option<f64> {
        service.scenario.settings().prices.as_ref()?;
        let rate = service.scenario.rate()?;
        Some(self.spread(rate.hours)?.p50 * rate.price)
    }
}

impl Spread {
    /// None if there are no values.
    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.collect();
        Some(Self {
            p50: percentile(&mut values, 0.5)?,
            p95: percentile(&mut values, 0.95)?,
            p99: percentile(&mut values, 0.99)?,
        })
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self {
            p50: self.p50 * factor,
            p95: self.p95 * factor,
            p99: self.p99 * factor,
        }
    }
}

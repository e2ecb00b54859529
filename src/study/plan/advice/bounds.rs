//! The bounds that a future needs, and how they fare on fresh samples.

use rayon::prelude::*;
use serde::Serialize;

use super::Advice;
use crate::autoscaler::{self, Simulator};
use crate::base::statistics::percentile;
use crate::base::units::Seconds;
use crate::sim;
use crate::study::Progress;
use crate::study::plan::input::settings::CONFIDENCE;
use crate::study::plan::sampling::fan::{BucketPeaks, Fan};
use crate::study::plan::sampling::outcome::{Judged, Outcome};
use crate::study::plan::sampling::sample::Sample;
use crate::study::plan::sampling::sampler::Sampler;

/// The bounds for the manifest. They meet the objectives on overload with 95% confidence.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Bounds {
    /// It keeps the guard rails, and is never below today's. An event has a minimum of its own, in
    /// [`WarmStart`](crate::study::plan::WarmStart).
    pub min_replicas: i64,
    /// With it, the autoscaler keeps its own target at the peak. It may be below today's.
    pub max_replicas: i64,
    /// The least minimum that meets the objectives if it stays the same throughout.
    pub least_min_replicas: i64,
    /// The least maximum that meets them, with the pods running full at the peak.
    pub least_max_replicas: i64,
    /// The nodes for `max_replicas`, if nodes are described. The pool may not allow that many.
    pub nodes: Option<i64>,
    /// How these bounds fare on fresh samples, which took no part in finding them.
    pub outcome: Outcome,
    /// The replicas over time, in those samples.
    #[serde(skip)]
    pub(crate) fan: Fan,
    /// When one of those samples in 20 has gone beyond today's maximum.
    #[serde(skip)]
    pub(crate) passes_todays_maximum: Option<Seconds>,
    #[serde(skip)]
    pub(crate) advice: Advice,
}

struct FreshRun {
    judged: Judged,
    replicas: BucketPeaks,
    passes_todays_maximum: Seconds,
}

impl Bounds {
    pub(crate) fn new(advice: Advice, sampler: Sampler<'_>, progress: &dyn Progress) -> Self {
        let service = sampler.service;
        let samples = service.samples();
        let run = |simulator: &mut Simulator, number| {
            progress.advance(1);
            FreshRun::new(simulator, &sampler.sample(number), advice)
        };
        let runs: Vec<FreshRun> = (samples..2 * samples)
            .into_par_iter()
            .map_init(Simulator::default, run)
            .collect();
        let judged: Vec<Judged> = runs.iter().map(|run| run.judged).collect();
        let mut moments: Vec<Seconds> = runs.iter().map(|run| run.passes_todays_maximum).collect();
        let early = percentile(&mut moments, 1.0 - CONFIDENCE);
        Self {
            min_replicas: advice.to_ship.min.0,
            max_replicas: advice.to_ship.max.0,
            least_min_replicas: advice.least.min.0,
            least_max_replicas: advice.least.max.0,
            nodes: service.nodes_for(advice.to_ship.max),
            outcome: Outcome::new(service, &judged),
            fan: Fan::new(runs.iter().map(|run| &run.replicas), service.duration()),
            passes_todays_maximum: early.filter(|&time| time < Seconds::NEVER),
            advice,
        }
    }
}

impl FreshRun {
    fn new(simulator: &mut Simulator, sample: &Sample, advice: Advice) -> Self {
        let sim::Outcome { scores, timeline } =
            sample.run_with_raised_minimum(simulator, advice.to_ship, advice.raised_minimum);
        let of_stretch = sample.judged_part().map(|part| {
            let model = part.with_bounds(autoscaler::Bounds {
                min: advice.raised_minimum.unwrap_or(advice.to_ship.min),
                max: advice.to_ship.max,
            });
            part.scores(simulator, &model)
        });
        let todays_maximum = sample.model.bounds().max.0;
        let mut steps = timeline.replicas.0.iter();
        let beyond = steps.find(|&&(_, replicas)| replicas > todays_maximum);
        Self {
            judged: Judged { scores, of_stretch },
            replicas: BucketPeaks::of_curve(&timeline.replicas, sample.demand.end()),
            passes_todays_maximum: beyond.map_or(Seconds::NEVER, |&(time, _)| time),
        }
    }
}

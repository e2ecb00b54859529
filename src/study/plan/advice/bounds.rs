//! The bounds that a future needs, and how those to ship fare on its fresh samples.

use rayon::prelude::*;
use serde::Serialize;

use super::Advice;
use super::shipment::Shipment;
use crate::autoscaler::Simulator;
use crate::base::statistics::percentile;
use crate::base::units::{Replicas, Seconds};
use crate::sim;
use crate::study::Progress;
use crate::study::objectives::Objective;
use crate::study::plan::input::limits::Obstacle;
use crate::study::plan::input::settings::CONFIDENCE;
use crate::study::plan::sampling::fan::{BucketPeaks, Fan};
use crate::study::plan::sampling::outcome::{Judged, Outcome};
use crate::study::plan::sampling::sampler::Sampler;
use crate::study::plan::service::Service;

/// The bounds that one future needs, within the user's limits. They meet the objectives on overload with 95%
/// confidence. The [`Shipment`] covers those of all futures.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Bounds {
    /// It keeps the guard rails, and is never below today's. An event has a minimum of its own, in
    /// [`WarmStart`](crate::study::plan::WarmStart).
    pub min_replicas: i64,
    /// With it, the autoscaler keeps its own target at the usual peak, if the limits allow. It may be below today's.
    pub max_replicas: i64,
    /// The least minimum that meets the objectives if it stays the same throughout.
    pub least_min_replicas: i64,
    /// The least maximum that meets them, with the pods running full at the peak.
    pub least_max_replicas: i64,
    /// The nodes for `max_replicas`, if nodes are described. The pool may not allow that many.
    pub nodes: Option<i64>,
    /// How the bounds to ship fare on fresh samples, which took no part in finding them.
    pub outcome: Outcome,
    /// The replicas over time, in those samples.
    #[serde(skip)]
    pub(crate) fan: Fan,
    /// When one of those samples in 20 has gone beyond today's maximum.
    #[serde(skip)]
    pub(crate) passes_todays_maximum: Option<Seconds>,
}

struct FreshRun {
    judged: Judged,
    replicas: BucketPeaks,
    passes_todays_maximum: Seconds,
}

impl Bounds {
    pub(crate) fn new(
        advice: Advice,
        shipment: &Shipment,
        sampler: Sampler<'_>,
        progress: &dyn Progress,
    ) -> Self {
        let service = sampler.service;
        let samples = service.samples();
        let run = |simulator: &mut Simulator, number| {
            progress.advance(1);
            FreshRun::new(simulator, sampler, number, shipment)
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
        }
    }

    /// The objectives on cost and churn that the bounds to ship miss.
    pub(crate) fn obstacles(&self, service: &Service) -> Vec<Obstacle> {
        let max = Replicas(self.least_max_replicas);
        let missed = |objective: Objective| {
            let needed = self.outcome.spread(objective.score)?.p95;
            let is_missed = !objective.score.is_shortage() && needed > objective.bound;
            is_missed.then(|| Obstacle::objective(objective, needed, max))
        };
        service.objectives.iter().filter_map(missed).collect()
    }
}

impl FreshRun {
    fn new(
        simulator: &mut Simulator,
        sampler: Sampler<'_>,
        number: usize,
        shipment: &Shipment,
    ) -> Self {
        let sample = sampler.sample(number);
        let sim::Outcome { scores, timeline } =
            sample.run_with_raises(simulator, shipment.bounds, &shipment.raises(sampler));
        let of_stretch = sample.judged_part().map(|part| {
            let model = part.with_bounds(shipment.bounds_in_event(sampler));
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

//! The totals with the bounds to ship. It goes sample by sample, so that the services' timelines can be added up and
//! then dropped.

use std::borrow::Cow;

use rayon::prelude::*;

use super::{Fleet, FleetSample, Peak};
use crate::autoscaler::Simulator;
use crate::sim::{Score, Scores};
use crate::study::Progress;
use crate::study::plan::sampling::sampler::Sampler;
use crate::study::plan::{Future, Shipment};

/// For each of `today`'s samples, a peak for each account. A sample is run again only if new bounds could change it.
pub fn peaks<'a>(
    fleet: &Fleet<'_>,
    future: &Future,
    today: &'a [FleetSample],
    shipments: &[Option<Shipment>],
    progress: &dyn Progress,
) -> Vec<Cow<'a, [Peak]>> {
    let services = fleet.services;
    let samplers: Vec<Sampler<'_>> = services
        .iter()
        .map(|service| Sampler::new(service, future))
        .collect();
    let run_again = |simulator: &mut Simulator, number: usize| {
        let mut timelines = Vec::new();
        for (sampler, shipment) in samplers.iter().zip(shipments) {
            let sample = sampler.sample(number);
            let outcome = match shipment {
                Some(shipment) => {
                    sample.run_with_raises(simulator, shipment.bounds, &shipment.raises(*sampler))
                }
                None => simulator.outcome(&sample.model, &sample.demand),
            };
            simulator.forget_demand();
            timelines.push(outcome.timeline);
        }
        fleet.peaks(&timelines, services[0].duration())
    };
    let peaks_of = |simulator: &mut Simulator, (number, sample): (usize, &'a FleetSample)| {
        let is_unchanged = (0..services.len()).all(|index| {
            runs_as_today(
                samplers[index],
                shipments[index].as_ref(),
                &sample.runs[index].judged.scores,
            )
        });
        let peaks = if is_unchanged {
            Cow::Borrowed(&sample.peaks[..])
        } else {
            Cow::Owned(run_again(simulator, number))
        };
        progress.advance(services.len());
        peaks
    };
    today
        .par_iter()
        .enumerate()
        .map_init(Simulator::default, peaks_of)
        .collect()
}

/// Whether the bounds to ship give the same run as today's did.
fn runs_as_today(sampler: Sampler<'_>, shipment: Option<&Shipment>, today: &Scores) -> bool {
    let Some(planned) = shipment else {
        return true;
    };
    let model = &sampler.service.model;
    let current = model.bounds();
    // A run that stays under a maximum is the same run without it.
    let lower_max = planned.bounds.max.0.min(current.max.0);
    let is_max_idle = today.of(Score::PeakReplicas) < lower_max as f64;
    // The bounds to ship are run on a pool that may grow beyond maxNodes.
    let pool = model.workload.nodes;
    let has_enough_nodes =
        pool.is_none_or(|pool| today.of(Score::PeakNodes) < pool.max_nodes as f64);
    let may_raise_minimum = sampler.has_stretch();
    has_enough_nodes
        && !may_raise_minimum
        && planned.bounds.min == current.min
        && (planned.bounds.max.0 == current.max.0 || is_max_idle)
}

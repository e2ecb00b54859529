//! Every service with today's settings, one sample at a time, so that their curves can be added up and let go.

use rayon::prelude::*;

use super::Service;
use super::fan::Fan;
use super::fleet::{Peak, Supply};
use super::futures::Future;
use super::sampler::{Sample, Sampler};
use crate::base::units::Seconds;
use crate::sim::{self, Scores, Simulator};
use crate::study::Progress;

/// One sample of one future.
pub struct Draw {
    /// For each service.
    pub runs: Vec<Sampled>,
    /// For each supply.
    pub peaks: Vec<Peak>,
}

pub struct Sampled {
    pub scores: Scores,
    /// The replicas' row of a fan. Only a service that is planned alone has one drawn.
    pub row: Vec<f32>,
    /// The pods that the event needs, and how long they take to come.
    pub for_event: Option<(i64, Seconds)>,
}

pub fn draws(
    services: &[Service],
    future: &Future,
    supplies: &[Supply],
    progress: &dyn Progress,
) -> Vec<Draw> {
    let samplers: Vec<Sampler<'_>> = services
        .iter()
        .map(|service| Sampler::new(service, future))
        .collect();
    let (end, samples) = (
        services[0].stretch.demand.end(),
        services
            .iter()
            .map(|service| service.samples)
            .max()
            .unwrap_or(1),
    );
    let run = |number: usize, sampler: &Sampler<'_>, simulator: &mut Simulator| {
        let Sample { model, demand, .. } = sampler.sample(number);
        let (scores, timeline) = simulator.timeline(&model, &demand);
        simulator.forget_demand();
        let for_event = sampler.event.map(|event| {
            let node_startup = model.nodes.map(|pool| pool.startup).unwrap_or_default();
            let during = demand.cut(event.at, event.end().min(end).max(event.at + Seconds(1)));
            (
                sim::pods_needed(&model, &during).peak(),
                model.timing.sync_period + node_startup + model.lead_time(),
            )
        });
        let row = if services.len() == 1 {
            Fan::row_of(&timeline.replicas, end)
        } else {
            Vec::new()
        };
        (
            Sampled {
                scores,
                row,
                for_event,
            },
            timeline,
        )
    };
    let simulators = || {
        services
            .iter()
            .map(|_| Simulator::default())
            .collect::<Vec<_>>()
    };
    let draws = (0..samples)
        .into_par_iter()
        .map_init(simulators, |simulators, number| {
            let (runs, courses): (Vec<_>, Vec<_>) = samplers
                .iter()
                .zip(simulators)
                .map(|(sampler, simulator)| run(number, sampler, simulator))
                .unzip();
            progress.advance(services.len());
            Draw {
                runs,
                peaks: supplies
                    .iter()
                    .map(|supply| supply.peak(services, &courses, end))
                    .collect(),
            }
        });
    draws.collect()
}

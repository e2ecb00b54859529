//! Runs every service with today's settings. It goes sample by sample, so that the services' timelines can be added
//! up and then dropped.

use rayon::prelude::*;

use super::fleet::{Fleet, FleetSample};
use super::input::future::Future;
use super::sampling::fan::BucketPeaks;
use super::sampling::sample_run::SampleRun;
use super::sampling::sampler::Sampler;
use super::service::Service;
use crate::autoscaler::Simulator;
use crate::sim::Outcome;
use crate::study::Progress;

pub fn simulate(
    services: &[Service],
    future: &Future,
    fleet: &Fleet<'_>,
    progress: &dyn Progress,
) -> Vec<FleetSample> {
    let samplers: Vec<Sampler<'_>> = services
        .iter()
        .map(|service| Sampler::new(service, future))
        .collect();
    let end = services[0].duration();
    let samples = services.iter().map(Service::samples).max().unwrap_or(1);
    let new_simulators = || services.iter().map(|_| Simulator::default()).collect();
    let run_sample = |simulators: &mut Vec<Simulator>, number| {
        let mut runs = Vec::new();
        let mut timelines = Vec::new();
        for (sampler, simulator) in samplers.iter().zip(simulators) {
            let sample = sampler.sample(number);
            let Outcome { scores, timeline } = simulator.outcome(&sample.model, &sample.demand);
            let mut run = SampleRun::new(simulator, *sampler, &sample, scores);
            simulator.forget_demand();
            if let [service] = services {
                run.replicas = BucketPeaks::of_curve(&timeline.replicas, end);
                run.load = BucketPeaks::of_signal(&sample.demand, service.signal);
            }
            runs.push(run);
            timelines.push(timeline);
        }
        progress.advance(services.len());
        let peaks = fleet.peaks(&timelines, end);
        FleetSample { runs, peaks }
    };
    (0..samples)
        .into_par_iter()
        .map_init(new_simulators, run_sample)
        .collect()
}

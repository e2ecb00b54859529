//! Runs every service with today's settings. It goes sample by sample, so that the services' timelines can be added
//! up and then dropped.

use rayon::prelude::*;

use super::Service;
use super::fan::BucketPeaks;
use super::fleet::{Peak, Resource};
use super::future::{Event, Future};
use super::outlook::WarmStart;
use super::sampler::{Sample, Sampler};
use crate::autoscaler::{Model, Simulator};
use crate::base::units::Seconds;
use crate::sim::Outcome;
use crate::sim::{self, Scores};
use crate::study::Progress;

/// One sample of one future, for all the services.
pub struct FleetSample {
    /// One for each service.
    pub runs: Vec<SampleRun>,
    /// One for each resource that is totalled.
    pub peaks: Vec<Peak>,
}

/// One service's run of one sample.
pub struct SampleRun {
    pub scores: Scores,
    /// Empty in a fleet, whose pictures show only totals.
    pub replicas: BucketPeaks,
    /// What the future's event needs in this sample.
    pub warm_start: Option<WarmStart>,
}

pub fn simulate(
    services: &[Service],
    future: &Future,
    totalled: &[Resource],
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
            simulator.forget_demand();
            let replicas = if services.len() == 1 {
                BucketPeaks::of_curve(&timeline.replicas, end)
            } else {
                BucketPeaks::default()
            };
            let warm_start = sampler.event.map(|event| warm_start(&sample, event, end));
            runs.push(SampleRun {
                scores,
                replicas,
                warm_start,
            });
            timelines.push(timeline);
        }
        progress.advance(services.len());
        let peaks = totalled
            .iter()
            .map(|resource| resource.peak(services, &timelines, end))
            .collect();
        FleetSample { runs, peaks }
    };
    (0..samples)
        .into_par_iter()
        .map_init(new_simulators, run_sample)
        .collect()
}

fn warm_start(sample: &Sample, event: &Event, end: Seconds) -> WarmStart {
    let model = &sample.model;
    let event_end = event.end().min(end).max(event.at + Seconds(1));
    let during_event = sample.demand.cut(event.at, event_end);
    let node_startup = model
        .workload
        .nodes
        .map(|pool| pool.startup)
        .unwrap_or_default();
    let pods = sim::pods_needed(&model.workload, &during_event).peak();
    let lead = model.workload.timing.sync_period + node_startup + time_to_start(model, pods);
    WarmStart {
        pods,
        lead_seconds: lead.0,
    }
}

/// From raising the minimum to `pods` until all of them are Ready.
fn time_to_start(model: &Model, pods: i64) -> Seconds {
    let lifecycle = &model.workload.lifecycle;
    let first = model.workload.lead_time();
    if !lifecycle.owner.is_ordered() {
        return first;
    }
    let later_pods = (pods - model.bounds().min.0 - 1).max(0);
    first + Seconds(later_pods * (lifecycle.min_ready + first).0)
}

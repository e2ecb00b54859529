//! Runs every service with today's settings. It goes sample by sample, so that the services' timelines can be added
//! up and then dropped.

use rayon::prelude::*;

use super::Service;
use super::fan::BucketPeaks;
use super::fleet::{Fleet, Peak};
use super::future::Future;
use super::outcome::Judged;
use super::sample::{PeakPods, Sample};
use super::sampler::Sampler;
use crate::autoscaler::Simulator;
use crate::base::units::{Replicas, Seconds};
use crate::sim::{self, Outcome, Scores};
use crate::study::Progress;

/// One sample of one future, for all the services.
pub struct FleetSample {
    /// One for each service.
    pub runs: Vec<SampleRun>,
    /// One for each of the fleet's accounts.
    pub peaks: Vec<Peak>,
}

/// One service's run of one sample.
pub struct SampleRun {
    pub judged: Judged,
    pub peak_pods: PeakPods,
    /// The pods that the height of the future's event needs.
    pub event_pods: Replicas,
    /// From a scale-up to its pods serving.
    pub lead_time: Seconds,
    /// Empty in a fleet, whose pictures show only totals.
    pub replicas: BucketPeaks,
    /// Likewise.
    pub load: BucketPeaks,
}

impl SampleRun {
    /// `scores` are those of the whole sample.
    pub fn new(
        simulator: &mut Simulator,
        sampler: Sampler<'_>,
        sample: &Sample,
        scores: Scores,
    ) -> Self {
        let workload = &sample.model.workload;
        let part = sample.judged_part();
        let of_stretch = part.map(|part| part.scores(simulator, &part.model));
        let event_pods = sampler.event.map_or(0, |event| {
            let span = event.span(sample.demand.end());
            sim::most_pods_needed(workload, &sample.demand.cut(span.start, span.end))
        });
        Self {
            judged: Judged { scores, of_stretch },
            peak_pods: sample.peak_pods(),
            event_pods: Replicas(event_pods),
            lead_time: workload.lead_time(),
            replicas: BucketPeaks::default(),
            load: BucketPeaks::default(),
        }
    }
}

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

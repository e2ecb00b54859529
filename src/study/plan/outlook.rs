//! One service in one future: how today's settings fare, and what it would need.

use serde::Serialize;

use super::advice::bounds::Bounds;
use super::advice::{Advice, covering};
use super::input::future::Future;
use super::input::settings::CONFIDENCE;
use super::sampling::fan::Fan;
use super::sampling::outcome::{Judged, Outcome};
use super::sampling::sample::Sample;
use super::sampling::sample_run::SampleRun;
use super::sampling::sampler::Sampler;
use super::service::Service;
use crate::autoscaler::Simulator;
use crate::base::units::{Replicas, Seconds};
use crate::sim;
use crate::study::Progress;

/// A raised minimum begins this much earlier than it must.
const TIME_TO_SPARE: Seconds = Seconds(900);

/// One service in one future.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outlook {
    /// The future that it is about.
    pub future: Future,
    /// How today's settings fare.
    pub today: Outcome,
    /// The minReplicas and maxReplicas that it needs. None if no bounds meet the objectives.
    pub bounds: Option<Bounds>,
    /// How to prepare for the future's event, if it has one.
    pub warm_start: Option<WarmStart>,
    /// When today's maximum is too low with a chance of 5%, since the start of the future.
    pub max_runs_out_seconds: Option<i64>,
    /// The replicas over time, with today's settings.
    #[serde(skip)]
    pub(crate) fan: Fan,
    /// The load over time.
    #[serde(skip)]
    pub(crate) load: Fan,
}

/// How to prepare for an event.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WarmStart {
    /// The pods to have Ready when it begins.
    pub pods: i64,
    /// How long before it minReplicas must be raised to that count, at the least.
    pub lead_seconds: i64,
    /// When to raise it, with time to spare, since the start of the future.
    pub from_seconds: i64,
    /// When to lower it again.
    pub to_seconds: i64,
    /// The nodes to have ready, which are those for the planned maximum.
    pub nodes: Option<i64>,
}

impl Outlook {
    /// `runs` has the service's run of each sample, with today's settings. `earlier` has the
    /// service's outlooks so far, among which growth alone comes before any event.
    pub(super) fn new<'a>(
        service: &Service,
        future: &Future,
        runs: impl Iterator<Item = &'a SampleRun>,
        earlier: &[Self],
        progress: &dyn Progress,
    ) -> Self {
        // In a fleet, a service without noise is run as often as the others, with the same result each time.
        let runs: Vec<&SampleRun> = runs.take(service.samples()).collect();
        let judged: Vec<Judged> = runs.iter().map(|run| run.judged).collect();
        let sampler = Sampler::new(service, future);
        let mut earlier = earlier.iter();
        let mut advice = match earlier.find(|other| other.future.growth == future.growth) {
            Some(growth_alone) => growth_alone.bounds.as_ref().map(|bounds| bounds.advice),
            None => Advice::for_every_day(sampler, &runs),
        };
        if sampler.has_stretch() {
            advice = advice.and_then(|advice| advice.with_stretch(sampler, &runs));
        }
        progress.advance(runs.len());
        let bounds = advice.map(|advice| Bounds::new(advice, sampler, progress));
        let runs_out = bounds
            .as_ref()
            .and_then(|bounds| bounds.passes_todays_maximum);
        Self {
            future: future.clone(),
            today: Outcome::new(service, &judged),
            warm_start: WarmStart::new(sampler, &runs, advice),
            max_runs_out_seconds: runs_out.map(|time| time.0),
            bounds,
            fan: Fan::new(runs.iter().map(|run| &run.replicas), service.duration()),
            load: Fan::new(runs.iter().map(|run| &run.load), service.duration()),
        }
    }

    /// Whether today's settings meet the objectives in at least 95% of the samples.
    pub fn is_met(&self) -> bool {
        self.today.chance.share >= CONFIDENCE
    }

    /// A sample's run with the bounds to ship, and with the event's raised minimum.
    pub(super) fn planned_run(
        &self,
        simulator: &mut Simulator,
        sample: &Sample,
    ) -> Option<sim::Outcome> {
        let advice = self.bounds.as_ref()?.advice;
        Some(sample.run_with_raised_minimum(simulator, advice.to_ship, advice.raised_minimum))
    }
}

impl WarmStart {
    fn new(sampler: Sampler<'_>, runs: &[&SampleRun], advice: Option<Advice>) -> Option<Self> {
        let event = sampler.event?;
        let service = sampler.service;
        let pods = advice
            .and_then(|advice| advice.raised_minimum)
            .unwrap_or_else(|| covering(runs, |run| run.event_pods));
        let lead = time_to_start(service, pods, covering(runs, |run| run.lead_time));
        // A schedule has whole minutes.
        let second_of = |time: Seconds| (service.epoch().unwrap_or(0) + time.0).rem_euclid(60);
        let from = event.at - lead - TIME_TO_SPARE;
        Some(Self {
            pods: pods.0,
            lead_seconds: lead.0,
            from_seconds: from.0 - second_of(from),
            to_seconds: event.end().0 + (60 - second_of(event.end())) % 60,
            nodes: service.nodes_for(advice.map_or(pods, |advice| advice.to_ship.max)),
        })
    }
}

/// From raising the minimum to `pods` until all of them are Ready, if one takes `lead_time`.
fn time_to_start(service: &Service, pods: Replicas, lead_time: Seconds) -> Seconds {
    let workload = &service.model.workload;
    let node_startup = workload.nodes.map(|pool| pool.startup).unwrap_or_default();
    let first = workload.timing.sync_period + node_startup + lead_time;
    if !workload.lifecycle.owner.is_ordered() {
        return first;
    }
    let later_pods = (pods.0 - service.model.bounds().min.0 - 1).max(0);
    first + Seconds(later_pods * (workload.lifecycle.min_ready + lead_time).0)
}

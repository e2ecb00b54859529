//! One service in one future: how today's settings fare, and what it would need.

use serde::Serialize;

use super::bounds::{Bounds, BoundsSearch};
use super::fan::Fan;
use super::future::Future;
use super::outcome::Outcome;
use super::sampler::Sampler;
use super::today::SampleRun;
use super::{CONFIDENCE, Service};
use crate::base::statistics::percentile;
use crate::sim::Scores;
use crate::study::Progress;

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
    /// The replicas over time, with today's settings.
    #[serde(skip)]
    pub(crate) fan: Fan,
}

/// How to prepare for an event.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WarmStart {
    /// The pods to have Ready when it begins.
    pub pods: i64,
    /// How long before it to raise minReplicas to that count.
    pub lead_seconds: i64,
}

impl Outlook {
    /// `runs` has the service's run of each sample, with today's settings.
    pub(super) fn new<'a>(
        service: &Service,
        future: &Future,
        runs: impl Iterator<Item = &'a SampleRun>,
        progress: &dyn Progress,
    ) -> Self {
        // In a fleet, a service without noise is run as often as the others, with the same result each time.
        let runs: Vec<&SampleRun> = runs.take(service.samples()).collect();
        let scores: Vec<Scores> = runs.iter().map(|run| run.scores).collect();
        let sampler = Sampler::new(service, future);
        let bounds = BoundsSearch::new(service, &sampler, &scores).run(progress);
        Self {
            future: future.clone(),
            today: Outcome::new(service, &scores),
            warm_start: WarmStart::covering(&runs, bounds.as_ref()),
            bounds,
            fan: Fan::new(runs.iter().map(|run| &run.replicas), service.duration()),
        }
    }

    /// Whether today's settings meet the objectives in at least 95% of the samples.
    pub fn is_met(&self) -> bool {
        self.today.chance.share >= CONFIDENCE
    }
}

impl WarmStart {
    /// The warm start that is enough for 95% of the runs.
    fn covering(runs: &[&SampleRun], bounds: Option<&Bounds>) -> Option<Self> {
        let needed = || runs.iter().filter_map(|run| run.warm_start);
        let mut pod_counts: Vec<i64> = needed().map(|start| start.pods).collect();
        let mut leads: Vec<i64> = needed().map(|start| start.lead_seconds).collect();
        let mut pods = percentile(&mut pod_counts, CONFIDENCE)?;
        // The objectives allow some overload, so the maximum can be a little under what the event needs at its height.
        if let Some(bounds) = bounds {
            pods = pods.min(bounds.max_replicas);
        }
        Some(Self {
            pods,
            lead_seconds: percentile(&mut leads, CONFIDENCE)?,
        })
    }
}

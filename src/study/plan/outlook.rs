//! One service in one future: how today's settings fare, and what it would need.

use serde::Serialize;

use super::advice::bounds::Bounds;
use super::advice::need::FutureNeed;
use super::advice::shipment::Shipment;
use super::input::future::Future;
use super::input::limits::Obstacle;
use super::sampling::fan::Fan;
use super::sampling::outcome::Outcome;
use super::sampling::sampler::Sampler;
use super::service::Service;
use crate::base::units::{Replicas, Seconds};
use crate::sim::Score;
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
    /// The minReplicas and maxReplicas that it needs. None if no bounds within the limits meet the objectives.
    pub bounds: Option<Bounds>,
    /// The user's limits that keep the objectives from being met.
    pub obstacles: Vec<Obstacle>,
    /// Whether the bounds to ship take more nodes than the pool's maxNodes, in more than one sample in 20.
    pub outgrows_pool: bool,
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
    /// The nodes to have ready, which are those for the event's own peak.
    pub nodes: Option<i64>,
}

impl Outlook {
    /// Joins a service's needs in one answer, and tries that in each future.
    pub(super) fn all(
        service: &Service,
        mut needs: Vec<FutureNeed<'_>>,
        progress: &dyn Progress,
    ) -> (Option<Shipment>, Vec<Self>) {
        loop {
            let shipment = Shipment::covering(service, &needs);
            let try_in = |need: &FutureNeed<'_>| {
                let sampler = Sampler::new(service, need.future);
                Some(Bounds::new(
                    need.advice?,
                    shipment.as_ref()?,
                    sampler,
                    progress,
                ))
            };
            let bounds: Vec<Option<Bounds>> = needs.iter().map(try_in).collect();
            if !withdraw_one(service, &mut needs, &bounds) {
                let outlooks = needs.into_iter().zip(bounds);
                let outlooks = outlooks.map(|(need, bounds)| Self::new(service, need, bounds));
                return (shipment, outlooks.collect());
            }
        }
    }

    fn new(service: &Service, need: FutureNeed<'_>, bounds: Option<Bounds>) -> Self {
        let planned = bounds.as_ref();
        let runs_out = planned.and_then(|bounds| bounds.passes_todays_maximum);
        let nodes = planned.and_then(|bounds| bounds.outcome.spread(Score::PeakNodes));
        let pool = service.model.workload.nodes.zip(nodes);
        Self {
            future: need.future.clone(),
            warm_start: WarmStart::new(service, &need),
            max_runs_out_seconds: runs_out.map(|time| time.0),
            outgrows_pool: pool.is_some_and(|(pool, nodes)| nodes.p95 > pool.max_nodes as f64),
            bounds,
            today: need.today,
            obstacles: need.obstacles,
            fan: need.replicas,
            load: need.load,
        }
    }

    /// Whether today's settings meet the objectives in at least 95% of the samples, within the user's limits and the
    /// node pool.
    pub fn is_met(&self) -> bool {
        self.today.is_met() && self.obstacles.is_empty() && !self.outgrows_pool
    }
}

/// Of the futures in which the bounds to ship miss an objective on cost or churn, withdraws the advice of the most
/// demanding. The others may pass without what it added. Returns whether there was one.
fn withdraw_one(
    service: &Service,
    needs: &mut [FutureNeed<'_>],
    bounds: &[Option<Bounds>],
) -> bool {
    let tried = needs.iter_mut().zip(bounds);
    let mut tried: Vec<_> = tried
        .filter_map(|(need, bounds)| Some((need, bounds.as_ref()?)))
        .collect();
    tried.sort_by_key(|(_, bounds)| (bounds.min_replicas, bounds.max_replicas));
    tried.into_iter().rev().any(|(need, bounds)| {
        let obstacles = bounds.obstacles(service);
        !obstacles.is_empty() && need.give_way(obstacles, service)
    })
}

impl WarmStart {
    fn new(service: &Service, need: &FutureNeed<'_>) -> Option<Self> {
        let event = service.event(need.future)?;
        let advice = need.advice;
        let pods = match advice {
            Some(advice) => advice.raised_minimum?,
            None if need.obstacles.is_empty() => need.event_pods,
            None => return None,
        };
        let lead = time_to_start(service, pods, need.lead_time);
        // A schedule has whole minutes.
        let second_of = |time: Seconds| (service.epoch().unwrap_or(0) + time.0).rem_euclid(60);
        let from = event.at - lead - TIME_TO_SPARE;
        Some(Self {
            pods: pods.0,
            lead_seconds: lead.0,
            from_seconds: from.0 - second_of(from),
            to_seconds: event.end().0 + (60 - second_of(event.end())) % 60,
            nodes: service.nodes_for(advice.map_or(pods, |advice| advice.event_peak)),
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

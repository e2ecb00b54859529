//! What the node pools that a fleet's members share take, with today's settings and with the advice.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::units::Seconds;
use crate::scenario::{PriceList, Scenario};
use crate::sim::{Curve, Timeline};
use crate::study::month::per_month;
use crate::study::plan::SharedPool;
use crate::study::run::Run;

/// The pods of a member that names its pool.
#[derive(Debug, Clone)]
pub struct PooledPods {
    scenario: Scenario,
    pods: Curve,
}

/// The members' pods are packed together, so this is not the sum of their own node-hours.
#[derive(Debug, Clone, Serialize)]
pub struct PoolUse {
    pub name: String,
    pub node_hours_per_30_days_before: f64,
    pub node_hours_per_30_days_after: f64,
    /// `prices.nodeHour`, if every member has the same.
    pub node_hour_price: Option<f64>,
}

impl PooledPods {
    pub fn of(run: &Run) -> Option<Self> {
        run.scenario.settings().nodes.as_ref()?.pool.as_ref()?;
        Some(Self {
            scenario: run.scenario.clone(),
            pods: run.timeline.pods.clone(),
        })
    }

    /// From `from` on, with that as time 0.
    fn timeline_from(&self, from: Seconds) -> Timeline {
        let spans = self.pods.spans(Seconds::NEVER);
        let pods = spans
            .filter(|&(_, to, _)| to > from)
            .map(|(start, _, pods)| (start.max(from) - from, pods));
        Timeline {
            pods: pods.collect(),
            ..Timeline::default()
        }
    }
}

impl PoolUse {
    /// Each member is a name, and its pods today and with the advice. Fails if the members
    /// of a pool describe it differently.
    pub fn all(members: &[(&str, &[PooledPods; 2])]) -> Result<Vec<Self>> {
        let pooled = members.iter().copied();
        let before: Vec<_> = pooled
            .clone()
            .map(|(name, [before, _])| (name, before))
            .collect();
        let after: Vec<_> = pooled.map(|(name, [_, after])| (name, after)).collect();
        let pools = pools_of(&before)?.into_iter().zip(pools_of(&after)?);
        let usage = |(today, tuned): (SharedPool, SharedPool)| Self {
            node_hours_per_30_days_before: monthly_node_hours(&today, &before),
            node_hours_per_30_days_after: monthly_node_hours(&tuned, &after),
            node_hour_price: common_price(&today, &before),
            name: today.name,
        };
        Ok(pools.map(usage).collect())
    }
}

fn pools_of(members: &[(&str, &PooledPods)]) -> Result<Vec<SharedPool>> {
    SharedPool::all(members.iter().map(|&(name, pods)| (name, &pods.scenario)))
}

fn common_price(pool: &SharedPool, members: &[(&str, &PooledPods)]) -> Option<f64> {
    let mut prices = pool
        .services()
        .map(|index| members[index].1.scenario.prices());
    match prices.next()? {
        first @ PriceList::Node { node_hour } => {
            prices.all(|other| other == first).then_some(node_hour)
        }
        _ => None,
    }
}

/// Over the dates that all its members' traces cover. Without any, the traces start together.
fn monthly_node_hours(pool: &SharedPool, members: &[(&str, &PooledPods)]) -> f64 {
    let demand = |index: usize| members[index].1.scenario.demand();
    let latest_start = pool
        .services()
        .filter_map(|index| demand(index).epoch)
        .max();
    let until_latest_start = |index: usize| {
        let offset = Seconds(latest_start? - demand(index).epoch?);
        (offset < demand(index).end()).then_some(offset)
    };
    let overlap = pool
        .services()
        .all(|index| until_latest_start(index).is_some());
    let mut timelines = vec![Timeline::default(); members.len()];
    let mut end = Seconds::NEVER;
    for index in pool.services() {
        let from = until_latest_start(index)
            .filter(|_| overlap)
            .unwrap_or_default();
        timelines[index] = members[index].1.timeline_from(from);
        end = end.min(demand(index).end() - from);
    }
    for timeline in &mut timelines {
        timeline.pods.0.retain(|&(time, _)| time < end);
    }
    per_month(pool.nodes_over_time(&timelines, end).hours(end), end)
}

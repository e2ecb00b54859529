//! The largest sudden rise of the load, at a typical peak, from which a service recovers.

use std::sync::Arc;

use serde::Serialize;

use super::deploy::TypicalPeak;
use super::recovery::{DOUBLING, load_at};
use crate::autoscaler::Model;
use crate::base::statistics::least_passing;
use crate::base::units::Replicas;
use crate::sim::Demand;

/// Rises are tried in tenths of the load, up to this many.
const MOST_TENTHS: i64 = 100;
/// Pods that are fuller than this have no room to work off a backlog.
const FULLEST: f64 = 0.9;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct BreakingPoint {
    /// The load after that rise over the load before it.
    pub factor: f64,
    /// Why it does not recover from a larger one. None if it recovers from the largest that is tried.
    pub cause: Option<BreakingCause>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BreakingCause {
    /// Enough pods are allowed, but the service never gets them to work.
    Collapse,
    /// The load takes more pods than the autoscaler's maximum.
    Maximum,
    Quota,
    NodePool,
}

impl BreakingPoint {
    /// None if the model does not simulate requests.
    pub fn find(peak: &TypicalPeak, model: &Model, demand: &Arc<Demand>) -> Option<Self> {
        let requests = model.workload.requests.as_ref()?;
        let factor_of = |tenths: i64| tenths as f64 / 10.0;
        let breaks = |tenths| !peak.survives(model, demand, factor_of(tenths));
        // The doubling is tried first, so that the answer agrees with the guard rail.
        let doubling = (10.0 * DOUBLING) as i64;
        let first_break = if breaks(doubling) {
            least_passing(11, doubling, breaks)
        } else {
            least_passing(doubling + 1, MOST_TENTHS, breaks)
        };
        let load = load_at(model, demand, requests.full.signal, peak.time);
        let busy_pods = load.as_f64() / requests.full.per_pod.as_f64();
        let needed = |tenths| Replicas::ceil(busy_pods * factor_of(tenths) / FULLEST);
        Some(Self {
            factor: factor_of(first_break.map_or(MOST_TENTHS, |tenths| tenths - 1)),
            cause: first_break.map(|tenths| BreakingCause::of(model, needed(tenths))),
        })
    }
}

impl BreakingCause {
    /// For a load that it does not recover from, and that takes the `needed` pods.
    fn of(model: &Model, needed: Replicas) -> Self {
        let workload = &model.workload;
        let mut pools = workload.nodes.iter();
        if needed > model.bounds().max {
            Self::Maximum
        } else if workload.admitted(needed) < needed {
            Self::Quota
        } else if pools.any(|pool| pool.without_limit().nodes_for(needed) > pool.max_nodes) {
            Self::NodePool
        } else {
            Self::Collapse
        }
    }
}

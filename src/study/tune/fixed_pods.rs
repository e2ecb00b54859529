//! How many pods would do with no scaling at all.

use crate::base::statistics::least_passing;
use crate::base::units::Replicas;
use crate::scenario::Scenario;
use crate::sim::{self, Curve, DisruptionKind, LossSize, Workload};
use crate::study::objectives::Objectives;

/// A fixed count is sought up to this many times what the peak needs, which covers a loss of 95% of the pods.
const MAX_SPARE_FACTOR: i64 = 20;

/// The fewest that meet these objectives.
pub fn fewest_fixed_pods(scenario: &Scenario, objectives: &Objectives) -> Option<Replicas> {
    let demand = scenario.demand();
    let workload = without_manual_scales(&scenario.model.workload);
    let peak = sim::most_pods_needed(&workload, demand).max(1);

    let fewest = least_passing(1, with_spares(peak, &workload), |pods| {
        let fixed = sim::follow(&workload, demand, &Curve::constant(pods));
        objectives.are_met(&fixed.scores)
    });
    fewest.map(Replicas)
}

/// An autoscaler whose bounds fix the count undoes a manual scale at once.
fn without_manual_scales(workload: &Workload) -> Workload {
    let mut workload = workload.clone();
    let all = workload.lifecycle.disruptions.iter().copied();
    let kept = all.filter(|disruption| !matches!(disruption.kind, DisruptionKind::Scale { .. }));
    workload.lifecycle.disruptions = kept.collect();
    workload
}

/// The highest fixed count worth trying, where `peak` Ready pods serve the demand.
fn with_spares(peak: i64, workload: &Workload) -> i64 {
    let disruptions = &workload.lifecycle.disruptions;
    // Requests wait long before their pods are full.
    if disruptions.is_empty() && workload.requests.is_none() {
        return peak;
    }
    let mut most_lost = Replicas::ZERO;
    for disruption in disruptions.iter() {
        if let DisruptionKind::PodLoss {
            size: LossSize::Pods(pods),
            ..
        } = disruption.kind
        {
            most_lost = most_lost.max(pods);
        }
    }
    ((peak + most_lost.0) * MAX_SPARE_FACTOR).min(Replicas::MAX.0)
}

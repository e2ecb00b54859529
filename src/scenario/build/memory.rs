//! The memory that a pod holds before it passes a limit.

use crate::base::units::Amount;
use crate::kube::workload::pod::Resource;
use crate::scenario::workload::pod::Pod;
use crate::sim::{Capacity, Demand};

const MEMORY: Resource = Resource::Memory;

/// The memory signals of the containers that have a limit, of their own or as a pod.
pub fn limited_signals(pod: &Pod) -> impl Iterator<Item = String> {
    let containers = pod.spec.running();
    containers
        .filter(|container| pod.limit(container, MEMORY).is_some())
        .map(|container| pod.signal(container, MEMORY))
}

/// One for each of those signals that the demand has.
pub fn capacities(pod: &Pod, demand: &Demand) -> Vec<Capacity> {
    let unit = MEMORY.unit();
    let idle = |container| pod.idle(container, MEMORY).unwrap_or_default();
    let peak = |signal: usize| {
        let peaks = demand.signals[signal].peaks().iter();
        peaks.max().map_or(0.0, |peak| peak.as_f64()).max(1.0)
    };
    let containers = pod.spec.running();
    let loaded = containers.clone().filter_map(|container| {
        let signal = demand.position(&pod.signal(container, MEMORY))?;
        Some((container, signal))
    });
    let all_peaks: f64 = loaded.clone().map(|(_, signal)| peak(signal)).sum();
    let pod_limit = pod.spec.resources.limits.get(MEMORY);
    let pod_room = pod_limit.map(|limit| unit.amount(limit) - containers.map(idle).sum());

    let mut capacities = Vec::new();
    for (container, signal) in loaded {
        let limit = container.limit(MEMORY);
        let own = limit.map(|limit| unit.amount(limit) - idle(container));
        // A capacity is of one signal, so the containers share the pod's room out by their peaks.
        let shared = pod_room.map(|room| room.max(Amount::ZERO).scaled(peak(signal) / all_peaks));
        if let Some(room) = own.into_iter().chain(shared).min() {
            let per_pod = room.max(Amount(1));
            capacities.push(Capacity { signal, per_pod });
        }
    }
    capacities
}

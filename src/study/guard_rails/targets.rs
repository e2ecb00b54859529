//! What an autoscaler's targets mean for one pod's load.

use crate::autoscaler::{Model, Target};
use crate::base::units::Amount;
use crate::sim::Demand;

pub fn utilization_percents(model: &Model) -> Vec<i64> {
    let goals = model.autoscaler.goals().into_iter();
    let percents = goals.filter_map(|goal| match goal.target {
        Target::Utilization { percent, .. } => Some(percent),
        _ => None,
    });
    percents.collect()
}

/// Whether the scores would show it if this metric's target were too high: it reads the queue, or a
/// signal that has a capacity.
pub fn is_scored(model: &Model, metric: usize) -> bool {
    let capacities = model.workload.serving_capacities();
    let has_capacity = |signal| capacities.iter().any(|capacity| capacity.signal == signal);
    let mut sources = model.sources_of(metric);
    sources.any(|source| source.live.is_some() || source.signal.is_some_and(has_capacity))
}

/// A pod's load over its capacity while this metric is at `factor` times its target. None unless the
/// metric is an average over the pods of a signal that has a capacity.
pub fn fullness(model: &Model, demand: &Demand, metric: usize, factor: f64) -> Option<f64> {
    let gauge = &model.workload.gauges[metric];
    let target = match model.autoscaler.goals()[metric].target {
        Target::Utilization { percent, request } => {
            gauge.unit.amount(request).as_f64() * percent as f64 / 100.0
        }
        Target::PodAverage(target) | Target::AverageValue(target) => {
            gauge.unit.amount(target).as_f64()
        }
        Target::Value(_) | Target::Unusable(_) => return None,
    };
    let idle: Amount = gauge.parts.iter().map(|part| part.idle).sum();
    let load = factor * target - idle.as_f64();
    // A pod's containers share that load as their signals do over the whole trace.
    let signals: Vec<usize> = model
        .sources_of(metric)
        .filter_map(|source| source.signal)
        .collect();
    let total: f64 = signals.iter().map(|&signal| demand.integral(signal)).sum();
    let capacities = model.workload.capacities.iter();
    let read = capacities.filter(|capacity| total > 0.0 && signals.contains(&capacity.signal));
    read.map(|capacity| load * demand.integral(capacity.signal) / total / capacity.per_pod.as_f64())
        .reduce(f64::max)
}

/// Whether this metric's target is above the one that it has in `today`.
pub fn is_raised(model: &Model, today: &Model, metric: usize) -> bool {
    let level = |model: &Model| {
        Some(match model.autoscaler.goals().get(metric)?.target {
            Target::Utilization { percent, .. } => percent,
            Target::PodAverage(level) | Target::AverageValue(level) | Target::Value(level) => {
                level.0
            }
            Target::Unusable(_) => return None,
        })
    };
    level(today).is_some() && level(model) > level(today)
}

//! The replica count that a run starts with, when the user states none.

use super::config::Hpa;
use crate::autoscaler::Target;
use crate::base::statistics::least_passing;
use crate::base::units::{Amount, Replicas};
use crate::sim::{Demand, Gauge, Split, Workload};

impl Hpa {
    /// The fewest pods, from `least` to the maximum, that put the first sample at or under every
    /// per-pod target and keep up with a queue's first arrivals.
    pub fn fewest_at_target(
        &self,
        workload: &Workload,
        demand: &Demand,
        least: Replicas,
        supplied: impl Fn(usize) -> Amount,
    ) -> Replicas {
        let inputs = workload.first_inputs(demand, supplied);
        let suffice = |pods: i64| {
            let mut metrics = self.metrics.iter().zip(&workload.gauges);
            metrics.all(|(metric, gauge)| is_met(metric.target, gauge, &inputs, Replicas(pods)))
        };
        let least = least.max(workload.pods_to_keep_up(demand));
        least_passing(least.0, self.max_replicas.0, suffice).map_or(self.max_replicas, Replicas)
    }
}

fn is_met(target: Target, gauge: &Gauge, inputs: &[Amount], pods: Replicas) -> bool {
    // What each pod wants, which its limit would hide.
    let parts = gauge.parts.iter();
    let wanted = parts
        .map(|part| part.idle + part.share(inputs, Split::Even(pods)))
        .sum();
    let wanted = i128::from(gauge.unit.milli(wanted).0);
    match target {
        Target::Value(_) | Target::Unusable(_) => true,
        _ if pods == Replicas::ZERO => gauge.inputs().all(|input| inputs[input] == Amount::ZERO),
        Target::Utilization { percent, request } => {
            100 * wanted <= i128::from(percent) * i128::from(request.0)
        }
        Target::PodAverage(target) | Target::AverageValue(target) => wanted <= target.0.into(),
    }
}

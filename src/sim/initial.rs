//! The replica count that a run starts with, when the user states none.

use super::demand::Demand;
use super::keda::KedaState;
use super::model::{Gauge, Input, Live, Model};
use crate::autoscaler::hpa::Target;
use crate::base::statistics::least_passing;
use crate::base::units::{Amount, Replicas, Seconds};

impl Model {
    /// The fewest pods within the bounds that put the first sample at or under every per-pod target, and that keep
    /// up with a queue's first arrivals.
    pub fn fewest_at_target(&self, demand: &Demand) -> Replicas {
        let first = |signal: usize| demand.signals[signal].values[0];
        let backlog = self
            .queue
            .map_or(Amount::ZERO, |queue| queue.initial_backlog);
        let value = |input: &Input| {
            let live = input.live.and_then(|live| match live {
                Live::Backlog => Some(backlog),
                Live::Work => self
                    .queue
                    .map(|queue| queue.work(first(queue.capacity.signal).as_f64())),
                Live::Trigger(index) => Some(KedaState::new(self.keda.as_ref()?, demand).metric(
                    index,
                    Seconds::ZERO,
                    backlog,
                )),
            });
            input.signal.map_or(Amount::ZERO, first) + live.unwrap_or_default()
        };
        let inputs: Vec<Amount> = self.inputs.iter().map(value).collect();
        // What each pod wants, which its limit would hide.
        let wanted = |gauge: &Gauge, pods: Replicas| {
            let parts = gauge.parts.iter().map(|part| {
                part.idle
                    + part
                        .input
                        .map_or(Amount::ZERO, |input| inputs[input].share(pods))
            });
            i128::from(gauge.unit.milli(parts.sum()).0)
        };
        let suffice = |pods: Replicas| {
            self.hpa
                .metrics
                .iter()
                .zip(&self.gauges)
                .all(|(metric, gauge)| match metric.target {
                    Target::Value(_) | Target::Unusable(_) => true,
                    _ if pods == Replicas::ZERO => gauge
                        .parts
                        .iter()
                        .filter_map(|part| part.input)
                        .all(|input| inputs[input] == Amount::ZERO),
                    Target::Utilization { percent, request } => {
                        100 * wanted(gauge, pods) <= i128::from(percent) * i128::from(request.0)
                    }
                    Target::PodAverage(target) | Target::AverageValue(target) => {
                        wanted(gauge, pods) <= target.0.into()
                    }
                })
        };
        let least = match &self.keda {
            Some(keda) => keda.poller.min_replicas,
            // In these releases an HPA does not wake a workload that it found at zero.
            None if self.hpa.flags.release.has_scaled_to_zero_condition() => {
                self.hpa.min_replicas.max(Replicas::ONE)
            }
            None => self.hpa.min_replicas,
        };
        let keeping_up = self.queue.map(|queue| {
            first(queue.capacity.signal)
                .pods_at(queue.capacity.per_pod)
                .min(queue.partitions)
        });
        let (least, most) = (
            least.max(keeping_up.unwrap_or_default()),
            self.hpa.max_replicas,
        );
        least_passing(least.0, most.0, |pods| suffice(Replicas(pods))).map_or(most, Replicas)
    }
}

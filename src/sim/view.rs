//! What the controller sees: the pods as they are now, with a reading that was taken earlier.

use super::model::{Gauge, Model};
use super::pods::{Cohort, Pods};
use crate::autoscaler::hpa::{
    self as controller, Failure, Observations, PodGroup, Proposal, Running, Sample,
};
use crate::base::units::{Amount, Milli, Replicas, Seconds};

pub struct View<'a> {
    model: &'a Model,
    settled: Replicas,
    young: &'a [Cohort],
    total: Replicas,
    ready: Replicas,
    inputs: &'a [Amount],
    now: Seconds,
    taken: Seconds,
    serving: Replicas,
}

impl<'a> View<'a> {
    #[inline]
    pub fn new(
        model: &'a Model,
        pods: &'a Pods,
        inputs: &'a [Amount],
        now: Seconds,
        taken: Seconds,
    ) -> Self {
        let (total, ready, serving) = (pods.total(), pods.ready(), pods.serving(taken));
        Self {
            model,
            settled: pods.settled,
            young: &pods.young,
            total,
            ready,
            inputs,
            now,
            taken,
            serving,
        }
    }

    /// Settled pods look the same at any time, so this takes one that is past every outage.
    #[inline]
    pub fn of_settled(model: &'a Model, pods: Replicas, inputs: &'a [Amount]) -> Self {
        let now = Seconds::NEVER;
        Self {
            model,
            settled: pods,
            young: &[],
            total: pods,
            ready: pods,
            inputs,
            now,
            taken: now,
            serving: pods,
        }
    }

    #[inline(always)]
    fn usage(&self, gauge: &Gauge, cohort: &Cohort) -> Milli {
        let serves = cohort.serves_at(self.taken);
        let parts = gauge.parts.iter().map(|part| {
            if !serves {
                return part.starting.min(part.limit);
            }
            let base = if self.taken < cohort.ready + part.warmup {
                part.warming
            } else {
                part.idle
            };
            let share = part
                .input
                .map_or(Amount::ZERO, |input| self.inputs[input].share(self.serving));
            (base + share).min(part.limit)
        });
        gauge.unit.milli(parts.sum())
    }

    #[inline(always)]
    fn group(&self, gauge: &Gauge, cohort: &Cohort) -> PodGroup {
        let window = self.model.timing.reading_interval;
        let is_ready = cohort.ready <= self.now;
        let last_transition = if is_ready { cohort.ready } else { cohort.start };
        let has_sample = cohort.start + window <= self.taken;
        PodGroup {
            count: cohort.count,
            running: (cohort.start <= self.now).then_some(Running {
                start_time: cohort.start,
                is_ready,
                last_transition,
            }),
            sample: has_sample.then(|| Sample {
                value: self.usage(gauge, cohort),
                timestamp: self.taken,
                window,
            }),
        }
    }
}

impl Observations for View<'_> {
    #[inline]
    fn replicas(&self) -> Replicas {
        self.total
    }

    #[inline]
    fn ready_pods(&self) -> Replicas {
        self.ready
    }

    #[inline]
    fn is_available(&self, metric: usize) -> bool {
        !self.model.gauges[metric]
            .outages
            .iter()
            .any(|outage| outage.contains(&self.now))
    }

    #[inline(always)]
    fn visit_pods(&self, metric: usize, mut visit: impl FnMut(PodGroup)) {
        let gauge = &self.model.gauges[metric];
        visit(self.group(gauge, &Cohort::settled(self.settled)));
        for cohort in self.young {
            visit(self.group(gauge, cohort));
        }
    }

    #[inline]
    fn value(&self, metric: usize) -> Milli {
        let gauge = &self.model.gauges[metric];
        gauge.unit.milli(
            gauge
                .parts
                .iter()
                .filter_map(|part| part.input)
                .map(|input| self.inputs[input])
                .sum(),
        )
    }
}

/// One metric's proposal when `pods` settled pods share these inputs.
pub fn settled_proposal(
    model: &Model,
    metric: usize,
    pods: Replicas,
    inputs: &[Amount],
) -> Result<Proposal, Failure> {
    controller::propose(
        &model.hpa,
        metric,
        &View::of_settled(model, pods, inputs),
        Seconds::NEVER,
    )
}

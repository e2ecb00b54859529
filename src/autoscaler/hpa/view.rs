//! What the HPA sees: the pods as they are now, with a reading that was taken earlier.

use super::proposal::{Observations, PodGroup, Running, Sample};
use crate::base::units::{Amount, Milli, Replicas, Seconds};
use crate::sim::{Cohort, Gauge, Workload, World};

pub struct View<'a> {
    workload: &'a Workload,
    replicas: Replicas,
    settled: Replicas,
    young: &'a [Cohort],
    ready: Replicas,
    inputs: &'a [Amount],
    now: Seconds,
    taken: Seconds,
    serving: Replicas,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn new(world: &'a World<'_>, inputs: &'a [Amount]) -> Self {
        let pods = world.pods();
        Self {
            workload: world.workload(),
            replicas: world.replicas(),
            settled: pods.settled(),
            young: pods.young(),
            ready: pods.ready(),
            inputs,
            now: world.now(),
            taken: world.reading_time(),
            serving: pods.serving(world.reading_time()),
        }
    }

    /// Settled pods look the same at any time, so this takes one that is past every outage.
    #[inline]
    pub fn of_settled(workload: &'a Workload, pods: Replicas, inputs: &'a [Amount]) -> Self {
        Self {
            workload,
            replicas: pods,
            settled: pods,
            young: &[],
            ready: pods,
            inputs,
            now: Seconds::NEVER,
            taken: Seconds::NEVER,
            serving: pods,
        }
    }

    #[inline(always)]
    fn group(&self, gauge: &Gauge, cohort: &Cohort) -> PodGroup {
        let window = self.workload.timing.reading_interval;
        let is_ready = cohort.ready <= self.now;
        let running = Running {
            start_time: cohort.start,
            is_ready,
            last_transition: if is_ready { cohort.ready } else { cohort.start },
        };
        let has_sample = cohort.start + window <= self.taken;
        PodGroup {
            count: cohort.count,
            running: (cohort.start <= self.now).then_some(running),
            sample: has_sample.then(|| Sample {
                value: gauge.usage(cohort, self.taken, self.inputs, self.serving),
                timestamp: self.taken,
                window,
            }),
        }
    }
}

impl Observations for View<'_> {
    #[inline]
    fn replicas(&self) -> Replicas {
        self.replicas
    }

    #[inline]
    fn ready_pods(&self) -> Replicas {
        self.ready
    }

    #[inline]
    fn is_available(&self, metric: usize) -> bool {
        self.workload.gauges[metric].is_available(self.now)
    }

    #[inline(always)]
    fn visit_pods(&self, metric: usize, mut visit: impl FnMut(PodGroup)) {
        let gauge = &self.workload.gauges[metric];
        visit(self.group(gauge, &Cohort::settled(self.settled)));
        for cohort in self.young {
            visit(self.group(gauge, cohort));
        }
    }

    #[inline]
    fn value(&self, metric: usize) -> Milli {
        self.workload.gauges[metric].total(self.inputs)
    }
}

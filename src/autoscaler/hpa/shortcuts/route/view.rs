//! What the HPA sees of simple pods.

use crate::autoscaler::hpa::proposal::{Observations, PodGroup};
use crate::autoscaler::hpa::view::Reading;
use crate::base::units::{Milli, Replicas};
use crate::sim::{Batch, Cohort, Gauge, PodTimes, Revision, Split};

pub struct SimpleView<'a> {
    pub gauge: &'a Gauge,
    pub times: &'a PodTimes,
    pub replicas: Replicas,
    pub settled: Replicas,
    pub young: &'a [Batch],
    pub serving: Replicas,
    pub reading: Reading<'a>,
}

impl Observations for SimpleView<'_> {
    #[inline(always)]
    fn replicas(&self) -> Replicas {
        self.replicas
    }

    fn status_replicas(&self) -> Replicas {
        self.replicas
    }

    fn ready_pods(&self) -> Replicas {
        unreachable!("a per-pod metric does not count the Ready pods")
    }

    #[inline(always)]
    fn is_available(&self, _metric: usize) -> bool {
        true
    }

    #[inline(always)]
    fn visit_pods(&self, _metric: usize, mut visit: impl FnMut(PodGroup)) {
        let split = Split::Even(self.serving);
        let settled = Cohort::settled(self.settled, Revision::FIRST);
        visit(self.reading.group(self.gauge, &settled, split));
        for batch in self.young {
            let cohort = self.times.cohort(batch, self.reading.now);
            visit(self.reading.group(self.gauge, &cohort, split));
        }
    }

    fn value(&self, _metric: usize) -> Milli {
        unreachable!("a per-pod metric has no single value")
    }
}

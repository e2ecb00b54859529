//! Pods that only start and stop when the replica count changes, in a form that is cheap to copy.
//!
//! Take a Deployment with no nodes, disruptions or uneven load. Each scale-up adds one batch of
//! pods, which is Ready a fixed time later. Each scale-down removes the newest pods at once, so one
//! settled pod stays unless the count goes to zero. A terminating pod shows in no per-pod metric,
//! and only adds to the cost. So a list of batches is all the state that there is, and it is cheap
//! to keep, to compare and to restore.

use super::{Cohort, Container, Revision};
use crate::base::units::{Replicas, Seconds};
use crate::sim::scoring::scoreboard::Shift;
use crate::sim::workload::Workload;

/// The times that the life of a pod takes, in a workload that is that simple.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PodTimes {
    pending: Seconds,
    lead_time: Seconds,
    settling_time: Seconds,
}

/// Pods that were created together.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Batch {
    pub count: Replicas,
    pub created: Seconds,
    /// `NEVER` for pods that have not been deleted.
    last_reading: Seconds,
}

#[derive(Debug, Default)]
pub struct SimplePods {
    pub settled: Replicas,
    /// Oldest first.
    pub young: Vec<Batch>,
    /// Deleted pods that a late reading still shows.
    pub departed: Vec<Batch>,
}

impl PodTimes {
    pub fn of(workload: &Workload) -> Self {
        Self {
            pending: workload.pending,
            lead_time: workload.lead_time(),
            settling_time: workload.settling_time(),
        }
    }

    #[inline(always)]
    pub fn cohort(&self, batch: &Batch, now: Seconds) -> Cohort {
        let container = Container {
            start: batch.created + self.pending,
            ready: batch.created + self.lead_time,
        };
        Cohort {
            is_ready: container.ready <= now,
            ..Cohort::new(batch.count, Revision::FIRST, batch.created, container)
        }
    }
}

impl SimplePods {
    #[inline(always)]
    pub fn are_settled(&self) -> bool {
        self.young.is_empty() & self.departed.is_empty()
    }

    /// Forgets what no reading taken at `taken` or later can show.
    #[inline(always)]
    pub fn forget(&mut self, times: &PodTimes, taken: Seconds) {
        while let Some(oldest) = self.young.first()
            && oldest.created + times.lead_time + times.settling_time <= taken
        {
            self.settle_oldest();
        }
        if !self.departed.is_empty() {
            self.departed.retain(|batch| batch.last_reading >= taken);
        }
    }

    /// How many pods shared the load at `taken`, the time last given to [`Self::forget`].
    #[inline(always)]
    pub fn serving(&self, times: &PodTimes, taken: Seconds) -> Replicas {
        let serving_of = |batch: &Batch| {
            let serves = times.cohort(batch, taken).serves_at(taken);
            if serves { batch.count } else { Replicas::ZERO }
        };
        let young: Replicas = self.young.iter().map(serving_of).sum();
        self.settled + young + self.departed.iter().map(serving_of).sum()
    }

    #[inline(always)]
    fn settle_oldest(&mut self) {
        self.settled += self.young[0].count;
        if self.young.len() == 1 {
            self.young.clear();
        } else {
            self.young.remove(0);
        }
    }

    /// Creates or deletes pods, just after a reconcile. The next reading is taken at `next_taken`.
    /// Returns how many pods begin to terminate.
    #[inline(always)]
    pub fn change_by(
        &mut self,
        change: Replicas,
        times: &PodTimes,
        now: Seconds,
        next_taken: Seconds,
    ) -> Replicas {
        if change > Replicas::ZERO {
            self.young.push(Batch {
                count: change,
                created: now,
                last_reading: Seconds::NEVER,
            });
            return Replicas::ZERO;
        }
        let mut left = Replicas::ZERO - change;
        let mut terminating = Replicas::ZERO;
        while left > Replicas::ZERO {
            let deleted = self.take_newest(left, now);
            left -= deleted.count;
            if deleted.created + times.pending <= now {
                terminating += deleted.count;
            }
            if next_taken <= now {
                self.departed.push(deleted);
            }
        }
        terminating
    }

    #[inline(always)]
    fn take_newest(&mut self, most: Replicas, last_reading: Seconds) -> Batch {
        let Some(newest) = self.young.last_mut() else {
            self.settled -= most;
            return Batch {
                count: most,
                created: Seconds::LONG_AGO,
                last_reading,
            };
        };
        let taken = Batch {
            count: newest.count.min(most),
            created: newest.created,
            last_reading,
        };
        newest.count -= taken.count;
        if newest.count == Replicas::ZERO {
            self.young.pop();
        }
        taken
    }

    /// Fills `shifts` with the Ready pods from `from` on, if the count stays. The last never ends.
    #[inline(always)]
    pub fn list_shifts(&self, times: &PodTimes, mut from: Seconds, shifts: &mut Vec<Shift>) {
        shifts.clear();
        let mut ready = self.settled;
        for batch in &self.young {
            let to = batch.created + times.lead_time;
            if to > from {
                shifts.push(Shift { from, to, ready });
                from = to;
            }
            ready += batch.count;
        }
        let to = Seconds::NEVER;
        shifts.push(Shift { from, to, ready });
    }
}

//! How a pod that stays goes out of service and comes back: its readiness probe fails, or its
//! container restarts. It keeps its name, its node and its start time.

use super::Pods;
use super::cohort::{Cohort, Container};
use crate::base::units::{Replicas, Seconds};

impl Pods {
    pub fn turn_unready(&mut self, most: Replicas, now: Seconds) {
        self.has_failed_probes = true;
        for cohort in self.take_out_of_service(most.min(self.ready), now) {
            self.young.push(Cohort {
                is_ready: false,
                unready_since: now,
                ready: Seconds::NEVER,
                ..cohort
            });
        }
    }

    /// They are Ready from the next call of [`Self::advance`].
    pub fn turn_ready(&mut self, most: Replicas, now: Seconds) {
        for cohort in self.take_failing_probes(most, now) {
            self.young.push(Cohort {
                ready: now,
                ..cohort
            });
        }
    }

    pub fn restart(&mut self, most: Replicas, now: Seconds, container: Container) {
        let failing = self.young.iter().filter(|cohort| cohort.fails_probe(now));
        let failing: Replicas = failing.map(|cohort| cohort.count).sum();
        self.turn_unready((most - failing).max(Replicas::ZERO), now);
        for cohort in self.take_failing_probes(most, now) {
            self.young.push(Cohort {
                container,
                ready: container.ready,
                ..cohort
            });
        }
    }

    fn take_failing_probes(&mut self, most: Replicas, now: Seconds) -> Vec<Cohort> {
        self.take_young(most, |cohort| cohort.fails_probe(now))
    }
}

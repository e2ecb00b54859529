//! How a pod that stays goes out of service and comes back: its readiness probe fails, or its
//! container restarts. It keeps its name, its node and its start time.

use super::Pods;
use super::cohort::{Cohort, Container};
use super::event::SomePods;
use crate::base::units::{Replicas, Seconds};

impl Pods {
    /// The pods that run and fail their readiness probe.
    pub fn failing_probes(&self, now: Seconds) -> Replicas {
        let failing = self.young.iter().filter(|cohort| cohort.fails_probe(now));
        failing.map(|cohort| cohort.count).sum()
    }

    /// The pods whose container has been killed, and is not Ready again.
    pub fn restarting(&self) -> Replicas {
        let is_restarting = |cohort: &&Cohort| {
            !cohort.is_ready
                && cohort.container.start > cohort.start
                && cohort.ready < Seconds::NEVER
        };
        self.young
            .iter()
            .filter(is_restarting)
            .map(|cohort| cohort.count)
            .sum()
    }

    /// There must be this many Ready pods.
    pub fn turn_unready(&mut self, pods: SomePods, now: Seconds) {
        self.has_failed_probes = true;
        for cohort in self.take_out_of_service(pods.count, |cohort| pods.may_be_of(cohort)) {
            self.young.push(Cohort {
                is_ready: false,
                unready_since: now,
                ready: Seconds::NEVER,
                ..cohort
            });
        }
    }

    pub fn turn_ready(&mut self, pods: SomePods, now: Seconds) {
        for cohort in self.take_failing(pods, now) {
            self.ready += cohort.count;
            self.turnover.joined += cohort.count;
            self.young.push(Cohort {
                ready: now,
                is_ready: true,
                ..cohort
            });
        }
    }

    fn take_failing(&mut self, pods: SomePods, now: Seconds) -> Vec<Cohort> {
        self.take(
            pods.count,
            |cohort| cohort.fails_probe(now),
            |cohort| pods.may_be_of(cohort),
        )
    }

    /// Only pods that are unready already are restarted.
    pub fn restart(&mut self, pods: SomePods, now: Seconds, container: Container) {
        for cohort in self.take_failing(pods, now) {
            self.note_departure(cohort, now);
            self.young.push(Cohort {
                container,
                ready: container.ready,
                ..cohort
            });
        }
    }
}

//! A queue's consumers without the event loop, for a workload that `simple` describes.
//!
//! The queue only has to hear of each change of the Ready pods, in order: a batch becoming Ready,
//! or a scale-down that takes more pods than are still starting.

use super::demand::Demand;
use super::pods::Turnover;
use super::scoring::scores::Scores;
use super::serving::queue::{PodChange, QueueState};
use super::simple::{PodTimes, Scoreboard, SimplePods};
use super::workload::Workload;
use crate::base::units::{Replicas, Seconds};

pub struct Consumers<'a> {
    times: PodTimes,
    replicas: Replicas,
    /// A pod's age shows in no reading of a queue, so it is settled as soon as it is Ready.
    pods: SimplePods,
    scoreboard: Scoreboard<'a>,
    end: Seconds,
}

impl<'a> Consumers<'a> {
    /// None unless the workload is simple and has a queue.
    pub fn new(
        workload: &'a Workload,
        demand: &'a Demand,
        initial: Replicas,
        max_replicas: Replicas,
    ) -> Option<Self> {
        workload.queue?;
        Some(Self {
            times: PodTimes::of(workload)?,
            replicas: initial,
            pods: SimplePods {
                settled: initial,
                ..SimplePods::default()
            },
            scoreboard: Scoreboard::new(workload, demand, initial, max_replicas),
            end: demand.end(),
        })
    }

    #[inline(always)]
    pub fn replicas(&self) -> Replicas {
        self.replicas
    }

    #[inline(always)]
    pub fn are_all_ready(&self) -> bool {
        self.pods.young.is_empty()
    }

    /// Lets time pass up to `now`, and returns the queue.
    #[inline(always)]
    pub fn queue_at(&mut self, now: Seconds) -> &mut QueueState<'a> {
        while let Some(oldest) = self.pods.young.first()
            && let cohort = self.times.cohort(oldest, now)
            && cohort.is_ready
        {
            self.pods.settle_oldest();
            let turnover = Turnover {
                joined: cohort.count,
                ..Turnover::default()
            };
            self.note_change(cohort.ready, turnover);
        }
        let queue = self.scoreboard.service.queue_at(now);
        queue.expect("consumers are only made for a queue")
    }

    /// Sets `spec.replicas` at `now`, which is the time up to which the queue has come.
    #[inline(always)]
    pub fn scale(&mut self, now: Seconds, replicas: Replicas) {
        if replicas == self.replicas {
            return;
        }
        let ready_before = self.pods.settled;
        let change = replicas - self.replicas;
        let terminating = self
            .pods
            .change_by(change, &self.times, now, Seconds::NEVER);
        self.scoreboard
            .scale(now, self.replicas, replicas, terminating);
        self.replicas = replicas;
        if self.pods.settled < ready_before {
            let turnover = Turnover {
                stopped: ready_before - self.pods.settled,
                ..Turnover::default()
            };
            self.note_change(now, turnover);
        }
    }

    #[inline(always)]
    fn note_change(&mut self, now: Seconds, turnover: Turnover) {
        let change = PodChange {
            ready: self.pods.settled,
            turnover,
            is_rollout: false,
        };
        self.scoreboard.service.change_pods(now, change);
    }

    pub fn finish(mut self) -> Scores {
        self.queue_at(self.end);
        self.scoreboard.service.serve_until(self.end);
        self.scoreboard.finish(self.replicas)
    }
}

//! Takes a backlog through time, in as few steps as it can.
//!
//! A fluid takes a step only when the arrival rate or the pods change. Between two steps its length
//! follows from the last one, and looking at it changes nothing. So a look is cheap, and the sums
//! are rounded alike however often a run looks. Jobs take a step to every instant that is asked for.

use super::Queue;
use super::backlog::{Backlog, Inflow, PodChange, Summary};
use super::jobs::Jobs;
use super::partitioned::Partitioned;
use super::shared::Shared;
use crate::base::units::{Replicas, Seconds};
use crate::sim::demand::Demand;
use crate::sim::scoring::periods::Periods;

pub struct Flow<'a> {
    queue: Queue,
    demand: &'a Demand,
    backlog: Box<dyn Backlog>,
    has_jobs: bool,
    /// From the last step until now.
    open: Inflow,
    /// The sample that holds now.
    sample: usize,
    sample_end: Seconds,
    /// When the pause of a rebalance ends. [`Seconds::NEVER`] if there is none.
    resumes: Seconds,
    /// The highest arrival rate that the Ready pods keep up with.
    drain_rate: f64,
    /// What the steps have served, less what [`Self::take_served`] has returned.
    served: f64,
}

impl<'a> Flow<'a> {
    /// At time 0, with `ready` pods serving.
    pub fn new(queue: Queue, demand: &'a Demand, ready: Replicas) -> Self {
        let job_rules = queue.job_rules(demand);
        let backlog: Box<dyn Backlog> = match (job_rules, queue.partitions) {
            (Some(rules), _) => Box::new(Jobs::new(queue, rules, ready)),
            (None, Some(partitions)) => Box::new(Partitioned::new(queue, partitions, ready)),
            (None, None) => Box::new(Shared::new(queue, ready)),
        };
        let mut flow = Self {
            queue,
            demand,
            backlog,
            has_jobs: job_rules.is_some(),
            open: Inflow::default(),
            sample: 0,
            sample_end: Seconds::ZERO,
            resumes: Seconds::NEVER,
            drain_rate: queue.drain_rate(ready),
            served: 0.0,
        };
        flow.enter_sample(0);
        flow
    }

    #[inline(always)]
    pub fn now(&self) -> Seconds {
        self.open.to
    }

    pub fn arrival_rate(&self) -> f64 {
        self.open.arrival_rate
    }

    #[inline(always)]
    pub fn length(&self) -> f64 {
        self.backlog.length_after(&self.open)
    }

    pub fn oldest_arrival(&self) -> Option<f64> {
        self.backlog.oldest_arrival_after(self.open)
    }

    /// The work done since the last call, as an amount of messages.
    pub fn take_served(&mut self) -> f64 {
        let offered = self.backlog.length() + self.open.arrivals();
        let since_step = offered - self.length();
        std::mem::replace(&mut self.served, -since_step) + since_step
    }

    /// The time, no later than `latest`, at which more first arrives than the Ready pods drain.
    /// None unless the queue is a fluid that is empty and being served.
    pub fn empty_until(&self, latest: Seconds) -> Option<Seconds> {
        if self.has_jobs || self.resumes != Seconds::NEVER || self.length() > 0.0 {
            return None;
        }
        let mut sample = self.sample;
        let mut from = self.now();
        while from < latest && self.queue.arrival_rate(self.demand, sample) <= self.drain_rate {
            sample += 1;
            from = self.demand.times[sample];
        }
        Some(from.min(latest))
    }

    /// Lets time pass up to `time`, which is not after the demand's end.
    #[inline(always)]
    pub fn pass_until(&mut self, time: Seconds, overloads: &mut Periods) {
        while self.sample_end.min(self.resumes) <= time {
            self.open.to = self.sample_end.min(self.resumes);
            self.step(overloads);
            if self.now() == self.sample_end {
                self.enter_sample(self.sample + 1);
            }
            if self.now() == self.resumes {
                self.resumes = Seconds::NEVER;
                self.backlog.set_paused(false);
            }
        }
        self.open.to = time;
        if self.has_jobs {
            self.step(overloads);
        }
    }

    /// The Ready pods change now.
    pub fn note_change(&mut self, change: PodChange, overloads: &mut Periods) {
        self.step(overloads);
        self.drain_rate = self.queue.drain_rate(change.ready);
        if self.queue.rebalance > Seconds::ZERO {
            self.resumes = self.now() + self.queue.rebalance;
            self.backlog.set_paused(true);
        }
        self.backlog.note_change(change);
    }

    /// The run has reached the demand's last sample, so no step is left to take.
    pub fn finish(self) -> Summary {
        self.backlog.finish(self.demand.end())
    }

    #[inline(always)]
    fn step(&mut self, overloads: &mut Periods) {
        if self.open.from < self.open.to {
            self.served += self.backlog.advance(&self.open, overloads);
            self.open.from = self.open.to;
        }
    }

    #[inline(always)]
    fn enter_sample(&mut self, sample: usize) {
        let next_time = self.demand.times.get(sample + 1);
        self.sample = sample;
        self.sample_end = next_time.copied().unwrap_or(Seconds::NEVER);
        self.open.arrival_rate = self.queue.arrival_rate(self.demand, sample);
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::base::random::stream;
    use crate::base::units::Amount;
    use crate::sim::pods::Turnover;

    #[test]
    fn a_look_ahead_sees_what_a_step_finds() {
        let mut random = stream(1, &[]);
        let mut looks_at_a_backlog = 0;
        for partitions in (0..40).map(|count| (count > 0).then_some(Replicas(count))) {
            let queue = Queue {
                arrivals: 0,
                has_fine_arrivals: false,
                rate_per_pod: 1000.0,
                partitions,
                rebalance: Seconds::ZERO,
                jobs: None,
                initial_backlog: Amount(50_000),
                max_wait: None,
                cpu_per_message: 0.0,
            };
            let mut backlog: Box<dyn Backlog> = match partitions {
                Some(partitions) => Box::new(Partitioned::new(queue, partitions, Replicas(3))),
                None => Box::new(Shared::new(queue, Replicas(3))),
            };
            let mut inflow = Inflow::default();
            for _ in 0..300 {
                inflow.to += Seconds(random.random_range(1..60));
                inflow.arrival_rate = random.random_range(1.0..6000.0);
                let length = backlog.length_after(&inflow);
                let oldest = backlog.oldest_arrival_after(inflow);
                backlog.advance(&inflow, &mut Periods::default());
                inflow.from = inflow.to;
                assert!((length - backlog.length()).abs() < 1e-4);
                if length > 1e-4 {
                    let stepped = backlog.oldest_arrival_after(inflow);
                    assert!((oldest.unwrap() - stepped.unwrap()).abs() < 1e-6);
                    looks_at_a_backlog += 1;
                }
                backlog.set_paused(random.random_bool(0.1));
                backlog.note_change(PodChange {
                    ready: Replicas(random.random_range(0..12)),
                    turnover: Turnover::default(),
                    is_rollout: false,
                });
            }
        }
        assert!(looks_at_a_backlog > 5000);
    }
}

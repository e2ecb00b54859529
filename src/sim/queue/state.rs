//! The queue during a run: its readings, its pauses for rebalances, and its scores.

use std::collections::VecDeque;

use super::backlog::{Backlog, PodChange, Span};
use super::jobs::Jobs;
use super::partitioned::Partitioned;
use super::shared::Shared;
use super::{Queue, to_millisecond};
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::demand::Demand;
use crate::sim::gauge::Live;
use crate::sim::pods::{Pods, Revision, Turnover};
use crate::sim::scores::{Score, Scores};
use crate::sim::timeline::Stretches;
use crate::sim::workload::Workload;

/// The state of the queue when a reading was taken.
#[derive(Debug, Clone, Copy)]
pub struct Snapshot {
    time: Seconds,
    pub backlog: Amount,
    /// The mean CPU that serving messages took since the reading before.
    pub work: Amount,
}

/// What a broker can tell a scaler about its queue at one instant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct QueueStatus {
    /// In thousandths of a message.
    pub backlog: Amount,
    /// In thousandths of a message a second.
    pub arrival_rate: Amount,
    /// The age of the oldest message of the backlog, in thousandths of a second.
    pub oldest_age: Amount,
}

pub struct QueueState<'a> {
    queue: Queue,
    demand: &'a Demand,
    reading_interval: Seconds,
    /// Whether a metric reads the CPU that serving takes, which differs from reading to reading.
    is_work_read: bool,
    now: Seconds,
    /// The sample that holds now.
    sample: usize,
    next_reading: Seconds,
    ready: Replicas,
    backlog: Box<dyn Backlog>,
    /// The oldest revision that had pods at the last change.
    oldest_revision: Revision,
    last_rebalance: Seconds,
    /// When the pause ends. [`Seconds::NEVER`] if there is none.
    resumes: Seconds,
    served_since_reading: f64,
    /// The readings that may still be asked for, oldest first.
    snapshots: VecDeque<Snapshot>,
}

impl<'a> QueueState<'a> {
    /// The queue at time 0, with `ready` pods serving it.
    pub fn new(queue: Queue, workload: &Workload, demand: &'a Demand, ready: Replicas) -> Self {
        let backlog: Box<dyn Backlog> = match (queue.job_rules(demand), queue.partitions) {
            (Some(rules), _) => Box::new(Jobs::new(queue, rules, ready)),
            (None, Some(partitions)) => Box::new(Partitioned::new(queue, partitions, ready)),
            (None, None) => Box::new(Shared::new(queue, ready)),
        };
        // With a backlog the pods work flat out. Without one they serve no more than arrives.
        let offered = if queue.initial_backlog > Amount::ZERO {
            f64::INFINITY
        } else {
            queue.arrival_rate(demand, 0)
        };
        let consumers = ready.min(queue.partitions.unwrap_or(ready));
        let first_reading = Snapshot {
            time: Seconds::ZERO,
            backlog: Amount(1).scaled(backlog.length()),
            work: queue.work(offered.min(queue.rate_per_pod * consumers.as_f64())),
        };
        let mut inputs = workload.inputs.iter();
        Self {
            queue,
            demand,
            reading_interval: workload.timing.reading_interval,
            is_work_read: inputs.any(|input| input.live == Some(Live::Work)),
            ready,
            now: Seconds::ZERO,
            sample: 0,
            next_reading: workload.timing.reading_interval,
            backlog,
            oldest_revision: Revision::FIRST,
            last_rebalance: Seconds::LONG_AGO,
            resumes: Seconds::NEVER,
            served_since_reading: 0.0,
            snapshots: VecDeque::from([first_reading]),
        }
    }

    #[inline]
    pub fn backlog(&self) -> Amount {
        Amount(1).scaled(self.backlog.length())
    }

    pub fn status(&self) -> QueueStatus {
        let now = self.now.as_f64();
        let oldest_arrival = self.backlog.oldest_arrival().unwrap_or(now);
        let arrival_rate = self.queue.arrival_rate(self.demand, self.sample);
        QueueStatus {
            backlog: self.backlog(),
            arrival_rate: Amount(1).scaled(arrival_rate),
            oldest_age: Amount(1000).scaled(now - oldest_arrival),
        }
    }

    /// When the Ready pods last changed.
    pub fn last_rebalance(&self) -> Seconds {
        self.last_rebalance
    }

    /// The reading that was taken at this time. Older ones are forgotten, so the times asked for must not decrease.
    pub fn reading(&mut self, taken: Seconds) -> Snapshot {
        while self.snapshots.len() > 1 && self.snapshots[0].time < taken {
            self.snapshots.pop_front();
        }
        self.snapshots[0]
    }

    /// The Ready pods have changed at the time up to which the queue has been served.
    pub fn note_change(&mut self, pods: &Pods, turnover: Turnover) {
        self.last_rebalance = self.now;
        self.ready = pods.ready();
        if self.queue.rebalance > Seconds::ZERO {
            self.resumes = self.now + self.queue.rebalance;
            self.backlog.set_paused(true);
        }
        self.backlog.note_change(PodChange {
            ready: pods.ready(),
            turnover,
            is_rollout: pods
                .revisions()
                .any(|revision| revision > self.oldest_revision),
        });
        self.oldest_revision = pods.revisions().min().unwrap_or(self.oldest_revision);
    }

    /// Runs the queue up to `time`, which is not after the demand's end, and takes the readings that fall due.
    pub fn serve_until(&mut self, time: Seconds, overloads: &mut Stretches) {
        if time - self.now > self.reading_interval && !self.is_work_read {
            self.pass_empty_time(time, overloads);
        }
        while self.now < time {
            let until = time.min(self.next_reading).min(self.resumes);
            self.advance(until, overloads);
            if until == self.resumes {
                self.resumes = Seconds::NEVER;
                self.backlog.set_paused(false);
            }
            if until == self.next_reading {
                self.take_reading();
            }
        }
    }

    /// See [`Self::empty_until`]. None also while a reading that can still be asked for is not empty.
    pub fn reads_empty_until(&self, latest: Seconds) -> Option<Seconds> {
        let mut readings = self.snapshots.iter();
        if readings.any(|reading| reading.backlog > Amount::ZERO) {
            return None;
        }
        self.empty_until(latest)
    }

    /// The time, no later than `latest`, at which more first arrives than the Ready pods drain.
    /// None unless the queue is empty and being served.
    fn empty_until(&self, latest: Seconds) -> Option<Seconds> {
        // Sums of fine arrivals depend on the steps in which they are added up. Jobs have those too.
        let is_served = self.resumes == Seconds::NEVER;
        if self.queue.has_fine_arrivals || !is_served || self.backlog.length() > 0.0 {
            return None;
        }
        let drain_rate = self.queue.drain_rate(self.ready);
        let mut pieces = self.demand.pieces(self.now, latest);
        let excess =
            pieces.find(|&(sample, ..)| self.queue.arrival_rate(self.demand, sample) > drain_rate);
        Some(excess.map_or(latest, |(_, from, _)| from))
    }

    /// Of the readings of a queue that stays empty, it takes only the last, which stands for them all.
    fn pass_empty_time(&mut self, latest: Seconds, overloads: &mut Stretches) {
        let Some(until) = self.empty_until(latest) else {
            return;
        };
        let last_reading = until - Seconds(until.0 % self.reading_interval.0);
        if last_reading > self.now {
            self.advance(last_reading, overloads);
            self.take_reading();
        }
    }

    #[inline(always)]
    fn advance(&mut self, until: Seconds, overloads: &mut Stretches) {
        while self.now < until {
            let sample_end = self.demand.times[self.sample + 1];
            let span = Span {
                from: self.now,
                to: until.min(sample_end),
                arrival_rate: self.queue.arrival_rate(self.demand, self.sample),
            };
            self.served_since_reading += self.backlog.advance(span, overloads);
            self.now = span.to;
            self.sample += usize::from(span.to == sample_end);
        }
    }

    fn take_reading(&mut self) {
        self.next_reading = self.now + self.reading_interval;
        let served = std::mem::take(&mut self.served_since_reading);
        self.snapshots.push_back(Snapshot {
            time: self.now,
            backlog: self.backlog(),
            work: self.queue.work(served / self.reading_interval.as_f64()),
        });
    }

    /// Sets the queue's scores at the end of the run.
    pub fn finish(self, scores: &mut Scores) {
        let summary = self.backlog.finish(self.demand.end());
        scores.set(Score::PeakBacklog, summary.peak.round() / 1000.0);
        for (score, seconds) in [
            (Score::LongestWaitSeconds, summary.waits.longest),
            (Score::P95WaitSeconds, summary.waits.p95),
            (Score::TimeToDrainSeconds, summary.time_to_drain),
        ] {
            scores.set(score, to_millisecond(seconds));
        }
        if let Some(count) = summary.interrupted_jobs {
            scores.set(Score::InterruptedJobs, count as f64);
        }
    }
}

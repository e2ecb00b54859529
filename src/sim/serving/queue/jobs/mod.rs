//! Messages that take so long that each is followed by itself: one pod works on one job at a time.

mod time;
mod waiting;
mod workers;

use std::collections::BTreeMap;

use self::time::{Microseconds, SECOND, to_microseconds, to_seconds};
use self::waiting::{Job, Waiting};
use self::workers::Workers;
use super::backlog::{Backlog, Inflow, PodChange, Summary};
use super::waits::WaitSummary;
use super::{JobRules, Queue};
use crate::base::units::{Replicas, Seconds};
use crate::sim::pods::Turnover;
use crate::sim::scoring::periods::Periods;

/// One job, as an amount.
const JOB: f64 = 1000.0;

pub struct Jobs {
    queue: Queue,
    rules: JobRules,
    duration: Microseconds,
    now: Microseconds,
    is_paused: bool,
    /// The integral of the arrival rate, less the jobs that have been made of it.
    unissued: f64,
    /// When each job arrived.
    arrivals: Vec<Microseconds>,
    /// For each job, the time from its arrival to its latest start.
    waits: Vec<Microseconds>,
    waiting: Waiting,
    workers: Workers,
    /// The jobs of pods that are no longer Ready, by the time at which the pod lets go of them.
    leaving: BTreeMap<(Microseconds, Job), Fate>,
    interrupted: u64,
    peak: f64,
    /// The times at which some job was not finished.
    unfinished: Periods,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Finished,
    CutOff,
}

impl Jobs {
    pub fn new(queue: Queue, rules: JobRules, ready: Replicas) -> Self {
        let mut jobs = Self {
            queue,
            rules,
            duration: to_microseconds(JOB / queue.rate_per_pod),
            now: 0,
            is_paused: false,
            unissued: queue.initial_backlog.as_f64(),
            arrivals: Vec::new(),
            waits: Vec::new(),
            waiting: Waiting::new(queue.partitions),
            workers: Workers::new(queue.partitions),
            leaving: BTreeMap::new(),
            interrupted: 0,
            peak: 0.0,
            unfinished: Periods::default(),
        };
        let turnover = Turnover {
            joined: ready,
            ..Turnover::default()
        };
        jobs.note_change(PodChange {
            ready,
            turnover,
            is_rollout: false,
        });
        while jobs.unissued >= JOB / 2.0 {
            jobs.issue();
        }
        jobs
    }

    /// When the next job arrives, if that is in this inflow. `unissued` is as of the inflow's end.
    ///
    /// The jobs so far are the integral of the rate rounded to the nearest, so that a rate that is
    /// written as 0.333 makes the same jobs as a third.
    fn next_arrival(&self, inflow: Inflow) -> Option<Microseconds> {
        let excess = self.unissued - JOB / 2.0;
        if excess < 0.0 {
            return None;
        }
        let time = inflow.to.0 * SECOND - to_microseconds(excess / inflow.arrival_rate);
        Some(time.max(self.now))
    }

    /// A job arrives now.
    fn issue(&mut self) {
        let job = self.arrivals.len();
        self.unissued -= JOB;
        self.arrivals.push(self.now);
        self.waits.push(0);
        self.enqueue(job);
    }

    fn enqueue(&mut self, job: Job) {
        self.waiting.add(job);
        self.hand_out(self.waiting.inbox_of(job));
        self.peak = self.peak.max(self.length());
    }

    /// Gives the jobs of an inbox to its idle workers.
    fn hand_out(&mut self, inbox: usize) {
        while !self.is_paused
            && let Some(worker) = self.workers.longest_idle(inbox)
            && let Some(job) = self.waiting.take(inbox)
        {
            self.waits[job] = self.now - self.arrivals[job];
            self.workers.start(worker, job, self.now + self.duration);
        }
    }

    fn hand_out_all(&mut self) {
        for inbox in 0..self.workers.inbox_count() {
            self.hand_out(inbox);
        }
    }

    /// When a pod next lets go of a job.
    fn next_release(&self) -> Option<Microseconds> {
        let of_leaving = self.leaving.keys().next().map(|&(time, _)| time);
        earlier(self.workers.next_end(), of_leaving)
    }

    /// Ends the jobs that are due now, and puts back those that are cut off now.
    fn release(&mut self) {
        while let Some(entry) = self.leaving.first_entry()
            && entry.key().0 <= self.now
        {
            if let ((_, job), Fate::CutOff) = entry.remove_entry() {
                self.interrupted += 1;
                self.enqueue(job);
            }
        }
        while let Some(inbox) = self.workers.end_job_by(self.now) {
            self.hand_out(inbox);
        }
    }

    fn in_progress(&self) -> usize {
        self.workers.busy_count() + self.leaving.len()
    }

    /// Lets a time pass in which no job arrives, starts or ends. Returns the work of the Ready pods.
    fn pass_until(&mut self, time: Microseconds, overloads: &mut Periods) -> f64 {
        let from = std::mem::replace(&mut self.now, time);
        if self.waiting.len() + self.in_progress() > 0 {
            self.unfinished.add(to_seconds(from), to_seconds(time));
        }
        if let Some(oldest) = self.waiting.oldest()
            && let Some(max_wait) = self.queue.max_wait
        {
            let overdue = from.max(self.arrivals[oldest] + max_wait.0 * SECOND);
            if overdue < time {
                overloads.add(to_seconds(overdue), to_seconds(time));
            }
        }
        self.workers.busy_count() as f64 * self.queue.rate_per_pod * to_seconds(time - from)
    }
}

impl Backlog for Jobs {
    fn advance(&mut self, &inflow: &Inflow, overloads: &mut Periods) -> f64 {
        let until = inflow.to.0 * SECOND;
        self.unissued += inflow.arrivals();
        let mut work = 0.0;
        loop {
            let arrival = self.next_arrival(inflow);
            match earlier(arrival, self.next_release()) {
                Some(time) if time <= until => work += self.pass_until(time, overloads),
                _ => return work + self.pass_until(until, overloads),
            }
            self.release();
            if arrival == Some(self.now) {
                self.issue();
            }
        }
    }

    fn note_change(&mut self, change: PodChange) {
        for orphan in self.workers.change(self.now, change) {
            let mut killed = self.now;
            if !orphan.is_pod_lost {
                killed += self.rules.grace_period.0 * SECOND;
            }
            let fate = if orphan.ends <= killed {
                Fate::Finished
            } else {
                Fate::CutOff
            };
            self.leaving
                .insert((orphan.ends.min(killed), orphan.job), fate);
        }
        self.waiting.rebalance(change.ready);
        self.release();
        self.hand_out_all();
    }

    fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
        self.hand_out_all();
    }

    fn length(&self) -> f64 {
        let mut jobs = self.waiting.len();
        if self.rules.counts_in_progress {
            jobs += self.in_progress();
        }
        jobs as f64 * JOB
    }

    fn length_after(&self, _: &Inflow) -> f64 {
        self.length()
    }

    fn oldest_arrival_after(&self, _: Inflow) -> Option<f64> {
        let mut oldest = self.waiting.oldest();
        if self.rules.counts_in_progress {
            let leaving = self.leaving.keys().map(|&(_, job)| job);
            oldest = earlier(oldest, self.workers.jobs().chain(leaving).min());
        }
        oldest.map(|job| to_seconds(self.arrivals[job]))
    }

    fn finish(mut self: Box<Self>, end: Seconds) -> Summary {
        for job in self.waiting.jobs() {
            self.waits[job] = end.0 * SECOND - self.arrivals[job];
        }
        self.waits.sort_unstable();
        let exceeded_by = |jobs: usize| {
            let wait = self.waits.iter().nth_back(jobs);
            to_seconds(wait.copied().unwrap_or(0))
        };
        let late_share = self.queue.max_wait.map(|bound| {
            let in_time = self.waits.partition_point(|&wait| wait <= bound.0 * SECOND);
            (self.waits.len() - in_time) as f64 / self.waits.len().max(1) as f64
        });
        Summary {
            peak: self.peak,
            waits: WaitSummary {
                longest: exceeded_by(0),
                p95: exceeded_by(self.waits.len() / 20),
                late_share,
            },
            time_to_drain: self.unfinished.longest,
            interrupted_jobs: Some(self.interrupted),
        }
    }
}

fn earlier<T: Ord>(first: Option<T>, second: Option<T>) -> Option<T> {
    first.into_iter().chain(second).min()
}

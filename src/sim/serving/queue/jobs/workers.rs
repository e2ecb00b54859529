//! The Ready pods, and the job that each is working on.

use std::collections::{BTreeSet, VecDeque};

use super::time::Microseconds;
use super::waiting::Job;
use crate::base::units::Replicas;
use crate::sim::serving::queue::backlog::PodChange;

/// Far more pods than a cluster holds. Any beyond these stay idle, which bounds a run's memory.
const MAX_WORKERS: Replicas = Replicas(1_000_000);

pub struct Workers {
    partitions: Option<Replicas>,
    /// The pods that take jobs, oldest first. An index is valid until the pods change.
    workers: VecDeque<Worker>,
    /// The newer pods, for which no partition is left.
    on_standby: Replicas,
    /// The busy workers in the order in which they will finish. Jobs all take equally long.
    busy: VecDeque<usize>,
    /// The inbox of each idle worker, since when it is idle, and its index.
    idle: BTreeSet<(usize, Microseconds, usize)>,
}

#[derive(Clone, Copy)]
struct Worker {
    job: Option<Job>,
    /// When its job ends, or since when it has none.
    free_at: Microseconds,
}

/// A job that a pod was working on when it stopped being Ready.
pub struct Orphan {
    pub job: Job,
    pub ends: Microseconds,
    pub is_pod_lost: bool,
}

impl Workers {
    pub fn new(partitions: Option<Replicas>) -> Self {
        Self {
            partitions,
            workers: VecDeque::new(),
            on_standby: Replicas::ZERO,
            busy: VecDeque::new(),
            idle: BTreeSet::new(),
        }
    }

    pub fn busy_count(&self) -> usize {
        self.busy.len()
    }

    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.workers.iter().filter_map(|worker| worker.job)
    }

    pub fn inbox_count(&self) -> usize {
        self.partitions.map_or(1, |_| self.workers.len())
    }

    fn inbox_of(&self, index: usize) -> usize {
        self.partitions.map_or(0, |_| index)
    }

    /// When the next job ends.
    pub fn next_end(&self) -> Option<Microseconds> {
        self.busy.front().map(|&index| self.workers[index].free_at)
    }

    /// Ends the next job if it is due by `now`, and returns the inbox of its worker.
    pub fn end_job_by(&mut self, now: Microseconds) -> Option<usize> {
        let is_due = |index: &mut usize| self.workers[*index].free_at <= now;
        let index = self.busy.pop_front_if(is_due)?;
        let inbox = self.inbox_of(index);
        self.workers[index].job = None;
        self.idle.insert((inbox, now, index));
        Some(inbox)
    }

    /// The worker of an inbox that has been idle the longest, which is the one that a broker picks.
    pub fn longest_idle(&self, inbox: usize) -> Option<usize> {
        let mut idle = self.idle.range((inbox, 0, 0)..(inbox + 1, 0, 0));
        idle.next().map(|&(_, _, index)| index)
    }

    pub fn start(&mut self, index: usize, job: Job, ends: Microseconds) {
        let idle_since = self.workers[index].free_at;
        self.idle.remove(&(self.inbox_of(index), idle_since, index));
        self.workers[index] = Worker {
            job: Some(job),
            free_at: ends,
        };
        self.busy.push_back(index);
    }

    /// A loss and a rollout take the oldest pods, and a scale-down the newest.
    pub fn change(&mut self, now: Microseconds, change: PodChange) -> Vec<Orphan> {
        let turnover = change.turnover;
        self.on_standby += turnover.joined;
        let lost = self.remove_oldest(turnover.lost);
        let stopped = if change.is_rollout {
            self.remove_oldest(turnover.stopped)
        } else {
            self.remove_newest(turnover.stopped)
        };

        let places = self.partitions.unwrap_or(MAX_WORKERS) - self.count();
        let promoted = self.on_standby.min(places);
        self.on_standby -= promoted;
        let newcomer = Worker {
            job: None,
            free_at: now,
        };
        self.workers
            .extend(std::iter::repeat_n(newcomer, promoted.0 as usize));
        self.reindex();

        let of_lost = lost.iter().filter_map(|worker| worker.orphan(true));
        let of_stopped = stopped.iter().filter_map(|worker| worker.orphan(false));
        of_lost.chain(of_stopped).collect()
    }

    fn count(&self) -> Replicas {
        Replicas(self.workers.len() as i64)
    }

    fn remove_oldest(&mut self, pods: Replicas) -> Vec<Worker> {
        let working = pods.min(self.count());
        self.on_standby -= pods - working;
        self.workers.drain(..working.0 as usize).collect()
    }

    fn remove_newest(&mut self, pods: Replicas) -> Vec<Worker> {
        let on_standby = pods.min(self.on_standby);
        self.on_standby -= on_standby;
        let kept = self.count() - (pods - on_standby);
        self.workers.drain(kept.0 as usize..).collect()
    }

    fn reindex(&mut self) {
        let mut busy = Vec::new();
        let mut idle = Vec::new();
        for (index, worker) in self.workers.iter().enumerate() {
            match worker.job {
                Some(_) => busy.push(index),
                None => idle.push((self.inbox_of(index), worker.free_at, index)),
            }
        }
        busy.sort_by_key(|&index| self.workers[index].free_at);
        self.busy = busy.into();
        self.idle = idle.into_iter().collect();
    }
}

impl Worker {
    fn orphan(self, is_pod_lost: bool) -> Option<Orphan> {
        Some(Orphan {
            job: self.job?,
            ends: self.free_at,
            is_pod_lost,
        })
    }
}

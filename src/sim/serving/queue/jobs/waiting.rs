//! The jobs that no pod has taken, sorted into inboxes.
//!
//! With partitions each consumer has an inbox, with the jobs of the partitions that it owns.
//! Without them all pods share one.

use std::collections::BTreeSet;

use crate::base::units::Replicas;
use crate::sim::serving::queue::assignment::Assignment;

/// Jobs are numbered from 0 in the order of their arrival, and go to the partitions in turn.
pub type Job = usize;

pub struct Waiting {
    partitions: Replicas,
    assignment: Assignment,
    by_partition: BTreeSet<(i64, Job)>,
    /// The oldest job of each partition. Only these have to move in a rebalance.
    heads: BTreeSet<Job>,
    heads_by_inbox: BTreeSet<(usize, Job)>,
}

impl Waiting {
    pub fn new(partitions: Option<Replicas>) -> Self {
        let partitions = partitions.unwrap_or(Replicas::ONE);
        Self {
            partitions,
            assignment: Assignment::new(partitions, Replicas::ZERO),
            by_partition: BTreeSet::new(),
            heads: BTreeSet::new(),
            heads_by_inbox: BTreeSet::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.by_partition.len()
    }

    pub fn oldest(&self) -> Option<Job> {
        self.heads.first().copied()
    }

    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.by_partition.iter().map(|&(_, job)| job)
    }

    pub fn inbox_of(&self, job: Job) -> usize {
        self.assignment.owner(self.partition_of(job)) as usize
    }

    fn partition_of(&self, job: Job) -> i64 {
        job as i64 % self.partitions.0
    }

    fn head_of(&self, partition: i64) -> Option<Job> {
        let mut jobs = self.by_partition.range((partition, 0)..(partition + 1, 0));
        jobs.next().map(|&(_, job)| job)
    }

    /// Adds a new job, or puts one back ahead of those that came after it.
    pub fn add(&mut self, job: Job) {
        let partition = self.partition_of(job);
        let head = self.head_of(partition);
        self.by_partition.insert((partition, job));
        if head.is_none_or(|head| job < head) {
            self.replace_head(head, Some(job));
        }
    }

    /// Removes the oldest job of an inbox.
    pub fn take(&mut self, inbox: usize) -> Option<Job> {
        let &(_, job) = self
            .heads_by_inbox
            .range((inbox, 0)..(inbox + 1, 0))
            .next()?;
        let partition = self.partition_of(job);
        self.by_partition.remove(&(partition, job));
        self.replace_head(Some(job), self.head_of(partition));
        Some(job)
    }

    fn replace_head(&mut self, old: Option<Job>, new: Option<Job>) {
        if let Some(job) = old {
            self.heads.remove(&job);
            self.heads_by_inbox.remove(&(self.inbox_of(job), job));
        }
        if let Some(job) = new {
            self.heads.insert(job);
            self.heads_by_inbox.insert((self.inbox_of(job), job));
        }
    }

    pub fn rebalance(&mut self, consumers: Replicas) {
        let assignment = Assignment::new(self.partitions, consumers);
        if assignment != self.assignment {
            self.assignment = assignment;
            let heads = self.heads.iter().map(|&job| (self.inbox_of(job), job));
            self.heads_by_inbox = heads.collect();
        }
    }
}

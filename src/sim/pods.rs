//! The pods, as cohorts, so that a step costs the same for 5 replicas and for 5,000.

use crate::base::units::{Replicas, Seconds};

/// Pods that were created together and start together.
#[derive(Debug, Clone, Copy)]
pub struct Cohort {
    pub count: Replicas,
    pub created: Seconds,
    pub start: Seconds,
    pub ready: Seconds,
    /// Whether the run has come to `ready`.
    pub is_ready: bool,
}

/// Pods that are gone, kept while a late reading can still include them.
#[derive(Debug, Clone, Copy)]
struct Removed {
    cohort: Cohort,
    time: Seconds,
}

/// Cohorts may become Ready, and leave, in any order.
#[derive(Debug, Clone)]
pub struct Pods {
    /// Pods so old that their age no longer shows in any reading.
    settled: Replicas,
    /// The others, oldest first.
    young: Vec<Cohort>,
    removed: Vec<Removed>,
    total: Replicas,
    ready: Replicas,
    next_ready: Seconds,
}

impl Cohort {
    pub fn settled(count: Replicas) -> Self {
        Self {
            count,
            created: Seconds::LONG_AGO,
            start: Seconds::LONG_AGO,
            ready: Seconds::LONG_AGO,
            is_ready: true,
        }
    }

    /// A reading precedes the action of a reconcile at the same instant.
    #[inline]
    pub fn serves_at(&self, taken: Seconds) -> bool {
        self.created < taken && self.ready <= taken
    }
}

impl Pods {
    /// This many pods, all settled.
    pub fn new(count: Replicas) -> Self {
        Self {
            settled: count,
            young: Vec::new(),
            removed: Vec::new(),
            total: count,
            ready: count,
            next_ready: Seconds::NEVER,
        }
    }

    /// `status.replicas`.
    #[inline]
    pub fn total(&self) -> Replicas {
        self.total
    }

    #[inline]
    pub fn ready(&self) -> Replicas {
        self.ready
    }

    #[inline]
    pub fn settled(&self) -> Replicas {
        self.settled
    }

    #[inline]
    pub fn young(&self) -> &[Cohort] {
        &self.young
    }

    /// Whether every reading from now on sees the same pods, all alike, until some come or go.
    #[inline]
    pub fn are_settled(&self) -> bool {
        self.young.is_empty() && self.removed.is_empty()
    }

    /// When the next cohort becomes Ready.
    #[inline]
    pub fn next_ready(&self) -> Seconds {
        self.next_ready
    }

    /// Marks the cohorts that are Ready by `now`.
    #[inline]
    pub fn mark_ready(&mut self, now: Seconds) {
        self.next_ready = Seconds::NEVER;
        for cohort in &mut self.young {
            if cohort.ready > now {
                self.next_ready = self.next_ready.min(cohort.ready);
            } else if !cohort.is_ready {
                cohort.is_ready = true;
                self.ready += cohort.count;
            }
        }
    }

    /// Adds a cohort that is not Ready yet.
    #[inline]
    pub fn add(&mut self, cohort: Cohort) {
        self.total += cohort.count;
        self.next_ready = self.next_ready.min(cohort.ready);
        match self.young.last_mut() {
            // Pods that no node will ever take are all alike.
            Some(last) if last.start >= Seconds::NEVER => last.count += cohort.count,
            _ => self.young.push(cohort),
        }
    }

    #[inline]
    pub fn remove_newest(&mut self, mut count: Replicas, now: Seconds) {
        while count > Replicas::ZERO && !self.young.is_empty() {
            count -= self.remove_from(self.young.len() - 1, count, now);
        }
        if count > Replicas::ZERO {
            self.settled -= count;
            self.note_removal(Cohort::settled(count), now);
        }
        let starting = self.young.iter().filter(|cohort| !cohort.is_ready);
        let ready_times = starting.map(|cohort| cohort.ready);
        self.next_ready = ready_times.min().unwrap_or(Seconds::NEVER);
    }

    /// Removes up to `most` pods of one young cohort, and returns how many that was.
    #[inline]
    fn remove_from(&mut self, index: usize, most: Replicas, now: Seconds) -> Replicas {
        let cohort = self.young[index];
        let count = most.min(cohort.count);
        if count == cohort.count {
            self.young.remove(index);
        } else {
            self.young[index].count -= count;
        }
        self.note_removal(Cohort { count, ..cohort }, now);
        count
    }

    #[inline]
    fn note_removal(&mut self, cohort: Cohort, time: Seconds) {
        self.total -= cohort.count;
        if cohort.is_ready {
            self.ready -= cohort.count;
        }
        self.removed.push(Removed { cohort, time });
    }

    /// Drops the detail that no reading taken at `taken` or later can show.
    #[inline]
    pub fn settle(&mut self, taken: Seconds, settling_time: Seconds) {
        while let Some(oldest) = self.young.first()
            && oldest.ready + settling_time <= taken
        {
            self.settled += self.young.remove(0).count;
        }
        self.removed.retain(|removed| removed.time >= taken);
    }

    /// The pods that shared the load at `taken`, the time last given to [`Self::settle`].
    #[inline]
    pub fn serving(&self, taken: Seconds) -> Replicas {
        let mut serving = self.settled;
        for cohort in &self.young {
            if cohort.serves_at(taken) {
                serving += cohort.count;
            }
        }
        for removed in &self.removed {
            if removed.cohort.serves_at(taken) {
                serving += removed.cohort.count;
            }
        }
        serving
    }
}

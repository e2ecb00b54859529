//! The pods, as cohorts, so that a step costs the same for 5 replicas and for 5,000.

use crate::base::units::{Replicas, Seconds};

/// Pods that were created together and start together.
#[derive(Debug, Clone, Copy)]
pub struct Cohort {
    pub count: Replicas,
    pub created: Seconds,
    pub start: Seconds,
    pub ready: Seconds,
}

#[derive(Debug, Clone)]
pub struct Pods {
    /// Pods so old that their age no longer shows in any reading.
    pub settled: Replicas,
    /// The others, oldest first. They become Ready in this order.
    pub young: Vec<Cohort>,
    /// Pods that are gone, with the time of their removal, while a late reading can still include them.
    removed: Vec<(Cohort, Seconds)>,
    total: Replicas,
    ready: Replicas,
    /// How many of the young cohorts are Ready.
    ready_cohorts: usize,
}

impl Cohort {
    pub fn settled(count: Replicas) -> Self {
        Self {
            count,
            created: Seconds::LONG_AGO,
            start: Seconds::LONG_AGO,
            ready: Seconds::LONG_AGO,
        }
    }

    /// A reading precedes the action of a reconcile at the same instant.
    #[inline]
    pub fn serves_at(&self, taken: Seconds) -> bool {
        self.created < taken && self.ready <= taken
    }
}

impl Pods {
    pub fn settled(count: Replicas) -> Self {
        Self {
            settled: count,
            young: Vec::new(),
            removed: Vec::new(),
            total: count,
            ready: count,
            ready_cohorts: 0,
        }
    }

    #[inline]
    pub fn total(&self) -> Replicas {
        self.total
    }

    #[inline]
    pub fn ready(&self) -> Replicas {
        self.ready
    }

    /// Whether every reading from now on sees the same pods, all alike, until the count changes.
    #[inline]
    pub fn are_settled(&self) -> bool {
        self.young.is_empty() && self.removed.is_empty()
    }

    /// When the next cohort becomes Ready.
    #[inline]
    pub fn next_ready(&self) -> Seconds {
        self.young
            .get(self.ready_cohorts)
            .map_or(Seconds::NEVER, |cohort| cohort.ready)
    }

    #[inline]
    pub fn mark_next_ready(&mut self) {
        self.ready += self.young[self.ready_cohorts].count;
        self.ready_cohorts += 1;
    }

    #[inline]
    pub fn add(&mut self, cohort: Cohort) {
        self.total += cohort.count;
        match self.young.last_mut() {
            // Pods that no node will ever take are all alike.
            Some(last) if last.start >= Seconds::NEVER => last.count += cohort.count,
            _ => self.young.push(cohort),
        }
    }

    /// Removes the newest pods.
    #[inline]
    pub fn remove(&mut self, mut count: Replicas, now: Seconds) {
        self.total -= count;
        self.ready = self.ready.min(self.total);
        while count > Replicas::ZERO
            && let Some(newest) = self.young.last_mut()
        {
            let taken = count.min(newest.count);
            self.removed.push((
                Cohort {
                    count: taken,
                    ..*newest
                },
                now,
            ));
            (newest.count, count) = (newest.count - taken, count - taken);
            if newest.count == Replicas::ZERO {
                self.young.pop();
            }
        }
        self.ready_cohorts = self.ready_cohorts.min(self.young.len());
        if count > Replicas::ZERO {
            self.settled -= count;
            self.removed.push((Cohort::settled(count), now));
        }
    }

    /// Drops the detail that no reading taken at `taken` or later can show.
    #[inline]
    pub fn settle(&mut self, taken: Seconds, settling_time: Seconds) {
        while self
            .young
            .first()
            .is_some_and(|oldest| oldest.ready + settling_time <= taken)
        {
            self.settled += self.young.remove(0).count;
            self.ready_cohorts -= 1;
        }
        self.removed.retain(|&(_, time)| time >= taken);
    }

    /// The pods that shared the load at `taken`, the time last given to [`Self::settle`].
    #[inline]
    pub fn serving(&self, taken: Seconds) -> Replicas {
        let count = |cohort: &Cohort| {
            if cohort.serves_at(taken) {
                cohort.count
            } else {
                Replicas::ZERO
            }
        };
        self.settled
            + self.young.iter().map(count).sum()
            + self.removed.iter().map(|(cohort, _)| count(cohort)).sum()
    }
}

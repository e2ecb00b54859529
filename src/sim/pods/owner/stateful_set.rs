//! The StatefulSet controller's sync: updateStatefulSet in `pkg/controller/statefulset`.
//!
//! Pods are counted, not numbered. A rollout works down from the highest ordinal and a scale-up adds
//! pods of the newest revision on top, so the newer a pod's revision, the higher its ordinal.

use crate::base::units::Replicas;
use crate::sim::pods::Revision;
use crate::sim::pods::scheduler::Scheduler;

pub struct StatefulSet {
    is_ordered: bool,
    is_at_rest: bool,
}

impl StatefulSet {
    pub fn new(is_ordered: bool) -> Self {
        Self {
            is_ordered,
            is_at_rest: true,
        }
    }

    pub fn is_at_rest(&self) -> bool {
        self.is_at_rest
    }

    pub fn settle(&mut self, replicas: Replicas, newest: Revision, scheduler: &mut Scheduler<'_>) {
        while self.sync(replicas, newest, scheduler) {}
        let pods = scheduler.pods();
        self.is_at_rest = pods.total() == replicas && pods.of_revision(newest) == replicas;
    }

    /// Takes one step, if it can. Scaling comes before rolling.
    fn sync(&self, replicas: Replicas, newest: Revision, scheduler: &mut Scheduler<'_>) -> bool {
        let total = scheduler.pods().total();
        if total < replicas {
            self.create(replicas - total, newest, scheduler)
        } else if total > replicas {
            self.delete(total - replicas, scheduler)
        } else {
            self.roll(newest, scheduler)
        }
    }

    fn create(&self, lacking: Replicas, newest: Revision, scheduler: &mut Scheduler<'_>) -> bool {
        // A pod cannot be created while the last one of its name is still terminating.
        let unblocked = lacking - scheduler.pods().terminating();
        let count = if !self.is_ordered {
            unblocked
        } else if is_steady(scheduler) {
            Replicas::ONE
        } else {
            Replicas::ZERO
        };
        scheduler.create(newest, count)
    }

    fn delete(&self, surplus: Replicas, scheduler: &mut Scheduler<'_>) -> bool {
        let Some(highest) = scheduler.pods().revisions().max() else {
            return false;
        };
        let of_highest = scheduler.pods().of_revision(highest);
        if !self.is_ordered {
            scheduler.delete(highest, surplus.min(of_highest));
            return true;
        }
        // The last pod may go while it is unhealthy itself, but not while another one is.
        let unavailable = scheduler.pods().total() - scheduler.all_available();
        let last_is_unavailable =
            scheduler.available(highest) < of_highest && scheduler.pods().lost().is_empty();
        let others_are_available = unavailable <= Replicas(last_is_unavailable.into());
        if !others_are_available || scheduler.pods().terminating() > Replicas::ZERO {
            return false;
        }
        scheduler.delete(highest, Replicas::ONE);
        true
    }

    /// Deletes the old pod with the highest ordinal, once the pods above it are available.
    fn roll(&self, newest: Revision, scheduler: &mut Scheduler<'_>) -> bool {
        let revisions = scheduler.pods().revisions();
        let Some(old) = revisions.filter(|&revision| revision != newest).max() else {
            return false;
        };
        let may_go_on = if self.is_ordered {
            is_steady(scheduler)
        } else {
            scheduler.available(newest) == scheduler.pods().of_revision(newest)
        };
        if may_go_on {
            scheduler.delete(old, Replicas::ONE);
        }
        may_go_on
    }
}

/// Whether every pod is available, and none is on its way out.
fn is_steady(scheduler: &Scheduler<'_>) -> bool {
    let pods = scheduler.pods();
    pods.terminating() == Replicas::ZERO && scheduler.all_available() == pods.total()
}

//! Passes over the reconciles that all find an empty queue.
//!
//! Take settled pods, and metrics that read nothing but the backlog. For as long as the queue stays
//! empty, every reconcile proposes the same. If that is not above the count, the count stays until
//! the last proposal that holds it up has left the scale-down window.
//!
//! The skip ends at a reconcile that still finds the queue empty. Its proposal takes the place of
//! the equal ones before it in the history, so nothing has to be made up for them.

use crate::autoscaler::hpa::config::Hpa;
use crate::autoscaler::hpa::reconcile::Decision;
use crate::autoscaler::hpa::stabilization::History;
use crate::base::units::Seconds;
use crate::sim::{Live, Timing, Workload};

/// An HPA with settled pods, just after a reconcile.
pub struct Rest<'a> {
    pub hpa: &'a Hpa,
    pub history: &'a History,
    pub timing: &'a Timing,
    pub decision: Decision,
    pub next_reconcile: Seconds,
}

/// A supplied value counts, since an adapter of the fast engine reads nothing else.
pub fn reads_only_backlog(workload: &Workload) -> bool {
    let mut inputs = workload.inputs.iter();
    let mut gauges = workload.gauges.iter();
    workload.queue.is_some()
        && inputs.all(|input| input.signal.is_none() && input.live != Some(Live::Work))
        && gauges.all(|gauge| gauge.outages.is_empty())
}

impl Rest<'_> {
    /// The next reconcile to make, no later than `latest`. None if that is the very next.
    /// `empty_until` tells how long the queue and its readings stay empty, up to a given time.
    #[inline(always)]
    pub fn next_reconcile(
        self,
        mut latest: Seconds,
        empty_until: impl FnOnce(Seconds) -> Option<Seconds>,
    ) -> Option<Seconds> {
        let count = self.decision.current;
        if self.decision.proposed()? > count || self.decision.desired != count {
            return None;
        }
        if self.hpa.opening_times(count).down < Seconds::NEVER {
            let may_fall_at = self.history.last_at_least(count) + self.hpa.windows().down;
            if may_fall_at <= self.next_reconcile {
                return None;
            }
            latest = latest.min(self.timing.reconcile_from(may_fall_at));
        }
        let after_empty = empty_until(latest)? + Seconds(1);
        let stop = self.timing.reconcile_before(after_empty);
        (stop > self.next_reconcile).then_some(stop)
    }
}

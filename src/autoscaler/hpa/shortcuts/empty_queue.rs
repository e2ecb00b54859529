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
use crate::autoscaler::taken::Shortcut;
use crate::base::units::Seconds;
use crate::sim::{Timing, World};

/// An HPA with settled pods, just after a reconcile.
pub struct Rest<'a> {
    pub hpa: &'a Hpa,
    pub history: &'a History,
    pub timing: &'a Timing,
    pub decision: Decision,
    pub next_reconcile: Seconds,
}

impl Rest<'_> {
    /// The next reconcile to make. None if that is the very next.
    #[inline(always)]
    pub fn next_reconcile(self, world: &World<'_>) -> Option<Seconds> {
        let mut latest = world.end().min(world.next_change() - Seconds(1));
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
        let after_empty = world.queue()?.reads_empty_until(latest)? + Seconds(1);
        let stop = self.timing.reconcile_before(after_empty);
        if stop <= self.next_reconcile {
            return None;
        }
        Shortcut::EmptyQueue.note_taken();
        Some(stop)
    }
}

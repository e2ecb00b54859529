//! What was assumed about a queue's partitions and jobs.

use crate::base::words::duration;
use crate::note::{Note, Notes};
use crate::scenario::Scenario;
use crate::sim::Queue;

impl Scenario {
    pub(super) fn note_queue_workers(&self, notes: &mut Notes) {
        let (Some(settings), Some(queue)) = (&self.settings().queue, self.model.workload.queue)
        else {
            return;
        };
        if settings.partitions.is_some() && settings.rebalance_seconds.is_none() {
            notes.assume(Note::new(
                "free-rebalance",
                "A rebalance is free: consumers do not pause when pods come or go \
                 (queue.rebalanceSeconds).",
            ));
        }
        if let Some(rules) = queue.job_rules(self.demand()) {
            let counts = if rules.counts_in_progress {
                "count"
            } else {
                "do not count"
            };
            let sentence = format!(
                "A job takes {}, and a stopped pod has {} to finish it \
                 (terminationGracePeriodSeconds). Jobs in progress {counts} in the backlog \
                 (queue.countInProgress).",
                duration(1.0 / settings.rate_per_pod),
                duration(rules.grace_period.as_f64())
            );
            notes.assume(Note::new("long-jobs", sentence));
        } else if queue.jobs.is_some() {
            let sentence = format!(
                "There are over {} jobs, so they are treated as a continuous flow, in which none \
                 is interrupted.",
                Queue::MAX_JOBS as u64
            );
            let fix = "Cut the run with --from and --to.";
            notes.warn(Note::new("too-many-jobs", sentence).with_fix(fix));
        }
    }
}

//! What was assumed about a queue's partitions and jobs.

use crate::note::{Notes, ScenarioNote};
use crate::scenario::Scenario;
use crate::sim::Queue;

impl Scenario {
    pub(super) fn note_queue_workers(&self, notes: &mut Notes) {
        let (Some(settings), Some(queue)) = (&self.settings().queue, self.model.workload.queue)
        else {
            return;
        };
        if settings.partitions.is_some() && settings.rebalance_seconds.is_none() {
            notes.assume(ScenarioNote::FreeRebalance);
        }
        if let Some(rules) = queue.job_rules(self.demand()) {
            notes.assume(ScenarioNote::LongJobs {
                job_seconds: 1.0 / settings.rate_per_pod,
                grace_period_seconds: rules.grace_period.0,
                counts_in_progress: rules.counts_in_progress,
            });
        } else if queue.jobs.is_some() {
            notes.warn(ScenarioNote::TooManyJobs {
                limit: Queue::MAX_JOBS as u64,
            });
        }
    }
}

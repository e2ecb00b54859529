//! A ScaledObject that scales on its queue's backlog and never sleeps.
//!
//! Its poll finds the count at or above the minimum every time, and so never changes it. With no
//! outage and no cache, the poll also leaves nothing behind that the HPA could read. So the polls
//! are left out, and the HPA runs with its own shortcuts and the triggers' present values.

use crate::autoscaler::hpa::HpaShortcuts;
use crate::autoscaler::keda::{Keda, Trigger, TriggerSource};
use crate::autoscaler::{Job, Model, Shortcuts};
use crate::base::units::Seconds;
use crate::kube::scaled_object::Pauses;
use crate::sim::{Outcome, QueueState, Timing};

#[derive(Default)]
pub struct ConsumerShortcuts {
    /// Those of the HPA's cached runs.
    triggers: Vec<Trigger>,
    hpa: HpaShortcuts,
}

impl Keda {
    pub(in crate::autoscaler::keda) fn is_sleepless_consumer(&self, model: &Model) -> bool {
        let workload = &model.workload;
        let Some(queue) = workload.queue else {
            return false;
        };
        self.triggers.iter().all(reads_present_backlog)
            && self.composite.is_none()
            && !self.poller.can_sleep()
            && self.poller.pauses == Pauses::default()
            && model.initial_replicas >= self.hpa.min_replicas
            && !workload.lifecycle.has_manual_scale()
            && (queue.jobs.is_none()
                || polls_add_no_instants(self.polling_interval, &workload.timing))
    }
}

fn reads_present_backlog(trigger: &Trigger) -> bool {
    let reads_backlog = matches!(
        trigger.source,
        TriggerSource::Backlog | TriggerSource::OldestAge
    );
    reads_backlog && !trigger.is_cached && trigger.outages.is_empty()
}

/// Jobs take a step to each poll, and other steps would round their sums differently.
fn polls_add_no_instants(interval: Seconds, timing: &Timing) -> bool {
    timing.phase == Seconds::ZERO && interval.0 % timing.sync_period.0 == 0
}

impl Shortcuts for ConsumerShortcuts {
    fn forget_runs(&mut self) {
        self.hpa.forget_runs();
    }
}

impl ConsumerShortcuts {
    pub fn simulate(&mut self, keda: &Keda, job: Job<'_>) -> Outcome {
        if self.triggers != keda.triggers {
            self.triggers.clone_from(&keda.triggers);
            self.hpa.forget_runs();
        }
        let adapter = |queue: &QueueState<'_>, metric: usize| {
            let trigger = &keda.triggers[metric];
            trigger.capped(match trigger.source {
                TriggerSource::OldestAge => queue.status().oldest_age,
                _ => queue.backlog(),
            })
        };
        self.hpa.simulate_with_adapter(&keda.hpa, job, &adapter)
    }
}

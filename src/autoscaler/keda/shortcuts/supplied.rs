//! The External metrics of a ScaledObject's HPA, worked out before the run.
//!
//! With no outage and no queue, the handler's answer depends only on each trigger's value: the
//! present one or, if it is cached, that of the last poll. So the handler is asked again only when
//! one of those can have changed.

use crate::autoscaler::Job;
use crate::autoscaler::keda::Keda;
use crate::autoscaler::keda::handler::{Answers, ScaleHandler};
use crate::autoscaler::keda::triggers::Situation;
use crate::base::units::Seconds;
use crate::sim::{Readings, round_up};

/// The job's readings with the supplied values in them. None if one of those ever fails.
pub fn readings(keda: &Keda, job: Job<'_>) -> Option<Readings> {
    let interval = keda.polling_interval;
    let mut handler = ScaleHandler::new(keda);
    let mut answers = Answers::default();
    let workload = job.workload;
    job.readings.with_supplied(workload, |now, values| {
        let last_poll = now - Seconds(now.0 % interval.0);
        if keda.has_cached_trigger() {
            handler.poll(&Situation::without_pods(job.demand, last_poll));
        }
        handler.answer(&Situation::without_pods(job.demand, now), &mut answers);
        values.clone_from(&answers.values);
        let mut until = Seconds::NEVER;
        for trigger in &keda.triggers {
            until = until.min(if trigger.is_cached {
                round_up(trigger.source.next_change(job, last_poll), interval)
            } else {
                trigger.source.next_change(job, now)
            });
        }
        answers.failed.is_empty().then_some(until)
    })
}

//! The commonest consumer of a queue, in a loop of its own.
//!
//! It serves an HPA whose one metric reads only the backlog, with an `averageValue` target, on a workload that
//! `sim::simple` describes. Such a metric divides by `status.replicas`, which there is always
//! `spec.replicas`. So a reconcile needs two numbers, the count and the backlog, and the event
//! loop's account of the pods can be left out. The reconcile itself is the controller's own.
//!
//! Something else may poll the queue and set the count, as KEDA does. No reconcile is skipped while
//! it has polls to make.

use super::controller::Adapter;
use super::empty_queue::{self, Rest};
use super::limits_hit::LimitsHit;
use crate::autoscaler::hpa::config::Hpa;
use crate::autoscaler::hpa::proposal::{Observations, PodGroup};
use crate::autoscaler::hpa::reconcile::{Branch, State};
use crate::autoscaler::{Job, Target};
use crate::base::units::{Amount, Milli, Replicas, Seconds};
use crate::sim::{Consumers, QueueState, Scores};

/// Sets the count beside the HPA, from what it finds in the queue.
pub trait QueuePoller {
    /// [`Seconds::NEVER`] once no poll can change the count any more.
    fn next_poll(&self) -> Seconds;

    /// Makes that poll, and returns the new count.
    fn poll(&mut self, queue: &QueueState<'_>, count: Replicas) -> Replicas;
}

struct BacklogView {
    replicas: Replicas,
    value: Milli,
}

/// None if the run is of another kind.
pub fn simulate(
    hpa: &Hpa,
    job: Job<'_>,
    adapter: Adapter<'_>,
    mut poller: Option<&mut dyn QueuePoller>,
) -> Option<(Scores, LimitsHit)> {
    if !suits(hpa, job) {
        return None;
    }
    let workload = job.workload;
    let initial = job.initial_replicas;
    let mut limits_hit = LimitsHit::new(initial);
    let mut consumers = Consumers::new(workload, job.demand, initial, hpa.max_replicas)?;
    let timing = &workload.timing;
    let end = job.demand.end();
    let mut state = State::default();
    let mut taken = Seconds::ZERO;
    let mut now = timing.phase;
    loop {
        // When both are due, the poll comes first.
        if let Some(active) = &mut poller {
            poll_until(now.min(end), *active, &mut consumers);
            poller.take_if(|poller| poller.next_poll() == Seconds::NEVER);
        }
        if now > end {
            return Some((consumers.finish(), limits_hit));
        }
        taken = timing.reading_time_after(taken, now);
        let replicas = consumers.replicas();
        let queue = consumers.queue_at(now);
        let backlog = match queue.reading(taken) {
            Some(reading) => reading.backlog,
            None => adapter(queue, 0),
        };
        let value = workload.gauges[0].total(&[backlog]);
        let decision = state.reconcile(hpa, &BacklogView { replicas, value }, now, |_| {});
        consumers.scale(now, decision.desired);
        let wanted = match decision.branch {
            Branch::Normalized { stabilized, .. } => stabilized.replicas,
            _ => decision.desired,
        };
        limits_hit.note(hpa, wanted, decision.desired);

        let mut next = now + timing.sync_period;
        if backlog == Amount::ZERO && consumers.are_all_ready() && poller.is_none() {
            let rest = Rest {
                hpa,
                history: &state.history,
                timing,
                decision,
                next_reconcile: next,
            };
            let empty_until = |latest| consumers.queue_at(now).reads_empty_until(latest);
            next = rest.next_reconcile(end, empty_until).unwrap_or(next);
        }
        now = next;
    }
}

fn poll_until(time: Seconds, poller: &mut dyn QueuePoller, consumers: &mut Consumers<'_>) {
    while poller.next_poll() <= time {
        let now = poller.next_poll();
        let count = consumers.replicas();
        let written = poller.poll(consumers.queue_at(now), count);
        consumers.scale(now, written);
    }
}

fn suits(hpa: &Hpa, job: Job<'_>) -> bool {
    let workload = job.workload;
    let ([metric], [_], [_]) = (&hpa.metrics[..], &workload.gauges[..], &workload.inputs[..])
    else {
        return false;
    };
    matches!(metric.target, Target::AverageValue(_))
        && empty_queue::reads_only_backlog(workload)
        && !job.keeps_timeline
}

impl Observations for BacklogView {
    #[inline(always)]
    fn replicas(&self) -> Replicas {
        self.replicas
    }

    #[inline(always)]
    fn status_replicas(&self) -> Replicas {
        self.replicas
    }

    fn ready_pods(&self) -> Replicas {
        unreachable!("an `averageValue` target does not count the Ready pods")
    }

    #[inline(always)]
    fn is_available(&self, _metric: usize) -> bool {
        true
    }

    fn visit_pods(&self, _metric: usize, _visit: impl FnMut(PodGroup)) {
        unreachable!("the backlog belongs to no pod")
    }

    #[inline(always)]
    fn value(&self, _metric: usize) -> Milli {
        self.value
    }
}

//! What the Ready pods do with their load, and what that load does to them. `scoring` judges it.

pub mod balance;
mod pushback;
pub mod queue;

pub use pushback::{Pushback, PushbackModel};

use self::queue::{PodChange, QueueState};
use super::demand::Demand;
use super::pods::event::Event;
use super::pods::{Pods, Revision, Turnover};
use super::workload::Workload;
use crate::base::units::{Replicas, Seconds};

/// It only has to catch up with the run when the pods change, when it is read, and at its own events.
pub struct Serving<'a> {
    pub queue: Option<QueueState<'a>>,
    pushback: Option<Box<dyn Pushback + 'a>>,
}

impl<'a> Serving<'a> {
    pub fn new(workload: &'a Workload, demand: &'a Demand, ready: Replicas) -> Self {
        let new_queue = |queue| QueueState::new(queue, workload, demand, ready);
        let pushback = workload.pushback.as_ref();
        Self {
            queue: workload.queue.map(new_queue),
            pushback: pushback.map(|model| model.start(demand, ready)),
        }
    }

    /// The Ready pods have changed at `now`.
    #[inline]
    pub fn note_change(&mut self, now: Seconds, pods: &Pods, turnover: Turnover, newest: Revision) {
        if let Some(queue) = self.queue_at(now) {
            let change = PodChange {
                ready: pods.ready(),
                turnover,
                is_rollout: newest != Revision::FIRST && queue.note_revisions(pods),
            };
            queue.note_change(change);
        }
        if let Some(pushback) = &mut self.pushback {
            pushback.note_change(now, pods);
        }
    }

    /// When the load next changes a pod, if the Ready pods stay as they are. The event loop stops
    /// there, and no shortcut passes it.
    #[inline(always)]
    pub fn next_event(&self) -> Seconds {
        let pushback = self.pushback.as_ref();
        pushback.map_or(Seconds::NEVER, |pushback| pushback.next_event())
    }

    #[inline(always)]
    pub fn take_event_due(&mut self, now: Seconds) -> Option<Event> {
        let pushback = self.pushback.as_mut()?;
        (pushback.next_event() <= now).then(|| pushback.take_event())
    }

    /// Brings the queue up to `time`, if there is one.
    #[inline(always)]
    pub fn queue_at(&mut self, time: Seconds) -> Option<&mut QueueState<'a>> {
        let queue = self.queue.as_mut()?;
        queue.serve_until(time);
        Some(queue)
    }
}

//! What the Ready pods do with their load, and what that load does to them. `scoring` judges it.

pub mod balance;
pub mod queue;
pub mod requests;

use self::queue::{PodChange, QueueState};
use self::requests::RequestState;
use super::demand::Demand;
use super::pods::event::Event;
use super::pods::{Pods, Revision, Turnover};
use super::workload::Workload;
use crate::base::units::Seconds;

/// It only has to catch up with the run when the pods change, when it is read, and at its own events.
pub struct Serving<'a> {
    pub queue: Option<QueueState<'a>>,
    pub requests: Option<Box<RequestState<'a>>>,
}

impl<'a> Serving<'a> {
    pub fn new(workload: &'a Workload, demand: &'a Demand, pods: &Pods) -> Self {
        let new_queue = |queue| QueueState::new(queue, workload, demand, pods.ready());
        let new_requests = |requests| Box::new(RequestState::new(workload, requests, demand, pods));
        Self {
            queue: workload.queue.map(new_queue),
            requests: workload.requests.as_ref().map(new_requests),
        }
    }

    /// The pods have changed at `now`.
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
        if let Some(requests) = &mut self.requests {
            requests.note_change(now, pods, turnover, pods.has_pods_older_than(newest));
        }
    }

    /// When the load can next change a pod, if the Ready pods stay as they are. The event loop stops
    /// there, and no shortcut passes it.
    #[inline(always)]
    pub fn next_event(&self) -> Seconds {
        let requests = self.requests.as_ref();
        requests.map_or(Seconds::NEVER, |requests| requests.next_event())
    }

    #[inline(always)]
    pub fn take_event_due(&mut self, now: Seconds, pods: &Pods) -> Option<Event> {
        self.requests.as_mut()?.take_event(now, pods)
    }

    /// Whether some pod is near its capacity, or has not got over that.
    #[inline(always)]
    pub fn is_strained(&self) -> bool {
        self.requests
            .as_ref()
            .is_some_and(|requests| requests.is_strained())
    }

    /// Brings the queue up to `time`, if there is one.
    #[inline(always)]
    pub fn queue_at(&mut self, time: Seconds) -> Option<&mut QueueState<'a>> {
        let queue = self.queue.as_mut()?;
        queue.serve_until(time);
        Some(queue)
    }
}

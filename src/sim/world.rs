//! Everything that a replica count acts on: pods, their nodes and their queue, and the scores that
//! follow.

use super::demand::Demand;
use super::engine::Outcome;
use super::nodes::Nodes;
use super::pods::{Cohort, Pods};
use super::queue::{QueueState, Snapshot, to_millisecond};
use super::scorer::Scorer;
use super::scores::{Score, Scores};
use super::tally::Tally;
use super::timeline::{Stretches, Timeline};
use super::workload::Workload;
use crate::base::units::{Amount, Replicas, Seconds};

/// A workload during one run. A controller can read it, and only the event loop changes it.
pub struct World<'a> {
    workload: &'a Workload,
    end: Seconds,
    now: Seconds,
    /// When the newest reading that has reached the autoscaler was taken.
    reading_time: Seconds,
    settling_time: Seconds,
    /// `spec.replicas`, which need not be the number of pods.
    replicas: Replicas,
    pods: Pods,
    nodes: Option<Nodes>,
    queue: Option<QueueState<'a>>,
    queue_at_reading: Option<Snapshot>,
    scorer: Scorer<'a>,
    /// Service is scored up to here. It only has to catch up when the Ready count changes.
    served_until: Seconds,
    overloads: Stretches,
    tally: Tally,
    timeline: Option<Timeline>,
}

impl<'a> World<'a> {
    /// `max_replicas` is only for the score of the time spent there.
    pub fn new(
        workload: &'a Workload,
        demand: &'a Demand,
        initial: Replicas,
        max_replicas: Replicas,
    ) -> Self {
        let placed = match workload.nodes {
            Some(pool) => initial.min(pool.most_pods()),
            None => initial,
        };
        let interval = workload.timing.reading_interval;
        let queue = workload.queue;
        let mut world = Self {
            workload,
            end: demand.end(),
            now: Seconds::ZERO,
            reading_time: Seconds::ZERO,
            settling_time: workload.settling_time(),
            replicas: initial,
            pods: Pods::new(placed),
            nodes: workload.nodes.map(|pool| Nodes::new(pool, initial)),
            queue: queue.map(|queue| QueueState::new(queue, demand, interval, placed)),
            queue_at_reading: None,
            scorer: Scorer::new(workload, demand),
            served_until: Seconds::ZERO,
            overloads: Stretches::default(),
            tally: Tally::new(initial, max_replicas),
            timeline: None,
        };
        world.create_missing_pods();
        world
    }

    /// Makes the run's outcome hold its timeline.
    pub fn keep_timeline(&mut self) {
        self.overloads.kept = Some(Vec::new());
        self.timeline = Some(Timeline::default());
        self.record();
    }

    #[inline]
    pub fn workload(&self) -> &'a Workload {
        self.workload
    }

    #[inline]
    pub fn now(&self) -> Seconds {
        self.now
    }

    #[inline]
    pub fn end(&self) -> Seconds {
        self.end
    }

    /// When the reading that the autoscaler sees now was taken.
    #[inline]
    pub fn reading_time(&self) -> Seconds {
        self.reading_time
    }

    /// `spec.replicas`.
    #[inline]
    pub fn replicas(&self) -> Replicas {
        self.replicas
    }

    #[inline]
    pub fn pods(&self) -> &Pods {
        &self.pods
    }

    /// The messages that wait now.
    pub fn backlog(&self) -> Amount {
        let queue = self.queue.as_ref();
        queue.map_or(Amount::ZERO, QueueState::backlog)
    }

    pub(super) fn queue_at_reading(&self) -> Option<Snapshot> {
        self.queue_at_reading
    }

    /// When the world next changes by itself.
    #[inline]
    pub fn next_change(&self) -> Seconds {
        self.pods.next_ready()
    }

    #[inline]
    pub(super) fn apply_next_change(&mut self) {
        self.now = self.next_change();
        self.serve_until_now();
        self.pods.mark_ready(self.now);
        self.record();
    }

    /// Lets time pass up to a tick, and brings the reading up to date. No change may be due before.
    #[inline(always)]
    pub(super) fn arrive_at(&mut self, now: Seconds) {
        self.now = now;
        let timing = &self.workload.timing;
        self.reading_time = timing.reading_time_after(self.reading_time, now);
        self.pods.settle(self.reading_time, self.settling_time);
        if self.queue.is_some() {
            self.read_queue();
        }
        if let Some(nodes) = &mut self.nodes {
            nodes.advance(now);
        }
    }

    fn read_queue(&mut self) {
        self.serve_until_now();
        if let Some(queue) = &mut self.queue {
            self.queue_at_reading = Some(queue.reading(self.reading_time));
        }
    }

    /// Sets `spec.replicas` on the autoscaler's behalf.
    #[inline(always)]
    pub(super) fn scale(&mut self, replicas: Replicas) {
        if replicas == self.replicas {
            return;
        }
        self.count_until_now();
        self.tally.count_scale_event(self.replicas, replicas);
        self.replicas = replicas;
        if let Some(nodes) = &mut self.nodes {
            nodes.provide_for(replicas, self.now);
        }
        if replicas > self.pods.total() {
            self.create_missing_pods();
        } else {
            self.serve_until_now();
            let surplus = self.pods.total() - replicas;
            self.pods.remove_newest(surplus, self.now);
        }
        self.record();
    }

    #[inline]
    fn create_missing_pods(&mut self) {
        while self.pods.total() < self.replicas {
            let placed = self.pods.total();
            let (node_ready, last_pod) = match &self.nodes {
                Some(nodes) => nodes.room_after(placed),
                None => (self.now, self.replicas),
            };
            let start = node_ready.max(self.now) + self.workload.pending;
            self.pods.add(Cohort {
                count: last_pod.min(self.replicas) - placed,
                created: self.now,
                start,
                ready: start + self.workload.startup,
                is_ready: false,
            });
        }
    }

    fn serve_until_now(&mut self) {
        let from = std::mem::replace(&mut self.served_until, self.now);
        if from == self.now {
            return;
        }
        let ready = self.pods.ready();
        self.scorer
            .serve(from, self.now, ready, &mut self.overloads);
        if let Some(queue) = &mut self.queue {
            queue.serve(from, self.now, ready, &mut self.overloads);
        }
    }

    #[inline]
    fn count_until_now(&mut self) {
        let pods = self.pods.total();
        self.tally.count_until(self.now, self.replicas, pods);
    }

    #[inline]
    fn record(&mut self) {
        if let Some(timeline) = &mut self.timeline {
            timeline.replicas.set(self.now, self.replicas.0);
            timeline.ready.set(self.now, self.pods.ready().0);
        }
    }

    pub(super) fn finish(mut self) -> Outcome {
        self.now = self.end;
        self.serve_until_now();
        self.count_until_now();
        let mut scores = Scores::EMPTY;
        let mut timeline = self.timeline.unwrap_or_default();
        self.tally.finish(&mut scores);
        self.scorer.finish(&mut scores);
        if self.workload.scores_overload() {
            let overload = to_millisecond(self.overloads.total);
            let longest = to_millisecond(self.overloads.longest);
            scores.set(Score::OverloadSeconds, overload);
            scores.set(Score::OverloadShare, overload / self.end.as_f64().max(1.0));
            scores.set(Score::LongestOverloadSeconds, longest);
        }
        if let Some(queue) = self.queue {
            queue.finish(&mut scores);
        }
        if let Some(mut nodes) = self.nodes {
            nodes.advance(self.end);
            scores.set(Score::PeakNodes, nodes.curve.peak() as f64);
            scores.set(Score::NodeHours, nodes.curve.hours(self.end));
            timeline.nodes = nodes.curve;
        }
        timeline.overloads = self.overloads.kept.unwrap_or_default();
        Outcome { scores, timeline }
    }
}

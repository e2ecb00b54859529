//! Everything that a replica count acts on: pods, their nodes and their queue, and the scores that follow.

use super::demand::Demand;
use super::model::Model;
use super::nodes::Nodes;
use super::pods::{Cohort, Pods};
use super::queue::{QueueState, to_millisecond};
use super::scorer::Scorer;
use super::scores::{Score, Scores};
use super::timeline::{Stretches, Timeline};
use crate::base::units::{Amount, Replicas, Seconds};

pub struct World<'a> {
    model: &'a Model,
    end: Seconds,
    pub pods: Pods,
    pub nodes: Option<Nodes>,
    pub queue: Option<QueueState<'a>>,
    scorer: Scorer<'a>,
    /// Service is scored up to here. It only has to catch up when the Ready count changes.
    served_until: Seconds,
    overloads: Stretches,
    tally: Tally,
    timeline: Option<Timeline>,
}

/// What the replica count alone decides.
#[derive(Default)]
struct Tally {
    last_change: Seconds,
    last_direction: i64,
    pod_seconds: f64,
    at_max: Seconds,
    events: i64,
    reversals: i64,
    started: Replicas,
    peak: Replicas,
}

impl<'a> World<'a> {
    pub fn new(
        model: &'a Model,
        demand: &'a Demand,
        initial: Replicas,
        keeps_timeline: bool,
    ) -> Self {
        let placed = model
            .nodes
            .map_or(initial, |pool| initial.min(pool.most_pods()));
        let mut overloads = Stretches::default();
        overloads.kept = keeps_timeline.then(Vec::new);
        let mut world = Self {
            model,
            end: demand.end(),
            pods: Pods::settled(placed),
            nodes: model.nodes.map(|pool| Nodes::new(pool, initial)),
            queue: model
                .queue
                .map(|queue| QueueState::new(queue, demand, model.timing.reading_interval, placed)),
            scorer: Scorer::new(model, demand),
            served_until: Seconds::ZERO,
            overloads,
            tally: Tally {
                peak: initial,
                ..Tally::default()
            },
            timeline: keeps_timeline.then(Timeline::default),
        };
        world.create_pods(initial, Seconds::ZERO);
        world.record(Seconds::ZERO);
        world
    }

    pub fn backlog(&self) -> Amount {
        self.queue
            .as_ref()
            .map_or(Amount::ZERO, QueueState::backlog)
    }

    /// Lets time pass up to and including `now`.
    #[inline(always)]
    pub fn advance(&mut self, now: Seconds) {
        while self.pods.next_ready() <= now {
            let time = self.pods.next_ready();
            self.serve_until(time);
            self.pods.mark_next_ready();
            self.record(time);
        }
        if self.queue.is_some() {
            self.serve_until(now);
        }
        if let Some(nodes) = &mut self.nodes {
            nodes.advance(now);
        }
    }

    /// Sets the replica count at `now`, the time last given to [`Self::advance`].
    #[inline]
    pub fn scale(&mut self, replicas: Replicas, now: Seconds) {
        let current = self.pods.total();
        if replicas == current {
            return;
        }
        self.tally_until(now);
        let (tally, direction) = (&mut self.tally, (replicas - current).0.signum());
        tally.events += 1;
        tally.reversals += i64::from(tally.last_direction == -direction);
        tally.last_direction = direction;
        tally.started += (replicas - current).max(Replicas::ZERO);
        tally.peak = tally.peak.max(replicas);
        if let Some(nodes) = &mut self.nodes {
            nodes.provide_for(replicas, now);
        }
        if replicas > current {
            self.create_pods(replicas, now);
        } else {
            self.serve_until(now);
            self.pods.remove(current - replicas, now);
        }
        self.record(now);
    }

    #[inline]
    fn create_pods(&mut self, up_to: Replicas, now: Seconds) {
        while self.pods.total() < up_to {
            let placed = self.pods.total();
            let (node_ready, last) = self
                .nodes
                .as_ref()
                .map_or((now, up_to), |nodes| nodes.room_after(placed));
            let start = node_ready.max(now) + self.model.pending;
            self.pods.add(Cohort {
                count: last.min(up_to) - placed,
                created: now,
                start,
                ready: start + self.model.startup,
            });
        }
    }

    fn serve_until(&mut self, time: Seconds) {
        let (from, ready) = (
            std::mem::replace(&mut self.served_until, time),
            self.pods.ready(),
        );
        if from < time {
            self.scorer.serve(from, time, ready, &mut self.overloads);
            if let Some(queue) = &mut self.queue {
                queue.serve(from, time, ready, &mut self.overloads);
            }
        }
    }

    #[inline]
    fn tally_until(&mut self, time: Seconds) {
        let length = time - std::mem::replace(&mut self.tally.last_change, time);
        self.tally.pod_seconds += length.as_f64() * self.pods.total().as_f64();
        if self.pods.total() == self.model.hpa.max_replicas {
            self.tally.at_max += length;
        }
    }

    #[inline]
    fn record(&mut self, time: Seconds) {
        if let Some(timeline) = &mut self.timeline {
            timeline.replicas.set(time, self.pods.total().0);
            timeline.ready.set(time, self.pods.ready().0);
        }
    }

    /// The timeline is empty unless it was asked for.
    pub fn finish(mut self) -> (Scores, Timeline) {
        self.advance(self.end);
        self.serve_until(self.end);
        self.tally_until(self.end);
        let (mut scores, mut timeline, tally) =
            (Scores::EMPTY, self.timeline.unwrap_or_default(), self.tally);
        scores.set(Score::PodHours, tally.pod_seconds / 3600.0);
        scores.set(Score::ScaleEvents, tally.events as f64);
        scores.set(Score::Reversals, tally.reversals as f64);
        scores.set(Score::PodsStarted, tally.started.as_f64());
        scores.set(Score::PeakReplicas, tally.peak.as_f64());
        scores.set(Score::SecondsAtMax, tally.at_max.as_f64());
        self.scorer.finish(&mut scores);
        if self.model.scores_overload() {
            let overload = to_millisecond(self.overloads.total);
            scores.set(Score::OverloadSeconds, overload);
            scores.set(Score::OverloadShare, overload / self.end.as_f64().max(1.0));
            scores.set(
                Score::LongestOverloadSeconds,
                to_millisecond(self.overloads.longest),
            );
        }
        if let Some(queue) = self.queue {
            queue.finish(&mut scores);
        }
        if let Some(nodes) = self.nodes {
            scores.set(Score::PeakNodes, nodes.curve.peak() as f64);
            scores.set(Score::NodeHours, nodes.curve.hours(self.end));
            timeline.nodes = nodes.curve;
        }
        timeline.overloads = self.overloads.kept.unwrap_or_default();
        (scores, timeline)
    }
}

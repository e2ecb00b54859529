//! The Ready pods at work: the load and the queue that they serve, and the scores of that.

use super::queue::{PodChange, QueueState, to_millisecond};
use crate::base::units::{Replicas, Seconds};
use crate::sim::demand::Demand;
use crate::sim::pods::{Pods, Turnover};
use crate::sim::scoring::imbalance::Imbalance;
use crate::sim::scoring::periods::Periods;
use crate::sim::scoring::reserve::ReserveScorer;
use crate::sim::scoring::scorer::Scorer;
use crate::sim::scoring::scores::{Score, Scores};
use crate::sim::workload::Workload;

/// It only has to catch up with the run when the Ready pods change. Its queue also does when it is read.
pub struct Service<'a> {
    workload: &'a Workload,
    scorer: Scorer<'a>,
    reserves: Vec<ReserveScorer<'a>>,
    pub queue: Option<QueueState<'a>>,
    served_until: Seconds,
    /// The Ready pods since their last change, and how unevenly they share the load.
    ready: Replicas,
    imbalance: Option<Imbalance>,
    overloads: Periods,
}

impl<'a> Service<'a> {
    pub fn new(workload: &'a Workload, demand: &'a Demand, ready: Replicas) -> Self {
        let queue = workload.queue;
        Self {
            workload,
            scorer: Scorer::new(&workload.capacities, workload.throttle, demand),
            reserves: ReserveScorer::all(workload, demand),
            queue: queue.map(|queue| QueueState::new(queue, workload, demand, ready)),
            served_until: Seconds::ZERO,
            ready,
            imbalance: None,
            overloads: Periods::default(),
        }
    }

    pub fn keep_overloads(&mut self) {
        self.overloads.kept = Some(Vec::new());
    }

    /// The Ready pods have changed at `now`.
    #[inline]
    pub fn note_change(&mut self, now: Seconds, pods: &Pods, turnover: Turnover) {
        let queue = self.queue.as_mut();
        let change = PodChange {
            ready: pods.ready(),
            turnover,
            is_rollout: queue.is_some_and(|queue| queue.note_revisions(pods)),
        };
        self.change_pods(now, change);
        if let Some(half_life) = self.workload.lifecycle.load_half_life {
            self.imbalance = Imbalance::new(half_life, pods, now);
        }
    }

    /// The same, for pods that share the load evenly.
    #[inline]
    pub fn change_pods(&mut self, now: Seconds, change: PodChange) {
        self.serve_until(now);
        self.ready = change.ready;
        if let Some(queue) = &mut self.queue {
            queue.note_change(change, &mut self.overloads);
        }
    }

    /// Brings the queue up to `time`, if there is one.
    #[inline(always)]
    pub fn queue_at(&mut self, time: Seconds) -> Option<&mut QueueState<'a>> {
        let queue = self.queue.as_mut()?;
        queue.serve_until(time, &mut self.overloads);
        Some(queue)
    }

    pub fn serve_until(&mut self, time: Seconds) {
        let from = std::mem::replace(&mut self.served_until, time);
        let mut even_from = from;
        if let Some(imbalance) = &self.imbalance {
            even_from = imbalance.ends().clamp(from, time);
            self.scorer
                .serve_unevenly(from, even_from, imbalance, &mut self.overloads);
        }
        if even_from < time {
            self.scorer
                .serve(even_from, time, self.ready, &mut self.overloads);
        }
        if from < time {
            for reserve in &mut self.reserves {
                reserve.serve(from, time, self.ready);
            }
        }
        self.queue_at(time);
    }

    /// Scores only `from..to`, during which `ready` pods share the load evenly.
    pub fn serve_between(&mut self, from: Seconds, to: Seconds, ready: Replicas) {
        self.served_until = from;
        self.ready = ready;
        self.serve_until(to);
    }

    /// Whether that would add to any score.
    #[inline(always)]
    pub fn falls_short(&self, from: Seconds, to: Seconds, ready: Replicas) -> bool {
        let mut reserves = self.reserves.iter();
        self.scorer.falls_short(from, to, ready)
            || reserves.any(|reserve| reserve.falls_short(from, to, ready))
    }

    /// Returns the overloads, if they were kept.
    pub fn finish(mut self, end: Seconds, scores: &mut Scores) -> Vec<(f64, f64)> {
        self.serve_until(end);
        self.scorer.finish(scores);
        for reserve in &self.reserves {
            reserve.finish(end, scores);
        }
        if self.workload.scores_overload() {
            let overload = to_millisecond(self.overloads.total);
            let longest = to_millisecond(self.overloads.longest);
            scores.set(Score::OverloadSeconds, overload);
            scores.set(Score::OverloadShare, overload / end.as_f64().max(1.0));
            scores.set(Score::LongestOverloadSeconds, longest);
        }
        if let Some(queue) = self.queue {
            queue.finish(scores);
        }
        self.overloads.kept.unwrap_or_default()
    }
}

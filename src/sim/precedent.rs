//! Finished runs, which serve others that differ only in bounds and rate policies.
//!
//! Those rules act only at a push: a reconcile at which the windows let a change through to them. Two runs that are in
//! the same state therefore stay the same for as long as they answer every push alike.

use std::sync::Arc;

use super::engine::Engine;
use super::model::Model;
use super::scores::{Score, Scores};
use crate::autoscaler::hpa::{Directions, Hpa, Recommendation, State};
use crate::base::units::{Replicas, Seconds};

/// Bounds on a log's memory. A run past them is still right; it is only not reused.
const MAX_PUSHES: usize = 50_000;
const MAX_RECOMMENDATIONS: usize = 150_000;

pub struct Precedent {
    pub hpa: Hpa,
    log: Arc<Log>,
    initial: Replicas,
    lowest: Replicas,
    pub scores: Scores,
}

#[derive(Default)]
pub struct Log {
    pushes: Vec<Push>,
    /// The controller's history after each push, one after another.
    recommendations: Vec<Recommendation>,
    pub is_cut_short: bool,
}

#[derive(Clone, Copy)]
struct Push {
    now: Seconds,
    spell: usize,
    current: Replicas,
    wanted: Replicas,
    desired: Replicas,
    /// Then the count alone says what the pods were like.
    was_settled: bool,
    /// Where in the log's recommendations its two windows begin, and where they end.
    history: [u32; 3],
}

/// A log that a run in progress keeps an eye on.
pub struct Guide<'a> {
    log: &'a Log,
    /// Its first push that is not in the past.
    next: usize,
}

impl Precedent {
    pub fn new(model: &Model, log: Log, scores: Scores) -> Self {
        let lowest = log
            .pushes
            .iter()
            .map(|push| push.desired)
            .fold(model.initial_replicas, Replicas::min);
        Self {
            hpa: model.hpa.clone(),
            log: Arc::new(log),
            initial: model.initial_replicas,
            lowest,
            scores,
        }
    }

    /// The same run, for an HPA that is known to give it.
    pub fn under(&self, hpa: &Hpa) -> Self {
        Self {
            hpa: hpa.clone(),
            log: Arc::clone(&self.log),
            ..*self
        }
    }

    /// Its log, emptied, if nothing else shares it. Reusing the memory saves its page faults.
    pub fn into_spare_log(self) -> Option<Log> {
        let mut log = Arc::into_inner(self.log)?;
        log.pushes.clear();
        log.recommendations.clear();
        Some(log)
    }

    /// Pushes against a bound are skipped without a trace, so the log is whole only for bounds at least as tight.
    pub fn can_guide(&self, hpa: &Hpa) -> bool {
        let never_at_max = self.scores.of(Score::PeakReplicas)
            < hpa.max_replicas.min(self.hpa.max_replicas).as_f64();
        self.hpa.min_replicas <= hpa.min_replicas
            && (hpa.max_replicas == self.hpa.max_replicas || never_at_max)
    }

    /// Whether this model's start and bounds would have changed nothing. A start outside the bounds is no push.
    pub fn holds_within(&self, model: &Model) -> bool {
        let hpa = &model.hpa;
        self.can_guide(hpa)
            && hpa.min_replicas <= self.lowest
            && model.initial_replicas == self.initial
            && self.initial <= hpa.max_replicas
    }

    pub fn holds_under_policies(&self, hpa: &Hpa) -> bool {
        let mut state = State::default();
        self.log
            .pushes
            .iter()
            .all(|push| state.repeats(hpa, push.current, push.wanted, push.desired, push.now))
    }

    pub fn guide(&self) -> Guide<'_> {
        Guide {
            log: &self.log,
            next: 0,
        }
    }
}

impl Log {
    /// Notes a push that the engine has decided, and not yet acted on.
    #[inline]
    pub fn note(&mut self, engine: &Engine<'_>, wanted: Replicas, desired: Replicas) {
        self.is_cut_short |=
            self.pushes.len() >= MAX_PUSHES || self.recommendations.len() >= MAX_RECOMMENDATIONS;
        if self.is_cut_short {
            return;
        }
        let (pods, mut history) = (&engine.world.pods, [self.recommendations.len() as u32; 3]);
        let windows = engine.controller.history.windows();
        for (end, window) in history[1..].iter_mut().zip([windows.up, windows.down]) {
            window
                .iter()
                .for_each(|&own| self.recommendations.push(own));
            *end = self.recommendations.len() as u32;
        }
        self.pushes.push(Push {
            now: engine.now,
            spell: engine.spell,
            current: pods.total(),
            wanted,
            desired,
            was_settled: pods.are_settled(),
            history,
        });
    }

    fn history(&self, push: &Push) -> Directions<&[Recommendation]> {
        let [start, middle, end] = push.history.map(|index| index as usize);
        Directions {
            up: &self.recommendations[start..middle],
            down: &self.recommendations[middle..end],
        }
    }

    /// Call once the engine has acted on the last push of this log. If a guide was then in the same state, takes the
    /// engine through as many of its pushes as come out the same, with no reconcile in between.
    #[inline]
    pub fn follow(&mut self, guides: &mut [Guide<'_>], engine: &mut Engine<'_>) {
        for guide in guides {
            let Some(own) = self
                .pushes
                .last()
                .filter(|own| own.was_settled && !self.is_cut_short)
            else {
                return;
            };
            let log = guide.log;
            guide.next += log.pushes[guide.next..]
                .iter()
                .take_while(|push| push.now < own.now)
                .count();
            let is_same = |other: &&Push| {
                (other.now, other.current, other.desired, other.was_settled)
                    == (own.now, own.current, own.desired, true)
                    && log.history(other) == self.history(own)
            };
            let Some([_, ahead @ ..]) = log
                .pushes
                .get(guide.next..)
                .filter(|rest| rest.first().filter(is_same).is_some())
            else {
                continue;
            };
            let repeated = ahead
                .iter()
                .take_while(|push| engine.repeat(push.now, push.spell, push.wanted, push.desired))
                .count();
            if let followed @ ([first, .., last] | [first @ last]) = &ahead[..repeated] {
                engine.controller.history.restore(log.history(last));
                let start = self.recommendations.len() as u32;
                self.recommendations.extend(
                    &log.recommendations[first.history[0] as usize..last.history[2] as usize],
                );
                self.pushes.extend(followed.iter().map(|push| Push {
                    history: push.history.map(|at| at - first.history[0] + start),
                    ..*push
                }));
                guide.next += repeated;
            }
        }
    }
}

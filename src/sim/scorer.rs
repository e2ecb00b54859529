//! Demand against the capacity of the Ready pods, integrated over the trace at its full resolution.

use super::demand::{Demand, Signal};
use super::model::{Capacity, Model};
use super::scores::{Score, Scores};
use super::timeline::Stretches;
use crate::base::units::{Amount, Replicas, Seconds};

pub struct Scorer<'a> {
    model: &'a Model,
    demand: &'a Demand,
    calm: Vec<Calm<'a>>,
    /// For each capacity, the integral of demand beyond it.
    excess: Vec<i128>,
    throttled: Seconds,
}

/// A signal that can be overloaded or throttled, and the most that one pod takes with neither.
struct Calm<'a> {
    values: &'a [Amount],
    peaks: &'a [Amount],
    per_pod: Amount,
}

impl<'a> Scorer<'a> {
    pub fn new(model: &'a Model, demand: &'a Demand) -> Self {
        let mut least: Vec<Capacity> = model
            .capacities
            .iter()
            .chain(&model.throttle)
            .copied()
            .collect();
        least.sort_by_key(|capacity| (capacity.signal, capacity.per_pod));
        least.dedup_by_key(|capacity| capacity.signal);
        let calm = |own: &Capacity| {
            let signal = &demand.signals[own.signal];
            Calm {
                values: &signal.values,
                peaks: signal.peaks(),
                per_pod: own.per_pod,
            }
        };
        let calm = least.iter().map(calm).collect();
        Self {
            model,
            demand,
            calm,
            excess: vec![0; model.capacities.len()],
            throttled: Seconds::ZERO,
        }
    }

    /// Scores `from..to`, during which `ready` pods serve.
    #[inline]
    pub fn serve(
        &mut self,
        from: Seconds,
        to: Seconds,
        ready: Replicas,
        overloads: &mut Stretches,
    ) {
        let samples = self.demand.index_at(from)..self.demand.index_at(to - Seconds(1)) + 1;
        let blocks = samples.start / Signal::BLOCK..samples.end.div_ceil(Signal::BLOCK);
        // Nearly all of a run is calm, which the peaks of the blocks that it touches mostly show.
        let exceeds = |values: &[Amount], capacity: Amount| {
            values
                .iter()
                .fold(0, |signs, &value| signs | (capacity - value).0)
                < 0
        };
        let is_in_doubt =
            |calm: &Calm<'_>| exceeds(&calm.peaks[blocks.clone()], calm.per_pod.times(ready));
        if !self.calm.iter().any(is_in_doubt) {
            return;
        }
        for block in blocks {
            let part = samples.start.max(block * Signal::BLOCK)
                ..samples.end.min((block + 1) * Signal::BLOCK);
            let has_excess = |calm: &Calm<'_>| {
                let capacity = calm.per_pod.times(ready);
                calm.peaks[block] > capacity && exceeds(&calm.values[part.clone()], capacity)
            };
            if self.calm.iter().any(has_excess) {
                let times = &self.demand.times;
                self.serve_each_sample(
                    times[part.start].max(from),
                    times[part.end].min(to),
                    ready,
                    overloads,
                );
            }
        }
    }

    fn serve_each_sample(
        &mut self,
        from: Seconds,
        to: Seconds,
        ready: Replicas,
        overloads: &mut Stretches,
    ) {
        for (index, from, to) in self.demand.pieces(from, to) {
            let excess = |own: &Capacity| {
                self.demand.signals[own.signal].values[index] - own.per_pod.times(ready)
            };
            let mut is_overloaded = false;
            for (capacity, integral) in self.model.capacities.iter().zip(&mut self.excess) {
                if excess(capacity) > Amount::ZERO {
                    *integral += i128::from(excess(capacity).0) * i128::from((to - from).0);
                    is_overloaded = true;
                }
            }
            if is_overloaded {
                overloads.add(from.as_f64(), to.as_f64());
            }
            if ready > Replicas::ZERO
                && self
                    .model
                    .throttle
                    .is_some_and(|limit| excess(&limit) > Amount::ZERO)
            {
                self.throttled += to - from;
            }
        }
    }

    pub fn finish(&self, scores: &mut Scores) {
        scores.set(Score::ThrottledSeconds, self.throttled.as_f64());
        let shares = self
            .model
            .capacities
            .iter()
            .zip(&self.excess)
            .map(|(capacity, &excess)| {
                if excess == 0 {
                    0.0
                } else {
                    excess as f64 / self.demand.integral(capacity.signal)
                }
            });
        if let Some(worst) = shares.reduce(f64::max) {
            scores.set(Score::UnservedShare, worst);
        }
    }
}

//! Demand against the capacity of the Ready pods, integrated over the trace at its full resolution.

use super::course::Stretches;
use super::demand::Demand;
use super::model::{Capacity, Model};
use super::scores::{Score, Scores};
use crate::base::units::{Amount, Replicas, Seconds};

pub struct Scorer<'a> {
    model: &'a Model,
    demand: &'a Demand,
    /// For each signal that can be overloaded or throttled, the most that one pod takes with neither.
    calm: Vec<(&'a [Amount], Amount)>,
    /// For each capacity, the integral of demand beyond it.
    excess: Vec<i128>,
    throttled: Seconds,
}

impl<'a> Scorer<'a> {
    pub fn new(model: &'a Model, demand: &'a Demand) -> Self {
        let mut least: Vec<Capacity> = model.capacities.iter().chain(&model.throttle).copied().collect();
        least.sort_by_key(|capacity| (capacity.signal, capacity.per_pod));
        least.dedup_by_key(|capacity| capacity.signal);
        let calm = least.iter().map(|own| (&demand.signals[own.signal].values[..], own.per_pod)).collect();
        Self { model, demand, calm, excess: vec![0; model.capacities.len()], throttled: Seconds::ZERO }
    }

    /// Scores `from..to`, during which `ready` pods serve.
    #[inline]
    pub fn serve(&mut self, from: Seconds, to: Seconds, ready: Replicas, overloads: &mut Stretches) {
        // Nearly all of a run is calm, and a block of it can be passed without a branch for each sample.
        const BLOCK: usize = 32;
        let (mut first, last) = (self.demand.index_at(from), self.demand.index_at(to - Seconds(1)));
        while first <= last {
            let block = first..(first + BLOCK).min(last + 1);
            let has_excess = self.calm.iter().any(|&(values, per_pod)| {
                let capacity = per_pod.times(ready);
                values[block.clone()].iter().fold(0, |signs, &value| signs | (capacity - value).0) < 0
            });
            if has_excess {
                let times = &self.demand.times;
                self.serve_each_sample(times[block.start].max(from), times[block.end].min(to), ready, overloads);
            }
            first = block.end;
        }
    }

    fn serve_each_sample(&mut self, from: Seconds, to: Seconds, ready: Replicas, overloads: &mut Stretches) {
        for (index, from, to) in self.demand.pieces(from, to) {
            let excess = |own: &Capacity| self.demand.signals[own.signal].values[index] - own.per_pod.times(ready);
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
            if ready > Replicas::ZERO && self.model.throttle.is_some_and(|limit| excess(&limit) > Amount::ZERO) {
                self.throttled += to - from;
            }
        }
    }

    pub fn finish(&self, scores: &mut Scores) {
        scores.set(Score::ThrottledSeconds, self.throttled.as_f64());
        let shares = self.model.capacities.iter().zip(&self.excess).map(|(capacity, &excess)| {
            if excess == 0 { 0.0 } else { excess as f64 / self.demand.integral(capacity.signal) }
        });
        if let Some(worst) = shares.reduce(f64::max) {
            scores.set(Score::UnservedShare, worst);
        }
    }
}

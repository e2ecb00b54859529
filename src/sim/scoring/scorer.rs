//! Demand against the capacity of the Ready pods, integrated over the trace at its full resolution.

use std::ops::Range;

use super::imbalance::Imbalance;
use super::periods::Periods;
use super::scores::{Score, Scores};
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::capacity::Capacity;
use crate::sim::demand::{Demand, Signal, first_above};
use crate::sim::serving::queue::to_millisecond;

pub struct Scorer<'a> {
    capacities: &'a [Capacity],
    throttle: Option<Capacity>,
    demand: &'a Demand,
    thresholds: Vec<Threshold<'a>>,
    /// For each capacity, the integral of demand beyond it.
    excess: Vec<i128>,
    /// The same while the load was uneven, which does not come in whole numbers.
    uneven_excess: Vec<f64>,
    throttled: f64,
}

/// A signal that can be overloaded or throttled, and the most that one pod takes with neither.
struct Threshold<'a> {
    values: &'a [Amount],
    peaks: &'a [Amount],
    per_pod: Amount,
}

impl Threshold<'_> {
    /// The first of these samples that is more than `ready` pods take.
    #[inline(always)]
    fn first_above(&self, samples: Range<usize>, ready: Replicas) -> Option<usize> {
        first_above(self.values, self.peaks, samples, self.per_pod.times(ready))
    }
}

impl<'a> Scorer<'a> {
    pub fn new(capacities: &'a [Capacity], throttle: Option<Capacity>, demand: &'a Demand) -> Self {
        let mut lowest = capacities.to_vec();
        lowest.extend(throttle);
        lowest.sort_by_key(|capacity| (capacity.signal, capacity.per_pod));
        lowest.dedup_by_key(|capacity| capacity.signal);
        let threshold = |capacity: &Capacity| {
            let signal = &demand.signals[capacity.signal];
            Threshold {
                values: &signal.values,
                peaks: signal.peaks(),
                per_pod: capacity.per_pod,
            }
        };
        Self {
            capacities,
            throttle,
            demand,
            thresholds: lowest.iter().map(threshold).collect(),
            excess: vec![0; capacities.len()],
            uneven_excess: Vec::new(),
            throttled: 0.0,
        }
    }

    /// Scores `from..to`, during which `ready` pods serve.
    #[inline(always)]
    pub fn score(&mut self, from: Seconds, to: Seconds, ready: Replicas, overloads: &mut Periods) {
        let mut start = self.demand.index_at(from);
        let end = self.demand.index_at(to - Seconds(1)) + 1;
        while start < end {
            // A block at a time is scored in full, from the first sample in it that is above a threshold.
            let Some(above) = self.first_above(start..end, ready) else {
                return;
            };
            start = end.min((above + 1).next_multiple_of(Signal::BLOCK));
            let times = &self.demand.times;
            self.score_each_sample(
                times[above].max(from),
                times[start].min(to),
                ready,
                overloads,
            );
        }
    }

    /// Whether [`Self::score`] would find anything to score.
    #[inline(always)]
    pub fn falls_short(&self, from: Seconds, to: Seconds, ready: Replicas) -> bool {
        let samples = self.demand.index_at(from)..self.demand.index_at(to - Seconds(1)) + 1;
        self.first_above(samples, ready).is_some()
    }

    #[inline(always)]
    fn first_above(&self, mut samples: Range<usize>, ready: Replicas) -> Option<usize> {
        if let [only] = &self.thresholds[..] {
            return only.first_above(samples, ready);
        }
        // With several, each block is asked of them all, so that none is scanned to its end again and again.
        while !samples.is_empty() {
            let end = samples
                .end
                .min((samples.start + 1).next_multiple_of(Signal::BLOCK));
            let thresholds = self.thresholds.iter();
            let above =
                thresholds.filter_map(|threshold| threshold.first_above(samples.start..end, ready));
            if let Some(first) = above.min() {
                return Some(first);
            }
            samples.start = end;
        }
        None
    }

    #[inline(never)]
    fn score_each_sample(
        &mut self,
        from: Seconds,
        to: Seconds,
        ready: Replicas,
        overloads: &mut Periods,
    ) {
        for (sample, from, to) in self.demand.pieces(from, to) {
            let excess_over = |capacity: &Capacity| {
                self.demand.signals[capacity.signal].values[sample] - capacity.per_pod.times(ready)
            };
            let mut is_overloaded = false;
            for (capacity, integral) in self.capacities.iter().zip(&mut self.excess) {
                let excess = excess_over(capacity);
                if excess > Amount::ZERO {
                    *integral += i128::from(excess.0) * i128::from((to - from).0);
                    is_overloaded = true;
                }
            }
            if is_overloaded {
                overloads.add(from.as_f64(), to.as_f64());
            }
            if let Some(limit) = &self.throttle
                && ready > Replicas::ZERO
                && excess_over(limit) > Amount::ZERO
            {
                self.throttled += (to - from).as_f64();
            }
        }
    }

    /// Scores `from..to`, during which some pods have more of the load than others. There is overload
    /// while the busiest of them are over their capacity.
    pub fn score_uneven(
        &mut self,
        from: Seconds,
        to: Seconds,
        imbalance: &Imbalance,
        overloads: &mut Periods,
    ) {
        let capacities = self.capacities;
        self.uneven_excess.resize(capacities.len(), 0.0);
        for (sample, from, to) in self.demand.pieces(from, to) {
            let load = |capacity: &Capacity| self.demand.signals[capacity.signal].values[sample];
            let from = from.as_f64();
            let to = to.as_f64();
            let exceeded_until = |capacity: &Capacity| {
                imbalance.busiest_exceed_until(load(capacity), capacity.per_pod, from, to)
            };
            let mut overloaded_until = from;
            for (capacity, integral) in capacities.iter().zip(&mut self.uneven_excess) {
                overloaded_until = overloaded_until.max(exceeded_until(capacity));
                *integral += imbalance.unserved(load(capacity), capacity.per_pod, from, to);
            }
            if overloaded_until > from {
                overloads.add(from, overloaded_until);
            }
            if let Some(limit) = &self.throttle {
                self.throttled += exceeded_until(limit) - from;
            }
        }
    }

    pub fn finish(&self, scores: &mut Scores) {
        scores.set(Score::ThrottledSeconds, to_millisecond(self.throttled));
        if self.excess.is_empty() {
            return;
        }
        let mut worst_share = 0.0_f64;
        for (index, capacity) in self.capacities.iter().enumerate() {
            let uneven_excess = self.uneven_excess.get(index).unwrap_or(&0.0);
            let excess = self.excess[index] as f64 + uneven_excess;
            if excess > 0.0 {
                let share = excess / self.demand.integral(capacity.signal);
                worst_share = worst_share.max(share);
            }
        }
        scores.set(Score::UnservedShare, worst_share);
    }
}

//! The trace as the controller sees it, worked out once for all runs that share a timing.

use super::demand::Demand;
use super::model::{Input, Timing};
use crate::base::units::{Amount, Seconds};

/// Spells whose extremes are kept together.
pub const BLOCK: usize = 16;

/// The reconciles, in spells during which every input reads the same.
#[derive(Debug, Default)]
pub struct Readings {
    /// The time of each spell's last reconcile.
    pub lasts: Vec<Seconds>,
    /// Each spell's inputs, one spell after another.
    pub values: Vec<Amount>,
    /// With one input: its lowest and highest value in each whole block.
    pub extremes: Vec<(i64, i64)>,
    width: usize,
}

impl Readings {
    pub fn new(demand: &Demand, inputs: &[Input], timing: &Timing) -> Self {
        let mut readings = Self { width: inputs.len(), ..Self::default() };
        let after_end = timing.reconcile_from(demand.end() + Seconds(1));
        let any_averaged = inputs.iter().any(|input| input.is_averaged);
        let mut now = timing.phase;
        while now < after_end {
            let taken = timing.reading_time(now);
            let sample = demand.index_at(taken);
            let start = readings.values.len();
            readings.values.extend(inputs.iter().map(|input| match input.signal {
                None => Amount::ZERO,
                Some(signal) if input.is_averaged && taken > Seconds::ZERO => {
                    demand.mean(signal, taken - timing.reading_interval, taken)
                }
                Some(signal) => demand.signals[signal].values[sample],
            }));
            let next_change =
                if any_averaged { Some(taken + Seconds(1)) } else { demand.times.get(sample + 1).copied() };
            now = next_change.map_or(after_end, |change| timing.first_to_see(change).min(after_end));
            let (earlier, new) = readings.values.split_at(start);
            if !readings.lasts.is_empty() && earlier[start - inputs.len()..].iter().eq(new) {
                readings.values.truncate(start);
                readings.lasts.pop();
            }
            readings.lasts.push(now - timing.sync_period);
        }
        if inputs.len() == 1 {
            let extremes = |block: &[Amount]| {
                block.iter().fold((i64::MAX, 0), |(low, high), own| (own.0.min(low), own.0.max(high)))
            };
            readings.extremes = readings.values.chunks_exact(BLOCK).map(extremes).collect();
        }
        readings
    }

    #[inline]
    pub fn spell(&self, index: usize) -> &[Amount] {
        &self.values[index * self.width..][..self.width]
    }
}

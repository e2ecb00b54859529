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
        let after_end = timing.reconcile_from(demand.end() + Seconds(1));
        let mut readings = Self::in_step(demand, inputs, timing, after_end)
            .unwrap_or_else(|| Self::one_by_one(demand, inputs, timing, after_end));
        if inputs.len() == 1 {
            let extremes = |block: &[Amount]| {
                block.iter().fold((i64::MAX, 0), |(low, high), own| {
                    (own.0.min(low), own.0.max(high))
                })
            };
            readings.extremes = readings.values.chunks_exact(BLOCK).map(extremes).collect();
        }
        readings
    }

    /// The usual export has a step that readings and reconciles divide. Each sample is then one spell.
    fn in_step(
        demand: &Demand,
        inputs: &[Input],
        timing: &Timing,
        after_end: Seconds,
    ) -> Option<Self> {
        let (
            &[
                Input {
                    signal: Some(signal),
                    is_averaged: false,
                    ..
                },
            ],
            step,
        ) = (inputs, demand.step.0)
        else {
            return None;
        };
        let second = timing.first_to_see(demand.step);
        if !demand.is_regular
            || step % timing.reading_interval.0 != 0
            || step % timing.sync_period.0 != 0
            || second == timing.phase
        {
            return None;
        }
        let count = ((after_end - second).0.max(0) as u64).div_ceil(step as u64) as usize + 1;
        let lasts = (0..count as i64)
            .map(|spell| (second + Seconds(spell * step)).min(after_end) - timing.sync_period);
        Some(Self {
            lasts: lasts.collect(),
            values: demand.signals[signal].values[..count].to_vec(),
            extremes: Vec::new(),
            width: 1,
        })
    }

    fn one_by_one(demand: &Demand, inputs: &[Input], timing: &Timing, after_end: Seconds) -> Self {
        let mut readings = Self {
            width: inputs.len(),
            ..Self::default()
        };
        let any_averaged = inputs.iter().any(|input| input.is_averaged);
        let (mut now, mut sample) = (timing.phase, 0);
        while now < after_end {
            let taken = timing.reading_time(now);
            sample += demand.times[sample + 1..]
                .iter()
                .take_while(|&&time| time <= taken)
                .count();
            let start = readings.values.len();
            for input in inputs {
                readings.values.push(match input.signal {
                    None => Amount::ZERO,
                    Some(signal) if input.is_averaged && taken > Seconds::ZERO => {
                        demand.mean(signal, taken - timing.reading_interval, taken)
                    }
                    Some(signal) => demand.signals[signal].values[sample],
                });
            }
            let next_change = if any_averaged {
                Some(taken + Seconds(1))
            } else {
                demand.times.get(sample + 1).copied()
            };
            now = next_change.map_or(after_end, |change| {
                timing.first_to_see(change).min(after_end)
            });
            let (earlier, new) = readings.values.split_at(start);
            if !readings.lasts.is_empty() && earlier[start - inputs.len()..].iter().eq(new) {
                readings.values.truncate(start);
                readings.lasts.pop();
            }
            readings.lasts.push(now - timing.sync_period);
        }
        readings
    }

    #[inline]
    pub fn spell(&self, index: usize) -> &[Amount] {
        &self.values[index * self.width..][..self.width]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::units::Unit;
    use crate::sim::Signal;

    #[test]
    fn the_shortcut_gives_the_same_spells() {
        let (inputs, mut taken) = (
            [Input {
                signal: Some(0),
                is_averaged: false,
                live: None,
            }],
            0,
        );
        for case in 0..4 * 5 * 6 * 3 {
            let pick =
                |values: &[i64], stride: usize| Seconds(values[case / stride % values.len()]);
            let (reading_interval, reading_delay, phase) = (
                pick(&[10, 15, 45, 60], 1),
                pick(&[0, 7, 15, 100, 900], 4),
                pick(&[0, 4, 14, 50, 60, 61], 20),
            );
            let timing = Timing {
                sync_period: Seconds(15),
                phase,
                reading_interval,
                reading_delay,
            };
            let samples = 0..pick(&[3, 4, 9], 120).0;
            let signal = Signal::new(
                "cpu",
                Unit::Millicores,
                samples.clone().map(Amount).collect(),
            );
            let demand = Demand::new(
                samples.map(|sample| Seconds(60 * sample)).collect(),
                vec![signal],
                None,
            );
            let after_end = timing.reconcile_from(demand.end() + Seconds(1));
            if let Some(quick) = Readings::in_step(&demand, &inputs, &timing, after_end) {
                let plain = Readings::one_by_one(&demand, &inputs, &timing, after_end);
                assert_eq!(
                    (quick.lasts, quick.values),
                    (plain.lasts, plain.values),
                    "{timing:?}"
                );
                taken += 1;
            }
        }
        assert!(taken > 200);
    }
}

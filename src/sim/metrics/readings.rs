//! The trace as an autoscaler sees it, worked out once for all runs that share a timing.

use super::gauge::{Input, Live};
use super::timing::Timing;
use crate::base::units::{Amount, Seconds};
use crate::sim::demand::Demand;
use crate::sim::workload::Workload;
use crate::sim::world::World;

/// The reconciles, in segments during which the traced part of every input reads the same.
#[derive(Debug, Default)]
pub struct Readings {
    /// The time of each segment's last reconcile.
    pub segment_ends: Vec<Seconds>,
    /// Each segment's inputs, one segment after another.
    pub values: Vec<Amount>,
    /// Each input's lowest and highest value, for one whole block of segments after another.
    pub extremes: Vec<(i64, i64)>,
    input_count: usize,
}

/// One run's position in the readings.
pub struct ReadingCursor<'a> {
    pub readings: &'a Readings,
    pub segment: usize,
    has_live_inputs: bool,
    /// The inputs, if the run itself shows in this reading.
    live_inputs: Option<Vec<Amount>>,
}

impl Readings {
    /// The segments whose extremes are kept together.
    pub const BLOCK: usize = 16;

    pub fn new(workload: &Workload, demand: &Demand) -> Self {
        let Workload { inputs, timing, .. } = workload;
        let after_end = timing.reconcile_from(demand.end() + Seconds(1));
        let mut readings = Self::one_for_each_sample(demand, inputs, timing, after_end)
            .unwrap_or_else(|| Self::one_by_one(demand, inputs, timing, after_end));
        readings.find_extremes();
        readings
    }

    /// These readings with the values that the autoscaler works out itself, if it can tell them
    /// before the run. `supply` sets them for a reconcile, and returns the first time at which they
    /// can differ, or None to give up.
    pub fn with_supplied(
        &self,
        workload: &Workload,
        mut supply: impl FnMut(Seconds, &mut Vec<Amount>) -> Option<Seconds>,
    ) -> Option<Self> {
        let timing = &workload.timing;
        let mut readings = Self {
            input_count: self.input_count,
            ..Self::default()
        };
        let mut supplied = Vec::new();
        let mut next_supply = timing.phase;
        let mut now = timing.phase;
        for (segment, &traced_end) in self.segment_ends.iter().enumerate() {
            while now <= traced_end {
                if now == next_supply {
                    next_supply = timing.reconcile_from(supply(now, &mut supplied)?);
                }
                for (input, &traced) in workload.inputs.iter().zip(self.segment(segment)) {
                    readings.values.push(match input.live {
                        Some(Live::Supplied(index)) => (traced + supplied[index]).min(Amount::MAX),
                        _ => traced,
                    });
                }
                now = next_supply.min(traced_end + timing.sync_period);
                readings.close_segment(now - timing.sync_period);
            }
        }
        readings.find_extremes();
        Some(readings)
    }

    fn find_extremes(&mut self) {
        let count = self.input_count;
        if count == 1 {
            // Without a stride the loop is vectorised.
            let blocks = self.values.chunks_exact(Self::BLOCK);
            self.extremes = blocks.map(|block| extremes_of(block.iter())).collect();
        } else if count > 1 {
            for block in self.values.chunks_exact(Self::BLOCK * count) {
                for input in 0..count {
                    let values = block[input..].iter().step_by(count);
                    self.extremes.push(extremes_of(values));
                }
            }
        }
    }

    /// The usual export has a step that readings and reconciles divide. Each sample is then one
    /// segment.
    fn one_for_each_sample(
        demand: &Demand,
        inputs: &[Input],
        timing: &Timing,
        after_end: Seconds,
    ) -> Option<Self> {
        let [input] = inputs else { return None };
        let signal = input.signal?;
        let step = demand.step.0;
        let is_in_step = demand.is_regular
            && step % timing.reading_interval.0 == 0
            && step % timing.sync_period.0 == 0;
        let second_start = timing.first_to_see(demand.step);
        if input.is_averaged || !is_in_step || second_start == timing.phase {
            return None;
        }
        let after_first = (after_end - second_start).0.max(0) as u64;
        let count = after_first.div_ceil(step as u64) as usize + 1;
        let end_of = |segment: i64| {
            let next_start = second_start + Seconds(segment * step);
            next_start.min(after_end) - timing.sync_period
        };
        Some(Self {
            segment_ends: (0..count as i64).map(end_of).collect(),
            values: demand.signals[signal].values[..count].to_vec(),
            extremes: Vec::new(),
            input_count: 1,
        })
    }

    fn one_by_one(demand: &Demand, inputs: &[Input], timing: &Timing, after_end: Seconds) -> Self {
        let mut readings = Self {
            input_count: inputs.len(),
            ..Self::default()
        };
        let any_averaged = inputs.iter().any(|input| input.is_averaged);
        let mut now = timing.phase;
        let mut sample = 0;
        while now < after_end {
            let taken = timing.reading_time(now);
            let later_times = demand.times[sample + 1..].iter();
            sample += later_times.take_while(|&&time| time <= taken).count();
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
            now = match next_change {
                Some(change) => timing.first_to_see(change).min(after_end),
                None => after_end,
            };
            readings.close_segment(now - timing.sync_period);
        }
        readings
    }

    /// Ends the segment whose values were just added, or joins it to an equal one before it.
    fn close_segment(&mut self, end: Seconds) {
        let index = self.segment_ends.len();
        if index > 0 && self.segment(index - 1).iter().eq(self.segment(index)) {
            self.values.truncate(index * self.input_count);
            self.segment_ends.pop();
        }
        self.segment_ends.push(end);
    }

    /// The inputs during one segment.
    #[inline]
    pub fn segment(&self, index: usize) -> &[Amount] {
        &self.values[index * self.input_count..][..self.input_count]
    }
}

fn extremes_of<'a>(block: impl Iterator<Item = &'a Amount>) -> (i64, i64) {
    let mut lowest = i64::MAX;
    let mut highest = 0;
    for value in block {
        lowest = lowest.min(value.0);
        highest = highest.max(value.0);
    }
    (lowest, highest)
}

impl<'a> ReadingCursor<'a> {
    pub fn new(workload: &Workload, readings: &'a Readings) -> Self {
        Self {
            readings,
            segment: 0,
            has_live_inputs: workload.has_live_inputs(),
            live_inputs: None,
        }
    }

    /// Moves on to the reconcile at which the world stands. That is at most one segment further,
    /// so a caller that leaves reconciles out sets `segment` itself.
    ///
    /// `supplied` gives the values that the autoscaler works out itself.
    #[inline(always)]
    pub fn read(&mut self, world: &World<'_>, supplied: impl Fn(usize) -> Amount) {
        self.segment += usize::from(self.readings.segment_ends[self.segment] < world.now());
        if self.has_live_inputs || world.requests_at_reading().is_some() {
            self.read_live_inputs(world, supplied);
        } else if self.live_inputs.is_some() {
            self.live_inputs = None;
        }
    }

    /// Leaves out the reconciles before `time`.
    pub fn move_to(&mut self, time: Seconds) {
        let ends = &self.readings.segment_ends;
        self.segment = ends.partition_point(|&end| end < time);
    }

    /// The inputs as they were last read.
    #[inline(always)]
    pub fn inputs(&self) -> &[Amount] {
        match &self.live_inputs {
            Some(inputs) => inputs,
            None => self.readings.segment(self.segment),
        }
    }

    fn read_live_inputs(&mut self, world: &World<'_>, supplied: impl Fn(usize) -> Amount) {
        let values = self.live_inputs.get_or_insert_default();
        let requests = world.requests_at_reading().copied().unwrap_or_default();
        values.clear();
        let traced = self.readings.segment(self.segment);
        for (input, &traced) in world.workload().inputs.iter().zip(traced) {
            let live = match (input.live, world.queue_at_reading()) {
                (Some(Live::Supplied(index)), _) => supplied(index),
                (Some(Live::Requests(gauge)), _) => requests.value(gauge),
                (Some(Live::Backlog), Some(queue)) => queue.backlog,
                (Some(Live::Work), Some(queue)) => queue.work,
                _ => Amount::ZERO,
            };
            values.push((traced + live).min(Amount::MAX));
        }
        if let Some(busy_pods) = requests.busy_pods
            && let Some(settings) = &world.workload().requests
        {
            for follower in &settings.followers {
                values[follower.input] = follower.per_busy_pod.scaled(busy_pods).min(Amount::MAX);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::units::Unit;
    use crate::sim::Signal;

    fn timings() -> Vec<Timing> {
        let mut timings = Vec::new();
        for interval in [10, 15, 45, 60] {
            for delay in [0, 7, 15, 100, 900] {
                for phase in [0, 4, 14, 50, 60, 61] {
                    timings.push(Timing {
                        sync_period: Seconds(15),
                        phase: Seconds(phase),
                        reading_interval: Seconds(interval),
                        reading_delay: Seconds(delay),
                    });
                }
            }
        }
        timings
    }

    #[test]
    fn the_shortcut_gives_the_same_segments() {
        let inputs = [Input {
            signal: Some(0),
            is_averaged: false,
            live: None,
        }];
        let mut compared = 0;
        for samples in [3, 4, 9] {
            let signal = Signal::new("cpu", Unit::Millicores, (0..samples).map(Amount).collect());
            let times = (0..samples).map(|sample| Seconds(60 * sample)).collect();
            let demand = Demand::new(times, vec![signal], None);
            for timing in timings() {
                let after_end = timing.reconcile_from(demand.end() + Seconds(1));
                let quick = Readings::one_for_each_sample(&demand, &inputs, &timing, after_end);
                let Some(quick) = quick else { continue };
                let plain = Readings::one_by_one(&demand, &inputs, &timing, after_end);
                assert_eq!(quick.segment_ends, plain.segment_ends, "{timing:?}");
                assert_eq!(quick.values, plain.values, "{timing:?}");
                compared += 1;
            }
        }
        assert!(compared > 200);
    }
}

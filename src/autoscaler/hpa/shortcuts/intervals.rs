//! The band of several inputs, when no metric reads more than one of them.
//!
//! The proposal is the largest of the metrics' own. So it is above the count if any input alone
//! takes it there, and below the count if every input is too low to keep it. One interval for each
//! input, learnt with the others at zero, therefore tells the side of any reading.

use std::ops::Range;

use super::bands::{QuietLevels, SettledPods};
use super::scan::Levels;
use crate::base::units::{Amount, Replicas};
use crate::sim::Readings;

/// The level is the proposal itself.
pub struct SeparateInputs<'a> {
    pub pods: SettledPods<'a>,
    pub readings: &'a Readings,
    pub intervals: &'a [QuietLevels],
}

impl SeparateInputs<'_> {
    /// The count, or one more or one fewer if the proposal for these inputs is on that side of it.
    #[inline(always)]
    fn side(&self, inputs: impl Iterator<Item = i64>) -> i64 {
        let mut is_under = true;
        let mut is_over = false;
        for (input, interval) in inputs.zip(self.intervals) {
            is_under &= input < interval.low;
            is_over |= input > interval.high;
        }
        self.pods.count.0 + i64::from(is_over) - i64::from(is_under)
    }
}

impl Levels for SeparateInputs<'_> {
    fn proposal(&self, segment: usize) -> Replicas {
        self.pods.proposal(self.readings.segment(segment))
    }

    fn exact(&self, segment: usize) -> i64 {
        self.proposal(segment).0
    }

    #[inline(always)]
    fn rough(&mut self, segments: Range<usize>) -> impl Iterator<Item = i64> {
        segments.map(|segment| {
            let inputs = self.readings.segment(segment).iter();
            self.side(inputs.map(|&Amount(input)| input))
        })
    }

    #[inline(always)]
    fn extremes(&self, block: usize) -> Option<(i64, i64)> {
        let count = self.intervals.len();
        let extremes = self.readings.extremes.get(block * count..)?.get(..count)?;
        let lowest = self.side(extremes.iter().map(|&(lowest, _)| lowest));
        let highest = self.side(extremes.iter().map(|&(_, highest)| highest));
        Some((lowest, highest))
    }
}

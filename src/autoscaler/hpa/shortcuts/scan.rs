//! Finds the next reconcile that can change the replica count.
//!
//! While the pods are settled, the proposal depends on the reading alone, and never falls as an
//! input rises. The count can only move once every proposal in a whole stabilization window lies on
//! one side of it. So we scan for that moment, give the controller's history the proposals that can
//! still matter, and go on from there.
//!
//! A proposal cannot matter once a later one is at least as far out in its direction, or once a
//! later one equals or passes the current count: that one then blocks the same moves for longer.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::bands::{Corners, QuietLevels, SettledPods};
use crate::autoscaler::hpa::config::{Directions, Hpa};
use crate::autoscaler::hpa::stabilization::{History, Recommendation, Stabilization};
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Readings, round_up};

const BLOCK: usize = Readings::BLOCK;

pub struct Scanner<'a> {
    stabilization: Stabilization,
    readings: &'a Readings,
    sync_period: Seconds,
    /// The windows, rounded up to the first reconcile at which an entry has expired.
    windows: Directions<Seconds>,
    /// Segments whose proposals go into the history, newest first.
    recalled: Vec<usize>,
}

/// A reconcile, and where in the readings it is.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub time: Seconds,
    pub segment: usize,
}

/// The reconciles from `start` to `horizon`, with `count` settled pods.
#[derive(Clone, Copy)]
pub struct ScanRange {
    pub start: Position,
    pub horizon: Seconds,
    pub count: Replicas,
    /// Before these times the count cannot move, whatever the windows let through.
    pub opens: Directions<Seconds>,
}

/// Gives each segment of the readings a *level*: any number that rises with its proposal.
pub trait Levels {
    fn proposal(&self, segment: usize) -> Replicas;
    fn exact(&self, segment: usize) -> i64;
    /// Levels on the same side of the band as the exact ones, which may be cheaper to find.
    fn rough(&mut self, segments: Range<usize>) -> impl Iterator<Item = i64>;
    /// The lowest and the highest level in a whole block of segments, if they are known.
    fn extremes(&self, block: usize) -> Option<(i64, i64)>;
}

/// With one input, that is the level.
pub struct OneInput<'a, P> {
    pub readings: &'a Readings,
    /// The proposal in a segment.
    pub proposal: P,
}

impl<P: Fn(usize) -> Replicas> Levels for OneInput<'_, P> {
    #[inline(always)]
    fn proposal(&self, segment: usize) -> Replicas {
        (self.proposal)(segment)
    }

    #[inline(always)]
    fn exact(&self, segment: usize) -> i64 {
        self.readings.values[segment].0
    }

    #[inline(always)]
    fn rough(&mut self, segments: Range<usize>) -> impl Iterator<Item = i64> {
        self.readings.values[segments].iter().map(|value| value.0)
    }

    #[inline(always)]
    fn extremes(&self, block: usize) -> Option<(i64, i64)> {
        self.readings.extremes.get(block).copied()
    }
}

/// With several inputs, the level is the proposal itself.
pub struct Proposals<'a> {
    pub pods: SettledPods<'a>,
    pub readings: &'a Readings,
    pub corners: &'a mut Corners,
}

impl Levels for Proposals<'_> {
    fn proposal(&self, segment: usize) -> Replicas {
        self.pods.proposal(self.readings.segment(segment))
    }

    fn exact(&self, segment: usize) -> i64 {
        self.proposal(segment).0
    }

    #[inline(always)]
    fn rough(&mut self, segments: Range<usize>) -> impl Iterator<Item = i64> {
        segments.map(|segment| {
            let inputs = self.readings.segment(segment);
            self.pods.count.0 + self.corners.compare(self.pods, inputs) as i64
        })
    }

    fn extremes(&self, _: usize) -> Option<(i64, i64)> {
        None
    }
}

impl<'a> Scanner<'a> {
    pub fn new(hpa: &Hpa, readings: &'a Readings, sync_period: Seconds) -> Self {
        let expires_after = |window| round_up(window, sync_period).max(sync_period);
        Self {
            stabilization: Stabilization::of(hpa),
            readings,
            sync_period,
            windows: Directions {
                up: expires_after(hpa.windows().up),
                down: expires_after(hpa.windows().down),
            },
            recalled: Vec::new(),
        }
    }

    /// The first reconcile of the stretch that can matter, or else its last. It brings the history up
    /// to there. None if that is the one at its start.
    #[inline(always)]
    pub fn skip(
        &mut self,
        history: &mut History,
        stretch: ScanRange,
        band: QuietLevels,
        mut levels: impl Levels,
    ) -> Option<Position> {
        let ScanRange { start, count, .. } = stretch;
        let can_rise = stretch.opens.up < Seconds::NEVER;
        let can_fall = stretch.opens.down < Seconds::NEVER;
        if !self.stabilization.has_behavior && can_rise {
            // Without `behavior`, an old peak goes on raising the count by itself.
            let last_peak = history.last_at_least(count + Replicas::ONE);
            if last_peak + self.windows.down > start.time {
                return None;
            }
        }
        let quiet = QuietLevels {
            low: if can_fall { band.low } else { i64::MIN },
            high: if can_rise { band.high } else { i64::MAX },
        };
        if stretch.horizon <= start.time {
            return None;
        }
        let stop = self.scan(history, stretch, quiet, &mut levels);
        if stop.time <= start.time {
            return None;
        }
        self.recall(history, start, stop, quiet, &levels);
        Some(stop)
    }

    /// Finds the first reconcile at which a whole window lies on one side of the quiet levels.
    #[inline(always)]
    fn scan(
        &self,
        history: &History,
        stretch: ScanRange,
        quiet: QuietLevels,
        levels: &mut impl Levels,
    ) -> Position {
        let ScanRange { horizon, opens, .. } = stretch;
        let Directions { up, down } = self.windows;
        let ends = &self.readings.segment_ends[..];
        // When the last proposal that blocks a move in each direction leaves its window.
        let mut may_fall_at = opens.down.max(history.last_at_least(stretch.count) + down);
        let mut may_rise_at = opens.up.max(history.last_at_most(stretch.count) + up);
        let mut first = stretch.start.segment;
        loop {
            let block = first..ends.len().min((first / BLOCK + 1) * BLOCK);
            let segments = ends[block.clone()].iter().zip(levels.rough(block.clone()));
            for (offset, (&end, level)) in segments.enumerate() {
                may_fall_at = select_unpredictable(level >= quiet.low, end + down, may_fall_at);
                may_rise_at = select_unpredictable(level <= quiet.high, end + up, may_rise_at);
                if may_fall_at <= end || may_rise_at <= end || horizon <= end {
                    return Position {
                        time: may_fall_at.min(may_rise_at).min(horizon),
                        segment: first + offset,
                    };
                }
            }
            first = block.end;
            while let Some((lowest, highest)) = levels.extremes(first / BLOCK)
                && quiet.low <= lowest
                && highest <= quiet.high
                && ends[first + BLOCK - 1] < horizon
            {
                first += BLOCK;
                may_fall_at = ends[first - 1] + down;
                may_rise_at = ends[first - 1] + up;
            }
        }
    }

    /// Gives the history the skipped proposals that can still matter at the stop.
    #[inline(always)]
    fn recall(
        &mut self,
        history: &mut History,
        start: Position,
        stop: Position,
        quiet: QuietLevels,
        levels: &impl Levels,
    ) {
        let readings = self.readings;
        let level_at_stop = levels.exact(stop.segment);
        // Levels are multiplied by `sign`, so that on either side a higher one is nearer the band.
        let (sign, band_edge, window) = if level_at_stop < quiet.low {
            (1, quiet.low, self.windows.down)
        } else {
            (-1, quiet.high, self.windows.up)
        };
        let window_start = stop.time - window + self.sync_period;
        let oldest = start.time.max(window_start);
        let mut nearest = sign * level_at_stop;
        let mut segment = stop.segment;
        while nearest < sign * band_edge
            && segment > start.segment
            && readings.segment_ends[segment - 1] >= oldest
        {
            segment -= 1;
            let level = sign * levels.exact(segment);
            if level > nearest {
                nearest = level;
                self.recalled.push(segment);
            }
        }
        while let Some(segment) = self.recalled.pop() {
            let recommendation = Recommendation {
                replicas: levels.proposal(segment),
                time: readings.segment_ends[segment],
            };
            history.remember(self.stabilization, recommendation);
        }
    }
}

//! Leaves out the reconciles that cannot change the replica count.
//!
//! While the pods are settled, the proposal depends on the reading alone, and never falls as an
//! input rises. The count can only move once every proposal in a whole stabilization window lies on
//! one side of it. So we scan for that moment, give the controller's history the proposals that can
//! still matter, and let the control loop take over.
//!
//! A proposal cannot matter once a later one is at least as far out in its direction, or once a
//! later one equals or passes the current count: that one then blocks the same moves for longer.

use std::hint::select_unpredictable;

use super::bands::{Band, Bands, Corners, SettledPods};
use crate::autoscaler::hpa::config::{Directions, Hpa};
use crate::autoscaler::hpa::control_loop::ControlLoop;
use crate::autoscaler::hpa::stabilization::Recommendation;
use crate::base::units::{Replicas, Seconds};
use crate::sim::{Readings, Workload, World, round_up};

const BLOCK: usize = Readings::BLOCK;

pub struct Skipper<'a> {
    bands: &'a mut Bands,
    scanner: Scanner,
}

struct Scanner {
    /// The windows, rounded up to the first reconcile at which an entry has expired.
    windows: Directions<Seconds>,
    disabled: Directions<bool>,
    has_outages: bool,
    /// Segments whose proposals go into the history, newest first.
    recalled: Vec<usize>,
}

/// The levels at which the count stays as it is, both included.
#[derive(Clone, Copy)]
struct QuietLevels {
    low: i64,
    high: i64,
}

/// The first reconcile that can matter.
#[derive(Clone, Copy)]
struct Stop {
    time: Seconds,
    segment: usize,
}

/// Gives each segment of the readings a *level*: any number that rises with its proposal.
trait Levels {
    fn exact(&self, segment: usize) -> i64;
    /// A level on the same side of the band as the exact one, which may be cheaper to find.
    fn rough(&mut self, segment: usize) -> i64;
    /// The lowest and the highest level in a whole block of segments, if they are known.
    fn extremes(&self, block: usize) -> Option<(i64, i64)>;
}

/// With one input, that is the level.
impl Levels for &Readings {
    #[inline(always)]
    fn exact(&self, segment: usize) -> i64 {
        self.values[segment].0
    }

    #[inline(always)]
    fn rough(&mut self, segment: usize) -> i64 {
        self.exact(segment)
    }

    #[inline(always)]
    fn extremes(&self, block: usize) -> Option<(i64, i64)> {
        self.extremes.get(block).copied()
    }
}

/// With several inputs, the level is the proposal itself.
struct Proposals<'a> {
    pods: SettledPods<'a>,
    readings: &'a Readings,
    corners: &'a mut Corners,
}

impl Levels for Proposals<'_> {
    fn exact(&self, segment: usize) -> i64 {
        self.pods.proposal(self.readings.segment(segment)).0
    }

    #[inline(always)]
    fn rough(&mut self, segment: usize) -> i64 {
        let inputs = self.readings.segment(segment);
        self.pods.count.0 + self.corners.compare(self.pods, inputs) as i64
    }

    fn extremes(&self, _: usize) -> Option<(i64, i64)> {
        None
    }
}

impl<'a> Skipper<'a> {
    pub fn new(hpa: &Hpa, workload: &Workload, bands: &'a mut Bands) -> Self {
        let period = workload.timing.sync_period;
        let expires_after = |window| round_up(window, period).max(period);
        let mut gauges = workload.gauges.iter();
        let scanner = Scanner {
            windows: Directions {
                up: expires_after(hpa.windows().up),
                down: expires_after(hpa.windows().down),
            },
            disabled: hpa.disabled(),
            has_outages: gauges.any(|gauge| !gauge.outages.is_empty()),
            recalled: Vec::new(),
        };
        Self { bands, scanner }
    }

    /// Given a reconcile with settled pods, moves the control loop on to the next one that can
    /// matter. False if that is this one.
    #[inline]
    pub fn skip(&mut self, control_loop: &mut ControlLoop<'_>, world: &World<'_>) -> bool {
        let pods = SettledPods {
            hpa: control_loop.hpa,
            workload: world.workload(),
            count: world.replicas(),
        };
        if !control_loop.state.reads_metrics(pods.hpa, pods.count) {
            return false;
        }
        let readings = control_loop.cursor.readings;
        match self.bands.of(pods) {
            &mut Band::Interval { low, high } => {
                let band = QuietLevels { low, high };
                self.scanner.skip(control_loop, world, band, readings)
            }
            Band::Corners(corners) => {
                let band = QuietLevels {
                    low: pods.count.0,
                    high: pods.count.0,
                };
                let levels = Proposals {
                    pods,
                    readings,
                    corners,
                };
                self.scanner.skip(control_loop, world, band, levels)
            }
            Band::Failing => false,
        }
    }
}

impl Scanner {
    #[inline(always)]
    fn skip(
        &mut self,
        control_loop: &mut ControlLoop<'_>,
        world: &World<'_>,
        band: QuietLevels,
        mut levels: impl Levels,
    ) -> bool {
        let hpa = control_loop.hpa;
        let current = world.replicas();
        let can_rise = current < hpa.max_replicas && !self.disabled.up;
        let can_fall = current > hpa.min_replicas && !self.disabled.down;
        if hpa.behavior.is_none() && can_rise {
            // Without `behavior`, an old peak goes on raising the count by itself.
            let history = &control_loop.state.history;
            let last_peak = history.last_at_least(current + Replicas::ONE);
            if last_peak + self.windows.down > world.now() {
                return false;
            }
        }
        let quiet = QuietLevels {
            low: if can_fall { band.low } else { i64::MIN },
            high: if can_rise { band.high } else { i64::MAX },
        };
        let horizon = self.horizon(control_loop.cursor.readings, world);
        if horizon <= world.now() {
            return false;
        }
        let stop = self.scan(control_loop, current, quiet, &mut levels, horizon);
        if stop.time <= world.now() {
            return false;
        }
        self.recall(control_loop, world, stop, quiet, &levels);
        control_loop.next_tick = stop.time;
        control_loop.cursor.segment = stop.segment;
        true
    }

    /// The last reconcile that a scan may reach: the run's last, or the last before an outage or
    /// a disruption. During an outage it is in the past.
    #[inline(always)]
    fn horizon(&self, readings: &Readings, world: &World<'_>) -> Seconds {
        let mut horizon = readings.segment_ends[readings.segment_ends.len() - 1];
        let workload = world.workload();
        if world.next_change() <= horizon {
            horizon = workload.timing.reconcile_before(world.next_change());
        }
        if self.has_outages {
            for outage in workload.gauges.iter().flat_map(|gauge| &gauge.outages) {
                if outage.end > world.now() {
                    horizon = horizon.min(workload.timing.reconcile_before(outage.start));
                }
            }
        }
        horizon
    }

    /// Finds the first reconcile at which a whole window lies on one side of the quiet levels.
    #[inline(always)]
    fn scan(
        &self,
        control_loop: &ControlLoop<'_>,
        current: Replicas,
        quiet: QuietLevels,
        levels: &mut impl Levels,
        horizon: Seconds,
    ) -> Stop {
        let Directions { up, down } = self.windows;
        let ends = &control_loop.cursor.readings.segment_ends[..];
        // When the last proposal that blocks a move in each direction leaves its window.
        let mut may_fall_at = control_loop.state.history.last_at_least(current) + down;
        let mut may_rise_at = control_loop.state.history.last_at_most(current) + up;
        let mut segment = control_loop.cursor.segment;
        loop {
            let block_end = (segment / BLOCK + 1) * BLOCK;
            for &end in &ends[segment..block_end.min(ends.len())] {
                let level = levels.rough(segment);
                may_fall_at = select_unpredictable(level >= quiet.low, end + down, may_fall_at);
                may_rise_at = select_unpredictable(level <= quiet.high, end + up, may_rise_at);
                let time = may_fall_at.min(may_rise_at).min(horizon);
                if time <= end {
                    return Stop { time, segment };
                }
                segment += 1;
            }
            while let Some((lowest, highest)) = levels.extremes(segment / BLOCK)
                && quiet.low <= lowest
                && highest <= quiet.high
                && ends[segment + BLOCK - 1] < horizon
            {
                segment += BLOCK;
                may_fall_at = ends[segment - 1] + down;
                may_rise_at = ends[segment - 1] + up;
            }
        }
    }

    /// Gives the history the skipped proposals that can still matter at the stop.
    #[inline(always)]
    fn recall(
        &mut self,
        control_loop: &mut ControlLoop<'_>,
        world: &World<'_>,
        stop: Stop,
        quiet: QuietLevels,
        levels: &impl Levels,
    ) {
        let readings = control_loop.cursor.readings;
        let level_at_stop = levels.exact(stop.segment);
        // Levels are multiplied by `sign`, so that on either side a higher one is nearer the band.
        let (sign, band_edge, window) = if level_at_stop < quiet.low {
            (1, quiet.low, self.windows.down)
        } else {
            (-1, quiet.high, self.windows.up)
        };
        let window_start = stop.time - window + world.workload().timing.sync_period;
        let oldest = world.now().max(window_start);
        let mut nearest = sign * level_at_stop;
        let mut segment = stop.segment;
        while nearest < sign * band_edge
            && segment > control_loop.cursor.segment
            && readings.segment_ends[segment - 1] >= oldest
        {
            segment -= 1;
            let level = sign * levels.exact(segment);
            if level > nearest {
                nearest = level;
                self.recalled.push(segment);
            }
        }
        let pods = SettledPods {
            hpa: control_loop.hpa,
            workload: world.workload(),
            count: world.replicas(),
        };
        while let Some(segment) = self.recalled.pop() {
            let recommendation = Recommendation {
                replicas: pods.proposal(readings.segment(segment)),
                time: readings.segment_ends[segment],
            };
            control_loop
                .state
                .history
                .remember(pods.hpa, recommendation);
        }
    }
}

//! Moves the control loop past the reconciles that `scan` finds to change nothing. A scan never
//! passes the start of an outage or an event.
//!
//! A scan forgets the proposals that cannot matter to the HPA's own moves. They can matter once
//! something else has set the count, so it ends a whole window before that may happen.

use super::bands::{Band, Bands, QuietLevels, SettledPods};
use super::intervals::SeparateInputs;
use super::scan::{OneInput, Position, Proposals, ScanRange, Scanner};
use crate::autoscaler::Job;
use crate::autoscaler::hpa::config::Hpa;
use crate::autoscaler::hpa::control_loop::ControlLoop;
use crate::autoscaler::permits::Permits;
use crate::autoscaler::taken::Shortcut;
use crate::base::units::Seconds;
use crate::sim::{Readings, Timing, World};

pub struct Skipper<'a> {
    bands: &'a mut Bands,
    scanner: Scanner<'a>,
    has_outages: bool,
    has_manual_scale: bool,
    /// The longer of the two stabilization windows.
    memory: Seconds,
    /// The last reconcile that a scan may reach before the history has to be whole.
    latest_stop: Seconds,
}

impl<'a> Skipper<'a> {
    pub fn new(hpa: &'a Hpa, job: Job<'a>, bands: &'a mut Bands) -> Self {
        let workload = job.workload;
        let mut gauges = workload.gauges.iter();
        Self {
            bands,
            scanner: Scanner::new(hpa, job.readings, workload.timing.sync_period),
            has_outages: gauges.any(|gauge| !gauge.outages.is_empty()),
            has_manual_scale: !Permits::of(workload).has_one_writer,
            memory: hpa.windows().up.max(hpa.windows().down),
            latest_stop: Seconds::NEVER,
        }
    }

    /// For how long a proposal can matter.
    pub fn memory(&self) -> Seconds {
        self.memory
    }

    /// No proposal that is in a window at `time` may be forgotten.
    pub fn need_whole_history_at(&mut self, time: Seconds, timing: &Timing) {
        self.latest_stop = timing.reconcile_before(time - self.memory);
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
        let stretch = ScanRange {
            start: Position {
                time: world.now(),
                segment: control_loop.cursor.segment,
            },
            horizon: self.horizon(readings, world),
            count: pods.count,
            opens: pods.hpa.opening_times(pods.count),
        };
        let history = &mut control_loop.state.history;
        let same_count = QuietLevels {
            low: pods.count.0,
            high: pods.count.0,
        };
        let stop = match self.bands.of(pods) {
            &mut Band::Interval { low, high } => {
                let band = QuietLevels { low, high };
                let levels = OneInput {
                    readings,
                    proposal: |segment| pods.proposal(readings.segment(segment)),
                };
                self.scanner.skip(history, stretch, band, levels)
            }
            Band::Intervals(intervals) => {
                let levels = SeparateInputs {
                    pods,
                    readings,
                    intervals,
                };
                self.scanner.skip(history, stretch, same_count, levels)
            }
            Band::Corners(corners) => {
                let levels = Proposals {
                    pods,
                    readings,
                    corners,
                };
                self.scanner.skip(history, stretch, same_count, levels)
            }
            Band::Failing => None,
        };
        let Some(stop) = stop else { return false };
        Shortcut::QuietStretch.note_taken();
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
        let mut next_change = world.next_change();
        if self.has_manual_scale {
            next_change -= self.memory;
        }
        if next_change <= horizon {
            horizon = workload.timing.reconcile_before(next_change);
        }
        horizon = horizon.min(self.latest_stop);
        if self.has_outages {
            for outage in workload.gauges.iter().flat_map(|gauge| &gauge.outages) {
                if outage.end > world.now() {
                    horizon = horizon.min(workload.timing.reconcile_before(outage.start));
                }
            }
        }
        horizon
    }
}

//! The minimum for each slot of a run, from load that was over before the slot began.

use std::ops::Range;

use super::Forecast;
use crate::autoscaler::hpa::Hpa;
use crate::base::statistics::percentile;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::sim::{Curve, Demand, Workload};
use crate::trace::time::is_weekend;

/// The minimum is set anew this often. Slots count from the start of the scenario's trace.
pub const SLOT: Seconds = Seconds(300);
const SLOTS_PER_DAY: usize = (Seconds::DAY.0 / SLOT.0) as usize;

/// Where the minimum of one slot came from.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Prediction {
    /// The pods that the targets needed on each earlier day, within the HPA's maximum, latest first.
    pub earlier_days: Vec<Replicas>,
    /// How far past the end of the slot those needs reach.
    pub look_ahead: Seconds,
    /// The HPA's own `minReplicas`.
    pub stated_minimum: Replicas,
    pub minimum: Replicas,
}

pub struct Predictor<'a> {
    forecast: &'a Forecast,
    demand: &'a Demand,
    /// With an empty queue.
    workload: Workload,
    look_ahead: Seconds,
    /// The needs that have been worked out, by slot.
    needs: Vec<Option<Replicas>>,
    /// One sample, which holds the peaks of the slot in hand.
    peaks: Demand,
}

impl<'a> Predictor<'a> {
    pub fn new(forecast: &'a Forecast, workload: &Workload, demand: &'a Demand) -> Self {
        let mut workload = workload.clone();
        workload.start_at(Seconds::ZERO);
        let node_startup = workload.nodes.map_or(Seconds::ZERO, |pool| pool.startup);
        Self {
            forecast,
            demand,
            look_ahead: workload.timing.sync_period + node_startup + workload.lead_time(),
            workload,
            needs: vec![None; slot_of(forecast.start + demand.end()) + 1],
            peaks: demand.derive(vec![Seconds::ZERO], None, |_| vec![Amount::ZERO]),
        }
    }

    pub fn hpa(&self) -> &'a Hpa {
        &self.forecast.hpa
    }

    /// The minimum throughout the run.
    pub fn minimums(&mut self) -> Curve {
        let mut minimums = Curve::default();
        for slot in slot_of(self.forecast.start)..self.needs.len() {
            let time = (start_of(slot) - self.forecast.start).max(Seconds::ZERO);
            minimums.set(time, self.at(time).minimum.0);
        }
        minimums
    }

    /// The prediction that holds at a time of the run.
    pub fn at(&mut self, time: Seconds) -> Prediction {
        let slot = slot_of(self.forecast.start + time);
        let mut earlier_days = Vec::new();
        for earlier in (slot % SLOTS_PER_DAY..slot).step_by(SLOTS_PER_DAY).rev() {
            if earlier_days.len() == self.forecast.days {
                break;
            }
            let is_over = self.window(earlier).end <= start_of(slot);
            if is_over
                && self.are_alike(earlier, slot)
                && let Some(need) = self.need(earlier)
            {
                earlier_days.push(need);
            }
        }
        // The lower median, so that one day's incident is not expected again.
        let median = percentile(&mut earlier_days.clone(), 0.5).unwrap_or_default();
        let stated_minimum = self.hpa().min_replicas;
        Prediction {
            earlier_days,
            look_ahead: self.look_ahead,
            stated_minimum,
            minimum: median.max(stated_minimum),
        }
    }

    /// The stretch whose load the pods that are ordered during a slot must be there for.
    fn window(&self, slot: usize) -> Range<Seconds> {
        start_of(slot)..start_of(slot + 1) + self.look_ahead
    }

    fn are_alike(&self, slot: usize, other: usize) -> bool {
        let Some(epoch) = self.forecast.trace.epoch else {
            return true;
        };
        is_weekend(epoch + start_of(slot).0) == is_weekend(epoch + start_of(other).0)
    }

    /// The pods that the targets need for the highest load in a slot's window. None between the end
    /// of the trace and the start of a later run.
    fn need(&mut self, slot: usize) -> Option<Replicas> {
        if self.needs[slot].is_none() {
            let Forecast { trace, start, .. } = self.forecast;
            let window = self.window(slot);
            if (trace.end()..*start).contains(&window.start) {
                return None;
            }
            let before_run = window.start..window.end.min(*start);
            let in_run = (window.start - *start).max(Seconds::ZERO)..window.end - *start;
            for (index, peak) in self.peaks.signals.iter_mut().enumerate() {
                let highest = highest_in(trace, index, &before_run).max(highest_in(
                    self.demand,
                    index,
                    &in_run,
                ));
                peak.values[0] = Amount(highest.round() as i64);
                peak.unrounded = Some(vec![highest / peak.unit.per_one() as f64]);
            }
            let nothing_supplied = |_| Amount::ZERO;
            let hpa = self.hpa();
            let need = hpa.fewest_at_target(
                &self.workload,
                &self.peaks,
                Replicas::ZERO,
                nothing_supplied,
            );
            self.needs[slot] = Some(need);
        }
        self.needs[slot]
    }
}

/// A signal's highest value in amounts, or 0 if the demand has none in `span`.
fn highest_in(demand: &Demand, signal: usize, span: &Range<Seconds>) -> f64 {
    let pieces = demand.pieces(span.start, span.end);
    let values = pieces.map(|(sample, ..)| demand.signals[signal].fine_value(sample));
    values.fold(0.0, f64::max)
}

fn slot_of(time: Seconds) -> usize {
    (time.0 / SLOT.0) as usize
}

fn start_of(slot: usize) -> Seconds {
    Seconds(slot as i64 * SLOT.0)
}

//! Leaves out the reconciles that cannot change the replica count.
//!
//! While the pods are settled, the proposal depends on the reading alone, and never falls as an input rises. The
//! count can only move once every proposal in a whole stabilization window lies on one side of it. So we scan for
//! that moment, give the controller's history the proposals that can still matter, and let the core take over.
//!
//! A proposal cannot matter once a later one is at least as far out in its direction, or once a later one equals or
//! passes the current count: that one then blocks the same moves for longer.

use super::engine::Engine;
use super::model::{Model, round_up};
use super::view::View;
use crate::base::statistics::least_passing;
use crate::base::units::{Amount, Replicas, Seconds};
use crate::controller::{self, Recommendation};

/// Bands are kept for counts below this; larger ones are worked out spell by spell.
const MAX_BANDED: usize = 1 << 17;

/// The levels at which the proposal equals the count.
#[derive(Debug, Clone, Copy)]
enum Band {
    Unknown,
    /// Some metric fails whatever the demand, and a failure is not a proposal.
    Failing,
    /// The level is the one input.
    OfInput(i64, i64),
    /// The level is the proposal itself.
    OfProposal,
}

/// Holds what it has learnt about one set of metrics, whatever the trace, windows, policies and bounds.
#[derive(Debug, Default)]
pub struct Skipper {
    bands: Vec<Band>,
    /// Spells to remember, newest first.
    recalled: Vec<(usize, Seconds)>,
    /// The windows, rounded up to the first reconcile at which an entry has expired.
    up_window: Seconds,
    down_window: Seconds,
}

impl Skipper {
    pub fn begin_run(&mut self, model: &Model) {
        let (period, (up, down)) = (model.timing.sync_period, model.hpa.windows());
        (self.up_window, self.down_window) = (round_up(up, period).max(period), round_up(down, period).max(period));
    }

    /// Takes an engine that has arrived at a reconcile with settled pods to the next one that can matter.
    #[inline]
    pub fn skip(&mut self, engine: &mut Engine<'_>) {
        let (model, readings, current) = (engine.model, engine.readings, engine.world.pods.total());
        if !engine.controller.reads_metrics(&model.hpa, current) {
            return;
        }
        match self.band(model, current) {
            Band::OfInput(low, high) => self.scan(engine, low, high, |spell| readings.values[spell].0),
            Band::OfProposal => {
                self.scan(engine, current.0, current.0, |spell| proposal(model, current, readings.spell(spell)).0);
            }
            Band::Unknown | Band::Failing => {}
        }
    }

    #[inline(always)]
    fn scan(&mut self, engine: &mut Engine<'_>, low: i64, high: i64, level: impl Fn(usize) -> i64) {
        let (model, readings, current, from) = (engine.model, engine.readings, engine.world.pods.total(), engine.now);
        let (hpa, history, period) = (&model.hpa, &mut engine.controller.history, model.timing.sync_period);
        let (up_is_disabled, down_is_disabled) = hpa.disabled();
        let can_rise = current < hpa.max_replicas && !up_is_disabled;
        // Without `behavior`, an old peak goes on raising the count by itself.
        if hpa.behavior.is_none()
            && can_rise
            && history.last_at_least(current + Replicas::ONE) + self.down_window > from
        {
            return;
        }
        let high = if can_rise { high } else { i64::MAX };
        let low = if current > hpa.min_replicas && !down_is_disabled { low } else { i64::MIN };
        let horizon = last_before_outage(model, from).min(readings.lasts[readings.lasts.len() - 1]);
        if horizon <= from {
            return;
        }

        let mut down_due = history.last_at_least(current) + self.down_window;
        let mut up_due = history.last_at_most(current) + self.up_window;
        let mut spell = engine.spell;
        let (stop, at_stop) = loop {
            let (last, here) = (readings.lasts[spell], level(spell));
            down_due = std::hint::select_unpredictable(here >= low, last + self.down_window, down_due);
            up_due = std::hint::select_unpredictable(here <= high, last + self.up_window, up_due);
            let due = down_due.min(up_due).min(horizon);
            if due <= last {
                break (due.max(from), here);
            }
            spell += 1;
        };
        if stop == from {
            return;
        }

        // Walk back through the window of the side that the stop is on, flipping signs so that outward is up.
        let (sign, edge, window) = if at_stop < low { (1, low, self.down_window) } else { (-1, high, self.up_window) };
        let oldest = from.max(stop - window + period);
        let (mut furthest, mut earlier) = (sign * at_stop, spell);
        while furthest < sign * edge && earlier > engine.spell && readings.lasts[earlier - 1] >= oldest {
            earlier -= 1;
            let outward = sign * level(earlier);
            if outward > furthest {
                furthest = outward;
                self.recalled.push((earlier, readings.lasts[earlier]));
            }
        }
        while let Some((spell, time)) = self.recalled.pop() {
            history.remember(hpa, Recommendation { replicas: proposal(model, current, readings.spell(spell)), time });
        }
        engine.leap(stop, spell);
    }

    #[inline]
    fn band(&mut self, model: &Model, current: Replicas) -> Band {
        match self.bands.get(current.0 as usize) {
            Some(Band::Unknown) | None => self.learn_band(model, current),
            Some(&band) => band,
        }
    }

    #[cold]
    fn learn_band(&mut self, model: &Model, current: Replicas) -> Band {
        let (index, no_demand) = (current.0 as usize, vec![Amount::ZERO; model.inputs.len()]);
        let fails = |metric| super::settled_proposal(model, metric, current, &no_demand).is_err();
        let band = if (0..model.gauges.len()).any(fails) {
            Band::Failing
        } else if model.inputs.len() == 1 && index < MAX_BANDED {
            let least_for = |wanted: Replicas| {
                least_passing(0, Amount::MAX.0, |input| proposal(model, current, &[Amount(input)]) >= wanted)
            };
            let beyond = Amount::MAX.0 + 1;
            Band::OfInput(
                least_for(current).unwrap_or(beyond),
                least_for(current + Replicas::ONE).unwrap_or(beyond) - 1,
            )
        } else {
            Band::OfProposal
        };
        if index < MAX_BANDED {
            self.bands.resize(self.bands.len().max(index + 1), Band::Unknown);
            self.bands[index] = band;
        }
        band
    }
}

/// The controller's own proposal for settled pods. No metric fails where this is asked.
#[inline]
fn proposal(model: &Model, pods: Replicas, inputs: &[Amount]) -> Replicas {
    controller::recommend(&model.hpa, &View::of_settled(model, pods, inputs), Seconds::NEVER, |_| {}).unwrap_or(pods)
}

/// The last reconcile before the next outage, which is in the past during one.
#[inline]
fn last_before_outage(model: &Model, now: Seconds) -> Seconds {
    let outages = model.gauges.iter().flat_map(|gauge| &gauge.outages);
    let next = outages.filter(|outage| outage.end > now).map(|outage| outage.start).min();
    next.map_or(Seconds::NEVER, |start| model.timing.reconcile_from(start) - model.timing.sync_period)
}

//! Leaves out the reconciles that cannot change the replica count.
//!
//! While the pods are settled, the proposal depends on the reading alone, and never falls as an input rises. The
//! count can only move once every proposal in a whole stabilization window lies on one side of it. So we scan for
//! that moment, give the controller's history the proposals that can still matter, and let the core take over.
//!
//! A proposal cannot matter once a later one is at least as far out in its direction, or once a later one equals or
//! passes the current count: that one then blocks the same moves for longer.

use std::hint::select_unpredictable;

use super::bands::{Band, Bands, Corners, proposal};
use super::engine::Engine;
use super::model::{Model, round_up};
use super::readings::{BLOCK, Readings};
use crate::autoscaler::hpa::{Directions, Recommendation};
use crate::base::units::{Replicas, Seconds};

#[derive(Debug, Default)]
pub struct Skipper {
    bands: Bands,
    scanner: Scanner,
}

#[derive(Debug, Default)]
struct Scanner {
    /// The windows, rounded up to the first reconcile at which an entry has expired.
    up_window: Seconds,
    down_window: Seconds,
    /// Whether scaling up, and down, is disabled.
    disabled: Directions<bool>,
    has_outages: bool,
    /// Spells to remember, newest first.
    recalled: Vec<usize>,
}

/// Places readings against the band. A level rises with the proposal.
trait Levels {
    /// Lies on the same side of the band as the exact level.
    fn rough(&mut self, spell: usize) -> i64;
    fn exact(&self, spell: usize) -> i64;
    /// The lowest and the highest level in a whole block of spells, if they are known.
    fn extremes(&self, block: usize) -> Option<(i64, i64)>;
}

/// The level is the only input.
impl Levels for &Readings {
    #[inline(always)]
    fn rough(&mut self, spell: usize) -> i64 {
        self.exact(spell)
    }

    #[inline(always)]
    fn exact(&self, spell: usize) -> i64 {
        self.values[spell].0
    }

    #[inline(always)]
    fn extremes(&self, block: usize) -> Option<(i64, i64)> {
        self.extremes.get(block).copied()
    }
}

/// The level is the proposal itself.
struct Proposals<'a> {
    model: &'a Model,
    readings: &'a Readings,
    pods: Replicas,
    corners: &'a mut Corners,
}

impl Levels for Proposals<'_> {
    #[inline(always)]
    fn rough(&mut self, spell: usize) -> i64 {
        self.pods.0
            + self
                .corners
                .side(self.model, self.pods, self.readings.spell(spell)) as i64
    }

    fn exact(&self, spell: usize) -> i64 {
        proposal(self.model, self.pods, self.readings.spell(spell)).0
    }

    fn extremes(&self, _: usize) -> Option<(i64, i64)> {
        None
    }
}

impl Skipper {
    pub fn begin_run(&mut self, model: &Model) {
        let (scanner, period, Directions { up, down }) = (
            &mut self.scanner,
            model.timing.sync_period,
            model.hpa.windows(),
        );
        (scanner.up_window, scanner.down_window) = (
            round_up(up, period).max(period),
            round_up(down, period).max(period),
        );
        scanner.disabled = model.hpa.disabled();
        scanner.has_outages = model.gauges.iter().any(|gauge| !gauge.outages.is_empty());
    }

    /// Takes an engine that has arrived at a reconcile with settled pods to the next one that can matter.
    #[inline]
    pub fn skip(&mut self, engine: &mut Engine<'_>) {
        let (model, readings, pods) = (engine.model, engine.readings, engine.world.pods.total());
        if !engine.controller.reads_metrics(&model.hpa, pods) {
            return;
        }
        match self.bands.of(model, pods) {
            &mut Band::Interval(low, high) => self.scanner.scan(engine, low, high, readings),
            Band::Corners(corners) => self.scanner.scan(
                engine,
                pods.0,
                pods.0,
                Proposals {
                    model,
                    readings,
                    pods,
                    corners,
                },
            ),
            Band::Failing => {}
        }
    }
}

impl Scanner {
    /// From `low` to `high` are the levels at which the proposal equals the count.
    #[inline(always)]
    fn scan(&mut self, engine: &mut Engine<'_>, low: i64, high: i64, mut levels: impl Levels) {
        let (model, readings, current, from) = (
            engine.model,
            engine.readings,
            engine.world.pods.total(),
            engine.now,
        );
        let (hpa, history, lasts) = (
            &model.hpa,
            &mut engine.controller.history,
            &readings.lasts[..],
        );
        let (up_window, down_window) = (self.up_window, self.down_window);
        let can_rise = current < hpa.max_replicas && !self.disabled.up;
        // Without `behavior`, an old peak goes on raising the count by itself.
        if hpa.behavior.is_none()
            && can_rise
            && history.last_at_least(current + Replicas::ONE) + down_window > from
        {
            return;
        }
        let high = if can_rise { high } else { i64::MAX };
        let low = if current > hpa.min_replicas && !self.disabled.down {
            low
        } else {
            i64::MIN
        };
        let horizon = lasts[lasts.len() - 1].min(if self.has_outages {
            last_before_outage(model, from)
        } else {
            Seconds::NEVER
        });
        if horizon <= from {
            return;
        }

        let mut down_due = history.last_at_least(current) + down_window;
        let mut up_due = history.last_at_most(current) + up_window;
        let mut spell = engine.spell;
        let stop = 'scan: loop {
            let block_end = (spell / BLOCK + 1) * BLOCK;
            for &last in &lasts[spell..block_end.min(lasts.len())] {
                let here = levels.rough(spell);
                down_due = select_unpredictable(here >= low, last + down_window, down_due);
                up_due = select_unpredictable(here <= high, last + up_window, up_due);
                let due = down_due.min(up_due).min(horizon);
                if due <= last {
                    break 'scan due.max(from);
                }
                spell += 1;
            }
            while levels
                .extremes(spell / BLOCK)
                .is_some_and(|(lowest, highest)| low <= lowest && highest <= high)
                && lasts[spell + BLOCK - 1] < horizon
            {
                spell += BLOCK;
                (down_due, up_due) = (lasts[spell - 1] + down_window, lasts[spell - 1] + up_window);
            }
        };
        if stop == from {
            return;
        }

        // Walk back through the window of the side that the stop is on, flipping signs so that outward is up.
        let at_stop = levels.exact(spell);
        let (sign, edge, window) = if at_stop < low {
            (1, low, down_window)
        } else {
            (-1, high, up_window)
        };
        let oldest = from.max(stop - window + model.timing.sync_period);
        let (mut furthest, mut earlier) = (sign * at_stop, spell);
        while furthest < sign * edge && earlier > engine.spell && lasts[earlier - 1] >= oldest {
            earlier -= 1;
            let outward = sign * levels.exact(earlier);
            if outward > furthest {
                furthest = outward;
                self.recalled.push(earlier);
            }
        }
        while let Some(spell) = self.recalled.pop() {
            history.remember(
                hpa,
                Recommendation {
                    replicas: proposal(model, current, readings.spell(spell)),
                    time: lasts[spell],
                },
            );
        }
        engine.leap(stop, spell);
    }
}

/// The last reconcile before the next outage, which is in the past during one.
fn last_before_outage(model: &Model, now: Seconds) -> Seconds {
    let outages = model.gauges.iter().flat_map(|gauge| &gauge.outages);
    let next = outages
        .filter(|outage| outage.end > now)
        .map(|outage| outage.start)
        .min();
    next.map_or(Seconds::NEVER, |start| {
        model.timing.reconcile_from(start) - model.timing.sync_period
    })
}

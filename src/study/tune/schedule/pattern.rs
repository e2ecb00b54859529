//! Where in the day and the week the load rises faster than pods start, and the windows that cover
//! those rises. It only proposes: replays decide.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::window::{Days, Window};
use crate::base::units::{Replicas, Seconds};
use crate::sim::Curve;

const MAX_WINDOWS: usize = 4;
/// A rise that comes more rarely is taken for chance.
const RECURS_ONE_DAY_IN: usize = 4;
/// Windows are made of whole slots. Every time zone is a whole number of them from UTC.
const SLOT: Seconds = Seconds(900);
const SLOTS_PER_DAY: usize = 96;
/// With its lead, a window must stay shorter than a day.
const MAX_WINDOW_SLOTS: usize = 80;
/// An autoscaler keeps its pods for about this long after the load falls.
const HOLD: Seconds = Seconds(300);
/// A window has this many times the pods that the rises in it needed, since later ones may be
/// higher, and since the HPA's tolerance can leave it a tenth short.
const SPARE_FACTOR: f64 = 1.25;
/// Each count that is tried for a window is this many times the one before.
const COUNT_STEP: f64 = 1.1;
/// Weekends differ if each of their days has this many times the load of each weekday, or the reverse.
const WEEKEND_CONTRAST: f64 = 1.15;

/// The pods that the load needs, laid over a local calendar.
pub struct Pattern {
    needed: Curve,
    end: Seconds,
    /// In order of time, without gaps.
    slots: Vec<Slot>,
    /// From a rise in load until new pods serve.
    reaction: Seconds,
}

struct Slot {
    from: Seconds,
    /// Counts the local days from the first.
    day: usize,
    weekday: i64,
    /// Its position in the day.
    index: usize,
    peak: f64,
}

/// What a proposal assumes of the autoscaler, and how it trades pods for overload.
#[derive(Debug, Clone, Copy)]
pub struct Assumptions {
    /// The autoscaler alone runs this many times the pods that the load needs.
    pub headroom: f64,
    /// A second of overload is worth this many seconds of the mean need for pods.
    pub overload_price: f64,
}

/// A rise that the autoscaler alone would meet too late.
struct Rise<'a> {
    slot: &'a Slot,
    pods: f64,
    seconds: f64,
}

/// A window as it is weighed: before its lead and its spare pods.
struct Cover {
    days: Days,
    slots: Range<usize>,
    pods: f64,
    /// In pod-seconds.
    gain: f64,
}

impl Pattern {
    /// `needed` lasts until `end`, and its time 0 is `epoch` in Unix time.
    pub fn new(
        needed: Curve,
        end: Seconds,
        epoch: i64,
        zone: &TimeZone,
        reaction: Seconds,
    ) -> Self {
        let mut slots: Vec<Slot> = Vec::new();
        let mut from = Seconds(-epoch.rem_euclid(SLOT.0));
        while from < end
            && let Ok(timestamp) = Timestamp::from_second(epoch + from.0)
        {
            let local = timestamp.to_zoned_datetime(zone.clone());
            let weekday = i64::from(local.weekday().to_sunday_zero_offset());
            let minutes = i64::from(local.hour()) * 60 + i64::from(local.minute());
            let last = slots.last();
            slots.push(Slot {
                from,
                day: last.map_or(0, |last| last.day + usize::from(last.weekday != weekday)),
                weekday,
                index: (minutes * 60 / SLOT.0) as usize,
                peak: needed.peak_in(from.max(Seconds::ZERO), from + SLOT) as f64,
            });
            from += SLOT;
        }
        Self {
            needed,
            end,
            slots,
            reaction,
        }
    }

    /// A few windows, the earliest first, each opened `lead` before the rises that it covers.
    pub fn windows(&self, assumptions: Assumptions, lead: Seconds) -> Vec<Window> {
        let mut rises = self.recurring_rises(assumptions.headroom);
        let mut windows = Vec::new();
        while windows.len() < MAX_WINDOWS
            && let Some(cover) = self.best_cover(&rises, assumptions, lead)
        {
            rises.retain(|rise| !cover.includes(rise));
            windows.push(Window {
                days: cover.days,
                opens: Seconds(cover.slots.start as i64 * SLOT.0) - lead,
                closes: Seconds(cover.slots.end as i64 * SLOT.0),
                replicas: Replicas::ceil(cover.pods * SPARE_FACTOR),
            });
        }
        windows.sort_by_key(|window| window.opens);
        windows
    }

    /// Those that come at about the same time on several days.
    fn recurring_rises(&self, headroom: f64) -> Vec<Rise<'_>> {
        let mut rises = Vec::new();
        let mut days_with_rise = vec![BTreeSet::new(); SLOTS_PER_DAY];
        let lowest = self.slots.iter().map(|slot| slot.peak).reduce(f64::min);
        for (from, to, pods) in self.needed.spans(self.end) {
            let seen = from - self.reaction;
            if seen <= Seconds::ZERO {
                continue;
            }
            let before = self.needed.peak_in((seen - HOLD).max(Seconds::ZERO), seen);
            let running = (before as f64 * headroom).ceil();
            let started = self.slots.partition_point(|slot| slot.from <= from);
            if pods as f64 <= running.max(lowest.unwrap_or_default()) || started == 0 {
                continue;
            }
            // Without headroom nothing scales on load, so the shortage lasts.
            let until = if headroom > 0.0 {
                to.min(from + self.reaction)
            } else {
                to
            };
            for slot in self.slots[started - 1..].iter() {
                let overlap = until.min(slot.from + SLOT) - from.max(slot.from);
                if overlap <= Seconds::ZERO {
                    break;
                }
                days_with_rise[slot.index].insert(slot.day);
                rises.push(Rise {
                    slot,
                    pods: pods as f64,
                    seconds: overlap.as_f64(),
                });
            }
        }
        let day_count = self.slots.last().map_or(0, |slot| slot.day + 1);
        let enough_days = day_count.div_ceil(RECURS_ONE_DAY_IN).max(2);
        rises.retain(|rise| {
            let index = rise.slot.index;
            let nearby = &days_with_rise[index.saturating_sub(1)..(index + 2).min(SLOTS_PER_DAY)];
            let days: BTreeSet<_> = nearby.iter().flatten().collect();
            days.len() >= enough_days
        });
        rises
    }

    /// None if no window is worth its pods.
    fn best_cover(
        &self,
        rises: &[Rise<'_>],
        assumptions: Assumptions,
        lead: Seconds,
    ) -> Option<Cover> {
        let highest = rises.iter().map(|rise| rise.pods).reduce(f64::max)?;
        let mut best: Option<Cover> = None;
        for &days in self.kinds_of_day() {
            let mut pods = highest;
            while pods >= 1.0 {
                let cover = self.best_hours(rises, assumptions, lead, days, pods);
                if cover.gain > best.as_ref().map_or(0.0, |best| best.gain) {
                    best = Some(cover);
                }
                pods = (pods / COUNT_STEP).floor();
            }
        }
        best
    }

    /// The run of slots in which that many pods on those days gain the most.
    fn best_hours(
        &self,
        rises: &[Rise<'_>],
        assumptions: Assumptions,
        lead: Seconds,
        days: Days,
        pods: f64,
    ) -> Cover {
        let mut extra_pods = [0.0; SLOTS_PER_DAY];
        for slot in self.slots.iter().filter(|slot| days.contains(slot.weekday)) {
            extra_pods[slot.index] +=
                (pods * SPARE_FACTOR - slot.peak * assumptions.headroom).max(0.0);
        }
        let price = assumptions.overload_price * mean_peak(&self.slots);
        let mut gains = extra_pods.map(|extra| -extra * SLOT.as_f64());
        for rise in rises {
            if rise.pods <= pods && days.contains(rise.slot.weekday) {
                gains[rise.slot.index] += rise.seconds * price;
            }
        }
        let mut best = Cover {
            days,
            slots: 0..0,
            pods,
            gain: 0.0,
        };
        for first in (0..SLOTS_PER_DAY).filter(|&first| gains[first] > 0.0) {
            let slot_before = (first + SLOTS_PER_DAY - 1) % SLOTS_PER_DAY;
            let mut gain = -extra_pods[slot_before] * lead.as_f64();
            for (last, slot_gain) in gains.iter().enumerate().skip(first).take(MAX_WINDOW_SLOTS) {
                gain += slot_gain;
                if gain > best.gain {
                    best.gain = gain;
                    best.slots = first..last + 1;
                }
            }
        }
        best
    }

    /// Weekdays and weekends are told apart only if the load of every day does so.
    fn kinds_of_day(&self) -> &'static [Days] {
        let range_on = |days: Days| {
            let whole_days = self.slots.chunk_by(|a, b| a.day == b.day);
            let loads = whole_days
                .filter(|day| day.len() >= SLOTS_PER_DAY / 2 && days.contains(day[0].weekday))
                .map(mean_peak);
            Some(loads.clone().reduce(f64::min)?..loads.reduce(f64::max)?)
        };
        let is_below =
            |low: &Range<f64>, high: &Range<f64>| low.end * WEEKEND_CONTRAST < high.start;
        if let Some(weekdays) = range_on(Days::Weekdays)
            && let Some(weekend) = range_on(Days::Weekend)
            && (is_below(&weekend, &weekdays) || is_below(&weekdays, &weekend))
        {
            return &[Days::All, Days::Weekdays, Days::Weekend];
        }
        &[Days::All]
    }
}

impl Cover {
    fn includes(&self, rise: &Rise<'_>) -> bool {
        self.days.contains(rise.slot.weekday)
            && self.slots.contains(&rise.slot.index)
            && rise.pods <= self.pods * SPARE_FACTOR
    }
}

fn mean_peak(slots: &[Slot]) -> f64 {
    slots.iter().map(|slot| slot.peak).sum::<f64>() / slots.len() as f64
}

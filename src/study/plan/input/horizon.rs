//! The days that a plan covers.

use std::ops::Range;

use super::settings::Settings;
use crate::base::decode::Fault;
use crate::base::error::{ErrorKind, error};
use crate::base::path::KeyPath;
use crate::base::units::Seconds;
use crate::sim::Demand;
use crate::trace::time;

const MAX_DAYS_AHEAD: i64 = 1100;
/// In one sample, each of which is held in memory.
const MAX_VALUES: i64 = 20_000_000;
/// A plan that an event implies goes on for this long after it.
const AFTER_EVENT: Seconds = Seconds::DAY;

/// The end of the plan that these settings ask for, since the start of a history that ends at
/// `end`. None if they name no date after it.
pub fn wanted_end(settings: &Settings, end: Seconds) -> Option<Seconds> {
    let later = settings.events.iter().filter(|event| event.at >= end);
    let last_event_end = later.map(|event| event.end()).max();
    match (settings.until, last_event_end) {
        (Some(until), last) => Some(until).max(last),
        (None, last) => last.map(|last| last + AFTER_EVENT),
    }
}

/// Fails if a service cannot be planned over a horizon that begins at its history's end. `covered`
/// is the history's length, with the time for which its last sample stands.
pub fn check(
    settings: &Settings,
    history: &Demand,
    covered: Seconds,
    horizon: &Range<Seconds>,
) -> Result<(), Fault> {
    let key = if settings.until.is_some() {
        "plan.until"
    } else {
        "plan.events"
    };
    let fault = |error| Err(Fault::fatal(KeyPath::of(key), error));
    let length = horizon.end - horizon.start;
    if covered < Seconds::DAY {
        let end = time::describe(history.end(), history.epoch);
        let error = error!("lies after the trace, which is too short to plan ahead from");
        let help = format!("give at least a day of history, or a moment before its end at {end}");
        return fault(error.help(help));
    }
    if length.0 > MAX_DAYS_AHEAD * Seconds::DAY.0 {
        let error = error!("is more than the limit of {MAX_DAYS_AHEAD} days after the trace");
        return fault(error.help("check the year").of_kind(ErrorKind::Limit));
    }
    let values_a_day = history.times.len() as i64 * Seconds::DAY.0 / history.end().0.max(1);
    if length.0 / Seconds::DAY.0 * values_a_day > MAX_VALUES {
        let error = error!("makes a future of more than the limit of {MAX_VALUES} values");
        let help = "plan to an earlier date, or give a trace with a longer step";
        return fault(error.help(help).of_kind(ErrorKind::Limit));
    }
    let mut events = settings.events.iter();
    if let Some(index) = events.position(|event| event.at < horizon.start) {
        let start = time::describe(horizon.start, history.epoch);
        let error = error!("is in the past: the plan begins where the trace ends, at {start}");
        let help = "give the date on which you expect it; `like` takes its shape from a past one";
        let path = KeyPath::of("plan.events").index(index).key("at");
        return Err(Fault::fatal(path, error.help(help)));
    }
    Ok(())
}

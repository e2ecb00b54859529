//! How long some settings take to catch up with a load that rises at once.

use std::sync::Arc;

use serde::Serialize;

use crate::autoscaler::{Model, Simulator};
use crate::base::units::{Amount, Seconds};
use crate::sim::{Demand, Timeline, Timing};

/// The service has this long to recover.
pub const PATIENCE: Seconds = Seconds::HOUR;
pub const DOUBLING: f64 = 2.0;
const BEFORE_PEAK: Seconds = Seconds(240);
const AFTER_PEAK: Seconds = Seconds(60);
/// A crash loop has lulls. It is over after this long, when the kubelet too forgets it.
const QUIET_SPELL: Seconds = Seconds(600);
/// Requests are failing while the share that fails is this much higher than before the rise.
const NOTABLE_FAILURES: f64 = 0.01;
/// A higher share before the rise is an outage already, and excuses no more.
const MOST_USUAL_FAILURES: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Recovery {
    /// The seconds from the rise to the end of the trouble, which are 0 if there is none.
    After(f64),
    /// It is still in trouble when the trial ends.
    Never,
}

impl Recovery {
    /// Replays `demand` up to `time`, and from then on `factor` times the load that it has there.
    pub fn from_rise(model: &Model, demand: &Demand, time: Seconds, factor: f64) -> Self {
        let run = |length: Seconds| {
            let risen = with_rise(model, demand, time, factor, length);
            Simulator::default()
                .outcome(model, &Arc::new(risen))
                .timeline
        };
        if model.workload.requests.is_some() {
            let timeline = run(PATIENCE + QUIET_SPELL);
            return Self::at_first_quiet_spell(
                troubles(&timeline, model.workload.timing, time),
                time,
            );
        }
        match run(PATIENCE).overloads.last() {
            Some(&(_, until)) if until >= (time + PATIENCE).as_f64() - 1.0 => Self::Never,
            Some(&(_, until)) => Self::After((until - time.as_f64()).max(0.0).round()),
            None => Self::After(0.0),
        }
    }

    fn at_first_quiet_spell(mut troubles: Vec<(f64, f64)>, rise: Seconds) -> Self {
        troubles.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut quiet_from = rise.as_f64();
        for (start, end) in troubles {
            if start >= quiet_from + QUIET_SPELL.as_f64() {
                break;
            }
            quiet_from = quiet_from.max(end);
        }
        if quiet_from > (rise + PATIENCE).as_f64() {
            return Self::Never;
        }
        Self::After((quiet_from - rise.as_f64()).round())
    }
}

/// The load that a rise at `time` multiplies. Queues absorb a short burst, so with them it is a mean.
pub fn load_at(model: &Model, demand: &Demand, signal: usize, time: Seconds) -> Amount {
    let from = (time - BEFORE_PEAK).max(Seconds::ZERO);
    let to = (time + AFTER_PEAK).min(demand.end());
    if model.workload.requests.is_some() && from < to {
        demand.mean(signal, from, to)
    } else {
        demand.value_at(signal, time)
    }
}

fn with_rise(
    model: &Model,
    demand: &Demand,
    time: Seconds,
    factor: f64,
    length: Seconds,
) -> Demand {
    let pieces = demand.pieces(Seconds::ZERO, time);
    let samples: Vec<usize> = pieces.map(|(sample, ..)| sample).collect();
    let mut times: Vec<Seconds> = samples.iter().map(|&sample| demand.times[sample]).collect();
    times.extend([time, time + length]);
    demand.derive(times, demand.epoch, |signal| {
        let index = demand.position(&signal.name).unwrap_or_default();
        let risen = load_at(model, demand, index, time)
            .scaled(factor)
            .min(Amount::MAX);
        let before = samples.iter().map(|&sample| signal.values[sample]);
        before.chain([risen; 2]).collect()
    })
}

/// The start and the end of each overload, each restart and each time in which requests fail.
fn troubles(timeline: &Timeline, timing: Timing, rise: Seconds) -> Vec<(f64, f64)> {
    let mut troubles = timeline.overloads.clone();
    let restarts = timeline.restarts.0.iter().filter(|&&(_, count)| count > 0);
    troubles.extend(restarts.map(|(time, _)| (time.as_f64(), time.as_f64())));
    let mut usual = 0.0;
    let mut start = timing.phase;
    for row in &timeline.requests {
        let end = start + timing.sync_period;
        if end <= rise {
            usual = row.failed_share().min(MOST_USUAL_FAILURES);
        } else if row.failed_share() > usual + NOTABLE_FAILURES {
            troubles.push((start.as_f64(), end.as_f64()));
        }
        start = end;
    }
    troubles
}

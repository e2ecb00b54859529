//! How long some settings take to catch up with a load that doubles.

use std::sync::Arc;

use serde::Serialize;

use crate::autoscaler::{Model, Simulator};
use crate::base::units::{Amount, Seconds};
use crate::sim::Demand;

/// The doubled load lasts this long.
pub const PATIENCE: Seconds = Seconds::HOUR;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Recovery {
    /// The seconds from the doubling to the end of the last overload, which are 0 if there is none.
    After(f64),
    /// It is still overloaded when the trial ends.
    Never,
}

impl Recovery {
    /// Replays `demand` up to `time`, and from then on twice the load that it has there.
    pub fn from_doubling(model: &Model, demand: &Demand, time: Seconds) -> Self {
        let mut samples: Vec<usize> = demand
            .pieces(Seconds::ZERO, time)
            .map(|(sample, ..)| sample)
            .collect();
        let mut times: Vec<Seconds> = samples.iter().map(|&sample| demand.times[sample]).collect();
        let before = samples.len();
        samples.extend([demand.index_at(time); 2]);
        times.extend([time, time + PATIENCE]);
        let doubled = demand.derive(times, demand.epoch, |signal| {
            let value = |(position, &sample): (usize, &usize)| {
                let factor = if position < before { 1.0 } else { 2.0 };
                signal.values[sample].scaled(factor).min(Amount::MAX)
            };
            samples.iter().enumerate().map(value).collect()
        });
        let end = doubled.end().as_f64();
        let outcome = Simulator::default().outcome(model, &Arc::new(doubled));
        match outcome.timeline.overloads.last() {
            Some(&(_, until)) if until >= end - 1.0 => Self::Never,
            Some(&(_, until)) => Self::After((until - time.as_f64()).max(0.0).round()),
            None => Self::After(0.0),
        }
    }
}

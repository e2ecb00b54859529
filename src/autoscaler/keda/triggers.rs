//! A ScaledObject's triggers, as its poll and its HPA read them.

use std::ops::Range;

use super::poll::{Activity, PartitionCap};
use crate::base::units::{Amount, Seconds};
use crate::sim::{Demand, Outage, shift_earlier};

#[derive(Debug, Clone, PartialEq)]
pub struct Trigger {
    pub source: TriggerSource,
    pub activation: Amount,
    /// The HPA gets the last poll's value, not a fresh one.
    pub is_cached: bool,
    pub cap: Option<PartitionCap>,
    pub outages: Vec<Outage>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TriggerSource {
    /// An index into the demand's signals.
    Signal(usize),
    Backlog,
    /// `value` within the windows, which are in order, and 0 outside them.
    Cron {
        value: Amount,
        windows: Vec<Range<Seconds>>,
    },
}

impl Trigger {
    /// Prepares it for a run that begins `from` later.
    pub(super) fn start_at(&mut self, from: Seconds) {
        shift_earlier(&mut self.outages, from);
        if let TriggerSource::Cron { windows, .. } = &mut self.source {
            shift_earlier(windows, from);
        }
    }
}

impl TriggerSource {
    fn value(&self, demand: &Demand, now: Seconds, backlog: Amount) -> Amount {
        match self {
            Self::Signal(signal) => demand.value_at(*signal, now),
            Self::Backlog => backlog,
            Self::Cron { value, windows } => {
                let ended = windows.partition_point(|window| window.end <= now);
                match windows.get(ended) {
                    Some(window) if window.contains(&now) => *value,
                    _ => Amount::ZERO,
                }
            }
        }
    }
}

/// The triggers during one run.
pub struct Triggers<'a> {
    triggers: &'a [Trigger],
    demand: &'a Demand,
    /// Each one's value at the last poll that could read it.
    polled: Vec<Amount>,
}

impl<'a> Triggers<'a> {
    pub fn new(triggers: &'a [Trigger], demand: &'a Demand) -> Self {
        Self {
            triggers,
            demand,
            polled: vec![Amount::ZERO; triggers.len()],
        }
    }

    pub fn poll(&mut self, now: Seconds, backlog: Amount) -> Activity {
        let mut activity = Activity {
            // With only cpu and memory triggers, an object is always active.
            is_active: self.triggers.is_empty(),
            has_error: false,
        };
        for (trigger, polled) in self.triggers.iter().zip(&mut self.polled) {
            if trigger.outages.iter().any(|outage| outage.contains(&now)) {
                activity.has_error = true;
            } else {
                *polled = trigger.source.value(self.demand, now, backlog);
                activity.is_active |= *polled > trigger.activation;
            }
        }
        activity
    }

    /// What KEDA's metrics server answers the HPA.
    pub fn metric(&self, index: usize, now: Seconds, backlog: Amount) -> Amount {
        let trigger = &self.triggers[index];
        let value = if trigger.is_cached {
            self.polled[index]
        } else {
            trigger.source.value(self.demand, now, backlog)
        };
        trigger.cap.map_or(value, |cap| cap.apply(value))
    }
}

//! A ScaledObject's triggers, as its poll and its HPA read them.

use super::demand::Demand;
use super::model::Outage;
use crate::autoscaler::keda::{Activity, PartitionCap, Poller, Write};
use crate::base::units::{Amount, Replicas, Seconds};

#[derive(Debug, Clone, PartialEq)]
pub struct Keda {
    pub poller: Poller,
    pub polling_interval: Seconds,
    /// All but cpu and memory, which the poll never sees.
    pub triggers: Vec<Trigger>,
}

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
    Signal(usize),
    Backlog,
    /// This value within these stretches, which are in order, and 0 outside them.
    Cron(Amount, Vec<Outage>),
}

pub struct KedaState<'a> {
    keda: &'a Keda,
    demand: &'a Demand,
    pub next_poll: Seconds,
    last_active: Option<Seconds>,
    polled: Vec<Amount>,
    /// What the polls have written since the last reconcile.
    pub writes: Vec<Write>,
}

impl<'a> KedaState<'a> {
    pub fn new(keda: &'a Keda, demand: &'a Demand) -> Self {
        let polled = vec![Amount::ZERO; keda.triggers.len()];
        Self {
            keda,
            demand,
            next_poll: Seconds::ZERO,
            last_active: None,
            polled,
            writes: Vec::new(),
        }
    }

    pub fn is_paused(&self) -> bool {
        self.keda.poller.pauses.paused
    }

    /// Makes the poll that is due, and returns the replica count after it.
    pub fn poll(&mut self, current: Replicas, backlog: Amount) -> Replicas {
        let now = self.next_poll;
        self.next_poll += self.keda.polling_interval;
        // With only cpu and memory triggers, an object is always active.
        let mut found = Activity {
            is_active: self.keda.triggers.is_empty(),
            has_error: false,
        };
        for (index, trigger) in self.keda.triggers.iter().enumerate() {
            if trigger.outages.iter().any(|outage| outage.contains(&now)) {
                found.has_error = true;
            } else {
                self.polled[index] = self.source_value(trigger, now, backlog);
                found.is_active |= self.polled[index] > trigger.activation;
            }
        }
        let write = self
            .keda
            .poller
            .poll(&mut self.last_active, found, current, now);
        self.writes.extend(write);
        write.map_or(current, |write| write.to)
    }

    /// What KEDA's metrics server answers the HPA.
    pub fn metric(&self, index: usize, now: Seconds, backlog: Amount) -> Amount {
        let trigger = &self.keda.triggers[index];
        let value = if trigger.is_cached {
            self.polled[index]
        } else {
            self.source_value(trigger, now, backlog)
        };
        trigger.cap.map_or(value, |cap| cap.apply(value))
    }

    fn source_value(&self, trigger: &Trigger, now: Seconds, backlog: Amount) -> Amount {
        match &trigger.source {
            TriggerSource::Signal(signal) => self.demand.value_at(*signal, now),
            TriggerSource::Backlog => backlog,
            TriggerSource::Cron(value, windows) => {
                let next = windows.get(windows.partition_point(|window| window.end <= now));
                if next.is_some_and(|window| window.contains(&now)) {
                    *value
                } else {
                    Amount::ZERO
                }
            }
        }
    }
}

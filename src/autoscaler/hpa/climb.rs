//! How long the scale-up rules take to let a count through.

use super::config::Hpa;
use super::limits::ScaleEvents;
use crate::base::units::{Replicas, Seconds};

impl Hpa {
    /// The time from the first reconcile that wants `to` until the one that grants it, whatever the maximum.
    /// None if that takes longer than a day.
    pub fn time_to_climb(&self, from: Replicas, to: Replicas, period: Seconds) -> Option<Seconds> {
        let unbounded = Self {
            max_replicas: to,
            ..self.clone()
        };
        let mut events = ScaleEvents::default();
        let mut current = from;
        let mut now = self.windows().up;
        while now <= Seconds::DAY {
            let granted = events.limit(&unbounded, current, to, now).replicas;
            if granted >= to {
                return Some(now);
            }
            events.record(&unbounded, current, granted, now);
            current = granted;
            now += period;
        }
        None
    }
}

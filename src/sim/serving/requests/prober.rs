//! The kubelet's worker for one probe of one container.

use super::settings::ProbeRule;
use crate::base::units::Seconds;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Prober {
    /// In a row.
    failures: u32,
    /// When the probe that is under way times out. No other is sent until then.
    times_out_at: Option<Seconds>,
}

impl Prober {
    /// Comes to `now`, when a probe would wait this many seconds. `phase` is where in its period it
    /// is sent, from 0 to 1.
    pub fn tick(&mut self, rule: Option<ProbeRule>, now: Seconds, phase: f64, wait: f64) {
        let Some(rule) = rule else { return };
        if self.times_out_at.take_if(|time| *time <= now).is_some() {
            self.failures += 1;
        }
        let is_due = now.0 % rule.period.0 == (phase * rule.period.as_f64()) as i64;
        if !is_due || self.times_out_at.is_some() {
            return;
        }
        if wait > rule.timeout.as_f64() {
            self.times_out_at = Some(now + rule.timeout);
        } else {
            self.failures = 0;
        }
    }

    pub fn has_failed(&self, rule: Option<ProbeRule>) -> bool {
        rule.is_some_and(|rule| self.failures >= rule.failure_threshold)
    }

    pub fn is_at_rest(&self) -> bool {
        *self == Self::default()
    }
}

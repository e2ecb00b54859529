//! A container's probe.

use serde::Deserialize;
use serde_json::Value;

use crate::base::units::Seconds;

/// As in Kubernetes, 0 stands for a field's default.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Probe {
    initial_delay_seconds: u32,
    period_seconds: u32,
    pub success_threshold: u16,
    failure_threshold: u16,
    timeout_seconds: u32,
    pub http_get: Option<HttpGet>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct HttpGet {
    pub path: Value,
    /// A number, or the name of one of the container's ports.
    pub port: Value,
}

impl Probe {
    pub(super) fn delay(&self) -> Seconds {
        Seconds(self.initial_delay_seconds.into())
    }

    pub fn period(&self) -> Seconds {
        match self.period_seconds {
            0 => Seconds(10),
            seconds => Seconds(seconds.into()),
        }
    }

    pub(super) fn periods(&self, count: i64) -> Seconds {
        Seconds(count * self.period().0)
    }

    /// Ticks come every period from the container's start; those before the initial delay are
    /// skipped, not put off.
    pub(super) fn first_tick_from(&self, earliest: Seconds) -> Seconds {
        let earliest = earliest.max(self.delay());
        let ticks = (earliest.0 as u64).div_ceil(self.period().0 as u64);
        self.periods(ticks as i64)
    }

    pub fn timeout(&self) -> Seconds {
        Seconds(self.timeout_seconds.max(1).into())
    }

    pub fn failure_threshold(&self) -> u16 {
        match self.failure_threshold {
            0 => 3,
            threshold => threshold,
        }
    }

    /// How long a container may fail this probe before it is killed.
    pub fn budget(&self) -> Seconds {
        self.delay() + self.periods(self.failure_threshold().into())
    }
}

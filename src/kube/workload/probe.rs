//! A container's probe.

use serde::Deserialize;

use crate::base::units::Seconds;

/// As in Kubernetes, 0 stands for a field's default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Probe {
    initial_delay_seconds: u32,
    period_seconds: u32,
    pub success_threshold: u16,
    failure_threshold: u16,
}

impl Probe {
    pub(super) fn delay(self) -> Seconds {
        Seconds(self.initial_delay_seconds.into())
    }

    pub(super) fn period(self) -> Seconds {
        match self.period_seconds {
            0 => Seconds(10),
            seconds => Seconds(seconds.into()),
        }
    }

    pub(super) fn periods(self, count: i64) -> Seconds {
        Seconds(count * self.period().0)
    }

    /// Ticks come every period from the container's start; those before the initial delay are
    /// skipped, not put off.
    pub(super) fn first_tick_from(self, earliest: Seconds) -> Seconds {
        let earliest = earliest.max(self.delay());
        let ticks = (earliest.0 as u64).div_ceil(self.period().0 as u64);
        self.periods(ticks as i64)
    }

    /// How long a container may fail this probe before it is killed.
    pub fn budget(self) -> Seconds {
        let failures = match self.failure_threshold {
            0 => 3,
            threshold => threshold,
        };
        self.delay() + self.periods(failures.into())
    }
}

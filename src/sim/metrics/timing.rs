//! When readings are taken, and when the autoscaler reconciles.

use crate::base::units::Seconds;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    pub sync_period: Seconds,
    /// The time of the first reconcile.
    pub phase: Seconds,
    pub reading_interval: Seconds,
    pub reading_delay: Seconds,
}

impl Timing {
    /// When the reading that a reconcile at `now` sees was taken.
    #[inline]
    pub fn reading_time(&self, now: Seconds) -> Seconds {
        let available = (now - self.reading_delay).0.max(0) as u64;
        let past_reading = available % self.reading_interval.0 as u64;
        Seconds((available - past_reading) as i64)
    }

    /// The same, given an earlier reading. It is nearly always that one or the next, which saves a
    /// division.
    #[inline]
    pub fn reading_time_after(&self, earlier: Seconds, now: Seconds) -> Seconds {
        let age = now - self.reading_delay - earlier;
        let interval = self.reading_interval;
        if age < interval {
            earlier
        } else if age < interval + interval {
            earlier + interval
        } else {
            self.reading_time(now)
        }
    }

    /// The first reconcile at or after `time`.
    #[inline]
    pub fn reconcile_from(&self, time: Seconds) -> Seconds {
        self.phase + round_up(time - self.phase, self.sync_period)
    }

    /// The last reconcile before `time`, or a time before the first if there is none.
    #[inline]
    pub fn reconcile_before(&self, time: Seconds) -> Seconds {
        self.reconcile_from(time) - self.sync_period
    }

    /// The first reconcile whose reading was taken at or after `time`, which is later than 0.
    pub fn first_to_see(&self, time: Seconds) -> Seconds {
        self.reconcile_from(round_up(time, self.reading_interval) + self.reading_delay)
    }

    /// How many reconciles a run that ends at `end` has.
    pub fn reconciles(&self, end: Seconds) -> i64 {
        let after_end = self.reconcile_from(end + Seconds(1));
        (after_end - self.phase).0 / self.sync_period.0
    }
}

/// The least multiple of `step` that is neither negative nor below `time`.
#[inline]
pub fn round_up(time: Seconds, step: Seconds) -> Seconds {
    Seconds((time.0.max(0) as u64).next_multiple_of(step.0 as u64) as i64)
}

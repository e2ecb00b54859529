//! The stabilization windows: stabilizeRecommendation and stabilizeRecommendationWithBehaviors.

use std::collections::VecDeque;

use super::config::{Directions, Hpa};
use crate::base::units::{Replicas, Seconds};

/// The replica count that the metrics proposed at one reconcile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Recommendation {
    pub replicas: Replicas,
    pub time: Seconds,
}

/// The replica count that the stabilization windows let through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stabilized {
    pub replicas: Replicas,
    /// The earlier recommendation that overruled the metrics' proposal, if one did.
    pub held_by: Option<Recommendation>,
}

/// The past recommendations that can still matter.
///
/// Upstream keeps them all, and scans them for the lowest in the scale-up window and the highest in the scale-down
/// window. An entry can never again be the lowest once a newer one is as low, because it expires first. So we drop it,
/// and the lowest is always at the front. The same goes for the highest.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// The scale-up window. Counts rise from the oldest entry to the newest.
    lows: VecDeque<Recommendation>,
    /// The scale-down window. Counts fall from the oldest entry to the newest.
    highs: VecDeque<Recommendation>,
}

impl History {
    /// Records the proposal, and returns the count that the windows allow.
    #[inline(always)]
    pub fn stabilize(
        &mut self,
        hpa: &Hpa,
        current: Replicas,
        proposed: Replicas,
        now: Seconds,
    ) -> Stabilized {
        let windows = hpa.windows();
        drop_expired(&mut self.lows, windows.up, now);
        drop_expired(&mut self.highs, windows.down, now);
        let newest = Recommendation {
            replicas: proposed,
            time: now,
        };
        self.remember(hpa, newest);

        // A window of zero seconds stores nothing, so only the proposal itself counts.
        let lowest = *self.lows.front().unwrap_or(&newest);
        let highest = *self.highs.front().unwrap_or(&newest);
        let replicas = match hpa.behavior {
            Some(_) => current.max(lowest.replicas).min(highest.replicas),
            // Without `behavior` the result is not capped at the current count: an old peak keeps driving it up.
            None => highest.replicas,
        };
        let deciding = if replicas > proposed { highest } else { lowest };
        Stabilized {
            replicas,
            held_by: (replicas != proposed).then_some(deciding),
        }
    }

    /// Adds a recommendation, which must not be older than the last one.
    #[inline(always)]
    pub fn remember(&mut self, hpa: &Hpa, new: Recommendation) {
        let windows = hpa.windows();
        if windows.up > Seconds::ZERO {
            drop_superseded(&mut self.lows, |old| old >= new.replicas);
            self.lows.push_back(new);
        }
        if windows.down > Seconds::ZERO {
            drop_superseded(&mut self.highs, |old| old <= new.replicas);
            self.highs.push_back(new);
        }
    }

    /// The entries of each window, oldest first.
    #[inline]
    pub fn windows(&self) -> Directions<&VecDeque<Recommendation>> {
        Directions {
            up: &self.lows,
            down: &self.highs,
        }
    }

    /// Replaces the entries with a saved copy of [`Self::windows`].
    pub fn restore(&mut self, saved: Directions<&[Recommendation]>) {
        self.lows.clear();
        self.lows.extend(saved.up);
        self.highs.clear();
        self.highs.extend(saved.down);
    }

    /// The time of the last recommendation of at least `replicas` in the scale-down window, or else `LONG_AGO`.
    #[inline]
    pub fn last_at_least(&self, replicas: Replicas) -> Seconds {
        self.highs
            .iter()
            .take_while(|old| old.replicas >= replicas)
            .last()
            .map_or(Seconds::LONG_AGO, |old| old.time)
    }

    /// The time of the last recommendation of at most `replicas` in the scale-up window, or else `LONG_AGO`.
    #[inline]
    pub fn last_at_most(&self, replicas: Replicas) -> Seconds {
        self.lows
            .iter()
            .take_while(|old| old.replicas <= replicas)
            .last()
            .map_or(Seconds::LONG_AGO, |old| old.time)
    }
}

/// Drops the oldest entries. One whose age equals the window's length has expired.
#[inline(always)]
fn drop_expired(window: &mut VecDeque<Recommendation>, length: Seconds, now: Seconds) {
    while window.front().is_some_and(|old| now - old.time >= length) {
        window.pop_front();
    }
}

/// Drops the newest entries, for as long as a new recommendation supersedes their counts.
#[inline(always)]
fn drop_superseded(
    window: &mut VecDeque<Recommendation>,
    is_superseded: impl Fn(Replicas) -> bool,
) {
    while window.back().is_some_and(|old| is_superseded(old.replicas)) {
        window.pop_back();
    }
}

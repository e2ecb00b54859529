//! The stabilization windows: stabilizeRecommendation and stabilizeRecommendationWithBehaviors.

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

/// What this stage needs of an HPA.
#[derive(Debug, Clone, Copy)]
pub struct Stabilization {
    pub windows: Directions<Seconds>,
    pub has_behavior: bool,
}

impl Stabilization {
    #[inline(always)]
    pub fn of(hpa: &Hpa) -> Self {
        Self {
            windows: hpa.windows(),
            has_behavior: hpa.behavior.is_some(),
        }
    }
}

/// The past recommendations that can still matter.
///
/// Upstream keeps them all, and scans them for the lowest in the scale-up window and the highest in the scale-down
/// window. An entry can never again be the lowest once a newer one is as low, because it expires first. So we drop it,
/// and the lowest is always at the front. The same goes for the highest.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// The scale-up window. Counts rise from the oldest entry to the newest.
    lows: Window,
    /// The scale-down window. Counts fall from the oldest entry to the newest.
    highs: Window,
}

impl History {
    /// Records the proposal, and returns the count that the windows allow.
    #[inline(always)]
    pub fn stabilize(
        &mut self,
        stabilization: Stabilization,
        current: Replicas,
        proposed: Replicas,
        now: Seconds,
    ) -> Stabilized {
        let windows = stabilization.windows;
        self.lows.drop_expired(windows.up, now);
        self.highs.drop_expired(windows.down, now);
        let newest = Recommendation {
            replicas: proposed,
            time: now,
        };
        self.remember(stabilization, newest);

        // A window of zero seconds stores nothing, so only the proposal itself counts.
        let lowest = *self.lows.as_slice().first().unwrap_or(&newest);
        let highest = *self.highs.as_slice().first().unwrap_or(&newest);
        let replicas = if stabilization.has_behavior {
            current.max(lowest.replicas).min(highest.replicas)
        } else {
            // Without `behavior` the result is not capped at the current count: an old peak keeps driving it up.
            highest.replicas
        };
        let deciding = if replicas > proposed { highest } else { lowest };
        Stabilized {
            replicas,
            held_by: (replicas != proposed).then_some(deciding),
        }
    }

    /// Adds a recommendation, which must not be older than the last one.
    #[inline(always)]
    pub fn remember(&mut self, stabilization: Stabilization, new: Recommendation) {
        let windows = stabilization.windows;
        if windows.up > Seconds::ZERO {
            self.lows.add(new, |old| old >= new.replicas);
        }
        if windows.down > Seconds::ZERO {
            self.highs.add(new, |old| old <= new.replicas);
        }
    }

    /// The entries of each window, oldest first.
    #[inline]
    pub fn windows(&self) -> Directions<&[Recommendation]> {
        Directions {
            up: self.lows.as_slice(),
            down: self.highs.as_slice(),
        }
    }

    /// Replaces the entries with a saved copy of [`Self::windows`].
    pub fn restore(&mut self, saved: Directions<&[Recommendation]>) {
        self.lows.clear();
        self.lows.entries.extend_from_slice(saved.up);
        self.highs.clear();
        self.highs.entries.extend_from_slice(saved.down);
    }

    /// The time of the last recommendation of at least `replicas` in the scale-down window, or else `LONG_AGO`.
    #[inline]
    pub fn last_at_least(&self, replicas: Replicas) -> Seconds {
        self.highs.last_blocking(|old| old >= replicas)
    }

    /// The time of the last recommendation of at most `replicas` in the scale-up window, or else `LONG_AGO`.
    #[inline]
    pub fn last_at_most(&self, replicas: Replicas) -> Seconds {
        self.lows.last_blocking(|old| old <= replicas)
    }
}

/// The recommendations in one window, oldest first.
///
/// Unlike a `VecDeque` it is one slice, which the fast engine scans, compares and copies often.
#[derive(Debug, Clone, Default)]
struct Window {
    entries: Vec<Recommendation>,
    /// Those before this have expired.
    first: usize,
}

impl Window {
    #[inline(always)]
    fn as_slice(&self) -> &[Recommendation] {
        &self.entries[self.first..]
    }

    #[inline(always)]
    fn drop_expired(&mut self, length: Seconds, now: Seconds) {
        while let Some(oldest) = self.entries.get(self.first)
            && now - oldest.time >= length
        {
            self.first += 1;
        }
    }

    /// Adds `new` in place of the newest entries that it supersedes.
    #[inline(always)]
    fn add(&mut self, new: Recommendation, is_superseded: impl Fn(Replicas) -> bool) {
        while let Some(newest) = self.as_slice().last()
            && is_superseded(newest.replicas)
        {
            self.entries.pop();
        }
        if self.entries.len() == self.first {
            self.clear();
        } else if self.first > self.entries.len() / 2 + 16 {
            self.entries.drain(..self.first);
            self.first = 0;
        }
        self.entries.push(new);
    }

    #[inline(always)]
    fn clear(&mut self) {
        self.entries.clear();
        self.first = 0;
    }

    /// The time of the last entry in the leading run of those that `blocks` is true of.
    #[inline(always)]
    fn last_blocking(&self, blocks: impl Fn(Replicas) -> bool) -> Seconds {
        let mut time = Seconds::LONG_AGO;
        for entry in self.as_slice() {
            if !blocks(entry.replicas) {
                break;
            }
            time = entry.time;
        }
        time
    }
}

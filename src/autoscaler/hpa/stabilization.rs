//! The stabilization windows: stabilizeRecommendation and stabilizeRecommendationWithBehaviors.

use std::collections::VecDeque;

use super::config::{Directions, Hpa};
use crate::base::units::{Replicas, Seconds};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Recommendation {
    pub replicas: Replicas,
    pub time: Seconds,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stabilized {
    pub replicas: Replicas,
    /// The recommendation in the window that kept the result from the metrics' proposal, if one did.
    pub held_by: Option<Recommendation>,
}

/// Past recommendations. Upstream keeps them all and scans them. Only each window's extreme is ever used, and an
/// entry can never be that again once a newer one is at least as extreme, so we drop it.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// For the scale-up window; rising from oldest to newest.
    lows: VecDeque<Recommendation>,
    /// For the scale-down window; falling from oldest to newest.
    highs: VecDeque<Recommendation>,
}

impl History {
    /// Times must not decrease.
    #[inline(always)]
    pub fn remember(&mut self, hpa: &Hpa, new: Recommendation) {
        let windows = hpa.windows();
        if windows.up > Seconds::ZERO {
            while self
                .lows
                .pop_back_if(|old| old.replicas >= new.replicas)
                .is_some()
            {}
            self.lows.push_back(new);
        }
        if windows.down > Seconds::ZERO {
            while self
                .highs
                .pop_back_if(|old| old.replicas <= new.replicas)
                .is_some()
            {}
            self.highs.push_back(new);
        }
    }

    #[inline(always)]
    pub fn stabilize(
        &mut self,
        hpa: &Hpa,
        current: Replicas,
        proposed: Replicas,
        now: Seconds,
    ) -> Stabilized {
        let windows = hpa.windows();
        let newest = Recommendation {
            replicas: proposed,
            time: now,
        };
        while self
            .lows
            .pop_front_if(|old| now - old.time >= windows.up)
            .is_some()
        {}
        while self
            .highs
            .pop_front_if(|old| now - old.time >= windows.down)
            .is_some()
        {}
        self.remember(hpa, newest);
        let [lowest, highest] =
            [&self.lows, &self.highs].map(|window| *window.front().unwrap_or(&newest));
        let replicas = match hpa.behavior {
            Some(_) => current.max(lowest.replicas).min(highest.replicas),
            // Not capped at the current count: an old peak keeps driving the count up.
            None => highest.replicas,
        };
        let held_by =
            (replicas != proposed).then_some(if replicas > proposed { highest } else { lowest });
        Stabilized { replicas, held_by }
    }

    /// All that it holds.
    #[inline]
    pub fn windows(&self) -> Directions<&VecDeque<Recommendation>> {
        Directions {
            up: &self.lows,
            down: &self.highs,
        }
    }

    /// Goes back to what [`Self::windows`] once gave.
    pub fn restore(&mut self, saved: Directions<&[Recommendation]>) {
        self.lows.clear();
        self.lows.extend(saved.up);
        self.highs.clear();
        self.highs.extend(saved.down);
    }

    /// When at least this many were last recommended, as far as the scale-down window knows.
    #[inline]
    pub fn last_at_least(&self, replicas: Replicas) -> Seconds {
        self.highs
            .iter()
            .take_while(|old| old.replicas >= replicas)
            .last()
            .map_or(Seconds::LONG_AGO, |old| old.time)
    }

    /// When at most this many were last recommended, as far as the scale-up window knows.
    #[inline]
    pub fn last_at_most(&self, replicas: Replicas) -> Seconds {
        self.lows
            .iter()
            .take_while(|old| old.replicas <= replicas)
            .last()
            .map_or(Seconds::LONG_AGO, |old| old.time)
    }
}

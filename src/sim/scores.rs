//! The scores of a run, and their names in every file.

use std::str::FromStr;

use crate::base::error::{Error, error};
use crate::base::words;

macro_rules! scores {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// One measure of a run. Less is better for all of them.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize, schemars::JsonSchema)]
        #[serde(try_from = "String")]
        #[schemars(!try_from)]
        #[non_exhaustive]
        pub enum Score {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Score {
            /// Every score, in the order of the columns in `sweep.csv`.
            pub const ALL: &[Score] = &[$(Score::$variant,)*];

            /// Its key in `summary.json` and in `objectives`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Score::$variant => $name,)*
                }
            }
        }
    };
}

scores! {
    /// The integral of the replica count, starting pods included.
    PodHours = "pod_hours",
    /// Time during which demand exceeds what the Ready pods can serve; with a queue, a wait beyond its bound.
    OverloadSeconds = "overload_seconds",
    /// That time over the length of the run, 0 to 1.
    OverloadShare = "overload_share",
    /// The longest unbroken overload.
    LongestOverloadSeconds = "longest_overload_seconds",
    /// Time during which the main container wants more CPU than its limit.
    ThrottledSeconds = "throttled_seconds",
    /// Demand beyond capacity over all demand, 0 to 1, for the worst signal.
    UnservedShare = "unserved_share",
    /// Changes of the replica count.
    ScaleEvents = "scale_events",
    /// Scale events in the other direction than the one before.
    Reversals = "reversals",
    /// The sum of all scale-up steps.
    PodsStarted = "pods_started",
    /// The highest replica count.
    PeakReplicas = "peak_replicas",
    /// Time with the replica count at its maximum.
    SecondsAtMax = "seconds_at_max",
    /// With `nodes`: the highest node count.
    PeakNodes = "peak_nodes",
    /// With `nodes`: the integral of the node count, starting nodes included.
    NodeHours = "node_hours",
    /// With `queue`: the most messages waiting.
    PeakBacklog = "peak_backlog",
    /// With `queue`: the longest that a message waited.
    LongestWaitSeconds = "longest_wait_seconds",
    /// With `queue`: the wait that 95% of messages stay within.
    P95WaitSeconds = "p95_wait_seconds",
    /// With `queue`: the longest time from a backlog forming to the queue being empty.
    TimeToDrainSeconds = "time_to_drain_seconds",
}

impl Score {
    /// Whether it adds up over time, so that a bound on it belongs to a run of a certain length.
    pub(crate) fn accumulates(self) -> bool {
        use Score::*;
        matches!(
            self,
            PodHours
                | OverloadSeconds
                | ThrottledSeconds
                | ScaleEvents
                | Reversals
                | PodsStarted
                | SecondsAtMax
                | NodeHours
        )
    }

    /// Whether it measures a shortage of pods, which more pods cure.
    pub(crate) fn is_shortage(self) -> bool {
        use Score::*;
        !matches!(
            self,
            PodHours | ScaleEvents | Reversals | PodsStarted | PeakReplicas | PeakNodes | NodeHours
        )
    }

    /// Whether only runs with nodes or a queue have it.
    pub(crate) fn is_opt_in(self) -> bool {
        self > Score::SecondsAtMax
    }
}

impl FromStr for Score {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = || {
            error!(
                "`{name}` is none of: {}",
                words::list(Score::ALL.iter().map(|score| score.name()))
            )
        };
        Score::ALL
            .iter()
            .copied()
            .find(|score| score.name() == name)
            .ok_or_else(unknown)
    }
}

impl TryFrom<String> for Score {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

/// The scores of one run.
#[derive(Debug, Clone, Copy)]
pub struct Scores([f64; Score::ALL.len()]);

impl Scores {
    /// A sweep holds millions of these, so an absent score is a NaN and not an `Option`.
    pub(crate) const EMPTY: Self = Self([f64::NAN; Score::ALL.len()]);

    /// None if the run has nothing to measure it on, such as overload without a capacity.
    pub fn get(&self, score: Score) -> Option<f64> {
        Some(self.0[score as usize]).filter(|value| !value.is_nan())
    }

    /// The scores that this run has.
    pub fn iter(&self) -> impl Iterator<Item = (Score, f64)> {
        Score::ALL
            .iter()
            .filter_map(|&score| Some((score, self.get(score)?)))
    }

    /// Zero if absent.
    pub(crate) fn of(&self, score: Score) -> f64 {
        self.get(score).unwrap_or(0.0)
    }

    pub(crate) fn set(&mut self, score: Score, value: f64) {
        self.0[score as usize] = value;
    }
}

impl PartialEq for Scores {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

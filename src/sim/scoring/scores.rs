//! The scores of a run: one table that says what each is, and the values of one run.

use std::str::FromStr;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::base::error::{Error, error};
use crate::base::words;

/// What a score's value is measured in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScoreUnit {
    /// A fraction from 0 to 1.
    Share,
    Seconds,
    /// Pod-hours or node-hours.
    Hours,
    /// Events, pods, nodes or messages.
    Count,
}

/// What a scenario must describe for its runs to have a score.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// What overload means: a capacity or, with a queue, the longest acceptable wait.
    OverloadRule,
    /// What one pod can serve of some signal.
    Capacity,
    Nodes,
    Queue,
    /// A queue with a longest acceptable wait.
    WaitBound,
    /// A queue whose messages take so long that each is followed by itself.
    Jobs,
    /// A capacity, and pods that are spread over zones.
    Zones,
    /// A sidecar with a load and a request of its own.
    Sidecars,
    /// How the pods serve their requests.
    Serving,
    /// That, and when a request is slow.
    Slo,
}

/// How a score depends on the length of the run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Aggregate {
    /// It adds up over time.
    Total,
    /// A maximum or a share of the time, which can be compared between runs of different lengths.
    Level,
    /// A share or a percentile of the demand. It is a level too, but later demand can outweigh it.
    OfDemand,
}

/// What a high value of a score means.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Concern {
    /// There were too few pods.
    Shortage,
    /// Many pods or nodes were paid for.
    Cost,
    /// The replica count changed a lot.
    Churn,
}

/// One row of the table.
struct Definition {
    name: &'static str,
    unit: ScoreUnit,
    aggregate: Aggregate,
    concern: Concern,
    needs: Needs,
}

/// Turns the table below into the `Score` enum, its list of variants, and each variant's [`Definition`].
macro_rules! scores {
    ($(
        $(#[$doc:meta])*
        $variant:ident = ($name:literal, $unit:ident, $aggregate:ident, $concern:ident, $needs:ident),
    )*) => {
        /// One measure of a run. Less is better for all of them.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(try_from = "String")]
        #[schemars(!try_from)]
        #[non_exhaustive]
        pub enum Score {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Score {
            /// Every score, in the order of the columns in `sweep.csv`.
            pub const ALL: &[Score] = &[$(Score::$variant,)*];

            fn definition(self) -> Definition {
                match self {
                    $(Score::$variant => Definition {
                        name: $name,
                        unit: ScoreUnit::$unit,
                        aggregate: Aggregate::$aggregate,
                        concern: Concern::$concern,
                        needs: Needs::$needs,
                    },)*
                }
            }
        }
    };
}

// Each row is (name, unit, aggregate, concern, needs).
scores! {
    /// The integral of the replica count, starting pods included.
    PodHours = ("pod_hours", Hours, Total, Cost, Nothing),
    /// Time during which demand exceeds what the Ready pods can serve; with a queue, a wait beyond its bound.
    OverloadSeconds = ("overload_seconds", Seconds, Total, Shortage, OverloadRule),
    /// That time over the length of the run, 0 to 1.
    OverloadShare = ("overload_share", Share, Level, Shortage, OverloadRule),
    /// The longest unbroken overload.
    LongestOverloadSeconds = ("longest_overload_seconds", Seconds, Level, Shortage, OverloadRule),
    /// Time during which the main container wants more CPU than its limit.
    ThrottledSeconds = ("throttled_seconds", Seconds, Total, Shortage, Nothing),
    /// Demand beyond capacity over all demand, 0 to 1, for the worst signal.
    UnservedShare = ("unserved_share", Share, OfDemand, Shortage, Capacity),
    /// Changes of the replica count.
    ScaleEvents = ("scale_events", Count, Total, Churn, Nothing),
    /// Scale events in the other direction than the one before.
    Reversals = ("reversals", Count, Total, Churn, Nothing),
    /// The sum of all scale-up steps.
    PodsStarted = ("pods_started", Count, Total, Churn, Nothing),
    /// The highest replica count.
    PeakReplicas = ("peak_replicas", Count, Level, Cost, Nothing),
    /// Time with the replica count at its maximum.
    SecondsAtMax = ("seconds_at_max", Seconds, Total, Shortage, Nothing),
    /// With `nodes`: the highest node count.
    PeakNodes = ("peak_nodes", Count, Level, Cost, Nodes),
    /// With `nodes`: the integral of the node count, starting nodes included.
    NodeHours = ("node_hours", Hours, Total, Cost, Nodes),
    /// With `queue`: the most messages waiting.
    PeakBacklog = ("peak_backlog", Count, Level, Shortage, Queue),
    /// With `queue`: the longest that a message waited.
    LongestWaitSeconds = ("longest_wait_seconds", Seconds, Level, Shortage, Queue),
    /// With `queue`: the wait that 95% of messages stay within.
    P95WaitSeconds = ("p95_wait_seconds", Seconds, OfDemand, Shortage, Queue),
    /// With `queue`: the longest time from a backlog forming to the queue being empty.
    TimeToDrainSeconds = ("time_to_drain_seconds", Seconds, Level, Shortage, Queue),
    /// With a `queue` of long jobs: how many times a job was cut off, and had to start again.
    InterruptedJobs = ("interrupted_jobs", Count, Total, Churn, Jobs),
    /// With `zones`: the share of the time in which demand exceeds what would be left without one zone's pods.
    ZoneLossOverloadShare = ("zone_loss_overload_share", Share, Level, Shortage, Zones),
    /// The share of the time in which a sidecar wants more CPU than its own request.
    SidecarOverloadShare = ("sidecar_overload_share", Share, Level, Shortage, Sidecars),
    /// With `queue.maxWaitSeconds`: the share of the messages that waited longer than that.
    LateShare = ("late_share", Share, OfDemand, Shortage, WaitBound),
    /// With `serving`: the requests that have no answer after all their attempts, over all requests.
    FailedShare = ("failed_share", Share, OfDemand, Shortage, Serving),
    /// With `serving` and `slo`: the requests that failed or missed the SLO, over all requests.
    SlowShare = ("slow_share", Share, OfDemand, Shortage, Slo),
    /// With `serving`: the latency that half of the answered requests stay within, from their first attempt.
    P50LatencySeconds = ("p50_latency_seconds", Seconds, OfDemand, Shortage, Serving),
    /// The same for 95% of them.
    P95LatencySeconds = ("p95_latency_seconds", Seconds, OfDemand, Shortage, Serving),
    /// The same for 99% of them.
    P99LatencySeconds = ("p99_latency_seconds", Seconds, OfDemand, Shortage, Serving),
    /// With `serving`: the containers that were killed, by a liveness probe or for their memory.
    Restarts = ("restarts", Count, Total, Shortage, Serving),
}

impl Score {
    /// Its key in `summary.json` and in `objectives`.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub(crate) fn unit(self) -> ScoreUnit {
        self.definition().unit
    }

    pub(crate) fn needs(self) -> Needs {
        self.definition().needs
    }

    /// Whether it adds up over time, so that a bound on it belongs to a run of a certain length.
    pub(crate) fn accumulates(self) -> bool {
        self.definition().aggregate == Aggregate::Total
    }

    /// Whether it measures a shortage of pods, which more pods cure.
    pub(crate) fn is_shortage(self) -> bool {
        self.definition().concern == Concern::Shortage
    }

    /// Whether only runs with nodes or a queue have it. The output of other runs leaves it out.
    pub(crate) fn is_opt_in(self) -> bool {
        !matches!(
            self.needs(),
            Needs::Nothing | Needs::OverloadRule | Needs::Capacity
        )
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

    /// Takes in the scores of a part of the run, whose length is `share` of the whole. Shares are
    /// weighed by that, and of two percentiles the higher is kept.
    pub(crate) fn add_part(&mut self, part: &Self, share: f64) {
        for (score, value) in part.iter() {
            let so_far = self.of(score);
            let joined = if score.accumulates() {
                so_far + value
            } else if score.unit() == ScoreUnit::Share {
                so_far + share * value
            } else {
                so_far.max(value)
            };
            self.set(score, joined);
        }
    }

    /// The scores of the rest of this run, after a first `share` that scored `first`. A peak or a
    /// percentile that the rest did not raise cannot be told from those, and is taken from `alone`, the
    /// rest run by itself. `request_share` is the first part's share of the requests.
    pub(crate) fn of_rest(
        &self,
        first: &Self,
        share: f64,
        request_share: f64,
        alone: &Self,
    ) -> Self {
        let mut rest = Self::EMPTY;
        for (score, whole) in self.iter() {
            let before = first.of(score);
            let counts_requests = matches!(score, Score::FailedShare | Score::SlowShare);
            let value = match score.definition().aggregate {
                Aggregate::Total => whole - before,
                Aggregate::Level if score.unit() == ScoreUnit::Share => {
                    (whole - share * before) / (1.0 - share)
                }
                Aggregate::Level if whole > before => whole,
                Aggregate::Level => alone.of(score).min(whole),
                // An outage can last into a stretch that would be calm by itself.
                Aggregate::OfDemand if counts_requests && request_share < 1.0 => {
                    (whole - request_share * before) / (1.0 - request_share)
                }
                Aggregate::OfDemand => alone.of(score),
            };
            // What is left of two equal sums is rounding error.
            rest.set(score, if value < 1e-9 { 0.0 } else { value });
        }
        rest
    }

    /// The least that a run can score if its first `share` scored this. Absent where that says nothing.
    pub(crate) fn least_of_whole(&self, share: f64) -> Self {
        let mut least = Self::EMPTY;
        least.add_part(self, share);
        for &score in Score::ALL {
            if score.definition().aggregate == Aggregate::OfDemand {
                least.set(score, f64::NAN);
            }
        }
        least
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

/// A map from name to value. A score that the run lacks is null, or is left out if it needs nodes or a queue.
impl Serialize for Scores {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for &score in Score::ALL {
            let value = self.get(score);
            if value.is_some() || !score.is_opt_in() {
                map.serialize_entry(&score, &value)?;
            }
        }
        map.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_has_null_for_a_missing_score_and_leaves_out_missing_opt_in_scores() {
        let mut scores = Scores::EMPTY;
        scores.set(Score::PodHours, 1.5);
        scores.set(Score::PeakNodes, 3.0);
        let json = serde_json::to_value(scores).unwrap();
        assert_eq!(json["pod_hours"], 1.5);
        assert_eq!(json["peak_nodes"], 3.0);
        assert_eq!(json.get("overload_share"), Some(&serde_json::Value::Null));
        assert_eq!(json.get("peak_backlog"), None);
    }
}

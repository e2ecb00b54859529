//! What a user should know about a capacity that comes from latency.

/// An assumption or a warning about the recorded latency.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum LatencyNote {
    /// The recorded latency says how much of a signal one Ready pod serves within the SLO.
    FittedCapacity {
        /// The signal's name.
        signal: String,
        /// In cores or the signal's unit.
        per_pod: f64,
        /// The bound on latency.
        slo_seconds: f64,
        /// The history shows no knee, so this is the highest load that was seen to be healthy.
        is_lower_bound: bool,
    },
    /// The trace has no Ready count, so the load is divided among all the recorded replicas.
    ReplicasTakenAsReady,
    /// The trace has latency, and the scenario has no SLO to hold it against.
    LatencyWithoutSlo,
    /// Latency gives no capacity, and a stated one is used.
    LatencyNotFitted {
        /// Why it gives none.
        reason: String,
    },
    /// The SLO is so long that it is probably in milliseconds.
    HugeSlo {
        /// The bound on latency.
        slo_seconds: f64,
    },
    /// The load on a pod says little about its latency.
    PoorLatencyFit {
        /// The median relative error on time that the curve was not fitted on.
        held_out_error: f64,
    },
}

impl From<LatencyNote> for super::Note {
    fn from(note: LatencyNote) -> Self {
        Self::Latency(note)
    }
}

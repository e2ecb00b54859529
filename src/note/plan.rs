//! What a user should know about a plan.

/// An assumption or a warning about a plan.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum PlanNote {
    /// A warning about one service of a fleet.
    OfService {
        /// The service's name.
        service: String,
        /// Its scenario's warning.
        note: Box<super::Note>,
    },
    /// How the samples of a future differ from each other.
    Noise {
        /// Whether each day of a sample is drawn from the trace's days.
        resamples_days: bool,
        /// The sigma of the factor on the load.
        demand: f64,
        /// The sigma of the factor on the start-up time.
        startup: f64,
    },
    /// There is no noise, so each future is one run.
    NoNoise,
    /// No `initialReplicas` is stated, so each sample starts with enough pods for its own load.
    InitialReplicas,
    /// Some traces have no dates, so all are taken to start at the same moment.
    TracesStartTogether,
    /// Some traces are cut to the time that all of them cover.
    SharedTime {
        /// How long that time is.
        seconds: i64,
    },
    /// Some services describe no nodes, and are left out of the node counts.
    ServicesWithoutNodes,
    /// Several services are packed onto one node pool, but each waits for nodes as if it were alone there.
    SharedPool {
        /// The pool's name.
        pool: String,
        /// How many services share it.
        services: usize,
    },
}

impl From<PlanNote> for super::Note {
    fn from(note: PlanNote) -> Self {
        Self::Plan(note)
    }
}

//! What a user should know about what was fetched from Prometheus.

/// An assumption or a warning about what was fetched from Prometheus.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum FetchNote {
    /// Prometheus has usage for a container that the manifests lack, and it was left out.
    UnknownContainer {
        /// The container's name.
        container: String,
    },
    /// The CPU that a container uses with no load, which was taken out of its demand.
    IdleCpu {
        /// The container's name.
        container: String,
        /// What it uses in one pod.
        millicores: i64,
        /// Whether changes of the replica count showed the amount. If not, it is a guess.
        is_measured: bool,
    },
    /// The memory that a container uses with no load, which was taken out of its demand.
    IdleMemory {
        /// The container's name.
        container: String,
        /// What it uses in one pod.
        mebibytes: i64,
        /// Whether changes of the replica count showed the amount. If not, it is a guess.
        is_measured: bool,
    },
    /// The autoscaler has a metric for which no query is known, or whose query gave nothing.
    MetricNotFetched {
        /// The name of the metric's signal.
        signal: String,
    },
}

impl From<FetchNote> for super::Note {
    fn from(note: FetchNote) -> Self {
        Self::Fetch(note)
    }
}
